"""The hooks for calls of libraries that touch the program's memory, as `library_calls.h` lists them."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

_TABLE = Path(__file__).parents[1] / "native" / "checks" / "hooks" / "library_calls.h"
_ENTRY = re.compile(r'^(BEFORE|AFTER|NEEDS_NOTHING)\((\w+),((?:\s*"[^"]*")+)', re.MULTILINE)
_STORING = re.compile(
    rf"{_ENTRY.pattern},\s*.*\b(?:writes|copies|scans|code_may_store_unseen)\(", re.MULTILINE
)
_ADDRESS = re.compile(r"\t(?:\.quad\t|mov[lq]\t\$|movq\t(?=\w+@GOTPCREL))([A-Za-z_]\w*)")


class Hooks(NamedTuple):
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    is_known: bool = False


@cache
def _entries(entry: re.Pattern[str] = _ENTRY) -> list[tuple[str, str, re.Pattern[str]]]:
    found = entry.findall(_TABLE.read_text(encoding="utf-8"))
    return [(when, name, re.compile("".join(parts.split('"')[1::2]))) for when, name, parts in found]


def points_to_storing_routine(assembly: str) -> bool:
    """A call through such a pointer, as to `memset`, has no hook."""
    symbols = set(_ADDRESS.findall(assembly))
    return any(names.fullmatch(symbol) for symbol in symbols for _, _, names in _entries(_STORING))


@cache
def hooks_for(symbol: str) -> Hooks:
    entries = [
        (when, f"acc_emulate_on_{name}") for when, name, names in _entries() if names.fullmatch(symbol)
    ]
    before, after = (
        tuple(hook for when, hook in entries if when == wanted) for wanted in ("BEFORE", "AFTER")
    )
    return Hooks((*before, "acc_emulate_on_call") if after else before, after, bool(entries))
