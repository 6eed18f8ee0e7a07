"""The statement forms that an `atomic` directive may govern."""

from ...model.frozen import frozen
from ...model.ir.expressions import Assign, Binary, Expression, Name, Place, Unary, Variable
from ...model.ir.statements import Atomic, Body, Declare, Evaluate, Label
from ...model.ir.traversal import walk
from ...model.ir.types import Integer, Logical, Real, Type
from ...model.reports.findings import invalid_directive
from ..build import convert, flatten, substitute, temporary
from .nodes import unconverted


@frozen
class AtomicForm:
    target: Expression
    old: Variable  # stands for the target's value in `new`
    new: Expression | None  # None only reads
    captured: Expression | None = None  # the place that gets a value
    captures_new: bool = False
    before: Body = ()  # what the front end worked out ahead of the statements


def atomic_form(atomic: Atomic) -> AtomicForm:
    statements = [statement for statement in flatten(atomic.body) if not isinstance(statement, Label)]
    before = tuple(statement for statement in statements if isinstance(statement, Declare))
    assignments = [
        unconverted(statement.expression) if isinstance(statement, Evaluate) else statement
        for statement in statements
        if not isinstance(statement, Declare)
    ]
    match atomic.kind, assignments:
        case "read", [Assign(captured, value, "")] if isinstance(target := unconverted(value), Place):
            return AtomicForm(target, temporary("old", target.type), None, captured, before=before)
        case "write", [Assign(_, _, "") as write]:
            return _change(write, before)
        case "update", [Assign() as update] if _is_update(update):
            return _change(update, before)
        case "capture", [Assign(captured, value, "")] if isinstance(inner := unconverted(value), Assign):
            return _change(inner, before, captured, captures_new=not inner.yields_old)
        case "capture", [Assign(captured, value, ""), Assign() as update] if (
            unconverted(value) == update.target
        ):
            return _change(update, before, captured)
        case "capture", [Assign() as update, Assign(captured, value, "")] if (
            unconverted(value) == update.target
        ):
            return _change(update, before, captured, captures_new=True)
    raise invalid_directive(
        f"this is not a form that `atomic {atomic.kind}` allows",
        atomic.span,
        "write `x = x op expr` to update, `v = x` to read, `x = expr` to write, "
        "or an update and `v = x` to capture",
    )


def _is_update(assignment: Assign) -> bool:
    return bool(assignment.operator) or assignment.target in walk(assignment.value)


def _change(
    assignment: Assign, before: Body, captured: Expression | None = None, *, captures_new: bool = False
) -> AtomicForm:
    target = assignment.target
    old = temporary("old", target.type)
    new = substitute(assignment.value, {target: Name(old)})
    if assignment.operator:
        new = Binary(assignment.operator, Name(old), new, target.type)
    return AtomicForm(target, old, convert(new, target.type), captured, captures_new, before)


def addend_of(new: Expression, old: Name) -> Expression | None:
    """The amount, if the new value is the old one plus something of its own type."""
    match new:
        case Binary("+" | "-" as symbol, left, right) if left == old and _adds_exactly(right.type, old.type):
            if old not in walk(right):
                addend = convert(right, old.type)
                return addend if symbol == "+" else Unary("-", addend, old.type)
        case Binary("+", left, right) if right == old and _adds_exactly(left.type, old.type):
            return None if old in walk(left) else convert(left, old.type)
    return None


def _adds_exactly(operand: Type, target: Type) -> bool:
    """Whether converting the operand first leaves the result as it is."""
    if isinstance(target, Integer):
        return target.size >= 4 and isinstance(operand, Integer | Logical)
    if not isinstance(target, Real):
        return False
    return isinstance(operand, Integer | Logical) or (
        isinstance(operand, Real) and operand.size <= target.size
    )
