"""Recognising the `for` loops whose iterations can be counted before they start."""

import math

from ...model.directives.words import Word
from ...model.frozen import frozen
from ...model.ir.expressions import (
    AddressOf,
    Assign,
    Binary,
    Call,
    Compound,
    Constant,
    Convert,
    Dereference,
    Element,
    Expression,
    Intrinsic,
    Name,
    Unary,
    Variable,
)
from ...model.ir.statements import Annotation, Body, Declare, Evaluate, Loop, Statement, While
from ...model.ir.traversal import Tree, transform, walk
from ...model.ir.types import INT, LONG, Integer, Pointer, Real, size_of
from ...model.reports.findings import Code, Finding
from ...model.span import Span
from .constants import evaluate, evaluate_integer
from .conversions import convert, is_integer
from .loop_conditions import (
    Bound,
    Course,
    Uncountable,
    bound_of,
    check_direction,
    has_bits_of,
    invariant,
    tightest,
    without_casts,
)


@frozen
class ForLoop:
    """A `for` statement with its parts lowered."""

    initial: Body
    condition: Expression | None
    step: Expression | None
    body: Body
    span: Span
    annotation: Annotation | None = None
    is_collapsed: bool = False  # an outer loop's `collapse` or `tile` takes it in

    @property
    def must_count(self) -> bool:
        return self.annotation is not None or self.is_collapsed

    @property
    def is_shared_out(self) -> bool:
        return self.is_collapsed or bool(self.annotation and not self.annotation.directive.find(Word.SEQ))


def lower_for(loop: ForLoop) -> tuple[Body, tuple[Finding, ...]]:
    """The statements that stand for the loop: its declarations, then a `Loop` or a `While`."""
    try:
        return _counted(loop)
    except Uncountable as refusal:
        return _uncounted(loop, str(refusal))


def _uncounted(loop: ForLoop, reason: str) -> tuple[Body, tuple[Finding, ...]]:
    plain = (*loop.initial, While(loop.condition or Constant(1, INT), loop.body, loop.span, loop.step))
    if loop.annotation is None:
        return plain, ()
    # A loop of one trip bears the directive, so that its `private` and `reduction` clauses still hold.
    once = Variable("once", INT, loop.span, artificial=True)
    zero, one = Constant(0, INT), Constant(1, INT)
    body = (
        Declare(once, None, loop.span),
        Loop(once, zero, one, one, plain, loop.span, "<", loop.annotation),
    )
    if loop.annotation.directive.find(Word.SEQ) or loop.annotation.directive.is_for_host_compiler:
        return body, ()
    message = f"this loop runs sequentially, because its iterations cannot be counted: {reason}"
    help = "write it as `for (i = first; i < end; i += step)`, or mark it `seq`"
    return body, (Finding(Code.NONPORTABLE, message, loop.span, help=help),)


def _counted(loop: ForLoop) -> tuple[Body, tuple[Finding, ...]]:
    index, step = _stepping(loop.step)
    if _changes(loop.body, index):
        raise Uncountable(f"its body changes `{index.name}`")
    before, start = _starting(loop, index)
    course = Course(index, start, step, loop.must_count)
    bounds = [bound_of(term, course) for term in _terms("&&", loop.condition)]
    if len(bounds) > 1 and not loop.must_count and any(_may_fault(bound.stop) for bound in bounds[1:]):
        raise Uncountable("one condition may guard another")
    bound = tightest(bounds, course)
    if loop.must_count:
        check_direction(bound, course)
    if (
        bound.comparison[0] == ">"
        and step.type == Integer(INT.size, signed=False)
        and size_of(index.type) <= INT.size
    ):
        step = convert(step, INT)  # as in `i += -stride`
    if isinstance(index.type, Pointer) and loop.must_count:
        statements: Body = _over_pointer(loop, index, start, bound, step)
    elif isinstance(index.type, Integer):
        stop = _whole(bound, loop)
        statements = (
            Loop(index, start, stop, step, loop.body, loop.span, bound.comparison, loop.annotation),
        )
    else:
        raise Uncountable(f"`{index.name}` is not an integer")
    findings = (_several_bounds(loop, index, bound),) if len(bounds) > 1 and loop.must_count else ()
    return (*before, *statements), findings


def _whole(bound: Bound, loop: ForLoop) -> Expression:
    """The bound as an integer, for loops such as `i < 1e6`."""
    if is_integer(bound.stop.type):
        return bound.stop
    if isinstance(bound.stop.type, Real) and bound.comparison != "!=":
        rounding = math.ceil if bound.comparison in ("<", ">=") else math.floor
        known = evaluate(bound.stop)
        if known is not None and abs(known) < 2**62:
            return Constant(rounding(known), LONG)
        if loop.must_count:
            return Convert(Intrinsic(rounding.__name__, (bound.stop,), bound.stop.type), LONG)
    raise Uncountable("its bound is not an integer")


