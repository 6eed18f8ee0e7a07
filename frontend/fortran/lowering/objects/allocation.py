"""Statements that give a pointer or an allocatable a new target."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import reduce

from .....model.frozen import frozen
from .....model.ir.expressions import Dereference, Describe, Expression, Intrinsic, Name, Place
from .....model.ir.statements import If
from .....model.ir.types import INT, LONG, VOID, Character, Descriptor, Pointer, Record, size_of
from .....model.reports.findings import FindingError
from ...reading.actions import Allocation, PointerAssignment
from ...reading.syntax import Argument, Reference, Syntax, Triplet, TypeSpec
from ..arithmetic import (
    FALSE,
    ONE,
    compare,
    constant,
    convert,
    deny,
    either,
    extreme,
    is_null,
    long,
    null,
    product,
    times,
    trip_count,
)
from ..assignments import assign
from ..context import Context
from ..copies import has_allocatables
from ..data_types import named_type, record_of
from ..designators import Designated, designate
from ..elemental import held
from ..output.stops import fail_if, refuse_if
from ..references import actual_of
from ..shapes import evenly_strided
from ..strings import length_of, literal
from ..values import (
    ANY_LENGTH,
    LETTER,
    ArrayValue,
    Characters,
    Value,
    at_least_zero,
    data_address,
    lower_bound,
    packed_array,
    target_address,
)
from .constructors import default_value, stored_as, viewed_as, zero
from .deep_copies import free, release_components
from .resets import finalize, is_finalizable, reset, set_all
from .type_tags import (
    as_each_type,
    as_type,
    declared_tag,
    extensions_of,
    set_tag,
    tag_of,
)

_ALREADY_ALLOCATED, _NOT_ALLOCATED = 5014, 1  # gfortran's values of STAT


@frozen
class _Holder:
    """A pointer or an allocatable, and the bounds that are written after it."""

    found: Designated
    place: Expression  # the pointer or descriptor
    bounds: Sequence[Argument] = ()

    @property
    def length(self) -> Expression | None:
        """Where that of a string is kept, if it is deferred."""
        return self.found.value.length if isinstance(self.found.value, Characters) else None

    @property
    def is_allocated(self) -> Expression:
        return deny(is_null(target_address(self.place)))


def _holder(context: Context, reference: Reference) -> _Holder:
    *parents, last = reference.parts
    found = designate(context, [*parents, replace(last, lists=())])
    if found.symbol and found.symbol.is_procedure:
        raise context.unsupported(f"the procedure pointer `{found.symbol.name}` in device code")
    if not isinstance(found.place, Place) or not isinstance(found.place.type, Pointer | Descriptor):
        raise context.unsupported(f"changing what `{reference.source.written}` points to in device code")
    return _Holder(found, found.place, last.lists[0] if last.lists else ())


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


def lower_pointer_assignment(context: Context, statement: PointerAssignment) -> None:
    holder = _holder(context, statement.pointer)
    found = actual_of(context, statement.target).argument
    target, type = found.value, holder.place.type
    if holder.found.is_polymorphic:
        set_tag(context, holder.found, tag_of(context, found, is_handed_on=True))
    if holder.bounds and isinstance(target, ArrayValue) and isinstance(type, Descriptor):
        lowers, extents = _shape(context, holder.bounds)
        assert target.strides
        strides = evenly_strided(target.strides[0], extents) if extents else target.strides
        address = convert(target.address, Pointer(type.element))
        context.store(holder.place, Describe(address, lowers, extents or target.counts, strides, type))
        return
    aimed = stored_as(context, target, type)
    if holder.length and not isinstance(target, ArrayValue) and isinstance(target.type, Character):
        aimed = context.temporary("target", type, aimed)
        context.store(holder.length, length_of(target))
    context.store(holder.place, aimed)


def _own(context: Context, reference: Reference) -> Reference:
    """Refuses a variable whose storage is the host's."""
    if not context.may_allocate(context.scope.variable(reference.root, reference.source.span)):
        help = "allocate it on the host, or use a variable that is local to a routine or a BLOCK"
        raise context.unsupported(
            f"allocating or deallocating the host's `{reference.root}` in device code", help
        )
    return reference


def lower_allocation(context: Context, written: Allocation) -> None:
    for reference in written.objects:
        if written.keyword == "nullify":
            place = _holder(context, reference).place
            context.store(place, zero(place.type))
        else:
            _own(context, reference)
    if lower := {"allocate": _allocate, "deallocate": _deallocate}.get(written.keyword):
        lower(context, _Statement(context, written.objects, written.options, written.type))


