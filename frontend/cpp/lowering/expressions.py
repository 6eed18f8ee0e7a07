"""Lowering expressions. libclang shows every implicit conversion as an `UnexposedExpr`."""

import codecs
import re

from ....model.ir.expressions import (
    Aggregate,
    Assign,
    Binary,
    Compound,
    Conditional,
    Constant,
    Convert,
    Element,
    Expression,
    Intrinsic,
    Text,
    Unary,
)
from ....model.ir.statements import Block, Body
from ....model.ir.types import BOOL, CHAR, INT, VOID, Complex, Pointer, Type, innermost
from ....model.reports.findings import Code, Finding, FindingError, unsupported
from ...cfamily.branches import leaves
from ...cfamily.conversions import (
    assign,
    binary,
    bit_width,
    convert,
    decay,
    is_arithmetic,
    is_integer,
    size_in_bytes,
    truth,
)
from ...cfamily.library import LONG_DOUBLE, stop_for_exception
from ...cfamily.outline import outline
from ...cfamily.real_literals import real_literal
from ..functions import calls
from ..objects import closures, initialization, new_delete
from ..objects.construction import construction, store
from ..objects.copying import copy_of, source_of
from ..objects.lifetimes import with_destructors
from ..objects.list_initialization import from_list
from ..objects.temporaries import full_statements
from ..reading.libclang import CASTS, Node
from . import variables
from .casts import lower_cast, lower_reinterpret_cast
from .places import (
    NOTHING,
    address_of,
    as_place,
    coerce,
    dereference,
    element,
    is_pure,
)
from .references import is_prvalue, with_storage
from .scope import Scope
from .sequencing import value_first

_CONSTANTS = {"IntegerLiteral", "FloatingLiteral", "CharacterLiteral", "CXXBoolLiteralExpr", "SizeOfPackExpr"}
_LONG_DOUBLE_LIMITS = {
    "__LDBL_MAX__": "0x1.fffffffffffffffep16383",
    "__LDBL_MIN__": "0x1p-16382",
    "__LDBL_DENORM_MIN__": "0x1p-16445",
}
_UNSUPPORTED = {
    "CXXThrowExpr": ("throwing an exception", "set a flag there, and throw after the region"),
    "CXXDynamicCastExpr": ("`dynamic_cast`", "cast before the region"),
    "CXXTypeidExpr": ("`typeid`", ""),
}


def lower_expression(scope: Scope, node: Node) -> Expression:
    match node.kind:
        case "FloatingLiteral" if node.type.kind == "LongDouble" and (text := _digits(node)):
            return real_literal(text, LONG_DOUBLE)
        case kind if kind in _CONSTANTS:
            return _constant(scope, node)
        case "CXXNullPtrLiteralExpr" | "GNUNullExpr":
            return Constant(0, scope.type(node.type, node))
        case "StringLiteral":
            return _text(scope, node)
        case "ImaginaryLiteral":
            return Constant(1j * (node.operands[0].evaluate() or 0), scope.type(node.type, node))
        case "UnaryExpr" if node.evaluate() is None and node.operands:
            return size_in_bytes(scope.expression(node.operands[0]).type)
        case "UnaryExpr" | "ConceptSpecializationExpr" | "RequiresExpr":
            return _constant(scope, node)
        case "ParenExpr":
            return scope.expression(node.operands[0])
        case "UnexposedExpr":
            return _unexposed(scope, node)
        case "DeclRefExpr":
            return _name(scope, node)
        case "CXXThisExpr":
            return scope.this(scope.span(node))
        case "MemberRefExpr":
            return _member(scope, node)
        case "ArraySubscriptExpr":
            base, index = sorted(_operands(scope, node), key=lambda value: is_integer(value.type))
            return element(base, index, scope.span(node))
        case "UnaryOperator":
            return _unary(scope, node)
        case "BinaryOperator" | "CompoundAssignOperator":
            return _binary(scope, node)
        case "ConditionalOperator":
            return _conditional(scope, node)
        case kind if kind in CASTS:
            return lower_cast(scope, node, scope.expression(node.operands[-1]))
        case "CXXReinterpretCastExpr":
            return lower_reinterpret_cast(scope, node)
        case "CallExpr" if _is_pseudo_destructor(node):
            return calls.after_unused(scope, node.operands[0].operands, NOTHING)
        case "CallExpr":
            return calls.lower_call(scope, node)
        case "InitListExpr" | "CXXParenListInitExpr":
            return from_list(scope, node, scope.type(node.type, node))
        case "CompoundLiteralExpr":
            return scope.expression(node.operands[-1])
        case "CXXNewExpr":
            return new_delete.allocate(scope, node)
        case "CXXDeleteExpr":
            return new_delete.deallocate(scope, node)
        case "LambdaExpr":
            return closures.make_closure(scope, node)
        case "CXXThrowExpr" if scope.result is not None:
            return _throw(scope, node)
        case "StmtExpr":
            return _statement_expression(scope, node)
    raise _unsupported(scope, node)


