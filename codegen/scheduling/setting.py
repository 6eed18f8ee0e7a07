"""What the scheduler knows about the region or routine around a loop, and what it reports back."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ...model.dialects.traits import TRAITS, Traits
from ...model.directives.words import Construct, Dialect, Level
from ...model.frozen import frozen
from ...model.ir.expressions import Expression, Variable
from ...model.ir.statements import Loop, Reduction, Selection
from ...model.plans.manifest import Configuration
from ...model.reports.findings import Finding
from ...model.span import Span
from ..analysis.accesses import Accesses
from ..analysis.aliasing import Aliasing
from ..analysis.liveness import Liveness


@frozen
class Setting:
    construct: Construct  # a compute construct, or ROUTINE
    configuration: Configuration
    accesses: Accesses
    liveness: Liveness
    routine_level: Callable[[str], Level | None]
    aliasing: Aliasing
    captured: frozenset[Variable] = frozenset()
    mapped: frozenset[Variable] = (
        frozenset()
    )  # scalars that a data clause or their kind puts in device memory
    is_known_at_launch: Callable[[Reduction], bool] = lambda _: False  # its target and its size
    # For a live index: whether the code that follows, or the host, is known to want its value.
    is_index_wanted: Callable[[Variable, Loop], bool] = lambda index, after: True
    # Whether the region itself goes on to use a variable that this loop reduces.
    is_total_used: Callable[[Selection, Loop], bool] = lambda selection, loop: False
    traits: Traits = TRAITS[Dialect.OPENACC]
    analyses_loops: bool = True  # not in the version of a loop that runs where a premise fails


@frozen
class Scope:
    """Where a statement stands among the parallel loops and private clauses around it."""

    free: frozenset[Level]
    gang_dimensions: int = 3  # gang loops may use those up to this one
    has_workers: bool = False  # the construct has `num_workers`
    has_one_nest: bool = False  # of loop directives, in the whole kernel
    in_loop_directive: bool = False
    private: frozenset[Variable] = frozenset()  # given to each gang by the construct's clauses
    pinned: frozenset[Variable] = frozenset()  # given to each gang or worker by a loop's clauses
    reductions: tuple[tuple[str, Selection], ...] = ()  # under way, with their operators

    def reduces(self, selection: Selection) -> bool:
        return any(selection.place == outer.place for _, outer in self.reductions)


@frozen
class LoopSchedule:
    spans: tuple[Span, ...]  # of the collapsed loops
    levels: frozenset[Level]
    collapsed_by_us: bool = False
    reductions: tuple[tuple[str, str, bool], ...] = ()  # operator, variable, and whether it was inferred
    implicit_privates: tuple[str, ...] = ()
    shared_by_lanes: tuple[str, ...] = ()


@dataclass(slots=True)
class Outcome:
    """Grows as one kernel or routine is scheduled."""

    schedules: list[LoopSchedule] = field(default_factory=list)
    remarks: list[tuple[Span, str]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    reductions: list[Reduction] = field(default_factory=list)  # across gangs
    cached: set[str] = field(default_factory=set)
    reduced: set[Variable] = field(default_factory=set)  # captured scalars that receive those
    reduced_in_one_gang: set[Variable] = field(default_factory=set)
    used_totals: list[Selection] = field(default_factory=list)  # which only a lone gang can have in time
    needs_one_gang: bool = False  # a loop that gangs should share runs in order instead
    levels: set[Level] = field(default_factory=set)
    gang_loops: list[tuple[Expression | None, frozenset[Level]]] = field(default_factory=list)  # with trips
    sizes: dict[Level, Expression] = field(default_factory=dict)  # from `gang(n)` and its kin
