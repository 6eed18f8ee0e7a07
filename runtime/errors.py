"""What ends a run. `reporting/fatal.py` finds the words."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..model.findings import Code
from .data.mappings import Cause, Mapping
from .data.sections import Section


class FatalError(Exception):
    pass


@dataclass(eq=False, repr=False)
class PartiallyPresent(FatalError):
    section: Section
    cause: Cause
    mapping: Mapping


@dataclass(eq=False, repr=False)
class DescriptorPartiallyPresent(FatalError):
    """A modelled descriptor lies across one that an earlier call left behind."""

    section: Section
    cause: Cause
    stale: Mapping
    left_by: Cause


@dataclass(eq=False, repr=False)
class NotPresent(FatalError):
    section: Section  # empty if only its start is known
    cause: Cause


@dataclass(eq=False, repr=False)
class OutOfMemory(FatalError):
    size: int
    cause: Cause


@dataclass(eq=False, repr=False)
class BadHostMemory(FatalError):
    """A clause or a call names host memory that is not there."""

    address: int
    cause: Cause


@dataclass(eq=False, repr=False)
class KernelFault(FatalError):
    address: int | None = None  # as the kernel's source sees it; a GPU does not tell
    frames: Sequence[int] = ()
    description: str = ""  # of anything but a bad address
    kernel: tuple[int, str] | None = None  # the unit and the name of the one that a GPU started last


@dataclass(eq=False, repr=False)
class Misuse(FatalError):
    message: str
    cause: Cause
    help: str = ""
    code: Code = Code.INVALID_API_CALL


class DeviceUnavailable(FatalError):
    """The machine's fault, not the program's."""
