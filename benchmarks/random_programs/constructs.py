"""Programs of a few compute constructs, with random nests, clauses and queues."""

from collections.abc import Sequence
from dataclasses import replace

from .dialect import Dialect, Lines
from .expressions import Expressions
from .nests import (
    LEVELS,
    Place,
    Region,
    Shared,
    Style,
    Total,
    block,
    choose_combiner,
    parallel_loop,
    with_directive,
)
from .scaffold import Scaffold
from .values import ARITHMETIC_TYPES, INT, Array, Axis, Storage, Value

# Short and long axes, on either side of a warp and of the default vector length.
_SHAPES = ((1, 3, 2), (7, 5, 3), (33, 9, 4), (70, 31, 2), (5, 131, 3), (3, 4, 140), (300, 6, 2), (13, 64, 5))
_REDUCED_SHAPES = ((1,), (5,), (200,), (3, 4))
_SIZES = {"num_gangs": (1, 2, 7, 64), "num_workers": (1, 2, 4), "vector_length": (1, 32, 64, 96, 128)}


class Constructs(Scaffold):
    style = Style()

    def __init__(self, dialect: Dialect, seed: int) -> None:
        super().__init__(dialect, seed)
        random = self.random
        self.axes = tuple(Axis(extent, f"n{depth}") for depth, extent in enumerate(random.choice(_SHAPES)))
        self.arrays = [self._array(f"a{number}", rank) for number, rank in enumerate((1, 1, 2, 2, 3))]
        self.histogram = Array("bins", random.choice(ARITHMETIC_TYPES), (Axis(7, "7"),))
        self.counter = self.names.scalar("tickets", INT)
        self.inputs = [self.names.scalar("s", type) for type in random.sample(ARITHMETIC_TYPES, 2)]
        self.totals: list[Total] = []
        self.function = (f"f{seed}", random.choice(ARITHMETIC_TYPES))
        self.vector_sum = (f"v{seed}", random.choice(ARITHMETIC_TYPES))
        self.lifetime = random.choice(("data", "enter data", "construct"))
        self.queue = random.choice(("", "", "async", "async(2)"))
        self.constants = Expressions(random, dialect)
        combiner = choose_combiner(self.constants, self.histogram.type, atomic=True)
        self.shared = Shared(self.histogram, combiner, self.counter, random.choice(dialect.captures))

    def lines(self) -> Lines:
        arrays = [*self.arrays, self.histogram]
        work = self._compute_construct()
        for _ in range(self.random.randint(0, 2)):
            work += self._host_step() + self._compute_construct()
        reduced = [total.array for total in self.totals if total.array]
        body = [line for array in arrays + reduced for line in self.fill(array)]
        starts = {total.variable: total.combiner.start for total in self.totals if not total.array}
        for scalar in (*self.inputs, self.counter, *starts):
            start = starts.get(scalar) or self.constants.small(scalar.type, 0)
            body += self.dialect.statement(f"{scalar.text} = {start}")
        body += self._with_data(arrays, work + self._wait())
        body += self.checksums(arrays + reduced, (self.counter, *starts))
        return self.procedure(self._routines(), arrays + reduced + self.names.scratch_arrays, body)

    def _array(self, name: str, rank: int) -> Array:
        random = self.random
        axes = tuple(replace(axis, lower=random.choice((1, 1, 0, -2, 5))) for axis in self.axes[:rank])
        order = tuple(random.sample(range(rank), rank))
        return Array(
            name, random.choice(self.dialect.storage_types), axes, order, random.choice(list(Storage))
        )

    def _routines(self) -> Lines:
        (function, type), (vector_sum, sum_type) = self.function, self.vector_sum
        result = self.constants.seeing(Value("x", type, 1000), Value("y", type, 1000)).small(type)
        term = self.constants.seeing(Value("x", sum_type), Value("m", INT, 300)).small(sum_type)
        return self.dialect.function(function, type, result) + self.dialect.vector_sum(
            vector_sum, sum_type, term
        )

    def _with_data(self, arrays: Sequence[Array], work: Lines) -> Lines:
        if self.lifetime == "data":
            return self.dialect.construct("data", self.clause("copy", arrays), work)
        if self.lifetime == "enter data":
            enter = self.dialect.directive(f"enter data {self.clause('copyin', arrays)} {self.queue}")
            return enter + work + self.dialect.directive(f"exit data {self.clause('copyout', arrays)}")
        return work

    def _wait(self) -> Lines:
        return self.dialect.directive(self.queue.replace("async", "wait")) if self.queue else []

    def _host_step(self) -> Lines:
        """The host changes one array between two constructs."""
        if self.random.random() < 0.6:
            return []
        array = self.random.choice(self.arrays)
        step = self._wait() + self.each_element(array, lambda element, _: f"{element} = -{element}")
        if self.lifetime == "construct":
            return step
        fetch, send = self._updates(array)
        return self.dialect.directive(fetch) + step + self.dialect.directive(send)

    def _updates(self, array: Array) -> tuple[str, ...]:
        return tuple(f"update {self.clause(word, [array])} {self.queue}" for word in ("self", "device"))

    def _new_totals(self) -> tuple[Total, ...]:
        types = self.random.sample(ARITHMETIC_TYPES, self.random.randint(0, 2))
        return tuple(Total(self.names.scalar("r", t), choose_combiner(self.constants, t)) for t in types)

    def _start_of(self, name: str) -> tuple[Place, list[Array]]:
        """The place just inside a new construct, and the arrays that it only reads."""
        random = self.random
        written = random.sample(self.arrays, random.randint(1, 2))
        read = [array for array in self.arrays if array not in written]
        totals = self._new_totals()
        self.totals += totals
        region = Region(name, self.names, self.axes, tuple(written), self.shared, self.vector_sum, self.style)
        see = replace(self.constants.seeing(*self.inputs), arrays=tuple(read), functions=(self.function,))
        return Place(region, see, totals, LEVELS, []), read

    def _compute_construct(self) -> Lines:
        random = self.random
        name = random.choice(("parallel", "parallel", "parallel", "kernels", "kernels", "serial"))
        place, read = self._start_of(name)
        totals, written = place.totals, list(place.region.written)
        loop = parallel_loop(place, block)
        scratch = [array for array in self.names.scratch_arrays if array.name in place.private]
        clauses = [*self._data_clauses(read, written), self.clause("create", scratch), self.queue]
        if name != "serial":
            clauses += [
                f"{word}({random.choice(sizes)})" for word, sizes in _SIZES.items() if random.random() < 0.3
            ]
        if loop.clauses is not None and random.random() < 0.6:
            return (
                self.dialect.directive(" ".join(filter(None, [name, "loop", loop.clauses, *clauses])))
                + loop.lines
            )
        if name != "kernels":
            clauses += [total.clause for total in totals]
        return self.dialect.construct(name, " ".join(filter(None, clauses)), with_directive(place, loop))

    def _data_clauses(self, read: list[Array], written: list[Array]) -> list[str]:
        counter = f"copy({self.counter.text})"
        if self.lifetime == "construct":
            return [self.clause("copyin", read), self.clause("copy", [*written, self.histogram]), counter]
        present = self.clause("present", [*self.arrays, self.histogram])
        return [self.random.choice((present, "default(present)", "")), counter]


class ArrayReductions(Constructs):
    """Each construct also reduces into an array, at subscripts that the data decides."""

    def _new_totals(self) -> tuple[Total, ...]:
        random = self.random
        axes = tuple(
            Axis(size, str(size), random.choice((1, 0, -2))) for size in random.choice(_REDUCED_SHAPES)
        )
        storage = random.choice((Storage.FIXED, Storage.AUTOMATIC, Storage.HEAP))
        array = Array(
            f"sums{len(self.totals)}", random.choice(ARITHMETIC_TYPES), axes, tuple(range(len(axes))), storage
        )
        combiner = choose_combiner(self.constants, array.type, atomic=True)  # which any first value suits
        return (*super()._new_totals(), Total(Value(self.dialect.whole(array), array.type), combiner, array))

    def _data_clauses(self, read: list[Array], written: list[Array]) -> list[str]:
        """Only a reduction on the construct itself would be exempt from the default."""
        return [each for each in super()._data_clauses(read, written) if each != "default(present)"]
