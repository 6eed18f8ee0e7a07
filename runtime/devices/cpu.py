"""The emulated device: its own memory in this process, and kernels compiled for the host's processor.

Queued work runs at once; the checkers keep it pending until it is waited for.
"""

import ctypes
import mmap
import os
from bisect import bisect_left
from collections.abc import Sequence
from ctypes import c_int, c_long, c_void_p
from functools import cache
from time import perf_counter

from ...model.types import round_up
from .. import shim
from ..errors import DeviceUnavailable, FatalError, KernelFault
from ..shim import DEVICE_BASE, DEVICE_SPAN, STORAGE_OFFSET, CpuLaunch, Outcome
from .backend import Launch, Steps
from .tape import COPY, FILL, LAUNCH, Tape, entry_point

_COMMIT_STEP = 2 << 20
_SHARED_SPAN = DEVICE_SPAN // 4  # the top of the range
_MARGIN = 1 << 20  # around the blocks, where a subscript that is slightly out finds memory, as on a GPU
_LARGE = 1 << 20
_STAGGER = 4096 + 512  # keeps large arrays of one size out of each other's cache sets
_NO_ACCESS, _READ_WRITE = 0, mmap.PROT_READ | mmap.PROT_WRITE
_FIXED, _NO_RESERVE, _FIXED_NO_REPLACE = 0x10, 0x4000, 0x100000
_PRIVATE = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | _NO_RESERVE
_REMAP_TO_FIXED = 3
_SIGNALS = {4: "an illegal instruction", 8: "an integer division by zero"}

_mmap = shim.function("mmap", c_long, c_long, c_long, c_int, c_int, c_int, c_long)
_mremap = shim.function("mremap", c_long, c_long, c_long, c_long, c_int, c_long)
_mprotect = shim.function("mprotect", c_int, c_long, c_long, c_int)
_madvise = shim.function("madvise", c_int, c_long, c_long, c_int)
_launch = shim.function("acc_emulate_launch", c_int, c_void_p, c_void_p)


class _FirstFit:
    """Hands out addresses from one range."""

    def __init__(self, start: int, size: int) -> None:
        self._holes = [(start, start + size)]

    def take(self, size: int) -> int:
        for position, (start, end) in enumerate(self._holes):
            if end - start >= size:
                self._holes[position : position + 1] = [(start + size, end)] if end - start > size else []
                return start
        return 0

    def give(self, start: int, size: int) -> None:
        end = start + size
        first = last = bisect_left(self._holes, (start, end))
        if first and self._holes[first - 1][1] == start:
            first -= 1
            start = self._holes[first][0]
        if last < len(self._holes) and self._holes[last][0] == end:
            end = self._holes[last][1]
            last += 1
        self._holes[first:last] = [(start, end)]


class AddressSpace:
    """The memory of all emulated devices, committed as it is needed."""

    def __init__(self) -> None:
        for base in (DEVICE_BASE, DEVICE_BASE + STORAGE_OFFSET):
            if _mmap(base, DEVICE_SPAN, _NO_ACCESS, _PRIVATE | _FIXED_NO_REPLACE, -1, 0) != base:
                raise DeviceUnavailable("cannot reserve addresses for the device; is `ulimit -v` set?")
        _madvise(DEVICE_BASE + STORAGE_OFFSET + _COMMIT_STEP, DEVICE_SPAN - _COMMIT_STEP, mmap.MADV_HUGEPAGE)
        self._own = _FirstFit(DEVICE_BASE + _MARGIN, DEVICE_SPAN - _SHARED_SPAN - _MARGIN)
        self._shared = _FirstFit(DEVICE_BASE + DEVICE_SPAN - _SHARED_SPAN, _SHARED_SPAN)
        self._committed = DEVICE_BASE

    def allocate(self, size: int) -> int:
        size = _staggered(size)
        address = self._own.take(size)
        if address and address + size + _MARGIN > self._committed:
            more = round_up(address + size + _MARGIN - self._committed, _COMMIT_STEP)
            if _mprotect(self._committed + STORAGE_OFFSET, more, _READ_WRITE):
                self._own.give(address, size)
                return 0
            self._committed += more
        return address

    def release(self, address: int, size: int) -> None:
        if size >= _LARGE:
            first_page = round_up(address, mmap.PAGESIZE)
            length = (address + size - first_page) // mmap.PAGESIZE * mmap.PAGESIZE
            _madvise(first_page + STORAGE_OFFSET, length, mmap.MADV_DONTNEED)
        self._own.give(address, _staggered(size))

    def allocate_shared(self, size: int) -> int:
        """The same pages appear at the address, for the host, and in the storage, for kernels."""
        size = round_up(size, mmap.PAGESIZE)
        address = self._shared.take(size)
        flags = mmap.MAP_SHARED | mmap.MAP_ANONYMOUS | _FIXED
        if not address or _mmap(address, size, _READ_WRITE, flags, -1, 0) != address:
            return 0
        _mremap(address, 0, size, _REMAP_TO_FIXED, address + STORAGE_OFFSET)
        return address

    def release_shared(self, address: int, size: int) -> None:
        size = round_up(size, mmap.PAGESIZE)
        for view in (address, address + STORAGE_OFFSET):
            _mmap(view, size, _NO_ACCESS, _PRIVATE | _FIXED, -1, 0)
        self._shared.give(address, size)


