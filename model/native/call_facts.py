"""A call of CUDA's runtime or of a GPU library is given something that it cannot take."""

from enum import Enum, auto
from typing import ClassVar

from ..frozen import frozen
from ..reports.findings import Code
from .records import AllocationRecord, CauseRecord, MappingRecord, Occurrence


class Flaw(Enum):
    """Of the argument for the fact's `parameter`. `first` and `second` are its numbers."""

    HOST_MEMORY = auto()  # where device memory is due
    HOLDS_HOST_ADDRESS = auto()  # an array of pointers
    DEVICE_MEMORY = auto()  # where host memory is due
    FREED_MEMORY = auto()  # a device address that nothing lies at
    NULL_POINTER = auto()
    TOO_SHORT = auto()  # `first` bytes are needed, and `second` are there
    NOT_ALLOCATED = auto()  # memory to free
    NOT_A_STREAM = auto()
    NOT_A_HANDLE = auto()
    WRONG_KIND = auto()  # in Fortran: numbers of `first` bytes, where `second` are due
    NOT_CONTIGUOUS = auto()  # a Fortran array
    BAD_VALUE = auto()  # `first`
    TOO_SMALL = auto()  # `first`, and the least is `second`
    ODD_COUNT = auto()  # `first`
    SIZES_DIFFER = auto()  # it has `first` elements or rows, where `second` are due
    BAD_INDEX = auto()  # a sparse matrix holds `first`, at position `second` from 0
    UNSORTED = auto()  # the same, for a column that comes too late in its row
    OUT_OF_TURN = auto()  # the routine `parameter` must come first
    WRONG_PLAN = auto()  # it is for another type of transform
    UNSUPPORTED = auto()  # `first`, which the real library takes
    STAND_IN_ON_GPU = auto()


@frozen
class BadCall:
    code: ClassVar[Code] = Code.INVALID_API_CALL
    occurrence: Occurrence
    cause: CauseRecord
    flaw: Flaw
    parameter: str  # as the manual names it; may be empty
    status: str  # that the call returns, as the real one would; without one, the run has ended
    first: int
    second: int
    mapping: MappingRecord | None  # that holds the memory on either side, or with a `removal`, did
    allocation: AllocationRecord | None
    freed_by: CauseRecord | None
    was_fetched: bool  # the status, by `cudaGetLastError`; it changes in place
