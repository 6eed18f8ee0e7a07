"""Which modules a file provides and uses, for building files in order."""

import subprocess
from pathlib import Path

from ...model.frozen import frozen
from ...model.ir.unit import SourceOptions
from ...model.reports.findings import FindingError
from .reading.lines import read_source
from .reading.scanner import scan_statements
from .reading.statements import used_modules
from .reading.units import Role, read_units


@frozen
class ModuleUse:
    """Names are in lower case, and a submodule's is `ancestor@name`."""

    provides: frozenset[str] = frozenset()
    uses: frozenset[str] = frozenset()


def scan(source: Path, options: SourceOptions) -> ModuleUse:
    """A file that cannot be read has no modules; translating it says why."""
    try:
        statements = scan_statements(read_source(source, options)).statements
        modules = [unit for unit in read_units(statements).units if unit.role is Role.MODULE]
    except (FindingError, OSError, RecursionError, subprocess.CalledProcessError):
        return ModuleUse()
    provides = frozenset(module.name for module in modules)
    uses = {*used_modules(statements), *(module.parent for module in modules if module.parent)}
    return ModuleUse(provides, frozenset(uses - provides))
