"""Makes each call that a whole team takes part in a statement of its own.

All threads make such a call, while only the leader may run what has other effects. So the expression
around the call is taken apart into statements, which keep its conditions and its order.
"""

from dataclasses import replace
from typing import Any

from ...model.frozen import frozen
from ...model.ir.expressions import (
    AddressOf,
    Assign,
    Binary,
    Call,
    Compound,
    Conditional,
    Constant,
    Expression,
    Intrinsic,
    Name,
    Place,
    Unary,
)
from ...model.ir.statements import (
    Block,
    Body,
    Break,
    Declare,
    Evaluate,
    If,
    Loop,
    ParallelLoop,
    Statement,
    While,
)
from ...model.ir.traversal import Tree, calls_in, map_bodies, map_children, walk
from ...model.ir.types import BOOL, VOID, Type, Void
from ...model.span import Span
from ..build import assign, convert, temporary, test

_NOTHING = convert(Constant(False, BOOL), VOID)


@frozen
class TeamCalls:
    routines: frozenset[str]  # that a team runs together

    def apart(self, body: Body) -> Body:
        statements: list[Statement] = []
        for statement in body:
            if self._has_call(statement):
                self._statement(statement, statements)
            else:
                statements.append(statement)
        return tuple(statements)

    def _has_call(self, tree: Tree) -> bool:
        return bool(self.routines) and any(call.link_name in self.routines for call in calls_in(tree))

    def _statement(self, statement: Statement, out: list[Statement]) -> None:
        span = statement.span
        match statement:
            case While(condition, body, _, step, tests_first) if self._has_call((condition, step)):
                out += self.apart(_tested_inside(condition, step, tests_first, body, span))
            case Loop(index, start, stop, step, body, _, comparison) if comparison and self._has_call(
                (stop, step)
            ):
                stepping = Assign(Name(index), step, "+")
                loop = While(test(comparison, Name(index), stop), body, span, stepping)
                out += self.apart((assign(Name(index), start, span), loop))
            case Evaluate(expression):
                if (rest := self._value(expression, out, span)) is not _NOTHING:
                    out.append(Evaluate(rest, span))
            case ParallelLoop():
                out.append(map_bodies(statement, self.apart))
            case _:

                def visit(node: Any) -> Any:
                    return self._value(node, out, span) if isinstance(node, Expression) else node

                out.append(map_bodies(map_children(statement, visit), self.apart))

    def _value(self, expression: Expression, out: list[Statement], span: Span) -> Expression:
        """What is left of the expression, once the statements that it needs are in `out`."""
        if not self._has_call(expression):
            return expression
        match expression:
            case Conditional(condition, if_true, if_false, type):
                result = None if isinstance(type, Void) else _declared("chosen", type, None, out, span)
                then, otherwise = (
                    (assign(result, arm, span) if result else Evaluate(arm, span),)
                    for arm in (if_true, if_false)
                )
                out += self.apart((If(condition, then, otherwise, span),))
                return result or _NOTHING
            case Binary("&&" | "||" as symbol, left, right, type):
                known, rest = Constant(symbol == "||", type), convert(convert(right, BOOL), type)
                first, second = (rest, known) if symbol == "&&" else (known, rest)
                return self._value(Conditional(left, first, second, type), out, span)
            case Binary(",", left, right):
                out += self.apart((Evaluate(left, span),))
                return self._value(right, out, span)
            case Compound(body, value):
                out += self.apart(body)
                return self._value(value, out, span)
            case Call(link_name, arguments) if link_name in self.routines:
                call = replace(expression, arguments=tuple(self._argument(a, out, span) for a in arguments))
                if not isinstance(call.type, Void):
                    return _declared("result", call.type, call, out, span)
                out.append(Evaluate(call, span))
                return _NOTHING
        return map_children(expression, lambda part: self._value(part, out, span))

    def _argument(self, argument: Expression, out: list[Statement], span: Span) -> Expression:
        argument = self._value(argument, out, span)
        if isinstance(argument, AddressOf) and not isinstance(operand := argument.operand, Place):
            # The routine's leader may write to it, for the others to read.
            return AddressOf(_declared("argument", operand.type, operand, out, span))
        if any(isinstance(node, Assign | Call | Compound | Intrinsic) for node in walk(argument)):
            return _declared("argument", argument.type, argument, out, span)
        return argument


def _declared(name: str, type: Type, value: Expression | None, out: list[Statement], span: Span) -> Name:
    variable = temporary(name, type)
    out.append(Declare(variable, value, span))
    return Name(variable)


def _tested_inside(
    condition: Expression, step: Expression | None, tests_first: bool, body: Body, span: Span
) -> Body:
    """The step and the test open the body, where a `Continue` arrives at them too."""
    again = Name(temporary("again", BOOL))
    leaving = If(Unary("!", condition, BOOL), (Break(span),), (), span)
    stepping = () if step is None else (Evaluate(step, span),)
    opening = (
        (If(again, stepping, (), span), leaving)
        if tests_first
        else (If(again, (*stepping, leaving), (), span),)
    )
    steps = (*opening, assign(again, Constant(True, BOOL), span), Block(body, span))
    return Declare(again.variable, Constant(False, BOOL), span), While(Constant(True, BOOL), steps, span)
