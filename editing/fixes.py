"""A finding's candidate repairs."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from ..model.frozen import frozen
from ..model.reports.edits import Fix
from ..model.reports.findings import Code, Finding
from .candidates import (
    addresses,
    bounds,
    coherence,
    declarations,
    lifetimes,
    pointers,
    presence,
    queues,
    races,
    spelling,
)
from .candidates.advised import advised
from .reading.files import Files
from .reading.outline import Role
from .situation import Situation
from .writing.draft import Draft

Source = Callable[[Situation], Iterator[Draft]]

_LIBRARY = addresses.host_address_for_library
_SOURCES: dict[Code, tuple[Source, ...]] = {
    Code.INVALID_DIRECTIVE: (spelling.misspelt,),
    Code.NONPORTABLE: (spelling.misspelt,),
    Code.MISSING_ROUTINE: (declarations.missing_routine,),
    Code.MISSING_DECLARE: (declarations.missing_declare,),
    Code.PARTIALLY_PRESENT: (bounds.partially_present,),
    Code.NOT_PRESENT: (presence.not_present,),
    Code.ILLEGAL_ADDRESS: (_LIBRARY, pointers.illegal_address),
    Code.HOST_TOUCHES_DEVICE: (addresses.device_address_on_host,),
    Code.OUT_OF_MEMORY: (lifetimes.out_of_memory,),
    Code.INVALID_API_CALL: (_LIBRARY, addresses.device_address_on_host),
    Code.OUT_OF_BOUNDS: (bounds.out_of_bounds,),
    Code.UNINITIALIZED_READ: (_LIBRARY, coherence.uninitialized),
    Code.RACE: (races.race,),
    Code.ASYNC_HAZARD: (queues.hazard,),
    Code.STALE_DEVICE_READ: (coherence.stale_on_device,),
    Code.STALE_HOST_READ: (_LIBRARY, coherence.stale_on_host),
    Code.LOST_SCALAR_WRITE: (races.lost_write,),
    Code.FREED_WHILE_PRESENT: (lifetimes.freed_while_present,),
    Code.LEAKED_MAPPING: (lifetimes.leaked,),
}


@frozen
class Candidate:
    fix: Fix
    is_guess: bool = False  # only a run can tell whether it is to the point
    is_serial: bool = False


@dataclass(slots=True)
class Candidates:
    """Iterating gives each once, best first, and gathers the reasons for those that cannot be written."""

    finding: Finding
    files: Files
    refusals: dict[str, None] = field(default_factory=dict)

    def __iter__(self) -> Iterator[Candidate]:
        spans = (self.finding.span, *(event.span for event in self.finding.related))
        if not (node := next(filter(None, map(self.files.node_at, spans)), None)):
            return
        situation = Situation(self.finding, self.files, node)
        sources = _SOURCES.get(self.finding.code, (advised,))
        self._note_macros(situation)
        yield from self.written(chain.from_iterable(source(situation) for source in sources))

    def written(self, drafts: Iterable[Draft]) -> Iterator[Candidate]:
        seen = set()
        for draft in drafts:
            fix = draft.fix()
            generated = [name for name, file in draft.files.items() if self.files.is_generated(file)]
            if generated:
                self.refusals[f"`{generated[0]}` is a generated file, so mend what it is made from"] = None
            elif fix and fix.edits not in seen:
                seen.add(fix.edits)
                yield Candidate(fix, draft.is_guess, draft.is_serial)

    def _note_macros(self, situation: Situation) -> None:
        texts = [each.text for each in (situation.node.file, *self.files.included_by(situation.node.file))]
        for node in (*situation.node.outward(), *situation.related):
            name = re.match(r"\w*", node.file.code[node.start : node.head_end])
            pattern = rf"#\s*define\s+{name and name[0]}\b(?:.*\\\r?\n)*.*(?:_Pragma|\$acc|\$omp|PRAGMA)"
            is_defined = node.role is Role.STATEMENT and any(re.search(pattern, each, re.I) for each in texts)
            if node.role is Role.MACRO or node.head.startswith("_Pragma") or is_defined:
                self.refusals[f"the directive at {node.file.name}:{node.line} comes from a macro"] = None
