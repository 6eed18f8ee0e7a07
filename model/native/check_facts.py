"""What the checkers find. Each is a fault: the runtime has already set aside what only looks like one.

A *point* is a position in the `accesses` of a kernel's unit. Addresses are those of the host unless they are
called `device_address`. One fact stands for all faults of its kind at one place on one clause's data.
"""

from enum import Enum, auto
from typing import ClassVar

from ..frozen import frozen
from ..reports.findings import Code
from ..reports.report import Direction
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
class AccessRecord:
    """A kernel's load or store, or else a library call's."""

    kernel: KernelRecord
    point: int
    subscripts: tuple[int, ...]  # for the point's `element`; none if the check did not pass them
    call: CauseRecord | None


class Activity(Enum):
    KERNEL = auto()
    REMOVAL = auto()  # of a mapping or an allocation
    UPLOAD = auto()
    DOWNLOAD = auto()
    CALL = auto()  # of the cause's `action`


@frozen
class WorkRecord:
    """One step of a directive or a call. Its place is the directive's, not the clause's."""

    activity: Activity
    cause: CauseRecord
    variable: str  # may be empty


@frozen
class KernelStore:
    """The store that last made a device copy differ from the host's."""

    unit: int
    point: int
    call: CauseRecord | None  # if a library made it, and no kernel


@frozen
class HostStore:
    """The last store to a mapping's host memory, by host code or else by a library call."""

    return_address: int  # 0 for a call
    work: WorkRecord | None


@frozen
class ViewRecord:
    """A name that the program has used for a mapping's data."""

    name: str
    data: DataRecord


@frozen
class HistoryRecord:
    """A mapping, present or with a `removal`, and what has happened to it."""

    mapping: MappingRecord
    views: tuple[ViewRecord, ...]  # the mapping's own data and members, then the rest in order of first use
    upload: CauseRecord | None  # the latest
    download: CauseRecord | None
    downloaded_last: bool  # its latest transfer is `download`
    uploaded: Extent  # what `upload` moved; empty if the host has written since
    downloaded: Extent  # the same, if a kernel has
    skipped_upload: CauseRecord | None  # a copying clause that has found the data present since `upload`
    skipped_download: CauseRecord | None  # one that has left it present since `download`
    references: tuple[CauseRecord, ...]  # the places that raised the dynamic count further
    stack: tuple[int, ...]  # of a procedure that mapped its dummy, and has left it present or out of date


@frozen
class HostRead:
    """The second field of each fact about a bad value on the host. The stack is that of the first load."""

    reader: WorkRecord | None  # a launch or a library call; otherwise host code
    address: int
    use: tuple[int, ...]  # if that load only copied the value, the stack where a copy was used
    is_unfollowed: bool  # it only copied the value, and nobody knows whether that is used


# Bounds


@frozen
class Overrun:
    """An access outside the block that its pointer is for. A private copy has no allocation or mapping."""

    access: AccessRecord
    device_address: int
    block_start: int
    block_size: int
    allocated_at: int  # for managed memory from the heap, the call's return address
    allocation: AllocationRecord | None
    history: HistoryRecord | None  # of the mapping at the block's start
    neighbour: MappingRecord | None  # another, which holds the host's bytes that were meant


@frozen
class OutsideBlock:
    code: ClassVar[Code] = Code.OUT_OF_BOUNDS
    occurrence: Occurrence
    overrun: Overrun


@frozen
class FarOutsideBlock:
    """Too far for the run to go on."""

    code: ClassVar[Code] = Code.ILLEGAL_ADDRESS
    occurrence: Occurrence
    overrun: Overrun


class Storage(Enum):
    """What says how much the host owns."""

    DECLARED = auto()  # the bounds of the variable that is named
    HEAP = auto()
    STATIC = auto()  # the size of the variable that a pointer or a dummy leads to
    FRAME = auto()  # the end of the stack frame that holds that variable


