"""Choosing the levels of parallelism for each loop, and which loops run as one."""

from collections.abc import Iterator, Sequence

from ...model.directives.words import Construct, Level, Word
from ...model.frozen import frozen
from ...model.ir.expressions import Call, Element, Expression, Name, Variable
from ...model.ir.statements import Body, Loop
from ...model.ir.traversal import Tree, children, free_variables, refusals_in, walk
from ...model.ir.types import is_scalar
from ...model.reports.findings import Code, Finding, invalid_directive
from ..analysis.accesses import Access, direct_root
from ..analysis.annotations import (
    gang_dimension,
    has_clause,
    joined_depth,
    reductions_of,
    selections_of,
    written_levels,
)
from ..analysis.jumps import early_exits
from ..analysis.locations import Index
from ..analysis.polynomials import indices_of
from ..analysis.premises import divides, may_fault
from ..build import integer_value
from .nests import sole_loop, trip_count
from .setting import Outcome, Scope, Setting
from .sharing import Sharing, Use

# A loop this short, such as one over coordinates, would leave most lanes idle.
_FEWEST_TRIPS_FOR_LANES = 5


@frozen
class Choice:
    nest: tuple[Loop, ...]
    levels: frozenset[Level]
    collapsed_by_us: bool = False
    lanes_by_us: bool = False  # the user asked for no workers or lanes here


