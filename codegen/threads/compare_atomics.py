"""`atomic compare` with an `if`, as an update that may store the old value."""

from dataclasses import replace
from typing import Any

from ...model.ir.expressions import Assign, Conditional, Expression, Name
from ...model.ir.statements import Atomic, Block, Body, Declare, Evaluate, If, Statement
from ...model.ir.traversal import statements_in, transform
from ..build import assign, convert, flatten, substitute, temporary


def with_plain_atomics(body: Body) -> Body:
    has_atomics = any(isinstance(node, Atomic) for node in statements_in(body))
    return transform(body, _plain) if has_atomics else body


def _plain(node: Any) -> Any:
    statements = flatten(node.body) if isinstance(node, Atomic) else ()
    choices = [each for each in statements if isinstance(each, If)]
    if len(choices) != 1:
        return node
    choice, span = choices[0], node.span
    before = tuple(each for each in statements if isinstance(each, Declare))
    statements = tuple(each for each in statements if not isinstance(each, Declare))
    match flatten(choice.then):
        case (Evaluate(Assign(target, value, "")),):
            condition = _spelt_out(choice.condition, statements[0])
            chosen = Conditional(condition, convert(value, target.type), target, target.type)
            update = assign(target, chosen, choice.span)
        case _:
            return node
    if len(statements) == 1 and not choice.otherwise:
        return replace(node, body=(*before, update))
    # What the statements capture is worked out by running them again, on the value that the update found.
    found = temporary("found", target.type)
    capture = replace(node, kind="capture", body=(assign(Name(found), target, span), update))
    again = substitute(statements, {target: Name(found)})
    return Block((*before, Declare(found, None, span), capture, *again), span)


def _spelt_out(condition: Expression, first: Statement) -> Expression:
    """In `r = x == e; if (r) x = d;` the comparison is a statement of its own."""
    match first:
        case Evaluate(Assign(result, comparison, "")):
            return substitute(condition, {result: convert(comparison, result.type)})
    return condition
