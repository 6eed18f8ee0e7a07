"""Works out the way to a place once, checking each pointer that is loaded on it, and then the place."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any

from ...model.ir.expressions import (
    AddressOf,
    Compound,
    Constant,
    Convert,
    Dereference,
    Element,
    Expression,
    Intrinsic,
    Member,
    Name,
    Place,
    Unary,
)
from ...model.ir.statements import Body, Declare, If, Statement
from ...model.ir.traversal import children, map_children
from ...model.ir.types import BOOL, LONG, POINTER_SIZE, Descriptor, Pointer, Type, size_of
from ...model.native.kernel_checks import MOST_SUBSCRIPTS, Traits
from ...model.span import Span
from ..analysis.accesses import direct_root
from ..analysis.nodes import is_bit_field
from ..build import (
    all_of,
    arithmetic,
    assign,
    convert,
    first_element,
    integer_value,
    number,
    temporary,
    wrapped,
)
from .limits import limits_of
from .masks import Masks
from .paths import Path
from .points import check, check_statement
from .subject import Subject
from .sweeps import Sweeper


class Standing(Enum):
    """Where code stands to the only gang loop that its kernel runs."""

    OUTSIDE = auto()
    INSIDE = auto()
    PROVED = auto()  # inside, and dependence analysis has ruled out races there


@dataclass
class Route:
    """Statements that work out a place's pointers and subscripts."""

    span: Span
    setup: list[Statement] = field(default_factory=list)
    subscripts: list[Expression] = field(default_factory=list)
    # Since the last pointer, and unless it is surely kept: a subscript, its lower bound and the extent.
    limits: list[tuple[Expression, Expression, Expression]] = field(default_factory=list)
    base: Expression | None = None

    def hold(self, value: Expression) -> Expression:
        return value if isinstance(value, Name | Constant) else self.declare(value)

    def declare(self, value: Expression) -> Name:
        held = temporary("held", value.type)
        self.setup.append(Declare(held, value, self.span))
        return Name(held)

    def then(self, value: Expression) -> Expression:
        return Compound(tuple(self.setup), value) if self.setup else value

    def limit(self, index: Expression, lower: Expression, extent: Expression) -> None:
        distance, count = integer_value(arithmetic("-", index, lower)), integer_value(extent)
        if distance is None or count is None or not 0 <= distance < count:
            self.limits.append((index, lower, extent))

    def if_outside(self, key: Constant, path: Path, *recovery: Statement) -> Body:
        if not self.limits:
            return ()
        within = all_of(check("within", *limit, type=BOOL) for limit in self.limits)
        words = (*self.subscripts[: path.subscripts], *(word for limit in self.limits for word in limit))
        complaint = check_statement(self.span, "outside", key, len(words), *words)
        return (If(Unary("!", within, BOOL), (complaint, *recovery), (), self.span),)

    def place_at(self, address: Expression, original: Expression) -> Expression:
        """What stands for a place, at the address that its check has given."""
        if isinstance(original, Member) and is_bit_field(original):
            record = self.then(arithmetic("-", address, original.field.offset))
            return replace(original, base=_object_at(record, original.base.type))
        return _object_at(self.then(address), original.type)