class Chooser:
    def __init__(self, setting: Setting, outcome: Outcome | None = None) -> None:
        self._setting = setting
        self._outcome = outcome or Outcome()
        self._sharings: dict[tuple[int, ...], Sharing] = {}

    def sharing(self, *nest: Loop) -> Sharing:
        return self._sharings.setdefault(tuple(map(id, nest)), Sharing(nest, self._setting))

    def is_asserted(self, loop: Loop) -> bool:
        """Whether a directive, rather than analysis, says that the iterations are independent."""
        if loop.annotation is None or has_clause(loop, Word.SEQ) or has_clause(loop, Word.AUTO):
            return False
        return self._setting.construct is not Construct.KERNELS or has_clause(loop, Word.INDEPENDENT)

    def is_analysed(self, loop: Loop) -> bool:
        construct, configuration = self._setting.construct, self._setting.configuration
        if construct is Construct.SERIAL or has_clause(loop, Word.SEQ) or self.is_asserted(loop):
            return False
        if loop.annotation is not None or construct is Construct.KERNELS:
            return True
        vectorizes = configuration.auto_parallelize and configuration.profile.vectorizes_bare_loops
        return construct is Construct.PARALLEL and vectorizes and not self._setting.traits.has_threads

    def is_parallel(self, loop: Loop) -> bool:
        if self._setting.construct is Construct.SERIAL:
            return False
        if self.is_asserted(loop):
            return not early_exits(loop)
        return self._setting.analyses_loops and self.is_analysed(loop) and not self.sharing(loop).obstacle

    def can_span_gangs(self, loop: Loop) -> bool:
        """In `kernels`, where each gang works the bounds out for itself, whenever it starts."""
        return self.is_parallel(loop) and self.sharing(loop).has_steady_bounds

    def premises(self, nest: tuple[Loop, ...]) -> list[Expression]:
        """What must be true for a nest to run in parallel."""
        analysed = () if self.is_asserted(nest[0]) else (loop for loop in nest if not self.is_asserted(loop))
        return list(dict.fromkeys(premise for loop in analysed for premise in self.sharing(loop).premises))

    def choose(self, loop: Loop, scope: Scope) -> Choice | None:
        """None leaves the loop sequential."""
        written = written_levels(loop)
        self._check(loop, written, scope)
        if not self.is_parallel(loop) or not scope.free:
            return None
        nest = self._written_nest(loop)
        claimed = self._outermost_claim(nest[-1].body)
        room = frozenset(level for level in _free_for(loop, scope) if claimed is None or level < claimed)
        if written:
            return self._complete(nest, written & _free_for(loop, scope), room, scope)
        if Level.GANG in room and (
            loop.annotation is not None or self._setting.construct is Construct.KERNELS
        ):
            return self._outermost(nest, room, scope)
        if Level.VECTOR in room and not self._has_better_inner(nest):
            wanted = loop.annotation is not None or self._deserves_lanes(loop)
            return Choice(nest, frozenset({Level.VECTOR}), lanes_by_us=True) if wanted else None
        if not self.is_asserted(loop) or not room:
            return None
        wants_workers = Level.WORKER in room and (scope.has_workers or has_clause(loop, Word.TILE))
        return Choice(nest, frozenset({Level.WORKER} if wants_workers else ()), lanes_by_us=True)

    def _check(self, loop: Loop, written: frozenset[Level], scope: Scope) -> None:
        if loop.annotation is None or self._setting.construct in (Construct.SERIAL, Construct.KERNELS):
            return
        span = loop.annotation.directive.span
        is_needed = written or Level.GANG in scope.free
        if is_needed and self.is_asserted(loop) and (exits := early_exits(loop)):
            message = "a parallel loop cannot be left early, so this one runs in order"
            help = f"mark the loop on line {span.line} `seq`, or let every iteration run"
            self._outcome.findings.append(Finding(Code.NONPORTABLE, message, exits[0].span, help=help))
            self._outcome.needs_one_gang |= Level.GANG in scope.free
        refused = written - _free_for(loop, scope)
        if not refused:
            return
        word = min(refused).name.lower()
        message = f"a `{word}` loop is not allowed inside the enclosing loop or routine"
        help = "nest loops as gang, worker, vector; give a routine the outermost level that it uses"
        if Level.GANG in refused and scope.in_loop_directive and Level.VECTOR not in scope.free:
            raise invalid_directive(message, span, help)
        self._outcome.findings.append(
            Finding(Code.NONPORTABLE, f"{message}, so the clause is ignored", span, help=help)
        )

    def _written_nest(self, loop: Loop) -> tuple[Loop, ...]:
        """As much of a `collapse` or `tile` as is tightly nested; the rest runs in order."""
        depth = joined_depth(loop)
        if depth > _depth(loop) and not any(refusals_in(loop)):
            assert loop.annotation is not None
            message = f"the directive joins {depth} loops, but they are nested only {_depth(loop)} deep"
            raise invalid_directive(message, loop.annotation.directive.span)
        nest = [loop]
        while len(nest) < depth and (inner := self._next_in_nest(tuple(nest))) is not None:
            if not self.is_asserted(loop) and (
                self.sharing(inner).obstacle or not self._can_test(nest, inner)
            ):
                break
            nest.append(inner)
        if len(nest) < depth and (inner := sole_loop(nest[-1].body)) is not None:
            _check_rectangular(nest, inner)
        return tuple(nest)

    def _next_in_nest(self, nest: tuple[Loop, ...]) -> Loop | None:
        inner = sole_loop(nest[-1].body)
        if inner is None or early_exits(inner) or not self.sharing(nest[0]).has_fixed_bounds(inner):
            return None
        return inner

    def _can_test(self, nest: Sequence[Loop], inner: Loop) -> bool:
        """Whether an inner loop's premises can be tested ahead of the whole nest."""
        premises = [] if self.is_asserted(inner) else self.sharing(inner).premises
        if premises and self.is_asserted(nest[0]):
            return False
        outer = self.sharing(nest[0]).invariance
        return all(outer(each) and outer.outside(each) == each and not may_fault(each) for each in premises)

    def _complete(
        self, nest: tuple[Loop, ...], levels: frozenset[Level], room: frozenset[Level], scope: Scope
    ) -> Choice | None:
        """Adds to the levels that the user wrote only what cannot change the result."""
        loop = nest[0]
        assert loop.annotation is not None
        if not levels:
            return None
        if Level.GANG in room and (
            loop.annotation.directive.combined or self._setting.construct is Construct.KERNELS
        ):
            levels |= {Level.GANG}
        if levels != {Level.GANG} or Level.VECTOR not in room or gang_dimension(loop) > 1:
            return Choice(nest, levels)
        # Lanes would change which gang gets an iteration, and a later loop may count on that.
        if not scope.has_one_nest:
            return Choice(nest, levels)
        if self._leaves_lanes_inside(nest) and not has_clause(loop, Word.TILE):
            return Choice(nest, levels)
        sharing = self.sharing(*nest)
        reduced = (
            s.place for _, s in reductions_of(loop) if isinstance(s.place, Name) and is_scalar(s.place.type)
        )
        if any(sharing.operator(place.variable) is None for place in reduced):
            return Choice(nest, levels)
        uses = set(sharing.scalars.values())
        if uses <= {Use.INDEX, Use.TEMPORARY, Use.ATOMIC} and not self._writes_gang_arrays(nest, scope):
            return Choice(nest, levels | {Level.VECTOR}, lanes_by_us=True)
        return Choice(nest, levels)

    def _outermost(self, nest: tuple[Loop, ...], room: frozenset[Level], scope: Scope) -> Choice:
        written = len(nest)
        tiled = has_clause(nest[0], Word.TILE)
        while not tiled and (inner := self._joins_gangs(nest, scope)) is not None:
            nest = (*nest, inner)
        inner_lanes = not tiled and self._leaves_lanes_inside(nest)
        levels = {Level.GANG}
        if Level.VECTOR in room and not inner_lanes and not self._writes_gang_arrays(nest, scope):
            levels |= {Level.VECTOR, Level.WORKER} if scope.has_workers else {Level.VECTOR}
        return Choice(nest, frozenset(levels), len(nest) > written, lanes_by_us=True)

    def _joins_gangs(self, nest: tuple[Loop, ...], scope: Scope) -> Loop | None:
        """An inner loop that is better collapsed: in `kernels` any, elsewhere one that would run in order."""
        inner = self._next_in_nest(nest)
        if inner is None or written_levels(inner) or not self.is_parallel(inner):
            return None
        if (
            has_clause(inner, Word.COLLAPSE)
            or has_clause(inner, Word.TILE)
            or not self._can_test(nest, inner)
        ):
            return None
        # Joined loops are all counted first, even if the outer one then has no trips.
        if any(divides(node) or _loads_element(node) for node in walk(trip_count(inner))):
            return None
        if any(
            c.word is Word.REDUCTION and (s.ranges or not isinstance(s.place, Name))
            for c, s in selections_of(inner.annotation)
        ):
            return None
        if self._setting.construct is Construct.KERNELS:
            return inner
        has_privates = any(c.word is Word.PRIVATE for loop in nest for c, _ in selections_of(loop.annotation))
        return (
            inner if not has_privates and not scope.has_workers and self._has_better_inner((inner,)) else None
        )

    def _writes_gang_arrays(self, nest: tuple[Loop, ...], scope: Scope) -> bool:
        """Lanes would share a scratch array that the user gave to each gang."""
        sharing = self.sharing(*nest)
        own = [
            access
            for access in sharing.arrays
            if (root := access.location.root) in scope.private
            or (root not in self._setting.captured and access.location.is_direct and not root.link_name)
        ]
        return any(access.writes for access in own) and (len(nest) > 1 or sharing.may_depend(own))

    def _outermost_claim(self, body: Body) -> Level | None:
        """The outermost level that the loops and routines inside ask for."""
        claims: set[Level] = set()
        for node in walk(body):
            if isinstance(node, Loop):
                claims |= written_levels(node)
            elif (
                isinstance(node, Call) and (level := self._setting.routine_level(node.link_name)) is not None
            ):
                claims.add(level)
        return min(claims, default=None)

    def _leaves_lanes_inside(self, nest: tuple[Loop, ...]) -> bool:
        return any(map(self._takes_lanes, _loops_in(nest[-1].body))) and not self._walks_memory_itself(nest)

    def _walks_memory_itself(self, nest: tuple[Loop, ...]) -> bool:
        """Whether collapsed loops hold only bare ones that stride, as `f(i,j,:) = …` does."""
        if len(nest) < 2 or self._setting.configuration.profile.lanes_share_private_scalars:
            return False
        sharing, inner = self.sharing(*nest), [n for n in walk(nest[-1].body) if isinstance(n, Loop)]
        if any(loop.annotation and not has_clause(loop, Word.SEQ) for loop in inner):
            return False
        walkers = {index for access in sharing.arrays for index in _fastest_indices(access)}
        return nest[-1].index in walkers and walkers.isdisjoint(loop.index for loop in inner)

    def _takes_lanes(self, loop: Loop) -> bool:
        """Whether this loop, or one inside it, will become a vector loop if it is left the level."""
        if self.is_parallel(loop) and (loop.annotation is not None or self._deserves_lanes(loop)):
            return True
        return any(self._takes_lanes(inner) for inner in _loops_in(loop.body))

    def _has_better_inner(self, nest: tuple[Loop, ...]) -> bool:
        def is_better(loop: Loop) -> bool:
            if self.is_parallel(loop):
                if loop.annotation is not None:
                    return True
                accumulates = Use.ACCUMULATOR in self.sharing(loop).scalars.values()
                if nest[0].annotation is None and not accumulates and self._deserves_lanes(loop):
                    return True
            return any(map(is_better, _loops_in(loop.body)))

        return not has_clause(nest[0], Word.TILE) and any(map(is_better, _loops_in(nest[-1].body)))

    def _deserves_lanes(self, loop: Loop) -> bool:
        """For a loop without a directive."""
        if self._setting.configuration.profile.lanes_share_private_scalars:
            return True
        trips = integer_value(trip_count(loop))
        if trips is not None and trips < _FEWEST_TRIPS_FOR_LANES:
            return False
        sharing = self.sharing(loop)
        if Use.ACCUMULATOR not in sharing.scalars.values():
            return True
        # Reducing across lanes pays only where each outer iteration has a run of memory to itself.
        return any(_walks_own_row(access, sharing) for access in sharing.arrays)


