"""Starts the checkers, and turns the faults that native code finds into findings."""

from dataclasses import replace

from ...model.findings import Code, Finding
from .. import events
from .leaks import LeakChecker
from .native import Fault, Kind
from .shadow import Shadow
from .wasted_transfers import TransferChecker


def install(watch: events.Watch) -> None:
    shadow = Shadow(watch)
    FaultDesk(shadow)
    LeakChecker(shadow)
    TransferChecker(shadow)
    shadow.follow()


class FaultDesk:
    def __init__(self, shadow: Shadow) -> None:
        self._shadow = shadow
        self._watch = watch = shadow.watch
        self._by_tally: dict[int, Finding] = {}
        self._by_line: dict[tuple[Code, str, int, str], Finding] = {}
        watch.serve("fault", self._fault)
        watch.serve("repeats", self._repeats)
        watch.serve("is_shared", lambda _, host: watch.is_shared(host))
        watch.serve("shadow_exhausted", self._exhausted)
        watch.listen(events.ProgramEnded, self._ended)

    def _fault(self, caller: int, tally: int, kind: int, point: int, *words: int) -> int:
        # Most runs find nothing, and need not load the wording.
        from .explanations import explain

        address, owner, label, earlier, detail, *subscripts = words
        fault = Fault(
            Kind(kind), caller or 0, point, address, owner, label, earlier, detail, tuple(subscripts)
        )
        finding = explain(self._shadow, fault)
        if finding is None:
            return 0
        if finding.code is Code.ILLEGAL_ADDRESS:
            self._watch.fatal(finding)
        self._shadow.has_found_a_fault = True
        self._by_tally[tally] = self._first_like(finding)
        return self._watch.report(self._by_tally[tally])

    def _first_like(self, finding: Finding) -> Finding:
        """A line gets one finding for each variable, and so do the two sides of a race."""
        span = finding.span
        for related in finding.related if finding.code is Code.RACE else ():
            other = self._by_line.get((Code.RACE, related.span.file, related.span.line, finding.variable))
            if other and any((r.span.file, r.span.line) == (span.file, span.line) for r in other.related):
                return other
        return self._by_line.setdefault((finding.code, span.file, span.line, finding.variable), finding)

    def _repeats(self, caller: int, tally: int, count: int) -> None:
        if finding := self._by_tally.get(tally):
            self._watch.report(replace(finding, count=count))

    def _ended(self, event: events.ProgramEnded) -> None:
        self._shadow.native.deliver_repeats()

    def _exhausted(self, caller: int, size: int) -> None:
        span = self._shadow.queues.current.span
        message = f"the host has no room for {size} more bytes of the checkers' records"
        self._watch.fatal(
            Finding(Code.OUT_OF_MEMORY, message, span, help="use less data, or run with --fast")
        )
