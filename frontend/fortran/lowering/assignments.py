"""Assignment of scalars, arrays and pointers, and ALLOCATE in device code."""

from collections.abc import Sequence
from dataclasses import replace

from ....model.expressions import Dereference, Describe, Expression, Inquiry, Intrinsic, Name, Place
from ....model.types import LONG, VOID, Array, Character, Descriptor, Pointer, Record, Type, size_of
from ..names.scopes import Binding, DerivedType, Procedure
from ..reading.excerpts import Excerpt
from ..reading.parser import parse_expression, parse_reference
from ..reading.syntax import Argument, Reference, Triplet
from .arithmetic import (
    ONE,
    ZERO,
    address_of,
    compare,
    convert,
    either,
    extreme,
    is_null,
    long,
    product,
    times,
    trip_count,
)
from .calls import Callee, call_procedure, release
from .constructors import default_value, stored_as, zero
from .context import Context
from .data_types import types_within
from .designators import Designated, designate
from .elemental import element_of, held, where
from .expressions import defined_operation
from .overlap import may_overlap
from .references import actual_of
from .strings import assign_string
from .values import ArrayValue, Characters, Scalar, Value, at_least_zero, value_in


def lower_assignment(context: Context, text: Excerpt, mask: ArrayValue | None = None) -> None:
    left, right = text.halves("=")
    target, source = (actual_of(context, parse_expression(side)) for side in (left, right))
    if not target.is_variable:
        raise context.unsupported(f"assigning to `{left.written}`, which we do not know as a variable,")
    if procedure := defined_operation(context, "assignment(=)", [target, source]):
        if mask:
            raise context.unsupported("defined assignment under WHERE")
        call_procedure(context, Callee.of(procedure, context.span), [target, source])
        return
    if any(map(_assigns_itself, types_within(context.file, target.argument.value.type))):
        what = "assigning an object with a part that has its own defined assignment in device code"
        raise context.unsupported(what, "assign its components one by one")
    if not mask and _is_local_allocatable(context, target.argument):
        _reallocate(context, target.argument, source.argument.value)
    else:
        assign(context, target.argument.value, source.argument.value, mask)


def _assigns_itself(derived: DerivedType) -> bool:
    """Whether the type binds an assignment from its own type, which that of any object around it calls."""
    generic = derived.bindings.get("assignment(=)", Binding())
    bound = (derived.bindings[name].procedure for name in generic.specifics if name in derived.bindings)
    for procedure in filter(None, (derived.scope.find(name, Procedure) for name in bound)):
        dummies = (procedure.scope.declared.symbols[name] for name in procedure.scope.header.dummies)
        if all(each.type and each.type.text.endswith(f"({derived.name})") for each in dummies):
            return True
    return False


def assign(context: Context, target: Value, source: Value, mask: ArrayValue | None = None) -> None:
    if isinstance(target, ArrayValue):
        _assign_array(context, target, held(context, source), mask)
    elif isinstance(source, ArrayValue):
        raise context.unsupported("assigning an array to a scalar")
    else:
        assign_scalar(context, target, source)


def assign_scalar(context: Context, target: Scalar, source: Scalar) -> None:
    if isinstance(target, Characters) or isinstance(target.type, Character):
        assign_string(context, target, source)
    elif isinstance(source, Characters):
        raise context.unsupported("assigning a string to another type")
    elif _has_allocatables(target.type):
        help = "assign its components one by one"
        raise context.unsupported("assigning a whole object with allocatable components in device code", help)
    else:
        context.store(target, source)


def _has_allocatables(type: Type) -> bool:
    inner = type.element if isinstance(type, Array) else type
    return isinstance(inner, Record) and any(
        field.allocatable or _has_allocatables(field.type) for field in inner.fields
    )


