"""Calls of the user's procedures: finding the one that is meant, and lowering the call."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from ....model.expressions import Call, Dereference, Expression, Intrinsic
from ....model.findings import FindingError
from ....model.span import Span
from ....model.statements import Evaluate
from ....model.types import VOID, Array, Character, Descriptor, Pointer, Record, Type
from ..names.linkage import procedure_link_name
from ..names.scopes import Generic, Procedure, Scope, Symbol
from .arguments import Actual, ArgumentList, dummies_of, match_dummies, result_of
from .arithmetic import ONE, address_of, choose, convert, is_null, null, trip_count
from .context import Context, FileState
from .data_types import declared_bounds, element_type, lineage, storage_type, symbol_rank
from .designators import Designated
from .elemental import element_of, elementwise, held
from .values import (
    ANY_LENGTH,
    ArrayValue,
    Characters,
    Position,
    Scalar,
    Value,
    packed_array,
    rank_of,
    value_in,
)


@dataclass(frozen=True, slots=True)
class Callee:
    name: str
    link_name: str
    span: Span
    interface: Scope | None = None
    result: Type = VOID  # of a function with no interface

    @staticmethod
    def of(interface: Scope, span: Span) -> "Callee":
        return Callee(interface.header.name, procedure_link_name(interface), span, interface)


def specifics_of(scope: Scope, name: str) -> Iterator[Scope]:
    """The procedures behind a generic name or an operator."""
    for generic in scope.visible(name):
        if isinstance(generic, Generic):
            for specific in generic.specifics:
                if procedure := generic.scope.find(specific, Procedure):
                    yield procedure.scope


def choose_specific(file: FileState, candidates: Iterable[Scope], actuals: Sequence[Actual]) -> Scope | None:
    fitting = [candidate for candidate in candidates if accepts(file, candidate, actuals)]
    return min(fitting, key=_is_elemental, default=None)


def _is_elemental(procedure: Scope) -> bool:
    return "elemental" in procedure.header.prefixes


def accepts(file: FileState, procedure: Scope, actuals: Sequence[Actual]) -> bool:
    """Whether each actual agrees with its dummy in type, kind and rank."""
    dummies = dummies_of(procedure)
    matched = match_dummies(dummies, actuals)
    try:
        return matched is not None and all(
            _agrees(file, dummy, actual.argument.value)
            for dummy, actual in zip(dummies, matched, strict=True)
            if actual
        )
    except FindingError:  # a dummy of a type that device code cannot have
        return False


def _agrees(file: FileState, dummy: Symbol, value: Value) -> bool:
    if isinstance(value.type, Pointer):
        return dummy.has("pointer", "optional")
    if symbol_rank(file, dummy) != rank_of(value) and not _is_elemental(dummy.scope):
        return False
    type = element_type(file, dummy)
    if dummy.is_polymorphic and isinstance(type, Record) and isinstance(value.type, Record):
        return file.derived_types[type] in lineage(file.derived_types[value.type])
    return type == value.type or (isinstance(type, Character) and isinstance(value.type, Character))


def call_procedure(context: Context, callee: Callee, actuals: Sequence[Actual]) -> Value | None:
    """A function's result; a subroutine's call is emitted."""
    if callee.interface is None:
        arguments = ArgumentList(context)
        for actual in actuals:
            arguments.add_unchecked(actual)
        return _finish(context, callee, arguments, callee.result)
    matched = match_dummies(dummies_of(callee.interface), actuals)
    if matched is None:
        raise context.unsupported(f"a call of `{callee.name}` whose arguments do not fit its interface")
    if _is_elemental(callee.interface) and any(rank_of(actual.argument.value) for actual in actuals):
        return _call_elemental(context, callee, _with_absence(callee.interface, actuals, matched))
    return _call_checked(context, callee, callee.interface, matched)


def _with_absence(interface: Scope, actuals: Sequence[Actual], matched: list[Actual | None]) -> list[Actual]:
    """Each element of an absent or unallocated array is absent too, and the other arrays give the shape."""
    optional = [
        actual for dummy, actual in zip(dummies_of(interface), matched, strict=True) if dummy.has("optional")
    ]

    def may_be_absent(actual: Actual) -> bool:
        symbol = actual.argument.symbol
        is_doubtful = symbol is not None and symbol.has("optional", "pointer", "allocatable")
        return is_doubtful and any(actual is each for each in optional)

    certain = (actual.argument.value for actual in actuals if not may_be_absent(actual))
    model = next((value for value in certain if isinstance(value, ArrayValue)), None)

    def guarded(actual: Actual) -> Actual:
        array = actual.argument.value
        if not (model and isinstance(array, ArrayValue) and array.whole and may_be_absent(actual)):
            return actual

        def at(position: Position) -> Expression:
            address = address_of(array.at(position))
            return Dereference(choose(is_null(array.address), null(array.type), address), implicit=True)

        value = replace(array, extents=model.extents, at=at, strides=None, whole=None)
        return replace(actual, argument=Designated(value, actual.argument.symbol))

    return list(map(guarded, actuals))


def _call_elemental(context: Context, callee: Callee, actuals: Sequence[Actual]) -> Value | None:
    def call_on(*scalars: Scalar) -> Value | None:
        each = [
            replace(actual, argument=Designated(scalar, actual.argument.symbol))
            if scalar is not actual.argument.value
            else actual
            for actual, scalar in zip(actuals, scalars, strict=True)
        ]
        return call_procedure(context, callee, each)

    def result_on(*scalars: Scalar) -> Scalar:
        result = call_on(*scalars)
        assert result and not isinstance(result, ArrayValue)
        return result

    values = [actual.argument.value for actual in actuals]
    assert callee.interface
    if callee.interface.header.result:
        return elementwise(context, result_on, values)
    values = [held(context, value) for value in values]
    extents = next(value.extents for value in values if isinstance(value, ArrayValue))
    with context.each(extents, concurrent="impure" not in callee.interface.header.prefixes) as position:
        call_on(*(element_of(value, position) for value in values))
    return None


def _call_checked(
    context: Context, callee: Callee, interface: Scope, matched: list[Actual | None]
) -> Value | None:
    file, result = context.file, result_of(interface)
    if result and element_type(file, result) == ANY_LENGTH:
        raise context.unsupported(f"the function `{callee.name}`, whose result has no constant length,")
    arguments = ArgumentList(context)
    array = _result_array(context, result, matched) if result and returns_in_place(file, result) else None
    if array:
        arguments.passed.append(array.address)
    for dummy, actual in zip(dummies_of(interface), matched, strict=True):
        arguments.add(dummy, actual)
    for symbol in file.routines.host_variables(interface):
        arguments.hidden.append(_shared_with_internal(context, symbol))
    returned = _finish(
        context, callee, arguments, storage_type(file, result) if result and not array else VOID
    )
    if returned and result and result.is_indirect:
        return _indirect_result(context, result, returned)
    return array or returned


def returns_in_place(file: FileState, result: Symbol) -> bool:
    """An array result is stored through a first argument, in memory that the caller provides."""
    return isinstance(storage_type(file, result), Array | Descriptor) and not result.is_indirect


def _result_array(context: Context, result: Symbol, matched: list[Actual | None]) -> ArrayValue:
    """Works out the result's shape from its declaration, with the actuals standing for the dummies."""
    outer, context.bindings = context.bindings, dict(context.bindings)
    for dummy, actual in zip(dummies_of(result.scope), matched, strict=True):
        if actual:
            context.bindings[dummy] = actual.argument.value
    try:
        with context.within(result.scope):
            extents = [
                context.once(
                    trip_count(
                        context.scalar(bounds.lower) if bounds.lower else ONE,
                        context.scalar(bounds.upper),
                        ONE,
                    )
                )
                for bounds in declared_bounds(result)
                if bounds.upper
            ]
    finally:
        outer.update(
            {symbol: place for symbol, place in context.bindings.items() if symbol.scope is not result.scope}
        )
        context.bindings = outer
    return context.temporary_array(element_type(context.file, result), extents)


