"""Small records and reals, passed and returned in registers. Their marks go along to the next store."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...model.native.host_checks import LARGEST_IN_REGISTERS, RECORD_UNIT, UNKNOWN_RECORD
from .functions import Frame, Step, is_variable

_NEARBY = 4  # instructions
_DISPLACED = re.compile(r"(.*?)\+?(-?\d*)(\(.*)")
_RECORD_TEMPORARY = re.compile(r"D\.\d+")
_WHOLE_RECORD = re.compile(r"MEM\[\((const )?struct .*\]")


class Arrival(NamedTuple):
    offset: int  # from the frame pointer
    size: int


def arrivals(steps: Sequence[Step], start: int, frame: Frame) -> tuple[list[Arrival], int]:
    """What unoptimised code stores on entry or after a call, and the position of its last store."""
    slots: dict[str, list[tuple[int, int]]] = {}
    reals: set[str] = set()
    last = start
    for position in range(start, len(steps)):
        step = steps[position]
        instruction, memory = step.instruction, step.instruction.memory
        is_entered = step.labels and position > 0
        if is_entered or instruction.leaves_block or (memory and memory.loads):
            break
        is_named = is_variable(step.name) or _RECORD_TEMPORARY.fullmatch(step.name)
        if memory and memory.frame_offset is not None and instruction.source and is_named:
            slots.setdefault(step.name, []).append((memory.frame_offset, memory.frame_offset + memory.size))
            reals.update([step.name] * (start == 0 and instruction.source.startswith("zmm")))
            last = position
    spans = (
        (min(parts)[0], max(parts)[1])
        for name, parts in slots.items()
        if frame.is_watched(name) or frame.has_members(name) or name in reals
    )
    return [Arrival(first, end - first) for first, end in spans if end - first <= LARGEST_IN_REGISTERS], last


def place_in_record(steps: Sequence[Step], load: int) -> tuple[int, int]:
    """The offset and the record's size, in `RECORD_UNIT`s, for a load of a part. Otherwise zeros."""

    def place(step: Step) -> tuple[tuple[str, str, str], int, int] | None:
        memory = step.instruction.memory
        found = _DISPLACED.fullmatch(memory.operand) if memory and memory.loads else None
        if not memory or not found or not step.instruction.is_move:
            return None
        return (step.name, found[1], found[3]), int(found[2] or 0), memory.size

    if not (own := place(steps[load])):
        return 0, 0
    others = filter(None, map(place, steps[max(load - _NEARBY, 0) : load + _NEARBY + 1]))
    parts = {(first, first + size) for name, first, size in others if name == own[0]}
    first, end = min(parts)[0], max(parts)[1]
    if len(parts) > 1 and end - first <= LARGEST_IN_REGISTERS:
        return (own[1] - first) // RECORD_UNIT, -((first - end) // RECORD_UNIT)
    # The optimiser splits a record variable `v` into `v$x` and so on.
    is_part = "$" in steps[load].receiver or _WHOLE_RECORD.fullmatch(steps[load].name)
    return 0, UNKNOWN_RECORD if is_part else 0
