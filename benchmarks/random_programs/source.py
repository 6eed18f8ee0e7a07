"""Source files of random programs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from acc_emulate.model.span import Language

from .c_dialect import C
from .c_hazards import CHazards, CppHazards
from .constructs import ArrayReductions, Constructs
from .cpp_dialect import Cpp
from .dialect import Dialect
from .fortran_dialect import Fortran
from .fortran_hazards import FortranHazards
from .offload import Concurrent, OpenMP
from .scaffold import Program
from .shapes import Shapes

DIALECTS: dict[Language, Dialect] = {Language.C: C(), Language.CPP: Cpp(), Language.FORTRAN: Fortran()}
MODELS = {"openacc": None, "array-reductions": ArrayReductions, "openmp": OpenMP, "stdpar": Concurrent}
_HAZARDS = {Language.C: CHazards, Language.CPP: CppHazards, Language.FORTRAN: FortranHazards}


@dataclass(frozen=True, slots=True)
class Source:
    """Many independent programs in one file, which saves starting the compilers for each."""

    text: str
    seed_of_line: dict[int, int]


def generate(language: Language, seeds: Sequence[int], model: str = "openacc") -> Source:
    dialect = DIALECTS[language]
    programs = [(MODELS[model] or _family(language, seed))(dialect, seed) for seed in seeds]
    texts = [program.lines() for program in programs]
    calls = [(program.name, program.arguments) for program in programs]
    lines = dialect.file([line for text in texts for line in text], calls)
    owners = [seed for seed, text in zip(seeds, texts, strict=True) for _ in text]
    return Source("\n".join(lines) + "\n", dict(enumerate(owners, lines.index(texts[0][0]) + 1)))


def _family(language: Language, seed: int) -> Callable[[Any, int], Program]:
    """Of ten seeds, one gives constructs, which take longest to build, three shapes and six hazards."""
    return Constructs if seed % 10 == 0 else Shapes if seed % 10 <= 3 else _HAZARDS[language]
