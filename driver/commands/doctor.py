"""Checking that this machine has what acc-emulate needs."""

import ctypes.util
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from ...model.frozen import frozen
from ...model.reports.report import Status
from ...model.span import Language
from ...runtime.libraries.names import BLAS_FILE, BLAS_PACKAGE, FFT_PACKAGE, has_fft_header
from ..api import can_emit_ptx, run
from ..cache import Cache
from ..errors import UsageError
from ..job import Job
from ..rendering.terminal import render_report
from ..toolchain.compilers import Toolchain

_C_PROBE = """int main(void) {
  int sum = 0;
  #pragma acc parallel loop reduction(+:sum)
  for (int i = 1; i <= 100; i++) sum += i;
  return sum != 5050;
}
"""
_FORTRAN_PROBE = """program probe
  integer :: i, total
  total = 0
  !$acc parallel loop reduction(+:total)
  do i = 1, 100
    total = total + i
  end do
  if (total /= 5050) error stop 1
end program
"""
_PROBES = {
    Language.FORTRAN: ("probe.f90", _FORTRAN_PROBE),
    Language.C: ("probe.c", _C_PROBE),
    Language.CPP: ("probe.cpp", _C_PROBE),
}
_TITLES = {Language.FORTRAN: "Fortran", Language.C: "C", Language.CPP: "C++"}


@frozen
class Check:
    subject: str
    passed: bool
    detail: str
    is_needed: bool


def examine() -> Iterator[Check]:
    toolchain = Toolchain(os.environ)
    basics = [
        _check("system", _system),
        *(_check(f"{_TITLES[each]} compiler", partial(toolchain.version, each)) for each in Language),
        _check(
            "binutils", lambda: ", ".join(map(toolchain.tool, ("as", "ld", "objcopy", "addr2line", "ar")))
        ),
        _check("build cache", lambda: str(Cache().shelf("scratch").parent.parent)),
    ]
    yield from basics
    if all(check.passed for check in basics):
        yield from (_check(f"a {_TITLES[each]} program", partial(_probe, each)) for each in Language)
    yield _check("OpenBLAS, for cuBLAS", _blas, is_needed=False)
    yield _check("KISS FFT, for cuFFT", partial(_fft, toolchain), is_needed=False)
    yield _check("NVRTC, for PTX", _nvrtc, is_needed=False)
    yield _check("GPU, for --device cuda", _gpu, is_needed=False)
    yield _check("service", _service, is_needed=False)


def _check(subject: str, probe: Callable[[], str], is_needed: bool = True) -> Check:
    try:
        return Check(subject, True, probe(), is_needed)
    except UsageError as error:
        return Check(subject, False, str(error), is_needed)


def _system() -> str:
    description = f"{platform.system()} on {platform.machine()}, Python {platform.python_version()}"
    if sys.platform != "linux":
        raise UsageError(f"{description}; acc-emulate needs Linux")
    return description


def _probe(language: Language) -> str:
    name, text = _PROBES[language]
    with TemporaryDirectory() as folder:
        Path(folder, name).write_text(text)
        report = run(Job([name], folder=Path(folder), timeout=60))
    if report.status is not Status.OK:
        raise UsageError(f"{report.status}\n{report.stderr}{render_report(report)}".rstrip())
    return "builds and runs on the emulated device"


def _blas() -> str:
    if ctypes.util.find_library("openblas") != BLAS_FILE:
        raise UsageError(f"install it with `sudo apt-get install {BLAS_PACKAGE}`")
    return "found"


def _fft(toolchain: Toolchain) -> str:
    if not has_fft_header(toolchain.detached(Language.C)):
        raise UsageError(f"install it with `sudo apt-get install {FFT_PACKAGE}`")
    return "found"


def _nvrtc() -> str:
    if not can_emit_ptx():
        raise UsageError("install `acc-emulate[cuda12]` or `acc-emulate[cuda13]`")
    return "found"


def _gpu() -> str:
    """Asked in another process, so that a broken driver cannot take this one down."""
    if find_spec("cupy") is None:
        raise UsageError("install `acc-emulate[cuda12]` or `acc-emulate[cuda13]`")
    question = "import cupy; print(cupy.cuda.runtime.getDeviceProperties(0)['name'].decode())"
    answer = subprocess.run([sys.executable, "-P", "-c", question], capture_output=True, text=True)
    if answer.returncode:
        raise UsageError("CuPy finds no NVIDIA GPU and driver")
    return answer.stdout.strip()


def _service() -> str:
    if find_spec("fastapi") is None:
        raise UsageError("install `acc-emulate[service]`")
    if shutil.which("bwrap") is None:
        raise UsageError("its sandbox is missing; install it with `sudo apt-get install bubblewrap`")
    return "FastAPI and bubblewrap are installed"
