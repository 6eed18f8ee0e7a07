"""Generating device code one unit at a time, so that an edit costs only the units that it affects."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from ...model.codec import decode, encode, texts_in
from ...model.directives.words import Construct
from ...model.ir.unit import Unit
from ...model.plans.device_program import DeviceProgram, DeviceUnit
from ...model.plans.manifest import Configuration, Device, Memory
from ...model.reports.findings import Finding, FindingError
from ...model.span import Span
from ..cache import Cache, key_of, key_of_bytes
from ..errors import BuildError, internal_fault
from ..processes.workers import allow_deep_recursion
from ..release import fingerprint
from .translation import too_deep

_KEPT_UNITS = 512  # decoded, since one command may generate for its sources and again for its link


def load_generator(device: Device) -> None:
    """This takes as long as translating a small file, so it is best done meanwhile."""
    from ...codegen import generate  # noqa: F401
    from ...codegen.printing.source import load_templates

    load_templates(device)


def generate_program(
    encoded: Iterable[bytes],
    configuration: Configuration,
    cache: Cache,
    when_generated: Callable[[DeviceUnit], object] = lambda unit: None,
    prints: bool = True,
) -> DeviceProgram:
    """`when_generated` gets the largest units first, for as long as none has stopped the build."""
    allow_deep_recursion()
    units: dict[bytes, Unit] = {data: _decoded_unit(data) for data in encoded if data}
    configuration = as_required(configuration, units.values())
    influences = _Influences(units)
    parts: dict[bytes, DeviceProgram] = {}
    is_sound = prints and (len(units) < 2 or _links(list(units.values()), configuration))
    for data in sorted(units, key=len, reverse=True):
        linked = influences.on(data)
        digests = [key_of_bytes(each) for each in (data, *linked)]
        context = key_of(digests, configuration, fingerprint("model", "codegen", "driver"))
        key = key_of(context, is_sound)
        printed = None if prints else cache.recall(key_of(context, True), bytes)
        if known := printed or cache.recall(key, bytes):
            part = _decoded_part(known)
        else:
            part = _generate(units[data], [units[each] for each in linked], configuration, is_sound)
            cache.remember(key, encode(part), {}, ())
        parts[data] = part
        is_sound = is_sound and not any(finding.stops_build for finding in part.findings)
        if is_sound:
            when_generated(part.units[0])
    findings = _distinct(finding for data in units for finding in parts[data].findings)
    return DeviceProgram(tuple(parts[data].units[0] for data in units), findings, configuration.memory)


@lru_cache(maxsize=_KEPT_UNITS)
def _decoded_unit(data: bytes) -> Unit:
    return decode(data, Unit)


@lru_cache(maxsize=_KEPT_UNITS)
def _decoded_part(data: bytes) -> DeviceProgram:
    return decode(data, DeviceProgram)


def as_required(configuration: Configuration, units: Collection[Unit]) -> Configuration:
    """One `requires unified_shared_memory` holds for the whole program, and so does one pun on types."""
    if any(unit.needs_unified_memory for unit in units):
        configuration = replace(configuration, memory=Memory.UNIFIED)
    return (
        replace(configuration, trusts_types=False)
        if any(unit.puns_types for unit in units)
        else configuration
    )


class _Influences:
    """Which units have a say in another's device code."""

    def __init__(self, units: Mapping[bytes, Unit]) -> None:
        self._units = units
        homes: dict[str, set[bytes]] = defaultdict(set)
        for data, unit in units.items():
            for routine in unit.routines:
                homes[routine.link_name].add(data)
        self._named = {
            data: {home for name in texts_in(data) & homes.keys() for home in homes[name]} if homes else set()
            for data in units
        }
        self._for_routines = {data for data, unit in units.items() if _affects_all_routines(unit)}

    def on(self, data: bytes) -> list[bytes]:
        """Itself, those whose routines it names, and so on, in link order."""
        found: set[bytes] = set()
        news = {data}
        while news:
            found |= news
            named = {home for each in news for home in self._named[each]}
            news = (named | self._for_routines if named else named) - found
        return [each for each in self._units if each in found]


def _links(units: Sequence[Unit], configuration: Configuration) -> bool:
    from ...codegen.generate import links

    return links(units, configuration)


def _affects_all_routines(unit: Unit) -> bool:
    """They may call its types' procedures, or use the static data that it declares."""
    return bool(unit.extensions) or any(site.directive.construct is Construct.DECLARE for site in unit.sites)


def _generate(unit: Unit, units: Sequence[Unit], configuration: Configuration, prints: bool) -> DeviceProgram:
    from ...codegen.generate import generate  # a program without directives is spared this

    try:
        return generate(units, configuration, unit, prints)
    except FindingError as error:
        raise BuildError(error.finding) from None
    except RecursionError:
        raise BuildError(too_deep(Span(unit.path, 0))) from None
    except Exception as error:
        raise BuildError(internal_fault(error, "generating device code", Span(unit.path, 0))) from None


def _distinct(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Several units may reach one routine, each by its own chain of calls."""
    firsts: dict[Finding, Finding] = {}
    for finding in findings:
        firsts.setdefault(replace(finding, related=(), notes=()), finding)
    return tuple(firsts.values())


def minfo_of(program: DeviceProgram) -> str:
    """As the vendor does, names the files only when there are several."""
    reports = [(unit.plan.path, unit.minfo.rstrip("\n")) for unit in program.units if unit.minfo]
    return "".join(f"{path}:\n{text}\n" if len(reports) > 1 else f"{text}\n" for path, text in reports)
