"""Adds access checks to scheduled code, for the CPU device."""

from dataclasses import replace

from ...model.expressions import Binary, Call, Dereference, Element, Intrinsic, Name, Variable
from ...model.manifest import AccessPoint, Configuration
from ...model.statements import Block, Body, Declare, If, ParallelLoop, Reduction
from ...model.traversal import transform, walk
from ...model.types import LONG, is_scalar
from ...model.unit import Routine
from ...model.words import Level
from ..analysis.accesses import Accesses
from ..analysis.summaries import RoutineSummaries
from ..build import arithmetic, assign, substitute, test
from ..kernel import DeviceCode, Kernel
from .points import PointTable, check_statement
from .privates import shared_by_lanes
from .statements import Instrumenter
from .subject import Subject


def instrument(code: DeviceCode, configuration: Configuration) -> tuple[DeviceCode, tuple[AccessPoint, ...]]:
    table = PointTable()
    routines = {routine.link_name: routine for routine in code.routines}
    summaries = RoutineSummaries(routines)
    checked = DeviceCode(
        tuple(
            _kernel(kernel, _loops_in_callees(kernel.body, routines), table, summaries)
            for kernel in code.kernels
        ),
        tuple(_routine(routine, table, summaries) for routine in code.routines),
    )
    return checked, tuple(table.points)


def _routine(routine: Routine, table: PointTable, summaries: RoutineSummaries) -> Routine:
    body = transform(routine.body, _as_element)
    subject = Subject(body, table, Accesses(body, summaries))
    return replace(routine, body=Instrumenter(subject).body(body, routine.parameters))


def _kernel(
    kernel: Kernel, called: list[ParallelLoop], table: PointTable, summaries: RoutineSummaries
) -> Kernel:
    span = kernel.span
    calls_gang_loop = any(Level.GANG in loop.levels for loop in called)
    body = _with_gangs_own_partials(transform(kernel.body, _as_element), kernel.reductions)
    accesses, is_alone = Accesses(body, summaries), kernel.geometry.gangs == (1,)
    subject = Subject(body, table, accesses, kernel.reductions, True, calls_gang_loop, is_alone)
    instrumenter = Instrumenter(subject)
    given = tuple(argument.variable for argument in kernel.arguments)
    gangs = Intrinsic("gang_count", (), LONG)
    begin = check_statement(span, "begin_gang", int(bool(called or subject.parallel_loops)), gangs)
    body = (begin, Block(instrumenter.body(body, given), span))
    if finish := tuple(part for reduction in kernel.reductions for part in instrumenter.finish(reduction)):
        is_last = test("==", Intrinsic("gang_number", (), LONG), arithmetic("-", gangs, 1))
        body = (*body, If(is_last, finish, (), span))
    return replace(kernel, body=body)


def _with_gangs_own_partials(body: Body, reductions: tuple[Reduction, ...]) -> Body:
    """Lowering may give each lane its own partial, which would hide that lanes race on their gang's."""
    shared = shared_by_lanes(body) if reductions else set()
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


def _loops_in_callees(body: Body, routines: dict[str, Routine]) -> list[ParallelLoop]:
    reached: dict[str, Routine] = {}
    pending = [body]
    while pending:
        for node in walk(pending.pop()):
            if isinstance(node, Call) and node.link_name in routines and node.link_name not in reached:
                reached[node.link_name] = routines[node.link_name]
                pending.append(routines[node.link_name].body)
    return [
        node for routine in reached.values() for node in walk(routine.body) if isinstance(node, ParallelLoop)
    ]
