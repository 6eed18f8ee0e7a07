"""A real GPU, through CuPy's low-level bindings. Each queue is a stream, the synchronous one included."""

import ctypes
import os
from collections.abc import Callable, Sequence
from functools import wraps
from itertools import product
from time import perf_counter
from typing import Concatenate, ParamSpec, TypeVar

from cupy_backends.cuda.api import driver, runtime

from ...model.manifest import Manifest, Memory
from .. import shim
from ..data.ranges import Ranges
from ..errors import DeviceUnavailable, FatalError, KernelFault
from .backend import Launch, Steps
from .cuda_calls import BAD_HOST_MEMORY, Calls, Pace
from .cuda_launches import lay_out
from .cuda_modules import Modules
from .page_locking import PORTABLE_AND_MAPPED, lock_shared_memory
from .tape import Tape

_OUT_OF_MEMORY, _UNLOADING, _NOT_READY, _ILLEGAL_ADDRESS = 2, 4, 600, 700
_PAGE_SLACK = 16 << 20
_LARGEST_RESULT = 4096  # as in `native/gpu/staging.c`
_KERNEL_FAULTS = range(700, 720)

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def device_count() -> int:
    try:
        return int(runtime.getDeviceCount())
    except (RuntimeError, OSError) as error:
        raise DeviceUnavailable(f"no usable GPU ({error}); `--device cpu` needs none") from error


