"""The functions that a unit's device code can reach, and the names by which units find each other's."""

from collections.abc import Iterator

from ....model.directives.parsed import Directive
from ....model.directives.words import Word
from ....model.frozen import frozen
from ....model.ir.expressions import Variable
from ....model.ir.traversal import free_variables, refusals_in
from ....model.ir.types import VOID
from ....model.ir.unit import Routine
from ....model.reports.findings import Code, Finding, FindingError, unsupported
from ....model.span import Span
from ..lowering import variables
from ..lowering.scope import Callee, Scope
from ..reading.libclang import Node
from ..reading.program import Program
from .definitions import lower_function
from .routine_directives import RoutineDirectives


@frozen
class _Request:
    definition: Node
    place: Span  # the function's own or, for one of the standard library, its caller's


class Routines:
    """Functions are lowered when first called. One of the library's is lowered for each of its callers."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.directives = RoutineDirectives(program)
        self._callees: dict[_Request, Callee] = {}
        self.lowered: dict[str, Routine | None] = {}  # by link name
        self._private: dict[Node, int] = {}
        self._statics: dict[Node, Variable] = {}

    def link_name(self, declaration: Node) -> str:
        """libclang mangles every lambda of a function as `$_0`, so a private name gets a number of ours."""
        name = declaration.mangled_name
        if declaration.is_external and "$_" not in name:
            return name
        number = self._private.setdefault(declaration.canonical, len(self._private))
        return f"{name}.{self.program.source.identity:x}.{number}"

    def static_variable(self, scope: Scope, declaration: Node, span: Span) -> Variable:
        if declaration.canonical not in self._statics:
            definition = declaration.definition or declaration
            if definition.type.is_reference:
                raise unsupported(f"using the static reference `{declaration.name}` in a routine", span)
            type = variables.declared_type(scope, definition, lambda _: Variable("", VOID))
            name = self.link_name(declaration)
            variable = Variable(
                declaration.name, type, span, name, is_exported=name == declaration.mangled_name
            )
            self._statics[declaration.canonical] = variable
        return self._statics[declaration.canonical]

    def callee(self, function: Node, span: Span) -> Callee:
        directive = self.directives.of(function)
        bound = self.directives.bound(function)
        if isinstance(bound, str):
            return Callee(bound)
        if bound:
            function, directive = bound, self.directives.of(bound) or directive
        definition = function.definition
        if definition is None and function.is_library and function.mangled_name != function.name:
            raise _library_refusal(function, span, "the library has no device code for it")
        if definition is None:
            return Callee(self.link_name(function))
        request = _Request(definition, span if definition.is_library else self.program.span(definition))
        if request not in self._callees:
            name = self.link_name(definition)
            if definition.is_library:
                name = f"{name}.{self.program.source.identity:x}.{len(self._callees)}"
            self._callees[request] = Callee(name)
            self._callees[request] = self._lower(request, name, directive)
            self.lowered[name] = self._callees[request].routine
        routine = self._callees[request].routine
        if definition.is_library and routine and (cause := next(_faults(routine), None)):
            raise _library_refusal(function, span, cause.notes[0] if cause.notes else cause.message)
        return self._callees[request]

    def _lower(self, request: _Request, link_name: str, directive: Directive | None) -> Callee:
        routine = lower_function(self, request.definition, link_name, request.place, directive)
        is_sequential = (
            directive is None or directive.find(Word.SEQ) is not None or directive.traits.has_threads
        )
        is_closed = not any(_faults(routine)) and not any(
            each.link_name for each in free_variables(routine.body)
        )
        return Callee(
            link_name, routine, may_inline=is_sequential and is_closed and not routine.needs_directive
        )

    def has_lowered(self, function: Node) -> bool:
        return _Request(function, self.program.span(function)) in self._callees

    def lower_marked(self) -> list[str]:
        """Other files may call any function that has a `routine` directive."""
        marked = (function for function in self.directives.functions if function.definition)
        return [self.callee(function, self.program.span(function)).link_name for function in marked]


def _faults(routine: Routine) -> Iterator[Finding]:
    yield from routine.findings
    yield from (refusal.finding for refusal in refusals_in(routine.body))


def _library_refusal(function: Node, span: Span, reason: str) -> FindingError:
    owner = function.parent.name if function.parent and function.takes_this else "std"
    name = f"{owner}::{function.name}"
    message = f"calling `{name}` in device code is not supported"
    return FindingError(Finding(Code.UNSUPPORTED, message, span, name, notes=(reason,)))
