"""Types as `_Generic` tells them apart: with qualifiers, and with the names that the IR's types share."""

from __future__ import annotations

from dataclasses import replace

from pycparser import c_ast

from ....model.frozen import frozen
from ....model.ir.types import Array, Integer, Record, Type
from ....model.reports.findings import FindingError, unsupported
from ...cfamily.conversions import is_arithmetic
from ..context import Context, position
from .keywords import TAGGED
from .layout import member_path
from .parsing import Syntax, is_omitted, is_string, parse_declared_type, parse_expression
from .scopes import Symbol
from .types import declared_type, is_inferred, type_name

_POINTER, _ARRAY, _FUNCTION = "*", "[]", "()"


@frozen
class ExactType:
    kind: Type | str  # a basic type or a record, or else how it is derived from `inner`
    inner: ExactType | None = None
    qualifiers: frozenset[str] = frozenset()  # an array's are its element's
    is_twin: bool = False  # `long long` rather than `long`, or plain `char`
    enumeration: int | None = None  # the token of its `enum`
    length: int = 0  # of an array, if it is known

    def qualified(self, qualifiers: frozenset[str]) -> ExactType:
        if self.kind == _ARRAY and self.inner:
            return replace(self, inner=self.inner.qualified(qualifiers))
        return replace(self, qualifiers=self.qualifiers | qualifiers)

    def unqualified(self) -> ExactType:
        if self.kind == _ARRAY and self.inner:
            return replace(self, inner=self.inner.unqualified())
        return replace(self, qualifiers=frozenset())

    def as_value(self) -> ExactType:
        if self.kind in (_ARRAY, _FUNCTION):
            return ExactType(_POINTER, self.inner if self.kind == _ARRAY else self)
        return self.unqualified()


def selected(context: Context, selection: Syntax) -> Syntax:
    """The expression that a `_Generic` chooses."""
    type = type_of(context, selection.expr).as_value()
    for each in sorted(selection.associations, key=lambda each: each.type is None):
        if each.type is None or _are_compatible(context, type, _named(context, each.type), selection):
            return each.expr
    raise _too_hard(context, selection)


def name_one_type(context: Context, first: Syntax, second: Syntax) -> bool:
    """GCC's `__builtin_types_compatible_p`."""
    one, other = (_named(context, each).unqualified() for each in (first, second))
    return _are_compatible(context, one, other, first.type)


def _too_hard(context: Context, syntax: Syntax) -> FindingError:
    return unsupported("in device code, choosing by a type like this", context.span(syntax))


def _are_compatible(context: Context, one: ExactType, other: ExactType, syntax: Syntax) -> bool:
    is_alike = (one.kind, one.qualifiers, one.is_twin) == (other.kind, other.qualifiers, other.is_twin)
    details = ({one.enumeration, other.enumeration} - {None}, {one.length, other.length} - {0})
    if not is_alike or any(len(each) > 1 for each in details):
        return False
    if one.kind == _FUNCTION:
        raise _too_hard(context, syntax)
    return not (one.inner and other.inner) or _are_compatible(context, one.inner, other.inner, syntax)


def _named(context: Context, syntax: Syntax) -> ExactType:
    match syntax:
        case c_ast.Typename():
            return _named(context, syntax.type)
        case c_ast.TypeDecl():
            return _named(context, syntax.type).qualified(frozenset(syntax.quals))
        case c_ast.PtrDecl():
            return ExactType(_POINTER, _named(context, syntax.type), frozenset(syntax.quals))
        case c_ast.ArrayDecl():
            length = _length(type_name(context.inquiry(), syntax).type)
            return ExactType(_ARRAY, _named(context, syntax.type), length=length)
        case c_ast.FuncDecl():
            return ExactType(_FUNCTION, _named(context, syntax.type))
        case c_ast.TypeOf():
            type = (_named if isinstance(syntax.expr, c_ast.Typename) else type_of)(context, syntax.expr)
            return (
                type.unqualified() if "unqual" in context.file.source.tokens.texts[position(syntax)] else type
            )
    words = " ".join(syntax.names).split()
    symbol = None if words[0] in TAGGED else context.scope.lookup(words[0], position(syntax))
    if isinstance(symbol, Symbol):
        return _declared(context, symbol)
    kind = type_name(context.inquiry(), syntax).type
    if words[0] == "enum":
        definition = context.scope.lookup_tag(words[1], position(syntax))
        return ExactType(kind, enumeration=definition[0].keyword if definition else position(syntax))
    return ExactType(kind, is_twin=words == ["char"] or words.count("long") == 2)


