"""The variables and components that host stubs name, as far as their declarations can be found."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from itertools import pairwise

from ....model.directives.parsed import DataReference
from ....model.frozen import frozen
from ....model.ir.types import Character, Record, Type
from ....model.reports.findings import FindingError, invalid_directive, unsupported
from ..lowering.context import FileState
from ..lowering.data_types import component_path, element_type, symbol_rank
from ..lowering.values import ANY_LENGTH
from ..names.scopes import Scope, Symbol
from ..reading.parser import parse_reference
from ..reading.syntax import Part, Reference, Triplet


@frozen
class HostObject:
    text: str
    symbol: Symbol | None = None  # of the last part
    element: Type | None = None
    rank: int = 0
    parent: HostObject | None = None
    offset: int | None = None  # within the parent
    whole_text: str = ""  # without the last subscripts, if `text` has some
    as_letters: bool = False  # a string that passes as an array of single characters

    @property
    def root(self) -> HostObject:
        return self.parent.root if self.parent else self

    def has(self, attribute: str) -> bool:
        return self.symbol is not None and self.symbol.has(attribute)


def object_of(file: FileState, symbol: Symbol, text: str) -> HostObject:
    """Data clauses can move variables of types that device code cannot use."""
    rank, element = 0, None
    with suppress(FindingError):
        rank = symbol_rank(file, symbol)
        element = element_type(file, symbol)
    return HostObject(text, symbol, element, rank, as_letters=element == ANY_LENGTH and not rank)


def object_named(file: FileState, scope: Scope, reference: DataReference) -> HostObject:
    """What the base of a clause's reference stands for."""
    found = _root(file, scope, reference)
    for before, part in pairwise(parse_reference(reference.base, reference.span).parts):
        found = _component(file, _subscripted(found, before), part, reference)
    count = len(reference.subscripts)
    if not found.symbol:
        return replace(found, rank=found.rank or count)
    if count and isinstance(found.element, Character) and not found.rank:
        return replace(found, as_letters=True)
    if count and count != found.rank:
        message = f"`{reference.base}` has rank {found.rank}, but `{reference.text}` gives it rank {count}"
        raise invalid_directive(message, reference.span, variable=reference.base)
    return found


def object_designated(file: FileState, scope: Scope, designator: Reference) -> HostObject:
    """With the rank that its last subscripts leave."""
    text = designator.source.written
    reference = DataReference(text, designator.root, text, (), designator.source.span)
    found = _root(file, scope, reference)
    for before, part in pairwise(designator.parts):
        found = _component(file, _subscripted(found, before), part, reference)
    return _subscripted(found, designator.parts[-1])


def _root(file: FileState, scope: Scope, reference: DataReference) -> HostObject:
    name, span = reference.root, reference.span
    if not scope.visible(name) and scope.unknown_source(name):
        return HostObject(name)
    try:
        symbol = scope.variable(name, span)
        if not symbol.type and not symbol.selector:
            symbol.scope.implicit_type(name, span)
    except FindingError:
        known = [each for outer in scope.hosts() for each in outer.declared.symbols]
        help = "".join(f"did you mean `{close}`?" for close in get_close_matches(name, known, 1))
        message = f"`{name}` is not a variable that is declared here"
        raise invalid_directive(message, span, help, name) from None
    return object_of(file, symbol, name)


def _subscripted(found: HostObject, part: Part) -> HostObject:
    if not part.lists:
        return found
    rank = sum(isinstance(argument.value, Triplet) for argument in part.lists[0])
    return replace(found, text=part.source.written, rank=rank, whole_text=found.text)


def _component(file: FileState, parent: HostObject, part: Part, reference: DataReference) -> HostObject:
    text = f"{parent.text}%{part.name}"
    if not isinstance(parent.element, Record):
        return HostObject(text, parent=parent)
    found = component_path(file, parent.element, part.name)
    if not found:
        message = f"the type `{parent.element.name}` has no component `{part.name}`"
        raise invalid_directive(message, reference.span, variable=reference.base)
    path, symbol = found
    own = object_of(file, symbol, text) if symbol else HostObject(text, element=path[-1].type)
    if parent.rank and (own.rank or (parent.parent and parent.parent.rank)):
        help = "name one element's component at a time"
        raise unsupported(f"`{reference.text}` in a clause", reference.span, help)
    return replace(own, rank=own.rank or parent.rank, parent=parent, offset=sum(step.offset for step in path))
