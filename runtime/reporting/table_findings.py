"""Findings for what the present table refuses."""

from collections import defaultdict
from dataclasses import replace

from ...model.channel import MEMORY_VARIABLE
from ...model.findings import Code, Finding, Related
from ...model.host import Form
from ...model.manifest import Memory
from ...model.span import Span
from ...model.types import Record
from ...model.words import Word
from ..data.environment import DataEnvironment
from ..data.mappings import Allocation
from ..data.operands import UNKNOWN, HostData
from ..data.sections import strided
from ..errors import DescriptorPartiallyPresent, NotPresent, OutOfMemory, PartiallyPresent
from ..process import Process
from .source_names import argument_of
from .wording import (
    allocated_here,
    directive,
    elements,
    mapped_here,
    named,
    on_line,
    quoted,
    removed_here,
    section_meant,
    size_text,
    subarray,
)

_PACKED = (Form.ARRAY, Form.ASSUMED_SIZE)  # dummies that cannot describe a strided argument


def partially_present(error: PartiallyPresent) -> Finding:
    section, cause, mapping = error.section, error.cause, error.mapping
    data, mapping_end = cause.data or mapping.cause.data, mapping.host + mapping.size
    start, end = max(section.start, mapping.host), min(section.end, mapping_end)
    gaps = [(section.start, start - section.start), (end, section.end - end)]
    missing = [(gap_start, size) for gap_start, size in gaps if size > 0]
    absent = " and ".join(elements(data, *gap) for gap in missing)
    notes = [
        f"present: {elements(data, start, end - start)}; not present: {absent}",
        "a mapping cannot grow once it is made",
    ]
    if cause.item and cause.item.implicit:
        notes.append("no clause names it here, so its bounds come from how the region uses it")
    if cause.name and mapping.name and cause.name != mapping.name:
        notes.append(f"`{cause.name}` and `{mapping.name}` are names for the same memory")
    return Finding(
        Code.PARTIALLY_PRESENT,
        f"only part of {quoted(cause)} is on the device",
        cause.place,
        argument_of(cause) or mapping.name,
        data.element_at(missing[0][0]) if data and data.axes else "",
        _how_to_cover(error),
        (mapped_here(mapping),),
        tuple(notes),
        f"needs {elements(data, section.start, section.size)}",
    )


def _how_to_cover(error: PartiallyPresent) -> str:
    section, cause, mapping = error.section, error.cause, error.mapping
    start = min(section.start, mapping.host)
    size = max(section.end, mapping.host + mapping.size) - start
    earlier, there = mapping.cause, on_line(mapping.cause, cause)
    if section.start < mapping.host and (for_element := section_meant(earlier)):
        return for_element
    if end_for_length := _end_given_as_length(error):
        return end_for_length
    if earlier.data and earlier.data.axes and _lies_within(earlier.data, start, size):
        return f"map the whole range {there}: `{earlier.action}({subarray(earlier.data, start, size)})`"
    if not earlier.data or not cause.data or not cause.item:
        return f"map all {size} bytes {there}, or remove that mapping before this one is made"
    if cause.data.variable.is_dummy and cause.data.is_fortran and section.start >= mapping.host:
        return (
            f"all of `{earlier.name}` is mapped, and the dummy `{cause.name}` is declared larger: pass an "
            "array of the full size, or give the dummy an assumed shape, so that it takes its argument's size"
        )
    if cause.item.ranges and section.start >= mapping.host:
        return f"all of `{earlier.name}` is mapped, so these bounds pass its end: correct them"
    return f"{named(mapping)} is a part of {quoted(cause)}: map the whole first, {there}"


def _lies_within(data: HostData, start: int, size: int) -> bool:
    """As far as is known: a pointer's target may have any length."""
    extents = [axis.extent for axis in data.direct_axes]
    is_unbounded = data.is_c_pointer or UNKNOWN in extents
    whole = strided(data.address, data.element_size, ((axis.extent, axis.stride) for axis in data.axes))
    return start >= whole.start and (is_unbounded or start + size <= whole.end)


