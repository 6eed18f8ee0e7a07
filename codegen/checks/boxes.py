"""Rectangular parts of an array, with corners that are polynomials in loops' indices."""

from collections.abc import Sequence

from ...model.frozen import frozen
from ...model.ir.expressions import Name, Variable
from ..analysis.polynomials import Polynomial

Side = tuple[Polynomial, Polynomial]  # both ends included


@frozen
class Run:
    """The values that a loop's index lies between."""

    index: Variable
    low: Polynomial
    high: Polynomial
    step: int


@frozen
class Box:
    array: Variable
    sides: tuple[Side, ...]

    def joined(self, other: "Box") -> "Box | None":
        """If the two meet along one dimension, and are alike in the rest."""
        differing = [
            n for n, pair in enumerate(zip(self.sides, other.sides, strict=True)) if pair[0] != pair[1]
        ]
        if len(differing) != 1:
            return None if differing else self
        (position,) = differing
        for first, second in ((self, other), (other, self)):
            (low, high), (start, end) = first.sides[position], second.sides[position]
            if (start - high).constant == 1:
                return self._with(position, (low, end))
        return None

    def swept(self, index: Variable, low: Polynomial, high: Polynomial) -> "Box | None":
        """What it covers as an index takes every value between two, if that leaves no gaps."""
        atom = Name(index)
        moving = [n for n, side in enumerate(self.sides) if any(atom in end.atoms() for end in side)]
        if not moving:
            trips = (high - low).constant
            return self if trips is not None and trips >= 0 else None
        first, last = (end.split(atom) for end in self.sides[moving[0]])
        if len(moving) > 1 or not first or not last or first[0] != last[0]:
            return None
        pace, width = first[0], (last[1] - first[1] + 1).constant
        if not pace.constant or abs(pace.constant) != width:
            return None
        low, high = (low, high) if pace.constant > 0 else (high, low)
        return self._with(moving[0], (pace * low + first[1], pace * high + last[1]))

    def margins(self, subscripts: Sequence[Polynomial], runs: Sequence[Run]) -> list[Polynomial] | None:
        """Values without the indices, which must not be negative if it is to hold the element."""
        found = []
        for subscript, (low, high) in zip(subscripts, self.sides, strict=True):
            for margin in (subscript - low, high - subscript):
                if (least := _least(margin, runs)) is None or (least.constant or 0) < 0:
                    return None
                found += [least] if least.constant is None else []
        return found

    def _with(self, position: int, side: Side) -> "Box":
        return Box(self.array, (*self.sides[:position], side, *self.sides[position + 1 :]))


def with_box(boxes: list[Box], new: Box) -> list[Box]:
    for position, box in enumerate(boxes):
        if box.array is new.array and (joined := box.joined(new)) is not None:
            return with_box([*boxes[:position], *boxes[position + 1 :]], joined)
    return [*boxes, new]


def _least(value: Polynomial, runs: Sequence[Run]) -> Polynomial | None:
    for run in reversed(runs):
        parts = value.split(Name(run.index))
        if parts is None or (factor := parts[0].constant) is None:
            return None
        value = parts[0] * (run.low if factor > 0 else run.high) + parts[1]
    return value


def tells_apart(subscript: Polynomial, runs: Sequence[Run]) -> set[Variable]:
    """The indices that its value determines, as a number does its digits."""
    digits = []
    for run in runs:
        parts = subscript.split(Name(run.index))
        if parts is None or (weight := parts[0].constant) is None:
            return set()
        digits += [(abs(weight), run)] if weight else []
    reach: int | None = 0
    for weight, run in sorted(digits, key=lambda digit: digit[0]):
        if reach is None or reach >= weight:
            return set()
        width = (run.high - run.low).constant
        reach = None if width is None else reach + weight * max(width, 0)
    return {run.index for _, run in digits}
