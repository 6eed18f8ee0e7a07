"""What gives the right result here, and would not, or not quickly, with another compiler or device."""

from enum import Enum, auto
from typing import ClassVar

from ..frozen import frozen
from ..reports.findings import Code
from .records import CauseRecord, DataRecord, KernelRecord, Occurrence

MUCH_WORK = 10_000  # iterations in one launch


@frozen
class NarrowLaunch:
    code: ClassVar[Code] = Code.RUNS_SERIALLY
    occurrence: Occurrence
    kernel: KernelRecord
    iterations: int
    gangs: int
    lanes: int  # of a gang


class Reliance(Enum):
    INFERRED_BOUNDS = auto()  # of a C pointer that no clause names
    INFERRED_MEMBER = auto()
    TABLE_OF_ROWS = auto()
    EXIT_OF_ABSENT_DATA = auto()


@frozen
class CompilerReliance:
    code: ClassVar[Code] = Code.SCHEDULE_DEPENDENT
    occurrence: Occurrence
    reliance: Reliance
    cause: CauseRecord
    data: DataRecord
    start: int
    size: int


@frozen
class ResultsReset:
    """An update has put unchanged host data over results that nothing has read."""

    code: ClassVar[Code] = Code.NONPORTABLE
    occurrence: Occurrence
    cause: CauseRecord
    data: DataRecord | None
    unit: int  # and the point, of the kernel's store
    point: int
