"""What becomes of the variables that a loop writes, and whether its iterations are independent."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from ...model.directives.words import Construct, Word
from ...model.ir.expressions import Expression, Name, Variable
from ...model.ir.statements import Declare, Loop, Reserve, Selection
from ...model.ir.traversal import walk
from ...model.ir.types import Descriptor, Field, Logical, is_scalar
from ..analysis.accesses import Access
from ..analysis.annotations import privates_around, reductions_of, selections_of
from ..analysis.dependence import Dependence, Verdict, find_dependence, find_scratch
from ..analysis.flow import Flow, flow_of
from ..analysis.invariance import Invariance
from ..analysis.jumps import early_exits
from ..analysis.locations import Index, Location, holds_addresses, takes_in
from ..analysis.nodes import forges_pointer
from ..analysis.polynomials import Algebra
from ..analysis.premises import counts_plainly, may_fault
from ..analysis.reductions import reduction_operator
from ..build import number, test
from .nests import trip_count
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
        if self.has_other_name(variable):
            return Use.CARRIED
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

    def has_other_name(self, variable: Variable) -> bool:
        """Whether the body reaches a variable in a way that would miss a private copy of it."""
        uses = self.setting.accesses.of(self.nest[-1].body)
        if variable in self._pointed_at:
            names = (node for node in walk(self.nest[-1].body) if isinstance(node, Name))
            if any(self._leads_to(name, variable) for name in names):
                return True
        is_same = self.setting.aliasing.is_same_static
        return any(use.in_callee and is_same(use.location.root, variable) for use in uses)

    def _leads_to(self, name: Name, variable: Variable) -> bool:
        targets = self.setting.accesses.targets(name) if holds_addresses(name.type) else []
        return any(target.root is variable and target.is_direct for target in targets)

    @cached_property
    def _pointed_at(self) -> set[Variable]:
        return self.setting.accesses.pointed_at(apart_from=self.nest[0])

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

    def may_depend(self, accesses: list[Access]) -> bool:
        verdict = find_dependence(self.nest[0], accesses, self.algebra)
        return bool(verdict.dependence or verdict.premises)

    @cached_property
    def has_steady_bounds(self) -> bool:
        """Whether those that the language works out once would be the same at any time in the loop."""
        loop = self.nest[0]
        once = (loop.start,) if loop.comparison else (loop.start, loop.stop, loop.step)
        return all(map(self.invariance.leaves_alone, once))

    @cached_property
    def _verdict(self) -> Verdict:
        loop = self.nest[0]
        if loop.concurrent:
            return Verdict(find_scratch(loop, self.arrays, self.algebra))
        return find_dependence(loop, self.arrays, self.algebra)

    @cached_property
    def premises(self) -> list[Expression]:
        """For a loop with no obstacle: what must be true, when it starts, for it to be independent."""
        loop = self.nest[0]
        needed = [self.invariance.outside(premise.expression()) for premise in self._verdict.premises]
        runs = [test(">", trip_count(loop), number(0))] if any(map(may_fault, needed)) else []
        return [*(counts_plainly(loop) or ()), *runs, *needed]

    @cached_property
    def obstacle(self) -> str | None:
        """Why the loop cannot be proved parallel, in the vendor's words."""
        loop = self.nest[0]
        if early_exits(loop):
            return "Loop with multiple exits prevents parallelization"
        tests = (loop.stop, loop.step) if loop.comparison else ()
        if not self.has_steady_bounds or not all(map(self.invariance, tests)):
            return "Loop not countable: its bounds change as it runs"
        if counts_plainly(loop) is None:
            return "Loop not countable: its index wraps round"
        if self._keeps_last_index(loop) or self.has_other_name(loop.index):
            return f"Accelerator restriction: induction variable live-out from loop: {loop.index.name}"
        if self.setting.accesses.is_ordered(loop.body):
            return "Output, allocation or STOP in the loop prevents parallelization"
        # Outside `kernels`, an atomic is there for a loop further out, and this one keeps its order.
        is_bare = (
            loop.annotation is None
            and not loop.concurrent
            and self.setting.construct is not Construct.KERNELS
        )
        if is_bare and any(access.atomic and access.writes for access in self.accesses):
            return "Atomic operation in a loop with no directive prevents parallelization"
        for variable, use in self.scalars.items():
            if (reason := self._scalar_obstacle(variable, use)) is not None:
                return reason
        if self._verdict.dependence is not None:
            return _dependence_reason(self._verdict.dependence)
        return None if loop.concurrent else self._alias_obstacle()

    def _alias_obstacle(self) -> str | None:
        loop = self.nest[0]
        if any(map(forges_pointer, walk(loop.body))):
            return "A pointer made from a number prevents parallelization"
        bounds = self.setting.accesses.of((loop.start, loop.stop, loop.step))
        if (alias := self.setting.aliasing.find_alias(self.accesses, (*self.accesses, *bounds))) is None:
            return None
        names = ",".join(dict.fromkeys(f"{_path(access.location)}->" for access in alias[::-1]))
        return f"Complex loop carried dependence of {names} prevents parallelization"

    def _scalar_obstacle(self, variable: Variable, use: Use) -> str | None:
        in_kernels = self.setting.construct is Construct.KERNELS
        is_gangs_own = in_kernels or variable not in self.setting.mapped
        if use in (Use.INDEX, Use.ATOMIC) or (is_gangs_own and use in (Use.TEMPORARY, Use.LAST_VALUE)):
            return None
        if use is Use.ACCUMULATOR and is_gangs_own:
            # Combining turns any true integer into 1, even one that no iteration has touched.
            is_normalized = self.operator(variable) in ("&&", "||") and not isinstance(variable.type, Logical)
            if not is_normalized or self._is_reduced_inside(variable):
                return None
        line = next(a.span.line for a in self.accesses if a.writes and a.location.root is variable)
        if use is Use.FLAG or (use is Use.DOUBTFUL and variable not in self.flow.exposed):
            return f"Scalar last value needed after loop for {variable.name} at line {line}"
        return f"Loop carried scalar dependence for {variable.name} at line {line}"

    def _is_reduced_inside(self, variable: Variable) -> bool:
        return any(s.place == Name(variable) for loop in self._inner_loops for _, s in reductions_of(loop))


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
