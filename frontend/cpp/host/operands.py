"""What the stub of a directive passes. All instantiations of a template share one stub."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ....model.directives.parsed import Clause, DataReference, Directive, HostText
from ....model.frozen import frozen
from ....model.ir.expressions import Variable
from ....model.ir.operands import HostValue, Operand
from ....model.ir.types import LONG, Array, Dimension, Pointer, Record, Type, VariableArray
from ....model.reports.findings import Code, Finding, invalid_directive
from ...cfamily.operands import Passed, describe
from ...cfamily.stubs import Argument, Spliced
from ..functions.routines import Routines
from ..reading.libclang import CppType, Node
from ..reading.program import Marker, Program
from .regions import HostUse, full_name, qualified_name

_VARIABLES = ("VarDecl", "ParmDecl", "UnexposedDecl")
_CONTAINERS = ("vector", "array", "valarray", "span", "unique_ptr")


@frozen
class Item:
    """One operand of one site."""

    argument: Passed | HostText
    declaration: Node | None = None  # of the variable, if the operand is a whole one
    is_lvalue: bool = True
    is_computed: bool = False  # an integer that needs a variable of the stub's own, to be passed by address

    @property
    def operand(self) -> Operand:
        return self.argument.variable if isinstance(self.argument, Passed) else HostValue()


def root_of(node: Node) -> Node | None:
    """The declaration that a path such as `grid.u[k]` starts from; None if that is `this`."""
    node = node.bare
    named = node.referenced
    if node.kind == "DeclRefExpr" or (node.kind == "MemberRefExpr" and named and named.kind == "VarDecl"):
        return named
    if node.kind == "CallExpr" and named and named.name.startswith("operator"):
        return root_of(node.arguments[0])
    return root_of(node.operands[0]) if node.operands else None


def resolve_roots(marker: Marker) -> Directive:
    """Gives each reference the root by which captures go: `this` for a bare member, else a full name."""
    nodes = marker.expressions

    def resolve(reference: DataReference) -> DataReference:
        if reference.base not in nodes:
            return reference
        root = root_of(nodes[reference.base])
        return replace(reference, root=qualified_name(root) if root else "this")

    def with_roots(clause: Clause) -> Clause:
        return replace(clause, references=tuple(map(resolve, clause.references)))

    return replace(marker.directive, clauses=tuple(map(with_roots, marker.directive.clauses)))


def clause_items(routines: Routines, marker: Marker) -> list[Item]:
    nodes = marker.expressions
    return [
        _reference(routines, each, nodes[each.base]) if isinstance(each, DataReference) else Item(each)
        for each in marker.directive.host_operands()
    ]


def _reference(routines: Routines, reference: DataReference, node: Node) -> Item:
    program = routines.program
    named = node.referenced if node.kind in ("DeclRefExpr", "MemberRefExpr") else None
    if named is not None and named.kind not in (*_VARIABLES, "FieldDecl"):
        message = f"`{reference.base}` is not a variable"
        raise invalid_directive(message, reference.span, variable=reference.base)
    variable = named if named and named.kind in _VARIABLES else None
    name = qualified_name(variable) if variable else full_name(reference)
    if reference.subscripts and (element := _element_type(program, node.type)):
        _note_extension(program, reference, f"{reference.base}.data()")
        passed = describe(f"{name}.data()", f"&({reference.base})[0]", Pointer(_host_type(program, element)))
        item = Item(passed, is_lvalue=False)
    else:
        type = _host_type(program, node.type, is_decayed=bool(variable and variable.is_decayed))
        passed = describe(name, reference.base, type)
        item = _with_facts(routines, Item(passed, variable, _is_lvalue(node)), node.type)
    if reference.base.endswith("()"):
        _note_extension(program, reference, reference.base)
    if len(reference.subscripts) > passed.variable.rank:
        message = f"`{reference.text}` has more subscripts than `{reference.base}` has dimensions"
        raise invalid_directive(message, reference.span, variable=reference.base)
    return item


def _is_lvalue(node: Node) -> bool:
    if node.kind == "CallExpr":
        return node.referenced is not None and node.referenced.result_type.is_reference
    return node.kind != "CXXThisExpr"


def _element_type(program: Program, type: CppType) -> CppType | None:
    """Of a class that keeps its elements side by side, as far as one can tell."""
    if type.kind != "Record":
        return None
    if type.declaration.is_library:
        if type.declaration.name not in _CONTAINERS:
            return None
        first = type.template_arguments[0]
        return first.element if type.declaration.name == "unique_ptr" and first.is_array else first
    results = (
        each.result_type for each in program.classes.methods(type.declaration) if each.name == "operator[]"
    )
    return next((result.pointee for result in results if result.is_reference), None)


def _note_extension(program: Program, reference: DataReference, pointer: str) -> None:
    message = f"the standard allows a section only of an array or a pointer variable, not `{reference.text}`"
    help = f"take a pointer first, `auto *p = {pointer}`, and name a section of that"
    program.source.findings.append(
        Finding(Code.NONPORTABLE, message, reference.span, reference.base, help=help)
    )


def _host_type(program: Program, type: CppType, *, is_decayed: bool = False) -> Type:
    """Only the nesting matters here, since the host compiler supplies the extents."""
    if is_decayed:
        return Pointer(_host_type(program, type.element))
    if type.kind == "Pointer" and type.pointee.kind not in ("FunctionProto", "Void"):
        return Pointer(_host_type(program, type.pointee))
    if type.kind == "VariableArray":
        return VariableArray(_host_type(program, type.element), Variable("extent", LONG))
    if type.is_array:
        return Array(_host_type(program, type.element), (Dimension(max(type.extent, 0)),))
    return program.types.lower(type) or Record(type.spelling, (), type.size, type.alignment)


def capture_item(routines: Routines, use: HostUse) -> Item:
    declaration = use.declaration
    passed = describe(use.name, use.text, use.variable.type)
    if declaration is None:
        return Item(passed, is_lvalue=False, is_computed=use.variable.artificial)
    return _with_facts(routines, Item(passed, declaration), declaration.type.referent)


def _with_facts(routines: Routines, item: Item, type: CppType) -> Item:
    declaration = item.declaration
    is_pointer = type.kind == "Pointer" or bool(declaration and declaration.is_decayed)
    # A constant pointer's target may well be written, and so may a constant object's `mutable` members.
    is_constant = bool(
        declaration and declaration.type.is_const and not (is_pointer or declaration.type.has_mutable_part)
    )
    return amend(
        item,
        link_name=routines.link_name(declaration) if declaration and declaration.has_static_storage else "",
        is_dummy=bool(declaration and declaration.kind == "ParmDecl"),
        is_constant=is_constant and type.kind != "Record",
        is_restrict=type.is_restrict,
    )


def amend(item: Item, **facts: str | bool) -> Item:
    if not isinstance(item.argument, Passed):
        return item
    variable = replace(item.argument.variable, **facts)  # type: ignore[arg-type]
    return replace(item, argument=replace(item.argument, variable=variable))


def shared_argument(items: Sequence[Item | None], position: int, is_site: Callable[[int], str]) -> Argument:
    """One way to pass an operand that suits every instantiation. None is for one that does not use it."""
    present = [item for item in items if item]
    first = present[0].argument
    if not isinstance(first, Passed):
        return first
    shapes = {_shape(item.argument) for item in present if isinstance(item.argument, Passed)}
    if len(present) == len(items) and len(shapes) == 1 and all(item.is_lvalue for item in present):
        is_uniform = all(item.argument == first for item in present)
        return first if is_uniform else replace(first, variable=replace(first.variable, element=None))
    prelude, text = "", first.text
    if present[0].is_computed:
        text = f"acc_emulate_extent_{position}"
        prelude = f"const long {text} = {first.text}; "
    push = f"acc_emulate::push({text});"
    if len(present) < len(items):
        users = " || ".join(is_site(index) for index, item in enumerate(items) if item)
        push = f"if ({users}) {push} else acc_emulate::push_nothing();"
    return Spliced(prelude + push)


def _shape(passed: Passed) -> tuple[object, ...]:
    return passed.variable.form, passed.extents, passed.sized
