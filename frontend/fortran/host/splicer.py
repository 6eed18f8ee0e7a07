"""Puts new statements among the user's lines. Line markers keep every line's number and file."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import count
from operator import attrgetter

from ....model.directives.words import Dialect
from ....model.ir.unit import SourceForm
from ..reading.lines import ENCODING, Source, line_marker
from ..reading.statements import Kind, Statement

_LARGEST_LABEL = 99999
_OPENMP = re.compile(
    r"(?:\s*!|[c*])\$omp(?P<continues>\S|\s*&)?\s*(?P<end>end\s*)?"
    r"(?P<loop>(?:target\s*)?(?:parallel\s*(?:do|loop|workshare)|simd)|target\s*teams\s*(?:distribute|loop))?",
    re.IGNORECASE,
)
_DECLARATIVE = re.compile(r"(?:\s*!|[c*])\$omp\s+(?:threadprivate|declare)", re.IGNORECASE)
_LOOP_HINT = re.compile(r"(?:\s*!|[c*])gcc\$\s*(?:unroll|ivdep|vector|novector)", re.IGNORECASE)


class Splicer:
    def __init__(self, source: Source, statements: list[Statement]) -> None:
        self.source = source
        self.statements = statements
        self.before: dict[Statement, list[str]] = defaultdict(list)
        self.after: dict[Statement, list[str]] = defaultdict(list)
        # Replacements, without label.
        self.texts = {each: each.written.text for each in statements if each.is_edited}
        self.unlabelled: set[Statement] = set()
        self.dropped: set[int] = set()  # lines
        self.appendix: list[tuple[Statement, list[str]]] = []  # new program units, and what they stand for
        taken = {statement.label for statement in statements}
        self._labels = (label for label in count(_LARGEST_LABEL, -1) if label not in taken)

    def text_of(self, statement: Statement) -> str:
        return self.texts.get(statement, statement.written.text)

    def new_label(self) -> int:
        return next(self._labels)

    def take_label(self, statement: Statement) -> list[str]:
        """A statement that bears its label instead, so that a jump there also runs what we insert."""
        if not statement.label or statement in self.unlabelled:
            return []
        self.unlabelled.add(statement)
        return [labelled(statement.label, "continue")]

    def drop(self, directive: Statement) -> None:
        """For one that gfortran would not take for a comment."""
        lines = range(directive.first, directive.last + 1)
        self.dropped.update(index for index in lines if _OPENMP.match(self.source.lines[index].text))

    def precedes_declarative_openmp(self, statement: Statement) -> bool:
        """Nothing executable may then stand right after it."""
        following = (
            each.first
            for each in self.statements
            if each.first > statement.last and each.kind is not Kind.DIRECTIVE
        )
        lines = self.source.lines[statement.last + 1 : next(following, None)]
        return any(_DECLARATIVE.match(line.text) for line in lines)

    def is_under_loop_directive(self, head: Statement) -> bool:
        """One for gfortran, on it or on the nest that it is tightly in. Nothing may then come before it."""
        position = bisect_left(self.statements, head.first, key=attrgetter("first"))
        while position and self.statements[position - 1].kind in (Kind.DO, Kind.DIRECTIVE):
            position -= 1
        start = self.statements[position - 1].last + 1 if position else 0
        lines = self.source.lines[start : head.first]
        return any(_OPENMP.match(line.text) or _LOOP_HINT.match(line.text) for line in lines)

    def drop_rival_directives(self, first: Statement, last: Statement) -> None:
        """Where a compute construct also bears `!$omp parallel do` or `!GCC$ unroll`, or holds OpenMP."""
        position = bisect_left(self.statements, first.first, key=attrgetter("first"))
        following = bisect_right(self.statements, last.last, key=attrgetter("first"))
        start = self.statements[position - 1].last + 1 if position else 0
        end = self.statements[following].first if following < len(self.statements) else last.last
        is_dropped = False
        for index in range(start, end):
            line = self.source.lines[index]
            if index < last.last and _LOOP_HINT.match(line.text):
                self.dropped.add(index)
            if not (directive := _OPENMP.match(line.text)):
                continue
            if not directive["continues"] and not self.source.lines[index - 1].text.rstrip().endswith("&"):
                is_outside = index < first.first if directive["end"] else index > last.last
                is_ours = Dialect.OPENMP in self.source.dialects and first.first < index < last.last
                is_dropped = is_ours or (bool(directive["loop"]) and not is_outside)
            if is_dropped:
                self.dropped.add(index)

    def text(self) -> bytes:
        output = _Output(self.source, self.dropped)
        edited = {*self.before, *self.after, *self.texts, *self.unlabelled}
        for group in self._groups_sharing_lines():
            if edited.isdisjoint(group):
                continue
            output.copy_until(group[0].first)
            for statement in group:
                output.insert(statement, self.before.get(statement, []))
                if len(group) == 1 and statement not in self.texts and statement not in self.unlabelled:
                    output.copy_until(statement.last + 1)
                elif statement.kind is not Kind.DIRECTIVE:
                    label = 0 if statement in self.unlabelled else statement.label
                    output.insert(statement, [labelled(label, self.text_of(statement))])
                output.insert(statement, self.after.get(statement, []))
            output.position = group[-1].last + 1
        output.copy_until(len(self.source.lines))
        for statement, lines in self.appendix:
            output.insert(statement, lines)
        return "".join(f"{line}\n" for line in output.lines).encode(ENCODING, "replace")

    def _groups_sharing_lines(self) -> list[list[Statement]]:
        groups: list[list[Statement]] = []
        for statement in self.statements:
            if groups and groups[-1][-1].last >= statement.first:
                groups[-1].append(statement)
            else:
                groups.append([statement])
        return groups


def labelled(label: int, text: str) -> str:
    return f"{label} {text.strip()}" if label else text.strip()


class _Output:
    def __init__(self, source: Source, dropped: set[int]) -> None:
        self.source = source
        self.dropped = dropped
        self.lines: list[str] = []
        self.position = 0  # of the next line to copy
        self.expected: tuple[str, int] | None = None  # where gfortran takes the next line to come from

    def copy_until(self, end: int) -> None:
        lines = self.source.lines
        for index in range(self.position, end):
            line = lines[index]._replace(text="") if index in self.dropped else lines[index]
            # A continued string runs to the last column, which gfortran is no longer told.
            self._add(
                line.text.ljust(self.source.width or 0) if self._is_continued(index) else line.text,
                line.file,
                line.number,
            )
        self.position = max(self.position, end)

    def _is_continued(self, index: int) -> bool:
        lines = self.source.lines
        return (
            self.source.form is SourceForm.FIXED
            and index + 1 < len(lines)
            and not lines[index + 1].text.startswith("      ")
        )

    def insert(self, statement: Statement, texts: list[str]) -> None:
        line = self.source.lines[statement.first]
        for text in texts:
            label, rest = text.split(" ", 1) if text[0].isdigit() else ("", text)
            self._add(text if text.startswith("!$") else f"{label:<5} {rest}", line.file, line.number)

    def _add(self, text: str, file: str, number: int) -> None:
        if self.expected != (file, number):
            self.lines.append(line_marker(file, number))
        self.lines.append(text)
        self.expected = (file, number + 1)
