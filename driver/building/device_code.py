"""A program's kernels and plans once they are built."""

from pathlib import Path

from ...model.frozen import frozen
from ...model.plans.device_program import Decision
from ...model.plans.manifest import ListedDirective
from ...model.reports.findings import Finding
from ...model.span import Language
from ..workspace import Workspace
from .processor import feature_names

KERNEL_SOURCE = "acc_emulate_kernels.cpp"  # no user's file has this name, so a backtrace can leave it out


@frozen
class DeviceCode:
    plans: Path  # with the kernels inside
    findings: tuple[Finding, ...]
    minfo: str
    decisions: tuple[Decision, ...]
    directives: dict[int, tuple[ListedDirective, ...]]  # by unit

    @property
    def errors(self) -> tuple[Finding, ...]:
        """If there are any, the plans have no kernels."""
        return tuple(finding for finding in self.findings if finding.stops_build)


def kernel_compiler_identity(workspace: Workspace) -> object:
    return workspace.toolchain.identity(Language.CPP), feature_names()
