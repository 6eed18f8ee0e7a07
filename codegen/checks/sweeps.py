"""Hoists checks out of loop nests.

An access whose address is linear in the indices of a nest with fixed trip counts is swept: one call ahead
of the nest checks all that it will touch. If that call vouches for it, the check inside the nest is skipped.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, cached_property

from ...model.directives.words import Level
from ...model.ir.expressions import Constant, Element, Expression, Intrinsic, Name, Variable
from ...model.ir.statements import (
    Axis,
    Body,
    Declare,
    Evaluate,
    If,
    Label,
    Loop,
    ParallelLoop,
    Reduction,
    Reserve,
    Statement,
)
from ...model.ir.traversal import walk
from ...model.ir.types import BOOL, LONG, VOID, Descriptor, is_scalar
from ...model.native.kernel_checks import MOST_AXES, SHAPE, Traits
from ..analysis.accesses import Accesses
from ..analysis.invariance import Invariance
from ..analysis.jumps import leaving_jumps
from ..analysis.premises import may_end_by_wrapping
from ..build import convert, integer_value, number, temporary, test
from ..scheduling.nests import trip_count
from .definitions import Known, NotLinear
from .limits import limits_of
from .linear import Linear, Reach, Reader, ahead_of_time
from .paths import Path
from .points import check, check_statement

_FEWEST_TRIPS = 12  # a sweep costs about as much as this many single checks


@dataclass(frozen=True)
class Space:
    """The iterations of some nested loops."""

    reader: Reader
    trips: tuple[Expression, ...]
    parallel: int  # a bit for each axis
    undoes_tiling: bool  # and so makes no use of the test that keeps the last tiles within the loops

    @property
    def axes(self) -> tuple[Variable, ...]:
        return tuple(self.reader.indices)


@dataclass
class Sweep:
    key: Constant
    path: Path
    traits: Traits
    size: int
    reach: Reach
    space: Space
    is_certain: bool
    array: (
        Name | None
    )  # a Fortran array that the nest leaves as it is, if the place is a plain element of one
    is_read_back: bool = False
    verdict: Variable = field(default_factory=lambda: temporary("swept", BOOL))

    def covers(self, other: "Sweep") -> bool:
        """Whether its verdict will do for a later access as well."""
        depth = len(self.space.trips)
        ours, theirs = self.reach.address, other.reach.address
        if (self.size, self.space.axes, ours.corner) != (other.size, other.space.axes[:depth], theirs.corner):
            return False
        if ours.slopes != theirs.slopes[:depth] or not Linear(theirs.corner, theirs.slopes[depth:]).is_flat:
            return False
        if self.reach.spreads != other.reach.spreads or (not self.is_certain and other.is_certain):
            return False
        if self.traits & ~other.traits & Traits.ATOMIC:  # the runtime must hear of a plain access
            return False
        if other.traits & Traits.WRITES:
            return self.traits == other.traits and depth == len(other.space.trips)
        return self.is_certain or self.traits == other.traits


@dataclass
class Nest:
    """An open loop, and the sweeps that go ahead of it."""

    loop: Loop | ParallelLoop
    accesses: Accesses
    known: Known  # at its head
    guards: int  # conditions around it
    for_all_gangs: bool  # the first gang sweeps for all
    is_passed_over: bool  # sweeps are left to the parallel loops inside it
    stands_alone: bool = False
    spaces: dict[int, Space] = field(default_factory=dict)  # that end with this loop, by their depth
    sweeps: list[Sweep] = field(default_factory=list)
    unswept: set[str] = field(default_factory=set)
    unswept_reads: set[str] = field(default_factory=set)
    verdicts: list[Variable] = field(default_factory=list)  # that the accesses in its body go by
    escaped: set[str] = field(default_factory=set)  # roots of what calls are given

    @cached_property
    def axes(self) -> tuple[Axis, ...]:
        loop = self.loop
        if isinstance(loop, ParallelLoop):
            return loop.axes
        return (Axis(loop.index, loop.start, loop.step, trip_count(loop)),)

    @cached_property
    def runs_straight(self) -> bool:
        return not leaving_jumps(self.loop.body) and not any(
            isinstance(n, Label) for n in walk(self.loop.body)
        )

    @cached_property
    def is_innermost(self) -> bool:
        return not any(isinstance(node, Loop | ParallelLoop) for node in walk(self.loop.body))

    @cached_property
    def takes_sweeps(self) -> bool:
        if self.is_passed_over:
            return False
        if isinstance(self.loop, ParallelLoop) and Level.GANG in self.loop.levels:
            return self.for_all_gangs
        trips = integer_value(self.axes[0].trips)
        return trips is None or trips >= _FEWEST_TRIPS or not self.is_innermost or len(self.axes) > 1

    @cached_property
    def _invariance(self) -> Invariance:
        return Invariance(self.loop, self.accesses)

    @cached_property
    def _own(self) -> set[Variable]:
        own: set[Variable] = set()
        for node in walk(self.loop):
            match node:
                case Axis(variable) | Declare(variable) | Reserve(variable) | Reduction(partial=variable):
                    own.add(variable)
        return own

    def outside(self, value: Expression) -> Expression:
        """In terms that can be evaluated ahead of the nest. Raises `NotLinear`."""
        if not self.is_invariant(value := self._invariance.outside(value)):
            raise NotLinear
        return ahead_of_time(value)

    def is_invariant(self, value: Expression) -> bool:
        uses_own = any(isinstance(node, Name) and node.variable in self._own for node in walk(value))
        return not uses_own and self._invariance(value)


class Sweeper:
    """Follows the instrumenting pass through the loops and conditions of one kernel or routine."""

    def __init__(self, accesses: Accesses) -> None:
        self._accesses = accesses
        self._nests: list[Nest] = []
        self._guards = 0
        self.known: Known = {}
        self.leaves_checks = False  # which the outermost nest's sweeps and the proofs do not cover

    @contextmanager
    def conditionally(self) -> Iterator[None]:
        self._guards += 1
        yield
        self._guards -= 1

    def open(self, loop: Loop | ParallelLoop, *, for_all_gangs: bool, is_passed_over: bool) -> None:
        self._nests.append(
            Nest(loop, self._accesses, self.known, self._guards, for_all_gangs, is_passed_over)
        )

    def note_escape(self, path: Path) -> None:
        for nest in self._nests:
            nest.escaped.add(path.root)

    def verdict(self, place: Expression, key: Constant, path: Path, traits: Traits, size: int) -> Name | None:
        """The variable that will say whether an access has been swept, if any nest can try."""
        for position, nest in enumerate(self._nests):
            if nest.takes_sweeps:
                try:
                    sweep = self._plan(self._nests[position:], place, (key, path, traits, size))
                except NotLinear:
                    pass
                else:
                    earlier = next((other for other in nest.sweeps if other.covers(sweep)), None)
                    if earlier is None:
                        nest.sweeps.append(sweep)
                    elif earlier.traits & Traits.WRITES and traits & Traits.READS:
                        earlier.is_read_back = True
                    self._nests[-1].verdicts.append((earlier or sweep).verdict)
                    return Name((earlier or sweep).verdict)
            nest.unswept.add(path.variable)
            if traits & Traits.READS:
                nest.unswept_reads.add(path.variable)
        return None

    def _plan(self, nests: list[Nest], place: Expression, point: tuple[Constant, Path, Traits, int]) -> Sweep:
        spaces = nests[-1].spaces
        space = spaces.get(len(nests)) or spaces.setdefault(len(nests), _space_of(nests))
        reach = space.reader.place(place, self.known)
        if len(reach.limits) > SHAPE.largest("limits") or len(space.trips) + len(reach.spreads) > MOST_AXES:
            raise NotLinear
        if reach.spreads and point[2] & Traits.WRITES:
            raise NotLinear
        is_unguarded = self._guards - space.undoes_tiling == nests[0].guards
        is_certain = is_unguarded and not reach.spreads and all(nest.runs_straight for nest in nests)
        return Sweep(*point, reach, space, is_certain, _plain_array(place, space.reader))

    @property
    def innermost(self) -> Nest:
        return self._nests[-1]

    @property
    def is_in_parallel_loop(self) -> bool:
        return any(isinstance(nest.loop, ParallelLoop) for nest in self._nests)

    def is_outermost(self, verdict: Name) -> bool:
        return any(sweep.verdict is verdict.variable for sweep in self._nests[0].sweeps)

    def is_often_unswept(self, verdict: Name) -> bool:
        """Whether its loop has a length that varies, as a sparse row has, and so may be short."""
        nest = self._nests[-1]
        if len(self._nests) < 2 or not any(sweep.verdict is verdict.variable for sweep in nest.sweeps):
            return False
        return nest.is_innermost and not self._nests[-2].is_invariant(nest.axes[0].trips)

    @property
    def is_in_loop(self) -> bool:
        return bool(self._nests)

    def close(self, used_elsewhere: set[str] | None) -> Body:
        """What goes ahead of the loop. If nothing runs beside its iterations but what uses certain
        variables, name those.
        """
        nest = self._nests.pop()
        if not nest.sweeps:
            return ()
        span = nest.loop.span
        nest.unswept |= used_elsewhere or set()
        nest.stands_alone = used_elsewhere is not None
        calls = (*(_call(sweep, nest) for sweep in nest.sweeps), check_statement(span, "end_sweeps"))
        verdicts = [(sweep.verdict, check("is_trusted", sweep.key, type=BOOL)) for sweep in nest.sweeps]
        heading: Body = calls
        if nest.for_all_gangs:
            heading = (If(test("==", Intrinsic("gang_number", (), LONG), number(0)), calls, (), span),)
        elif nest.is_innermost and len(nest.axes) == 1:
            is_long = Name(temporary("is_long", BOOL))
            worth_it = test(">=", nest.sweeps[0].space.trips[0], number(_FEWEST_TRIPS))
            heading = (Declare(is_long.variable, worth_it, span), If(is_long, calls, (), span))
            return (
                *heading,
                *(Declare(name, test("&&", is_long, trusted), span) for name, trusted in verdicts),
            )
        return (*heading, *(Declare(name, trusted, span) for name, trusted in verdicts))


def _plain_array(place: Expression, reader: Reader) -> Name | None:
    match place:
        case Element(Name(Variable(type=Descriptor(element, rank))) as array) if reader.is_invariant(array):
            has_all_limits = len(list(limits_of(place, array))) == rank
            return array if has_all_limits and is_scalar(element) else None
    return None


def _space_of(nests: list[Nest]) -> Space:
    axes = [(axis, nest) for nest in nests for axis in nest.axes]
    if len(axes) > MOST_AXES or any(
        isinstance(nest.loop, Loop) and may_end_by_wrapping(nest.loop) for nest in nests
    ):
        raise NotLinear
    untiled = _without_tiles([axis for axis, _ in axes])
    axes = [(untiled.get(axis.index, axis), nest) for axis, nest in axes]
    indices: dict[Variable, Linear] = {}
    reader = Reader(cache(nests[0].is_invariant), indices, len(axes), [])
    for position, (axis, nest) in enumerate(axes):
        step = reader.fixed(axis.step, nest.known)
        slopes = tuple(step if other == position else number(0) for other in range(len(axes)))
        indices[axis.index] = reader.integer(axis.start, nest.known).combine("+", Linear(number(0), slopes))
    trips = tuple(reader.fixed(axis.trips, nest.known) for axis, nest in axes)
    reader.trips.extend(trips)
    parallel = sum(isinstance(nest.loop, ParallelLoop) << bit for bit, (_, nest) in enumerate(axes))
    return Space(reader, trips, parallel, bool(untiled))


def _without_tiles(axes: list[Axis]) -> dict[Variable, Axis]:
    """Axes for the same iterations with tiles of one, whose sweeps do not run past the loops' ends."""
    found: dict[Variable, Axis] = {}
    for axis in axes:
        if axis.within_tile and axis.covered and any(other.index is axis.within_tile for other in axes):
            found[axis.index] = Axis(axis.index, number(0), number(1), axis.covered)
            found[axis.within_tile] = Axis(axis.within_tile, number(0), number(1), number(1))
    return found


