"""Source files: their languages, and what we refuse to read."""

import os
import re
import stat
from itertools import accumulate
from pathlib import Path

from ..model.frozen import frozen
from ..model.reports.findings import Code, Finding
from ..model.span import Language, Span

LARGEST_SOURCE = 64 << 20
DEEPEST_BRACKETS = 2000  # GCC itself takes minutes over some tens of thousands, or crashes

_BRACKETS = b"([{)]}"
_STEPS = bytes.maketrans(_BRACKETS, b"\x01\x01\x01\xff\xff\xff")  # 1 and -1, as signed bytes
_OTHER_BYTES = bytes(set(range(256)) - set(_BRACKETS))

_LANGUAGES = {
    **dict.fromkeys((".f", ".for", ".ftn", ".fpp", ".f77"), Language.FORTRAN),
    **dict.fromkeys((".f90", ".f95", ".f03", ".f08", ".f18", ".cuf"), Language.FORTRAN),
    **dict.fromkeys((".c", ".i"), Language.C),
    **dict.fromkeys((".cc", ".cp", ".cpp", ".cxx", ".c++", ".ii"), Language.CPP),
}
SOURCE_SUFFIXES = frozenset(_LANGUAGES)  # in any letter case
ASSEMBLY_DIALECTS = {".s": "assembler", ".S": "assembler-with-cpp", ".sx": "assembler-with-cpp"}
HEADER_SUFFIXES = frozenset({".h", ".hh", ".hpp", ".hxx", ".inc", ".fh", ".tpp"})


@frozen
class Source:
    name: str  # as the user gave it
    language: Language


@frozen
class Assembly:
    """Assembler source, which holds no directives and goes to the host compiler as it is."""

    name: str
    dialect: str  # as `-x` names it


def language_of(name: str) -> Language | None:
    suffix = os.path.splitext(name)[1]
    return Language.CPP if suffix == ".C" else _LANGUAGES.get(suffix.lower())


def refusal(source: Source, folder: Path) -> Finding | None:
    """Why a file cannot be source text, if it cannot."""

    def refuse(reason: str, line: int = 0) -> Finding:
        return Finding(Code.COMPILE_ERROR, f"`{source.name}` {reason}", Span(source.name, line))

    path = folder / source.name
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            return refuse("is not a regular file")
        if status.st_size > LARGEST_SOURCE:
            return refuse(f"is larger than the limit of {LARGEST_SOURCE >> 20} MiB for one source file")
        text = path.read_bytes()
    except OSError as error:
        return refuse(f"cannot be read: {error.strerror}")
    if text.startswith((b"\xff\xfe", b"\xfe\xff")):
        return refuse("is saved as UTF-16; save it as UTF-8")
    if b"\0" in text:
        return refuse("is a binary file, not source text")
    if line := _line_nested_too_deeply(text):
        return refuse(f"nests brackets deeper than the limit of {DEEPEST_BRACKETS:,}", line)
    return None


def _line_nested_too_deeply(text: bytes) -> int:
    """Brackets count only if they close again, since those in comments and strings need not pair up."""
    steps = memoryview(text.translate(_STEPS, _OTHER_BYTES)).cast("b")
    if max(accumulate(steps), default=0) - max(sum(steps), 0) <= DEEPEST_BRACKETS:
        return 0
    brackets = zip(re.finditer(b"[%s]" % re.escape(_BRACKETS), text), accumulate(steps), strict=True)
    first = next(bracket for bracket, depth in brackets if depth > DEEPEST_BRACKETS)
    return text.count(b"\n", 0, first.start()) + 1
