"""Nests of the shapes that `codegen/tuning` rewrites. Many miss one of a rewrite's conditions."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from .dialect import Dialect, Lines, Range
from .scaffold import Scaffold
from .values import ARITHMETIC_TYPES, INT, Array, Axis, Storage, Value

_EXTENTS = {1: (1, 70, 1100, 2100), 2: (3, 17, 32, 45, 70), 3: (3, 6, 13)}  # by rank; all axes have the same


class Shapes(Scaffold):
    def __init__(self, dialect: Dialect, seed: int) -> None:
        super().__init__(dialect, seed)
        self._shape, rank = self.random.choice(_SHAPES)
        extent = self.random.choice(_EXTENTS[rank])
        self.axes = tuple(Axis(extent, f"n{depth}") for depth in range(3))
        self.type = self.random.choice(ARITHMETIC_TYPES)
        self._arrays: list[Array] = []
        self._results: list[Value] = []
        self.routines: Lines = []

    def lines(self) -> Lines:
        work = self._shape(self)
        arrays = [array for array in self._arrays if not array.alias_of]
        body = [line for array in arrays for line in self.fill(array)]
        body += [line for result in self._results for line in self.set(result.text, "1")]
        body += self.dialect.construct("data", self.clause("copy", arrays), work)
        return self.procedure(self.routines, self._arrays, body + self.checksums(arrays, self._results))

    def maybe(self, chance: float = 0.3) -> bool:
        return self.random.random() < chance

    def array(self, rank: int, storage: Storage | None = None) -> Array:
        """Mostly laid out so that the innermost loop runs along memory."""
        order = tuple(range(rank))[:: -1 if bool(self.dialect.first) != self.maybe(0.2) else 1]
        axes = tuple(replace(axis, lower=self.random.choice((1, 1, 0, -2))) for axis in self.axes[:rank])
        storage = storage or self.random.choice(list(Storage))
        self._arrays.append(Array(f"a{len(self._arrays)}", self.type, axes, order, storage))
        return self._arrays[-1]

    def alias(self, array: Array) -> Array:
        self._arrays.append(replace(array, name=f"a{len(self._arrays)}", alias_of=array.name))
        return self._arrays[-1]

    def result(self) -> str:
        self._results.append(self.names.scalar("r", self.type))
        return self._results[-1].text

    def at(self, array: Array, *positions: str) -> str:
        return self.dialect.element(array, positions)

    def set(self, target: str, value: str) -> Lines:
        return self.dialect.statement(f"{target} = {value}")

    def add(self, target: str, value: str) -> Lines:
        return self.set(target, f"{target} + {value}")

    def loops(self, indices: Sequence[str], body: Lines, margin: int = 0) -> Lines:
        for index in reversed(indices):
            step = self.random.choice((1, 1, 1, 1, 1, 1, -1, 2))
            body = self.dialect.loop(Range(index, f"n0 - {margin}" if margin else "n0", step, margin), body)
        return body

    def parallel(self, clauses: str, loops: Lines) -> Lines:
        lanes = f" vector_length({self.random.choice((32, 64, 256))})" if self.maybe(0.1) else ""
        return (
            self.dialect.directive(f"parallel loop {clauses} {self.clause('present', self._arrays)}{lanes}")
            + loops
        )

    def indices(self, count: int) -> list[str]:
        return [self.names.index() for _ in range(count)]

    def atomic_add(self, target: str, value: str) -> Lines:
        return self.dialect.construct("atomic", "update", self.add(target, value))

    def small(self, value: str) -> str:
        return self.dialect.remainder(value, 7, self.type)


def _stencil(p: Shapes, rank: int) -> Lines:
    """Marching, and with `cache`, windows in shared memory."""
    source, target, at = p.array(rank), p.array(rank), p.indices(rank)
    shifts = ([p.random.choice(("", "", " + 1", " - 1")) for _ in at] for _ in range(p.random.randint(2, 8)))
    reads = [p.at(source, *map(str.__add__, at, shift)) for shift in shifts]
    body = p.set(p.at(target, *at), " + ".join(reads[1:]))
    extra = p.add(p.at(target, *at), reads[0])
    body += p.dialect.branch(f"{reads[1]} > 0", extra, []) if p.maybe() else extra
    if p.maybe(0.15):
        body = p.dialect.branch(f"{reads[0]} > 9", p.dialect.statement(p.dialect.next_iteration), []) + body
    clauses = f"collapse({rank})"
    if p.maybe():
        total = p.result()
        body, clauses = body + p.add(total, p.small(reads[0])), f"{clauses} reduction(+:{total})"
    if rank < 3 and source.storage is not Storage.MEMBER and p.maybe(0.6):
        body = p.dialect.directive(f"cache({p.dialect.whole(source)})") + body
    elif p.maybe():
        return p.dialect.construct("kernels", "", p.loops(at, body, margin=1))
    return p.parallel(clauses, p.loops(at, body, margin=1))


def _neighbouring_nests(p: Shapes, rank: int) -> Lines:
    """Fused, unless one reaches another's element by a shifted subscript or through an alias."""
    arrays, at = [p.array(rank, Storage.POINTER), p.array(rank), p.array(rank)], p.indices(rank)
    arrays += [p.alias(arrays[0])] if p.maybe() else []
    work: Lines = []
    for _ in range(p.random.randint(2, 4)):
        target, source = p.random.sample(arrays, 2)
        shift = p.random.choice(("", "", "", " + 1", " - 1"))
        read = p.at(source, *at[:-1], at[-1] + shift)
        body = p.set(p.at(target, *at), p.small(f"{p.at(target, *at)} + {read}"))
        work += p.loops(at, body, margin=p.random.choice((1, 1, 1, 2)))
    return p.dialect.construct("kernels", "", work)


