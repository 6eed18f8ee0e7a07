"""From a job's sources to a program that is ready to run."""

from collections.abc import Sequence
from pathlib import Path

from ...model.frozen import frozen
from ...model.plans.manifest import Configuration
from ..cache import key_of
from ..errors import BuildError, UsageError
from ..flags.refusals import check_flags
from ..workspace import Progress, Workspace
from .compiled_source import CompiledSource
from .device_build import build_device_code
from .device_code import DeviceCode
from .embedding import ObjectMetadata, choices_of, gather, lost_checks_warning, told_apart
from .inputs import check_inputs, check_sources, linked_program
from .linking import link_in_cache
from .vendor_libraries import with_missing_routines


@frozen
class Program:
    executable: Path
    configuration: Configuration
    device_code: DeviceCode
    folders: tuple[Path, ...]  # those that the names in its spans may be relative to
    warnings: str = ""  # the host compiler's


def no_progress(done: int, total: int) -> None:
    pass


def build(workspace: Workspace, progress: Progress = no_progress) -> Program:
    """Raises `BuildError` for faults of the host code; those of device code are in the result."""
    flags = workspace.flags
    if not flags.dialects:
        raise UsageError("`-noacc` leaves nothing to emulate")
    check_inputs(workspace)
    if linked := linked_program(workspace):
        if not (records := gather(linked, workspace)):
            raise UsageError(f"`{flags.linked_files[0]}` was not built by acc-fortran, acc-cc or acc-c++")
        return prepare(linked, records, workspace, progress=progress)
    objects = compile_sources(workspace, progress, is_final=True)
    executable = link_in_cache(objects, workspace)
    records = (
        gather(executable, workspace)
        if flags.links_prebuilt_code
        else tuple(each.metadata for each in objects)
    )
    warnings = "".join(compiled.warnings for compiled in objects) if flags.shows_warnings else ""
    return prepare(executable, records, workspace, warnings, progress)


def prepare(
    executable: Path,
    records: Sequence[ObjectMetadata],
    workspace: Workspace,
    warnings: str = "",
    progress: Progress = no_progress,
) -> Program:
    """Gives a linked program its device code."""
    warnings += lost_checks_warning(records) if workspace.configuration.checks else ""
    workspace = workspace.with_choices(choices_of(records))
    folders = tuple(dict.fromkeys([*(record.folder for record in records), workspace.folder]))
    device_code = build_device_code(told_apart(records), workspace, progress)
    return Program(executable, workspace.configuration, device_code, folders, warnings)


def compile_sources(
    workspace: Workspace, progress: Progress = no_progress, is_final: bool = False
) -> list[CompiledSource]:
    """`is_final` says that a program is linked next, so that its later steps can be begun meanwhile."""
    flags, cache = workspace.flags, workspace.cache
    if not flags.sources:
        check_flags(flags)
        return []
    check_sources(workspace)
    languages = sorted({source.language for source in flags.sources})
    settings = [
        (workspace.host_flags(each), workspace.macros(each), workspace.include_folders(each))
        for each in languages
    ]
    reading = (flags.sources, flags.fixed_form, flags.preprocess, sorted(flags.vendor))
    key = key_of(
        "objects", reading, settings, flags.choices, workspace.in_own_build, workspace.compiler_identity()
    )
    objects = cache.recall(key, list[CompiledSource])
    if objects is None:
        from .blame import with_macro_advice
        from .pipeline import compile_all  # loads the front ends, which a rerun does without

        try:
            objects = compile_all(workspace, progress, is_final)
        except BuildError as error:
            raise BuildError(*with_macro_advice(with_missing_routines(error.findings), workspace)) from None
        inputs = {path: digest for compiled in objects for path, digest in compiled.inputs.items()}
        cache.remember(key, objects, inputs, [folder for compiled in objects for folder in compiled.folders])
        cache.trim()
    check_flags(flags, objects)
    return objects
