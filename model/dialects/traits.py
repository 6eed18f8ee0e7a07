"""What differs between the dialects once they are parsed. The defaults are OpenACC's."""

from ..directives.words import Dialect
from ..frozen import frozen
from ..span import Language


@frozen
class Traits:
    title: str
    sentinel: str
    routine: str = "routine seq"
    declare: str = "declare create"
    update_device: str = "update device"
    in_order: str = "make {} `seq`"  # advice for a loop whose iterations depend on each other
    level_names: tuple[str, str] | None = (
        None  # for gangs and lanes in `-Minfo`, if loops have no such clauses
    )
    has_threads: bool = False  # its regions start with one thread, and only directives make more
    sees_data_constructs: bool = True  # a scalar that one around a region names is the device's copy there
    infers_bounds: bool = True  # of what a region maps by itself, as far as the profile does
    keeps_members_together: bool = False  # those of one record that a directive maps share a mapping
    needs_reductions: bool = False  # its `kernels` get one unasked only if the profile supplies them
    reviews_clauses: bool = True  # notes those that change nothing

    def prefix(self, language: Language) -> str:
        """How a directive's line starts."""
        return f"!${self.sentinel}" if language is Language.FORTRAN else f"#pragma {self.sentinel}"


TRAITS = {
    Dialect.OPENACC: Traits("OpenACC", "acc"),
    Dialect.OPENMP: Traits(
        "OpenMP",
        "omp",
        routine="declare target",
        declare="declare target",
        update_device="target update to",
        in_order="leave {} to one thread",
        level_names=("teams", "threads"),
        has_threads=True,
        keeps_members_together=True,
        sees_data_constructs=False,
        infers_bounds=False,
        reviews_clauses=False,
    ),
    Dialect.CUF: Traits("CUDA Fortran", "cuf", reviews_clauses=False),
    Dialect.STDPAR: Traits(
        "Fortran",
        "acc",
        in_order="make {} a plain `do`",
        level_names=("CUDA thread blocks", "CUDA threads"),
        needs_reductions=True,
        reviews_clauses=False,
    ),
}
