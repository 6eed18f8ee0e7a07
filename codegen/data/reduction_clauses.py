"""Holds each reduction clause against what its loop does to the variable."""

from collections.abc import Iterator
from typing import TypeGuard

from ...model.directives.words import Construct, Word, reduction_clause
from ...model.ir.expressions import Assign, Constant, Name, Variable
from ...model.ir.statements import Break, Continue, Declare, Evaluate, Goto, If, Loop, Selection
from ...model.ir.traversal import Tree, free_variables, walk
from ...model.ir.types import Logical
from ...model.reports.findings import Code, Finding, Related
from ...model.reports.remedies import Advice, ChangeClause
from ...model.span import Span
from ..analysis.annotations import has_clause, reductions_of, selections_of
from ..analysis.flow import flow_of
from ..analysis.nodes import unconverted
from ..analysis.reductions import is_part_of, is_recurrence, reduction_operator, update_operators
from ..build import flatten
from .facts import RegionFacts
from .scalars import in_order, is_parallel

# On flags, each of these clauses agrees with any of its loop's operators as to what is true.
_AS_TRUTHS = ({"+", "max", "|", "||"}, {"*", "min", "&", "&&"})


def misfit_reductions(facts: RegionFacts) -> Iterator[Finding]:
    for loop in facts.loops:
        may_be_parallel = facts.construct is Construct.KERNELS and not has_clause(loop, Word.SEQ)
        reductions = reductions_of(loop)
        if any(loop is top for top in flatten(facts.region.body)):  # the construct's hold for it too
            listed = [selection.place for _, selection in selections_of(loop.annotation)]
            reductions += [each for each in facts.own_reductions if each[1].place not in listed]
        for operator, selection in (
            reductions if loop.annotation and (may_be_parallel or is_parallel(loop, facts)) else ()
        ):
            place = selection.place
            if isinstance(place, Name) and place.variable in facts.operands:
                yield from _judge(facts, loop, operator, selection, place.variable)
                if operator in ("+", "*") and (inner := _repeated_by_teams(facts, loop, place.variable)):
                    yield _counted_many_times(selection, inner)


def _repeated_by_teams(facts: RegionFacts, teams: Loop, variable: Variable) -> Loop | None:
    """A parallel loop that every team runs whole, in a region that leaves their number to the compiler."""
    is_teams = (
        teams.index.artificial and has_clause(teams, Word.GANG) and facts.site.directive.traits.has_threads
    )
    if not is_teams or facts.site.directive.find(Word.NUM_GANGS) or teams.index in free_variables(teams.body):
        return None
    loops = (node for node in walk(teams.body) if isinstance(node, Loop) and not node.index.artificial)
    return next((loop for loop in loops if loop.annotation and variable in free_variables(loop.body)), None)


def _counted_many_times(selection: Selection, loop: Loop) -> Finding:
    name = selection.reference.text
    return Finding(
        Code.RACE,
        f"every team runs all of this loop, so `{name}` counts it once for each team",
        loop.span,
        name,
        help="share the loop out among the teams with `distribute`",
        related=(Related(selection.reference.span, "the teams' results are combined here"),),
    )


