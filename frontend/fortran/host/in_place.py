"""Passes an array itself where NVHPC does, and gfortran would pass a copy, which is not on the device.

That is so for an array that turns out to suit a CONTIGUOUS dummy, and for `cells%x`. Such an argument gives
way to a pointer whose descriptor the runtime fills in. If it cannot, the call is made as written.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from ....model.ir.operands import Form
from ....model.ir.types import Complex, Record, size_of
from ....model.reports.findings import FindingError
from ..lowering.calls import specifics_of
from ..lowering.objects.bindings import bindings_named
from ..names.scopes import Procedure, Scope, Symbol
from ..reading.action_parser import action_of
from ..reading.actions import Assignment, Condition, Counting, Guarded, Output, ProcedureCall, innermost
from ..reading.statements import NAME, Kind, Statement
from ..reading.syntax import ImpliedDo, Reference, Syntax, Triplet, nodes_in, references_in
from .objects import HostObject, object_designated
from .operands import Operands, deferred_shape, with_interface
from .sites import USE_STUBS

_CALL = re.compile(r"(?:^|(?<=\)))call")
_CALLED = re.compile(rf"({NAME})\(")
_MEMBER = re.compile(rf"({NAME})(?:\([^()]*:[^()]*\))?%{NAME}(?=[,)])")
_COMPLEX_PART = re.compile(r"%(?:re|im)[,)]")


_PURE = ("size", "lbound", "ubound", "min", "max", "mod", "modulo", "abs")
TEST = "acc_emulate_test"


class _View(NamedTuple):
    actual: Reference
    declaration: str
    aiming: list[str]
    is_ready: str


def may_be_copied(scope: Scope, statement: Statement) -> bool:
    """Without parsing, since even a file with no directives is asked."""
    text = statement.text
    may_call = statement.kind is Kind.ACTION and text.startswith(("call", "if(", "print", "write("))
    is_test = statement.kind is Kind.ARM and text.startswith("elseif(")
    if statement.kind not in (Kind.ASSIGNMENT, Kind.IF_THEN, Kind.DO) and not may_call and not is_test:
        return False
    if (callees := scope.contiguous_callees) and not callees.isdisjoint(_CALLED.findall(_CALL.sub("", text))):
        return True
    return "%" in text and (
        not scope.record_arrays.isdisjoint(_MEMBER.findall(text)) or bool(_COMPLEX_PART.search(text))
    )


def passed_in_place(operands: Operands, statement: Statement) -> tuple[list[str], list[str]]:
    """The lines to go before and after the statement, if any."""
    action = action_of(statement)
    inner = innermost(action)
    is_plain = not isinstance(action, Guarded) or action.keyword == "if"
    if not is_plain or not isinstance(inner, ProcedureCall | Assignment | Output):
        return [], []
    if not (views := _views(operands, inner)):
        return [], []
    first = action.action_text.start if isinstance(action, Guarded) else 0
    text = _with_views(statement, views)[statement.written_range(first, first)[0] :]
    return [*_opening(views), text, "else"], ["end if", "end block"]


def tested_in_place(operands: Operands, statement: Statement, condition: str = TEST) -> tuple[list[str], str]:
    """Any lines that open a block and set `TEST` to the statement's condition, and its text with another."""
    match action_of(statement):
        case Guarded("if", test) | Condition(test) if test and (views := _views(operands, test)):
            lines = [*_opening(views, f"logical :: {TEST}"), *_setting(TEST, test, statement, views)]
            return lines, _with_names(statement, [(test, condition)])
    return [], ""


def counted_in_place(operands: Operands, head: Statement) -> tuple[list[str], str]:
    """Any lines that open a block and work out a DO loop's bounds, and its text with those."""
    if not isinstance(loop := action_of(head), Counting):
        return [], ""
    lines: list[str] = []
    named: list[tuple[Syntax, str]] = []
    for bound in loop.bounds:
        if views := _views(operands, bound):
            named.append((bound, name := f"acc_emulate_limit_{len(named)}"))
            lines += [*_opening(views), *_setting(name, bound, head, views), "end block"]
    index = named and operands.type_name(object_designated(operands.file, operands.scope, loop.index))
    if not index:
        return [], ""
    return ["block", *(f"{index.text} :: {name}" for _, name in named), *lines], _with_names(head, named)


