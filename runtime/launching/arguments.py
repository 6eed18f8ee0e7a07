"""A kernel's argument block."""

import ctypes
import struct
from collections.abc import Iterator, Sequence

from ...model.formulas import Formula
from ...model.manifest import Assumption, KernelPlan, Owner, Parameter, Passing
from .. import shim
from ..data import gfortran
from ..data.items import Items
from ..data.mappings import Cause, Mapping
from ..data.operands import HostData
from ..devices.tape import GangCount
from ..errors import BadHostMemory
from ..events import Binding
from . import assumptions
from .geometry import Sizes
from .scratch import Scratch

_WORD = struct.Struct("q")


class Arguments:
    """For one set of operands. Filling it again does only what may have changed."""

    def __init__(self, kernel: KernelPlan, items: Items, sizes: Sizes, gang_count: GangCount) -> None:
        self.sizes = sizes
        self.gang_count = gang_count
        self.block = bytearray(kernel.argument_size)
        self.copied: list[tuple[int, int, int]] = []  # the offset, host address and size of each value
        self.bindings = [Binding(parameter, 0, None) for parameter in kernel.parameters]
        self.broken: tuple[Assumption, ...] = ()
        self.stop_status = 0
        self._assumptions = kernel.assumptions
        self._items = items
        self._device = items.device
        self._unsettled: Sequence[int] = range(len(kernel.parameters))

    def fill(self, scratch: Scratch) -> None:
        bindings = self.bindings = self.bindings.copy()
        for position in self._unsettled:
            bindings[position] = self._bind(bindings[position].parameter, scratch)
        if self._unsettled:
            self.broken = assumptions.broken(self._assumptions, bindings, self._items.values)
        self._unsettled = [
            position for position in self._unsettled if self._may_change(bindings[position].parameter)
        ]
        for offset, address, size in self.copied:
            content = shim.read(address, size)
            if content is None:
                parameter = next(bound.parameter for bound in bindings if bound.parameter.offset == offset)
                raise BadHostMemory(address, self._cause(parameter))
            self.block[offset : offset + size] = content

    def set_turns(self, turns: Sequence[int]) -> None:
        for parameter, *_ in self.bindings if turns else ():
            if parameter.passing is Passing.TURN:
                _WORD.pack_into(self.block, parameter.offset, turns[parameter.depth])

    def uses(self) -> Iterator[tuple[Binding, HostData | None]]:
        """The addresses that the kernel is about to get, other than those of scratch memory."""
        for parameter, *_ in self.bindings:
            data = None if parameter.operand is None else self._items.values[parameter.operand]
            if parameter.passing is Passing.GLOBAL:
                yield Binding(parameter, *self._global(parameter.link_name)), None
            elif not isinstance(data, HostData):
                continue
            elif parameter.passing in (Passing.ADDRESS, Passing.VIEW):
                yield Binding(parameter, *self._translate(parameter)), data
            elif parameter.passing is Passing.VALUE and data.is_c_pointer:
                yield Binding(parameter, data.address, None), data

    def _may_change(self, parameter: Parameter) -> bool:
        if parameter.passing in (Passing.ADDRESS, Passing.VIEW) and parameter.item is not None:
            claim = self._items.of_item.get(parameter.item)
            return claim is None or not claim.is_settled
        return parameter.passing in (Passing.GLOBAL, Passing.SNAPSHOT, Passing.BUFFER)

    def _bind(self, parameter: Parameter, scratch: Scratch) -> Binding:
        match parameter.passing:
            case Passing.VALUE:
                self._bind_value(parameter)
                return Binding(parameter, 0, None)
            case Passing.TURN:
                return Binding(parameter, 0, None)
            case Passing.ADDRESS | Passing.VIEW:
                binding = Binding(parameter, *self._translate(parameter))
            case Passing.SHAPE:
                binding = Binding(parameter, self._data(parameter).address, None)
            case Passing.GLOBAL:
                binding = Binding(parameter, *self._global(parameter.link_name))
            case Passing.SNAPSHOT:
                binding = self._snapshot(parameter, scratch)
            case Passing.BUFFER:
                binding = self._buffer(parameter, scratch)
            case Passing.STATUS:
                self.stop_status = self._device.stop_status()
                binding = Binding(parameter, self.stop_status, None)
        if parameter.passing in (Passing.VIEW, Passing.SHAPE):
            self._put(parameter, gfortran.pack(self._data(parameter), binding.address))
        else:
            _WORD.pack_into(self.block, parameter.offset, binding.address)
        return binding

    def _put(self, parameter: Parameter, content: bytes) -> None:
        content = content[: parameter.size]
        self.block[parameter.offset : parameter.offset + len(content)] = content

    def _data(self, parameter: Parameter) -> HostData:
        assert parameter.operand is not None
        data = self._items.values[parameter.operand]
        assert isinstance(data, HostData)
        return data

    def _evaluate(self, formula: Formula) -> int:
        return self._device.host.evaluate(formula, self._items.values)

    def _cause(self, parameter: Parameter) -> Cause:
        site = self._items.site
        return Cause(site.span, "firstprivate", site, data=self._data(parameter))

    def _bind_value(self, parameter: Parameter) -> None:
        assert parameter.operand is not None
        value = self._items.values[parameter.operand]
        if isinstance(value, int):
            self._put(parameter, _WORD.pack(value))
        elif value.is_c_pointer:
            self._put(parameter, _WORD.pack(value.address))
        elif value.address:
            self.copied.append((parameter.offset, value.address, parameter.size))

    def _translate(self, parameter: Parameter) -> tuple[int, Mapping | None]:
        address = self._data(parameter).address
        claim = None if parameter.item is None else self._items.of_item.get(parameter.item)
        if not claim or not address:
            return address, None
        if claim.base != address:  # the clause named the pointer itself, and left its target to another
            return self._look_up(address)
        return (claim.mapping.to_device(address) if claim.mapping else address), claim.mapping

    def _global(self, link_name: str) -> tuple[int, Mapping | None]:
        """A member of a COMMON block is `block+offset`, and may be declared only as part of another."""
        known = self._device.globals
        block, _, offset = link_name.partition("+")
        if offset.isdigit() and (start := known.get(f"{block}+0")):
            return self._look_up(start + int(offset))
        return self._look_up(known.get(link_name) or shim.address_of(link_name))

    def _look_up(self, host: int) -> tuple[int, Mapping | None]:
        mapping = self._device.table.made_from(host) or self._device.table.overlapping(host)
        return (mapping.to_device(host) if mapping else host), mapping

    def _snapshot(self, parameter: Parameter, scratch: Scratch) -> Binding:
        data, size = self._data(parameter), max(0, self._evaluate(parameter.bytes))
        if not data.address:
            return Binding(parameter, 0, None)
        address, start, backend = (
            scratch.for_launch(size),
            self._evaluate(parameter.start),
            self._device.backend,
        )
        if (packed := _packed(data)) is not None:
            backend.write(address, packed[start : start + size], scratch.queue)
            if backend.tape:
                backend.tape.is_spoiled = True
        elif size and not backend.upload(address, data.address + start, size, (), scratch.queue):
            raise BadHostMemory(shim.fault.address, self._cause(parameter))
        return Binding(parameter, address, None, size)

    def _buffer(self, parameter: Parameter, scratch: Scratch) -> Binding:
        sizes = self.sizes._replace(gangs=(self.gang_count.most, *self.sizes.gangs[1:]))
        size = max(0, self._evaluate(parameter.bytes)) * sizes.count(parameter.owner)
        if parameter.owner is not Owner.REGION:
            return Binding(parameter, scratch.for_launch(size), None, size)
        address, size = scratch.for_region(parameter.name, size)
        return Binding(parameter, address, None, size)


def _packed(data: HostData) -> bytes | None:
    """The elements of a strided Fortran array, in order; None if they lie that way already."""
    steps = []
    size = data.element_size
    for _, extent, stride in data.axes if data.is_fortran else ():
        steps.append((extent, size, stride))
        size *= extent
    if size <= 0 or all(dense == stride for extent, dense, stride in steps if extent > 1):
        return None
    buffer = ctypes.create_string_buffer(size)
    shim.copy(ctypes.addressof(buffer), data.address, data.element_size, steps)
    return buffer.raw