def condition(scope: Scope, node: Node) -> Expression:
    return truth(decay(_operand(scope, node)))


def _unsupported(scope: Scope, node: Node) -> FindingError:
    what, help = _UNSUPPORTED.get(node.kind, ("this kind of expression", ""))
    return unsupported(f"{what} in device code", scope.span(node), help)


def _is_pseudo_destructor(call: Node) -> bool:
    """`x.~T()`, where `T` is no class."""
    callee = next(iter(call.operands), call)
    return call.referenced is None and callee.kind == "MemberRefExpr" and callee.referenced is None


def _throw(scope: Scope, node: Node) -> Expression:
    """A function that is shared with the host may guard against what never happens on the device."""
    span = scope.span(node)
    if not node.is_library:
        message = "device code may reach this `throw`, which nothing can catch there: it ends the program"
        scope.findings.append(Finding(Code.NONPORTABLE, message, span, help="use `assert`, or return a flag"))
    return stop_for_exception(span)


def _constant(scope: Scope, node: Node) -> Expression:
    if (value := node.evaluate()) is None:
        raise _unsupported(scope, node)
    return Constant(value, scope.type(node.type, node))


def _digits(node: Node) -> str:
    """libclang evaluates in double precision. Empty where that is exact."""
    word = next(node.tokens, ("", 0))[0]
    is_written = re.fullmatch(r"[\d.].*[lL]", word)
    return word[:-1].lower().replace("'", "") if is_written else _LONG_DOUBLE_LIMITS.get(node.macro, "")


def _text(scope: Scope, node: Node) -> Expression:
    quoted = re.fullmatch(r'(?:u8)?"(.*)"', node.name, re.DOTALL)
    if not quoted:
        raise unsupported("a wide string in device code", scope.span(node))
    return Text(codecs.escape_decode(quoted[1].encode())[0], innermost(scope.type(node.type, node)))


def _unexposed(scope: Scope, node: Node) -> Expression:
    match node.operands:
        case [operand] if (operand.start, operand.end) == (node.start, node.end):
            return lower_cast(scope, node, scope.expression(operand))
        case [_, *_] if next(node.tokens, ("", 0))[0].startswith(("__atomic_", "__builtin_va_")):
            raise _unsupported(scope, node)
        case [] if node.type.kind in ("Pointer", "Record", "Complex", "Void", "ConstantArray"):
            return initialization.zero(scope.type(node.type, node))
        case [source, _] if node.type.is_array:  # the copy that `auto [x, y] = array` makes
            return copy_of(scope, scope.expression(source), scope.span(node), source_of(source))
        case [left, _, _, right]:  # GNU's `left ?: right`
            value = scope.expression(left)
            if is_pure(value):
                return Conditional(value, value, scope.expression(right), scope.type(node.type, node))
        case [operand] if node.evaluate() is None:
            return lower_cast(scope, node, scope.expression(operand))
    return _constant(scope, node)


def _operands(scope: Scope, node: Node) -> list[Expression]:
    return [_operand(scope, operand) for operand in node.operands]


def _operand(scope: Scope, node: Node) -> Expression:
    """Without the conversions between numbers, which the IR's operators make by themselves."""
    converted = node
    while node.kind == "UnexposedExpr" and len(node.children) == 1:
        inner = node.children[0]
        types = [scope.types.lower(each.type) for each in (node, inner)]
        if inner.start != node.start or not all(type and is_arithmetic(type) for type in types):
            break
        if inner.type.kind == "Enum":  # promoted by its range of values, not by the type that holds it
            break
        if inner.kind == "FloatingLiteral" and node.type.kind == "Float":  # `-fsingle-precision-constant`
            break
        node = inner
    value = scope.expression(node)
    # Once an accessor is inlined, only libclang knows whether a bit-field is promoted as one.
    is_read_field = bit_width(value) is not None and (converted is not node or is_prvalue(node))
    return Convert(value, scope.type(converted.type, converted)) if is_read_field else value


def _name(scope: Scope, node: Node) -> Expression:
    declaration = node.referenced
    if declaration is None or declaration.kind == "NonTypeTemplateParameter":
        return scope.expression(node.operands[-1])  # the template's argument
    if declaration.kind == "EnumConstantDecl":
        return coerce(Constant(declaration.enum_value, INT), scope.type(node.type, node))
    if declaration.kind not in ("VarDecl", "ParmDecl", "UnexposedDecl"):
        what = f"taking the address of `{declaration.name}` in device code"
        raise unsupported(what, scope.span(node), "wrap the call in a lambda or a function object")
    return variables.read(scope, declaration, node)


def _member(scope: Scope, node: Node) -> Expression:
    field = node.referenced
    if field is None or field.kind != "FieldDecl":
        return calls.after_unused(scope, node.operands, _name(scope, node))
    return scope.field(calls.object_of(scope, node), field, scope.span(node))


