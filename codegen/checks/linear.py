"""Addresses as linear functions of a loop nest's indices, in terms that can be evaluated ahead of it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from ...model.frozen import frozen
from ...model.ir.expressions import (
    AddressOf,
    Binary,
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
    Place,
    Unary,
    Variable,
)
from ...model.ir.traversal import map_children, walk
from ...model.ir.types import LONG, Array, Descriptor, Integer, Pointer, VariableArray, size_of
from ..analysis.accesses import direct_root
from ..analysis.nodes import is_bit_field
from ..build import arithmetic, convert, first_element, integer_value, length, number
from .definitions import Definition, Known, NotLinear
from .limits import bounds_of, bytes_in, limits_of, strides_of
from .points import check
from .ranges import range_of

_HARMLESS_INTRINSICS = {"min", "max", "abs"}


@frozen
class Linear:
    """A value in the nest's first iteration, and how much each loop's next iteration adds to it."""

    corner: Expression
    slopes: tuple[Expression, ...]

    @property
    def is_flat(self) -> bool:
        return all(integer_value(slope) == 0 for slope in self.slopes)

    def combine(self, symbol: str, other: Linear) -> Linear:
        slopes = (arithmetic(symbol, *pair) for pair in zip(self.slopes, other.slopes, strict=True))
        return Linear(arithmetic(symbol, self.corner, other.corner), tuple(slopes))

    def times(self, factor: Expression) -> Linear:
        slopes = (s if integer_value(s) == 0 else arithmetic("*", s, factor) for s in self.slopes)
        return Linear(arithmetic("*", self.corner, factor), tuple(slopes))


@frozen
class Reach:
    """Where a place lies."""

    base: Expression  # the pointer that it is reached through
    address: Linear
    limits: tuple[tuple[Linear, Expression], ...] = ()  # a distance from a lower bound, and the extent
    spreads: tuple[tuple[Expression, Expression], ...] = ()  # a stride and a count, among which it lies
    # Of its last element: each subscript, or else its least value and which of the `spreads` is its own.
    subscripts: tuple[tuple[Linear, int | None], ...] = ()


@frozen
class Reader:
    """Its methods raise `NotLinear`."""

    is_invariant: Callable[[Expression], bool]
    indices: Mapping[Variable, Linear]
    depth: int
    trips: list[Expression]

    def flat(self, value: Expression) -> Linear:
        return Linear(convert(value, LONG), (number(0),) * self.depth)

    def fixed(self, value: Expression, known: Known) -> Expression:
        """An integer that the nest does not change."""
        linear = self.integer(value, known)
        if not linear.is_flat:
            raise NotLinear
        return linear.corner

    def extremes(self, value: Expression, known: Known) -> tuple[Expression, Expression]:
        linear = self.integer(value, known)
        low = high = linear.corner
        for slope, trips in zip(linear.slopes, self.trips, strict=True):
            pace, reach = integer_value(slope), arithmetic("*", slope, arithmetic("-", trips, 1))
            if pace is None:
                low, high = (
                    arithmetic("+", end, arithmetic(s, reach, 0)) for end, s in ((low, "min"), (high, "max"))
                )
            elif pace:
                low, high = (
                    (low, arithmetic("+", high, reach)) if pace > 0 else (arithmetic("+", low, reach), high)
                )
        return low, high

    def integer(self, value: Expression, known: Known) -> Linear:
        if isinstance(value, Name) and value.variable in self.indices:
            return self.indices[value.variable]
        if not isinstance(value.type, Integer):
            raise NotLinear
        if self.is_invariant(value):
            return self.flat(ahead_of_time(value))
        match value:
            case Inquiry(view):
                return self.flat(replace(value, descriptor=self._view(view, known)[1]))
            case Name(variable) if (
                isinstance(found := known.get(variable), Definition) and value.type.size >= 4
            ):
                return self.integer(found.value, found.known)
            case Convert(operand, Integer(size=4 | 8)):
                return self.integer(operand, known)
            case Unary("-", operand):
                return self.integer(operand, known).times(number(-1))
            case Binary("+" | "-" as symbol, left, right):
                return self.integer(left, known).combine(symbol, self.integer(right, known))
            case Binary("*", left, right):
                first, second = self.integer(left, known), self.integer(right, known)
                if first.is_flat or second.is_flat:
                    return second.times(first.corner) if first.is_flat else first.times(second.corner)
            case Intrinsic("min" | "max" as symbol, (left, right)):
                return self.flat(arithmetic(symbol, self.fixed(left, known), self.fixed(right, known)))
            case Binary("/", left, right) if integer_value(right):
                return self.flat(arithmetic("/", self.fixed(left, known), right))
        raise NotLinear

    def pointer(self, value: Expression, known: Known) -> Reach:
        match value:
            case AddressOf(place):
                reach = self.place(place, known)
                return replace(reach, limits=())
            case Convert(operand) if isinstance(operand.type, Pointer):
                return self.pointer(operand, known)
            case Binary("+" | "-" as symbol, left, right, Pointer(target)) if isinstance(left.type, Pointer):
                reach = self.pointer(left, known)
                shift = self.integer(right, known).times(self.fixed(bytes_in(target), known))
                return replace(reach, address=reach.address.combine(symbol, shift), limits=())
        if self.is_invariant(value):
            base = self.flat(ahead_of_time(value))
            return Reach(base.corner, base)
        if isinstance(value, Inquiry):
            return self._view(value.descriptor, known)[0]
        if isinstance(value, Name) and isinstance(found := known.get(value.variable), Definition):
            return self.pointer(found.value, found.known)
        raise NotLinear

    def place(self, place: Expression, known: Known) -> Reach:
        match place:
            case Dereference(pointer):
                return self.pointer(pointer, known)
            case Member(base, field):
                reach = self.place(base, known)
                return replace(reach, address=reach.address.combine("+", self.flat(number(field.offset))))
            case Element():
                return self._element(place, known)
        raise NotLinear

    def _view(self, view: Expression, known: Known) -> tuple[Reach, Expression]:
        """Where its first element lies, and a descriptor of its shape that the nest does not change."""
        if self.is_invariant(view):
            view = ahead_of_time(view)
            base = self.flat(first_element(view))
            return Reach(base.corner, base), view
        match view:
            case Name(variable) if isinstance(found := known.get(variable), Definition):
                return self._view(found.value, found.known)
            case Describe(address, lowers, extents, strides, type):
                lowers, extents = (
                    tuple(self.fixed(each, known) for each in ends) for ends in (lowers, extents)
                )
                strides = strides and tuple(self.fixed(each, known) for each in strides)
                return self.pointer(address, known), Describe(
                    Constant(0, address.type), lowers, extents, strides, type
                )
        raise NotLinear

    def _element(self, element: Element, known: Known) -> Reach:
        array = element.base
        if isinstance(array.type, Pointer):
            reach = self.pointer(array, known)
        elif isinstance(array.type, Descriptor):
            reach, array = self._view(array, known)
        else:
            reach = self.place(array, known)

        def settled(value: Expression) -> Expression:
            return value if isinstance(array.type, Descriptor) else self.fixed(value, known)

        lowers = [lower for lower, _ in bounds_of(array)] or [number(0)]
        address, spreads, distances = reach.address, list(reach.spreads), []
        subscripts: list[tuple[Linear, int | None]] = []
        for subscript, lower, stride in zip(
            element.subscripts, lowers, strides_of(element, array), strict=True
        ):
            try:
                ends = [self.integer(subscript, known)]
            except NotLinear:
                low, high = range_of(subscript, known, self)
                ends = [self.flat(low), self.flat(high)]
                spreads.append((settled(stride), arithmetic("max", length(low, high), 1)))
            subscripts.append((ends[0], len(spreads) - 1 if len(ends) > 1 else None))
            distances.append([end.combine("-", self.flat(lower)) for end in ends])
            address = address.combine("+", distances[-1][0].times(settled(stride)))
        limits = (
            (distance, settled(limit.extent))
            for limit in limits_of(element, array)
            for distance in distances[limit.dimension]
        )
        return Reach(reach.base, address, (*reach.limits, *limits), tuple(spreads), tuple(subscripts))


def ahead_of_time(value: Expression) -> Expression:
    """The same value, safe to evaluate even if the nest would never have come to it."""
    if any(map(_may_trap, walk(value))):
        raise NotLinear
    safe: Expression = _with_safe_loads(value)
    return safe


def _may_trap(node: object) -> bool:
    match node:
        case Binary("/" | "%", _, divisor, Integer()):
            return not integer_value(divisor)
        case Intrinsic(name):
            return name not in _HARMLESS_INTRINSICS
        case Element(_, subscripts) if direct_root(node) is not None:
            return any(integer_value(subscript) is None for subscript in subscripts)
        case Member():
            return is_bit_field(node)
    return False


def _with_safe_loads(node: Any) -> Any:
    if isinstance(node, AddressOf):
        return AddressOf(_with_safe_parts(node.operand))
    if not isinstance(node, Place) or direct_root(node) is not None:
        return map_children(node, _with_safe_loads)
    if isinstance(node.type, VariableArray):
        raise NotLinear
    address = check("peek", AddressOf(_with_safe_parts(node)), size_of(node.type))
    return Dereference(Convert(address, Pointer(node.type)))


def _with_safe_parts(place: Expression) -> Expression:
    """Makes safe what is loaded on the way to a place, which is not itself loaded."""
    match place:
        case Member(base, field):
            return Member(_with_safe_parts(base), field)
        case Element(base, subscripts) if isinstance(base.type, Array | VariableArray):
            return Element(_with_safe_parts(base), tuple(map(_with_safe_loads, subscripts)))
    return map_children(place, _with_safe_loads)
