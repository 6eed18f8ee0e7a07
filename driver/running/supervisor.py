"""Starting a program as our child, and watching it until it ends."""

import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO

from ...model.frozen import frozen
from ...model.native.constants import FACTS_VARIABLE
from ..errors import UsageError
from ..processes.settings import raise_stack_limit
from .capture import Capture
from .watching import Ending, Watch

_STACK_BYTES = 1 << 30  # programs for GPUs often keep large arrays on the stack
_FORWARDED = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2)


@frozen
class Launch:
    executable: Path
    arguments: Sequence[str]
    folder: Path
    environment: Mapping[str, str]
    stdin: bytes | None
    captures: tuple[Capture, Capture] | None  # None lets it write to our own streams directly
    timeout: float | None
    output_limit: int | None
    # It then takes our place: the signals sent to us, and descriptors such as an MPI launcher's, are its.
    in_foreground: bool


def supervise(launch: Launch, facts: int, on_tick: Callable[[], bool]) -> Ending:
    """`facts` is the descriptor of the facts file."""
    with ExitStack() as cleanup:
        stdin = cleanup.enter_context(_input(launch.stdin))
        try:
            process = cleanup.enter_context(_start(launch, facts, stdin))
        except OSError as error:
            raise UsageError(f"cannot run `{launch.executable}`: {error.strerror}") from error
        send = partial(_send, process, launch)
        cleanup.callback(send, signal.SIGKILL)
        watch = Watch(send)
        watch.set_limits(launch.timeout, launch.output_limit)
        if launch.captures and process.stdout and process.stderr:
            watch.capture((process.stdout, process.stderr), launch.captures)
        if launch.in_foreground:
            cleanup.enter_context(_handling(_FORWARDED, partial(_forward, process, launch)))
        watch.until(lambda: process.poll() is not None, on_tick)
        return Ending(process.returncode, watch.limit)


@contextmanager
def _input(text: bytes | None) -> Iterator[IO[bytes] | None]:
    """A file never blocks its writer, as a pipe would if the program did not read it."""
    if text is None:
        yield None
        return
    with tempfile.TemporaryFile() as file:
        file.write(text)
        file.seek(0)
        yield file


def _has_own_group(launch: Launch) -> bool:
    """Only if we may have to end it. Otherwise it stays with us, under the shell's job control."""
    return launch.timeout is not None or not launch.in_foreground


def _start(launch: Launch, facts: int, stdin: IO[bytes] | None) -> subprocess.Popen[bytes]:
    os.set_inheritable(facts, launch.in_foreground)
    output = subprocess.PIPE if launch.captures else None
    return subprocess.Popen(
        [launch.executable, *launch.arguments],
        bufsize=0,
        cwd=launch.folder,
        env={**launch.environment, FACTS_VARIABLE: str(facts)},
        stdin=stdin,
        stdout=output,
        stderr=output,
        close_fds=not launch.in_foreground,
        pass_fds=() if launch.in_foreground else (facts,),
        start_new_session=_has_own_group(launch),
        preexec_fn=lambda: raise_stack_limit(_STACK_BYTES),
    )


@contextmanager
def _handling(signals: Sequence[int], handle: Callable[[int], None]) -> Iterator[None]:
    """Leaves alone the signals that we were told to ignore, as under `nohup`."""
    is_main = threading.current_thread() is threading.main_thread()
    heeded = [number for number in signals if is_main and signal.getsignal(number) is not signal.SIG_IGN]
    previous = {number: signal.signal(number, lambda number, frame: handle(number)) for number in heeded}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _forward(process: subprocess.Popen[bytes], launch: Launch, number: int) -> None:
    if _has_own_group(launch) or not _comes_from_terminal(number):
        _send(process, launch, number)


def _send(process: subprocess.Popen[bytes], launch: Launch, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        if _has_own_group(launch):
            os.killpg(process.pid, number)
        else:
            process.send_signal(number)


def _comes_from_terminal(number: int) -> bool:
    """A terminal signals its whole foreground group, so the program has it already."""
    with suppress(OSError):
        return number in (signal.SIGINT, signal.SIGQUIT) and os.tcgetpgrp(0) == os.getpgrp()
    return False
