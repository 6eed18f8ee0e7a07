"""Lowers a body of executable statements."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import reduce

from ....model.directives.words import Construct, Dialect, Word
from ....model.ir.expressions import Expression
from ....model.ir.statements import Annotation, Block, Body, Declare, Evaluate, If, Reserve, Stop
from ....model.ir.statements import Statement as IrStatement
from ....model.ir.types import INT, Character, Integer
from ....model.reports.findings import FindingError, NoDeviceCanError, invalid_directive
from ...core.cleanups import with_cleanup
from ...core.device_code import Governed
from ...core.refusals import is_refusal, refused
from ..reading.action_parser import action_of, parsed_as
from ..reading.actions import (
    Action,
    Allocation,
    Assignment,
    Associations,
    Choices,
    Concurrent,
    Condition,
    Counting,
    Guarded,
    Halt,
    HostOnly,
    Jump,
    Output,
    ProcedureCall,
)
from ..reading.concurrent import as_inner_loop, local_names
from ..reading.constructs import Arm, Directed, Nest, Node, first_statement, statements_in
from ..reading.statements import Kind, Statement
from ..reading.syntax import Syntax, Triplet
from .annotations import annotate, without_private
from .arithmetic import both, compare, constant, convert, deny, either
from .assignment_statements import lower_assignment
from .associations import associate
from .context import Context
from .jumps import LEAVING_HELP, Jumps
from .loops import lower_loop
from .masked import lower_masked
from .objects.allocation import lower_allocation, move_allocation
from .objects.select_type import lower_select_type
from .output.printing import announce_stop, lower_output
from .pointers import PointerCopies, aimed_pointers
from .references import call_reference, is_intrinsic
from .storage import end_locals
from .strings import compare_strings
from .values import ArrayValue, Characters, Scalar, Value


class BodyLowerer:
    """A statement that cannot be lowered leaves a refusal or a finding, and the rest go on."""

    def __init__(
        self,
        context: Context,
        nodes: Sequence[Node],
        lower_return: Callable[[], None] | None = None,
        construct: Construct | None = None,
    ) -> None:
        self.context = context
        self._in_concurrent = False  # one that `-stdpar` made a region
        self.lower_return = lower_return  # None in a compute construct
        self.jumps = Jumps(context, {statement.label for statement in statements_in(nodes)})
        self.pointers = PointerCopies(context, construct)

    def emit(self, nodes: Sequence[Node]) -> None:
        for node in nodes:
            with self.statement_scope(first_statement(node)):
                if isinstance(node, Directed):
                    self._directed(node)
                elif isinstance(node, Nest):
                    self._nest(node)
                elif self.context.scope.owner.is_executable(node):
                    self._action(action_of(node))

    @contextmanager
    def statement_scope(self, statement: Statement) -> Iterator[None]:
        """A statement's temporaries end with it, so that no jump passes over their declarations."""
        self.context.span = statement.span
        self.jumps.place_number(statement.label)
        with self._refusing():
            yield

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        context, span = self.context, self.context.span
        with context.collect() as lowered:
            try:
                yield
            except FindingError as error:
                if is_refusal(error):
                    lowered[:] = refused(error, tuple(lowered))
                else:
                    context.findings.append(error.finding)
        has_temporaries = any(isinstance(each, Declare | Reserve) for each in lowered)
        context.emit(*([Block(tuple(lowered), span)] if has_temporaries else lowered))

    def collected(self, nodes: Sequence[Node]) -> Body:
        with self.context.collect() as body:
            self.emit(nodes)
        return tuple(body)

    def _action(self, action: Action) -> None:
        context = self.context
        match action:
            case Guarded("if", condition, inner):
                with context.only_if(context.condition(condition)), self._refusing():
                    self._action(inner)
            case ProcedureCall(procedure) if is_intrinsic(context, procedure, "move_alloc"):
                move_allocation(context, procedure.arguments)
            case ProcedureCall(procedure):
                call_reference(context, procedure, is_function=False)
            case Allocation():
                lower_allocation(context, action)
            case Output():
                lower_output(context, action)
            case Halt():
                self._stop(action)
            case Jump("return"):
                self._return(action)
            case Jump():
                self.jumps.lower(action)
            case HostOnly(refusal):
                raise (NoDeviceCanError if action.uses_files else FindingError)(refusal)
            case _:  # an assignment, plain or under WHERE or FORALL
                lower_masked(context, action)

    def _stop(self, halt: Halt) -> None:
        context = self.context
        status: Expression = constant(int(halt.is_error), INT)
        value = context.value(halt.code) if halt.code else None
        if isinstance(value, ArrayValue):
            raise context.unsupported("an array as the code of STOP")
        if value and not isinstance(value, Characters) and isinstance(value.type, Integer):
            status = value = context.once(convert(value, INT))
        with context.only_if(deny(context.scalar(halt.quiet))) if halt.quiet else nullcontext():
            announce_stop(context, "ERROR STOP" if halt.is_error else "STOP", value)
        context.emit(Stop(status, context.span))

    def _return(self, jump: Jump) -> None:
        if not self.lower_return:
            raise invalid_directive("`RETURN` leaves the compute construct", self.context.span, LEAVING_HELP)
        if jump.selector:
            raise self.context.unsupported("an alternate RETURN in device code")
        self.lower_return()

    def _directed(self, node: Directed) -> None:
        if node.directive.construct is Construct.DATA and self.lower_return:
            self.emit(node.body)  # it is for the host's calls; here all is on the device
        else:
            self.context.emit(*_GovernedStatements(self, node).lower())

    def annotate(self, node: Directed) -> Annotation:
        own = aimed_pointers(self.context, node.body, node.private_names)
        return annotate(self.context, without_private(node.directive, {symbol.name for symbol in own}))

    def annotated_loop(self, node: Directed, annotation: Annotation) -> None:
        (nest,) = node.body
        assert isinstance(nest, Nest)
        self.pointers.note_clauses(node.directive)
        for symbol in aimed_pointers(self.context, node.body, node.private_names):
            self.pointers.plan(symbol, [node], is_parallel=False)
        with self.statement_scope(nest.head):
            self._nest(nest, annotation)

    def atomic_stores(self, node: Directed) -> Body:
        if node.directive.find(Word.COMPARE):
            return self.collected(node.body)
        context = self.context
        stores = []
        with context.sharing_subscripts():
            for statement in statements_in(node.body):
                context.span = statement.span
                self.jumps.place_number(statement.label)
                lower_assignment(context, parsed_as(Assignment, statement))
                stores.append(context.statements.pop())
                if not isinstance(stores[-1], Evaluate):
                    raise invalid_directive("`atomic` applies to a scalar, not an array", statement.span)
        return tuple(stores)

    def _nest(self, nest: Nest, annotation: Annotation | None = None) -> None:
        context = self.context
        with self.jumps.inside(nest):
            match nest.head.kind, action_of(nest.head):
                case Kind.BLOCK, _:
                    self._block(nest)
                case _, HostOnly(refusal):
                    raise FindingError(refusal)
                case Kind.DO, Concurrent() as control if self._in_concurrent or _is_stdpar(annotation):
                    was_inside, self._in_concurrent = self._in_concurrent, True
                    try:
                        annotation = annotation or annotate(context, as_inner_loop(nest.head, control))
                        lower_loop(context, control, annotation, lambda: self._loop_body(nest))
                    finally:
                        self._in_concurrent = was_inside
                case Kind.DO, (Concurrent() | Counting() | Condition()) as control:
                    lower_loop(context, control, annotation, lambda: self._loop_body(nest))
                case Kind.IF_THEN, _:
                    self._if_chain(nest.arms, self._condition)
                case _, Choices((value,)) if not isinstance(value, Triplet):
                    self._select_case(nest, context.value(value))
                case _, Associations("associate") as associations:
                    self._associate(nest, associations)
                case _, Associations("type", ((name, selector),)):
                    lower_select_type(context, nest, name, selector, self.collected)
                case Kind.SELECT, _:
                    help = "select on the host, around the construct"
                    raise context.unsupported("SELECT RANK in device code", help)
                case _:
                    lower_masked(context, nest)
        if nest.end:
            self.jumps.place_number(nest.end.label)

    def _loop_body(self, nest: Nest) -> None:
        context = self.context
        if local := local_names(nest.head):
            aimed = (each for each in aimed_pointers(context, nest.body) if each.name in local)
            self.pointers.of_loop[nest].update(dict.fromkeys(aimed))
        with context.own_scratch(), self.pointers.declared(self.pointers.of_loop[nest], nest.body):
            self.emit(nest.body)
        if nest.end:
            self.jumps.place_number(nest.end.label)
        self.jumps.end_iteration()

    def _condition(self, head: Statement) -> Expression | None:
        test = parsed_as(Condition, head).test
        return self.context.condition(test) if test else None

    def _if_chain(self, arms: Sequence[Arm], condition_of: Callable[[Statement], Expression | None]) -> None:
        context = self.context
        span = context.span = arms[0].head.span
        condition = condition_of(arms[0].head)
        then = self.collected(arms[0].body)
        with context.collect() as otherwise, self._refusing():
            if arms[1:]:
                self._if_chain(arms[1:], condition_of)
        context.emit(*([If(condition, then, tuple(otherwise), span)] if condition else then))

    def _select_case(self, nest: Nest, value: Value) -> None:
        context = self.context
        if isinstance(value, ArrayValue):
            raise context.unsupported("an array in SELECT CASE")
        selector = value if isinstance(value, Characters) else context.once(value)

        def matches(case: Statement) -> Expression | None:
            tests = [_in_range(context, selector, each) for each in parsed_as(Choices, case).values]
            return reduce(either, tests) if tests else None

        if arms := sorted(nest.arms[1:], key=lambda arm: not parsed_as(Choices, arm.head).values):
            self._if_chain(arms, matches)

    def _associate(self, nest: Nest, associations: Associations) -> None:
        releases: list[IrStatement] = []
        with self.context.within(associate(self.context, associations, releases)):
            self.emit(nest.body)
        self.context.emit(*releases)

    def _block(self, nest: Nest) -> None:
        context = self.context
        scope = context.scope.construct(list(statements_in(nest.body)))
        prologue = context.prologues[scope] = []
        with context.within(scope):
            body = self.collected(nest.body)
            with context.collect() as epilogue:
                end_locals(context, scope)
        context.emit(Block((*prologue, *with_cleanup(body, tuple(epilogue))), nest.head.span))


