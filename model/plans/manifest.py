"""The manifest: all that the runtime needs to know about a program, for one configuration."""

from collections.abc import Mapping
from dataclasses import field
from enum import StrEnum
from typing import NamedTuple

from ..directives.words import Construct, Dialect, Lifetime, Word
from ..frozen import frozen
from ..ir.operands import Operand
from ..profiles.profile import Profile
from ..reports.findings import Finding
from ..span import Language, Span
from .formulas import Formula


class Device(StrEnum):
    CPU = "cpu"
    CUDA = "cuda"


class Memory(StrEnum):
    SEPARATE = "separate"
    MANAGED = "managed"  # the heap is visible to both sides
    UNIFIED = "unified"  # everything is


@frozen
class Configuration:
    """The choices that can change without compiling host code again."""

    profile: Profile
    device: Device = Device.CPU
    checks: bool = True  # access checks, on the CPU device only
    memory: Memory = Memory.SEPARATE
    autocompare: bool = False
    redundant: bool = False  # run the reference, but compare only on request
    golden_directives: bool = False  # `-Mpcast`
    deep_copy: bool = False
    zero_new_memory: bool = False
    implicit_sections: bool = False  # `-gpu=implicitsections`, whatever the profile says
    offloads_openmp: bool = False  # `-mp=gpu`
    auto_parallelize: bool = True  # `-acc=noautopar` clears it
    synchronous: bool = False  # `-acc=sync`
    fused_multiply_add: bool = True
    fast_math: bool = False
    wraps_integers: bool = False  # `-fwrapv`
    trusts_types: bool = True  # `-fno-strict-aliasing` clears it
    times: bool = False  # `-ta=time`


@frozen
class Range:
    """One subscript of a section, both ends included. A missing end is the array's own."""

    first: Formula | None = None
    last: Formula | None = None
    stride: Formula = 1
    is_index: bool = False


@frozen
class Component:
    """A pointer or allocatable member, which the runtime finds in host memory.

    From the operand's address, add each offset, following a pointer between, to reach the member.
    """

    offsets: tuple[int, ...]
    member: Operand  # its form and rank say whether a pointer or a descriptor lies there


@frozen
class DataItem:
    """One variable of one data clause, written or implied.

    An implicit item is lenient. If its data overlaps a mapping, or its base address is the one that a
    mapping was made from, it takes that mapping, unless `exact` says that the region will overrun it.
    If it is absent and its size is unknown, nothing is mapped and kernels get the host address.
    """

    clause: Word
    operand: int
    name: str  # the base, as written
    text: str  # with subscripts, as written
    span: Span
    ranges: tuple[Range, ...] = ()
    modifiers: frozenset[str] = frozenset()
    implicit: bool = False
    exact: bool = False
    # Implicit items only, and only if this construct created the operand's own mapping: the member is
    # then attached for as long as the region runs. Otherwise the item does nothing.
    component: Component | None = None
    parent: str = ""  # of a member that must lie beside the others of that name on the device
    as_section: str = ""  # if it names one element, as `a[n]` does: the `a[0:n]` that may have been meant


class Passing(StrEnum):
    """What the runtime writes into a kernel's argument block."""

    VALUE = "value"  # the bytes at the operand's address (zeros if null); for a C pointer, the address itself
    ADDRESS = "address"  # the device address that corresponds to the operand's, by `item`'s mapping
    VIEW = "view"  # a gfortran descriptor with that address and the operand's shape
    SHAPE = "shape"  # the same with the host address, which the kernel only tests for null
    SNAPSHOT = "snapshot"  # the address of a device copy, for this launch, of `bytes` bytes at `start`
    BUFFER = "buffer"  # the address of `bytes` unwritten device bytes for each `owner`
    GLOBAL = "global"  # the device address of the declared data called `link_name`
    STATUS = "status"  # the address of two host-visible ints: set to 1 and the exit status by a STOP
    LEAVE = "leave"  # the address of a host-visible int: set to 1 to end the kernel's innermost repetition
    TURN = "turn"  # how many rounds of the kernel's repetition number `depth` have gone before
    DEVICE = "device"  # the number of the device


class Owner(StrEnum):
    REGION = "region"  # one buffer per `Parameter.name`, kept across the region's kernels
    GANG = "gang"
    WORKER = "worker"
    LANE = "lane"


@frozen
class Parameter:
    name: str
    passing: Passing
    offset: int
    size: int
    operand: int | None = None
    item: int | None = None  # index into `SitePlan.items`; None passes the address untranslated
    start: Formula = 0  # in bytes from the operand's address; a strided array is packed first
    bytes: Formula = 0
    owner: Owner = Owner.REGION
    link_name: str = ""
    depth: int = 0
    # Whether the kernel, or a routine that it calls, may read or write through it.
    reads: bool = False
    writes: bool = False


@frozen
class Geometry:
    """Explicit sizes, or else enough gangs for `trips` iterations at the levels of the gang loop."""

    gangs: tuple[Formula, ...] = ()
    workers: Formula = 1
    vector_length: Formula = 1
    trips: Formula | None = None
    trips_span_workers: bool = False
    trips_span_lanes: bool = False
    most_gangs: int = 1  # caps the derived count, and stands in for unknown trips
    lanes_synchronize: bool = False  # with several workers, each must then fit a warp: a power of two to 32
    narrow_work: Formula = 0  # its iterations, if it has one gang or one lane without having asked for that


