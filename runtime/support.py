"""What a user's program is compiled and linked with. `building/library.py` makes those parts."""

from pathlib import Path

from ..model.frozen import frozen
from ..model.span import Language
from .instrumentation.flags import LINK_FLAGS

ROOT = Path(__file__).parent
INCLUDE_FOLDER = ROOT / "include"

# In the runtime's folder
RUNTIME_LIBRARY = "libacc_emulate.so"
LOADER = "loader.o"  # for every program and shared library; it has the runtime inside
PROGRAM_HOOKS = "program.o"

# In the modules' folder
FORTRAN_ARCHIVE = "libacc_emulate_fortran.a"
FALLBACK_MODULES = "fallback"  # searched last, since many programs have their own of these names

STAND_IN_ARCHIVE = "stand_in.a"  # in the folder of each of NVIDIA's libraries


@frozen
class Installation:
    """How a program that runs by itself starts its monitor."""

    interpreter: str
    monitor_module: str
    monitor_file: str
    release: str


class SupportError(Exception):
    """A compiler rejected our own sources; the message is its output."""


def include_folders(modules: Path | None = None) -> tuple[Path, ...]:
    return (INCLUDE_FOLDER,) if modules is None else (INCLUDE_FOLDER, modules)


def compile_flags(language: Language) -> tuple[str, ...]:
    """For host text. Calls keep their frames and stay apart, so a return address tells the user's line."""
    # addr2line 2.40 confuses the files of a DWARF 5 line table.
    flags = ["-gdwarf-4", "-g1", "-fno-optimize-sibling-calls", "-fno-crossjumping", "-fno-tree-tail-merge"]
    if language is Language.FORTRAN:
        flags.append("-fno-backtrace")  # libgfortran's signal handlers would replace the runtime's
    return tuple(flags)


def link_flags(runtime: Path, modules: Path | None, checks: bool, is_program: bool) -> tuple[str, ...]:
    """To follow the user's objects and libraries. `runtime` and `modules` are the folders."""
    return (
        # gfortran frees the storage of CUDA Fortran's variables as it does any other.
        *(() if modules is None else (str(modules / FORTRAN_ARCHIVE), "-Wl,--wrap=free,--wrap=realloc")),
        str(runtime / LOADER),
        *((str(runtime / PROGRAM_HOOKS),) if is_program else ()),
        *(LINK_FLAGS if checks else ()),
        "-rdynamic",
        *("-Xlinker", f"--version-script={ROOT / 'native' / 'start' / 'private_names.map'}"),
        *("-pthread", "-ldl", "-lm"),
    )


def kernel_link_flags(runtime: Path) -> tuple[str, ...]:
    """Kernels name the runtime as a library, which the dynamic loader then finds loaded already.

    They need nothing of libstdc++, which takes the linker a third of its time to read.
    """
    return (str(runtime / RUNTIME_LIBRARY), "-nodefaultlibs", "-lm", "-lc", "-lgcc")
