"""Loop constructs that never ask which team or thread runs them. They become gang and vector loops."""

from dataclasses import replace
from typing import Any, Protocol

from ...model.directives.words import Leaf, Word
from ...model.ir.statements import Annotation, Body, Declare, Loop
from ..analysis.annotations import root_of
from ..build import flatten
from .clauses import Clauses
from .copies import constructed_copy, with_copies, with_shared_indices
from .iterations import Nest
from .position import Need, Needs, Position, threaded

_PLAIN_LEAVES = {Leaf.DISTRIBUTE, Leaf.PARALLEL, Leaf.FOR, Leaf.SIMD, Leaf.LOOP}


class Lowering(Protocol):
    """What lowers the code inside a loop."""

    needs: Needs

    def lower(self, tree: Any, at: Position) -> Any: ...
    def body(self, body: Body, at: Position) -> Body: ...
    def opened(self, annotation: Annotation, node: Loop) -> tuple[Clauses, Body]: ...
    def settled(self, clauses: Clauses, work: Body) -> Clauses: ...
    def nest(self, clauses: Clauses, work: Body) -> Nest: ...


def plain_loop(constructs: Lowering, clauses: Clauses, work: Body, at: Position) -> Body | None:
    """None if the construct is not one of these."""
    before: Body = ()
    if clauses.leaves == (Leaf.PARALLEL,) and (joined := _with_sole_loop(constructs, clauses, work)):
        before, clauses, work = joined
    if (words := levels_of(constructs, clauses, work, at)) is None:
        return None
    clauses = constructs.settled(clauses, work)
    nest = constructs.nest(clauses, work)
    selected = clauses.of_kind(Word.PRIVATE, Word.REDUCTION)
    inside = at.within_loop(has_lanes=Word.VECTOR not in words)
    inside = replace(inside, in_gang_loop=at.in_gang_loop or at.has_gangs)
    body = nest.body
    if Leaf.PARALLEL in clauses.leaves:
        own = [*(root_of(selection) for _, selection in selected), *(loop.index for loop in nest.loops)]
        body = with_shared_indices(
            body, (*own, *(each.variable for each in before if isinstance(each, Declare)))
        )
    constructed = [constructed_copy(selection) for _, selection in selected if selection.initial]
    selected = [each for each in selected if not each[1].initial]
    loop = nest.with_body(with_copies(constructs.body(body, inside), constructed)).with_bounds(
        lambda bound: constructs.lower(bound, at)
    )
    return (*before, replace(loop, annotation=clauses.for_loop(words, selected, len(nest.loops))))


def levels_of(constructs: Lowering, clauses: Clauses, work: Body, at: Position) -> list[Word] | None:
    if not clauses.directive.takes_loop or not set(clauses.leaves) <= _PLAIN_LEAVES or clauses.is_in_order:
        return None
    if constructs.settled(clauses, work).of_kind(
        Word.FIRSTPRIVATE
    ):  # it lasts from one iteration to the next
        return None
    return _levels(clauses, constructs.needs(work), at)


def _levels(clauses: Clauses, needs: Need, at: Position) -> list[Word] | None:
    leaves, binding = clauses.leaves, clauses.choice(Word.BINDING)
    if leaves == (Leaf.SIMD,):  # its iterations may depend on each other
        return [Word.AUTO, *[Word.VECTOR] * (not at.in_gang_loop)] if at.has_lanes else [Word.SEQ]
    if leaves == (Leaf.LOOP,):
        if binding == "thread":  # each runs all of it
            return None if at.has_gangs else [Word.SEQ]
        if at.has_gangs:
            return []
        if at.in_teams or (at.in_parallel and not at.is_alone) or binding == "teams":
            return None
        if not at.has_lanes:
            return [Word.SEQ] if at.is_alone or binding != "parallel" else None
        return [] if at.in_gang_loop else [Word.VECTOR]
    if Leaf.DISTRIBUTE in leaves and not at.has_gangs:
        return None
    gang = [Word.GANG] * (Leaf.DISTRIBUTE in leaves)
    if Leaf.PARALLEL not in leaves:
        return [*gang, Word.SHARED] if gang else None
    if not at.has_lanes or needs & (Need.THREAD | Need.EXCLUSION | Need.BARRIER) or clauses.counts_threads:
        return None
    return [*gang, Word.VECTOR, *[Word.SHARED] * (Leaf.LOOP not in leaves)]


def _with_sole_loop(constructs: Lowering, clauses: Clauses, work: Body) -> tuple[Body, Clauses, Body] | None:
    """Joins `parallel` to the `for` or `loop` that is all of its body, but for that loop's index."""
    *before, loop = flatten(work) or (None,)
    if not isinstance(loop, Loop) or not (annotation := threaded(loop)):
        return None
    inner, work = constructs.opened(annotation, loop)
    indices = {each.index for each in constructs.nest(inner, work).loops}
    if not all(
        isinstance(each, Declare) and each.variable in indices and not each.initial for each in before
    ):
        return None
    if inner.leaves[0] not in (Leaf.FOR, Leaf.LOOP) or inner.choice(Word.BINDING) not in ("", "parallel"):
        return None
    return tuple(before), constructs.settled(clauses, (loop,)).joined(inner), work