class _GovernedStatements(Governed):
    def __init__(self, lowerer: BodyLowerer, node: Directed) -> None:
        super().__init__(node.directive, in_routine=lowerer.lower_return is not None)
        self._lowerer = lowerer
        self._node = node

    def annotation(self) -> Annotation:
        return self._lowerer.annotate(self._node)

    def loop(self, annotation: Annotation) -> Body:
        with self._lowerer.context.collect() as body:
            self._lowerer.annotated_loop(self._node, annotation)
        return tuple(body)

    def statements(self) -> Body:
        lowerer, node = self._lowerer, self._node
        lowerer.pointers.note_clauses(node.directive)
        aimed = aimed_pointers(lowerer.context, node.body, node.private_names)
        own = [each for each in aimed if each.name in node.private_names]
        with lowerer.context.collect() as body, lowerer.pointers.declared(own, node.body):
            lowerer.emit(node.body)
        return tuple(body)

    def atomic_statements(self) -> Body:
        return self._lowerer.atomic_stores(self._node)


def _in_range(context: Context, selector: Scalar, item: Syntax | Triplet) -> Expression:
    def relation(symbol: str, bound: Syntax) -> Expression:
        if isinstance(selector, Characters) or isinstance(selector.type, Character):
            return compare_strings(context, symbol, selector, context.scalar(bound))
        return compare(symbol, selector, context.scalar(bound))

    if not isinstance(item, Triplet):
        return relation("==", item)
    return reduce(
        both, (relation(symbol, bound) for symbol, bound in ((">=", item.first), ("<=", item.last)) if bound)
    )


def _is_stdpar(annotation: Annotation | None) -> bool:
    return annotation is not None and annotation.directive.dialect is Dialect.STDPAR
