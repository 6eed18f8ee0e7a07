"""What a Fortran expression lowers to. An array stays a rule for its elements until a loop asks for them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ....model.frozen import frozen
from ....model.ir.expressions import (
    Aggregate,
    Constant,
    Dereference,
    Describe,
    Element,
    Expression,
    Inquiry,
    Name,
)
from ....model.ir.types import Array, Character, Descriptor, Pointer, Type, size_of
from ....model.span import NOWHERE, Span
from .arithmetic import (
    ONE,
    ZERO,
    address_of,
    binary,
    extreme,
    known_integer,
    long,
    minus,
    plus,
    product,
    quotient,
    times,
)

Position = Sequence[Expression]  # counted from 0 in each dimension

LETTER = Character(1)
ANY_LENGTH = Character(-1)  # stands for a length that is known only at run time


@frozen
class Characters:
    """A string whose length is known only at run time."""

    address: Expression  # of its first `LETTER`
    length: Expression

    @property
    def type(self) -> Type:
        return ANY_LENGTH


@frozen
class ArrayValue:
    type: Type  # of an element
    extents: tuple[Expression, ...]  # negative where a section is empty
    at: Callable[[Position], Expression]  # may emit statements, which must run before its result is used
    strides: tuple[Expression, ...] | None = None  # in bytes; None unless its elements are places
    contiguous: bool = False
    whole: Expression | None = None  # the `Array` or `Descriptor`, if it is all of one
    declared_lowers: tuple[Expression, ...] = ()  # of one that has no `whole`
    operand_shapes: tuple[tuple[Expression, ...], ...] = ()  # of an elemental operation

    @property
    def rank(self) -> int:
        return len(self.extents)

    @property
    def lowers(self) -> tuple[Expression, ...]:
        return _lowers(self.whole) if self.whole else self.declared_lowers or (ONE,) * self.rank

    @property
    def conforming(self) -> tuple[tuple[Expression, ...], ...]:
        """Extents that the language promises are equal to its own."""
        return (self.extents, *self.operand_shapes)

    @property
    def counts(self) -> tuple[Expression, ...]:
        """The extents, none of them negative."""
        return tuple(map(at_least_zero, self.extents))

    @property
    def size(self) -> Expression:
        return product(self.counts)

    @property
    def address(self) -> Expression:
        """Of the first element."""
        if self.whole and isinstance(self.whole.type, Descriptor):
            return Inquiry(self.whole, "address")
        return address_of(Element(self.whole, self.lowers) if self.whole else self.at((ZERO,) * self.rank))

    def element(self, subscripts: Sequence[Expression], span: Span) -> Expression:
        """By the user's own indices."""
        if self.whole:
            return _element(self.whole, subscripts, span)
        return self.at(list(map(minus, subscripts, self.lowers)))

    def in_order(self, number: Expression) -> Expression:
        """The element that comes at this place in array element order, counted from 0."""
        position = []
        for count in self.counts[:-1]:
            position.append(binary("%", number, count))
            number = quotient(number, count)
        return self.at([*position, number])

    def descriptor(self, lowers: Sequence[Expression] | None = None) -> Expression:
        if self.whole and isinstance(self.whole.type, Descriptor) and lowers is None:
            return self.whole
        type = Descriptor(self.type, self.rank)
        return Describe(self.address, tuple(lowers or self.lowers), self.counts, self.strides, type)


Scalar = Expression | Characters
Value = Scalar | ArrayValue


def rank_of(value: Value) -> int:
    return value.rank if isinstance(value, ArrayValue) else 0


def at_least_zero(extent: Expression) -> Expression:
    return extent if isinstance(extent, Inquiry) else extreme("max", extent, ZERO)


def lower_bound(lower: Expression, count: Expression) -> Expression:
    """LBOUND is 1 where a dimension is empty. With no test in it, the host can still count a loop's trips."""
    return plus(times(minus(lower, ONE), extreme("min", count, ONE)), ONE)