def _cached_alias(p: Shapes) -> Lines:
    source, copy, (i,) = p.array(1, Storage.POINTER), p.array(1), p.indices(1)
    target = p.alias(source) if p.maybe(0.6) else p.array(1)
    body = p.dialect.directive(f"cache({p.dialect.whole(source)})")
    body += p.set(p.at(target, i), p.small(p.at(source, i))) + p.set(p.at(copy, i), p.at(source, i))
    return p.parallel("", p.loops([i], body))


def _inner_sum(p: Shapes) -> Lines:
    """Slices of a reduction, and the rows of a sparse matrix."""
    matrix, vector, sums, (i, k) = p.array(2), p.array(1), p.array(1), p.indices(2)
    total, own = p.names.scalar("t", p.type).text, p.at(sums, i)
    before = p.set(total, p.random.choice(("0", "0", own)))
    before += p.random.choice(([], [], [], p.add(own, "1")))
    term = f"{p.at(matrix, *p.random.choice(((i, k), (k, i))))} * {p.small(p.at(vector, k))}"
    count = p.random.choice(
        ("n0", "n0", i, p.dialect.position(p.dialect.convert(p.at(vector, i), INT), "n0"))
    )
    inner = p.dialect.loop(Range(k, count, p.random.choice((1, 1, 1, -1, 3))), p.add(total, term))
    after = p.random.choice((p.set, p.add, p.atomic_add))(own, total)
    body = before + p.dialect.directive(f"loop reduction(+:{total})") + inner + after
    return p.parallel(f"private({total})", p.loops([i], body))


def _product(p: Shapes) -> Lines:
    left, right, result, (i, j, k) = p.array(2), p.array(2), p.array(2), p.indices(3)
    total = p.names.scalar("t", p.type).text
    term = f"{p.at(left, i, k)} * {p.small(p.at(right, k, p.random.choice((j, j, j, i))))}"
    clause = p.random.choice((f"loop reduction(+:{total})", "loop seq"))
    inner = p.dialect.loop(Range(k, p.random.choice(("n0", "n0", j))), p.add(total, term))
    body = p.set(total, "0") + p.dialect.directive(clause) + inner + p.add(p.at(result, i, j), total)
    return p.parallel(f"collapse(2) private({total})", p.loops([i, j], body))


def _own_block(p: Shapes) -> Lines:
    """A gang's block in shared memory, unless it is written, or its size or a read of it is in doubt."""
    source, sums, (e, j, i, k) = p.array(3), p.array(3), p.indices(4)
    total, side = p.names.scalar("t", p.type).text, str(min(p.axes[0].extent, 6))

    def over(index: str, body: Lines) -> Lines:
        count, step = "n0" if p.maybe(0.05) else side, p.random.choice((*[1] * 12, -1, 2))
        return p.dialect.loop(Range(index, count, step), body)

    def plane(clauses: str, body: Lines) -> Lines:
        return p.dialect.directive(f"loop vector collapse(2) {clauses}") + over(j, over(i, body))

    places = p.random.choices(((e, j, k), (e, k, i), (e, j, i), (e, k, k), (k, j, e)), (6, 6, 1, 1, 1), k=2)
    step = p.add(total, " * ".join(p.small(p.at(source, *place)) for place in places))
    step = p.dialect.branch(f"{i} > 1", step, []) if p.maybe(0.1) else step
    summing = p.set(total, "0") + p.dialect.directive("loop seq") + over(k, step)
    work = plane(f"private({total})", summing + p.add(p.at(sums, e, j, i), total))
    if all(place[0] == e for place in places) and p.maybe():
        target = p.alias(source) if source.storage is Storage.POINTER else source
        work = plane("", p.add(p.at(target, e, j, i), "1")) + work
    elif not p.maybe(0.1):
        work += plane("", p.add(p.at(sums, e, i, j), p.at(source, e, j, i)))
    return p.parallel("gang", p.loops([e], work))


