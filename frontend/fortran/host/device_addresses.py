"""`host_data`: within it, each variable's name gives way to a pointer that is aimed at its device copy."""

import re

from ....model.directives.parsed import DataReference
from ....model.frozen import frozen
from ....model.ir.operands import Form
from ....model.ir.types import Record
from ....model.reports.findings import unsupported
from ....model.span import NOWHERE
from ..lowering.data_types import lineage
from ..reading.excerpts import Excerpt
from ..reading.statements import outline, statement_at
from .objects import HostObject, object_named
from .operands import (
    Operands,
    TypeName,
    allocation_test,
    deferred_shape,
    guarded,
    if_reachable,
    with_interface,
)

_UNBOUNDED = "2147483647_8"
_ABOUT_THE_VARIABLE = re.compile(r"(?<![a-z0-9])(?:allocated|present|hold)\($")


@frozen
class Alias:
    operands: Operands
    variable: HostObject
    type: TypeName
    pointer: str
    is_value: bool  # a copy of a `type(c_ptr)`, which holds the address

    @staticmethod
    def of(operands: Operands, reference: DataReference, pointer: str, *, is_value: bool) -> "Alias":
        variable = object_named(operands.file, operands.scope, reference)
        type = operands.type_name(variable)
        if not type:
            raise unsupported(
                f"`use_device` of `{reference.base}`, whose type we cannot name,", reference.span
            )
        is_polymorphic = variable.symbol is not None and variable.symbol.is_polymorphic
        if is_polymorphic and (variable.rank or _has_bindings(operands, variable)):
            help = "select its type first, with SELECT TYPE"
            raise unsupported(f"`use_device` of the polymorphic `{reference.base}`", reference.span, help)
        return Alias(operands, variable, type, pointer, is_value)

    @property
    def may_have_gaps(self) -> bool:
        is_view = self.operands.form(self.variable) in (Form.ASSUMED_SHAPE, Form.POINTER)
        return is_view and bool(self.variable.rank) and not self.variable.has("contiguous")

    @property
    def elements(self) -> str:
        """An associate name for the pointer, since a pointer's element cannot stand for those after it."""
        return f"{self.pointer}_elements"

    @property
    def declaration(self) -> str:
        type = re.sub("^class", "type", self.type.text)
        if self.is_value:
            return f"{type} :: {self.pointer}"
        attributes = "pointer, contiguous" if self.variable.rank and not self.may_have_gaps else "pointer"
        return f"{type}, {attributes} :: {self.pointer}{deferred_shape(self.variable.rank)}"

    def aim_at_device(self, number: int) -> list[str]:
        address = f"acc_emulate_device_address({number}_8)"
        return [f"{self.pointer} = {address}"] if self.is_value else self._aim(address)

    def aim_at_host(self) -> list[str]:
        if self.is_value:
            return if_reachable(self.variable, [f"{self.pointer} = {self.variable.text}"], [])
        return self._aim(f"acc_emulate_{self.operands.twin(self.variable)}_address({self.variable.text})")

    def _aim(self, address: str) -> list[str]:
        variable, text = self.variable, self.variable.text
        dimensions = range(1, variable.rank + 1)
        extents = [f"acc_emulate_size({text}, {dimension}, kind=8)" for dimension in dimensions]
        if self.operands.form(variable) is Form.ASSUMED_SIZE:
            extents[-1] = _UNBOUNDED
        shape = f", [{', '.join(extents)}]" if extents else ""
        lines = [f"call acc_emulate_c_f_pointer({address}, {self.pointer}{shape})"]
        if extents:
            lowers = ", ".join(f"acc_emulate_lbound({text}, {dimension}):" for dimension in dimensions)
            lines.append(f"{self.pointer}({lowers}) => {self.pointer}")
        if self.may_have_gaps:
            lines += self._take_strides()
        nothing = [f"nullify({self.pointer})"]
        return if_reachable(variable, guarded(allocation_test(variable), lines, nothing), nothing)

    def _take_strides(self) -> list[str]:
        shape = deferred_shape(self.variable.rank)
        is_pointer = self.operands.form(self.variable) is Form.POINTER  # any other dummy might get a copy
        dummies = (
            f"{self.type.text}, pointer :: acc_emulate_p{shape}",
            f"{self.type.text}, {'pointer, ' * is_pointer}intent(in) :: acc_emulate_x{shape}",
        )
        heading = "subroutine acc_emulate_take_strides(acc_emulate_p, acc_emulate_x)"
        call = f"call acc_emulate_take_strides({self.pointer}, {self.variable.text})"
        return with_interface([heading, *self.type.uses, "import", *dummies], call)

    def rename(self, written: str) -> str:
        """A statement with the pointer in the variable's place."""
        statement = statement_at(written, NOWHERE)
        squeezed = statement.text
        for found in reversed(
            list(re.finditer(rf"(?<![\w%$]){re.escape(self.variable.text)}(?![\w$])", squeezed))
        ):
            before, after = squeezed[: found.start()], squeezed[found.end() :]
            is_keyword = before.endswith(("(", ",")) and re.match("=(?!=)", after)
            if not is_keyword and not _ABOUT_THE_VARIABLE.search(before):
                start, end = statement.written_range(*found.span())
                subscripts = Excerpt(statement, found.end(), len(squeezed)).take_optional_group()[0]
                is_element = subscripts is not None and ":" not in outline(subscripts.text)
                written = (
                    written[:start]
                    + (self.elements if is_element and self.variable.rank else self.pointer)
                    + written[end:]
                )
        return written


def _has_bindings(operands: Operands, variable: HostObject) -> bool:
    element = variable.element
    return isinstance(element, Record) and any(
        each.bindings for each in lineage(operands.file.derived_types[element])
    )
