"""What data clauses do: entry, exit and update, by the specification's rules for the two counts."""

from collections.abc import Sequence

from ...model.findings import Code
from ...model.report import Direction
from ...model.words import Word
from ..errors import Misuse, NotPresent, PartiallyPresent
from .claims import Claim, Role
from .environment import DataEnvironment, around_pointers
from .mappings import Mapping, Tenure
from .sections import Section, contiguous

CREATING = frozenset({Word.COPY, Word.COPYIN, Word.COPYOUT, Word.CREATE, Word.DEVICE_RESIDENT})
_COPYING_IN = frozenset({Word.COPY, Word.COPYIN})
_COPYING_OUT = frozenset({Word.COPY, Word.COPYOUT})


def look_up(device: DataEnvironment, claim: Claim) -> Mapping | None:
    """The mapping that serves a claim. An implicit claim is lenient, as `DataItem` describes."""
    table, section, item = device.table, claim.section, claim.cause.item
    if not section.size:
        related = table.made_from(claim.base)
        holding = table.overlapping(section.start)
        if related and not (holding and holding.base == claim.base):
            return related
        if (
            not holding
            and claim.is_implicit
            and claim.word is not Word.PRESENT
            and not needs_no_copy(device, claim)
        ):
            return table.overlapping(section.start - 1)  # a pointer to the end of an array
        return holding
    if claim.word is Word.NO_CREATE:
        return table.overlapping(section.start, section.size)
    if not item or not item.implicit:
        return table.find(section, claim.cause)
    mapping = table.overlapping(section.start, section.size)
    if not item.exact:
        if mapping and mapping.base != claim.base and not mapping.holds(section.start, section.size):
            return table.made_from(claim.base) or mapping
        return mapping or table.made_from(claim.base)
    if mapping and not mapping.holds(section.start, section.size):
        raise PartiallyPresent(section, claim.cause, mapping)
    return mapping


def needs_no_copy(device: DataEnvironment, claim: Claim) -> bool:
    """Null, shared with the host, or on the device already."""
    if not claim.base:
        return True
    # An inferred range may begin before the memory that the pointer points to.
    places = (claim.section.start, claim.base) if claim.is_implicit else (claim.section.start,)
    if claim.word is not Word.DEVICE_RESIDENT and any(map(device.host.is_shared, places)):
        return True
    return claim.is_implicit and any(map(device.is_device_memory, places))


def enter(
    device: DataEnvironment, claims: Sequence[Claim], queue: int | None, *, structured: bool
) -> set[Mapping]:
    """Count or create each claim's mapping, and give those that are new. Attaching comes afterwards."""
    created: set[Mapping] = set()
    for claim in claims:
        if claim.is_settled and claim.mapping:
            claim.mapping.structured += 1
    for claim in sorted((claim for claim in claims if not claim.is_settled), key=_turn):
        if claim.word is Word.ATTACH or not claim.base:
            continue
        mapping = look_up(device, claim)
        if mapping:
            if not _counts(claim, mapping, structured):
                continue
            device.count(mapping, 1, claim.cause, structured=structured)
        elif mapping := _create(device, claim, claims, queue, structured):
            created.add(mapping)
        else:
            continue
        claim.mapping = mapping
        if mapping in created or claim.modifiers & {"always", "alwaysin"}:
            _copy_in(device, claim, mapping, queue)
    return created


def _turn(claim: Claim) -> tuple[bool, bool]:
    """`present` may rely on what another written clause creates, but not on what is merely implied."""
    return claim.is_implicit, claim.word not in CREATING or not claim.section.size


def _counts(claim: Claim, mapping: Mapping, structured: bool) -> bool:
    """In C, `p[0:0]` names a mapping without its length. An empty Fortran array names nothing."""
    if structured or claim.section.size or claim.role is Role.OPEN_ENDED:
        return True
    return claim.data is not None and not claim.data.is_fortran and mapping.base == claim.base


