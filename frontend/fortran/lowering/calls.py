"""Calls of the user's procedures: finding the one that is meant, and lowering the call."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ....model.frozen import frozen
from ....model.ir.expressions import Call, Dereference, Expression, Name, Variable
from ....model.ir.operands import Form
from ....model.ir.statements import Evaluate, Statement
from ....model.ir.types import VOID, Array, Character, Descriptor, Pointer, Record, Type
from ....model.reports.findings import FindingError
from ....model.span import Span
from ..names.linkage import procedure_link_name
from ..names.scopes import Generic, Procedure, Scope, Symbol
from ..reading.syntax import references_in
from .arguments import Actual, ArgumentList, dummies_of, match_dummies, result_of
from .arithmetic import address_of, choose, compare, convert, is_null, null
from .context import Context, FileState
from .copies import as_of_now, copy_of, first_place, lies_in_variable
from .data_types import element_type, form_of, lineage, storage_type, symbol_rank
from .designators import Designated
from .elemental import element_of, elementwise, held
from .objects.deep_copies import free
from .objects.dispatch import Choice, dispatched
from .objects.separate_copies import separate_copy
from .output.stops import refuse_if
from .overlap import may_overlap, may_share_storage
from .shapes import declared_length, declared_shape
from .strings import spelt_out
from .surroundings import is_retargeted_by_internals
from .values import (
    ANY_LENGTH,
    ArrayValue,
    Characters,
    Position,
    Scalar,
    Value,
    data_address,
    order_of,
    packed_array,
    rank_of,
    value_in,
)


@frozen
class Callee:
    name: str
    link_name: str
    span: Span
    interface: Scope | None = None
    result: Type = VOID  # of a function with no interface
    choice: Choice | None = None  # for a binding that the object's dynamic type chooses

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
            and not _is_held_otherwise(dummy, actual.argument.symbol)
            for dummy, actual in zip(dummies, matched, strict=True)
            if actual
        )
    except FindingError:  # a dummy of a type that device code cannot have
        return False


def _is_held_otherwise(dummy: Symbol, actual: Symbol | None) -> bool:
    """ALLOCATABLE and POINTER tell two specific procedures apart."""
    if dummy.has("allocatable"):
        return actual is not None and actual.has("pointer")
    return (
        dummy.has("pointer")
        and not dummy.has("intent(in)")
        and actual is not None
        and actual.has("allocatable")
    )


def _agrees(file: FileState, dummy: Symbol, value: Value) -> bool:
    if isinstance(value.type, Pointer):
        if value.type.target == VOID:  # `null()`
            return dummy.has("pointer", "optional")
        value = value_in(Name(Variable("mold", value.type.target, dummy.span)))
    takes_any_rank = _is_elemental(dummy.scope) or any(bounds.mark == ".." for bounds in dummy.shape)
    if symbol_rank(file, dummy) != rank_of(value) and not takes_any_rank:
        return False
    if dummy.type and dummy.type.name == "*":
        return True
    type = element_type(file, dummy)
    if dummy.is_polymorphic and isinstance(type, Record) and isinstance(value.type, Record):
        return file.derived_types[type] in lineage(file.derived_types[value.type])
    return type == value.type or (isinstance(type, Character) and isinstance(value.type, Character))


def call_procedure(context: Context, callee: Callee, actuals: Sequence[Actual]) -> Value | None:
    """A function's result; a subroutine's call is emitted."""
    releases: list[Statement] = []
    if not _is_pure_function(callee.interface):
        context.impure_calls += 1
        actuals = [_detached(context, actual, actuals, releases) for actual in actuals]
    result = _call(context, callee, actuals)
    if result and releases:
        result = copy_of(context, Designated(result)).value
    context.emit(*releases)
    return result


def _is_pure_function(interface: Scope | None) -> bool:
    if not interface or not interface.header.result:
        return False
    return "pure" in interface.header.prefixes or (_is_elemental(interface) and not _is_impure(interface))


def _is_impure(procedure: Scope) -> bool:
    return "impure" in procedure.header.prefixes


def _detached(
    context: Context, actual: Actual, others: Sequence[Actual], releases: list[Statement]
) -> Actual:
    """`(x)` or `transpose(x)` keeps its value while the callee changes `x`."""
    found, value = actual.argument, actual.argument.value
    if actual.is_variable or not lies_in_variable(context, value):
        return actual
    if not isinstance(value, ArrayValue | Characters) and not isinstance(value.type, Record | Character):
        return actual  # a number is copied as it is passed
    own, variables = first_place(context, value), (each.argument.value for each in others if each.is_variable)
    sharing = [each for each in variables if may_share_storage(context, own, first_place(context, each))]
    try:
        with context.collect() as copying:
            copy = separate_copy(context, found, releases) if sharing else copy_of(context, found)
    except FindingError:  # components that we cannot copy matter only if the callee gets the original too
        for other in sharing:
            is_same = compare("==", *(convert(data_address(each), Pointer(VOID)) for each in (value, other)))
            refuse_if(context, is_same, "copying an object with such components")
        return replace(actual, argument=copy_of(context, found))
    context.emit(*copying)
    return replace(actual, argument=copy)


def _call(context: Context, callee: Callee, actuals: Sequence[Actual]) -> Value | None:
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
        return replace(actual, argument=replace(actual.argument, value=value, place=None))

    return list(map(guarded, actuals))


def _call_elemental(context: Context, callee: Callee, actuals: Sequence[Actual]) -> Value | None:
    def call_on(*scalars: Scalar) -> Value | None:
        each = [
            replace(actual, argument=replace(actual.argument, value=scalar, place=None))
            if scalar is not actual.argument.value
            else actual
            for actual, scalar in zip(actuals, scalars, strict=True)
        ]
        return _call(context, callee, each)

    def result_on(*scalars: Scalar) -> Scalar:
        result = call_on(*scalars)
        assert result and not isinstance(result, ArrayValue)
        return result

    interface = callee.interface
    assert interface
    values = [_held_argument(context, actual) for actual in actuals]
    if interface.header.result:
        results = elementwise(context, result_on, values, holds_scalars=False)
        assert isinstance(results, ArrayValue)
        # A polymorphic scalar cannot be copied, and storing the results may change it.
        is_shared = any(each.argument.is_polymorphic and not rank_of(each.argument.value) for each in actuals)
        is_lazy = context.is_masked or not (_is_impure(interface) or is_shared)
        return results if is_lazy else context.snapshot(results, concurrent=False)
    values = _read_first(context, interface, actuals, values)
    extents = next(value.extents for value in values if isinstance(value, ArrayValue))
    with context.each(extents, concurrent=not _is_impure(interface)) as position:
        call_on(*(element_of(value, position) for value in values))
    return None


def _held_argument(context: Context, actual: Actual) -> Value:
    value = actual.argument.value
    if isinstance(value, ArrayValue | Characters) or not actual.argument.is_polymorphic:
        return held(context, value)
    return Dereference(context.once(address_of(value)), implicit=True)


def _read_first(
    context: Context, interface: Scope, actuals: Sequence[Actual], values: list[Value]
) -> list[Value]:
    """Copies the inputs of an elemental subroutine that its calls for earlier elements could change."""
    matched = zip(dummies_of(interface), match_dummies(dummies_of(interface), actuals) or (), strict=True)
    written = [actual for dummy, actual in matched if actual and not dummy.has("intent(in)", "value")]
    outputs = [each.argument.value for each in written if isinstance(each.argument.value, ArrayValue)]

    def is_changed(array: ArrayValue) -> bool:
        with context.collect(), context.each(array.extents) as position:
            places = [output.at(position) for output in outputs]
            with context.collect() as preparation:
                reads = (array.at(position), *preparation)
            indices = [index.variable for index in position]
            return any(may_overlap(context, place, reads, indices) for place in places)

    return [
        copy_of(context, actual.argument).value
        if isinstance(value, ArrayValue) and all(actual is not each for each in written) and is_changed(value)
        else value
        for actual, value in zip(actuals, values, strict=True)
    ]


def _call_checked(
    context: Context, callee: Callee, interface: Scope, matched: list[Actual | None]
) -> Value | None:
    file, result = context.file, result_of(interface)
    if result and element_type(file, result) == ANY_LENGTH:
        raise context.unsupported(f"the function `{callee.name}`, whose result has no constant length,")
    arguments = ArgumentList(context)
    array = None
    if result and returns_in_place(file, result):
        matched = [actual and _evaluated(context, actual) for actual in matched]
        array = _result_array(context, result, matched)
        arguments.passed.append(array.address)
    for dummy, actual in zip(dummies_of(interface), matched, strict=True):
        arguments.add(dummy, actual)
    for symbol in file.routines.host_variables(interface):
        _share_with_internal(arguments, symbol)
    returned = _finish(
        context, callee, arguments, storage_type(file, result) if result and not array else VOID
    )
    if returned and result and result.is_indirect:
        return _indirect_result(context, result, returned)
    return array or returned


def returns_in_place(file: FileState, result: Symbol) -> bool:
    """An array result is stored through a first argument, in memory that the caller provides."""
    return isinstance(storage_type(file, result), Array | Descriptor) and not result.is_indirect


def _evaluated(context: Context, actual: Actual) -> Actual:
    value = actual.argument.value
    if actual.is_variable or isinstance(value, ArrayValue | Characters):
        return actual
    return replace(actual, argument=replace(actual.argument, value=context.called_once(value)))


def _result_array(context: Context, result: Symbol, matched: list[Actual | None]) -> ArrayValue:
    """Works out the result's shape from its declaration, with the actuals standing for the dummies."""
    outer, context.bindings = context.bindings, dict(context.bindings)
    pairs = zip(dummies_of(result.scope), matched, strict=True)
    unbound = {dummy.name: (dummy, actual.argument.value) for dummy, actual in pairs if actual}

    def bind_those_in(symbol: Symbol) -> None:
        for name in sorted({each.root for each in references_in((symbol.shape, symbol.length, symbol.type))}):
            if name in unbound:
                dummy, value = unbound.pop(name)
                bind_those_in(dummy)
                context.bindings[dummy] = _as_declared(context, dummy, value)

    try:
        with context.within(result.scope):
            bind_those_in(result)
            extents = [context.once(extent) for extent in declared_shape(context, result)[1]]
    finally:
        outer.update(
            {symbol: place for symbol, place in context.bindings.items() if symbol.scope is not result.scope}
        )
        context.bindings = outer
    variables = (
        dummy
        for dummy, actual in zip(dummies_of(result.scope), matched, strict=True)
        if actual and actual.is_variable
    )
    if not _is_pure_function(result.scope) and any(not each.has("intent(in)", "value") for each in variables):
        extents = list(as_of_now(context, tuple(extents)))
    return context.temporary_array(element_type(context.file, result), extents)


