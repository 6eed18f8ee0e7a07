"""The declared bounds that a subscript must keep."""

from collections.abc import Iterator

from ...model.frozen import frozen
from ...model.ir.expressions import Element, Expression, Inquiry, Name
from ...model.ir.types import Array, Descriptor, Type, VariableArray, innermost, size_of
from ..analysis.accesses import direct_root
from ..build import arithmetic, element_count, integer_value, number
from .points import check


@frozen
class Limit:
    dimension: int
    lower: Expression
    extent: Expression


def limits_of(element: Element, array: Expression) -> Iterator[Limit]:
    """`array` stands for the element's base. Leaves out the overruns that old code makes on purpose."""
    bounds = bounds_of(array)
    is_private = direct_root(element) is not None
    for dimension, (lower, extent) in enumerate(bounds):
        if dimension < len(bounds) - 1:
            # `a(i,1)` walks through the whole of `a`.
            if all(integer_value(later) in (0, 1) for later in element.subscripts[dimension + 1 :]):
                continue
        elif isinstance(array.type, Descriptor):
            extent = check("last_extent", extent)
        elif _is_first_row(element.base) or (integer_value(extent) in (0, 1) and not is_private):
            continue
        yield Limit(dimension, lower, extent)


def _is_first_row(array: Expression) -> bool:
    """`a[0][i]` walks through the whole of `a`."""
    return isinstance(array, Element) and [integer_value(index) for index in array.subscripts] == [0]


def bounds_of(array: Expression) -> list[tuple[Expression, Expression]]:
    """The lower bound and the extent of each dimension; none for a pointer. An assumed size is negative."""
    match array.type:
        case Array(_, dimensions):
            return [(number(dimension.lower), number(dimension.extent)) for dimension in dimensions]
        case VariableArray(_, extent):
            return [(number(0), number(extent) if isinstance(extent, int) else Name(extent))]
        case Descriptor(rank=rank):
            ends = ((Inquiry(array, "lower", d), Inquiry(array, "upper", d)) for d in range(rank))
            return [(lower, arithmetic("+", arithmetic("-", upper, lower), 1)) for lower, upper in ends]
    return []


def bytes_in(type: Type) -> Expression:
    if isinstance(type, Array | VariableArray):
        return arithmetic("*", element_count(type), size_of(innermost(type)))
    return number(size_of(type))


def strides_of(element: Element, array: Expression) -> list[Expression]:
    """In bytes, for each subscript."""
    if isinstance(array.type, Descriptor):
        return [Inquiry(array, "stride", dimension) for dimension in range(array.type.rank)]
    strides = [bytes_in(element.type)]
    for _, extent in bounds_of(array)[:-1]:
        strides.append(arithmetic("*", strides[-1], extent))
    return strides
