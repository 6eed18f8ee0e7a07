"""Lowers a compute construct, and notes the host variables that it uses."""

from collections.abc import Mapping
from functools import cached_property
from itertools import chain

from ....model.directives.words import Construct
from ....model.frozen import frozen
from ....model.ir.expressions import Dereference, Expression, Name, Variable
from ....model.ir.statements import Annotation, Body, Statement
from ....model.ir.traversal import calls_in, free_variables
from ....model.ir.types import INT, Array, Descriptor, Pointer, Type
from ....model.ir.unit import Aliasing
from ....model.reports.findings import Finding, FindingError
from ..names.linkage import is_declared
from ..names.scopes import Symbol
from ..reading.action_parser import action_of
from ..reading.actions import Action, Assignment, Condition, Counting, ProcedureCall, innermost
from ..reading.constructs import statements_in
from ..reading.statements import Statement as Line
from ..reading.syntax import Opaque, plain_name, references_in
from .aliasing import captured_aliasing
from .context import FileState, has_effects
from .copies import first_place, has_allocatables
from .data_types import constant_dimensions, element_type, storage_type
from .equivalence import storage_group
from .frames import Frame
from .host_shapes import HostTerms, Reallocation
from .objects.allocation import release
from .objects.resets import is_finalizable
from .overlap import root_of
from .pointers import aimed_pointers
from .statements import BodyLowerer
from .storage import declare_local, note_aliasing, offset_address, place_at, pointee
from .surroundings import Surroundings
from .values import ANY_LENGTH, LETTER, Value, letters_in


@frozen
class LoweredRegion:
    annotation: Annotation
    body: Body
    captured: dict[Variable, Symbol]
    tags: dict[Variable, str]  # captures that hold the dynamic type of a variable or a component
    presences: dict[Variable, str]  # and those that say whether an optional is present
    reallocations: list[Reallocation]
    aimed: list[Symbol]  # the host's pointers that it aims outside all loops
    findings: list[Finding]
    aliasing: Mapping[Variable, Aliasing]


def lower_region(file: FileState, surroundings: Surroundings) -> LoweredRegion:
    node = surroundings.node
    frame = _RegionFrame(file, surroundings)
    lowerer = BodyLowerer(frame, node.body, construct=node.directive.construct)
    annotation = Annotation(node.directive)
    own: list[Symbol] = []
    with lowerer.statement_scope(node.head), frame.own_scratch():
        annotation = lowerer.annotate(node)
        lowerer.pointers.note_clauses(node.directive)
        nodes = [node] if node.directive.combined else node.body
        is_parallel = node.directive.construct is not Construct.SERIAL
        aimed = (
            each for each in aimed_pointers(frame, node.body, node.private_names) if not frame.is_local(each)
        )
        own = [each for each in aimed if lowerer.pointers.plan(each, nodes, is_parallel)]
        with lowerer.pointers.declared(own, node.body):
            if node.directive.combined:
                lowerer.annotated_loop(node, annotation)
            else:
                lowerer.emit(node.body)
    frame.release_confined()
    body = lowerer.jumps.without_unused_labels((*frame.prologue, *frame.statements))
    if any(calls_in(body)):
        what = "aiming the `declare`d pointer `{}` in a region that calls procedures"
        frame.findings += (
            frame.unsupported(what.format(each.name)).finding
            for each in own
            if is_declared(each, surroundings.scope)
        )
    used = free_variables((annotation, *body))
    return LoweredRegion(
        annotation,
        body,
        {variable: frame.captured[variable] for variable in used if variable in frame.captured},
        {variable: path for path, variable in frame.captured_tags.items() if variable in used},
        {variable: name for name, variable in frame.presences.items() if variable in used},
        frame.reallocations,
        [each for each in own if each.name not in node.private_names],
        frame.findings,
        frame.aliasing,
    )


