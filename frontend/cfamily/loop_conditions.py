"""The bound that a `for` loop's condition sets on its index, by C's rules for casts and unsigned types."""

from dataclasses import replace
from functools import reduce
from typing import Literal

from ...model.frozen import frozen
from ...model.ir.expressions import Assign, Binary, Constant, Convert, Expression, Intrinsic, Name, Variable
from ...model.ir.traversal import walk
from ...model.ir.types import INT, LONG, SIZE, Integer, Type, size_of
from .constants import evaluate_integer
from .conversions import common_type, convert, is_arithmetic, is_integer

Comparison = Literal["<", "<=", ">", ">=", "!="]
_BEYOND_ANY_INDEX = 2**62
_MIRRORED: dict[str, Comparison] = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "!=": "!="}


@frozen
class Bound:
    comparison: Comparison
    stop: Expression


@frozen
class Course:
    """The values that an index takes."""

    index: Variable
    start: Expression
    step: Expression
    is_promised: bool  # a directive says that it goes straight to its bound

    def rises_from(self, least: int) -> bool:
        first, step = evaluate_integer(self.start), evaluate_integer(self.step)
        is_never_below = not _is_signed(self.index.type) and least <= 0
        starts = (self.is_promised or is_never_below) if first is None else first >= least
        return starts and ((self.is_promised or not _is_signed(self.step.type)) if step is None else step > 0)


class Uncountable(Exception):
    """Its argument is the reason."""


def without_casts(expression: Expression, least_size: int = 0) -> Expression:
    """Without the conversions between integers that keep at least so many bytes."""
    while (
        isinstance(expression, Convert)
        and is_integer(expression.type)
        and is_integer(expression.operand.type)
        and size_of(expression.type) >= least_size
    ):
        expression = expression.operand
    return expression


def has_bits_of(expression: Expression, variable: Variable) -> bool:
    """Whether it has all the bits of the variable."""
    bare = without_casts(expression, size_of(variable.type))
    return isinstance(bare, Name) and bare.variable is variable


def _is_signed(type: Type) -> bool:
    """After promotion."""
    return not isinstance(type, Integer) or type.signed or type.size < INT.size


def _holds(outer: Type, inner: Type) -> bool:
    """Whether one type has every value of another."""
    if not (isinstance(outer, Integer) and isinstance(inner, Integer)):
        return outer == inner
    return outer == inner or (outer.size > inner.size and outer.signed >= inner.signed)


def invariant(expression: Expression, index: Variable, what: str) -> Expression:
    for node in walk(expression):
        if isinstance(node, Assign) or (isinstance(node, Name) and node.variable is index):
            raise Uncountable(f"its {what} changes as it runs")
    return expression


def bound_of(condition: Expression, course: Course) -> Bound:
    index = course.index
    match without_casts(condition):
        case Binary(symbol, left, right) if symbol in _MIRRORED:
            for side, other, comparison in (
                (left, right, _MIRRORED[_MIRRORED[symbol]]),
                (right, left, _MIRRORED[symbol]),
            ):
                bound = Bound(comparison, other)
                if solved := _direct(side, bound, course) or _shifted(side, bound, course):
                    invariant(solved.stop, index, "bound")
                    return solved
    raise Uncountable(f"its condition does not compare `{index.name}` with a bound")


def _direct(side: Expression, bound: Bound, course: Course) -> Bound | None:
    """Where `side` is the index, perhaps cast, the bound that the plain index meets at the same time."""
    index = course.index
    if side == Name(index):
        return bound
    is_cast = isinstance(side, Convert) and side.operand == Name(index) and isinstance(side.type, Integer)
    if not is_cast or not isinstance(index.type, Integer) or not is_arithmetic(bound.stop.type):
        return None
    compared, plain = (common_type(each, bound.stop.type) for each in (side.type, index.type))
    is_kept = _holds(side.type, index.type) or side.type == compared == common_type(index.type, compared)
    if is_kept and (plain == compared or (_is_signed(plain) and _is_signed(compared))):
        return bound
    if is_kept:
        return replace(bound, stop=convert(bound.stop, compared))
    # As in `(int) i < n` for a `size_t`, which meets the bound before the cast changes it.
    is_met = side.type == compared and bound.comparison == "<" and course.rises_from(0)
    return Bound("<", _not_negative(bound.stop)) if is_met else None