def _assign_array(context: Context, target: ArrayValue, source: Value, mask: ArrayValue | None) -> None:
    with context.collect() as direct:
        overlaps = _store_each(context, target, source, mask)
    if not overlaps:
        context.emit(*direct)
        return
    mask = context.snapshot(mask) if mask else None
    if not target.strides and _changes_own_subscripts(context, target):
        target = _pinned(context, target)
    staged = context.temporary_array(target.type, target.extents)
    _store_each(context, staged, source, mask)
    _store_each(context, target, staged, mask)


def _changes_own_subscripts(context: Context, target: ArrayValue) -> bool:
    with context.collect(), context.each(target.extents) as position:
        place = target.at(position)
        return may_overlap(context, place, tuple(context.statements), [index.variable for index in position])


def _pinned(context: Context, target: ArrayValue) -> ArrayValue:
    """With its vector subscripts worked out first, since `order(order) = …` changes them."""
    addresses = context.snapshot(
        ArrayValue(Pointer(target.type), target.extents, lambda position: address_of(target.at(position)))
    )
    return replace(target, at=lambda position: Dereference(addresses.at(position), implicit=True))


def _store_each(context: Context, target: ArrayValue, source: Value, mask: ArrayValue | None) -> bool:
    """Emits the loops, and says whether they could read an element after storing to it."""
    with context.each(target.extents) as position:
        with where(context, mask, position):
            place = target.at(position)
            assign_scalar(context, place, element_of(source, position))
        return may_overlap(context, place, tuple(context.statements), [index.variable for index in position])


def lower_pointer_assignment(context: Context, text: Excerpt) -> None:
    left, right = text.halves("=>")
    reference, target = parse_reference(left), context.value(parse_expression(right))
    holder, bounds = _holder(context, reference)
    if not bounds or not isinstance(target, ArrayValue) or not isinstance(holder.type, Descriptor):
        context.store(holder, viewed_as(stored_as(context, target, holder.type), holder.type))
        return
    lowers, extents = _shape(context, bounds)
    strides = target.strides
    if extents:
        first = target.strides[0] if target.strides else long(size_of(target.type))
        strides = tuple(product([first, *extents[:before]]) for before in range(len(extents)))
    context.store(holder, Describe(target.address, lowers, extents or target.counts, strides, holder.type))


def viewed_as(value: Expression, type: Type) -> Expression:
    if not isinstance(type, Descriptor) or value.type == type:
        return convert(value, type)
    array = value_in(value)
    assert isinstance(array, ArrayValue)
    if isinstance(value, Describe):
        return replace(value, type=type)
    return Describe(array.address, array.lowers, array.counts, array.strides, type)


def _holder(context: Context, reference: Reference) -> tuple[Expression, Sequence[Argument]]:
    """The pointer or descriptor that `p` or `p(bounds)` names, and the bounds."""
    *parents, last = reference.parts
    place = designate(context, [*parents, replace(last, lists=())]).place
    if not isinstance(place, Place) or not isinstance(place.type, Pointer | Descriptor):
        raise context.unsupported(f"changing what `{reference.source.written}` points to in device code")
    return place, last.lists[0] if last.lists else ()


def _shape(
    context: Context, bounds: Sequence[Argument]
) -> tuple[tuple[Expression, ...], tuple[Expression, ...]]:
    """The lower bounds, and the extents if upper bounds are given."""
    lowers, extents = [], []
    for bound in (argument.value for argument in bounds):
        first, last = (bound.first, bound.last) if isinstance(bound, Triplet) else (None, bound)
        lowers.append(context.once(context.scalar(first)) if first else ONE)
        if last:
            extents.append(context.once(at_least_zero(trip_count(lowers[-1], context.scalar(last), ONE))))
    return tuple(lowers), tuple(extents)


def lower_nullify(context: Context, text: Excerpt) -> None:
    for item in text.take_group()[0].items():
        holder = _holder(context, parse_reference(item))[0]
        context.store(holder, zero(holder.type))


