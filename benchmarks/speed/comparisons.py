"""The kernels' sizes, and the tables that compare them with their peers."""

import shutil
import statistics
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

from .measure import (
    PROGRAMS,
    SOURCES,
    Command,
    Timing,
    built,
    compiler,
    duration,
    heading,
    ours,
    ratio,
    row,
    timed,
)

# The size and the launches in a round. The first round only warms up.
Sizes = dict[str, tuple[int, int]]
ON_GPU: Sizes = {
    "triad": (1 << 28, 10),
    "dot": (1 << 28, 10),
    "stencil2": (16384, 10),
    "stencil3": (512, 10),
    "matvec_along": (16384, 10),
    "matvec_across": (16384, 10),
    "nbody": (1 << 17, 10),
    "transpose": (16384, 10),
    "histogram": (1 << 27, 10),
    "tiny": (128, 2000),
    "tiny_moving": (128, 2000),
    "tiny20": (128, 1000),
    "transfers": (1 << 25, 1),
    "pipeline": (1 << 25, 2),
}
ON_CPU: Sizes = {
    "triad": (1 << 24, 4),
    "dot": (1 << 24, 4),
    "stencil2": (4096, 4),
    "stencil3": (256, 4),
    "matvec_along": (4096, 4),
    "matvec_across": (4096, 1),
    "nbody": (4096, 2),
    "transpose": (4096, 2),
    "histogram": (1 << 22, 1),
    "tiny": (128, 20000),
    "tiny_moving": (128, 20000),
}
# A size, and the one with ten times the work
CHECKED = {
    "triad": (1 << 20, 10 << 20),
    "dot": (1 << 20, 10 << 20),
    "stencil2": (1024, 3238),
    "stencil3": (100, 215),
    "matvec_along": (1024, 3238),
    "matvec_across": (1024, 3238),
    "nbody": (1024, 3238),
    "transpose": (1024, 3238),
    "histogram": (1 << 20, 10 << 20),
}
_ONLY_IN_C = ("tiny_moving", "tiny20", "transfers", "pipeline")
_OVERHEADS = ("tiny", *_ONLY_IN_C)  # not kernels, so left out of the means


def has_gpu() -> bool:
    return bool(shutil.which("nvidia-smi") and shutil.which("nvcc"))


def _cases(sizes: Sizes, only: str) -> Iterator[tuple[str, str, tuple[int, int]]]:
    for kernel, figures in sizes.items():
        for language in SOURCES:
            if fnmatch(f"{kernel}.{language}", only) and (language == "c" or kernel not in _ONLY_IN_C):
                yield kernel, language, figures


def _host_build(folder: Path, name: str, language: str, *flags: str) -> Command | None:
    return built(folder, f"{name}-{language}", [compiler(language), *flags, SOURCES[language]])


def _summary(ratios: list[float], peer: str) -> None:
    if ratios:
        mean = statistics.geometric_mean(ratios)
        print(f"\nAgainst {peer}: geometric mean {mean:.2f}, worst {max(ratios):.2f}")


def gpu(folder: Path, only: str) -> None:
    by_hand = built(
        folder, "cuda", ["nvcc", "-O3", "-std=c++17", "-arch=native", PROGRAMS / "handwritten.cu"]
    )
    if by_hand is None:
        raise SystemExit("nvcc could not build the hand-written kernels")
    flags = ("-O3", "-fopenacc", "-foffload=nvptx-none", "-foffload-options=nvptx-none=-misa=sm_80 -lm")
    offloads = {language: _host_build(folder, "offload", language, *flags) for language in SOURCES}
    heading("Kernel", "Ours", "Hand-written", "Ratio", "Ratio to GCC's offload")
    peers: dict[str, Timing] = {}
    ratios = []
    for kernel, language, figures in _cases(ON_GPU, only):
        peer = peers[kernel] = peers.get(kernel) or timed(by_hand, kernel, *figures)
        mine = timed(ours(language, "--device", "cuda"), kernel, *figures)
        offload = timed(command, kernel, *figures) if (command := offloads[language]) else None
        times = (duration(mine.seconds), duration(peer.seconds))
        row(f"{kernel}.{language}", *times, ratio(mine, peer), ratio(mine, offload))
        ratios += [] if kernel in _OVERHEADS else [mine.seconds / peer.seconds]
    _summary(ratios, "hand-written CUDA")


def cpu(folder: Path, only: str) -> None:
    heading("Kernel", "`--fast`", "OpenMP", "Ratio")
    ratios = []
    for kernel, language, figures in _cases(ON_CPU, only):
        command = _host_build(folder, "openmp", language, "-O3", "-march=native", "-fopenmp")
        if command is not None:
            mine, peer = timed(ours(language, "--fast"), kernel, *figures), timed(command, kernel, *figures)
            row(f"{kernel}.{language}", duration(mine.seconds), duration(peer.seconds), ratio(mine, peer))
            ratios += [] if kernel in _OVERHEADS else [mine.seconds / peer.seconds]
    _summary(ratios, "OpenMP")


def checked(folder: Path, only: str) -> None:
    heading("Kernel", "Ratio to serial", "To Valgrind", "At 10× the size: to serial", "Memory")
    ratios = []
    for kernel, language, (small, large) in _cases(CHECKED, only):
        serial = _host_build(folder, "serial", language, "-O2")
        if serial is None:
            continue
        command = ours(language, "--ignore", "wasted-transfer")
        mine, plain = (timed(program, kernel, small, 2) for program in (command, serial))
        valgrind = timed(["valgrind", "-q", *serial], kernel, small, 2) if shutil.which("valgrind") else None
        bigger, plain_bigger = (timed(program, kernel, large, 1) for program in (command, serial))
        memory = f"{bigger.peak_bytes / plain_bigger.peak_bytes:.1f}×"
        cells = (ratio(mine, plain), ratio(mine, valgrind), ratio(bigger, plain_bigger), memory)
        row(f"{kernel}.{language}", *cells)
        ratios.append(mine.seconds / plain.seconds)
    _summary(ratios, "the serial build")
