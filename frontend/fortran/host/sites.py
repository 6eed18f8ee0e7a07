"""Makes the sites of a file, and the calls that execute them."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ....model.directives.parsed import DataReference, Directive, HostText
from ....model.directives.words import Lifetime, Word
from ....model.ir.operands import Form, HostValue, HostVariable, Operand
from ....model.ir.types import INT, Integer
from ....model.ir.unit import Capture, Region, Site
from ....model.reports.findings import Code, Finding, FindingError
from ....model.span import Span
from ...core.openmp import dependences
from ...core.sites import Enclosing, Place, SiteTable
from ..lowering.context import FileState
from ..lowering.regions import LoweredRegion
from ..names.scopes import Scope, Symbol
from ..reading.constructs import Directed
from ..reading.parser import parse_clause_value
from .liveness import Liveness
from .objects import HostObject, object_named, object_of
from .operands import Operands, guarded, if_reachable, push_presence, push_type

USE_STUBS = "use acc_emulate_stubs"


@dataclass(slots=True)
class Stub:
    """A site, and the statements that push its operands."""

    unit: int
    table: SiteTable
    number: int
    pushes: list[str] = field(default_factory=list)

    @property
    def site(self) -> Site:
        return self.table.sites[self.number]

    def add(self, operand: Operand, pushes: list[str]) -> None:
        self.table.amend(self.number, operands=(*self.site.operands, operand))
        self.pushes += pushes

    @property
    def run(self) -> list[str]:
        clauses = dependences(self.site.directive)
        task = [
            "call acc_emulate_expect_dependences()",
            f"!$omp task if(.false.) {clauses}",
            "!$omp end task",
        ]
        return [
            *task * bool(clauses),
            *self.pushes,
            f"call acc_emulate_run({self._identity}, {len(self.site.operands)}_8)",
        ]

    @property
    def skip(self) -> str:
        return f"call acc_emulate_skip({self._identity})"

    @property
    def end(self) -> str:
        return f"call acc_emulate_end({self._identity})"

    @property
    def _identity(self) -> str:
        return f"{self.unit}_8, {self.site.number}_8"

    def conditional(self, then: list[str], otherwise: list[str]) -> list[str]:
        """Under the directive's `if` clause."""
        clause = self.site.directive.find(Word.IF)
        return guarded(f"acc_emulate_is_true({clause.values[0].text})", then, otherwise) if clause else then


@dataclass(slots=True)
class Sites:
    identity: int
    file: FileState
    findings: list[Finding]
    table: SiteTable = field(default_factory=SiteTable)

    def add(
        self,
        scope: Scope,
        directive: Directive,
        lifetime: Lifetime = Lifetime.SCOPE,
        enclosing: Enclosing = (),
        end: Span | None = None,
        is_fresh: Callable[[Symbol], bool] = lambda _: False,
    ) -> Stub:
        owner = scope.owner
        dummies = tuple(name for name in owner.header.dummies if owner.declared.symbols[name].shape)
        place = Place(owner.header.name, owner.span.line, enclosing, end, dummies)
        stub = Stub(self.identity, self.table, self.table.add(directive, place, (), lifetime))
        self._add_operands(stub, Operands(self.file, scope), is_fresh)
        if condition := directive.find(Word.IF):
            self._check_condition(scope, condition.values[0])
        return stub

    def _add_operands(self, stub: Stub, operands: Operands, is_fresh: Callable[[Symbol], bool]) -> None:
        bounded: dict[HostText | None, HostObject] = {}
        for operand in stub.site.directive.host_operands():
            if isinstance(operand, DataReference):
                found = self._object(operands.scope, operand)
                fresh = bool(found.symbol and not found.parent and is_fresh(found.symbol))
                described = replace(operands.describe(found), block=operand.block, is_fresh=fresh)
                stub.add(described, operands.push(found))
                for subscript in operand.subscripts:
                    bounded.update(dict.fromkeys((subscript.first, subscript.second), found))
                continue
            push = [f"call acc_emulate_push_value({operand.text})"]
            if operand in bounded:  # as in `a(1:size(a))`, where `a` may be absent
                push = if_reachable(bounded[operand], push, ["call acc_emulate_push_value(0)"])
            stub.add(HostValue(), push)

    def _object(self, scope: Scope, reference: DataReference) -> HostObject:
        try:
            return object_named(self.file, scope, reference)
        except FindingError as error:
            self.findings.append(error.finding)
            return HostObject(reference.base)

    def object_at(self, scope: Scope, text: str, span: Span) -> HostObject:
        return self._object(scope, DataReference(text, re.split("[(%]", text)[0], text, (), span))

    def add_region(
        self, stub: Stub, scope: Scope, region: LoweredRegion, node: Directed, liveness: Liveness
    ) -> None:
        operands = Operands(self.file, scope)
        captures = []
        for variable, symbol in region.captured.items():
            found = object_of(self.file, symbol, variable.name)
            described = replace(
                operands.describe(found),
                read_later=liveness.is_read_after(node, symbol),
                is_unset=liveness.is_unset_at(node, symbol),
                is_fresh=liveness.is_fresh_at(node, symbol),
            )
            captures.append(
                Capture(variable, len(stub.site.operands), region.aliasing.get(variable, "unique"))
            )
            stub.add(described, operands.push(found, with_holder=False))
        facts = [
            (tag, "type", push_type(self.object_at(scope, path, tag.span)))
            for tag, path in region.tags.items()
        ]
        facts += [(flag, "present", push_presence(name)) for flag, name in region.presences.items()]
        for variable, fact, pushes in facts:
            name = f"{variable.name.replace('%', '$')}${fact}"
            captures.append(Capture(variable, len(stub.site.operands)))
            stub.add(HostVariable(name, Form.OBJECT, element=INT, is_constant=True, read_later=False), pushes)
        self.table.amend(stub.number, region=Region(region.annotation, region.body, tuple(captures)))

    def _check_condition(self, scope: Scope, value: HostText) -> None:
        with suppress(FindingError):
            if isinstance(self.file.probe(scope).scalar(parse_clause_value(value)).type, Integer):
                message = "the condition of `if` is an integer, which only some compilers accept"
                help = f"write `if({value.text} /= 0)`"
                self.findings.append(Finding(Code.NONPORTABLE, message, value.span, help=help))
