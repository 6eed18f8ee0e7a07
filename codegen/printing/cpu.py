"""Parallel loops on the CPU device: one thread runs a gang, and its lanes take turns."""

from collections.abc import Iterator
from typing import Any

from ...model.directives.words import Level
from ...model.ir.expressions import AddressOf, Assign, Call, Element, Expression, Intrinsic, Name
from ...model.ir.statements import Axis, Declare, Evaluate, Label, Loop, ParallelLoop, Reserve, Statement
from ...model.ir.traversal import free_variables, transform, walk
from ...model.ir.types import LONG, Array, Descriptor, Dimension, Type, is_scalar
from ..build import assign, substitute, temporary
from ..data.arguments import with_own_index
from ..kernel import HAND_OVER
from ..lowering.team import LANE, WORKER
from .printer import UnitText
from .statements import Statements, index_at, stepped


class CpuStatements(Statements):
    def __init__(self, unit: UnitText, result: Type, *, checked: bool, most_lanes: int) -> None:
        super().__init__(unit, result)
        self._checked = checked
        self._most_lanes = most_lanes
        self.bare = ""  # the name of the kernel's version without checks

    def _statement(self, statement: Statement, is_jumped_into: bool) -> Iterator[str]:
        if isinstance(statement, Evaluate) and statement.expression is HAND_OVER:
            return iter([f"return (void *){self.bare};"])
        return super()._statement(statement, is_jumped_into)

    def parallel_loop(self, loop: ParallelLoop) -> Iterator[str]:
        """The gang's share comes in runs: stretches of the innermost loop that need no division."""
        lines: list[str] = []
        axes = self.axis_constants(loop, lines)
        seat = LANE if Level.VECTOR in loop.levels else WORKER if Level.WORKER in loop.levels else None
        counts_lanes = loop.lockstep or any(type(n) is Name and n.variable is seat for n in walk(loop.body))
        if loop.levels <= {Level.VECTOR} and not counts_lanes:
            yield from ["{", *lines, *self._plain_nest(loop, axes), "}"]
            return
        total = " * ".join(trips for _, _, trips in axes)
        lanes = (
            "team.size"
            if Level.VECTOR in loop.levels
            else "team.workers"
            if Level.WORKER in loop.levels
            else "1"
        )
        share = f"acc::everything({total})"
        if Level.GANG in loop.levels:
            chunk = "" if loop.chunk is None else f", {self.expressions.as_type(loop.chunk, LONG)}"
            share = f"acc::gangs_share(team, {loop.gang_dimension - 1}, {total}, {lanes}{chunk})"
        run = self.names.fresh("run")
        row = axes[-1][2] if len(axes) > 1 and not loop.lockstep else "0"
        lines.append(
            f"for (acc::Runs {run}({share}, {row}, {lanes if counts_lanes else 0}); {run}.next();) {{"
        )
        if loop.levels & {Level.WORKER, Level.VECTOR} == {Level.WORKER}:
            lines = [
                f"const acc::Team {run}_team = acc::one_worker(team);",
                *lines,
                f"const acc::Team &team = {run}_team;",
            ]
        turn = self.names.fresh("turn")
        seating = [f"const long {seat.name} = {run}.lane + {turn};"] if seat and counts_lanes else []
        steps = self._lockstep if loop.lockstep else self._run
        yield from ["{", *lines, *steps(loop, axes, run, turn, seating), "}", "}"]

    def _indices(self, loop: ParallelLoop, axes: list[tuple[str, ...]], position: str) -> list[str]:
        """Declares the loops' indices at a position in the collapsed space."""
        lines = []
        for depth, (axis, (start, step, trips)) in enumerate(zip(loop.axes, axes, strict=True)):
            trip = position + "".join(f" / {inner}" for _, _, inner in axes[:depth:-1])
            trip = f"{trip} % {trips}" if depth else trip
            declared = self.types.declare(axis.index.type, self.expressions.name(axis.index))
            lines.append(f"{declared} = {index_at(start, trip, step)};")
        return lines

    def _run(
        self, loop: ParallelLoop, axes: list[tuple[str, ...]], run: str, turn: str, seating: list[str]
    ) -> list[str]:
        count = self.names.fresh("count")
        return [
            *self._indices(loop, axes, f"{run}.first"),
            f"const long {count} = {run}.count;",
            *self._innermost(loop, self._head(loop.axes[-1], axes[-1][1], turn, count), seating),
        ]

    def _plain_nest(self, loop: ParallelLoop, axes: list[tuple[str, ...]]) -> list[str]:
        """For a gang that runs every iteration."""
        lines = []
        for axis, (start, step, trips) in zip(loop.axes, axes, strict=True):
            lines.append(
                f"{self.types.declare(axis.index.type, self.expressions.name(axis.index))} = {start};"
            )
            head = self._head(axis, step, self.names.fresh("turn"), trips)
            lines += self._innermost(loop, head, []) if axis is loop.axes[-1] else [f"{head} {{"]
        return lines + ["}"] * (len(axes) - 1)

    def _head(self, axis: Axis, step: str, turn: str, count: str) -> str:
        step = step if step in ("1", "1L") else f"({self.types.spell(axis.index.type)}){step}"
        stepping = stepped(self.expressions.name(axis.index), step)
        return f"for (long {turn} = 0; {turn} < {count}; {turn}++, {stepping})"

    def _innermost(self, loop: ParallelLoop, head: str, seating: list[str]) -> list[str]:
        """Has a version for the usual case, in which the arrays that may have gaps have none."""

        def version(*opening: str) -> list[str]:
            braced = self.braced(head, loop.body)
            return [braced[0], *opening, *seating, *braced[1:]]

        if Level.VECTOR not in loop.levels or self._checked or not _is_plain(loop):
            return version()
        if not (views := _views_with_strides(loop)):
            return ["#pragma GCC ivdep", *version()]
        general = version('asm("");  // not worth the time to vectorise')
        self.expressions.packed = set(views)
        usual, self.expressions.packed = version(), set()
        are_packed = " && ".join(f"{self.expressions.text(view)}.is_packed()" for view in views)
        return [f"if ({are_packed}) {{", "#pragma GCC ivdep", *usual, "} else {", *general, "}"]

    def _lockstep(
        self, loop: ParallelLoop, axes: list[tuple[str, ...]], run: str, turn: str, seating: list[str]
    ) -> list[str]:
        """Every lane runs a statement before any runs the next, so the highest lane's store wins."""
        places: dict[Expression, Expression] = {}
        lines: list[str] = []
        counter = temporary(turn, LONG)
        name = self.expressions.name(counter)
        for statement in loop.body:
            if isinstance(statement, Declare):
                copies = temporary(
                    statement.variable.name, Array(statement.variable.type, (Dimension(self._most_lanes),))
                )
                places[Name(statement.variable)] = Element(Name(copies), (Name(counter),))
                lines.append(f"{self.types.declare(copies.type, self.expressions.name(copies))};")
        for statement in loop.body:
            if isinstance(statement, Declare) and statement.initial is None:
                continue
            step = (
                assign(Name(statement.variable), statement.initial, statement.span)
                if isinstance(statement, Declare) and statement.initial
                else statement
            )
            braced = self.braced(
                f"for (long {turn} = 0; {turn} < {run}.count; {turn}++)", (_per_lane(step, places),)
            )
            indices = self._indices(loop, axes, f"({run}.first + {turn})")
            lines += [braced[0], f"const long {name} = {turn};", *seating, *indices, *braced[1:]]
        return lines


