"""Objects and libraries to a program or a shared library."""

import re
import subprocess
from collections.abc import Collection, Sequence
from pathlib import Path

from ...model.native.host_checks import ALL_CODE_IS_CHECKED
from ...model.span import Language
from ...runtime import support
from ...runtime.building import openmp
from ...runtime.instrumentation.flags import MARK
from ..cache import key_of
from ..errors import BuildError
from ..flags.parsing import Goal
from ..flags.tables import REACHING_THE_LINKER, SYSTEM_LIBRARIES
from ..workspace import Workspace
from .assembly import assemble_in_cache
from .compiled_source import CompiledSource
from .compiler_messages import link_errors
from .vendor_libraries import stand_in_flags, stand_in_identity, with_missing_routines

_EXECUTABLE = "a.out"
_UNDEFINED = re.compile(r"undefined (?:reference to .|symbol: )(\w+)")


def link_command(
    workspace: Workspace, objects: Sequence[CompiledSource], others: Collection[Language] = ()
) -> list[str]:
    """All but the output's name. `others` are the languages of whatever is linked besides `objects`."""
    flags, runtime = workspace.flags, workspace.support.runtime()
    languages = {Language.C, *others, *(compiled.language for compiled in objects)}
    leader = next(each for each in (Language.FORTRAN, Language.CPP, Language.C) if each in languages)
    files = {compiled.metadata.name: str(compiled.file) for compiled in objects}
    files |= {each.name: str(assemble_in_cache(each, workspace)) for each in flags.assemblies}
    line = [word if isinstance(word, str) else files[word.name] for word in flags.link_line]
    modules = workspace.support.modules() if leader is Language.FORTRAN or "-lgfortran" in line else None
    is_program = flags.goal is not Goal.SHARED_LIBRARY
    return [
        *workspace.toolchain.compiler(leader),
        *filter(REACHING_THE_LINKER.fullmatch, flags.host[leader]),
        *line,
        *support.link_flags(runtime, modules, workspace.configuration.checks, is_program),
        *(
            [f"-Wl,--defsym={ALL_CODE_IS_CHECKED}=_start"]
            if is_program and _is_all_checked(workspace, objects)
            else ()
        ),
        *(openmp.link_flags() if "-fopenmp" in flags.host[leader] else ()),
        # The vendor links OpenMP's library unasked, and programs time themselves with `omp_get_wtime`.
        "-Wl,--push-state,--as-needed,-lgomp,--pop-state",
        *(["-lstdc++"] if leader is Language.FORTRAN and Language.CPP in languages else []),
    ]


def _is_all_checked(workspace: Workspace, objects: Sequence[CompiledSource]) -> bool:
    """Whether every store of the program, and of all but the system's libraries, can be seen."""
    flags = workspace.flags

    def is_checked(word: str) -> bool:
        file = workspace.folder / word
        return word in flags.linked_files and file.suffix == ".o" and MARK.encode() in file.read_bytes()

    if not workspace.configuration.checks or flags.assemblies:
        return False
    return all(MARK.encode() in compiled.file.read_bytes() for compiled in objects) and all(
        word in SYSTEM_LIBRARIES or is_checked(word) for word in flags.link_line if isinstance(word, str)
    )


def link(command: Sequence[str], output: Path, workspace: Workspace) -> subprocess.CompletedProcess[str]:
    """A first try shows which of NVIDIA's libraries are called, so that only those are built and linked."""
    toolchain, folder = workspace.toolchain, workspace.folder
    result = toolchain.execute([*command, "-o", output], folder)
    undefined = _UNDEFINED.findall(result.stderr)
    if workspace.flags.goal is Goal.SHARED_LIBRARY and not result.returncode:
        undefined = toolchain.execute(
            [toolchain.tool("nm"), "--dynamic", "--undefined-only", output], folder
        ).stdout.split()
    if stand_ins := stand_in_flags(undefined, workspace):
        result = toolchain.execute([*command, *stand_ins, "-o", output], folder)
    if result.returncode:
        inputs = [*(source.name for source in workspace.flags.sources), *workspace.flags.linked_files]
        raise BuildError(*with_missing_routines(link_errors(result.stderr, inputs)))
    return result


def link_in_cache(objects: Sequence[CompiledSource], workspace: Workspace) -> Path:
    if workspace.flags.links_prebuilt_code:
        return _link_afresh(objects, workspace)
    command = link_command(workspace, objects)
    key = key_of(command, workspace.compiler_identity(), stand_in_identity())
    home = workspace.cache.folder(
        "programs", key, lambda folder: link(command, folder / _EXECUTABLE, workspace)
    )
    return home / _EXECUTABLE


def _link_afresh(objects: Sequence[CompiledSource], workspace: Workspace) -> Path:
    """We cannot tell which files `-l` will find, nor the languages in them, so this is never skipped."""
    folders = workspace.flags.library_folders
    command = link_command(
        workspace, objects, list(filter(workspace.toolchain.has, Language)) if folders else ()
    )
    for folder in folders:  # the program runs at once, so it should find what the linker did
        command += ["-Xlinker", "-rpath", "-Xlinker", str(workspace.folder / folder)]
    with workspace.cache.scratch() as scratch:
        link(command, scratch / _EXECUTABLE, workspace)
        return workspace.cache.keep("programs", [scratch / _EXECUTABLE]) / _EXECUTABLE
