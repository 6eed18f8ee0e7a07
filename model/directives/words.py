"""The constructs and clauses that every dialect is parsed into, by OpenACC's names where it has any."""

from enum import IntEnum, StrEnum


class Level(IntEnum):
    """Levels of parallelism, outermost first."""

    GANG = 0
    WORKER = 1
    VECTOR = 2


class Dialect(StrEnum):
    OPENACC = "openacc"
    OPENMP = "openmp"
    STDPAR = "stdpar"  # `do concurrent`
    CUF = "cuf"  # CUDA Fortran's `kernel do`


class Construct(StrEnum):
    PARALLEL = "parallel"
    SERIAL = "serial"
    KERNELS = "kernels"
    LOOP = "loop"
    DATA = "data"
    ENTER_DATA = "enter data"
    EXIT_DATA = "exit data"
    HOST_DATA = "host_data"
    UPDATE = "update"
    WAIT = "wait"
    ATOMIC = "atomic"
    CACHE = "cache"
    ROUTINE = "routine"
    DECLARE = "declare"
    INIT = "init"
    SET = "set"
    SHUTDOWN = "shutdown"
    COMPARE = "compare"
    # In device code, those whose leaves say what they do.
    BLOCK = "block"
    STANDALONE = "standalone"
    # Front ends resolve these, so no unit has them.
    DECLARE_TARGET = "declare target"
    MAPPER = "declare mapper"
    REQUIRES = "requires"


class Leaf(StrEnum):
    """A part of a directive that addresses teams or threads, as `teams distribute` has two."""

    TEAMS = "teams"
    DISTRIBUTE = "distribute"
    PARALLEL = "parallel"
    FOR = "for"
    SIMD = "simd"
    LOOP = "loop"
    SECTIONS = "sections"
    SECTION = "section"
    SINGLE = "single"
    SCOPE = "scope"
    MASKED = "masked"
    CRITICAL = "critical"
    ORDERED = "ordered"
    TASK = "task"
    TASKLOOP = "taskloop"
    TASKGROUP = "taskgroup"
    TASKWAIT = "taskwait"
    TASKYIELD = "taskyield"
    BARRIER = "barrier"
    FLUSH = "flush"
    NOTHING = "nothing"


class Query(StrEnum):
    """The intrinsics by which device code asks where it runs. `codegen/threads` answers them."""

    TEAM = "team_number"
    TEAMS = "team_count"
    THREAD = "thread_number"
    THREADS = "thread_count"
    LIMIT = "thread_limit"
    WANTED = "threads_wanted"
    IN_PARALLEL = "in_parallel"
    DEVICE = "device_number"
    SET_THREADS = "set_threads_wanted"


COMPUTE_CONSTRUCTS = frozenset({Construct.PARALLEL, Construct.SERIAL, Construct.KERNELS})
_GOVERNING_DEVICE_CODE = frozenset({Construct.LOOP, Construct.ATOMIC, Construct.BLOCK})
IN_DEVICE_CODE = _GOVERNING_DEVICE_CODE | {Construct.CACHE, Construct.STANDALONE}  # they have no stub
WITH_STATEMENT = COMPUTE_CONSTRUCTS | _GOVERNING_DEVICE_CODE | {Construct.DATA, Construct.HOST_DATA}
DECLARATIVE = frozenset({Construct.ROUTINE, Construct.DECLARE_TARGET, Construct.MAPPER, Construct.REQUIRES})


