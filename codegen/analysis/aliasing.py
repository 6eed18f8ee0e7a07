"""Whether two different paths can lead to the same storage, by the rules of the source language."""

from collections.abc import Iterable, Mapping
from dataclasses import field
from enum import Enum, auto

from ...model.frozen import frozen
from ...model.ir.expressions import Variable
from ...model.ir.types import (
    Array,
    Complex,
    Descriptor,
    Field,
    Integer,
    Pointer,
    Record,
    Type,
    VariableArray,
    Void,
    innermost,
    is_scalar,
)
from ..build import integer_value
from .accesses import Access
from .invariance import may_overlap
from .locations import Index, Location, holds_addresses


class Role(Enum):
    """What else a variable's data can be called."""

    UNIQUE = auto()  # nothing: a local, or a Fortran variable that is no target
    TARGET = auto()  # a pointer may lead to it
    RESTRICT = auto()  # only a pointer that was derived from this one may
    PARAMETER = auto()  # a pointer that the caller set, and so not derived from the callee's `restrict` ones
    POINTER = auto()  # it may lead to any target
    ANYTHING = auto()  # an ASSOCIATE name, whose selector need not be a target


_LOOSE = (Role.PARAMETER, Role.POINTER)


@frozen
class _Reached:
    role: Role
    type: Type | None  # None if it may be any
    member: Field | None  # the last one on the way, since a pointer was followed
    is_one_scalar: bool  # a whole variable or a member, and so no element of an array
    is_named: bool = False  # a variable itself, as opposed to what a pointer or a subscript leads to


@frozen
class Aliasing:
    roles: Mapping[Variable, Role] = field(default_factory=dict)
    link_names: Mapping[Variable, str] = field(default_factory=dict)  # of a region's static variables
    trusts_types: bool = True  # that objects of different types lie apart

    def may_alias(self, first: Location, second: Location, *, in_any_loop: bool = False) -> bool:
        """For paths that `may_overlap` tells apart. `in_any_loop` allows for one of a single trip."""
        if self.is_same_static(first.root, second.root):
            return True
        one, other = self._reached(first), self._reached(second)
        if not (_can_lead_to(one.role, other.role) or _can_lead_to(other.role, one.role)):
            return False
        if one.type is None or other.type is None or not self.trusts_types:
            return True
        if one.member and other.member and is_scalar(one.type) and is_scalar(other.type):
            # That of a base has another offset in each class that inherits it.
            return (one.member.name, one.member.type) == (other.member.name, other.member.type)
        # A loop that steps through an array cannot meet a scalar that is no part of one.
        pairs = () if in_any_loop else ((one, other), (other, one))
        if any(a.is_one_scalar and _is_element(b) for a, b in pairs):
            return False
        return _can_hold(one.type, other.type) or _can_hold(other.type, one.type)

    def is_same_static(self, first: Variable, second: Variable) -> bool:
        """A region and the routines that it calls each have a variable of their own for static data."""
        if first is second or not (first.link_name or second.link_name):
            return False
        one, other = (variable.link_name or self.link_names.get(variable, "") for variable in (first, second))
        # A COMMON block's members are `block+offset`, and each procedure may lay it out anew.
        return one.partition("+")[0] == other.partition("+")[0]

    def find_alias(
        self, writes: Iterable[Access], others: Iterable[Access], *, in_any_loop: bool = False
    ) -> tuple[Access, Access] | None:
        """A write through one name, and an access that could reach the same place through another."""
        written = {_outline(access.location): access for access in writes if access.writes}
        touched = {_outline(access.location): access for access in others}
        for write in written.values():
            for other in touched.values():
                pair = write.location, other.location
                if not may_overlap(*pair) and self.may_alias(*pair, in_any_loop=in_any_loop):
                    return write, other
        return None

    def _role(self, variable: Variable) -> Role:
        if variable in self.roles or not variable.link_name:
            return self.roles.get(variable, Role.UNIQUE)
        return Role.POINTER if isinstance(variable.type, Pointer | Descriptor) else Role.TARGET

    def _reached(self, location: Location) -> _Reached:
        type, member, is_punned = location.root.type, None, False
        role = self._role(location.root)
        if not location.steps and isinstance(type, Pointer | Descriptor) and not location.deep:
            role = Role.UNIQUE
        for position, step in enumerate(location.steps):
            if isinstance(step, Field):
                is_punned |= isinstance(type, Record) and type.is_union
                type, member = step.type, step
                continue
            if step.indirect and position and not (member and member.allocatable):
                loose = Role.PARAMETER if role is Role.PARAMETER else Role.POINTER
                is_restrict = isinstance(before := location.steps[position - 1], Field) and before.is_restrict
                role, member = Role.RESTRICT if is_restrict else loose, None
                is_punned = False
            if isinstance(type, Pointer | Array | VariableArray | Descriptor):
                type = type.target if isinstance(type, Pointer) else type.element
        if location.deep and holds_addresses(type):
            return _Reached(Role.POINTER, None, None, False)
        if is_punned:
            return _Reached(role, None, None, False)
        is_whole = isinstance(location.steps[-1], Field) if location.steps else role is Role.TARGET
        is_one = (
            is_whole and (is_scalar(type) or isinstance(type, Descriptor)) and has_fixed_subscripts(location)
        )
        return _Reached(role, type, member, is_one, not location.steps)


def crosses_pointer(location: Location, position: int) -> bool:
    """Whether this step follows a stored pointer, of which two may lead to the same place."""
    step = location.steps[position]
    if not position or not isinstance(step, Index) or not step.indirect:
        return False
    holder = location.steps[position - 1]
    return not (isinstance(holder, Field) and (holder.allocatable or holder.is_restrict))


def _outline(location: Location) -> tuple[Location, bool]:
    return location.without_subscripts(), has_fixed_subscripts(location)


def has_fixed_subscripts(location: Location) -> bool:
    indices = (step.subscripts for step in location.steps if isinstance(step, Index))
    return all(found is not None and None not in map(integer_value, found) for found in indices)


def _is_element(reached: _Reached) -> bool:
    is_number = reached.type is not None and is_scalar(reached.type)
    return is_number and reached.member is None and not reached.is_named


def _can_lead_to(role: Role, other: Role) -> bool:
    if other is Role.RESTRICT:
        return role is Role.POINTER
    return role is Role.ANYTHING or (role in _LOOSE and other is not Role.UNIQUE)


def _can_hold(whole: Type, part: Type) -> bool:
    """C lets bytes stand for anything, and an integer for one that differs only in sign."""
    whole, part = (type if isinstance(type, Descriptor) else innermost(type) for type in (whole, part))
    match whole, part:
        case (Void(), _) | (_, Integer(1)) | (Pointer(), Pointer()):
            return True
        case Integer(size), Integer(other):
            return size == other
        case Complex(half), _ if half == part:
            return True
        case Record(fields=fields), _ if whole != part:
            return any(_can_hold(member.type, part) or _is_owned(member, part) for member in fields)
    return whole == part or (type(whole) is type(part) and not is_scalar(whole) and type(whole) is not Record)


def _is_owned(member: Field, part: Type) -> bool:
    return member.allocatable and innermost(member.type) == part
