"""Variables and their parts: elements, sections, components and substrings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile

from ....model.frozen import frozen
from ....model.ir.expressions import Aggregate, Binary, Constant, Dereference, Expression, Member, Name
from ....model.ir.types import VOID, Character, Complex, Field, Pointer, Record, innermost
from ....model.reports.findings import unsupported
from ....model.span import Span
from ..names.scopes import Symbol
from ..reading.syntax import Argument, Part, Triplet
from .arithmetic import ONE, address_of, convert, known_integer, long, minus, plus, times, trip_count
from .context import Context
from .data_types import component_path, element_type
from .strings import substring
from .values import ArrayValue, Characters, Position, Scalar, Value, known_value, value_in


@frozen
class Designated:
    value: Value
    symbol: Symbol | None = None  # the variable or component named last
    place: Value | None = None  # that as it is stored, so a pointer itself; None if subscripts follow
    root: Symbol | None = None  # the variable named first
    path: str = ""  # `grid%cells`, if no subscripts come before the last name
    holder: Expression | None = None  # the component named last, as it is stored, whatever subscripts follow

    @property
    def is_polymorphic(self) -> bool:
        return self.symbol is not None and self.symbol.is_polymorphic


@frozen
class _Range:
    first: Expression
    stride: Expression
    extent: Expression
    is_whole: bool


def designate(context: Context, parts: Sequence[Part]) -> Designated:
    root = parts[0]
    span = _name_span(root)
    symbol = context.scope.variable(root.name, span)
    place = context.place(symbol)
    if isinstance(place, Name | Dereference):
        place = replace(place, span=span)
    found = _subscripted(context, Designated(_value_in(place, span), symbol, place), root)
    for part in parts[1:]:
        found = _subscripted(context, _component(context, found.value, part), part)
    is_plain = not any(part.lists for part in parts[:-1])
    return replace(found, root=symbol, path="%".join(part.name for part in parts) if is_plain else "")


def _name_span(part: Part) -> Span:
    return part.source.cut(0, len(part.name)).span if part.lists else part.source.span


def _value_in(place: Value, span: Span) -> Value:
    return place if isinstance(place, ArrayValue | Characters) else value_in(place, span)


def _component(context: Context, parent: Value, part: Part) -> Designated:
    span = part.source.span
    if isinstance(parent.type, Complex) and part.name in ("re", "im"):
        return Designated(_complex_part(parent, parent.type, part.name))
    found = component_path(context.file, parent.type, part.name) if isinstance(parent.type, Record) else None
    if not found or isinstance(parent, Characters):
        raise unsupported(f"`{part.source.written}` as a component", span)
    path, symbol = found
    if symbol and element_type(context.file, symbol) == VOID:
        raise unsupported(f"the procedure pointer `{part.name}` in device code", span)
    if isinstance(parent, ArrayValue):
        return Designated(_component_of_each(context, parent, path, part), None)
    place = member(parent, path, span)
    if isinstance(innermost(getattr(place.type, "target", place.type)), Character):
        holder = member(parent, path[:-1], span)
        assert isinstance(holder.type, Record)
        length = next((field for field in holder.type.fields if field.name == f"_{part.name}_length"), None)
        if length and not isinstance(place.type, Pointer):
            raise unsupported(f"the array `{part.name}`, of strings with no constant length,", span)
        if length:
            return Designated(Characters(place, Member(holder, length, span)), symbol, place)
    return Designated(value_in(place, span), symbol, place, holder=place)


def member(record: Expression, path: Sequence[Field], span: Span) -> Expression:
    for field in path:
        known = known_value(record)
        if isinstance(known, Aggregate) and isinstance(known.type, Record):
            value = known.values[known.type.fields.index(field)]
            record = value if isinstance(value, Constant) else Member(record, field, span)
        else:
            record = Member(record, field, span)
    return record


def _component_of_each(context: Context, parents: ArrayValue, path: list[Field], part: Part) -> ArrayValue:
    """`cells(:)%mass` or `cells(:)%velocity(1)`."""
    span = part.source.span
    subscripts = (
        [each.value for each in part.lists[0] if not isinstance(each.value, Triplet)] if part.lists else []
    )
    indices = [context.once(context.scalar(each)) for each in subscripts]

    def at(position: Position) -> Expression:
        value = value_in(member(parents.at(position), path, span), span)
        lists = part.lists
        if isinstance(value, ArrayValue) and len(indices) == value.rank:
            value, lists = value.element(indices, span), lists[1:]
        for arguments in lists:
            value = _apply(context, value, arguments, span)
        if isinstance(value, ArrayValue | Characters):
            raise unsupported(f"`{part.source.written}`", span)
        return value

    with context.collect():
        type = at([long(0)] * parents.rank).type
    return ArrayValue(type, parents.extents, at, parents.strides)


def _complex_part(value: Value, type: Complex, name: str) -> Value:
    def part_of(number: Expression) -> Expression:
        parts = convert(address_of(number), Pointer(type.part))
        return Dereference(Binary("+", parts, long(name == "im"), parts.type), implicit=True)

    if isinstance(value, ArrayValue):
        return ArrayValue(
            type.part, value.extents, lambda position: part_of(value.at(position)), value.strides
        )
    assert not isinstance(value, Characters)
    return part_of(value)


def _subscripted(context: Context, found: Designated, part: Part) -> Designated:
    if not part.lists or (found.place is None and isinstance(found.value, ArrayValue)):
        return found
    value = found.value
    for number, arguments in enumerate(part.lists):
        if number and isinstance(value, ArrayValue):
            value = _substring_of_each(context, value, arguments, part.source.span)
        else:
            value = _apply(context, value, arguments, part.source.span)
    return Designated(value, found.symbol, holder=found.holder)


def _substring_of_each(
    context: Context, strings: ArrayValue, arguments: Sequence[Argument], span: Span
) -> Value:
    def at(position: Position) -> Expression:
        value = _apply(context, strings.at(position), arguments, span)
        if isinstance(value, ArrayValue | Characters):
            raise unsupported("a substring of varying length of each element of an array", span)
        return value

    with context.collect():
        type = at([long(0)] * strings.rank).type
    return ArrayValue(type, strings.extents, at, strings.strides)


def _apply(context: Context, value: Value, arguments: Sequence[Argument], span: Span) -> Value:
    subscripts = [argument.value for argument in arguments]
    if isinstance(value, ArrayValue):
        if len(subscripts) == value.rank:
            return _section(context, value, arguments, span)
    elif isinstance(value.type, Character) and len(subscripts) == 1 and isinstance(subscripts[0], Triplet):
        return substring_of(context, value, subscripts[0])
    raise unsupported("a list of subscripts that does not fit the variable's rank", span)


def substring_of(context: Context, string: Scalar, range: Triplet) -> Scalar:
    bounds = (range.first, range.last)
    first, last = (context.once(context.scalar(bound)) if bound else None for bound in bounds)
    return substring(context, string, first, last)


def _section(context: Context, array: ArrayValue, arguments: Sequence[Argument], span: Span) -> Value:
    selectors: list[Expression | _Range | ArrayValue] = []
    for dimension, argument in enumerate(arguments):
        if isinstance(argument.value, Triplet):
            selectors.append(_range(context, array, dimension, argument.value))
        elif isinstance(subscript := context.subscript(argument.value), Characters):
            raise unsupported("a string as a subscript", span)
        else:
            selectors.append(subscript)
    indices = [selector for selector in selectors if not isinstance(selector, _Range | ArrayValue)]
    if len(indices) == len(selectors):
        if isinstance(array.type, Record | Character | Complex):  # its parts may be reached many times
            indices = list(map(context.called_once, indices))
        return array.element(indices, span)
    selectors = [each if isinstance(each, _Range | ArrayValue) else context.once(each) for each in selectors]

    def at(position: Position) -> Expression:
        steps = iter(position)
        return array.element([_subscript(selector, steps) for selector in selectors], span)

    spread = [selector for selector in selectors if isinstance(selector, _Range | ArrayValue)]
    extents = tuple(each.extent if isinstance(each, _Range) else each.extents[0] for each in spread)
    strides = None
    if array.strides and all(isinstance(selector, _Range) for selector in spread):
        pairs = zip(array.strides, selectors, strict=True)
        strides = tuple(times(stride, each.stride) for stride, each in pairs if isinstance(each, _Range))
    contiguous = bool(strides) and array.contiguous and _keeps_contiguity(selectors)
    return ArrayValue(array.type, extents, at, strides, contiguous)


def _subscript(selector: Expression | _Range | ArrayValue, steps: Iterator[Expression]) -> Expression:
    if isinstance(selector, _Range):
        return plus(selector.first, times(next(steps), selector.stride))
    return selector.at([next(steps)]) if isinstance(selector, ArrayValue) else selector


def _range(context: Context, array: ArrayValue, dimension: int, triplet: Triplet) -> _Range:
    bounds = (triplet.first, triplet.last, triplet.stride)
    first, last, stride = (context.once(context.scalar(bound)) if bound else None for bound in bounds)
    lower, extent = array.lowers[dimension], array.extents[dimension]
    if not (first or last or stride):
        return _Range(lower, ONE, extent, is_whole=True)
    first, stride = first or lower, stride or ONE
    count = trip_count(first, last or minus(plus(lower, extent), ONE), stride)
    return _Range(first, stride, count, is_whole=False)


def _keeps_contiguity(selectors: Sequence[Expression | _Range | ArrayValue]) -> bool:
    """Whole dimensions, then at most one range with no stride, then single indices."""
    rest = list(dropwhile(lambda selector: isinstance(selector, _Range) and selector.is_whole, selectors))
    if rest and isinstance(rest[0], _Range) and known_integer(rest[0].stride) == 1:
        rest.pop(0)
    return not any(isinstance(selector, _Range | ArrayValue) for selector in rest)
