"""What differs between the releases of GCC, from 8 to 16."""

import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...model.frozen import frozen
from ...model.span import Language
from ..errors import UsageError
from .compilers import COMPILER_VARIABLES, GNU_NAMES, SEARCH_VARIABLES, Toolchain

OLDEST, NEWEST = 8, 16  # later ones are not refused, only untried

# What the vendor's compilers let pass without being asked, and the first release that has each flag.
_LENIENCIES = {
    Language.FORTRAN: {
        "-fallow-invalid-boz": 10,
        "-fcray-pointer": OLDEST,
        "-fdec-blank-format-item": 10,
        "-fdec-format-defaults": 10,
        "-fdollar-ok": OLDEST,
        "-ffree-line-length-none": OLDEST,
        "-fno-range-check": OLDEST,
        "-fno-aggressive-loop-optimizations": OLDEST,  # a dummy `A(1)` means assumed size
    },
    Language.C: {"-fcommon": OLDEST, "-fpermissive": 14},  # implicit declarations and conversions
    Language.CPP: {"-Wno-narrowing": OLDEST},
}
# A standard's name before it was published, and the first release that knows its final one.
_DRAFT_NAMES = {"gnu23": ("gnu2x", 14), "++20": ("++2a", 10), "++23": ("++2b", 11)}
# By the first value of `__STDC_VERSION__` or `__cplusplus` that means it. Drafts have values between.
_STANDARDS = {
    Language.C: {0: "89", 199901: "99", 201112: "11", 201710: "17", 202000: "23", 202400: "2y"},
    Language.CPP: {
        0: "++98",
        201103: "++11",
        201402: "++14",
        201703: "++17",
        201709: "++20",
        202100: "++23",
        202400: "++26",
    },
}
_QUESTIONS = {
    Language.FORTRAN: ("-cpp", "-x", "f95-cpp-input"),
    Language.C: ("-x", "c"),
    Language.CPP: ("-x", "c++"),
}


@frozen
class GccRelease:
    language: Language
    major: int
    standard: str  # the one that it reads by default
    system_folders: tuple[Path, ...]  # where it finds its own headers and the C library's

    def flags(self, given: Sequence[str]) -> list[str]:
        """The user's, after our defaults. The standard is always named, for the front ends' sake."""
        named = any(flag.startswith("-std=") for flag in given)
        leniencies = [flag for flag, first in _LENIENCIES[self.language].items() if self.major >= first]
        return [*map(self._spelled, [*([] if named else [f"-std={self.standard}"]), *leniencies, *given])]

    def is_system_header(self, path: Path) -> bool:
        return not set(path.resolve().parents).isdisjoint(self.system_folders)

    def _spelled(self, flag: str) -> str:
        for name, (draft, first) in _DRAFT_NAMES.items():
            if flag.startswith("-std=") and self.major < first:
                flag = flag.replace(name, draft)
        return flag


def ask_release(toolchain: Toolchain, language: Language) -> GccRelease:
    """Refuses a compiler that is not GCC's, or is too old."""
    title, command = toolchain.version(language), toolchain.compiler(language)
    alone = {name: value for name, value in toolchain.environment.items() if name not in SEARCH_VARIABLES}
    question = [*command, "-E", "-dM", "-Wp,-v", *_QUESTIONS[language], os.devnull]
    answer = replace(toolchain, environment=alone).execute(question)
    macros = {name: int(value) for name, value in re.findall(r"#define (\w+) (\d+)", answer.stdout)}
    if "__GNUC__" not in macros:
        raise UsageError(f"`{shlex.join(command)}` does not work: {answer.stderr.strip()}")
    if (major := macros["__GNUC__"]) < OLDEST:
        raise UsageError(
            f"`{shlex.join(command)}` is {title}, and acc-emulate needs GCC {OLDEST} or later; "
            f"load a newer one, or set ACC_EMULATE_{COMPILER_VARIABLES[language]}={GNU_NAMES[language]}-12"
        )
    folders = tuple(Path(name).resolve() for name in re.findall(r"^ (/.*)", answer.stderr, re.MULTILINE))
    if language is Language.FORTRAN:
        return GccRelease(language, major, "legacy", folders)
    date, standards = macros.get("__cplusplus") or macros.get("__STDC_VERSION__", 0), _STANDARDS[language]
    family = "c" if "__STRICT_ANSI__" in macros else "gnu"
    return GccRelease(
        language, major, family + standards[max(each for each in standards if each <= date)], folders
    )
