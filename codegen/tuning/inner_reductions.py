"""A gang loop whose iterations each reduce a vector loop, and share nothing else."""

from ...model.directives.words import Level
from ...model.frozen import frozen
from ...model.ir.expressions import Assign, Binary, Call, Constant, Expression, Intrinsic, Name, Variable
from ...model.ir.statements import Atomic, Axis, Body, Declare, Evaluate, Label, Loop, ParallelLoop, Reserve
from ...model.ir.traversal import Tree, walk
from ...model.ir.types import INT, LONG, Pointer, is_scalar
from ...model.profiles.profile import Profile
from ...model.span import Span
from ..analysis.accesses import Accesses, direct_root
from ..analysis.jumps import leaving_jumps
from ..build import convert, flatten, integer_value, temporary
from ..kernel import Kernel
from .nests import only_nest


@frozen
class InnerReduction:
    outer: ParallelLoop
    before: Body  # only sets local variables up, so it can be run again
    inner: ParallelLoop
    after: Body


def inner_reduction_of(kernel: Kernel, profile: Profile) -> InnerReduction | None:
    """None also if the program asked for a number of workers or lanes."""
    outer, geometry = only_nest(kernel), kernel.geometry
    is_ours = (geometry.workers, geometry.vector_length) == (1, profile.vector_length)
    if outer is None or outer.levels != {Level.GANG} or not is_ours or kernel.reductions:
        return None
    statements = flatten(outer.body)
    loops = [node for node in walk(statements) if isinstance(node, ParallelLoop)]
    if len(loops) != 1 or loops[0] not in statements or leaving_jumps(statements):
        return None
    inner, position = loops[0], statements.index(loops[0])
    nest = InnerReduction(outer, statements[:position], inner, statements[position + 1 :])
    if inner.levels != {Level.VECTOR} or len(inner.axes) != 1 or inner.lockstep or not inner.reductions:
        return None
    own = {
        node.variable
        for node in walk(statements)
        if isinstance(node, Declare) and is_scalar(node.variable.type)
    }
    partials = {reduction.partial for reduction in inner.reductions}
    inside = {node.variable for node in walk(inner.body) if isinstance(node, Declare)}
    accesses = Accesses(kernel.body, lambda _: None)
    is_plain = (
        all(isinstance(statement, Declare | Evaluate) for statement in nest.before)
        and all(r.count is None and direct_root(r.target) in own for r in inner.reductions)
        and _sets_only(nest.before, own)
        and _sets_only(inner.body, inside | partials)
        and accesses.written(statements) <= own | inside | partials | {a.index for a in inner.axes}
        and not accesses.is_ordered((nest.before, inner))
        and not any(isinstance(node, Call | Label | Reserve) for node in walk(statements))
    )
    return nest if is_plain else None


def in_order(axis: Axis, first: Expression, end: Expression, stride: int, body: Body, span: Span) -> Body:
    """Every `stride`-th iteration from trip `first` up to `end`, counted in 32 bits if the index is."""
    trip = temporary("trip", INT if axis.index.type == INT else LONG)
    first, end, start, step = (convert(part, trip.type) for part in (first, end, axis.start, axis.step))
    distance = Name(trip) if integer_value(step) == 1 else Binary("*", Name(trip), step, trip.type)
    index = distance if integer_value(start) == 0 else Binary("+", start, distance, trip.type)
    steps = (Declare(axis.index, convert(index, axis.index.type), span), *body)
    return Declare(trip, None, span), Loop(trip, first, end, Constant(stride, trip.type), steps, span, "<")


def _sets_only(tree: Tree, variables: set[Variable]) -> bool:
    for node in walk(tree):
        if isinstance(node, Atomic) or (
            isinstance(node, Assign) and direct_root(node.target) not in variables
        ):
            return False
        if isinstance(node, Intrinsic) and any(isinstance(part.type, Pointer) for part in node.arguments):
            return False
    return True