def _on_gpu(
    method: "Callable[Concatenate[CudaBackend, Arguments], Result]",
) -> "Callable[Concatenate[CudaBackend, Arguments], Result]":
    """Catches up with replayed work, selects the GPU for this thread, and turns CUDA's errors into ours."""

    @wraps(method)
    def call(backend: "CudaBackend", /, *arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        try:
            backend.calls.now("catch_up")
            runtime.setDevice(backend.number)
            return method(backend, *arguments, **named)
        except (runtime.CUDARuntimeError, driver.CUDADriverError) as error:
            if error.status == _UNLOADING:  # static destructors run after CUDA has shut down
                return True  # type: ignore[return-value]
            raise backend.failure(error.status, str(error)) from error

    return call


class CudaBackend:
    def __init__(self, number: int, manifest: Manifest) -> None:
        self.number = number
        self.tape: Tape | None = None
        self.changes = 0
        self._memory = manifest.configuration.memory
        self._streams: dict[int | None, int] = {}
        self._last_uses: dict[int, int] = {}  # an event for each block that a queue has used
        self._pinned: Ranges[int] = Ranges()
        self._kernels: dict[tuple[int, str], int] = {}  # numbered from 1
        self._running = ctypes.c_long()  # where each kernel writes its number, which a fault leaves readable
        try:
            self._start(manifest)
        except (runtime.CUDARuntimeError, driver.CUDADriverError) as error:
            raise self.failure(error.status, str(error)) from error
        shim.library.acc_emulate_watch_exit()  # again, so as to come ahead of CUDA's own exit handler

    def _start(self, manifest: Manifest) -> None:
        runtime.setDevice(self.number)
        runtime.free(0)  # makes the context
        shim.library.acc_emulate_gpu_load()
        self.calls = Calls(driver.ctxGetCurrent(), self.stream(None), self.failure)
        properties = runtime.getDeviceProperties(self.number)
        self.name = os.fsdecode(properties["name"])
        self.driver = str(runtime.driverGetVersion())
        architecture = 10 * properties["major"] + properties["minor"]
        self._modules = Modules(manifest.units.values(), manifest.configuration, architecture)
        self._can_start_early = architecture >= 90
        self._marker = runtime.eventCreateWithFlags(runtime.eventDisableTiming)
        self._running = ctypes.c_long.from_address(runtime.hostAlloc(8, PORTABLE_AND_MAPPED))
        self._running.value = 0
        self._unclaimed: int = runtime.memGetInfo()[0] - _PAGE_SLACK

    def failure(self, status: int, text: str = "") -> FatalError:
        description = text or f"CUDA error {status}"
        if status == BAD_HOST_MEMORY:
            return DeviceUnavailable("the host memory of a queued transfer was gone before it was waited for")
        if status not in _KERNEL_FAULTS:
            return DeviceUnavailable(f"the GPU's driver refused a call: {description}")
        culprit = next((key for key, number in self._kernels.items() if number == self._running.value), None)
        return KernelFault(description="" if status == _ILLEGAL_ADDRESS else description, kernel=culprit)

    @_on_gpu
    def memory(self) -> tuple[int, int]:
        free, total = runtime.memGetInfo()
        # The driver counts in pages of 2 MiB, so small allocations would not show.
        return min(free, self._unclaimed), total

    @_on_gpu
    def allocate(self, size: int) -> int:
        address = _or_null(lambda: runtime.malloc(size))
        self._unclaimed -= size if address else 0
        return address

    @_on_gpu
    def release(self, address: int, size: int) -> None:
        self.changes += 1
        self._unclaimed += size
        runtime.free(address)  # waits for all queues
        if event := self._last_uses.pop(address, 0):
            runtime.eventDestroy(event)

    @_on_gpu
    def allocate_shared(self, size: int) -> int:
        if address := _or_null(lambda: runtime.hostAlloc(size, PORTABLE_AND_MAPPED)):
            self._pinned.add(address, size, address)
        return address

    @_on_gpu
    def release_shared(self, address: int, size: int) -> None:
        self._pinned.remove(address)
        runtime.freeHost(address)

    def retire(self, address: int, queue: int | None) -> None:
        if queue is not None:
            self._mark(self._last_use(address), queue)

    def reuse(self, address: int, queue: int | None) -> None:
        if self.tape or address in self._last_uses:
            self._follow(self._last_use(address), queue)

    @_on_gpu
    def upload(self, address: int, host: int, run: int, steps: Steps, queue: int | None) -> bool:
        if not _is_accessible(host, run, steps, writing=False):
            return False
        is_done = self._move("upload", address, host, run, steps, queue)
        # CUDA copies ordinary memory before it returns, but reads page-locked memory later.
        if queue is not None and self._memory is not Memory.SEPARATE:
            self.wait((queue,), None)
        self._finish(queue)
        return is_done

    @_on_gpu
    def download(self, host: int, address: int, run: int, steps: Steps, queue: int | None) -> bool:
        if not _is_accessible(host, run, steps, writing=True):
            return False
        if self.tape and self.tape.clock and queue is None and run > _LARGEST_RESULT:
            # The kernels' time ends here.
            self.calls.make(self.tape, "wait", self.stream(None), pace=Pace.ALONE, is_timed=True)
            self.tape.clock = 0
        is_done = self._move("download", host, address, run, steps, queue)
        self._finish(queue)
        return is_done

    def storage(self, address: int) -> int:
        return 0

    def write(self, address: int, content: bytes, queue: int | None) -> None:
        keeper = self.tape or Tape()
        self.upload(address, keeper.keep_bytes(content), len(content), (), queue)

    @_on_gpu
    def copy(self, address: int, source: int, size: int, queue: int | None) -> None:
        self._make("cuMemcpyAsync", address, source, size, self.stream(queue))
        self._finish(queue)

    @_on_gpu
    def fill(self, address: int, byte: int, size: int, queue: int | None) -> None:
        self._make("cuMemsetD8Async", address, byte, size, self.stream(queue), pace=_unseen(queue))
        self._finish(queue)

    @_on_gpu
    def launch(self, launch: Launch, queue: int | None) -> float:
        unit, kernel, keeper = launch.unit, launch.kernel, self.tape or Tape()
        functions = [
            self._modules.function(unit, name, launch.broken) for name in (kernel.name, kernel.finisher)
        ]
        self._share_host_memory()
        number = self._kernels.setdefault((unit.identity, kernel.name), len(self._kernels) + 1)
        sign_in = ctypes.addressof(self._running), number
        native = lay_out(launch, functions, self.stream(queue), sign_in, self._can_start_early, keeper)
        is_unseen = queue is None and unit.identity not in self._modules.printing_units
        pace = Pace.HELD if is_unseen else Pace.ALONE
        start = perf_counter()
        self.calls.make(self.tape, "launch", native, pace=pace, is_timed=True)
        self._finish(queue)
        return perf_counter() - start

    @_on_gpu
    def wait(self, queues: Sequence[int] | None, waiter: int | None) -> None:
        if queues is None and waiter is None and len(self._streams) == 1 and shim.gpu_is_private.value:
            # With no queues, a tape has nothing to wait for.
            self._delivering(self.calls.now("wait", 0))
            return
        if waiter is None:
            for stream in (0,) if queues is None else map(self.stream, queues):
                self._delivering(self._make("wait", stream))
            return
        for queue in list(self._streams) if queues is None else queues:
            if queue != waiter:
                self._mark(self._marker, queue)
                self._follow(self._marker, waiter)

    @_on_gpu
    def is_idle(self, queue: int | None) -> bool:
        for stream in list(self._streams.values()) if queue is None else [self.stream(queue)]:
            status = runtime.streamQuery(stream)
            if status == _NOT_READY:
                return False
            runtime.check_status(status)
        self._delivering(self.calls.now("deliver"))
        return True

    def stream(self, queue: int | None) -> int:
        if queue not in self._streams:
            runtime.setDevice(self.number)
            self.changes += 1
            self._streams[queue] = runtime.streamCreateWithFlags(runtime.streamNonBlocking)
        return self._streams[queue]

    def _make(self, name: str, *arguments: int, pace: Pace = Pace.ALONE) -> bool:
        return self.calls.make(self.tape, name, *arguments, pace=pace)

    def _finish(self, queue: int | None) -> None:
        if queue is None:
            self._delivering(self.calls.finish(self.tape))

    def _delivering(self, is_done: bool) -> None:
        if not is_done:
            raise self.failure(BAD_HOST_MEMORY)

    def _move(self, way: str, to: int, source: int, run: int, steps: Steps, queue: int | None) -> bool:
        self._share_host_memory()
        stream, host = self.stream(queue), source if way == "upload" else to
        if not steps and (self._memory is not Memory.SEPARATE or self._pinned.find(host)):
            return self._make("cuMemcpyAsync", to, source, run, stream)
        if not steps:
            pace = Pace.LAGGING if way == "upload" else Pace.WAITED_FOR
            pace = Pace.ALONE if queue is not None or run > _LARGEST_RESULT else pace
            return self._make(way, to, source, run, stream, queue is not None, pace=pace)
        if self.tape:
            self.tape.is_spoiled = True
        self._delivering(self.calls.now("deliver_to", host, _reach(run, steps)))
        (rows, to_pitch, source_pitch), *outer = steps
        for indices in product(*(range(count) for count, _, _ in outer)):
            plane = to + sum(index * step[1] for index, step in zip(indices, outer, strict=True))
            source_plane = source + sum(index * step[2] for index, step in zip(indices, outer, strict=True))
            runtime.memcpy2DAsync(
                plane, to_pitch, source_plane, source_pitch, run, rows, runtime.memcpyDefault, stream
            )
        return True

    @_on_gpu
    def _last_use(self, address: int) -> int:
        if address not in self._last_uses:
            self._last_uses[address] = runtime.eventCreateWithFlags(runtime.eventDisableTiming)
        return self._last_uses[address]

    def _mark(self, event: int, queue: int | None) -> None:
        self._make("cuEventRecord", event, self.stream(queue))

    def _follow(self, event: int, queue: int | None) -> None:
        self._make("cuStreamWaitEvent", self.stream(queue), event, 0, pace=_unseen(queue))

    def _share_host_memory(self) -> None:
        if self._memory is not Memory.SEPARATE:
            lock_shared_memory(self._memory)
            if self.tape:
                self.tape.is_spoiled = True  # the heap may have grown by next time


def _unseen(queue: int | None) -> Pace:
    """For work that shows the host nothing."""
    return Pace.LAGGING if queue is None else Pace.ALONE


def _or_null(allocate: Callable[[], int]) -> int:
    try:
        return allocate()
    except runtime.CUDARuntimeError as error:
        if error.status != _OUT_OF_MEMORY:
            raise
        return 0


def _reach(run: int, steps: Steps) -> int:
    return run + sum((count - 1) * stride for count, stride, _ in steps)


def _is_accessible(host: int, run: int, steps: Steps, *, writing: bool) -> bool:
    """A fault inside the driver could not be explained, so try both ends first."""
    for end in (host, host + _reach(run, steps) - 1):
        byte = shim.read(end, 1)
        if byte is None or (writing and not shim.copy(end, byte, 1)):
            return False
    return True