def _as_declared(context: Context, dummy: Symbol, value: Value) -> Value:
    """The actual, with the bounds or the length that the dummy gives it."""
    if dummy.is_indirect:
        return value
    if not dummy.shape:
        is_string = not isinstance(value, ArrayValue) and isinstance(value.type, Character)
        length = declared_length(context, dummy) if is_string else None
        return Characters(spelt_out(context, value).address, length) if length else value  # type: ignore[arg-type]
    lowers, extents = declared_shape(context, dummy)
    if not isinstance(value, ArrayValue):
        return replace(packed_array(data_address(value), extents), declared_lowers=lowers)
    if form_of(context.file, dummy) is Form.ASSUMED_SHAPE:
        return replace(value, whole=None, declared_lowers=lowers)
    return ArrayValue(
        value.type,
        extents,
        lambda position: value.in_order(order_of(position, extents)),
        declared_lowers=lowers,
    )


def _indirect_result(context: Context, result: Symbol, returned: Expression) -> Value:
    holder = context.temporary(result.name, returned.type, returned)
    value = value_in(holder)
    assert not isinstance(value, Characters)
    if result.has("pointer"):
        context.aliasing[holder.variable], context.pointer_results[holder.variable] = "pointer", result
        return value
    copy = copy_of(context, Designated(value)).value
    free(context, data_address(value))
    return copy


