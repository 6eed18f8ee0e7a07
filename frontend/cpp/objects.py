"""Making objects: initializer lists and constructors."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence

from ...model.expressions import (
    Aggregate,
    Compound,
    Constant,
    Element,
    Expression,
    Intrinsic,
    Name,
    Text,
)
from ...model.findings import unsupported
from ...model.span import Span
from ...model.statements import Body, Declare, Evaluate
from ...model.types import (
    CHAR,
    VOID,
    Array,
    Complex,
    Pointer,
    Record,
    Type,
    innermost,
)
from . import lifetimes
from .inlining import inline_constructor
from .invocation import argument_values, bound_arguments, invoke
from .libclang import CppType, Node
from .places import NOTHING, coerce, is_pure, member, store, temporary
from .scope import Scope


def zero(type: Type) -> Expression:
    if isinstance(type, Array | Record):
        return Aggregate((), type)
    return NOTHING if type == VOID else Constant(0j if isinstance(type, Complex) else 0, type)


def initial_value(scope: Scope, node: Node, declared: CppType, type: Type) -> Expression:
    """The value that an initializer gives to something of a declared type."""
    if node.kind == "InitListExpr" and not declared.is_reference:
        return from_list(scope, node, type)
    value = scope.expression(node)
    if isinstance(value, Text) and isinstance(type, Array):
        characters = value.value[: type.dimensions[0].extent]
        return Aggregate(tuple(coerce(Constant(each, CHAR), type.element) for each in characters), type)
    return scope.bind(value, declared, type)


def _made(
    type: Type, initial: Expression | None, span: Span, steps: Callable[[Expression], Body]
) -> Expression:
    """A value that statements must finish; `store` and `declare` move them to where it belongs."""
    made = temporary(type, span)
    body = steps(Name(made, span))
    return initial if initial and not body else Compound((Declare(made, initial, span), *body), Name(made))


def from_list(scope: Scope, node: Node, type: Type) -> Expression:
    """libclang shows a list as written, so omitted braces and members are worked out here."""
    items, span = deque(node.operands), scope.span(node)
    if isinstance(type, Complex) and len(items) == 2:
        parts = tuple(coerce(scope.expression(item), type.part) for item in items)
        return Intrinsic("c_complex", parts, type, span)
    if len(items) == 1 and (_is_whole(scope, items[0], type) or not isinstance(type, Array | Record)):
        return initial_value(scope, items[0], items[0].type, type)
    return _aggregate(scope, items, type, span) if isinstance(type, Array | Record) else zero(type)


def _is_whole(scope: Scope, item: Node, type: Type) -> bool:
    if item.bare.kind == "StringLiteral":
        return isinstance(type, Array) and not isinstance(type.element, Array | Record | Pointer)
    return item.kind != "InitListExpr" and isinstance(type, Record) and scope.types.lower(item.type) is type


def _designator(item: Node) -> Node | None:
    is_designated = item.kind == "UnexposedExpr" and item.children and item.children[0].kind == "MemberRef"
    return item.children[0].referenced if is_designated else None


def _next_value(scope: Scope, items: deque[Node], type: Type, field: Node | None, span: Span) -> Expression:
    item = items[0]
    if _designator(item):
        item = item.operands[-1]
    elif (
        isinstance(type, Array | Record) and item.kind != "InitListExpr" and not _is_whole(scope, item, type)
    ):
        return _aggregate(scope, items, type, span)
    items.popleft()
    return initial_value(scope, item, (field or item).type, type)


def _aggregate(scope: Scope, items: deque[Node], type: Array | Record, span: Span) -> Expression:
    if isinstance(type, Array):
        values: list[Expression] = []
        while items and len(values) < type.dimensions[0].extent:
            values.append(_next_value(scope, items, type.element, None, span))

        def rest(array: Expression) -> Body:
            def one(index: Expression) -> Body:
                return default_construct(scope, Element(array, (index,), span), span)

            is_full = len(values) == type.dimensions[0].extent
            return () if is_full else lifetimes.for_elements(array, span, one, len(values))

        return _made(type, Aggregate(tuple(values), type), span, rest)
    given: dict[int, Expression] = {}
    parts = list(lifetimes.subobjects(scope, Name(temporary(type, span)), span))
    for position, (part, field) in enumerate(parts):
        if items and _designator(items[0]) in (None, field) and not (type.is_union and given):
            given[position] = _next_value(scope, items, part.type, field, span)
    is_prefix = list(given) == list(range(len(given))) and all(field for _, field in parts)
    initial = Aggregate(tuple(given.values()) if is_prefix else (), type)
    return _made(
        type, initial, span, lambda object: construct_members(scope, object, given, span, stored=is_prefix)
    )


def construct_members(
    scope: Scope, object: Expression, given: Mapping[int, Expression], span: Span, *, stored: bool = False
) -> Body:
    """Initializes the subobjects in order. `given` has values by position, which may be `stored` already."""
    assert isinstance(object.type, Record)
    body: Body = ()
    for position, (part, field) in enumerate(lifetimes.subobjects(scope, object, span)):
        if position in given:
            body += () if stored else _store_part(part, given[position], span, is_base=field is None)
        elif field and field.bit_width and any(word in ("=", "{") for word, _ in field.tokens):
            raise unsupported(f"the default value of the bit-field `{field.name}` in device code", span)
        elif field and (initializer := field.initializer) and not (object.type.is_union and given):
            with scope.within(object):
                body += store(part, initial_value(scope, initializer, field.type, part.type), span)
        elif not object.type.is_union:
            body += default_construct(scope, part, span)
    return body


def _store_part(part: Expression, value: Expression, span: Span, *, is_base: bool) -> Body:
    """A base is stored field by field, since an empty one shares its place with other data."""
    if not is_base or not isinstance(part.type, Record):
        return store(part, value, span)
    if isinstance(value, Compound) and isinstance(first := value.body[0], Declare) and first.initial is None:
        return store(part, value, span)
    if isinstance(value, Aggregate) and len(value.values) == len(part.type.fields):
        pairs = zip(part.type.fields, value.values, strict=True)
        return tuple(step for field, each in pairs for step in store(member(part, field, span), each, span))
    if not part.type.fields:
        return () if is_pure(value) else (Evaluate(value, span),)
    return store(part, value, span)


def default_construct(scope: Scope, object: Expression, span: Span) -> Body:
    """Empty if the object's default constructor has nothing to do."""
    record = innermost(object.type)
    if not isinstance(record, Record) or scope.types.declaration_of(record).type.is_pod:
        return ()
    if object.type is not record:
        return lifetimes.for_elements(
            object, span, lambda index: default_construct(scope, Element(object, (index,), span), span)
        )
    if constructor := lifetimes.user_provided(scope, record, lambda method: method.is_default_constructor):
        values = argument_values(scope, constructor, [], span)
        return lifetimes.call_statement(invoke(scope, constructor, object, values, span), span)
    return construct_members(scope, object, {}, span)


