"""The part of a plans file that only the diagnosis reads."""

from ..frozen import frozen
from ..ir.operands import HostVariable
from ..plans.manifest import Manifest
from ..reports.findings import Finding


@frozen
class PlanNotes:
    manifest: Manifest
    variables: dict[int, tuple[HostVariable, ...]]  # by unit, as `VariablePlan.number` counts them
    findings: tuple[Finding, ...]  # the build's
    folders: tuple[str, ...]  # those that the names in spans may be relative to
    names: tuple[bytes, ...] = ()  # for each source, what `pack_names` made
