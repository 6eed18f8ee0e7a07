"""Lowering one function, constructor, destructor or lambda to a routine."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Protocol

from ....model.directives.parsed import Directive
from ....model.directives.words import Word
from ....model.ir.expressions import Expression, Name, Variable
from ....model.ir.statements import Body, Return
from ....model.ir.types import VOID, Pointer, Record
from ....model.ir.unit import Routine
from ....model.reports.findings import FindingError, unsupported
from ....model.span import Span
from ...core.cleanups import with_cleanup
from ..lowering import constants, variables
from ..lowering.expressions import lower_expression
from ..lowering.places import address_of, dereference
from ..lowering.scope import Callee, Scope
from ..lowering.statements import lower_statement, scoped
from ..objects import initialization, lifetimes
from ..objects.construction import construction, store
from ..objects.copying import Copy
from ..objects.special_members import CONSTRUCTOR, DESTRUCTOR, Source
from ..objects.temporaries import full_statements
from ..reading.classes import written_initializers
from ..reading.libclang import Node
from ..reading.parse_errors import check_function
from ..reading.program import Program
from .invocation import is_indirect, parameter_type, takes_object


class Linker(Protocol):
    """What the code of one function or region needs to know about the rest of its unit."""

    program: Program
    lowered: dict[str, Routine | None]

    def callee(self, function: Node, span: Span) -> Callee: ...

    def static_variable(self, scope: Scope, declaration: Node, span: Span) -> Variable: ...


class DeviceScope(Scope):
    def __init__(self, linker: Linker, place: Span) -> None:
        super().__init__(linker.program, place)
        self.linker = linker

    def expression(self, node: Node) -> Expression:
        return lower_expression(self, node)

    def statement(self, node: Node) -> Body:
        return lower_statement(self, node)

    def callee(self, function: Node, span: Span) -> Callee:
        return self.linker.callee(function, span)

    def lowered_routine(self, link_name: str) -> Routine | None:
        return self.linker.lowered.get(link_name)


class _FunctionScope(DeviceScope):
    def __init__(self, linker: Linker, function: Node, place: Span) -> None:
        super().__init__(linker, place)
        self.result = function.result_type
        self.has_constant_object = function.is_const_method
        self._owner = function.parent if takes_object(function) else None
        self.receiver: tuple[Variable, ...] = ()
        if self._owner:
            is_hidden = self._owner.is_closure or function.is_library
            type = Pointer(self.types.record(self._owner))
            self.receiver = (
                Variable("closure" if self._owner.is_closure else "this", type, place, artificial=is_hidden),
            )

    def _captured(self, name: str, span: Span, position: int = 0) -> Expression | None:
        """`position` picks one of a pack, whose fields all have its name."""
        if self._owner is None or not self._owner.is_closure:
            return None
        fields = [field for field in self._owner.type.fields if self.types.field(field).name == name]
        closure = dereference(Name(self.receiver[0], span), span, implicit=True)
        return self.field(closure, fields[position], span) if position < len(fields) else None

    def outer_this(self, span: Span) -> Expression:
        captured = self._captured("this", span)
        if captured is None:
            return Name(self.receiver[0], span)
        return captured if isinstance(captured.type, Pointer) else address_of(captured)

    def outer_variable(self, declaration: Node, use: Node) -> Expression:
        span = self.span(use)
        if declaration.has_static_storage:
            return Name(self.linker.static_variable(self, declaration, span), span)
        if captured := self._captured(declaration.name, span, variables.pack_position(declaration) or 0):
            return captured
        raise unsupported(
            f"using `{declaration.name}`, which the lambda does not capture, in device code", span
        )


def lower_function(
    linker: Linker, function: Node, link_name: str, span: Span, directive: Directive | None
) -> Routine:
    scope = _FunctionScope(linker, function, span)
    is_inline = function.is_inline or function.template is not None
    routine = Routine(
        function.name, link_name, (), VOID, (), span, directive, not is_inline, _gang_dimension(directive)
    )
    routine = replace(routine, is_weak="weak" in function.attributes)
    try:
        check_function(scope.program, function, span)
        own = [variables.introduce(scope, each, parameter_type(scope, each)) for each in function.arguments]
        parameters, result = (*scope.receiver, *own), scope.type(function.result_type, function)
        if is_indirect(scope, function.result_type):
            address = Variable("result", Pointer(result), span, artificial=True)
            scope.result_place = dereference(Name(address), span, implicit=True)
            scope.returned_variable = _returned_variable(function)
            parameters, result = (address, *parameters), VOID
        routine = replace(routine, parameters=parameters, result=result)
        body = _body(scope, function, routine)
        routine = replace(routine, body=scope.prologue + body)
        constants.check_copies_stay_inside(scope, routine)
    except FindingError as error:
        scope.findings.append(error.finding)
    scope.program.source.findings += (each for each in scope.findings if not each.stops_build)
    return replace(routine, findings=tuple(each for each in scope.findings if each.stops_build))


def _gang_dimension(directive: Directive | None) -> int:
    gang = directive.find(Word.GANG) if directive else None
    return next((int(value.text) for value in gang.values if value.text.isdigit()), 1) if gang else 1


def _returned_variable(function: Node) -> Node | None:
    """As g++ does, builds an outermost local in the caller's place, if every `return` names it."""
    statements = function.body.children if function.body else []
    returned = set(map(_copied_name, _returns(statements)))
    for local in (
        each for statement in statements if statement.kind == "DeclStmt" for each in statement.children
    ):
        if returned == {local} and local.kind == "VarDecl" and not local.has_static_storage:
            is_alike = (
                local.type.kind == "Record" and local.type.declaration == function.result_type.declaration
            )
            return local if is_alike and local.initializer else None
    return None


