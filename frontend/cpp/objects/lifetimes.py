"""The parts of an object, and its destruction on every way out of its scope."""

from collections.abc import Callable, Iterator

from ....model.ir.expressions import Binary, Constant, Element, Expression, Name, Variable
from ....model.ir.statements import (
    Block,
    Body,
    Declare,
    Loop,
)
from ....model.ir.types import LONG, Array, Record, VariableArray
from ....model.reports.findings import unsupported
from ....model.span import Span
from ...core.cleanups import with_cleanups
from ..functions.invocation import invoke
from ..lowering.places import member, temporary
from ..lowering.scope import Scope
from ..reading.libclang import Node
from .construction import as_construction, constructs, evaluated
from .special_members import DESTRUCTOR, is_passed_by_address, user_provided


def subobjects(scope: Scope, object: Expression, span: Span) -> Iterator[tuple[Expression, Node | None]]:
    """An object's bases, then its own fields with their declarations."""
    assert isinstance(object.type, Record)
    classes, declaration = scope.program.classes, scope.types.declaration_of(object.type)
    for base in classes.bases(declaration):
        if base.specifier.is_virtual:
            what = f"making, copying or destroying a `{object.type.name}`, which has a virtual base,"
            raise unsupported(f"in device code, {what}", span)
        if base.record:
            yield scope.as_base(object, scope.types.record(base.record), span), None
        elif classes.may_hide_nontrivial_base(declaration):
            raise unsupported(f"in device code, making, copying or destroying a `{object.type.name}`", span)
    for field in declaration.type.fields:
        if field.name or field.bit_width is None:
            yield member(object, scope.types.field(field), span), field


def extent_of(array: Expression) -> Expression:
    type = array.type
    assert isinstance(type, Array | VariableArray)
    extent = type.dimensions[0].extent if isinstance(type, Array) else type.extent
    return Name(extent) if isinstance(extent, Variable) else Constant(extent, LONG)


def for_elements(array: Expression, span: Span, step: Callable[[Expression], Body], first: int = 0) -> Body:
    """Runs the statements that `step` gives for an index over all of an array."""
    return repeat(Constant(first, LONG), extent_of(array), span, step)


def repeat(first: Expression, count: Expression, span: Span, step: Callable[[Expression], Body]) -> Body:
    index = Variable("element", LONG, span, artificial=True)
    if not (body := step(Name(index))):
        return ()
    loop = Loop(index, first, count, Constant(1, LONG), body, span, "<")
    return (Block((Declare(index, None, span), loop), span),)


def new_object(scope: Scope, value: Expression, span: Span) -> Expression:
    """Marks a value as an object of its own if it must be destroyed."""
    if constructs(value) or not is_passed_by_address(scope, value.type):
        return value
    return as_construction(value, span) if destroy(scope, Name(temporary(value.type, span)), span) else value


def destroy(scope: Scope, object: Expression, span: Span) -> Body:
    """Empty if destroying the object has no effect."""
    if not is_passed_by_address(scope, object.type):
        return ()
    if not isinstance(object.type, Record):
        last = Binary("-", extent_of(object), Constant(1, LONG), LONG)

        def one(index: Expression) -> Body:
            return destroy(scope, Element(object, (Binary("-", last, index, LONG),), span), span)

        return for_elements(object, span, one)
    if destructor := user_provided(scope, object.type, lambda method: method.kind == DESTRUCTOR, span):
        return evaluated(invoke(scope, destructor, object, [], span), span)
    return destroy_members(scope, object, span)


def destroy_members(scope: Scope, object: Expression, span: Span) -> Body:
    """Nothing knows which member of a union is in use, so none is destroyed."""
    if isinstance(object.type, Record) and object.type.is_union:
        return ()
    parts = reversed(list(subobjects(scope, object, span)))
    return tuple(statement for part, _ in parts for statement in destroy(scope, part, span))


def with_destructors(scope: Scope, statements: Body, rest: Body = ()) -> Body:
    return with_cleanups(statements, lambda object: destroy(scope, object, object.span), rest)
