"""Instruments the statements of one kernel or routine."""

from collections import Counter
from dataclasses import replace
from functools import cached_property
from typing import Any

from ...model.directives.words import Level
from ...model.ir.expressions import (
    AddressOf,
    Assign,
    Binary,
    Call,
    Compound,
    Expression,
    Intrinsic,
    Name,
    Variable,
)
from ...model.ir.statements import (
    Atomic,
    Block,
    Body,
    Break,
    Case,
    Continue,
    Declare,
    Evaluate,
    Goto,
    If,
    Label,
    Loop,
    ParallelLoop,
    Reduction,
    Reserve,
    Return,
    Statement,
    Switch,
    While,
)
from ...model.ir.traversal import Tree, map_children, statements_in, transform, walk
from ...model.ir.types import BOOL, LONG, Descriptor, Integer, Pointer, Real
from ...model.native.kernel_checks import LoopKind, Traits
from ...model.span import Span
from ..analysis.accesses import direct_root
from ..analysis.atomic_forms import atomic_form
from ..analysis.jumps import leaving_jumps
from ..build import all_of, arithmetic, assign, count_up, number, temporary, test
from ..kernel import HAND_OVER
from ..operators import target_element
from .callees import is_shown_call
from .definitions import Definition, Known, NotLinear, after_branches
from .limits import bytes_in
from .paths import Path
from .places import Places
from .points import check, check_statement
from .routes import Standing
from .subject import Subject
from .sweeps import Nest, Sweeper


