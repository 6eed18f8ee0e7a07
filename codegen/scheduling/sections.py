"""Private copies of what a `private`, `firstprivate` or `reduction` clause selects."""

from ...model.frozen import frozen
from ...model.ir.expressions import (
    AddressOf,
    Dereference,
    Describe,
    Element,
    Expression,
    Inquiry,
    Name,
    Variable,
)
from ...model.ir.statements import Body, Declare, Reduction, Reserve, Selection
from ...model.ir.traversal import T
from ...model.ir.types import Array, Descriptor, Pointer, Type, VariableArray, innermost
from ...model.reports.findings import unsupported
from ...model.span import Span
from ..build import (
    arithmetic,
    convert,
    element_count,
    first_element,
    length,
    number,
    offset,
    product,
    substitute,
)


@frozen
class Copy:
    """After `setup`, `stand_in` takes the place of `original`."""

    original: Expression
    stand_in: Expression
    setup: Body = ()

    def around(self, body: Body) -> Body:
        return (*self.setup, *self.within(body))

    def within(self, tree: T) -> T:
        return substitute(tree, {self.original: self.stand_in})


@frozen
class Section:
    """A contiguous run of an array: a range of its slowest dimension, and the whole of the others."""

    array: Expression
    name: str
    span: Span
    element: Type
    lower: Expression  # the array's own first index in that dimension
    first: Expression
    last: Expression
    slab: Expression  # elements for each index

    @property
    def skipped(self) -> Expression:
        return arithmetic("*", arithmetic("-", self.first, self.lower), self.slab)

    @property
    def count(self) -> Expression:
        return arithmetic("*", length(self.first, self.last), self.slab)

    @property
    def start(self) -> Expression:
        return offset(convert(first_element(self.array), Pointer(self.element)), self.skipped)

    def strided_view(self) -> Describe | None:
        """None if the array is known to be contiguous."""
        array, type = self.array, self.array.type
        if not isinstance(type, Descriptor) or type.contiguous:
            return None
        inner = range(type.rank - 1)
        first = Element(array, (*(Inquiry(array, "lower", d) for d in inner), self.first), self.span)
        extents = (*(Inquiry(array, "extent", d) for d in inner), length(self.first, self.last))
        strides = tuple(Inquiry(array, "stride", d) for d in range(type.rank))
        return Describe(AddressOf(first), (number(0),) * type.rank, extents, strides, type)

    def stored_at(self, storage: Expression) -> Copy:
        """Makes the array's own subscripts reach `storage`."""
        type = self.array.type
        value: Expression
        if isinstance(type, Descriptor):
            inner = range(type.rank - 1)
            lowers = (*(Inquiry(self.array, "lower", d) for d in inner), self.first)
            extents = (*(Inquiry(self.array, "extent", d) for d in inner), length(self.first, self.last))
            value = Describe(storage, lowers, extents, None, type)
        else:
            value = convert(
                offset(storage, self.skipped, "-"), type if isinstance(type, Pointer) else Pointer(type)
            )
        view = Variable(self.name, value.type, self.span)
        stand_in = Name(view) if view.type == type else Dereference(Name(view), implicit=True)
        return Copy(self.array, stand_in, (Declare(view, value, self.span),))


def selected_place(selection: Selection) -> Expression:
    """Takes `a(3)` for the element that it names."""
    subscripts = selection.reference.subscripts
    indices = tuple(first for first, _ in selection.ranges if first is not None)
    if (
        not subscripts
        or any(subscript.is_range for subscript in subscripts)
        or len(indices) != len(subscripts)
    ):
        return selection.place
    place = selection.place
    if isinstance(place.type, Descriptor) or (
        isinstance(place.type, Array) and len(place.type.dimensions) > 1
    ):
        return Element(place, indices, selection.reference.span)
    for index in indices:
        place = Element(place, (index,), selection.reference.span)
    return place


def section_of(selection: Selection) -> Section | None:
    """None for a scalar, a record or a bare pointer."""
    array, reference = selected_place(selection), selection.reference
    ranges = selection.ranges if array is selection.place else ()
    extent: Expression | None
    match array.type:
        case Descriptor(element, rank):
            lower: Expression = Inquiry(array, "lower", rank - 1)
            extent = Inquiry(array, "extent", rank - 1)
            slab = product(Inquiry(array, "extent", d) for d in range(rank - 1))
            ranges = ranges[-1:]
        case Array(element, dimensions):
            lower, extent = number(dimensions[-1].lower), number(dimensions[-1].extent)
            slab = element_count(Array(element, dimensions[:-1]))
            ranges = ranges[-1:] if len(dimensions) > 1 else ranges
        case VariableArray(element, size):
            lower, extent = number(0), number(size) if isinstance(size, int) else Name(size)
            slab = element_count(element)
        case Pointer(element) if ranges:
            lower, extent, slab = number(0), None, element_count(element)
        case _:
            return None
    if len(ranges) > 1 and isinstance(innermost(element), Pointer):
        raise unsupported(f"a private copy of the rows behind `{reference.base}`", reference.span)
    first, last = ranges[0] if ranges else (None, None)
    if last is None and extent is None:
        raise unsupported(f"a private copy of `{reference.text}`, whose length is not given,", reference.span)
    last = last or arithmetic("-", arithmetic("+", lower, extent or 0), 1)
    return Section(
        array, reference.base, reference.span, innermost(element), lower, first or lower, last, slab
    )


def private_copy(selection: Selection) -> Copy:
    section, span = section_of(selection), selection.reference.span
    if section is None or isinstance(section.array.type, Array):
        place = selected_place(selection)
        copy = Variable(_name_of(selection), place.type, span)
        return Copy(place, Name(copy), (Declare(copy, None, span),))
    storage = Variable(section.name, Pointer(section.element), span)
    view = section.stored_at(Name(storage))
    return Copy(view.original, view.stand_in, (Reserve(storage, section.count, span), *view.setup))


def partial_copy(operator: str, selection: Selection) -> tuple[Reduction, Copy]:
    section, span = section_of(selection), selection.reference.span
    if section is None:
        place = selected_place(selection)
        partial = Variable(_name_of(selection), place.type, span)
        return Reduction(operator, partial, place, span), Copy(place, Name(partial))
    partial = Variable(section.name, Pointer(section.element), span)
    target = Dereference(section.start, span, implicit=True)
    if view := section.strided_view():
        target = Dereference(view.address, span, implicit=True)
    return Reduction(operator, partial, target, span, section.count, view), section.stored_at(Name(partial))


def _name_of(selection: Selection) -> str:
    place = selected_place(selection)
    return place.variable.name if isinstance(place, Name) else selection.reference.text
