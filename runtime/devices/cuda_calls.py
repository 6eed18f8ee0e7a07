"""Calls that give a GPU work. Each is made now, and also goes on the tape if one is being recorded."""

import ctypes
from collections.abc import Callable
from ctypes import c_double, c_long
from enum import IntEnum
from functools import cache
from typing import Any

from .. import shim
from ..errors import FatalError
from .tape import Failure, Step, Tape

BAD_HOST_MEMORY = -1
_UNLOADING = 4  # static destructors run after CUDA has shut down


class Pace(IntEnum):
    """How closely the host must follow a piece of work. A tape takes the strictest of its steps."""

    ALONE = 0  # it starts only when the GPU has caught up
    WAITED_FOR = 1  # it is on the synchronous stream, and does not hold the host up before the tape's end
    LAGGING = 2  # and the host sees nothing of it
    HELD = 3  # and it is a launch, which may be sent along with the next ones


class _Turn(ctypes.Structure):
    """As in `native/gpu/lag.c`."""

    _fields_ = (
        *((name, c_long) for name in ("context", "stream", "pace", "clock", "runs", "is_alone")),
        *((name, c_double) for name in ("start", "seconds")),
    )


@cache
def _function(name: str) -> tuple[Any, int]:
    """One of the driver's, or of `native/gpu/`, and its address."""
    function = (
        ctypes.PyDLL("libcuda.so.1")[name] if name[:2] == "cu" else shim.library[f"acc_emulate_gpu_{name}"]
    )
    return function, ctypes.cast(function, ctypes.c_void_p).value or 0


class Calls:
    def __init__(self, context: int, synchronous_stream: int, failure: Callable[[int], FatalError]) -> None:
        self._context = context
        self._stream = synchronous_stream
        self._failure = failure
        self._turn = _Turn()
        self._tape: Tape | None = None  # that the turn is of

    def now(self, name: str, *arguments: int) -> bool:
        """False if host memory was not there."""
        status = _function(name)[0](*map(c_long, arguments))
        if status not in (0, _UNLOADING, BAD_HOST_MEMORY):
            raise self._failure(status)
        return bool(status != BAD_HOST_MEMORY)

    def make(self, tape: Tape | None, name: str, *arguments: int, pace: Pace, is_timed: bool = False) -> bool:
        if tape:
            turn = self._begin(tape)
            turn.pace = min(turn.pace, pace)
            tape.add(_function(name)[1], *arguments, failure=self._failure_on(tape), is_timed=is_timed)
        return self.now(name, *arguments)

    def finish(self, tape: Tape | None) -> bool:
        """Waits for synchronous work. On a tape, one wait at the end does for all of it."""
        if tape:
            turn = self._begin(tape)
            turn.clock = tape.clock
            tape.closing = Step(_function("finish")[1], (ctypes.addressof(turn),), self._failure_on(tape))
        return self.now("wait", self._stream)

    def _begin(self, tape: Tape) -> _Turn:
        if tape is not self._tape:
            self._tape, self._turn = tape, _Turn(self._context, self._stream, Pace.HELD)
            tape.add(_function("begin")[1], tape.keep(self._turn), failure=self._failure)
        return self._turn

    def _failure_on(self, tape: Tape) -> Failure:
        on_host = tape.host_failure or self._failure
        return lambda status: (on_host if status == BAD_HOST_MEMORY else self._failure)(status)
