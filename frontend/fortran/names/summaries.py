"""Module summaries: the declarations of a module and of its procedures, stored beside gfortran's `.mod`."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterator
from dataclasses import asdict
from functools import lru_cache
from itertools import islice, takewhile
from pathlib import Path

import msgspec

from ....model.directives.text import DirectiveText
from ....model.frozen import frozen
from ....model.reports.findings import Code, Finding, FindingError
from ....model.span import Span
from ..reading.statements import SPECIFICATIONS, Kind, Statement, make_directive, make_statement
from ..reading.units import ProgramUnit
from .dialect import Dialect

SUFFIX = ".accmod"
KEPT_SUMMARIES = 128  # by a process, for the further files that it translates
_VERSION = 2

_Entry = tuple[str, str, int]  # a statement or, after `!$`, a directive; its file; its line


@frozen
class Summary:
    statements: list[Statement]
    dialect: Dialect
    folders: tuple[Path, ...] = ()  # where the summaries of the modules that it uses lay


def write_summary(module: ProgramUnit, dialect: Dialect, folders: tuple[Path, ...], folder: Path) -> Path:
    """An unchanged summary keeps its time stamp, as a `.mod` does."""
    path = folder / f"{module.name}{SUFFIX}"
    content = {
        "version": _VERSION,
        "dialect": asdict(dialect),
        "folders": [os.path.abspath(folder) for folder in folders],
        "statements": list(_entries(module, None)),
    }
    text = json.dumps(content)
    if not path.is_file() or path.read_bytes() != text.encode():
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            draft = Path(scratch, path.name)
            draft.write_text(text)
            draft.replace(path)
    return path


def tied_to(summary: Path, module: Path) -> bytes:
    """A summary as it leaves our cache, where something else may later rebuild the `.mod` alone."""
    return json.dumps(json.loads(summary.read_bytes()) | {"mod": _digest(module)}).encode()


def is_stale(summary: Path, modules: Iterator[Path]) -> bool:
    """Whether it was made with another `.mod` than the first of these, which is sought only if need be."""
    try:
        tie = json.loads(summary.read_bytes())["mod"]
    except (ValueError, KeyError, TypeError):
        return False  # it is tied to none, or reading it will tell what is wrong
    return bool(tie) and any(tie != _digest(module) for module in islice(modules, 1))


def _digest(module: Path) -> str:
    return hashlib.sha256(module.read_bytes()).hexdigest() if module.is_file() else ""


def read_summary(path: Path) -> Summary:
    return _parsed(path, path.read_bytes())


@lru_cache(maxsize=KEPT_SUMMARIES)
def _parsed(path: Path, text: bytes) -> Summary:
    try:
        content = json.loads(text)
        if content["version"] == _VERSION:
            dialect = msgspec.convert(content["dialect"], Dialect)
            statements = [_statement(*entry) for entry in content["statements"]]
            return Summary(statements, dialect, tuple(map(Path, content["folders"])))
        problem = "was written by another release of acc-emulate"
    except (ValueError, KeyError, TypeError):
        problem = "is damaged"
    message = f"the module summary `{path}` {problem}"
    help = f"compile the source of module `{path.stem}` again"
    raise FindingError(Finding(Code.COMPILE_ERROR, message, Span(str(path), 1), help=help))


def _statement(text: str, file: str, line: int) -> Statement:
    written = DirectiveText(text.removeprefix("!$"), ((0, Span(file, line)),))
    return make_directive(written) if text.startswith("!$") else make_statement(written)


def _entries(unit: ProgramUnit, module: Span | None) -> Iterator[_Entry]:
    """A procedure's lines are given as its module's, so that editing a body leaves the summary as it was."""

    def entry(statement: Statement) -> _Entry:
        span = module or statement.span
        sentinel = "!$" if statement.kind is Kind.DIRECTIVE else ""
        return sentinel + statement.written.text.strip(), span.file, span.line

    def keyword(text: str) -> _Entry:
        return text, "", 0

    assert unit.opening
    yield entry(unit.opening)
    for statement in takewhile(lambda statement: statement.kind is not Kind.BLOCK, unit.statements):
        if (
            statement.kind in SPECIFICATIONS
            or (statement.kind is Kind.DIRECTIVE and not module)
            or statement.text.startswith("accroutine")
        ):
            yield entry(statement)
        if definition := unit.definitions.get(statement):
            yield from map(entry, definition.statements)
            for procedure in definition.procedures:
                yield from _entries(procedure, module or unit.span)
            yield keyword("end interface")
    if not module:
        yield keyword("contains")
        for procedure in unit.contained:
            yield from _entries(procedure, unit.span)
    yield keyword("end")
