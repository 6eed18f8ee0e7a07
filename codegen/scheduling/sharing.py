"""What becomes of the variables that a loop writes, and whether its iterations are independent."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from ...model.expressions import Name, Variable
from ...model.statements import Declare, Loop, Reserve, Selection
from ...model.traversal import walk
from ...model.types import Descriptor, Field, is_scalar
from ...model.words import Construct, Word
from ..analysis.accesses import Access
from ..analysis.annotations import privates_around, selections_of
from ..analysis.dependence import Dependence, find_alias, find_dependence
from ..analysis.flow import Flow, flow_of
from ..analysis.invariance import Invariance
from ..analysis.jumps import early_exits
from ..analysis.locations import Index, Location, takes_in
from ..analysis.polynomials import Algebra
from ..analysis.reductions import reduction_operator
from .setting import Setting


class Use(Enum):
    """How a loop uses a scalar that it writes."""

    INDEX = auto()
    TEMPORARY = auto()  # written before it is read, and not needed afterwards
    LAST_VALUE = auto()  # the same, but the last iteration's value is needed
    ACCUMULATOR = auto()
    FLAG = auto()  # only ever set, in some iterations, and needed afterwards
    DOUBTFUL = auto()  # probably a temporary, though some path may see another iteration's value
    CARRIED = auto()
    ATOMIC = auto()


@dataclass(frozen=True)
class Sharing:
    """For a nest of collapsed loops, or a single one."""

    nest: tuple[Loop, ...]
    setting: Setting

    @cached_property
    def invariance(self) -> Invariance:
        return Invariance(self.nest[0], self.setting.accesses)

    @cached_property
    def flow(self) -> Flow:
        return flow_of(self.nest[-1].body, self.setting.accesses)

    @cached_property
    def algebra(self) -> Algebra:
        return self.invariance.algebra(self.flow.exposed)

    @cached_property
    def accesses(self) -> list[Access]:
        """Those to storage that the iterations have in common."""
        body = self.nest[-1].body
        own = {node.variable for node in walk(self.nest[0].body) if isinstance(node, Declare | Reserve)}
        selected = [
            s
            for loop in self.nest
            for c, s in selections_of(loop.annotation)
            if c.word is not Word.FIRSTPRIVATE
        ]
        indices = {loop.index for loop in self.nest}
        return [
            access
            for access in self.setting.accesses.of(body)
            if access.location.root not in own
            and access.location.root not in indices
            and not any(
                self.selects(s, access.location) for s in (*selected, *privates_around(access.context))
            )
        ]

    def selects(self, selection: Selection, location: Location) -> bool:
        return any(
            takes_in(place, selection, location) for place in self.setting.accesses.locate(selection.place)
        )

    @cached_property
    def scalars(self) -> dict[Variable, Use]:
        writes: dict[Variable, list[Access]] = {}
        for access in self.accesses:
            root = access.location.root
            if access.writes and access.location.is_direct and is_scalar_or_view(root):
                writes.setdefault(root, []).append(access)
        return {variable: self._use(variable, found) for variable, found in writes.items()}

    def operator(self, variable: Variable) -> str | None:
        return reduction_operator(self.nest[-1].body, variable)

    def _use(self, variable: Variable, writes: list[Access]) -> Use:
        if any(access.atomic for access in writes):
            return Use.ATOMIC
        loops = [loop for loop in self._inner_loops if loop.index is variable]
        is_index = len(loops) == len(writes) and variable not in self.flow.surely_exposed
        if is_index and not any(map(self._keeps_last_index, loops)):
            return Use.INDEX
        if variable in self.flow.exposed:
            if self.operator(variable) is not None:
                return Use.ACCUMULATOR
            return Use.CARRIED if variable in self.flow.surely_exposed else Use.DOUBTFUL
        if variable not in self.setting.liveness.after(self.nest[0]):
            return Use.TEMPORARY
        if variable in self._assigned_if_loops_run:
            return Use.LAST_VALUE
        is_read = any(not access.writes and access.location.root is variable for access in self.accesses)
        return Use.DOUBTFUL if is_read else Use.FLAG

    @cached_property
    def _inner_loops(self) -> list[Loop]:
        return [node for node in walk(self.nest[-1].body) if isinstance(node, Loop)]

    @cached_property
    def _assigned_if_loops_run(self) -> frozenset[Variable]:
        return flow_of(self.nest[-1].body, self.setting.accesses, self.has_fixed_bounds).assigned

    def _keeps_last_index(self, loop: Loop) -> bool:
        """For the outermost loop or one inside it. A directive on either makes the index private."""
        outer, setting = self.nest[0], self.setting
        if loop.annotation or loop.concurrent or outer.annotation:
            return False
        return loop.index in setting.liveness.after(outer) and setting.is_index_wanted(loop.index, outer)

    def has_fixed_bounds(self, loop: Loop) -> bool:
        return all(map(self.invariance, (loop.start, loop.stop, loop.step)))

    @cached_property
    def arrays(self) -> list[Access]:
        return [a for a in self.accesses if a.location.root not in self.scalars or not a.location.is_direct]

    def dependence_among(self, accesses: list[Access]) -> Dependence | None:
        return find_dependence(self.nest[0], accesses, self.algebra)

    @cached_property
    def obstacle(self) -> str | None:
        """Why the loop cannot be proved parallel, in the vendor's words."""
        loop = self.nest[0]
        if early_exits(loop):
            return "Loop with multiple exits prevents parallelization"
        if loop.comparison is not None and not (self.invariance(loop.stop) and self.invariance(loop.step)):
            return "Loop not countable: its bounds change as it runs"
        if self._keeps_last_index(loop):
            return f"Accelerator restriction: induction variable live-out from loop: {loop.index.name}"
        if self.setting.accesses.is_ordered(loop.body):
            return "Output, allocation or STOP in the loop prevents parallelization"
        for variable, use in self.scalars.items():
            if (reason := self._scalar_obstacle(variable, use)) is not None:
                return reason
        if loop.concurrent:
            return None
        if (dependence := self.dependence_among(self.arrays)) is not None:
            return _dependence_reason(dependence)
        if (alias := find_alias(self.arrays, self.setting.may_alias)) is not None:
            names = ",".join(dict.fromkeys(f"{_path(a.location)}->" for a in (alias.other, alias.write)))
            return f"Complex loop carried dependence of {names} prevents parallelization"
        return None

    def _scalar_obstacle(self, variable: Variable, use: Use) -> str | None:
        in_kernels = self.setting.construct is Construct.KERNELS
        is_gangs_own = in_kernels or variable not in self.setting.mapped
        if use in (Use.INDEX, Use.ATOMIC) or (is_gangs_own and use in (Use.TEMPORARY, Use.LAST_VALUE)):
            return None
        if use is Use.ACCUMULATOR and is_gangs_own:
            return None
        line = next(a.span.line for a in self.accesses if a.writes and a.location.root is variable)
        if use is Use.FLAG or (use is Use.DOUBTFUL and variable not in self.flow.exposed):
            return f"Scalar last value needed after loop for {variable.name} at line {line}"
        return f"Loop carried scalar dependence for {variable.name} at line {line}"


def is_scalar_or_view(variable: Variable) -> bool:
    return (is_scalar(variable.type) or isinstance(variable.type, Descriptor)) and not variable.link_name


def _path(location: Location) -> str:
    fields = [step.name for step in location.steps if isinstance(step, Field) and step.name]
    return ".".join([location.root.name, *fields])


def _dependence_reason(dependence: Dependence) -> str:
    location = dependence.write.location
    subscripts = [step.subscripts for step in location.steps if isinstance(step, Index)]
    inner = {Name(part.index) for part in dependence.write.context if isinstance(part, Loop)}
    if subscripts and all(found and set(found) <= inner for found in subscripts):
        return f"Parallelization would require privatization of array '{_path(location)}'"
    return f"Loop carried dependence of {_path(location)} prevents parallelization"
