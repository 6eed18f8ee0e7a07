"""Builds the native runtime and the Fortran modules. Each step is kept under all that went into it."""

import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ...model.frozen import frozen
from ..libraries.modules import module_text
from ..support import (
    FALLBACK_MODULES,
    FORTRAN_ARCHIVE,
    INCLUDE_FOLDER,
    LOADER,
    PROGRAM_HOOKS,
    ROOT,
    RUNTIME_LIBRARY,
    Installation,
    SupportError,
)
from . import declarations, entry_points
from .fortran_modules import fortran_files
from .trampolines import trampolines

# Given what a folder is made from, and a function that fills it, gives the folder.
Store = Callable[[object, Callable[[Path], object]], Path]

_NATIVE = ROOT / "native"
_START = _NATIVE / "start"  # goes into programs, and not into the library
_C_FLAGS = (
    *("-std=gnu11", "-D_GNU_SOURCE", "-O2", "-fPIC", "-pipe", "-pthread", "-fvisibility=hidden"),
    *("-fno-strict-aliasing", "-fno-omit-frame-pointer", "-U_FORTIFY_SOURCE"),
)
# Only these are on the path of a directive or an access. The rest compiles in half the time with less care.
_HOT_FOLDERS = frozenset({"base", "checks", "data", "devices", "entry", "executor"})
WARNINGS = ("-Wall", "-Wextra", "-Werror", "-Wno-missing-field-initializers")
_OFTEN_THE_USERS = ("nvtx", "curand_device", "openacc_curand", "dfport", "dflib")
_OBJECT, _INSTALLATION = "object.o", "installation.h"
# Programs need no stand-ins for these: kernels and the loader find them in the library itself.
_INTERNAL = re.compile(r"acc_check_.*|acc_emulate_(add_images|alert_tables)|_init|_fini")


@frozen
class Builder:
    compiler: Sequence[str]
    store: Store
    is_strict: bool = False  # a warning stops the build; never for users, whose compiler may be newer

    def runtime(self, installation: Installation) -> Path:
        """A folder with the library, and the objects that programs are linked with."""
        generated = declarations.files() | entry_points.files()
        folders = [self.written(generated), self.written({_INSTALLATION: _describe(installation)})]
        headers = contents([*_NATIVE.rglob("*.h"), *INCLUDE_FOLDER.rglob("*.h")])
        groups: dict[Path, list[Path]] = {}
        for source in sorted([*_NATIVE.rglob("*.c"), *folders[0].glob("*.c")]):
            groups.setdefault(source if source.parent == _START else source.parent, []).append(source)
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            steps = {
                group: pool.submit(self._compile, groups[group], headers, *folders)
                for group in sorted(groups, key=lambda group: -sum(map(os.path.getsize, groups[group])))
            }
        objects = {group: steps[group].result() for group in groups}
        return self.store(list(objects.values()), lambda folder: self._link(objects, folder))

    def modules(self) -> Path:
        """A folder with the Fortran modules and include files, and their code as an archive."""
        generated, written = (
            fortran_files(),
            [*INCLUDE_FOLDER.glob("*.f90"), *sorted((ROOT / "fortran").glob("*.[fF]90"))],
        )
        libraries = self._library_modules()

        def build(folder: Path) -> None:
            _write(generated, folder)
            sources = [folder / "openacc.f90", folder / "cudadevice.f90", *written]
            self._run(["-O2", "-fPIC", "-c", *sources], folder)
            unix = re.findall(r" unix_(\w+)\(", (ROOT / "fortran" / "portability.f90").read_text())
            renames = (f"--redefine-sym=unix_{name}_={name}_" for name in unix)
            run(
                ["objcopy", *renames, *(f"--weaken-symbol={name}_" for name in unix), "portability.o"], folder
            )
            objects = [*(f"{source.stem}.o" for source in sources), str(libraries / _OBJECT)]
            run(["ar", "rcs", FORTRAN_ARCHIVE, *objects], folder)
            shutil.copytree(
                libraries, folder / FALLBACK_MODULES, ignore=shutil.ignore_patterns("*.o", "*.f90")
            )
            for name in _OFTEN_THE_USERS:
                (folder / f"{name}.mod").rename(folder / FALLBACK_MODULES / f"{name}.mod")

        return self.store((generated, contents(written), libraries), build)

    def _library_modules(self) -> Path:
        text = module_text()

        def build(folder: Path) -> None:
            _write({"libraries.f90": text}, folder)
            self._run(["-fPIC", "-ffree-line-length-none", "-c", "libraries.f90", "-o", _OBJECT], folder)

        return self.store(text, build)

    def written(self, files: Mapping[str, str]) -> Path:
        return self.store(files, lambda folder: _write(files, folder))

    def _compile(self, sources: Sequence[Path], headers: str, generated: Path, installation: Path) -> Path:
        """To one object. An upgrade compiles again only the few sources that name the installation."""
        texts = [source.read_bytes() for source in sources]
        is_hot = any(sources[0].is_relative_to(_NATIVE / name) for name in _HOT_FOLDERS)
        flags = [*_C_FLAGS, *(() if is_hot else ("-O1",)), *(WARNINGS if self.is_strict else ("-w",))]
        made = [generated, *([installation] * any(_INSTALLATION.encode() in text for text in texts))]
        includes = [f"-I{folder}" for folder in (_NATIVE, INCLUDE_FOLDER, *made)]
        command = [*flags, *includes, "-nostdlib", "-r", *sources, "-o", _OBJECT]
        return self.store((texts, headers, flags, made), lambda folder: self._run(command, folder)) / _OBJECT

    def _link(self, objects: Mapping[Path, Path], folder: Path) -> None:
        start = {source.name: each for source, each in objects.items() if source.parent == _START}
        parts = [each for each in objects.values() if each not in start.values()]
        options = ["-shared", "-pthread", f"-Wl,-soname,{RUNTIME_LIBRARY},-Bsymbolic,-z,defs,-z,nodelete"]
        self._run([*options, *parts, "-o", RUNTIME_LIBRARY, "-ldl", "-lm"], folder)
        symbols = run(["nm", "--dynamic", "--defined-only", "--portability", RUNTIME_LIBRARY], folder)
        functions = [words[0] for words in map(str.split, symbols.splitlines()) if words[1] == "T"]
        names = [name for name in functions if not _INTERNAL.fullmatch(name)]
        _write({"trampolines.s": trampolines(names, RUNTIME_LIBRARY)}, folder)
        self._run(["-nostdlib", "-r", start["loader.c"], "trampolines.s", "-o", LOADER], folder)
        (folder / PROGRAM_HOOKS).write_bytes(start["program.c"].read_bytes())

    def _run(self, arguments: Sequence[str | Path], folder: Path) -> None:
        run([*self.compiler, *arguments], folder)


def _describe(installation: Installation) -> str:
    values = {
        "INTERPRETER": installation.interpreter,
        "MONITOR_MODULE": installation.monitor_module,
        "MONITOR_FILE": installation.monitor_file,
        "RELEASE": installation.release,
        "IMAGE_NOTE": "acc-emulate",
        "RUNTIME_LIBRARY": RUNTIME_LIBRARY,
    }
    return "".join(f"#define {name} {declarations.c_string(value)}\n" for name, value in values.items())


def contents(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()


def _write(files: Mapping[str, str], folder: Path) -> None:
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")


def run(command: Sequence[str | Path], folder: Path) -> str:
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if result.returncode:
        raise SupportError(result.stderr)
    return result.stdout