class Word(StrEnum):
    """The name of a clause."""

    COPY = "copy"
    COPYIN = "copyin"
    COPYOUT = "copyout"
    CREATE = "create"
    NO_CREATE = "no_create"
    PRESENT = "present"
    DEVICEPTR = "deviceptr"
    ATTACH = "attach"
    DETACH = "detach"
    DELETE = "delete"
    DEVICE_RESIDENT = "device_resident"
    LINK = "link"
    USE_DEVICE = "use_device"
    HOST = "host"  # on `update`, `self` is read as `host`
    DEVICE = "device"
    PRIVATE = "private"
    FIRSTPRIVATE = "firstprivate"
    REDUCTION = "reduction"
    DEFAULT = "default"
    IF = "if"
    SELF = "self"
    IF_PRESENT = "if_present"
    FINALIZE = "finalize"
    ASYNC = "async"
    WAIT = "wait"
    NUM_GANGS = "num_gangs"
    NUM_WORKERS = "num_workers"
    VECTOR_LENGTH = "vector_length"
    DEVICE_TYPE = "device_type"
    DEVICE_NUM = "device_num"
    DEFAULT_ASYNC = "default_async"
    GANG = "gang"
    WORKER = "worker"
    VECTOR = "vector"
    SEQ = "seq"
    INDEPENDENT = "independent"
    AUTO = "auto"
    COLLAPSE = "collapse"
    TILE = "tile"
    BIND = "bind"
    NOHOST = "nohost"
    SHORTLOOP = "shortloop"  # NVHPC's promise that the trips fit one gang, which changes no result
    READ = "read"
    WRITE = "write"
    UPDATE = "update"
    CAPTURE = "capture"
    # The parenthesised list after a directive's own name is a clause of the same name.
    CACHE = "cache"
    ROUTINE = "routine"
    COMPARE = "compare"
    ALL = "all"
    GOLDEN = "golden"  # `nvidia compare(list)`, which compares with a golden file
    # Those that only OpenMP has.
    SHARED = "shared"  # on a lowered loop: no scalar is private or reduced unless a clause says so
    DEFAULT_SHARING = "default_sharing"
    DEFAULT_MAP = "defaultmap"
    LASTPRIVATE = "lastprivate"
    LINEAR = "linear"
    COPYPRIVATE = "copyprivate"
    IN_REDUCTION = "in_reduction"
    NUM_THREADS = "num_threads"
    PARALLEL_IF = "parallel_if"
    SCHEDULE = "schedule"
    DIST_SCHEDULE = "dist_schedule"
    ORDERED = "ordered"
    FILTER = "filter"
    BINDING = "binding"
    NOWAIT = "nowait"
    DEPEND = "depend"
    MAPPER = "mapper"
    UNIFIED_MEMORY = "unified_memory"
    MEMORY_ORDER = "memory_order"


MAPPING_CLAUSES = frozenset({Word.COPY, Word.COPYIN, Word.COPYOUT, Word.CREATE, Word.DELETE})
# Front ends lower the variables of these, and the values of the next, with the device code.
PRIVATIZING_CLAUSES = frozenset(
    {Word.PRIVATE, Word.FIRSTPRIVATE, Word.REDUCTION, Word.LASTPRIVATE, Word.LINEAR, Word.COPYPRIVATE}
)
LOOP_SHAPING_CLAUSES = frozenset({Word.GANG, Word.WORKER, Word.VECTOR, Word.COLLAPSE, Word.TILE}) | {
    *(Word.NUM_THREADS, Word.PARALLEL_IF, Word.SCHEDULE, Word.DIST_SCHEDULE, Word.FILTER, Word.LINEAR)
}


class Lifetime(StrEnum):
    """When the site of a `declare` directive runs."""

    SCOPE = "scope"  # like a data construct around the rest of its procedure or block
    PROGRAM = "program"  # static data; for an allocatable or a pointer, the descriptor or pointer itself
    ALLOCATE = "allocate"  # after an ALLOCATE of a declared variable
    DEALLOCATE = "deallocate"  # before a DEALLOCATE of one


def reduction_clause(operator: str, name: str, is_fortran: bool) -> str:
    """The operator is as C spells it."""
    in_fortran = {"&": "iand", "|": "ior", "^": "ieor", "&&": ".and.", "||": ".or."}
    return f"reduction({in_fortran.get(operator, operator) if is_fortran else operator}:{name})"
