"""Range-based `for`. libclang shows the loop's `*begin` and hides the rest, which is rebuilt here."""

from dataclasses import replace

from ....model.ir.expressions import (
    Aggregate,
    Assign,
    Binary,
    Constant,
    Convert,
    Expression,
    Name,
    Text,
    Unary,
    Variable,
)
from ....model.ir.statements import Declare
from ....model.ir.types import BOOL, INT, LONG, Array, Pointer, Record, VariableArray
from ....model.reports.findings import unsupported
from ....model.span import Span
from ...cfamily.conversions import decay
from ...cfamily.loops import ForLoop
from ..functions.invocation import check_not_virtual, invoke, result_of
from ..objects import lifetimes
from ..objects.construction import declare
from ..objects.copying import copy_of
from ..objects.special_members import Source
from ..objects.temporaries import extend_lifetimes, full_statements, full_value
from ..reading.libclang import Node
from . import variables
from .places import address_of, dereference, is_pure, member, temporary
from .scope import Scope
from .sequencing import is_fixed


def range_loop(scope: Scope, node: Node, loop: ForLoop) -> ForLoop:
    """Fills in the loop's header, and starts its body with the declaration of its variable."""
    declaration, range_node = node.children[-3:-1]
    span, iterator = loop.span, _hidden_iterator(declaration)
    kept, address = extend_lifetimes(scope, _address_of_range(scope, range_node), span)
    loop, address = _taken_once(replace(loop, initial=kept), address)
    loop = replace(loop, initial=full_statements(scope, loop.initial, span))
    range = dereference(address, span, implicit=True)
    if isinstance(range.type, Array | VariableArray):
        return _counted(scope, loop, declaration, decay(range), lifetimes.extent_of(range))
    first, last = _ends(scope, iterator, range, range_node)
    if is_pure((first, last)) and (start := _address(first, span)) and (end := _address(last, span)):
        loop, count = _taken_once(loop, Binary("-", end, start, LONG))
        loop, start = _taken_once(loop, start)
        return _counted(scope, loop, declaration, start, count)
    return _iterated(scope, loop, declaration, iterator, (first, last))


def _address_of_range(scope: Scope, node: Node) -> Expression:
    value = scope.expression(node)
    return (
        Convert(value, Pointer(scope.type(node.type, node))) if isinstance(value, Text) else address_of(value)
    )


def _taken_once(loop: ForLoop, value: Expression) -> tuple[ForLoop, Expression]:
    """The body may change what the range is worked out from, unless its iterations are independent."""
    if is_fixed(value) or (is_pure(value) and loop.is_shared_out):
        return loop, value
    variable = temporary(value.type, loop.span)
    return replace(loop, initial=(*loop.initial, Declare(variable, value, loop.span))), Name(variable)


def _hidden_iterator(declaration: Node) -> Node:
    names = (node.referenced for node in declaration.walk() if node.kind == "DeclRefExpr")
    return next(name for name in names if name and name.name.startswith("__begin"))


def _ends(scope: Scope, iterator: Node, range: Expression, written: Node) -> tuple[Expression, Expression]:
    span = scope.span(written)
    calls = (node.referenced for node in iterator.walk() if node.kind == "CallExpr")
    begin = next((function for function in calls if function and function.name == "begin"), None)
    if begin is None or begin.parent is None:
        raise unsupported("this kind of range in device code", span)
    if not begin.takes_this:
        return _free_ends(scope, begin, range, written)
    ends = _members_named(scope, written.type.declaration, "end") or _members_named(
        scope, begin.parent, "end"
    )
    end = max(ends, key=lambda each: each.is_const_method == written.type.is_const, default=None)
    if end is None:
        raise unsupported("a range without a member `end` in device code", span)
    for function in (begin, end):
        check_not_virtual(function, written, span)
    return invoke(scope, begin, range, [], span), invoke(scope, end, range, [], span)


def _members_named(scope: Scope, record: Node, name: str) -> list[Node]:
    """A class's own hide those of its bases."""
    classes = scope.program.classes
    own = [each for each in classes.methods(record) if each.name == name and not each.arguments]
    bases = (base.record for base in classes.bases(record) if base.record)
    return own or [each for base in bases for each in _members_named(scope, base, name)]


