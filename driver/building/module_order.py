"""Which Fortran files must be compiled before which."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

from ...model.frozen import frozen
from ...model.reports.findings import Code, Finding, Related
from ...model.span import Span
from ..errors import BuildError
from ..sources import Source


@frozen
class ModuleUse:
    provides: frozenset[str] = frozenset()
    uses: frozenset[str] = frozenset()


class ModuleGraph:
    def __init__(self, files: Mapping[Source, ModuleUse]) -> None:
        providers = _providers(files)
        direct = {
            source: [providers[name] for name in sorted(use.uses) if name in providers]
            for source, use in files.items()
        }
        self.order = _sorted(direct)
        self.foreign = {source: sorted(use.uses - providers.keys()) for source, use in files.items()}
        self.needs: dict[Source, list[Source]] = {}  # directly or not
        for source in self.order:
            indirect = (each for needed in direct[source] for each in self.needs[needed])
            self.needs[source] = list(dict.fromkeys([*direct[source], *indirect]))


def _providers(files: Mapping[Source, ModuleUse]) -> dict[str, Source]:
    providers: dict[str, Source] = {}
    for source, use in files.items():
        for name in sorted(use.provides):
            if (first := providers.setdefault(name, source)) != source:
                message = f"module `{name}` is defined in both `{first.name}` and `{source.name}`"
                related = (Related(Span(first.name, 0), "the other definition is here"),)
                raise BuildError(
                    Finding(Code.COMPILE_ERROR, message, Span(source.name, 0), name, related=related)
                )
    return providers


def _sorted(needs: Mapping[Source, list[Source]]) -> list[Source]:
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        circle = [source.name for source in reversed(error.args[1])]
        message = f"these files use each other's modules in a circle: {' → '.join(circle)}"
        raise BuildError(Finding(Code.COMPILE_ERROR, message, Span(circle[0], 0))) from None