def _several_bounds(loop: ForLoop, index: Variable, bound: Bound) -> Finding:
    function = "min" if bound.comparison in ("<", "<=") else "max"
    return Finding(
        Code.NONPORTABLE,
        f"the standard lets a loop compare `{index.name}` with one bound only",
        loop.span,
        index.name,
        help=f"work out the bound first: `{index.name} {bound.comparison} {function}(a, b)`",
    )


def _terms(operator: str, expression: Expression | None) -> list[Expression]:
    if expression is None:
        raise Uncountable("it has no condition")
    match without_casts(expression):
        case Binary(symbol, left, right) if symbol == operator:
            return _terms(operator, left) + _terms(operator, right)
    return [expression]


def _changes(tree: Tree, variable: Variable) -> bool:
    for node in walk(tree):
        match node:
            case Assign(Name(target)) | AddressOf(Name(target)) | Loop(index=target) if target is variable:
                return True
    return False


def _reads_memory(expression: Expression) -> bool:
    return any(isinstance(node, Element | Dereference | Call) for node in walk(expression))


def _may_fault(expression: Expression) -> bool:
    divisors = (node.right for node in walk(expression) if isinstance(node, Binary) and node.operator in "/%")
    return not all(map(evaluate, divisors)) or _reads_memory(expression)


def _stepping(expression: Expression | None) -> tuple[Variable, Expression]:
    while isinstance(expression, Convert):
        expression = expression.operand
    sign: str
    match expression:
        case Assign(Name(index), amount, "+" | "-" as sign):
            pass
        case Assign(Name(index), value, "") if isinstance(
            total := without_casts(value, size_of(index.type)), Binary
        ):
            sign = total.operator
            if sign in ("+", "-") and has_bits_of(total.left, index):
                amount = total.right
            elif sign == "+" and has_bits_of(total.right, index):
                amount = total.left
            else:
                raise Uncountable(f"`{index.name}` does not move by a fixed step")
        case _:
            raise Uncountable("it does not step one variable by a fixed amount")
    if not is_integer(invariant(amount, index, "step").type):
        raise Uncountable("its step is not an integer")
    if sign == "+":
        return index, amount
    type = INT if amount.type == INT else LONG
    known = evaluate_integer(amount)
    return index, Unary("-", convert(amount, type), type) if known is None else Constant(-known, type)


def _starting(loop: ForLoop, index: Variable) -> tuple[Body, Expression]:
    """What must run ahead of the loop, and the index's first value."""
    statements: list[Statement] = []
    for statement in loop.initial:
        if isinstance(statement, Evaluate):
            statements += [Evaluate(term, statement.span) for term in _terms(",", statement.expression)]
        else:
            statements.append(statement)
    for position, statement in reversed(list(enumerate(statements))):
        later = tuple(statements[position + 1 :])
        if any(isinstance(node, Name) and node.variable is index for node in walk(later)):
            break
        match statement:
            case Declare(variable, start, span) if variable is index and start and _may_wait(start, later):
                return (*statements[:position], Declare(index, None, span), *later), start
            case Evaluate(Assign(Name(variable), start, "")) if variable is index and _may_wait(start, later):
                return (*statements[:position], *later), start
    if not loop.must_count:
        raise Uncountable("it has no first value")
    first = Variable(f"first_{index.name}", index.type, loop.span, artificial=True)
    return (*statements, Declare(first, Name(index, loop.span), loop.span)), Name(first)


def _may_wait(start: Expression, later: Body) -> bool:
    """Whether the first value is the same if it is worked out after the rest of the initialisation."""
    nodes = list(walk(start))
    if any(isinstance(node, Assign | Compound | Call) for node in nodes):
        return not later
    effects = (node for node in walk(later) if isinstance(node, Assign | Call))
    if evaluate(start) is None and any(
        isinstance(each, Call) or _reads_memory(start) or not isinstance(each.target, Name)
        for each in effects
    ):
        return False
    return not any(isinstance(node, Name) and _changes(later, node.variable) for node in nodes)


def _over_pointer(loop: ForLoop, index: Variable, start: Expression, bound: Bound, step: Expression) -> Body:
    """Counts the distance from the first address, and gives each iteration a pointer of its own."""
    start = convert(start, index.type)
    distance = Variable(f"{index.name}_offset", LONG, loop.span, artificial=True)
    own = Variable(index.name, index.type, index.span)
    body = transform(loop.body, lambda node: Name(own, node.span) if node == Name(index) else node)
    body = (Declare(own, Binary("+", start, Name(distance), index.type), loop.span), *body)
    stop = Binary("-", convert(bound.stop, index.type), start, LONG)
    counted = Loop(
        distance, Constant(0, LONG), stop, step, body, loop.span, bound.comparison, loop.annotation
    )
    return (Declare(distance, None, loop.span), counted)
