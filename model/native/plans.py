"""The manifest as tables that the runtime reads. `model/plans/manifest.py` says what the plans mean.

The tables form a tree. What is shared is named by its position in one of its unit's lists, or by `NO_INDEX`.
"""

from enum import Enum, IntFlag, auto

from ..directives.words import Construct, Dialect, Lifetime, Word
from ..frozen import frozen
from ..ir.operands import Form
from ..ir.types import Dimension
from ..plans.manifest import Device, Memory, Owner, Passing
from .constants import NO_INDEX


class Opcode(Enum):
    NUMBER = auto()  # `first`
    PASSED = auto()  # the word of operand `first`
    LOWER = auto()  # of dimension `second` of operand `first`
    EXTENT = auto()
    STORED = auto()  # an integer of `second` bytes, negative if signed, at `offsets` from operand `first`
    ADD = auto()  # this and the rest: of the results of the instructions `first` and `second`
    SUBTRACT = auto()
    MULTIPLY = auto()
    DIVIDE = auto()
    LEAST = auto()
    GREATEST = auto()


@frozen
class Instruction:
    opcode: Opcode
    first: int
    second: int = 0
    offsets: tuple[int, ...] = ()


@frozen
class FormulaPlan:
    """The result of the last instruction, or `constant` if there is none."""

    constant: int
    instructions: tuple[Instruction, ...] = ()


@frozen
class PlacePlan:
    file: str
    line: int


@frozen
class MemberPlan:
    """A member that is a pointer or a descriptor, or else records that hold some."""

    name: str  # with its `%` or `.`; empty for an anonymous one
    offset: int
    count: int  # of records, in an array of them
    variable: int  # describes a pointer's target
    record: int


@frozen
class RecordPlan:
    size: int
    members: tuple[MemberPlan, ...]


class TypeKind(Enum):
    VOID = auto()
    SIGNED = auto()
    UNSIGNED = auto()
    LOGICAL = auto()
    REAL = auto()
    COMPLEX = auto()
    CHARACTER = auto()
    POINTER = auto()  # or a descriptor
    ARRAY = auto()
    RECORD = auto()
    UNION = auto()


@frozen
class FieldPlan:
    name: str
    type: int
    first_bit: int
    bit_width: int  # 0 unless it is a bit-field


@frozen
class TypePlan:
    """What comparing needs to know of a type."""

    kind: TypeKind
    size: int
    name: str = ""  # a record's
    fields: tuple[FieldPlan, ...] = ()
    element: int = NO_INDEX  # an array's type
    dimensions: tuple[Dimension, ...] = ()
    target: int = NO_INDEX  # the variable that describes what a pointer leads to


@frozen
class VariablePlan:
    number: int  # its position here, and in `PlanNotes.variables`
    name: str
    form: Form
    rank: int
    direct_rank: int  # the dimensions that are reached without following a pointer
    indirect: int  # a bit for each dimension that is reached through one
    element_size: int  # as far as the type tells; else 1
    has_type: bool  # this and the next four are about the element
    is_record: bool
    has_several_fields: bool
    is_number: bool
    is_pointer: bool
    is_constant: bool
    is_dummy: bool
    is_fresh: bool
    is_polymorphic: bool
    link_name: str
    record: int  # the element's, if that holds pointers
    row: int  # the variable that describes what its first indirect dimension leads to
    holder: int  # and the one that describes the pointer or descriptor itself
    block: int  # and the COMMON block by which a clause names it
    type: int = NO_INDEX  # the element's, if it is known and the settings compare anything


@frozen
class RangePlan:
    first: FormulaPlan | None
    last: FormulaPlan | None
    stride: FormulaPlan
    is_index: bool


@frozen
class ComponentPlan:
    offsets: tuple[int, ...]
    variable: int


class Modifier(IntFlag):
    ALWAYS_IN = 1
    ALWAYS_OUT = 2
    ZERO = 4
    PRESENT = 8
    FINALIZE = 16
    POINTEE = 32  # the variable holds the address that is meant


@frozen
class ItemPlan:
    clause: Word
    operand: int
    name: str
    text: str
    place: PlacePlan
    ranges: tuple[RangePlan, ...]
    modifiers: Modifier
    is_implicit: bool
    is_exact: bool
    component: ComponentPlan | None
    block_group: int  # the same for the members of a COMMON block that one clause names; else 0
    has_section_too: bool  # another item names the same variable with bounds
    sibling_group: int  # the same for items with one `DataItem.parent`; else 0


@frozen
class ParameterPlan:
    name: str
    passing: Passing
    offset: int
    size: int
    operand: int
    item: int
    start: FormulaPlan
    bytes: FormulaPlan
    owner: Owner
    link_name: str
    common_block: str  # if `link_name` is a member of one: the link name of its start
    common_offset: int
    depth: int
    reads: bool
    writes: bool


