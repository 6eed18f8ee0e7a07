"""Compiling CUDA source with NVRTC, which needs neither a GPU nor its driver."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..model.manifest import Assumption, Configuration

DEFAULT_ARCHITECTURE = 90


class NvrtcError(Exception):
    """The message is the compiler's log, or says why there is no compiler."""


def available() -> bool:
    if not find_spec("cupy_backends"):
        return False
    try:
        _library().getVersion()
    except (NvrtcError, OSError, RuntimeError):
        return False
    return True


def to_ptx(source: str, configuration: Configuration, arch: int = DEFAULT_ARCHITECTURE) -> str:
    return _compile(source, _options(configuration, f"compute_{arch}"), "getPTX").decode()


def to_cubin(
    source: str,
    configuration: Configuration,
    arch: int = DEFAULT_ARCHITECTURE,
    broken: Sequence[Assumption] = (),
) -> bytes:
    options = [*_options(configuration, f"sm_{arch}"), *(f"-D{assumption}=0" for assumption in broken)]
    return _compile(source, options, "getCUBIN")


def cached_cubin(
    path: Path, configuration: Configuration, arch: int, broken: Sequence[Assumption] = ()
) -> bytes:
    """The cubin of a source file, kept beside it where that folder can be written."""
    source = path.read_bytes()
    settings = repr((_options(configuration, f"sm_{arch}"), broken, _library().getVersion()))
    stored = path.with_suffix(f".{hashlib.sha256(settings.encode() + source).hexdigest()[:16]}.cubin")
    if stored.exists():
        return stored.read_bytes()
    cubin = to_cubin(source.decode(errors="replace"), configuration, arch, broken)
    with suppress(OSError):
        unfinished = stored.with_suffix(f".{os.getpid()}")
        unfinished.write_bytes(cubin)
        unfinished.replace(stored)
    return cubin


def _options(configuration: Configuration, target: str) -> list[str]:
    options = [f"-arch={target}", "-std=c++17", "-default-device", "--device-int128", "-lineinfo", "-w"]
    if configuration.fast_math:
        options.append("--use_fast_math")
    return [*options, f"--fmad={str(configuration.fused_multiply_add).lower()}"]


def _library() -> Any:
    """CuPy's thin binding. Its higher-level calls need a driver, and flush denormals to zero."""
    try:
        from cupy_backends.cuda.libs import nvrtc
    except ImportError as error:
        raise NvrtcError(f"{error}: install `acc-emulate[cuda12]` or `acc-emulate[cuda13]`") from error
    return nvrtc


def _compile(source: str, options: list[str], getter: str) -> bytes:
    nvrtc = _library()
    program = nvrtc.createProgram(source, "kernels.cu", [], [])
    try:
        nvrtc.compileProgram(program, options)
        result: bytes = getattr(nvrtc, getter)(program)
    except nvrtc.NVRTCError as error:
        raise NvrtcError(nvrtc.getProgramLog(program) or str(error)) from error
    finally:
        nvrtc.destroyProgram(program)
    return result
