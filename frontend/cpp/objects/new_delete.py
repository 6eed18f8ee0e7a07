"""`new` and `delete` in device code, which use the device's own heap."""

from collections import deque
from collections.abc import Iterator

from ....model.ir.expressions import Assign, Binary, Compound, Constant, Element, Expression, Intrinsic, Name
from ....model.ir.statements import Body, Declare, Evaluate, If, Statement
from ....model.ir.types import CHAR, LONG, SIZE, VOID, Pointer, alignment_of, size_of
from ....model.reports.findings import unsupported
from ....model.span import Span
from ...cfamily.conversions import convert
from ..functions.invocation import invoke
from ..lowering.places import NOTHING, dereference, temporary
from ..lowering.scope import Scope
from ..reading.classes import declared_methods
from ..reading.libclang import CLASS_TEMPLATES, CppType, Node
from . import lifetimes
from .construction import evaluated, store
from .initialization import default_construct, initial_value, zero
from .list_initialization import next_value

_HEAP_ALIGNMENT = 16
_HEADER = Constant(_HEAP_ALIGNMENT, SIZE)  # holds the length of an array whose elements must be destroyed
_USUAL_PARAMETERS = (["ULong"], ["Pointer"], ["Pointer", "ULong"])


def allocate(scope: Scope, node: Node) -> Expression:
    span, type = scope.span(node), scope.type(node.type, node)
    assert isinstance(type, Pointer)
    words, operands = [word for word, _ in node.tokens], deque(node.operands)
    placement = _placement(node, operands, span)
    place = scope.expression(placement) if placement and placement.type.kind == "Pointer" else None
    count = convert(scope.expression(operands.popleft()), LONG) if _has_count(node, operands) else None
    own = _allocator(scope, node.type.pointee, "new", words, span)
    if own and (placement or count):
        raise unsupported("in device code, this form of `new` with a class's own `operator new`", span)
    if place is None and not own and alignment_of(type.target) > _HEAP_ALIGNMENT:
        raise unsupported(
            f"in device code, `new` of a type aligned to more than {_HEAP_ALIGNMENT} bytes", span
        )
    length, pointer = temporary(LONG, span), temporary(type, span)
    size = Binary("*", convert(Name(length), SIZE), Constant(size_of(type.target), SIZE), SIZE)
    place = invoke(scope, own, None, [size], span) if own else place
    body: Body = (Declare(length, count or Constant(1, LONG), span),)
    if (
        count is not None
        and place is None
        and lifetimes.destroy(scope, dereference(Name(pointer), span), span)
    ):
        block = Intrinsic("malloc", (Binary("+", size, _HEADER, SIZE),), Pointer(VOID), span)
        start = convert(Binary("+", convert(block, Pointer(CHAR)), _HEADER, Pointer(CHAR)), type)
        noted = Assign(dereference(_header_of(Name(pointer)), span, implicit=True), Name(length))
        body += (Declare(pointer, start, span), Evaluate(noted, span))
    else:
        memory = convert(place or Intrinsic("malloc", (size,), Pointer(VOID), span), type)
        body += (Declare(pointer, memory, span),)
    if count is None and operands:
        value = initial_value(scope, operands[-1], node.type.pointee, type.target)
        body += store(scope, dereference(Name(pointer), span), value, span)
    elif count is not None:
        body += tuple(_allocated_elements(scope, Name(pointer), Name(length), list(operands), span))
    return Compound(body, Name(pointer))


def _header_of(array: Expression) -> Expression:
    return convert(Binary("-", convert(array, Pointer(CHAR)), _HEADER, Pointer(CHAR)), Pointer(LONG))


def _placement(node: Node, operands: deque[Node], span: Span) -> Node | None:
    """Takes the `p` of `new (p) T` out of the operands."""
    tokens = list(node.tokens)[[word for word, _ in node.tokens].index("new") + 1 :]
    placed = [each for each in operands if tokens[0][0] == "(" and each.start == tokens[1][1]]
    if not placed:
        return None
    closing = next((word for word, offset in tokens if offset >= placed[0].end), "")
    is_standard = placed[0].type.kind == "Pointer" or "nothrow" in (word for word, _ in placed[0].tokens)
    if not is_standard or closing != ")":
        raise unsupported("this form of `new` in device code", span, "write `new T` or `new (address) T`")
    operands.remove(placed[0])
    return placed[0]