def _objects_and_options(context: Context, text: Excerpt) -> tuple[list[Reference], dict[str, Excerpt]]:
    items = [item.take_keyword() for item in text.take_group()[0].items()]
    options = {keyword: value for keyword, value in items if keyword}
    if "stat" in options:
        context.store(context.scalar(options["stat"]), ZERO)
    objects = [parse_reference(value) for keyword, value in items if not keyword]
    for reference in objects:
        root = context.scope.variable(reference.parts[0].name, reference.source.span)
        if not context.is_local(root) and not (
            root.has("dummy") and context.scope.owner in context.prologues
        ):
            help = "allocate it on the host, or use a variable that is local to a routine or a BLOCK"
            raise context.unsupported(
                f"allocating or deallocating the host's `{root.name}` in device code", help
            )
    return objects, options


def lower_allocate(context: Context, text: Excerpt) -> None:
    objects, options = _objects_and_options(context, text)
    model = options.get("source") or options.get("mold")
    source = context.value(parse_expression(model)) if model else None
    for reference in objects:
        holder, bounds = _holder(context, reference)
        lowers, extents = _shape(context, bounds)
        if not bounds and isinstance(source, ArrayValue):
            lowers, extents = source.lowers, source.counts
        _allocate(context, holder, lowers, extents)
        if source and "source" in options:
            assign(context, value_in(holder), source)


def _allocate(
    context: Context, holder: Expression, lowers: Sequence[Expression], extents: Sequence[Expression]
) -> None:
    type = holder.type
    assert isinstance(type, Pointer | Descriptor)
    element = type.target if isinstance(type, Pointer) else type.element
    size = convert(extreme("max", times(product(extents), long(size_of(element))), ONE), LONG)
    address = convert(Intrinsic("malloc", (size,), Pointer(VOID), context.span), Pointer(element))
    if isinstance(type, Descriptor):
        address = Describe(
            context.temporary("block", address.type, address), tuple(lowers), tuple(extents), None, type
        )
    context.store(holder, address)
    if isinstance(element, Record) and (default := default_value(context.file, element)):
        set_all(context, value_in(holder), default)


def set_all(context: Context, target: Value, value: Expression) -> None:
    """Gives every element its default, allocatable components included."""
    if isinstance(target, ArrayValue):
        with context.each(target.extents) as position:
            context.store(target.at(position), value)
    elif not isinstance(target, Characters):
        context.store(target, value)


def lower_deallocate(context: Context, text: Excerpt) -> None:
    for reference in _objects_and_options(context, text)[0]:
        deallocate(context, _holder(context, reference)[0])


def deallocate(context: Context, holder: Expression) -> None:
    """Does nothing if it is not allocated."""
    release(context, _target_address(holder))
    context.store(holder, zero(holder.type))


def _target_address(holder: Expression) -> Expression:
    return Inquiry(holder, "address") if isinstance(holder.type, Descriptor) else holder


def _is_local_allocatable(context: Context, target: Designated) -> bool:
    symbol = target.symbol
    return bool(
        symbol and isinstance(target.place, Name) and symbol.has("allocatable") and context.is_local(symbol)
    )


def _reallocate(context: Context, target: Designated, source: Value) -> None:
    """Assignment to a whole allocatable gives it the shape of the source."""
    holder = target.place
    assert isinstance(holder, Name)
    differs = is_null(_target_address(holder))
    lowers: Sequence[Expression] = ()
    counts: Sequence[Expression] = ()
    if isinstance(source, ArrayValue) and isinstance(target.value, ArrayValue):
        lowers, counts = (
            [context.temporary("bound", LONG, bound) for bound in each]
            for each in (source.lowers, source.counts)
        )
        source = context.snapshot(replace(source, extents=tuple(counts)))
        for old, new in zip(target.value.counts, counts, strict=True):
            differs = either(differs, compare("!=", old, new))
    if counts or not isinstance(target.value, ArrayValue):
        with context.only_if(differs):
            deallocate(context, holder)
            _allocate(context, holder, lowers, counts)
    assign(context, target.value, source)
