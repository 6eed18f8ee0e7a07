"""A compute construct's device code, and the host variables that it uses."""

from typing import Any

from ....model.directives.parsed import DataReference
from ....model.directives.words import Word
from ....model.frozen import frozen
from ....model.ir.expressions import Expression, Member, Name, Variable
from ....model.ir.statements import Annotation, Body
from ....model.ir.traversal import free_variables, transform
from ....model.ir.types import LONG, Pointer
from ....model.reports.findings import unsupported
from ....model.span import Span
from ...cfamily.operands import element_text
from ..functions.definitions import DeviceScope
from ..functions.routines import Routines
from ..lowering import variables
from ..lowering.statements import GovernedStatement
from ..reading.libclang import Node
from ..reading.program import Marker


@frozen
class HostUse:
    """A host variable of a region. Without a declaration it is `this`, a member, or an array's extent."""

    variable: Variable
    text: str
    name: str  # as clauses know it
    declaration: Node | None = None


@frozen
class LoweredRegion:
    annotation: Annotation
    body: Body
    uses: tuple[HostUse, ...]


class _RegionScope(DeviceScope):
    def __init__(self, routines: Routines, marker: Marker, owner: Node | None) -> None:
        super().__init__(routines, marker.directive.span)
        self.uses: dict[Variable, HostUse] = {}
        self._owner = owner
        self._tokens = routines.program.tokens_of(marker.node)
        self._this: Variable | None = None

    def outer_this(self, span: Span) -> Expression:
        if self._this is None:
            assert self._owner is not None
            self._this = Variable("this", Pointer(self.types.record(self._owner)), span)
            self.uses[self._this] = HostUse(self._this, "this", "this")
        return Name(self._this, span)

    def outer_variable(self, declaration: Node, use: Node) -> Expression:
        span = self.span(use)
        text, name = self._spelling(declaration, use), qualified_name(declaration)
        if (position := variables.pack_position(declaration)) is not None:
            text, name = f"acc_emulate::nth<{position}>::of({name}...)", f"{name}...[{position}]"

        def extent(depth: int) -> Variable:
            variable = Variable(f"{declaration.name}_extent", LONG, span, artificial=True)
            whole, part = (f"sizeof({element_text(text, level)})" for level in (depth, depth + 1))
            self.uses[variable] = HostUse(variable, f"{part} ? {whole} / {part} : 0", variable.name)
            return variable

        type = variables.declared_type(self, declaration.definition or declaration, extent)
        if declaration.type.is_reference and isinstance(type, Pointer):
            type = type.target
        variable = Variable(name.rpartition("::")[2], type, self.span(declaration))
        self.uses[variable] = HostUse(variable, text, name, declaration)
        return Name(variable, span)

    def _spelling(self, declaration: Node, use: Node) -> str:
        """How the stub can name a variable: as the region does, unless a default argument brought it in."""
        program = self.program
        if not declaration.has_static_storage:
            return declaration.name
        if not declaration.is_library and program.token_of(declaration) in self._tokens:
            what = f"the static variable `{declaration.name}` within a compute construct"
            raise unsupported(what, self.span(declaration), "declare it ahead of the construct")
        is_written_here = not use.is_library and program.token_of(use) in self._tokens
        return " ".join(program.text_of(use).split()) if is_written_here else qualified_name(declaration)


def qualified_name(declaration: Node) -> str:
    owner = declaration.parent
    while owner is not None and (owner.kind == "LinkageSpec" or not owner.name.isidentifier()):
        owner = owner.parent
    if owner is None or owner.kind not in ("Namespace", "StructDecl", "ClassDecl"):
        return declaration.name
    return f"{qualified_name(owner)}::{declaration.name}"


def lower_region(routines: Routines, marker: Marker, owner: Node | None) -> LoweredRegion:
    """`owner` is the class that `this` points to."""
    scope = _RegionScope(routines, marker, owner)
    try:
        annotation, body = GovernedStatement(scope, marker).region()
    finally:
        routines.program.source.findings += scope.findings
    annotation, body = _pass_members_apart(scope, marker, (annotation, body))
    used = [variable for variable in free_variables((annotation, body)) if variable in scope.uses]
    return LoweredRegion(annotation, body, tuple(scope.uses[variable] for variable in used))


def _pass_members_apart(
    scope: _RegionScope, marker: Marker, code: tuple[Annotation, Body]
) -> tuple[Annotation, Body]:
    """A member in `firstprivate` or `deviceptr` has the host's value, whatever its device copy holds."""
    clauses = (
        clause for clause in marker.directive.clauses if clause.word in (Word.FIRSTPRIVATE, Word.DEVICEPTR)
    )
    stand_ins: dict[Expression, Variable] = {}
    for reference in (reference for clause in clauses for reference in clause.references):
        node = marker.expressions[reference.base]
        if node.kind == "MemberRefExpr" and isinstance(place := scope.expression(node), Member):
            variable = stand_ins[place] = Variable(reference.base, place.type, reference.span)
            scope.uses[variable] = HostUse(variable, reference.base, full_name(reference))

    def change(node: Any) -> Any:
        return Name(stand_ins[node], node.span) if isinstance(node, Member) and node in stand_ins else node

    return transform(code, change) if stand_ins else code


def full_name(reference: DataReference) -> str:
    """With the `this->` that a bare member leaves out."""
    is_bare = reference.root == "this" and not reference.base.startswith(("this", "(*this)"))
    return f"this->{reference.base}" if is_bare else reference.base