def _staggered(size: int) -> int:
    return size + _STAGGER if size >= _LARGE else size


@cache
def _kernel_library(path: str) -> ctypes.CDLL:
    return ctypes.CDLL(path, os.RTLD_NOW)


def _symbol(path: str, name: str) -> int | None:
    return entry_point(_kernel_library(path), name) if name else None


class CpuBackend:
    driver = "emulated"

    def __init__(self, space: AddressSpace, name: str, capacity: int, adds_offset_always: bool) -> None:
        self.name = name
        self.tape: Tape | None = None
        self.changes = 0
        self._space = space
        self._capacity = self._free = capacity
        self._adds_offset_always = adds_offset_always
        self._launches: dict[tuple[int, str], CpuLaunch] = {}
        self.allocate_shared = space.allocate_shared
        self.release_shared = space.release_shared

    def memory(self) -> tuple[int, int]:
        return self._free, self._capacity

    def allocate(self, size: int) -> int:
        address = self._space.allocate(size) if size <= self._free else 0
        if address:
            self._free -= size
        return address

    def release(self, address: int, size: int) -> None:
        self._space.release(address, size)
        self._free += size
        self.changes += 1

    def retire(self, address: int, queue: int | None) -> None:
        """Nothing is ever in flight."""

    reuse = retire

    def upload(self, address: int, host: int, run: int, steps: Steps, queue: int | None) -> bool:
        return self._move(address + STORAGE_OFFSET, host, run, steps)

    def download(self, host: int, address: int, run: int, steps: Steps, queue: int | None) -> bool:
        return self._move(host, address + STORAGE_OFFSET, run, steps)

    def storage(self, address: int) -> int:
        return address + STORAGE_OFFSET

    def write(self, address: int, content: bytes, queue: int | None) -> None:
        self._move(
            address + STORAGE_OFFSET, self.tape.keep_bytes(content) if self.tape else content, len(content)
        )

    def copy(self, address: int, source: int, size: int, queue: int | None) -> None:
        self._move(address + STORAGE_OFFSET, source + STORAGE_OFFSET, size)

    def _move(self, to: int, source: int | bytes, run: int, steps: Steps = ()) -> bool:
        if self.tape and isinstance(source, int):
            flat = self.tape.keep_words([word for step in steps for word in step])
            self.tape.add(COPY, to, source, run, len(steps), flat)
        return shim.copy(to, source, run, steps)

    def fill(self, address: int, byte: int, size: int, queue: int | None) -> None:
        ctypes.memset(address + STORAGE_OFFSET, byte, size)
        if self.tape:
            self.tape.add(FILL, address + STORAGE_OFFSET, byte, size)

    def launch(self, launch: Launch, queue: int | None) -> float:
        unit, kernel = launch.unit, launch.kernel
        native = self._launches.get((unit.identity, kernel.name))
        if native is None:
            native = CpuLaunch(_symbol(unit.binary, kernel.name), _symbol(unit.binary, kernel.finisher))
            self._launches[unit.identity, kernel.name] = native
        native.geometry = (*launch.gangs, launch.workers, launch.vector_length)
        start = perf_counter()
        # The contents of a bytes object are aligned to 16.
        if _launch(ctypes.byref(native), bytes(launch.arguments)):
            raise self._failure(0)
        seconds = perf_counter() - start
        if tape := self.tape:
            arguments = tape.keep_arguments(launch.arguments, launch.values, self._failure)
            kept = tape.keep(CpuLaunch.from_buffer_copy(native))
            tape.add(LAUNCH, kept, arguments, failure=self._failure, is_timed=True)
            tape.gang_cells.append((launch.gang_count, kept + CpuLaunch.geometry.offset))
        return seconds

    def _failure(self, status: int) -> FatalError:
        """Why the last launch was abandoned."""
        fault = shim.fault
        frames = fault.frames[: fault.frame_count]
        if fault.outcome == Outcome.STOPPED:
            shim.library.exit(fault.detail)
        if fault.outcome == Outcome.EXHAUSTED:
            return KernelFault(None, frames, f"a private array of {fault.detail} bytes that does not fit")
        if fault.detail in _SIGNALS:
            return KernelFault(None, frames, _SIGNALS[fault.detail])
        if fault.address == -1:
            return KernelFault(None, frames)
        address = fault.address - STORAGE_OFFSET
        is_offset = self._adds_offset_always or 0 <= address - DEVICE_BASE < DEVICE_SPAN
        return KernelFault(address if is_offset else fault.address, frames)

    def wait(self, queues: Sequence[int] | None, waiter: int | None) -> None:
        """Nothing is ever in flight."""

    def is_idle(self, queue: int | None) -> bool:
        return True

    def stream(self, queue: int) -> int:
        return 0x1000 + queue
