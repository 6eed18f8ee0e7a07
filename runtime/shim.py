"""The native shim, as Python sees it. The structures are those of `native/internal.h`."""

import ctypes
import os
from collections.abc import Callable, Sequence
from ctypes import c_char_p, c_double, c_int, c_long, c_void_p
from enum import IntEnum
from typing import Any

DEVICE_BASE = 0x2300200000
DEVICE_SPAN = 0x4000000000
STORAGE_OFFSET = 0x100000000000
MOST_FRAMES = 48

# Calls keep the interpreter's lock: the shim lets only one thread in at a time anyway.
library = ctypes.PyDLL("libacc_emulate.so", os.RTLD_NOLOAD | os.RTLD_NOW)


class Outcome(IntEnum):
    FINISHED = 0
    FAULTED = 1
    STOPPED = 2
    EXHAUSTED = 3


class Settings(ctypes.Structure):
    _fields_ = (
        ("manifest", c_char_p),
        ("python", c_char_p),
        ("libpython", c_char_p),
        ("records", c_int),
        ("pid", c_int),
        ("heap_start", c_long),
    )


class FaultRecord(ctypes.Structure):
    _fields_ = (
        ("outcome", c_long),
        ("detail", c_long),
        ("address", c_long),
        ("frame_count", c_long),
        ("frames", c_long * MOST_FRAMES),
    )


class CpuLaunch(ctypes.Structure):
    _fields_ = (("kernel", c_void_p), ("finisher", c_void_p), ("geometry", c_long * 5), ("work", c_double))


def function(name: str, result: Any, *parameters: Any) -> Any:
    """A function of the shim, or of the C library that it depends on."""
    found = library[name]
    found.restype = result
    found.argtypes = parameters
    return found


settings = Settings.in_dll(library, "acc_emulate_settings")
fault = FaultRecord.in_dll(library, "acc_emulate_fault")
cores = c_int.in_dll(library, "acc_emulate_cores")
follows_mpi = c_int.in_dll(library, "acc_emulate_follows_mpi")
gpu_is_private = c_int.in_dll(library, "acc_emulate_gpu_is_private")
standard_output = c_void_p.in_dll(library, "stdout")

heap_end = function("sbrk", c_long, c_long)
allocate: Callable[[int], int] = function("malloc", c_long, c_long)
free = function("free", None, c_long)
_copy = function("acc_emulate_copy", c_int, c_void_p, c_void_p, c_long, c_long, c_void_p)
_object_of = function("acc_emulate_object_of", c_char_p, c_long, c_void_p)
_dlsym = function("dlsym", c_long, c_void_p, c_char_p)
_small_buffer = ctypes.create_string_buffer(256)


def copy(to: int, source: int | bytes, run: int, steps: Sequence[tuple[int, int, int]] = ()) -> bool:
    """Steps are `(count, stride in to, stride in source)`. After a failure, `fault` holds the address."""
    if not steps:
        return not _copy(to, source, run, 0, None)
    flat = [word for step in steps for word in step]
    return not _copy(to, source, run, len(steps), (c_long * len(flat))(*flat))


def read(address: int, size: int) -> bytes | None:
    """None if the memory cannot be read."""
    buffer = _small_buffer if size <= len(_small_buffer) else ctypes.create_string_buffer(size)
    return None if _copy(buffer, address, size, 0, None) else buffer.raw[:size]


def address_of(symbol: str) -> int:
    """0 if the program has no such symbol."""
    return int(_dlsym(None, symbol.encode()))


def backtrace() -> list[int]:
    frames = (c_long * MOST_FRAMES)()
    return list(frames[: library.acc_emulate_backtrace(frames)])


def object_of(return_address: int) -> tuple[str, int] | None:
    """The file that holds a call, and the call's offset in it."""
    offset = c_long()
    path = _object_of(return_address, ctypes.byref(offset))
    return (os.fsdecode(path), offset.value) if path else None
