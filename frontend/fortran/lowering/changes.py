"""Whether a procedure's statements may change one of its variables, judged by their text."""

from collections.abc import Iterator

from ..names.scopes import Generic, Procedure, Scope, Symbol
from ..reading.action_parser import action_of
from ..reading.actions import (
    Action,
    Assignment,
    Associations,
    Counting,
    HostOnly,
    Output,
    ProcedureCall,
    innermost,
)
from ..reading.statements import SPECIFICATIONS, Kind
from ..reading.syntax import Reference, references_in

_NOT_RUN = {*SPECIFICATIONS, Kind.DIRECTIVE, Kind.INERT, Kind.END_CONSTRUCT}


def is_never_changed(symbol: Symbol) -> bool:
    """Whether a saved local is only a table: it has a value, and no statement could give it another."""
    has_other_names = symbol.common is not None or symbol.has("target", "equivalence")
    if has_other_names or symbol.is_indirect or not (symbol.initial or symbol.has("data")):
        return False
    return not _may_change(symbol, set())


def is_in_sight(procedure: Scope) -> bool:
    """Whether we have its statements, as opposed to an interface or a module's summary."""
    return any(each.kind not in _NOT_RUN for each in procedure.statements)


def _may_change(symbol: Symbol, seen: set[Symbol]) -> bool:
    if symbol in seen or symbol.has("intent(in)", "value"):
        return False
    seen.add(symbol)
    unit = symbol.scope.unit
    statements = (each for user in (unit, *unit.contained) for each in user.statements)
    actions = (
        action_of(each) for each in statements if each.kind not in _NOT_RUN and symbol.name in each.names()
    )
    return symbol.has("intent(out)", "intent(inout)") or any(
        _stores(symbol, innermost(action))
        or any(_may_change(each, seen) for each in _dummies_given(symbol, action))
        for action in actions
    )


def _stores(symbol: Symbol, action: Action) -> bool:
    match action:
        case Assignment(Reference() as target) | Counting(target) | Output({"unit": Reference() as target}):
            return target.root == symbol.name
        case ProcedureCall(call) if call.root == "mvbits":
            return any(each.root == symbol.name for each in references_in(call.arguments[3:4]))
        case ProcedureCall(call):  # of one of its bindings
            return call.root == symbol.name
    return isinstance(action, Associations | HostOnly)


def _dummies_given(symbol: Symbol, action: Action) -> Iterator[Symbol]:
    for call in references_in(action):
        for callee in _procedures(symbol.scope, call.root) if len(call.parts) == 1 else ():
            for argument, in_order in zip(call.arguments, callee.header.dummies, strict=False):
                dummy = callee.declared.symbols.get(argument.keyword or in_order)
                if dummy and isinstance(argument.value, Reference) and argument.value.root == symbol.name:
                    yield dummy


def _procedures(scope: Scope, name: str) -> Iterator[Scope]:
    generics = (each for each in scope.visible(name) if isinstance(each, Generic))
    specifics = (each.scope.find(specific, Procedure) for each in generics for specific in each.specifics)
    return (each.scope for each in (scope.find(name, Procedure), *specifics) if each)