def _all_methods(scope: Scope, type: CppType) -> Iterator[Node]:
    if type.kind == "Record":
        yield from declared_methods(type.declaration)
        for base in scope.program.classes.bases(type.declaration):
            yield from _all_methods(scope, base.record.type) if base.record else ()


def _allocator(scope: Scope, type: CppType, keyword: str, words: list[str], span: Span) -> Node | None:
    """The class's own `operator new` or `operator delete`, if it has just one, of the usual form."""
    name = f"operator {keyword}"
    own = [method for method in _all_methods(scope, type) if method.name.startswith(name)]
    if words[0] == "::" or not own:
        return None
    is_usual = own[0].name == name and [each.type.kind for each in own[0].arguments] in _USUAL_PARAMETERS
    if len(own) > 1 or not is_usual or own[0].parent is None or own[0].parent.kind in CLASS_TEMPLATES:
        raise unsupported(f"in device code, this class's own `{name}`", span)
    return own[0]


def _has_count(new: Node, operands: deque[Node]) -> bool:
    before = [word for word, offset in new.tokens if operands and offset < operands[0].start]
    return before[-1:] == ["["]


def _allocated_elements(
    scope: Scope, pointer: Expression, length: Expression, initializers: list[Node], span: Span
) -> Iterator[Statement]:
    assert isinstance(pointer.type, Pointer)
    type = pointer.type.target

    def one(index: Expression) -> Body:
        place = Element(pointer, (index,), span)
        zeroed = (Evaluate(Assign(place, zero(type)), span),) if initializers else ()
        return (*zeroed, *default_construct(scope, place, span))

    items = deque(
        initializers[-1].operands if initializers and initializers[-1].kind == "InitListExpr" else []
    )
    count = 0
    while items:
        place = Element(pointer, (Constant(count, LONG),), span)
        yield from store(scope, place, next_value(scope, items, type, span), span)
        count += 1
    yield from lifetimes.repeat(Constant(count, LONG), length, span, one)


def deallocate(scope: Scope, node: Node) -> Expression:
    span, value = scope.span(node), scope.expression(node.operands[0])
    pointer = temporary(value.type, span)
    type, words = node.operands[0].type.pointee, [word for word, _ in node.tokens]
    own = _allocator(scope, type, "delete", words, span)
    if any(method.kind == "CXXDestructor" and method.is_virtual for method in _all_methods(scope, type)):
        raise unsupported("`delete` through a virtual destructor in device code", span)
    destruction = lifetimes.destroy(scope, dereference(Name(pointer), span), span)
    if own and "[" in words[:3]:
        raise unsupported("`delete[]` of objects with an allocator in device code", span)
    if destruction and "[" in words[:3]:
        steps = _delete_array(scope, Name(pointer), span)
        return Compound((Declare(pointer, value, span), If(Name(pointer), steps, (), span)), NOTHING)
    if own:
        arguments = (Name(pointer), Constant(type.size, SIZE))[: len(own.arguments)]
        destruction += evaluated(invoke(scope, own, None, arguments, span), span)
    release = Intrinsic("free", (convert(Name(pointer), Pointer(VOID)),), VOID, span)
    return Compound(
        (Declare(pointer, value, span), If(Name(pointer), destruction, (), span)), NOTHING if own else release
    )


def _delete_array(scope: Scope, array: Expression, span: Span) -> Body:
    length = dereference(_header_of(array), span, implicit=True)
    last = Binary("-", length, Constant(1, LONG), LONG)

    def one(index: Expression) -> Body:
        return lifetimes.destroy(scope, Element(array, (Binary("-", last, index, LONG),), span), span)

    release = Intrinsic("free", (convert(_header_of(array), Pointer(VOID)),), VOID, span)
    return (*lifetimes.repeat(Constant(0, LONG), length, span, one), Evaluate(release, span))