def _share_with_internal(arguments: ArgumentList, symbol: Symbol) -> None:
    context = arguments.context
    place = context.place(symbol)
    value = place if isinstance(place, ArrayValue | Characters) else value_in(place)
    found = Designated(value, symbol, place, symbol, symbol.name)
    if isinstance(value, Characters):
        arguments.hidden.append(packed_array(value.address, [value.length]).descriptor())
    elif is_retargeted_by_internals(symbol):
        type = Pointer(storage_type(context.file, symbol))
        arguments.hidden.append(arguments.holder(symbol, Actual(found, is_variable=True), type))
    else:
        arguments.hidden.append(value.descriptor() if isinstance(value, ArrayValue) else address_of(value))
    if symbol.is_polymorphic:
        arguments.add_tag(found, symbol)


def _finish(context: Context, callee: Callee, arguments: ArgumentList, type: Type) -> Expression | None:
    link_name = context.file.routines.link_name(callee.link_name)
    call = Call(link_name, (*arguments.passed, *arguments.hidden), type, callee.span, callee.name)
    call = dispatched(context, callee.choice, call) if callee.choice else call
    result: Expression | None = call
    if type == VOID:
        context.emit(Evaluate(call, context.span))
        result = None
    elif arguments.copies_back:
        result = context.temporary("result", type, call)
    for copy_back in arguments.copies_back:
        copy_back()
    return result
