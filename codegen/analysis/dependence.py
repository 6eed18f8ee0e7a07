"""Whether two iterations of a loop can touch the same element. Any doubt counts as a dependence."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

from ...model.expressions import Expression, Name, Variable
from ...model.statements import Loop
from ...model.types import Array, Descriptor, Field, Pointer, Type, VariableArray
from ..build import integer_value
from .accesses import Access
from .invariance import may_overlap
from .locations import Index, Location
from .polynomials import Algebra, Polynomial, indices_of

_MOST_PAIRS = 2000  # of accesses to one array; beyond that, the time is not worth it


@dataclass(frozen=True, slots=True)
class Dependence:
    write: Access
    other: Access


def find_dependence(loop: Loop, accesses: list[Access], algebra: Algebra) -> Dependence | None:
    """Looks at accesses through one name; `accesses` holds only those to storage that iterations share."""
    written = {access.location.root for access in accesses if access.writes}
    arrays: dict[Location, dict[object, Access]] = {}
    for access in accesses:
        if access.location.root in written:
            key = access.location, access.writes, access.atomic, tuple(map(id, access.context))
            arrays.setdefault(access.location.without_subscripts(), {})[key] = access
    for array, own in arrays.items():
        writes = [access for access in own.values() if access.writes]
        others = [a for other, found in arrays.items() if may_overlap(array, other) for a in found.values()]
        if not writes or _share_a_separating_subscript(loop, others, algebra):
            continue
        for count, (write, other) in enumerate(product(writes, others)):
            is_safe = write.atomic and other.atomic
            if not is_safe and (count > _MOST_PAIRS or not _apart(loop, write, other, algebra)):
                return Dependence(write, other)
    return None


def _share_a_separating_subscript(loop: Loop, accesses: list[Access], algebra: Algebra) -> bool:
    """The usual case, settled without looking at every pair: all have `i`, say, in the same place."""
    first = accesses[0].location
    pairs = [list(_subscript_pairs(first, access.location)) for access in accesses]
    for column in zip(*pairs, strict=False):
        if all(one == other == column[0][0] for one, other in column):
            value = algebra.read(column[0][0], {loop.index})
            parts = value and value.split(Name(loop.index))
            if parts and parts[0].sign:
                return True
    return False


def find_alias(accesses: list[Access], may_alias: Callable[[Variable], bool]) -> Dependence | None:
    """Finds a write through one name that another name could reach as well."""
    arrays = {(a.location.without_subscripts(), a.writes): a for a in accesses if a.location.steps}
    for (array, writes), write in arrays.items():
        for (other_array, _), other in arrays.items() if writes else ():
            if may_overlap(write.location, other.location) or _is_scalar_member(other_array):
                continue
            loose = [_is_loose(one, may_alias) for one in (array, other_array)]
            unique = [
                not one.is_direct and not flag for one, flag in zip((array, other_array), loose, strict=True)
            ]
            if any(loose) and not any(unique) and _element_type(array) == _element_type(other_array):
                return Dependence(write, other)
    return None


def _is_scalar_member(location: Location) -> bool:
    return isinstance(location.steps[-1], Field) or isinstance(_element_type(location), Pointer | Descriptor)


def _is_loose(location: Location, may_alias: Callable[[Variable], bool]) -> bool:
    """Whether the last pointer on the way could lead anywhere."""
    holder: Field | None = None
    loose = False
    for step in location.steps:
        if isinstance(step, Field):
            holder = step
        elif step.indirect:
            loose = (
                may_alias(location.root) if holder is None else not (holder.allocatable or holder.is_restrict)
            )
    return loose


def _element_type(location: Location) -> Type:
    type = location.root.type
    for step in location.steps:
        if isinstance(step, Field):
            type = step.type
        elif isinstance(type, Pointer):
            type = type.target
        elif isinstance(type, Array | VariableArray | Descriptor):
            type = type.element
    return type


def _subscript_pairs(first: Location, second: Location) -> Iterator[tuple[Expression, Expression]]:
    for one, other in zip(first.steps, second.steps, strict=False):
        if isinstance(one, Index) and isinstance(other, Index):
            if one.subscripts and other.subscripts and len(one.subscripts) == len(other.subscripts):
                yield from zip(one.subscripts, other.subscripts, strict=True)
        elif one != other:
            return


def _differ_in_a_constant(first: Location, second: Location) -> bool:
    """Settles most pairs of a kernel that treats `f(i,j,0)` to `f(i,j,26)` one by one."""
    values = ((integer_value(one), integer_value(other)) for one, other in _subscript_pairs(first, second))
    return any(one is not None and other is not None and one != other for one, other in values)


def _apart(loop: Loop, write: Access, other: Access, algebra: Algebra) -> bool:
    if _differ_in_a_constant(write.location, other.location):
        return True
    pairs: list[tuple[Polynomial, Polynomial]] = []
    for one, two in _subscript_pairs(write.location, other.location):
        first = algebra.read(one, {loop.index} | indices_of(write.context))
        second = algebra.read(two, {loop.index} | indices_of(other.context))
        if first is not None and second is not None:
            if _in_own_blocks(loop, algebra, (first, write), (second, other)):
                return True
            pairs.append((first, second))
    index = Name(loop.index)
    if all((first - second).constant == 0 and index not in first.atoms() for first, second in pairs):
        return False
    # Loading islpy takes longer than generating most programs, and few loops get this far.
    from .integer_sets import never_meet

    return never_meet(loop, pairs, (write.context, other.context), algebra)


def _in_own_blocks(loop: Loop, algebra: Algebra, *sides: tuple[Polynomial, Access]) -> bool:
    """The common case: both subscripts are `stride * index + rest`, and the rests lie within one stride."""
    strides, rests = [], []
    for subscript, access in sides:
        parts = subscript.split(Name(loop.index))
        rest = parts and algebra.span_of(parts[1], access.context, {loop.index})
        if not parts or not rest or parts[0].atoms() & {Name(i) for i in indices_of(access.context)}:
            return False
        if Name(loop.index) in rest.low.atoms() | rest.high.atoms():
            return False
        strides.append(parts[0])
        rests.append(rest)
    first, second = rests
    if strides[0] != strides[1]:
        return False
    if strides[0].sign == 0:
        return any(((a.low - b.high).constant or 0) > 0 for a, b in ((first, second), (second, first)))
    stride = -strides[0] if strides[0].sign == -1 else strides[0]
    widths = (first.high - second.low, second.high - first.low)
    return all(width.constant == 0 or (stride - width).is_positive for width in widths)
