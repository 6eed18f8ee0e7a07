"""Kernels and routines as the parts that the templates lay out, and the plans for their launches."""

import re
from dataclasses import field, replace
from pathlib import PurePath

from ...model.directives.words import Level
from ...model.frozen import frozen
from ...model.ir.expressions import Assign, Call
from ...model.ir.statements import Body, Declare, If, ParallelLoop, Return
from ...model.ir.traversal import free_variables, statements_in, walk
from ...model.ir.types import VOID, Type, Void, alignment_of, round_up, size_of
from ...model.ir.unit import Routine
from ...model.plans.manifest import (
    FINISHER_LANES,
    GPU_LAUNCH_SIZE,
    Configuration,
    Device,
    Geometry,
    KernelPlan,
    Owner,
    Parameter,
)
from ..analysis.accesses import direct_root
from ..build import flatten
from ..kernel import Dealing, Kernel
from ..lowering.pipeline import Lowered
from .cpu import CpuStatements
from .cuda import CudaStatements
from .cuda_parameters import parameters_of
from .names import comment
from .prelude import blocks
from .printer import Quote, UnitText
from .statements import Statements, indented

_TEAM = re.compile(r"\bteam\b")


@frozen
class Function:
    name: str
    origin: str
    body: str
    head: str = ""  # of a routine
    starts_launch: bool = False  # nothing after it needs the kernels before it
    arguments: list[str] = field(default_factory=list)  # statements that unpack them
    parameters: list[str] = field(default_factory=list)  # on the CPU, the members of its argument block
    advice: str = ""  # on how to launch it
    starts_early: bool = False
    uses_team: bool = False
    is_finisher: bool = False
    merges_gangs: bool = False
    lanes: int | None = None  # in a block, if that is known now
    workers: int | None = None
    resident_lanes: int = 0


class Functions:
    def __init__(self, lowered: Lowered, configuration: Configuration, quote: Quote | None) -> None:
        self._configuration = configuration
        self.unit = UnitText(
            configuration.device,
            lowered,
            frozenset(blocks(configuration.device)),
            configuration.wraps_integers,
            quote,
        )
        self.kernels: list[Function] = []

    def _cpu_statements(self, result: Type) -> CpuStatements:
        configuration = self._configuration
        return CpuStatements(
            self.unit, result, checked=configuration.checks, most_lanes=configuration.profile.most_lanes
        )

    def routine(self, routine: Routine) -> Function:
        statements = (
            self._cpu_statements(routine.result)
            if self._configuration.device is Device.CPU
            else CudaStatements(self.unit, routine.result, routine.body)
        )
        parameters = ["const acc::Team &team"] if routine.link_name in self.unit.lowered.with_team else []
        parameters += map(statements.declared, routine.parameters)
        name, origin = self.unit.routine_name(routine), _origin(routine, statements)
        returns = bool(routine.body) and isinstance(routine.body[-1], Return)
        lines = statements.body(routine.body) + (
            [] if isinstance(routine.result, Void) or returns else ["return {};"]
        )
        head = f"{self.unit.types.declare(routine.result, name)}({', '.join(parameters)})"
        return Function(name, origin, indented(lines), head)

    def kernel(self, kernel: Kernel, finisher: Kernel | None) -> KernelPlan:
        on_cpu = self._configuration.device is Device.CPU
        function = self._on_cpu if on_cpu else self._on_gpu
        name = self.unit.names.fresh(kernel.name)
        parameters, size = _laid_out(kernel)
        first = len(self.kernels)
        self.kernels.append(function(kernel, name, reduces=finisher is not None))
        self.kernels[first] = replace(self.kernels[first], starts_launch=True)
        finisher_name = "" if finisher is None else self.unit.names.fresh(f"{name}_red")
        if finisher is not None:
            advice = f"Launch with one block of {FINISHER_LANES} threads, after the `gangs` blocks of {name}."
            finishing = function(finisher, finisher_name, reduces=True)
            self.kernels.append(replace(finishing, is_finisher=True, advice=comment(advice)))
        return KernelPlan(
            name,
            kernel.span,
            parameters,
            size if on_cpu else size + GPU_LAUNCH_SIZE,
            kernel.geometry,
            finisher_name,
            kernel.assumptions,
            kernel.guard,
            kernel.repetitions,
        )

    def _on_cpu(self, kernel: Kernel, name: str, *, reduces: bool, is_bare: bool = False) -> Function:
        statements = self._cpu_statements(VOID)
        if kernel.bare:
            statements.bare = self.unit.names.fresh(f"{name}_bare")
            self.kernels.append(self._on_cpu(kernel.bare, statements.bare, reduces=reduces, is_bare=True))
        has_checks = self._configuration.checks and not is_bare
        members = {argument.variable: statements.declared(argument.variable) for argument in kernel.arguments}
        used = [variable for variable in free_variables(kernel.body) if variable in members]
        return Function(
            name,
            _origin(kernel, statements),
            indented(statements.body(kernel.body), 2),
            parameters=list(members.values()),
            arguments=[f"{members[v]} = arguments.{statements.expressions.name(v)};" for v in used],
            merges_gangs=not has_checks and not reduces and _is_one_gang_loop(kernel.body),
            lanes=_fixed_lanes(kernel.geometry),
        )

    def _on_gpu(self, kernel: Kernel, name: str, *, reduces: bool) -> Function:
        geometry, lanes = kernel.geometry, _fixed_lanes(kernel.geometry)
        size = str(lanes or "blockDim.x") if geometry.workers == 1 else None
        dealing = Dealing.STRETCHES if reduces and kernel.dealing is Dealing.TURNS else kernel.dealing
        statements = CudaStatements(self.unit, VOID, kernel.body, dealing=dealing, lanes=size)
        parameters, arrays = parameters_of(kernel, statements)
        origin, lines = _origin(kernel, statements), "\n".join(statements.body(kernel.body)).split("\n")
        return Function(
            name,
            origin,
            indented(lines),
            arguments=arrays,
            parameters=parameters,
            advice=comment(_advice(kernel)),
            # Loads through a restricted pointer might be moved ahead of the wait for the kernel before.
            starts_early=not kernel.assumptions.only_read,
            uses_team=any(_TEAM.search(line) for line in lines if not line.startswith(("//", "#"))),
            lanes=lanes,
            workers=geometry.workers if isinstance(geometry.workers, int) else None,
            resident_lanes=kernel.resident_lanes,
        )


