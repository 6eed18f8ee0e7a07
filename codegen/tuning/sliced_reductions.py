"""Turns a GPU's threads sideways for an inner reduction that walks across memory, as in `y = x * A`.

With a gang for each outer iteration, adjacent lanes would read addresses that lie far apart. Instead a
gang takes a warp's worth of outer iterations, and each of its warps a slice of the inner loop.
"""

from dataclasses import replace

from ...model.directives.words import Level
from ...model.ir.expressions import Element, Expression, Name, Variable
from ...model.ir.statements import Axis, Body, Declare, If, ParallelLoop, Statement
from ...model.ir.types import LONG, Array, Dimension
from ...model.profiles.profile import Profile
from ..analysis.accesses import Accesses, Summaries
from ..build import (
    arithmetic,
    assign,
    convert,
    count_up,
    number,
    product,
    steps_to_cover,
    temporary,
    test,
)
from ..data.formulas import operation
from ..kernel import Kernel
from ..operators import combine, identity
from .inner_reductions import InnerReduction, in_order, inner_reduction_of
from .nests import with_nest
from .strides import Pace, Strides

_COLUMNS, _SLICES = 32, 16


def slice_reductions(kernel: Kernel, profile: Profile, summaries: Summaries) -> Kernel:
    nest, geometry = inner_reduction_of(kernel, profile), kernel.geometry
    if nest is None or profile.most_lanes < _COLUMNS * _SLICES:
        return kernel
    paces = _paces_across(nest, Accesses(kernel.body, summaries))
    if Pace.FAR in paces:
        return kernel
    sliced = _sliced(nest, is_interleaved=Pace.ADJACENT in paces)
    trips = geometry.trips and operation("/", operation("+", geometry.trips, _COLUMNS - 1), _COLUMNS)
    geometry = replace(geometry, vector_length=_COLUMNS * _SLICES, trips=trips)
    # With one such gang to a multiprocessor, there are too few warps to hide latency.
    return replace(with_nest(kernel, sliced), geometry=geometry, resident_lanes=2 * _COLUMNS * _SLICES)


def _paces_across(nest: InnerReduction, accesses: Accesses) -> set[Pace]:
    """How far apart the elements lie that adjacent outer iterations read."""
    strides = Strides(nest.outer, accesses)
    axis = nest.inner.axes[0]
    if not all(map(strides.invariance, (axis.start, axis.step, axis.trips))):
        return {Pace.FAR}
    column = nest.outer.axes[-1].index
    paces = (
        (strides.pace(use, column), strides.pace(use, axis.index)) for use in accesses.of(nest.inner.body)
    )
    # An element that the inner loop does not leave is loaded once.
    return {across for across, along in paces if across is Pace.FAR or along is not Pace.STILL}


def _in_one_piece(inner: ParallelLoop, slice: Expression) -> Body:
    """Where a warp's lanes all read one element, its next one is then in the same cache line."""
    (axis,), span = inner.axes, inner.span
    size, first, end = (temporary(name, LONG) for name in ("slice_size", "first_trip", "end_trip"))
    return (
        Declare(size, steps_to_cover(axis.trips, _SLICES), span),
        Declare(first, arithmetic("min", arithmetic("*", slice, Name(size)), axis.trips), span),
        Declare(end, arithmetic("min", arithmetic("+", Name(first), Name(size)), axis.trips), span),
        *in_order(axis, Name(first), Name(end), 1, inner.body, span),
    )


def _sliced(nest: InnerReduction, *, is_interleaved: bool) -> ParallelLoop:
    outer, inner, span = nest.outer, nest.inner, nest.outer.span
    corner, column, slice = (temporary(name, LONG) for name in ("corner", "column", "slice"))
    total, position = product(axis.trips for axis in outer.axes), arithmetic("+", Name(corner), Name(column))
    shape = (Dimension(_COLUMNS), Dimension(_SLICES))
    tables = [temporary(f"{r.partial.name}_slices", Array(r.partial.type, shape)) for r in inner.reductions]
    pairs = list(zip(inner.reductions, tables, strict=True))

    def over(axes: tuple[tuple[Variable, int], ...], body: Body) -> Statement:
        guarded = If(
            test("<", position, total),
            (*_indices(outer.axes, position, outer), *nest.before, *body),
            (),
            span,
        )
        lanes = tuple(Axis(index, number(0), number(1), number(count)) for index, count in axes)
        return ParallelLoop(lanes, frozenset({Level.VECTOR}), (guarded,), inner.span)

    def gather(which: Expression) -> Body:
        cells = ((r, Element(Name(table), (Name(column), which))) for r, table in pairs)
        return tuple(assign(r.target, combine(r.operator, r.target, cell), span) for r, cell in cells)

    summing = (
        *(Declare(r.partial, identity(r.operator, r.partial.type, span), span) for r in inner.reductions),
        *(
            in_order(inner.axes[0], Name(slice), inner.axes[0].trips, _SLICES, inner.body, inner.span)
            if is_interleaved
            else _in_one_piece(inner, Name(slice))
        ),
        *(
            assign(Element(Name(table), (Name(column), Name(slice))), Name(r.partial), span)
            for r, table in pairs
        ),
    )
    counter, gathering = count_up(number(_SLICES), gather, span)
    body = (
        *(Declare(table, None, span) for table in tables),
        over(((slice, _SLICES), (column, _COLUMNS)), summing),
        over(((column, _COLUMNS),), (Declare(counter, None, span), gathering, *nest.after)),
    )
    corners = steps_to_cover(total, _COLUMNS)
    return replace(outer, axes=(Axis(corner, number(0), number(_COLUMNS), corners),), body=body)


def _indices(axes: tuple[Axis, ...], position: Expression, loop: ParallelLoop) -> Body:
    """Declares collapsed loops' indices at a position in their common space."""
    declarations = []
    for depth, axis in enumerate(axes):
        trip = arithmetic("/", position, product(inner.trips for inner in axes[depth + 1 :]))
        trip = arithmetic("%", trip, axis.trips) if depth else trip
        value = arithmetic("+", axis.start, arithmetic("*", trip, axis.step))
        declarations.append(Declare(axis.index, convert(value, axis.index.type), loop.span))
    return tuple(declarations)
