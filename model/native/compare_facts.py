"""What comparing finds. A mismatch's or a note's occurrence counts values, over all its repeats."""

from enum import Enum, StrEnum, auto
from typing import ClassVar

from ..frozen import frozen
from ..reports.findings import Code
from .records import CauseRecord, KernelRecord, Occurrence

DEFAULT_DATAFILE = "pcast_compare.dat"
DEFAULT_MOST_REPORTED = 50
GOLDEN_VERSION = 1


@frozen
class DifferingValue:
    """The texts are those of the `PCAST` lines."""

    element: str  # in the user's own indices and members
    actual: str
    expected: str
    is_floating: bool
    is_union: bool


@frozen
class Differences:
    """What one comparison of one variable found."""

    variable: str
    first: DifferingValue
    count: int
    largest: float


@frozen
class DifferingInput:
    variable: str
    since: KernelRecord


@frozen
class WritingKernel:
    kernel: KernelRecord
    inputs: tuple[DifferingInput, ...]  # that differed before it ran


@frozen
class ReferenceMismatch:
    code: ClassVar[Code] = Code.AUTOCOMPARE_MISMATCH
    occurrence: Occurrence
    cause: CauseRecord
    differences: Differences
    writer: WritingKernel | None  # of the first


@frozen
class GoldenMismatch:
    code: ClassVar[Code] = Code.AUTOCOMPARE_MISMATCH
    occurrence: Occurrence
    cause: CauseRecord
    differences: Differences
    file: str


class Dependence(Enum):
    ORDER = auto()  # of atomics, or the number of gangs
    REORDERED_SUM = auto()
    LAST_DIGIT = auto()  # an integer that rounding decides


@frozen
class ScheduleDependence:
    code: ClassVar[Code] = Code.SCHEDULE_DEPENDENT
    occurrence: Occurrence
    cause: CauseRecord
    differences: Differences
    dependence: Dependence


class CompareMistake(Enum):
    NEGATIVE_COUNT = auto()
    NULL_POINTER = auto()
    UNKNOWN_TYPE_NAME = auto()  # `word`
    UNKNOWN_LENGTH = auto()  # of the variable `word` in a directive: `invalid-directive`
    UNKNOWN_TYPE = auto()  # likewise: `unsupported`


@frozen
class CompareMisuse:
    code: ClassVar[Code] = Code.INVALID_API_CALL
    occurrence: Occurrence
    cause: CauseRecord
    mistake: CompareMistake
    word: str
    count: int


@frozen
class GoldenLabel:
    """One call in a golden file. The texts are JSON strings, as they stand there."""

    variable: str
    function: str
    line: int
    type: str
    size: int  # in bytes
    element_size: int


class GoldenTrouble(Enum):
    UNUSABLE = auto()  # `error` is the system's number
    NOT_GOLDEN = auto()
    OTHER_VERSION = auto()  # `version`
    BAD_CHECKSUM = auto()
    FEWER_CALLS = auto()  # `stored` was not made
    MORE_CALLS = auto()  # `made` was not stored
    OTHER_CALL = auto()


@frozen
class GoldenFileFault:
    code: ClassVar[Code] = Code.INVALID_API_CALL
    occurrence: Occurrence
    cause: CauseRecord  # the latest call
    trouble: GoldenTrouble
    file: str
    error: int
    version: str
    calls_made: int
    calls_stored: int
    made: GoldenLabel | None
    stored: GoldenLabel | None


class CompareOption(StrEnum):
    """Of `PCAST_COMPARE`."""

    ABS = auto()
    REL = auto()
    ULP = auto()
    IEEE = auto()
    REPORT = auto()
    REPORTALL = auto()
    REPORTPASS = auto()
    VERBOSE = auto()
    VERBOSEAUTOCOMPARE = auto()
    SILENT = auto()
    STOP = auto()
    SUMMARY = auto()
    PATCH = auto()
    PATCHALL = auto()
    DISABLE = auto()
    OUTPUTFILE = auto()
    DATAFILE = auto()
    CREATE = auto()
    COMPARE = auto()


class OptionMistake(Enum):
    UNKNOWN = auto()
    UNWANTED_VALUE = auto()
    MISSING_VALUE = auto()
    NOT_DIGITS = auto()
    NOT_A_COUNT = auto()
    CREATE_AND_COMPARE = auto()
    UNWRITABLE_FILE = auto()  # `error` is the system's number


@frozen
class BadCompareOption:
    """It makes no finding, only the report's message."""

    occurrence: Occurrence
    mistake: OptionMistake
    variable: str  # of the environment
    name: str  # as written
    value: str
    error: int
