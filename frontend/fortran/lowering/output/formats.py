"""Encodes a format as the steps that `codegen/templates/output_fortran.h` follows.

A step is a letter and four 16-bit numbers: repeat, width, digits and exponent. The capitals take an item.
"""

import re
import struct
from dataclasses import dataclass, field

from .....model.frozen import frozen
from ...reading.excerpts import Excerpt
from ...reading.lines import ENCODING
from ...reading.parser import parse_expression
from ...reading.statements import Kind
from ...reading.syntax import Syntax
from ..context import Context
from ..strings import known_string

_STEP = struct.Struct("<c4h")
_DEEPEST = 8
_DATA = (
    r"(?P<letters>[iboz](?=\d)|l(?=\d)|a|(?:es|en|[fed])(?=\d+\.\d)|g(?=0|\d+\.\d))"
    r"(?P<width>\d+)?(?:\.(?P<digits>\d+)(?:e(?P<exponent>\d+))?)?"
)
_CONTROL = r"[-+]?\d+p|\d*x|t[lr]?\d+|s[sp]?|b[nz]|[:$]"


@frozen
class Format:
    steps: bytes = b""  # none for list-directed output
    edits: frozenset[str] = frozenset()  # the letters of those that take an item
    moves_back: bool = False


def encode_format(context: Context, specifier: Syntax) -> Format:
    if specifier.source.text == "*":
        return Format()
    encoder = _Encoder(context)
    encoder.items(_text_of(context, specifier).take_group()[0], 0)
    encoder.step(".", width=encoder.reversion if encoder.last_edit >= encoder.reversion else -1)
    return Format(bytes(encoder.steps), frozenset(encoder.edits), encoder.moves_back)


def _text_of(context: Context, specifier: Syntax) -> Excerpt:
    if specifier.source.text.isdecimal():
        for statement in context.scope.unit.statements:
            if statement.label == int(specifier.source.text) and statement.kind is Kind.INERT:
                return Excerpt.of(statement).after("format")
    elif (known := known_string(context.value(specifier))) is not None:
        return Excerpt.of_text(known.decode(ENCODING), context.span)
    raise context.unsupported("a format that is not a constant in device code")


@dataclass(slots=True)
class _Encoder:
    context: Context
    steps: bytearray = field(default_factory=bytearray)
    edits: set[str] = field(default_factory=set)
    reversion: int = 0  # where the format starts again: its last outermost group
    last_edit: int = -1
    moves_back: bool = False

    def step(self, code: str, repeat: int = 1, width: int = -1, digits: int = -1, exponent: int = -1) -> None:
        try:
            self.steps += _STEP.pack(code.encode(), repeat, width, digits, exponent)
        except struct.error:
            raise self.context.unsupported("a format with a count or a length above 32,767") from None

    def items(self, rest: Excerpt, depth: int) -> None:
        while rest := rest.after(",*"):
            control, after = rest.take(_CONTROL)
            if control:
                self._control(control)
            rest = after if control else self._repeated(rest, depth)

    def _control(self, text: str) -> None:
        number = int(re.sub(r"[a-z:$]", "", text) or 1)
        if text.endswith("p") and text != "sp":
            self.step("p", width=number)
        elif text.endswith("x") or text.startswith(("tl", "tr")):
            self.step("x", width=-number if text.startswith("tl") else number)
        elif text.startswith("t"):
            self.step("t", width=number)
        elif text.startswith("s"):
            self.step("+", width=text == "sp")
        elif not text.startswith("b"):  # blanks matter only to input
            self.step(text)
        self.moves_back |= text.startswith("t") and not text.startswith("tr")

    def _repeated(self, text: Excerpt, depth: int) -> Excerpt:
        count, rest = text.take(r"[1-9]\d*|\*(?=\()")
        repeat = -1 if count == "*" else int(count or 1)
        if rest.starts("(") and depth < _DEEPEST:
            inside, rest = rest.take_group()
            start = len(self.steps)
            self.reversion = self.reversion if depth else start
            self.step("(", repeat)
            self.items(inside, depth + 1)
            self.step(")")
            if repeat > 0 or self.last_edit > start:
                return rest
        elif rest.starts("/"):
            self.step("/", repeat)
            return rest.cut(1)
        elif not count and (quoted := rest.take("'~*'")[0]):
            letters = (
                known_string(
                    self.context.scalar(parse_expression(rest.cut(0, len(quoted)).written, text.span))
                )
                or b""
            )
            self.step('"', width=len(letters))
            self.steps += letters
            return rest.cut(len(quoted))
        elif edit := re.match(_DATA, rest.text):
            code, *numbers = edit.groups("-1")
            self.last_edit = len(self.steps)
            self.edits.add(code[-1].upper())
            self.step(code[-1].upper(), repeat, *map(int, numbers))
            return rest.cut(edit.end())
        raise self.context.unsupported(f"the edit descriptor at `{text.written[:20]}` in device code")
