"""The elements that a statement is sure to load before it stores, which a rewrite may fetch earlier."""

from dataclasses import replace
from typing import Any

from ...model.ir.expressions import AddressOf, Assign, Binary, Compound, Conditional, Element, Expression
from ...model.ir.statements import Declare, Evaluate, Statement
from ...model.ir.traversal import Tree, children, map_children, walk
from ...model.ir.types import is_scalar
from ..analysis.accesses import Accesses, direct_root


def operands(statement: Tree) -> tuple[Expression, ...]:
    """What a statement works out before its own store."""
    match statement:
        case Evaluate(Assign(target, value)):
            return (value, AddressOf(target))
        case Declare(_, initial) if initial is not None:
            return (initial,)
    return ()


def has_effects(tree: Tree, accesses: Accesses) -> bool:
    is_compound = any(isinstance(node, Compound) for node in walk(tree))
    return is_compound or accesses.is_ordered(tree) or any(access.writes for access in accesses.of(tree))


def sure_loads(tree: Tree) -> list[Element]:
    """No other iteration may write their elements."""
    match tree:
        case Element() if is_scalar(tree.type) and direct_root(tree) is None:
            return [tree]
        case AddressOf() | Conditional() | Binary("&&" | "||"):
            return []
    return [load for child in children(tree) for load in sure_loads(child)]


def with_held(held: dict[Expression, Expression], statement: Statement) -> Statement:
    """The store still goes to the array, and an address is still the array's."""

    def visit(node: Any) -> Any:
        if isinstance(node, Assign):
            return replace(node, value=visit(node.value))
        if isinstance(node, Element) and node in held:
            return held[node]
        return node if isinstance(node, AddressOf) else map_children(node, visit)

    return map_children(statement, visit)