def _call(sweep: Sweep, nest: Nest) -> Statement:
    path, reach = sweep.path, sweep.reach
    has_escaped = path.root in nest.escaped
    # Marking stores ahead of time would hide never-written bytes from the loads that are checked singly.
    may_hide = bool(sweep.traits & Traits.WRITES) and (has_escaped or path.variable in nest.unswept_reads)
    is_closed = nest.stands_alone and not has_escaped and path.variable not in nest.unswept
    shape = SHAPE.pack(
        certain=sweep.is_certain and not may_hide,
        closed=is_closed,
        beside_unswept=bool(nest.unswept),
        read_back=sweep.is_read_back,
        for_all_gangs=nest.for_all_gangs,
        loops=len(sweep.space.trips) + len(reach.spreads),
        limits=len(reach.subscripts if sweep.array else reach.limits),
        parallel=sweep.space.parallel,
    )
    if sweep.array:
        words = (convert(word, LONG) for word in _array_words(sweep, sweep.array))
        call = Intrinsic("check_view_sweep", (sweep.key, number(shape), sweep.array, *words), VOID)
        return Evaluate(call, nest.loop.span)
    axes = (*zip(reach.address.slopes, sweep.space.trips, strict=True), *reach.spreads)
    loops, still = (word for pair in axes for word in pair), [number(0)] * len(reach.spreads)
    limits = (
        word
        for distance, extent in reach.limits
        for word in (distance.corner, extent, *distance.slopes, *still)
    )
    return check_statement(
        nest.loop.span, "sweep", sweep.key, shape, reach.base, reach.address.corner, *loops, *limits
    )


def _array_words(sweep: Sweep, array: Name) -> Iterator[Expression]:
    """As `check_array_sweep` takes them."""
    spreads = sweep.reach.spreads
    yield number(int(isinstance(array.type, Descriptor) and array.type.contiguous))
    yield from (*sweep.space.trips, *(count for _, count in spreads))
    for subscript, own in sweep.reach.subscripts:
        yield from (
            subscript.corner,
            *subscript.slopes,
            *(number(int(at == own)) for at in range(len(spreads))),
        )
