"""The directives that host code executes. A language adds its operands, and writes its own stubs."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from ...model.directives.parsed import DataReference, Directive
from ...model.directives.words import Lifetime, Word
from ...model.frozen import frozen
from ...model.ir.operands import Operand
from ...model.ir.unit import Routine, Site, Unit
from ...model.reports.findings import Finding, FindingError, invalid_directive
from ...model.span import Span

Enclosing = tuple[int, ...]  # the numbers of `data` and `declare` sites, outermost first


@frozen
class Place:
    """Where a directive stands. The fields are those of `Site`."""

    procedure: str
    procedure_line: int
    enclosing: Enclosing = ()
    end: Span | None = None
    dummies: tuple[str, ...] = ()
    instance: str = ""


class SiteTable:
    """Numbers the sites of one file."""

    def __init__(self) -> None:
        self.sites: list[Site] = []
        self.initializers: list[str] = []

    @property
    def next_number(self) -> int:
        return len(self.sites)

    def add(
        self,
        directive: Directive,
        place: Place,
        operands: Iterable[Operand] = (),
        lifetime: Lifetime = Lifetime.SCOPE,
    ) -> int:
        site = Site(
            self.next_number,
            directive,
            place.procedure,
            place.procedure_line,
            tuple(operands),
            place.end,
            place.enclosing,
            lifetime=lifetime,
            dummies=place.dummies,
            instance=place.instance,
        )
        self.sites.append(site)
        return site.number

    def amend(self, number: int, **fields: Any) -> None:
        self.sites[number] = replace(self.sites[number], **fields)

    @property
    def device_code(self) -> tuple[Any, ...]:
        """The IR of all regions."""
        return tuple((site.region.annotation, site.region.body) for site in self.sites if site.region)

    def fill(self, unit: Unit, routines: Iterable[Routine], directives: Iterable[Directive]) -> Unit:
        """`directives` are all of the file's."""
        return replace(
            unit,
            sites=tuple(self.sites),
            routines=tuple(routines),
            initializers=tuple(self.initializers),
            needs_unified_memory=any(each.find(Word.UNIFIED_MEMORY) for each in directives),
        )


def with_findings(unit: Unit, findings: Iterable[Finding]) -> Unit:
    return replace(unit, findings=tuple(sorted(dict.fromkeys(findings), key=lambda finding: finding.span)))


def keeping(directive: Directive, is_kept: Callable[[DataReference], bool]) -> Directive | None:
    """A `declare` with only some of its variables; None if none is left."""
    clauses = (
        replace(each, references=tuple(filter(is_kept, each.references))) for each in directive.clauses
    )
    kept = tuple(clause for clause in clauses if clause.references)
    return replace(directive, clauses=kept) if kept else None


def by_lifetime(
    directive: Directive, lifetime_of: Callable[[DataReference], Lifetime | None]
) -> Iterator[tuple[Directive, Lifetime]]:
    """Of a `declare` within a procedure, static data stays on the device and the rest leaves with it."""
    if part := keeping(directive, lambda reference: lifetime_of(reference) is Lifetime.PROGRAM):
        yield part, Lifetime.PROGRAM
    if part := keeping(directive, lambda reference: lifetime_of(reference) is Lifetime.SCOPE):
        yield part, Lifetime.SCOPE


def governs_a_declaration(directive: Directive) -> FindingError:
    message = f"`{directive.name}` must be followed by a statement, not a declaration"
    return invalid_directive(message, directive.span, "put braces around all that it should cover")
