"""Braced lists. libclang shows one as written, so omitted braces and conversions are worked out here."""

from collections import deque
from itertools import takewhile

from ....model.ir.expressions import Aggregate, Constant, Element, Expression, Intrinsic, Name
from ....model.ir.statements import Body
from ....model.ir.types import LONG, Array, Complex, Pointer, Record, Type
from ....model.reports.findings import unsupported
from ....model.span import Span
from ...cfamily.conversions import decay
from ..functions.invocation import check_not_virtual, invoke, result_of
from ..lowering.casts import pointer_to_base
from ..lowering.places import coerce, is_lvalue, temporary, whole_object
from ..lowering.scope import Scope
from ..reading.classes import has_constructors
from ..reading.libclang import Node
from . import lifetimes
from .construction import construction, constructs, store, without_steps
from .copying import copy_of, source_of
from .initialization import default_construct, initial_value, lies_in, record_of, zero
from .special_members import Source

_NAME_THE_TYPE = "write the name of its type before it"


def from_list(scope: Scope, node: Node, type: Type) -> Expression:
    items, span = deque(node.operands), scope.span(node)
    if isinstance(type, Complex) and len(items) == 2:
        parts = tuple(coerce(scope.expression(item), type.part) for item in items)
        return Intrinsic("c_complex", parts, type, span)
    if not isinstance(type, Array | Record):
        return next_value(scope, items, type, span) if items else zero(type)
    if len(items) == 1 and _is_whole(scope, items[0], type):
        return next_value(scope, items, type, span)
    if isinstance(type, Record) and has_constructors(scope.types.declaration_of(type)):
        if items:
            raise unsupported(f"in device code, making a `{type.name}` from this list", span, _NAME_THE_TYPE)
        value = construction(type, zero(type), span, lambda object: default_construct(scope, object, span))
    else:
        value = _aggregate(scope, items, type, span)
    return lifetimes.new_object(scope, value, span)


def next_value(
    scope: Scope, items: deque[Node], type: Type, span: Span, field: Node | None = None
) -> Expression:
    """Takes the items that initialize one element or member."""
    item = items[0]
    if (named := _designator(item)) and named != field and isinstance(type, Record):
        return _aggregate(scope, items, type, span)
    if item.kind == "UnexposedExpr" and item.type.kind == "Void":
        if named is None or len(item.children) > 2:
            raise unsupported("in device code, this designator", scope.span(item))
        item = item.operands[-1]
    if field and field.type.is_reference:
        value: Expression | None = initial_value(scope, item, field.type, type)
    else:
        value = _converted(scope, item, type)
    if value is not None:
        items.popleft()
        return value
    assert isinstance(type, Array | Record)
    if named or (isinstance(type, Record) and has_constructors(scope.types.declaration_of(type))):
        raise unsupported("in device code, this item of a list", scope.span(item), _NAME_THE_TYPE)
    return _aggregate(scope, items, type, span)


def _converted(scope: Scope, item: Node, type: Type) -> Expression | None:
    """None if the item is only the first for an aggregate whose braces are left out."""
    span, hidden = scope.span(item), scope.program.implicit_calls
    record = scope.types.declaration_of(type) if isinstance(type, Record) else None
    is_whole = _is_whole(scope, item, type)
    if is_whole and isinstance(type, Array):
        return initial_value(scope, item, item.type, type)
    object = scope.expression(item) if is_whole else None
    if object and object.type is type and not is_lvalue(object) and whole_object(object) is object:
        return object
    if record and has_constructors(record) and (call := hidden.constructor(item, record)):
        return scope.expression(call)
    if item.kind == "InitListExpr":
        return from_list(scope, item, type)
    if item.type.kind == "Record" and not is_whole and (function := hidden.conversion(item)):
        check_not_virtual(function, item, span)
        value = invoke(scope, function, scope.expression(item), [], span)
        if not result_of(function).is_reference:
            value = lifetimes.new_object(scope, value, span)
        if not isinstance(type, Array | Record):
            return coerce(value, type)
        if value.type == type:
            result = result_of(function)
            return copy_of(scope, value, span, Source.of(result)) if result.is_reference else value
    if isinstance(type, Record) and object:
        return copy_of(scope, scope.as_base(object, type, span), span, source_of(item))
    if isinstance(type, Array | Record):
        return None
    if item.type.kind == "Record":
        raise unsupported("in device code, this item of a list", span, "convert it with a cast")
    value = decay(scope.expression(item))
    return pointer_to_base(scope, value, type, span) if isinstance(type, Pointer) else coerce(value, type)


def _is_whole(scope: Scope, item: Node, type: Type) -> bool:
    """Whether the item is a string for an array, or an object of the class or of one derived from it."""
    if item.bare.kind == "StringLiteral":
        return isinstance(type, Array) and not isinstance(type.element, Array | Record | Pointer)
    if item.kind == "InitListExpr" or item.type.kind != "Record" or not isinstance(type, Record):
        return False
    return (
        scope.program.classes.offset_of(scope.types.declaration_of(type), item.type.declaration) is not None
    )


def _designator(item: Node) -> Node | None:
    is_designated = item.kind == "UnexposedExpr" and item.children and item.children[0].kind == "MemberRef"
    return item.children[0].referenced if is_designated else None


def _designates(item: Node, field: Node | None) -> bool:
    """An item without a designator is for the next member. One may name a member of an anonymous union."""
    named = _designator(item)
    is_holder = field is not None and field.type.declaration.is_anonymous_record
    return named in (None, field) or bool(named and field and is_holder and lies_in(named, field))


def _aggregate(scope: Scope, items: deque[Node], type: Array | Record, span: Span) -> Expression:
    if isinstance(type, Array):
        return _array(scope, items, type, span)
    given: dict[int, Expression] = {}
    parts = list(lifetimes.subobjects(scope, Name(temporary(type, span)), span))
    for position, (part, field) in enumerate(parts):
        if items and _designates(items[0], field) and not (type.is_union and given):
            given[position] = next_value(scope, items, part.type, span, field)
    return record_of(scope, type, given, span)


def _array(scope: Scope, items: deque[Node], type: Array, span: Span) -> Expression:
    values: list[Expression] = []
    while items and len(values) < type.dimensions[0].extent:
        values.append(without_steps(next_value(scope, items, type.element, span)))
    plain = tuple(takewhile(lambda value: not constructs(value), values))

    def rest(array: Expression) -> Body:
        def one(index: Expression) -> Body:
            return default_construct(scope, Element(array, (index,), span), span)

        body: Body = ()
        for index in range(len(plain), len(values)):
            body += store(scope, Element(array, (Constant(index, LONG),), span), values[index], span)
        is_full = len(values) == type.dimensions[0].extent
        return body if is_full else body + lifetimes.for_elements(array, span, one, len(values))

    return construction(type, Aggregate(plain, type), span, rest)
