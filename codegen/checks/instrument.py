"""Adds access checks to scheduled code, for the CPU device."""

from dataclasses import replace

from ...model.directives.words import Level
from ...model.ir.expressions import Binary, Call, Dereference, Element, Intrinsic, Name, Variable
from ...model.ir.statements import (
    Atomic,
    Block,
    Body,
    Declare,
    Evaluate,
    If,
    ParallelLoop,
    Reduction,
    Reserve,
)
from ...model.ir.traversal import Tree, calls_in, transform, walk
from ...model.ir.types import LONG, is_scalar
from ...model.ir.unit import Routine
from ...model.plans.manifest import AccessPoint, Configuration, Device
from ..analysis.accesses import Accesses
from ..analysis.locations import holds_addresses
from ..analysis.summaries import RoutineSummaries
from ..build import arithmetic, assign, flatten, substitute, test
from ..kernel import DeviceCode, Kernel
from ..tuning.invariant_loads import hoist_loads
from ..tuning.loop_order import interchange
from .broadcasts import without_stores_onto_source
from .callees import with_calls_shown
from .carries import with_carries_watched
from .points import PointTable, check_statement
from .privates import shared_by_lanes
from .record_copies import narrow_record_copies
from .statements import Instrumenter
from .subject import Subject

_BARE = "<bare>"  # ends the link name of a routine's version without checks


def instrument(code: DeviceCode, configuration: Configuration) -> tuple[DeviceCode, tuple[AccessPoint, ...]]:
    table = PointTable()
    routines = {routine.link_name: routine for routine in code.routines}
    summaries = RoutineSummaries(routines)
    kernels = tuple(_kernel(kernel, routines, table, summaries) for kernel in code.kernels)
    checked = tuple(_routine(routine, table, summaries) for routine in code.routines)
    called = _reached(tuple(kernel.bare.body for kernel in kernels if kernel.bare), routines, _BARE)
    bare = (replace(r, link_name=r.link_name + _BARE, body=_calling_bare(r.body)) for r in called)
    return DeviceCode(kernels, (*checked, *bare)), tuple(table.points)


def _routine(routine: Routine, table: PointTable, summaries: RoutineSummaries) -> Routine:
    body = narrow_record_copies(transform(routine.body, _as_element))
    subject = Subject(body, table, Accesses(body, summaries))
    return replace(routine, body=Instrumenter(subject).body(body, routine.parameters))


def _kernel(
    kernel: Kernel, routines: dict[str, Routine], table: PointTable, summaries: RoutineSummaries
) -> Kernel:
    """If its sweeps can cover all that it touches, it gets a bare version, which all cores may run."""
    kernel = replace(kernel, body=without_stores_onto_source(kernel.body))
    watched = with_carries_watched(kernel.body, kernel.carries)
    is_watched, kernel = watched != kernel.body, replace(kernel, body=watched)
    if kernel.reductions and not is_watched:  # whose rounding must be that of a run without checks
        kernel = interchange(kernel, Device.CPU, summaries)
    reached = _reached(kernel.body, routines)
    called = [node for routine in reached for node in walk(routine.body) if isinstance(node, ParallelLoop)]
    is_plain = not is_watched and _is_one_plain_loop(kernel.body, reached, summaries)
    if reached and is_plain and (shown := with_calls_shown(kernel.body, routines, summaries)):
        earlier = len(table.points)
        checked = _checked(kernel, shown, called, table, summaries, is_one_plain_loop=True)
        if checked.bare:
            return checked
        del table.points[earlier:]
    return _checked(kernel, kernel.body, called, table, summaries, is_one_plain_loop=is_plain and not reached)