def _judge(
    facts: RegionFacts, loop: Loop, operator: str, selection: Selection, variable: Variable
) -> Iterator[Finding]:
    assert loop.annotation
    name, clause = selection.reference.text, selection.reference.span
    own = [node for node in walk(loop.body) if isinstance(node, Assign) and is_part_of(node.target, variable)]

    def finding(message: str, store: Assign, advice: Advice) -> Finding:
        combined = Related(
            clause, f"each lane has its own `{name}`, and `{operator}` combines them at the end"
        )
        return Finding(Code.RACE, message, _place_of(store, loop), name, related=(combined,)).advising(advice)

    if actual := _actual_operator(facts, loop, variable, own):
        if own and _differ(operator, actual):
            right = ChangeClause(clause, reduction_clause(actual, name, loop.comparison is None))
            message = f"the loop updates `{name}` with `{actual}`, but its clause reduces with `{operator}`"
            yield finding(message, own[0], ("use ", right))
        return
    if not own or not is_parallel(loop, facts) or not facts.is_plain_scalar(variable):
        return
    reads = [a for a in facts.accesses.of(loop.body) if a.location.root is variable and not a.writes]
    if not reads and any(
        isinstance(each, Evaluate) and each.expression is own[0] for each in flatten(loop.body)
    ):
        if not any(map(_is_conditional_jump, walk(loop.body))) and _varies(own[0], facts):
            help = f"combine the new value with `{name}`, or take `{name}` out of the clause"
            yield finding(f"every iteration overwrites `{name}`, which its clause reduces", own[0], help)
        return
    flow, host = flow_of(loop.body, facts.accesses), facts.host(variable)
    # If each iteration has a use for its own total, the clause is only needless.
    feeding = [a for a in facts.accesses.of(tuple(own)) if a.location.root is variable and not a.writes]
    is_for_host = len(feeding) == len(reads) and host.read_later and not host.link_name
    if variable in flow.assigned - flow.exposed and is_for_host:
        help = f"set `{name}` before the loop, or keep each iteration's own total in a private variable"
        yield finding(f"every iteration starts `{name}` afresh, though its clause reduces it", own[0], help)
    elif len(own) == 1 and is_recurrence(own[0]):
        message = (
            f"the loop's update of `{name}` depends on the order of the iterations, so it is no reduction"
        )
        yield finding(message, own[0], ("reduce a plain sum, or ", *in_order(loop)))
    elif variable in flow.surely_exposed and (
        store := _store_of_partial(facts, loop, variable, heeds_tests=operator in ("+", "*"))
    ):
        message = f"the loop uses `{name}` while it holds only a part of the reduction"
        yield finding(message, store, ("for a running total, ", *in_order(loop)))


def _actual_operator(facts: RegionFacts, loop: Loop, variable: Variable, stores: list[Assign]) -> str | None:
    if not facts.is_plain_scalar(variable):
        operators = update_operators(loop.body, variable)
        return operators.pop() if len(operators) == 1 else None
    if isinstance(variable.type, Logical) and not any(store.operator for store in stores):
        values = [unconverted(store.value) for store in stores]
        truths = {bool(value.value) if isinstance(value, Constant) else None for value in values}
        if truths in ({True}, {False}):
            return "||" if truths == {True} else "&&"
    return reduction_operator(loop.body, variable)


def _store_of_partial(
    facts: RegionFacts, loop: Loop, variable: Variable, *, heeds_tests: bool
) -> Assign | None:
    """A store to shared data that depends on the variable. Under `max`, a test of it only saves work."""
    holders = {variable}

    def depends(tree: Tree) -> bool:
        return any(isinstance(node, Name) and node.variable in holders for node in walk(tree))

    def is_shared(node: object) -> TypeGuard[Assign]:
        if not isinstance(node, Assign) or isinstance(node.target, Name):
            return False
        return any(
            place.root in facts.shared_accesses and place.root in facts.operands
            for place in facts.accesses.locate(node.target)
        )

    for node in walk(loop.body):
        match node:
            case Assign(Name(holder), value) | Declare(holder, value) if depends(value):
                holders.add(holder)
            case Assign(Name(holder), _, "") if holder is not variable:
                holders.discard(holder)
            case If(condition, then, otherwise) if heeds_tests and depends(condition):
                if store := next(filter(is_shared, walk((then, otherwise))), None):
                    return store
            case Assign() if is_shared(node) and depends(node):
                return node
    return None


def _differ(clause: str, actual: str) -> bool:
    clause = "+" if clause == "-" else clause
    is_about_truth = not {clause, actual}.isdisjoint(("|", "||", "&", "&&"))
    return clause != actual and not (
        is_about_truth and any({clause, actual} <= alike for alike in _AS_TRUTHS)
    )


def _varies(store: Assign, facts: RegionFacts) -> bool:
    return not store.operator and not facts.invariance(store.value)


def _is_conditional_jump(node: object) -> bool:
    return isinstance(node, Break | Continue | Goto)


def _place_of(store: Assign, loop: Loop) -> Span:
    span: Span = getattr(store.target, "span", loop.span)
    return span if span.line else loop.span
