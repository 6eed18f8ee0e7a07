"""Which storage a piece of code reads and writes, seen through local pointers and calls."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

from ...model.frozen import frozen
from ...model.ir.expressions import (
    AddressOf,
    Aggregate,
    Assign,
    Binary,
    Call,
    Compound,
    Conditional,
    Constant,
    Convert,
    Dereference,
    Describe,
    Element,
    Expression,
    Inquiry,
    Intrinsic,
    Member,
    Name,
    Variable,
)
from ...model.ir.statements import Atomic, Declare, If, Loop, ParallelLoop, Stop, Switch, While
from ...model.ir.traversal import Tree, calls_in, children, walk
from ...model.ir.types import Array, Descriptor, Integer, Pointer, Type, size_of
from ...model.span import NOWHERE, Span
from ..build import arithmetic, integer_value, number
from .atomic_forms import atomic_form
from .locations import Index, Location, holds_addresses
from .nodes import forges_pointer, unconverted

_READ_ONLY_INTRINSICS = {"printf"}
_ORDERED_INTRINSICS = {"printf", "write_end", "malloc", "free"}


@frozen
class Guard:
    """The access happens only if `condition` has the value `holds`; None is a condition we cannot state."""

    condition: Expression | None
    holds: bool = True


Context = tuple[Loop | Guard, ...]


@frozen
class Access:
    location: Location
    writes: bool
    span: Span = NOWHERE
    context: Context = ()  # outermost first, from the tree that was asked about
    atomic: bool = False
    in_callee: bool = False


@frozen
class Summary:
    """What a call does, in locations rooted at the routine's parameters and at static data."""

    parameters: tuple[Variable, ...]
    accesses: tuple[Access, ...]
    returns: tuple[Location, ...] = ()
    ordered: bool = False  # it prints, allocates or stops
    loses_track: bool = False


Summaries = Callable[[str], Summary | None]


