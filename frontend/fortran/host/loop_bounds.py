"""The bounds of a construct's outer loops may call host functions: NVHPC works them out on the host."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ....model.directives.words import Construct, Word
from ....model.frozen import frozen
from ..names.scopes import Scope
from ..nvhpc.edits import edited
from ..reading.action_parser import action_of
from ..reading.actions import Counting
from ..reading.constructs import Arm, Directed, Nest, Node, is_loop, statements_in
from ..reading.excerpts import Excerpt
from ..reading.statements import Statement
from ..reading.syntax import Syntax, references_in


@frozen
class HostBounds:
    """A construct in which new variables stand for such bounds."""

    node: Directed
    values: dict[str, Excerpt]
    heads: dict[Statement, Statement]  # the new DO statement for each of the user's


def with_host_bounds(scope: Scope, node: Directed, needs_host: Callable[[Scope, Syntax], bool]) -> HostBounds:
    values: dict[str, Excerpt] = {}
    heads: dict[Statement, Statement] = {}
    for head, earlier in _outer_loops(node):
        control, edits = action_of(head), []
        for bound in control.bounds if isinstance(control, Counting) else ():
            references = list(references_in(bound))
            may_call = any(part.lists for reference in references for part in reference.parts)
            if may_call and earlier.isdisjoint(each.root for each in references) and needs_host(scope, bound):
                name = f"acc_emulate_bound_{head.first}_{len(values)}"
                values[name] = bound.source
                edits.append((bound.source, name))
        if edits:
            heads[head] = edited(head, edits)
    return HostBounds(_with_heads(node, heads) if heads else node, values, heads)


def _outer_loops(node: Directed) -> Iterator[tuple[Statement, set[str]]]:
    """Each with the names that the construct may have assigned before it."""
    assigned: set[str] = set()
    for top in node.body:
        is_joined = node.directive.construct is Construct.KERNELS or bool(node.directive.find(Word.COLLAPSE))
        inner: Node | None = top
        while inner:
            if isinstance(inner, Directed) and inner.directive.construct is Construct.LOOP:
                is_joined, inner = is_joined or bool(inner.directive.find(Word.COLLAPSE)), inner.body[0]
            if not isinstance(inner, Nest) or not is_loop(inner):
                break
            yield inner.head, set(assigned)
            assigned |= _assigned([inner.head])
            inner = inner.body[0] if is_joined and len(inner.body) == 1 else None
        assigned |= _assigned(list(statements_in([top])))


def _assigned(statements: Sequence[Statement]) -> set[str]:
    """Errs on the side of too many: all that stands before an `=`, or in a CALL."""
    parts = (
        each.written.text if "call" in each.text else each.written.text.rpartition("=")[0]
        for each in statements
    )
    return {name for part in parts for name in Excerpt.of_text(part, statements[0].span).statement.names()}


def _with_heads(node: Directed, heads: dict[Statement, Statement]) -> Directed:
    def changed(each: Node) -> Node:
        if isinstance(each, Nest):
            arms = (Arm(heads.get(arm.head, arm.head), tuple(map(changed, arm.body))) for arm in each.arms)
            return replace(each, arms=tuple(arms))
        return _with_heads(each, heads) if isinstance(each, Directed) else each

    return replace(node, body=tuple(map(changed, node.body)))
