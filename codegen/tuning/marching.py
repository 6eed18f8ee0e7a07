"""Gives each gang of a stencil a brick, so that a GPU's first cache holds the neighbours.

The lanes cover a few rows of one plane, and each marches down its column through the following planes.
In two dimensions they cover part of a row, and march through the following rows.
"""

from dataclasses import dataclass, field, replace

from ...model.directives.words import Level
from ...model.ir.expressions import (
    Assign,
    Binary,
    Call,
    Constant,
    Element,
    Expression,
    Inquiry,
    Intrinsic,
    Name,
)
from ...model.ir.statements import Axis, Declare, If, Loop, ParallelLoop, Statement, Stop
from ...model.ir.traversal import free_variables, walk
from ...model.ir.types import INT, Array, Descriptor, Integer, size_of
from ...model.span import Span
from ..analysis.accesses import Accesses, Summaries
from ..analysis.jumps import leaving_jumps
from ..build import (
    all_of,
    arithmetic,
    convert,
    integer_value,
    number,
    product,
    temporary,
    test,
)
from ..data.formulas import kernel_formulas
from ..kernel import Dealing, Kernel
from .carried_loads import carry_loads
from .gang_counts import with_raised_limit
from .nests import only_nest, with_nest
from .strides import Strides

_WIDTH = 64
_LONGEST_MARCH = {2: 16, 3: 32}  # by the number of loops
_UNROLLING = {2: 4, 3: 1}  # in three dimensions, it costs more in registers than it saves in loads
_FEW_ELEMENTS = 12  # a body with more gains nothing in two dimensions
_CHEAP_INTRINSICS = ("abs", "fabs", "min", "max", "fmin", "fmax")
_ALL_LANES = 2048  # of a multiprocessor
_ALIGNMENT = 16  # elements
_TRIPS_THAT_FILL_A_GPU = 1 << 19
_MOST_TRIPS = 1 << 30  # of one loop, since the bricks are counted in 32 bits
_UNSIGNED = Integer(4, signed=False)


@dataclass
class _Steps:
    """Statements that give values names, in 32 bits to save registers."""

    span: Span
    statements: list[Statement] = field(default_factory=list)

    def name(self, name: str, value: Expression, type: Integer = INT) -> Name:
        variable = temporary(name, type)
        self.statements.append(Declare(variable, convert(value, type), self.span))
        return Name(variable)


def march(kernel: Kernel, summaries: Summaries) -> Kernel:
    loop, geometry = only_nest(kernel), kernel.geometry
    lanes = geometry.vector_length
    if loop is None or geometry.workers != 1 or not isinstance(lanes, int) or lanes % _WIDTH:
        return kernel
    accesses = Accesses(kernel.body, summaries)
    if not _is_stencil(loop, accesses):
        return kernel
    setup = _Steps(kernel.span)
    columns = _in_columns(loop, lanes, setup, accesses)
    marching = with_nest(kernel, *setup.statements, columns)
    trips = kernel_formulas(marching, summaries)(columns.axes[0].trips)
    if any(size_of(axis.index.type) > 4 for axis in loop.axes):
        fits = all_of(test("<", axis.trips, number(_MOST_TRIPS)) for axis in loop.axes)
        marching = with_nest(kernel, If(fits, (*setup.statements, columns), (loop,), loop.span))
    elif len(loop.axes) == 3 and _is_light(loop):
        marching = replace(marching, resident_lanes=_ALL_LANES)
    if _may_be_compiled_twice(marching, columns):
        marching = replace(marching, dealing=Dealing.ONE_TURN)
    # A lane with two columns would leave cache lines half written for too long.
    geometry = with_raised_limit(replace(geometry, trips=trips))
    return kernel if trips is None else replace(marching, geometry=geometry)


