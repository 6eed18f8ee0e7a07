"""What is known of the integers, pointers and views that a kernel has assigned so far."""

from __future__ import annotations

from collections.abc import Mapping

from ...model.frozen import frozen
from ...model.ir.expressions import Expression, Variable

_MOST_BRANCHES = 3  # in turn; each may double the work of following a variable back


class NotLinear(Exception):
    pass


@frozen
class Definition:
    """A variable's present value, in terms of what was known when it was assigned."""

    value: Expression
    known: Known
    branches: int = 0  # that it may have come through


@frozen
class Either:
    one: Definition | Either
    other: Definition | Either
    branches: int


Known = Mapping[Variable, Definition | Either]


def after_branches(one: Known, other: Known) -> Known:
    known = {}
    for variable in (variable for variable in one if variable in other):
        first, second = one[variable], other[variable]
        branches = max(first.branches, second.branches) + 1
        if first is second or branches <= _MOST_BRANCHES:
            known[variable] = first if first is second else Either(first, second, branches)
    return known
