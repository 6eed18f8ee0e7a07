"""What compiler flags change in the meaning of C source."""

from __future__ import annotations

import platform
import re
from collections.abc import Sequence

from ....model.frozen import frozen
from ....model.ir.types import CHAR, DOUBLE, FLOAT, Integer, Real

_UNSIGNED_PLAIN_CHAR = Integer(1, signed=False)


@frozen
class Dialect:
    char: Integer = CHAR
    real_constant: Real = DOUBLE  # the type of `0.1`
    has_short_enums: bool = False
    has_unsigned_bit_fields: bool = False  # unless they are declared `signed`
    packs_structs: bool = False
    largest_alignment: int | None = None  # of a member, as `#pragma pack` sets it
    infers_auto: bool = False  # `auto x = 1.5` takes its initializer's type from C23 on
    unifies_enumerators: bool = False

    @staticmethod
    def from_flags(flags: Sequence[str], gcc_release: int = 0) -> Dialect:
        """Of `-fX` and `-fno-X`, the flags hold one at most."""
        values = dict(flag.split("=", 1) for flag in flags if "=" in flag)
        is_signed = "-funsigned-char" not in flags and (
            "-fno-unsigned-char" in flags or platform.machine() == "x86_64"
        )
        limit = values.get("-fpack-struct", "")
        return Dialect(
            CHAR if is_signed else _UNSIGNED_PLAIN_CHAR,
            FLOAT if "-fsingle-precision-constant" in flags else DOUBLE,
            has_short_enums="-fshort-enums" in flags,
            has_unsigned_bit_fields="-funsigned-bitfields" in flags,
            packs_structs="-fpack-struct" in flags,
            largest_alignment=int(limit) if limit.isdecimal() else None,
            infers_auto=bool(re.fullmatch(r"(c|gnu)2\w", values.get("-std", ""))),
            unifies_enumerators=gcc_release >= 13,
        )
