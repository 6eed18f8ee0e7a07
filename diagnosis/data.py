"""The records in facts, with the plans' names, types and places put to their numbers."""

from math import prod
from typing import NamedTuple

from ..model.frozen import frozen
from ..model.ir.operands import Form, HostVariable
from ..model.native.records import Axis, Ownership
from ..model.plans.manifest import DataItem, KernelPlan, SitePlan, UnitPlan
from ..model.span import Span


@frozen
class HostData:
    """A variable in host memory. `acc_emulate_stubs.h` describes the fields."""

    variable: HostVariable
    address: int
    holder: int
    element_size: int
    axes: tuple[Axis, ...]
    is_fortran: bool
    members: tuple["HostData", ...] = ()  # of a COMMON block

    @property
    def is_c_pointer(self) -> bool:
        return self.variable.form is Form.POINTER and not self.is_fortran

    @property
    def direct_axes(self) -> tuple[Axis, ...]:
        """Those that are reached without following a pointer."""
        return self.axes[: min(self.variable.indirect)] if self.variable.indirect else self.axes

    def holds(self, address: int) -> bool:
        """For a contiguous variable of known size."""
        return 0 <= address - self.address < self.element_size * prod(axis.extent for axis in self.axes)

    def indices_at(self, address: int) -> list[int]:
        """The subscripts of the element that holds a host address, which may be out of bounds."""
        axes = self.direct_axes
        offset = address - self.address
        indices = [axis.lower for axis in axes]
        for position in reversed(range(len(axes))) if self.is_fortran else range(len(axes)):
            if stride := axes[position].stride:
                steps, offset = divmod(offset, stride)
                indices[position] += steps
        return indices

    def element_at(self, address: int) -> str:
        """That element as the user would write it: `u(3,7)` or `u[6][2]`."""
        indices = self.indices_at(address)
        if self.is_fortran and indices:
            return f"{self.variable.name}({','.join(map(str, indices))})"
        return self.variable.name + "".join(f"[{index}]" for index in indices)


@frozen
class Cause:
    """The clause or the call behind something that happened to data."""

    span: Span  # the directive's or the call's; when a construct is left, its end's
    action: str  # a clause's word or a routine's name: `copyin`, `acc_copyin`, `cudaMalloc`
    site: SitePlan | None = None  # None for a call
    item: DataItem | None = None
    data: HostData | None = None
    argument: str = ""  # the variable that the clause names, or that the call was given first
    receiver: str = ""  # the pointer that a call left a device address in

    @property
    def name(self) -> str:
        """The clause's variable, without subscripts."""
        return self.item.name if self.item else ""

    @property
    def place(self) -> Span:
        """Where the variable is written, if it is."""
        return self.item.span if self.item and self.item.span.line else self.span


@frozen
class Mapping:
    """`size` bytes at `host` have a copy at `address` on device number `device`."""

    number: int
    device: int
    host: int
    size: int
    address: int
    structured: int
    dynamic: int
    ownership: Ownership
    cause: Cause
    attachment_count: int
    removal: Cause | None

    @property
    def name(self) -> str:
        return self.cause.name

    @property
    def is_common_block(self) -> bool:
        return bool(self.cause.data and self.cause.data.members)

    def holds(self, start: int, size: int) -> bool:
        return self.host <= start and start + size <= self.host + self.size

    def to_host(self, address: int) -> int:
        return address - self.address + self.host


class Allocation(NamedTuple):
    """Device memory that the program asked for by a call."""

    address: int
    size: int
    cause: Cause


class Kernel(NamedTuple):
    unit: UnitPlan
    site: SitePlan
    plan: KernelPlan