def _indirect_result(context: Context, result: Symbol, returned: Expression) -> Value:
    value = value_in(context.temporary(result.name, returned.type, returned))
    assert not isinstance(value, Characters)
    if result.has("pointer"):
        return value
    copy = (
        context.snapshot(value)
        if isinstance(value, ArrayValue)
        else context.temporary("result", value.type, value)
    )
    release(context, value.address if isinstance(value, ArrayValue) else address_of(value))
    return copy


def release(context: Context, address: Expression) -> None:
    context.emit(
        Evaluate(Intrinsic("free", (convert(address, Pointer(VOID)),), VOID, context.span), context.span)
    )


def _shared_with_internal(context: Context, symbol: Symbol) -> Expression:
    place = context.place(symbol)
    value = place if isinstance(place, ArrayValue | Characters) else value_in(place)
    if isinstance(value, Characters):
        value = packed_array(value.address, [value.length])
    return value.descriptor() if isinstance(value, ArrayValue) else address_of(value)


def _finish(context: Context, callee: Callee, arguments: ArgumentList, type: Type) -> Expression | None:
    link_name = context.file.routines.link_name(callee.link_name)
    call = Call(link_name, (*arguments.passed, *arguments.hidden), type, callee.span, callee.name)
    result: Expression | None = call
    if type == VOID:
        context.emit(Evaluate(call, context.span))
        result = None
    elif arguments.copies_back:
        result = context.temporary("result", type, call)
    for copy_back in arguments.copies_back:
        copy_back()
    return result