class Accesses:
    """Answers for any part of one region or routine. Local pointers are followed without regard to order."""

    def __init__(self, scope: Tree, summaries: Summaries) -> None:
        self._scope = scope
        self._summaries = summaries
        self._origins: dict[Variable, list[Expression]] = defaultdict(list)
        self._declared: set[Variable] = set()
        self._reassigned: set[Variable] = set()
        self._following: set[Variable] = set()
        self._answers: dict[int, tuple[Tree, list[Access]]] = {}  # by identity, which the kept tree protects
        for node in walk(scope):
            match node:
                case Declare(variable, initial):
                    self._declared.add(variable)
                    self._note_origin(variable, initial)
                case Assign(target, value, operator) if holds_addresses(target.type):
                    if (root := direct_root(target)) is not None:
                        self._reassigned.add(root)
                        self._note_origin(root, None if operator else value)

    def _note_origin(self, variable: Variable, value: Expression | None) -> None:
        if value is not None and holds_addresses(value.type):
            self._origins[variable].append(value)

    def of(self, tree: Tree) -> list[Access]:
        """Each loop of a nest asks about the same statements."""
        if id(tree) not in self._answers:
            self._answers[id(tree)] = tree, list(self._visit(tree, ()))
        return list(self._answers[id(tree)][1])

    def written(self, tree: Tree) -> set[Variable]:
        """The variables whose own storage is written, as opposed to what they point to."""
        return {a.location.root for a in self.of(tree) if a.writes and a.location.is_direct}

    def pointed_at(self, apart_from: Tree = None) -> set[Variable]:
        """The variables whose addresses are kept in local pointers, other than by that part of the scope."""
        origins = [origin for found in self._origins.values() for origin in found]
        inside = set(map(id, walk(apart_from))) if origins else set()
        targets = (
            target for origin in origins if id(origin) not in inside for target in self.targets(origin)
        )
        return {target.root for target in targets if target.is_direct}

    def is_ordered(self, tree: Tree) -> bool:
        """Whether it does something whose order can be seen from outside."""
        for node in walk(tree):
            if isinstance(node, Stop) or (isinstance(node, Intrinsic) and node.name in _ORDERED_INTRINSICS):
                return True
            if isinstance(node, Call) and (
                (summary := self._summaries(node.link_name)) is None or summary.ordered
            ):
                return True
        return False

    def loses_track(self, tree: Tree) -> bool:
        """Whether it may use an address that was made from a number, of which `of` knows nothing."""
        if self._forges or any(map(forges_pointer, walk(tree))):
            return True
        summaries = (self._summaries(call.link_name) for call in calls_in(tree))
        return any(summary is None or summary.loses_track for summary in summaries)

    @cached_property
    def _uses_numbers(self) -> bool:
        """As addresses, so that `c_loc(a)` may lead to any element of the array."""
        return self.loses_track(self._scope)

    @cached_property
    def _forges(self) -> bool:
        return any(forges_pointer(node) for found in self._origins.values() for node in walk(tuple(found)))

    def locate(self, place: Expression) -> list[Location]:
        match place:
            case Name(variable):
                return [] if variable.constant is not None else [Location(variable)]
            case Member(base, field):
                return [location.then(field) for location in self.locate(base)]
            case Element(base, subscripts) if isinstance(base.type, Pointer | Descriptor):
                return [location.shifted(subscripts) for location in self.targets(base)]
            case Element(base, subscripts):
                return [location.then(Index(subscripts)) for location in self.locate(base)]
            case Dereference(pointer):
                return self.targets(pointer)
        return []

    def targets(self, value: Expression) -> list[Location]:
        """Where a pointer or a descriptor leads; for a record, all that its members lead to."""
        match value:
            case Name() | Member() | Element() | Dereference():
                held = self.locate(value)
                if not held and isinstance(value, Member | Element):
                    return [location.blurred(deep=True) for location in self.targets(value.base)]
                return [target for location in held for target in self._follow(location, value.type)]
            case AddressOf(operand):
                return self.locate(operand) or self._anywhere_in(operand)
            case Binary("+" | "-", left, right) if isinstance(left.type, Pointer):
                shift = arithmetic(value.operator, 0, right)
                return [location.shifted((shift,)) for location in self.targets(left)]
            case Binary("+", left, right) if isinstance(right.type, Pointer):
                return [location.shifted((left,)) for location in self.targets(right)]
            case Binary(",", _, inner) | Compound(_, inner):
                return self.targets(inner)
            case Conditional(_, if_true, if_false):
                return self.targets(if_true) + self.targets(if_false)
            case Assign(target):
                return self.targets(target)
            case Describe(start) if _may_span_records(value):
                return [location.in_any_element() for location in self.targets(start)]
            case Convert(inner) | Describe(inner) | Inquiry(inner, "address") if holds_addresses(inner.type):
                return [location.blurred() for location in self.targets(inner)]
            case Call() if (summary := self._summaries(value.link_name)) is not None:
                return [
                    found for result in summary.returns for found in self._in_caller(result, summary, value)
                ]
            case Call(_, parts) | Intrinsic(_, parts) | Aggregate(parts):
                return [found for part in parts for found in self._anywhere_in(part)]
        return []

    def _anywhere_in(self, value: Expression) -> list[Location]:
        if not holds_addresses(value.type):
            return []
        return [location.blurred(deep=True) for location in self.targets(value)]

    def _follow(self, holder: Location, type: Type) -> list[Location]:
        """The targets of the addresses that are stored at `holder`."""
        root = holder.root
        own = holder.then(Index((number(0),) if isinstance(type, Pointer) else (), indirect=True))
        if not isinstance(type, Pointer | Descriptor):
            own = own.blurred(deep=True)
        if not holder.is_direct or (root not in self._origins and root not in self._reassigned):
            return [own]
        if root in self._following:
            return []
        self._following.add(root)
        found = [
            target for origin in self._origins.get(root, ()) for target in self._copied(origin, holder, type)
        ]
        self._following.remove(root)
        # Storage from `malloc` has no other name.
        if root not in self._declared or any(map(self._allocates, self._origins.get(root, ()))):
            found.append(own)
        if root in self._reassigned:
            found = [location.blurred() for location in found]
        return list(dict.fromkeys(found))

    def _allocates(self, value: Expression) -> bool:
        makers = (node for node in walk(value) if isinstance(node, Intrinsic | Call))
        return any(holds_addresses(node.type) and self.is_ordered(node) for node in makers)

    def _copied(self, origin: Expression, holder: Location, type: Type) -> list[Location]:
        """The targets of the part of `origin` that was copied to `holder`."""
        if not holder.steps:
            return self.targets(origin)
        sources = self.locate(origin) if origin.type == holder.root.type else []
        if not sources:
            return self._anywhere_in(origin)
        return [found for source in sources for found in self._follow(source.then(*holder.steps), type)]

    def _in_caller(self, location: Location, summary: Summary, call: Call) -> list[Location]:
        if location.root not in summary.parameters:
            return [location]
        position = summary.parameters.index(location.root)
        if position >= len(call.arguments):
            return []
        argument = call.arguments[position]
        if not isinstance(argument.type, Pointer | Descriptor):
            held = self.locate(argument)
            return self._walk(held, location, 0) if held else self._anywhere_in(argument)
        if isinstance(argument, AddressOf) and not self.locate(argument.operand):
            return self._anywhere_in(argument.operand) if len(location.steps) > 1 or location.deep else []
        if isinstance(argument.type, Pointer) and argument.type != location.root.type:
            argument = Convert(argument, location.root.type)  # with no interface, an array goes as its start
        first = location.steps[0]
        exact = isinstance(first, Index) and first.subscripts == (number(0),)
        return self._walk([t if exact else t.blurred() for t in self.targets(argument)], location, 1)

    def _walk(self, starts: list[Location], path: Location, skip: int) -> list[Location]:
        for step in path.steps[skip:]:
            if isinstance(step, Index) and step.indirect:
                pointer = Pointer(path.root.type)
                starts = [t.blurred() for start in starts for t in self._follow(start, pointer)]
            else:
                starts = [start.then(step) for start in starts]
        return [start.blurred(deep=True) for start in starts] if path.deep else starts

    def _visit(self, tree: Tree, context: Context) -> Iterator[Access]:
        match tree:
            case Name(variable, span):
                if variable.constant is None:
                    yield Access(Location(variable), False, span, context)
            case Constant():
                pass
            case Binary(operator, left, right) if operator not in ("&&", "||"):
                yield from self._visit(left, context)
                yield from self._visit(right, context)
            case Member() | Element() | Dereference():
                yield from self._touch(tree, context, reads=True, writes=False)
            case AddressOf(place):
                yield from self._touch(place, context, reads=False, writes=False)
            case Assign(target, value, operator):
                yield from self._visit(value, context)
                yield from self._touch(target, context, reads=bool(operator), writes=True)
                if direct_root(target) is None:
                    yield from self._escape(value, context, writes=True)
            case Convert(operand, Integer()) if isinstance(operand.type, Pointer) and self._uses_numbers:
                yield from self._visit(operand, context)
                reached = self._escape(operand, context, writes=True)
                yield from (use for use in reached if isinstance(use.location.root.type, Array | Descriptor))
            case Call():
                yield from self._visit(tree.arguments, context)
                yield from self._call(tree, context)
            case Intrinsic(name, arguments):
                yield from self._visit(arguments, context)
                for argument in arguments:
                    yield from self._escape(argument, context, writes=name not in _READ_ONLY_INTRINSICS)
            case _:
                yield from self._control(tree, context)

    def _control(self, tree: Tree, context: Context) -> Iterator[Access]:
        match tree:
            case If(condition, then, otherwise) | Conditional(condition, then, otherwise):
                yield from self._visit(condition, context)
                yield from self._visit(then, (*context, Guard(condition)))
                yield from self._visit(otherwise, (*context, Guard(condition, holds=False)))
            case Binary("&&" | "||" as operator, left, right):
                yield from self._visit(left, context)
                yield from self._visit(right, (*context, Guard(left, holds=operator == "&&")))
            case Loop(index, start, stop, step, body, span):
                yield from self._visit((start, stop, step), context)
                yield Access(Location(index), True, span, context)
                yield from self._visit(body, (*context, tree))
            case While() | Switch():
                yield from self._visit(tuple(children(tree)), (*context, Guard(None)))
            case ParallelLoop(axes, _, body, _, reductions):
                yield from self._visit((*(e for axis in axes for e in children(axis)), body), context)
                for reduction in reductions:
                    for location in self.locate(reduction.target):
                        spread = location if reduction.count is None else location.blurred()
                        yield from (
                            Access(spread, writes, reduction.span, context) for writes in (False, True)
                        )
            case Atomic(_, body):
                guarded = self.locate(atomic_form(tree).target)
                for access in self._visit(body, context):
                    yield replace(access, atomic=True) if access.location in guarded else access
            case _:
                for child in children(tree):
                    yield from self._visit(child, context)

    def _touch(self, place: Expression, context: Context, *, reads: bool, writes: bool) -> Iterator[Access]:
        part = place
        while isinstance(part, Member | Element | Dereference):
            if isinstance(part, Element):
                yield from self._visit(part.subscripts, context)
            base = part.pointer if isinstance(part, Dereference) else part.base
            if isinstance(base.type, Pointer | Descriptor):
                yield from self._visit(base, context)
                break
            part = base
        else:
            if not isinstance(part, Name):
                yield from self._visit(part, context)
        span = getattr(place, "span", NOWHERE)
        locations = self.locate(place) if reads or writes else []
        for location in locations:
            if reads:
                yield Access(location, False, span, context)
            if writes:
                yield Access(location, True, span, context + _unless_whole(locations, place.type))

    def _escape(self, value: Expression, context: Context, *, writes: bool) -> Iterator[Access]:
        for location in self._anywhere_in(value):
            for is_write in (False, True) if writes else (False,):
                yield Access(location, is_write, NOWHERE, (*context, Guard(None)))

    def _call(self, call: Call, context: Context) -> Iterator[Access]:
        summary = self._summaries(call.link_name)
        if summary is None:
            for argument in call.arguments:
                yield from self._escape(argument, context, writes=True)
            return
        for access in summary.accesses:
            locations, holder = self._in_caller(access.location, summary, call), access.location.root.type
            doubt = _unless_whole(locations, holder.target if isinstance(holder, Pointer) else holder)
            for location in locations:
                yield Access(
                    location, access.writes, call.span, context + access.context + doubt, access.atomic, True
                )


def _may_span_records(view: Describe) -> bool:
    """As `cells%x` and `cells%v(2)` do, though `cells(i)%v` does not."""
    if not view.strides:
        return False
    match unconverted(view.address):
        case AddressOf(Element(base)) if isinstance(base.type, Array):
            return not all(0 < abs(integer_value(each) or 0) < size_of(base.type) for each in view.strides)
    return True


def _unless_whole(locations: list[Location], type: Type) -> Context:
    """A store may miss a variable if its pointer can lead elsewhere too, or is to a part of it."""
    is_part = any(not location.steps and location.root.type != type for location in locations)
    return (Guard(None),) if len(locations) > 1 or is_part else ()


def direct_root(place: Expression) -> Variable | None:
    """The variable whose own storage a place plainly lies in."""
    while isinstance(place, Member | Element) and not isinstance(place.base.type, Pointer | Descriptor):
        place = place.base
    return place.variable if isinstance(place, Name) else None