class Router:
    def __init__(self, subject: Subject, sweeper: Sweeper, masks: Masks, value: Callable[[Any], Any]) -> None:
        self._subject = subject
        self._sweeper = sweeper
        self._masks = masks
        self._value = value
        self.atomic_place: Expression | None = None
        self.standing = Standing.OUTSIDE

    def is_in_memory(self, place: Expression) -> bool:
        """Whether it may have shadow memory."""
        privates = self._subject.privates
        if (root := direct_root(place)) is not None:
            return root in privates.shadowed
        while isinstance(place, Member | Element) and not isinstance(place.base.type, Pointer | Descriptor):
            place = place.base
        if not isinstance(place, Dereference | Element):
            return False
        pointer = place.pointer if isinstance(place, Dereference) else place.base
        return not (isinstance(pointer, Name) and pointer.variable in privates.unchecked)

    def unchecked(self, place: Expression) -> Expression:
        """Checks only what is loaded on the way."""
        match place:
            case Member(base):
                return replace(place, base=self.unchecked(base))
            case Element(base, subscripts) if not isinstance(base.type, Pointer | Descriptor):
                return replace(place, base=self.unchecked(base), subscripts=self._value(subscripts))
            case Element() | Dereference():
                return map_children(place, self._value)
        result: Expression = self._value(place)
        return result

    def private(self, place: Expression, route: Route, *, reads: bool) -> Expression:
        """A subscript that is out of bounds is moved to the lower bound, to keep the stack intact."""
        settled, path = self.settle(place, route), self._subject.path(place)
        if direct_root(place) in self._subject.sound:
            return settled
        if route.limits or (reads and direct_root(place) in self._subject.privates.masked):
            self._note_check(place)
        if route.limits:
            key = self._subject.table.key(route.span, path, Traits.READS)
            moves = (assign(at, lower, route.span) for at, lower, _ in route.limits if isinstance(at, Name))
            route.setup += route.if_outside(key, path, *moves)
        if reads:
            route.setup += self._masks.on_load(settled, path, route.subscripts, route.span)
        return settled

    def _note_check(self, place: Expression) -> None:
        self._sweeper.leaves_checks |= not self._subject.is_proved(place)

    def settle(self, place: Expression, route: Route) -> Expression:
        """The same place, reached without side effects or unchecked loads."""
        match place:
            case Member(base):
                return replace(place, base=self.settle(base, route))
            case Dereference(pointer):
                route.base = self._follow(pointer, route)
                return replace(place, pointer=route.base)
            case Element():
                return self._settle_element(place, route)
        return place

    def _settle_element(self, element: Element, route: Route) -> Element:
        if isinstance(element.base.type, Pointer | Descriptor):
            array = self._follow(element.base, route)
            route.base = first_element(array)
        else:
            array = self.settle(element.base, route)
        may_be_moved = direct_root(element) is not None
        indices = tuple(self._index(subscript, route, may_be_moved) for subscript in element.subscripts)
        route.subscripts += indices
        for limit in limits_of(element, array) if may_be_moved or not self._subject.is_huge else ():
            route.limit(indices[limit.dimension], limit.lower, limit.extent)
        return replace(element, base=array, subscripts=indices)

    def _index(self, subscript: Expression, route: Route, may_be_moved: bool) -> Expression:
        index = convert(self._value(subscript), LONG) if may_be_moved else self._value(subscript)
        return route.declare(index) if may_be_moved and integer_value(index) is None else route.hold(index)

    def _follow(self, holder: Expression, route: Route) -> Expression:
        """Loads the pointer or descriptor through which a route goes on."""
        if self.is_in_memory(holder):
            loaded = _object_at(route.hold(self.checked_address(holder, Traits.READS, route)), holder.type)
        elif direct_root(holder) is not None:
            loaded = self.private(holder, route, reads=True)
        else:
            loaded = self._value(holder)
        route.limits.clear()
        stays_in_place = isinstance(holder.type, Descriptor) and isinstance(loaded, Place)
        return loaded if stays_in_place else route.hold(loaded)

    def checked_address(self, place: Expression, traits: Traits, route: Route) -> Expression:
        path = self._subject.path(place)
        if leads_to_temporary(place):
            self._sweeper.leaves_checks = True
            # The temporary would end with any statement of ours that held the pointer.
            key, _ = self._point(place, path.without_element(), traits, route.span)
            return check("access", key, number(0), _address_of(self.unchecked(place)))
        address = route.declare(_address_of(self.settle(place, route)))
        if path.subscripts > MOST_SUBSCRIPTS or path.subscripts != len(route.subscripts):
            path = path.without_element()
        key, verdict = self._point(place, path, traits, route.span)
        root = direct_root(place)
        base = (route.base or address) if root is None else AddressOf(Name(root))
        is_repeated = self._sweeper.is_in_loop or not self._subject.is_kernel
        is_hot = (
            (verdict is None or self._sweeper.is_often_unswept(verdict))
            and is_repeated
            and not self._subject.is_huge
        )
        checked = check(
            "access" if is_hot else "rare_access", key, base, address, *route.subscripts[: path.subscripts]
        )
        checks: Body = (
            *route.if_outside(key, path),
            *_bits_loaded(place, key, route.span),
            assign(address, checked, route.span),
        )
        if not is_hot and _is_plain_element(place, route, path):
            assert isinstance(place, Element)
            words = (key, address, place.base, *(convert(each, LONG) for each in route.subscripts))
            checks = (assign(address, Intrinsic("check_element", words, LONG), route.span),)
        route.setup += checks if verdict is None else (If(Unary("!", verdict, BOOL), checks, (), route.span),)
        return address

    def _point(
        self, place: Expression, path: Path, traits: Traits, span: Span
    ) -> tuple[Constant, Name | None]:
        """Its key, and the variable that will say whether it has been swept."""
        facts = {
            Traits.CONTESTED: path.leaf in self._subject.written_leaves,
            Traits.ATOMIC: place == self.atomic_place,
            Traits.POINTER: isinstance(place.type, Pointer | Descriptor),
            Traits.PROVED: self.standing is Standing.PROVED,
        }
        traits |= sum(trait for trait, holds in facts.items() if holds)
        is_view = isinstance(place.type, Descriptor) and not traits & Traits.WRITES
        size = POINTER_SIZE if is_view else size_of(place.type)
        if isinstance(place, Member) and is_bit_field(place):  # packing may cut its unit short
            size = min(size, size_of(place.base.type) - place.field.offset)
        # Under another name, what gangs do outside the loop voids what has been proved inside it.
        name = f"{path.variable} outside" if self.standing is Standing.OUTSIDE else path.variable
        key = self._subject.table.key(span, path, traits, size=size, name=name)
        verdict = None if self._subject.is_huge else self._sweeper.verdict(place, key, path, traits, size)
        if (verdict is None or not self._sweeper.is_outermost(verdict)) and not traits & Traits.ATOMIC:
            self._note_check(place)
        return key, verdict


