"""The support code that a generated source needs, and no more.

The `.h` files in `templates/` are made of blocks, each opening with `// provides: names`. Mentioning
`acc::name` anywhere pulls in the blocks that provide it. `Complex` needs no prefix.
"""

import re
from functools import cache
from pathlib import Path

from ...model.native import kernel_checks
from ...model.plans.manifest import Device
from .literals import CLASSIFIERS, LIBM

TEMPLATES = Path(__file__).parent.parent / "templates"
_MARK = re.compile(r"^// provides: (.*)\n", re.MULTILINE)
_MENTION = re.compile(r"\b(?:acc::|(?=Complex<))(\w+)")
_ONLY_FOR = {"cpu.h": Device.CPU, "checks.h": Device.CPU, "cuda.h": Device.CUDA}


@cache
def blocks(device: Device) -> dict[str, list[str]]:
    found = _shared_with_checkers() if device is Device.CPU else {}
    for path in sorted(TEMPLATES.glob("*.h")):
        if _ONLY_FOR.get(path.name, device) is device:
            parts = _MARK.split(path.read_text(encoding="utf-8"))
            for names, text in zip(parts[1::2], parts[2::2], strict=True):
                for name in names.split():
                    found.setdefault(name, []).append(text.strip())
    return found


def _shared_with_checkers() -> dict[str, list[str]]:
    header = kernel_checks.header()
    return {name: [f'extern "C" {{\n{header}}}'] for name in re.findall(r"\bcheck_\w+", header)}


def prelude_for(text: str, device: Device) -> list[str]:
    needed: list[str] = []
    seen: set[str] = set()

    def include(user: str) -> None:
        for name in dict.fromkeys(_MENTION.findall(user)):
            for block in blocks(device).get(name) or _libm_overloads(name, device):
                if block not in seen:
                    seen.add(block)
                    include(block)
                    needed.append(block)

    include(text)
    return needed


def whole_prelude(device: Device) -> list[str]:
    """But for the runtime's own hooks."""
    names = ("Complex", *blocks(device))  # the type comes before its overloads
    return prelude_for(" ".join(f"acc::{name}" for name in names if name != "Launch"), device)


def _libm_overloads(name: str, device: Device) -> list[str]:
    """Lets a block call `acc::sqrt` and its kin at the precision of its arguments."""
    if name not in LIBM | CLASSIFIERS:
        return []
    prefix = "__builtin_" if device is Device.CPU else "::"
    if name in CLASSIFIERS:
        return [f"template <class T> ACC_FN bool {name}(T x) {{ return {prefix}{name}(+x); }}"]
    extended = f"\n    else if constexpr (acc::widest<A...> == 16) return {prefix}{name}l(a...);"
    return [
        f"template <class... A> ACC_FN auto {name}(A... a) {{\n"
        f"    if constexpr (acc::widest<A...> == 4) return {prefix}{name}f(a...);"
        f"{extended if device is Device.CPU else ''}\n"
        f"    else return {prefix}{name}(acc::widened(a)...);\n}}"
    ]
