"""What becomes of a loaded value: it is used, only copied, worked into an element of an array, or dropped.

A value is followed through the registers to the end of its basic block, and its marks go straight to the
stores there. A store further on may or may not be reached, and knows them by their value.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from .functions import Frame, Step, is_variable
from .instructions import CALLEE_SAVED, RESULT_REGISTERS, Instruction, register_of

_FARTHEST = 24  # instructions
_FARTHEST_USE = 200
_REAL_ARITHMETIC = re.compile(
    r"v?((add|sub|mul|div|min|max|sqrt|fn?m(add|sub)\d+)s[sd]|cvt(ss2sd|sd2ss)|(and|xor)p[sd])$"
)
_OUTPUT = re.compile(r"printf|^_ZNSo")
_ARGUMENT = re.compile(r"r(di|si|dx|cx|8|9)$|zmm[0-7]$")
_BIT_OPERATIONS = ("and", "shr", "sar", "sal", "shl")


class Fate(NamedTuple):
    is_used: bool
    copies: tuple[int, ...] = ()  # the positions of the stores, if it is not
    callee: str = ""  # if nothing but a call may use it
    computes: bool = False  # the one store is of a result of arithmetic
    is_moved: bool = False  # if it is taken for used, nothing shows that it is
    later: tuple[int, ...] = ()  # and these stores may get it
    returned: frozenset[str] = frozenset()  # or else it is only the function's result, in these registers


class _Reach(NamedTuple):
    stores: tuple[int, ...]
    returned: frozenset[str]
    may_be_argument: bool


USED = Fate(True)


def fate_of(steps: Sequence[Step], load: int, frame: Frame, labels: Mapping[str, int]) -> Fate:
    fate, instruction = _fate_in_block(steps, load, frame, labels), steps[load].instruction
    if not fate.is_used or _OUTPUT.search(fate.callee):
        return fate
    if instruction.is_move and instruction.result:
        reach = _reach_of(steps, load + 1, frozenset([instruction.result]), frame, labels)
        if reach is not None:
            returned = frozenset() if reach.stores or reach.may_be_argument else reach.returned
            return fate._replace(is_moved=True, later=reach.stores, returned=returned)
    store = _store_of_result(steps, load)
    return fate if store is None else fate._replace(later=(store,), computes=True)


def fate_of_result(
    steps: Sequence[Step], call: int, register: str, frame: Frame, labels: Mapping[str, int]
) -> Fate:
    reach = _reach_of(steps, call + 1, frozenset([register]), frame, labels)
    if reach is None or (reach.may_be_argument and not reach.stores):
        return USED
    if reach.stores:
        return Fate(False, later=reach.stores)
    return Fate(bool(reach.returned), returned=reach.returned & {register})


def _store_of_result(steps: Sequence[Step], load: int) -> int | None:
    """Real arithmetic may wait for calls on its way to an element, as for a container's `[]`."""
    instruction = steps[load].instruction
    if not instruction.is_move and not _REAL_ARITHMETIC.match(instruction.mnemonic):
        return None
    holders, has_waited = {register_of(instruction.operands[-1])[0]}, False
    for position in range(load + 1, min(load + _FARTHEST_USE, len(steps))):
        step = steps[position]
        instruction, memory = step.instruction, step.instruction.memory
        slot = memory.operand if memory else ""
        taken = holders & (instruction.reads | {slot if memory and memory.loads else "nothing"})
        if not holders or step.labels or (instruction.leaves_block and instruction.mnemonic != "call"):
            return None
        if instruction.mnemonic == "call":
            holders, has_waited = _after_call(holders), True
        elif not taken:
            holders -= {instruction.result, slot}
        elif _REAL_ARITHMETIC.match(instruction.mnemonic):
            holders.add(register_of(instruction.operands[-1])[0])
        elif not instruction.is_move or not taken <= {instruction.source, slot}:
            return None
        elif instruction.result or step.name == "%sfp":
            holders.add(instruction.result or slot)
        else:
            return position if has_waited and _is_element(step) else None
    return None


def _after_call(holders: Iterable[str]) -> set[str]:
    return {each for each in holders if each in CALLEE_SAVED or "(" in each}


def _fate_in_block(steps: Sequence[Step], load: int, frame: Frame, labels: Mapping[str, int]) -> Fate:
    instruction = steps[load].instruction
    if instruction.mnemonic == "pushq":
        return Fate(False, (load,)) if _pushes_record(steps, load) else USED
    computes = bool(_REAL_ARITHMETIC.match(instruction.mnemonic))
    if not (instruction.is_move or computes) or not (first := register_of(instruction.operands[-1])[0]):
        return USED
    holders = {first}
    copies: list[int] = []
    position = load
    for position in range(load + 1, min(load + _FARTHEST, len(steps))):
        step = steps[position]
        instruction = step.instruction
        if instruction.mnemonic == "call" and not step.starts_block and not copies and not computes:
            return Fate(True, callee=instruction.operands[0].partition("@")[0])
        if step.starts_block or instruction.leaves_block:
            break
        if holders.isdisjoint(instruction.reads):
            holders.discard(instruction.result)
            if not holders:
                break
        elif _REAL_ARITHMETIC.match(instruction.mnemonic) and not copies:
            computes = True
            holders.add(register_of(instruction.operands[-1])[0])
        elif not instruction.is_move or holders & instruction.reads != {instruction.source}:
            return USED
        elif instruction.result:
            holders.add(instruction.result)
        elif _is_element(step) and not copies if computes else _keeps_marks(step, frame):
            copies.append(position)
        else:
            return USED
    if not copies:
        return USED if holders or computes else Fate(False)
    if _reach_of(steps, position + (copies[-1] == position), frozenset(holders), frame, labels) is None:
        return USED
    return Fate(False, tuple(copies), computes=computes)


