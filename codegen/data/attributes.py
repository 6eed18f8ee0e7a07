"""The data attribute of every host variable that a region uses."""

import re
from dataclasses import replace
from enum import Enum, auto

from ...model.directives.words import Dialect, Word
from ...model.frozen import frozen
from ...model.ir.expressions import AddressOf, Inquiry, Name, Variable
from ...model.ir.operands import Form, HostVariable
from ...model.ir.traversal import walk
from ...model.ir.types import Descriptor, Field, Pointer, Record, is_scalar
from ...model.plans.manifest import DataItem
from ...model.reports.findings import Code, Finding
from ..analysis.accesses import Access
from ..analysis.locations import Location
from .closures import captured_items
from .facts import RegionFacts
from .implicit import Implier

_DEFAULT_MAPS = {
    "alloc": Word.CREATE,
    "to": Word.COPYIN,
    "from": Word.COPYOUT,
    "tofrom": Word.COPY,
    "present": Word.PRESENT,
}


class Kind(Enum):
    VALUE = auto()  # each gang gets the host's value
    EITHER = auto()  # read-only in `kernels`: the device's value if it has one, else the host's
    MAPPED = auto()
    COPY = auto()  # one that all gangs share, which starts from the host's value and does not go back
    SHAPE = auto()  # only its bounds are asked for


@frozen
class Attribute:
    kind: Kind
    item: int | None = None