def known_extents(extents: Sequence[Expression]) -> list[int] | None:
    known = [max(value, 0) for value in map(known_integer, extents) if value is not None]
    return known if len(known) == len(extents) else None


def packed_strides(element: Type, counts: Sequence[Expression]) -> tuple[Expression, ...]:
    return tuple(product([long(size_of(element)), *counts[:before]]) for before in range(len(counts)))


def order_of(position: Position, counts: Sequence[Expression]) -> Expression:
    """The inverse of `ArrayValue.in_order`."""
    number = position[-1]
    for index, count in zip(position[-2::-1], counts[-2::-1], strict=True):
        number = plus(index, times(count, number))
    return number


def packed_array(storage: Expression, extents: Sequence[Expression]) -> ArrayValue:
    """Views the elements behind a pointer, or of an array that counts from 0, as an array of any rank."""
    element = Element(storage, (ZERO,)).type
    counts = tuple(map(at_least_zero, extents))

    def at(position: Position) -> Expression:
        return Element(storage, (order_of(position, counts),))

    return ArrayValue(element, tuple(extents), at, packed_strides(element, counts), contiguous=True)


def value_in(place: Expression, span: Span = NOWHERE) -> Value:
    """What a variable or component stands for in an expression: for a pointer, its target."""
    type = place.type
    if isinstance(type, Pointer):
        return Dereference(place, span, implicit=True)
    if not isinstance(type, Array | Descriptor):
        return place
    lowers = _lowers(place)
    extents: tuple[Expression, ...]
    strides: tuple[Expression, ...]
    if isinstance(type, Array):
        extents = tuple(long(dimension.extent) for dimension in type.dimensions)
        strides = packed_strides(type.element, extents)
    else:
        extents = tuple(Inquiry(place, "extent", dimension) for dimension in range(type.rank))
        strides = tuple(Inquiry(place, "stride", dimension) for dimension in range(type.rank))

    def at(position: Position) -> Expression:
        return _element(place, list(map(plus, lowers, position)), span)

    # The elements of a constant are values, so its sections have no address.
    contiguous = isinstance(type, Array) or type.contiguous
    return ArrayValue(type.element, extents, at, None if known_value(place) else strides, contiguous, place)


def without_bounds(value: Value) -> Value:
    """As an expression, whose bounds start at 1."""
    if not isinstance(value, ArrayValue):
        return value
    return replace(value, whole=None, declared_lowers=(), contiguous=value.contiguous and bool(value.strides))


def data_address(value: Value) -> Expression:
    return value.address if isinstance(value, ArrayValue | Characters) else address_of(value)


def target_address(holder: Expression) -> Expression:
    """Of a pointer or a descriptor."""
    return Inquiry(holder, "address") if isinstance(holder.type, Descriptor) else holder


def letters_in(descriptor: Expression) -> Characters:
    """The string that a descriptor holds as an array of letters."""
    return Characters(Inquiry(descriptor, "address"), Inquiry(descriptor, "extent"))


def known_value(place: Expression) -> Expression | None:
    """The contents of a named constant, or of a part of one."""
    if isinstance(place, Name):
        return place.variable.constant
    return place if isinstance(place, Aggregate | Constant) else None


def _lowers(whole: Expression) -> tuple[Expression, ...]:
    type = whole.type
    if isinstance(type, Array):
        return tuple(long(dimension.lower) for dimension in type.dimensions)
    assert isinstance(type, Descriptor)
    return tuple(Inquiry(whole, "lower", dimension) for dimension in range(type.rank))


def _element(whole: Expression, subscripts: Sequence[Expression], span: Span) -> Expression:
    table = known_value(whole)
    if isinstance(table, Aggregate) and isinstance(table.type, Array):
        position = list(map(minus, subscripts, _lowers(whole)))
        number = known_integer(order_of(position, [long(axis.extent) for axis in table.type.dimensions]))
        if number is not None and 0 <= number < len(table.values):
            return table.values[number]
    return Element(whole, tuple(subscripts), span)
