"""Named constants, and variables that DATA or an initialiser sets and nothing changes."""

from collections.abc import Iterator
from itertools import chain, repeat
from math import prod

from ....model.ir.expressions import Aggregate, Constant, Element, Expression, Name, Variable
from ....model.ir.traversal import walk
from ....model.ir.types import Array, Dimension, Type
from ....model.reports.findings import unsupported
from ..names.scopes import Symbol
from ..reading.syntax import ImpliedDo, Syntax, references_in
from .arithmetic import ONE, convert, known_integer, long, minus, plus
from .context import Context, FileState
from .data_types import constant_dimensions, element_type, storage_type
from .objects.constructors import constant_expression, converted, elements, zero
from .values import ANY_LENGTH, ArrayValue, known_extents, order_of, value_in


def constant_of(file: FileState, symbol: Symbol) -> Expression:
    """A `Constant`, or the name of a variable that bears its value."""
    if symbol not in file.constants:
        value = _initial(file, symbol)
        is_bare = isinstance(value, Constant)
        file.constants[symbol] = (
            value if is_bare else Name(Variable(symbol.name, value.type, symbol.span, constant=value))
        )
    return file.constants[symbol]


def _initial(file: FileState, symbol: Symbol) -> Expression:
    context = file.probe(symbol.scope)
    context.span = symbol.span
    type = element_type(file, symbol)
    if symbol.has("data"):
        return _from_data(context, symbol, storage_type(file, symbol))
    if not symbol.initial:
        return convert(plus(constant_of(file, symbol.previous), ONE), type) if symbol.previous else zero(type)
    dimensions = constant_dimensions(file, symbol)
    # A value may ask about its own variable, as in `a(2,2) = reshape(…, shape(a))` and `big = huge(big)`.
    declared = Array(type, dimensions) if dimensions else type
    context.bindings[symbol] = Name(Variable(symbol.name, declared, symbol.span))
    value = context.value(symbol.initial)
    type = value.type if type == ANY_LENGTH else type
    if symbol.shape:
        type = Array(type, dimensions or _implied_shape(context, symbol, value))
    return constant_expression(context, value, type)


def _implied_shape(context: Context, symbol: Symbol, value: object) -> tuple[Dimension, ...]:
    extents = known_extents(value.extents) if isinstance(value, ArrayValue) else None
    if extents is None:
        raise context.unsupported(f"the shape of the constant `{symbol.name}`")
    lowers = [context.known(bounds.lower) if bounds.lower else 1 for bounds in symbol.shape]
    return tuple(map(Dimension, extents, lowers))


def _from_data(context: Context, symbol: Symbol, type: Type) -> Expression:
    """Goes through every DATA list that names the variable, keeping the values that fall to it."""
    variable = Name(Variable(symbol.name, type, symbol.span))
    context.bindings[symbol] = variable
    element = type.element if isinstance(type, Array) else type
    count = prod(dimension.extent for dimension in type.dimensions) if isinstance(type, Array) else 1
    contents = [zero(element)] * count
    for data in symbol.scope.declared.data:
        if all(each.root != symbol.name for each in references_in(tuple(data.objects))):
            continue
        places = (place for item in data.objects for place in _places(context, item))
        lists = (
            repeat(context.scalar(value), context.known(times) if times else 1)
            for times, value in data.values
        )
        for place, value in zip(places, chain.from_iterable(lists), strict=False):
            if (number := _position_in(variable, place)) is not None:
                contents[number] = converted(context, value, element)
    return Aggregate(tuple(contents), type) if isinstance(type, Array) else contents[0]


def _places(context: Context, item: Syntax | ImpliedDo) -> Iterator[Expression]:
    if isinstance(item, ImpliedDo):
        first, last, step, *_ = (*map(context.known, item.bounds), 1)
        index = context.scope.variable(item.index.root, item.source.span)
        for number in range(first, last + (1 if step > 0 else -1), step):
            context.bindings[index] = long(number)
            for inner in item.items:
                yield from _places(context, inner)
    elif isinstance(value := context.value(item), ArrayValue):
        yield from elements(value) or ()
    else:
        yield context.scalar(item)


def _position_in(variable: Name, place: Expression) -> int | None:
    if place == variable:
        return 0
    array = value_in(variable)
    if isinstance(place, Element) and place.base == variable and isinstance(array, ArrayValue):
        return known_integer(order_of(list(map(minus, place.subscripts, array.lowers)), array.extents))
    if variable in walk(place):
        raise unsupported(f"DATA for a part of `{variable.variable.name}`", variable.variable.span)
    return None