def _end_given_as_length(error: PartiallyPresent) -> str:
    """C's `[start:length]` is often written as if it were `[start:end]`."""
    data, section = error.cause.data, error.section
    if not data or data.is_fortran or not data.axes or section.start <= data.address:
        return ""
    size = section.size - (section.start - data.address)
    if size <= 0 or not error.mapping.holds(section.start, size):
        return ""
    meant = subarray(data, section.start, size)
    return f"the second number in `[start:length]` is a length, not an end: you may mean `{meant}`"


def descriptor_partially_present(error: DescriptorPartiallyPresent) -> Finding:
    cause, entered, left_by = error.cause, error.stale.cause, error.left_by
    assert cause.site and entered.site
    owner = f"`{entered.name}` in `{entered.site.procedure}`"
    return Finding(
        Code.PARTIALLY_PRESENT,
        f"the descriptor of `{cause.name}` overlaps a stale descriptor, that of {owner}",
        cause.span,
        cause.name,
        help=(
            f"give each of the aliased arrays {on_line(entered, cause)} its own nested `data` construct, so "
            "that they are left in reverse order, or use a later compiler release"
        ),
        related=(
            Related(entered.place, f"the descriptor of {owner} was entered here, with its data"),
            Related(
                left_by.span,
                f"it was left behind here: the data was freed through `{left_by.name}`, an alias of "
                f"`{entered.name}`, so the runtime looked for the wrong descriptor",
            ),
        ),
        notes=(
            "this is a fault of the compiler release that the profile models, not of your program",
            f"descriptors lie on the stack, and `{cause.site.procedure}` reuses the place where "
            f"`{entered.site.procedure}` kept its own",
        ),
    )


def not_present(error: NotPresent, process: Process) -> Finding:
    section, cause, device = error.section, error.cause, process.device()
    finding = Finding(
        Code.NOT_PRESENT,
        f"{quoted(cause)} is not on the device",
        cause.place,
        argument_of(cause),
        label=_demand(error),
    )
    if allocation := device.allocations.find(section.start):
        return _device_memory_named(finding, error, allocation)
    if mapping := device.table.at_address(section.start):
        return replace(
            finding,
            message=f"{quoted(cause)} is the device address of {named(mapping)}, not a host address",
            related=(mapped_here(mapping),),
            help=f"write `deviceptr({cause.name})` for an address from `host_data` or `acc_deviceptr`",
        )
    related, notes = _history(error, device), []
    for other in process.devices.values():
        if mapping := other.table.overlapping(section.start):
            related.append(mapped_here(mapping))
            notes.append(f"it is on device {other.number}, but the current device is {device.number}")
    data = cause.data
    if data and data.is_fortran and not data.axes and data.variable.form is not Form.OBJECT:
        notes.append(
            "a scalar POINTER or ALLOCATABLE is not firstprivate; a plain copy of its value would be"
        )
    if data and data.is_fortran and data.variable.is_dummy and data.variable.form in _PACKED and not related:
        notes.append("if the argument has gaps, such as a row, the dummy is a temporary copy, never mapped")
    if data and data.variable.form is Form.ASSUMED_SHAPE and not related and _has_record_array(device):
        notes.append("if the argument is a member of an array, as `cells%x` is, gfortran passes a copy of it")
    if process.configuration.memory is Memory.MANAGED:
        notes.append("managed memory covers only the heap, and this is stack or static data")
    help = _count_given_as_index(error, device) or _how_to_map(error, bool(related))
    return replace(finding, help=help, related=tuple(related), notes=tuple(notes))


def _count_given_as_index(error: NotPresent, device: DataEnvironment) -> str:
    """In C, `a[n]` lies just past `a[0:n]`, whichever of the two was mapped."""
    section, data = error.section, error.cause.data
    if not data or data.is_fortran or not (sibling := device.table.made_from(data.address)):
        return ""
    if section.end == sibling.host and section.start == data.address:
        return section_meant(sibling.cause)
    if section.start == sibling.host + sibling.size and sibling.host == data.address:
        return section_meant(error.cause)
    return ""


