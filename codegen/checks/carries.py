"""Notices an iteration that reads a scalar which it has not set, though an earlier one has."""

from dataclasses import replace
from typing import Any

from ...model.directives.words import Level
from ...model.ir.expressions import Assign, Compound, Intrinsic, Name
from ...model.ir.statements import Body, Declare, If, Loop, ParallelLoop, While
from ...model.ir.traversal import map_children
from ...model.ir.types import LONG
from ...model.span import Span
from ..build import number, temporary, test
from .points import check_statement
from .unwritten import is_handed_on, is_number


def with_carries_watched(body: Body, carries: tuple[tuple[Span, str], ...]) -> Body:
    """Each carry is a loop and a scalar's name. Its position is its bit in the checks' clock."""

    def visit(node: Any, is_repeated: bool) -> Any:
        inner = map_children(
            node, lambda child: visit(child, is_repeated or isinstance(node, Loop | ParallelLoop | While))
        )
        if not isinstance(inner, ParallelLoop) or not inner.levels:
            return inner
        bits = {name: at for at, (span, name) in enumerate(carries) if span == inner.span}
        # Gangs run one after another, so the rounds of a repeated gang loop cannot be told apart.
        if not bits or (Level.GANG in inner.levels and is_repeated) or inner.lockstep:
            return inner
        mask, span = sum(1 << at for at in bits.values()), inner.span
        start: Any = check_statement(span, "start_carries", mask)
        if Level.GANG in inner.levels:
            start = If(test("==", Intrinsic("gang_number", (), LONG), number(0)), (start,), (), span)
        watched = (check_statement(span, "next_carries", mask), *_watched(inner.body, bits, inner))
        return start, replace(inner, body=watched)

    return visit(body, False) if carries else body


def _watched(node: Any, bits: dict[str, int], loop: ParallelLoop) -> Any:
    span, kind = loop.span, sum(1 << level for level in loop.levels)
    match node:
        case Declare(variable, initial) if is_handed_on(Name(variable), initial):
            return node
        case Assign(target, value) if is_handed_on(target, value):
            return node
        case Assign(Name(variable), value) if variable.name in bits:
            held = Declare(temporary("held", value.type), _watched(value, bits, loop), span)
            noting = check_statement(span, "set_carry", bits[variable.name])
            return Compound((held, noting), replace(node, value=Name(held.variable)))
        case Name(variable) if variable.name in bits and is_number(variable):
            return Compound((check_statement(span, "read_carry", bits[variable.name], kind),), node)
    return map_children(node, lambda child: _watched(child, bits, loop))