class _RegionFrame(Frame):
    def __init__(self, file: FileState, surroundings: Surroundings) -> None:
        super().__init__(file, surroundings.scope)
        self.node = surroundings.node
        self.surroundings = surroundings
        self.captured: dict[Variable, Symbol] = {}
        self.captured_tags: dict[str, Variable] = {}
        self.presences: dict[str, Variable] = {}
        self.reallocations: list[Reallocation] = []
        self.prologue: list[Statement] = []  # declares the variables that the region has to itself

    @cached_property
    def _mentioned(self) -> set[str]:
        return {name for statement in statements_in([self.node]) for name in statement.names()}

    def bind_constant(self, symbol: Symbol) -> Value:
        """The host passes a constant whose value we cannot work out."""
        try:
            return super().bind_constant(symbol)
        except FindingError:
            if symbol.scope in self.prologues or isinstance(symbol.initial, Opaque):
                raise
            return self.bind_outer(symbol)

    def is_local(self, symbol: Symbol) -> bool:
        return super().is_local(symbol) or self._is_confined(symbol)

    def may_be_set(self, symbol: Symbol) -> bool:
        return not self.surroundings.is_never_set(symbol)

    def _is_confined(self, symbol: Symbol) -> bool:
        """What only one `serial` region uses can live on the device, which is then free to allocate it."""
        if self.node.directive.construct is not Construct.SERIAL or symbol.scope in self.prologues:
            return False
        if symbol.is_procedure or symbol.selector or not self.surroundings.is_confined(symbol):
            return False
        element = element_type(self.file, symbol)
        if element == ANY_LENGTH or (not symbol.has("pointer") and is_finalizable(self.file, element)):
            return False
        is_fixed = not symbol.shape or constant_dimensions(self.file, symbol) is not None
        return (
            symbol.is_indirect or (is_fixed and has_allocatables(element))
        ) and not self.surroundings.may_repeat

    def release_confined(self) -> None:
        for symbol, place in self.bindings.items():
            if symbol.has("allocatable") and isinstance(place, Name) and self._is_confined(symbol):
                release(self, place)

    def bind_outer(self, symbol: Symbol) -> Value:
        if self._is_confined(symbol):
            with self.within(symbol.scope), self.collect(self.prologue):
                return declare_local(self, symbol)
        if symbol.scope in self.prologues:
            raise self.unsupported(f"the saved variable `{symbol.name}` of a BLOCK in a compute construct")
        if symbol.address and symbol.address.name in self._mentioned:
            return pointee(self, symbol, symbol.address)
        if symbol.has("equivalence") and (place := self._within_another(symbol)):
            return place
        if element_type(self.file, symbol) == ANY_LENGTH and not symbol.shape:
            return letters_in(self._capture(symbol, Descriptor(LETTER, 1, contiguous=True)))
        type = storage_type(self.file, symbol)
        if isinstance(type, Array) and symbol.has("optional"):
            type = Descriptor(type.element, len(type.dimensions), contiguous=True)
        return self._capture(symbol, type.target if isinstance(type, Pointer) else type)

    def ask_for_tag(self, path: str) -> Expression | None:
        return Name(self.captured_tags.setdefault(path, Variable(path, INT, self.span, artificial=True)))

    def ask_for_presence(self, symbol: Symbol) -> Expression | None:
        flag = Variable(symbol.name, INT, symbol.span, artificial=True)
        return Name(self.presences.setdefault(symbol.name, flag))

    def ask_for_shape(self, holder: Expression, source: Value, has_length: bool) -> bool:
        """Only for a statement that is sure to run, and is the first to touch the variable."""
        statement = next(
            (each for each in self.node.body if isinstance(each, Line) and each.span == self.span), None
        )
        if not statement or not isinstance(assignment := action_of(statement), Assignment):
            return False
        everything = list(statements_in(self.node.body))
        earlier = [action_of(each) for each in everything[: everything.index(statement)]]
        root, left = root_of(holder), assignment.target.source.text.partition("(")[0]
        is_used = any(
            f"{each.source.text}(".startswith((f"{left}(", f"{left}%"))
            for each in references_in((*earlier, assignment.value))
        )
        if root not in self.captured or is_used or any(each.label for each in everything):
            return False
        if root.name in self.node.private_names or self._may_be_reached(root, source, earlier):
            return False
        terms = HostTerms(self.captured, lambda name: not any(_may_store(name, each) for each in earlier))
        try:
            self.reallocations.append(terms.reallocation(holder, source, has_length, self.span))
        except LookupError:
            return False
        return not terms.reads_values

    def _may_be_reached(self, root: Variable, source: Value, earlier: list[Action]) -> bool:
        """Whether its old elements may be used under another name."""
        has_pointers = any(
            role != "target" for variable, role in self.aliasing.items() if variable is not root
        )
        is_passed = any(each.source.text == root.name for each in references_in(tuple(earlier)))
        has_calls = any(isinstance(innermost(each), ProcedureCall) for each in earlier) or has_effects(
            first_place(self, source)
        )
        return (
            is_passed
            or (root in self.aliasing and has_pointers)
            or (root in self.declared_data and has_calls)
        )

    def _capture(self, symbol: Symbol, type: Type) -> Name:
        variable = Variable(self._local_name(symbol), type, symbol.span)
        self.captured[variable] = symbol
        note_aliasing(self, symbol, variable, captured_aliasing(self.file, symbol, self.captured.values()))
        return Name(variable)

    def _local_name(self, symbol: Symbol) -> str:
        """A module's variable may have been renamed on its way to the construct."""
        if not symbol.scope.is_module:
            return symbol.name
        mentioned = (name for outer in self.surroundings.scope.hosts() for name in sorted(outer.mentioned))
        for name in chain([symbol.name], mentioned):
            if self.surroundings.scope.find(name, Symbol) is symbol:
                return name
        raise self.unsupported(f"the use of `{symbol.name}`, which has no name outside the construct,")

    def _within_another(self, symbol: Symbol) -> Value | None:
        """Equivalenced variables must share device memory, so all go through the one that covers the rest."""
        group = storage_group(self.file, symbol)
        covering = [
            other for other in group if other.name in self._mentioned and group[other].covers(group[symbol])
        ]
        carrier = max(
            covering, key=lambda other: (group[other].end - group[other].start, other.name), default=symbol
        )
        if carrier is symbol:
            straddling = (
                other
                for other, extent in group.items()
                if other.name in self._mentioned
                and extent.start < group[symbol].start < extent.end < group[symbol].end
            )
            if other := next(straddling, None):
                raise self.unsupported(
                    f"using both `{other.name}` and `{symbol.name}`, which EQUIVALENCE overlaps in part,"
                )
            return None
        place = self.place(carrier)
        assert isinstance(place, Name | Dereference)
        return place_at(self, symbol, offset_address(place, group[symbol].start - group[carrier].start))


def _may_store(name: str, action: Action) -> bool:
    """Of the statements that may name a scalar, only an assignment's right side is known just to read it."""
    inner = innermost(action)
    if isinstance(inner, Counting | Assignment):
        return plain_name(inner.index if isinstance(inner, Counting) else inner.target) == name
    return not isinstance(inner, Condition) and any(each.root == name for each in references_in(inner))
