"""A source file's physical lines, preprocessed, with INCLUDE lines expanded.

Text is held as Latin-1, one character for each byte, so that any encoding reaches gfortran unchanged.
"""

import codecs
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ....model.directives.words import Dialect
from ....model.frozen import frozen
from ....model.ir.unit import SourceForm, SourceOptions
from ....model.reports.findings import Code, Finding, FindingError
from ....model.span import Span
from ...core.openmp import OFFLOADING, dialects_of

ENCODING = "latin-1"
STATEMENT_COLUMN = 6  # where the statement field of fixed form starts, counted from 0

_FIXED_SUFFIXES = {".f", ".for", ".ftn", ".fpp", ".f77"}
# Without carets, each error is one line that holds its place.
_PREPROCESSING = ("-E", "-cpp", "-fno-diagnostics-show-caret")
_STANDARD_WIDTH = 72
_MARKER = re.compile(r'#\s*(?:line\s+)?(\d+)\s+"((?:[^"\\]|\\.)*)"')
_INCLUDE = re.compile(r"""[ \t]*include[ \t]*(['"])(.+?)\1[ \t]*(?:!.*)?$""", re.IGNORECASE)
_BEFORE_HASH = rb"[ \t]+(?=#[ \t]*(?:if|el|endif|define|undef|include|error|warning))"
_INDENTATION = {
    SourceForm.FREE: re.compile(rb"(?m)^" + _BEFORE_HASH),
    SourceForm.FIXED: re.compile(rb"(?m)^(?! {5}#)" + _BEFORE_HASH),  # in column 6 it marks a continuation
}
_DEBUG_MARK = re.compile(r"^[dD](?=[ \d]{4}|\t)")  # a comment to NVHPC, and an error to gfortran
_STRING_OR_NO_BREAK_SPACE = re.compile(r"""(?P<string>'[^']*'?|"[^"]*"?)|\f|\xc2\xa0|(?<![\x80-\xff])\xa0""")
_TAB_FORMAT = re.compile(r"([ \d]{0,5}|[!c*]\$(?:acc|omp|cuf))\t([1-9]?)", re.IGNORECASE)


class Line(NamedTuple):
    text: str
    file: str
    number: int
    shift: int = 0  # columns added by expanding a leading tab


@frozen
class Source:
    lines: list[Line]
    form: SourceForm
    width: int | None  # the last column of fixed form; None if lines may have any length
    files: tuple[Path, ...]
    dialects: frozenset[Dialect]  # that it is read for


def read_source(path: Path, options: SourceOptions) -> Source:
    suffix = path.suffix
    form = options.form or (SourceForm.FIXED if suffix.lower() in _FIXED_SUFFIXES else SourceForm.FREE)
    by_suffix = suffix.isupper() or suffix == ".fpp"
    if is_cuda := suffix.lower() == ".cuf" or "-cuda" in options.vendor_flags:
        options = replace(options, macros=("-D_CUDA", *options.macros), vendor_flags=("-cuda",))
    content = _read_text(path)
    if by_suffix if options.preprocess is None else options.preprocess:
        content = _preprocess(path, content, form, options)
    reader = _Reader(form, options, (path.parent, *options.include_folders))
    lines = list(reader.lines(content, (path,)))
    files = dict.fromkeys([path, *(Path(name) for name in reader.files if os.path.isfile(name))])
    comments = "\n".join(line.text for line in lines if "$" in line.text)
    names = OFFLOADING + "|atomic" * (Dialect.STDPAR in options.dialects)  # which `do concurrent` may hold
    offloading = re.compile(rf"^(?:\s*!|[c*])\$omp[\s&]*(?:{names})", re.IGNORECASE | re.MULTILINE)
    dialects = dialects_of(comments, offloading, options) | ({Dialect.CUF} if is_cuda else set())
    return Source(lines, form, reader.width, tuple(files), dialects)


def line_marker(file: str, number: int) -> str:
    name = os.fsencode(file).decode(ENCODING).replace("\\", "\\\\").replace('"', '\\"').replace("\n", "?")
    return f'# {number} "{name}"'


def _read_text(path: Path) -> bytes:
    content = path.read_bytes()
    if b"\0" in content:
        line = content.count(b"\n", 0, content.index(b"\0")) + 1
        help = "if it is Fortran saved as UTF-16, save it as UTF-8"
        message = f"`{path}` is not a text file: it holds a NUL byte"
        raise FindingError(Finding(Code.COMPILE_ERROR, message, Span(str(path), line), help=help))
    return content


