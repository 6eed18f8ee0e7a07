"""What a user's program is compiled and linked with: our headers, Fortran modules and the shim."""

import hashlib
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from ..model.manifest import Configuration, Memory
from ..model.span import Language
from .checkers import flags as checker_flags

ROOT = Path(__file__).parent
INCLUDE_FOLDER = ROOT / "include"
SHIM = "libacc_emulate.so"
FALLBACK_MODULES = "fallback"  # searched last, since many programs have their own of these names
SUPERVISOR = "acc_emulate.cli.supervise"  # a bare `./app` becomes `python -P -m SUPERVISOR app arguments…`

_SOURCE_PATTERNS = (
    "native/**/*.[ch]",
    "native/*.map",
    "fortran/*",
    "include/*",
    "api/signatures.py",
    "api/bindings.py",
)


class SupportError(Exception):
    """A compiler rejected our own sources; the message is its output."""


def digest() -> str:
    """Changes whenever `build_shim` or `build_modules` would give something else for the same compiler."""
    state = hashlib.sha256(os.fsencode(sys.executable))
    for path in (ROOT / "support.py", *_sources(*_SOURCE_PATTERNS)):
        state.update(path.read_bytes())
    return state.hexdigest()[:16]


def build_shim(folder: Path, c_compiler: Sequence[str]) -> None:
    """Write the shared library into an existing folder, which may be renamed afterwards."""
    from .api.bindings import entry_points

    generated = folder / "entry_points.c"
    generated.write_text(entry_points(sys.executable, SUPERVISOR))
    sources = [generated, *_sources("native/**/*.c", "fortran/*.c")]
    options = ["-O2", "-fPIC", "-shared", "-pthread", "-D_GNU_SOURCE", "-fno-semantic-interposition"]
    includes = [f"-I{ROOT / 'native'}", f"-I{INCLUDE_FOLDER}"]
    output = ["-o", SHIM, f"-Wl,-soname,{SHIM}", "-ldl", "-lm"]
    _run([*c_compiler, *options, *includes, *map(str, sources), *output], folder)


def build_modules(folder: Path, fortran_compiler: Sequence[str]) -> None:
    """Write the Fortran modules and include files into an existing folder, and their code as an archive."""
    from .api.bindings import fortran_files

    for name, text in fortran_files().items():
        (folder / name).write_text(text)
    sources = [folder / "openacc.f90", *_sources("fortran/*.[fF]90")]
    _run([*fortran_compiler, "-O2", "-fPIC", "-c", *map(str, sources)], folder)
    _run(["ar", "rcs", "libacc_emulate_fortran.a", *(f"{source.stem}.o" for source in sources)], folder)
    (folder / FALLBACK_MODULES).mkdir()
    (folder / "nvtx.mod").rename(folder / FALLBACK_MODULES / "nvtx.mod")


def include_folders(modules: Path | None = None) -> tuple[Path, ...]:
    return (INCLUDE_FOLDER,) if modules is None else (INCLUDE_FOLDER, modules)


def compile_flags(language: Language, checks: bool) -> tuple[str, ...]:
    """For host text. Calls keep their frames, so that a return address tells the user's line."""
    # addr2line 2.40 confuses the files of a DWARF 5 line table.
    flags = ["-gdwarf-4", "-g1", "-fno-optimize-sibling-calls"]
    if language is Language.FORTRAN:
        flags.append("-fno-backtrace")  # libgfortran's signal handlers would replace the shim's
    return (*flags, *(checker_flags.compile_flags(language) if checks else ()))


def link_flags(shim: Path, modules: Path | None, checks: bool) -> tuple[str, ...]:
    """To follow the user's objects, and precede any MPI library. `shim` and `modules` are the folders."""
    return (
        *(() if modules is None else (str(modules / "libacc_emulate_fortran.a"),)),
        *(checker_flags.link_flags() if checks else ()),
        "-rdynamic",
        *("-Xlinker", f"--version-script={ROOT / 'native' / 'private_names.map'}"),
        "-Wl,--push-state,--no-as-needed",
        str(shim / SHIM),
        "-Wl,--pop-state",
        *("-Xlinker", "-rpath", "-Xlinker", str(shim)),
        "-lm",
    )


def environment(configuration: Configuration) -> dict[str, str]:
    """What the program needs beside the variables of `model.channel`."""
    variables = {"GFORTRAN_UNBUFFERED_PRECONNECTED": "y"}
    if configuration.memory is not Memory.SEPARATE:
        variables["ACC_EMULATE_SHARED_HEAP"] = "1"
    return variables


def _sources(*patterns: str) -> list[Path]:
    return [path for pattern in patterns for path in sorted(ROOT.glob(pattern)) if path.is_file()]


def _run(command: Sequence[str], folder: Path) -> None:
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if result.returncode:
        raise SupportError(result.stderr)
