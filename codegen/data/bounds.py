"""The part of an array that a region's subscripts can reach."""

from ...model.frozen import frozen
from ...model.ir.expressions import Binary, Conditional, Convert, Expression, Intrinsic, Name
from ...model.ir.statements import Loop
from ...model.ir.traversal import walk
from ...model.ir.types import Integer
from ..analysis.accesses import Context, Guard
from ..analysis.polynomials import Algebra, Polynomial, extreme, indices_of
from ..build import arithmetic, integer_value, keeps_value, number


@frozen
class Bounds:
    low: Polynomial
    high: Polynomial
    exact: bool = False  # both ends are reached, if the loops run at all
    dense: bool = False  # and so is everything between them


def bounds_of(subscript: Expression, context: Context, algebra: Algebra) -> Bounds | None:
    value = algebra.read(subscript, indices_of(context))
    if value is None:
        return _loose_bounds(subscript, context, algebra)
    interval = algebra.span_of(value, context, set())
    if interval is None:
        return None
    loops = [part for part in context if isinstance(part, Loop)]
    parts = value.split(Name(loops[0].index)) if len(loops) == 1 else None
    dense = interval.exact and parts is not None and parts[0].constant in (1, -1)
    rectangular = all(algebra.index_range(loop, set()) is not None for loop in loops)
    return Bounds(interval.low, interval.high, interval.exact and rectangular, dense)


def may_wrap(subscript: Expression, context: Context, algebra: Algebra) -> bool:
    """Whether it may be outside its bounds: by wrapping round, or as the remainder of a negative number."""
    for node in walk(subscript):
        if isinstance(node, Name) and node.variable in algebra.definitions:
            if may_wrap(algebra.definitions[node.variable], context, algebra):
                return True
        elif isinstance(node, Binary) and node.operator == "%":
            dividend = bounds_of(node.left, context, algebra)
            if dividend is None or not dividend.low.is_not_negative(algebra.known_in(context)):
                return True
    return any(algebra.wrapping_parts(subscript))


def union(found: list[Bounds]) -> Bounds:
    lows, highs = [bounds.low for bounds in found], [bounds.high for bounds in found]
    same = all((bounds.low, bounds.high) == (lows[0], highs[0]) for bounds in found)
    exact, dense = all(bounds.exact for bounds in found), same and any(bounds.dense for bounds in found)
    return Bounds(extreme("min", lows), extreme("max", highs), exact, dense)


def _loose_bounds(subscript: Expression, context: Context, algebra: Algebra) -> Bounds | None:
    """For the subscripts of periodic and clamped boundaries, which are not polynomials."""

    def of(part: Expression, *guards: Guard) -> Bounds | None:
        return bounds_of(part, context + guards, algebra)

    match subscript:
        case Name(variable) if variable in algebra.definitions:
            return of(algebra.definitions[variable])
        case Convert(operand, Integer(size) as type) if isinstance(operand.type, Integer):
            return of(operand) if size >= 4 or keeps_value(operand.type, type) else None
        case Conditional(condition, if_true, if_false):
            first, second = of(if_true, Guard(condition)), of(if_false, Guard(condition, holds=False))
            return first and second and union([first, second])
        case Binary("%", _, right) if modulus := of(right):
            signs = [modulus.high] if algebra.guesses_signs else [modulus.high, -modulus.low]
            return Bounds(Polynomial.of(0), extreme("max", signs) - 1)
        case Binary("/", left, right) if (integer_value(right) or 0) > 0 and (whole := of(left)):
            ends = (arithmetic("/", end.expression(), right) for end in (whole.low, whole.high))
            low, high = (algebra.read(end, set()) or Polynomial.of(end) for end in ends)
            return Bounds(low, high)
        case Binary("+", left, right) if (first := of(left)) and (second := of(right)):
            return Bounds(first.low + second.low, first.high + second.high)
        case Binary("-", left, right) if (first := of(left)) and (second := of(right)):
            return Bounds(first.low - second.high, first.high - second.low)
        case Binary("*", left, right) if (first := of(left)) and (second := of(right)):
            if not algebra.guesses_signs:
                corners = [a * b for a in (first.low, first.high) for b in (second.low, second.high)]
                return Bounds(extreme("min", corners), extreme("max", corners))
            if all(end.likely_sign in (0, 1) for end in (first.low, second.low)):
                return Bounds(first.low * second.low, first.high * second.high)
        case Intrinsic("min" | "max" as which, (left, right)) if (first := of(left)) and (
            second := of(right)
        ):
            return Bounds(extreme(which, [first.low, second.low]), extreme(which, [first.high, second.high]))
    return None


def describe(value: Polynomial) -> str:
    """As the user might write it, for the compiler's report."""
    terms = sorted(value.terms.items(), key=lambda term: (not term[0], term[1] < 0))
    return _text(Polynomial(dict(terms)).expression())


def _text(expression: Expression) -> str:
    if (value := integer_value(expression)) is not None:
        return str(value)
    match expression:
        case Name(variable):
            return variable.name
        case Convert(operand):
            return _text(operand)
        case Binary("+" | "-" as symbol, left, right):
            return f"{'' if left == number(0) else _text(left)}{symbol}{_operand(right)}"
        case Binary(symbol, left, right):
            return f"{_operand(left)}{symbol}{_operand(right)}"
        case Intrinsic(name, arguments):
            return f"{name}({','.join(map(_text, arguments))})"
    field = getattr(expression, "field", None)
    return field.name if field else ""


def _operand(expression: Expression) -> str:
    text = _text(expression)
    return (
        f"({text})"
        if any(symbol in text[1:] for symbol in "+-/") and not isinstance(expression, Intrinsic)
        else text
    )