@frozen
class _Statement:
    """ALLOCATE or DEALLOCATE."""

    context: Context
    objects: Sequence[Reference]
    options: dict[str, Syntax]
    type: TypeSpec | None

    @contextmanager
    def reporting(self) -> Iterator[Name | None]:
        """STAT is set last, since the objects' bounds may use it."""
        status = self.context.temporary("status", INT, constant(0, INT)) if "stat" in self.options else None
        yield status
        if status:
            self.context.store(self.context.scalar(self.options["stat"]), status)

    @contextmanager
    def unless(self, fails: Expression, status: Name | None, code: int, message: str) -> Iterator[None]:
        context = self.context
        if not status:
            fail_if(context, fails, message)
            yield
            return
        with context.collect() as failure:
            context.store(status, constant(code, INT))
            if "errmsg" in self.options:
                text = context.value(self.options["errmsg"])
                assign(context, text, literal(message.encode()))
        with context.collect() as success:
            yield
        context.emit(If(fails, tuple(failure), tuple(success), context.span))


def _allocate(context: Context, statement: _Statement) -> None:
    written = statement.options.get("source") or statement.options.get("mold")
    model = actual_of(context, written).argument if written else None
    if model and model.is_polymorphic and any(_is_polymorphic(context, each) for each in statement.objects):
        as_each_type(context, model, "copying", lambda each: _allocate_like(context, statement, each))
    else:
        _allocate_like(context, statement, model)


def _is_polymorphic(context: Context, reference: Reference) -> bool:
    with context.collect():
        return _holder(context, reference).found.is_polymorphic


def _allocate_like(context: Context, statement: _Statement, model: Designated | None) -> None:
    source = held(context, model.value) if model else None
    model = _of_type(context, statement.type) if statement.type else model
    with statement.reporting() as status:
        for reference in statement.objects:
            holder = _holder(context, reference)
            lowers, extents = _shape(context, holder.bounds)
            if not holder.bounds and isinstance(source, ArrayValue):
                lowers, extents = _shape_of(source)
            is_taken = (
                FALSE if holder.found.symbol and holder.found.symbol.has("pointer") else holder.is_allocated
            )
            message = "Attempt to allocate an allocated object"
            with statement.unless(is_taken, status, _ALREADY_ALLOCATED, message):
                block = _new_block(context, holder, extents, model)
                message = "Allocation would exceed memory limit"
                with statement.unless(is_null(block), status, _ALREADY_ALLOCATED, message):
                    filling = source if "source" in statement.options else None
                    _install(
                        context, holder, _filled(context, holder, block, extents, filling, model), lowers
                    )


def _of_type(context: Context, written: TypeSpec) -> Designated:
    """A mold, which has no storage."""
    type = named_type(context.file.probe(context.scope), written)
    if type != ANY_LENGTH or not written.length:
        return Designated(Dereference(null(type)))
    return Designated(Characters(null(LETTER), context.once(at_least_zero(context.scalar(written.length)))))


def _shape_of(array: ArrayValue) -> tuple[tuple[Expression, ...], tuple[Expression, ...]]:
    return tuple(map(lower_bound, array.lowers, array.counts)), array.counts


def _new_block(
    context: Context, holder: _Holder, extents: Sequence[Expression], model: Designated | None
) -> Name:
    """Null if there is no room. Its elements have the dynamic type."""
    element = holder.found.value.type
    if holder.length:
        if not model or isinstance(model.value, ArrayValue):
            raise context.unsupported("this allocation of a string in device code")
        element, extents = LETTER, [length_of(model.value)]
    elif model and holder.found.is_polymorphic:
        element = model.value.type
        if element != holder.found.value.type and holder.found.symbol and holder.found.symbol.has("result"):
            raise context.unsupported("a function result of an extended type in device code")
    size = convert(extreme("max", times(product(extents), long(size_of(element))), ONE), LONG)
    address = convert(Intrinsic("malloc", (size,), Pointer(VOID), context.span), Pointer(element))
    return context.temporary("block", address.type, address)


def _filled(
    context: Context,
    holder: _Holder,
    block: Name,
    extents: Sequence[Expression],
    source: Value | None,
    model: Designated | None,
) -> Value:
    value: Value = packed_array(block, extents) if extents else Dereference(block, implicit=True)
    if holder.length and model and not isinstance(model.value, ArrayValue):
        value = Characters(block, context.temporary("length", LONG, length_of(model.value)))
    if (not source or has_allocatables(value.type)) and (default := default_value(context.file, value.type)):
        set_all(context, value, default)
    if source:
        assign(context, value, source)
    return value


def _install(context: Context, holder: _Holder, value: Value, lowers: Sequence[Expression]) -> None:
    type = holder.place.type
    if isinstance(value, ArrayValue):
        context.store(holder.place, viewed_as(value.descriptor(lowers), type))
    else:
        context.store(holder.place, convert(data_address(value), type))
    if holder.length and isinstance(value, Characters):
        context.store(holder.length, value.length)
    set_tag(context, holder.found, declared_tag(context, value.type))


def _deallocate(context: Context, statement: _Statement) -> None:
    with statement.reporting() as status:
        for reference in statement.objects:
            holder = _holder(context, reference)
            message = "Attempt to deallocate an unallocated object"
            with statement.unless(deny(holder.is_allocated), status, _NOT_ALLOCATED, message):
                _give_up(context, holder)


