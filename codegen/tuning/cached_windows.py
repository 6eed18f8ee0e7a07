"""The `cache` directive: a gang takes a tile of the loop, and loads what that reads into shared memory.

It applies to an array that the loop only reads, at constant distances from the loop's indices. The window
comes from the reads that every iteration makes, not from the directive's bounds, so it is always there.
"""

from collections.abc import Iterable
from dataclasses import replace
from math import prod

from ...model.directives.words import Level
from ...model.frozen import frozen
from ...model.ir.expressions import (
    Element,
    Expression,
    Name,
    Variable,
)
from ...model.ir.statements import Axis, Body, Declare, If, ParallelLoop
from ...model.ir.traversal import walk
from ...model.ir.types import LONG, Array, Dimension, is_scalar, size_of
from ...model.ir.unit import Routine
from ..analysis.accesses import Access, Accesses, Summaries
from ..analysis.jumps import Jump
from ..analysis.locations import Location
from ..analysis.polynomials import Polynomial
from ..build import all_of, arithmetic, assign, integer_value, number, product, temporary, test
from ..data.formulas import kernel_formulas
from ..kernel import Kernel
from ..scheduling.tiling import tiled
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

_TILES = {1: (1024,), 2: (32, 32)}  # by the number of loops, innermost first
_MOST_BYTES = 16 * 1024  # for one kernel

Reach = tuple[tuple[int, int], ...]  # the least and greatest distance from each index, innermost first


@frozen
class _Window:
    example: Element
    reach: Reach
    served: frozenset[Location]


def cache_windows(kernel: Kernel, routines: Iterable[Routine], summaries: Summaries) -> Kernel:
    loop, geometry = only_nest(kernel), kernel.geometry
    if not kernel.cached or loop is None or not _can_be_tiled(loop):
        return kernel
    accesses, sizes, room = Accesses(kernel.body, summaries), _TILES[len(loop.axes)], _MOST_BYTES
    tiles = tiled(loop, list(map(number, sizes)))
    # Where the tile starts, and how much of it the loop has; innermost first.
    corners = [(axis, Name(tile.index)) for axis, tile in zip(loop.axes, tiles.axes, strict=True)][::-1]
    starts = [arithmetic("+", axis.start, corner) for axis, corner in corners]
    counts = [arithmetic("-", axis.trips, corner) for axis, corner in corners]
    loading: Body = ()
    using = tiles.body
    only_read = with_assumptions(kernel, routines, summaries).assumptions.only_read
    for root in (kernel.arguments[position].variable for position in only_read):
        if root.name not in kernel.cached or (window := _window_of(root, loop, accesses)) is None:
            continue
        extents = [size + high - low for size, (low, high) in zip(sizes, window.reach, strict=True)]
        if (size := prod(extents) * size_of(window.example.type)) <= room:
            room -= size
            table = temporary(
                f"{root.name}_cached", Array(window.example.type, tuple(map(Dimension, extents)))
            )
            origins = [
                arithmetic("+", start, low) for start, (low, _) in zip(starts, window.reach, strict=True)
            ]
            loading += (Declare(table, None, loop.span), _load(table, window, origins, counts, loop))
            using = _reading_from(table, window, origins, using, accesses)
    cached = with_nest(kernel, replace(tiles, body=(*loading, *using)))
    trips = kernel_formulas(cached, summaries)(product(axis.trips for axis in tiles.axes))
    if not loading or trips is None:
        return kernel
    return replace(
        cached, geometry=replace(geometry, trips=trips, trips_span_lanes=False, trips_span_workers=False)
    )


def _can_be_tiled(loop: ParallelLoop) -> bool:
    return (
        loop.levels == {Level.GANG, Level.VECTOR}
        and len(loop.axes) in _TILES
        and all(integer_value(axis.step) == 1 for axis in loop.axes)
        and not any(isinstance(node, Jump) for node in walk(loop.body))
    )


def _window_of(root: Variable, loop: ParallelLoop, accesses: Accesses) -> _Window | None:
    uses = [a for a in accesses.of(loop.body) if a.location.root is root and not a.location.is_direct]
    if any(use.writes or use.atomic for use in uses) or not all(map(is_plain, uses)):
        return None
    strides = Strides(loop, accesses)
    reaches = [(use, _reach(use, loop, strides)) for use in uses if not use.in_callee]
    sure = [(use.location, reach) for use, reach in reaches if reach and always_happens(use)]
    if not sure:
        return None
    places, found = zip(*sure, strict=True)
    elements = (node for node in walk(loop.body) if isinstance(node, Element) and is_scalar(node.type))
    example = next((e for e in elements if location_of(e, accesses) in places and base_of(e) is root), None)
    if example is None:
        return None
    hull = tuple((min(r[0] for r in ends), max(r[1] for r in ends)) for ends in zip(*found, strict=True))
    outside = {use.location for use, reach in reaches if not reach or not _holds(hull, reach)}
    return _Window(example, hull, frozenset({use.location for use, _ in reaches} - outside))


def _holds(hull: Reach, reach: Reach) -> bool:
    return all(
        outer[0] <= inner[0] and inner[1] <= outer[1] for outer, inner in zip(hull, reach, strict=True)
    )


def _reach(use: Access, loop: ParallelLoop, strides: Strides) -> Reach | None:
    subscripts = strides.subscripts(use) or []
    rank = len(loop.axes)
    # A fixed-size array is reached through a pointer to the whole, which adds a subscript of 0.
    if len(subscripts) < rank or any(extra.constant != 0 for extra in subscripts[rank:]):
        return None
    reach = []
    for subscript, axis in zip(subscripts, loop.axes[::-1], strict=False):
        distance = subscript - Polynomial.of(Name(axis.index))
        span = strides.algebra.span_of(distance, use.context, {each.index for each in loop.axes})
        if span is None or span.low.constant is None or span.high.constant is None:
            return None
        if not span.exact and always_happens(use):
            return None
        reach.append((span.low.constant, span.high.constant))
    return tuple(reach)


def _load(
    table: Variable, window: _Window, origins: list[Expression], counts: list[Expression], loop: ParallelLoop
) -> ParallelLoop:
    assert isinstance(table.type, Array)
    cells = [Name(temporary("cell", LONG)) for _ in origins]
    limits = (
        arithmetic("+", count, high - low) for count, (low, high) in zip(counts, window.reach, strict=True)
    )
    is_needed = all_of(test("<", cell, limit) for cell, limit in zip(cells, limits, strict=True))
    subscripts = [arithmetic("+", origin, cell) for origin, cell in zip(origins, cells, strict=True)]
    copy = assign(Element(Name(table), tuple(cells)), with_subscripts(window.example, subscripts), loop.span)
    axes = tuple(
        Axis(cell.variable, number(0), number(1), number(dimension.extent))
        for cell, dimension in zip(cells, table.type.dimensions, strict=True)
    )
    return ParallelLoop(
        axes[::-1], frozenset({Level.VECTOR}), (If(is_needed, (copy,), (), loop.span),), loop.span
    )


def _reading_from(
    table: Variable, window: _Window, origins: list[Expression], body: Body, accesses: Accesses
) -> Body:
    def cell_of(element: Element) -> Element | None:
        if location_of(element, accesses) not in window.served or base_of(element) is not base_of(
            window.example
        ):
            return None
        pairs = zip(subscripts_of(element), origins, strict=False)
        return Element(Name(table), tuple(arithmetic("-", subscript, origin) for subscript, origin in pairs))

    return reading_cells(body, cell_of)
