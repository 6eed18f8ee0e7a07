"""A COMMON block that a clause names is one piece of data, however each procedure divides it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...model.host import Form, HostVariable
from ...model.span import Span
from .claims import Claim
from .operands import HostData
from .sections import contiguous
from .table import PresentTable


def members_by_block(claims: Sequence[Claim]) -> Iterator[list[Claim]]:
    """The target of a pointer member lies elsewhere, and stays a claim of its own."""
    blocks: dict[Span, list[Claim]] = {}
    for claim in claims:
        if claim.data and claim.data.variable.block and claim.data.variable.form is not Form.POINTER:
            blocks.setdefault(claim.cause.place, []).append(claim)
    return iter(blocks.values())


def whole_block(members: Sequence[Claim], table: PresentTable) -> Claim | None:
    """None if parts of the block are on the device by their own names, and so must be taken one by one."""
    first = members[0]
    section = contiguous(first.section.start, members[-1].section.end - first.section.start)
    mapping = table.overlapping(section.start, section.size)
    if mapping and not mapping.holds(section.start, section.size):
        return None
    assert first.data and first.cause.item
    name, parts = first.data.variable.block, tuple(member.data for member in members if member.data)
    data = HostData(HostVariable(name, Form.OBJECT), section.start, 0, section.size, (), True, parts)
    item = replace(first.cause.item, name=name, text=name)
    return Claim(first.word, first.cause._replace(item=item, data=data), section)
