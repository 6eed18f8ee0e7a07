"""Recognising a variable that a loop only accumulates into."""

from collections.abc import Iterator

from ...model.directives.words import Word
from ...model.ir.expressions import (
    Assign,
    Binary,
    Call,
    Conditional,
    Convert,
    Element,
    Expression,
    Intrinsic,
    Name,
    Variable,
)
from ...model.ir.statements import Atomic, Evaluate, If, Loop, Reduction
from ...model.ir.traversal import Tree, children, walk
from ...model.ir.types import Complex, Integer, Logical, Pointer, Real, Type, is_scalar, size_of
from ...model.span import NOWHERE
from ..build import integer_value, keeps_value, wrapped
from .annotations import selections_of
from .nodes import unconverted

_ACCUMULATING = {"+": "+", "-": "+", "*": "*", "&": "&", "|": "|", "^": "^", "&&": "&&", "||": "||"}
_EXTREMES = {
    f"{prefix}{name}{suffix}": name
    for name in ("min", "max")
    for prefix, suffix in (("", ""), ("f", ""), ("f", "f"), ("f", "l"))
}
_OTHER_USE = "other"


def reduction_operator(body: Tree, variable: Variable) -> str | None:
    """The operator, if every use of the variable in the body is an update with that one operator."""
    if not is_scalar(variable.type) or isinstance(variable.type, Pointer):
        return None
    operators = _uses(body, Name(variable))
    return operators.pop() if len(operators) == 1 and _OTHER_USE not in operators else None


def is_only_accumulated(body: Tree, variable: Variable, operator: str) -> bool:
    """Whether the body could do as well with a partial result in the variable's place."""
    return _uses(body, Name(variable)) <= {operator}


def update_operators(body: Tree, root: Variable) -> set[str | None]:
    """Of the stores to a variable or its elements. None stands for one that is no such update."""

    def operators(tree: Tree) -> Iterator[str | None]:
        store = tree.then[0] if isinstance(tree, If) and len(tree.then) == 1 else tree
        store = store.expression if isinstance(store, Evaluate) else store
        if isinstance(store, Assign) and is_part_of(store.target, root):
            statement = tree if isinstance(tree, If) else Evaluate(store, NOWHERE)
            if (operator := _update(statement, store.target)) or not isinstance(tree, If):
                yield operator
                return
        for child in children(tree):
            yield from operators(child)

    return set(operators(body))


def is_part_of(place: Expression, root: Variable) -> bool:
    return is_part_of(place.base, root) if isinstance(place, Element) else place == Name(root)


def is_recurrence(store: Assign) -> bool:
    """As in `s = 0.5 * s + x` or `s = x - s`, whose result depends on the order of the iterations."""
    value, operators = store.value, set()
    if store.operator or _mentions(value, store.target) != 1:
        return False
    while (value := unconverted(value)) != store.target:
        if not isinstance(value, Binary) or value.operator not in ("+", "-", "*", "/"):
            return False
        if value.operator in ("-", "/") and _mentions(value.right, store.target):
            return True
        operators.add(value.operator in ("+", "-"))
        value = value.left if _mentions(value.left, store.target) else value.right
    return len(operators) == 2


def _uses(tree: Tree, name: Name) -> set[str]:
    if isinstance(tree, Atomic):
        return {_OTHER_USE} if _mentions(tree, name) else set()
    if isinstance(tree, Evaluate | If) and (operator := _update(tree, name)) is not None:
        return {operator}
    if isinstance(tree, Loop):
        for clause, selection in selections_of(tree.annotation):
            if selection.place == name:
                return {clause.operator} if clause.word is Word.REDUCTION else set()
    if isinstance(tree, Reduction) and tree.target == name:
        return {tree.operator}
    if isinstance(tree, Name):
        return {_OTHER_USE} if tree == name else set()
    return {operator for child in children(tree) for operator in _uses(child, name)}


def _mentions(tree: Tree, name: Expression) -> int:
    return sum(type(node) is type(name) and node == name for node in walk(tree))


