"""Which local variables host code may read after each compute construct."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, reduce
from itertools import count
from operator import or_

from ....model.directives.words import Word
from ....model.frozen import frozen
from ..names.linkage import is_saved_by_flag, is_static
from ..names.scopes import Scope, Symbol
from ..reading.action_parser import action_of, jump_labels, jump_of
from ..reading.actions import HostOnly, innermost
from ..reading.constructs import Directed, Nest, Node, statements_in
from ..reading.excerpts import Excerpt
from ..reading.statements import NAME, SPECIFICATIONS, Kind, Statement, names_in, names_outside_brackets
from ..reading.syntax import ImpliedDo, nodes_in, references_in
from ..reading.units import Role

Names = int  # a set, with a bit for each name, since a long procedure needs one for every statement

_MAY_BE_INDEX = re.compile(rf",({NAME})=(?![=>])[^=]*?,(?![^=(]*=)")


@frozen
class _Effect:
    """Of some statements: the names that they may read before assigning, and those they always assign."""

    reads: Names = 0
    assigns: Names = 0

    def then(self, later: "_Effect") -> "_Effect":
        return _Effect(self.reads | later.reads & ~self.assigns, self.assigns | later.assigns)


class Liveness:
    """Errs towards a variable being read: any mention is a read, but assignment to the whole of it."""

    def __init__(self, scope: Scope, body: Sequence[Node]) -> None:
        self.scope = scope
        self._body = body
        self._bits: dict[str, int] = defaultdict(count().__next__)
        self._effects: dict[Node, _Effect] = {}
        self._after: dict[Directed, Names] = {}
        self._anywhere = self._reads_anywhere(body)
        self._always = self._set_of(name for each in _run_at_any_time(scope) for name in each.names())
        self._visit(body, 0)

    def is_read_after(self, region: Directed, symbol: Symbol) -> bool:
        is_own = symbol.scope.owner is self.scope and not symbol.selector and not symbol.address
        if (
            not is_own
            or symbol.common is not None
            or symbol.has("result", "target", "pointer", "equivalence")
        ):
            return True
        if symbol.has("dummy") and not symbol.has("value"):
            return True
        is_kept = is_static(symbol) or is_saved_by_flag(symbol)
        outlives_call = is_kept and self.scope.header.role is not Role.PROGRAM
        live = self._always | (self._anywhere if outlives_call else self._after[region])
        return bool(live & self._set_of([symbol.name]))

    def is_unset_at(self, region: Directed, symbol: Symbol) -> bool:
        """Whether a local or a result has no first value, and no way to the region passes a mention of it."""
        return not symbol.shape and self._is_untouched_at(region, symbol)

    def is_fresh_at(self, directive: Directed, array: Symbol) -> bool:
        """The same for an array, where the directive runs only once."""
        return bool(array.shape) and directive in self._unrepeated and self._is_untouched_at(directive, array)

    @cached_property
    def _unrepeated(self) -> set[Directed]:
        def visit(nodes: Sequence[Node]) -> Iterator[Directed]:
            for node in nodes:
                if isinstance(node, Directed):
                    yield node
                    yield from () if node.directive.is_compute else visit(node.body)
                elif isinstance(node, Nest) and node.head.kind is not Kind.DO:
                    yield from visit([each for arm in node.arms for each in arm.body])

        return set(visit(self._body))

    def _is_untouched_at(self, region: Directed, symbol: Symbol) -> bool:
        scope = self.scope
        attributes = set(symbol.attributes) - {"result", "dimension"}
        has_history = attributes or symbol.common is not None or symbol.initial
        if symbol.scope is not scope or has_history:
            return False
        if symbol.selector or scope.declared.saves_all or scope.declared.unread:
            return False
        if is_saved_by_flag(symbol) or scope.dialect.initial_values or self._has_jumps:
            return False
        return not (self._always | self._before[region]) & self._set_of([symbol.name])

    @cached_property
    def _has_jumps(self) -> bool:
        return any(jump_labels(each) or each.text.startswith("entry") for each in statements_in(self._body))

    @cached_property
    def _before(self) -> dict[Directed, Names]:
        """The names that may have been mentioned when each directive starts, but for their declarations."""
        before: dict[Directed, Names] = {}

        def mentions(nodes: Sequence[Node]) -> Names:
            return self._set_of(name for each in statements_in(nodes) for name in _mentioned_in(each))

        def visit(nodes: Sequence[Node], seen: Names, repeated: Names) -> None:
            """`repeated` are those in the loops around, which count where a first iteration may not come."""
            for node in nodes:
                if isinstance(node, Directed):
                    before[node] = seen
                    if not node.directive.is_compute:
                        visit(node.body, seen | mentions([node.head]), repeated)
                elif isinstance(node, Nest):
                    heads = mentions([each.head for each in node.arms])
                    for arm in node.arms:
                        visit(
                            arm.body,
                            seen | repeated | heads,
                            mentions([node]) if node.head.kind is Kind.DO else 0,
                        )
                seen |= mentions([node])
                if repeated and any("cycle" in each.text for each in statements_in([node])):
                    seen |= repeated

        visit(
            self._body,
            self._set_of(
                name
                for each in self.scope.statements
                if each.kind in (*SPECIFICATIONS, Kind.INERT)
                for name in _mentioned_in(each)
            ),
            0,
        )
        return before

    def is_target_used_after(self, region: Directed, pointer: Symbol) -> bool:
        if (
            pointer.scope.owner is not self.scope
            or pointer.has("dummy", "result")
            or pointer.common is not None
        ):
            return True
        internals = self._set_of(unit.name for unit in self.scope.unit.contained)
        may_run = self._anywhere & internals or self.scope.declared.generics or not internals
        return bool(((self._always if may_run else 0) | self._after[region]) & self._set_of([pointer.name]))

    def is_read_on_entry(self, body: Sequence[Node], symbol: Symbol) -> bool:
        return bool((self._always | self._of_sequence(body).reads) & self._set_of([symbol.name]))

    def _set_of(self, names: Iterable[str]) -> Names:
        return reduce(or_, (1 << self._bits[name] for name in names), 0)

    def _visit(self, nodes: Sequence[Node], live: Names) -> None:
        for node in reversed(nodes):
            if isinstance(node, Directed) and node.directive.is_compute:
                self._after[node] = live
            elif isinstance(node, Directed):
                self._visit(node.body, live | self._of_clauses(node).reads)
            elif isinstance(node, Nest):
                repeated = self._of_sequence(node.body).reads if node.head.kind is Kind.DO else 0
                for arm in node.arms:
                    self._visit(arm.body, live | repeated | self._of_head(node.head).reads)
            live = self._effect(node).then(_Effect(live)).reads

    def _effect(self, node: Node) -> _Effect:
        if node not in self._effects:
            if isinstance(node, Statement):
                effect = _Effect(self._anywhere) if _jumps(node) else self._of_statement(node)
            elif isinstance(node, Directed):
                effect = self._of_clauses(node).then(self._of_sequence(_on_host(node)))
            else:
                arms = (self._of_head(arm.head).then(self._of_sequence(arm.body)).reads for arm in node.arms)
                effect = _Effect(reduce(or_, arms), self._of_head(node.head).assigns)
            self._effects[node] = effect
        return self._effects[node]

    def _of_sequence(self, nodes: Sequence[Node]) -> _Effect:
        return reduce(_Effect.then, map(self._effect, nodes), _Effect())

    def _of_statement(self, statement: Statement) -> _Effect:
        if statement.kind in (Kind.DECLARATION, Kind.ATTRIBUTE):  # in a BLOCK, bounds may be variables
            return _Effect(self._set_of(statement.names() - names_outside_brackets(statement)))
        if statement.kind in SPECIFICATIONS or statement.kind is Kind.INERT:
            return _Effect()
        if (
            statement.text.startswith("nullify(")
            and "%" not in statement.text
            and statement.kind is Kind.ACTION
        ):
            return _Effect(0, self._set_of(statement.names()))
        is_assignment = statement.kind in (Kind.ASSIGNMENT, Kind.POINTER_ASSIGNMENT)
        if is_assignment and (effect := self._of_assignment(Excerpt.of(statement))):
            return effect
        return _Effect(self._set_of(statement.names() - _mere_indices(statement)))

    def _of_head(self, head: Statement) -> _Effect:
        counting = self._of_assignment(Excerpt.of(head).after(r"do\d*,?")) if head.kind is Kind.DO else None
        return counting or _Effect(self._set_of(head.names()))

    def _of_assignment(self, text: Excerpt) -> _Effect | None:
        """None unless it is to a whole variable."""
        target, rest = text.take(f"{NAME}=")
        symbol = self.scope.find(target[:-1], Symbol) if target else None
        if symbol and symbol.has("pointer") and not rest.starts(">"):
            return None
        return _Effect(self._set_of(names_in(rest.text)), self._set_of([target[:-1]])) if target else None

    def _of_clauses(self, node: Directed) -> _Effect:
        texts = [operand.text for operand in node.directive.host_operands()]
        for clause in node.directive.clauses:
            if clause.word in (Word.FIRSTPRIVATE, Word.REDUCTION, Word.LINEAR):
                texts += [reference.text for reference in clause.references]
        return _Effect(self._set_of(names_in(" ".join(texts))))

    def _reads_anywhere(self, nodes: Sequence[Node]) -> Names:
        """What may be read after a jump, whatever its target."""
        reads = 0
        for node in nodes:
            if isinstance(node, Statement):
                reads |= self._of_statement(node).reads
            elif isinstance(node, Directed):
                reads |= self._of_clauses(node).reads | self._reads_anywhere(_on_host(node))
            else:
                for arm in node.arms:
                    reads |= self._of_head(arm.head).then(_Effect(self._reads_anywhere(arm.body))).reads
        return reads


def _mentioned_in(statement: Statement) -> Iterable[str]:
    if statement.kind is Kind.DIRECTIVE:
        return names_in(statement.written.text.lower())
    is_binding = statement.text.startswith(("data", "equivalence", "namelist", "pointer("))
    return statement.names() if is_binding or statement.kind not in SPECIFICATIONS else ()


def _mere_indices(statement: Statement) -> set[str]:
    """The names that it uses only to count an implied DO."""
    indices = set(_MAY_BE_INDEX.findall(statement.text))
    if not indices or isinstance(innermost(action := action_of(statement)), HostOnly):  # such as READ
        return indices
    loops = [each for each in nodes_in(action) if isinstance(each, ImpliedDo)]
    own = {
        each
        for loop in loops
        for each in references_in((loop.items, loop.index))
        if each.root == loop.index.root
    }
    return indices - {each.root for each in references_in(action) if each not in own}


def _on_host(node: Directed) -> Sequence[Node]:
    return () if node.directive.is_compute else node.body


def _jumps(statement: Statement) -> bool:
    jump = jump_of(statement)
    return bool(jump_labels(statement)) or (jump is not None and jump.keyword in ("exit", "cycle"))


def _run_at_any_time(scope: Scope) -> list[Statement]:
    """Internal procedures, statement functions and namelists use variables that their users do not name."""
    return [
        *(statement for unit in scope.unit.contained for statement in unit.statements),
        *(function.value.source.statement for function in scope.statement_functions.values()),
        *(statement for statement in scope.statements if statement.text.startswith("namelist")),
    ]
