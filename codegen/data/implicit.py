"""The data clauses that a region implies for variables that no clause of its own names."""

from collections.abc import Iterator
from dataclasses import replace

from ...model.directives.words import Word
from ...model.frozen import frozen
from ...model.ir.expressions import Variable
from ...model.ir.operands import Form, HostVariable
from ...model.ir.statements import Loop
from ...model.ir.types import Array, Descriptor, Field, Pointer, Record, Type, VariableArray, innermost
from ...model.plans.formulas import Formula, Shape
from ...model.plans.manifest import Component, DataItem, Range
from ...model.span import Language, Span
from ..analysis.accesses import Access
from ..analysis.locations import Index, Location, Step
from ..analysis.polynomials import Algebra
from ..analysis.premises import may_end_by_wrapping
from ..build import integer_value
from ..scheduling.nests import trip_count
from .bounds import Bounds, bounds_of, describe, may_wrap, union
from .formulas import HostFormulas, operation


@frozen
class Implier:
    language: Language
    span: Span
    algebra: Algebra
    formulas: HostFormulas
    infers: bool  # directions and bounds; the specification says `copy`, whole
    has_jumps: bool
    infers_bounds: bool  # without, what is behind a pointer is only looked up

    def lookup(self, operand: int, host: HostVariable) -> DataItem:
        return DataItem(Word.NO_CREATE, operand, host.name, host.name, self.span, implicit=True)

    def item(
        self, operand: int, host: HostVariable, type: Type, accesses: list[Access], depth: int = 0
    ) -> DataItem:
        """`depth` steps of each access lead to the variable itself."""
        item = self.lookup(operand, host)
        levels = _array_levels(host, type)
        own = [a for a in accesses if _touches(a.location, depth, levels, type)]
        if not own:
            return item
        is_unsized = host.form is Form.ASSUMED_SIZE or (isinstance(type, Pointer) and host.rank > 0)
        if is_unsized and not self.infers_bounds:
            return item
        if not self.infers:
            return item if isinstance(type, Pointer) else replace(item, clause=Word.COPY)
        clause = Word.COPY if any(access.writes for access in own) and not host.is_constant else Word.COPYIN
        item = replace(item, clause=clause, text=self._whole(host, type))
        if not self.infers_bounds:
            return item
        wanted = range(max(host.indirect, default=0) + 1) if levels else ()
        shown = [found for level in wanted if (found := _bounds(own, depth + level, self.algebra))]
        # The report shows the range for positive strides, and the one that is moved holds for any.
        either = replace(self.algebra, guesses_signs=False)
        known = [found for level in wanted if shown and (found := _bounds(own, depth + level, either))]
        sections = [section for bounds in known if (section := self._range(bounds, own))]
        if len(shown) < len(wanted) or (not is_unsized and _may_wrap(own, depth, either)):
            return item
        if not sections or len(sections) < len(wanted):
            return item
        if not is_unsized:
            if depth:
                return item
            sections[0] = _clipped(
                sections[0], operand, host.rank - 1 if self.language is Language.FORTRAN else 0
            )
        rest = [Range()] * (host.rank - len(sections))
        if host.rank == 1 and known[0].dense and not self.has_jumps and all(_fills(a, depth) for a in own):
            item = replace(item, clause=Word.COPYOUT)
        return replace(
            item,
            ranges=tuple(rest + sections if self.language is Language.FORTRAN else sections + rest),
            text=self._section(host, shown, len(rest)),
            exact=host.rank == 1 and known[0].exact and not self.has_jumps,
        )

    def members(
        self, operand: int, host: HostVariable, root: Variable, accesses: list[Access]
    ) -> Iterator[DataItem]:
        """Those in the region's own text are copied, as NVHPC does; others are attached if present."""
        found: dict[tuple[Step, ...], list[Access]] = {}
        for access in accesses:
            for steps in _members_on(access.location):
                found.setdefault(steps, []).append(access)
        for steps, uses in found.items():
            fields = [step for step in steps if isinstance(step, Field)]
            member = self._member(host, steps)
            item = self.lookup(operand, member)
            if (
                self.infers
                and (self.infers_bounds or fields[-1].allocatable)
                and all(field.name for field in fields[-1:])
                and not all(u.in_callee for u in uses)
            ):
                item = self.item(operand, member, fields[-1].type, uses, len(steps))
            yield replace(item, component=Component(_offsets(steps, root), member))

    def _member(self, host: HostVariable, steps: tuple[Step, ...]) -> HostVariable:
        name, arrow = host.name, False
        for step in steps:
            if isinstance(step, Field) and step.name:
                name += f"{'%' if self.language is Language.FORTRAN else '->' if arrow else '.'}{step.name}"
            arrow = isinstance(step, Index) or (arrow and not step.name)
        field = steps[-1]
        assert isinstance(field, Field)
        form = Form.ALLOCATABLE if field.allocatable else Form.POINTER
        if isinstance(field.type, Descriptor):
            return HostVariable(
                name, form, field.type.rank, field.type.element, is_polymorphic=field.is_polymorphic
            )
        assert isinstance(field.type, Pointer)
        rank = int(self.language is not Language.FORTRAN)
        return HostVariable(name, form, rank, field.type.target, is_polymorphic=field.is_polymorphic)

    def _range(self, bounds: Bounds, accesses: list[Access]) -> Range | None:
        first, last = (self.formulas(end.expression()) for end in (bounds.low, bounds.high))
        if first is None or last is None:
            return None
        # A stencil's halo would make the range of a loop with no trips look occupied.
        count = operation("+", operation("-", last, first), 1)
        loops = [{id(part): part for part in a.context if isinstance(part, Loop)} for a in accesses]
        for key, loop in loops[0].items():
            if (
                all(key in others for others in loops)
                and not may_end_by_wrapping(loop)
                and (trips := self.formulas(trip_count(loop))) is not None
            ):
                count = operation("*", count, operation("min", trips, 1))
        return Range(first, operation("-", operation("+", first, count), 1))

    def _whole(self, host: HostVariable, type: Type) -> str:
        if not _array_levels(host, type):
            return host.name
        return host.name + (
            f"({','.join(':' * host.rank)})" if self.language is Language.FORTRAN else "[:]" * host.rank
        )

    def _section(self, host: HostVariable, bounds: list[Bounds], whole: int) -> str:
        if self.language is Language.FORTRAN:
            return f"{host.name}({':,' * whole}{describe(bounds[0].low)}:{describe(bounds[0].high)})"
        parts = (
            f"[{'' if b.low.constant == 0 else describe(b.low)}:{describe(b.high - b.low + 1)}]"
            for b in bounds
        )
        return host.name + "".join(parts) + "[:]" * whole


