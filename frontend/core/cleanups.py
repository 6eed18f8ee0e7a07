"""What runs when a variable's scope ends, however it is left: a destructor, `cleanup` or FINAL."""

from collections.abc import Callable
from typing import Any

from ...model.ir.expressions import Constant, Expression, Name, Variable
from ...model.ir.statements import (
    Block,
    Body,
    Break,
    Continue,
    Declare,
    Goto,
    Label,
    Loop,
    Return,
    Switch,
    While,
)
from ...model.ir.traversal import map_children, statements_in


def with_cleanups(statements: Body, cleanup_of: Callable[[Name], Body], rest: Body = ()) -> Body:
    """What the statements declare lives through the `rest`, and then ends, the last variable first."""
    end = len(statements)
    for position, statement in reversed(list(enumerate(statements))):
        if isinstance(statement, Declare) and (
            cleanup := cleanup_of(Name(statement.variable, statement.span))
        ):
            rest, end = with_cleanup(statements[position + 1 : end] + rest, cleanup), position + 1
    return statements[:end] + rest


def with_cleanup(body: Body, cleanup: Body) -> Body:
    """Runs `cleanup` on every way out of the body."""
    if not cleanup:
        return body
    labels = {statement.name for statement in statements_in(body) if isinstance(statement, Label)}

    def leave(node: Any, jumps: tuple[type, ...]) -> Any:
        match node:
            case Return(value, span) if value is not None and not isinstance(value, Constant):
                result = Variable("result", value.type, span, artificial=True)
                return Block((Declare(result, value, span), *cleanup, Return(Name(result), span)), span)
            case Return() | Break() | Continue() if isinstance(node, (Return, *jumps)):
                return Block((*cleanup, node), node.span)
            case Goto(label, span) if label not in labels:
                return Block((*cleanup, node), span)
            case Loop() | While():
                jumps = ()
            case Switch():
                jumps = tuple(jump for jump in jumps if jump is Continue)
        return node if isinstance(node, Expression) else map_children(node, lambda child: leave(child, jumps))

    changed = tuple(leave(statement, (Break, Continue)) for statement in body)
    return changed if body and isinstance(body[-1], Return) else (*changed, *cleanup)
