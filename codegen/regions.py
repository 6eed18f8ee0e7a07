"""From one compute construct to its kernels and its implicit data clauses."""

from dataclasses import replace
from itertools import islice

from ..model.directives.words import Construct, Level, Word
from ..model.frozen import frozen
from ..model.ir.expressions import Variable
from ..model.ir.statements import Break, Continue, Goto, Loop
from ..model.ir.traversal import walk
from ..model.plans.manifest import Configuration, Ordering, SitePlan
from ..model.reports.findings import Finding
from ..model.span import Language
from .analysis.annotations import root_of
from .analysis.ordering import ordering_of
from .data.attributes import Attributes, Kind
from .data.clauses import Clauses
from .data.facts import RegionFacts, is_view
from .data.implicit import Implier
from .data.reduction_clauses import misfit_reductions
from .data.review import review_clauses
from .data.scalars import carried_scalars, lost_writes, possible_carries, unset_scalars
from .data.suited_clauses import accumulators, suited_clauses
from .geometry import ONE_LANE, choose_geometry
from .idle_threads import narrow_work
from .kernel import Kernel
from .library import Library
from .region_kernels import KernelMaker
from .region_schedule import schedule_region
from .scheduling.setting import Outcome

_MOST_WATCHED_SCALARS = 64  # the checks keep a bit for each


@frozen
class PlannedRegion:
    plan: SitePlan  # without its kernels, which later passes still change
    kernels: tuple[Kernel, ...]
    outcomes: tuple[Outcome, ...]  # one for each kernel
    by_value: tuple[str, ...]  # the scalars that are implicitly firstprivate
    findings: tuple[Finding, ...]


def plan_region(
    facts: RegionFacts, clauses: Clauses, library: Library, configuration: Configuration
) -> PlannedRegion:
    schedule, plan = schedule_region(facts, library, configuration), clauses.plan()
    attributes = Attributes(facts, plan.items, _implier(facts, clauses.language, configuration))
    maker, kernels = KernelMaker(facts, schedule, attributes), []
    for part in schedule.launches:
        spans_gangs = part.launch.spans_gangs
        geometry = choose_geometry(
            part.outcome, clauses, facts.formulas, configuration, spans_gangs=spans_gangs
        )
        if facts.construct is Construct.SERIAL:
            geometry = ONE_LANE
        elif configuration.checks:
            work = narrow_work(part.launch.body, geometry, clauses, facts.formulas)
            geometry = replace(geometry, narrow_work=work)
        kernels.append(maker.kernel(part, geometry))

    outcomes = tuple(part.outcome for part in schedule.launches)
    kinds = {variable: attribute.kind for variable, attribute in maker.passed.items()}
    mapped = {
        variable for variable, kind in kinds.items() if kind is Kind.MAPPED and not is_view(variable.type)
    }
    unmapped = [variable for variable in facts.operands if variable not in mapped and not variable.artificial]
    own = {root_of(selection) for _, selection in facts.own_copies}
    implicit = [variable for variable in facts.operands if variable not in own and not variable.artificial]
    carries = list(
        islice(possible_carries(facts, unmapped), _MOST_WATCHED_SCALARS if configuration.checks else 0)
    )
    plan = replace(
        plan,
        items=tuple(attributes.items),
        private_operands=_private_operands(facts, mapped),
        lost_writes=tuple(islice(lost_writes(facts, unmapped), _MOST_WATCHED_SCALARS)),
        suited=dict(suited_clauses(facts)),
        accumulated=dict(accumulators(facts)),
        faults=(
            *unset_scalars(facts),
            *misfit_reductions(facts),
            *carried_scalars(
                facts, [v for v in implicit if v not in mapped], _gang_only_loops(facts, outcomes)
            ),
        ),
        carries=tuple(finding for _, _, finding in carries),
        ordering=_ordering(facts, outcomes) if configuration.autocompare or configuration.redundant else None,
    )
    names = {number: variable.name for variable, number in facts.operands.items()}
    lost = tuple(names[each.operand] * each.is_conditional for each in plan.lost_writes)
    carried = tuple((loop.span, name) for loop, name, _ in carries)
    kernels = [replace(kernel, lost_writes=lost, carries=carried) for kernel in kernels]
    findings = (
        *attributes.findings,
        *review_clauses(facts, [variable for variable in implicit if variable in kinds]),
        *(finding for outcome in outcomes for finding in outcome.findings),
    )
    by_value = tuple(variable.name for variable in implicit if kinds.get(variable) is Kind.VALUE)
    return PlannedRegion(plan, tuple(kernels), outcomes, by_value, findings)


def _gang_only_loops(facts: RegionFacts, outcomes: tuple[Outcome, ...]) -> list[Loop]:
    """Where lanes share the work too, the race checker sees them meet."""
    schedules = (schedule for outcome in outcomes for schedule in outcome.schedules)
    spans = {schedule.spans[0] for schedule in schedules if schedule.levels == {Level.GANG}}
    return [loop for loop in facts.loops if loop.span in spans]


def _implier(facts: RegionFacts, language: Language, configuration: Configuration) -> Implier:
    has_jumps = any(isinstance(node, Break | Continue | Goto) for node in walk(facts.region.body))
    algebra = replace(facts.invariance.algebra(facts.exposed), finds_last_index=True)
    directive, infers = facts.site.directive, configuration.profile.infers_data
    return Implier(
        language, directive.span, algebra, facts.formulas, infers, has_jumps, directive.traits.infers_bounds
    )


def _private_operands(facts: RegionFacts, mapped: set[Variable]) -> tuple[int, ...]:
    selected = {root_of(selection) for c, selection in facts.all_selections if c.word is not Word.REDUCTION}
    selected |= facts.region.privatized
    private = (selected | {variable for variable in facts.written if not is_view(variable.type)}) - mapped
    return tuple(number for variable, number in facts.operands.items() if variable in private)


def _ordering(facts: RegionFacts, outcomes: tuple[Outcome, ...]) -> Ordering:
    reduced = {variable for outcome in outcomes for variable in outcome.reduced | outcome.reduced_in_one_gang}
    return ordering_of(facts.region, facts.accesses, reduced, any(outcome.gang_loops for outcome in outcomes))
