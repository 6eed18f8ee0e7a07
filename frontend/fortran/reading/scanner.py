"""Joins physical lines into statements and directives, in fixed and free form."""

import re
from dataclasses import dataclass, field

from ....model.dialects.traits import TRAITS
from ....model.directives.text import DirectiveText
from ....model.directives.words import Dialect
from ....model.frozen import frozen
from ....model.ir.unit import SourceForm
from ....model.reports.findings import Code, Finding
from ....model.span import Span
from .lines import STATEMENT_COLUMN, Line, Source
from .statements import Statement, make_directive, make_statement

_VENDOR = r"(?:nvf|nvidia|pgi)[ \t]+compare"
_RUN_ON_SENTINEL = re.compile(r"[ \t]*!\$acc(?=[a-z])", re.IGNORECASE)
_FOR_PREPROCESSOR = re.compile(r"#[ \t]*(?:if|ifdef|ifndef|define|include)\b")
_SPECIAL = re.compile(r"""['"!;]""")
_LABEL = re.compile(r"[ \t]*(\d{1,5})(?=[ \t])")


@frozen
class Scan:
    statements: list[Statement]
    findings: list[Finding]


def scan_statements(source: Source) -> Scan:
    scanner = _FixedScanner(source) if source.form is SourceForm.FIXED else _FreeScanner(source)
    for index, line in enumerate(source.lines):
        if line.text.strip() and not line.text.startswith("#"):
            scanner.read(index, line)
    scanner.finish()
    return Scan(scanner.statements, scanner.findings + _unheeded_preprocessor_lines(source))


def _unheeded_preprocessor_lines(source: Source) -> list[Finding]:
    """The first of each file. gfortran skips them, and so compiles both sides of an `#if`."""
    firsts = {line.file: line for line in reversed(source.lines) if _FOR_PREPROCESSOR.match(line.text)}
    message = "this file is not preprocessed, so its `#` lines are skipped and all between them is compiled"
    help = "pass `-Mpreprocess` or give it an upper-case suffix; for an INCLUDE file, use `#include`"
    return [
        Finding(Code.NONPORTABLE, message, Span(file, line.number), help=help)
        for file, line in firsts.items()
    ]


@dataclass(slots=True)
class _Draft:
    """A statement or directive whose lines are being gathered."""

    first: int
    last: int
    label: int = 0
    parts: list[str] = field(default_factory=list)
    pieces: list[tuple[int, Span]] = field(default_factory=list)
    length: int = 0
    quote: str = ""  # of a string that is still open

    def add(self, index: int, line: Line, start: int, end: int, padding: int = 0) -> None:
        self.pieces.append((self.length, Span(line.file, line.number, max(start + 1 - line.shift, 1))))
        self.parts.append(line.text[start:end].ljust(padding))
        self.length += len(self.parts[-1])
        self.last = index

    def find_end(self, text: str, start: int, stops: str) -> int:
        """Where a comment or the next statement starts. Keeps track of strings on the way."""
        for special in _SPECIAL.finditer(text, start):
            if self.quote:
                self.quote = "" if special[0] == self.quote else self.quote
            elif special[0] in stops:
                return special.start()
            elif special[0] != ";":
                self.quote = special[0]
        return len(text)

    def written(self) -> DirectiveText:
        return DirectiveText("".join(self.parts), tuple(self.pieces))


class _Scanner:
    """What the two forms share."""

    def __init__(self, source: Source) -> None:
        self.source = source
        names = "|".join(TRAITS[dialect].sentinel for dialect in source.dialects - {Dialect.STDPAR}) or "(?!)"
        self.free_sentinel = re.compile(
            rf"[ \t]*!\$(?:(?:{names})(?![a-z0-9_])|(?={_VENDOR}))", re.IGNORECASE
        )
        self.fixed_sentinel = re.compile(rf"[!c*]\$(?:{names}|(?={_VENDOR}))", re.IGNORECASE)
        self.statements: list[Statement] = []
        self.findings: list[Finding] = []
        self.statement: _Draft | None = None
        self.directive: _Draft | None = None
        self.ampersand: Span | None = None  # ends the open directive's last line

    def finish(self) -> None:
        self.finish_statement()
        self.finish_directive()

    def finish_statement(self) -> None:
        draft, self.statement = self.statement, None
        if draft and (written := draft.written()).text.strip():
            self.statements.append(make_statement(written, draft.label, draft.first, draft.last))

    def finish_directive(self) -> None:
        draft, self.directive = self.directive, None
        if self.ampersand:
            sentinel = f"!${draft.parts[0][:3].lower()}" if draft else "!$acc"
            help = f"remove the `&`, or start the next line with `{sentinel}`"
            self.report(
                f"the directive ends in `&`, but no `{sentinel}` line continues it", self.ampersand, help
            )
            self.ampersand = None
        if draft:
            self.statements.append(make_directive(draft.written(), draft.first, draft.last))

    def begin_directive(self, index: int, line: Line, start: int) -> None:
        """`start` is just after the `$`."""
        self.finish()
        self.directive = _Draft(index, index)
        self.extend_directive(index, line, start)

    def extend_directive(self, index: int, line: Line, start: int) -> None:
        assert self.directive
        end = len(line.text[: self.directive.find_end(line.text, start, "!")].rstrip())
        continued = end > start and line.text[end - 1] == "&"
        self.ampersand = Span(line.file, line.number, end, 1) if continued else None
        self.directive.add(index, line, start, end - continued)

    def report(self, message: str, span: Span, help: str) -> None:
        self.findings.append(Finding(Code.INVALID_DIRECTIVE, message, span, help=help))


