"""Lowers a program's regions and routines. A routine gets a version for each kind of place that calls it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...model.directives.parsed import Clause
from ...model.directives.words import (
    LOOP_SHAPING_CLAUSES,
    MAPPING_CLAUSES,
    PRIVATIZING_CLAUSES,
    Dialect,
    Leaf,
    Query,
    Word,
)
from ...model.ir.expressions import Call, Constant, Intrinsic, Name
from ...model.ir.operands import HostVariable
from ...model.ir.statements import Annotation, Body, Declare, Directed, Loop, Selection
from ...model.ir.traversal import Tree, walk
from ...model.ir.types import INT, Pointer, Record, is_scalar
from ...model.ir.unit import Routine, Site
from ...model.reports.findings import FindingError, invalid_directive, unsupported
from ..analysis.accesses import Accesses
from ..analysis.annotations import root_of, selections_of
from ..analysis.summaries import RoutineSummaries
from ..build import convert, flatten, temporary
from ..data.facts import default_map
from .clauses import Clauses, Selected, whole, with_selections
from .compare_atomics import with_plain_atomics
from .constructs import Constructs, Context
from .copies import constructed_copy, copies_for, declared_in, with_copies
from .indices import with_last_indices, with_own_counters
from .inlining import Inliner
from .position import NUMBERS, Need, Needs, Position, query_of, threaded

DEVICE_NUMBER = temporary("device_number", INT)  # the runtime passes it to a kernel that uses it
_DEFAULT_TEAMS, _DEFAULT_THREADS, _MOST_THREADS = (Constant(count, INT) for count in (256, 128, 1024))


class ThreadLowering:
    """Changes `routines`, and adds to them."""

    def __init__(self, routines: dict[str, Routine], *, checks: bool) -> None:
        self._routines = routines
        self._written = {name: _prepared_routine(each) for name, each in routines.items()}
        self._needs = Needs(self._written)
        self._inline = Inliner(self._written, self._needs)
        self._summaries = RoutineSummaries(self._written)
        self._constructs = Constructs(Context(self._needs, self._is_changed, self._call, checks))
        self.originals: dict[str, str] = {}  # the link name behind each version
        for name, routine in self._written.items():
            routines[name] = self._lowered(routine, Position()) if self._needs.of_routine(name) else routine

    def _is_changed(self, selection: Selection, tree: Tree) -> bool:
        root = root_of(selection)
        is_pointer = (
            isinstance(selection.place, Name) and isinstance(root.type, Pointer) and not selection.ranges
        )
        return any(
            use.writes and use.location.root is root and (use.location.is_direct or not is_pointer)
            for use in Accesses(tree, self._summaries).of(tree)
        )

    def _lowered(self, routine: Routine, at: Position) -> Routine:
        try:
            body = self._inline(routine.body)
            own = frozenset({*routine.parameters, *declared_in(body)})
            return replace(routine, body=self._constructs.body(body, replace(at, own=own)))
        except FindingError as error:
            return replace(routine, body=(), findings=(error.finding,))

    def _call(self, call: Call, at: Position) -> Call:
        if not self._needs.of_routine(call.link_name) or at == replace(Position(), own=at.own):
            return call
        routine = self._written[call.link_name]
        name = f"{call.link_name}.{'team' if at.has_lanes else 'thread'}"
        if name not in self.originals:
            self.originals[name] = call.link_name
            numbers = {each: temporary(each, INT) for each in NUMBERS}
            given: dict[str, Any] = {each: Name(variable) for each, variable in numbers.items()}
            if at.has_lanes or Need.BARRIER in self._needs.of_routine(call.link_name):
                del given["thread"], given["threads"]
            inside = Position(**given, has_lanes=at.has_lanes, has_barriers=False)
            is_ours = routine.directive is None or routine.directive.dialect is Dialect.OPENMP
            self._routines[name] = replace(
                self._lowered(routine, inside),
                link_name=name,
                parameters=(*routine.parameters, *numbers.values()),
                directive=None if is_ours else routine.directive,
                needs_directive=routine.needs_directive and routine.directive is None,
            )
        passed = (convert(getattr(at, each), INT) for each in NUMBERS)
        return replace(call, link_name=name, arguments=(*call.arguments, *passed))

    def site(self, site: Site) -> Site:
        """With a region of the kind that OpenACC's `parallel` has. Raises `FindingError`."""
        if site.region is None or not site.directive.traits.has_threads:
            if site.region and self._needs(site.region.body):
                return replace(
                    site,
                    region=replace(site.region, body=self._constructs.body(site.region.body, Position())),
                )
            return site
        body, annotation = self._inline(_prepared(site.region.body)), site.region.annotation
        self._check_pointers(site, body)
        directive, everything = site.directive, Clauses.of(annotation, body)
        mapped = {each.base for c in directive.clauses if c.word in MAPPING_CLAUSES for each in c.references}
        words = (Word.FIRSTPRIVATE,) if directive.leaves else (Word.PRIVATE, Word.FIRSTPRIVATE)
        selected = [each for each in everything.of_kind(*words) if each[1].reference.base not in mapped]
        # A lambda is mapped, so that the pointers that it has captured are translated.
        selected = [each for each in (*selected, *_by_default(site, body)) if not _is_closure(each[1])]
        if directive.leaves and not directive.takes_loop:
            body = (Directed(annotation, body, directive.span),)
        copied = (
            root_of(selection)
            for node in walk(body)
            if isinstance(node, Annotation)
            for clause, selection in selections_of(node)
            if clause.word in (Word.PRIVATE, Word.FIRSTPRIVATE)
        )
        asks_position = bool(self._needs(body) & (Need.TEAM | Need.THREAD | Need.EXCLUSION))
        region = replace(site.region, privatized=frozenset(copied), asks_position=asks_position)
        body, reductions = self._region(site, body)
        body = with_copies(body, (constructed_copy(each) for _, each in selected if each.initial))
        selected = [each for each in selected if not each[1].initial]
        kept = (c for c in directive.clauses if c.word not in PRIVATIZING_CLAUSES | LOOP_SHAPING_CLAUSES)
        plain = replace(directive, clauses=tuple(kept), combined=False, leaves=())
        annotation = with_selections(Annotation(plain), (*selected, *reductions))
        return replace(
            site,
            directive=annotation.directive,
            region=replace(region, annotation=annotation, body=body),
        )

    def _check_pointers(self, site: Site, body: Body) -> None:
        """A C pointer without a section is only looked up, so no new value of it could go back."""
        assert site.region
        returned = {
            each.text: each.span
            for clause in site.directive.clauses
            if clause.word in (Word.COPY, Word.COPYOUT)
            for each in clause.references
        }
        for capture in site.region.captures:
            variable, host = capture.variable, site.operands[capture.operand]
            is_pointer = (
                isinstance(variable.type, Pointer) and isinstance(host, HostVariable) and host.read_later
            )
            span = returned.get(variable.name)
            if is_pointer and span and self._is_changed(whole(variable, span), body):
                help = "copy back a `uintptr_t`, or an index, instead"
                raise unsupported(f"copying back a new value of the pointer `{variable.name}`", span, help)

    def _region(self, site: Site, body: Body) -> tuple[Body, list[Selected]]:
        span, is_limited = site.directive.span, site.directive.find(Word.VECTOR_LENGTH) is not None
        limit = Intrinsic("lane_count", (), INT) if is_limited else _MOST_THREADS
        at = Position(
            limit=limit, wanted=limit if is_limited else _DEFAULT_THREADS, device=Name(DEVICE_NUMBER)
        )
        at = replace(at, has_lanes=True, own=frozenset(declared_in(body)))
        start: Body = ()
        if any(query_of(node) is Query.SET_THREADS for node in walk(body)):
            wanted = temporary("wanted", INT)
            start, at = (Declare(wanted, at.wanted, span),), replace(at, wanted=Name(wanted))
        statements = flatten(body)
        position = next((index for index, each in enumerate(statements) if _is_teams(each)), None)
        if position is None:
            return (*start, *self._constructs.body(body, at)), []
        before, teams, after = statements[:position], statements[position], statements[position + 1 :]
        assert isinstance(teams, Loop | Directed) and teams.annotation
        clauses, work = self._constructs.opened(teams.annotation, teams)
        gangs = replace(at, has_gangs=True)
        if site.directive.leaves == () and not all(map(_is_bookkeeping, (*before, *after))):
            return self._constructs.leaves(clauses, work, gangs), []  # which says what is wrong
        clauses = self._constructs.settled(clauses, work)
        lowered, reductions = self._teams(site, clauses, work, gangs)
        return (
            *start,
            *self._constructs.body(before, at),
            *lowered,
            *self._constructs.body(after, at),
        ), reductions

    def _teams(self, site: Site, clauses: Clauses, work: Body, at: Position) -> tuple[Body, list[Selected]]:
        constructs, count = self._constructs, site.directive.find(Word.NUM_GANGS)
        if count and count.values[0].text == "1":
            teams: Any = Constant(1, INT)
        elif self._are_gangs(clauses, work):
            if clauses.inner.leaves:
                return constructs.leaves(clauses.inner, work, at), clauses.of_kind(Word.REDUCTION)
            return with_copies(constructs.body(work, at), copies_for(clauses)), clauses.of_kind(
                Word.REDUCTION
            )
        else:
            teams = Intrinsic("gang_count", (), INT) if count else _DEFAULT_TEAMS
        return constructs.teams(clauses, work, at, teams), []

    def _are_gangs(self, clauses: Clauses, work: Body) -> bool:
        """Whether all that the teams do is to share out loops, which then need no number of them."""
        constructs = self._constructs
        if Need.TEAM in self._needs(work) or clauses.of_kind(Word.FIRSTPRIVATE):
            return False
        if clauses.inner.leaves:
            return constructs.is_plain(clauses.inner, work)
        if not all(is_scalar(selection.place.type) for _, selection in clauses.of_kind(Word.PRIVATE)):
            return False
        return all(
            _is_bookkeeping(each)
            or (
                isinstance(each, Loop)
                and each.annotation
                and constructs.is_plain(*constructs.opened(each.annotation, each))
            )
            for each in flatten(work)
        )


