"""The state of lowering: what is shared by a whole file, and what belongs to one body of code."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, Protocol

from ....model.ir.expressions import Assign, Call, Compound, Element, Expression, Inquiry, Name, Variable
from ....model.ir.statements import Declare, Evaluate, If, Loop, Reserve, Statement
from ....model.ir.traversal import children, walk
from ....model.ir.types import (
    LONG,
    Array,
    Character,
    Dimension,
    Integer,
    Logical,
    Pointer,
    Real,
    Record,
    Type,
    size_of,
)
from ....model.ir.unit import Routine
from ....model.reports.findings import Finding, FindingError, unsupported
from ..names.linkage import is_static
from ..names.modules import ModuleLibrary
from ..names.scopes import DerivedType, Scope, Symbol
from ..reading.syntax import Syntax
from .arithmetic import ONE, ZERO, binary, known_integer, minus, product
from .values import (
    ArrayValue,
    Characters,
    Value,
    at_least_zero,
    known_extents,
    packed_array,
)

_MOST_STACK_ELEMENTS = 256


class Routines(Protocol):
    def link_name(self, name: str) -> str:
        """What a call of this symbol reaches, which a `bind` clause may change."""

    def host_variables(self, procedure: Scope) -> Sequence[Symbol]:
        """The variables of its host that an internal procedure uses; they follow its own arguments."""

    def needs_host(self, scope: Scope, expression: Syntax) -> bool:
        """Whether it calls a function that has no `routine` directive, and could not be given one."""

    def uses_static_data(self, link_name: str) -> bool:
        """Whether a call may. True of every procedure from another file."""


@dataclass(slots=True)
class FileState:
    modules: ModuleLibrary
    routines: Routines
    probe: Callable[[Scope], Context]  # a context whose code is thrown away, for types and constants
    element_types: dict[Symbol, Type] = field(default_factory=dict)
    constants: dict[Symbol, Expression] = field(default_factory=dict)
    records: dict[DerivedType, Record] = field(default_factory=dict)
    derived_types: dict[Record, DerivedType] = field(default_factory=dict)
    helpers: dict[str, Routine] = field(default_factory=dict)  # routines of our own making, by link name
    refusals: dict[Finding, None] = field(default_factory=dict)  # that device code may raise as it runs


class Context(ABC):
    """Gathers the statements of a region or a routine. Subclasses say where its variables come from."""

    def __init__(self, file: FileState, scope: Scope) -> None:
        self.file = file
        self.scope = scope
        self.span = scope.span  # of the statement being lowered
        self.statements: list[Statement] = []
        self.findings: list[Finding] = []
        self.bindings: dict[Symbol, Value] = {}
        self.prologues: dict[Scope, list[Statement]] = {}  # for the scopes whose variables are declared here
        self.aliasing: dict[Variable, Literal["pointer", "target", "anything"]] = {}
        self.declared_data: set[Variable] = set()  # which any routine may use
        self.pointer_results: dict[Variable, Symbol] = {}  # the temporaries that hold them
        self.impure_calls = 0  # how many have been lowered, so that a caller can tell if its part has one
        self.is_masked = False  # in a WHERE
        self.owns_target = True  # whether the assignment at hand may allocate components of its left side
        self.loop_indices: list[Variable] = []
        self.tags: dict[Symbol, Expression] = {}  # the dynamic types of polymorphic variables
        self.own_copies: set[Symbol] = set()  # the host's pointers and allocatables that it declares afresh
        self.scratch: dict[Type, Name] = {}  # declared at the start of the innermost loop, or of the body
        self._shared_within: list[Statement] | None = None
        self._shared: dict[tuple[Scope, str], Value] = {}
        self.subscripts: dict[str, Value] | None = None  # those lowered so far, by their text

    @abstractmethod
    def value(self, syntax: Syntax) -> Value: ...

    @abstractmethod
    def bind(self, symbol: Symbol) -> Value:
        """Makes the place of a variable on its first use."""

    def place(self, symbol: Symbol) -> Value:
        if symbol not in self.bindings:
            self.bindings[symbol] = self.bind(symbol)
        return self.bindings[symbol]

    def is_local(self, symbol: Symbol) -> bool:
        """Whether device code itself provides the variable's storage."""
        is_own = symbol.scope in self.prologues and not symbol.has("dummy") and not is_static(symbol)
        return is_own or symbol in self.own_copies

    def may_allocate(self, symbol: Symbol) -> bool:
        """Whether the variable, with its components, is device code's own to give new storage."""
        return self.is_local(symbol)

    def may_be_set(self, symbol: Symbol) -> bool:
        """Whether a variable may have been given a value before the device code starts."""
        return True

    def ask_for_tag(self, path: str) -> Expression | None:
        """The dynamic type of a variable or component of the host's, if that can be had."""
        return None

    def ask_for_presence(self, symbol: Symbol) -> Expression | None:
        """Whether an optional pointer or allocatable of the host's is present."""
        return None

    def ask_for_shape(self, holder: Expression, source: Value, has_length: bool) -> bool:
        """Has the host give its allocatable the source's shape. True if it is then sure to have it."""
        return False

    def owns_index(self, symbol: Symbol) -> bool:
        """Whether the variable is at hand for use as a loop index, with no `declare` or extra argument."""
        return True

    @property
    def integer(self) -> Integer:
        return Integer(self.scope.dialect.integer)

    @property
    def logical(self) -> Logical:
        return Logical(self.scope.dialect.integer)

    @property
    def real(self) -> Real:
        return self.real_of_kind(self.scope.dialect.real)

    def real_of_kind(self, kind: int) -> Real:
        if kind not in (4, 8, 10):
            raise self.unsupported(f"`real({kind})` in device code")
        return Real(16 if kind == 10 else kind)

    def unsupported(self, what: str, help: str = "") -> FindingError:
        return unsupported(what, self.span, help)

    def scalar(self, syntax: Syntax) -> Expression:
        value = self.value(syntax)
        if isinstance(value, ArrayValue | Characters):
            raise unsupported(f"`{syntax.source.written}` where a single value belongs", syntax.source.span)
        return value

    def condition(self, syntax: Syntax) -> Expression:
        """An integer may stand for a logical."""
        value = self.scalar(syntax)
        is_odd = isinstance(value.type, Integer) and self.scope.dialect.tests_lowest_bit
        return binary("&", value, ONE) if is_odd else value

    def known(self, syntax: Syntax) -> int:
        value = known_integer(self.scalar(syntax))
        if value is None:
            text = syntax.source
            raise unsupported(f"`{text.written}` where an integer constant belongs", text.span)
        return value

    @contextmanager
    def within(self, scope: Scope) -> Iterator[None]:
        outer, self.scope = self.scope, scope
        try:
            yield
        finally:
            self.scope = outer

    @contextmanager
    def collect(self, into: list[Statement] | None = None) -> Iterator[list[Statement]]:
        """Diverts the statements that are emitted meanwhile."""
        outer, self.statements = self.statements, [] if into is None else into
        try:
            yield self.statements
        finally:
            self.statements = outer

    @contextmanager
    def sharing_subscripts(self) -> Iterator[None]:
        """Meanwhile a subscript that is written twice is worked out once, so both name the same place."""
        self._shared_within, self._shared = self.statements, {}
        try:
            yield
        finally:
            self._shared_within, self._shared = None, {}

    def subscript(self, syntax: Syntax) -> Value:
        if self._shared_within is None:
            return self.value(syntax)
        key = self.scope, syntax.source.text
        if key not in self._shared and self.statements is self._shared_within:
            self._shared[key] = self.value(syntax)
        return self._shared.get(key) or self.value(syntax)

    @contextmanager
    def only_if(self, condition: Expression) -> Iterator[None]:
        with self.collect() as body:
            yield
        self.emit(If(condition, tuple(body), (), self.span))

    def isolated(self, build: Callable[[], Expression]) -> Expression:
        """An expression that carries its own preparation, for where it may run many times or never."""
        with self.collect() as preparation:
            value = build()
        return Compound(tuple(preparation), value) if preparation else value

    def emit(self, *statements: Statement) -> None:
        self.statements.extend(statements)

    def store(self, target: Expression, value: Expression) -> None:
        if not isinstance(target.type, Record | Character) or size_of(target.type):
            self.emit(Evaluate(Assign(target, value), self.span))
        elif has_effects(value):  # an empty string or type has no storage
            self.emit(Evaluate(value, self.span))

    def temporary(self, name: str, type: Type, initial: Expression | None = None) -> Name:
        variable = Variable(name, type, self.span, artificial=True)
        self.emit(Declare(variable, initial, self.span))
        return Name(variable, self.span)

    @contextmanager
    def own_scratch(self) -> Iterator[None]:
        """What is emitted meanwhile may run beside other iterations, and so shares no scratch with them."""
        outer, self.scratch = self.scratch, {}
        start = len(self.statements)
        try:
            yield
            self.statements[start:start] = [
                Declare(name.variable, None, name.span) for name in self.scratch.values()
            ]
        finally:
            self.scratch = outer

    def scratch_of(self, type: Type) -> Name:
        """Storage that statements use in turn. A GPU's compiler would give each its own stack space."""
        variable = Variable("scratch", type, self.span, artificial=True)
        return self.scratch.setdefault(type, Name(variable, self.span))

    def once(self, value: Expression) -> Expression:
        """The value in a form that may be used many times, whatever array elements change meanwhile."""
        return value if _is_plain(value) else self.temporary("value", value.type, value)

    def called_once(self, value: Expression) -> Expression:
        """The value in a form that calls no function again, however often it is used."""
        return self.once(value) if has_effects(value) else value

    def temporary_array(self, element: Type, extents: Sequence[Expression]) -> ArrayValue:
        counts = tuple(map(at_least_zero, extents))
        size = known_extents([product(counts)])
        if size and 0 < size[0] <= _MOST_STACK_ELEMENTS:
            storage = self.temporary("temporary", Array(element, (Dimension(size[0]),)))
        else:
            storage = Name(Variable("temporary", Pointer(element), self.span, artificial=True))
            self.emit(Reserve(storage.variable, product(counts), self.span))
        return packed_array(storage, extents)

    @contextmanager
    def each(self, extents: Sequence[Expression], concurrent: bool = True) -> Iterator[list[Name]]:
        """Puts what is emitted meanwhile in a nest of loops, the first extent's innermost."""
        position = [self.temporary("k", LONG) for _ in extents]
        with self.collect() as body:
            yield position
        nest = tuple(body)
        for index, extent in zip(position, extents, strict=True):
            nest = (
                Loop(index.variable, ZERO, minus(extent, ONE), ONE, nest, self.span, concurrent=concurrent),
            )
        self.emit(*nest)

    def copy(self, target: ArrayValue, source: ArrayValue, concurrent: bool = True) -> None:
        with self.each(target.extents, concurrent) as position:
            self.store(target.at(position), source.at(position))

    def snapshot(self, array: ArrayValue, concurrent: bool = True) -> ArrayValue:
        copy = self.temporary_array(array.type, array.extents)
        self.copy(copy, array, concurrent)
        return copy


def has_effects(value: Expression) -> bool:
    return any(isinstance(node, Call | Compound) for node in walk(value))


def _is_plain(value: Expression) -> bool:
    if isinstance(value, Element | Call | Compound):
        return False
    return isinstance(value, Inquiry) or all(_is_plain(part) for part in children(value))  # type: ignore[arg-type]