class Attributes:
    """Adds the implicit items as variables are asked about."""

    def __init__(self, facts: RegionFacts, written: tuple[DataItem, ...], implier: Implier) -> None:
        self._facts = facts
        self._implier = implier
        self.items = list(written)
        self.findings: list[Finding] = []

    def of(self, variable: Variable, *, in_memory: bool, either: bool) -> Attribute:
        """For a plain scalar, `in_memory` and `either` say what the construct's rules make of it."""
        facts = self._facts
        host, operand = facts.host(variable), facts.operands[variable]
        clause = facts.clause(variable)
        if variable.artificial and is_scalar(variable.type) and not isinstance(variable.type, Pointer):
            return Attribute(Kind.VALUE)
        if clause is Word.DEVICEPTR:
            return Attribute(Kind.MAPPED)
        if (own := facts.visible.own.get(host.name)) is not None:
            self._add_members(variable, only_closures=True)
            return Attribute(Kind.MAPPED, own)
        if (behaviour := facts.default_map(variable)) in _DEFAULT_MAPS and not host.declared:
            item = replace(self._implier.lookup(operand, host), clause=_DEFAULT_MAPS[behaviour])
            return Attribute(Kind.MAPPED, self._add(item))
        if in_memory and facts.site.directive.traits.has_threads and variable not in facts.mapped_scalars:
            return Attribute(Kind.COPY)
        if facts.is_plain_scalar(variable) and not (in_memory or variable in facts.mapped_scalars):
            if either:
                return Attribute(Kind.EITHER, self._add(self._implier.lookup(operand, host)))
            return Attribute(Kind.VALUE)
        if isinstance(variable.type, Descriptor) and not self._needs_address(variable):
            return Attribute(Kind.SHAPE)
        number = self._add(self._implied(variable, clause))
        self._add_members(variable, only_closures=clause is not None)
        return Attribute(Kind.MAPPED, number)

    def _add(self, item: DataItem) -> int:
        self.items.append(item)
        return len(self.items) - 1

    def _needs_address(self, variable: Variable) -> bool:
        if any(not access.location.is_direct for access in self._facts.shared_accesses.get(variable, ())):
            return True
        uses = list(walk(self._facts.region.body))
        places = (p for n in uses if isinstance(n, AddressOf) for p in self._facts.accesses.locate(n.operand))
        if any(place.root is variable and not place.is_direct for place in places):  # as in `loc(a(i))`
            return True
        return any(
            isinstance(n, Inquiry) and n.fact == "address" and n.descriptor == Name(variable) for n in uses
        )

    def _implied(self, variable: Variable, clause: Word | None) -> DataItem:
        facts = self._facts
        host, operand = facts.host(variable), facts.operands[variable]
        members = [each for each in self.items if not each.implicit and each.parent == host.name]
        # What `this` points to is mapped, and so is a record whose members the construct maps.
        implier = (
            replace(self._implier, infers_bounds=True) if members or host.name == "this" else self._implier
        )
        is_reduced = any(each.place == Name(variable) for _, each in facts.own_reductions)
        if is_reduced:  # the clause implies `copy` of what it names, under any profile or default
            implier = replace(implier, infers=True, infers_bounds=True)
        item = implier.item(operand, host, variable.type, facts.mapped_accesses(variable))
        if facts.site.directive.traits.keeps_members_together and self._uses_only(variable, members):
            return replace(item, clause=Word.NO_CREATE, exact=False)  # their clauses say all that moves
        if host.name != "this" and item.clause is Word.COPY and any(map(self._lies_within, members)):
            return replace(item, clause=Word.COPYIN, exact=False)  # their clauses say what goes back
        if clause is Word.NO_CREATE:
            return self._implier.lookup(operand, host)
        if clause is not None or host.declared:
            needs_range = facts.visible.conditional or host.name in facts.visible.in_pieces
            return replace(item, ranges=item.ranges if needs_range else (), exact=False)
        if item.clause is Word.NO_CREATE or facts.is_plain_scalar(variable) or _is_closure(variable):
            return item
        if is_reduced:
            return item
        if facts.visible.default == "present":
            return replace(item, clause=Word.PRESENT)
        if host.form is Form.ASSUMED_SIZE and facts.site.directive.dialect is not Dialect.STDPAR:
            message = f"`{host.name}` is an assumed-size array, which the standard does not map implicitly"
            help = (
                f"name it in a clause: `{item.clause}({item.text})`"
                if item.ranges
                else f"add `present({host.name})`"
            )
            self.findings.append(Finding(Code.NONPORTABLE, message, item.span, host.name, help=help))
        return item

    def _uses_only(self, variable: Variable, members: list[DataItem]) -> bool:
        """Whether the region touches nothing of a record but these, which lie in it."""
        names = {re.split(r"[.%>]", each.name)[-1] for each in members if self._lies_within(each)}
        uses = (access.location for access in self._facts.shared_accesses.get(variable, []))
        paths = [
            each.steps for each in uses if each.steps or each.deep or not isinstance(variable.type, Pointer)
        ]
        firsts = (next((step.name for step in path if isinstance(step, Field)), None) for path in paths)
        return bool(paths) and all(name in names for name in firsts)

    def _lies_within(self, member: DataItem) -> bool:
        variable = self._facts.site.operands[member.operand]
        return isinstance(variable, HostVariable) and variable.form in (Form.OBJECT, Form.ARRAY)

    def _add_members(self, variable: Variable, *, only_closures: bool) -> None:
        facts = self._facts
        accesses = facts.mapped_accesses(variable)
        captured: list[DataItem] = []
        if _is_closure(variable):
            if isinstance(variable.type, Record) and facts.site.directive.dialect is Dialect.OPENMP:
                closure = self._implier.lookup(facts.operands[variable], facts.host(variable))
                captured = list(captured_items(closure, variable.type, accesses))
            accesses = [Access(Location(variable, deep=True), False, in_callee=True)]
        elif only_closures:
            return
        members = self._implier.members(facts.operands[variable], facts.host(variable), variable, accesses)
        known = {each.component.offsets for each in captured if each.component}
        others = (each for each in members if not each.component or each.component.offsets not in known)
        self.items += [*captured, *(member for member in others if member.name not in facts.visible.own)]


def _is_closure(variable: Variable) -> bool:
    return isinstance(variable.type, Record) and variable.type.is_closure
