"""Random loop nests without races.

A nest's loops at depth `d` run along axis `d`. An iteration writes only its own element of an array,
a private variable, a reduction or an atomic location. It reads others' elements only where none writes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from .dialect import Lines, Range
from .expressions import Expressions, stored
from .values import ARITHMETIC_TYPES, INT, MODULUS, Array, Axis, Combiner, Type, Value

LEVELS = ("gang", "worker", "vector")


@dataclass
class Names:
    """The variables that a program has to declare."""

    scalars: list[tuple[str, Type]] = field(default_factory=list)
    scratch_arrays: list[Array] = field(default_factory=list)
    indices: list[str] = field(default_factory=list)

    def scalar(self, prefix: str, type: Type) -> Value:
        self.scalars.append((f"{prefix}{len(self.scalars)}", type))
        return Value(self.scalars[-1][0], type)

    def index(self) -> str:
        self.indices.append(f"i{len(self.indices)}")
        return self.indices[-1]


@dataclass(frozen=True, slots=True)
class Total:
    """A variable that all iterations update."""

    variable: Value
    combiner: Combiner
    array: Array | None = None  # if it is one, of which each iteration updates some element

    @property
    def clause(self) -> str:
        return f"reduction({self.combiner.operator}:{self.variable.text})"

    def target(self, see: Expressions) -> Value:
        if not self.array:
            return self.variable
        return Value(
            see.dialect.element(self.array, list(map(see.anywhere, self.array.axes))), self.array.type
        )


@dataclass(frozen=True, slots=True)
class Shared:
    """What atomics update. A program does so in one way only, since two ways need not commute."""

    histogram: Array
    combiner: Combiner
    counter: Value
    capture: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Region:
    """What one compute construct may write."""

    construct: str
    names: Names
    axes: tuple[Axis, ...]
    written: tuple[Array, ...]
    shared: Shared
    vector_sum: tuple[str, Type]
    style: "Style"


@dataclass(frozen=True, slots=True)
class Place:
    """A point in a nest."""

    region: Region
    see: Expressions
    totals: tuple[Total, ...]
    free_levels: tuple[str, ...]
    private: list[str]  # of the nearest loop that has a directive

    @property
    def depth(self) -> int:
        return len(self.see.indices)

    @property
    def own_elements(self) -> list[Value]:
        arrays = (array for array in self.region.written if len(array.axes) == self.depth)
        return [stored(self.see.dialect.element(array, self.see.indices), array.type) for array in arrays]

    def inside(self, index: str) -> "Place":
        see = replace(self.see, indices=(*self.see.indices, index))
        inner = replace(self, see=see.seeing(Value(index, INT, self.region.axes[self.depth].extent)))
        return inner.seeing(*inner.own_elements)

    def seeing(self, *values: Value) -> "Place":
        return replace(self, see=self.see.seeing(*values))

    def temporary(self, type: Type) -> Value:
        """Users often leave scalars out of `private`, and compilers privatise them."""
        variable = self.region.names.scalar("t", type)
        if self.see.random.random() < 0.75 or self.region.style.lists_every_private:
            self.private.append(variable.text)
        return variable

    def assign(self, target: Value, text: str = "") -> Lines:
        return self.see.dialect.statement(f"{target.text} = {text or self.see.storable(target.type)}")

    def combine(self, target: Value, combiner: Combiner, operand: str = "") -> Lines:
        operand = operand or self.see.small(target.type, 1)
        return self.see.dialect.statement(combiner.statement.format(target.text, operand, k=target.type.size))


@dataclass(frozen=True, slots=True)
class Loop:
    clauses: str | None  # None if it has no directive
    lines: Lines


Body = Callable[[Place], Lines]


class Style:
    """How parallel loops are written. This is OpenACC's way."""

    lists_every_private = False
    in_order: tuple[str | None, ...] = (None, None, "seq", "auto")
    directive = "loop {}"

    def schedule(self, place: Place) -> tuple[list[str] | None, tuple[str, ...]]:
        """A loop's clauses, and the levels left for those inside it. Only the outermost loop takes gangs."""
        random, construct = place.see.random, place.region.construct
        free = tuple(level for level in place.free_levels if level != "gang")
        needs_gang = "gang" in place.free_levels and construct == "parallel"
        roll = random.random()
        if roll < 0.2 and not needs_gang:
            return None, free
        if roll < 0.3 and not needs_gang:
            return [random.choice(("seq", "auto"))], free
        mode = ["independent"] if random.random() < (0.7 if construct == "kernels" else 0.1) else []
        levels = [level for level in place.free_levels if level == "gang" or random.random() < 0.45]
        if roll > 0.85 or not levels:
            return mode, free
        return mode + levels, LEVELS[LEVELS.index(levels[-1]) + 1 :]

    def loop(self, place: Place, schedule: list[str], spans: Sequence[Range], body: Lines) -> Loop:
        """`place` is inside it."""
        for span in reversed(spans):
            body = place.see.dialect.loop(span, body)
        if len(spans) > 1:
            can_tile = set(schedule) <= {"gang", "vector", "independent"} and not place.free_levels
            schedule.append("tile(4, *)" if can_tile and place.see.random.random() < 0.5 else "collapse(2)")
        if place.private:
            schedule.append(f"private({', '.join(place.private)})")
        return Loop(" ".join(schedule + [total.clause for total in place.totals]), body)