def _setting(name: str, value: Syntax, statement: Statement, views: list[_View]) -> list[str]:
    start, end = statement.written_range(value.source.start, value.source.end)
    text, changed = statement.written.text, _with_views(statement, views)
    own = changed[start : end + len(changed) - len(text)]
    return [f"{name} = {own}", "else", f"{name} = {text[start:end]}", "end if"]


def _views(operands: Operands, tree: Syntax | ProcedureCall | Assignment | Output) -> list[_View]:
    views: list[_View] = []
    indices = {node.index.root for node in nodes_in(tree) if isinstance(node, ImpliedDo)}
    for call in references_in(tree):
        with suppress(FindingError):
            for actual, found, dummy in _arguments(operands, call):
                is_fixed = indices.isdisjoint(each.root for each in references_in(actual))
                if is_fixed and (view := _view(operands, actual, found, dummy, _pointer(len(views)))):
                    views.append(view)
    return views


def _with_views(statement: Statement, views: list[_View]) -> str:
    return _with_names(statement, [(view.actual, _pointer(number)) for number, view in enumerate(views)])


def _with_names(statement: Statement, named: Sequence[tuple[Syntax, str]]) -> str:
    text = statement.written.text
    for part, name in sorted(named, key=lambda pair: -pair[0].source.start):
        start, end = statement.written_range(part.source.start, part.source.end)
        text = text[:start] + name + text[end:]
    return text


def _opening(views: list[_View], *declarations: str) -> list[str]:
    return [
        *("block", USE_STUBS, *declarations),
        *(view.declaration for view in views),
        *(line for view in views for line in view.aiming),
        f"if ({' .and. '.join(view.is_ready for view in views)}) then",
    ]


def _pointer(number: int) -> str:
    return f"acc_emulate_view_{number}"


def _callees(operands: Operands, call: Reference) -> Iterator[tuple[Scope, Sequence[str]]]:
    """The procedures that it may call, each with the dummies that its list of arguments is for."""
    scope, name = operands.scope, call.parts[-1].name
    if len(call.parts) == 1:
        plain = scope.find(name, Procedure)
        for callee in (*specifics_of(scope, name), *([plain.scope] if plain else [])):
            yield callee, callee.header.dummies
        return
    if not scope.find(call.root, Symbol):
        return
    parent = object_designated(operands.file, scope, replace(call, parts=call.parts[:-1])).element
    if not isinstance(parent, Record):
        return
    derived = operands.file.derived_types[parent]
    specifics = [each for _, binding in bindings_named(derived, name) for each in binding.specifics]
    for specific in specifics or [name]:
        for owner, binding in islice(bindings_named(derived, specific), 1):
            if procedure := owner.scope.find(binding.procedure, Procedure):
                dummies = procedure.scope.header.dummies
                passed = dummies[0] if binding.passed == "" else binding.passed
                yield procedure.scope, [each for each in dummies if each != passed]


def _arguments(operands: Operands, call: Reference) -> Iterator[tuple[Reference, HostObject, Symbol]]:
    """Those for assumed-shape dummies, on which all the procedures that may be meant agree."""
    callees = list(_callees(operands, call)) if call.arguments else []
    for position, argument in enumerate(call.arguments if callees else ()):
        actual = argument.value
        if not isinstance(actual, Reference) or not operands.scope.find(actual.root, Symbol):
            continue
        named = (
            callee.declared.symbols.get(argument.keyword or "".join(dummies[position : position + 1]))
            for callee, dummies in callees
        )
        if not (arrays := [dummy for dummy in named if dummy and dummy.shape]):
            continue
        found = _with_complex_part(object_designated(operands.file, operands.scope, actual), actual)
        fitting = [dummy for dummy in arrays if len(dummy.shape) == found.rank]
        kinds = {(dummy.has("contiguous"), dummy.has("optional")) for dummy in fitting}
        if len(kinds) == 1 and all(map(_is_assumed_shape, fitting)):
            yield actual, found, fitting[0]


