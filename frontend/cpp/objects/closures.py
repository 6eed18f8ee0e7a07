"""Lambdas: making a closure in device code, and spelling out what a host lambda captures."""

from collections import defaultdict

from ....model.ir.expressions import Expression, Member
from ....model.ir.types import Array, Record
from ...cfamily.stubs import HostEditor
from ..lowering import variables
from ..lowering.places import dereference
from ..lowering.scope import Scope
from ..reading.libclang import Node
from ..reading.program import Program
from ..reading.types import captured_name
from . import initialization, lifetimes
from .copying import copy_of
from .special_members import Source


def make_closure(scope: Scope, node: Node) -> Expression:
    closure = node.type.declaration
    values = (_captured_value(scope, node, field) for field in closure.type.fields)
    span = scope.span(node)
    made = initialization.record_of(scope, scope.types.record(closure), dict(enumerate(values)), span)
    return lifetimes.new_object(scope, made, span)


def _captured_value(scope: Scope, node: Node, field: Node) -> Expression:
    lowered, span = scope.types.field(field), scope.span(node)
    if lowered.name == "this":
        this = scope.this(span)
        origin = Source.CONSTANT if scope.has_constant_object else Source.MUTABLE
        return this if field.type.kind == "Pointer" else copy_of(scope, dereference(this, span), span, origin)
    uses = {
        declaration: use
        for use in node.walk()
        if use.kind in ("DeclRefExpr", "VariableRef")
        and (declaration := use.referenced)
        and declaration.name == lowered.name
        and (declaration.offset < node.start or declaration.offset == field.offset)
    }
    namesakes = [each for each in node.type.fields if scope.types.field(each).name == lowered.name]
    declaration = next(
        each for each in uses if (variables.pack_position(each) or 0) == namesakes.index(field)
    )
    if declaration.offset == field.offset and (initializer := declaration.initializer):
        return initialization.initial_value(scope, initializer, field.type, lowered.type)
    place = variables.place_of(scope, declaration, uses[declaration])
    if isinstance(lowered.type, Record | Array):
        is_constant = declaration.type.referent.is_const or (
            scope.has_constant_object and isinstance(place, Member)
        )
        place = copy_of(scope, place, span, Source.CONSTANT if is_constant else Source.MUTABLE)
    return scope.bind(place, field.type, lowered.type)


def pin_captures(program: Program, editor: HostEditor) -> None:
    """Compilers order implicit captures as they please, so g++ is given the order that libclang chose."""
    tokens = program.source.tokens
    lists: dict[int, set[str]] = defaultdict(set)
    for closure in program.types.closures:
        opening = program.token_of(closure)
        default, following = tokens.texts[opening + 1 : opening + 3]
        if not closure.is_library and default in ("=", "&") and following in (",", "]"):
            implicit = (
                each for each in closure.type.fields if program.token_of(each) > tokens.partner[opening]
            )
            lists[opening].add(", ".join(dict.fromkeys(map(_as_capture, implicit))))
    for opening, (names, *others) in lists.items():
        if others:  # instantiations that capture different variables cannot share a list
            continue
        editor.replace(opening + 1, "")
        if tokens.texts[opening + 2] == ",":
            editor.replace(opening + 2, "")
            names = names and f", {names}"
        editor.insert(tokens.partner[opening], names)


def _as_capture(field: Node) -> str:
    variable = field.written.referenced
    is_pack = variable is not None and variables.is_pack(variable)
    return f"{'&' * field.type.is_reference}{captured_name(field)}{'...' * is_pack}"
