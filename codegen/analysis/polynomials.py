"""Integer expressions as polynomials, and their ranges over the loops around them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from functools import reduce
from math import prod

from ...model.frozen import frozen
from ...model.ir.expressions import Binary, Convert, Expression, Inquiry, Name, Unary, Variable
from ...model.ir.folding import integer_range
from ...model.ir.statements import Loop
from ...model.ir.traversal import walk
from ...model.ir.types import INT, LONG, SIZE, Integer, Logical
from ..build import arithmetic, integer_value, keeps_value, number, wrapped
from .accesses import Context, Guard

Monomial = frozenset[tuple[Expression, int]]  # atoms and their powers
_ONE: Monomial = frozenset()
_NEGATIONS = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_MIRRORS = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


@frozen
class Polynomial:
    terms: dict[Monomial, int]

    @staticmethod
    def of(value: int | Expression) -> Polynomial:
        if isinstance(value, int):
            return Polynomial({_ONE: value} if value else {})
        return Polynomial({frozenset({(value, 1)}): 1})

    def __add__(self, other: Polynomial | int) -> Polynomial:
        terms = dict(self.terms)
        for monomial, factor in (Polynomial.of(other) if isinstance(other, int) else other).terms.items():
            terms[monomial] = terms.get(monomial, 0) + factor
        return Polynomial({monomial: factor for monomial, factor in terms.items() if factor})

    def __neg__(self) -> Polynomial:
        return Polynomial({monomial: -factor for monomial, factor in self.terms.items()})

    def __sub__(self, other: Polynomial | int) -> Polynomial:
        return self + -other

    def __mul__(self, other: Polynomial) -> Polynomial:
        total = Polynomial({})
        for left, first in self.terms.items():
            for right, second in other.terms.items():
                powers = Counter(dict(left)) + Counter(dict(right))
                total += Polynomial({frozenset(powers.items()): first * second})
        return total

    @property
    def constant(self) -> int | None:
        return self.terms.get(_ONE, 0) if self.terms.keys() <= {_ONE} else None

    @property
    def likely_sign(self) -> int | None:
        """If every atom is positive, as sizes and strides mostly are. A proof has to make sure of it."""
        signs = {1 if factor > 0 else -1 for factor in self.terms.values()}
        return None if len(signs) > 1 else next(iter(signs), 0)

    def is_not_negative(self, known: list[Polynomial]) -> bool:
        """Whether that follows, given that no value in `known` is."""
        if any((gap := (self - value).constant) is not None and gap >= 0 for value in known):
            return True
        least = 0
        for monomial, factor in self.terms.items():
            ranges = [(_range_of(atom, known), power) for atom, power in monomial]
            if len(ranges) == 1 and ranges[0][1] == 1:
                least += factor * ranges[0][0][factor < 0]
            elif not ranges or (factor > 0 and all(low >= 0 for (low, _), _ in ranges)):
                least += factor * prod(low**power for (low, _), power in ranges)
            else:
                return False
        return least >= 0

    def atoms(self) -> set[Expression]:
        return {atom for monomial in self.terms for atom, _ in monomial}

    def split(self, atom: Expression) -> tuple[Polynomial, Polynomial] | None:
        """The factor of an atom and the remainder, if the atom appears only linearly."""
        if any(power > 1 for monomial in self.terms for found, power in monomial if found == atom):
            return None
        unit = frozenset({(atom, 1)})
        factor = {monomial - unit: value for monomial, value in self.terms.items() if unit <= monomial}
        rest = {monomial: value for monomial, value in self.terms.items() if not unit <= monomial}
        return Polynomial(factor), Polynomial(rest)

    def expression(self) -> Expression:
        total: Expression = number(0)
        for monomial, factor in self.terms.items():
            atoms = sorted((atom for atom, power in monomial for _ in range(power)), key=_names_in)
            start: Expression = number(abs(factor))
            term = reduce(lambda left, right: arithmetic("*", left, right), atoms, start)
            total = arithmetic("+" if factor > 0 else "-", total, term)
        return total


def _range_of(atom: Expression, known: list[Polynomial]) -> tuple[int, int]:
    """Atoms are worked out in 64 bits with a sign."""
    type = atom.type
    low, high = integer_range(type if isinstance(type, Integer) and type.size < 8 else LONG)
    if isinstance(atom, Inquiry) and atom.fact == "extent":
        low = -1
    limits = ((Polynomial.of(atom) - value).constant for value in known)
    return max([low, *(limit for limit in limits if limit is not None)]), high


def _names_in(atom: Expression) -> list[str]:
    return [node.variable.name for node in walk(atom) if isinstance(node, Name)]


@frozen
class Interval:
    low: Polynomial
    high: Polynomial
    exact: bool = True  # both ends are reached
    premises: tuple[Polynomial, ...] = ()  # it holds only if none of these is negative


@frozen
class Algebra:
    """Reads expressions in terms of loop indices and of values that do not change."""

    is_invariant: Callable[[Expression], bool]
    definitions: dict[Variable, Expression]  # of variables that have only one
    finds_last_index: bool = False  # of a strided loop, though that hides how it relates to the bound
    guesses_signs: bool = True  # of strides, and says so in premises; else a range covers either sign

    def read(self, expression: Expression, indices: set[Variable]) -> Polynomial | None:
        if (value := integer_value(expression)) is not None:
            return Polynomial.of(wrapped(value, LONG))
        match expression:
            case Name(variable) if variable in indices:
                return Polynomial.of(Name(variable))
            case Name(variable) if variable in self.definitions:
                if (defined := self.read(self.definitions[variable], indices)) is not None:
                    return defined
            case Convert(operand, Integer(size) as type) if isinstance(operand.type, Integer):
                if size >= 4 or keeps_value(operand.type, type):
                    return self.read(operand, indices)
            case Unary("-", operand) if (inner := self.read(operand, indices)) is not None:
                return -inner
            case Binary("+" | "-" | "*" as operator, left, right, Integer()):
                first, second = self.read(left, indices), self.read(right, indices)
                if first is not None and second is not None:
                    return (
                        first * second
                        if operator == "*"
                        else first + (second if operator == "+" else -second)
                    )
        invariant = isinstance(expression.type, Integer) and self.is_invariant(expression)
        return Polynomial.of(expression) if invariant else None

    def wrapping_parts(self, expression: Expression) -> Iterator[tuple[Expression, Integer]]:
        """The parts that `read` takes to fit a type of under 64 bits, though they may wrap round in it."""
        if integer_value(expression) is not None:
            return
        type = expression.type
        parts: tuple[Expression, ...] = ()
        may_wrap = isinstance(type, Integer) and (not type.signed or type.size < 4)
        match expression:
            case Name(variable) if variable in self.definitions:
                parts, may_wrap = (self.definitions[variable],), False
            case Convert(operand) if isinstance(operand.type, Integer):
                parts, may_wrap = (operand,), not keeps_value(operand.type, type) and not _is_size(operand)
            case Unary("-", operand):
                parts = (operand,)
            case Binary("+" | "-" | "*", left, right):
                parts = (left, right)
        if parts and may_wrap and isinstance(type, Integer) and type.size < 8:
            yield expression, type
        for part in parts:
            yield from self.wrapping_parts(part)

    def known_in(self, context: Context) -> list[Polynomial]:
        """Values that are not negative wherever these loops' bodies run."""
        known = []
        for depth, loop in enumerate(context):
            if isinstance(loop, Loop) and (indices := self.index_range(loop, indices_of(context[:depth]))):
                ends = (*self.wrapping_parts(loop.start), *self.wrapping_parts(loop.stop))
                known += [] if ends else [indices.high - indices.low]
        return known

    def index_range(self, loop: Loop, outer: set[Variable]) -> Interval | None:
        start, stop = self.read(loop.start, outer), self.read(loop.stop, outer)
        step = integer_value(loop.step)
        upwards = {"<": True, "<=": True, ">": False, ">=": False}.get(loop.comparison or "")
        if step is not None:
            upwards = step > 0 if upwards in (None, step > 0) else None
        if loop.comparison == "!=" and loop.index.type not in (INT, LONG, SIZE):
            return None
        if start is None or stop is None or upwards is None:
            return None
        if loop.comparison in ("<", ">", "!="):
            stop += -1 if upwards else 1
        if step is not None and abs(step) > 1:
            stop = self._last_index(start, stop, step, outer)
        return Interval(*((start, stop) if upwards else (stop, start)), exact=step in (1, -1))

    def _last_index(self, start: Polynomial, stop: Polynomial, step: int, outer: set[Variable]) -> Polynomial:
        distance = stop - start
        if distance.constant is not None:
            return start + distance.constant // step * step
        if not self.finds_last_index or distance.atoms() & {Name(index) for index in outer}:
            return stop
        return start + Polynomial.of(arithmetic("/", distance.expression(), step)) * Polynomial.of(step)

    def span_of(self, value: Polynomial, context: Context, outer: set[Variable]) -> Interval | None:
        """The range of a value as the loops of `context` run; the indices in `outer` stay as they are."""
        exact = not any(isinstance(part, Guard) for part in context)
        lows, highs = [value], [value]
        premises: list[Polynomial] = []
        for depth, loop in reversed(list(enumerate(context))):
            if isinstance(loop, Guard):
                continue
            index = Name(loop.index)
            if not any(index in end.atoms() for end in (*lows, *highs)):
                continue
            known = outer | indices_of(context[:depth])
            indices = self.index_range(loop, known)
            if indices is None:
                return None
            for guard in context[depth:]:
                if isinstance(guard, Guard) and guard.condition is not None:
                    indices = self._narrowed(indices, loop.index, guard, known)
            for ends, direction in ((lows, -1), (highs, 1)):
                found = [self._extremes(end, index, indices, direction, context, premises) for end in ends]
                if not all(found):
                    return None
                ends[:] = _without_lesser("max" if direction > 0 else "min", [e for es in found for e in es])
            exact = exact and indices.exact
        return Interval(extreme("min", lows), extreme("max", highs), exact, tuple(premises))

    def _extremes(
        self,
        value: Polynomial,
        index: Expression,
        indices: Interval,
        direction: int,
        context: Context,
        premises: list[Polynomial],
    ) -> list[Polynomial]:
        """Values among which is the least or the greatest, as the index runs; none if that is unknown."""
        if (parts := value.split(index)) is None:
            return []
        factor, rest = parts
        low, high = (factor * end + rest for end in (indices.low, indices.high))
        if (sign := factor.likely_sign) is not None:
            size = -factor if sign < 0 else factor
            is_sure = size.constant is not None or size.is_not_negative(self.known_in(context))
            if is_sure or self.guesses_signs:
                premises += [] if is_sure or size in premises else [size]
                return [high if sign == direction else low]
        return [] if self.guesses_signs else [low, high]

    def _narrowed(self, indices: Interval, index: Variable, guard: Guard, outer: set[Variable]) -> Interval:
        low, high = indices.low, indices.high
        for operator, left, right in _comparisons(guard.condition, guard.holds):
            difference = self.read(arithmetic("-", left, right), outer | {index})
            parts = difference and difference.split(Name(index))
            if not parts or parts[0].constant not in (1, -1):
                continue
            if _may_be_huge(left, right, index, indices):
                continue
            limit = -parts[1] if parts[0].constant == 1 else parts[1]
            operator = operator if parts[0].constant == 1 else _MIRRORS[operator]
            if operator == "!=" and limit in (low, high):
                operator = ">" if limit == low else "<"
            if operator in (">", ">=", "=="):
                low = _pick("max", low, limit + int(operator == ">"), outer)
            if operator in ("<", "<=", "=="):
                high = _pick("min", high, limit - int(operator == "<"), outer)
        return Interval(low, high, indices.exact)