def choose_combiner(see: Expressions, type: Type, atomic: bool = False) -> Combiner:
    usable = [c for c in see.dialect.combiners if c.takes_reals or not type.is_real]
    return see.random.choice([c for c in usable if c.can_be_atomic or not atomic])


def parallel_loop(place: Place, body: Body, *, covers_axis: bool = False) -> Loop:
    """One loop, or two collapsed, round `body`."""
    random, region = place.see.random, place.region
    schedule, free_levels = region.style.schedule(place)
    may_collapse = schedule is not None and place.depth + 2 <= len(region.axes) and not covers_axis
    collapsed = 2 if may_collapse and random.random() < 0.25 else 1
    inner = replace(place, free_levels=free_levels, private=place.private if schedule is None else [])
    spans = []
    for _ in range(collapsed):
        spans.append(_range(inner, covers_axis, rectangular=collapsed > 1))
        inner = inner.inside(spans[-1].index)
    lines = body(inner)
    if schedule is None:
        return Loop(None, place.see.dialect.loop(spans[0], lines))
    return region.style.loop(inner, schedule, spans, lines)


def with_directive(place: Place, loop: Loop) -> Lines:
    directive = (
        []
        if loop.clauses is None
        else place.see.dialect.directive(place.region.style.directive.format(loop.clauses))
    )
    return directive + loop.lines


def _range(place: Place, covers_axis: bool, rectangular: bool) -> Range:
    random, axes = place.see.random, place.region.axes
    index, count = place.region.names.index(), axes[place.depth].extent_name
    if covers_axis:
        return Range(index, count, random.choice((1, 1, -1)))
    if place.depth and not rectangular and random.random() < 0.2:
        count = place.see.dialect.position(place.see.indices[-1], count)
    return Range(index, count, random.choice((1, 1, 1, 1, -1, 2, -3)), random.choice((0, 0, 0, 1)))


def block(place: Place) -> Lines:
    """A few statements, then the iteration's stores and its share of each reduction."""
    random = place.see.random
    kinds = _SIMPLE_STATEMENTS + (_LOOP_STATEMENTS if place.depth < len(place.region.axes) else ())
    lines: Lines = []
    for _ in range(random.randint(1, 2)):
        statements, results = random.choice(kinds)(place)
        lines += statements
        place = place.seeing(*results)
    if any(len(array.axes) > place.depth for array in place.region.written):
        inner = with_directive(place, parallel_loop(place, block))
        lines += (
            place.see.dialect.branch(place.see.condition(), inner, []) if random.random() < 0.15 else inner
        )
    for element in place.own_elements:
        lines += place.assign(element)
    for total in place.totals:
        lines += place.combine(total.target(place.see), total.combiner)
    return lines


Made = tuple[Lines, list[Value]]  # statements, and the variables that they define


def _temporary(place: Place) -> Made:
    variable = place.temporary(place.see.random.choice(place.see.dialect.storage_types))
    return place.assign(variable), [stored(variable.text, variable.type)]


def _choice(place: Place) -> Made:
    see = place.see
    variable = place.temporary(see.random.choice(ARITHMETIC_TYPES))
    if see.random.random() < 0.6:
        return see.dialect.branch(see.condition(), place.assign(variable), place.assign(variable)), [variable]
    selector = see.dialect.remainder(see.value(INT, 1).text, 4, INT)
    return see.dialect.select(selector, [place.assign(variable) for _ in range(3)]), [variable]


