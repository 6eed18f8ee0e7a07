"""The runtime's objects as facts describe them, at the moment of the fact."""

from enum import Enum, auto

from ..frozen import frozen


@frozen
class Occurrence:
    """The first field of every fault. `record_fault` fills it."""

    stack: tuple[int, ...]  # return addresses, innermost first; `LoadedObject` facts say where they lie
    count: int  # grows in place
    file: str  # for the plain line, where the plans tell the place
    line: int


@frozen
class Axis:
    lower: int
    extent: int  # or `UNKNOWN_EXTENT`
    stride: int  # in bytes


@frozen
class Extent:
    """Host memory from a first byte to a last, gaps included."""

    start: int
    size: int


@frozen
class CauseRecord:
    """The clause or the call behind something that happened to data."""

    action: str  # a clause's word or a routine's name: `copyin`, `acc_copyin`, `cudaMalloc`
    unit: int  # its identity; 0 for a call
    site: int  # its number
    item: int  # its position in the site, or `NO_INDEX`
    at_end: bool  # of the construct
    common_block: str  # the name that the clause gave, if the item stands for its whole block
    call: tuple[int, ...]  # return addresses; the first that lies in the user's source is the place
    argument: int  # the position, from 1, of the call's argument that is in question; 0 if unknown
    host_argument: int  # the same for its host memory


@frozen
class DataRecord:
    """A variable in host memory. `acc_emulate_stubs.h` describes the last four fields."""

    unit: int
    variable: int  # its position in `PlanNotes.variables`
    name: str  # a row's or a member's has the subscripts that lead to it
    address: int
    holder: int
    element_size: int
    axes: tuple[Axis, ...]


class Ownership(Enum):
    COUNTED = auto()
    DECLARED = auto()  # static data under `declare`, or an allocation of it
    PROGRAM = auto()  # by `acc_map_data`: the program owns the device memory


@frozen
class MappingRecord:
    """`size` bytes at `host` have a copy at `address` on device number `device`."""

    number: int  # from 1, unique in the run
    device: int
    host: int
    size: int
    address: int
    structured: int
    dynamic: int
    ownership: Ownership
    cause: CauseRecord
    data: DataRecord | None  # a call does not know it
    members: tuple[DataRecord, ...]  # of a COMMON block
    attachment_count: int
    removal: CauseRecord | None


@frozen
class AttachmentRecord:
    """A pointer or descriptor inside a mapping, whose device copy points to device memory."""

    holder: int
    target: int  # the host pointer's value when it was attached
    address: int  # the device pointer's value
    cause: CauseRecord
    # Updating the whole container carries a pointer to the side where it means nothing.
    overwritten_by: CauseRecord | None
    copied_home_by: CauseRecord | None


@frozen
class AllocationRecord:
    """Device memory that the program asked for by a call. It is not in the present table."""

    device: int
    address: int
    size: int
    cause: CauseRecord


@frozen
class KernelRecord:
    unit: int
    site: int
    kernel: int  # its position in the site