def _free_ends(scope: Scope, begin: Node, range: Expression, written: Node) -> tuple[Expression, Expression]:
    """`begin(range)` and the `end` that takes the same reference."""
    span, taken = scope.span(written), [each.type.spelling for each in begin.arguments]
    ends = (each for each in scope.program.free_functions(written.type.declaration) if each.name == "end")
    end = next((each for each in ends if [one.type.spelling for one in each.arguments] == taken), None)
    if end is None or len(taken) != 1 or not begin.arguments[0].type.is_reference:
        raise unsupported("this kind of range in device code", span)
    return invoke(scope, begin, None, [range], span), invoke(scope, end, None, [range], span)


def _address(iterator: Expression, span: Span) -> Expression | None:
    """The pointer within an iterator over adjacent elements."""
    type = iterator.type
    if isinstance(type, Record) and type.name.startswith("__gnu_cxx::__normal_iterator<"):
        return member(iterator, type.fields[0], span)
    return iterator if isinstance(type, Pointer) else None


def _counted(
    scope: Scope, loop: ForLoop, declaration: Node, elements: Expression, count: Expression
) -> ForLoop:
    index = Variable(
        f"{declaration.name}_index" if declaration.name.isidentifier() else "index",
        LONG,
        loop.span,
        artificial=True,
    )
    iterator, address = _hidden_iterator(declaration), Binary("+", elements, Name(index), elements.type)
    is_wrapped = iterator.type.kind == "Record"
    scope.variables[iterator.canonical] = (
        Aggregate((address,), scope.type(iterator.type, declaration)) if is_wrapped else address
    )
    return replace(
        loop,
        initial=(*loop.initial, Declare(index, Constant(0, LONG), loop.span)),
        condition=Binary("<", Name(index), count, INT),
        step=Assign(Name(index), Constant(1, INT), "+"),
        body=variables.lower_declaration(scope, declaration),
    )


def _iterated(
    scope: Scope, loop: ForLoop, declaration: Node, iterator: Node, ends: tuple[Expression, Expression]
) -> ForLoop:
    span = loop.span
    cursor, last = temporary(ends[0].type, span), temporary(ends[1].type, span)
    scope.variables[iterator.canonical] = Name(cursor)
    if isinstance(cursor.type, Pointer):
        test: Expression = Binary("!=", Name(cursor), Name(last), INT)
        step: Expression = Assign(Name(cursor), Constant(1, INT), "+")
    else:
        operands = [Name(cursor), Name(last)]
        test = _operator(scope, iterator, "!=", operands, span) or Unary(
            "!", _required(_operator(scope, iterator, "==", operands, span), span), BOOL
        )
        step = _required(_operator(scope, iterator, "++", operands[:1], span), span)
    initial = loop.initial
    for variable, value in zip((cursor, last), ends, strict=True):
        initial += full_statements(scope, declare(scope, variable, value, span), span)
    test, step = full_value(scope, test, span), full_value(scope, step, span)
    return replace(
        loop, initial=initial, condition=test, step=step, body=variables.lower_declaration(scope, declaration)
    )


def _operator(
    scope: Scope, iterator: Node, symbol: str, operands: list[Name], span: Span
) -> Expression | None:
    record = iterator.type.declaration
    methods = sorted(scope.program.classes.methods(record), key=lambda each: each.is_const_method)
    functions = (*methods, *scope.program.free_functions(record))
    for function in (each for each in functions if each.name == f"operator{symbol}"):
        object, given = (operands[0], operands[1:]) if function.takes_this else (None, operands)
        types = [each.type for each in function.arguments]
        if [scope.types.lower(type.referent) for type in types] == [each.type for each in given]:
            pairs = zip(types, given, strict=True)
            values = [
                each if type.is_reference else copy_of(scope, each, span, Source.MUTABLE)
                for type, each in pairs
            ]
            value = invoke(scope, function, object, values, span)
            return value if result_of(function).is_reference else lifetimes.new_object(scope, value, span)
    return None


def _required(operation: Expression | None, span: Span) -> Expression:
    if operation is None:
        raise unsupported("this kind of iterator in device code", span, "loop over an index instead")
    return operation