@frozen
class SectionOverrun:
    """A transfer takes in more than the host owns there."""

    code: ClassVar[Code] = Code.OUT_OF_BOUNDS
    occurrence: Occurrence
    cause: CauseRecord
    data: DataRecord | None
    section: Extent
    owned: Extent
    storage: Storage
    allocated_at: int  # on the heap, the call's return address


@frozen
class BoundMapping:
    parameter: str  # the kernel's name for it
    mapping: MappingRecord


@frozen
class OutsideArray:
    """A subscript is outside its dimension's declared bounds."""

    code: ClassVar[Code] = Code.OUT_OF_BOUNDS
    occurrence: Occurrence
    access: AccessRecord
    subscript: int
    lower: int
    extent: int  # or `UNKNOWN_EXTENT`
    bound: tuple[BoundMapping, ...]  # all that the kernel was given


@frozen
class DanglingPointer:
    """A kernel loads an attached pointer whose target has given way to other data. It ends the run."""

    code: ClassVar[Code] = Code.ILLEGAL_ADDRESS
    occurrence: Occurrence
    access: AccessRecord
    attachment: AttachmentRecord
    former_target: MappingRecord  # it has a `removal`


# Memory that nothing wrote


@frozen
class UnwrittenLoad:
    """A kernel's load of device memory that nothing wrote."""

    access: AccessRecord
    device_address: int
    history: HistoryRecord | None
    allocation: AllocationRecord | None  # if there is no mapping
    host_store: HostStore | None
    source: HistoryRecord | None  # a removed mapping whose unwritten bytes went to the host, and came back
    is_fresh: bool  # nothing had written the host's memory either, when it was mapped
    was_sent_fresh: bool  # and that was copied in
    is_spoiled: bool  # the load is a library call's, and it is that call which leaves no values there


@frozen
class UninitializedDeviceRead:
    code: ClassVar[Code] = Code.UNINITIALIZED_READ
    occurrence: Occurrence
    load: UnwrittenLoad


@frozen
class UninitializedHostRead:
    """The host reads bytes that were overwritten with device memory that nothing wrote."""

    code: ClassVar[Code] = Code.UNINITIALIZED_READ
    occurrence: Occurrence
    read: HostRead
    history: HistoryRecord


@frozen
class UninitializedCopyRead:
    """`origin` only copied what it loaded, and now a kernel or the host uses the copy."""

    code: ClassVar[Code] = Code.UNINITIALIZED_READ
    occurrence: Occurrence
    read: HostRead  # the use; if that is a kernel's, only its address counts
    origin: UnwrittenLoad
    access: AccessRecord | None  # the use, if it is a kernel's
    history: HistoryRecord  # of the copy


@frozen
class UninitializedPrivateRead:
    code: ClassVar[Code] = Code.UNINITIALIZED_READ
    occurrence: Occurrence
    access: AccessRecord
    declaration: int  # a point


# Stale copies


@frozen
class StaleDeviceRead:
    """A kernel reads what the host has changed since the device's copy was made."""

    code: ClassVar[Code] = Code.STALE_DEVICE_READ
    occurrence: Occurrence
    access: AccessRecord
    address: int
    history: HistoryRecord
    host_store: HostStore | None
    is_attached: bool  # an attached pointer starts at the address


@frozen
class LostDeviceRead:
    """A kernel reads an old value. The newer one was overwritten by a transfer, or left the device."""

    code: ClassVar[Code] = Code.STALE_DEVICE_READ
    occurrence: Occurrence
    access: AccessRecord
    address: int
    history: HistoryRecord
    host_store: HostStore | None
    earlier: HistoryRecord | None  # a removed mapping that left the host with bad bytes there


@frozen
class StaleHostRead:
    """The host reads what a kernel has changed in a copy that is still present."""

    code: ClassVar[Code] = Code.STALE_HOST_READ
    occurrence: Occurrence
    read: HostRead
    history: HistoryRecord
    kernel_store: KernelStore | None