def _unary(scope: Scope, node: Node) -> Expression:
    operator, span = node.operator, scope.span(node)
    if operator == "!":
        return Unary("!", condition(scope, node.operands[0]), BOOL)
    value = scope.expression(node.operands[0])
    match operator:
        case "++" | "--":
            return Assign(as_place(value, span), Constant(1, INT), operator[0], node.is_postfix)
        case "&":
            return address_of(with_storage(scope, value, node.operands[0]))
        case "*":
            return dereference(decay(value), span)
        case "~" if isinstance(value.type, Complex):
            return Intrinsic("c_conj", (value,), value.type, span)
        case "-" | "~":
            return Unary(operator, value, scope.type(node.type, node))
        case "__real" | "__imag":
            return _part(scope, node, value, int(operator == "__imag"))
        case "+" | "__extension__":
            return value
    raise _unsupported(scope, node)


def _part(scope: Scope, node: Node, value: Expression, index: int) -> Expression:
    """`__real__ z` and `__imag__ z`, on which `std::complex` is built."""
    type, span = scope.type(node.type, node), scope.span(node)
    if not isinstance(value.type, Complex):
        return Constant(0, type) if index else value
    return Intrinsic("c_cimag" if index else "c_creal", (value,), type, span)


def _target(scope: Scope, node: Node) -> Expression:
    inner, span = node.bare, scope.span(node)
    if inner.kind != "UnaryOperator" or inner.operator not in ("__real", "__imag"):
        return as_place(scope.expression(node), span)
    parts = convert(address_of(scope.expression(inner.operands[0])), Pointer(scope.type(inner.type, inner)))
    return Element(parts, (Constant(int(inner.operator == "__imag"), INT),), span)


def _binary(scope: Scope, node: Node) -> Expression:
    operator = node.operator
    if operator == "=" or node.kind == "CompoundAssignOperator":
        target, value = _target(scope, node.operands[0]), decay(_operand(scope, node.operands[1]))
        if operator == "=" and isinstance(target.type, Complex):
            value = convert(value, target.type)
        assignment = Assign(target, value) if operator == "=" else assign(target, operator[:-1], value)
        if not isinstance(assignment, Assign):
            raise unsupported(f"the operator `{operator}` on such operands in device code", scope.span(node))
        return assignment if scope.is_atomic else value_first(assignment, scope.span(node))
    left, right = _operands(scope, node)
    if operator == "<=>" and is_pure((left, right)):
        return _ordering(scope, node, decay(left), decay(right))
    result = binary(operator, decay(left), right if operator == "," else decay(right))
    if result is None or operator == "<=>":
        raise unsupported(f"the operator `{operator}` on such operands in device code", scope.span(node))
    return result


def _ordering(scope: Scope, node: Node, left: Expression, right: Expression) -> Expression:
    """libstdc++ holds the result of `<=>` as -1, 0 or 1. Its releases differ on the value for unordered."""
    library = node.type.declaration.parent
    helpers = (each for each in (library.children if library else ()) if each.name == "__cmp_cat")
    constants = (each for helper in helpers for each in helper.walk() if each.kind == "EnumConstantDecl")
    unordered = next(each.enum_value for each in constants if each.name.lower().endswith("unordered"))
    result: Expression = Constant(unordered, INT)
    for operator, value in (("<", -1), ("==", 0), (">", 1)):
        result = Conditional(Binary(operator, left, right, INT), Constant(value, INT), result, INT)
    return Aggregate((convert(result, CHAR),), scope.type(node.type, node))


def _conditional(scope: Scope, node: Node) -> Expression:
    test, *sides = node.operands
    if_true, if_false = (scope.expression(side) for side in sides)
    if (if_true.type == VOID) != (if_false.type == VOID):  # one side throws
        value = if_true if if_false.type == VOID else if_false
        then, otherwise = (NOTHING if side is value else side for side in (if_true, if_false))
        return Binary(",", Conditional(condition(scope, test), then, otherwise, VOID), value, value.type)
    if node.type.is_array:
        if_true, if_false = decay(if_true), decay(if_false)
    type: Type = (
        if_true.type if node.type.is_array or node.type.is_variably_modified else scope.type(node.type, node)
    )
    return Conditional(condition(scope, test), convert(if_true, type), convert(if_false, type), type)


def _statement_expression(scope: Scope, node: Node) -> Expression:
    span, type, statements = scope.span(node), scope.type(node.type, node), node.children[0].children
    source = scope.program.source
    if not node.is_library and leaves(
        source, outline(source, scope.program.tokens_of(node.children[0]).start)
    ):
        raise unsupported("a jump out of a statement expression", span)
    last = statements[-1] if type != VOID else None
    if last and not last.is_expression:
        raise _unsupported(scope, node)
    body = tuple(statement for child in statements if child != last for statement in scope.statement(child))
    if last is None:
        return Compound(with_destructors(scope, body), NOTHING)

    def steps(result: Expression) -> Body:
        final = full_statements(scope, store(scope, result, decay(scope.expression(last)), span), span)
        return (Block(with_destructors(scope, body, final), span),)

    return construction(type, None, span, steps)
