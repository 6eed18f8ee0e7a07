"""Gives each gang of a matrix product a block of the result, so that its rows share what they read."""

from dataclasses import replace

from ...model.directives.words import Level
from ...model.ir.expressions import Name
from ...model.ir.statements import Loop, ParallelLoop
from ...model.ir.traversal import statements_in
from ...model.profiles.profile import Profile
from ..analysis.accesses import Accesses, Summaries
from ..build import number, product, substitute
from ..data.formulas import kernel_formulas
from ..kernel import Kernel
from ..scheduling.tiling import tiled
from .inner_reductions import InnerReduction, in_order, inner_reduction_of
from .nests import only_nest, with_nest
from .strides import Pace, Strides

_COLUMNS, _ROWS = 32, 8
_GANG_AND_VECTOR = frozenset({Level.GANG, Level.VECTOR})


def block_products(kernel: Kernel, profile: Profile, summaries: Summaries) -> Kernel:
    nest, geometry = inner_reduction_of(kernel, profile), kernel.geometry
    loop = _with_one_lane_each(nest) if nest else only_nest(kernel)
    if loop is None or loop.levels != _GANG_AND_VECTOR or len(loop.axes) != 2 or kernel.reductions:
        return kernel
    is_ours = (geometry.workers, geometry.vector_length) == (1, profile.vector_length)
    if not is_ours or profile.most_lanes < _COLUMNS * _ROWS or any(axis.within_tile for axis in loop.axes):
        return kernel
    accesses = Accesses(with_nest(kernel, loop).body, summaries)
    orders = (replace(loop, axes=axes) for axes in (loop.axes, loop.axes[::-1]))
    if (product_loop := next((each for each in orders if _is_product(each, accesses)), None)) is None:
        return kernel
    blocks = tiled(product_loop, [number(_COLUMNS), number(_ROWS)])
    blocked = with_nest(kernel, blocks)
    if (trips := kernel_formulas(blocked, summaries)(product(axis.trips for axis in blocks.axes))) is None:
        return kernel
    geometry = replace(
        geometry,
        vector_length=_COLUMNS * _ROWS,
        trips=trips,
        trips_span_workers=False,
        trips_span_lanes=False,
    )
    return replace(blocked, geometry=geometry)


def _is_product(loop: ParallelLoop, accesses: Accesses) -> bool:
    """Whether an inner loop reads one array alike in all rows, and another alike in all columns."""
    strides, (row, column) = Strides(loop, accesses), (axis.index for axis in loop.axes)
    inner = tuple(statement for statement in statements_in(loop.body) if isinstance(statement, Loop))
    reads = (use for use in accesses.of(inner) if not use.location.is_direct and not use.writes)
    paces = {(strides.pace(use, row), strides.pace(use, column)) for use in reads}
    is_shared_by_columns = any(down is not Pace.STILL and across is Pace.STILL for down, across in paces)
    is_coalesced = all(across is not Pace.FAR for _, across in paces)
    return (Pace.STILL, Pace.ADJACENT) in paces and is_shared_by_columns and is_coalesced


def _with_one_lane_each(nest: InnerReduction) -> ParallelLoop:
    inner, (axis,) = nest.inner, nest.inner.axes
    steps = substitute(
        inner.body, {Name(reduction.partial): reduction.target for reduction in inner.reductions}
    )
    body = (*nest.before, *in_order(axis, number(0), axis.trips, 1, steps, inner.span), *nest.after)
    return replace(nest.outer, levels=_GANG_AND_VECTOR, body=body)
