"""Watching a process until it ends: its output, and its limits."""

import io
import os
import selectors
import signal
import time
from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import IO

from ...model.frozen import frozen
from .capture import Capture

_GRACE = 1.0  # seconds between asking a program to end and ending it
_CHUNK = 1 << 16
# We look often at first and after each request, so that neither a short run nor the next request waits.
_SHORTEST_TICK, _LONGEST_TICK = 0.002, 0.05
_SHARE_OF_WAITING = 0.02


class Limit(Enum):
    TIME = auto()
    OUTPUT = auto()


@frozen
class Ending:
    status: int | None  # negative for a signal; None if we cannot know
    limit: Limit | None  # the one for which we ended it


class Watch:
    def __init__(self, send: Callable[[int], None]) -> None:
        self.limit: Limit | None = None
        self._send = send
        self._selector = selectors.PollSelector()
        self._captures: list[Capture] = []
        self._deadline = float("inf")
        self._output_limit: int | None = None

    def capture(self, streams: Iterable[IO[bytes] | io.FileIO], captures: Iterable[Capture]) -> None:
        for stream, capture in zip(streams, captures, strict=True):
            self._selector.register(stream, selectors.EVENT_READ, capture)
            self._captures.append(capture)

    def set_limits(self, seconds: float | None, output_bytes: int | None) -> None:
        self._deadline = time.monotonic() + (seconds or float("inf"))
        self._output_limit = output_bytes

    def until(self, has_ended: Callable[[], bool], on_tick: Callable[[], bool] = lambda: False) -> None:
        """`on_tick` says whether the program has asked for something.

        Does not wait for the streams to close: a child that the program left behind may hold them.
        """
        active = time.monotonic()
        while not has_ended():
            if on_tick():
                active = time.monotonic()
            self._enforce_limits()
            self._read(min(_SHORTEST_TICK + (time.monotonic() - active) * _SHARE_OF_WAITING, _LONGEST_TICK))
        last_call = time.monotonic() + _GRACE
        while self._read(0) and time.monotonic() < last_call:
            pass
        if not self.limit and self._is_past_output_limit():
            self.limit = Limit.OUTPUT

    def _is_past_output_limit(self) -> bool:
        most = self._output_limit
        return most is not None and any(capture.total > most for capture in self._captures)

    def _enforce_limits(self) -> None:
        """SIGTERM lets the runtime write out what the program has printed, and say where it was."""
        now = time.monotonic()
        is_flooding = not self.limit and self._is_past_output_limit()
        if is_flooding or now >= self._deadline:
            self._send(signal.SIGKILL if self.limit else signal.SIGTERM)
            self.limit = self.limit or (Limit.OUTPUT if is_flooding else Limit.TIME)
            self._deadline = now + _GRACE

    def _read(self, timeout: float) -> bool:
        ready = self._selector.select(timeout)
        for key, _ in ready:
            data = os.read(key.fd, _CHUNK)
            try:
                key.data.feed(data)
            except OSError:
                data = b""  # the echo failed; closing our end lets the program's own writes fail too
            if not data:
                self._selector.unregister(key.fileobj)
                key.fileobj.close()  # type: ignore[union-attr]
        return bool(ready)