class Instrumenter:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._sweeper = Sweeper(subject.accesses)
        self._places = Places(subject, self._sweeper, self.body)
        self._entered: list[int] = []  # the points of the shadowed variables that are in scope
        self._kept_by_break = self._kept_by_continue = 0
        self._gotos: dict[str, int] = {}  # how many of those are in scope around each label
        self._bare_loops: dict[int, If] = {}  # by identity, those that choose between two versions of a loop
        self._known_at_end: Known = {}  # of the latest body
        self.hands_over = False  # whether a loop may pass the whole launch on to a version without checks

    def finish(self, reduction: Reduction) -> Body:
        """Checks the target of a reduction across gangs, which the finisher is about to update."""
        if direct_root(reduction.target) is not None:
            return ()
        self._places.span = reduction.span
        if reduction.view and reduction.count:
            span, size = reduction.span, bytes_in(reduction.target.type)

            def touch(index: Expression) -> Body:
                return (
                    Evaluate(self._places.touch_bytes(target_element(reduction, index), size, span), span),
                )

            index, loop = count_up(reduction.count, touch, span)
            return (Block((Declare(index, None, span), loop), span),)
        size = arithmetic("*", reduction.count or 1, bytes_in(reduction.target.type))
        update = self._places.touch_bytes(reduction.target, size, reduction.span)
        return (Evaluate(update, reduction.span),)

    def body(self, body: Body, given: tuple[Variable, ...] = ()) -> Body:
        """`given` are the parameters or partial results that come into scope with it."""
        if not body:
            self._known_at_end = self._sweeper.known
            return ()
        known, entered = self._sweeper.known, len(self._entered)
        result = [part for variable in given for part in self._enter_variable(variable, body[0].span, True)]
        labels = [statement.name for statement in body if isinstance(statement, Label)]
        self._gotos.update(dict.fromkeys(labels, len(self._entered)))
        result += [part for statement in body for part in self._statement(statement)]
        result += self._leave(entered, body[-1].span)
        del self._entered[entered:]
        self._known_at_end, self._sweeper.known = self._sweeper.known, known
        return tuple(result)

    def _statement(self, statement: Statement) -> Body:
        self._places.span = statement.span
        definition = self._definition_in(statement)
        if definition is None:
            self._forget(statement.condition if isinstance(statement, If) else statement)
        known = self._sweeper.known
        result = self._rewrite(statement)
        if definition is not None:
            variable, value = definition
            used = (known[n.variable] for n in walk(value) if isinstance(n, Name) and n.variable in known)
            branches = max((each.branches for each in used), default=0)
            self._sweeper.known = {**known, variable: Definition(value, known, branches)}
        return result

    def _definition_in(self, statement: Statement) -> tuple[Variable, Expression] | None:
        match statement:
            case Declare(variable, value) | Evaluate(Assign(Name(variable), value, "")) if value is not None:
                is_pure = not any(isinstance(node, Assign | Compound) for node in walk(value))
                if (
                    isinstance(variable.type, Integer | Pointer | Descriptor)
                    and variable not in self._escaping
                    and is_pure
                ):
                    return variable, value
        return None

    @cached_property
    def _escaping(self) -> set[Variable | None]:
        nodes = list(walk(self._subject.body))
        calls = (node.value for node in nodes if isinstance(node, Compound) and is_shown_call(node))
        passed = Counter(each for call in calls if isinstance(call, Call) for each in call.arguments)
        taken = Counter(node for node in nodes if isinstance(node, AddressOf))
        return {direct_root(address.operand) for address, count in taken.items() if count > passed[address]}

    def _forget(self, statement: Tree) -> None:
        """Drops what is known about the variables that a statement may change."""
        if not self._sweeper.known:
            return
        if any(isinstance(node, Label | Case) for node in walk(statement)):
            self._sweeper.known = {}
            return
        changed = _assigned_in(statement)
        self._sweeper.known = {v: found for v, found in self._sweeper.known.items() if v not in changed}

    def _rewrite(self, statement: Statement) -> Body:
        value, span = self._places.value, statement.span
        match statement:
            case Declare(variable, initial):
                word = self._places.follower.on_declare(variable, span)
                declare = Declare(variable, initial and self._places.value_for(Name(variable), initial), span)
                masking = self._places.masks.on_declare(variable, span)
                return (*word, declare, *masking, *self._enter_variable(variable, span, initial is not None))
            case Reserve(variable, count):
                assert isinstance(variable.type, Pointer)
                size = arithmetic("*", count, bytes_in(variable.type.target))
                entry = self._enter(variable, Name(variable), size, span, variable.artificial)
                return (Reserve(variable, value(count), span), entry)
            case Block(body):
                block = Block(self.body(body), span)
                self._sweeper.known = self._known_at_end
                return (block,)
            case If(condition, then, otherwise):
                condition = value(condition)
                with self._sweeper.conditionally():
                    then, known = self.body(then), self._known_at_end
                    otherwise = self.body(otherwise)
                self._sweeper.known = after_branches(known, self._known_at_end)
                return (If(condition, then, otherwise, span),)
            case While(condition, body, _, step):
                with self._sweeper.conditionally():
                    condition, step = value(condition), step and value(step)
                    return (replace(statement, condition=condition, step=step, body=self._loop_body(body)),)
            case Switch(selector, body):
                return (Switch(value(selector), self._switch_body(body), span),)
            case Loop() | ParallelLoop():
                return (Block(self._loop(statement), span),)
            case Atomic(_, body):
                self._places.router.atomic_place = atomic_form(statement).target
                plain = Block(self.body(transform(body, _as_one_access)), span)
                self._places.router.atomic_place = None
                return (plain,)
            case Return(result) if result is not None:
                return (*self._leave(0, span), Return(self._places.result(result), span))
            case Break() | Continue() | Goto() | Return():
                return (*self._leave(self._kept_by(statement), span), map_children(statement, value))
        return (map_children(statement, value),)

    def _kept_by(self, jump: Statement) -> int:
        match jump:
            case Break():
                return self._kept_by_break
            case Continue():
                return self._kept_by_continue
            case Goto(label):
                return self._gotos.get(label, 0)
        return 0

    def _enter_variable(self, variable: Variable, span: Span, is_written: bool) -> Body:
        if variable not in self._subject.privates.shadowed:
            return ()
        return (self._enter(variable, AddressOf(Name(variable)), bytes_in(variable.type), span, is_written),)

    def _enter(
        self, variable: Variable, start: Expression, size: Expression, span: Span, is_written: bool
    ) -> Statement:
        table = self._subject.table
        self._entered.append(len(table.points))
        path = Path("" if variable.artificial else variable.name)
        key = table.key(
            variable.span if variable.span.line else span, path, Traits.WRITES if is_written else Traits(0)
        )
        return check_statement(span, "enter", key, start, size)

    def _leave(self, kept: int, span: Span) -> Body:
        return tuple(check_statement(span, "leave", point) for point in self._entered[kept:])

    def _switch_body(self, body: Body) -> Body:
        outer, self._kept_by_break = self._kept_by_break, len(self._entered)
        with self._sweeper.conditionally():
            result = self.body(body)
        self._kept_by_break = outer
        return result

    def _loop_body(self, body: Body, given: tuple[Variable, ...] = ()) -> Body:
        outer = self._kept_by_break, self._kept_by_continue
        self._kept_by_break = self._kept_by_continue = len(self._entered)
        result = self.body(body, given)
        self._kept_by_break, self._kept_by_continue = outer
        return result

    def _loop(self, loop: Loop | ParallelLoop) -> Body:
        value, is_top = self._places.value, self._subject.is_top_gang_loop(loop)
        is_sole = is_top and self._subject.runs_one_gang_loop
        before: Body = ()
        if isinstance(loop, Loop):
            heading: Loop | ParallelLoop = replace(loop, start=value(loop.start), stop=value(loop.stop))
            with self._sweeper.conditionally():
                heading = replace(heading, step=value(loop.step))
        else:
            before = tuple(part for reduction in loop.reductions for part in self._reduce(reduction))
            heading = replace(loop, axes=value(loop.axes))
        # In a kernel's only gang, an outermost parallel loop has nothing to race with but itself.
        is_outermost = self._subject.has_one_gang and not self._sweeper.is_in_parallel_loop
        is_apart = is_outermost and isinstance(loop, ParallelLoop)
        holds_parallel = any(isinstance(node, ParallelLoop) for node in statements_in(loop.body))
        self._sweeper.leaves_checks &= not is_top
        self._sweeper.open(
            loop, for_all_gangs=is_top, is_passed_over=is_outermost and not is_apart and holds_parallel
        )
        nest, earlier_points = self._sweeper.innermost, len(self._subject.table.points)
        outer = self._places.router.standing
        self._places.router.standing = _standing_in(loop) if is_sole else outer
        heading = replace(heading, body=self._loop_body(loop.body, _partials_of(loop)))
        self._places.router.standing = outer
        is_covered = is_sole and self._subject.is_one_plain_loop and not self._sweeper.leaves_checks
        is_all_swept = len(self._subject.table.points) - earlier_points == len(nest.verdicts) > 0
        sweeps = self._sweeper.close(
            self._subject.used_beside_gang_loop if is_sole else set() if is_apart else None
        )
        checked = (heading,) if isinstance(heading, Loop) else self._clocked(heading, is_sole)
        if is_covered and (is_vouched_for := self._all_vouched_for(nest)):
            if self._subject.has_atomics:
                telling = If(
                    is_vouched_for, (check_statement(loop.span, "only_atomics_remain"),), (), loop.span
                )
                return (*before, *sweeps, telling, *checked)
            handing_over = self._handing_over(is_vouched_for, loop.span)
            return (*before, *sweeps, handing_over, *self._without_bare_loops(checked))
        if is_all_swept and self._may_run_bare(loop):
            are_written = (test("==", word, number(0)) for word in self._places.follower.words_around(loop))
            is_swept = all_of((*map(Name, dict.fromkeys(nest.verdicts)), *are_written))
            choice = If(is_swept, (replace(heading, body=loop.body),), checked, loop.span)
            self._bare_loops[id(choice)], checked = choice, (choice,)
        return (*before, *sweeps, *checked)

    def _all_vouched_for(self, nest: Nest) -> Expression | None:
        """Holds in the first gang, once it has checked all that any gang will touch, atomics aside."""
        margins = (margin for premises in self._subject.proofs.values() for margin in premises)
        try:
            premises = [test(">=", nest.outside(margin.expression()), number(0)) for margin in margins]
        except NotLinear:
            return None
        is_first = test("==", Intrinsic("gang_number", (), LONG), number(0))
        verdicts = (Name(sweep.verdict) for sweep in nest.sweeps if not sweep.traits & Traits.ATOMIC)
        return all_of((is_first, *verdicts, *dict.fromkeys(premises), check("is_undiverted", type=BOOL)))

    def _handing_over(self, condition: Expression, span: Span) -> Statement:
        finish = (part for reduction in self._subject.reductions for part in self.finish(reduction))
        self.hands_over = True
        return If(condition, (*finish, Evaluate(HAND_OVER, span)), (), span)

    def _without_bare_loops(self, body: Body) -> Body:
        """They would seldom run, and cost time to compile."""

        def visit(node: Any) -> Any:
            if id(node) in self._bare_loops:
                return node.otherwise
            return node if isinstance(node, Expression) else map_children(node, visit)

        return map_children(body, visit) if self._bare_loops else body

    def _may_run_bare(self, loop: Loop | ParallelLoop) -> bool:
        """Whether an innermost loop needs nothing from us once its accesses have been swept."""
        for node in walk(loop.body):
            if isinstance(node, Loop | ParallelLoop | Call | Label | Atomic):
                return False
            if isinstance(node, Name) and (
                node.variable in self._subject.privates.masked
                or node.variable.name in self._subject.lost_writes
            ):
                return False
            if isinstance(node, Intrinsic) and any(isinstance(part.type, Pointer) for part in node.arguments):
                return False
        return not self._entered or not leaving_jumps(loop.body)

    def _reduce(self, reduction: Reduction) -> Body:
        if reduction.count is not None:
            return self.finish(reduction)
        update = self._places.touch(reduction.target, reduction.span)
        noting = self._places.masks.on_store(reduction.target, reduction.span)
        return () if update is None else (Evaluate(update, reduction.span), *noting)

    def _clocked(self, loop: ParallelLoop, is_sole: bool) -> Body:
        """Tells the race checker where the loop and each of its iterations begin."""
        span = loop.span
        kind = sum(1 << level for level in loop.levels) or LoopKind.IN_ORDER
        if loop.lockstep:
            kind, body = kind | LoopKind.LOCKSTEP, _lane_by_lane(loop.body, span)
        else:
            is_one_of_several = Level.GANG in loop.levels and not is_sole
            kind |= LoopKind.ONE_OF_SEVERAL * is_one_of_several
            body = (
                check_statement(span, "next_gang_iteration" if is_one_of_several else "next_iteration"),
                *loop.body,
            )
        # OpenMP's teams and threads are loops of ours, whose indices say so.
        members = Path(next((axis.index.name for axis in loop.axes if axis.index.artificial), ""))
        opening = check_statement(span, "open_loop", self._subject.table.add(span, members), int(kind))
        return opening, replace(loop, body=body), check_statement(span, "close_loop")


