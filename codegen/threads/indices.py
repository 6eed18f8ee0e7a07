"""The last values of loops' indices."""

from dataclasses import replace
from typing import Any

from ...model.directives.parsed import Clause
from ...model.directives.words import Leaf, Word
from ...model.ir.expressions import Binary, Name, Variable
from ...model.ir.statements import Annotation, Body, Declare, Loop
from ...model.ir.traversal import children, transform, walk
from ...model.ir.types import Integer
from ..analysis.annotations import root_of, selections_of
from ..build import assign, convert, fresh
from .clauses import whole, with_selections
from .copies import renamed

_KEEPING = ((Leaf.LOOP,), (Leaf.SIMD,))


def with_own_counters(body: Body) -> Body:
    """A `lastprivate` index becomes a plain variable, which each iteration sets to its next value."""

    def split(node: Any) -> Any:
        if not _lists_own_index(node):
            return node
        counter, span = fresh(node.index), node.span
        following = Binary("+", Name(counter), convert(node.step, counter.type), counter.type)
        inside = (
            assign(Name(node.index), following, span),
            *renamed(node.body, {node.index: counter}),
        )
        return Declare(counter, None, span), replace(node, index=counter, body=inside)

    return transform(body, split) if any(map(_lists_own_index, walk(body))) else body


def _lists_own_index(node: object) -> bool:
    if not isinstance(node, Loop) or not node.annotation or not isinstance(node.index.type, Integer):
        return False
    directive = node.annotation.directive
    listed = [
        clause.word for clause, each in selections_of(node.annotation) if each.place == Name(node.index)
    ]
    is_shared_out = Leaf.PARALLEL in directive.leaves or Leaf.DISTRIBUTE in directive.leaves
    return listed == [Word.LASTPRIVATE] and is_shared_out and not directive.find(Word.COLLAPSE)


def with_last_indices(body: Body) -> Body:
    """That of a `loop` or a `simd` is lastprivate unasked. That is said where something may look at it."""
    if not any(_keeps_index(node) for node in walk(body)):
        return body
    used = _used_outside_their_loops(body)

    def mark(node: Any) -> Any:
        if not _keeps_index(node) or node.index not in used:
            return node
        selected = list(selections_of(node.annotation))
        if any(root_of(selection) is node.index for _, selection in selected):
            return node
        annotation, span = node.annotation, node.span
        others = tuple(clause for clause in annotation.directive.clauses if not clause.references)
        bare = replace(annotation, directive=replace(annotation.directive, clauses=others))
        last = Clause(Word.LASTPRIVATE, span), whole(node.index, span)
        return replace(node, annotation=with_selections(bare, (*selected, last)))

    return transform(body, mark)


def _keeps_index(node: object) -> bool:
    annotation = node.annotation if isinstance(node, Loop) else None
    return annotation is not None and annotation.directive.leaves in _KEEPING


def _used_outside_their_loops(body: Body) -> set[Variable]:
    used: set[Variable] = set()
    pending: list[tuple[Any, tuple[Variable, ...]]] = [(node, ()) for node in body]
    while pending:
        node, counted = pending.pop()
        if isinstance(node, Name) and node.variable not in counted:
            used.add(node.variable)
        elif not isinstance(node, Annotation):
            inside = (*counted, node.index) if isinstance(node, Loop) else counted
            pending += ((child, inside) for child in children(node))
    return used
