"""How many gangs, workers and lanes a kernel gets."""

from collections.abc import Callable
from typing import NamedTuple

from ...model.formulas import Formula, Operation
from ...model.manifest import KernelPlan, Owner, Passing
from ..devices.tape import GangCount

_BUFFER_ALLOWANCE = 1 << 30  # a gang count of our own choosing keeps private copies within this
_MOST_GANGS_IN_LATER_DIMENSIONS = 65535
_WARP = 32


class Sizes(NamedTuple):
    gangs: tuple[int, int, int]
    workers: int
    vector_length: int

    def count(self, owner: Owner) -> int:
        if owner is Owner.REGION:
            return 1
        gangs = self.gangs[0] * self.gangs[1] * self.gangs[2]
        if owner is Owner.GANG:
            return gangs
        return gangs * self.workers * (self.vector_length if owner is Owner.LANE else 1)


def choose_sizes(
    kernel: KernelPlan, evaluate: Callable[[Formula], int], most_lanes: int, gang_limit: int
) -> tuple[Sizes, GangCount]:
    geometry = kernel.geometry
    lanes = min(max(1, evaluate(geometry.vector_length)), most_lanes)
    workers = max(1, evaluate(geometry.workers))
    if geometry.lanes_synchronize and workers > 1:
        lanes, workers = min(_WARP, 1 << lanes.bit_length() - 1), min(_WARP, workers)
    workers = min(workers, most_lanes // lanes)
    if geometry.gangs:
        first, second, third, *_ = *(max(1, evaluate(count)) for count in geometry.gangs), 1, 1
        limit = _MOST_GANGS_IN_LATER_DIMENSIONS
        sizes = Sizes((first, min(second, limit), min(third, limit)), workers, lanes)
        return sizes, GangCount(first, first, first)
    most = min(geometry.most_gangs, gang_limit)
    one_gang = Sizes((1, 1, 1), workers, lanes)
    bytes_per_gang = sum(
        evaluate(parameter.bytes) * one_gang.count(parameter.owner)
        for parameter in kernel.parameters
        if parameter.passing is Passing.BUFFER and parameter.owner is not Owner.REGION
    )
    if bytes_per_gang > 0:
        most = min(most, _BUFFER_ALLOWANCE // bytes_per_gang)
    formula: Formula = max(1, most)
    if geometry.trips is not None:
        spanned = (workers if geometry.trips_span_workers else 1) * (
            lanes if geometry.trips_span_lanes else 1
        )
        needed = Operation("/", Operation("+", geometry.trips, spanned - 1), spanned)
        formula = Operation("max", Operation("min", needed, most), 1)
    gangs = evaluate(formula)
    # One tape serves counts within a factor of four, since its timings then still hold.
    ceiling = 4 ** (((gangs - 1).bit_length() + 1) // 2)
    count = GangCount(formula, ceiling // 4 + 1, min(ceiling, max(1, most)))
    return Sizes((gangs, 1, 1), workers, lanes), count