def _returns(nodes: Sequence[Node]) -> Iterator[Node]:
    """With each `goto`, which may end a variable's life."""
    for node in nodes:
        if node.kind in ("ReturnStmt", "GotoStmt"):
            yield node
        elif not node.is_expression and node.kind != "DeclStmt":
            yield from _returns(node.children)


def _copied_name(statement: Node) -> Node | None:
    call = statement.operands[0].bare if statement.operands else statement
    if call.kind != "CallExpr" or not (call.referenced and call.referenced.kind == CONSTRUCTOR):
        return None
    name = call.arguments[0].bare if call.referenced.copies else call
    is_plain = name.kind == "DeclRefExpr" and (call.start, call.end) == (name.start, name.end)
    return name.referenced if is_plain else None


def _body(scope: _FunctionScope, function: Node, routine: Routine) -> Body:
    span = routine.span
    if function.is_defaulted and function.copies:  # outside its class
        return _memberwise(scope, function, span)
    if function.body is None:
        raise unsupported(f"the defaulted `{function.name}` in device code", span)
    body = scoped(scope, function.body)
    if function.kind not in (CONSTRUCTOR, DESTRUCTOR):
        return body
    object = dereference(scope.this(span), span, implicit=True)
    if function.kind == DESTRUCTOR:
        return with_cleanup(body, lifetimes.destroy_members(scope, object, span))
    return _member_initializers(scope, function, object, span) + body


def _memberwise(scope: Scope, function: Node, span: Span) -> Body:
    copy, source = (
        Copy(scope, function.kind, Source.taken_by(function), span),
        scope.variables[function.arguments[0].canonical],
    )
    object = dereference(scope.this(span), span, implicit=True)
    steps = copy.members(object, source)
    steps = copy.bytes(object, source) if steps is None else steps
    return steps if function.kind == CONSTRUCTOR else (*steps, Return(scope.this(span), span))


def _member_initializers(scope: Scope, constructor: Node, object: Expression, span: Span) -> Body:
    written = list(written_initializers(constructor))
    for _, value in written:
        scope.program.classes.note(value.type.declaration)
    parts = list(lifetimes.subobjects(scope, object, span))
    given: dict[int, Expression] = {}
    nested: dict[int, Body] = defaultdict(tuple)
    for field, value in written:
        type = scope.types.field(field).type if field else scope.type(value.type, value)
        lowered = initialization.initial_value(scope, value, (field or value).type, type)
        positions = [
            n
            for n, (part, own) in enumerate(parts)
            if (own == field if field else not own and part.type is type)
        ]
        if positions:
            given[positions[0]] = lowered
        elif field:  # a member of an anonymous union or struct
            holder = next(n for n, (_, own) in enumerate(parts) if own and initialization.lies_in(field, own))
            steps = store(scope, scope.field(object, field, span), lowered, span)
            nested[holder] += full_statements(scope, steps, span)
        elif type is object.type:  # the constructor delegates
            return full_statements(scope, store(scope, object, lowered, span), span)
        else:
            raise unsupported(f"in device code, initializing the base `{value.type.spelling}`", span)
    given |= {holder: _anonymous(scope, parts[holder][0], steps, span) for holder, steps in nested.items()}
    return initialization.construct_members(scope, object, given, span, by_constructor=True)


def _anonymous(scope: Scope, part: Expression, stores: Body, span: Span) -> Expression:
    """A construction whose steps work on the anonymous member itself."""
    is_union = isinstance(part.type, Record) and part.type.is_union
    defaults = () if is_union else initialization.default_construct(scope, part, span)
    return construction(part.type, None, span, lambda _: defaults + stores)
