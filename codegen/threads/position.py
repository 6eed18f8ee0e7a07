"""Which team and thread run a statement, and what a piece of code needs to know of that."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from enum import Flag, auto

from ...model.directives.words import Leaf, Query, Word
from ...model.frozen import frozen
from ...model.ir.expressions import Call, Constant, Expression, Intrinsic, Variable
from ...model.ir.statements import Annotation, Directed, Loop
from ...model.ir.traversal import Tree, children
from ...model.ir.types import INT
from ...model.ir.unit import Routine
from ..build import convert, integer_value, test
from .clauses import Clauses

ZERO, ONE = Constant(0, INT), Constant(1, INT)
# A routine that needs to know is passed these.
NUMBERS = ("team", "teams", "thread", "threads", "limit", "wanted", "device")
_WORKSHARING = {Leaf.FOR, Leaf.SECTIONS, Leaf.SINGLE, Leaf.SCOPE, Leaf.BARRIER}


@frozen
class Position:
    team: Expression = ZERO
    teams: Expression = ONE
    thread: Expression = ZERO
    threads: Expression = ONE
    limit: Expression = ONE  # on a team's threads
    wanted: Expression = ONE  # how many a parallel region gets unless it says
    device: Expression = ZERO
    has_gangs: bool = False  # a loop here may be shared out among the gangs
    in_gang_loop: bool = False
    has_lanes: bool = False  # no loop around it has taken them
    has_barriers: bool = True  # not in a routine, whose caller has one thread if it needs them
    in_parallel: bool = False  # straight inside a parallel region, to which a `loop` would bind
    in_teams: bool = False  # likewise
    own: frozenset[Variable] = frozenset()  # to the thread

    @property
    def is_alone(self) -> bool:
        return integer_value(self.threads) == 1

    def within_loop(self, *, has_lanes: bool = True) -> "Position":
        return replace(
            self, has_gangs=False, has_lanes=self.has_lanes and has_lanes, in_parallel=False, in_teams=False
        )

    def answer(self, query: Query) -> Expression:
        if query is Query.IN_PARALLEL:
            return convert(test(">", self.threads, ONE), INT)
        value: Expression = getattr(self, query.name.lower())
        return convert(value, INT)


class Need(Flag):
    NOTHING = 0
    TEAM = auto()  # its number
    THREAD = auto()
    NUMBER = auto()  # the program itself asks for its thread's
    COUNT = auto()  # and for how many there are
    EXCLUSION = auto()  # one thread at a time
    BARRIER = auto()  # within a routine, where the caller's threads cannot wait for each other
    LOWERING = auto()


_OF_QUERY = {
    **dict.fromkeys(Query, Need.LOWERING),
    **dict.fromkeys((Query.TEAM, Query.TEAMS), Need.LOWERING | Need.TEAM),
    Query.THREAD: Need.LOWERING | Need.THREAD | Need.NUMBER,
    Query.THREADS: Need.LOWERING | Need.THREAD | Need.COUNT,
    Query.IN_PARALLEL: Need.LOWERING | Need.THREAD,
}


def query_of(node: object) -> Query | None:
    return Query(node.name) if isinstance(node, Intrinsic) and node.name in _OF_QUERY else None


def threaded(node: object) -> Annotation | None:
    """The annotation of a construct that this pass lowers."""
    annotation = node.annotation if isinstance(node, Loop | Directed) else None
    return annotation if annotation and annotation.directive.leaves else None


class Needs:
    """Of code, with all that it calls."""

    def __init__(self, routines: Mapping[str, Routine]) -> None:
        self._of_routine = dict.fromkeys(routines, Need.NOTHING)
        parts = {name: set(_parts(routine.body, in_routine=True)) for name, routine in routines.items()}
        while changed := {
            name: need for name in parts if (need := self._total(parts[name])) != self._of_routine[name]
        }:
            self._of_routine |= changed

    def __call__(self, tree: Tree) -> Need:
        return self._total(set(_parts(tree, in_routine=False)))

    def of_routine(self, link_name: str) -> Need:
        return self._of_routine.get(link_name, Need.NOTHING)

    def _total(self, parts: set[Need | str]) -> Need:
        total = Need.NOTHING
        for part in parts:
            total |= self.of_routine(part) if isinstance(part, str) else part
        return total


def _parts(tree: Tree, *, in_routine: bool) -> Iterator[Need | str]:
    """The code's own needs, and the routines that it calls."""
    pending = [(node, in_routine) for node in children((tree,))]
    while pending:
        node, is_orphaned = pending.pop()
        if isinstance(node, Call):
            yield node.link_name
        elif query := query_of(node):
            yield _OF_QUERY[query]
        elif annotation := threaded(node):
            clauses = Clauses.of(annotation, node)
            is_orphaned = is_orphaned and Leaf.PARALLEL not in clauses.leaves
            yield _of_construct(clauses, in_routine=in_routine, is_orphaned=is_orphaned)
        pending += ((child, is_orphaned) for child in children(node))


def _of_construct(clauses: Clauses, *, in_routine: bool, is_orphaned: bool) -> Need:
    leaves, binding, need = set(clauses.leaves), clauses.choice(Word.BINDING), Need.LOWERING
    if in_routine and (Leaf.DISTRIBUTE in leaves or binding == "teams"):
        need |= Need.TEAM
    if is_orphaned and (leaves & _WORKSHARING or binding == "parallel"):
        need |= Need.BARRIER
    if Leaf.CRITICAL in leaves or clauses.has(Word.IN_REDUCTION):
        need |= Need.EXCLUSION
    return need | Need.THREAD if Leaf.MASKED in leaves else need
