"""From a program's units to their device code and plans, for one configuration."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from ..model.ir.statements import Refusal
from ..model.ir.traversal import refusals_in
from ..model.ir.unit import Routine, Site, Unit
from ..model.plans.device_program import DeviceProgram, DeviceUnit
from ..model.plans.manifest import AccessPoint, Configuration, Device, SitePlan, UnitPlan
from ..model.reports.findings import Code, Finding, FindingError, Severity
from .analysis.accesses import Accesses
from .checks.instrument import instrument
from .data.clauses import Clauses, visible_at
from .data.facts import RegionFacts
from .directive_list import list_directives
from .extended_precision import without_extended_precision
from .kernel import DeviceCode, Kernel
from .library import Library
from .limits import check_nesting
from .lowering.pipeline import lower
from .lowering.statics import pass_statics
from .minfo import Minfo
from .printing.printer import Quote
from .printing.source import print_listing, print_source
from .regions import plan_region
from .routines import schedule_routine
from .tuning.tune import tune
from .verifier import verified, verify_unit


def generate(
    units: Sequence[Unit], configuration: Configuration, only: Unit | None = None, prints: bool = True
) -> DeviceProgram:
    """A unit's result depends on no other units than those with routines or `declare` directives.

    Unless it `prints`, the result has findings and schedules but no source.
    """
    if configuration.device is Device.CUDA:
        configuration = replace(configuration, checks=False)
        units, only = list(map(without_extended_precision, units)), only and without_extended_precision(only)
    library = Library(units, configuration)
    generators = [
        _UnitGenerator(unit, library, configuration) for unit in (units if only is None else [only])
    ]
    generated = tuple(generator.generate(prints) for generator in generators)
    distinct: dict[object, Finding] = {}
    for finding in (finding for generator in generators for finding in generator.findings):
        distinct.setdefault((finding.code, finding.span, finding.message), _judged(finding, configuration))
    return DeviceProgram(generated, tuple(distinct.values()), configuration.memory)


def links(units: Sequence[Unit], configuration: Configuration) -> bool:
    """Whether every region's calls can be satisfied. This takes a moment, where generating takes minutes."""
    library = Library(units, configuration)
    for unit, site in ((each, site) for each in units for site in each.sites if site.region):
        routines, findings = library.reach(site, unit)
        refusals = refusals_in((site.region and site.region.body, *(each.body for each in routines)))
        if any(each.stops_build for each in findings) or any(each.stops_build for each in refusals):
            return False
    return True


def _announced(refusal: Refusal) -> Finding:
    if refusal.stops_build:
        return refusal.finding
    notes = (*refusal.finding.notes, "the run ends with this error only if it gets here")
    return replace(refusal.finding, notes=notes).rated(Severity.WARNING)


def cuda_listing(
    units: Sequence[Unit], configuration: Configuration, quote: Quote, header: str | None
) -> str:
    """A sound program's kernels as one source for people. Empty if it has none."""
    configuration = replace(configuration, device=Device.CUDA, checks=False)
    units = list(map(without_extended_precision, units))
    library = Library(units, configuration)
    kernels: list[Kernel] = []
    routines: dict[str, Routine] = {}
    paths = []
    for unit in units:
        code, _ = _UnitGenerator(unit, library, configuration).schedule()
        first_site = kernels[-1].site + 1 if kernels else 0
        kernels += (replace(kernel, site=first_site + kernel.site) for kernel in code.kernels)
        routines |= {routine.link_name: routine for routine in code.routines}
        paths += [unit.path] if code.kernels else []
    if not kernels:
        return ""
    code = pass_statics(DeviceCode(tuple(kernels), tuple(routines.values())), Device.CUDA)
    return print_listing(lower(tune(code, configuration), configuration), paths, configuration, quote, header)


def _judged(finding: Finding, configuration: Configuration) -> Finding:
    if finding.code is not Code.NONPORTABLE or configuration.profile.accepts_extensions:
        return finding
    return replace(
        finding, code=Code.INVALID_DIRECTIVE, notes=(*finding.notes, "this profile accepts no extensions")
    )


