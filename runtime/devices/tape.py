"""The native calls that one execution of a directive came down to."""

import ctypes
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ...model.formulas import Formula
from .. import shim
from ..errors import FatalError
from ..events import Launching

MOST_ARGUMENTS = 6

Failure = Callable[[int], FatalError]  # from the status that a step returned


class Step(NamedTuple):
    function: int
    arguments: Sequence[int]
    failure: Failure | None = None
    launch: Launching | None = None  # that it is part of
    clock: int = 0  # the address of the seconds that its time is added to


class GangCount(NamedTuple):
    """How a launch's first gang count follows the host's values, and the counts that its buffers suit."""

    formula: Formula
    least: int
    most: int


def entry_point(library: ctypes.CDLL, name: str) -> int:
    return ctypes.cast(library[name], ctypes.c_void_p).value or 0


COPY, FILL, DIFFERS, OUTSIDE, LAUNCH = (
    entry_point(shim.library, f"acc_emulate_{name}")
    for name in ("copy", "fill", "differs", "outside", "launch")
)


class Tape:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.closing: Step | None = None  # one wait, for all the synchronous work
        self.gang_cells: list[tuple[GangCount, int]] = []  # where each launch finds its count
        self.is_spoiled = False  # something happened that cannot be repeated
        self.kept: list[Any] = []  # what the steps point to
        # For the steps that are added next:
        self.launch: Launching | None = None
        self.clock = 0
        self.host_failure: Failure | None = None

    def add(
        self, function: int, *arguments: int, failure: Failure | None = None, is_timed: bool = False
    ) -> None:
        timing = (self.launch, self.clock) if is_timed else (None, 0)
        self.steps.append(Step(function, arguments, failure or self.host_failure, *timing))

    def keep(self, value: Any) -> int:
        """The address of a ctypes object, which will live as long as the tape."""
        self.kept.append(value)
        return ctypes.addressof(value)

    def keep_bytes(self, content: bytes | bytearray) -> int:
        """Aligned to 16."""
        address = (self.keep(ctypes.create_string_buffer(len(content) + 15)) + 15) & -16
        ctypes.memmove(address, bytes(content), len(content))
        return address

    def keep_words(self, words: Sequence[int]) -> int:
        return self.keep((ctypes.c_long * len(words))(*words))

    def keep_arguments(
        self, block: bytearray, values: Sequence[tuple[int, int, int]], failure: Failure
    ) -> int:
        """A kernel's argument block, with steps that fetch its values afresh."""
        address = self.keep_bytes(block)
        for offset, host, size in values:
            self.add(COPY, address + offset, host, size, 0, 0, failure=failure)
        return address
