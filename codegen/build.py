"""Shorthand for making IR, folding constants so that generated code stays readable."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

from ..model.ir.expressions import (
    AddressOf,
    Assign,
    Binary,
    Constant,
    Convert,
    Dereference,
    Element,
    Expression,
    Inquiry,
    Intrinsic,
    Member,
    Name,
    Unary,
    Variable,
)
from ..model.ir.folding import OPERATORS, divide, integer_range, wrap
from ..model.ir.statements import Block, Body, Declare, Evaluate, Loop, ParallelLoop, Statement
from ..model.ir.traversal import T, Tree, free_variables, map_children, transform, walk
from ..model.ir.types import BOOL, LONG, Array, Descriptor, Integer, Logical, Type, VariableArray
from ..model.span import Span

FOLDS: Mapping[str, Callable[[int, int], int]] = {
    **{symbol: OPERATORS[symbol] for symbol in "+-*"},
    "/": lambda left, right: divide(left, right) if right else 0,
    "min": min,
    "max": max,
}


def number(value: int) -> Constant:
    return Constant(value, LONG)


def wrapped(value: int, type: Type) -> int:
    return wrap(value, type) if isinstance(type, Integer) else value


def keeps_value(source: Type, target: Type) -> bool:
    """Whether converting from one integer type to another changes no value."""
    if not isinstance(source, Integer) or not isinstance(target, Integer):
        return isinstance(source, Logical) and isinstance(target, Integer | Logical)
    (least, most), (lowest, highest) = integer_range(source), integer_range(target)
    return lowest <= least and most <= highest


def integer_value(expression: Expression) -> int | None:
    """Asked so often that its patterns take nothing apart, which is slow."""
    match expression:
        case Constant():
            return expression.value if isinstance(expression.value, int) else None
        case Name():
            constant = expression.variable.constant
            return None if constant is None else integer_value(constant)
        case Binary() if expression.operator in FOLDS and isinstance(type := expression.type, Integer):
            first = integer_value(expression.left)
            if first is not None and (second := integer_value(expression.right)) is not None:
                return wrap(FOLDS[expression.operator](wrap(first, type), wrap(second, type)), type)
        case Convert() if isinstance(expression.type, Integer):
            value = integer_value(expression.operand)
            return None if value is None else wrap(value, expression.type)
        case Unary() if expression.operator == "-":
            value = integer_value(expression.operand)
            return None if value is None else wrapped(-value, expression.type)
    return None


def convert(expression: Expression, type: Type) -> Expression:
    if expression.type == type:
        return expression
    converted = Convert(expression, type)
    value = integer_value(converted)
    return converted if value is None else Constant(value, type)


def arithmetic(symbol: str, left: Expression | int, right: Expression | int) -> Expression:
    """`left symbol right` in 64 bits; `min` and `max` count as symbols."""
    left, right = (number(side) if isinstance(side, int) else convert(side, LONG) for side in (left, right))
    first, second = integer_value(left), integer_value(right)
    if first is not None and second is not None and symbol in FOLDS:
        return number(FOLDS[symbol](first, second))
    if (symbol, second) in {("+", 0), ("-", 0), ("*", 1), ("/", 1)}:
        return left
    if (symbol, first) in {("+", 0), ("*", 1)}:
        return right
    is_difference = (
        isinstance(right, Binary) and right.operator == "-" and isinstance(right.left.type, Integer)
    )
    if (symbol, first) == ("-", 0) and is_difference and isinstance(right, Binary):
        return arithmetic("-", right.right, right.left)
    if symbol in ("+", "-") and second is not None:
        return _shifted(left, second if symbol == "+" else -second)
    if symbol in ("min", "max"):
        return Intrinsic(symbol, (left, right), LONG)
    return Binary(symbol, left, right, LONG)


def _shifted(base: Expression, shift: int) -> Expression:
    if isinstance(base, Binary) and base.operator in ("+", "-") and base.left.type == LONG:
        earlier = integer_value(base.right)
        if earlier is not None:
            shift += earlier if base.operator == "+" else -earlier
            base = base.left
    return Binary("+" if shift > 0 else "-", base, number(abs(shift)), LONG) if shift else base


def product(factors: Iterable[Expression]) -> Expression:
    start: Expression = number(1)
    return reduce(lambda left, right: arithmetic("*", left, right), factors, start)


def steps_to_cover(count: Expression, size: Expression | int) -> Expression:
    return arithmetic("/", arithmetic("+", count, arithmetic("-", size, 1)), size)


def length(first: Expression, last: Expression) -> Expression:
    return arithmetic("max", arithmetic("+", arithmetic("-", last, first), 1), 0)


def test(symbol: str, left: Expression, right: Expression) -> Expression:
    return Binary(symbol, left, right, BOOL)


def all_of(conditions: Iterable[Expression]) -> Expression:
    return reduce(lambda left, right: test("&&", left, right), conditions)


def assign(target: Expression, value: Expression, span: Span) -> Statement:
    return Evaluate(Assign(target, value), span)


def temporary(name: str, type: Type) -> Variable:
    return Variable(name, type, artificial=True)


def count_up(count: Expression, body: Callable[[Expression], Body], span: Span) -> tuple[Variable, Loop]:
    """A loop from 0 to below `count`, and its index, which the caller declares."""
    index = temporary("element", LONG)
    return index, Loop(index, number(0), count, number(1), body(Name(index)), span, "<")


def flatten(body: Body) -> Body:
    """Removes the blocks of a body, which is safe because variables are told apart by identity."""
    flat: list[Statement] = []
    for statement in body:
        flat.extend(flatten(statement.body) if isinstance(statement, Block) else (statement,))
    return tuple(flat)


def substitute(tree: T, places: Mapping[Expression, Expression]) -> T:
    """Replaces whole places, each use keeping its span. A loop's index can only become another name."""
    if not places:
        return tree
    kinds = {type(place) for place in places}

    def visit(node: Any) -> Any:
        if type(node) in kinds and (new := places.get(node)) is not None:
            return _at(new, node.span)
        node = map_children(node, visit)
        if isinstance(node, Loop) and isinstance(index := places.get(Name(node.index)), Name):
            return replace(node, index=index.variable)
        return node

    replaced: T = map_children((tree,), visit)[0]
    return replaced