class _UnitGenerator:
    def __init__(self, unit: Unit, library: Library, configuration: Configuration) -> None:
        verify_unit(unit)
        self.findings = list(unit.findings)
        self._refusals = list(unit.refusals)
        self._library = library
        self._directives = list_directives(unit, library)
        self._unit = unit = replace(unit, sites=tuple(map(self._with_threads_lowered, unit.sites)))
        self._configuration = configuration
        self._clauses = {site.number: Clauses(site, unit.language, configuration) for site in unit.sites}
        self._minfo = Minfo(unit.language, configuration.profile)
        self._kernels: list[Kernel] = []
        self._routines: dict[str, Routine] = {}

    def _with_threads_lowered(self, site: Site) -> Site:
        if site.region is None or (
            site.directive.leaves and any(each.code.stops_build for each in self.findings)
        ):
            return replace(site, region=None)
        with self._reporting():
            check_nesting(site.region.body)
            return self._library.lower_threads(self._library.with_sequential_calls(site, self.findings))
        return replace(site, region=None)

    def schedule(self) -> tuple[DeviceCode, dict[int, SitePlan]]:
        unit = self._unit
        regions = self._region_facts()
        plans = {site.number: self._plan(site, regions.get(site.number)) for site in unit.sites}
        own = {routine.link_name for routine in unit.routines}
        routines = tuple(self._schedule(r, report=r.link_name in own) for r in self._routines.values())
        for routine in (self._library.routines[routine.link_name] for routine in unit.routines):
            if routine.directive and routine.link_name not in self._routines and not routine.findings:
                self._schedule(routine, report=True)
        return DeviceCode(tuple(self._kernels), routines), plans

    def generate(self, prints: bool) -> DeviceUnit:
        unit, (code, plans), source = self._unit, self.schedule(), ""
        accesses: tuple[AccessPoint, ...] = ()
        if prints and self._kernels and not any(finding.stops_build for finding in self.findings):
            with self._reporting():
                source, accesses = self._print(code, plans)
        plan = UnitPlan(
            unit.identity,
            unit.path,
            unit.language,
            plans,
            unit.initializers,
            accesses,
            directives=self._directives,
            refusals=tuple(dict.fromkeys(self._refusals)),
        )
        return DeviceUnit(plan, source, self._minfo.text(), tuple(self._minfo.decisions))

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """Keeps the finding of a step that is abandoned, so that the others are reported too."""
        try:
            yield
        except FindingError as error:
            self.findings.append(error.finding)

    def _region_facts(self) -> dict[int, RegionFacts]:
        regions: dict[int, RegionFacts] = {}
        inputs: dict[str, set[str]] = defaultdict(set)  # by procedure; complete only after the loop
        for site in self._unit.sites:
            if site.region is None:
                continue
            enclosing = site.enclosing if site.directive.traits.sees_data_constructs else ()
            around = [
                self._clauses[number] for number in (*enclosing, site.number) if number in self._clauses
            ]
            with self._reporting():
                accesses = Accesses(site.region.body, self._library.summaries)
                read, trusts_types = inputs[site.procedure], self._configuration.trusts_types
                facts = RegionFacts(site, site.region, visible_at(around), accesses, read, trusts_types)
                inputs[site.procedure].update(facts.inputs)
                regions[site.number] = facts
        return regions

    def _plan(self, site: Site, facts: RegionFacts | None) -> SitePlan:
        clauses = self._clauses[site.number]
        self.findings += clauses.findings()
        if facts is not None:
            routines, findings = self._library.reach(site, self._unit)
            self._routines |= {routine.link_name: routine for routine in routines if not routine.findings}
            self.findings += findings
            bodies = (facts.region.body, *(routine.body for routine in routines))
            refusals = list(refusals_in(bodies))
            self.findings += (_announced(each) for each in refusals if each.finding.code is Code.UNSUPPORTED)
            self._refusals += (refusal.finding for refusal in refusals)
            with self._reporting():
                region = plan_region(facts, clauses, self._library, self._configuration)
                self._kernels += region.kernels
                self.findings += region.findings
                self._minfo.region(region, set(facts.visible.clauses))
                return region.plan
        plan = clauses.plan()
        self._minfo.directive(plan)
        return plan

    def _schedule(self, routine: Routine, *, report: bool) -> Routine:
        with self._reporting():
            routine, outcome = schedule_routine(routine, self._library, self._configuration)
            self.findings += outcome.findings
            if report:
                self._minfo.routine(routine, self._library.level_of(routine.link_name), outcome)
        return routine

    def _print(self, code: DeviceCode, plans: dict[int, SitePlan]) -> tuple[str, tuple[AccessPoint, ...]]:
        """Also adds each kernel to its site's plan."""
        configuration = self._configuration
        code = verified(pass_statics(verified(code, "scheduling"), configuration.device), "pass_statics")
        accesses: tuple[AccessPoint, ...] = ()
        if configuration.checks:
            code, accesses = instrument(code, configuration)
            verified(code, "instrument")
        else:
            code = tune(code, configuration)
        lowered = lower(code, configuration)
        kernels = tuple(kernel for pair in lowered.kernels for kernel in pair if kernel)
        verified(DeviceCode(kernels, lowered.routines), "lower", is_lowered=True)
        source = print_source(lowered, self._unit.path, configuration)
        for kernel, launch in zip(code.kernels, source.plans, strict=True):
            plans[kernel.site] = replace(plans[kernel.site], kernels=(*plans[kernel.site].kernels, launch))
        return source.text, accesses
