"""What is remembered about a file, and about the piece of it that is being lowered."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum, auto

from pycparser import c_ast

from ...model.directives.parsed import Directive
from ...model.frozen import frozen
from ...model.ir.expressions import Expression, Variable
from ...model.ir.statements import Body, Statement
from ...model.ir.types import VOID, Record, Type, alignment_of
from ...model.reports.findings import Finding, unsupported
from ...model.span import Span
from ..cfamily.constants import evaluate_integer
from ..cfamily.conversions import decay
from ..cfamily.source import Source
from .reading.declarations import TaggedType
from .reading.dialect import Dialect
from .reading.layout import Packing
from .reading.parsing import Syntax, parse_expression, parse_fragment
from .reading.scopes import Scope, Symbol


@frozen
class Declared:
    """A type, with what the IR's types leave out. Qualifiers are those of the object itself."""

    type: Type
    qualifiers: frozenset[str] = frozenset()
    is_function: bool = False  # `type` is then the result's
    length: int = 0  # of a parameter whose typedef is an array
    alignment: int = 1  # the least that an attribute asks for
    typedef_alignment: int = 0  # in place of the type's own, which it may even lower

    @property
    def own_alignment(self) -> int:
        return self.typedef_alignment or alignment_of(self.type)


@dataclass(eq=False)
class File:
    source: Source
    # Types hold expressions, and expressions hold types and statements: the cycle is closed through here.
    lower_expression: Callable[[Context, Syntax], Expression]
    lower_block: Callable[[Context, int], Expression]
    dialect: Dialect
    scope: Scope = field(init=False)
    packing: Packing = field(init=False)
    types: dict[Symbol, Declared] = field(default_factory=dict)
    tagged_types: dict[int, Type] = field(default_factory=dict)  # by the token of `struct`, `union` or `enum`
    record_ends: dict[Record, int] = field(default_factory=dict)  # where each becomes complete
    unfinished: dict[Record, tuple[TaggedType, Scope]] = field(default_factory=dict)
    members: dict[Record, dict[str, Symbol]] = field(default_factory=dict)
    records_in_progress: int = 0
    incomplete: dict[str, Record] = field(default_factory=dict)  # never defined in this file
    enumerators: dict[int, Expression] = field(default_factory=dict)  # by the token of the name
    constants: dict[Symbol, Expression | None] = field(default_factory=dict)
    constant_cells: dict[Variable, Variable] = field(default_factory=dict)  # for those whose address is used
    extents: dict[Variable, tuple[Symbol, int]] = field(
        default_factory=dict
    )  # of host arrays: whose, and which
    static_data: dict[str, Variable] = field(default_factory=dict)  # as routines see it, by link name
    declared: set[Symbol | str] = field(default_factory=set)  # named by a `declare`; static data by link name
    routine_directives: dict[str, tuple[Directive, int]] = field(default_factory=dict)  # with their tokens
    bound: dict[str, str] = field(default_factory=dict)  # what device code calls in place of a function
    signatures: dict[Symbol, list[Type]] = field(default_factory=dict)  # the types of parameters
    definitions: dict[str, Symbol] = field(default_factory=dict)  # of functions, by link name

    def __post_init__(self) -> None:
        self.has_atomic_types = "_Atomic" in self.source.tokens.text
        self.scope = Scope(self.source.tokens)
        self.packing = Packing(self.source.tokens, self.dialect.largest_alignment)

    def link_name(self, symbol: Symbol) -> str:
        """Empty for an automatic variable."""
        if not symbol.is_static and not symbol.is_function:
            return ""
        if symbol.scope is not self.scope and "static" in symbol.declaration.words:
            return f"{symbol.name}_{self.source.identity:x}_{symbol.position}"
        return self.global_link_name(symbol.name)

    def global_link_name(self, name: str) -> str:
        first = next(iter(self.scope.names.get(name, ())), None)
        is_internal = isinstance(first, Symbol) and "static" in first.declaration.words
        return f"{name}_{self.source.identity:x}" if is_internal else name

    def identity(self, symbol: Symbol) -> Symbol | str:
        """The same for every declaration of one variable."""
        return self.link_name(symbol) or symbol


class Role(Enum):
    REGION = auto()
    ROUTINE = auto()
    INQUIRY = auto()  # host code, lowered only to learn a type or a constant's value


@dataclass(eq=False)
class Context:
    file: File
    scope: Scope
    role: Role = Role.INQUIRY
    function: str = ""
    result: Type = VOID  # of the routine
    variables: dict[Symbol | str, Variable] = field(default_factory=dict)  # by `File.identity`
    captured: dict[Variable, Symbol] = field(default_factory=dict)
    hoisted: list[Statement] = field(default_factory=list)  # declarations that the current statement needs
    cleanups: dict[Variable, Body] = field(default_factory=dict)  # the calls that the attribute asks for
    findings: list[Finding] = field(default_factory=list)
    collapsed_loops: int = 0  # how many more levels a `collapse` or `tile` takes in
    case_type: Type = VOID  # what the innermost `switch` converts its labels to
    _fragment: Span | None = None

    def expression(self, syntax: Syntax) -> Expression:
        """Arrays stay arrays."""
        return self.file.lower_expression(self, syntax)

    def value(self, syntax: Syntax) -> Expression:
        return decay(self.expression(syntax))

    def value_of_tokens(self, indices: range) -> Expression:
        return self.value(parse_expression(self.file.source, self.scope, indices))

    def constant(self, indices: range) -> int:
        value = evaluate_integer(self.inquiry().value_of_tokens(indices))
        if value is None:
            raise unsupported("a constant of this form", self.file.source.positions.span(indices.start))
        return value

    def fragment(self, text: str, span: Span, pragma: int) -> Expression:
        """An expression within a directive."""
        syntax = parse_fragment(self.file.source, self.scope, text, pragma)
        self._fragment = span
        try:
            return self.expression(syntax)
        finally:
            self._fragment = None

    def span(self, syntax: Syntax, last: int | None = None) -> Span:
        return self._fragment or self.file.source.positions.span(position(syntax), last)

    def inquiry(self, scope: Scope | None = None) -> Context:
        """For looking at code that will not run on the device."""
        return Context(self.file, scope or self.scope, function=self.function, _fragment=self._fragment)

    @contextmanager
    def inner_scope(self) -> Iterator[None]:
        outer, self.scope = self.scope, self.scope.child()
        try:
            yield
        finally:
            self.scope = outer


def position(syntax: Syntax) -> int:
    if isinstance(syntax, c_ast.InitList | c_ast.NamedInitializer) and syntax.coord is None:
        return position(syntax.exprs[0] if isinstance(syntax, c_ast.InitList) else syntax.name[0])
    return int(syntax.coord.line)
