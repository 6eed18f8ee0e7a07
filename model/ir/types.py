"""Types with their layout, which is the host compiler's on both devices."""

from __future__ import annotations

from dataclasses import dataclass
from math import prod
from typing import TYPE_CHECKING, assert_never

from ..frozen import frozen

if TYPE_CHECKING:
    from .expressions import Variable

POINTER_SIZE = 8
DESCRIPTOR_HEADER_SIZE = 40
DESCRIPTOR_DIMENSION_SIZE = 24


@frozen
class Void:
    pass


@frozen
class Integer:
    size: int
    signed: bool = True


@frozen
class Logical:
    """C's `_Bool` (size 1) and Fortran's LOGICAL of any kind. Holds 0 or 1."""

    size: int


@frozen
class Real:
    size: int  # 16 is the x87 `long double`


@frozen
class Complex:
    part: Real


@frozen
class Character:
    """Fortran character data of constant length."""

    length: int


@frozen
class Pointer:
    target: Type


@frozen
class Dimension:
    extent: int
    lower: int = 0


@frozen
class Array:
    """Constant shape, first dimension fastest. C nests arrays of one dimension each."""

    element: Type
    dimensions: tuple[Dimension, ...]


@frozen
class VariableArray:
    """A C array whose extent, or whose element's size, is known only at run time."""

    element: Type
    extent: Variable | int


@frozen
class Descriptor:
    """A view of a Fortran array: address, bounds and strides, laid out as gfortran's descriptor.

    Assigning one rebinds the view and copies no elements.
    """

    element: Type
    rank: int
    contiguous: bool = False  # elements of the first dimension are known to be adjacent


@frozen
class Field:
    name: str  # empty for an anonymous member, a base class or a parent type, which paths do not show
    type: Type
    offset: int  # in bytes; for a bit-field, of the storage unit (of `type`) that holds it
    bit_offset: int = 0  # within that unit, from the least significant bit
    bit_width: int | None = None
    allocatable: bool = False
    is_restrict: bool = False
    is_capture: bool = False  # a lambda's, of one object by reference
    is_polymorphic: bool = False  # a `class` component, which the address of its type's table follows


@dataclass(eq=False)
class Record:
    """A struct, union, class or derived type. Filled in after creation, because it may point to itself."""

    name: str
    fields: tuple[Field, ...] = ()
    size: int = 0
    alignment: int = 1
    is_union: bool = False
    is_closure: bool = False  # a C++ lambda's object

    def __repr__(self) -> str:
        return f"Record({self.name!r})"


Type = (
    Void
    | Integer
    | Logical
    | Real
    | Complex
    | Character
    | Pointer
    | Array
    | VariableArray
    | Descriptor
    | Record
)

VOID = Void()
BOOL = Logical(1)
CHAR = Integer(1)
INT = Integer(4)
LONG = Integer(8)
SIZE = Integer(8, signed=False)
FLOAT = Real(4)
DOUBLE = Real(8)


def size_of(type: Type) -> int:
    match type:
        case Void():
            return 1
        case Integer() | Logical() | Real() | Record():
            return type.size
        case Complex(part):
            return 2 * part.size
        case Character(length):
            return length
        case Pointer():
            return POINTER_SIZE
        case Array(element, dimensions):
            return size_of(element) * prod(dimension.extent for dimension in dimensions)
        case Descriptor(rank=rank):
            return DESCRIPTOR_HEADER_SIZE + DESCRIPTOR_DIMENSION_SIZE * rank
        case VariableArray():
            raise ValueError("a variable-length array has no constant size")
        case _:
            assert_never(type)


def alignment_of(type: Type) -> int:
    match type:
        case Void() | Character():
            return 1
        case Integer() | Logical() | Real():
            return type.size
        case Complex(part):
            return part.size
        case Pointer() | Descriptor():
            return POINTER_SIZE
        case Array() | VariableArray():
            return alignment_of(type.element)
        case Record():
            return type.alignment
        case _:
            assert_never(type)


def is_scalar(type: Type) -> bool:
    """Scalar in OpenACC's sense: character data and records are aggregates."""
    return isinstance(type, Integer | Logical | Real | Complex | Pointer)


def innermost(type: Type) -> Type:
    """The element type beneath any arrays."""
    while isinstance(type, Array | VariableArray | Descriptor):
        type = type.element
    return type


def round_up(size: int, multiple: int) -> int:
    return -(-size // multiple) * multiple