def _by_default(site: Site, body: Body) -> Iterator[Selected]:
    """The variables that `defaultmap` makes firstprivate. Raises `FindingError` for `none`."""
    assert site.region
    directive, span = site.directive, site.directive.span
    named = {each.root for clause in directive.clauses for each in clause.references}
    inner = (
        each for node in walk(body) if isinstance(node, Annotation) for each in node.directive.privatized()
    )
    indices = {node.index for node in walk(body) if isinstance(node, Loop)}
    excused = {each.root for each in inner}
    for capture in site.region.captures:
        variable, host = capture.variable, site.operands[capture.operand]
        if not isinstance(host, HostVariable) or host.name in named or host.declared or variable in indices:
            continue
        behaviour = default_map(directive, variable, host)
        if behaviour == "firstprivate":
            yield Clause(Word.FIRSTPRIVATE, span), whole(variable, span)
        elif behaviour == "none" and not host.is_constant and host.name not in excused:
            message = f"`{host.name}` is in no clause, although `defaultmap(none)` applies"
            raise invalid_directive(
                message, span, f"add `map({host.name})` or `firstprivate({host.name})`", host.name
            )


def _is_closure(selection: Selection) -> bool:
    return isinstance(selection.place.type, Record) and selection.place.type.is_closure


def _is_teams(statement: object) -> bool:
    annotation = threaded(statement)
    return annotation is not None and annotation.directive.leaves[0] is Leaf.TEAMS


def _is_bookkeeping(statement: object) -> bool:
    """What a front end puts around a loop."""
    return isinstance(statement, Declare) and (statement.variable.artificial or statement.initial is None)


def _prepared(body: Body) -> Body:
    return with_last_indices(with_own_counters(with_plain_atomics(body)))


def _prepared_routine(routine: Routine) -> Routine:
    body = _prepared(routine.body)
    return routine if body is routine.body else replace(routine, body=body)