def _is_one_plain_loop(body: Body, reached: list[Routine], summaries: RoutineSummaries) -> bool:
    """Whether only its own atomics show its iterations' order, and all gangs do the same ahead of them."""
    accesses = Accesses(body, summaries)
    for node in walk((body, *(routine.body for routine in reached))):
        is_opaque = isinstance(node, Intrinsic) and any(
            holds_addresses(a.type) for a in (node, *node.arguments)
        )
        if is_opaque or (reached and isinstance(node, Atomic)):
            return False

    def is_uniform(tree: Tree) -> bool:
        is_odd = (isinstance(n, Call) or (isinstance(n, Intrinsic) and not n.arguments) for n in walk(tree))
        return not any(is_odd) and all(a.location.is_direct for a in accesses.of(tree) if a.writes)

    def leads_to_loop(body: Body) -> bool:
        *before, last = flatten(body) or (None,)
        if not all(isinstance(each, Declare | Reserve | Evaluate) and is_uniform(each) for each in before):
            return False
        if isinstance(last, If):
            return is_uniform(last.condition) and leads_to_loop(last.then) and leads_to_loop(last.otherwise)
        return last is None or (isinstance(last, ParallelLoop) and is_uniform(last.axes))

    return not accesses.is_ordered(body) and leads_to_loop(body)


def _checked(
    kernel: Kernel,
    body: Body,
    called: list[ParallelLoop],
    table: PointTable,
    summaries: RoutineSummaries,
    *,
    is_one_plain_loop: bool,
) -> Kernel:
    span = kernel.span
    calls_gang_loop = any(Level.GANG in loop.levels for loop in called)
    body = _with_gangs_own_partials(
        narrow_record_copies(transform(body, _as_element)), kernel.reductions, summaries
    )
    accesses, is_alone = Accesses(body, summaries), kernel.geometry.gangs == (1,)
    subject = Subject(
        body,
        table,
        accesses,
        kernel.reductions,
        True,
        calls_gang_loop,
        is_alone,
        is_one_plain_loop,
        kernel.lost_writes,
    )
    instrumenter = Instrumenter(subject)
    given = tuple(argument.variable for argument in kernel.arguments)
    gangs = Intrinsic("gang_count", (), LONG)
    begin = check_statement(span, "begin_gang", int(bool(called or subject.parallel_loops)), gangs)
    body = (begin, Block(instrumenter.body(body, given), span))
    if finish := tuple(part for reduction in kernel.reductions for part in instrumenter.finish(reduction)):
        is_last = test("==", Intrinsic("gang_number", (), LONG), arithmetic("-", gangs, 1))
        body = (*body, If(is_last, finish, (), span))
    if not instrumenter.hands_over:
        return replace(kernel, body=body)
    bare = hoist_loads(interchange(kernel, Device.CPU, summaries), summaries)
    return replace(kernel, body=body, bare=replace(bare, body=_calling_bare(bare.body)))


def _with_gangs_own_partials(
    body: Body, reductions: tuple[Reduction, ...], summaries: RoutineSummaries
) -> Body:
    """Lowering may give each lane its own partial, which would hide that lanes race on their gang's."""
    shared = shared_by_lanes(body, Accesses(body, summaries)) if reductions else set()
    for partial, span in ((reduction.partial, reduction.span) for reduction in reductions):
        if partial in shared and is_scalar(partial.type):
            own = Name(Variable(partial.name, partial.type, partial.span))
            inner = substitute(body, {Name(partial): own})
            body = (Declare(own.variable, Name(partial), span), *inner, assign(Name(partial), own, span))
    return body


def _as_element(node: object) -> object:
    """Takes `*(p + i)` for `p[i]`, so that its bounds come from `p` and a finding can name the element."""
    match node:
        case Dereference(Binary("+", pointer, index), span) if pointer.type == node.pointer.type:
            return Element(pointer, (index,), span)
    return node


def _reached(tree: Tree, routines: dict[str, Routine], suffix: str = "") -> list[Routine]:
    reached: dict[str, Routine] = {}
    pending = [tree]
    while pending:
        for name in (call.link_name.removesuffix(suffix) for call in calls_in(pending.pop())):
            if name in routines and name not in reached:
                reached[name] = routines[name]
                pending.append(routines[name].body)
    return list(reached.values())


def _calling_bare(body: Body) -> Body:
    return transform(body, lambda n: replace(n, link_name=n.link_name + _BARE) if isinstance(n, Call) else n)
