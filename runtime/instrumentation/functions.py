"""A function's instructions, and which of them touch memory that may have marks."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from .instructions import Instruction, parse

_TEMPORARY = re.compile(r"(tmp|_)\d+")
_SCALAR_TEMPORARY = re.compile(r"\w+\.\d+(_\d+)?")
_FUNCTION = re.compile(r"\t\.type\t(\S+), @function")


class Step(NamedTuple):
    line: int  # its position in the file
    instruction: Instruction
    name: str  # what `-fverbose-asm` calls the memory that it touches: `i`, `one.mass`, `*_3`, or nothing
    receiver: str  # and what it calls the last operand
    starts_block: bool
    labels: tuple[str, ...] = ()


def _name_in(remark: str, instruction: Instruction) -> str:
    names = remark.split(",")
    is_aligned = len(names) == len(instruction.operands)
    return names[instruction.memory.position].strip() if instruction.memory and is_aligned else ""


def functions_in(lines: Sequence[str]) -> Iterator[tuple[str, list[Step]]]:
    """Each with its cold part, but without the text of `asm` statements."""
    name, starts_block, is_foreign = "", True, False
    steps: list[Step] = []
    labels: tuple[str, ...] = ()
    for number, line in enumerate(lines):
        if line[:1] != "\t":
            if line[:1] == "#":
                is_foreign = line[:4] == "#APP" or (is_foreign and line[:7] != "#NO_APP")
                starts_block |= is_foreign
            elif line[:2] != ".L" or line[2:3].isdigit():  # other labels are for debuggers and unwinders
                starts_block, labels = True, (*labels, line.partition(":")[0])
        elif is_foreign:
            continue
        elif line[1:2] != ".":
            text, _, remark = line.partition("\t#")
            instruction = parse(text)
            steps.append(
                Step(
                    number,
                    instruction,
                    _name_in(remark, instruction) if instruction.memory else "",
                    remark.rpartition(",")[2],
                    starts_block,
                    labels,
                )
            )
            starts_block, labels = instruction.leaves_block, ()
        elif (start := _FUNCTION.match(line)) and ".cold" not in start[1]:
            yield name, steps
            name, steps = start[1], []
    yield name, steps


def is_variable(name: str) -> bool:
    return name.isidentifier() and not _TEMPORARY.fullmatch(name)


class Frame:
    """Most variables never have their addresses taken, and need no checks unless a copy brings them marks."""

    def __init__(self, steps: Iterable[Step]) -> None:
        self._names: dict[int, set[str]] = defaultdict(set)  # by offset
        self._offsets: dict[str, set[int]] = defaultdict(set)
        taken = set()
        for step in steps:
            memory = step.instruction.memory
            if memory and memory.frame_offset is not None:
                name = step.name
                for offset in range(memory.frame_offset, memory.frame_offset + memory.size, 4):
                    self._names[offset].add(name)
                    self._offsets[name].add(offset)
            elif step.instruction.frame_address is not None:
                taken.add(step.instruction.frame_address)
        self.is_reachable = bool(taken)
        self._watched: set[str] = set()
        self._is_plain: dict[str, bool] = {}
        for offset in taken:
            self.watch(offset)

    def watch(self, offset: int) -> bool:
        """The whole variable there. Returns whether that is news."""
        fresh = self._names.get(offset, set()) - self._watched
        self._watched |= fresh
        return bool(fresh)

    def is_watched(self, name: str) -> bool:
        """A part of an aggregate always is, since we cannot tell where the whole begins."""
        if name not in self._is_plain:
            is_whole = name == "%sfp" or name.isidentifier() or bool(_SCALAR_TEMPORARY.fullmatch(name))
            is_record = name.startswith("D.") and self.has_members(name)  # as of a structured binding
            self._is_plain[name] = is_whole and not self.is_aggregate(name) and not is_record
        return name in self._watched or not self._is_plain[name]

    def has_members(self, name: str) -> bool:
        return any(
            other.startswith(f"{name}.") and other[len(name) + 1 :][:1].isalpha() for other in self._offsets
        )

    def is_aggregate(self, name: str) -> bool:
        offsets = self._offsets.get(name, set())
        return name != "%sfp" and any({offset + 4, offset + 8} <= offsets for offset in offsets)
