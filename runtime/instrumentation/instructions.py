"""What an x86-64 instruction, as GCC writes it, does to memory, registers and flags."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple


class Flags(Enum):
    KEEPS = auto()
    READS = auto()
    SETS = auto()  # all of them, or else leaves them meaningless


class Memory(NamedTuple):
    operand: str
    size: int
    loads: bool
    stores: bool
    position: int  # among the operands
    frame_offset: int | None  # from the frame pointer, if it is nothing more than that


class Instruction(NamedTuple):
    mnemonic: str
    operands: tuple[str, ...]
    memory: Memory | None
    flags: Flags
    reads: frozenset[str]  # registers, each by the name of its widest form
    result: str  # the register that it sets, if any
    source: str  # the register that it merely moves
    is_move: bool
    leaves_block: bool
    frame_address: int | None  # the offset from the frame pointer that it takes the address of


CALLEE_SAVED = frozenset(("rbx", "r12", "r13", "r14", "r15"))
RESULT_REGISTERS = ("rax", "rdx", "zmm0", "zmm1")

_OPERANDS = re.compile(r"(?:[^,(]|\([^)]*\))+")
_PREFIX = re.compile(r"^(lock|rep(?=\s+bsf))\s*")  # `rep bsf` is how GCC writes `tzcnt`
_REGISTER = re.compile(r"%(\w+)")
_FRAME_SLOT = re.compile(r"(-?\d*)\(%rbp\)")
_FRAME_ADDRESS = re.compile(r"(-?\d*)\(%rbp[,)]")
# Not the program's data, or not at an address that `lea` gives: constants, tables, masked and gathered lanes.
_UNWATCHED = re.compile(r"%st|%[fg]s:|@|\.L|\*|%r11|[({,]%[xyzk]|\{")
_NO_ACCESS = re.compile(r"lea|nop|prefetch|clflush|clwb|call|j|v?p?maskmov|f?n?[sl][td](env|cw|sw)|v?..mxcsr")
_MOVE = re.compile(r"v?mov(|[bwlqd]|s[sd]|[aul]p[sd]|dq[au]\d*|z[bw][wlq]|s[bw][wlq]|slq|nt\w+)$")
_ONLY_STORES = re.compile(r"v?mov|set|v?p?extr|fi?st|fbstp|pop[qw]?$|vcvtps2ph|kmov|vpmov")
_ONLY_LOADS = re.compile(r"cmp[bwlq]?$|test|bt[wlq]?$|push|i?div|i?mul|f|v?u?comi|v?ptest")
_OVERWRITES = re.compile(r"mov(?![hl]p)|lea|cvt|set|pop|sqrt|rcp|rsqrt|round|pshuf[dlh]|pmov|pextr|v(?!fn?m)")
_CLEARS = re.compile(r"p?xor|sub[lq]|pcmpeq")
_READS_FLAGS = re.compile(r"j|set|f?cmov|ad[co]|sbb|rc[lr]|pushf|lahf|cmc")
_SETS_FLAGS = re.compile(
    r"(add|sub|cmp|test|and|or|xor|neg|i?mul|i?div)[bwlq]?$|v?u?comis|fu?comi|call|ret|ud2"
)
_LEAVES_BLOCK = re.compile(r"j|call|ret|ud2|rep|notrack")
_IMPLICIT_READS = (
    (re.compile(r"c(ltq|qto|ltd|wtl|wtd|btw)|i?mul[bwlq]$|cmpxchg"), ("rax",)),
    (re.compile(r"i?div[bwlq]$"), ("rax", "rdx")),
)

_BY_SUFFIX = {"b": 1, "w": 2, "l": 4, "d": 4, "q": 8}
# The first that matches counts. One that is too small can only cause a miss, and one too large an alarm.
_SIZES = tuple(
    (re.compile(pattern), size)
    for pattern, size in (
        (r"set|mov[zs]b[wlq]|v?p(insr|extr|broadcast)b|kmovb", 1),
        (r"fi\w+s$|mov[zs]w[lq]|v?p(insr|extr|broadcast)w|v?pmov[sz]xbq|kmovw|v\w+sh$", 2),
        (r"fi\w+(ll|q)$|v?cvtu?si2s.q|v?cvt\w?sd2|v?movq|v?mov[hl]p|v?movddup|v?p(insr|extr|broadcast)q", 8),
        (r"fi\w+l$|movslq|v?cvtu?si2|v?cvt\w?ss2|v?movd$|v?p(insr|extr|broadcast)d|v?pmov|kmovd", 4),
        (r"v?(insert|extract)ps|f\w+s$|(?!v?p)\w+ss$", 4),
        (r"f\w+l$|v?cvt(ps|dq|ph)2p|(?!v?p)\w+sd$", 8),
        (r"f\w+t$", 10),
        (r"v(insert|extract|broadcast)[fi]|cmpxchg16b|vcvt|v?ps[lr][la]", 16),
    )
)


def _registers() -> dict[str, tuple[str, int]]:
    forms = [(f"r{x}x", f"e{x}x", f"{x}x", f"{x}l") for x in "abcd"]
    forms += [(f"r{name}", f"e{name}", name, f"{name}l") for name in ("si", "di", "bp", "sp")]
    forms += [tuple(f"r{number}{end}" for end in ("", "d", "w", "b")) for number in range(8, 32)]  # type: ignore[misc]
    table = {name: (form[0], 8 >> at) for form in forms for at, name in enumerate(form)}
    table |= {f"{x}h": (f"r{x}x", 1) for x in "abcd"}
    return table | {
        f"{x}mm{number}": (f"zmm{number}", 16 << at) for at, x in enumerate("xyz") for number in range(32)
    }


_REGISTERS = _registers()


def register_of(operand: str) -> tuple[str, int]:
    """Its widest name and its size, if the operand is a register."""
    return _REGISTERS.get(operand[1:], ("", 0)) if operand[:1] == "%" else ("", 0)


@lru_cache(maxsize=1 << 16)
def parse(text: str) -> Instruction:
    mnemonic, _, rest = _PREFIX.sub("", text.strip()).replace("\t", " ").partition(" ")
    operands = tuple(operand.strip() for operand in _OPERANDS.findall(rest))
    last = register_of(operands[-1])[0] if operands else ""
    is_cleared = len(operands) > 1 and operands[0] == operands[1] and _CLEARS.search(mnemonic)
    is_overwritten = last and (_OVERWRITES.match(mnemonic) or (mnemonic[:4] == "imul" and len(operands) == 3))
    read = () if is_cleared else operands[:-1] if is_overwritten else operands
    reads = {_REGISTERS.get(name, ("",))[0] for operand in read for name in _REGISTER.findall(operand)}
    if len(operands) < 2 or mnemonic[0] == "c":
        reads.update(name for pattern, names in _IMPLICIT_READS if pattern.match(mnemonic) for name in names)
    is_move = bool(_MOVE.match(mnemonic)) and len(operands) == 2
    address = _FRAME_ADDRESS.match(operands[0]) if mnemonic in ("leaq", "leal") else None
    return Instruction(
        mnemonic,
        operands,
        _memory(mnemonic, operands),
        _flags(mnemonic),
        frozenset(reads),
        last if is_cleared or is_overwritten else "",
        register_of(operands[0])[0] if is_move or mnemonic == "pushq" else "",
        is_move,
        bool(_LEAVES_BLOCK.match(mnemonic)),
        int(address[1] or 0) if address else None,
    )


def _flags(mnemonic: str) -> Flags:
    if _READS_FLAGS.match(mnemonic):  # a plain jump counts, since its target may read them
        return Flags.READS
    return Flags.SETS if _SETS_FLAGS.match(mnemonic) else Flags.KEEPS


def _memory(mnemonic: str, operands: tuple[str, ...]) -> Memory | None:
    position = next((at for at, operand in enumerate(operands) if "(" in operand), None)
    if position is None or _NO_ACCESS.match(mnemonic) or any(map(_UNWATCHED.search, operands)):
        return None
    is_target = position == len(operands) - 1 or mnemonic[:4] == "xchg"
    only_stores = is_target and bool(_ONLY_STORES.match(mnemonic))
    stores = only_stores or (is_target and not _ONLY_LOADS.match(mnemonic))
    slot = _FRAME_SLOT.fullmatch(operands[position])
    offset = int(slot[1] or 0) if slot else None
    return Memory(operands[position], _size(mnemonic, operands), not only_stores, stores, position, offset)


def _size(mnemonic: str, operands: tuple[str, ...]) -> int:
    for pattern, size in _SIZES:
        if pattern.match(mnemonic):
            return size
    widest = max(register_of(operand)[1] for operand in operands)
    if widest >= 16 or mnemonic[:4] == "cmov":
        return widest
    return _BY_SUFFIX.get(mnemonic[-1], widest or 1)
