"""Variables whose values are known at compile time, so that device code needs no data for them."""

import re
from itertools import pairwise

from ....model.ir.expressions import (
    AddressOf,
    Aggregate,
    Binary,
    Constant,
    Convert,
    Expression,
    Intrinsic,
    Name,
    Text,
    Unary,
    Variable,
)
from ....model.ir.statements import Declare
from ....model.ir.traversal import free_variables, walk
from ....model.ir.types import Pointer, Record, Type, innermost
from ....model.ir.unit import Routine
from ....model.reports.findings import FindingError, unsupported
from ....model.span import Span
from ...cfamily.constants import evaluate
from ...cfamily.conversions import is_arithmetic
from ..objects import initialization
from ..objects.construction import declare, without_steps
from ..objects.temporaries import full_statements
from ..reading.libclang import Node
from .places import coerce, is_foldable, is_pure, whole_object
from .scope import Scope

_ASKS = re.compile(r"is_constant_evaluated|(if|!) consteval")


def number(scope: Scope, declaration: Node, use: Node | None = None) -> Expression | None:
    """Only through a use does libclang evaluate the initializer as one that is manifestly constant."""
    type = scope.types.lower(declaration.type) if _is_constant(declaration) else None
    if type is None or not is_foldable(type):
        return None
    value = use.evaluate() if use and use.kind == "DeclRefExpr" else None
    value = _initialized(declaration).evaluate() if value is None else value
    return None if value is None else coerce(Constant(value, type), type)


def check_same_at_run_time(scope: Scope, declaration: Node, span: Span) -> None:
    """Device code works out a `constexpr` object as it runs, which a function can ask about."""
    text = scope.program.source.tokens.text
    may_ask = "is_constant_evaluated" in text or "consteval" in text
    if not may_ask or is_foldable(scope.types.lower(declaration.type)) or not _is_constexpr(declaration):
        return
    pending, seen = [declaration], set()
    while pending:
        if (code := pending.pop()) in seen or code.is_library:
            continue
        seen.add(code)
        if any(_ASKS.search(f"{one} {other}") for (one, _), (other, _) in pairwise(code.tokens)):
            what = f"in device code, the constant `{declaration.name}`, which asks whether it is one,"
            raise unsupported(what, span, "write its values out")
        called = (each.referenced for each in code.walk() if each.kind == "CallExpr")
        pending += filter(None, (each and each.definition for each in called))


def known_object(scope: Scope, declaration: Node, span: Span) -> Expression | None:
    """A place that stands for an object without members, or for a static or `constexpr` constant."""
    type = scope.types.lower(declaration.type.referent)
    if isinstance(type, Record) and scope.program.classes.is_empty(scope.types.declaration_of(type)):
        return Name(Variable(declaration.name, type, span, constant=Aggregate((), type)))
    if type is None or isinstance(type, Pointer) or not _is_constant(declaration):
        return None
    declaration = _initialized(declaration)
    is_wide = is_arithmetic(type) and not is_foldable(type)
    if not (declaration.has_static_storage or is_wide) and (
        is_foldable(type) or not _is_constexpr(declaration)
    ):
        return None
    check_same_at_run_time(scope, declaration, span)
    if (value := _closed_initializer(scope, declaration, type)) is None:
        return None
    if not is_foldable(type) and (table := _folded(value)):
        return Name(Variable(declaration.name, type, span, constant=table))
    if scope.result is None or not (is_pure(value) or _is_constexpr(declaration)):
        return None
    # A region takes the host's value. A routine cannot, so it works out `acos(-1.0)` for itself.
    variable = Variable(declaration.name, type, span)
    scope.prologue += full_statements(scope, declare(scope, variable, value, span), span)
    return Name(variable)


def check_needs_no_run(scope: Scope, declaration: Node, span: Span) -> None:
    """Nothing would initialize a static local when device code first passes it."""
    calls = (each.referenced for each in declaration.walk() if each.kind == "CallExpr")
    if any(each and not each.is_defaulted for each in calls) and not _is_constexpr(declaration):
        known = number(scope, declaration) or scope.variables.get(declaration.canonical)
        if not (known := known or known_object(scope, declaration, span)):
            what = f"in device code, the call that initializes the static variable `{declaration.name}`"
            raise unsupported(what, span, "drop `static`, or declare it outside the function")
        scope.variables[declaration.canonical] = known


def check_copies_stay_inside(scope: Scope, routine: Routine) -> None:
    """A constant that a routine works out for itself ends with the call."""
    copies = {each.variable for each in scope.prologue if isinstance(each, Declare)}
    if not copies or not _holds_address(routine.result):
        return
    for node in walk(routine.body[len(scope.prologue) :]):
        whole = whole_object(node.operand) if isinstance(node, AddressOf) else None
        if isinstance(whole, Name) and whole.variable in copies:
            what = f"in device code, a result that may point into the constant `{whole.variable.name}`"
            raise unsupported(what, routine.span, "return a value, or write the constant's values out")


def _holds_address(type: Type) -> bool:
    type = innermost(type)
    return isinstance(type, Pointer) or any(_holds_address(each.type) for each in getattr(type, "fields", ()))


def _is_constant(declaration: Node) -> bool:
    type = declaration.type
    return (
        declaration.kind != "ParmDecl" and type.is_const and not (type.is_volatile or type.has_mutable_part)
    )


def _initialized(declaration: Node) -> Node:
    """Of a variable's declarations, the one that gives it a value."""
    candidates = (declaration, declaration.definition, declaration.canonical)
    return next((each for each in candidates if each and each.initializer), declaration)


def _is_constexpr(declaration: Node) -> bool:
    return any(word == "constexpr" for word, offset in declaration.tokens if offset < declaration.offset)


def _folded(value: Expression) -> Expression | None:
    """The same value as plain data, if it is known."""
    value = without_steps(value)
    if isinstance(value, Aggregate):
        parts = [part for part in map(_folded, value.values) if part]
        return Aggregate(tuple(parts), value.type) if len(parts) == len(value.values) else None
    if is_foldable(value.type) and (number := evaluate(value)) is not None:
        return Constant(number, value.type)
    if isinstance(value, Name) and value.variable.constant:
        return value.variable.constant
    match value:
        case Intrinsic("c_complex", (Constant(float(real)), Constant(float(imaginary))), type):
            return Constant(complex(real, imaginary), type)
    is_literal = all(isinstance(node, Constant | Text | Convert | Unary | Binary) for node in walk(value))
    return value if is_literal else None


def _closed_initializer(scope: Scope, declaration: Node, type: Type) -> Expression | None:
    """The initializer, if it depends on no variable."""
    node = declaration.initializer
    if node is None or any(_reads_variable(inner, node) for inner in node.walk()):
        return None
    try:
        value = initialization.initial_value(scope, node, declaration.type, type)
    except FindingError:
        return None
    return None if free_variables(value) else value


def _reads_variable(node: Node, initializer: Node) -> bool:
    named = node.referenced if node.kind == "DeclRefExpr" else None
    if (
        named is None
        or named.kind not in ("VarDecl", "ParmDecl")
        or initializer.start <= named.offset < initializer.end
    ):
        return False
    return not named.type.is_const or (
        _initialized(named).evaluate() is None and not named.has_static_storage
    )