def move_allocation(context: Context, arguments: Sequence[Argument]) -> None:
    """MOVE_ALLOC."""
    given = {each.keyword or name: each.value for each, name in zip(arguments, ("from", "to"), strict=False)}
    references = [each for name in ("from", "to") if isinstance(each := given.get(name), Reference)]
    if len(arguments) != 2 or len(references) != 2:
        raise context.unsupported("this call of `move_alloc` in device code")
    source, target = (_holder(context, _own(context, each)) for each in references)
    moved = context.temporary("moved", source.place.type, source.place)
    tag = context.temporary("type", INT, tag_of(context, source.found))
    context.store(source.place, zero(source.place.type))
    set_tag(context, source.found, declared_tag(context, source.found.value.type))
    deallocate_if_allocated(context, target.found)
    context.store(target.place, viewed_as(moved, target.place.type))
    set_tag(context, target.found, tag)
    if source.length and target.length:
        context.store(target.length, source.length)


def deallocate_if_allocated(context: Context, found: Designated) -> None:
    assert isinstance(found.place, Place)
    holder = _Holder(found, found.place)
    with context.only_if(holder.is_allocated):
        _give_up(context, holder)


def _give_up(context: Context, holder: _Holder) -> None:
    end_life(context, holder.found)
    release(context, holder.place)
    set_tag(context, holder.found, declared_tag(context, holder.found.value.type))


def end_life(context: Context, found: Designated) -> None:
    """Runs an object's FINAL procedures, and frees its components."""
    file, type = context.file, found.value.type
    if not found.is_polymorphic:
        finalize(context, found.value)
    elif isinstance(type, Record):
        types = (type, *(record_of(file, each) for each in extensions_of(context, file.derived_types[type])))
        if any(is_finalizable(file, each) for each in types):
            reset(context, found)
    _free_components(context, found.value)


def _free_components(context: Context, value: Value) -> None:
    """Those of a recursive or polymorphic structure stay on the device's heap."""
    with suppress(FindingError):
        with context.collect() as freeing:
            release_components(context, value)
        context.emit(*freeing)


def release(context: Context, holder: Expression) -> None:
    """Does nothing if it is not allocated."""
    free(context, target_address(holder))
    context.store(holder, zero(holder.type))


def assign_allocatable(context: Context, target: Designated, model: Designated) -> None:
    """The whole allocatable takes the shape, the length and the dynamic type of the right side."""
    if target.is_polymorphic and model.is_polymorphic:
        as_each_type(context, model, "copying", lambda each: assign_allocatable(context, target, each))
        return
    source, place = held(context, model.value), target.place
    differs = _differs(context, target, replace(model, value=source))
    if differs is None:
        assign(context, target.value, source)
        return
    assert target.root and target.symbol
    is_extended = target.is_polymorphic and source.type != target.value.type
    of_same_type = as_type(target.value, source.type) if is_extended else target.value
    has_holder = isinstance(place, Place) and isinstance(place.type, Pointer | Descriptor)
    if not context.may_allocate(target.root) or not has_holder:
        held_in = place.address if isinstance(place, Characters) else place
        assert held_in and not isinstance(held_in, ArrayValue)
        if target.is_polymorphic or not context.ask_for_shape(
            held_in, source, isinstance(target.value, Characters)
        ):
            refuse_if(
                context, differs, f"an assignment that allocates the host's `{target.symbol.name}` anew"
            )
        assign(context, of_same_type, source)
        return
    assert isinstance(place, Place)
    holder = _Holder(target, place)
    with context.collect() as anew:
        model_array = source if isinstance(source, ArrayValue) else target.value
        lowers, extents = _shape_of(model_array) if isinstance(model_array, ArrayValue) else ((), ())
        lowers, extents = (
            tuple(context.temporary("bound", LONG, b) for b in each) for each in (lowers, extents)
        )
        block = _new_block(context, holder, extents, model)
        fail_if(context, is_null(block), "Allocation would exceed memory limit")
        value = _filled(context, holder, block, extents, source, model)
        if has_allocatables(target.value.type):
            with context.only_if(holder.is_allocated):
                _free_components(context, target.value)
        free(context, target_address(place))
        _install(context, holder, value, lowers)
    with context.collect() as in_place:
        assign(context, of_same_type, source)
    context.emit(If(differs, tuple(anew), tuple(in_place), context.span))


def _differs(context: Context, target: Designated, model: Designated) -> Expression | None:
    """Whether the allocatable needs new storage. None if the right side shows that it does not."""
    old, new = target.value, model.value
    tests: list[Expression] = []
    if target.is_polymorphic:
        tests.append(compare("!=", tag_of(context, target), declared_tag(context, new.type)))
    if isinstance(old, ArrayValue):
        if isinstance(new, ArrayValue) and old.extents not in new.conforming:
            tests += [compare("!=", *counts) for counts in zip(old.counts, new.counts, strict=True)]
        elif not tests:
            return None
    elif isinstance(old, Characters) and not isinstance(new, ArrayValue):
        tests.append(compare("!=", old.length, length_of(new)))
    return reduce(either, tests, is_null(data_address(old)))
