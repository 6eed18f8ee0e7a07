"""Scheduling a compute region: its launches, and the scalars that must outlive them."""

from dataclasses import replace
from functools import cache

from ..model.directives.words import Construct, Level, Word
from ..model.frozen import frozen
from ..model.ir.expressions import Expression, Name, Variable
from ..model.ir.statements import Body, Declare, Loop, Reduction, Reserve, Selection
from ..model.ir.traversal import free_variables
from ..model.plans.formulas import Formula
from ..model.plans.manifest import Configuration
from ..model.reports.findings import Finding
from .analysis.accesses import direct_root
from .analysis.annotations import count_nests, root_of
from .analysis.flow import flow_of
from .analysis.liveness import Liveness
from .data.facts import RegionFacts, is_view
from .library import Library
from .scheduling import advice
from .scheduling.gang_reductions import is_total_used, reduce_across_gangs
from .scheduling.host_loops import host_loop
from .scheduling.launches import Launch, Split, Splitter
from .scheduling.levels import Chooser
from .scheduling.scheduler import Scheduler
from .scheduling.setting import Outcome, Scope, Setting


@frozen
class ScheduledLaunch:
    launch: Launch
    body: Body
    outcome: Outcome

    @property
    def free(self) -> list[Variable]:
        reductions = self.outcome.reductions
        partials = {reduction.partial for reduction in reductions}
        return [
            variable for variable in free_variables((*self.body, *reductions)) if variable not in partials
        ]


@frozen
class RegionSchedule:
    launches: tuple[ScheduledLaunch, ...]
    lasting: tuple[Declare | Reserve, ...]  # what a `kernels` region declares between its launches
    in_memory: frozenset[Variable]  # scalars whose values must outlive a gang


def schedule_region(facts: RegionFacts, library: Library, configuration: Configuration) -> RegionSchedule:
    setting = _setting(facts, library, configuration)
    split = _split(facts, setting)
    lasting = {declaration.variable for declaration in split.lasting}
    setting = replace(setting, captured=setting.captured | lasting)
    launches = tuple(_schedule(launch, facts, setting, split) for launch in split.launches)
    in_memory = frozenset(
        v for launch in launches for v in _outliving(launch, facts, facts.written | lasting)
    )
    return RegionSchedule(launches, split.lasting, in_memory)


def _setting(facts: RegionFacts, library: Library, configuration: Configuration) -> Setting:
    def is_known_at_launch(reduction: Reduction) -> bool:
        needed = set(free_variables((reduction.target, reduction.count))) - {direct_root(reduction.target)}
        is_sized = reduction.count is None or facts.formulas(reduction.count) is not None
        return is_sized and needed <= facts.operands.keys() - facts.written

    @cache
    def index_liveness() -> Liveness:
        return Liveness(facts.region.body, facts.accesses, facts.wanted_indices)

    wanted = facts.mapped_scalars | {variable for variable in facts.operands if _goes_back(variable, facts)}
    liveness = Liveness(facts.region.body, facts.accesses, wanted - facts.indices)
    return Setting(
        facts.construct,
        configuration,
        facts.accesses,
        liveness,
        library.level_of,
        facts.aliasing,
        frozenset(facts.operands),
        facts.mapped_scalars,
        is_known_at_launch,
        lambda index, loop: index in index_liveness().after(loop),
        lambda selection, loop: (
            facts.construct is Construct.PARALLEL
            and is_total_used(selection, loop, facts.region.body, facts.accesses)
        ),
        facts.site.directive.traits,
    )


def _goes_back(variable: Variable, facts: RegionFacts) -> bool:
    """`kernels` copies its scalars, but there is no need where nothing will read them."""
    if (
        facts.construct is not Construct.KERNELS
        or variable not in facts.operands
        or variable in facts.indices
    ):
        return False
    return facts.is_plain_scalar(variable) and facts.is_read_later(variable)


