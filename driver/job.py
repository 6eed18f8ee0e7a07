"""A request to build and run a program."""

from collections.abc import Mapping, Sequence
from dataclasses import field
from pathlib import Path

from ..model.frozen import frozen
from ..model.profiles import DEFAULT_PROFILE


@frozen
class Job:
    sources: Sequence[str | Path]  # in any order; object files and libraries may be among them
    options: Sequence[str] = ()  # compiler flags, as the vendor's compilers read them
    profile: str = DEFAULT_PROFILE
    device: str = "cpu"
    fast: bool = False
    autocompare: bool = False
    arguments: Sequence[str] = ()
    stdin: str | bytes | None = ""  # None passes this process's own through
    timeout: float | None = None  # seconds that the program may run
    ignore: Sequence[str] = ()  # codes of findings to leave out
    folder: Path | None = None  # where to build and run; by default the current folder
    environment: Mapping[str, str] = field(default_factory=dict)  # added to this process's own
    cache: Path | None = None
    support: Path | None = None  # from `prepare_support`; only read
    capture_limit: int = 16 << 20  # bytes of each stream that the report keeps; the middle goes
    output_limit: int | None = None  # bytes on either stream, past which the run is ended
    parallelism: int | None = None  # files compiled at once; by default one for each core
    baseline: Path | None = None  # a JSON report, whose findings do not fail the run