def _halving(place: Place) -> Made:
    variable = place.temporary(INT)
    loop = place.see.dialect.repeat(f"{variable.text} > 5", place.assign(variable, f"{variable.text} / 2"))
    return place.assign(variable) + loop, [variable]


def _skip(place: Place) -> Made:
    dialect = place.see.dialect
    condition = f"{dialect.remainder(place.see.value(INT, 1).text, 5, INT)} == 1"
    return dialect.branch(condition, dialect.statement(dialect.next_iteration), []), []


def _atomic(place: Place) -> Made:
    """Tickets differ from run to run, but the set of them does not, so they choose a bin and no more."""
    see, shared = place.see, place.region.shared
    (axis,), type = shared.histogram.axes, shared.histogram.type
    lines, position, operand = [], see.anywhere(axis), ""
    if see.random.random() < 0.3:
        ticket = place.temporary(INT)
        capture = [line.format(ticket.text, shared.counter.text) for line in shared.capture]
        lines = see.dialect.construct("atomic", "capture", capture)
        position, operand = see.dialect.position(ticket.text, axis.extent_name), see.dialect.literal(3, type)
    bin = Value(see.dialect.element(shared.histogram, [position]), type)
    update = place.combine(bin, shared.combiner, operand)
    return lines + see.dialect.construct("atomic", see.random.choice(("", "update")), update), []


def _inner_reduction(place: Place) -> Made:
    type = place.see.random.choice(ARITHMETIC_TYPES)
    total = Total(place.temporary(type), choose_combiner(place.see, type))
    loop = parallel_loop(
        replace(place, totals=(total,)), lambda inner: inner.combine(total.variable, total.combiner)
    )
    most_terms = 1 + place.region.axes[place.depth].extent * max(axis.extent for axis in place.region.axes)
    result = replace(total.variable, bound=2 * MODULUS * most_terms)
    return place.assign(total.variable, total.combiner.start) + with_directive(place, loop), [result]


def _scratch_array(place: Place) -> Made:
    """One inner loop fills a private array, and the statements after it read any element."""
    region, see = place.region, place.see
    axis = region.axes[place.depth]
    array = Array(f"w{len(region.names.scratch_arrays)}", see.random.choice(ARITHMETIC_TYPES), (axis,))
    region.names.scratch_arrays.append(array)
    place.private.append(array.name)

    def fill(inner: Place) -> Lines:
        return inner.assign(Value(see.dialect.element(array, inner.see.indices[-1:]), array.type))

    loop = parallel_loop(replace(place, totals=()), fill, covers_axis=True)
    elements = [Value(see.dialect.element(array, [see.anywhere(axis, 0)]), array.type) for _ in range(2)]
    return with_directive(place, loop), elements


def _recurrence(place: Place) -> Made:
    """A loop that must stay in order, often with nothing but its dependence to say so."""
    see, dialect = place.see, place.see.dialect
    span = Range(place.region.names.index(), place.region.axes[place.depth].extent_name, skip=1)
    inner = place.inside(span.index)
    arrays = [array for array in place.region.written if len(array.axes) == inner.depth]
    if arrays and see.random.random() < 0.7:
        target = stored(dialect.element(arrays[0], inner.see.indices), arrays[0].type)
        previous, lines, results = dialect.element(arrays[0], [*see.indices, f"{span.index} - 1"]), [], []
    else:
        target = place.temporary(INT)
        previous, lines, results = target.text, place.assign(target), [target]
    step = f"(3 * {dialect.convert(previous, INT)} + {inner.see.small(INT, 1)})"
    loop = dialect.loop(span, inner.assign(target, dialect.remainder(step, MODULUS, INT)))
    return lines + with_directive(place, Loop(see.random.choice(place.region.style.in_order), loop)), results


def _vector_call(place: Place) -> Made:
    if "vector" not in place.free_levels:
        return _temporary(place)
    name, type = place.region.vector_sum
    variable, axis = place.temporary(type), place.region.axes[place.depth]
    call = f"{name}({place.see.small(type, 1)}, {axis.extent_name})"
    return place.assign(variable, call), [replace(variable, bound=MODULUS * axis.extent)]


_SIMPLE_STATEMENTS: tuple[Callable[[Place], Made], ...] = (
    *(_temporary, _temporary, _choice, _choice),
    *(_halving, _skip, _atomic, _atomic),
)
_LOOP_STATEMENTS = (_inner_reduction, _inner_reduction, _scratch_array, _recurrence, _vector_call)