def _per_lane(statement: Statement, places: dict[Expression, Expression]) -> Statement:
    def own_index(node: Any) -> Any:
        return with_own_index(node) if isinstance(node, Loop) and Name(node.index) in places else node

    return substitute(transform(statement, own_index), places)


def _is_plain(loop: ParallelLoop) -> bool:
    """Whether the iterations' storage is apart in the generated code too, which reuses private arrays."""
    if loop.takes_turns:
        return False
    for node in walk(loop.body):
        if isinstance(node, AddressOf) and isinstance(node.operand, Name) and is_scalar(node.operand.type):
            return False
        if isinstance(node, Reserve | Call) or (
            isinstance(node, Intrinsic) and node.name.startswith("atomic")
        ):
            return False
        if isinstance(node, Declare) and not (
            is_scalar(node.variable.type) or isinstance(node.variable.type, Descriptor)
        ):
            return False
    return True


def _views_with_strides(loop: ParallelLoop) -> list[Expression]:
    """Those that the loop leaves as they are, and walks along."""
    nodes, index = list(walk(loop.body)), Name(loop.axes[-1].index)
    if any(isinstance(node, Label) for node in nodes):
        return []
    changed = {node.target for node in nodes if isinstance(node, Assign)}
    changed |= {node.operand for node in nodes if isinstance(node, AddressOf)}
    given = set(map(Name, free_variables(loop))) - changed
    walked = (node.base for node in nodes if isinstance(node, Element) and index in walk(node.subscripts[0]))
    return [
        view
        for view in dict.fromkeys(walked)
        if view in given and isinstance(view.type, Descriptor) and not view.type.contiguous
    ]