def _fixed_lanes(geometry: Geometry) -> int | None:
    return (
        geometry.vector_length if geometry.workers == 1 and isinstance(geometry.vector_length, int) else None
    )


def _advice(kernel: Kernel) -> str:
    geometry = kernel.geometry
    lanes, workers = (
        size if isinstance(size, int) else clause
        for size, clause in ((geometry.vector_length, "`vector_length`"), (geometry.workers, "`num_workers`"))
    )
    gangs = "`num_gangs` blocks" if geometry.gangs else "any number of blocks"
    gangs = "one block" if geometry.gangs == (1,) else gangs
    threads = (
        "one thread" if (lanes, workers) == (1, 1) else f"{lanes}{f' by {workers}' * (workers != 1)} threads"
    )
    parts = {Owner.GANG: "block", Owner.WORKER: "row of threads", Owner.LANE: "thread"}
    scratch = (
        f" `{argument.variable.name}` has a part for each {parts[argument.parameter.owner]}."
        for argument in kernel.arguments
        if argument.parameter.owner in parts
    )
    return f"Launch with {gangs} of {threads}.{''.join(scratch)}"


def _origin(function: Kernel | Routine, statements: Statements) -> str:
    # A launch of `kernels` starts with a statement, which is quoted where it stands.
    starts = (
        each.span
        for each in statements_in(function.body)
        if isinstance(each, ParallelLoop) and Level.GANG in each.levels
    )
    is_heading = isinstance(function, Routine) or function.span not in starts
    quoted = (
        statements.quotation(function.span) if is_heading and isinstance(statements, CudaStatements) else ()
    )
    return "\n".join([comment(f"{PurePath(function.span.file).name}:{function.span.line}"), *quoted])


def _laid_out(kernel: Kernel) -> tuple[tuple[Parameter, ...], int]:
    parameters, end = [], 0
    for argument in kernel.arguments:
        type = argument.variable.type
        start = round_up(end, alignment_of(type))
        parameters.append(replace(argument.parameter, offset=start, size=size_of(type)))
        end = start + max(size_of(type), 1)
    return tuple(parameters), round_up(end, 8)


def _is_one_gang_loop(body: Body) -> bool:
    """Then adjacent gangs can run as one, since a gang has no state beyond its iterations."""
    *before, last = flatten(body) or (None,)
    if isinstance(last, If) and not any(isinstance(node, Assign | Call) for node in walk(last.condition)):
        return all(_is_one_gang_loop((*before, *branch)) for branch in (last.then, last.otherwise) if branch)
    if not isinstance(last, ParallelLoop) or Level.GANG not in last.levels or last.chunk is not None:
        return False
    own = {statement.variable for statement in before if isinstance(statement, Declare)}
    assigned = {direct_root(node.target) for node in walk(last) if isinstance(node, Assign)}
    return len(own) == len(before) and not own & assigned and last.gang_dimension == 1