def _create(
    device: DataEnvironment, claim: Claim, claims: Sequence[Claim], queue: int | None, structured: bool
) -> Mapping | None:
    is_open_ended = claim.role is Role.OPEN_ENDED
    if (
        not (claim.section.size or is_open_ended)
        or claim.word is Word.NO_CREATE
        or needs_no_copy(device, claim)
    ):
        return None
    if claim.word is Word.PRESENT:
        raise NotPresent(claim.section, claim.cause)
    if is_open_ended:
        if claim.is_implicit:
            return None
        raise _unknown_size(claim)
    whole = _with_neighbours(device, claim, claims)
    return device.map(
        whole.start, whole.size, claim.cause, queue, structured=structured, zero="zero" in claim.modifiers
    )


def _with_neighbours(device: DataEnvironment, claim: Claim, claims: Sequence[Claim]) -> Section:
    """Views that overlap through no fault of the user's, such as two rows of one matrix, share a mapping."""
    whole = claim.section
    if claim.is_part:
        return whole
    others = [
        other
        for other in claims
        if other is not claim and other.word in CREATING and other.section.size and not other.mapping
        if claim.is_implicit or other.is_implicit or whole.steps or other.section.steps
    ]
    while near := [other for other in others if _is_near(other, claim, whole)]:
        others = [other for other in others if other not in near]
        sections = [whole, *(other.section for other in near)]
        start = min(section.start for section in sections)
        size = max(section.end for section in sections) - start
        if device.table.overlapping(start, size):
            break
        whole = contiguous(start, size)
    return whole


def _is_near(other: Claim, claim: Claim, whole: Section) -> bool:
    is_implicit_alias = other.base == claim.base and (other.is_implicit or claim.is_implicit)
    return is_implicit_alias or (other.section.start < whole.end and whole.start < other.section.end)


def _unknown_size(claim: Claim) -> Misuse:
    name, word = claim.cause.name, claim.cause.action
    is_fortran = claim.data is not None and claim.data.is_fortran
    rank = len(claim.data.axes) if claim.data else 1
    example = f"{name}({':,' * (rank - 1)}1:n)" if is_fortran else f"{name}[0:n]"
    what = "an assumed-size array" if is_fortran else "a pointer"
    return Misuse(
        f"`{word}` cannot tell how much of `{name}` to take: it is {what}, and its last bound is not given",
        claim.cause,
        f"give the bound: `{word}({example})`",
        Code.INVALID_DIRECTIVE,
    )


def _copy_in(device: DataEnvironment, claim: Claim, mapping: Mapping, queue: int | None) -> None:
    is_constant = claim.data is not None and claim.data.variable.is_constant
    if (claim.word in _COPYING_IN or is_constant) and claim.role is not Role.ROW_TABLE:
        _move_held_part(device, Direction.TO_DEVICE, claim, mapping, queue)


def _copy_out(device: DataEnvironment, claim: Claim, mapping: Mapping, queue: int | None) -> None:
    is_constant = claim.data is not None and claim.data.variable.is_constant
    if claim.word in _COPYING_OUT and claim.role is not Role.ROW_TABLE and not is_constant:
        _move_held_part(device, Direction.TO_HOST, claim, mapping, queue)


def _move_held_part(
    device: DataEnvironment, direction: Direction, claim: Claim, mapping: Mapping, queue: int | None
) -> None:
    section = claim.section
    end = mapping.host + mapping.size
    if claim.role is Role.OPEN_ENDED and direction is Direction.TO_HOST and not claim.is_implicit:
        section = contiguous(section.start, end - section.start)
    if not mapping.holds(section.start, section.size):
        start = max(section.start, mapping.host)
        section = contiguous(start, min(section.end, end) - start)
    if section.size > 0:
        device.move(direction, section, mapping, claim.cause, queue)