def _is_plain_element(place: Expression, route: Route, path: Path) -> bool:
    """Of a Fortran array with all its limits, which one call can check: that is far less to compile."""
    if not (isinstance(place, Element) and isinstance(place.base, Name)):
        return False
    return (
        isinstance(place.base.type, Descriptor)
        and place.base.type.rank == len(route.limits) == path.subscripts
    )


def _bits_loaded(place: Expression, key: Constant, span: Span) -> Body:
    """A bit-field's neighbours may be stale, and it not."""
    if not isinstance(place, Member) or place.field.bit_width is None:
        return ()
    bits = wrapped((1 << place.field.bit_width) - 1 << place.field.bit_offset, LONG)
    return (check_statement(span, "bit_field", key, bits),)


def leads_to_temporary(node: Any) -> bool:
    """Whether an address could be that of a temporary, as the result of `std::max(a, 1)` may be."""
    match node:
        case AddressOf(operand) if not isinstance(_whole_of(operand), Place):
            return True
        case Element(base):
            return leads_to_temporary(base)
    return any(map(leads_to_temporary, children(node)))


def _whole_of(part: Expression) -> Expression:
    while isinstance(part, Member | Element) and not isinstance(part.base.type, Pointer | Descriptor):
        part = part.base
    return part


def _address_of(place: Expression) -> Expression:
    if isinstance(place, Member) and is_bit_field(place):
        return arithmetic("+", AddressOf(place.base), place.field.offset)
    return Convert(AddressOf(place), LONG)


def _object_at(address: Expression, type: Type) -> Expression:
    return Dereference(Convert(address, Pointer(type)), implicit=True)
