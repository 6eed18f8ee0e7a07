"""Values that a piece of code does not change."""

from collections import Counter, defaultdict
from functools import cached_property

from ...model.ir.expressions import Assign, Call, Compound, Expression, Intrinsic, Name, Variable
from ...model.ir.statements import Declare, Evaluate, Loop, ParallelLoop, Reserve, While
from ...model.ir.traversal import Tree, statements_in, walk
from ...model.ir.types import Field, Pointer, size_of
from ..build import convert, spelt_out
from .accesses import Accesses
from .flow import flow_of
from .locations import Index, Location, Step
from .polynomials import Algebra


def may_overlap(first: Location, second: Location) -> bool:
    """Compares paths from one variable, whatever their subscripts."""
    if first.root is not second.root:
        return False
    for one, other in zip(first.steps, second.steps, strict=False):
        if not (isinstance(one, Index) and isinstance(other, Index)) and one != other:
            return _share_bytes(one, other)
    shorter, longer = sorted((first, second), key=lambda location: len(location.steps))
    return shorter.deep or Location(first.root, longer.steps[len(shorter.steps) :]).is_direct


def _share_bytes(one: Step, other: Step) -> bool:
    """Members of a union do, as do adjacent bit-fields and a base class with its members."""
    if not (isinstance(one, Field) and isinstance(other, Field)):
        return True
    return one.offset < other.offset + size_of(other.type) and other.offset < one.offset + size_of(one.type)


class Invariance:
    """Tells whether an expression has one value wherever the scope evaluates it."""

    def __init__(self, scope: Tree, accesses: Accesses) -> None:
        self._accesses = accesses
        self._scope = scope
        self._writes: dict[Variable, Counter[Location]] = defaultdict(Counter)
        for access in accesses.of(scope):
            if access.writes:
                self._writes[access.location.root][access.location.without_subscripts()] += 1
        self._varying: set[Variable] = set()
        self._loops: dict[int, tuple[Counter[Variable], frozenset[Variable]]] = {}
        self.settled: dict[
            Variable, Expression
        ] = {}  # declared in the scope, with a value that never changes
        for node in walk(scope):
            match node:
                case Declare(variable, initial) if (
                    initial and not self._is_written(variable) and self(initial)
                ):
                    self.settled[variable] = initial
                case Declare(variable) | Reserve(variable):
                    self._varying.add(variable)
                case ParallelLoop(axes):
                    self._varying.update(axis.index for axis in axes)

    def __call__(self, expression: Expression) -> bool:
        if any(map(_may_have_effects, walk(expression))):
            return False
        return not any(self._changes(access.location) for access in self._accesses.of(expression))

    def leaves_alone(self, expression: Expression) -> bool:
        """The same, for an expression that may call a routine which only reads."""
        accesses = self._accesses.of(expression)
        changes = any(access.writes or self._changes(access.location) for access in accesses)
        return not changes and not self._accesses.is_ordered(expression)

    def outside(self, expression: Expression) -> Expression:
        """An invariant value, in terms of what exists before the scope starts."""
        return spelt_out(expression, self.settled)

    def _is_written(self, variable: Variable) -> bool:
        return any(location.is_direct for location in self._writes.get(variable, ()))

    def _changes(self, location: Location) -> bool:
        writes = self._writes.get(location.root, ())
        return location.root in self._varying or any(may_overlap(location, write) for write in writes)

    def algebra(self, exposed: frozenset[Variable]) -> Algebra:
        """It sees through variables that get a value in one place only, unless they are `exposed` before."""
        found: dict[Variable, Expression] = {}
        counts = Counter(
            {root: sum(n for w, n in writes.items() if w.is_direct) for root, writes in self._writes.items()}
        )
        for node in walk(self._scope):
            match node:
                case Declare(variable, initial) if initial is not None:
                    counts[variable] += 1
                    if counts[variable] == 1:
                        found[variable] = convert(initial, variable.type)
                case Evaluate(Assign(Name(variable), value, "")) if counts[variable] == 1:
                    if variable not in exposed and (self(value) or self._is_set_afresh(variable)):
                        found[variable] = convert(value, variable.type)
        # A definition in terms of itself would send `Algebra.read` round for ever.
        usable: dict[Variable, Expression] = {}
        for variable, value in found.items():
            names = {node.variable for node in walk(value) if isinstance(node, Name)}
            if all(name in usable or name not in found for name in names):
                usable[variable] = value
        return Algebra(self, usable)

    def _is_set_afresh(self, variable: Variable) -> bool:
        """Whether every use sees the value from its own round of the loops around the assignment."""
        loop = self._homes.get(variable)
        if loop is None:
            return True
        if id(loop) not in self._loops:
            self._loops[id(loop)] = _mentions(loop.body), flow_of(loop.body, self._accesses).exposed
        inside, exposed = self._loops[id(loop)]
        return inside[variable] == self._all_mentions[variable] and variable not in exposed

    @cached_property
    def _homes(self) -> dict[Variable, Loop | While]:
        """The innermost loop around a variable's assignment."""
        return {
            statement.expression.target.variable: loop
            for loop in walk(self._scope)
            if isinstance(loop, Loop | While)
            for statement in statements_in(loop.body)
            if isinstance(statement, Evaluate) and isinstance(statement.expression, Assign)
            if isinstance(statement.expression.target, Name)
        }

    @cached_property
    def _all_mentions(self) -> Counter[Variable]:
        return _mentions(self._scope)


def _mentions(tree: Tree) -> Counter[Variable]:
    return Counter(node.variable for node in walk(tree) if isinstance(node, Name))


def _may_have_effects(node: object) -> bool:
    if isinstance(node, Intrinsic):
        return isinstance(node.type, Pointer) or not node.arguments
    return isinstance(node, Assign | Call | Compound)
