"""A directive's operands, as one execution of its stub evaluated them."""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from ...model.host import Form, HostVariable, Operand
from ...model.types import DESCRIPTOR_DIMENSION_SIZE, DESCRIPTOR_HEADER_SIZE, POINTER_SIZE

UNKNOWN = -1  # an extent


class Axis(NamedTuple):
    lower: int
    extent: int
    stride: int  # in bytes


class HostData(NamedTuple):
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
    def holder_size(self) -> int:
        """The size of the pointer, or of gfortran's descriptor."""
        if self.is_fortran and self.axes:
            return DESCRIPTOR_HEADER_SIZE + DESCRIPTOR_DIMENSION_SIZE * len(self.axes)
        return POINTER_SIZE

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


Value = HostData | int


def decode(operands: Sequence[Operand], words: Sequence[int], is_fortran: bool) -> list[Value]:
    values: list[Value] = []
    at = 0
    for operand in operands:
        if not isinstance(operand, HostVariable):
            values.append(words[at])
            at += 1
            continue
        address, holder, element_size, rank = words[at : at + 4]
        at += 4
        axes = []
        for position in range(rank):
            lower, extent, stride = words[at : at + 3]
            at += 3
            if extent < 0 and is_fortran:
                is_open = operand.form is Form.ASSUMED_SIZE and position == rank - 1
                extent = UNKNOWN if is_open else 0
            axes.append(Axis(lower, extent, stride))
        values.append(HostData(operand, address, holder, element_size, tuple(axes), is_fortran))
    return values
