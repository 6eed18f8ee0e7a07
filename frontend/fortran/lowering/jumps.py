"""Labels, GOTO, EXIT, CYCLE and the arithmetic IF."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from ....model.frozen import frozen
from ....model.ir.statements import Body, Break, Continue, Goto, If, Label, Statement
from ....model.ir.traversal import transform
from ....model.reports.findings import invalid_directive
from ..reading.actions import Jump
from ..reading.constructs import Nest, last_statement, terminal_label
from ..reading.statements import Kind
from .arithmetic import compare, long
from .context import Context

LEAVING_HELP = "control may leave a compute construct only at its end: set a flag, and act on it afterwards"


@frozen
class _Open:
    nest: Nest
    next_label: str
    exit_label: str


class Jumps:
    def __init__(self, context: Context, labels: set[int]) -> None:
        self.context = context
        self.labels = labels  # those within the body
        self.open: list[_Open] = []
        self.numbers = count(1)
        self.used: set[str] = set()
        self.placed: set[str] = set()

    def place(self, name: str) -> None:
        if name not in self.placed:
            self.placed.add(name)
            self.context.emit(Label(name, self.context.span))

    def place_number(self, label: int) -> None:
        if label:
            self.place(f"label_{label}")

    def place_if_used(self, name: str) -> None:
        if name in self.used:
            self.place(name)

    def to(self, name: str) -> Goto:
        self.used.add(name)
        return Goto(name, self.context.span)

    def without_unused_labels(self, body: Body) -> Body:
        if self.placed <= self.used:
            return body
        return transform(
            body, lambda node: () if isinstance(node, Label) and node.name not in self.used else node
        )

    @contextmanager
    def inside(self, nest: Nest) -> Iterator[None]:
        number = next(self.numbers)
        opened = _Open(nest, f"next_{number}", f"exit_{number}")
        self.open.append(opened)
        try:
            yield
        finally:
            self.open.pop()
        self.place_if_used(opened.exit_label)

    def end_iteration(self) -> None:
        self.place_if_used(self.open[-1].next_label)

    def _innermost_loop(self) -> _Open | None:
        return next((opened for opened in reversed(self.open) if opened.nest.head.kind is Kind.DO), None)

    def lower(self, jump: Jump) -> None:
        context = self.context
        if jump.keyword in ("exit", "cycle"):
            self._exit_or_cycle(jump.keyword, "".join(jump.targets))
        elif not jump.selector:
            context.emit(*map(self._to_number, jump.targets))
        else:
            value = context.once(context.scalar(jump.selector))
            for number, label in enumerate(jump.targets):
                relation, other = (
                    ("==", number + 1) if jump.keyword == "goto" else (("<", "==", "")[number], 0)
                )
                goto = self._to_number(label)
                context.emit(
                    If(compare(relation, value, long(other)), (goto,), (), context.span) if relation else goto
                )

    def _exit_or_cycle(self, keyword: str, name: str) -> None:
        loop = self._innermost_loop()
        named = (each for each in reversed(self.open) if each.nest.head.name == name)
        target = next(named, None) if name else loop
        span = self.context.span
        if not target:
            raise invalid_directive(f"`{keyword.upper()}` leaves the compute construct", span, LEAVING_HELP)
        if target is loop:
            self.context.emit(Break(span) if keyword == "exit" else Continue(span))
        else:
            self.context.emit(self.to(target.exit_label if keyword == "exit" else target.next_label))

    def _to_number(self, digits: str) -> Statement:
        span, label = self.context.span, int(digits)
        if label not in self.labels:
            raise invalid_directive(
                f"the jump to label {label} leaves the compute construct", span, LEAVING_HELP
            )
        if loop := self._innermost_loop():
            last = last_statement(loop.nest)
            is_idle = last is loop.nest.end or (
                last.text == "continue" and terminal_label(loop.nest.head) == label
            )
            if last.label == label and is_idle:
                return Continue(span)
        return self.to(f"label_{label}")
