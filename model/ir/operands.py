"""What is known, before the run, about the operands that a host stub passes to the runtime.

`runtime/include/acc_emulate_stubs.h` describes the words that carry them.
"""

from enum import StrEnum

from ..frozen import frozen
from .types import Type


class Form(StrEnum):
    OBJECT = "object"  # a scalar or a record
    ARRAY = "array"  # a C array, or an explicit-shape Fortran array
    ASSUMED_SIZE = "assumed-size"
    ASSUMED_SHAPE = "assumed-shape"
    ALLOCATABLE = "allocatable"  # of any rank
    POINTER = "pointer"  # a C pointer, or a Fortran pointer of any rank; the operand describes its target


@frozen
class HostVariable:
    """A variable, or a part of one such as `grid%u`."""

    name: str  # without blanks, lower case in Fortran; a bare C++ member is `this->name`
    form: Form
    rank: int = 0  # in C, every array and pointer level counts: `double **a` has rank 2
    element: Type | None = None  # beneath all `rank` levels; None if the front end cannot tell
    indirect: frozenset[int] = frozenset()  # C dimensions, after the first, reached through a pointer
    link_name: str = ""  # for static data, as on the `Variable` by which routines use it
    is_dummy: bool = False  # in Fortran, also a component of one
    is_optional: bool = False
    is_automatic: bool = False  # a Fortran automatic array, which managed mode shares
    is_constant: bool = False  # a named constant or `const` data: never written back
    is_restrict: bool = False
    declared: bool = False  # a `declare` directive in scope names it
    read_later: bool = True  # False only if nothing outside compute regions can read what a region wrote
    is_unset: bool = False  # a local scalar that nothing can have given a value before the region
    is_fresh: bool = False  # a local array that nothing can have touched before the directive
    block: str = ""  # the COMMON block, as `/name/`, if the clause names that and not this member
    is_polymorphic: bool = False  # of a member that the runtime finds within its parent


@frozen
class HostValue:
    """An integer or a condition, passed as one word."""


Operand = HostVariable | HostValue
