"""Scalars whose values do not go where the program expects: into a region, through it, or out of it."""

from collections.abc import Iterator
from itertools import takewhile

from ...model.directives.words import Construct, Dialect, Word
from ...model.ir.expressions import AddressOf, Assign, Name, Variable
from ...model.ir.statements import Body, Declare, Evaluate, If, Loop, Selection, While
from ...model.ir.traversal import free_variables, walk
from ...model.ir.types import Complex, Integer, Logical, Real
from ...model.plans.manifest import LostWrite
from ...model.reports.findings import Code, Finding, Related
from ...model.reports.remedies import AddClause, Remedy
from ..analysis.accesses import Access, Guard, direct_root
from ..analysis.annotations import has_clause, privates_of, reductions_of, root_of
from ..analysis.flow import flow_of
from ..analysis.reductions import reduction_operator
from ..build import flatten
from .facts import RegionFacts

_KEEPING_DEVICE_VALUE = (Word.PRESENT, Word.CREATE, Word.COPYOUT, Word.NO_CREATE, Word.DEVICEPTR)


def is_parallel(loop: Loop, facts: RegionFacts) -> bool:
    """Whether the program says so, as opposed to leaving it to us."""
    if loop.annotation is None or has_clause(loop, Word.SEQ) or has_clause(loop, Word.AUTO):
        return False
    is_asserted = facts.construct is Construct.KERNELS and has_clause(loop, Word.INDEPENDENT)
    return is_asserted or facts.construct is Construct.PARALLEL


def in_order(loop: Loop) -> tuple[str | Remedy, ...]:
    """The advice to give up its parallelism."""
    assert loop.annotation
    directive = loop.annotation.directive
    if directive.dialect is Dialect.OPENACC:
        return "run the loop in order with ", AddClause(directive.span, "seq")
    return (directive.traits.in_order.format("the loop"),)


def values_needed(facts: RegionFacts, *, whatever_the_data: bool = False) -> set[Variable]:
    """The scalars whose host values the region reads, whichever way the program's switches stand."""

    def is_sure(access: Access) -> bool:
        conditions = (part.condition for part in access.context if isinstance(part, Guard))
        return not any(
            whatever_the_data or (condition and facts.invariance(condition)) for condition in conditions
        )

    # A Cray pointer may set any variable whose address has been taken.
    body = facts.region.body if facts.accesses.loses_track(facts.region.body) else ()
    addressed = {direct_root(node.operand) for node in walk(body) if isinstance(node, AddressOf)}
    return {
        variable
        for variable in flow_of(facts.region.body, facts.accesses).surely_exposed & facts.operands.keys()
        if facts.is_plain_scalar(variable)
        and variable not in addressed
        and any(not access.writes and is_sure(access) for access in facts.shared_accesses.get(variable, ()))
    }


def _is_scratch(facts: RegionFacts, variable: Variable) -> bool:
    """Each iteration of a loop starts it afresh, so the total means nothing whatever it starts from."""
    loops = (node for node in walk(facts.region.body) if isinstance(node, Loop))
    steps = (each.expression for loop in loops for each in flatten(loop.body) if isinstance(each, Evaluate))
    return any(
        isinstance(each, Assign)
        and each.target == Name(variable)
        and not each.operator
        and variable not in free_variables(each.value)
        for each in steps
    )


def unset_scalars(facts: RegionFacts) -> Iterator[Finding]:
    candidates = [
        variable
        for variable in facts.operands
        if facts.host(variable).is_unset and facts.clause(variable) not in _KEEPING_DEVICE_VALUE
    ]
    needed = values_needed(facts, whatever_the_data=True) if candidates else set()
    reduced = {root_of(selection): (operator, selection) for operator, selection in facts.own_reductions}
    for variable in candidates:
        name, span = facts.host(variable).name, facts.site.directive.span
        if variable in reduced and facts.host(variable).read_later and not _is_scratch(facts, variable):
            operator, selection = reduced[variable]
            yield Finding(
                Code.UNINITIALIZED_READ,
                f"the reduction starts from the host's `{name}`, which has not been given a value",
                selection.reference.span,
                name,
                help=f"assign `{name}` before line {span.line}: `{operator}` combines it with the results",
                notes=("an assignment inside the region sets only a private copy",)
                * (variable not in needed),
            )
        elif variable in needed and variable not in reduced:
            read = next(access for access in facts.shared_accesses[variable] if not access.writes)
            yield Finding(
                Code.UNINITIALIZED_READ,
                f"the kernel reads `{name}`, which the host has not given a value yet",
                read.span if read.span.line else span,
                name,
                help=f"assign `{name}` before line {span.line}",
                related=(Related(span, "this construct takes it from the host"),),
            )