def _is_stencil(loop: ParallelLoop, accesses: Accesses) -> bool:
    """Whether it reads one array at four different places, or in three dimensions at five."""
    rank = len(loop.axes)
    if loop.levels != {Level.GANG, Level.VECTOR} or rank not in _LONGEST_MARCH:
        return False
    if any(size_of(axis.index.type) < 4 or integer_value(axis.step) not in (1, -1) for axis in loop.axes):
        return False
    strides = Strides(loop, accesses)
    places: dict[object, set[object]] = {}
    for access in accesses.of(loop.body):
        if not access.writes and not access.location.is_direct and strides.subscripts(access):
            places.setdefault(access.location.without_subscripts(), set()).add(access.location)
    if rank == 2 and sum(map(len, places.values())) > _FEW_ELEMENTS:
        return False
    return any(len(found) >= rank + 2 for found in places.values()) and not any(
        isinstance(n, Loop) for n in walk(loop.body)
    )


def _is_light(loop: ParallelLoop) -> bool:
    """Whether the body needs so few registers that only the bricks' bookkeeping could crowd out lanes."""
    nodes = list(walk(loop.body))
    calls = (node for node in nodes if isinstance(node, Call | Intrinsic))
    is_plain = all(isinstance(call, Intrinsic) and call.name in _CHEAP_INTRINSICS for call in calls)
    return is_plain and sum(isinstance(node, Element) for node in nodes) <= _FEW_ELEMENTS


def _may_be_compiled_twice(kernel: Kernel, columns: ParallelLoop) -> bool:
    """As a function, which nothing may leave by a jump. It must be the kernel's only loop over gangs."""
    nodes = list(walk(kernel.body))
    is_alone = sum(isinstance(node, ParallelLoop) for node in nodes) == 1
    is_closed = not leaving_jumps(columns.body) and not any(isinstance(node, Stop) for node in nodes)
    return is_alone and is_closed and sum(isinstance(node, Element) for node in nodes) <= 4 * _FEW_ELEMENTS


def _skew(loop: ParallelLoop, is_long: Expression) -> Expression:
    """Lanes left idle at the start of a long row, so that a warp's stores begin where a cache line does."""
    across = loop.axes[-1]
    targets = (node.target for node in walk(loop.body) if isinstance(node, Assign))
    array = next((target.base for target in targets if isinstance(target, Element)), None)
    if array is None or integer_value(across.step) != 1:
        return number(0)
    lower: Expression = number(array.type.dimensions[0].lower if isinstance(array.type, Array) else 0)
    if isinstance(array.type, Descriptor) and isinstance(array, Name):
        lower = Inquiry(array, "lower") if array.variable in free_variables(loop) else lower
    distance = arithmetic("max", arithmetic("-", across.start, lower), 0)
    known = integer_value(distance)
    return _narrow(
        "*", is_long, arithmetic("%", distance, _ALIGNMENT) if known is None else known % _ALIGNMENT
    )


def _in_bricks(
    column: Name, rows: Name, row: Name, is_long: Name, lanes: int, setup: _Steps, steps: _Steps
) -> tuple[list[Name], list[Expression]]:
    """The bases that number a plane's columns, and a column's layer, row and place in that."""
    width = setup.name("width", _narrow("+", row, _narrow("*", is_long, _narrow("-", _WIDTH, row))))
    height = setup.name("height", _narrow("max", _narrow("/", lanes, width), 1))
    across = setup.name("bricks_across", _pieces(row, width))
    down = setup.name("bricks_down", _narrow("/", _narrow("-", _narrow("+", rows, height), 1), height))
    line = steps.name("line", _digit("/", column, width), _UNSIGNED)
    brick = steps.name("brick", _digit("/", line, height), _UNSIGNED)
    course = steps.name("brick_row", _digit("/", brick, across), _UNSIGNED)
    x = _digit("+", _digit("*", _digit("%", brick, across), width), _digit("%", column, width))
    y = _digit("+", _digit("*", _digit("%", course, down), height), _digit("%", line, height))
    return [width, height, across, down], [_digit("/", course, down), y, x]


