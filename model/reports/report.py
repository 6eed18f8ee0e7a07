"""What a run produced. `report_json` gives these values their stored form."""

from enum import StrEnum

from ..frozen import frozen
from ..span import Span
from .findings import Finding


class Status(StrEnum):
    OK = "ok"
    FAILED = "failed"
    FATAL = "fatal"
    CRASHED = "crashed"
    TIMEOUT = "timeout"
    BUILD_FAILED = "build-failed"


@frozen
class DumpEntry:
    name: str
    host: int
    device: int
    size: int
    structured: int
    dynamic: int
    line: int


@frozen
class DumpBlock:
    device: int
    size: int


@frozen
class Dump:
    span: Span
    text: str
    entries: tuple[DumpEntry, ...] = ()
    allocated: tuple[DumpBlock, ...] = ()
    deleted: tuple[DumpBlock, ...] = ()


@frozen
class KernelUse:
    """All launches of one kernel, with the geometry of the last."""

    name: str
    span: Span
    launches: int
    gangs: int
    workers: int
    vector_length: int
    seconds: float


@frozen
class DirectiveUse:
    """One in device code counts the runs of the compute constructs that can reach it."""

    span: Span
    construct: str
    count: int


class Direction(StrEnum):
    TO_DEVICE = "to-device"
    TO_HOST = "to-host"


@frozen
class Transfer:
    """All moves of one variable, one way, at one place."""

    variable: str
    span: Span
    direction: Direction
    count: int
    bytes: int


class Happening(StrEnum):
    MAP = "map"
    COUNT = "count"
    UNMAP = "unmap"
    TO_DEVICE = "to-device"
    TO_HOST = "to-host"
    LAUNCH = "launch"
    ATTACH = "attach"  # the pointer at `host`, inside `mapping`, now leads to `target` on the device
    DETACH = "detach"
    LEFT_BEHIND = "left-behind"  # a descriptor stays in the table, though its data has gone
    OVERLAP = "overlap"  # a request that `mapping` covers only in part
    ABSENT = "absent"  # a request for data that had to be present, and was not
    CUT = "cut"  # stands for steps that were not kept


class EntryKind(StrEnum):
    DATA = "data"
    DESCRIPTOR = "descriptor"  # where the profile gives an array's descriptor an entry of its own
    DECLARED = "declared"  # by `declare`, for as long as the variable exists
    PROGRAM_MEMORY = "program-memory"  # by `acc_map_data`, onto device memory that the program owns


@frozen
class Moment:
    """One step of the present table's timeline. The counts are those after the step."""

    step: int
    what: Happening
    span: Span
    name: str = ""  # a variable, or for a launch the kernel
    mapping: int = 0  # numbers the mappings from 1; 0 for none
    host: int = 0
    size: int = 0
    structured: int = 0
    dynamic: int = 0
    kind: EntryKind = EntryKind.DATA  # of `mapping`
    target: int = 0  # the mapping that a descriptor describes, or that a pointer is attached to


@frozen
class Report:
    profile: str
    device: str
    status: Status
    exit_code: int | None = None
    stdout: str = ""
    stderr: str = ""
    findings: tuple[Finding, ...] = ()
    dumps: tuple[Dump, ...] = ()
    kernels: tuple[KernelUse, ...] = ()
    transfers: tuple[Transfer, ...] = ()
    timeline: tuple[Moment, ...] = ()
    signal: int | None = None  # the one that ended the program
    message: str = ""  # why it ended, where no finding says so: a crash and its backtrace, or a limit
    directives: tuple[DirectiveUse, ...] = ()
