"""Compiling device code, and writing the plans file that holds it."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, as_completed
from dataclasses import replace
from pathlib import Path

from ...codegen.cpu_flags import cpu_flags
from ...codegen.printing.pieces import pieces_of
from ...codegen.tables.units import settings_of, unit_tables
from ...model.codec import encode
from ...model.native.layout import pack
from ...model.native.notes import PlanNotes
from ...model.native.plans import Plans
from ...model.plans.device_program import DeviceProgram, DeviceUnit
from ...model.plans.manifest import Configuration, Device, Manifest
from ...model.profiles import DEFAULT_PROFILE, load_profile
from ...model.reports.findings import Severity
from ...model.span import Language, Span
from ...runtime.support import kernel_link_flags
from ..cache import key_of, key_of_bytes
from ..errors import BuildError, our_fault
from ..toolchain.compilers import relative_debug_paths
from ..workspace import Progress, Workspace
from .device_code import KERNEL_SOURCE, DeviceCode, kernel_compiler_identity
from .embedding import ObjectMetadata, choices_of, lost_checks_warning
from .generation import generate_program, minfo_of
from .processor import features

_PLANS, _LIBRARY, _OBJECT = "plans", "kernels.so", "kernels.o"


def build_kernels(records: Sequence[ObjectMetadata], workspace: Workspace, progress: Progress) -> DeviceCode:
    program, code = compile_kernels(records, workspace, progress)
    packed = pack(_plans(program, code, records, workspace.configuration))
    home = workspace.cache.folder(
        "plans", key_of_bytes(packed), lambda folder: (folder / _PLANS).write_bytes(packed)
    )
    decisions = tuple(decision for unit in program.units for decision in unit.decisions)
    directives = {unit.plan.identity: unit.plan.directives for unit in program.units}
    return DeviceCode(home / _PLANS, program.findings, minfo_of(program), decisions, directives)


def compile_kernels(
    records: Sequence[ObjectMetadata], workspace: Workspace, progress: Progress
) -> tuple[DeviceProgram, dict[int, bytes] | None]:
    """With each unit's code, if the build can go on. One is compiled while the next is generated."""
    cache, configuration = workspace.cache, workspace.configuration
    compilers = ThreadPoolExecutor(workspace.parallelism)
    debugged = {record.name for record in records if record.is_for_debugger}
    count = sum(bool(each.unit) for each in records)
    steps: dict[int, Future[bytes]] = {}

    def advance() -> None:
        progress(sum(step.done() for step in steps.values()), count)

    def start_compiling(unit: DeviceUnit) -> None:
        advance()
        flags = cpu_flags(configuration, is_for_debugger=unit.plan.path in debugged)
        steps[unit.plan.identity] = _start_code(unit, flags, count == 1, compilers, workspace)

    try:
        program = generate_program((each.unit for each in records), configuration, cache, start_compiling)
        is_complete = not any(finding.stops_build for finding in program.findings)
        for _ in as_completed(steps.values() if is_complete else ()):
            advance()
        return program, {identity: step.result() for identity, step in steps.items()} if is_complete else None
    finally:
        compilers.shutdown(cancel_futures=True)


def _plans(
    program: DeviceProgram,
    code: Mapping[int, bytes] | None,
    records: Sequence[ObjectMetadata],
    asked: Configuration,
) -> Plans:
    configuration = replace(asked, memory=program.memory)
    plans = {unit.plan.identity: unit.plan for unit in program.units}  # in link order
    made = {} if code is None else {key: unit_tables(plans[key], code[key], configuration) for key in plans}
    notes = PlanNotes(
        Manifest(configuration, plans),
        {identity: variables for identity, (_, variables) in made.items()},
        program.findings,
        tuple(dict.fromkeys(str(record.folder) for record in records)),
        tuple(record.names for record in records if record.names),
    )
    unconfigured = Configuration(load_profile(DEFAULT_PROFILE), **choices_of(records))
    return Plans(
        settings_of(configuration),
        tuple(tables for tables, _ in made.values()),
        is_complete=code is not None,
        is_usable=code is not None and asked == unconfigured and not lost_checks_warning(records),
        has_findings=any(finding.severity is Severity.ERROR for finding in program.findings),
        processor=features() if configuration.device is Device.CPU and not configuration.checks else (),
        own_units=tuple(plans),
        notes=encode(notes),
    )


def _start_code(
    unit: DeviceUnit, flags: Sequence[str], is_alone: bool, compilers: Executor, workspace: Workspace
) -> Future[bytes]:
    if not unit.source or workspace.configuration.device is Device.CUDA:
        return compilers.submit(unit.source.encode, errors="replace")
    pieces = pieces_of(unit.source, is_alone)
    whole, pieces = (unit.source, []) if len(pieces) == 1 else ("", pieces)
    objects = [compilers.submit(_compiled, unit, piece, flags, _OBJECT, workspace) for piece in pieces]

    def library() -> bytes:
        # These were submitted first, and so have been started.
        inputs = [str(each.result()) for each in objects]
        return _compiled(unit, whole, [*flags, *inputs], _LIBRARY, workspace).read_bytes()

    return compilers.submit(library)


def _compiled(unit: DeviceUnit, text: str, flags: Sequence[str], output: str, workspace: Workspace) -> Path:
    source = text.encode(errors="replace")

    def compile(folder: Path) -> None:
        (folder / KERNEL_SOURCE).write_bytes(source)
        ending = ["-c"] if output == _OBJECT else kernel_link_flags(workspace.support.runtime())
        _compile(unit, [*[KERNEL_SOURCE] * bool(source), *flags, *ending, "-o", output], folder, workspace)

    key = key_of(KERNEL_SOURCE, source, flags, output, kernel_compiler_identity(workspace))
    return workspace.cache.folder("kernels", key, compile) / output


def _compile(unit: DeviceUnit, flags: Sequence[str], folder: Path, workspace: Workspace) -> None:
    toolchain = workspace.toolchain
    command = [*toolchain.compiler(Language.CPP), *flags, relative_debug_paths(folder)]
    result = toolchain.execute(command, folder)
    if result.returncode:
        toolchain.version(Language.CPP)
        errors = [line for line in result.stderr.splitlines() if "error" in line or "undefined" in line]
        detail = "\n".join([*errors[:5], "`acc-emulate emit --what cpu` prints their source"])
        raise BuildError(our_fault("compiling kernels", Span(unit.plan.path, 0), detail))