def attach(device: DataEnvironment, claims: Sequence[Claim], queue: int | None) -> None:
    for claim in claims:
        data = claim.data
        if not data or not data.holder or not device.table.overlapping(data.holder):
            continue
        target = claim.mapping or (look_up(device, claim) if data.address else None)
        is_empty = (
            not claim.section.size and claim.role is not Role.OPEN_ENDED and claim.word is not Word.ATTACH
        )
        if target or is_empty or needs_no_copy(device, claim) or device.is_device_memory(data.address):
            claim.is_attached = device.attach(data.holder, data.holder_size, target, claim.cause, queue)


def leave(device: DataEnvironment, claims: Sequence[Claim], queue: int | None) -> None:
    """The end of a construct, with the claims in the order that they are left."""
    for claim in claims:
        if claim.is_attached and claim.data:
            device.detach(claim.data.holder, claim.cause, queue)
    let_go: dict[Mapping, list[Claim]] = {}
    for claim in claims:
        mapping = claim.mapping
        if not mapping or not mapping.structured:  # `acc_shutdown` may have taken it away
            continue
        if claim.is_settled and mapping.structured + mapping.dynamic > 1:
            mapping.structured -= 1
        else:
            let_go.setdefault(mapping, []).append(claim)
            stays = device.count(mapping, -1, claim.cause, structured=True)
            _settle(device, mapping, let_go[mapping], stays, queue)


def exit_data(device: DataEnvironment, claims: Sequence[Claim], queue: int | None, *, finalize: bool) -> None:
    """Data goes home only when its last reference is dropped. Absent data is left alone."""
    for claim in claims:
        if claim.data and claim.data.holder:
            device.detach(claim.data.holder, claim.cause, queue, finalize=finalize)
    let_go: dict[Mapping, list[Claim]] = {}
    for claim in claims:
        mapping = look_up(device, claim) if claim.word is not Word.DETACH and claim.base else None
        if not mapping or not _counts(claim, mapping, structured=False):
            continue
        spare = mapping.dynamic - (mapping.tenure is Tenure.BORROWED)
        if spare > 0:
            let_go.setdefault(mapping, []).append(claim)
            stays = device.count(mapping, -spare if finalize else -1, claim.cause, structured=False)
            if mapping.is_common_block and not stays:  # its other members leave with this one
                let_go[mapping] += (c for c in claims if mapping.holds(c.section.start, c.section.size or 1))
            _settle(device, mapping, let_go[mapping], stays, queue)


def _settle(
    device: DataEnvironment, mapping: Mapping, claims: list[Claim], stays: bool, queue: int | None
) -> None:
    """After the last of `claims` let go. With aliases in one directive, any of them may ask for the copy."""
    last = claims[-1]
    if stays:
        if last.modifiers & {"always", "alwaysout"}:
            _copy_out(device, last, mapping, queue)
        return
    for holder in list(mapping.attachments):
        device.detach(holder, last.cause, queue, finalize=True)
    for claim in {claim.section: claim for claim in claims if claim.word in _COPYING_OUT}.values():
        _copy_out(device, claim, mapping, queue)
    device.unmap(mapping, last.cause, queue)


def update(device: DataEnvironment, claim: Claim, queue: int | None, *, if_present: bool) -> None:
    """Like the vendor's, this overwrites attached pointers, unless their targets are being updated too."""
    is_open_ended = claim.role is Role.OPEN_ENDED
    if not claim.base or claim.role is Role.ROW_TABLE or not (claim.section.size or is_open_ended):
        return
    mapping = look_up(device, claim)
    if not mapping:
        if if_present or needs_no_copy(device, claim):
            return
        raise NotPresent(claim.section, claim.cause)
    if is_open_ended:
        raise _unknown_size(claim)
    direction = Direction.TO_DEVICE if claim.word is Word.DEVICE else Direction.TO_HOST
    parts = around_pointers(claim.section, mapping) if claim.role is Role.DEEP else (claim.section,)
    for part in parts:
        device.move(direction, part, mapping, claim.cause, queue)
