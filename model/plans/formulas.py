"""Integer formulas over a site's operands: section bounds, trip counts and buffer sizes."""

from __future__ import annotations

from typing import Literal

from ..frozen import frozen


@frozen
class Passed:
    """The word of a `HostValue` operand."""

    operand: int


@frozen
class Stored:
    """An integer in host memory. From the operand's address, add each offset, following a pointer between."""

    operand: int
    offsets: tuple[int, ...]
    size: int
    signed: bool


@frozen
class Shape:
    operand: int
    dimension: int
    fact: Literal["lower", "extent"]


@frozen
class Operation:
    operator: Literal["+", "-", "*", "/", "min", "max"]  # division truncates, and gives 0 for a divisor of 0
    left: Formula
    right: Formula


Formula = int | Passed | Stored | Shape | Operation
