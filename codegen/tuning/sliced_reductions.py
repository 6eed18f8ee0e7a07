"""Turns a GPU's threads sideways for an inner reduction that walks across memory, as in `y = x * A`.

With a gang for each outer iteration, adjacent lanes would read addresses that lie far apart. Instead a
gang takes a warp's worth of outer iterations, and each of its warps a slice of the inner loop.
"""

from dataclasses import dataclass, replace

from ...model.expressions import (
    Assign,
    Binary,
    Call,
    Constant,
    Element,
    Expression,
    Intrinsic,
    Name,
    Variable,
)
from ...model.profile import Profile
from ...model.statements import (
    Atomic,
    Axis,
    Body,
    Declare,
    Evaluate,
    If,
    Label,
    Loop,
    ParallelLoop,
    Reserve,
    Statement,
)
from ...model.traversal import Tree, walk
from ...model.types import INT, LONG, Array, Dimension, Pointer, is_scalar
from ...model.words import Level
from ..analysis.accesses import Accesses, Summaries, direct_root
from ..analysis.jumps import leaving_jumps
from ..build import (
    arithmetic,
    assign,
    convert,
    count_up,
    flatten,
    number,
    product,
    steps_to_cover,
    temporary,
    test,
)
from ..data.formulas import operation
from ..kernel import Kernel
from ..operators import combine, identity
from .strides import Pace, Strides

_COLUMNS, _SLICES = 32, 16


@dataclass(frozen=True, slots=True)
class _Nest:
    outer: ParallelLoop
    before: Body  # only sets local variables up, so it can be run again
    inner: ParallelLoop
    after: Body


def slice_reductions(kernel: Kernel, profile: Profile, summaries: Summaries) -> Kernel:
    geometry, body = kernel.geometry, flatten(kernel.body)
    is_ours = not geometry.gangs and (geometry.workers, geometry.vector_length) == (1, profile.vector_length)
    if not is_ours or kernel.reductions or profile.most_lanes < _COLUMNS * _SLICES:
        return kernel
    nest = _nest_of(body)
    if nest is None or not _suits_columns(nest, Accesses(body, summaries)):
        return kernel
    trips = geometry.trips and operation("/", operation("+", geometry.trips, _COLUMNS - 1), _COLUMNS)
    geometry = replace(geometry, vector_length=_COLUMNS * _SLICES, trips=trips)
    # With one such gang to a multiprocessor, there are too few warps to hide latency.
    resident = 2 * _COLUMNS * _SLICES
    return replace(kernel, body=(*body[:-1], _sliced(nest)), geometry=geometry, resident_lanes=resident)


def _nest_of(body: Body) -> _Nest | None:
    if not body or not isinstance(outer := body[-1], ParallelLoop) or outer.levels != {Level.GANG}:
        return None
    if outer.chunk is not None or not all(isinstance(statement, Declare) for statement in body[:-1]):
        return None
    statements = flatten(outer.body)
    loops = [node for node in walk(statements) if isinstance(node, ParallelLoop)]
    if len(loops) != 1 or loops[0] not in statements or leaving_jumps(statements):
        return None
    inner, position = loops[0], statements.index(loops[0])
    nest = _Nest(outer, statements[:position], inner, statements[position + 1 :])
    if inner.levels != {Level.VECTOR} or len(inner.axes) != 1 or inner.lockstep or not inner.reductions:
        return None
    own = {
        node.variable
        for node in walk(statements)
        if isinstance(node, Declare) and is_scalar(node.variable.type)
    }
    partials = {reduction.partial for reduction in inner.reductions}
    inside = {node.variable for node in walk(inner.body) if isinstance(node, Declare)}
    is_plain = (
        all(isinstance(statement, Declare | Evaluate) for statement in nest.before)
        and all(r.count is None and direct_root(r.target) in own for r in inner.reductions)
        and _sets_only(nest.before, own)
        and _sets_only(inner.body, inside | partials)
        and all(direct_root(n.target) in {*own, None} for n in walk(nest.after) if isinstance(n, Assign))
        and not any(isinstance(node, Call | Label | Reserve) for node in walk(statements))
    )
    return nest if is_plain else None


def _sets_only(tree: Tree, variables: set[Variable]) -> bool:
    for node in walk(tree):
        if isinstance(node, Atomic) or (
            isinstance(node, Assign) and direct_root(node.target) not in variables
        ):
            return False
        if isinstance(node, Intrinsic) and any(isinstance(part.type, Pointer) for part in node.arguments):
            return False
    return True


def _suits_columns(nest: _Nest, accesses: Accesses) -> bool:
    """Whether adjacent outer iterations read the same elements, or adjacent ones."""
    strides = Strides(nest.outer, accesses)
    axis = nest.inner.axes[0]
    if not all(map(strides.invariance, (axis.start, axis.step, axis.trips))):
        return False
    column = nest.outer.axes[-1].index
    return all(strides.pace(access, column) is not Pace.FAR for access in accesses.of(nest.inner.body))


def _sliced(nest: _Nest) -> ParallelLoop:
    outer, inner, span = nest.outer, nest.inner, nest.outer.span
    corner, column, slice = (temporary(name, LONG) for name in ("corner", "column", "slice"))
    (axis,) = inner.axes
    trip = temporary("trip", INT if axis.index.type == INT else LONG)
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

    start, step, trips = (convert(part, trip.type) for part in (axis.start, axis.step, axis.trips))
    index = Binary("+", start, Binary("*", Name(trip), step, trip.type), trip.type)
    steps = (Declare(axis.index, convert(index, axis.index.type), span), *inner.body)
    summing = (
        *(Declare(r.partial, identity(r.operator, r.partial.type, span), span) for r in inner.reductions),
        Declare(trip, None, span),
        Loop(trip, Name(slice), trips, Constant(_SLICES, trip.type), steps, inner.span, "<"),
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
