"""How long a small program takes from an edit to its result."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

from .measure import PROGRAMS, Command, compiler, duration, heading, row

_PROGRAM = PROGRAMS / "plate.f90"
_REPEATS = 7


def _seconds(folder: Path, *commands: Command) -> float:
    begin = time.perf_counter()
    for command in commands:
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - begin


def start(folder: Path, only: str) -> None:
    source = folder / "edited.f90"
    ours = [Path(sys.executable).with_name("acc-emulate"), source.name]
    edits, reruns, peers = [], [], []
    for _ in range(_REPEATS):
        # The edit is inside a region and new each time, so that no cache has its kernels.
        source.write_text(_PROGRAM.read_text().replace("/ 1000", f"/ {time.time_ns() % 10**9}"))
        peers.append(_seconds(folder, [compiler("f90"), "-O2", source.name, "-o", "plain"], ["./plain"]))
        edits.append(_seconds(folder, ours))
        reruns.append(_seconds(folder, ours))
    heading("", "Ours", "gfortran's compile and run", "Ratio")
    for name, times in (("Edit to result", edits), ("Unchanged rerun", reruns)):
        ratios = sorted(mine / peer for mine, peer in zip(times, peers, strict=True))
        spread = f"{statistics.median(ratios):.1f} ({ratios[0]:.1f}–{ratios[-1]:.1f})"
        row(name, duration(statistics.median(times)), duration(statistics.median(peers)), spread)
