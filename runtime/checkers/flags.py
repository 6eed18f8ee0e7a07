"""How host code is built so that the checkers see its loads, stores and library calls."""

import re
from pathlib import Path

from ...model.span import Language

_WRAPPED_CALLS = Path(__file__).parents[1] / "native" / "checks" / "wrapped_calls.h"
_KINDS = ("i4", "i8", "r4", "r8", "c4", "c8")


def compile_flags(language: Language) -> tuple[str, ...]:
    """ThreadSanitizer's instrumentation, whose hooks the shim defines. Not for the link step."""
    flags = (
        "-fsanitize=thread",
        "-fno-omit-frame-pointer",
        "-mstringop-strategy=libcall",
    )
    if language is Language.FORTRAN:
        return flags
    no_builtins = (
        f"-fno-builtin-{name}"
        for name in ("memset", "memcpy", "memmove", "bzero", "strcpy", "strncpy", "strcat")
    )
    return (*flags, "-U__SANITIZE_THREAD__", "-U_FORTIFY_SOURCE", "-Wno-tsan", *no_builtins)


def link_flags() -> tuple[str, ...]:
    """Sends the library calls that touch or free memory through the shim."""
    names = []
    for each_kind, name in re.findall(r"^(EACH_KIND\()?[A-Z]+[(,] ?(\w+)", _WRAPPED_CALLS.read_text(), re.M):
        names += [f"{name}_{kind}" for kind in _KINDS] if each_kind else [name]
    return ("-Wl," + ",".join(f"--wrap={name}" for name in names),)
