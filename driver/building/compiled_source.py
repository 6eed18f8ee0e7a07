"""A source file, once it has been compiled. A rerun finds these in the cache."""

from pathlib import Path

from ...model.frozen import frozen
from ...model.span import Language
from ..cache import Digests
from .embedding import ObjectMetadata


@frozen
class CompiledSource:
    metadata: ObjectMetadata
    language: Language
    file: Path
    host_text: Path
    modules: Path | None  # the folder of the Fortran module files that it defines
    summaries: Path | None  # and that of their summaries
    warnings: str
    read: tuple[Path, ...]
    inputs: Digests

    @property
    def folders(self) -> tuple[Path, ...]:
        return tuple(filter(None, (self.file.parent, self.host_text.parent, self.modules, self.summaries)))