def _length(type: Type) -> int:
    return type.dimensions[0].extent if isinstance(type, Array) else 0


def _declared(context: Context, symbol: Symbol) -> ExactType:
    source, context = context.file.source, context.inquiry(symbol.scope)
    if symbol.declarator.value and is_inferred(context, symbol):
        return type_of(context, parse_expression(source, symbol.scope, symbol.declarator.value)).as_value()
    type = _named(context, parse_declared_type(source, symbol))
    if type.kind not in (_ARRAY, _FUNCTION):
        return type
    return (
        type.as_value()
        if symbol.is_parameter
        else replace(type, length=_length(declared_type(context, symbol).type))
    )


def type_of(context: Context, syntax: Syntax) -> ExactType:
    """Of an expression. An object keeps its qualifiers, and an array stays one."""
    operands: list[Syntax] = []
    match syntax:
        case c_ast.ID() if isinstance(symbol := context.scope.lookup(syntax.name, position(syntax)), Symbol):
            return _declared(context, symbol)
        case c_ast.Constant() if is_string(syntax):
            return ExactType(_ARRAY, ExactType(context.file.dialect.char, is_twin=True))
        case c_ast.Cast():
            return _named(context, syntax.to_type).as_value()
        case c_ast.CompoundLiteral():
            return _named(context, syntax.type)
        case c_ast.GenericSelection():
            return type_of(context, selected(context, syntax))
        case c_ast.StructRef():
            return _member(context, syntax)
        case c_ast.UnaryOp(op="&"):
            return ExactType(_POINTER, type_of(context, syntax.expr))
        case c_ast.UnaryOp(op="*"):
            return _target(context, syntax.expr)
        case c_ast.ArrayRef():
            return _target(context, syntax.name, syntax.subscript)
        case c_ast.FuncCall(name=c_ast.ID(name=name)) if context.scope.lookup(name, position(syntax)):
            return (_target(context, syntax.name).inner or _target(context, syntax.name)).as_value()
        case c_ast.UnaryOp(op="++" | "--" | "p++" | "p--"):
            return type_of(context, syntax.expr).as_value()
        case c_ast.Assignment():
            return type_of(context, syntax.lvalue).as_value()
        case c_ast.ExprList():
            return type_of(context, syntax.exprs[-1]).as_value()
        case c_ast.UnaryOp(op="+" | "-" | "~"):
            operands = [syntax.expr]
        case c_ast.BinaryOp():
            operands = [syntax.left] if syntax.op in ("<<", ">>") else [syntax.left, syntax.right]
        case c_ast.TernaryOp():
            operands = [syntax.cond if is_omitted(syntax.iftrue) else syntax.iftrue, syntax.iffalse]
    return _result(context, syntax, operands)


def _result(context: Context, syntax: Syntax, operands: list[Syntax]) -> ExactType:
    """The IR knows all but what the result takes from its operands."""
    kind, types = (
        context.inquiry().value(syntax).type,
        [type_of(context, each).as_value() for each in operands],
    )
    if is_arithmetic(kind) or isinstance(kind, Record):
        has_suffix = isinstance(syntax, c_ast.Constant) and "ll" in syntax.value.lower()
        inherits = any(type.is_twin and _is_long(type.kind) for type in types)
        return ExactType(kind, is_twin=_is_long(kind) and (has_suffix or inherits))
    targets = [type.inner for type in types if type.inner]
    if len({target.unqualified() for target in targets}) != 1:
        raise _too_hard(context, syntax)
    return ExactType(_POINTER, targets[0].qualified(targets[-1].qualifiers))


def _is_long(kind: Type | str) -> bool:
    return isinstance(kind, Integer) and kind.size == 8


def _target(context: Context, *operands: Syntax) -> ExactType:
    for operand in operands:
        if target := type_of(context, operand).as_value().inner:
            return target
    raise _too_hard(context, operands[0])


def _member(context: Context, syntax: Syntax) -> ExactType:
    type = _target(context, syntax.name) if syntax.type == "->" else type_of(context, syntax.name)
    path = member_path(type.kind, syntax.field.name) if isinstance(type.kind, Record) else []
    if not path:
        raise _too_hard(context, syntax)
    holder = path[-2].type if len(path) > 1 else type.kind
    assert isinstance(holder, Record)
    return _declared(context, context.file.members[holder][syntax.field.name]).qualified(type.qualifiers)
