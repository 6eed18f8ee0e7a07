"""Making objects: from constructors, and member by member."""

from collections.abc import Iterator, Mapping, Sequence

from ....model.ir.expressions import Aggregate, Compound, Constant, Element, Expression, Name, Text
from ....model.ir.statements import Body, Declare
from ....model.ir.types import CHAR, VOID, Array, Complex, Record, Type, innermost
from ....model.reports.findings import unsupported
from ....model.span import Span
from ..functions.inlining import inline_constructor
from ..functions.invocation import argument_values, bound_arguments, invoke
from ..lowering.places import NOTHING, coerce, is_pure, member, temporary
from ..lowering.references import referent
from ..lowering.scope import Scope
from ..lowering.sequencing import Order
from ..reading.classes import takes_only_lists
from ..reading.libclang import CppType, Node
from . import lifetimes
from .construction import construction, constructs, evaluated, store, without_steps
from .copying import copy_of
from .special_members import Source, user_provided
from .temporaries import full_statements


def zero(type: Type) -> Expression:
    if isinstance(type, Array | Record):
        return Aggregate((), type)
    return NOTHING if type == VOID else Constant(0j if isinstance(type, Complex) else 0, type)


def initial_value(scope: Scope, node: Node, declared: CppType, type: Type) -> Expression:
    """The value that an initializer gives to something of a declared type."""
    value = referent(scope, node, declared)
    if isinstance(value, Text) and isinstance(type, Array):
        characters = value.value[: type.dimensions[0].extent]
        return Aggregate(tuple(coerce(Constant(each, CHAR), type.element) for each in characters), type)
    return scope.bind(value, declared, type)


def lies_in(field: Node, holder: Node) -> bool:
    """Whether a member belongs to the anonymous union or struct that `holder` is."""
    owner = field.parent
    while owner is not None and owner.is_anonymous_record and owner != holder.type.declaration:
        owner = owner.parent
    return owner == holder.type.declaration


def record_of(scope: Scope, type: Record, given: Mapping[int, Expression], span: Span) -> Expression:
    """An aggregate or a closure. `given` has values for its subobjects, by position."""
    given = {position: without_steps(value) for position, value in given.items()}
    parts = [part for part, _ in lifetimes.subobjects(scope, Name(temporary(type, span)), span)]
    is_plain = (
        list(given) == list(range(len(given)))
        and [getattr(part, "field", None) for part in parts] == list(type.fields)
        and not any(map(constructs, given.values()))
        # Bit-fields are stored in no fixed order.
        and (is_pure(tuple(given.values())) or not any(field.bit_width for field in type.fields))
    )
    initial = Aggregate(tuple(given.values()) if is_plain else (), type)
    return construction(
        type, initial, span, lambda object: construct_members(scope, object, given, span, stored=is_plain)
    )


def construct_members(
    scope: Scope,
    object: Expression,
    given: Mapping[int, Expression],
    span: Span,
    *,
    stored: bool = False,
    by_constructor: bool = False,
) -> Body:
    """Initializes the subobjects in order. `given` has values by position, which may be `stored` already.

    In a constructor, each initializer is a full expression.
    """
    assert isinstance(object.type, Record)
    body: Body = ()
    for position, (part, field) in enumerate(lifetimes.subobjects(scope, object, span)):
        steps: Body = ()
        if position in given:
            steps = () if stored else _store_part(scope, part, given[position], span, is_base=field is None)
        elif field and field.bit_width and any(word in ("=", "{") for word, _ in field.tokens):
            raise unsupported(f"the default value of the bit-field `{field.name}` in device code", span)
        elif field and (initializer := field.initializer) and not (object.type.is_union and given):
            with scope.within(object):
                steps = store(scope, part, initial_value(scope, initializer, field.type, part.type), span)
        elif not object.type.is_union:
            steps = default_construct(scope, part, span)
        body += full_statements(scope, steps, span) if by_constructor else steps
    return body


def _store_part(scope: Scope, part: Expression, value: Expression, span: Span, *, is_base: bool) -> Body:
    """A base is stored field by field, which lets the constructor be inlined in its turn."""
    value, fields = without_steps(value), getattr(part.type, "fields", ())
    if not is_base or not isinstance(value, Aggregate) or len(value.values) != len(fields):
        return store(scope, part, value, span)
    pairs = zip(fields, value.values, strict=True)
    return tuple(
        step for field, each in pairs for step in store(scope, member(part, field, span), each, span)
    )


def default_construct(scope: Scope, object: Expression, span: Span) -> Body:
    """Empty if the object's default constructor has nothing to do."""
    record = innermost(object.type)
    if not isinstance(record, Record) or scope.types.declaration_of(record).type.is_pod:
        return ()
    if object.type is not record:
        return lifetimes.for_elements(
            object, span, lambda index: default_construct(scope, Element(object, (index,), span), span)
        )
    if constructor := user_provided(scope, record, lambda method: method.is_default_constructor, span):
        call = invoke(scope, constructor, object, argument_values(scope, constructor, [], span), span)
        return full_statements(scope, evaluated(call, span), span)
    if takes_only_lists(scope.types.declaration_of(record)):
        raise unsupported(
            f"in device code, making a `{record.name}` from no list", span, f"write `{record.name}{{}}`"
        )
    return construct_members(scope, object, {}, span, by_constructor=True)


def default_value(scope: Scope, record: Record, span: Span) -> Expression | None:
    """None if the default constructor has nothing to do."""
    object = temporary(record, span)
    steps = default_construct(scope, Name(object), span)
    return Compound((Declare(object, None, span), *steps), Name(object)) if steps else None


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
        return construction(
            type, zero(type) if is_zeroed else None, span, lambda it: default_construct(scope, it, span)
        )
    values = argument_values(scope, constructor, node.arguments, span)
    if constructor.is_defaulted:
        return copy_of(scope, values[0], span, Source.taken_by(constructor))
    bases: list[Node] = []
    if _is_inherited(constructor):
        if not (original := next(_originals(scope, constructor, node.type.declaration), None)):
            raise unsupported(f"this inherited constructor of `{type.name}` in device code", span)
        constructor, bases = original
    callee = scope.callee(constructor, span)
    routine = callee.routine if callee.may_inline and constructor.parent == node.type.declaration else None
    if routine and (value := inline_constructor(routine, bound_arguments(scope, constructor, values))):
        return value

    def steps(object: Expression) -> Body:
        order = Order.LEFT_FIRST if _has_braces(node) else Order.OPEN
        call = evaluated(invoke(scope, constructor, object, values, span, order), span)
        return call + _construct_around(scope, object, bases, span)

    return construction(type, None, span, steps)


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
    return inner + construct_members(scope, object, done, span, stored=True, by_constructor=True)


def _has_parentheses(node: Node) -> bool:
    """`T()` and `T{}` zero what a plain `T x;` leaves unwritten."""
    return any(word in ("(", "{") for word, _ in node.tokens)


def _has_braces(node: Node) -> bool:
    arguments = [each for each in node.arguments if each.end]
    return len(arguments) > 1 and [word for word, _ in node.tokens][-1:] == ["}"]
