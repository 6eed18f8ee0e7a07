"""What a proof of independence takes for granted. A kernel tests it, and otherwise runs the loop in order."""

from collections.abc import Iterable, Iterator

from ...model.frozen import frozen
from ...model.ir.expressions import Binary, Dereference, Element, Expression, Name, Variable
from ...model.ir.folding import integer_range
from ...model.ir.statements import Loop
from ...model.ir.traversal import walk
from ...model.ir.types import LONG, Integer
from ..build import arithmetic, convert, integer_value, number, test
from .accesses import Context
from .polynomials import Algebra, Polynomial, indices_of


@frozen
class Premise:
    """`value` is not negative, or else not zero."""

    value: Polynomial
    is_nonzero: bool = False

    def follows_from(self, known: list[Polynomial]) -> bool:
        """`known` holds values that are not negative."""
        if self.is_nonzero:
            return any((side - 1).is_not_negative(known) for side in (self.value, -self.value))
        return self.value.is_not_negative(known)

    def expression(self) -> Expression:
        return test("!=" if self.is_nonzero else ">=", self.value.expression(), number(0))


def no_wrapping(parts: Iterable[Expression], context: Context, algebra: Algebra) -> list[Premise] | None:
    """That unsigned arithmetic and narrowing conversions give what their polynomials do."""
    premises: list[Premise] = []
    indices = indices_of(context)
    for part, type in (found for whole in parts for found in algebra.wrapping_parts(whole)):
        if (value := algebra.read(part, indices)) is None:
            continue
        if (interval := algebra.span_of(value, context, set())) is None:
            return None
        least, most = integer_range(type)
        ends = (interval.low - least, -interval.high + most)
        premises += map(Premise, (*interval.premises, *ends))
    return premises


def counts_plainly(loop: Loop) -> list[Expression] | None:
    """What makes a C loop's trips those that `trip_count` gives. None if its index has to wrap."""
    if loop.comparison is None:
        return []
    step, type = integer_value(loop.step), loop.index.type
    start = convert(convert(loop.start, type), LONG)
    assert isinstance(type, Integer)
    if loop.comparison == "!=":
        if type.signed and type.size >= 4:
            return [] if step else [test("!=", convert(loop.step, LONG), number(0))]
        distance = arithmetic("*", arithmetic("-", loop.stop, start), loop.step)
        return [test(">=", distance, number(0))] if step in (1, -1) else None
    conditions, is_rising = [], loop.comparison in ("<", "<=")
    if step is None:
        conditions.append(test(">" if is_rising else "<", convert(loop.step, LONG), number(0)))
    elif step == 0 or (step > 0) != is_rising:
        return None
    stop = loop.stop.type
    if type.signed and isinstance(stop, Integer) and not stop.signed and stop.size >= max(type.size, 4):
        if (integer_value(start) or 0) < 0:
            return None
        conditions += [test(">=", start, number(0))] if integer_value(start) is None else []
    return conditions


def may_end_by_wrapping(loop: Loop) -> bool:
    """Whether a C loop could end by its index wrapping round, after other trips than `trip_count` gives."""
    conditions, type = counts_plainly(loop), loop.index.type
    assert isinstance(type, Integer)
    # The overflow of an `int` is undefined, and a 64-bit index never gets all the way round.
    cannot = type.size >= 4 and (type.signed or (type.size >= 8 and loop.comparison == "!="))
    return conditions is None or (bool(conditions) and not cannot)


def may_fault(expression: Expression) -> bool:
    """Whether it is unsafe to work out where the program itself would not."""
    return any(isinstance(node, Element | Dereference) or divides(node) for node in walk(expression))


def divides(node: object) -> bool:
    return isinstance(node, Binary) and node.operator in ("/", "%") and not integer_value(node.right)


def variables_in(value: Polynomial) -> Iterator[Variable]:
    return (node.variable for atom in value.atoms() for node in walk(atom) if isinstance(node, Name))
