"""Finds kernels that leave an array or its mapped section, or follow a pointer that leads nowhere.

Does not see an overrun from one row of a flattened array into the next.
"""

from dataclasses import replace

from ...model.findings import Code, Finding, Related
from ..reporting.wording import allocated_here, elements, mapped_here, section_meant
from .history import Life
from .names import name_of
from .scene import Scene, Subject


def leaves_block(scene: Scene) -> Finding:
    """The fault's owner is where the block starts, and its detail the block's size."""
    fault, history = scene.fault, scene.shadow.history
    life = history.lives.get(fault.owner)
    subject = scene.in_kernel(life)
    if allocation := history.allocations.get(fault.owner):
        message = (
            f"the kernel uses {subject}, at byte {fault.address - fault.owner} of {fault.detail} allocated"
        )
        return scene.finding(
            Code.OUT_OF_BOUNDS,
            subject,
            message,
            "allocate more, or correct the subscript",
            allocated_here(allocation),
        )
    if life is None:
        message = f"the kernel uses {subject}, outside the {fault.detail} bytes of its private copy"
        help = "correct the subscript, or name a longer section in the `private` or `firstprivate` clause"
        return scene.finding(Code.OUT_OF_BOUNDS, subject, message, help)
    mapping = life.mapping
    held = elements(name_of(life)[1], mapping.host, mapping.size)
    message = f"the kernel uses {subject}, but the device has only {held}"
    return scene.finding(Code.OUT_OF_BOUNDS, subject, message, _widening(scene, life), mapped_here(mapping))


def _widening(scene: Scene, life: Life) -> str:
    mapping, data = life.mapping, name_of(life)[1]
    host = mapping.to_host(scene.fault.address)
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


def leaves_array(scene: Scene) -> Finding:
    """After `detail` subscripts, the words hold a subscript, a lower bound and an extent for each limit."""
    words = scene.fault.words[scene.fault.detail :]
    limits = zip(words[::3], words[1::3], words[2::3], strict=False)
    index, lower, extent = next(
        (each for each in limits if not 0 <= each[0] - each[1] < each[2] % 2**64), (0, 0, 0)
    )
    subject = scene.in_kernel()
    bounds = f"below {lower}" if index < lower else f"outside {lower} to {lower + extent - 1}"
    message = f"the kernel uses {subject}, whose subscript {index} is {bounds}"
    return scene.finding(
        Code.OUT_OF_BOUNDS,
        subject,
        message,
        "correct the subscript or the loop's bounds",
        *_mapped(scene, subject),
    )


def _mapped(scene: Scene, subject: Subject) -> list[Related]:
    bindings = scene.shadow.launch.bindings if scene.shadow.launch else ()
    return [mapped_here(b.mapping) for b in bindings if b.mapping and b.parameter.name == subject.variable]


def wild_address(scene: Scene) -> Finding:
    """If the pointer leads to a block, the fault's owner and detail are as for `leaves_block`."""
    if scene.fault.detail:
        overrun = leaves_block(scene)
        message = f"the kernel uses {scene.in_kernel()}, too far outside its data for the run to go on"
        return replace(overrun, code=Code.ILLEGAL_ADDRESS, message=message, related=())
    subject = scene.in_kernel()
    return scene.shadow.watch.explain_address(
        scene.fault.address, scene.span, subject.variable, subject.element
    )
