"""Restates the shape of a right side in Fortran, for the host to allocate the left side ahead of a region."""

from collections.abc import Callable, Container

from ....model.frozen import frozen
from ....model.ir.expressions import (
    Binary,
    Constant,
    Convert,
    Dereference,
    Element,
    Expression,
    Inquiry,
    Intrinsic,
    Member,
    Name,
    Variable,
)
from ....model.ir.types import Descriptor, Integer, Pointer
from ....model.span import Span
from .strings import length_of
from .values import LETTER, ArrayValue, Value


@frozen
class Reallocation:
    variable: str
    lowers: tuple[str, ...]
    extents: tuple[str, ...]  # negative where it is empty
    length: str  # of a string whose length is deferred
    span: Span


class HostTerms:
    """Raises `LookupError` for what only the device can work out."""

    def __init__(self, captured: Container[Variable], is_steady: Callable[[str], bool]) -> None:
        self.captured = captured
        self.is_steady = is_steady
        self.reads_values = False  # of which the device may have its own

    def reallocation(self, holder: Expression, source: Value, has_length: bool, span: Span) -> Reallocation:
        holder = holder.descriptor if isinstance(holder, Inquiry) else holder
        if isinstance(source, ArrayValue):
            lowers, extents = (tuple(map(self._integer, each)) for each in (source.lowers, source.extents))
            return Reallocation(self._place(holder), lowers, extents, "", span)
        return Reallocation(
            self._place(holder), (), (), self._integer(length_of(source)) if has_length else "", span
        )

    def _integer(self, value: Expression) -> str:
        match value:
            case Constant(int(number)):
                return f"({number}_8)"
            case Convert(operand) if isinstance(operand.type, Integer):
                return self._integer(operand)
            case Binary("+" | "-" | "*" | "/", left, right) if isinstance(value.type, Integer):
                return f"({self._integer(left)} {value.operator} {self._integer(right)})"
            case Intrinsic("max", (left, right)) if isinstance(value.type, Integer):
                return f"acc_emulate_max({self._integer(left)} + 0_8, {self._integer(right)} + 0_8)"
            case Inquiry(array, "extent" | "lower", dimension) if array.type != Descriptor(LETTER, 1, True):
                function = "size" if value.fact == "extent" else "lbound"
                return f"acc_emulate_{function}({self._place(array)}, {dimension + 1}, kind=8)"
            case Name(variable) if variable in self.captured and self.is_steady(variable.name):
                self.reads_values = True
                return variable.name
        raise LookupError

    def _place(self, place: Expression) -> str:
        match place:
            case Name(variable) if variable in self.captured:
                return variable.name
            case Member(base, field):
                return f"{self._place(base)}%{field.name}" if field.name else self._place(base)
            case Dereference(pointer):
                return self._place(pointer)
            case Element(base, subscripts) if not isinstance(base.type, Pointer):
                return f"{self._place(base)}({','.join(map(self._integer, subscripts))})"
        raise LookupError