@frozen
class LostHostRead:
    """The host reads an old value. The newer one was overwritten by a transfer, or left the device."""

    code: ClassVar[Code] = Code.STALE_HOST_READ
    occurrence: Occurrence
    read: HostRead
    history: HistoryRecord
    kernel_store: KernelStore | None
    host_store: HostStore | None


@frozen
class LostScalarWrite:
    """Something reads a scalar of which a region wrote only a private copy."""

    code: ClassVar[Code] = Code.LOST_SCALAR_WRITE
    occurrence: Occurrence
    read: HostRead
    access: AccessRecord | None  # if a kernel reads the device's copy
    unit: int
    site: int
    write: int  # its position in the site's `lost_writes`
    name: str
    is_present: bool


@frozen
class RegionFault:
    """A region has run whose text shows a fault. Its finding may have another code."""

    code: ClassVar[Code] = Code.RACE
    occurrence: Occurrence
    unit: int
    site: int
    position: int  # in the site's `faults`, followed by its `carries`


# Races


class Conflict(Enum):
    WRITE_AFTER_WRITE = auto()  # of another value
    READ_AFTER_WRITE = auto()
    WRITE_AFTER_READ = auto()


class Racers(Enum):
    GANGS = auto()
    GANGS_OF_SEVERAL_LOOPS = auto()  # `loop` is one of the kernel's several gang loops
    ITERATIONS = auto()  # of `loop`
    LANES = auto()  # of `loop`, on their gang's private variable


@frozen
class Race:
    code: ClassVar[Code] = Code.RACE
    occurrence: Occurrence
    access: AccessRecord
    conflict: Conflict
    racers: Racers
    device_address: int
    history: HistoryRecord | None
    loop: int  # a point; `NO_INDEX` outside gang loops
    declaration: int  # the point of a private variable, or `NO_INDEX`
    readers: tuple[int, ...]  # the points that have read the same block in this launch, ascending
    writers: tuple[int, ...]


# Queues


@frozen
class AsyncHazard:
    """Something touches bytes that `queued` may still be using, and one of the two writes."""

    code: ClassVar[Code] = Code.ASYNC_HAZARD
    occurrence: Occurrence
    work: WorkRecord | None  # that touches them; None for host code
    access: AccessRecord | None  # if the work's kernel does
    is_host: bool  # host code does, or the work does on the host's behalf, as a library call with its buffer
    writes: bool
    address: int  # on the host, if there is a `history`
    history: HistoryRecord | None
    allocation: AllocationRecord | None
    in_host_memory: bool
    queued: WorkRecord
    queue: int  # negative for the default queue
    queued_writes: bool


# Lifetimes


@frozen
class FreedWhilePresent:
    code: ClassVar[Code] = Code.FREED_WHILE_PRESENT
    occurrence: Occurrence
    history: HistoryRecord
    leaves_scope: bool  # its function returns; otherwise it is freed


@frozen
class LeakedMapping:
    """The first of the mappings that one clause or call has left on the device."""

    code: ClassVar[Code] = Code.LEAKED_MAPPING
    occurrence: Occurrence
    history: HistoryRecord
    piles_up: bool  # most were not used again once later ones had been made
    was_missed: bool  # the host has read old values where a kernel's results lay


class Waste(Enum):
    REMAPPED = auto()  # each upload makes a mapping, with what the device last held there
    NEVER_READ = auto()  # the device reads no upload of a `copy`, `copyin` or `acc_copyin`
    NEVER_CHANGED = auto()  # no download of a `copy`, `copyout` or `acc_copyout` changes anything
    REPEATED = auto()  # the other side has it already
    UNREAD = auto()  # the host does not read what is downloaded


@frozen
class WastedTransfer:
    """All moves of one variable, one way, at one place."""

    code: ClassVar[Code] = Code.WASTED_TRANSFER
    occurrence: Occurrence
    cause: CauseRecord
    variable: str  # the clause's, or else the mapping's; may be empty
    direction: Direction
    waste: Waste
    count: int
    wasted_count: int
    wasted_bytes: int
