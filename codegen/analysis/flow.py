"""Which variables a piece of code needs a value for, and which it is sure to give one."""

from collections.abc import Callable

from ...model.frozen import frozen
from ...model.ir.expressions import Assign, Binary, Conditional, Expression, Name, Variable
from ...model.ir.statements import (
    Break,
    Case,
    Continue,
    Declare,
    Goto,
    If,
    Label,
    Loop,
    ParallelLoop,
    Reserve,
    Return,
    Stop,
    Switch,
    While,
)
from ...model.ir.traversal import Tree, children, walk
from .accesses import Accesses

Assigned = frozenset[Variable] | None  # None where control cannot arrive


@frozen
class Flow:
    exposed: frozenset[Variable]  # some path reads the value that the code was entered with
    surely_exposed: frozenset[Variable]  # read before any statement that could write it
    assigned: frozenset[Variable]  # on every path through


def flow_of(tree: Tree, accesses: Accesses, runs: Callable[[Loop], bool] = lambda _: False) -> Flow:
    """`runs` names loops taken to run at least once. A loose `Continue` counts as a path through."""
    tracer = _Tracer(accesses, runs)
    assigned = _meet(tracer.trace(tree, frozenset()), tracer.continued)
    return Flow(frozenset(tracer.exposed), frozenset(tracer.surely_exposed), assigned or frozenset())


def _meet(first: Assigned, second: Assigned) -> Assigned:
    if first is None or second is None:
        return second if first is None else first
    return first & second


def _plus(assigned: Assigned, variable: Variable) -> Assigned:
    return None if assigned is None else assigned | {variable}


class _Tracer:
    def __init__(self, accesses: Accesses, runs: Callable[[Loop], bool]) -> None:
        self._accesses = accesses
        self._runs = runs
        self.exposed: set[Variable] = set()
        self.surely_exposed: set[Variable] = set()
        self.continued: Assigned = None
        self._broken: Assigned = None
        self._switched: Assigned = None
        self._jumps: dict[str, Assigned] = {}
        self._ever_written: set[Variable] = set()

    def trace(self, tree: Tree, assigned: Assigned) -> Assigned:
        match tree:
            case If(condition, then, otherwise) | Conditional(condition, then, otherwise):
                assigned = self.trace(condition, assigned)
                return _meet(self.trace(then, assigned), self.trace(otherwise, assigned))
            case Binary("&&" | "||", left, right):
                assigned = self.trace(left, assigned)
                self.trace(right, assigned)
                return assigned
            case Loop(index, start, stop, step, body):
                assigned = self._write(index, self.trace((start, stop, step), assigned))
                after = _meet(*self._repeat(body, assigned))
                return after if self._runs(tree) else assigned
            case While(condition, body, _, step, tests_first):
                assigned = self.trace(condition, assigned) if tests_first else assigned
                repeating, leaving = self._repeat(body, assigned)
                repeating = self.trace((step, condition), repeating)
                return assigned if tests_first else _meet(repeating, leaving)
            case ParallelLoop():
                self._touch(tree, assigned)
                return assigned
            case Switch():
                return self._switch(tree, assigned)
            case Declare(variable, initial) | Reserve(variable, initial):
                return self._write(variable, self.trace(initial, assigned))
            case Assign(Name(variable), value, ""):
                return self._write(variable, self.trace(value, assigned))
            case Break() | Continue() | Goto() | Label() | Case() | Return() | Stop():
                return self._jump(tree, assigned)
        if isinstance(tree, Expression):
            return self._expression(tree, assigned)
        for child in children(tree):
            assigned = self.trace(child, assigned)
        return assigned

    def _expression(self, tree: Tree, assigned: Assigned) -> Assigned:
        nested = any(node is not tree and isinstance(node, Assign | Declare | Loop) for node in walk(tree))
        if not nested:
            return self._touch(tree, assigned)
        # An assignment inside an expression may provide for what follows it.
        for child in (tree.value, tree.target) if isinstance(tree, Assign) else children(tree):
            assigned = self.trace(child, assigned)
        self._ever_written |= self._accesses.written(tree)
        return assigned

    def _touch(self, tree: Tree, assigned: Assigned) -> Assigned:
        for access in self._accesses.of(tree):
            root = access.location.root
            if not access.location.is_direct:
                continue
            if not access.writes:
                self._read(root, assigned)
            elif access.context or access.location.steps or access.location.deep:
                self._ever_written.add(root)
            else:
                assigned = self._write(root, assigned)
        return assigned

    def _read(self, variable: Variable, assigned: Assigned) -> None:
        if assigned is not None and variable not in assigned:
            self.exposed.add(variable)
            if variable not in self._ever_written:
                self.surely_exposed.add(variable)

    def _write(self, variable: Variable, assigned: Assigned) -> Assigned:
        self._ever_written.add(variable)
        return _plus(assigned, variable)

    def _repeat(self, body: Tree, assigned: Assigned) -> tuple[Assigned, Assigned]:
        """What is assigned when the loop goes round, and when a `Break` leaves it."""
        outer = self.continued, self._broken
        self.continued = self._broken = None
        result = _meet(self.trace(body, assigned), self.continued), self._broken
        self.continued, self._broken = outer
        return result

    def _switch(self, switch: Switch, assigned: Assigned) -> Assigned:
        outer = self._switched, self._broken
        self._switched, self._broken = self.trace(switch.value, assigned), None
        after = _meet(self.trace(switch.body, None), self._broken)
        if not any(isinstance(node, Case) and node.value is None for node in switch.body):
            after = _meet(after, self._switched)
        self._switched, self._broken = outer
        return after

    def _jump(self, statement: Tree, assigned: Assigned) -> Assigned:
        match statement:
            case Label(name):
                arriving = _meet(assigned, self._jumps.get(name))
                return frozenset() if arriving is None else arriving
            case Case():
                return _meet(assigned, self._switched)
            case Break():
                self._broken = _meet(self._broken, assigned)
            case Continue():
                self.continued = _meet(self.continued, assigned)
            case Goto(label):
                self._jumps[label] = _meet(self._jumps.get(label), assigned)
            case Return(value) | Stop(value):
                self.trace(value, assigned)
        return None
