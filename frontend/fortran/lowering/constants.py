"""Named constants, and variables that DATA or an initialiser sets and nothing changes."""

import re
from collections.abc import Iterator
from itertools import repeat
from math import prod

from ....model.expressions import Aggregate, Constant, Element, Expression, Name, Variable
from ....model.findings import unsupported
from ....model.traversal import walk
from ....model.types import Array, Dimension, Type
from ..names.scopes import Procedure, Symbol
from ..reading.branches import guard_and_action
from ..reading.excerpts import Excerpt
from ..reading.parser import parse_expression, parse_item, parse_reference
from ..reading.statements import NAME, Kind, Statement, outline
from ..reading.syntax import ImpliedDo, Reference, Syntax
from .arithmetic import ONE, convert, known_integer, long, minus, plus
from .constructors import constant_expression, converted, elements, zero
from .context import Context, FileState
from .data_types import constant_dimensions, declared_bounds, element_type, storage_type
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
    if symbol.has("data") or (symbol.initial and symbol.initial.starts("/")):
        return _from_data(context, symbol, storage_type(file, symbol))
    if not symbol.initial:
        return convert(plus(constant_of(file, symbol.previous), ONE), type) if symbol.previous else zero(type)
    dimensions = constant_dimensions(file, symbol)
    # A value may ask about its own variable, as in `a(2,2) = reshape(…, shape(a))` and `big = huge(big)`.
    declared = Array(type, dimensions) if dimensions else type
    context.bindings[symbol] = Name(Variable(symbol.name, declared, symbol.span))
    value = context.value(parse_expression(symbol.initial))
    type = value.type if type == ANY_LENGTH else type
    if symbol.shape:
        type = Array(type, dimensions or _implied_shape(context, symbol, value))
    return constant_expression(context, value, type)


def _implied_shape(context: Context, symbol: Symbol, value: object) -> tuple[Dimension, ...]:
    extents = known_extents(value.extents) if isinstance(value, ArrayValue) else None
    if extents is None:
        raise context.unsupported(f"the shape of the constant `{symbol.name}`")
    lowers = [context.known(bounds.lower) if bounds.lower else 1 for bounds in declared_bounds(symbol)]
    return tuple(map(Dimension, extents, lowers))


def _from_data(context: Context, symbol: Symbol, type: Type) -> Expression:
    """Goes through every DATA list that names the variable, keeping the values that fall to it."""
    variable = Name(Variable(symbol.name, type, symbol.span))
    context.bindings[symbol] = variable
    element = type.element if isinstance(type, Array) else type
    count = prod(dimension.extent for dimension in type.dimensions) if isinstance(type, Array) else 1
    contents = [zero(element)] * count
    for objects, values in _data_lists(symbol):
        places = (place for item in objects.items() if item for place in _places(context, parse_item(item)))
        for place, value in zip(places, _data_values(context, values), strict=False):
            if (number := _position_in(variable, place)) is not None:
                contents[number] = converted(context, value, element)
    return Aggregate(tuple(contents), type) if isinstance(type, Array) else contents[0]


def _data_lists(symbol: Symbol) -> Iterator[tuple[Excerpt, Excerpt]]:
    if symbol.initial:
        yield Excerpt.of_text(symbol.name, symbol.span), symbol.initial.split("/")[1]
    for statement in symbol.scope.declared.data:
        parts = statement.split("/")
        for objects, values in zip(parts[::2], parts[1::2], strict=False):
            if symbol.name in re.findall(NAME, objects.text):
                yield objects, values


def _places(context: Context, item: Syntax | ImpliedDo) -> Iterator[Expression]:
    if isinstance(item, ImpliedDo):
        first, last, step, *_ = (*map(context.known, item.bounds), 1)
        index = context.scope.variable(item.index, item.source.span)
        for number in range(first, last + (1 if step > 0 else -1), step):
            context.bindings[index] = long(number)
            for inner in item.items:
                yield from _places(context, inner)
    elif isinstance(value := context.value(item), ArrayValue):
        yield from elements(value) or ()
    else:
        yield context.scalar(item)


def _data_values(context: Context, values: Excerpt) -> Iterator[Expression]:
    for item in values.items():
        first, second = item.partition(r"\*")
        yield from repeat(context.scalar(second or first), context.known(first) if second else 1)


def _position_in(variable: Name, place: Expression) -> int | None:
    if place == variable:
        return 0
    array = value_in(variable)
    if isinstance(place, Element) and place.base == variable and isinstance(array, ArrayValue):
        return known_integer(order_of(list(map(minus, place.subscripts, array.lowers)), array.extents))
    if variable in walk(place):
        raise unsupported(f"DATA for a part of `{variable.variable.name}`", variable.variable.span)
    return None


def is_never_changed(symbol: Symbol) -> bool:
    """Whether a saved local is only a table: it has a value, and no statement could give it another."""
    has_other_names = symbol.common is not None or symbol.has("target", "equivalence")
    if has_other_names or symbol.is_indirect or not (symbol.initial or symbol.has("data")):
        return False
    name = re.escape(symbol.name)
    stored = re.compile(rf"(?:if@|where@|forall@|do\d*,?)*{name}(?:@|%{NAME})*=|(?:if@)?read|associate")
    for unit in (symbol.scope.unit, *symbol.scope.unit.contained):
        for statement in unit.statements:
            if statement.kind is Kind.DIRECTIVE or symbol.name not in statement.names():
                continue
            shape = outline(Excerpt.of(statement).text)
            if stored.match(shape) or _is_passed_to_change(symbol, statement):
                return False
    return True


def _is_passed_to_change(symbol: Symbol, statement: Statement) -> bool:
    action = guard_and_action(statement)[1]
    if statement.kind is not Kind.ACTION or not action.starts("call"):
        return False
    call = parse_reference(action.after("call")).parts[-1]
    callee = symbol.scope.find(call.name, Procedure)
    for position, argument in enumerate(call.lists[0] if call.lists else ()):
        if callee and isinstance(argument.value, Reference) and argument.value.parts[0].name == symbol.name:
            dummy = callee.scope.find(argument.keyword or callee.scope.header.dummies[position], Symbol)
            if dummy and dummy.has("intent(out)", "intent(inout)"):
                return True
    return False
