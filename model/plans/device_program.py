"""What code generation makes of a program's units."""

from ..frozen import frozen
from ..reports.findings import Finding
from ..span import Span
from .manifest import Memory, UnitPlan


@frozen
class Decision:
    """How one loop was scheduled, for explaining why two profiles disagree."""

    span: Span
    schedule: str


@frozen
class DeviceUnit:
    plan: UnitPlan
    source: str  # self-contained CUDA or C++, with every routine that it calls; empty without kernels
    minfo: str
    decisions: tuple[Decision, ...] = ()


@frozen
class DeviceProgram:
    units: tuple[DeviceUnit, ...]
    findings: tuple[Finding, ...]  # the units' own and code generation's
    memory: Memory  # which the source may have required