def _has_record_array(device: DataEnvironment) -> bool:
    mapped = (mapping.cause.data for mapping in device.table)
    return any(data and data.axes and isinstance(data.variable.element, Record) for data in mapped)


def _demand(error: NotPresent) -> str:
    item = error.cause.item
    if not item:
        return ""
    if item.implicit:
        return "`default(present)` requires it"
    return (
        "`update` only copies data that is already there"
        if item.clause in (Word.HOST, Word.DEVICE)
        else f"`{item.clause}` requires it"
    )


def _history(error: NotPresent, device: DataEnvironment) -> list[Related]:
    """Where it was last removed, or what is mapped under its name instead."""
    start, cause = error.section.start, error.cause
    if cause.data and (sibling := device.table.made_from(cause.data.address)):
        return [mapped_here(sibling)]
    for mapping, removal in device.table.removed:
        if mapping.holds(start, 1):
            return [mapped_here(mapping), removed_here(mapping, removal)]
    for mapping in device.table:
        if cause.name and mapping.name == cause.name:
            return [
                Related(
                    mapping.cause.place, f"another {named(mapping)} was mapped here, at a different address"
                )
            ]
    return []


def _how_to_map(error: NotPresent, has_history: bool) -> str:
    cause = error.cause
    if not cause.item:
        return "map it first with `acc_copyin` or `acc_create`"
    text = cause.item.text
    if cause.data and cause.data.is_c_pointer and "[" not in text.removeprefix(cause.name):
        text += "[0:1]" if isinstance(cause.data.variable.element, Record) else "[0:n]"
    mapped = f"map it first with {directive(cause.data, f'enter data copyin({text})')}"
    if cause.item.clause is not Word.PRESENT:
        return f"{mapped}, or add `if_present` if it may be absent"
    earlier = "keep its mapping alive until here, or " if has_history else ""
    return f"{earlier}{mapped}, or write `copy({text})` on this directive"


def _device_memory_named(finding: Finding, error: NotPresent, allocation: Allocation) -> Finding:
    cause, routine = error.cause, allocation.cause.action
    is_member = cause.data is not None and cause.data.variable.name.startswith("this->")
    subject = "its object" if is_member else "it"
    pointer = "this" if is_member else cause.name
    return replace(
        finding,
        message=(
            f"{quoted(cause)} is not in the present table: {subject} came from `{routine}` "
            f"{on_line(allocation.cause, cause)}"
        ),
        related=(allocated_here(allocation),),
        notes=(f"`{cause.action}` looks up host addresses, and `{routine}` gives a device address",),
        help=(
            f"write `deviceptr({pointer})` in its place and keep host code away from that memory, or "
            "allocate it with `new` or `malloc` and build with managed memory (`-gpu=managed`)"
        ),
    )


def out_of_memory(error: OutOfMemory, device: DataEnvironment) -> Finding:
    cause = error.cause
    subject = (
        quoted(cause) if cause.item else "this region's private data" if cause.site else f"`{cause.action}`"
    )
    return Finding(
        Code.OUT_OF_MEMORY,
        f"{subject} needs {size_text(error.size)}, and the device has {size_text(device.free_memory())} free",
        cause.place,
        cause.name,
        help="check the bounds, or remove data that is no longer needed",
        related=_largest_holders(device),
        notes=(
            f"its size is {size_text(device.backend.memory()[1])}; when emulated, {MEMORY_VARIABLE} sets it",
        ),
    )


def _largest_holders(device: DataEnvironment) -> tuple[Related, ...]:
    sizes: dict[tuple[Span, str], list[int]] = defaultdict(list)
    for mapping in device.table:
        sizes[mapping.cause.place, named(mapping)].append(mapping.size)
    for allocation in device.allocations:
        sizes[allocation.cause.span, f"`{allocation.cause.action}`"].append(allocation.size)
    largest = sorted(sizes.items(), key=lambda entry: -sum(entry[1]))[:3]
    return tuple(
        Related(place, f"{name} holds {size_text(sum(held))}" + f" in {len(held)} pieces" * (len(held) > 1))
        for (place, name), held in largest
    )
