"""How checked kernels and the runtime's checkers meet.

`kernel_checks.h` beside this file declares the structs and entry points, in C that is C++ too. What code
generation must know as well is declared here, and `header` joins the two for both sides.
"""

from collections.abc import Iterator
from enum import IntFlag
from pathlib import Path

from ..directives.words import Level

MOST_SUBSCRIPTS = 16
MOST_AXES = 8  # of a sweep


class LoopKind(IntFlag):
    GANG = 1 << Level.GANG
    WORKER = 1 << Level.WORKER
    VECTOR = 1 << Level.VECTOR
    IN_ORDER = 8  # independent, though it has no level
    LOCKSTEP = 16
    ONE_OF_SEVERAL = 32  # of a kernel's gang loops


class Traits(IntFlag):
    """Each is a field of `KEY`."""

    READS = 1
    WRITES = 2
    ATOMIC = 4
    POINTER = 8
    PROVED = 16  # free of races, unless another name reaches the same memory
    CONTESTED = 32  # something nearby writes through the same name
    COPIED = 64  # a load whose value is only stored elsewhere, perhaps after arithmetic
    MOVED = 128  # and without any


class BitFields:
    """Fields in one word, each with its width, from the lowest bit up."""

    def __init__(self, type_name: str, /, **widths: int) -> None:
        self._type_name = type_name
        self._widths = widths

    @property
    def fields(self) -> tuple[str, ...]:
        return tuple(self._widths)

    def largest(self, field: str) -> int:
        return (1 << self._widths[field]) - 1

    def pack(self, **values: int) -> int:
        """A field keeps the low bits of its value."""
        word = 0
        for field, width in reversed(self._widths.items()):
            word = word << width | values[field] & self.largest(field)
        return word

    def in_c(self) -> Iterator[str]:
        fields = ", ".join(f"{field} : {width}" for field, width in self._widths.items())
        yield f"typedef union {{ long word; struct {{ unsigned long {fields}; }}; }} {self._type_name};"
        shift = 0
        for field, width in self._widths.items():
            name = f"{self._type_name}_{field}".upper()
            yield f"enum {{ {name}_SHIFT = {shift}, {name}_MASK = {self.largest(field)} }};"
            shift += width


def trait_fields(traits: Traits) -> dict[str, int]:
    return {name.lower(): trait in traits for name, trait in Traits.__members__.items()}


# Describes one load or store in the source. Points with different names are taken for different variables.
KEY = BitFields("Key", number=17, **dict.fromkeys(trait_fields(Traits(0)), 1), subscripts=5, name=11, size=22)

# Describes a sweep. A certain one happens in every iteration. It is closed if nothing unordered with it uses
# the variable but its nest's sweeps. A store that is read back vouches for those loads too.
# `parallel` has a bit for each loop.
SHAPE = BitFields(
    "Shape",
    certain=1,
    closed=1,
    beside_unswept=1,
    read_back=1,
    for_all_gangs=1,
    loops=4,
    limits=5,
    parallel=MOST_AXES,
)


def header() -> str:
    kinds = ", ".join(f"LOOP_{name} = {kind.value}" for name, kind in LoopKind.__members__.items())
    lines = (
        f"enum {{ MOST_SUBSCRIPTS = {MOST_SUBSCRIPTS}, MOST_AXES = {MOST_AXES} }};",
        f"enum {{ {kinds} }};",
        *KEY.in_c(),
        *SHAPE.in_c(),
        Path(__file__).with_suffix(".h").read_text(encoding="utf-8"),
    )
    return "\n".join(lines)
