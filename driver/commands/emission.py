"""The text that we generate for a program, without running it."""

import re
from dataclasses import replace
from pathlib import Path

from ...model.codec import decode
from ...model.frozen import frozen
from ...model.ir.unit import Unit
from ...model.plans.manifest import Configuration, Device
from ...model.reports.findings import Code, Finding
from ...model.span import Span
from ..building.build import compile_sources
from ..building.inputs import check_inputs, check_sources
from ..errors import BuildError, UsageError, our_fault
from ..flags.parsing import Flags
from ..rendering.source_text import SourceText
from ..running.execution import kept_findings
from ..workspace import Workspace, one_of

TARGETS = ("cuda", "ptx", "cpu", "host")


@frozen
class Emitted:
    text: str = ""  # empty if the findings stop the build
    minfo: str = ""
    findings: tuple[Finding, ...] = ()


def can_emit_ptx() -> bool:
    from ...runtime import nvrtc

    return nvrtc.available()


def emit_text(workspace: Workspace, what: str, header: Path | None = None) -> Emitted:
    """With a `header`, CUDA's support code is written there and included, and not part of the text."""
    one_of(what, TARGETS, "kind of output")
    if header and what != "cuda":
        raise UsageError("`--header` goes with `--what cuda`")
    if what == "ptx" and not can_emit_ptx():
        raise UsageError("PTX needs NVRTC; install `acc-emulate[cuda12]` or `acc-emulate[cuda13]`")
    check_inputs(workspace)
    if not workspace.flags.sources:
        raise UsageError("no source files were given")
    try:
        emitted = _host_text(workspace) if what == "host" else _device_text(workspace, what, header)
    except BuildError as error:
        emitted = Emitted(findings=error.findings)
    return replace(
        emitted, findings=kept_findings(emitted.findings, workspace, SourceText([workspace.folder]))
    )


def _host_text(workspace: Workspace) -> Emitted:
    from ..building.pipeline import translate_all

    check_sources(workspace)
    translations = translate_all(workspace)
    text = "".join(each.host_text.read_text(errors="replace") for each in translations)
    return Emitted(text, findings=tuple(fault for each in translations for fault in each.faults))


def _device_text(workspace: Workspace, what: str, header: Path | None) -> Emitted:
    from ..building.generation import generate_program, minfo_of

    if what == "cpu":
        configuration = replace(workspace.configuration, device=Device.CPU)
    else:
        configuration = replace(workspace.configuration, device=Device.CUDA, checks=False)
    objects = compile_sources(workspace)
    program = generate_program((each.metadata.unit for each in objects), configuration, workspace.cache)
    if any(finding.stops_build for finding in program.findings):
        return Emitted("", minfo_of(program), program.findings)
    units = [unit for unit in program.units if unit.source]
    if what == "cuda" and units:
        encoded = dict.fromkeys(each.metadata.unit for each in objects if each.metadata.unit)
        text = _listing([decode(data, Unit) for data in encoded], configuration, workspace, header)
        return Emitted(text, minfo_of(program), program.findings)
    if what != "ptx":
        return Emitted("\n".join(unit.source for unit in units), minfo_of(program), program.findings)
    architecture, remarks = _architecture(workspace.flags)
    texts = [_ptx(unit.source, unit.plan.path, configuration, architecture) for unit in units]
    return Emitted("\n".join(texts), minfo_of(program), (*program.findings, *remarks))


def _listing(
    units: list[Unit], configuration: Configuration, workspace: Workspace, header: Path | None
) -> str:
    from ...codegen.generate import cuda_listing
    from ...codegen.printing.source import print_header
    from ..building.generation import as_required

    if header:
        _write_header(header, print_header(configuration))
    return cuda_listing(
        units,
        as_required(configuration, units),
        SourceText([workspace.folder]).statement,
        header.name if header else None,
    )


def _write_header(path: Path, text: str) -> None:
    if not re.fullmatch(r"[\w .+-]+", path.name):
        raise UsageError(f"an `#include` cannot name `{path.name}`; use letters, digits, `.`, `_` and `-`")
    try:
        if path.exists() and path.read_bytes().partition(b"\n")[0] not in (
            b"",
            text.partition("\n")[0].encode(),
        ):
            raise UsageError(
                f"`{path}` is not a header that `emit` wrote; choose another name for `--header`"
            )
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise UsageError(f"cannot write `{path}`: {error.strerror}") from None


def _architecture(flags: Flags) -> tuple[int, list[Finding]]:
    """The oldest that `-gpu` names, since later cards load its PTX too."""
    from ...runtime import nvrtc

    named = [nvrtc.oldest_architecture() if each is None else each for each in flags.architectures]
    chosen = min(
        (each for each in named if each >= nvrtc.OLDEST_ARCHITECTURE), default=nvrtc.DEFAULT_ARCHITECTURE
    )
    if min(named, default=chosen) == chosen:
        return chosen, []
    message = f"`cc{min(named)}` is older than Pascal, which kernels need, so this PTX is for `cc{chosen}`"
    return chosen, [Finding(Code.NONPORTABLE, message, Span(flags.sources[0].name, 0))]


def _ptx(source: str, path: str, configuration: Configuration, architecture: int) -> str:
    from ...runtime import nvrtc

    try:
        return nvrtc.to_ptx(source, configuration, architecture)
    except nvrtc.UnsupportedCard as error:
        raise UsageError(str(error)) from None
    except nvrtc.NvrtcError as error:
        raise BuildError(our_fault("compiling CUDA", Span(path, 0), str(error))) from None