def _reach_of(
    steps: Sequence[Step], start: int, holders: frozenset[str], frame: Frame, labels: Mapping[str, int]
) -> _Reach | None:
    """Through registers and spills. None if it may be used. Only a variadic call shows what it takes."""
    pending, seen, stores = [(start, holders)], set[tuple[int, frozenset[str]]](), set[int]()
    returned, may_be_argument = frozenset[str](), False
    while pending and len(seen) < _FARTHEST_USE:
        position, holders = state = pending.pop()
        if not holders or position == len(steps) or state in seen:
            continue
        seen.add(state)
        instruction = steps[position].instruction
        mnemonic, memory = instruction.mnemonic, instruction.memory
        slot = memory.operand if memory else ""
        if mnemonic == "call":
            count = steps[position - 1].instruction
            reals = _immediate(count) if count.is_move and count.result == "rax" else 0
            if any(f"zmm{number}" in holders for number in range(min(reals or 0, 8))):
                return None
            may_be_argument |= any(map(_ARGUMENT.match, holders))
            holders = frozenset(_after_call(holders))
        elif mnemonic == "ret":
            returned |= holders.intersection(RESULT_REGISTERS)
        elif memory and memory.loads and slot in holders:
            if not instruction.is_move:
                return None
            holders |= {instruction.result}
        elif holders.isdisjoint(instruction.reads):
            holders -= {instruction.result, slot}
        elif not instruction.is_move or holders & instruction.reads != {instruction.source}:
            return None
        elif instruction.result:
            holders |= {instruction.result}
        elif _keeps_marks(steps[position], frame):
            stores.add(position)
        elif memory and memory.frame_offset is not None:
            holders |= {slot}
        if mnemonic[0] == "j" and instruction.operands[0] in labels:
            pending.append((labels[instruction.operands[0]], holders))
        if mnemonic not in ("jmp", "ret", "ud2", "notrack"):
            pending.append((position + 1, holders))
    return _Reach(tuple(sorted(stores)), returned, may_be_argument)


def _is_element(store: Step) -> bool:
    """Following results into scalars too would have every one of those watched."""
    memory = store.instruction.memory
    return memory is not None and memory.frame_offset is None and "%rip" not in memory.operand


def _keeps_marks(store: Step, frame: Frame) -> bool:
    """A spill, or a scalar of the compiler's own, is only a stage on the way to a use."""
    memory = store.instruction.memory
    if memory is None or f"%{store.instruction.source}" in memory.operand:
        return False
    return memory.frame_offset is None or is_variable(store.name) or frame.is_watched(store.name)


def _pushes_record(steps: Sequence[Step], position: int) -> bool:
    """One that is passed on the stack has three words or more. Fewer may be scalars, for a library."""

    def base(at: int) -> str | None:
        instruction = steps[at].instruction if 0 <= at < len(steps) else None
        memory = instruction.memory if instruction and instruction.mnemonic == "pushq" else None
        return memory and memory.operand.partition("(")[2] + steps[at].name

    own = base(position)
    return any(
        all(base(at) == own for at in range(first, first + 3)) for first in range(position - 2, position + 1)
    )


def bits_used(steps: Sequence[Step], load: int) -> tuple[int, int]:
    """The first and their count, where a bit-field is picked out of what is loaded. Otherwise zeros."""
    instruction = steps[load].instruction
    assert instruction.memory
    everything = (1 << 8 * instruction.memory.size) - 1
    if instruction.mnemonic[:4] == "test":
        used = everything & (_immediate(instruction) or everything)
    elif instruction.is_move and instruction.result[:1] == "r":
        used = _surviving(steps, load, everything)
    else:
        return 0, 0
    first = (used & -used).bit_length() - 1
    return (0, 0) if used in (0, everything) else (first, used.bit_length() - first)


def _surviving(steps: Sequence[Step], load: int, used: int) -> int:
    holder, shift = steps[load].instruction.result, 0  # bit 0 of the register is bit `shift` of the memory
    for step in steps[load + 1 : load + _FARTHEST]:
        instruction, operation = step.instruction, step.instruction.mnemonic[:3]
        if step.starts_block or instruction.leaves_block:
            break
        if holder not in instruction.reads and holder != instruction.result:
            continue
        if instruction.source == holder and instruction.result[:1] == "r" and operation == "mov":
            holder = instruction.result
            continue
        if operation not in _BIT_OPERATIONS or instruction.memory:
            break
        (register, size), number = register_of(instruction.operands[-1]), _immediate(instruction)
        number = 1 if len(instruction.operands) == 1 else number
        if register != holder or number is None or size > 8:
            break
        kept = (1 << 8 * size) - 1
        if operation == "and":
            kept, moved = kept & number, 0
        elif operation in ("shr", "sar"):
            kept, moved = kept >> number << number, number
        else:
            kept, moved = kept >> number, -number
        used &= kept << shift if shift >= 0 else kept >> -shift
        shift += moved
    return used


def _immediate(instruction: Instruction) -> int | None:
    text = instruction.operands[0]
    return int(text[1:]) if text[0] == "$" and text[1:].lstrip("-").isdigit() else None