def _shifted(side: Expression, bound: Bound, course: Course) -> Bound | None:
    """The bound on the index where `side`, as in `i + 1 < n`, is a constant away from it."""
    match side:
        case Binary("+" | "-" as sign, left, right, Integer(size)) if without_casts(left, size) == Name(
            course.index
        ):
            amount = evaluate_integer(right)
        case _:
            return None
    if amount is None or not is_integer(bound.stop.type):
        return None
    limit, shift = bound.stop, amount if sign == "+" else -amount
    bound = replace(bound, stop=Binary("-", convert(bound.stop, LONG), Constant(shift, LONG), LONG))
    if all(map(_is_signed, (course.index.type, side.type, common_type(side.type, limit.type)))):
        return bound
    # Unsigned arithmetic is that of integers only while it does not go below zero.
    if bound.comparison not in ("<", "<=") or not course.rises_from(-shift):
        return None
    return Bound("<", _not_negative(_exclusive(bound).stop)) if course.index.type == SIZE else bound


def check_direction(bound: Bound, course: Course) -> None:
    """A directive takes the count on trust, and no formula gives that of a loop which ends by wrapping."""
    type, step = course.index.type, evaluate_integer(course.step)
    if not isinstance(type, Integer) or not is_integer(bound.stop.type):
        return
    if bound.comparison == "!=":
        first, stop = evaluate_integer(course.start), evaluate_integer(bound.stop)
        wraps = first is not None and stop is not None and (stop - first) * (step or 0) < 0
    else:
        may_wrap = type.size < INT.size or not _is_signed(common_type(type, bound.stop.type))
        wraps = may_wrap and step is not None and (step > 0) != (bound.comparison[0] == "<")
    if wraps:
        raise Uncountable(f"`{course.index.name}` may have to wrap round to end it")


def _not_negative(stop: Expression) -> Expression:
    known = evaluate_integer(stop)
    zero = Constant(0, LONG)
    return (
        Intrinsic("max", (convert(stop, LONG), zero), LONG)
        if known is None
        else Constant(max(known, 0), LONG)
    )


def tightest(bounds: list[Bound], course: Course) -> Bound:
    """The one bound that stands for conditions joined by `&&`."""
    if len(bounds) == 1:
        return bounds[0]
    sides, types = {each.comparison[0] for each in bounds}, [each.stop.type for each in bounds]
    if sides not in ({"<"}, {">"}) or not all(map(is_integer, (course.index.type, *types))):
        raise Uncountable("its conditions do not all bound it on one side")
    compared = {common_type(course.index.type, type) for type in types}
    is_alike = len({each.comparison for each in bounds}) == 1
    if not all(map(_is_signed, compared)) and not (is_alike and len(compared) == 1):
        if sides != {"<"} or not course.rises_from(0):
            raise Uncountable("its conditions compare it in different unsigned ways")
        bounds = [_signed(each, course.index) for each in bounds]
    bounds = bounds if is_alike else list(map(_exclusive, bounds))
    type = reduce(
        common_type, (each.stop.type for each in bounds), INT if len(compared) > 1 else compared.pop()
    )
    stops = (convert(each.stop, type) for each in bounds)
    stop = reduce(lambda *pair: Intrinsic("min" if sides == {"<"} else "max", pair, type), stops)
    return Bound(bounds[0].comparison, stop)


def _signed(bound: Bound, index: Variable) -> Bound:
    """For an index that is not negative."""
    stop = convert(bound.stop, common_type(index.type, bound.stop.type))
    if stop.type == SIZE:
        stop = Intrinsic("min", (stop, Constant(_BEYOND_ANY_INDEX, SIZE)), SIZE)
    return replace(bound, stop=convert(stop, LONG))


def _exclusive(bound: Bound) -> Bound:
    if bound.comparison in ("<", ">"):
        return bound
    rising = bound.comparison == "<="
    stop = Binary("+" if rising else "-", convert(bound.stop, LONG), Constant(1, LONG), LONG)
    return Bound("<" if rising else ">", stop)
