"""A kernel leaves an array or its mapped section, or follows a pointer whose target has gone."""

from dataclasses import replace

from ...model.native.check_facts import (
    DanglingPointer,
    FarOutsideBlock,
    OutsideArray,
    OutsideBlock,
    Overrun,
    SectionOverrun,
    Storage,
)
from ...model.reports.findings import Code, Finding, Related
from ...model.reports.remedies import Advice, ChangeClause
from ..data import Mapping
from ..program import Program
from ..wording import (
    allocated_here,
    because_of,
    elements,
    mapped_here,
    quoted,
    removed_here,
    section_meant,
)
from .access import KernelAccess
from .history import MappingHistory, history_of


def outside_block(fact: OutsideBlock, program: Program) -> Finding:
    return _overrun(fact.overrun, program)


def far_outside_block(fact: FarOutsideBlock, program: Program) -> Finding:
    subject = KernelAccess(fact.overrun.access, program).subject()
    message = f"the kernel uses {subject}, too far outside its data for the run to go on"
    return replace(_overrun(fact.overrun, program), code=Code.ILLEGAL_ADDRESS, message=message, related=())


def _overrun(overrun: Overrun, program: Program) -> Finding:
    access, history = KernelAccess(overrun.access, program), history_of(overrun.history, program)
    subject = access.subject_on_device(history, overrun.device_address)
    if overrun.allocation:
        offset = overrun.device_address - overrun.block_start
        return access.finding(
            Code.OUT_OF_BOUNDS,
            subject,
            f"the kernel uses {subject}, at byte {offset} of {overrun.block_size} allocated",
            "allocate more, or correct the subscript",
            allocated_here(program.allocation(overrun.allocation)),
        )
    if overrun.allocated_at:
        offset = overrun.device_address - overrun.block_start
        return access.finding(
            Code.OUT_OF_BOUNDS,
            subject,
            f"the kernel uses {subject}, at byte {offset} of {overrun.block_size} allocated",
            "correct the subscript or the loop's bounds, or allocate more",
            _allocated_at(overrun.allocated_at, overrun.block_size, program),
        )
    if history is None:
        return access.finding(
            Code.OUT_OF_BOUNDS,
            subject,
            f"the kernel uses {subject}, outside the {overrun.block_size} bytes of its private copy",
            "correct the subscript, or name a longer section in the `private` or `firstprivate` clause",
        )
    mapping = history.mapping
    held = elements(history.name()[1], mapping.host, mapping.size)
    other = program.mapping(overrun.neighbour) if overrun.neighbour else None
    if other and _are_parts_of_one(mapping, other):
        return access.finding(
            Code.OUT_OF_BOUNDS,
            subject,
            f"the kernel reaches {subject} from {quoted(mapping.cause)}, but it was mapped apart from that",
            _joining(mapping, other),
            mapped_here(mapping),
            mapped_here(other),
        )
    return access.finding(
        Code.OUT_OF_BOUNDS,
        subject,
        f"the kernel uses {subject}, but the device has only {held}",
        _widening(history, mapping.to_host(overrun.device_address)),
        mapped_here(mapping),
    )


def _are_parts_of_one(mapping: Mapping, other: Mapping) -> bool:
    """Sections of one array, or a struct and its flexible array member."""
    if not mapping.cause.data or not other.cause.data:
        return False
    own, theirs = mapping.cause.data, other.cause.data
    is_tail = other.name.startswith((f"{mapping.name}->", f"{mapping.name}.")) and not theirs.holder
    return is_tail or (mapping.name == other.name and own.address == theirs.address)


def _joining(mapping: Mapping, other: Mapping) -> str:
    both = f"map {quoted(mapping.cause)} and {quoted(other.cause)}"
    way = "as one section" if mapping.name == other.name else "in one directive"
    return f"{both} {way}: separate mappings do not lie side by side on the device"


def _allocated_at(return_address: int, size: int, program: Program) -> Related:
    return Related(program.stacks.place(return_address), f"{size} bytes were allocated here")


def section_overrun(fact: SectionOverrun, program: Program) -> Finding:
    cause, owned = program.cause(fact.cause, fact.data), fact.owned
    data, item = cause.data, cause.item
    allocation = _allocated_at(fact.allocated_at, owned.size, program)
    moved, held = (elements(data, extent.start, extent.size) for extent in (fact.section, owned))
    whole = data.variable.name if data else ""
    advice: Advice = "correct the size" + ", or allocate more" * bool(fact.allocated_at)
    if item and (meant := item.as_section or (fact.storage is Storage.DECLARED and whole)):
        clause = ChangeClause(cause.place, f"{cause.action}({meant})")
        advice = (f"`{item.text}` is a single element: write " if item.as_section else "write ", clause)
    limit = f"but the host has only {held}"
    if fact.storage is Storage.FRAME:
        limit = "which runs past all the local variables of the function that owns it"
    return Finding(
        Code.OUT_OF_BOUNDS,
        f"`{cause.action}` takes {moved} of {quoted(cause)}, {limit}",
        cause.place,
        cause.argument,
        related=(allocation,) if allocation.span.line else (),
        notes=() if not item or not data or data.is_fortran else ("a section's second number is a length",),
    ).advising(advice)


def _widening(history: MappingHistory, host: int) -> str:
    mapping, data = history.mapping, history.name()[1]
    if host < mapping.host and (help := section_meant(mapping.cause)):
        return help
    if data is None or not data.direct_axes or data.variable.indirect:
        return "correct the subscript, or map more of the data"
    slowest = -1 if data.is_fortran else 0
    axis, index = data.direct_axes[slowest], data.indices_at(host)[slowest]
    if axis.extent >= 0 and not axis.lower <= index < axis.lower + axis.extent:
        return "correct the subscript or the loop's bounds: this is outside the host's array too"
    section = f"the section on line {mapping.cause.span.line}"
    length_note = "" if data.is_fortran else "; its second number is a length"
    return f"correct the subscript, or widen {section} to all that the kernel uses{length_note}"


def outside_array(fact: OutsideArray, program: Program) -> Finding:
    access = KernelAccess(fact.access, program)
    subject, lower = access.subject(), fact.lower
    bounds = f"below {lower}" if fact.subscript < lower else f"outside {lower} to {lower + fact.extent - 1}"
    mappings = (bound.mapping for bound in fact.bound if bound.parameter == subject.variable)
    return access.finding(
        Code.OUT_OF_BOUNDS,
        subject,
        f"the kernel uses {subject}, whose subscript {fact.subscript} is {bounds}",
        "correct the subscript or the loop's bounds",
        *(mapped_here(program.mapping(mapping)) for mapping in mappings),
    )


def dangling_pointer(fact: DanglingPointer, program: Program) -> Finding:
    access, former = KernelAccess(fact.access, program), program.mapping(fact.former_target)
    subject = access.subject()
    attach = access.before(f"enter data attach({subject.variable})")
    return access.finding(
        Code.ILLEGAL_ADDRESS,
        subject,
        f"the kernel followed {subject} to device memory that has been freed, and now holds other data",
        ("keep its target on the device, or map it again and add ", attach),
        because_of(program.cause(fact.attachment.cause), "the pointer was attached here"),
        mapped_here(former),
        removed_here(former),
    )
