"""Lowers the constructs of one region or routine, a leaf at a time from the outermost."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ...model.directives.words import Leaf, Query, Word
from ...model.frozen import frozen
from ...model.ir.expressions import Assign, Call, Compound, Conditional, Expression, Intrinsic, Name
from ...model.ir.statements import Annotation, Block, Body, Declare, Directed, Evaluate, If, Loop, Selection
from ...model.ir.traversal import Tree, map_children
from ...model.ir.types import BOOL, INT, VOID
from ...model.reports.findings import invalid_directive, unsupported
from ..analysis.annotations import root_of
from ..build import arithmetic, convert, flatten, integer_value, number, temporary, test
from .clauses import Clauses, Selected
from .copies import copies_for, declared_in, reduced_by_one, settled, with_copies, with_shared_indices
from .iterations import Nest, Stretch
from .phases import Divergent, Phases, barrier, synchronizes, without_last_barriers
from .plain_loops import levels_of, plain_loop
from .position import ONE, ZERO, Need, Needs, Position, query_of, threaded

_COPIED = (Word.PRIVATE, Word.FIRSTPRIVATE)


@frozen
class Context:
    """What lowering knows of the program."""

    needs: Needs
    is_changed: Callable[[Selection, Tree], bool]
    call: Callable[[Call, Position], Call]  # the version of a routine for a position
    checks: bool


class Constructs:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.needs = context.needs

    def lower(self, tree: Any, at: Position) -> Any:
        return map_children((tree,), lambda node: self._visit(node, at))[0]

    def body(self, body: Body, at: Position) -> Body:
        return map_children(body, lambda node: self._visit(node, at))

    def _visit(self, node: Any, at: Position) -> Any:
        if annotation := threaded(node):
            clauses, work = self.opened(annotation, node)
            return Block(self.leaves(clauses, work, at), node.span)
        if isinstance(node, Loop) and node.annotation:  # OpenACC's, in a routine that both dialects call
            at = at.within_loop(has_lanes=False)
        node = map_children(node, lambda child: self._visit(child, at))
        if isinstance(node, Call):
            return self._context.call(node, at)
        if (query := query_of(node)) is Query.SET_THREADS:
            is_heeded = isinstance(at.wanted, Name) and at.has_lanes
            value = Assign(at.wanted, node.arguments[0]) if is_heeded else node.arguments[0]
            return Compound((Evaluate(value, node.span),), convert(ZERO, VOID))
        return convert(at.answer(query), node.type) if query else node

    def opened(self, annotation: Annotation, node: Loop | Directed) -> tuple[Clauses, Body]:
        """The clauses, and what they govern. A loop is without its annotation, and keeps its last values."""
        if isinstance(node, Directed):
            return Clauses.of_block(annotation, node), node.body
        clauses = Clauses.of(annotation, node)
        nest = Nest.of(replace(node, annotation=None), clauses)
        indices = [Name(loop.index) for loop in nest.loops]
        kept = (
            each for each in clauses.selected if each[0].word not in _COPIED or each[1].place not in indices
        )
        clauses = replace(clauses, selected=tuple(kept))
        if clauses.is_in_order:
            last = {selection.place for _, selection in clauses.of_kind(Word.LASTPRIVATE)}
            kept = (
                each for each in clauses.selected if each[0].word not in _COPIED or each[1].place not in last
            )
            return replace(clauses, selected=tuple(kept)), nest.loops[:1]
        return clauses.without(Word.LASTPRIVATE), nest.with_last_values(clauses).loops[:1]

    def settled(self, clauses: Clauses, work: Body, implied: Any = ()) -> Clauses:
        return settled(clauses, work, self._context.is_changed, implied)

    def leaves(self, clauses: Clauses, work: Body, at: Position, stretch: Stretch | None = None) -> Body:
        """`stretch` is the part of the loop's iterations that outer leaves have left to these."""
        if not clauses.leaves:
            return (
                self.body(work, at)
                if not clauses.directive.takes_loop
                else self._run(clauses, work, at, stretch)
            )
        if stretch is None and (plain := plain_loop(self, clauses, work, at)) is not None:
            return plain
        match clauses.leaves[0]:
            case Leaf.TEAMS if at.has_gangs or at.in_gang_loop:
                message = "`teams` must be the only statement of its `target` construct"
                raise invalid_directive(message, clauses.span, "move the other statements into `teams`")
            case Leaf.PARALLEL:
                return self._parallel(clauses, work, at, stretch)
            case Leaf.DISTRIBUTE:
                return self._distribute(clauses, work, at)
            case Leaf.LOOP if clauses.choice(Word.BINDING) == "thread":
                pass
            case Leaf.LOOP if at.in_teams or clauses.choice(Word.BINDING) == "teams":
                return self._distribute(clauses, work, at)
            case Leaf.LOOP if at.in_parallel or clauses.choice(Word.BINDING) == "parallel":
                return self._worksharing(clauses, work, at, stretch)
            case Leaf.FOR | Leaf.SECTIONS | Leaf.SINGLE | Leaf.SCOPE:
                return self._worksharing(clauses, work, at, stretch)
            case Leaf.MASKED:
                chosen = self.lower(clauses.value(Word.FILTER) or ZERO, at)
                body = self.leaves(clauses.inner, work, at.within_loop(), stretch)
                return (If(test("==", at.thread, convert(chosen, INT)), body, (), clauses.span),)
            case Leaf.BARRIER:
                return self._barrier(clauses, at)
            case Leaf.FLUSH:
                return (Evaluate(Intrinsic("fence", (), VOID), clauses.span),)
            case Leaf.SECTION:
                raise invalid_directive("`section` must stand straight inside `sections`", clauses.span)
            case Leaf.TASK | Leaf.TASKLOOP:
                clauses = self.settled(clauses, work, at.own - self._indices(clauses, work))
        return self._by_itself(
            clauses, work, lambda body: self.leaves(self._bare(clauses).inner, body, at, stretch)
        )

    def is_plain(self, clauses: Clauses, work: Body) -> bool:
        """For a loop straight inside `teams`: whether it becomes a gang loop."""
        at = Position(has_gangs=True, has_lanes=True)
        is_shared_out = clauses.leaves[0] in (Leaf.DISTRIBUTE, Leaf.LOOP)
        return is_shared_out and levels_of(self, clauses, work, at) is not None

    def _indices(self, clauses: Clauses, work: Body) -> set[Any]:
        return (
            {loop.index for loop in self.nest(clauses, work).loops} if clauses.directive.takes_loop else set()
        )

    def nest(self, clauses: Clauses, work: Body) -> Nest:
        loop = work[-1]
        assert isinstance(loop, Loop)
        return Nest.of(loop, clauses)

    def _bare(self, clauses: Clauses) -> Clauses:
        return clauses.without(*_COPIED, Word.REDUCTION)

    def _by_itself(self, clauses: Clauses, work: Body, lower: Callable[[Body], Body]) -> Body:
        """Gives one team or thread the copies that the clauses ask for."""
        reductions = clauses.of_kind(Word.REDUCTION)
        return reduced_by_one(self._with_copies(clauses, work, lower), reductions)

    def _with_copies(self, clauses: Clauses, work: Body, lower: Callable[[Body], Body]) -> Body:
        return with_copies(lower(work), copies_for(self.settled(clauses, work)))

    def _run(self, clauses: Clauses, work: Body, at: Position, stretch: Stretch | None) -> Body:
        nest = self.nest(clauses, work)
        stretch = stretch or Stretch(number(0), nest.total)
        loop = nest.run_in_order(clauses) if clauses.is_in_order else nest.run(stretch)
        return self.body(loop, at.within_loop())

    def teams(self, clauses: Clauses, work: Body, at: Position, count: Expression) -> Body:
        """Each is an iteration of a gang loop."""
        team, span = temporary("team", INT), clauses.span
        clauses = self.settled(clauses, work)
        inside = replace(at, team=Name(team), teams=count, has_gangs=False, in_gang_loop=True, in_teams=True)
        # A later leaf makes its own copies, and reduces into the team's.
        later = clauses.inner if Leaf.PARALLEL in clauses.leaves else self._bare(clauses).inner
        own = self._bare(clauses) if Leaf.PARALLEL in clauses.leaves else clauses
        body = self._with_copies(own, work, lambda body: self.leaves(later, body, inside))
        annotation = clauses.for_loop([Word.GANG, Word.SHARED], clauses.of_kind(Word.REDUCTION))
        return (Declare(team, None, span), Loop(team, ZERO, count, ONE, body, span, "<", annotation))

    def _distribute(self, clauses: Clauses, work: Body, at: Position) -> Body:
        is_last = Leaf.PARALLEL not in clauses.leaves
        later, inside = (self._bare(clauses) if is_last else clauses).inner, replace(at, in_teams=False)

        def share(body: Body) -> Body:
            everything = Stretch(number(0), self.lower(self.nest(clauses, body).total, at))
            if clauses.is_in_order:
                return (
                    If(
                        test("==", at.team, ZERO),
                        self.leaves(later, body, inside, everything),
                        (),
                        clauses.span,
                    ),
                )
            chunk = self.lower(clauses.value(Word.DIST_SCHEDULE), at)
            return everything.share(
                at.team, at.teams, chunk, lambda part: self.leaves(later, body, inside, part), clauses.span
            )

        return self._with_copies(clauses, work, share) if is_last else share(work)

    def _parallel(self, clauses: Clauses, work: Body, at: Position, stretch: Stretch | None) -> Body:
        clauses, needs = self.settled(clauses, work), self.needs(work)
        copied = {root_of(selection) for _, selection in clauses.selected}
        inside = replace(
            at.within_loop(has_lanes=False), in_parallel=True, own=frozenset(copied | declared_in(work))
        )

        def for_one(at: Position, work: Body) -> Body:
            later = self._bare(clauses).inner.as_last_of_region()
            return self._with_copies(clauses, work, lambda body: self.leaves(later, body, at, stretch))

        if at.has_lanes and Need.BARRIER not in needs and not clauses.is_in_order:
            thread, threads = temporary("thread", INT), temporary("threads", INT)
            shared = with_shared_indices(work, copied | self._indices(clauses, work))
            body = without_last_barriers(
                for_one(replace(inside, thread=Name(thread), threads=Name(threads)), shared)
            )
            try:
                team = self._threads(clauses, body, thread, Name(threads), in_turn=Need.EXCLUSION in needs)
                return (Declare(threads, self._thread_count(clauses, at), clauses.span), *team)
            except Divergent:
                pass  # an implementation may give a region fewer threads than it asks for
        relies_on_count = needs & (Need.NUMBER | Need.COUNT) == Need.NUMBER and not clauses.is_in_order
        if at.has_lanes and relies_on_count and integer_value(self._thread_count(clauses, at)) != 1:
            what = "a barrier in this place, in a `parallel` that relies on its number of threads,"
            help = "put each barrier straight in the block, its loops or its `if`s, with no jump past it"
            raise unsupported(what, clauses.span, help)
        alone = replace(inside, thread=ZERO, threads=ONE)
        return reduced_by_one(for_one(alone, work), clauses.of_kind(Word.REDUCTION))

    def _thread_count(self, clauses: Clauses, at: Position) -> Expression:
        asked = self.lower(clauses.value(Word.NUM_THREADS), at) or at.wanted
        count = convert(arithmetic("max", arithmetic("min", asked, at.limit), 1), INT)
        condition = self.lower(clauses.value(Word.PARALLEL_IF), at)
        return Conditional(convert(condition, BOOL), count, ONE, INT) if condition else count

    def _threads(self, clauses: Clauses, body: Body, thread: Any, threads: Name, *, in_turn: bool) -> Body:
        span = clauses.span

        def for_all(phase: Body, reductions: list[Selected]) -> Body:
            if in_turn:
                phase, annotation = reduced_by_one(phase, reductions), clauses.for_loop([Word.SEQ])
            else:
                annotation = clauses.for_loop([Word.VECTOR, Word.SHARED], reductions)
            return (Loop(thread, ZERO, threads, ONE, phase, span, "<", annotation),)

        reductions = clauses.of_kind(Word.REDUCTION)
        if not synchronizes(body):
            return (Declare(thread, None, span), *for_all(body, reductions))
        last = Directed(clauses.for_loop([], reductions), (), span)
        body = reduced_by_one(body, reductions, lambda finishing: (replace(last, body=finishing),))
        return (
            Declare(thread, None, span),
            *Phases(thread, threads, for_all, checks=self._context.checks).of(body),
        )

    def _barrier(self, clauses: Clauses, at: Position) -> Body:
        return () if at.is_alone or not at.has_barriers else (barrier(clauses.span),)

    def _worksharing(self, clauses: Clauses, work: Body, at: Position, stretch: Stretch | None) -> Body:
        span, inside = clauses.span, at.within_loop()
        is_last = clauses.ends_region or clauses.has(Word.NOWAIT)
        share = {Leaf.SECTIONS: self._sections, Leaf.SINGLE: self._single}.get(clauses.leaves[0])
        if share:
            body = self._with_copies(clauses, work, lambda body: share(clauses, body, inside))
        elif clauses.leaves[0] is Leaf.SCOPE:
            body = self._with_copies(clauses, work, lambda body: self.body(body, at))
        else:
            body = self._with_copies(
                clauses, work, lambda body: self._iterations(clauses, body, inside, stretch)
            )
        # What is a thread's own already needs no other copy.
        reductions = [each for each in clauses.of_kind(Word.REDUCTION) if root_of(each[1]) not in at.own]
        if at.is_alone:
            return reduced_by_one(body, reductions)
        if reductions and synchronizes(body):
            raise unsupported("a barrier within a construct that has a reduction", span)
        if reductions:
            return (Directed(clauses.for_loop([], reductions), body, span),)
        return body if is_last else (*body, *self._barrier(clauses, at))

    def _iterations(self, clauses: Clauses, work: Body, at: Position, stretch: Stretch | None) -> Body:
        later, span = self._bare(clauses).inner, clauses.span
        stretch = stretch or Stretch(number(0), self.lower(self.nest(clauses, work).total, at))
        if clauses.is_in_order:
            return (If(test("==", at.thread, ZERO), self.leaves(later, work, at, stretch), (), span),)
        chunk = self.lower(clauses.value(Word.SCHEDULE), at)
        if chunk is None and clauses.choice(Word.SCHEDULE) != "static":  # neighbours take neighbours
            turns = Stretch(arithmetic("+", stretch.first, at.thread), stretch.end, at.threads)
            return self.leaves(later, work, at, turns)
        return stretch.share(
            at.thread, at.threads, chunk, lambda part: self.leaves(later, work, at, part), span
        )

    def _sections(self, clauses: Clauses, work: Body, at: Position) -> Body:
        sections: list[Body] = [()]
        for statement in flatten(work):
            annotation = threaded(statement)
            if annotation and annotation.directive.leaves == (Leaf.SECTION,):
                sections += [()] * bool(sections[-1])
            else:
                sections[-1] += (statement,)
        threads = ONE if clauses.of_kind(Word.LASTPRIVATE) else at.threads
        return tuple(
            If(
                test("==", convert(arithmetic("%", position, threads), INT), at.thread),
                self.body(body, at),
                (),
                clauses.span,
            )
            for position, body in enumerate(sections)
        )

    def _single(self, clauses: Clauses, work: Body, at: Position) -> Body:
        if clauses.of_kind(Word.COPYPRIVATE) and not at.is_alone:
            raise unsupported("`copyprivate` in device code", clauses.span, "share the variable instead")
        return (If(test("==", at.thread, ZERO), self.body(work, at), (), clauses.span),)
