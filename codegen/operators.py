"""Reduction operators, over scalars and over every scalar in an array or a record."""

import math
from collections.abc import Callable

from ..model.ir.expressions import (
    AddressOf,
    Binary,
    Constant,
    Dereference,
    Element,
    Expression,
    Intrinsic,
    Member,
    Name,
)
from ..model.ir.folding import integer_range
from ..model.ir.statements import Block, Body, Declare, Reduction, Reserve, Statement
from ..model.ir.types import (
    BOOL,
    CHAR,
    Array,
    Complex,
    Integer,
    Logical,
    Pointer,
    Real,
    Record,
    Type,
    size_of,
)
from ..model.reports.findings import invalid_directive
from ..model.span import Span
from .build import arithmetic, assign, convert, count_up, first_element, number

_BITWISE = ("&", "|", "^")
_LOGICAL = ("&&", "||", "==", "!=")


def identity(operator: str, type: Type, span: Span) -> Expression:
    match operator, type:
        case "min" | "max", Real():
            return Constant(math.inf if operator == "min" else -math.inf, type)
        case "min" | "max", Integer():
            return Constant(integer_range(type)[operator == "min"], type)
        case "&", Integer():
            return convert(number(-1), type)
        case "*" | "&&" | "==" | "min" | "&", Logical():
            return Constant(True, type)
        case _, Logical():
            return Constant(False, type)
        case "min" | "max", _:
            pass
        case _, Integer() | Real() | Complex() if operator not in _BITWISE or isinstance(type, Integer):
            return Constant(int(operator in ("*", "&&", "==")), type)
    raise invalid_directive(f"`{operator}` cannot reduce a value of this type", span)


def combine(operator: str, left: Expression, right: Expression) -> Expression:
    if operator in ("min", "max"):
        return Intrinsic(operator, (left, right), left.type)
    if operator in _LOGICAL:
        return convert(Binary(operator, convert(left, BOOL), convert(right, BOOL), BOOL), left.type)
    return Binary(operator, left, right, left.type)


def for_each_scalar(
    places: tuple[Expression, ...], count: Expression | None, act: Callable[..., Body], span: Span
) -> Body:
    """Gives `act` the matching scalars of places of one type, or of `count` elements behind pointers."""
    if count is not None:

        def each(index: Expression) -> Body:
            return for_each_scalar(tuple(Element(start, (index,)) for start in places), None, act, span)

        index, loop = count_up(count, each, span)
        return (Block((Declare(index, None, span), loop), span),)
    type = places[0].type
    if isinstance(type, Array):
        elements = number(size_of(type) // size_of(type.element))
        return for_each_scalar(tuple(map(first_element, places)), elements, act, span)
    if isinstance(type, Record):
        parts: list[Statement] = []
        for field in type.fields:
            parts += for_each_scalar(tuple(Member(place, field) for place in places), None, act, span)
        return tuple(parts)
    return act(*places)


def partial_at_identity(reduction: Reduction) -> tuple[Statement, Body]:
    """Its declaration, and the statements that give it its start."""
    partial, span, count = reduction.partial, reduction.span, reduction.count

    def start(own: Expression) -> Body:
        return (assign(own, identity(reduction.operator, own.type, span), span),)

    storage = Declare(partial, None, span) if count is None else Reserve(partial, count, span)
    return storage, for_each_scalar((Name(partial),), count, start, span)


def passed_on(reduction: Reduction, sink: Callable[[Expression, Expression], Body]) -> Body:
    """Gives `sink` each scalar of the target, and the partial's."""
    partial, span = Name(reduction.partial), reduction.span
    if reduction.count is None:
        return for_each_scalar((reduction.target, partial), None, sink, span)

    def each(index: Expression) -> Body:
        return for_each_scalar(
            (target_element(reduction, index), Element(partial, (index,))), None, sink, span
        )

    index, loop = count_up(reduction.count, each, span)
    return (Block((Declare(index, None, span), loop), span),)


def target_element(reduction: Reduction, position: Expression) -> Expression:
    """In array element order."""
    if not (view := reduction.view):
        return Element(AddressOf(reduction.target), (position,))
    offset: Expression = number(0)
    for dimension, (extent, stride) in enumerate(zip(view.extents, view.strides or (), strict=True), 1):
        index = position if dimension == view.type.rank else arithmetic("%", position, extent)
        offset = arithmetic("+", offset, arithmetic("*", index, stride))
        position = arithmetic("/", position, extent)
    address = Binary("+", convert(view.address, Pointer(CHAR)), offset, Pointer(CHAR))
    return Dereference(convert(address, view.address.type), reduction.span, implicit=True)