def spelt_out(expression: Expression, definitions: Mapping[Variable, Expression]) -> Expression:
    """With each defined variable replaced by its value, and so on within those."""
    while inner := {
        node: convert(definitions[node.variable], node.type)
        for node in walk(expression)
        if isinstance(node, Name) and node.variable in definitions
    }:
        expression = substitute(expression, dict(inner.items()))
    return expression


def _at(expression: Expression, span: Span) -> Expression:
    match expression:
        case Name(variable):
            return Name(variable, span)
        case Dereference(Name(pointer), implicit=implicit):
            return Dereference(Name(pointer, span), span, implicit)
        case Element(base, subscripts):
            return Element(base, subscripts, span)
        case Member(base, field):
            return Member(base, field, span)
    return expression


def first_element(array: Expression) -> Expression:
    """The address at which an array, a descriptor's array or a pointer's target starts."""
    match array.type:
        case Descriptor():
            return Inquiry(array, "address")
        case Array(_, dimensions):
            return AddressOf(Element(array, tuple(number(dimension.lower) for dimension in dimensions)))
        case VariableArray():
            return AddressOf(Element(array, (number(0),)))
    return array


def offset(pointer: Expression, elements: Expression, symbol: str = "+") -> Expression:
    return pointer if integer_value(elements) == 0 else Binary(symbol, pointer, elements, pointer.type)


def element_count(type: Type) -> Expression:
    """How many innermost elements a type holds."""
    match type:
        case Array(element, dimensions):
            return product([*(number(dimension.extent) for dimension in dimensions), element_count(element)])
        case VariableArray(element, extent):
            return arithmetic(
                "*", extent if isinstance(extent, int) else Name(extent), element_count(element)
            )
    return number(1)


def definitions_for(tree: Tree, declarations: Sequence[Declare]) -> tuple[Declare, ...]:
    """Those of the declarations that a tree needs, directly or through others."""
    needed, found = set(free_variables(tree)), []
    for declaration in reversed(declarations):
        if declaration.variable in needed:
            found.append(declaration)
            needed.update(free_variables(declaration))
    return tuple(reversed(found))


def fresh(variable: Variable) -> Variable:
    """Another variable of the same name and type."""
    return Variable(
        variable.name,
        variable.type,
        variable.span,
        artificial=variable.artificial,
        alignment=variable.alignment,
    )


def taking_turns(body: Body) -> Body:
    """For loops whose iterations are given one location to update, which a vector instruction would not."""
    marked: Body = transform(
        body, lambda node: replace(node, takes_turns=True) if isinstance(node, ParallelLoop) else node
    )
    return marked