def _transposed_tile(p: Shapes) -> Lines:
    source, target, (i, j) = p.array(2), p.array(2), p.indices(2)
    turned, straight = p.at(source, j, i), p.at(target, i, j)
    change = p.add(turned, straight)
    body = p.random.choice(
        (
            p.set(straight, turned),
            p.set(straight, turned) + change,
            change + p.set(straight, turned),
            p.dialect.branch(f"{straight} > 0", p.set(straight, turned), change),
        )
    )
    sizes = ", ".join(p.random.choices(("32", "32", "8", "5", "*"), k=2))
    return p.parallel(f"tile({sizes})", p.loops([i, j], body))


def _two_levels(p: Shapes) -> Lines:
    """A gang loop that is joined with its vector loop, and has its order changed."""
    source, target, row, (i, j) = p.array(2), p.array(2), p.array(1), p.indices(2)
    total = p.result()
    clause = f"reduction(+:{total})" if p.maybe() else ""
    body = p.add(p.at(target, i, j), f"{p.at(source, j, i)} + {p.at(row, i)}")
    body += p.add(total, p.small(p.at(source, i, j))) if clause else []
    inner = p.dialect.directive(f"loop vector {clause}")
    inner += p.dialect.loop(Range(j, p.random.choice(("n0", "n0", "n0 - 3", i))), body)
    step = p.add(p.at(row, i), "2")
    return p.parallel(
        f"gang {clause}", p.loops([i], p.random.choice((inner, inner, step + inner, inner + step)))
    )


def _histogram(p: Shapes) -> Lines:
    """Atomic additions that a gang collects."""
    values, bins, (i,) = p.array(1), p.array(1, Storage.FIXED), p.indices(1)
    if p.maybe():
        return p.parallel(
            "", p.loops([i], p.atomic_add(p.at(bins, i), "3") + p.set(p.at(values, i), p.at(bins, i)))
        )
    position = p.dialect.position(p.dialect.convert(p.at(values, i), INT), "n0")
    return p.parallel("", p.loops([i], p.atomic_add(p.at(bins, position), p.small(p.at(values, i)))))


def _branches(p: Shapes) -> Lines:
    """Launches that the host spares."""
    array, (i,) = p.array(1), p.indices(1)

    def condition() -> str:
        known = ("n0", "(n0 - 71) / 2", p.dialect.remainder("(5 - n0)", 4, INT))
        left = p.random.choice((*known, p.at(array, str(p.dialect.first))))
        return f"({left} {p.random.choice(p.dialect.comparisons)} {p.random.choice((0, 1, 70))})"

    first, second, third = (p.loops([i], p.add(p.at(array, i), str(step))) for step in (1, -50, 7))
    both = p.random.choice(p.dialect.connectives).format(condition(), condition())
    inner = p.dialect.branch(condition(), second + third, [])
    return p.dialect.construct("kernels", "", p.dialect.branch(both, first + second, inner))


def _vector_calls(p: Shapes) -> Lines:
    """A routine that all lanes run, called where only one of them may have effects."""
    values, (i,), name = p.array(1), p.indices(1), f"v{p.seed}"
    p.routines += p.dialect.vector_sum(name, p.type, "x")
    own = p.at(values, i)
    call = f"{name}({p.small(own)}, {p.random.choice((3, 40, 200))})"
    step = p.add(own, "1")
    body = p.random.choice(
        (
            p.dialect.branch(f"{call} > 0", step, p.set(own, call)),
            p.dialect.branch(p.dialect.connectives[0].format(f"{own} > 0", f"{call} > 9"), step, []),
            p.dialect.repeat(f"{call} < 0", step),
            p.add(own, f"{call} - {call} / 2"),
        )
    )
    return p.parallel("gang", p.loops([i], body))


def _total_used(p: Shapes) -> Lines:
    """One gang reduces, and goes on with the result."""
    values, (i, k), total = p.array(1), p.indices(2), p.result()
    own = p.at(values, i)
    levels = p.random.choice(("", "gang", "gang vector", "vector", "worker"))
    work = p.dialect.directive(f"loop {levels} reduction(+:{total})") + p.loops(
        [i], p.add(total, p.small(own))
    )
    work += p.dialect.directive("loop") + p.loops([i], p.add(own, p.small(total)))
    work = p.dialect.loop(Range(k, "2"), work) if p.maybe() else work
    workers = "num_workers(2)" if p.maybe() else ""
    return p.dialect.construct("parallel", f"num_gangs(1) {workers} copy({total})", work)


_SHAPES: tuple[tuple[Callable[[Shapes], Lines], int], ...] = (
    *((partial(_stencil, rank=rank), rank) for rank in (1, 2, 2, 3, 3)),
    (_own_block, 3),
    *((partial(_neighbouring_nests, rank=rank), rank) for rank in (1, 2)),
    *(
        (shape, 2)
        for shape in (_inner_sum, _inner_sum, _product, _transposed_tile, _two_levels, _vector_calls)
    ),
    *((shape, 1) for shape in (_cached_alias, _histogram, _branches, _total_used)),
)