def _in_columns(loop: ParallelLoop, lanes: int, setup: _Steps, accesses: Accesses) -> ParallelLoop:
    span, names, rank = loop.span, [axis.index.name for axis in loop.axes], len(loop.axes)
    trips = [setup.name(f"{name}_trips", axis.trips) for name, axis in zip(names, loop.axes, strict=True)]
    wanted = arithmetic("/", product(trips), _TRIPS_THAT_FILL_A_GPU)
    depth = setup.name("depth", arithmetic("min", arithmetic("max", wanted, 1), _LONGEST_MARCH[rank]))
    layers = setup.name("layers", _pieces(trips[0], depth))
    # Short rows are taken whole, so as not to leave lanes idle. Long ones are padded to whole warps.
    is_long = setup.name("is_long", _narrow("min", _narrow("/", trips[-1], 3 * _WIDTH), 1))
    skew = setup.name("skew", _skew(loop, is_long))
    unit = setup.name("row_unit", _narrow("+", 1, _narrow("*", 31, is_long)))
    padded = _narrow("*", _pieces(_narrow("+", trips[-1], skew), unit), unit)
    row = setup.name("row", _narrow("max", padded, 1))
    column, steps = Name(temporary("column", _UNSIGNED)), _Steps(span)
    if rank == 3:
        bases, (layer, *place) = _in_bricks(column, trips[1], row, is_long, lanes, setup, steps)
    else:
        bases, layer, place = [row], _digit("/", column, row), [_digit("%", column, row)]
    place[-1] = _narrow("-", place[-1], skew)
    inner = [steps.name(f"{name}_trip", trip) for name, trip in zip(names[1:], place, strict=True)]
    first = steps.name("first_plane", _narrow("*", layer, depth))
    end = steps.name("end_plane", _narrow("min", _narrow("+", first, depth), trips[0]))
    plane = temporary("plane", INT)
    pairs = zip(loop.axes, (Name(plane), *inner), strict=True)
    indices = [Declare(axis.index, _index(axis, trip), span) for axis, trip in pairs]
    ahead, step = carry_loads(loop, _index(loop.axes[0], first), accesses) if rank == 3 else ((), loop.body)
    marching = Loop(
        plane, first, end, Constant(1, INT), (indices[0], *step), span, "<", unroll=_UNROLLING[rank]
    )
    below_ends = (test("<", trip, count) for trip, count in zip(inner, trips[1:], strict=True))
    inside = all_of((test(">=", inner[-1], Constant(0, INT)), *below_ends))
    march = (*indices[1:], *ahead, Declare(plane, None, span), marching)
    columns = Axis(column.variable, number(0), number(1), product([layers, *bases]))
    return replace(loop, axes=(columns,), body=(*steps.statements, If(inside, march, (), span)))


def _index(axis: Axis, trip: Expression) -> Expression:
    symbol = "+" if integer_value(axis.step) == 1 else "-"
    type = axis.index.type
    return Binary(symbol, convert(axis.start, type), convert(trip, type), type)


def _narrow(symbol: str, left: Expression | int, right: Expression | int) -> Expression:
    """In 32 bits."""
    one, other = (
        Constant(side, INT) if isinstance(side, int) else convert(side, INT) for side in (left, right)
    )
    return (
        Intrinsic(symbol, (one, other), INT) if symbol in ("min", "max") else Binary(symbol, one, other, INT)
    )


def _pieces(count: Expression, size: Expression) -> Expression:
    """For a count that is 0 only where the size is 1."""
    return _narrow("+", _narrow("/", _narrow("-", count, 1), size), 1)


def _digit(symbol: str, left: Expression, right: Expression) -> Expression:
    """On the way from a column's number to its place. Division is quicker without a sign."""
    return Binary(symbol, left, convert(right, _UNSIGNED), _UNSIGNED)
