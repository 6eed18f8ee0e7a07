"""Findings for an address used on the side where it means nothing."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ...model.findings import Code, Finding, Related
from ...model.manifest import Memory
from ...model.span import Span
from ...model.types import Array, Descriptor, Pointer, Record, Type, innermost
from .. import events, shim
from ..data.environment import DataEnvironment
from ..data.mappings import Cause, Mapping
from ..data.operands import HostData
from ..errors import BadHostMemory
from ..process import Process
from .source_names import pointer_used_at, receiver_of
from .wording import allocated_here, directive, mapped_here, named, quoted, removed_here, section_meant

_NULL_REACH = 1 << 20
_POINTER_REACH = 1 << 30  # how far past a pointer a faulting access is still put down to it
_MOST_POINTERS = 100_000


class _Suspect(NamedTuple):
    """A pointer that the kernel could have followed."""

    name: str
    target: int
    data: HostData
    container: Mapping | None = None  # None for a pointer that the kernel was handed
    holder: int = 0


def illegal_address(
    process: Process,
    launch: events.Launching | None,
    address: int | None,
    span: Span,
    variable: str,
    element: str,
) -> Finding:
    finding = Finding(
        Code.ILLEGAL_ADDRESS, "the kernel used an address that is not device memory", span, variable, element
    )
    if address is None or launch is None:
        return replace(finding, help="run with `--device cpu` and checks on to learn which variable it was")
    device, subject = process.devices[launch.device], f"`{variable}`" if variable else "a pointer"
    if abs(address) < _NULL_REACH:
        return replace(
            finding,
            message=f"the kernel followed {subject}, which is null on the device",
            help="allocate it before the region; if it is a member or declared data, map its target too",
        )
    for mapping, removal in device.table.removed:
        if mapping.address <= address < mapping.address + mapping.size:
            return replace(
                finding,
                message=f"the kernel followed {subject} to device memory that has been freed",
                variable=variable or mapping.name,
                related=(mapped_here(mapping), removed_here(mapping, removal)),
                help=f"keep {named(mapping)} on the device until its last use, or map and attach it again",
            )
    if 0 <= address - shim.DEVICE_BASE < shim.DEVICE_SPAN:
        return replace(
            finding,
            message=f"the kernel followed {subject} to device memory that is not allocated",
            help="check the subscripts, and that the memory has not been freed",
        )
    suspects = [
        suspect for suspect in _suspects(device, launch) if 0 <= address - suspect.target < _POINTER_REACH
    ]
    if not suspects:
        return replace(
            finding,
            message=f"the kernel followed {subject} to the host address {address:#x}",
            help="name what it points to in a data clause, after the data that holds the pointer",
        )
    return _host_pointer(finding, process, device, max(suspects, key=lambda suspect: suspect.target))


def _host_pointer(finding: Finding, process: Process, device: DataEnvironment, suspect: _Suspect) -> Finding:
    name = finding.variable or suspect.name
    finding = replace(
        finding, message=f"the kernel followed `{name}`, which holds a host address", variable=name
    )
    if process.configuration.memory is Memory.MANAGED:
        finding = replace(
            finding, notes=("managed memory covers only the heap, and this is stack or static data",)
        )
    container, data = suspect.container, suspect.data
    section = suspect.name if data.is_fortran else f"{suspect.name}[0:n]"
    if not container:
        return replace(
            finding,
            help=f"map its target, with `copy({section})` on this construct or an `enter data` before it",
        )
    if hidden := _hidden_pointer(finding, suspect, container):
        return hidden
    attach = directive(data, f"enter data attach({suspect.name})")
    attachment = container.attachments.get(suspect.holder)
    if attachment and (update := attachment.overwritten_by):
        return replace(
            finding,
            related=(
                Related(
                    update.place, f"this update of all of {quoted(update)} overwrote the attached pointer"
                ),
            ),
            help=f"update only the members that changed, or follow the update with {attach}",
        )
    shallow = Related(
        container.cause.place,
        f"{named(container)} was copied here, with the host's value of `{suspect.name}` in it",
    )
    if target := device.table.made_from(suspect.target) or device.table.overlapping(suspect.target):
        return replace(
            finding,
            related=(shallow, mapped_here(target)),
            notes=("its target is on the device, but is attached only if the parent is there first",),
            help=f"map {named(container)} before its member, or add {attach}",
        )
    if data.variable.indirect and not data.is_fortran:
        rows = container.cause.item.text if container.cause.item else f"{data.variable.name}[0:n]"
        return replace(
            finding,
            related=(shallow,),
            help=f"name both dimensions, so that each row is copied: `{rows}[0:m]`",
        )
    return replace(
        finding, related=(shallow,), help=f"map the member too, after {named(container)}: `copyin({section})`"
    )


def _hidden_pointer(finding: Finding, suspect: _Suspect, container: Mapping) -> Finding | None:
    """No clause can name the pointers inside a C++ container or closure."""
    element, place = suspect.data.variable.element, container.cause.place
    if not isinstance(element, Record):
        return None
    if element.name.startswith("std::") and suspect.name == suspect.data.variable.name:
        pointer = f"`auto *p = {finding.variable}.data()`"
        return replace(
            finding,
            related=(Related(place, f"{named(container)} was copied here, without its elements"),),
            help=f"take a pointer first, {pointer}, and map and use `p[0:n]`; or build with `-gpu=managed`",
        )
    if element.is_closure:
        return replace(
            finding,
            related=(Related(place, f"the lambda {named(container)} was copied here, with a host address"),),
            help="capture pointers by value, `[=]`, and map their targets before the region",
        )
    return None


def _suspects(device: DataEnvironment, launch: events.Launching) -> Iterator[_Suspect]:
    for binding in launch.bindings:
        data = None if binding.parameter.operand is None else launch.values[binding.parameter.operand]
        if (
            isinstance(data, HostData)
            and not binding.mapping
            and data.address == (binding.address or data.address)
            and data.axes
        ):
            yield _Suspect(data.variable.name, data.address, data)
    budget = _MOST_POINTERS
    for mapping in device.table:
        for name, holder in _pointers_in(mapping):
            budget -= 1
            if budget < 0:
                return
            if mapping.cause.data and (target := device.host.integer(holder)):
                yield _Suspect(name, target, mapping.cause.data, mapping, holder)


def _pointers_in(mapping: Mapping) -> Iterator[tuple[str, int]]:
    data = mapping.cause.data
    if not data:
        return
    if data.variable.indirect:
        members, stride = [("", 0)], 8
    else:
        members, stride = (
            list(_pointer_members(data.variable.element, "%" if data.is_fortran else ".")),
            data.element_size,
        )
    is_single = data.is_c_pointer and mapping.size == stride and not data.variable.indirect
    for element in range(mapping.host, mapping.host + mapping.size, stride or 1) if members else ():
        for path, offset in members:
            name = f"{data.variable.name}->{path[1:]}" if is_single else data.element_at(element) + path
            yield name, element + offset


def _pointer_members(kind: Type | None, separator: str) -> Iterator[tuple[str, int]]:
    if isinstance(kind, Array):
        kind = innermost(kind)
    if isinstance(kind, Pointer | Descriptor):
        yield "", 0
    for field in kind.fields if isinstance(kind, Record) else ():
        for path, offset in _pointer_members(field.type, separator):
            yield (separator + field.name if field.name else "") + path, field.offset + offset


def host_touches_device(process: Process, address: int, span: Span, name: str = "") -> Finding | None:
    """None if the address is not device memory."""
    finding = Finding(Code.HOST_TOUCHES_DEVICE, "host code used freed device memory", span, name)
    inside = "do this in a compute construct that names the pointer in `deviceptr`"
    for device in process.devices.values():
        if allocation := device.allocations.find(address):
            routine = allocation.cause.action
            offset = address - allocation.address
            copier = "cudaMemcpy" if routine.startswith("cu") else "acc_memcpy_from_device"
            return replace(
                finding,
                message=f"host code used byte {offset} of the device memory from `{routine}`",
                variable=name or pointer_used_at(span, [receiver_of(allocation.cause)]),
                related=(allocated_here(allocation),),
                help=f"{inside}, or copy the data to the host with `{copier}`",
            )
        if mapping := device.table.at_address(address):
            return _device_copy_touched(finding, device, mapping, address, inside)
    for device in process.devices.values():
        for mapping, removal in device.table.removed:
            if mapping.address <= address < mapping.address + mapping.size:
                return replace(
                    finding, variable=name or mapping.name, related=(removed_here(mapping, removal),)
                )
    finding = replace(finding, variable=name or pointer_used_at(span, ()))
    is_in_range = process.devices and 0 <= address - shim.DEVICE_BASE < shim.DEVICE_SPAN
    return replace(finding, message="host code used a device address", help=inside) if is_in_range else None


def _device_copy_touched(
    finding: Finding, device: DataEnvironment, mapping: Mapping, address: int, inside: str
) -> Finding:
    data = mapping.cause.data
    finding = replace(
        finding,
        message=f"host code used the device copy of {named(mapping)}",
        variable=finding.variable
        or pointer_used_at(finding.span, [receiver_of(mapping.cause), mapping.name]),
        element=data.element_at(mapping.to_host(address)) if data else "",
        related=(mapped_here(mapping),),
        notes=("`acc_copyin`, `acc_create`, `acc_deviceptr` and `host_data` give device addresses",),
        help=f"use the host's own address, or {inside}",
    )
    for container in device.table:
        for attachment in container.attachments.values():
            if (update := attachment.copied_home_by) and attachment.address == mapping.to_device(
                mapping.base
            ):
                note = f"updating all of {quoted(update)} gave the host its pointer's device value"
                return replace(
                    finding,
                    related=(Related(update.place, note),),
                    notes=(),
                    help="update the members one by one, and leave out the pointers themselves",
                )
    return finding


def bad_host_memory(error: BadHostMemory) -> Finding:
    cause: Cause = error.cause
    data = cause.data
    element = data.element_at(error.address) if data and data.axes and error.address > 0 else ""
    is_c = data and not data.is_fortran
    lengths = "; the second number in `[start:length]` counts elements, not bytes" if is_c else ""
    return Finding(
        Code.ILLEGAL_ADDRESS,
        f"{quoted(cause)} reaches host memory that is not allocated or cannot be written"
        + (f", at `{element}`" if element else ""),
        cause.place,
        cause.name or (data.variable.name if data else ""),
        element,
        section_meant(cause) or f"check that it is allocated, and that the bounds stay within it{lengths}",
    )
