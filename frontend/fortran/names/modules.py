"""Finds the modules that a file uses: its own, those with a summary, and those that gfortran alone built."""

import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from ....model.ir.unit import SourceOptions
from ....model.span import Span
from ..reading.lines import read_source
from ..reading.scanner import scan_statements
from ..reading.statements import statement_at
from ..reading.units import ProgramUnit, read_units
from .declarations import read_declarations
from .dialect import Dialect
from .gfortran_modules import read_gfortran_module
from .intrinsic_modules import DEVICE_RANDOM, INTRINSIC_MODULES
from .scopes import Declarations, Scope
from .summaries import KEPT_SUMMARIES, SUFFIX, Summary, is_stale, read_summary


class ModuleLibrary:
    def __init__(
        self, units: list[ProgramUnit], folders: tuple[Path, ...], dialect: Dialect, home: Path
    ) -> None:
        self.folders = list(folders)
        self.home = home  # the source's folder, where gfortran looks first
        self.dialect = dialect
        self.files_read: list[Path] = []
        self._modules: dict[str, Scope | None] = {}
        self.own_scopes = [self._register(unit, dialect) for unit in units]

    def find(self, name: str) -> Scope | None:
        if name not in self._modules:
            self._modules[name] = None
            if summary := self._summary(name):
                self.folders.extend(folder for folder in summary.folders if folder not in self.folders)
                for unit in read_units(summary.statements).units:
                    self._register(unit, summary.dialect)
        return self._modules[name]

    def read(self, scope: Scope) -> Declarations:
        return read_declarations(scope)

    def locate(self, name: str) -> Path | None:
        """The summary of a module from another file, without reading it."""
        is_own = any(scope.is_module and scope.unit.name == name for scope in self.own_scopes)
        return None if is_own else next(self._search(name + SUFFIX, self.folders), None)

    def loaded(self) -> list[Scope]:
        return [scope for scope in self._modules.values() if scope]

    def _register(self, unit: ProgramUnit, dialect: Dialect) -> Scope:
        parent = unit.parent
        scope = Scope(unit, self, dialect, self.find(parent) if parent else None)
        if scope.is_module:
            self._modules[unit.name] = scope
        return scope

    def _summary(self, name: str) -> Summary | None:
        for path in self._search(name + SUFFIX, self.folders):
            if not is_stale(path, self._compiled(name)):
                return read_summary(path)
        if name in INTRINSIC_MODULES:
            return _summary_of(INTRINSIC_MODULES[name], name)
        if name == DEVICE_RANDOM and (source := next(self._search(f"{name}.f90", self.folders), None)):
            return Summary(
                scan_statements(read_source(source, SourceOptions(compiler=()))).statements, Dialect()
            )
        compiled = next(self._compiled(name), None)
        return _compiled_summary(compiled, compiled.read_bytes()) if compiled else None

    def _compiled(self, name: str) -> Iterator[Path]:
        return self._search(f"{name}.mod", [self.home, *self.folders])

    def _search(self, file_name: str, folders: list[Path]) -> Iterator[Path]:
        for path in filter(os.path.isfile, (folder / file_name for folder in folders)):
            self.files_read.append(path)
            yield path


@lru_cache(maxsize=KEPT_SUMMARIES)
def _compiled_summary(path: Path, content: bytes) -> Summary | None:
    lines = read_gfortran_module(path.stem, content)
    return _summary_of(lines, str(path)) if lines else None


def _summary_of(lines: list[str], origin: str) -> Summary:
    return Summary([statement_at(line, Span(origin, 1)) for line in lines], Dialect())
