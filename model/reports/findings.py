"""Findings: what we tell the user, as data."""

import zlib
from dataclasses import field, replace
from enum import StrEnum

from ..frozen import frozen
from ..span import Span
from .edits import Fix
from .remedies import Advice, Remedy


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


class Code(StrEnum):
    COMPILE_ERROR = "compile-error"
    INVALID_DIRECTIVE = "invalid-directive"
    MISSING_ROUTINE = "missing-routine"
    MISSING_DECLARE = "missing-declare"
    UNSUPPORTED = "unsupported"
    INTERNAL_ERROR = "internal-error"
    PARTIALLY_PRESENT = "partially-present"
    NOT_PRESENT = "not-present"
    ILLEGAL_ADDRESS = "illegal-address"
    HOST_TOUCHES_DEVICE = "host-touches-device"
    OUT_OF_MEMORY = "out-of-memory"
    INVALID_API_CALL = "invalid-api-call"
    OUT_OF_BOUNDS = "out-of-bounds"
    UNINITIALIZED_READ = "uninitialized-read"
    RACE = "race"
    ASYNC_HAZARD = "async-hazard"
    AUTOCOMPARE_MISMATCH = "autocompare-mismatch"
    STALE_DEVICE_READ = "stale-device-read"
    STALE_HOST_READ = "stale-host-read"
    LOST_SCALAR_WRITE = "lost-scalar-write"
    FREED_WHILE_PRESENT = "freed-while-present"
    LEAKED_MAPPING = "leaked-mapping"
    NONPORTABLE = "nonportable"
    SCHEDULE_DEPENDENT = "schedule-dependent"
    REDUNDANT_CLAUSE = "redundant-clause"
    WASTED_TRANSFER = "wasted-transfer"
    RUNS_SERIALLY = "runs-serially"

    @property
    def severity(self) -> Severity:
        if self in _NOTES:
            return Severity.NOTE
        return Severity.WARNING if self in _WARNINGS else Severity.ERROR

    @property
    def stops_build(self) -> bool:
        return self in _BUILD_ERRORS


_BUILD_ERRORS = {
    Code.COMPILE_ERROR,
    Code.INVALID_DIRECTIVE,
    Code.MISSING_ROUTINE,
    Code.MISSING_DECLARE,
    Code.UNSUPPORTED,
    Code.INTERNAL_ERROR,
}
# Whatever shows the program using a wrong value, or memory that it does not own, is an error.
_WARNINGS = {Code.FREED_WHILE_PRESENT, Code.NONPORTABLE}
_NOTES = {
    Code.LEAKED_MAPPING,
    Code.SCHEDULE_DEPENDENT,
    Code.REDUNDANT_CLAUSE,
    Code.WASTED_TRANSFER,
    Code.RUNS_SERIALLY,
}


@frozen
class Related:
    """An earlier event behind a finding."""

    span: Span
    message: str
    is_effect: bool = field(default=False, compare=False)  # it follows the finding, and is no cause of it


DEVICE_CODE = "device code"  # the function of a frame inside a kernel


@frozen
class Frame:
    """A call on the way to a finding."""

    function: str
    span: Span


@frozen
class Finding:
    code: Code
    message: str
    span: Span
    variable: str = ""  # the access path as written, without subscripts; lower case in Fortran
    element: str = ""  # the first offender, in the user's own indices
    help: str = ""
    related: tuple[Related, ...] = ()
    notes: tuple[str, ...] = ()
    label: str = ""  # a few words for the carets under `span`
    count: int = 1
    stack: tuple[Frame, ...] = ()  # the user's frames, innermost first
    remedies: tuple[Remedy, ...] = field(default=(), compare=False)  # those that `help` names
    fixes: tuple[Fix, ...] = field(default=(), compare=False)  # best first
    fingerprint: str = field(default="", compare=False)  # of its procedure's name and its line's text
    in_baseline: bool = field(default=False, compare=False)
    own_severity: Severity | None = None  # where it is not the code's

    @property
    def severity(self) -> Severity:
        return self.own_severity or self.code.severity

    @property
    def stops_build(self) -> bool:
        return self.code.stops_build and self.severity is Severity.ERROR

    def rated(self, severity: Severity) -> "Finding":
        return replace(self, own_severity=None if severity is self.code.severity else severity)

    def advising(self, advice: Advice) -> "Finding":
        parts = (advice,) if isinstance(advice, str) else advice
        remedies = tuple(part for part in parts if not isinstance(part, str))
        return replace(self, help="".join(map(str, parts)), remedies=remedies)


class FindingError(Exception):
    """Abandons one piece of work; whoever catches it reports the finding and goes on with the next."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding)
        self.finding = finding


def unsupported(what: str, span: Span, help: str = "") -> FindingError:
    """A feature that we lack, as opposed to a fault in the program."""
    return FindingError(Finding(Code.UNSUPPORTED, f"{what} is not supported", span, help=help))


class NoDeviceCanError(FindingError):
    """What we lack, and the vendor's compilers reject in device code too."""


def impossible(what: str, span: Span, help: str = "") -> FindingError:
    return NoDeviceCanError(unsupported(what, span, help).finding)


def refusal_status(finding: Finding) -> int:
    """The status of the `Stop` by which device code raises a refusal at run time."""
    span = finding.span
    return -(2**31) + zlib.crc32(ascii((span.file, span.line, finding.message)).encode()) % 2**30


def invalid_directive(message: str, span: Span, help: str = "", variable: str = "") -> FindingError:
    return FindingError(Finding(Code.INVALID_DIRECTIVE, message, span, variable, help=help))
