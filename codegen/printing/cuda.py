"""Statements on a GPU, as a CUDA programmer writes them: a gang is a block, and its lanes are threads."""

from collections.abc import Iterator
from math import prod

from ...model.directives.words import Level
from ...model.frozen import frozen
from ...model.ir.expressions import Binary, Conditional, Expression, Name, Variable
from ...model.ir.statements import Block, Body, Declare, Loop, ParallelLoop, Statement
from ...model.ir.traversal import statements_in, walk
from ...model.ir.types import INT, LONG, Array, Descriptor, Type, size_of
from ...model.span import Span
from ..build import arithmetic, integer_value
from ..kernel import Dealing
from ..scheduling.nests import unclamped
from .names import comment
from .printer import COMPARAND, PRECEDENCE, UnitText
from .statements import Statements, index_at
from .usage import Usage, mentions, only_subscripts_by

_FACTOR = PRECEDENCE["*"] + 1
_MOST_ROUNDS, _MOST_NODES_TO_UNROLL = 8, 300


@frozen
class _Share:
    """One thread's iterations, as the parts of a `for`."""

    first: str
    stride: str
    end: str | None = None  # None is the loop's own


class CudaStatements(Statements):
    def __init__(
        self,
        unit: UnitText,
        result: Type,
        body: Body,
        *,
        dealing: Dealing = Dealing.TURNS,
        lanes: str | None = None,
    ) -> None:
        """`lanes` is the size of a block that is known to have one worker."""
        super().__init__(unit, result)
        self._dealing = dealing
        self._lanes = lanes
        self._quoted: set[tuple[str, int]] = set()
        self.usage = Usage(body)
        self.expressions.team_is_block = lanes is not None

    def origin(self, statement: Statement) -> Iterator[str]:
        span, quote = statement.span, self.unit.quote
        if quote is None:
            yield from super().origin(statement)
        elif not isinstance(statement, Block) and not _is_our_declaration(statement):
            yield from self.quotation(span)

    def quotation(self, span: Span) -> Iterator[str]:
        """The user's line, the first time that it is met."""
        if span.line and self.unit.quote and (span.file, span.line) not in self._quoted:
            self._quoted.add((span.file, span.line))
            yield from map(comment, self.unit.quote(span))

    def declared(self, variable: Variable, *, is_set: bool = True) -> str:
        type, name = variable.type, self.expressions.name(variable)
        copies = self.unit.lowered.slots.get(variable)
        extents = [copies] if copies and copies > 1 else []
        if isinstance(type, Descriptor) and type.contiguous and not copies:
            self.expressions.callable.add(Name(variable))
            return f"acc::Contiguous<{self.types.spell(type.element)}, {type.rank}> {name}"
        while (
            not is_set
            and isinstance(type, Array)
            and size_of(type)
            and self.usage.is_only_subscripted(variable)
        ):
            extents.append(prod(dimension.extent for dimension in type.dimensions))
            type = type.element
        declared = self.types.declare(type, name) + "".join(f"[{extent}]" for extent in extents)
        return declared if copies is None else f"__shared__ {declared}"

    def belongs_to(self, declaration: Statement, loop: Statement) -> bool:
        if not (isinstance(declaration, Declare) and isinstance(loop, Loop)) or declaration.initial:
            return False
        index = declaration.variable
        is_plain = index is loop.index and index not in self.unit.lowered.slots
        is_inside = is_plain and mentions(loop)[index] == self.usage.mentions[index]
        return is_inside and not mentions((loop.start, loop.stop, loop.step))[index]

    def is_steady(self, value: Expression) -> bool:
        return self.usage.is_steady(value)

    def parallel_loop(self, loop: ParallelLoop) -> Iterator[str]:
        with self.names.scope([("at", id(loop)), ("round", id(loop)), *(axis.index for axis in loop.axes)]):
            is_function = Level.GANG in loop.levels and self._dealing is Dealing.ONE_TURN
            lines = self._function_head(loop) if is_function else self._plain_head(loop) or self._head(loop)
            if loop.levels & {Level.WORKER, Level.VECTOR} == {Level.WORKER}:
                lines.append("const acc::Team team = acc::one_worker();")
            was_block = self.expressions.team_is_block
            self.expressions.team_is_block = was_block and Level.WORKER not in loop.levels
            inside = self.braced("", loop.body, ");" * is_function)[1:]
            self.expressions.team_is_block = was_block
        yield from (*lines, *inside, *["}"] * (Level.GANG in loop.levels and loop.chunk is not None))

    def _seats(self, loop: ParallelLoop) -> tuple[str, str]:
        """A thread's number among those of its gang that share the loop, and how many they are."""
        if Level.VECTOR not in loop.levels:
            return ("threadIdx.y", "blockDim.y") if Level.WORKER in loop.levels else ("0", "1")
        if self._lanes is None:
            return "team.rank", "team.size"
        return "threadIdx.x", "blockDim.x" if Level.GANG in loop.levels else self._lanes

    def _in_turns(self, loop: ParallelLoop) -> _Share:
        mine, count = self._seats(loop)
        if Level.GANG not in loop.levels:
            return _Share(mine, count)
        gang, gangs = (f"{name}.{'xyz'[loop.gang_dimension - 1]}" for name in ("blockIdx", "gridDim"))
        if count == "1":
            return _Share(gang, gangs)
        return _Share(f"(long){gang} * {count} + {mine}", f"(long){gangs} * {count}")

    def _takes_turns(self, loop: ParallelLoop) -> bool:
        in_stretches = loop.chunk is not None or self._dealing is Dealing.STRETCHES
        return Level.GANG not in loop.levels or not in_stretches

    def _hints(self, loop: ParallelLoop) -> list[str]:
        return ["#pragma unroll 1"] * (Level.GANG in loop.levels and self._dealing is Dealing.FEW_TURNS)

    def _function_head(self, loop: ParallelLoop) -> list[str]:
        (axis,) = loop.axes
        assert (integer_value(axis.start), integer_value(axis.step)) == (0, 1)
        count = self.expressions.assigned(axis.trips, LONG)
        return [f"acc::for_each_in_grid({count}, [&]({self.declared(axis.index)}) {{"]

    def _plain_head(self, loop: ParallelLoop) -> list[str] | None:
        """Counts in the user's own index. One of 32 bits is widened, lest the last stride overflow."""
        axis, start = loop.axes[0], integer_value(loop.axes[0].start)
        if (
            len(loop.axes) > 1
            or start is None
            or integer_value(axis.step) != 1
            or not self._takes_turns(loop)
        ):
            return None
        is_innermost = not any(isinstance(each, Loop | ParallelLoop) for each in statements_in(loop.body))
        may_widen = axis.index.type == INT and is_innermost and not self.unit.wraps_integers
        if axis.index.type != LONG and not (may_widen and only_subscripts_by(axis.index, loop.body)):
            return None
        symbol, end = "<", arithmetic("+", unclamped(axis.trips), start)
        ends_on_one = isinstance(end, Binary) and (end.operator, integer_value(end.right)) == ("+", 1)
        if ends_on_one or (start and integer_value(end) is not None):
            symbol, end = "<=", arithmetic("-", end, 1)
        lines: list[str] = []
        index, share = self.expressions.name(axis.index), self._in_turns(loop)
        limit = self._named(f"{axis.index.name}_end", end, lines, COMPARAND)
        first = f"{start}L + {share.first}".replace("L + (long)", " + (long)") if start else share.first
        return [
            *lines,
            *self._hints(loop),
            f"for (long {index} = {first}; {index} {symbol} {limit}; {index} += {share.stride}) {{",
        ]

    def _head(self, loop: ParallelLoop) -> list[str]:
        """Counts the iterations of all the collapsed loops."""
        lines: list[str] = []
        starts, steps = (
            [
                self._named(f"{axis.index.name}_{role}", getattr(axis, role), lines, _FACTOR)
                for axis in loop.axes
            ]
            for role in ("start", "step")
        )
        counts = [integer_value(axis.trips) for axis in loop.axes]
        trips = [
            self._named(f"{axis.index.name}_trips", unclamped(axis.trips), lines, COMPARAND)
            if len(loop.axes) == 1 and self._takes_turns(loop)
            else self.constant(f"{axis.index.name}_trips", axis.trips, lines)
            for axis in loop.axes
        ]
        is_small = None not in counts and prod(count or 0 for count in counts) < 2**30
        counter = "int" if is_small and Level.GANG not in loop.levels else "long"
        trips = [str(count) if is_small else text for count, text in zip(counts, trips, strict=True)]
        total = " * ".join(trips)
        share = self._in_turns(loop) if self._takes_turns(loop) else self._stretch(loop, total, lines)
        at = self.names.of(("at", id(loop)), "at")
        rounds = self._rounds(loop, prod(count or 0 for count in counts))
        if rounds:
            turn = self.names.of(("round", id(loop)), "turn")
            lines += ["#pragma unroll", f"for (int {turn} = 0; {turn} < {rounds}; {turn}++) {{"]
            lines.append(f"const int {at} = threadIdx.x + {turn} * {self._lanes};")
        else:
            end = share.end or total
            lines += self._hints(loop)
            lines.append(f"for ({counter} {at} = {share.first}; {at} < {end}; {at} += {share.stride}) {{")
        for depth, axis in enumerate(loop.axes):
            repeats = depth and rounds and int(self._lanes or 1) % prod(n or 1 for n in counts[depth:]) == 0
            trip = ("(int)threadIdx.x" if repeats else at) + "".join(
                f" / {inner}" for inner in trips[:depth:-1]
            )
            trip = f"{trip} % {trips[depth]}" if depth else trip
            trip = (
                f"(long)({trip})"
                if counter == "int" and (axis.index.type != INT or steps[depth] != "1")
                else trip
            )
            lines.append(f"{self.declared(axis.index)} = {index_at(starts[depth], trip, steps[depth])};")
        return lines

    def _rounds(self, loop: ParallelLoop, total: int) -> int:
        """Of all lanes, if they are few and whole. Unrolled, they share their common loads."""
        if loop.levels != {Level.VECTOR} or not (self._lanes or "").isdecimal():
            return 0
        rounds, rest = divmod(total, int(self._lanes or 1))
        is_short = sum(1 for _ in walk(loop.body)) <= _MOST_NODES_TO_UNROLL
        return rounds if 1 < rounds <= _MOST_ROUNDS and not rest and is_short else 0

    def _stretch(self, loop: ParallelLoop, total: str, lines: list[str]) -> _Share:
        mine, count = self._seats(loop)
        # With a constant stride, the compiler sends out the loads of several iterations together.
        count = self._lanes if count == "blockDim.x" and self._lanes else count
        gang, gangs = (f"{name}.{'xyz'[loop.gang_dimension - 1]}" for name in ("blockIdx", "gridDim"))
        size, first = self.names.fresh("stretch"), self.names.fresh("first")
        if loop.chunk is None:
            lines.append(
                f"const long {size} = acc::stretch({total}, {gangs}, {count}), {first} = {gang} * {size};"
            )
        else:
            lines.append(
                f"const long {size} = acc::max({self.expressions.as_type(loop.chunk, LONG)}, 1L) * {count};"
            )
            lines.append(
                f"for (long {first} = {gang} * {size}; {first} < {total}; {first} += {gangs} * {size}) {{"
            )
        end = self.names.fresh("end")
        lines.append(f"const long {end} = acc::min<long>({first} + {size}, {total});")
        return _Share(first if mine == "0" else f"{first} + {mine}", count, end)

    def _named(self, name: str, value: Expression, lines: list[str], binding: int) -> str:
        """For use beside a `long`."""
        if self.is_steady(value) and value.type in (INT, LONG):
            return self.expressions.assigned(value, LONG, binding)
        return self.constant(name, value, lines)


def _is_our_declaration(statement: Statement) -> bool:
    if not isinstance(statement, Declare):
        return False
    names = (node.variable for node in walk(statement.initial) if isinstance(node, Name))
    is_passed = isinstance(statement.initial, Conditional) and any(each.artificial for each in names)
    return statement.initial is None or statement.variable.artificial or is_passed