def carried_scalars(facts: RegionFacts, private: list[Variable], gang_loops: list[Loop]) -> Iterator[Finding]:
    """An iteration reads what the one before it left, but each gang starts from the host's value.

    A variable that only conditions read may be a gang's note of what it has set up already.
    """
    for loop in (loop for loop in gang_loops if is_parallel(loop, facts)):
        own = {root_of(each) for each in (*privates_of(loop), *(pair[1] for pair in reductions_of(loop)))}
        exposed = flow_of(loop.body, facts.accesses).surely_exposed
        for variable in (each for each in private if each in exposed and each not in own):
            if not facts.is_plain_scalar(variable) or variable not in facts.exposed:
                continue
            if reduction_operator(loop.body, variable) or not _feeds_data(loop, variable, facts):
                continue
            uses = [a for a in facts.shared_accesses.get(variable, ()) if any(p is loop for p in a.context)]
            reads, writes = ([a for a in uses if a.writes == wanted] for wanted in (False, True))
            if reads and writes and not any(use.atomic for use in writes):
                yield _carried(facts.host(variable).name, loop, reads[0], writes[-1])


def possible_carries(facts: RegionFacts, unmapped: list[Variable]) -> Iterator[tuple[Loop, str, Finding]]:
    """Scalars that only some iterations may set, so that a run must show whether the others read them.

    A loop may keep a value for as long as a test of its own state finds it good.
    """
    shared = set() if facts.construct is Construct.KERNELS else facts.operands.keys() - unmapped
    asked_for = {root_of(each) for clause, each in facts.all_selections if clause.word is Word.FIRSTPRIVATE}
    for loop in (loop for loop in facts.loops if is_parallel(loop, facts)):
        accesses, flow = facts.accesses.of(loop.body), flow_of(loop.body, facts.accesses)
        written = (access.location.root for access in accesses if access.writes and access.location.is_direct)
        state = dict.fromkeys(each for each in written if each in flow.exposed)
        own = {root_of(each) for each in (*privates_of(loop), *(pair[1] for pair in reductions_of(loop)))}
        for variable in (each for each in state if each not in flow.surely_exposed | own | asked_for):
            if variable.artificial or not isinstance(variable.type, Integer | Logical | Real | Complex):
                continue
            if variable in shared or not _is_plain(variable, loop.body):
                continue
            uses = [a for a in accesses if a.location.root is variable and a.location.is_direct]
            reads, writes = ([a for a in uses if a.writes == wanted] for wanted in (False, True))
            guards = (p.condition for write in writes for p in write.context if isinstance(p, Guard))
            tested = {each for guard in guards if guard for each in free_variables(guard)}
            if reads and tested.isdisjoint(state) and not reduction_operator(loop.body, variable):
                yield loop, variable.name, _left_over(variable.name, loop, reads[0], writes[0])


def _is_plain(variable: Variable, body: Body) -> bool:
    """Whether only assignments change it, and nothing else has its name."""
    for node in walk(body):
        match node:
            case AddressOf(place) | Selection(place=place) if direct_root(place) is variable:
                return False
            case Loop(other) | Declare(other) if other.name == variable.name:
                return False
    return True


def _left_over(name: str, loop: Loop, read: Access, write: Access) -> Finding:
    assert loop.annotation
    return Finding(
        Code.RACE,
        f"an iteration that has not set `{name}` reads it, and may not get what an earlier one left",
        read.span if read.span.line else loop.span,
        name,
        related=(
            Related(write.span, "only some iterations write it here"),
            Related(loop.annotation.directive.span, "the iterations of this loop run in parallel"),
        ),
    ).advising((f"give `{name}` a value in every iteration, or ", *in_order(loop)))


def _carried(name: str, loop: Loop, read: Access, write: Access) -> Finding:
    assert loop.annotation
    directive = loop.annotation.directive.span
    return Finding(
        Code.RACE,
        f"an iteration reads `{name}` as an earlier one left it, but each gang has a copy of its own",
        read.span if read.span.line else loop.span,
        name,
        related=(
            Related(write.span, "it is written here"),
            Related(directive, "the iterations of this loop are shared among the gangs"),
        ),
    ).advising((f"work `{name}` out afresh in each iteration, or ", *in_order(loop)))


