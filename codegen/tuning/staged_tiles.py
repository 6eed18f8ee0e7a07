"""Passes a tile's transposed reads through a GPU's shared memory, so that lanes read adjacent elements."""

from dataclasses import replace
from typing import Any

from ...model.directives.words import Level
from ...model.ir.expressions import (
    Assign,
    Call,
    Compound,
    Dereference,
    Element,
    Expression,
    Name,
)
from ...model.ir.statements import Body, Declare, Evaluate, If, ParallelLoop
from ...model.ir.traversal import Tree, free_variables, transform, walk
from ...model.ir.types import Array, Dimension, Integer, size_of
from ..analysis.accesses import Accesses, Summaries
from ..build import assign, flatten, integer_value, temporary
from ..kernel import Kernel
from .strides import Pace, Strides
from .sure_loads import has_effects, operands, sure_loads, with_held

_MOST_BYTES = 12 * 1024  # for one kernel


def stage_tiles(kernel: Kernel, summaries: Summaries) -> Kernel:
    def visit(node: Any) -> Any:
        if not isinstance(node, ParallelLoop) or node.levels != {Level.GANG}:
            return node
        match flatten(node.body):
            case (ParallelLoop(axes=(_, _), body=(If(otherwise=()),)) as inner,) if inner.levels == {
                Level.VECTOR
            }:
                return replace(node, body=_staged(node, inner, Accesses(kernel.body, summaries)))
        return node

    return replace(kernel, body=transform(kernel.body, visit))


def _staged(tiles: ParallelLoop, elements: ParallelLoop, accesses: Accesses) -> Body:
    (down, across), (inside,), span = elements.axes, elements.body, elements.span
    assert isinstance(inside, If)
    rows, columns = integer_value(down.trips), integer_value(across.trips)
    if (
        not rows
        or not columns
        or any((integer_value(a.start), integer_value(a.step)) != (0, 1) for a in elements.axes)
    ):
        return tiles.body
    if any(isinstance(node, Assign | Call | Compound) for node in walk(inside.condition)):
        return tiles.body
    indices, first = _opening(flatten(inside.then))
    # All of it is worked out a second time, and ahead of the rest.
    if has_effects((*indices, *operands(first)), accesses):
        return tiles.body
    strides, room = Strides(tiles, accesses), _MOST_BYTES
    unknown = set(free_variables(first)) - set(free_variables(elements)) - {d.variable for d in indices}
    staged: dict[Expression, Expression] = {}
    tables: list[Declare] = []
    for load in sure_loads(operands(first)):
        found = [access for access in accesses.of(load) if access.location in accesses.locate(load)]
        paces = [(strides.pace(access, across.index), strides.pace(access, down.index)) for access in found]
        # One more column keeps the lanes of a warp in different banks.
        type = Array(load.type, (Dimension(columns + 1), Dimension(rows)))
        is_known = unknown.isdisjoint(free_variables(load))
        if paces == [(Pace.FAR, Pace.ADJACENT)] and is_known and load not in staged and size_of(type) <= room:
            room -= size_of(type)
            tables.append(Declare(temporary("staged", type), None, span))
            staged[load] = Element(Name(tables[-1].variable), (Name(across.index), Name(down.index)))
    if not staged:
        return tiles.body
    loading = (*indices, *(assign(cell, load, span) for load, cell in staged.items()))
    using = tuple(with_held(staged, s) if s is first else s for s in flatten(inside.then))
    return (
        *tables,
        replace(elements, axes=(across, down), body=(replace(inside, then=loading),), reductions=()),
        replace(elements, body=(replace(inside, then=using),)),
    )


def _opening(body: Body) -> tuple[list[Declare], Tree]:
    """The integers that an iteration starts by working out, and its first real statement."""
    indices: list[Declare] = []
    for statement in body:
        if not isinstance(statement, Declare):
            return indices, statement if isinstance(statement, Evaluate) else None
        if statement.initial is not None:
            is_index = isinstance(statement.variable.type, Integer)
            if not is_index or any(isinstance(node, Element | Dereference) for node in walk(statement)):
                return indices, statement
            indices.append(statement)
    return indices, None