def fill(scope: Scope, array: Expression, initializer: Node) -> Body:
    """Initializes a variable-length array, which can only be zeroed or constructed by default."""
    span = scope.span(initializer)
    if initializer.kind != "InitListExpr":
        return default_construct(scope, array, span)
    raise unsupported("an initializer for a variable-length array in device code", span)


def construct(scope: Scope, node: Node, constructor: Node) -> Expression:
    span, type = scope.span(node), scope.type(node.type, node)
    if not isinstance(type, Record) or (constructor.is_defaulted and constructor.is_default_constructor):
        is_zeroed = isinstance(type, Record) and _has_parentheses(node)
        return _made(
            type, zero(type) if is_zeroed else None, span, lambda it: default_construct(scope, it, span)
        )
    values = argument_values(scope, constructor, node.arguments, span)
    if constructor.is_defaulted:
        return lifetimes.copy_of(scope, values[0], span)
    bases: list[Node] = []
    if _is_inherited(constructor):
        if not (original := next(_originals(scope, constructor, node.type.declaration), None)):
            raise unsupported(f"this inherited constructor of `{type.name}` in device code", span)
        constructor, bases = original
    lifetimes.refuse_temporaries(scope, constructor, None, values, span)
    callee = scope.callee(constructor, span)
    routine = callee.routine if callee.may_inline and constructor.parent == node.type.declaration else None
    if routine and (value := inline_constructor(routine, bound_arguments(scope, constructor, values))):
        return value

    def steps(object: Expression) -> Body:
        call = lifetimes.call_statement(invoke(scope, constructor, object, values, span), span)
        return call + _construct_around(scope, object, bases, span)

    return _made(type, None, span, steps)


def _is_inherited(constructor: Node) -> bool:
    """Whether `using Base::Base` made it. libclang shows none of what such a one does."""
    body = (constructor.definition or constructor).body
    return body is not None and next(body.tokens, ("{", 0))[0] != "{"


def _originals(scope: Scope, inherited: Node, record: Node) -> Iterator[tuple[Node, list[Node]]]:
    """The constructor that an inherited one is named after, with the bases that lead to it."""

    def signature(constructor: Node) -> list[str]:
        return [constructor.name.partition("<")[0], *(each.type.spelling for each in constructor.arguments)]

    for base in filter(None, (each.record for each in scope.program.classes.bases(record))):
        for method in scope.program.classes.methods(base):
            is_alike = method.kind == "CXXConstructor" and signature(method) == signature(inherited)
            if is_alike and not _is_inherited(method):
                yield method, [base]
        yield from ((method, [base, *rest]) for method, rest in _originals(scope, inherited, base))


def _construct_around(scope: Scope, object: Expression, bases: Sequence[Node], span: Span) -> Body:
    """Initializes all but the last of these nested bases."""
    if not bases:
        return ()
    base = scope.as_base(object, scope.types.record(bases[0]), span)
    parts = enumerate(lifetimes.subobjects(scope, object, span))
    done = {position: NOTHING for position, (part, field) in parts if not field and part.type is base.type}
    inner = _construct_around(scope, base, bases[1:], span)
    return inner + construct_members(scope, object, done, span, stored=True)


def _has_parentheses(node: Node) -> bool:
    """`T()` and `T{}` zero what a plain `T x;` leaves unwritten."""
    return any(word in ("(", "{") for word, _ in node.tokens)