class Assumption(StrEnum):
    """Macros of a CUDA source. Each is 1, unless the source is compiled for a launch that breaks it."""

    COMPACT = "ACC_COMPACT"  # Fortran arrays have a first stride of one element, and 32-bit indices suffice
    APART = "ACC_APART"  # the arrays that a kernel only reads share no storage with those that it writes


class Assumptions(NamedTuple):
    """The parameters that they are about, by position."""

    compact: tuple[tuple[int, int], ...] = ()  # each with its element size
    only_read: tuple[int, ...] = ()  # as `__restrict__` pointers
    written: tuple[int, ...] = ()


NO_ASSUMPTIONS = Assumptions()


@frozen
class Repetition:
    """A sequential loop of `kernels`, which the runtime runs around the adjacent kernels that name it."""

    number: int
    count: Formula  # of the device's values, where it has copies


@frozen
class KernelPlan:
    name: str  # its symbol
    span: Span
    parameters: tuple[Parameter, ...]
    argument_size: int
    geometry: Geometry
    finisher: str = ""  # combines the gangs' reductions: same arguments, one gang of `FINISHER_LANES`
    assumptions: Assumptions = NO_ASSUMPTIONS
    guard: Formula = 1  # where this is 0, the kernel would do nothing
    repetitions: tuple[Repetition, ...] = ()  # outermost first


FINISHER_LANES = 1024
GPU_LAUNCH_SIZE = 56  # of `acc::Launch`, with which an argument block ends on a GPU


@frozen
class Ordering:
    """Variables that a region may rightly leave unlike a serial run does, by operand or by link name."""

    accumulated: frozenset[int | str] = frozenset()  # by reductions and atomics, which round differently
    unordered: frozenset[int | str] = frozenset()  # whose values depend on who came first, or on how many ran
    private: frozenset[int | str] = frozenset()  # to some loop, which the original text does not know
    # Types and their members that a private variable never gets a value for
    unwritten: frozenset[tuple[str, str]] = frozenset()


@frozen
class LostWrite:
    """A region assigns its private copy of a scalar, which later code may read."""

    operand: int
    span: Span
    is_conditional: bool  # so that it counts only if the kernel says that it was made
    is_scratch: bool  # the region has a use of its own for the value, so it may be meant for nobody else
    is_unset: bool  # the host's copy has no value
    clause: Span | None  # where `private` names it
    operator: str  # if the region only accumulates into it
    is_parallel: bool  # several iterations may assign it


@frozen
class SitePlan:
    construct: Construct
    span: Span
    end: Span | None
    procedure: str
    procedure_line: int
    operands: tuple[Operand, ...]
    items: tuple[DataItem, ...] = ()  # written ones first, in order
    flags: frozenset[Word] = frozenset()  # `if_present`, `finalize`, `all`, `nowait`
    condition: Formula = 1  # a compute construct's `if`
    on_host: Formula = 0  # its `self`
    queue: Formula | None = None  # None without `async`; a bare `async` is -1, `acc_async_noval`
    waits: tuple[Formula, ...] | None = None  # empty waits for all queues
    device_number: Formula | None = None  # `device_num`, or a wait's `devnum:`
    device_types: tuple[str, ...] = ()  # on `init`, `set` and `shutdown`
    default_queue: Formula | None = None
    lifetime: Lifetime = Lifetime.SCOPE
    dummies: tuple[str, ...] = ()
    instance: str = ""
    dialect: Dialect = Dialect.OPENACC
    kernels: tuple[KernelPlan, ...] = ()
    private_operands: tuple[int, ...] = ()  # written privately: restored if the host runs the region
    lost_writes: tuple[LostWrite, ...] = ()
    # By name, for the variables that a region shares and writes: `private`, a reduction's operator,
    # `capture` for a counter whose values are used, or `seq` where iterations need each other's results
    suited: Mapping[str, str] = field(default_factory=dict)
    # By the line of a loop with a directive, the scalars that it only accumulates into, with their operators
    accumulated: Mapping[int, Mapping[str, str]] = field(default_factory=dict)
    faults: tuple[Finding, ...] = ()  # that its text shows; they are reported if it runs
    carries: tuple[Finding, ...] = ()  # reported if an iteration really reads what an earlier one left
    ordering: Ordering | None = None  # of a compute construct, if it has a reference


@frozen
class AccessPoint:
    """A load or store that checked kernels report by number."""

    span: Span
    variable: str
    element: str  # with `{0}`, `{1}`, … for the subscripts that the check passes


class ListedDirective(NamedTuple):
    span: Span
    name: str
    site: int | None  # whose runs count as its own


@frozen
class UnitPlan:
    identity: int
    path: str
    language: Language
    sites: dict[int, SitePlan]
    initializers: tuple[str, ...] = ()
    accesses: tuple[AccessPoint, ...] = ()
    refusals: tuple[Finding, ...] = ()  # that its device code may raise; see `refusal_status`
    directives: tuple[ListedDirective, ...] = ()


@frozen
class Manifest:
    configuration: Configuration
    units: dict[int, UnitPlan]
