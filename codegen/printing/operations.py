"""Conversions, operators and assignments as C++, with a cast wherever C++ would choose another type."""

from ...model.ir.expressions import Assign, Binary, Constant, Convert, Expression, Name, Place, Unary
from ...model.ir.types import (
    DOUBLE,
    INT,
    LONG,
    Complex,
    Integer,
    Logical,
    Pointer,
    Real,
    Type,
    VariableArray,
    Void,
    is_scalar,
    size_of,
)
from ..build import arithmetic, integer_value, keeps_value, number, temporary
from .literals import literal
from .places import accessible, needs_proxy, scaled
from .printer import ARGUMENT, POSTFIX, PRECEDENCE, PREFIX, Printed, Printer, bound

_UNSIGNED = Integer(4, signed=False)
_SHORT_CIRCUITS = ("&&", "||")
_TRUTH_VALUED = frozenset({*_SHORT_CIRCUITS, "==", "!=", "<", "<=", ">", ">="})


def conversion(printer: Printer, expression: Expression, type: Type) -> Printed:
    source, spelt = expression.type, printer.types.spell(type)
    if isinstance(expression, Constant) and isinstance(source, Integer):
        value = expression.value if type == DOUBLE else integer_value(Convert(expression, type))
        if value is not None:
            return literal(Constant(value, type), printer.types)
    match type, expression:
        case Pointer(), Convert(operand, Pointer()) if isinstance(operand.type, Pointer):
            return conversion(printer, operand, type)
        case Integer(), Convert(operand, Integer()) if operand.type == type and keeps_value(type, source):
            return conversion(printer, operand, type)
    if isinstance(type, Logical) and not isinstance(source, Logical) and not _is_truth_value(expression):
        text = f"!!{printer.text(expression, POSTFIX)}"
        return (text, PREFIX) if type.size == 1 else printer.cast(text, type)
    if spelt == ("bool" if _is_truth_value(expression) else printer.types.spell(source)):
        return printer.print(expression)
    if isinstance(type, Void):
        return printer.cast(printer.text(expression, PREFIX), type)
    if isinstance(type, Complex):
        return (
            f"acc::to_complex<{printer.types.spell(type.part)}>({printer.text(expression, ARGUMENT)})",
            POSTFIX,
        )
    if isinstance(source, Complex):
        return printer.cast(f"{printer.text(expression, POSTFIX)}.re", type)
    if not is_scalar(type) or not is_scalar(source):
        return f"acc::reinterpret<{spelt}>({printer.text(expression, ARGUMENT)})", POSTFIX
    through = "(long)" if isinstance(source, Pointer) != isinstance(type, Pointer) and spelt != "long" else ""
    return printer.cast(through + printer.text(expression, PREFIX), type)


def unary(printer: Printer, operation: Unary) -> Printed:
    symbol, operand, type = operation.operator, operation.operand, operation.type
    if _must_wrap(printer, symbol, type, operand):
        return binary(printer, Binary(symbol, Constant(0, type), operand, type))
    text = f"{symbol}{printer.text(operand, POSTFIX)}"
    return (
        (text, PREFIX) if symbol == "!" or _keeps_type(type, operand, operand) else printer.cast(text, type)
    )


def binary(printer: Printer, operation: Binary) -> Printed:
    symbol, left, right, type = operation.operator, operation.left, operation.right, operation.type
    level = PRECEDENCE[symbol]
    if symbol == ",":
        return f"{printer.text(left)}, {printer.as_type(right, type)}", level
    if _must_wrap(printer, symbol, type, left, right):
        unsigned = Integer(max(size_of(type), 4), signed=False)
        operands = Convert(left, unsigned), Convert(right, unsigned)
        return printer.converted(Binary(symbol, *operands, unsigned), type)
    if symbol not in _SHORT_CIRCUITS:
        if isinstance(right.type, Pointer) and not isinstance(left.type, Pointer):
            left, right = (right, left) if symbol == "+" else (Convert(left, right.type), right)
        if isinstance(left.type, Pointer):
            return _pointer_operation(printer, symbol, left, right, type)
        if (wide := _complex_type(left.type, right.type)) is not None:
            if symbol not in _TRUTH_VALUED and wide != type:
                return printer.converted(Binary(symbol, left, right, wide), type)
            left, right = (
                each if each.type == wide.part and symbol not in _TRUTH_VALUED else Convert(each, wide)
                for each in (left, right)
            )
    if (folded := _with_one_shift(printer, operation)) is not None:
        return printer.converted(folded, type)
    first, second = _operands(printer, symbol, left, right)
    text = f"{first} {symbol} {second}"
    if symbol in _TRUTH_VALUED or _keeps_type(type, left, left if symbol in ("<<", ">>") else right):
        return text, level
    return printer.cast(f"({text})", type)


def _with_one_shift(printer: Printer, operation: Binary) -> Expression | None:
    """`(long)(n - 1) - 1` is `n - 2L`, unless the `int` may wrap round."""
    match operation:
        case Binary(
            "+" | "-", Convert(Binary("+" | "-" as symbol, base, Constant() as shift) as inner), Constant()
        ):
            is_int = {inner.type, base.type, shift.type} == {INT} and not printer.unit.wraps_integers
            if is_int and {operation.type, operation.left.type, operation.right.type} == {LONG}:
                return arithmetic(operation.operator, arithmetic(symbol, base, shift), operation.right)
    return None


