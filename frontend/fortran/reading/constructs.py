"""Nests a procedure's statements and directives into constructs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ....model.directives.parsed import Directive
from ....model.directives.words import Construct, Dialect, Word
from ....model.frozen import frozen
from ....model.reports.findings import Code, Finding, FindingError, Related, invalid_directive, unsupported
from ....model.span import Language
from ...core.openmp import with_sizes_of
from .excerpts import Excerpt
from .statements import Kind, Statement, make_directive

_OPENERS = (Kind.IF_THEN, Kind.SELECT, Kind.WHERE_BLOCK, Kind.FORALL_BLOCK, Kind.BLOCK, Kind.ASSOCIATE)
_CLOSERS = (Kind.ARM, Kind.END_CONSTRUCT)


@frozen
class Arm:
    head: Statement
    body: tuple[Node, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Nest:
    """A Fortran construct. A DO that ends on a labelled statement has it in its body, and no `end`."""

    arms: tuple[Arm, ...]
    end: Statement | None

    @property
    def head(self) -> Statement:
        return self.arms[0].head

    @property
    def body(self) -> tuple[Node, ...]:
        return self.arms[0].body


@dataclass(frozen=True, eq=False, slots=True)
class Directed:
    """A directive, with the statements that it governs and its `end` directive, where it has them."""

    head: Statement
    directive: Directive
    body: tuple[Node, ...] = ()
    end: Statement | None = None

    @property
    def private_names(self) -> set[str]:
        words = (Word.PRIVATE, Word.FIRSTPRIVATE, Word.REDUCTION)
        return {
            each.text
            for clause in self.directive.clauses
            if clause.word in words
            for each in clause.references
        }


Node = Statement | Nest | Directed


def first_statement(node: Node) -> Statement:
    return node if isinstance(node, Statement) else node.head


def last_statement(node: Node) -> Statement:
    if isinstance(node, Statement):
        return node
    return node.end or (last_statement(node.body[-1]) if node.body else node.head)


def statements_in(nodes: Sequence[Node]) -> Iterator[Statement]:
    """Every statement and directive, in the order written."""
    pending = list(reversed(nodes))
    while pending:
        node = pending.pop()
        if isinstance(node, Statement):
            yield node
            continue
        if node.end:
            pending.append(node.end)
        for arm in reversed(node.arms) if isinstance(node, Nest) else [Arm(node.head, node.body)]:
            pending.extend(reversed((arm.head, *arm.body)))


def is_loop(node: Node) -> bool:
    return isinstance(node, Nest) and node.head.kind is Kind.DO


def terminal_label(head: Statement) -> int:
    """The 10 of `do 10 i = 1, n`, or 0."""
    return int(Excerpt.of(head).after("do").take(r"\d+")[0] or 0)


def nest_statements(
    statements: Sequence[Statement],
    directives: Mapping[Statement, Directive],
    findings: list[Finding],
    *,
    on_device: bool = False,
) -> tuple[Node, ...]:
    """Raises `FindingError` if constructs overlap. Extensions that it accepts are added to `findings`.

    A DO statement that has a directive is a compute construct by itself, where the host would run it.
    """
    nester = _Nester(list(reversed(statements)), directives, findings, on_device)
    body = nester.body()
    if nester.pending:
        raise nester.stray(nester.pending[-1])
    return body


def _is_block(body: Sequence[Node]) -> bool:
    return len(body) == 1 and isinstance(body[0], Nest) and body[0].head.kind is Kind.BLOCK


class _Nester:
    def __init__(
        self,
        pending: list[Statement],
        directives: Mapping[Statement, Directive],
        findings: list[Finding],
        on_device: bool,
    ) -> None:
        self.pending = pending
        self.directives = directives
        self.findings = findings
        self.last_label = 0  # of the last Fortran statement taken
        self.on_device = on_device

    def peek(self) -> Statement | None:
        """Outside device code, it passes over the directives that are the host compiler's to nest."""
        while self.pending:
            directive = self.directives.get(self.pending[-1])
            if self.on_device or not directive or not directive.is_for_host_compiler:
                return self.pending[-1]
            self.pending.pop()
        return None

    def take(self) -> Statement:
        statement = self.pending.pop()
        if statement.kind is not Kind.DIRECTIVE:
            self.last_label = statement.label
        return statement

    def next_end_directive(self) -> Directive | None:
        directive = self.directives.get(self.pending[-1]) if self.pending else None
        return directive if directive and directive.is_end else None

    def body(self, until_label: int = 0) -> tuple[Node, ...]:
        nodes: list[Node] = []
        while (following := self.peek()) and following.kind not in _CLOSERS:
            if ending := self.next_end_directive():
                if ending.construct is not Construct.LOOP or ending.dialect is Dialect.OPENMP:
                    break
                self.take()
                continue
            nodes.append(self.node())
            if until_label and self.last_label == until_label:
                break
        return tuple(nodes)

    def node(self) -> Node:
        statement = self.pending[-1]
        if statement.kind is Kind.DO and statement in self.directives and not self.on_device:
            return self.directed(make_directive(statement.written), self.directives[statement])
        self.take()
        if statement.kind is Kind.DIRECTIVE:
            return self.directed(statement, self.directives[statement])
        if statement.kind is Kind.DO:
            label = terminal_label(statement)
            arm = Arm(statement, self.body(label))
            return Nest((arm,), None if label and self.last_label == label else self.closing(statement))
        if statement.kind not in _OPENERS:
            return statement
        arms = [Arm(statement, self.body())]
        while self.pending and self.pending[-1].kind is Kind.ARM:
            arms.append(Arm(self.take(), self.body()))
        return Nest(tuple(arms), self.closing(statement))

    def closing(self, opening: Statement) -> Statement:
        if ending := self.next_end_directive():
            inside = Related(opening.span, "this construct is still open")
            message = f"`end {ending.name}` stands in a construct where no `{ending.name}` began"
            help = "a directive and its `end` belong in the same block of statements"
            raise FindingError(
                Finding(Code.INVALID_DIRECTIVE, message, ending.span, help=help, related=(inside,))
            )
        if not self.pending or self.pending[-1].kind is not Kind.END_CONSTRUCT:
            raise unsupported("a construct with no end", opening.span)
        return self.take()

    def directed(self, head: Statement, directive: Directive) -> Directed:
        if not directive.takes_statement:
            return Directed(head, directive)
        outer = self.on_device
        self.on_device = outer or directive.is_compute or directive.is_device_code
        body = self.governed(directive)
        self.on_device = outer
        end = self.end_of(directive, is_optional=_is_block(body))
        if end and directive.dialect is Dialect.OPENMP:  # as in `end do nowait`
            directive = replace(directive, clauses=(*directive.clauses, *self.directives[end].clauses))
        inner = body[0].directive if body and isinstance(body[0], Directed) else None
        return Directed(head, with_sizes_of(directive, inner), body, end)

    def governed(self, directive: Directive) -> tuple[Node, ...]:
        if directive.takes_loop:
            return (self.governed_loop(directive),)
        if directive.construct is Construct.ATOMIC:
            return self.atomic_statements(directive)
        if directive.dialect is Dialect.OPENMP and self.pending and self.pending[-1].kind is Kind.BLOCK:
            # A BLOCK may be all that it governs, and then it needs no `end`.
            pending, block = list(self.pending), self.node()
            ends = (self.directives[each] for each in reversed(self.pending) if each in self.directives)
            following = next((each for each in ends if each.name == directive.name), None)
            if not following or not following.is_end or self.next_end_directive():
                return (block,)
            self.pending = pending
        return self.body()

    def governed_loop(self, directive: Directive) -> Node:
        if not self.pending or self.pending[-1].kind is not Kind.DO:
            raise invalid_directive(f"a DO loop must follow `{directive.name}`", directive.span)
        return self.node()

    def atomic_statements(self, directive: Directive) -> tuple[Node, ...]:
        count = 2 if directive.find(Word.CAPTURE) else 1
        if directive.find(Word.COMPARE) and len(self.pending) > count:
            first = self.node()
            captures_in_else = isinstance(first, Nest) and len(first.arms) > 1
            return (first,) if count == 1 or captures_in_else else (first, self.node())
        if [statement.kind for statement in self.pending[-count:]] != [Kind.ASSIGNMENT] * count:
            wanted = "two assignments" if count == 2 else "an assignment"
            raise invalid_directive(f"{wanted} must follow this `atomic`", directive.span)
        return tuple(self.take() for _ in range(count))

    def end_of(self, directive: Directive, *, is_optional: bool) -> Statement | None:
        ending, is_openmp = self.next_end_directive(), directive.dialect is Dialect.OPENMP
        if ending and is_openmp and ending.name == "metadirective":
            return self.take()
        if ending and (ending.dialect, ending.construct, ending.leaves) == (
            directive.dialect,
            directive.construct,
            directive.leaves,
        ):
            if ending.combined != directive.combined:
                message = f"`end {ending.name}` closes `{directive.name}`, which only some compilers accept"
                help = f"write `end {directive.name}`"
                self.findings.append(Finding(Code.NONPORTABLE, message, ending.span, help=help))
            return self.take()
        if not (
            directive.takes_loop or directive.construct is Construct.ATOMIC or (is_optional and is_openmp)
        ):
            raise self.unclosed(directive)
        return None

    def unclosed(self, directive: Directive) -> FindingError:
        related = (Related(self.pending[-1].span, "it is still open here"),) if self.pending else ()
        message = f"`{directive.name}` has no `end {directive.name}`"
        prefix = directive.traits.prefix(Language.FORTRAN)
        help = f"add `{prefix} end {directive.name}` in the same block of statements"
        return FindingError(
            Finding(Code.INVALID_DIRECTIVE, message, directive.span, help=help, related=related)
        )

    def stray(self, statement: Statement) -> FindingError:
        if ending := self.next_end_directive():
            return invalid_directive(f"`end {ending.name}` has no `{ending.name}` to close", ending.span)
        return unsupported("the end of a construct that never began", statement.span)
