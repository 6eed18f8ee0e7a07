"""Which constructors, assignments and destructor a class has, where libclang shows no call of them."""

from collections.abc import Callable
from enum import Enum

from ....model.ir.types import Record, Type, innermost
from ....model.reports.findings import unsupported
from ....model.span import Span
from ..lowering.scope import Scope
from ..reading.classes import declared_methods, member_records
from ..reading.libclang import CppType, Node

CONSTRUCTOR, ASSIGNMENT, DESTRUCTOR = "CXXConstructor", "CXXMethod", "CXXDestructor"


class Source(Enum):
    """What an object is copied from, which chooses among overloads. Each names the reference that fits."""

    CONSTANT = "const T &"
    MUTABLE = "T &"
    EXPIRING = "T &&"

    @staticmethod
    def taken_by(function: Node) -> "Source":
        return Source.of(function.arguments[0].type)

    @staticmethod
    def of(type: CppType) -> "Source":
        if type.kind == "RValueReference":
            return Source.EXPIRING
        return Source.MUTABLE if type.is_reference and not type.pointee.is_const else Source.CONSTANT


def is_passed_by_address(scope: Scope, type: Type) -> bool:
    """Whether copying or destroying such an object runs code, so that its bytes may not be moved."""
    record = innermost(type)
    return isinstance(record, Record) and scope.program.classes.is_nontrivial(
        scope.types.declaration_of(record)
    )


def user_provided(scope: Scope, record: Record, wanted: Callable[[Node], bool], span: Span) -> Node | None:
    """None where the compiler writes the function."""
    declaration = scope.types.declaration_of(record)
    provided = [
        method
        for method in scope.program.classes.methods(declaration)
        if wanted(method) and not method.is_defaulted and not method.is_deleted
    ]
    if provided:
        return provided[0]
    declared = [
        method for method in declared_methods(declaration) if wanted(method) and not method.is_deleted
    ]
    if declared and not any(method.is_defaulted or _does_nothing(method) for method in declared):
        what = (
            f"in device code, `{declared[0].name}` of `{record.name}`, which this file does not instantiate,"
        )
        raise unsupported(what, span)
    return None


def copier(scope: Scope, record: Record, kind: str, source: Source, span: Span) -> tuple[Node | None, Source]:
    """What copies or moves a subobject, and what that takes it as. The last resort is the constant."""
    if source is not Source.CONSTANT and not _has_copier(
        scope, scope.types.declaration_of(record), kind, source
    ):
        if template := forwarder(scope, record, kind, source):
            return template, source
        source = Source.CONSTANT
    return user_provided(scope, record, lambda method: _copies(method, kind, source), span), source


def forwarder(scope: Scope, record: Record, kind: str, source: Source) -> Node | None:
    """An instance of a template such as `T(U &&)`, which fits a variable better than `T(const T &)` does."""
    declaration = scope.types.declaration_of(record)
    for method in scope.program.classes.methods(declaration):
        is_alike = method.kind == kind and (kind == CONSTRUCTOR or method.name == "operator=")
        if is_alike and method.arguments and not method.copies and Source.taken_by(method) is source:
            first, *others = method.arguments
            if first.type.referent.declaration == declaration and all(each.initializer for each in others):
                return method
    return None


def _has_copier(scope: Scope, record: Node, kind: str, source: Source) -> bool:
    """Written or implied, for just this kind of source."""
    classes, declared = scope.program.classes, declared_methods(record)
    if source is Source.MUTABLE:
        if any(each.kind == kind and each.copies for each in declared):
            return any(_copies(each, kind, source) for each in declared)
        return _copies_no_constant(scope, record, kind)
    if not any(method.copies or method.kind == DESTRUCTOR for method in declared):
        return True
    return any(
        _copies(each, kind, source) and not each.is_deleted for each in (*declared, *classes.methods(record))
    )


def _copies_no_constant(scope: Scope, record: Node, kind: str) -> bool:
    """A class that declares no copy takes after its parts."""
    if sources := {
        Source.taken_by(each) for each in declared_methods(record) if each.kind == kind and each.copies
    }:
        return Source.MUTABLE in sources and Source.CONSTANT not in sources
    bases = (base.record for base in scope.program.classes.bases(record) if base.record)
    return any(_copies_no_constant(scope, part, kind) for part in (*bases, *member_records(record)))


def _copies(method: Node, kind: str, source: Source) -> bool:
    is_for_temporaries = method.type.spelling.removesuffix(" noexcept").endswith(") &&")
    return (
        method.kind == kind and method.copies and not is_for_temporaries and Source.taken_by(method) is source
    )


def _does_nothing(method: Node) -> bool:
    body = method.body
    is_empty = body is not None and not body.children
    return is_empty and not method.copies and not any(child.is_expression for child in method.children)
