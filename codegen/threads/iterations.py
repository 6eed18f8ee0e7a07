"""The iterations of a loop construct, numbered from 0, and one team's or thread's share of them."""

from collections.abc import Callable
from dataclasses import replace

from ...model.directives.words import Word
from ...model.frozen import frozen
from ...model.ir.expressions import Binary, Expression, Name
from ...model.ir.statements import Block, Body, Declare, If, Loop, Statement
from ...model.ir.traversal import free_variables
from ...model.ir.types import LONG
from ...model.reports.findings import invalid_directive
from ...model.span import Span
from ..analysis.jumps import early_exits
from ..build import (
    all_of,
    arithmetic,
    assign,
    convert,
    fresh,
    integer_value,
    number,
    product,
    steps_to_cover,
    temporary,
    test,
)
from ..scheduling.nests import declarations_between, first_index, sole_loop, trip_count
from ..scheduling.private_scalars import run_through
from .clauses import Clauses
from .copies import constructed_copy, copy_value, declared_in, renamed, with_copies

_ONE = number(1)


@frozen
class Nest:
    """As many of the collapsed loops as are tightly nested and rectangular. The others run in order."""

    loops: tuple[Loop, ...]

    @staticmethod
    def of(loop: Loop, clauses: Clauses) -> "Nest":
        value = clauses.value(Word.COLLAPSE)
        depth = 1 if value is None else integer_value(value)
        if not depth or depth < 0:
            raise invalid_directive("`collapse` needs a positive constant", clauses.span)
        if exits := early_exits(loop):
            message = f"the loop of `{clauses.directive.name}` cannot be left early"
            raise invalid_directive(message, exits[0].span, "let every iteration run")
        loops = [loop]
        while len(loops) < depth and (inner := sole_loop(loops[-1].body)) and not early_exits(inner):
            changing = {each.index for each in loops} | declared_in(loop.body)
            if not changing.isdisjoint(free_variables((inner.start, inner.stop, inner.step))):
                break
            loops.append(inner)
        return Nest(tuple(loops))

    @property
    def body(self) -> Body:
        return self.loops[-1].body

    @property
    def span(self) -> Span:
        return self.loops[0].span

    @property
    def total(self) -> Expression:
        return product(map(trip_count, self.loops))

    def with_body(self, body: Body) -> "Nest":
        loops = [replace(self.loops[-1], body=body)]
        for outer, inner in zip(self.loops[-2::-1], self.loops[:0:-1], strict=True):
            loops.insert(0, replace(outer, body=_replaced(outer.body, inner, loops[0])))
        return Nest(tuple(loops))

    def run(self, stretch: "Stretch") -> Body:
        counter, span = temporary("iteration", LONG), self.span
        indices = {loop.index: fresh(loop.index) for loop in self.loops}
        declarations = []
        for depth, loop in enumerate(self.loops):
            trip = arithmetic("/", Name(counter), product(map(trip_count, self.loops[depth + 1 :])))
            trip = arithmetic("%", trip, trip_count(loop)) if depth else trip
            declarations.append(Declare(indices[loop.index], _index_after(loop, trip), span))
        body = (*declarations, *renamed((*declarations_between(self.loops), *self.body), indices))
        return (
            Declare(counter, None, span),
            Loop(counter, stretch.first, stretch.end, stretch.step, body, span, "<"),
        )

    def with_bounds(self, change: Callable[[Expression], Expression]) -> Loop:
        """The outermost loop, once the bounds of all are changed."""
        new: Loop | None = None
        for loop, inner in zip(self.loops[::-1], (None, *self.loops[:0:-1]), strict=True):
            body = _replaced(loop.body, inner, new) if inner and new else loop.body
            new = replace(
                loop, start=change(loop.start), stop=change(loop.stop), step=change(loop.step), body=body
            )
        assert new
        return new

    def with_last_values(self, clauses: Clauses) -> "Nest":
        """Gives each iteration its own `lastprivate` variables, and has the last store them."""
        if not (
            copies := [constructed_copy(selection) for _, selection in clauses.of_kind(Word.LASTPRIVATE)]
        ):
            return self
        body = with_copies(run_through(self.body, self.loops[-1]), copies)
        stores = (each for copy in copies for each in copy_value(copy.original, copy.stand_in, self.span))
        return self.with_body((*body, If(self._is_last(), tuple(stores), (), self.span)))

    def run_in_order(self, clauses: Clauses) -> Body:
        """All iterations, on the originals of the `lastprivate` and `linear` variables."""
        span, indices = self.span, {Name(loop.index): loop for loop in self.loops}
        before: list[Statement] = []
        each_time: list[Statement] = []
        after: list[Statement] = []
        for clause, selection in clauses.of_kind(Word.LASTPRIVATE, Word.LINEAR):
            place = selection.place
            if isinstance(place, Name) and (loop := indices.get(place)):
                after.append(assign(place, _index_after(loop, trip_count(loop)), span))
            elif clause.word is Word.LINEAR:
                start = temporary("start", place.type)
                distance = arithmetic("*", self._iteration(), clauses.value_of(clause) or 1)
                before.append(Declare(start, place, span))
                each_time.append(assign(place, Binary("+", Name(start), distance, place.type), span))
        nest = self.with_body((*each_time, *self.body))
        return (*before, *nest.run(Stretch(number(0), self.total)), *after)

    def _is_last(self) -> Expression:
        return all_of(
            test("==", Name(loop.index), _index_after(loop, arithmetic("-", trip_count(loop), 1)))
            for loop in self.loops
        )

    def _iteration(self) -> Expression:
        """The number of the one that is running."""
        total: Expression = number(0)
        for loop in self.loops:
            trip = arithmetic("/", arithmetic("-", Name(loop.index), first_index(loop)), loop.step)
            total = arithmetic("+", arithmetic("*", total, trip_count(loop)), trip)
        return total


def _index_after(loop: Loop, trips: Expression) -> Expression:
    return convert(arithmetic("+", first_index(loop), arithmetic("*", trips, loop.step)), loop.index.type)


def _replaced(body: Body, old: Loop, new: Loop) -> Body:
    return tuple(
        new
        if each is old
        else replace(each, body=_replaced(each.body, old, new))
        if isinstance(each, Block)
        else each
        for each in body
    )


@frozen
class Stretch:
    """The iterations from `first` to before `end`."""

    first: Expression
    end: Expression
    step: Expression = _ONE

    def share(
        self,
        member: Expression,
        members: Expression,
        chunk: Expression | None,
        run: Callable[["Stretch"], Body],
        span: Span,
    ) -> Body:
        """A static schedule: chunks are dealt in turn, and without a size each member gets one."""
        if integer_value(members) == 1:
            return run(self)
        size, first, end = (temporary(name, LONG) for name in ("chunk", "first", "end"))
        length = steps_to_cover(arithmetic("-", self.end, self.first), members) if chunk is None else chunk
        start = arithmetic("+", self.first, arithmetic("*", member, Name(size)))
        body = (
            Declare(end, arithmetic("min", arithmetic("+", Name(first), Name(size)), self.end), span),
            *run(Stretch(Name(first), Name(end))),
        )
        loop = Loop(first, start, self.end, arithmetic("*", members, Name(size)), body, span, "<")
        return (Declare(size, arithmetic("max", length, 1), span), Declare(first, None, span), loop)
