"""Expressions of the kernel IR, shared by all languages. Every one has a `type`.

`Name`, `Element`, `Member` and `Dereference` are places: they can be read, assigned and have their
address taken. Arrays are values and never decay; a C front end writes `AddressOf(Element(a, (0,)))`.
"""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from ..frozen import frozen
from ..span import NOWHERE, Span
from .types import CHAR, LONG, Array, Descriptor, Field, Pointer, Type, VariableArray

if TYPE_CHECKING:
    from .statements import Statement


@dataclass(frozen=True, eq=False, slots=True)
class Variable:
    """Compared by identity, so names may repeat and need not be valid in C++."""

    name: str
    type: Type
    span: Span = NOWHERE
    link_name: str = ""  # set for static data that a routine uses; `type` is then its type in memory
    constant: Expression | None = None  # read-only data with a known value: never captured or declared
    artificial: bool = False  # made by the compiler, so findings should not name it
    alignment: int = 1  # the least that the user asks for
    is_exported: bool = False  # the linked program has a symbol by its `link_name`


@frozen
class Constant:
    value: bool | int | float | complex | bytes  # bytes for `Character`; 0 is the null pointer
    type: Type


@frozen
class Text:
    """A string literal: the address of its first character. A NUL follows the last."""

    value: bytes
    character: Type = CHAR  # unsigned where plain `char` is

    @property
    def type(self) -> Type:
        return Pointer(self.character)


@frozen
class Aggregate:
    """An `Array`'s elements in storage order, or a `Record`'s fields in order. The rest is zero."""

    values: tuple[Expression, ...]
    type: Type


@frozen
class Name:
    variable: Variable
    span: Span = dataclasses.field(default=NOWHERE, compare=False)

    @property
    def type(self) -> Type:
        return self.variable.type


@frozen
class Element:
    """An element of an array, a descriptor's array or a pointer's target, in the user's own indices."""

    base: Expression
    subscripts: tuple[Expression, ...]
    span: Span = dataclasses.field(default=NOWHERE, compare=False)

    @property
    def type(self) -> Type:
        base = self.base.type
        if isinstance(base, Pointer):
            return base.target
        assert isinstance(base, Array | VariableArray | Descriptor), base
        return base.element


@frozen
class Member:
    base: Expression
    field: Field
    span: Span = dataclasses.field(default=NOWHERE, compare=False)

    @property
    def type(self) -> Type:
        return self.field.type


@frozen
class Dereference:
    pointer: Expression
    span: Span = dataclasses.field(default=NOWHERE, compare=False)
    # The user wrote no `*` or `->`: a dummy argument, a Fortran pointer or a C++ reference.
    implicit: bool = dataclasses.field(default=False, compare=False)

    @property
    def type(self) -> Type:
        pointer = self.pointer.type
        assert isinstance(pointer, Pointer), pointer
        return pointer.target


@frozen
class AddressOf:
    """A value that is no place gets a temporary, which lasts until the end of its statement."""

    operand: Expression

    @property
    def type(self) -> Type:
        return Pointer(self.operand.type)


@frozen
class Unary:
    operator: Literal["-", "!", "~"]
    operand: Expression
    type: Type


@frozen
class Binary:
    """Any binary operator of C, the comma included, with C's conversions and pointer arithmetic.

    Where one operand is complex, the other has its type or that of its parts.
    """

    operator: str
    left: Expression
    right: Expression
    type: Type


@frozen
class Convert:
    """A C cast. From complex to any other arithmetic type but `Logical`, it takes the real part."""

    operand: Expression
    type: Type


@frozen
class Conditional:
    condition: Expression
    if_true: Expression
    if_false: Expression
    type: Type


@frozen
class Assign:
    """`target = value`, or `target operator= value`. The value is converted to the target's type."""

    target: Expression
    value: Expression
    operator: str = ""
    yields_old: bool = False  # `x++` is `Assign(x, 1, "+", yields_old=True)`

    @property
    def type(self) -> Type:
        return self.target.type


@frozen
class Call:
    """A call of a `Routine`, found at link time. Arguments go by value: pass an address to share."""

    link_name: str
    arguments: tuple[Expression, ...]
    type: Type
    span: Span = dataclasses.field(default=NOWHERE, compare=False)
    name: str = ""  # as the user wrote it


@frozen
class Intrinsic:
    """A call of `acc::<name>` in the kernel prelude, whose result is converted to `type`.

    It touches no memory but what its pointer arguments lead to.
    """

    name: str
    arguments: tuple[Expression, ...]
    type: Type
    span: Span = dataclasses.field(default=NOWHERE, compare=False)


@frozen
class Compound:
    """Runs statements, then yields a value. No jump may leave it."""

    body: tuple[Statement, ...]
    value: Expression

    @property
    def type(self) -> Type:
        return self.value.type


@frozen
class Describe:
    """Makes a descriptor from the first element's address. An assumed size has extent -1."""

    address: Expression
    lowers: tuple[Expression, ...]
    extents: tuple[Expression, ...]
    strides: tuple[Expression, ...] | None  # in bytes; None packs the elements
    type: Descriptor


@frozen
class Inquiry:
    """A fact from a descriptor. `address` is the first element's, null if there is no array."""

    descriptor: Expression
    fact: Literal["address", "lower", "upper", "extent", "stride"]  # the stride is in bytes
    dimension: int = 0  # counted from 0

    @property
    def type(self) -> Type:
        descriptor = self.descriptor.type
        assert isinstance(descriptor, Descriptor), descriptor
        return Pointer(descriptor.element) if self.fact == "address" else LONG


Place = Name | Element | Member | Dereference
Expression = (
    Constant
    | Text
    | Aggregate
    | Place
    | AddressOf
    | Unary
    | Binary
    | Convert
    | Conditional
    | Assign
    | Call
    | Intrinsic
    | Compound
    | Describe
    | Inquiry
)
