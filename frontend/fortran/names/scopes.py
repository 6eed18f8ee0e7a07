"""Scopes, the things declared in them, and the finding of what a name stands for.

Everything is kept as written. Types and constants are worked out when lowering.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol, TypeVar

from ....model.frozen import frozen
from ....model.reports.findings import unsupported
from ....model.span import Span
from ..reading.action_parser import action_of
from ..reading.actions import Assignment, PointerAssignment, innermost
from ..reading.excerpts import Excerpt
from ..reading.statements import NAME, SPECIFICATIONS, Kind, Statement, is_declare, outline, used_modules
from ..reading.syntax import Bounds, ImpliedDo, Part, Reference, Syntax, TypeSpec, plain_name
from ..reading.units import Header, ProgramUnit, Role, parse_header
from .dialect import Dialect

E = TypeVar("E", bound="Entity")


@dataclass(eq=False, slots=True)
class Symbol:
    """A variable, a named constant, a component, or a procedure whose interface is implicit."""

    name: str
    scope: Scope
    span: Span
    attributes: set[str] = field(default_factory=set)  # with `intent(in)` and its like as written
    type: TypeSpec | None = None  # None if it is implicit
    length: Syntax | None = None  # the 8 of `name*8`
    shape: tuple[Bounds, ...] = ()
    initial: Syntax | None = None
    common: str | None = None  # blank COMMON is ""
    binding: str | None = None  # the name that `bind(C)` gives it
    previous: Symbol | None = None  # the enumerator before it
    selector: Syntax | None = None  # what an associate name stands for
    address: Symbol | None = None  # the Cray pointer that points to it

    def has(self, *attributes: str) -> bool:
        return not self.attributes.isdisjoint(attributes)

    @property
    def is_indirect(self) -> bool:
        return self.has("pointer", "allocatable")

    @property
    def is_polymorphic(self) -> bool:
        return self.has("polymorphic") or (self.type is not None and self.type.keyword == "class")

    @property
    def is_procedure(self) -> bool:
        return self.has("external") or (self.type is not None and self.type.keyword == "procedure")


@dataclass(frozen=True, eq=False, slots=True)
class Procedure:
    """A procedure with an explicit interface."""

    scope: Scope


@dataclass(frozen=True, eq=False, slots=True)
class Generic:
    """One interface block's share of a generic name, an operator or assignment."""

    scope: Scope
    specifics: tuple[str, ...]


@dataclass(frozen=True, eq=False, slots=True)
class StatementFunction:
    scope: Scope
    result: Symbol
    dummies: tuple[str, ...]
    value: Syntax


@frozen
class Binding:
    """A type-bound procedure, or with `specifics` a generic one."""

    procedure: str = ""  # for a deferred binding, its interface
    passed: str | None = ""  # the dummy that receives the object: "" is the first, None is NOPASS
    deferred: bool = False
    may_be_overridden: bool = True
    specifics: tuple[str, ...] = ()


@dataclass(eq=False, slots=True)
class DerivedType:
    name: str
    scope: Scope
    span: Span
    parent: str = ""
    components: dict[str, Symbol] = field(default_factory=dict)
    bindings: dict[str, Binding] = field(default_factory=dict)
    has_procedures: bool = False  # bound or final ones
    finals: list[str] = field(default_factory=list)
    is_parameterized: bool = False


Entity = Symbol | Procedure | Generic | StatementFunction | DerivedType


@frozen
class Use:
    module: str
    renames: dict[str, str]  # from the local name to the module's
    only: bool

    def original(self, name: str) -> str | None:
        """The module's name for what this statement may make visible as `name`."""
        if name in self.renames:
            return self.renames[name]
        return None if self.only or name in self.renames.values() else name


@frozen
class DataSet:
    objects: Sequence[Syntax | ImpliedDo]
    values: Sequence[tuple[Syntax | None, Syntax]]  # each with its repeat count