def indices_of(context: Context) -> set[Variable]:
    return {part.index for part in context if isinstance(part, Loop)}


def extreme(which: str, values: list[Polynomial]) -> Polynomial:
    """The `min` or the `max`."""
    kept = _without_lesser(which, values)
    if len(kept) == 1:
        return kept[0]
    return Polynomial.of(reduce(lambda a, b: arithmetic(which, a, b), (value.expression() for value in kept)))


def _without_lesser(which: str, values: list[Polynomial]) -> list[Polynomial]:
    kept: list[Polynomial] = []
    for value in values:
        for position, other in enumerate(kept):
            if (gap := (value - other).constant) is not None:
                kept[position] = value if (gap > 0) == (which == "max") else other
                break
        else:
            kept.append(value)
    return kept


def _is_size(expression: Expression) -> bool:
    """Fortran's SIZE and bounds, which a program may ask for only in a kind that holds them."""
    return any(isinstance(node, Inquiry) for node in walk(expression))


def _may_be_huge(left: Expression, right: Expression, index: Variable, indices: Interval) -> bool:
    """Whether a comparison is unsigned, and the index's side of it may have gone below zero."""
    if all(keeps_value(side.type, INT) or side.type == LONG for side in (left, right)):
        return False
    side = next((side for side in (left, right) if Name(index) in walk(side)), None)
    subtracts = any(isinstance(node, Binary | Unary) and node.operator == "-" for node in walk(side))
    return side is None or subtracts or (indices.low.constant or 0) < 0


def _pick(which: str, bound: Polynomial, limit: Polynomial, outer: set[Variable]) -> Polynomial:
    if (gap := (limit - bound).constant) is not None:
        return limit if (gap > 0) == (which == "max") else bound
    if (bound.atoms() | limit.atoms()) & {Name(index) for index in outer}:
        return bound
    return Polynomial.of(arithmetic(which, bound.expression(), limit.expression()))


def _comparisons(condition: Expression | None, holds: bool) -> Iterator[tuple[str, Expression, Expression]]:
    """Integer comparisons that must be true when the condition has this value."""
    match condition:
        case Binary("&&" | "||" as operator, left, right) if (operator == "&&") == holds:
            yield from _comparisons(left, holds)
            yield from _comparisons(right, holds)
        case Binary(operator, left, right) if operator in _NEGATIONS:
            if isinstance(left.type, Integer) and isinstance(right.type, Integer):
                yield operator if holds else _NEGATIONS[operator], left, right
        case Unary("!", operand):
            yield from _comparisons(operand, not holds)
        case Convert(operand, type) if isinstance(type, Logical) or keeps_value(operand.type, type):
            yield from _comparisons(operand, holds)
        case Name(Variable(type=Integer())):
            yield "!=" if holds else "==", condition, number(0)