def _bounds(accesses: list[Access], step: int, algebra: Algebra) -> Bounds | None:
    found = []
    for access in accesses:
        steps = access.location.steps
        if not access.location.deep and 0 < len(steps) <= step and isinstance(steps[-1], Index):
            continue  # reads only the table of rows
        index = steps[step] if step < len(steps) else None
        if not isinstance(index, Index) or not index.subscripts:
            return None
        if (bounds := bounds_of(index.subscripts[-1], access.context, algebra)) is None:
            return None
        found.append(bounds)
    return union(found) if found else None


def _may_wrap(accesses: list[Access], step: int, algebra: Algebra) -> bool:
    return any(
        may_wrap(index.subscripts[-1], access.context, algebra)
        for access in accesses
        for index in access.location.steps[step : step + 1]
        if isinstance(index, Index) and index.subscripts
    )


def _array_levels(host: HostVariable, type: Type) -> int:
    """How many subscripting steps lie within the variable's own data."""
    if isinstance(type, Descriptor) or (isinstance(type, Array) and len(type.dimensions) > 1):
        return 1
    return host.rank if isinstance(type, Pointer | Array | VariableArray) else 0


def _touches(location: Location, depth: int, levels: int, type: Type) -> bool:
    """Whether an access lies in the data that a clause for the variable would move."""
    steps = location.steps[depth:]
    if isinstance(type, Pointer | Descriptor) and not steps:
        return location.deep
    return Location(location.root, steps[max(levels, isinstance(type, Pointer)) :]).is_direct


def _fills(access: Access, depth: int) -> bool:
    return (
        access.writes
        and not access.atomic
        and not access.in_callee
        and len(access.location.steps) == depth + 1
    )


def _clipped(section: Range, operand: int, dimension: int) -> Range:
    """Keeps an overrun out of the mapping, so that it is seen for what it is."""
    assert section.first is not None and section.last is not None
    lower = Shape(operand, dimension, "lower")
    upper: Formula = operation("-", operation("+", lower, Shape(operand, dimension, "extent")), 1)
    return Range(operation("max", section.first, lower), operation("min", section.last, upper))


def _is_single(step: Step) -> bool:
    if isinstance(step, Field):
        return True
    return step.indirect and step.subscripts is not None and [*map(integer_value, step.subscripts)] == [0]


def _members_on(location: Location) -> Iterator[tuple[Step, ...]]:
    """The paths to the pointer members that an access follows, or may follow, within a single object."""
    steps = location.steps
    for position, step in enumerate(steps):
        if position and isinstance(step, Index) and step.indirect and isinstance(steps[position - 1], Field):
            yield steps[:position]
        if not _is_single(step):
            return
    if location.deep:
        yield from _pointer_members(location.root.type, steps)


def _pointer_members(root: Type, steps: tuple[Step, ...] = ()) -> Iterator[tuple[Step, ...]]:
    type = root
    for step in steps:
        type = (
            step.type
            if isinstance(step, Field)
            else type.target
            if isinstance(type, Pointer)
            else innermost(type)
        )
    for field in type.fields if isinstance(type, Record) and not type.is_union else ():
        if isinstance(field.type, Pointer | Descriptor):
            yield (*steps, field)
        else:
            yield from _pointer_members(root, (*steps, field))


def _offsets(steps: tuple[Step, ...], root: Variable) -> tuple[int, ...]:
    offsets = [0]
    for step in steps[isinstance(root.type, Pointer) :]:
        if isinstance(step, Field):
            offsets[-1] += step.offset
        else:
            offsets.append(0)
    return tuple(offsets)
