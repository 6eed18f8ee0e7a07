"""Splitting a `kernels` region into launches: one for each parallel nest, and one for each run between."""

from collections.abc import Callable

from ...model.frozen import frozen
from ...model.ir.expressions import Expression, Name, Variable
from ...model.ir.statements import Body, Declare, If, Label, Loop, Reserve, Statement, While
from ..analysis.accesses import Accesses
from ..analysis.jumps import leaving_jumps
from ..analysis.nodes import declares_variable_array
from ..build import assign, definitions_for, flatten
from .host_loops import HostLoop


@frozen
class Launch:
    body: Body
    spans_gangs: bool
    around: tuple[HostLoop, ...] = ()  # outermost first


@frozen
class Split:
    launches: tuple[Launch, ...]
    lasting: tuple[Declare | Reserve, ...] = ()  # variables that live in device memory between launches


@frozen
class Splitter:
    accesses: Accesses
    is_parallel: Callable[[Loop], bool]
    is_fixed: Callable[[Expression], bool]  # has one value throughout the region, and is harmless to repeat
    is_known: Callable[[Expression], bool]  # to the host
    on_host: Callable[
        [Loop | While], HostLoop | None
    ]  # for a sequential loop that the host can and should run

    def split(self, body: Body) -> Split:
        return self._split(body, [], ()) or Split((Launch(body, spans_gangs=False),))

    def _split(self, body: Body, repeated: list[Declare], around: tuple[HostLoop, ...]) -> Split | None:
        statements = self._unnest(body)
        written = self.accesses.written(statements)
        lasting: list[Declare | Reserve] = []
        launches: list[Launch] = []
        waiting: list[Statement] = []  # for a launch of one gang

        def launch(run: Body, spans_gangs: bool) -> None:
            if around and leaving_jumps(run):
                run = around[-1].telling_host(run)
            if run:
                launches.append(Launch((*definitions_for(run, repeated), *run), spans_gangs, around))

        for statement in statements:
            if self._resists(statement) or (
                isinstance(statement, Reserve) if around else leaving_jumps(statement)
            ):
                return None
            if isinstance(statement, Declare) and self._can_repeat(statement, written):
                repeated.append(statement)
                continue
            if isinstance(statement, Declare | Reserve):
                lasting.append(statement)
                if isinstance(statement, Reserve) or statement.initial is None:
                    continue
                statement = assign(Name(statement.variable), statement.initial, statement.span)
            inner = self._split_inside(statement, repeated, around)
            if not inner and not self._spans_gangs(statement):
                waiting.append(statement)
                continue
            launch(tuple(waiting), False)
            waiting.clear()
            launch(() if inner else (statement,), True)
            launches += inner.launches if inner else ()
            lasting += inner.lasting if inner else ()
        launch(tuple(waiting), False)
        return Split(tuple(launches), tuple(lasting))

    def _split_inside(
        self, statement: Statement, repeated: list[Declare], around: tuple[HostLoop, ...]
    ) -> Split | None:
        """A sequential loop's nests can have all gangs if the host repeats their launches."""
        if not isinstance(statement, Loop | While) or self._spans_gangs(statement):
            return None
        if any(isinstance(each, Label) for each in flatten(statement.body)) or not (
            loop := self.on_host(statement)
        ):
            return None
        inner = self._split(loop.round, [*repeated, *loop.index], (*around, loop))
        return inner if inner and any(launch.spans_gangs for launch in inner.launches) else None

    def _unnest(self, body: Body) -> Body:
        """Repeats an unchanging condition around each statement that it guards."""
        statements: list[Statement] = []
        for statement in flatten(body):
            if not (
                isinstance(statement, If)
                and self._holds_nest(statement)
                and self.is_fixed(statement.condition)
            ):
                statements.append(statement)
                continue
            condition, span = statement.condition, statement.span
            for branch, holds in ((statement.then, True), (statement.otherwise, False)):
                for inner in self._unnest(branch):
                    if isinstance(inner, Declare):
                        statements.append(Declare(inner.variable, None, inner.span))
                        if inner.initial is None:
                            continue
                        inner = assign(Name(inner.variable), inner.initial, inner.span)
                    statements.append(
                        If(condition, (inner,) if holds else (), () if holds else (inner,), span)
                    )
        return tuple(statements)

    def _holds_nest(self, statement: If) -> bool:
        branches = flatten(statement.then + statement.otherwise)
        if any(isinstance(inner, Reserve | Label) or declares_variable_array(inner) for inner in branches):
            return False
        return any(
            self._holds_nest(inner) if isinstance(inner, If) else self._spans_gangs(inner)
            for inner in branches
        )

    def _spans_gangs(self, statement: Statement) -> bool:
        if isinstance(statement, If):
            inner = statement.then + statement.otherwise
            return len(inner) == 1 and self.is_fixed(statement.condition) and self._spans_gangs(inner[0])
        return isinstance(statement, Loop) and self.is_parallel(statement)

    def _resists(self, statement: Statement) -> bool:
        if isinstance(statement, Reserve):
            return not self.is_known(statement.count)
        return declares_variable_array(statement)

    def _can_repeat(self, declaration: Declare, written: set[Variable]) -> bool:
        initial = declaration.initial
        return initial is not None and declaration.variable not in written and self.is_fixed(initial)