def _feeds_data(loop: Loop, variable: Variable, facts: RegionFacts) -> bool:
    conditions = tuple(node.condition for node in walk(loop.body) if isinstance(node, If))
    stores = tuple(
        node for node in walk(loop.body) if isinstance(node, Assign) and node.target == Name(variable)
    )
    everywhere, idle = (
        sum(not a.writes and a.location.root is variable for a in facts.accesses.of(tree))
        for tree in (loop.body, (*conditions, *stores))
    )
    uses = (access for access in facts.accesses.of(loop.body) if access.location.root is variable)
    tests = {access.span for access in facts.accesses.of(conditions)}
    earlier = takewhile(lambda access: not access.writes, uses)
    is_running = any(_keeps_extreme(node, variable) for node in walk(loop.body))
    return everywhere > idle and (is_running or any(access.span not in tests for access in earlier))


def _keeps_extreme(node: object, variable: Variable) -> bool:
    """As `if (x > most) most = x` does."""
    return isinstance(node, If) and reduction_operator((node,), variable) in ("max", "min")


def lost_writes(facts: RegionFacts, unmapped: list[Variable]) -> Iterator[LostWrite]:
    """`unmapped` are the variables of which the region has only private copies."""
    indices = {loop.index for loop in facts.loops}
    clauses = {root_of(selection): (clause.word, selection) for clause, selection in facts.all_selections}
    for variable in unmapped:
        if not facts.is_plain_scalar(variable) or variable in indices or not facts.is_read_later(variable):
            continue
        word, selection = clauses.get(variable, (None, None))
        is_listed = word is Word.PRIVATE and variable not in facts.shared_accesses
        is_asked_for = word is Word.FIRSTPRIVATE
        body = facts.loops[0].body if is_asked_for and facts.site.directive.combined else facts.region.body
        operator = reduction_operator(body, variable) or ""
        if (is_asked_for and not operator) or (facts.construct is Construct.KERNELS and not is_listed):
            continue
        own = [a for a in facts.all_accesses if a.location.root is variable]
        accesses = own if is_listed or is_asked_for else facts.shared_accesses.get(variable, [])
        writes = [access for access in accesses if access.writes]
        is_scratch = is_listed or not _is_only_produced(facts, variable, accesses)
        is_sure = any(not any(isinstance(part, Guard) for part in write.context) for write in writes)
        if writes and (not is_scratch or (is_sure and facts.host(variable).read_later)):
            loops = (part for write in writes for part in write.context if isinstance(part, Loop))
            yield LostWrite(
                facts.operands[variable],
                writes[-1].span,
                not is_sure and not operator and not any(write.in_callee for write in writes),
                is_scratch,
                facts.host(variable).is_unset,
                selection.reference.span if selection and (is_listed or is_asked_for) else None,
                operator,
                any(is_parallel(loop, facts) for loop in loops),
            )


def _is_only_produced(facts: RegionFacts, variable: Variable, accesses: list[Access]) -> bool:
    """Whether the region itself has no use for the new value."""
    reads = [access for access in accesses if not access.writes]
    body = facts.region.body
    if not reads or all(access.atomic for access in accesses):
        return True
    last = accesses[-1]
    if (
        last.writes
        and not any(isinstance(part, Loop | While) for part in last.context)
        and not last.in_callee
    ):
        return True
    stored = {access.location.root for access in facts.all_accesses if access.writes}
    if all(
        _is_private_scalar(facts, root) if root in facts.operands else not root.link_name for root in stored
    ):
        return True
    updates = [n for n in walk(body) if isinstance(n, Evaluate) and isinstance(n.expression, Assign)]
    own = [n for n in updates if isinstance(n.expression, Assign) and n.expression.target == Name(variable)]
    feeding = sum(not a.writes and a.location.root is variable for a in facts.accesses.of(tuple(own)))
    return feeding == len(reads) or reduction_operator(body, variable) is not None


def _is_private_scalar(facts: RegionFacts, variable: Variable) -> bool:
    is_reduced = any(c.word is Word.REDUCTION and root_of(s) is variable for c, s in facts.all_selections)
    is_shared = (
        is_reduced or variable in facts.mapped_scalars or reduction_operator(facts.region.body, variable)
    )
    return facts.is_plain_scalar(variable) and not is_shared
