"""OpenMP's directives, where their meaning depends on the declarations."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ...model.dialects.parser import parse_directive
from ...model.directives.parsed import Clause, DataReference, Directive, HostText
from ...model.directives.words import Word
from ...model.ir.types import Record
from ...model.reports.findings import FindingError
from ...model.span import NOWHERE, Language
from ..core.mappers import Mapped, Mappers, with_implied_mapper
from ..core.openmp import as_routine, has_list, is_only_for_host, split_declare_target
from .host.objects import object_named
from .lowering.context import FileState
from .lowering.data_types import constant_dimensions
from .names.scopes import DerivedType, Scope, Symbol
from .reading.parser import parse_clause_value
from .reading.statements import Kind


def resolve_declare_target(
    directive: Directive, scope: Scope | None
) -> tuple[Directive | None, Directive | None]:
    """As a `routine` and a `declare`."""
    if not has_list(directive):
        return None if is_only_for_host(directive) else as_routine(directive), None

    def variable(reference: DataReference) -> Symbol | None:
        symbol = scope.find(reference.root, Symbol) if scope and reference.root != scope.header.name else None
        return None if symbol is None or symbol.is_procedure else symbol

    def is_indirect(reference: DataReference) -> bool:
        return (symbol := variable(reference)) is not None and symbol.is_indirect

    routine, declare = split_declare_target(directive, lambda reference: variable(reference) is None)
    if declare:  # of an allocatable or a pointer, the device gets the descriptor, and `map` brings the data
        clauses = (
            each
            for clause in declare.clauses
            for each in _split(clause, Word.LINK, filter(is_indirect, clause.references))
        )
        declare = replace(declare, clauses=tuple(clauses))
    return routine, declare


def _split(clause: Clause, word: Word, references: Iterable[DataReference]) -> Iterator[Clause]:
    """Gives some of a clause's variables to another."""
    moved = tuple(references)
    kept = tuple(each for each in clause.references if each not in moved)
    yield from [replace(clause, references=kept)] * bool(kept or not moved)
    yield from [replace(clause, word=word, references=moved)] * bool(moved)


def with_c_pointers(directive: Directive, scope: Scope) -> Directive:
    """In `is_device_ptr` and `use_device_ptr`, a `type(c_ptr)` holds the address that others lie at."""

    def is_c_pointer(reference: DataReference) -> bool:
        symbol = scope.find(reference.base, Symbol)
        return bool(symbol and symbol.type and symbol.type.name == "c_ptr" and not symbol.shape)

    clauses: list[Clause] = []
    for clause in directive.clauses:
        pointers = (
            list(filter(is_c_pointer, clause.references)) if clause.name.endswith("_device_ptr") else []
        )
        if pointers and clause.word is Word.USE_DEVICE:
            *others, own = _split(clause, clause.word, pointers)
            clauses += [*others, replace(own, modifiers=own.modifiers | {"pointee"})]
        else:
            clauses += _split(clause, Word.FIRSTPRIVATE, pointers)
    return replace(directive, clauses=tuple(clauses))


def with_mappers(file: FileState, scope: Scope, directive: Directive, used: Iterable[str]) -> Directive:
    def look_up(reference: DataReference) -> Mapped | None:
        with suppress(FindingError):
            found = object_named(file, scope, replace(reference, text=reference.base, subscripts=()))
            if isinstance(found.element, Record) and (
                mappers := _mappers(scope, file.derived_types[found.element])
            ):
                dimensions = constant_dimensions(file, found.symbol) if found.symbol and found.rank else None
                return Mapped(
                    mappers, found.rank, tuple((each.lower, each.extent) for each in dimensions or ())
                )
        return None

    def is_derived(name: str) -> bool:
        symbol = scope.find(name, Symbol)
        return bool(
            symbol and symbol.type and symbol.type.keyword in ("type", "class") and not symbol.is_procedure
        )

    return Mappers(Language.FORTRAN, look_up, partial(_constant, file, scope)).expand(
        directive, filter(is_derived, used)
    )


def _mappers(scope: Scope, derived: DerivedType) -> dict[str, Directive]:
    """Those in the scopes around, in the modules that these use, and beside the type. The nearest wins."""
    used = (scope.modules.find(use.module) for outer in scope.hosts() for use in outer.declared.uses)
    mappers: dict[str, Directive] = {}
    for home in (*scope.hosts(), *filter(None, used), derived.scope):
        for statement in home.statements:
            if statement.kind is Kind.DIRECTIVE and statement.text.startswith("ompdeclaremapper"):
                mapper = parse_directive(statement.written, Language.FORTRAN, fixed_form=True)[0]
                name, type, _ = mapper.clauses[0].names
                if home.find(type, DerivedType) is derived:
                    mappers.setdefault(name, mapper)
    members = (
        name
        for name, each in derived.components.items()
        if each.type and each.type.keyword == "type" and not each.is_indirect
        if (inner := derived.scope.find(each.type.name, DerivedType)) and "default" in _mappers(scope, inner)
    )
    return with_implied_mapper(mappers, members, Language.FORTRAN)


def _constant(file: FileState, scope: Scope, text: str) -> int | None:
    with suppress(FindingError):
        return file.probe(scope).known(parse_clause_value(HostText(text, NOWHERE)))
    return None
