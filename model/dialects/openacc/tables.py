"""Which directives there are, which clauses each takes, and how they may be spelled."""

from ...directives.words import COMPUTE_CONSTRUCTS, Construct, Word


def _words(names: str) -> tuple[Word, ...]:
    return tuple(map(Word, names.split()))


DATA_CLAUSES = _words("copy copyin copyout create no_create present deviceptr attach")
LEVEL_CLAUSES = _words("gang worker vector")
LOOP_MODES = _words("seq independent auto")
ATOMIC_FORMS = _words("read write update capture")

_SIZES = _words("num_gangs num_workers vector_length")
_QUEUES = _words("async wait")
_COMPUTE = (*DATA_CLAUSES, *_QUEUES, *_words("device_type if self default"))
_PRIVATE = _words("private firstprivate reduction")

CLAUSES: dict[Construct, tuple[Word, ...]] = {
    Construct.PARALLEL: (*_COMPUTE, *_SIZES, *_PRIVATE),
    Construct.SERIAL: (*_COMPUTE, *_PRIVATE),
    Construct.KERNELS: (*_COMPUTE, *_SIZES),
    Construct.LOOP: (
        *LEVEL_CLAUSES,
        *LOOP_MODES,
        *_words("collapse tile device_type private reduction shortloop"),
    ),
    Construct.DATA: (*DATA_CLAUSES, *_QUEUES, *_words("device_type if default")),
    Construct.ENTER_DATA: _words("copyin create attach if async wait"),
    Construct.EXIT_DATA: _words("copyout delete detach finalize if async wait"),
    Construct.HOST_DATA: _words("use_device if if_present"),
    Construct.UPDATE: _words("self host device if if_present async wait device_type"),
    Construct.WAIT: _words("async if"),
    Construct.ATOMIC: (*ATOMIC_FORMS, Word.IF),
    Construct.CACHE: (),
    Construct.ROUTINE: (*LEVEL_CLAUSES, *_words("seq bind nohost device_type")),
    Construct.DECLARE: _words("copy copyin copyout create present deviceptr device_resident link"),
    Construct.INIT: _words("device_type device_num if"),
    Construct.SET: _words("default_async device_type device_num if"),
    Construct.SHUTDOWN: _words("device_type device_num if"),
    Construct.COMPARE: (Word.ALL,),
}

# A directive needs at least one of these.
REQUIRED_CLAUSES: dict[Construct, tuple[Word, ...]] = {
    Construct.ENTER_DATA: _words("copyin create attach"),
    Construct.EXIT_DATA: _words("copyout delete detach"),
    Construct.HOST_DATA: (Word.USE_DEVICE,),
    Construct.UPDATE: _words("host device"),
    Construct.DECLARE: CLAUSES[Construct.DECLARE],
    Construct.SET: _words("default_async device_type device_num"),
}

# The constructs that Fortran closes with an `end` directive.
ENDED_CONSTRUCTS = COMPUTE_CONSTRUCTS | {
    Construct.DATA,
    Construct.HOST_DATA,
    Construct.ATOMIC,
    Construct.LOOP,
}

# Here `device_type` is an operand; elsewhere it says which device the clauses after it are for.
DEVICE_CONTROLS = frozenset({Construct.INIT, Construct.SET, Construct.SHUTDOWN})
DEVICE_SPECIFIC_CLAUSES = (*_QUEUES, *_SIZES, *LEVEL_CLAUSES, *LOOP_MODES, *_words("collapse tile bind"))

VARIABLE_LISTS = frozenset(
    (*DATA_CLAUSES, *_PRIVATE, *_words("detach delete device_resident link use_device host device"))
) | frozenset(_words("cache compare golden"))
WITHOUT_ARGUMENTS = frozenset(
    (*LOOP_MODES, *ATOMIC_FORMS, *_words("if_present finalize nohost all shortloop"))
)
OPTIONAL_ARGUMENTS = frozenset((*LEVEL_CLAUSES, *_QUEUES, Word.SELF))
REPEATABLE = VARIABLE_LISTS | {Word.WAIT, Word.DEVICE_TYPE}

ALIASES: dict[str, Word] = {
    "dtype": Word.DEVICE_TYPE,
    **{
        prefix + word: word
        for word in _words("copy copyin copyout create")
        for prefix in ("p", "present_or_")
    },
}

MODIFIERS: dict[Word, tuple[str, ...]] = {
    Word.COPY: ("always", "alwaysin", "alwaysout", "capture"),
    Word.COPYIN: ("readonly", "always", "alwaysin", "capture"),
    Word.COPYOUT: ("zero", "always", "alwaysout", "capture"),
    Word.CREATE: ("zero", "capture"),
    Word.CACHE: ("readonly",),
}

# The keys that may precede an argument; one that is also the default stands for no key.
ARGUMENT_KEYS: dict[Word, dict[str, str]] = {
    Word.GANG: {"num": "", "dim": "dim", "static": "static"},
    Word.WORKER: {"num": ""},
    Word.VECTOR: {"length": ""},
    Word.COLLAPSE: {"force": "force"},
}

# Words that people bring along from OpenMP and from PGI's directives before OpenACC.
FOREIGN_WORDS = {
    "for": "loop",
    "do": "loop",
    "region": "kernels",
    "target": "parallel",
    "barrier": "wait",
    "critical": "atomic",
    "mirror": "declare create",
    "reflected": "declare present",
    "map": "copy",
    "shared": "copy",
    "local": "create",
    "nowait": "async",
    "simd": "vector",
    "num_teams": "num_gangs",
    "num_threads": "vector_length",
    "is_device_ptr": "deviceptr",
}

# What is usually meant by a clause on a directive that does not take it.
COUNTERPARTS: dict[tuple[Construct, Word], Word] = {
    (Construct.ENTER_DATA, Word.COPY): Word.COPYIN,
    (Construct.ENTER_DATA, Word.COPYOUT): Word.CREATE,
    (Construct.EXIT_DATA, Word.COPY): Word.COPYOUT,
    (Construct.UPDATE, Word.COPYIN): Word.DEVICE,
    (Construct.UPDATE, Word.COPYOUT): Word.SELF,
    (Construct.HOST_DATA, Word.DEVICEPTR): Word.USE_DEVICE,
    (Construct.LOOP, Word.FIRSTPRIVATE): Word.PRIVATE,
    (Construct.LOOP, Word.NUM_GANGS): Word.GANG,
    (Construct.LOOP, Word.NUM_WORKERS): Word.WORKER,
    (Construct.LOOP, Word.VECTOR_LENGTH): Word.VECTOR,
}
