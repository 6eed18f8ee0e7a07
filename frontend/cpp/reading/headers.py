"""Library headers, which libclang must read for itself: what g++ makes of them uses built-ins that it lacks.

The user's own code is taken as g++ preprocessed it, so both compilers see the same macros.
"""

import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ....model.frozen import frozen
from ....model.ir.unit import SourceOptions
from ...cfamily.preprocessing import OFFLOAD_PRAGMA, PRAGMA_START, encode

DIRECTIVE = re.compile(rf"^{PRAGMA_START}|{OFFLOAD_PRAGMA.pattern}", re.MULTILINE)
LINE_MARKER = re.compile(r'^(# \d+ "(.*)")((?: \d)*)$', re.MULTILINE)
_FOLDED = re.compile(rb"^#include .* // folded (\d+)$", re.MULTILINE)


@frozen
class FoldedText:
    """Preprocessed text in which each library header without directives is an `#include` again."""

    text: str
    headers: Sequence[str]

    def unfold(self, edited: bytes) -> bytes:
        return _FOLDED.sub(lambda line: encode(self.headers[int(line[1])]), edited)


def fold(text: str, search_path: Sequence[Path]) -> FoldedText:
    markers = list(LINE_MARKER.finditer(text))
    parts: list[str] = []
    headers: list[str] = []
    position = index = 0
    while index < len(markers):
        marker, following = markers[index], index + 1
        if {"1", "3"} <= set(marker[3]):
            back = _return_from(markers, index)
            if not DIRECTIVE.search(text, marker.end(), markers[back].start()):
                line = f"#include {_header_name(Path(marker[2]), search_path)} // folded {len(headers)}\n"
                parts += [text[position : marker.start()], line]
                position, following = markers[back].start(), back
                headers.append(text[marker.start() : position])
        index = following
    return FoldedText("".join([*parts, text[position:]]), headers)


def _return_from(markers: Sequence[re.Match[str]], entry: int) -> int:
    depth = 0
    for index in range(entry, len(markers)):
        depth += ("1" in markers[index][3]) - ("2" in markers[index][3])
        if not depth:
            return index
    return len(markers) - 1


def _header_name(header: Path, search_path: Sequence[Path]) -> str:
    """By way of the search path where possible, which `#include_next` depends on."""
    folders = [folder for folder in search_path if header.is_relative_to(folder)]
    if not folders:
        return f'"{header.absolute()}"'
    return f"<{header.relative_to(max(folders, key=lambda folder: len(folder.parts)))}>"


def included_files(text: str) -> tuple[Path, ...]:
    names = dict.fromkeys(marker[2] for marker in LINE_MARKER.finditer(text))
    paths = (Path(re.sub(r"\\(.)", r"\1", name)) for name in names)
    return tuple(path for path in paths if path.is_file())


def search_path(options: SourceOptions) -> list[Path]:
    """The folders in which the host compiler looks for `<headers>`."""
    folders = [f"-I{folder}" for folder in options.include_folders]
    command = [*options.compiler, *options.flags, *folders, "-E", "-Wp,-v", "-x", "c++", "-"]
    listing = subprocess.run(command, input="", capture_output=True, text=True, check=True).stderr
    return [Path(line[1:]) for line in listing.splitlines() if line.startswith(" ")]