@dataclass(slots=True)
class Declarations:
    symbols: dict[str, Symbol] = field(default_factory=dict)
    procedures: dict[str, Procedure] = field(default_factory=dict)
    generics: dict[str, list[Generic]] = field(default_factory=dict)
    types: dict[str, DerivedType] = field(default_factory=dict)
    uses: list[Use] = field(default_factory=list)
    implicit: dict[str, TypeSpec | None] = field(default_factory=dict)  # by letter; None is IMPLICIT NONE
    commons: dict[str, list[Symbol]] = field(default_factory=dict)
    equivalences: list[list[Reference]] = field(default_factory=list)
    data: list[DataSet] = field(default_factory=list)
    is_public: dict[str, bool] = field(default_factory=dict)  # "" holds the default
    device_names: set[str] = field(default_factory=set)  # the variables and `/blocks/` of `declare`
    saves_all: bool = False
    unread: list[Statement] = field(default_factory=list)  # INCLUDE lines not found, and unknown syntax


class Modules(Protocol):
    def find(self, name: str) -> Scope | None: ...

    def read(self, scope: Scope) -> Declarations: ...


class Scope:
    """A program unit, or a construct that has names of its own. Nothing is read until it is asked for."""

    def __init__(
        self, unit: ProgramUnit, modules: Modules, dialect: Dialect, host: Scope | None = None
    ) -> None:
        self.unit = unit
        self.modules = modules
        self.dialect = dialect
        self.host = host
        self.owner = self  # the scope of the program unit
        self.statements: Sequence[Statement] = unit.statements
        self.is_interface = False
        self._visible: dict[str, tuple[Entity, ...]] = {}
        self.implicit_symbols: dict[str, Symbol] = {}
        self._unknown_sources: dict[str, str] = {}
        self._children: dict[ProgramUnit, Scope] = {}

    def construct(self, statements: Sequence[Statement] = ()) -> Scope:
        """A scope within this one, for a BLOCK's statements or for associate names and indices."""
        inner = Scope(self.unit, self.modules, self.dialect, self)
        inner.owner, inner.statements = self.owner, statements
        return inner

    def child(self, unit: ProgramUnit) -> Scope:
        if unit not in self._children:
            self._children[unit] = Scope(unit, self.modules, self.dialect, self)
            self._children[unit].is_interface = unit not in self._contained
        return self._children[unit]

    def add(self, name: str, span: Span) -> Symbol:
        self._visible.pop(name, None)
        return self.declared.symbols.setdefault(name, Symbol(name, self, span))

    @property
    def span(self) -> Span:
        return self.unit.span

    @property
    def is_module(self) -> bool:
        return self.unit.role is Role.MODULE

    @property
    def is_procedure(self) -> bool:
        return self.unit.role in (Role.SUBROUTINE, Role.FUNCTION, Role.SEPARATE)

    @cached_property
    def _contained(self) -> frozenset[ProgramUnit]:
        return frozenset(self.unit.contained)

    @cached_property
    def header(self) -> Header:
        return parse_header(self.interface or self.unit)

    @cached_property
    def interface(self) -> ProgramUnit | None:
        """What declares the dummies of a body that starts with MODULE PROCEDURE."""
        if self.unit.role is Role.SEPARATE:
            for scope in self.hosts():
                for definition in scope.unit.definitions.values():
                    for unit in definition.procedures:
                        if unit.name == self.unit.name:
                            return unit
        return None

    @cached_property
    def declared(self) -> Declarations:
        return self.modules.read(self)

    @cached_property
    def sees_declare(self) -> bool:
        """Whether a `declare` directive may name one of its variables. Found without parsing."""
        self.sees_declare = False  # should modules use each other
        return any(map(is_declare, self.statements)) or any(each.sees_declare for each in self._around())

    @cached_property
    def contiguous_callees(self) -> frozenset[str]:
        """The procedures in sight that may have a CONTIGUOUS dummy. Found without parsing, as is the next."""
        self.contiguous_callees = frozenset()
        interfaces = (unit for each in self.unit.definitions.values() for unit in each.procedures)
        own = {
            unit.name
            for unit in (*self.unit.contained, *interfaces)
            if any(each.kind in SPECIFICATIONS and "contiguous" in each.text for each in unit.statements)
        }
        for opening, definition in self.unit.definitions.items() if own else ():  # generics and bindings
            names = {name for each in definition.statements for name in each.names()}
            if not own.isdisjoint((*names, *(unit.name for unit in definition.procedures))):
                is_type = opening.kind is Kind.TYPE_DEFINITION
                own |= names if is_type else opening.names()
        callees = frozenset(own).union(*(each.contiguous_callees for each in self._around()))
        uses = " ".join(each.text for each in self.statements if callees and each.kind is Kind.USE)
        return callees.union(new for new, old in re.findall(rf"({NAME})=>({NAME})", uses) if old in callees)

    @cached_property
    def record_arrays(self) -> frozenset[str]:
        """The variables and components in sight that may be arrays of a derived type."""
        self.record_arrays = frozenset()
        components = (statement for each in self.unit.definitions.values() for statement in each.statements)
        texts = [each.text for each in (*self.statements, *components) if each.text.startswith("type(")]
        own = (
            name
            for text in texts
            for name, shape in re.findall(rf"({NAME})(@?)", outline(text).rpartition("::")[2])
            if shape or "dimension(" in text
        )
        return frozenset(own).union(*(each.record_arrays for each in self._around()))

    def _around(self) -> Iterator[Scope]:
        return filter(None, (self.host, *map(self.modules.find, used_modules(self.statements))))

    def hosts(self) -> Iterator[Scope]:
        """This scope, then those around it."""
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.host

    def find(self, name: str, kind: type[E]) -> E | None:
        return next((entity for entity in self.visible(name) if isinstance(entity, kind)), None)

    def visible(self, name: str) -> tuple[Entity, ...]:
        """All that the name stands for: generics may share it with each other, a type and a procedure."""
        if name in self.statement_functions:
            return (self.statement_functions[name],)
        return self._declared_or_associated(name)

    def _declared_or_associated(self, name: str) -> tuple[Entity, ...]:
        if name not in self._visible:
            found = self._own_or_used(name)
            if self.host and all(isinstance(entity, Generic) for entity in found):
                found += self.host.visible(name)
            self._visible[name] = found
        return self._visible[name]

    def _own_or_used(self, name: str) -> tuple[Entity, ...]:
        declared = self.declared
        own = (declared.procedures.get(name) or declared.symbols.get(name), declared.types.get(name))
        found: list[Entity] = [*declared.generics.get(name, ()), *(entity for entity in own if entity)]
        if name in declared.symbols and not declared.symbols[name].is_procedure:
            return tuple(found)
        for use in declared.uses:
            original = use.original(name)
            # One USE statement's renaming hides the old name from the module's other USE statements too.
            others = (each for each in declared.uses if each.module == use.module)
            if name not in use.renames and any(name in each.renames.values() for each in others):
                continue
            if original and (module := self.modules.find(use.module)) and module.exports(original):
                found.extend(module.visible(original))
        return tuple(dict.fromkeys(found))

    def exports(self, name: str) -> bool:
        access = self.declared.is_public
        return access.get(name, access.get("", True))

    def variable(self, name: str, span: Span) -> Symbol:
        """The variable or constant of this name, which may be implicitly typed."""
        if symbol := self.find(name, Symbol):
            return symbol
        if self.visible(name):
            raise unsupported(f"`{name}` as a variable in device code", span)
        self.require_known(name, span)
        owners = [scope for scope in self.hosts() if scope.owner is scope and not scope.is_module]
        owner = next((scope for scope in reversed(owners) if name in scope.used), self.owner)
        return owner.implicit_symbols.setdefault(name, Symbol(name, owner, span))

    def require_known(self, name: str, span: Span) -> None:
        """Refuses a name that has no declaration here, but may have one that we could not read."""
        if source := self.unknown_source(name):
            help = "compile that with acc-fortran, or name its folder with -I"
            raise unsupported(f"`{name}`, which may be declared in {source},", span, help)

    def unknown_source(self, name: str) -> str:
        """Names what we could not read that may declare the name. Empty if there is no such thing."""
        if name not in self._unknown_sources:
            self._unknown_sources[name] = self._find_unknown_source(name)
        return self._unknown_sources[name]

    def _find_unknown_source(self, name: str) -> str:
        for scope in self.hosts():
            for statement in scope.declared.unread:
                if statement.text.startswith(("include", "use")) or name in statement.names():
                    return f"`{statement.written.text.strip()[:60]}`"
            for use in scope.declared.uses:
                if original := use.original(name):
                    module = self.modules.find(use.module)
                    if not module:
                        return f"module `{use.module}`"
                    if module.exports(original) and (source := module.unknown_source(original)):
                        return source
        return ""

    def implicit_type(self, name: str, span: Span) -> TypeSpec:
        for scope in self.hosts():
            if name[0] in scope.declared.implicit:
                if type := scope.declared.implicit[name[0]]:
                    return type
                raise unsupported(f"`{name}`, whose declaration we cannot find,", span)
            if scope.is_interface:
                break
        return TypeSpec("integer" if "i" <= name[0] <= "n" else "real", Excerpt.of_text(name, span))

    def derived_type(self, name: str, span: Span) -> DerivedType:
        if derived := self.find(name, DerivedType):
            return derived
        self.require_known(name, span)
        raise unsupported(f"the type `{name}`, whose definition we cannot find,", span)

    @cached_property
    def mentioned(self) -> frozenset[str]:
        return frozenset(name for statement in self.statements for name in statement.names())

    @cached_property
    def used(self) -> frozenset[str]:
        """Leaves out the index of an implied DO in a declaration, which is no variable of the scope."""
        statements = (each for each in self.statements if each.kind is not Kind.DECLARATION)
        return frozenset(name for statement in statements for name in statement.names())

    @cached_property
    def aimed_at_components(self) -> frozenset[str]:
        """The variables whose pointers may be aimed, anywhere within it, at parts of an array's elements."""
        units = [self.unit]
        for unit in units:
            units += unit.contained
        statements = (each for unit in units for each in unit.statements if "=>" in each.text)
        aims = [
            (action.pointer.root, action.target)
            for action in map(
                innermost, (action_of(each) for each in statements if each.kind not in SPECIFICATIONS)
            )
            if isinstance(action, PointerAssignment) and isinstance(action.target, Reference)
        ]
        found = {name for name, target in aims if target.parts[1:] or target.parts[0].lists[1:]}
        while more := {name for name, target in aims if target.root in found} - found:
            found |= more
        return frozenset(found)

    @cached_property
    def statement_functions(self) -> dict[str, StatementFunction]:
        functions: dict[str, StatementFunction] = {}
        for statement in self.statements if self.owner is self else ():
            if statement.kind in SPECIFICATIONS or statement.kind in (Kind.DIRECTIVE, Kind.INERT):
                continue
            if not (function := self._statement_function(statement)):
                break
            functions[function.result.name] = function
        return functions

    def _statement_function(self, statement: Statement) -> StatementFunction | None:
        if statement.kind is not Kind.ASSIGNMENT or not outline(statement.text).partition("=")[0].endswith(
            "@"
        ):
            return None
        match action_of(statement):
            case Assignment(Reference((Part(name, (arguments,)),)), value):
                dummies = tuple(plain_name(argument.value) for argument in arguments)
            case _:
                return None
        entities = self._declared_or_associated(name)
        if not all(dummies) or any(not isinstance(entity, Symbol) or entity.shape for entity in entities):
            return None
        if not entities and self.unknown_source(name):
            return None
        result = self.declared.symbols.get(name) or Symbol(name, self, statement.span)
        return StatementFunction(self, result, dummies, value)

    def is_executable(self, statement: Statement) -> bool:
        if statement.kind in SPECIFICATIONS or statement.kind is Kind.INERT:
            return False
        return all(
            function.value.source.statement is not statement for function in self.statement_functions.values()
        )
