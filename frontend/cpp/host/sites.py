"""The directives that host code executes: their sites, and their stubs in the host text."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ....model.directives.parsed import DataReference, Directive
from ....model.directives.words import Construct, Lifetime
from ....model.frozen import frozen
from ....model.ir.operands import HostValue
from ....model.ir.types import Pointer, is_scalar
from ....model.ir.unit import Aliasing, Capture, Region
from ...cfamily.operands import Passed
from ...cfamily.outline import outline
from ...cfamily.placement import split_declare, statement_of
from ...cfamily.stubs import Argument, HostEditor, Stub
from ...core.sites import Place, SiteTable, governs_a_declaration
from ..functions.routines import Routines
from ..reading.libclang import FUNCTIONS, RECORDS, Node
from ..reading.parse_errors import check_nothing_dropped, check_tokens
from ..reading.program import Marker, Occurrence
from . import instantiations
from .liveness import LocalLiveness
from .operands import Item, amend, capture_item, clause_items, resolve_roots, root_of, shared_argument
from .regions import HostUse, LoweredRegion, lower_region


@frozen
class _Instance:
    occurrence: Occurrence
    marker: Marker
    lifetime: Lifetime
    items: list[Item]
    region: LoweredRegion | None


class Sites:
    """Add directives in source order."""

    def __init__(self, routines: Routines, editor: HostEditor) -> None:
        self.table = SiteTable()
        self._routines = routines
        self._program = routines.program
        self._source = routines.program.source
        self._editor = editor
        # The `data` and `declare` sites that hold within a node or, for None, in the rest of the file.
        self._scopes: dict[Node | None, list[int]] = defaultdict(list)
        self._declared: set[Node] = set()
        self._liveness: dict[Node, LocalLiveness] = {}

    def add(self, token: int, occurrences: Sequence[Occurrence], key: str) -> None:
        """`key` tells several instantiations apart; it is empty where there is just one."""
        directive, construct = self._source.directives[token], outline(self._source, token)
        if directive.takes_statement:
            statement_of(directive, construct)
        check_tokens(self._program, range(token, construct.end if directive.is_compute else token + 1))
        markers = [marker for each in occurrences if (marker := self._program.marker(each.node))]
        if directive.takes_statement and markers[0].statement.kind == "DeclStmt":
            raise governs_a_declaration(directive)
        for part, lifetime in _parts(markers[0], occurrences[0]):
            pairs = zip(occurrences, markers, strict=True)
            lowered = [
                self._lower(occurrence, replace(marker, directive=part), lifetime)
                for occurrence, marker in pairs
            ]
            stub = self._add_sites(lowered, key)
            if occurrences[0].callables:
                self._editor.place(stub, construct, lifetime)
            else:
                self._add_initializer(stub, occurrences[0])

    def _add_sites(self, lowered: Sequence[_Instance], key: str) -> Stub:
        first, marker = self.table.next_number, lowered[0].marker
        selector = instantiations.selector(key, first, [each.marker for each in lowered]) if key else ""
        captures = list(
            dict.fromkeys(use.text for each in lowered if each.region for use in each.region.uses)
        )
        rows = [self._add_site(each, captures, bool(key)) for each in lowered]
        arguments = [
            shared_argument(column, position, lambda index: f"{selector} == {first + index}")
            for position, column in enumerate(zip(*rows, strict=True))
        ]
        return Stub(marker.token, first, marker.directive, arguments, selector)

    def _lower(self, occurrence: Occurrence, marker: Marker, lifetime: Lifetime) -> _Instance:
        check_nothing_dropped(
            self._program, marker.node if marker.directive.is_compute else marker.node.children[0]
        )
        marker = replace(marker, directive=resolve_roots(marker))
        items = clause_items(self._routines, marker)
        if marker.directive.construct is Construct.DECLARE:
            self._declared.update(item.declaration.canonical for item in items if item.declaration)
        is_compute = marker.directive.is_compute
        region = lower_region(self._routines, marker, _class_of_this(occurrence)) if is_compute else None
        return _Instance(occurrence, marker, lifetime, items, region)

    def _add_site(self, instance: _Instance, captures: list[str], is_one_of_many: bool) -> list[Item | None]:
        """`captures` are those of all instantiations together. Returns the site's operands."""
        occurrence, lowered = instance.occurrence, instance.region
        uses = {use.text: use for use in lowered.uses} if lowered else {}
        items: list[Item | None] = list(instance.items)
        items += (self._capture(uses[text], occurrence) if text in uses else None for text in captures)
        items = [
            item and amend(item, declared=self._is_declared(item), is_fresh=self._is_fresh(item, occurrence))
            for item in items
        ]
        directive = instance.marker.directive
        operands = (item.operand if item else HostValue() for item in items)
        number = self.table.add(
            directive, self._place_of(instance, is_one_of_many), operands, instance.lifetime
        )
        if lowered:
            numbers = {text: len(instance.items) + position for position, text in enumerate(captures)}
            captured = tuple(Capture(use.variable, numbers[use.text], _aliasing(use)) for use in lowered.uses)
            self.table.amend(number, region=Region(lowered.annotation, lowered.body, captured))
        if directive.construct is Construct.DATA:
            self._scopes[occurrence.node].append(number)
        elif directive.construct is Construct.DECLARE:
            self._scopes[occurrence.ancestors[-2] if occurrence.callables else None].append(number)
        return items

    def _place_of(self, instance: _Instance, is_one_of_many: bool) -> Place:
        occurrence, directive = instance.occurrence, instance.marker.directive
        function = _function_of(occurrence)
        last = outline(self._source, occurrence.token).end - 1
        return Place(
            function.mangled_name if function else "",
            self._program.span(function).line if function else directive.span.line,
            tuple(number for node in (None, *_within_callable(occurrence)) for number in self._scopes[node]),
            self._source.positions.span(last) if directive.takes_statement else None,
            instance=instantiations.describe_instance(occurrence) if is_one_of_many else "",
        )

    def _is_declared(self, item: Item) -> bool:
        return item.declaration is not None and item.declaration.canonical in self._declared

    def _capture(self, use: HostUse, occurrence: Occurrence) -> Item:
        item = capture_item(self._routines, use)
        liveness = is_scalar(use.variable.type) and self._liveness_of(use.declaration, occurrence)
        if not liveness or not use.declaration:
            return item
        return amend(
            item,
            read_later=liveness.read_after(occurrence.token, use.declaration),
            is_unset=liveness.is_unset_at(occurrence.token, use.declaration),
        )

    def _is_fresh(self, item: Item, occurrence: Occurrence) -> bool:
        if not item.declaration or not item.declaration.type.is_array or not occurrence.callables:
            return False
        liveness = self._liveness_of(item.declaration, occurrence)
        return liveness is not None and liveness.is_fresh_at(occurrence.token, item.declaration)

    def _liveness_of(self, declaration: Node | None, occurrence: Occurrence) -> LocalLiveness | None:
        """For a local variable of the function that holds a directive."""
        function = occurrence.callables[-1]
        if declaration is None or declaration.has_static_storage or declaration.type.is_reference:
            return None
        if declaration.kind == "UnexposedDecl":  # a structured binding names a part of another object
            return None
        if self._program.token_of(declaration) not in self._program.tokens_of(function) or not function.body:
            return None
        if function not in self._liveness:
            self._liveness[function] = LocalLiveness(self._program, function.body)
        return self._liveness[function]

    def _add_initializer(self, stub: Stub, occurrence: Occurrence) -> None:
        """The function goes at the end of the file, back inside the namespaces around the directive."""
        names = [
            node.name
            for node in occurrence.ancestors
            if node.kind == "Namespace" and node.name.isidentifier()
        ]
        members = [node.name for node in occurrence.ancestors if node.kind in RECORDS]
        if members:
            stub = replace(stub, arguments=[_qualified(each, members) for each in stub.arguments])
        self._editor.add_line("".join(f"namespace {name} {{ " for name in names))
        self.table.initializers.append(self._editor.initializer(stub))
        self._editor.add_line("}" * len(names))


