"""Program units: modules, programs and procedures, each with its own statements.

Reading never fails. What is wrong with host code is for gfortran to say.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from ....model.frozen import frozen
from ....model.span import Span
from .excerpts import Excerpt
from .lines import ENCODING
from .parser import expression, type_spec
from .statements import NAME, TYPE_KEYWORD, Kind, Statement, outline
from .syntax import String, TypeSpec
from .trees import Tree, parse_tree

_PREFIX = "pure|impure|elemental|recursive|non_recursive|module"
_TYPE = rf"(?:{TYPE_KEYWORD})(?:\*\d+|\*?@)?|(?:type|class)@"
_PROCEDURE = re.compile(
    rf"(?:{_PREFIX}|attributes@)*(subroutine)({NAME})(?:@(?:bind@)?)?$"
    rf"|(?:{_PREFIX}|attributes@|{_TYPE})*(function)({NAME})(?:\*\d+)?@(?:result@|bind@)*$"
)
_OTHER_HEADER = re.compile(
    rf"(program|moduleprocedure|module|blockdata|submodule\(({NAME})(?::({NAME}))?\))({NAME})?$"
)
_DEFINITIONS = (Kind.TYPE_DEFINITION, Kind.INTERFACE, Kind.ENUM)


class Role(StrEnum):
    PROGRAM = "program"
    MODULE = "module"
    BLOCK_DATA = "blockdata"
    SUBROUTINE = "subroutine"
    FUNCTION = "function"
    SEPARATE = "moduleprocedure"  # a body that takes its header from an interface


@frozen
class Header:
    role: Role
    name: str
    dummies: tuple[str, ...] = ()
    prefixes: frozenset[str] = frozenset()
    result: str = ""
    result_type: TypeSpec | None = None
    binding: str | None = None  # the name that `bind(C)` gives it


@dataclass(eq=False, slots=True)
class Definition:
    """What stands between a TYPE, INTERFACE or ENUM statement and its END."""

    statements: list[Statement] = field(default_factory=list)
    procedures: list[ProgramUnit] = field(default_factory=list)
    end: Statement | None = None


@dataclass(eq=False, slots=True)
class ProgramUnit:
    role: Role
    name: str  # a submodule's is `ancestor@name`
    span: Span
    opening: Statement | None  # a main program needs none
    parent: str = ""  # of a submodule
    statements: list[Statement] = field(default_factory=list)
    definitions: dict[Statement, Definition] = field(default_factory=dict)
    contains: Statement | None = None
    contained: list[ProgramUnit] = field(default_factory=list)
    between: list[Statement] = field(default_factory=list)  # directives after CONTAINS, outside procedures
    end: Statement | None = None


@frozen
class SourceFile:
    units: list[ProgramUnit]
    between: list[Statement]  # directives outside all units


def read_units(statements: list[Statement]) -> SourceFile:
    file = SourceFile([], [])
    pending = statements[::-1]
    directives: list[Statement] = []
    while pending:
        statement = pending[-1]
        if statement.kind is Kind.DIRECTIVE:
            directives.append(pending.pop())
            continue
        if unit := _opened_by(statement):
            file.between.extend(directives)
            pending.pop()
        else:
            unit = ProgramUnit(Role.PROGRAM, "main", statement.span, None, statements=directives)
        directives = []
        file.units.append(_read_unit(unit, pending))
    file.between.extend(directives)
    return file


def _read_unit(unit: ProgramUnit, pending: list[Statement]) -> ProgramUnit:
    while pending and not unit.end:
        statement = pending.pop()
        if statement.kind is Kind.END_UNIT or _ends_block_data(unit, statement):
            unit.end = statement
        elif statement.kind is Kind.CONTAINS:
            unit.contains = statement
        elif not unit.contains:
            unit.statements.append(statement)
            if statement.kind in _DEFINITIONS:
                unit.definitions[statement] = _read_definition(statement, pending)
        elif statement.kind is Kind.DIRECTIVE:
            unit.between.append(statement)
        elif inner := _opened_by(statement, nested=True):
            unit.contained.append(_read_unit(inner, pending))
    return unit


def _ends_block_data(unit: ProgramUnit, statement: Statement) -> bool:
    return unit.role is Role.BLOCK_DATA and statement.text.startswith("endblockdata")


def _read_definition(opening: Statement, pending: list[Statement]) -> Definition:
    definition = Definition()
    while pending and not definition.end:
        statement = pending.pop()
        if statement.kind is Kind.END_DEFINITION:
            definition.end = statement
        elif opening.kind is Kind.INTERFACE and (procedure := _procedure_opened_by(statement)):
            definition.procedures.append(_read_unit(procedure, pending))
        else:
            definition.statements.append(statement)
    return definition


def _opened_by(statement: Statement, nested: bool = False) -> ProgramUnit | None:
    found = _OTHER_HEADER.match(statement.text)
    if not found or (nested and found[1] != Role.SEPARATE):
        return _procedure_opened_by(statement)
    keyword, ancestor, parent, name = found.groups("")
    if ancestor:
        parent = f"{ancestor}@{parent}" if parent else ancestor
        return ProgramUnit(Role.MODULE, f"{ancestor}@{name}", statement.span, statement, parent)
    if keyword == Role.SEPARATE and not nested:
        keyword, name = Role.MODULE, f"procedure{name}"
    return ProgramUnit(Role(keyword), name, statement.span, statement)


def _procedure_opened_by(statement: Statement) -> ProgramUnit | None:
    found = _PROCEDURE.match(outline(statement.text)) if statement.kind is not Kind.DIRECTIVE else None
    if not found or re.search(rf"function{found[4]}\(\d", statement.text):  # `real functions(3)` is an array
        return None
    return ProgramUnit(Role(found[1] or found[3]), found[2] or found[4], statement.span, statement)


def parse_header(unit: ProgramUnit) -> Header:
    if unit.role not in (Role.SUBROUTINE, Role.FUNCTION) or not unit.opening:
        return Header(unit.role, unit.name)
    prefixes, _, dummies, suffix = parse_tree("Procedure_Heading", Excerpt.of(unit.opening)).items
    result, binding = suffix.items if suffix and suffix.rule == "Suffix" else (None, suffix)
    return Header(
        unit.role,
        unit.name,
        tuple(each.source.text for each in dummies or ()),
        frozenset(each.source.text for each in prefixes if each.rule == "Word"),
        result.source.text if result else unit.name if unit.role is Role.FUNCTION else "",
        next((type_spec(each) for each in prefixes if each.rule != "Word"), None),
        binding and binding_name(binding, unit.name),
    )


def binding_name(tree: Tree, default: str) -> str:
    """The symbol that `bind(c, name="…")` gives."""
    name = tree.items[0] and expression(tree.items[0])
    return name.value.decode(ENCODING).strip() if isinstance(name, String) else default


def all_units(units: Iterable[ProgramUnit]) -> Iterator[ProgramUnit]:
    """With those that they contain, interface bodies among them."""
    for unit in units:
        yield unit
        yield from all_units(unit.contained)
        yield from all_units(
            each for definition in unit.definitions.values() for each in definition.procedures
        )
