"""What compiler flags change in the meaning of Fortran source. A module keeps the dialect of its own file."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ....model.frozen import frozen

_ZEROS = {"integer": "0", "real": "zero", "logical": "false", "character": "0"}
_ESCAPE = re.compile(rb"\\(?:([abfnrtv0\\])|x([0-9a-fA-F]{2})|(?:u00|U000000)([0-9a-fA-F]{2}))")
_ESCAPED = dict(zip(b"abfnrtv0\\", b"\a\b\f\n\r\t\v\0\\", strict=True))


@frozen
class Dialect:
    integer: int = 4  # the default kind, of logicals too
    real: int = 4
    double: int = 8
    promotions: tuple[tuple[str, int, int], ...] = ()  # `-freal-4-real-8` is ("real", 4, 8)
    has_escapes: bool = False  # `-fbackslash`
    has_signed_zero: bool = True
    aligns_commons: bool = True
    packs_types: bool = False  # `-fpack-derived`
    saves_locals: bool = False  # `-fno-automatic`
    initial_values: tuple[tuple[str, str], ...] = ()  # `-finit-real=nan` is ("real", "nan")
    initializes_components: bool = False  # `-finit-derived`
    tests_lowest_bit: bool = True  # of an integer that stands for a logical; `-Munixlogical` tests all

    @staticmethod
    def from_flags(flags: Sequence[str]) -> Dialect:
        """Of `-fX` and `-fno-X`, the flags hold one at most."""
        promoted: dict[tuple[str, int], int] = {}
        initial: dict[str, str] = {}
        for flag in flags:
            if found := re.fullmatch(r"-f(real|integer)-(\d+)-\1-(\d+)", flag):
                promoted[found[1], int(found[2])] = int(found[3])
            elif found := re.fullmatch(r"-finit-(\w+)=(.+)", flag):
                initial[found[1]] = found[2].lower()
            elif flag == "-finit-local-zero":
                initial |= _ZEROS
        real = next((kind for kind in (8, 10, 16) if f"-fdefault-real-{kind}" in flags), None)
        double = 8 if "-fdefault-double-8" in flags else 16 if real else promoted.get(("real", 8), 8)
        return Dialect(
            8 if "-fdefault-integer-8" in flags else promoted.get(("integer", 4), 4),
            real or promoted.get(("real", 4), 4),
            double,
            tuple((*written, kind) for written, kind in promoted.items()),
            has_escapes="-fbackslash" in flags,
            has_signed_zero="-fno-sign-zero" not in flags,
            aligns_commons="-fno-align-commons" not in flags,
            packs_types="-fpack-derived" in flags,
            saves_locals="-fno-automatic" in flags,
            initial_values=tuple(initial.items()),
            initializes_components="-finit-derived" in flags,
            tests_lowest_bit="-Munixlogical" not in flags,
        )

    def promoted(self, keyword: str, kind: int | None) -> int | None:
        """For a kind written in a declaration or a literal. The `kind` argument of an intrinsic stays."""
        written = ("real" if keyword == "complex" else keyword, kind)
        return next((new for category, old, new in self.promotions if (category, old) == written), kind)

    def string(self, written: bytes) -> bytes:
        if not self.has_escapes:
            return written
        return _ESCAPE.sub(
            lambda found: bytes([_ESCAPED[found[1][0]] if found[1] else int(found[2] or found[3], 16)]),
            written,
        )