@frozen
class CompactPlan:
    parameter: int
    element_size: int


@frozen
class RepetitionPlan:
    number: int
    count: FormulaPlan


@frozen
class LaunchPlan:
    """A kernel."""

    number: int  # within its unit
    name: str
    finisher: str
    place: PlacePlan
    parameters: tuple[ParameterPlan, ...]
    argument_size: int
    gangs: tuple[FormulaPlan, ...]
    workers: FormulaPlan
    vector_length: FormulaPlan
    trips: FormulaPlan | None
    trips_span_workers: bool
    trips_span_lanes: bool
    most_gangs: int
    lanes_synchronize: bool
    narrow_work: FormulaPlan
    compact: tuple[CompactPlan, ...]
    only_read: tuple[int, ...]
    written: tuple[int, ...]
    guard: FormulaPlan
    repetitions: tuple[RepetitionPlan, ...]


class Latitude(IntFlag):
    """How a region may rightly leave a variable unlike a serial run does. See `Ordering`."""

    ACCUMULATED = 1
    UNORDERED = 2
    PRIVATE = 4


@frozen
class OrderedVariable:
    operand: int
    link_name: str  # if it is no operand
    latitude: Latitude


@frozen
class UnwrittenMember:
    record: str
    name: str


@frozen
class OrderingPlan:
    variables: tuple[OrderedVariable, ...] = ()
    unwritten: tuple[UnwrittenMember, ...] = ()


@frozen
class LostWritePlan:
    operand: int
    is_conditional: bool
    is_scratch: bool
    is_unset: bool


@frozen
class DirectivePlan:
    """A site."""

    number: int
    construct: Construct
    place: PlacePlan
    end: PlacePlan | None
    procedure: str
    procedure_line: int
    operands: tuple[int, ...]  # each one's variable; `NO_INDEX` for a value
    items: tuple[ItemPlan, ...]
    dialect: Dialect
    is_deferred: bool
    if_present: bool
    finalize: bool
    compares_all: bool
    condition: FormulaPlan
    on_host: FormulaPlan
    queue: FormulaPlan | None
    has_wait: bool
    waits: tuple[FormulaPlan, ...]  # none waits for all queues
    device_number: FormulaPlan | None
    device_types: tuple[str, ...]
    default_queue: FormulaPlan | None
    lifetime: Lifetime
    dummies: tuple[str, ...]
    kernels: tuple[LaunchPlan, ...]
    private_operands: tuple[int, ...]
    lost_writes: tuple[LostWritePlan, ...]
    faults: tuple[bool, ...]  # whether each of `SitePlan.faults` needs a parallel launch
    ordering: OrderingPlan | None = None


@frozen
class UnitTables:
    identity: int
    path: str
    is_fortran: bool
    sites: tuple[DirectivePlan, ...]  # in the order of their numbers
    variables: tuple[VariablePlan, ...]
    records: tuple[RecordPlan, ...]
    initializers: tuple[str, ...]
    kernel_count: int
    code: bytes  # its kernels: a shared library, or CUDA source
    # What its CUDA source calls for
    prints: bool
    allocates: bool
    recurses: bool
    types: tuple[TypePlan, ...] = ()


@frozen
class Settings:
    """The `Configuration`, and what the runtime needs of its profile."""

    digest: str  # of all of it; the tables of one process agree on it
    device: Device
    checks: bool
    memory: Memory
    autocompare: bool
    redundant: bool
    golden_directives: bool
    deep_copy: bool
    offloads_openmp: bool
    zero_new_memory: bool
    synchronous: bool
    fast_math: bool
    times: bool  # a flag asks for the `TIME` report
    device_name: str
    device_memory: int
    dump_hint: bool
    deleted_block_suffix: str
    names_show_shape: bool
    announces_partial_overlap: bool
    locates_illegal_address: bool
    maps_descriptors: bool
    descriptor_base: int
    descriptor_per_rank: int
    exits_in_written_order: bool
    warp_size: int
    most_lanes: int
    accepts_extensions: bool


@frozen
class ProcessorFeatures:
    """Bits that CPUID must give."""

    leaf: int
    subleaf: int
    register_number: int  # EAX to EDX
    bits: int


@frozen
class Plans:
    """A plans file, or a linked file's `PLANS_SECTION`."""

    settings: Settings
    units: tuple[UnitTables, ...]
    is_complete: bool  # not if a library's kernels call routines that lie elsewhere; it then has no `units`
    is_usable: bool  # as they are, by a run that no variable configures
    has_findings: bool  # errors from the build, which each run tells
    processor: tuple[ProcessorFeatures, ...]  # that the kernels were tuned for
    own_units: tuple[int, ...]  # the identities of those that were linked into this very file
    notes: bytes  # an encoded `PlanNotes`, for the diagnosis
