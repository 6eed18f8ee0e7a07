"""Worker-single and vector-single execution on a GPU, where every thread runs the whole kernel.

Outside vector loops, statements that change only a thread's own variables are run by every thread
alike. Any other statement is run by the team's leader, between barriers. A variable that the leader or
a vector loop writes, and that others then read, becomes one copy that the team shares.
"""

from dataclasses import replace
from typing import Any

from ...model.directives.words import Level
from ...model.frozen import frozen
from ...model.ir.expressions import (
    Aggregate,
    Assign,
    Binary,
    Call,
    Conditional,
    Expression,
    Intrinsic,
    Name,
    Variable,
)
from ...model.ir.statements import (
    Block,
    Body,
    Case,
    Declare,
    Evaluate,
    If,
    Label,
    Loop,
    ParallelLoop,
    Reserve,
    Statement,
    Switch,
    While,
)
from ...model.ir.traversal import Tree, bodies, children, map_bodies, map_children, transform, walk
from ...model.ir.types import LONG, VOID, Pointer, Void, size_of
from ...model.plans.manifest import Device
from ...model.span import Span
from ..analysis.accesses import Accesses, Summaries, direct_root
from ..analysis.jumps import Jump, leaving_jumps
from ..build import assign, number
from ..data.arguments import with_own_index
from .storage import LARGEST_LOCAL
from .team import LEADS, TEAM, spreads_over_lanes
from .team_calls import TeamCalls

_BARRIER = Intrinsic("barrier", (Name(TEAM),), VOID)


@frozen
class Teamwork:
    body: Body
    shared: dict[Variable, Level]  # and whether a gang or a worker owns each; a `Reserve` shares its storage
    synchronizes_workers_apart: bool