def _free_for(loop: Loop, scope: Scope) -> frozenset[Level]:
    is_taken = Level.GANG in written_levels(loop) and gang_dimension(loop) > scope.gang_dimensions
    return scope.free - {Level.GANG} if is_taken else scope.free


def _loads_element(node: object) -> bool:
    return isinstance(node, Element) and direct_root(node) is None


def _check_rectangular(nest: list[Loop], inner: Loop) -> None:
    bounds = free_variables((inner.start, inner.stop, inner.step))
    for outer in nest:
        if outer.index in bounds:
            raise invalid_directive(
                f"the bounds of this loop depend on `{outer.index.name}`, so the two cannot be joined",
                inner.span,
                "drop `collapse` or `tile`, and give this loop a `loop` directive of its own",
            )


def _walks_own_row(access: Access, sharing: Sharing) -> bool:
    """Whether the loop's index moves through adjacent elements, from a start that is not a constant."""
    steps = [step.subscripts for step in access.location.steps if isinstance(step, Index)]
    if not steps or not steps[-1]:
        return False
    loop = sharing.nest[0]
    fastest = sharing.algebra.read(steps[-1][0], {loop.index} | indices_of(access.context))
    parts = fastest and fastest.split(Name(loop.index))
    if not parts or parts[0].constant not in (1, -1):
        return False
    others: list[Expression] = [*(s for found in steps[:-1] for s in found or ()), *steps[-1][1:], loop.start]
    return parts[1].constant is None or any(integer_value(other) is None for other in others)


def _fastest_indices(access: Access) -> list[Variable]:
    steps = [step.subscripts for step in access.location.steps if isinstance(step, Index)]
    return free_variables(steps[-1][0]) if steps and steps[-1] else []


def _loops_in(tree: Tree) -> Iterator[Loop]:
    """The outermost loops among statements."""
    for child in children(tree):
        if isinstance(child, Loop):
            yield child
        elif not isinstance(child, Expression):
            yield from _loops_in(child)


def _depth(loop: Loop) -> int:
    return 1 + max(map(_depth, _loops_in(loop.body)), default=0)
