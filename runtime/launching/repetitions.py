"""The order of a region's launches, with the sequential loops that the host runs around them."""

import ctypes
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from ...model.formulas import Formula, Operation, Stored
from ...model.manifest import Repetition
from ..data.items import Items
from ..data.operands import HostData

_MOST_LAUNCHES_ON_A_TAPE = 4096

Turn = tuple[int, tuple[int, ...]]  # a kernel's position, and the round of each loop around it


def launch_order(items: Items, counts_on_host: Mapping[Repetition, int], queue: int | None) -> Iterator[Turn]:
    kernels, backend = items.site.kernels, items.device.backend
    counts = {loop: _count(loop, on_host, items, queue) for loop, on_host in counts_on_host.items()}

    def turns_of(positions: Sequence[int], turns: tuple[int, ...]) -> Iterator[Turn]:
        depth = len(turns)
        for loops, group in groupby(
            positions, lambda position: kernels[position].repetitions[depth : depth + 1]
        ):
            inside = list(group)
            for turn in range(counts[loops[0]]) if loops else ():
                yield from turns_of(inside, (*turns, turn))
            yield from () if loops else ((position, turns) for position in inside)

    for number, turn in enumerate(turns_of(range(len(kernels)), ())):
        if number == _MOST_LAUNCHES_ON_A_TAPE and backend.tape:
            backend.tape.is_spoiled, backend.tape = True, None
        yield turn


def _count(loop: Repetition, on_host: int, items: Items, queue: int | None) -> int:
    formula = _with_device_values(loop.count, items, queue)
    return on_host if formula == loop.count else items.device.host.evaluate(formula, items.values)


def _with_device_values(formula: Formula, items: Items, queue: int | None) -> Formula:
    if isinstance(formula, Operation):
        left, right = (_with_device_values(side, items, queue) for side in (formula.left, formula.right))
        return Operation(formula.operator, left, right)
    if not isinstance(formula, Stored):
        return formula
    data, device = items.values[formula.operand], items.device
    assert isinstance(data, HostData)
    host = data.address + formula.offsets[0]
    mapping = device.table.overlapping(host)
    if not mapping and not device.host.is_shared(host):
        return formula
    if device.backend.tape:
        device.backend.tape.is_spoiled = True
    device.backend.wait(() if queue is None else (queue,), None)
    if not mapping:
        return device.host.integer(host, formula.size, formula.signed)
    copy = ctypes.create_string_buffer(formula.size)
    device.backend.download(ctypes.addressof(copy), mapping.to_device(host), formula.size, (), None)
    return int.from_bytes(copy.raw, "little", signed=formula.signed)
