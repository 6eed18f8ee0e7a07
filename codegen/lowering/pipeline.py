"""Takes scheduled device code down to what one target's printer needs."""

from collections import Counter
from dataclasses import field, replace

from ...model.directives.words import Level
from ...model.frozen import frozen
from ...model.ir.expressions import Name, Variable
from ...model.ir.statements import Body, Declare
from ...model.ir.traversal import calls_in
from ...model.ir.unit import Routine
from ...model.plans.manifest import Configuration, Device
from ..analysis.accesses import Accesses
from ..analysis.summaries import RoutineSummaries
from ..build import taking_turns
from ..data.formulas import HostFormulas, kernel_formulas
from ..kernel import DeviceCode, Kernel
from .atomics import lower_atomics
from .plainness import plainly, with_element_pointers
from .reductions import ReductionLowering
from .storage import Placement, reserve_variable_arrays
from .team import routines_needing_team
from .teamwork import TeamPlanner, Teamwork, without_last_barrier
from .tidying import tidy

# A block has 48 KiB of shared memory, for its kernel and every routine that this calls.
_ON_CHIP_IN_KERNEL = 16 * 1024
_ON_CHIP_IN_ROUTINE = 2 * 1024
_ON_CHIP_IN_ALL_ROUTINES = 24 * 1024


@frozen
class Lowered:
    """No `Atomic`, reduction or variable-length array is left, and a GPU's barriers are in place."""

    kernels: tuple[
        tuple[Kernel, Kernel | None], ...
    ]  # each with its finisher, which takes the same arguments
    routines: tuple[Routine, ...]
    with_team: frozenset[str]  # the routines that their callers' teams run together
    slots: dict[Variable, int] = field(default_factory=dict)  # in a GPU's shared memory, with their copies
    team_storage: frozenset[Variable] = frozenset()  # each `Reserve` that a whole team shares


class _Lowering:
    def __init__(self, code: DeviceCode, configuration: Configuration) -> None:
        self._device = configuration.device
        self._configuration = configuration
        self._summaries = RoutineSummaries({routine.link_name: routine for routine in code.routines})
        self.with_team = routines_needing_team(code.routines)
        self._reductions = ReductionLowering(self._device, configuration.profile.most_lanes)
        self._callees = {r.link_name: _called(r.body) for r in code.routines}
        self._reached = [_reached(_called(kernel.body), self._callees) for kernel in code.kernels]
        self._on_chip: Counter[str] = Counter()  # the bytes that each routine has taken
        self.slots: dict[Variable, int] = {}
        self.team_storage: set[Variable] = set()

    def routine(self, routine: Routine) -> Routine:
        body, parameters = self._reductions.body(self._atomics(routine.body)), routine.parameters
        shared: dict[Variable, Level] = {}
        body = reserve_variable_arrays(body)
        if self._device is Device.CUDA and routine.link_name in self.with_team:
            # A parameter cannot be shared, but a copy of it can.
            written = Accesses(body, self._summaries).written(body)
            parameters = tuple(Variable(p.name, p.type, p.span) if p in written else p for p in parameters)
            pairs = zip(routine.parameters, parameters, strict=True)
            copies = (Declare(own, Name(passed), routine.span) for own, passed in pairs if own is not passed)
            teamwork = self._teamwork((*copies, *body), Level.WORKER)
            body, shared = teamwork.body, teamwork.shared
        room = self._room_for(routine.link_name) if shared else 0
        placement = Placement(self._device, shared, room)
        body = self._place(body, placement)
        self._on_chip[routine.link_name] = room - placement.on_chip_bytes
        if self._device is Device.CUDA:
            parameters, body = with_element_pointers(parameters, body)
        return replace(routine, parameters=parameters, body=body)

    def _room_for(self, name: str) -> int:
        """In shared memory, of which the calls of a recursive routine cannot each have their own."""
        if name in _reached(self._callees[name], self._callees):
            return 0
        taken = (sum(self._on_chip[other] for other in group) for group in self._reached if name in group)
        return min(_ON_CHIP_IN_ROUTINE, _ON_CHIP_IN_ALL_ROUTINES - max(taken, default=0))

    def kernel(self, kernel: Kernel) -> tuple[Kernel, Kernel | None]:
        needs_sizes = self._device is Device.CUDA or any(r.count is not None for r in kernel.reductions)
        formulas = kernel_formulas(kernel, self._summaries) if needs_sizes else HostFormulas({})
        main, finisher = self._reductions.kernel(replace(kernel, body=self._atomics(kernel.body)), formulas)
        main = self._launchable(main, formulas)
        finisher = finisher and replace(self._launchable(finisher, None), arguments=main.arguments)
        main = replace(main, bare=self.kernel(kernel.bare)[0]) if kernel.bare else main
        return self._plain(main), finisher and self._plain(finisher)

    def _plain(self, kernel: Kernel) -> Kernel:
        if self._device is Device.CPU:
            return kernel
        variables, body = with_element_pointers(tuple(a.variable for a in kernel.arguments), kernel.body)
        arguments = (replace(a, variable=v) for a, v in zip(kernel.arguments, variables, strict=True))
        return replace(kernel, arguments=tuple(arguments), body=body)

    def _launchable(self, kernel: Kernel, formulas: HostFormulas | None) -> Kernel:
        body, geometry = reserve_variable_arrays(kernel.body), kernel.geometry
        shared: dict[Variable, Level] = {}
        if self._device is Device.CUDA and (geometry.workers, geometry.vector_length) != (1, 1):
            teamwork = self._teamwork(body, Level.GANG)
            body = without_last_barrier(teamwork.body)
            shared = {
                v: Level.GANG if geometry.workers == 1 else level for v, level in teamwork.shared.items()
            }
            calls_team = any(call.link_name in self.with_team for call in calls_in(body))
            geometry = replace(geometry, lanes_synchronize=teamwork.synchronizes_workers_apart or calls_team)
        has_lanes = isinstance(geometry.vector_length, int) and geometry.vector_length > 1
        if self._device is Device.CPU and not has_lanes:  # a lone lane may rely on its own order
            body = taking_turns(body)
        placement = Placement(self._device, shared, _ON_CHIP_IN_KERNEL, formulas)
        body = self._place(body, placement)
        return replace(
            kernel, arguments=(*kernel.arguments, *placement.buffers), body=body, geometry=geometry
        )

    def _atomics(self, body: Body) -> Body:
        return lower_atomics(body, concurrent=self._device is Device.CUDA or not self._configuration.checks)

    def _teamwork(self, body: Body, level: Level) -> Teamwork:
        reductions = self._reductions
        return TeamPlanner(
            self._summaries, self.with_team, reductions.per_lane, reductions.in_every_lane
        ).plan(body, level)

    def _place(self, body: Body, placement: Placement) -> Body:
        body = placement.place(body)
        self.slots |= placement.slots
        self.team_storage |= placement.shared.keys()
        body = tidy(body, set(placement.slots))
        return plainly(body, set(placement.slots)) if self._device is Device.CUDA else body


def _called(body: Body) -> set[str]:
    return {call.link_name for call in calls_in(body)}


def _reached(first: set[str], callees: dict[str, set[str]]) -> set[str]:
    found = set(first)
    while more := {callee for name in found for callee in callees[name]} - found:
        found |= more
    return found


def lower(code: DeviceCode, configuration: Configuration) -> Lowered:
    lowering = _Lowering(code, configuration)
    kernels, routines = tuple(map(lowering.kernel, code.kernels)), tuple(map(lowering.routine, code.routines))
    return Lowered(kernels, routines, lowering.with_team, lowering.slots, frozenset(lowering.team_storage))