class TeamPlanner:
    def __init__(
        self,
        summaries: Summaries,
        cooperative: frozenset[str],
        per_lane: set[Variable],
        in_every_lane: list[Statement],
    ) -> None:
        self._summaries = summaries
        self._cooperative = cooperative
        self._per_lane = per_lane
        self._in_every_lane = in_every_lane
        self._owners: dict[Variable, Level] = {}
        self._single: list[Tree] = []  # may fall to the leader
        self._together: list[Tree] = []  # run by all threads, each doing its part
        self._guarded: set[int] = set()
        self._shared: set[Variable] = set()
        self._in_worker_loop = False

    def plan(self, body: Body, level: Level) -> Teamwork:
        body = TeamCalls(self._cooperative).apart(body)
        self._accesses = Accesses(body, self._summaries)
        self._collect(body, level)
        self._settle()
        if any(
            isinstance(node, Loop) and node.index in self._shared and self._is_structure(node)
            for node in walk(body)
        ):
            body = transform(
                body, lambda n: with_own_index(n) if isinstance(n, Loop) and n.index in self._shared else n
            )
            return TeamPlanner(self._summaries, self._cooperative, self._per_lane, self._in_every_lane).plan(
                body, level
            )
        self._loads = any(self._loads_memory(part) for part in self._single if id(part) not in self._guarded)
        shared = {variable: owner for variable, owner in self._owners.items() if variable in self._shared}
        return Teamwork(self._rewritten(body), shared, self._in_worker_loop)

    def _is_cooperative(self, tree: Tree) -> bool:
        return any(spreads_over_lanes(node) or self._is_team_call(node) for node in walk(tree))

    def _is_team_call(self, node: object) -> bool:
        if isinstance(node, Intrinsic):
            return node.name.startswith("team_")
        return isinstance(node, Call) and node.link_name in self._cooperative

    def _is_structure(self, statement: Statement) -> bool:
        """Whether all threads must go through its control flow together."""
        if not isinstance(statement, Block | If | Loop | While | Switch | ParallelLoop):
            return False
        if isinstance(statement, ParallelLoop) and Level.VECTOR in statement.levels:
            return False
        return self._is_cooperative(statement) or bool(leaving_jumps(statement))

    def _collect(self, body: Body, level: Level) -> None:
        for statement in body:
            if isinstance(statement, Declare | Reserve) and statement.variable not in self._per_lane:
                self._owners[statement.variable] = level
                is_large = size_of(statement.variable.type) > LARGEST_LOCAL[Device.CUDA]
                if is_large or isinstance(statement, Reserve):
                    self._shared.add(statement.variable)
            if isinstance(statement, ParallelLoop) and Level.WORKER in statement.levels:
                self._together.append(statement)
            if self._is_structure(statement):
                in_worker = isinstance(statement, ParallelLoop) and Level.WORKER in statement.levels
                self._single += _controls(statement)
                if not in_worker or self._is_cooperative(bodies(statement)[0]):
                    self._in_worker_loop |= in_worker
                    for inner in bodies(statement):
                        self._collect(inner, Level.WORKER if in_worker else level)
            elif self._is_cooperative(statement):
                self._together.append(statement)
                self._single += _controls(statement) if isinstance(statement, ParallelLoop) else ()
            elif isinstance(statement, Jump | Reserve):
                self._single += children(statement)
            elif statement not in self._in_every_lane:
                self._single.append(statement)

    def _settle(self) -> None:
        for part in self._together:
            inside = {node.variable for node in walk(bodies(part)) if isinstance(node, Declare)}
            self._shared |= self._accesses.written(part) - inside - self._per_lane
        uses = {id(part): self._accesses.of(part) for part in (*self._single, *self._together)}
        while True:
            before = len(self._guarded), len(self._shared)
            self._guarded |= {id(part) for part in self._single if self._needs_leader(part)}
            led = {v for part in self._single if id(part) in self._guarded for v in self._writes(part)}
            others = (
                access for key, accesses in uses.items() if key not in self._guarded for access in accesses
            )
            self._shared |= {
                a.location.root for a in others if a.location.root in led and not a.writes
            } - self._per_lane
            if (len(self._guarded), len(self._shared)) == before:
                return

    def _writes(self, part: Tree) -> set[Variable]:
        declared = {part.variable} if isinstance(part, Declare) and part.initial is not None else set()
        return self._accesses.written(part) | declared

    def _needs_leader(self, part: Tree) -> bool:
        if self._is_cooperative(part):
            return False
        if self._writes(part) & self._shared or self._accesses.is_ordered(part):
            return True
        return any(map(self._has_effects, walk(part)))

    def _has_effects(self, node: object) -> bool:
        match node:
            case Name(variable):
                return variable in self._per_lane and not isinstance(variable.type, Pointer)
            case Assign(target):
                return direct_root(target) is None
            case Intrinsic(_, arguments):
                return any(isinstance(argument.type, Pointer) for argument in arguments)
            case Call(link_name):
                summary = self._summaries(link_name)
                return summary is None or any(access.writes for access in summary.accesses)
        return False

    def _loads_memory(self, part: Tree) -> bool:
        return any(
            not a.location.is_direct or a.location.root in self._shared for a in self._accesses.of(part)
        )

    def _rewritten(self, body: Body) -> Body:
        result: list[Statement] = []
        led: list[Statement] = []

        def between_barriers(statement: Statement) -> None:
            if self._loads and not (result and is_barrier(result[-1])):
                result.append(_barrier(statement.span))
            result.extend((statement, _barrier(statement.span)))

        def finish_group() -> None:
            if led:
                between_barriers(If(LEADS, tuple(led), (), led[0].span))
                led.clear()

        for statement in body:
            if isinstance(statement, Declare) and (
                statement.initial is None or id(statement) in self._guarded
            ):
                result.append(replace(statement, initial=None))
                if statement.initial is not None:
                    led.append(assign(Name(statement.variable), statement.initial, statement.span))
            elif id(statement) in self._guarded:
                led.append(statement)
            else:
                finish_group()
                rewritten = self._statement(statement)
                if isinstance(statement, ParallelLoop) or (
                    self._is_cooperative(statement) and not bodies(statement)
                ):
                    between_barriers(rewritten)
                else:
                    result.append(rewritten)
        finish_group()
        return tuple(result)

    def _statement(self, statement: Statement) -> Statement:
        if isinstance(statement, Label | Case | Evaluate | Declare):
            return statement
        rewritten = _map_controls(statement, self._control)
        if not self._is_structure(statement):
            return rewritten
        if not isinstance(rewritten, ParallelLoop):
            return map_bodies(rewritten, self._rewritten)
        if not self._is_cooperative(rewritten.body):
            return replace(rewritten, body=(If(LEADS, rewritten.body, (), rewritten.span),))
        body = self._rewritten(rewritten.body)
        # Iterations are independent, so the next may start early unless they reuse shared storage.
        return replace(rewritten, body=body if self._shared else without_last_barrier(body))

    def _control(self, expression: Expression) -> Expression:
        if id(expression) not in self._guarded:
            return expression
        type = expression.type
        if isinstance(type, Void):
            expression, type = Binary(",", expression, number(0), LONG), LONG
        return Intrinsic(
            "team_broadcast", (Name(TEAM), Conditional(LEADS, expression, Aggregate((), type), type)), type
        )


def without_last_barrier(body: Body) -> Body:
    if body and isinstance(last := body[-1], Block):
        return (*body[:-1], replace(last, body=without_last_barrier(last.body)))
    return body[:-1] if body and is_barrier(body[-1]) else body


def _barrier(span: Span) -> Statement:
    return Evaluate(_BARRIER, span)


def is_barrier(statement: Statement) -> bool:
    return isinstance(statement, Evaluate) and statement.expression is _BARRIER


def _controls(statement: Statement) -> list[Expression]:
    found: list[Expression] = []

    def note(expression: Expression) -> Expression:
        found.append(expression)
        return expression

    _map_controls(statement, note)
    return found


def _map_controls(statement: Statement, change: Any) -> Statement:
    """Changes the expressions that steer a statement, and leaves the statements inside it."""

    def visit(node: Any) -> Any:
        if isinstance(node, Expression):
            return change(node)
        return node if isinstance(node, Statement) else map_children(node, visit)

    return map_children(statement, visit)