class _FreeScanner(_Scanner):
    def read(self, index: int, line: Line) -> None:
        if sentinel := self.free_sentinel.match(line.text):
            self._read_directive(index, line, sentinel.end())
        elif run_on := _RUN_ON_SENTINEL.match(line.text):
            span = Span(line.file, line.number, run_on.end() + 1, 1)
            self.report(
                "a blank must follow `!$acc`", span, "without it, compilers take the line for a comment"
            )
        elif not line.text.lstrip().startswith("!"):
            self.finish_directive()
            self._read_code(index, line)

    def _read_directive(self, index: int, line: Line, start: int) -> None:
        after_mark = _after_ampersand(line.text, start)
        span = Span(line.file, line.number, line.text.index("!") + 1, 5)
        if self.statement:
            help = "move the directive ahead of the statement's first line"
            self.report("a directive cannot stand between the lines of a continued statement", span, help)
        elif self.ampersand:
            self.extend_directive(index, line, after_mark)
        elif after_mark != start:
            help = "end the directive line above with `&`"
            self.report("this line continues a directive, but none is left open", span, help)
        else:
            self.begin_directive(index, line, line.text.index("$") + 1)

    def _read_code(self, index: int, line: Line) -> None:
        text = line.text
        start = _after_ampersand(text, 0) if self.statement else 0
        if self.statement and not start:  # with no `&`, gfortran goes on with a string after the blanks
            is_doubled = self.statement.parts[-1][-1:] + text.lstrip()[0] in ("''", '""')
            start = len(text) - len(text.lstrip()) if self.statement.quote or is_doubled else 0
        while True:
            if not self.statement:
                label = _LABEL.match(text, start)
                self.statement = _Draft(index, index, int(label[1]) if label else 0)
                start = label.end() if label else start
            stop = self.statement.find_end(text, start, "!;")
            end = len(text[:stop].rstrip())
            continued = end > start and text[end - 1] == "&"
            self.statement.add(index, line, start, end - continued)
            if not continued:
                self.finish_statement()
            if not text.startswith(";", stop):
                return
            start = stop + 1


class _FixedScanner(_Scanner):
    def read(self, index: int, line: Line) -> None:
        text = line.text
        if sentinel := self.fixed_sentinel.match(text):
            marked = sentinel.end() == STATEMENT_COLUMN - 1 and _is_continuation(text)
            self._read_directive(index, line, sentinel.end(), marked)
        elif (sentinel := self.free_sentinel.match(text)) and text.index("!") != STATEMENT_COLUMN - 1:
            # The standard wants column 1, but skipping an indented directive would hide it.
            self._read_directive(index, line, sentinel.end(), text.startswith("&", sentinel.end()))
        elif not _is_comment(text):
            self._read_code(index, line)

    def _read_directive(self, index: int, line: Line, start: int, marked: bool) -> None:
        if self.directive and (marked or self.ampersand):
            self.extend_directive(index, line, start + 1 if marked else _after_ampersand(line.text, start))
        elif marked:
            span = Span(line.file, line.number, start + 1, 1)
            help = "to begin a directive, leave a blank after the sentinel"
            self.report(
                "column 6 marks this line as a continuation, but no directive comes before it", span, help
            )
        else:
            if line.text.startswith("0", start):
                line = line._replace(text=f"{line.text[:start]} {line.text[start + 1 :]}")
            self.begin_directive(index, line, line.text.index("$") + 1)

    def _read_code(self, index: int, line: Line) -> None:
        text = line.text
        if not _is_continuation(text):
            self.finish()
            label = text[: STATEMENT_COLUMN - 1].replace(" ", "")
            self.statement = _Draft(index, index, int(label) if label.isdecimal() else 0)
        elif self.directive:
            span = Span(line.file, line.number, STATEMENT_COLUMN, 1)
            help = "if it continues the directive, start it with `!$acc&`; if not, move the directive"
            self.report("a continuation line with no sentinel follows a directive", span, help)
            self.finish_directive()
        start = STATEMENT_COLUMN
        while True:
            self.statement = self.statement or _Draft(index, index)
            stop = self.statement.find_end(text, start, "!;")
            padding = (self.source.width or 0) - start if self.statement.quote else 0
            self.statement.add(index, line, start, stop, padding)
            if not text.startswith(";", stop):
                return
            self.finish_statement()
            start = stop + 1


def _after_ampersand(text: str, start: int) -> int:
    return text.index("&", start) + 1 if text[start:].lstrip().startswith("&") else start


def _is_comment(text: str) -> bool:
    return text[0] in "cC*!dD" or (text.lstrip().startswith("!") and text.index("!") != STATEMENT_COLUMN - 1)


def _is_continuation(text: str) -> bool:
    return text[STATEMENT_COLUMN - 1 : STATEMENT_COLUMN] not in ("", " ", "0", "\t")
