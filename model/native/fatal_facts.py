"""The faults that end a run, with what the runtime knew then. The vendor's text is printed already."""

from enum import Enum, auto
from typing import ClassVar

from ..frozen import frozen
from ..reports.findings import Code
from .records import (
    AllocationRecord,
    AttachmentRecord,
    CauseRecord,
    DataRecord,
    Extent,
    KernelRecord,
    MappingRecord,
    Occurrence,
)


@frozen
class Claimed:
    """What a clause or a call asked for."""

    cause: CauseRecord
    data: DataRecord | None
    section: Extent  # empty if only its start is known


@frozen
class PartiallyPresent:
    code: ClassVar[Code] = Code.PARTIALLY_PRESENT
    occurrence: Occurrence
    claimed: Claimed
    mapping: MappingRecord


@frozen
class DescriptorOverlap:
    """A modelled descriptor lies across one that an earlier call left behind."""

    code: ClassVar[Code] = Code.PARTIALLY_PRESENT
    occurrence: Occurrence
    claimed: Claimed
    entered_by: CauseRecord
    left_by: CauseRecord


@frozen
class NotPresent:
    code: ClassVar[Code] = Code.NOT_PRESENT
    occurrence: Occurrence
    claimed: Claimed
    device: int
    allocation: AllocationRecord | None  # the address is a device address in this
    device_copy: MappingRecord | None  # or in this
    sibling: MappingRecord | None  # of another section of the variable
    removed: MappingRecord | None  # the latest that held it
    namesake: MappingRecord | None
    elsewhere: tuple[MappingRecord, ...]  # on other devices
    has_record_array: bool  # some array of records is present


@frozen
class MemoryHolder:
    """What one clause or call holds on the device."""

    cause: CauseRecord
    is_mapping: bool
    pieces: int
    bytes: int


@frozen
class OutOfMemory:
    code: ClassVar[Code] = Code.OUT_OF_MEMORY
    occurrence: Occurrence
    cause: CauseRecord
    size: int
    free: int
    total: int
    holders: tuple[MemoryHolder, ...]


@frozen
class BadHostMemory:
    """A clause or a call names host memory that is not there."""

    code: ClassVar[Code] = Code.ILLEGAL_ADDRESS
    occurrence: Occurrence
    claimed: Claimed
    address: int


@frozen
class HostTouchesDevice:
    code: ClassVar[Code] = Code.HOST_TOUCHES_DEVICE
    occurrence: Occurrence
    cause: CauseRecord | None  # if a clause or a call took it for host memory; otherwise the stack tells
    address: int
    allocation: AllocationRecord | None  # that holds it
    mapping: MappingRecord | None  # whose device copy holds it, or with a `removal`, did
    copied_home_by: CauseRecord | None  # an update that gave the host a device pointer to that mapping


@frozen
class HostPointer:
    """The pointer with a host address that a kernel most likely followed."""

    name: str
    data: DataRecord  # the pointer that the kernel was handed, or else the variable that holds it
    container: MappingRecord | None  # where the kernel found it, if it was not handed it
    attachment: AttachmentRecord | None
    target: MappingRecord | None  # of what it points to


@frozen
class IllegalAddress:
    """A kernel used a null, host or dangling address. Without a `point`, the stack may start in it."""

    code: ClassVar[Code] = Code.ILLEGAL_ADDRESS
    occurrence: Occurrence
    kernel: KernelRecord | None
    has_address: bool  # a GPU does not tell
    address: int
    point: int  # with checks, its position in the unit's `accesses`; else `NO_INDEX`
    subscripts: tuple[int, ...]
    removed: MappingRecord | None  # whose device copy was there
    pointer: HostPointer | None


class Trap(Enum):
    ILLEGAL_INSTRUCTION = auto()
    DIVISION_BY_ZERO = auto()
    NO_ROOM_FOR_PRIVATE = auto()  # an array of `size` bytes
    GPU_ERROR = auto()  # `detail` is the driver's word


@frozen
class KernelTrapped:
    """It makes no finding, only the report's message."""

    occurrence: Occurrence
    kernel: KernelRecord | None
    trap: Trap
    size: int
    detail: str


@frozen
class KernelRefused:
    """Device code has met a case that it cannot give the language's meaning."""

    code: ClassVar[Code] = Code.UNSUPPORTED
    occurrence: Occurrence
    status: int  # with which it stopped; this tells which of the units' `refusals` it was


class Mistake(Enum):
    """`first` and `second` are the fact's numbers, and `word` its text."""

    UNKNOWN_SIZE = auto()  # of a pointer or an assumed-size array in a clause: `invalid-directive`
    NEGATIVE_SIZE = auto()  # `first`
    NULL_WITH_SIZE = auto()  # `first` bytes
    NOT_AN_INTEGER = auto()  # the Fortran argument `word`
    NOT_A_DEVICE_TYPE = auto()  # `first`
    NOT_A_DEVICE = auto()  # `first`
    MAP_WITHOUT_ADDRESS = auto()  # or without a size
    MAP_OF_PRESENT_DATA = auto()  # present since `earlier`
    MAP_TO_OTHER_MEMORY = auto()  # not `first` bytes of device memory
    UNMAP_OF_OTHER_DATA = auto()
    UNMAP_INSIDE_CONSTRUCT = auto()
    DOUBLE_FREE = auto()  # freed by `earlier`
    FREE_OF_OTHER_MEMORY = auto()
    COPY_WITH_NULL = auto()  # these four: of the source if `first`, else of the destination
    COPY_WITH_DEVICE_MEMORY = auto()  # where host memory is due
    COPY_WITH_HOST_MEMORY = auto()
    COPY_TOO_LONG = auto()  # `second` bytes, where there are `third`
    UNEQUAL_SIDES = auto()  # of an assignment: `first` bytes from `second`, which is -1 if the copy failed
    MPI_WITHOUT_GPU_SUPPORT = auto()  # `unsupported`


@frozen
class Misuse:
    code: ClassVar[Code] = Code.INVALID_API_CALL
    occurrence: Occurrence
    mistake: Mistake
    claimed: Claimed
    first: int
    second: int
    third: int
    word: str
    earlier: CauseRecord | None