def _qualified(argument: Argument, classes: list[str]) -> Argument:
    if not isinstance(argument, Passed):
        return argument
    return replace(argument, text="::".join([*classes, argument.text]))


def _parts(marker: Marker, occurrence: Occurrence) -> Iterable[tuple[Directive, Lifetime]]:
    if marker.directive.construct is not Construct.DECLARE:
        return [(marker.directive, Lifetime.SCOPE)]
    if not occurrence.callables:
        return [(marker.directive, Lifetime.PROGRAM)]

    def is_static(reference: DataReference) -> bool:
        root = root_of(marker.expressions[reference.base])
        return root is not None and root.has_static_storage

    return split_declare(marker.directive, is_static)


def _within_callable(occurrence: Occurrence) -> Sequence[Node]:
    """A lambda may run after the constructs around it have ended."""
    callables = occurrence.callables
    return occurrence.ancestors[occurrence.ancestors.index(callables[-1]) :] if callables else ()


def _function_of(occurrence: Occurrence) -> Node | None:
    return next((node for node in reversed(occurrence.callables) if node.kind in FUNCTIONS), None)


def _class_of_this(occurrence: Occurrence) -> Node | None:
    function = _function_of(occurrence)
    owner = function.parent if function else None
    while owner is not None and (owner.is_closure or owner.kind in FUNCTIONS):
        owner = owner.parent
    return owner


def _aliasing(use: HostUse) -> Aliasing | None:
    """Two references may be to one object."""
    is_reference = use.declaration is not None and use.declaration.type.is_reference
    return "pointer" if is_reference and not isinstance(use.variable.type, Pointer) else None