def _preprocess(path: Path, content: bytes, form: SourceForm, options: SourceOptions) -> bytes:
    """NVHPC's preprocessor takes an indented `#`, and gfortran's does not, so such a file goes as a copy."""
    language = "f77-cpp-input" if form is SourceForm.FIXED else "f95-cpp-input"
    folders = [f"-I{folder}" for folder in (path.parent, *options.include_folders)]
    command = [*options.compiler, *_PREPROCESSING, *options.flags, *options.macros, *folders, "-x", language]
    unindented, count = _INDENTATION[form].subn(b"", content.removeprefix(codecs.BOM_UTF8))
    if not count:
        return subprocess.run([*command, str(path)], capture_output=True, check=True).stdout
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, path.name)
        copy.write_bytes(f"{line_marker(str(path), 1)}\n".encode(ENCODING) + unindented)
        return subprocess.run([*command, str(copy)], capture_output=True, check=True).stdout


@cache
def _compilers_own(compiler: tuple[str, ...], name: str) -> Path | None:
    """An include file that comes with gfortran, such as `omp_lib.h`."""
    answer = subprocess.run([*compiler, f"-print-file-name=finclude/{name}"], capture_output=True, check=True)
    path = Path(os.fsdecode(answer.stdout.strip()))
    return path if path.is_absolute() else None


def _with_plain_blanks(text: str) -> str:
    """Text from a web page has no-break spaces, and an old listing has form feeds. Strings keep both."""
    if "\xa0" not in text and "\f" not in text:
        return text
    return _STRING_OR_NO_BREAK_SPACE.sub(lambda found: found["string"] or " ", text)


def _file_name(quoted: str) -> str:
    return os.fsdecode(re.sub(r"\\(.)", r"\1", quoted).encode(ENCODING))


def _fixed_width(flags: tuple[str, ...]) -> int | None:
    widths = [flag.rpartition("-")[2] for flag in flags if flag.startswith("-ffixed-line-length-")]
    if not widths:
        return _STANDARD_WIDTH
    return int(widths[-1]) or None if widths[-1].isdigit() else None


def _conditional_sentinel(form: SourceForm, flags: tuple[str, ...]) -> re.Pattern[str]:
    """Matches the mark on a comment that is code in this build: `!@acc`, `!@cuf`, or OpenMP's `!$`."""
    fixed = form is SourceForm.FIXED
    words = "acc|cuf" if "-cuda" in flags else "acc"
    marks = [rf"[!c*]@(?:{words})" if fixed else rf"[ \t]*!@(?:{words})(?=[ \t&])"]
    if "-fopenmp" in flags or "-fopenmp-simd" in flags:
        marks.append(r"[!c*]\$(?=[ \d]{3}|[ \d]{0,2}\t)" if fixed else r"[ \t]*!\$(?=[ \t&])")
    if fixed and "-fd-lines-as-code" in flags:
        marks.append("d")
    return re.compile("|".join(marks), re.IGNORECASE)


class _Reader:
    def __init__(self, form: SourceForm, options: SourceOptions, folders: tuple[Path, ...]) -> None:
        self.form = form
        self.folders = folders
        self.compiler = options.compiler
        self.width = _fixed_width(options.flags) if form is SourceForm.FIXED else None
        self.sentinel = _conditional_sentinel(form, (*options.flags, *options.vendor_flags))
        self.files: dict[str, None] = {}

    def lines(self, content: bytes, chain: tuple[Path, ...]) -> Iterator[Line]:
        """The lines of the last file in `chain`, each of which is included by the one before."""
        file, number = str(chain[-1]), 0
        self.files[file] = None
        for raw in content.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a").splitlines():
            text = _with_plain_blanks(raw.decode(ENCODING))
            number += 1
            if text.startswith("#") and (marker := _MARKER.match(text)):
                file, number = _file_name(marker[2]), int(marker[1]) - 1
                self.files[file] = None
                continue
            line = self._regularized(Line(text, file, number))
            if included := self._included_file(line, chain):
                yield from self.lines(_read_text(included), (*chain, included))
            else:
                yield line

    def _regularized(self, line: Line) -> Line:
        text, shift = line.text, 0
        if mark := self.sentinel.match(text):
            text = " " * mark.end() + text[mark.end() :]
        if self.form is SourceForm.FIXED:
            if tab := _TAB_FORMAT.match(text):
                shift = STATEMENT_COLUMN - tab.end()
                text = f"{tab[1]:<5}{tab[2]:1}{text[tab.end() :]}"
            text = _DEBUG_MARK.sub("C", text[: self.width])
        return Line(text, line.file, line.number, shift)

    def _included_file(self, line: Line, chain: tuple[Path, ...]) -> Path | None:
        """A file that we cannot find is left for gfortran to find, or to complain of."""
        include = _INCLUDE.match(line.text)
        if not include:
            return None
        name = os.fsdecode(include[2].encode(ENCODING))
        candidates = (folder / name for folder in (Path(line.file).parent, *self.folders, Path()))
        found = next((path for path in candidates if os.path.isfile(path)), None)
        found = found or _compilers_own(self.compiler, name)
        if found and any(found.samefile(outer) for outer in chain):
            message = f"`{name}` includes itself"
            raise FindingError(Finding(Code.COMPILE_ERROR, message, Span(line.file, line.number)))
        return found
