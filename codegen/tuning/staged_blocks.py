"""Loads a gang's own block of an array into a GPU's shared memory, if its lanes read each element many times.

That is the shape of a spectral element, or of a small matrix in a batch. All lanes fetch the block at once,
where each would otherwise wait for memory at every step of its inner loop.
"""

from collections.abc import Iterable
from dataclasses import replace
from math import prod
from typing import Any

from ...model.directives.words import Level
from ...model.frozen import frozen
from ...model.ir.expressions import Binary, Element, Expression, Name, Variable
from ...model.ir.statements import Axis, Body, Declare, Loop, ParallelLoop
from ...model.ir.traversal import transform, walk
from ...model.ir.types import INT, LONG, Array, Dimension, Pointer, is_scalar, size_of
from ...model.ir.unit import Routine
from ..analysis.accesses import Access, Accesses, Summaries
from ..analysis.jumps import Jump
from ..analysis.locations import Index, Location
from ..analysis.polynomials import Polynomial, indices_of
from ..build import arithmetic, assign, convert, integer_value, number, temporary
from ..kernel import Kernel
from ..scheduling.nests import trip_count
from .assumptions import with_assumptions
from .nests import only_nest, with_nest
from .strides import Strides
from .windows import (
    always_happens,
    base_of,
    is_plain,
    location_of,
    reading_cells,
    subscripts_of,
    with_subscripts,
)

_MOST_BYTES = 12 * 1024  # for one kernel
_FEWEST_ELEMENTS = 32
_FEWEST_READS = 4  # of each element


@frozen
class _Box:
    """What one read covers in an iteration of the gang loop. The fastest subscript comes first."""

    subscripts: list[Polynomial]
    origins: list[Polynomial]
    extents: list[int]

    def holds(self, other: "_Box") -> bool:
        if len(other.origins) != len(self.origins):
            return False
        gaps = [(theirs - ours).constant for ours, theirs in zip(self.origins, other.origins, strict=True)]
        rooms = (ours - theirs for ours, theirs in zip(self.extents, other.extents, strict=True))
        return all(gap is not None and 0 <= gap <= room for gap, room in zip(gaps, rooms, strict=True))


def stage_blocks(kernel: Kernel, routines: Iterable[Routine], summaries: Summaries) -> Kernel:
    loop = only_nest(kernel)
    if loop is None or loop.levels != {Level.GANG} or kernel.geometry.vector_length == 1:
        return kernel
    accesses = Accesses(kernel.body, summaries)
    if any(isinstance(node, Jump) for node in walk(loop.body)) or accesses.is_ordered(loop.body):
        return kernel
    strides, room, using = Strides(loop, accesses), _MOST_BYTES, loop.body
    reads = accesses.of(transform(loop.body, _in_order))
    loading: Body = ()
    for position in with_assumptions(kernel, routines, summaries).assumptions.only_read:
        root = kernel.arguments[position].variable
        uses = [use for use in reads if use.location.root is root and not use.location.is_direct]
        boxes = [(use, _box_of(use, loop, strides)) for use in uses]
        chosen, block = next((pair for pair in boxes if _is_worth_staging(*pair, loop)), (None, None))
        if not chosen or not block or not strides.invariance(Name(root)):
            continue
        if (example := _example(chosen.location, loop, accesses)) is None:
            continue
        if (size := prod(block.extents) * size_of(example.type)) > room:
            continue
        room -= size
        varying = tuple(Dimension(extent) for extent in block.extents if extent > 1)
        table = temporary(f"{root.name}_block", Array(example.type, varying))
        loading += (Declare(table, None, loop.span), _load(table, block, example, loop, strides))
        outside = {use.location for use, box in boxes if not box or not block.holds(box)}
        cells = {
            use.location: _cell(table, block, box)
            for use, box in boxes
            if box and use.location not in outside
        }
        using = _reading(cells, using, accesses)
    return with_nest(kernel, replace(loop, body=(*loading, *using))) if loading else kernel