def _operands(printer: Printer, symbol: str, left: Expression, right: Expression) -> tuple[str, str]:
    """Beside a `long` or an `unsigned`, an `int` needs no cast, and beside a `long` no suffix."""
    level = PRECEDENCE[symbol]
    first, second = None, None
    if left.type == right.type == LONG and symbol not in ("<<", ">>") and not _is_truth_value(left):
        if isinstance(left, Convert) and isinstance(right, Constant):
            first = printer.assigned(left, LONG, level)
        else:
            second = printer.assigned(right, LONG, level + 1)
    elif symbol in "*/%" and isinstance(left, Name | Binary) and isinstance(right, Convert):
        is_implied = (left.type, right.type, right.operand.type) == (_UNSIGNED, _UNSIGNED, INT)
        second = printer.as_type(right.operand, INT, level + 1) if is_implied else None
    return first or printer.text(left, level), second or printer.text(right, level + 1)


def assignment(printer: Printer, operation: Assign) -> Printed:
    target, value, symbol, type = operation.target, operation.value, operation.operator, operation.type
    stored = accessible(printer, target) if isinstance(target, Place) else printer.print(target)
    if not symbol:
        return f"{bound(stored, PREFIX)} = {printer.assigned(value, type)}", ARGUMENT
    is_native = _is_native(type) and _is_native(value.type) and not _must_wrap(printer, symbol, type, value)
    if is_native and not needs_proxy(printer, target):
        amount = scaled(value, type.target) if isinstance(type, Pointer) else value
        if not operation.yields_old:
            return f"{bound(stored, PREFIX)} {symbol}= {printer.text(amount, ARGUMENT)}", ARGUMENT
        if symbol in "+-" and integer_value(amount) == 1:
            return f"{bound(stored, POSTFIX)}{symbol * 2}", POSTFIX
    old = temporary("old", type)
    wide = _complex_type(type, value.type) or (value.type if isinstance(value.type, Real) else type)
    wide = (
        LONG
        if isinstance(wide, Logical)
        else type
        if isinstance(type, Real) and isinstance(wide, Real)
        else wide
    )
    new = printer.as_type(Binary(symbol, Name(old), value, wide), type)
    change = f"[&]({printer.types.declare(type, printer.name(old))}) {{ return {new}; }}"
    helper = "update_yielding_old" if operation.yields_old else "update"
    return f"acc::{helper}({bound(stored, ARGUMENT)}, {change})", POSTFIX


def _must_wrap(printer: Printer, symbol: str, type: Type, *operands: Expression) -> bool:
    """NVRTC has no `-fwrapv`, so under it signed arithmetic is done in an unsigned type."""
    return (
        printer.unit.wraps_integers
        and symbol in ("+", "-", "*", "<<")
        and isinstance(type, Integer)
        and (type.signed or type.size < 4)
        and all(isinstance(operand.type, Integer | Logical) for operand in operands)
    )


def _pointer_operation(
    printer: Printer, symbol: str, left: Expression, right: Expression, type: Type
) -> Printed:
    assert isinstance(left.type, Pointer)
    level, target = PRECEDENCE[symbol], left.type.target
    if symbol in ("+", "-") and not isinstance(right.type, Pointer):
        text = f"{printer.text(left, level)} {symbol} {printer.text(scaled(right, target), level + 1)}"
        is_same = printer.types.spell(type) == printer.types.spell(left.type)
        return (text, level) if is_same else printer.cast(f"({text})", type)
    text = f"{printer.text(left, level)} {symbol} {printer.as_type(right, left.type, level + 1)}"
    if symbol != "-":
        return text, level
    if isinstance(target, VariableArray):
        text = f"({text}) / {printer.text(scaled(number(1), target), PREFIX)}"
    return printer.cast(f"({text})", type)


def _is_truth_value(expression: Expression) -> bool:
    """C++ gives it the type `bool`, whatever the IR says."""
    match expression:
        case Binary(symbol):
            return symbol in _TRUTH_VALUED
        case Unary(symbol):
            return symbol == "!"
    return False


def _is_native(type: Type) -> bool:
    return isinstance(type, Integer | Pointer) or (isinstance(type, Real) and type.size <= 8)


def _complex_type(left: Type, right: Type) -> Complex | None:
    if not (isinstance(left, Complex) or isinstance(right, Complex)):
        return None
    parts = [type.part if isinstance(type, Complex) else type for type in (left, right)]
    return Complex(Real(max(part.size for part in parts if isinstance(part, Real))))


def _keeps_type(type: Type, left: Expression, right: Expression) -> bool:
    """Whether C++'s own conversions give an operation on these operands this type."""
    if isinstance(type, Complex):
        return type in (left.type, right.type)
    if (
        type not in (left.type, right.type)
        or not _is_native(type)
        or _is_truth_value(left)
        or _is_truth_value(right)
    ):
        return False
    other = right.type if left.type == type else left.type
    if isinstance(type, Real):
        return not isinstance(other, Real) or other.size <= type.size
    if not (isinstance(type, Integer) and isinstance(other, Integer)) or type.size < 4:
        return False
    return other == type or other.size < type.size or (other.size == type.size and not type.signed)
