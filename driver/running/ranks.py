"""Being one rank of an MPI job: each has its own report, and a fault that all share is told in full once."""

import os
from collections.abc import Mapping
from pathlib import Path

from ...model.frozen import frozen
from ...model.reports.findings import Finding
from ..cache import Cache, key_of
from ..errors import UsageError

_VARIABLES = (
    ("PMI_RANK", "PMI_SIZE"),
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    ("MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"),
    ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"),
)


@frozen
class Rank:
    process: int
    launcher: int  # the process that started it
    number: int = 0
    is_alone: bool = True

    def report_path(self, path: Path) -> Path:
        path = Path(str(path).replace("%p", str(self.process)))
        if "%r" in str(path):
            return Path(str(path).replace("%r", str(self.number)))
        return path if self.is_alone else path.with_suffix(f".rank{self.number}{path.suffix}")

    def is_first_to_tell(self, finding: Finding, cache: Cache) -> bool:
        """Among the ranks on this node, which one launcher process started."""
        if self.is_alone:
            return True
        try:
            launcher_start = Path(f"/proc/{self.launcher}/stat").read_text().rpartition(")")[2].split()[19]
            job = (os.uname().nodename, self.launcher, launcher_start)
            claim = cache.shelf("ranks") / key_of(job, finding.code, finding.span, finding.variable)
            claim.touch(exist_ok=False)
        except (OSError, UsageError) as error:
            return not isinstance(error, FileExistsError)
        return True


def rank_in(environment: Mapping[str, str], process: int, launcher: int) -> Rank:
    for rank, size in _VARIABLES:
        if environment.get(rank, "").isdecimal() and environment.get(size, "").isdecimal():
            return Rank(process, launcher, int(environment[rank]), is_alone=int(environment[size]) == 1)
    return Rank(process, launcher)