def _with_complex_part(found: HostObject, actual: Reference) -> HostObject:
    """`z%re` and `z%im` are members too, unless `z` is itself one of an array's."""
    whole = found.parent
    if not whole or not isinstance(whole.element, Complex) or (whole.parent and whole.parent.rank):
        return found
    part = whole.element.part
    return replace(found, element=part, rank=whole.rank, offset=part.size * (actual.parts[-1].name == "im"))


def _is_assumed_shape(dummy: Symbol) -> bool:
    is_plain = not dummy.is_indirect and not dummy.is_polymorphic and not dummy.has("value")
    return is_plain and bool(dummy.shape) and all(bounds.mark == ":" for bounds in dummy.shape)


def _view(
    operands: Operands, actual: Reference, found: HostObject, dummy: Symbol, pointer: str
) -> _View | None:
    is_member = found.parent is not None and bool(found.parent.rank)
    whole = found.parent if found.parent and is_member else found
    may_be_null = dummy.has("optional") and not is_member and operands.form(found) is Form.POINTER
    if (
        may_be_null
        or not whole.symbol
        or whole.symbol.is_polymorphic
        or _is_indexed_by_call(operands, actual)
    ):
        return None
    needs_contiguity = dummy.has("contiguous")
    if needs_contiguity == is_member or (needs_contiguity and _is_simply_contiguous(operands, found, actual)):
        return None
    own, wholes = operands.type_name(found), operands.type_name(whole)
    if not own or not wholes or own.uses or wholes.uses:
        return None
    shape = deferred_shape(found.rank)
    interface = [
        "pure subroutine acc_emulate_view(acc_emulate_p, acc_emulate_x, acc_emulate_at, acc_emulate_bytes)",
        "import",
        f"{own.text}, pointer{', contiguous' * needs_contiguity} :: acc_emulate_p{shape}",
        f"{wholes.text}, target, intent(in) :: acc_emulate_x{shape}",
        "integer(8), value :: acc_emulate_at, acc_emulate_bytes",
    ]
    assert found.element
    place = f"{found.offset}_8, {size_of(found.element)}_8" if is_member else "0_8, 0_8"
    aiming = with_interface(interface, f"call acc_emulate_view({pointer}, {whole.text}, {place})")
    is_ready = f"acc_emulate_associated({pointer})"
    if found.root.has("optional"):  # a null pointer is absent too
        is_there = f"acc_emulate_present({actual.root})"
        aiming = [f"nullify({pointer})", f"if ({is_there}) then", *aiming, "end if"]
        is_ready = f"({is_ready} .or. .not. {is_there})" if dummy.has("optional") else is_ready
    declaration = f"{own.text}, pointer{', contiguous' * needs_contiguity} :: {pointer}{shape}"
    return _View(actual, declaration, aiming, is_ready)


def _is_simply_contiguous(operands: Operands, found: HostObject, actual: Reference) -> bool:
    """Near enough: gfortran passes these as they are."""
    may_have_gaps = operands.form(found) in (Form.ASSUMED_SHAPE, Form.POINTER) and not found.has("contiguous")
    ranges = [argument.value for argument in actual.arguments if isinstance(argument.value, Triplet)]
    return not may_have_gaps and all(each == Triplet(None, None, None) for each in ranges[:-1])


def _is_indexed_by_call(operands: Operands, actual: Reference) -> bool:
    """The subscripts may be worked out twice."""
    for each in (each for each in references_in(actual.parts) if each.arguments):
        if each.root in _PURE and not operands.scope.find(each.root, Procedure):
            continue
        found = operands.scope.find(each.root, Symbol) and object_designated(
            operands.file, operands.scope, each
        )
        if not found or not found.symbol or not found.symbol.shape or found.rank:
            return True
    return False
