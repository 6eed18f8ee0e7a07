"""From a token of preprocessed text back to its line and column in the file as the user saved it.

The preprocessor keeps lines, but it squeezes blanks and expands macros, so columns are found by
aligning the tokens of a line with those of the original.
"""

import os
import re
from bisect import bisect_right
from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path

from ...model.directives.text import DirectiveText
from ...model.frozen import frozen
from ...model.span import Span
from .tokens import Tokens, scan

_MARKER = re.compile(r'# (\d+) "(.*)"([ \d]*)')
_LONGEST_ALIGNMENT = 250_000  # pairs of tokens; past it, columns are left unknown


@frozen
class _Marker:
    line_shift: int  # the user's line, less the line of the preprocessed text
    file: str
    quoted: str


class SourceMap:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", tokens.text))]
        self._marker_offsets = [0]
        self._markers = [_Marker(0, "", "")]
        self._system_files: set[str] = set()
        self._lines: dict[str, list[str]] = {}
        self._spans: dict[int, Span] = {}
        for line in tokens.set_aside:
            if marker := _MARKER.fullmatch(line[0]):
                self._add_marker(line.start(), int(marker[1]), marker[2], marker[3].split())

    def _add_marker(self, offset: int, line: int, quoted: str, flags: list[str]) -> None:
        file = _shortest_name(re.sub(r"\\(.)", r"\1", quoted))
        self._marker_offsets.append(offset)
        self._markers.append(_Marker(line - 1 - bisect_right(self._line_starts, offset), file, quoted))
        if "1" in flags and "3" in flags:
            self._system_files.add(file)

    @property
    def files(self) -> tuple[Path, ...]:
        names = dict.fromkeys(marker.file for marker in self._markers)
        return tuple(Path(name) for name in names if os.path.isfile(name))

    def _locate(self, index: int) -> tuple[_Marker, int]:
        return self._locate_offset(self._tokens.starts[index])

    def _locate_offset(self, offset: int) -> tuple[_Marker, int]:
        marker = self._markers[bisect_right(self._marker_offsets, offset) - 1]
        return marker, bisect_right(self._line_starts, offset) + marker.line_shift

    def place(self, index: int) -> tuple[str, int]:
        marker, line = self._locate(index)
        return marker.file, line

    def line_at(self, offset: int) -> Span:
        marker, line = self._locate_offset(offset)
        return Span(marker.file, line)

    def in_system_header(self, index: int) -> bool:
        return self._locate(index)[0].file in self._system_files

    def marker(self, index: int) -> str:
        """A line marker, without flags, that puts the next line where this token is."""
        marker, line = self._locate(index)
        return f'# {line} "{marker.quoted}"'

    def span(self, first: int, last: int | None = None) -> Span:
        """From one token to another, or the first alone if they are on different lines."""
        if first not in self._spans:
            self._align_line(first)
        start = self._spans[first]
        end = start if last is None else self._spans.get(last, start)
        if end.line != start.line or end.column <= start.column:
            return start
        return Span(start.file, start.line, start.column, end.column + end.length - start.column)

    def _align_line(self, index: int) -> None:
        place = self.place(index)
        start, end = index, index + 1
        while start > 0 and self.place(start - 1) == place:
            start -= 1
        while end < self._tokens.count and self.place(end) == place:
            end += 1
        file, line = place
        written = _written(file, line, self._source_lines(file)[line - 1 : line])
        spans = _align(self._tokens.texts[start:end], written, Span(file, line))
        self._spans.update(zip(range(start, end), spans, strict=True))

    def directive_text(self, index: int) -> DirectiveText:
        text = self._tokens.texts[index].removeprefix("#pragma ").rstrip()
        file, line = self.place(index)
        lines = self._source_lines(file)
        last = line
        while 0 < last < len(lines) and lines[last - 1].rstrip().endswith("\\"):
            last += 1
        # Without its quotes, the string of a `_Pragma` falls into the directive's own tokens.
        original = [each.replace('"', " ") if "_Pragma" in each else each for each in lines[line - 1 : last]]
        words = list(scan(text))
        spans = _align([word[0] for word in words], _written(file, line, original), Span(file, line))
        pieces: list[tuple[int, Span]] = []
        for word, span in zip(words, spans, strict=True):
            if not pieces or not _continues(*pieces[-1], word.start(), span):
                pieces.append((word.start(), span))
        return DirectiveText(text, tuple(pieces))

    def _source_lines(self, file: str) -> list[str]:
        if file not in self._lines:
            text = Path(file).read_text("utf-8-sig", errors="replace") if os.path.isfile(file) else ""
            self._lines[file] = text.split("\n")
        return self._lines[file]


def _shortest_name(file: str) -> str:
    """Headers that include each other by `../` reach one file by many long names."""
    if "/../" not in file:
        return file
    short = os.path.normpath(file)
    return short if os.path.realpath(short) == os.path.realpath(file) else file


def _continues(offset: int, origin: Span, next_offset: int, span: Span) -> bool:
    return span.line == origin.line and span.column - origin.column == next_offset - offset


def _written(file: str, first_line: int, lines: Sequence[str]) -> list[tuple[str, Span]]:
    return [
        (word[0], Span(file, line, word.start() + 1, len(word[0])))
        for line, text in enumerate(lines, first_line)
        for word in scan(text)
    ]


def _align(tokens: list[str], written: list[tuple[str, Span]], unknown: Span) -> list[Span]:
    """Where each token was written. Those that a macro made get the place of the macro."""
    words = [word for word, _ in written]
    if words[len(words) - len(tokens) :] == tokens:
        return [span for _, span in written[len(words) - len(tokens) :]]
    if not words or len(words) * len(tokens) > _LONGEST_ALIGNMENT:
        return [unknown] * len(tokens)
    spans: list[Span] = []
    for change, start, end, first, last in SequenceMatcher(None, tokens, words, autojunk=False).get_opcodes():
        if change == "equal":
            spans += [span for _, span in written[first:last]]
        else:
            spans += [written[first if first < last else max(first - 1, 0)][1]] * (end - start)
    return spans