def _in_order(node: Any) -> Any:
    """The analyses know the range of an index only for a sequential loop."""
    if isinstance(node, ParallelLoop):
        body = node.body
        for axis in reversed(node.axes):
            last = arithmetic("+", axis.start, arithmetic("*", arithmetic("-", axis.trips, 1), axis.step))
            body = (Loop(axis.index, axis.start, last, axis.step, body, node.span),)
        return body[0]
    return node


def _box_of(use: Access, loop: ParallelLoop, strides: Strides) -> _Box | None:
    subscripts = strides.subscripts(use)
    if subscripts is None or use.in_callee or not is_plain(use):
        return None
    written = (
        part for step in use.location.steps if isinstance(step, Index) for part in step.subscripts or ()
    )
    if any(any(strides.algebra.wrapping_parts(part)) for part in written):
        return None
    origins, extents = [], []
    for subscript in subscripts:
        span = strides.algebra.span_of(subscript, use.context, {axis.index for axis in loop.axes})
        if span is None or span.premises or (length := (span.high - span.low).constant) is None:
            return None
        if always_happens(use) and not span.exact:
            return None
        origins.append(span.low)
        extents.append(length + 1)
    return _Box(subscripts, origins, extents)


def _is_worth_staging(use: Access, box: _Box | None, loop: ParallelLoop) -> bool:
    """And safe: the read meets the box's first and last element, so all between them is mapped."""
    if box is None or not always_happens(use):
        return False
    inner = {Name(index) for index in indices_of(use.context)}
    steering = [atom for subscript in box.subscripts for atom in subscript.atoms() & inner]
    if len(steering) != len(set(steering)):
        return False
    reads = prod(integer_value(trip_count(part)) or 0 for part in use.context if isinstance(part, Loop))
    is_own = any(Name(axis.index) in origin.atoms() for axis in loop.axes for origin in box.origins)
    return is_own and _FEWEST_ELEMENTS <= prod(box.extents) <= reads // _FEWEST_READS


def _example(location: Location, loop: ParallelLoop, accesses: Accesses) -> Element | None:
    """C often reaches the block only through a pointer into the array."""
    root = location.root
    elements = (node for node in walk(loop.body) if isinstance(node, Element) and is_scalar(node.type))
    is_flat = isinstance(root.type, Pointer) and is_scalar(root.type.target)
    first = Element(Name(root), (number(0),)) if is_flat else None
    return next((e for e in elements if base_of(e) is root and location_of(e, accesses) == location), first)


def _load(
    table: Variable, block: _Box, example: Element, loop: ParallelLoop, strides: Strides
) -> ParallelLoop:
    axes, subscripts = [], []
    for written, origin, extent in zip(subscripts_of(example), block.origins, block.extents, strict=False):
        subscript = strides.invariance.outside(origin.expression())
        if extent > 1:
            axes.append(Axis(index := temporary("cell", INT), number(0), number(1), number(extent)))
            if written.type == INT and origin.constant != 0:
                subscript = Binary("+", convert(subscript, INT), Name(index), INT)
            else:
                subscript = arithmetic("+", subscript, Name(index))
        subscripts.append(convert(subscript, INT if written.type == INT else LONG))
    cell = Element(Name(table), tuple(Name(axis.index) for axis in axes))
    copy = assign(cell, with_subscripts(example, subscripts), loop.span)
    return ParallelLoop(tuple(axes[::-1]), frozenset({Level.VECTOR}), (copy,), loop.span)


def _cell(table: Variable, block: _Box, box: _Box) -> Element:
    parts = zip(box.subscripts, block.origins, block.extents, strict=True)
    distances: list[Expression] = [(at - origin).expression() for at, origin, extent in parts if extent > 1]
    return Element(Name(table), tuple(distances))


def _reading(cells: dict[Location, Element], body: Body, accesses: Accesses) -> Body:
    def cell_of(element: Element) -> Element | None:
        location = location_of(element, accesses)
        cell = cells.get(location) if location else None
        return cell if cell and cell.type == element.type else None

    return reading_cells(body, cell_of)