def _as_one_access(node: Any) -> Any:
    """`x = x + y` as `x += y`, which takes one check where the other takes two."""
    match node:
        case Assign(target, Binary("+" | "-" | "*" as symbol, left, right, type), "") if left == target:
            is_alike = isinstance(type, Integer | Real) and type == target.type == right.type
            return replace(node, value=right, operator=symbol) if is_alike else node
    return node


def _partials_of(loop: Loop | ParallelLoop) -> tuple[Variable, ...]:
    return tuple(reduction.partial for reduction in loop.reductions) if isinstance(loop, ParallelLoop) else ()


def _standing_in(gang_loop: Loop | ParallelLoop) -> Standing:
    is_proved = all(node.proved_independent for node in walk(gang_loop) if isinstance(node, ParallelLoop))
    return Standing.PROVED if is_proved else Standing.INSIDE


def _lane_by_lane(body: Body, span: Span) -> Body:
    time = Name(temporary("lane_time", LONG))
    resume = check_statement(span, "resume_lane", time)
    steps = (step if isinstance(step, Declare) else Block((resume, step), step.span) for step in body)
    return (Declare(time.variable, None, span), assign(time, check("next_lane"), span), *steps)


def _assigned_in(tree: Tree) -> set[Variable | None]:
    changed: set[Variable | None] = set()
    for node in walk(tree):
        match node:
            case Assign(target) | Reduction(target=target):
                changed.add(direct_root(target))
            case Loop(index):
                changed.add(index)
    return changed
