"""The variables that a stub passes: what the unit records of each, and the words that carry it."""

from collections.abc import Iterator

from ...model.frozen import frozen
from ...model.ir.operands import Form, HostVariable
from ...model.ir.types import VOID, Array, Pointer, Record, Type, VariableArray, Void


@frozen
class Passed:
    """A variable, or a part of one, as an operand."""

    text: str  # an lvalue in the user's language
    variable: HostVariable
    extents: tuple[str, ...] = ()  # an expression for each dimension; "" leaves it to `sizeof`
    sized: bool = True  # False where `sizeof` cannot be applied to an element
    element: Type = VOID  # even if it is incomplete


def describe(name: str, text: str, type: Type) -> Passed:
    """An array of extent 0, as a flexible member is, counts as one of unknown size."""
    form = Form.OBJECT
    extents: list[str] = []
    indirect = set()
    while isinstance(type, Pointer | Array | VariableArray):
        if not extents:
            form = Form.POINTER if isinstance(type, Pointer) else Form.ARRAY
        elif isinstance(type, Pointer):
            indirect.add(len(extents))
        unknown = isinstance(type, Pointer) or (isinstance(type, Array) and not type.dimensions[0].extent)
        extents.append("-1" if unknown else "")
        type = type.target if isinstance(type, Pointer) else type.element
    incomplete = isinstance(type, Record) and not type.size
    variable = HostVariable(name, form, len(extents), None if incomplete else type, frozenset(indirect))
    return Passed(text, variable, tuple(extents), not incomplete and not isinstance(type, Void), type)


def words(operand: Passed, text: str) -> Iterator[str]:
    """As `acc_emulate_stubs.h` lays them out. `text` stands for the operand's own."""
    variable = operand.variable
    sizes = [f"sizeof({element_text(text, depth)})" for depth in range(variable.rank + 1)]
    if not operand.sized and variable.rank:
        sizes[-1] = "1"
    yield f"&({text})" if variable.form is Form.OBJECT else text
    yield f"&({text})" if variable.form is Form.POINTER else "0"
    yield sizes[-1]
    yield str(variable.rank)
    for extent, whole, part in zip(operand.extents, sizes, sizes[1:], strict=False):
        yield from ("0", extent or f"{part} ? {whole} / {part} : 0", part)


def element_text(text: str, depth: int) -> str:
    return f"({text}){'[0]' * depth}"