def _split(facts: RegionFacts, setting: Setting) -> Split:
    body = facts.region.body
    if facts.construct is not Construct.KERNELS:
        return Split((Launch(body, facts.construct is Construct.PARALLEL),))

    def formula(expression: Expression) -> Formula | None:
        return facts.formulas(expression) if facts.is_fixed(expression) else None

    split = Splitter(
        facts.accesses,
        Chooser(setting).can_span_gangs,
        facts.is_fixed,
        lambda expression: formula(expression) is not None,
        lambda loop: host_loop(loop, setting, formula),
    ).split(body)
    return Split((Launch(body, spans_gangs=False),)) if _hands_on_a_view(split, facts) else split


def _hands_on_a_view(split: Split, facts: RegionFacts) -> bool:
    """Every launch gets the host's pointers anew, and so misses where an earlier one aimed them."""
    views = {variable for variable in facts.written & facts.operands.keys() if is_view(variable.type)}
    aimed: set[Variable] = set()
    for launch in split.launches if views else ():
        aimed |= views if launch.around else set()
        if aimed & flow_of(launch.body, facts.accesses).exposed:
            return True
        aimed |= views & facts.accesses.written(launch.body)
    return False


def _schedule(launch: Launch, facts: RegionFacts, setting: Setting, split: Split) -> ScheduledLaunch:
    scheduler, in_kernels = Scheduler(setting), facts.construct is Construct.KERNELS
    across_gangs = facts.own_reductions if facts.construct is Construct.PARALLEL else []
    scope = Scope(
        frozenset(
            level for level in Level if level is not Level.GANG or launch.spans_gangs or not in_kernels
        ),
        has_workers=facts.site.directive.find(Word.NUM_WORKERS) is not None,
        has_one_nest=in_kernels or count_nests(launch.body) == 1,
        private=frozenset(root_of(selection) for _, selection in facts.own_copies),
        reductions=tuple(across_gangs),
    )
    for host in launch.around:
        is_first = launch is next(first for first in split.launches if host in first.around)
        if is_first and isinstance(host.loop, Loop):
            scheduler.note_sequential(host.loop, scope)
    body, outcome = scheduler.body(launch.body, scope), scheduler.outcome
    for reduced in across_gangs:
        body = reduce_across_gangs(reduced, body, setting, outcome)
    outcome.reduced |= {root_of(selection) for _, selection in facts.own_reductions}
    outcome.findings += _on_used_totals(outcome.used_totals, facts)
    if facts.construct is Construct.SERIAL:
        outcome.levels.clear()
    return ScheduledLaunch(launch, body, outcome)


def _on_used_totals(totals: list[Selection], facts: RegionFacts) -> list[Finding]:
    clause = facts.site.directive.find(Word.NUM_GANGS)
    counts = [value.text.strip() for value in clause.values] if clause else []
    if counts and set(counts) == {"1"}:
        return []
    has_several = all(count.isdecimal() for count in counts)
    return [
        advice.total_used_in_region(
            total, is_sure=has_several and isinstance(total.place, Name) and not total.ranges
        )
        for total in totals
    ]


def _outliving(scheduled: ScheduledLaunch, facts: RegionFacts, changing: set[Variable]) -> set[Variable]:
    outcome = scheduled.outcome
    has_one_gang = not outcome.gang_loops and facts.site.directive.find(Word.NUM_GANGS) is None
    found = outcome.reduced | (outcome.reduced_in_one_gang if has_one_gang else set())
    if facts.site.directive.traits.has_threads:  # its teams share one copy of a firstprivate scalar
        atomic = {use.location.root for use in facts.all_accesses if use.atomic and use.location.is_direct}
        found |= {variable for variable in atomic & facts.operands.keys() if facts.is_plain_scalar(variable)}
    if facts.construct is not Construct.KERNELS:
        return found
    exposed = flow_of(scheduled.launch.body, facts.accesses).exposed
    # Another launch may reach a variable through a pointer alone.
    exposed |= facts.accesses.pointed_at(apart_from=tuple(facts.loops))
    return found | {v for v in changing.intersection(scheduled.free) if v in exposed or _goes_back(v, facts)}