def _update(statement: Evaluate | If, name: Expression) -> str | None:
    match statement:
        case If(condition, (Evaluate(Assign(target, value, "")),), ()) if target == name:
            return _choice(condition, value, name, name)
        case Evaluate(Assign(target, value, symbol)) if target == name and symbol:
            operator = None if _mentions(value, name) else _ACCUMULATING.get(symbol)
            return operator if operator and _can_be_added(operator, value, name.type) else None
        case Evaluate(Assign(target, value)) if target == name:
            if isinstance(choice := _widened(value), Conditional):
                return _choice(choice.condition, choice.if_true, choice.if_false, name)
            return _chain(value, name) if _mentions(value, name) == 1 else None
    return None


def _chain(value: Expression, name: Expression) -> str | None:
    """The one operator on the way from the top of an expression down to the variable."""
    operators, path, others = set(), [], []
    while value != name:
        path.append(value.type)
        match value:
            case Convert(value):
                continue
            case Binary(symbol, left, right) if symbol in _ACCUMULATING:
                if symbol == "-" and _mentions(right, name):
                    return None
                operators.add(_ACCUMULATING[symbol])
            case Intrinsic(function, (left, right)) if function in _EXTREMES:
                operators.add(_EXTREMES[function])
            case _:
                return None
        value, other = (left, right) if _mentions(left, name) else (right, left)
        others.append(other)
    if len(operators) != 1:
        return None
    (operator,) = operators
    is_exact = all(_carries(operator, type, name.type) for type in path)
    return operator if is_exact and all(_can_be_added(operator, o, name.type) for o in others) else None


def _carries(operator: str, step: Type, total: Type) -> bool:
    """Whether a total loses nothing by passing through a type. Integers may wrap, but no sooner."""
    match total:
        case _ if operator in ("&&", "||"):
            return isinstance(step, Integer | Logical)
        case Integer(size) if operator not in ("min", "max"):
            return isinstance(step, Integer) and step.size >= size
        case Real() | Complex():
            return type(step) is type(total) and size_of(step) >= size_of(total)
    return keeps_value(total, step)


def _can_be_added(operator: str, operand: Expression, total: Type) -> bool:
    """Whether operands like this give the same total in any grouping, but for rounding."""
    type = _widened(operand).type
    if operator in ("&&", "||"):
        # A lane does not know that the total is already decided, and so works out more operands.
        return not any(isinstance(node, Assign | Call) for node in walk(operand))
    if isinstance(total, Logical):
        return operator in ("&", "|") and isinstance(type, Logical)
    if not isinstance(total, Integer):
        return True
    if operator in ("min", "max") and (value := integer_value(operand)) is not None:
        return wrapped(value, total) == value
    return keeps_value(type, total) if operator in ("min", "max") else isinstance(type, Integer | Logical)


def _widened(expression: Expression) -> Expression:
    """Without the conversions that keep every value."""
    while isinstance(expression, Convert):
        source, target = expression.operand.type, expression.type
        is_wider = isinstance(source, Real) and isinstance(target, Real) and source.size <= target.size
        if not (is_wider or keeps_value(source, target)):
            break
        expression = expression.operand
    return expression


def _choice(condition: Expression, if_true: Expression, if_false: Expression, name: Expression) -> str | None:
    """`a > b ? a : b` and its mirror images, where one of the two is the variable."""
    condition = unconverted(condition)
    if not isinstance(condition, Binary) or condition.operator not in ("<", "<=", ">", ">="):
        return None

    def stored(value: Expression) -> Expression:
        """Rounding to the variable's own precision keeps the order."""
        is_rounded = isinstance(value, Convert) and isinstance(value.type, Real) and value.type == name.type
        return _widened(value.operand if is_rounded and isinstance(value, Convert) else value)

    compared, chosen = (stored(condition.left), stored(condition.right)), (stored(if_true), stored(if_false))
    if name not in chosen or _mentions(chosen, name) != 1 or compared not in (chosen, chosen[::-1]):
        return None
    operator = "max" if (condition.operator[0] == ">") == (compared == chosen) else "min"
    other = chosen[chosen[0] == name]
    changes = any(isinstance(node, Assign) for node in walk(other))
    return operator if _can_be_added(operator, other, name.type) and not changes else None
