"""Holds each region's results against its reference's, and keeps the differences until they reach the host.

Judging region by region, from the same inputs, keeps rounding from piling up over a run.
"""

from collections.abc import Callable
from typing import NamedTuple

from ...model.findings import Finding
from ...model.manifest import KernelPlan, Ordering, SitePlan
from ...model.types import Complex, Real
from ..data.environment import DataEnvironment
from ..executions import Execution
from . import findings
from .blocks import Block, Reach
from .buffers import Workspace, differ
from .comparison import Comparison, Tolerance, View
from .divergences import Divergence, Writer
from .options import Options
from .output import COMPARING, REFERENCES, Output
from .reference import Ending, Reference

_WHY_UNCOMPARED = {
    Ending.BROKE_OFF: "on the host, it crashed, or called the OpenACC runtime",
    Ending.MET_BAD_ADDRESS: "on the host, it used memory that is not there",
    Ending.STOPPED_PROGRAM: "on the host, it stopped the program",
    Ending.NOT_STARTED: "there was no room for another process",
}


class _Sides(NamedTuple):
    """One block after a region, on the device and in the reference."""

    actual: int
    expected: int
    views: list[View]
    writer: Writer
    earlier: Divergence | None


class RegionJudge:
    def __init__(
        self,
        options: Options,
        tolerance: Tolerance,
        divergences: dict[int, Divergence],
        output: Output,
        note: Callable[[Finding], object],
    ) -> None:
        self._tolerance = Tolerance.from_buffer_copy(tolerance)
        self._tolerance.nan_differs = False  # that is for data that returns
        self._is_strict = options.sets_tolerance
        self._keeps_tolerated = options.sets_tolerance or options.patchall
        self._divergences = divergences
        self._output = output
        self._note = note
        self._workspace = Workspace()
        self._finding_addresses: set[int] = set()  # the sites whose text met device addresses in its data

    def run(self, execution: Execution, queue: int | None) -> None:
        device, site = execution.items.device, execution.items.site
        reach = Reach(device, execution.region)
        if not any(block.writer for block in reach.blocks.values()):
            execution.region.run(queue)
            return
        device.backend.wait(None, None)
        with self._output.timing(REFERENCES):
            reference = self._reference(device, site, reach)
        inputs = self._differing_inputs(reference)
        execution.region.run(queue)
        device.backend.wait(None, None)
        if reference.ending is not Ending.COMPLETED:
            self._output.uncompared(site.span, _WHY_UNCOMPARED[reference.ending])
        for block in reference.blocks:
            earlier = self._divergences.pop(block.key, None) if block.writer else None
            if block.writer and reference.ending is Ending.COMPLETED:
                for view in earlier.views if earlier else ():
                    block.see(view.data, view.origin)
                actual = self._workspace.look_at(device, block.address, block.size)
                writer = Writer(block.writer, inputs)
                sides = _Sides(actual, reference.results[block.key], block.views(), writer, earlier)
                with self._output.timing(COMPARING):
                    self._judge(site, block, sides, reference)

    def _reference(self, device: DataEnvironment, site: SitePlan, reach: Reach) -> Reference:
        is_wide = id(site) in self._finding_addresses
        if is_wide:
            reach.widen(site.kernels[-1])
        self._workspace.clear()
        reference = Reference(device, reach.blocks.values(), self._divergences, self._workspace)
        if reference.ending is Ending.MET_BAD_ADDRESS and not is_wide:
            self._finding_addresses.add(id(site))
            return self._reference(device, site, reach)
        return reference

    def _differing_inputs(self, reference: Reference) -> tuple[tuple[str, KernelPlan], ...]:
        diverged = (self._divergences.get(block.key) for block in reference.blocks)
        return tuple(
            (each.views[0].data.variable.name, next(iter(each.writers.values())).kernel)
            for each in diverged
            if each and each.differs()
        )

    def _judge(self, site: SitePlan, block: Block, sides: _Sides, reference: Reference) -> None:
        ordering = site.ordering or Ordering()
        if block.written_as and block.written_as <= ordering.private:
            return
        if not sides.views and block.is_mere_bytes and differ(sides.actual, sides.expected, block.size):
            self._output.uncompared(site.span, "it changes memory whose type nothing tells")
        plain = Comparison(sides.actual, sides.expected, self._tolerance).run(sides.views, ordering.unwritten)
        if not self._leaves_differences(plain):
            return
        if block.written_as & ordering.unordered:
            if plain.failed:
                self._note(findings.unordered(site, plain.differences[0], plain.failed))
            return
        is_accumulated = bool(block.written_as & ordering.accumulated)
        final = Comparison(sides.actual, sides.expected, self._tolerance)
        if plain.failed and (is_accumulated or not self._is_strict):
            final.rounded = reference.rounded(block)
        divergence = self._keeping(final, block, sides, reference.before[block.key])
        if self._leaves_differences(final.run(sides.views, ordering.unwritten)):
            self._divergences[block.key] = divergence
        if final.example and is_accumulated:
            self._note(findings.reordered_sum(site, final.example, final.explained))
        elif final.example and not isinstance(final.example.member.type, Real | Complex):
            self._note(findings.tipped_by_rounding(site, final.example, final.explained))

    def _leaves_differences(self, comparison: Comparison) -> bool:
        return bool(comparison.failed or (comparison.tolerated and self._keeps_tolerated))

    def _keeping(self, comparison: Comparison, block: Block, sides: _Sides, before: int) -> Divergence:
        """Has the comparison put what it finds into a new divergence."""
        divergence = Divergence(sides.actual, block.size, sides.views, sides.earlier)
        comparison.kept, comparison.keeps_tolerated = divergence.expected.address, self._keeps_tolerated
        comparison.writers = divergence.writer_numbers.address
        comparison.writer = divergence.number(sides.writer)
        comparison.actual_before = sides.earlier.actual.address if sides.earlier else before
        comparison.expected_before = before
        return divergence
