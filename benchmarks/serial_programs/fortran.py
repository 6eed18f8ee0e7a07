"""Fortran: the main program's statements become the region, and modules and COMMON blocks get `declare`."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from subprocess import CalledProcessError

from acc_emulate.driver.toolchain.compilers import Toolchain
from acc_emulate.frontend.fortran.host.splicer import Splicer
from acc_emulate.frontend.fortran.names.dialect import Dialect
from acc_emulate.frontend.fortran.names.modules import ModuleLibrary
from acc_emulate.frontend.fortran.names.scopes import Scope
from acc_emulate.frontend.fortran.reading.lines import ENCODING, read_source
from acc_emulate.frontend.fortran.reading.scanner import scan_statements
from acc_emulate.frontend.fortran.reading.units import Role, read_units
from acc_emulate.model.ir.unit import SourceOptions
from acc_emulate.model.span import Language

from .conversion import Converted, LeftOut, stated_options

_NOT_RUN = re.compile(r"dg-do\s+(?!run)|dg-shouldfail|dg-additional-sources|!\$(?:acc|omp)")


def convert_fortran(path: Path) -> Converted:
    text = path.read_text(ENCODING)
    if _NOT_RUN.search(text):
        raise LeftOut("it is not a serial program that passes by itself")
    flags = stated_options(text)
    compiler = tuple(Toolchain(os.environ).compiler(Language.FORTRAN))
    try:
        source = read_source(path, SourceOptions(compiler=compiler, flags=flags))
    except CalledProcessError:
        raise LeftOut("it needs other files") from None
    statements = scan_statements(source).statements
    scopes = ModuleLibrary(read_units(statements).units, (), Dialect(), path.parent).own_scopes
    splicer = Splicer(source, statements)
    main = next((scope for scope in scopes if scope.unit.role is Role.PROGRAM), None)
    work = [each for each in main.statements if main.is_executable(each)] if main else []
    if not main or not work or not (end := main.unit.contains or main.unit.end):
        raise LeftOut("it has no main program with statements")
    if any(each.text == "return" for each in work):
        raise LeftOut("its main program ends by RETURN, which may not leave a region")
    for scope in scopes:
        if names := list(_shared_data(scope)):
            place = work[0] if scope is main else scope.unit.contains or scope.unit.end
            if place and (scope is main or scope.is_module):
                splicer.before[place] += [f"!$acc declare copyin({name})" for name in names]
    # A scalar would be `firstprivate`, and so no longer the target of the host's pointers.
    targets = [
        name
        for name, each in main.declared.symbols.items()
        if each.has("target") and not each.shape and not each.is_indirect and each.common is None
    ]
    splicer.before[work[0]].append("!$acc serial" + "".join(f" copy({name})" for name in targets))
    splicer.before[end] += [*splicer.take_label(end), "!$acc end serial"]
    return Converted(Language.FORTRAN, splicer.text(), flags)


def _shared_data(scope: Scope) -> Iterator[str]:
    declared = scope.declared
    if scope.is_module and declared.equivalences:
        raise LeftOut("its `declare` directives would overlap, by EQUIVALENCE")
    for name, members in declared.commons.items():
        yield from [f"/{name}/"] if name else (member.name for member in members)
    for name, symbol in declared.symbols.items() if scope.is_module else ():
        is_variable = not (symbol.has("parameter", "intrinsic") or symbol.is_procedure)
        if is_variable and symbol.common is None and name not in declared.procedures:
            yield name
