"""One complaint of gfortran's, and the means to change the text around it."""

import re
from collections.abc import Iterable

from ....model.frozen import frozen
from ..host.splicer import Splicer
from ..names.dialect import Dialect
from ..reading.statements import SPECIFICATIONS, Kind, Statement
from ..reading.units import ProgramUnit
from .edits import Edit, edited


@frozen
class Mending:
    statement: Statement
    unit: ProgramUnit
    complaint: re.Match[str]
    splicer: Splicer
    dialect: Dialect

    @property
    def specifications(self) -> list[Statement]:
        return [each for each in self.unit.statements if each.kind in SPECIFICATIONS]

    def edit(self, edits: Iterable[Edit], statement: Statement | None = None) -> bool:
        """A statement changes once in a round; gfortran will repeat any other complaint about it."""
        statement = statement or self.statement
        if statement in self.splicer.texts or (new := edited(statement, edits)) is statement:
            return False
        self.splicer.texts[statement] = new.written.text
        return True

    def remove(self, statement: Statement) -> bool:
        if statement in self.splicer.texts:
            return False
        self.splicer.texts[statement] = "! moved or dropped"
        return True

    def use(self, name: str) -> None:
        """Makes a name of `runtime/fortran/dialect.f90` visible."""
        line, unit = f"use acc_emulate_dialect, only: {name}", self.unit
        top = self.splicer.after[unit.opening] if unit.opening else self.splicer.before[unit.statements[0]]
        used = (each.written.text.strip() for each in unit.statements if each.kind is Kind.USE)
        if line not in top and line not in used:
            top.insert(0, line)
