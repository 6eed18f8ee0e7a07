"""The copies and moves that a compiler writes, by construction or by assignment."""

from dataclasses import replace

from ....model.frozen import frozen
from ....model.ir.expressions import (
    Assign,
    Compound,
    Constant,
    Dereference,
    Element,
    Expression,
    Member,
    Name,
)
from ....model.ir.statements import Block, Body, Declare, Evaluate
from ....model.ir.types import Pointer, Record, innermost
from ....model.span import Span
from ..functions.invocation import default_arguments, invoke
from ..lowering.places import (
    address_of,
    as_place,
    copied,
    dereference,
    is_lvalue,
    is_pure,
    temporary,
    viewed_as,
)
from ..lowering.references import is_xvalue
from ..lowering.scope import Scope
from ..lowering.sequencing import Order, after, in_order
from ..reading.libclang import Node
from .construction import construction, evaluated, store
from .lifetimes import for_elements, new_object, subobjects
from .special_members import ASSIGNMENT, CONSTRUCTOR, Source, copier, forwarder, is_passed_by_address
from .temporaries import full_statements


@frozen
class Copy:
    """Its methods give None where copying the bytes does it."""

    scope: Scope
    kind: str  # of the function: a constructor or an assignment
    origin: Source
    span: Span

    def whole(self, target: Expression, source: Expression) -> Body | None:
        scope, span, record = self.scope, self.span, innermost(target.type)
        if not isinstance(record, Record):
            return None
        if target.type is not record:

            def one(index: Expression) -> Body:
                return self.whole(Element(target, (index,), span), Element(source, (index,), span)) or ()

            return for_elements(target, span, one) or None
        method, origin = copier(scope, record, self.kind, self.origin, span)
        if method is None:
            return replace(self, origin=origin).members(target, source)
        if not method.arguments[0].type.is_reference:
            source = copy_of(scope, source, span, self.origin)
        call = invoke(scope, method, target, [source, *default_arguments(scope, method, 1, span)], span)
        return full_statements(scope, evaluated(call, span), span)

    def members(self, target: Expression, source: Expression) -> Body | None:
        scope, span, record = self.scope, self.span, target.type
        assert isinstance(record, Record)
        if record.is_union or (self.kind == CONSTRUCTOR and not is_passed_by_address(scope, record)):
            return None
        pairs = zip(subobjects(scope, target, span), subobjects(scope, source, span), strict=True)
        steps = [(to, of, self._for(field).whole(to, of)) for (to, field), (of, _) in pairs]
        # An assignment leaves the pointer to the virtual functions as it is.
        keeps_table = self.kind == ASSIGNMENT and scope.program.classes.is_dynamic(self._declaration(record))
        if all(body is None for _, _, body in steps) and not keeps_table:
            return None
        bodies = (self.bytes(to, of) if body is None else body for to, of, body in steps)
        return tuple(statement for body in bodies for statement in body)

    def bytes(self, target: Expression, source: Expression) -> Body:
        if self.kind == ASSIGNMENT and (data := self.data_of(target)):
            views = (viewed_as(each, data, self.span) for each in (target, source))
            return (Evaluate(Assign(next(views), next(views)), self.span),) if data.size else ()
        return store(self.scope, target, source, self.span)

    def data_of(self, target: Expression) -> Record | None:
        """For what may be a base, the bytes that are its own, if a derived class may use the rest."""
        record = target.type
        if not isinstance(record, Record) or not _may_be_base(target):
            return None
        size = self.scope.program.classes.data_size(self._declaration(record))
        if size == record.size:
            return None
        return self.scope.types.without_padding(record, size)

    def _for(self, field: Node | None) -> "Copy":
        if field and field.type.is_const:
            return replace(self, origin=Source.CONSTANT)
        is_mutable = field and field.is_mutable and self.origin is Source.CONSTANT
        return replace(self, origin=Source.MUTABLE) if is_mutable else self

    def _declaration(self, record: Record) -> Node:
        return self.scope.types.declaration_of(record)


def _may_be_base(place: Expression) -> bool:
    match place:
        case Element(base, (index,)):  # arithmetic on a pointer to a base is undefined
            return isinstance(base.type, Pointer) and isinstance(index, Constant) and index.value == 0
    return isinstance(place, Dereference | Member)


def source_of(node: Node) -> Source:
    if is_xvalue(node):
        return Source.EXPIRING
    return Source.CONSTANT if node.type.is_const else Source.MUTABLE


def copy_of(scope: Scope, source: Expression, span: Span, origin: Source) -> Expression:
    """A new object or array, as the copy or move constructor makes it."""
    record = innermost(source.type)
    has_template = (
        isinstance(record, Record)
        and origin is Source.MUTABLE
        and forwarder(scope, record, CONSTRUCTOR, origin)
    )
    if not is_passed_by_address(scope, record) and not has_template:
        return copied(source)
    pointer = temporary(Pointer(source.type), span)
    original = dereference(Name(pointer), span, implicit=True)
    copy = Copy(scope, CONSTRUCTOR, origin, span)
    if is_pure(source) and copy.whole(original, original) is None:
        return new_object(scope, copied(source), span)

    def steps(object: Expression) -> Body:
        body = copy.whole(object, original)
        statements = store(scope, object, original, span) if body is None else body
        return (Block((Declare(pointer, address_of(source), span), *statements), span),)

    return construction(source.type, None, span, steps)


def assign(
    scope: Scope, function: Node, target: Expression, source: Expression, order: Order, span: Span
) -> Expression:
    """A call of a defaulted `operator=`."""
    copy, target = Copy(scope, ASSIGNMENT, Source.taken_by(function), span), as_place(target, span)
    to, of = temporary(Pointer(target.type), span), temporary(Pointer(source.type), span)
    places = [dereference(Name(pointer), span, implicit=True) for pointer in (to, of)]
    steps = copy.members(*places)
    if steps is None and not copy.data_of(target):
        given = address_of(source) if is_lvalue(source) else source
        ahead, (address, given) = in_order([address_of(target), given], order, span)
        if not ahead:
            return Assign(target, source)
        value = dereference(given, span, implicit=True) if is_lvalue(source) else given
        stored = Assign(dereference(address, span, implicit=True), value)
        return dereference(after(ahead, address_of(stored)), span, implicit=True)
    pointers = (Declare(to, address_of(target), span), Declare(of, address_of(source), span))
    body = copy.bytes(*places) if steps is None else steps
    ordered = pointers[::-1] if order is Order.RIGHT_FIRST else pointers
    return dereference(Compound((*ordered, *body), Name(to)), span, implicit=True)
