"""Facts about the course of a run, and the runtime's requests."""

from dataclasses import is_dataclass
from enum import Enum, auto
from typing import Any

from ..frozen import frozen
from ..reports.report import Direction, DumpBlock, DumpEntry, EntryKind, Happening
from .records import CauseRecord, KernelRecord, Occurrence


@frozen
class PlansRequest:
    """Asks for the plans of a program or library, and its libraries, under this run's settings.

    The answer is the path of a plans file. A driver has answered the first request before the program starts.
    """

    file: str


@frozen
class CubinRequest:
    """Asks for a unit's CUDA source to be compiled. The answer is the path of what the driver can load."""

    unit: int
    architecture: int  # 90 for compute capability 9.0
    broken: int  # a bit for each `Assumption`, by its position


@frozen
class PlaceRequest:
    """Asks where a call came from, for text that the runtime prints.

    The answer is the variable that it is given, if that is known, then a blank and `file:line`.
    """

    call: tuple[int, ...]
    routine: str


REQUESTS = (PlansRequest, CubinRequest, PlaceRequest)


@frozen
class PlansLoaded:
    """Where the `Plans` lie whose units later facts name. Of two that hold a unit, the first counts."""

    file: str
    offset: int
    size: int


@frozen
class LoadedObject:
    """Code in memory. It is recorded before any fact that has one of its addresses."""

    file: str  # empty for kernels, which are the `code` of `unit`
    unit: int
    start: int
    end: int
    bias: int  # an address less this is what the file's debug information calls it


@frozen
class KernelTally:
    """All launches of one kernel, with the geometry of the last. It changes in place."""

    kernel: KernelRecord
    launches: int
    gangs: int
    workers: int
    vector_length: int
    seconds: float


@frozen
class SiteTally:
    """How often a directive was carried out, and not left to the host. It changes in place."""

    unit: int
    site: int
    count: int


@frozen
class TransferTally:
    """All moves one way for one cause. It changes in place."""

    cause: CauseRecord
    variable: str  # the clause's, or else the mapping's; a mapping from a call has none
    direction: Direction
    count: int
    bytes: int


@frozen
class TimelineStep:
    """A `Moment`. Steps that led to a fault are recorded late, and so out of order and perhaps twice."""

    step: int
    what: Happening
    cause: CauseRecord
    kernel: int  # for a launch, its position in the cause's site
    name: str
    mapping: int
    host: int
    size: int
    structured: int
    dynamic: int
    kind: EntryKind
    target: int


@frozen
class TimelineLength:
    """It changes in place."""

    steps: int  # kept or not


@frozen
class TableDump:
    """The runtime has printed `text` to standard error."""

    cause: CauseRecord
    text: str
    entries: tuple[DumpEntry, ...]
    allocated: tuple[DumpBlock, ...]
    deleted: tuple[DumpBlock, ...]


@frozen
class Signalled:
    """A signal is ending the program. It comes twice, first with no stack, which may be smashed."""

    signal: int
    address: int
    stack: tuple[int, ...]


@frozen
class Abandoned:
    """The runtime ends the run. The fault before this says why."""

    is_refused: bool  # unless it was a request that the diagnosis refused


class Trouble(Enum):
    BAD_NUMBER = auto()  # the variable `subject` holds `detail`
    BAD_DEVICE_TYPE = auto()  # likewise
    NO_ADDRESS_SPACE = auto()  # for the emulated device, as under `ulimit -v`
    NO_HOST_MEMORY = auto()  # for `number` more bytes of the runtime's own
    NO_GPU = auto()  # `detail` is the loader's or the driver's word
    DRIVER_REFUSED = auto()  # a call, with `detail`
    TRANSFER_LOST_ITS_MEMORY = auto()  # the host memory of a queued transfer was gone before its wait
    KERNELS_NOT_LOADED = auto()  # those of the source `subject`, for the reason `detail`
    PLANS_NOT_LOADED = auto()  # those of the file `subject`, likewise
    DECLARES_NOT_VISIBLE = auto()  # those of the source `subject`, whose file does not export them
    NO_NUMERICS = auto()  # for the library `subject`; `detail` is the package that has them
    NO_VENDOR_LIBRARY = auto()  # `subject`; `detail` is the loader's word
    NO_MPI = auto()  # the program calls `subject`, and has no MPI library
    FORKED_DURING_DIRECTIVE = auto()  # a child uses the device, and was forked while another thread did


@frozen
class MachineFault:
    """The fault of the machine or of a setting, not of the program."""

    occurrence: Occurrence
    trouble: Trouble
    subject: str
    detail: str
    number: int


# These come first among all kinds of fact.
RUN_FACTS: tuple[type[Any], ...] = tuple(
    kind
    for kind in list(globals().values())
    if isinstance(kind, type) and is_dataclass(kind) and kind.__module__ == __name__
)
