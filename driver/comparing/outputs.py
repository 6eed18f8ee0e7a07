"""Deciding whether two runs printed the same."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from ...model.frozen import frozen
from ..errors import UsageError

_REAL = re.compile(r"([-+]?(?:\d+\.\d*|\.\d+)(?:[eEdD][-+]?\d+)?|[-+]?\d+[eE][-+]\d+)")


@frozen
class Line:
    number: int
    text: str


@frozen
class Likeness:
    """Spacing never counts. Real numbers may differ by the relative `tolerance`."""

    ignored_lines: Sequence[str] = ()  # regular expressions
    tolerance: float = 0.0

    def __post_init__(self) -> None:
        if not 0 <= self.tolerance < math.inf:
            raise UsageError(f"a tolerance must be zero or more, not {self.tolerance:g}")
        for pattern in self.ignored_lines:
            try:
                re.compile(pattern)
            except re.error as error:
                raise UsageError(f"`{pattern}` is not a regular expression: {error}") from error

    def lines(self, output: str) -> list[Line]:
        return [
            Line(number, text.rstrip())
            for number, text in enumerate(output.split("\n"), 1)
            if text.strip() and not any(re.search(pattern, text) for pattern in self.ignored_lines)
        ]

    def differences(self, first: str, second: str) -> Iterator[tuple[Line | None, Line | None]]:
        """None stands for a line past the end of an output."""
        for ours, theirs in zip_longest(self.lines(first), self.lines(second)):
            if ours is None or theirs is None or not self._alike(ours.text, theirs.text):
                yield ours, theirs

    def agree(self, first: str, second: str) -> bool:
        return next(self.differences(first, second), None) is None

    def _alike(self, first: str, second: str) -> bool:
        ours, theirs = _REAL.split(first), _REAL.split(second)
        if [words.split() for words in ours[::2]] != [words.split() for words in theirs[::2]]:
            return False
        values = zip(map(_value, ours[1::2]), map(_value, theirs[1::2]), strict=True)
        return all(math.isclose(one, other, rel_tol=self.tolerance) for one, other in values)


def _value(number: str) -> float:
    return float(number.lower().replace("d", "e"))
