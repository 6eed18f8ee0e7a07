"""Rewrites one program or procedure for the host."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile

from ....model.directives.parsed import Directive
from ....model.directives.words import Construct, Dialect, Lifetime, Word
from ....model.reports.findings import Code, Finding, FindingError
from ..cuda.procedures import may_need_rewriting, placing_calls, with_device_variables, with_private_scalars
from ..cuda.statements import USE_CUDA, Additions, rewritten
from ..lowering.regions import lower_region
from ..lowering.surroundings import Surroundings
from ..names.linkage import is_saved_by_flag, is_static
from ..names.scopes import Scope, Symbol
from ..openmp import with_mappers
from ..reading.action_parser import action_of, jump_labels, jump_of
from ..reading.actions import Guarded
from ..reading.constructs import (
    Directed,
    Nest,
    Node,
    is_loop,
    last_statement,
    statements_in,
    terminal_label,
)
from ..reading.excerpts import Excerpt
from ..reading.parser import parse_expression
from ..reading.statements import Kind, Statement, entry_name, statement_at
from ..reading.syntax import TypeSpec
from .associations import scope_of_arm
from .concurrent import rewrite_loop, rewrite_loops
from .declares import Declares
from .device_addresses import Alias
from .in_place import TEST, counted_in_place, may_be_copied, passed_in_place, tested_in_place
from .liveness import Liveness
from .loop_bounds import HostBounds, with_host_bounds
from .operands import Operands
from .reallocations import reallocate
from .sites import USE_STUBS, Stub
from .splicer import labelled

_NAMED_ARM = re.compile(r"(?:(\)\s*then)|^(\s*else))\s*\w+\s*$", re.IGNORECASE)
_MASKING = (Kind.WHERE_BLOCK, Kind.FORALL_BLOCK)


@dataclass
class _Open:
    """A construct around the statement at hand, and the calls that leaving it needs."""

    node: Nest | Directed | None  # None is the procedure itself
    closing: list[str] = field(default_factory=list)
    sites: list[int] = field(default_factory=list)

    @cached_property
    def labels(self) -> set[int]:
        return {statement.label for statement in statements_in([self.node] if self.node else [])}

    def holds(self, keyword: str, target: str) -> bool:
        """Whether a jump to a label, or to a construct's name, stops at this construct or inside it."""
        if keyword == "goto":
            return not self.node or int(target) in self.labels
        if keyword == "return" or not isinstance(self.node, Nest):
            return False
        return self.node.head.name == target if target else self.node.head.kind is Kind.DO


class HostProcedure:
    def __init__(
        self, scope: Scope, body: Sequence[Node], declares: Declares, is_routine: bool, is_cuda: bool
    ) -> None:
        self.is_cuda = is_cuda and not is_routine
        self.scope = scope
        self.body = body
        self.declares = declares
        self.sites, self.splicer = declares.sites, declares.splicer
        self.is_routine = is_routine
        self.open: list[_Open] = []
        self.aliases: list[Alias] = []
        self.uses = [USE_STUBS]
        self.declarations: list[str] = []
        self.postponed: dict[Statement, Statement] = {}  # for a directive among declarations, the last one

    @cached_property
    def liveness(self) -> Liveness:
        return Liveness(self.scope.owner, self.body)

    def rewrite(self) -> None:
        unit, count = self.scope.unit, self.sites.table.next_number
        end = unit.contains or unit.end
        if not end:
            return
        last_declaration = self._scoping_unit(None, self.body, end)
        if self.is_cuda:
            self.declarations += placing_calls(self.scope, self.uses)
        has_sites = self.sites.table.next_number > count
        if has_sites and last_declaration and not self.splicer.precedes_declarative_openmp(last_declaration):
            self.declarations += _nullifications(self.scope)
        if has_sites or self.declarations or USE_CUDA in self.uses:
            after = self.splicer.after
            top = after[unit.opening] if unit.opening else self.splicer.before[unit.statements[0]]
            (after[last_declaration] if last_declaration else top)[:0] = self.declarations
            top[:0] = dict.fromkeys(self.uses)

    def _scoping_unit(self, block: Nest | None, body: Sequence[Node], end: Statement) -> Statement | None:
        """Rewrites the statements of a procedure or a BLOCK, and gives the last of its declarations."""
        last_declaration = self._postpone_directives(body)
        opened = _Open(block)
        with self._inside(opened):
            self._nodes(body)
        if closing := [*self.declares.automatic_deallocations(self.scope), *opened.closing]:
            self.splicer.before[end] += [*self.splicer.take_label(end), *closing]
        return last_declaration

    def _postpone_directives(self, body: Sequence[Node]) -> Statement | None:
        """No call can stand among declarations, so those of the directives there follow the last one."""
        directives: list[Statement] = []
        last, count = None, 0
        for statement in statements_in(body):
            if statement.kind is Kind.DIRECTIVE:
                directives.append(statement)
            elif self.scope.owner.is_executable(statement):
                break
            else:
                definition = self.scope.unit.definitions.get(statement)
                last, count = definition.end if definition else statement, len(directives)
        if last:
            self.postponed.update(dict.fromkeys(directives[:count], last))
        return last

    def _insert(self, directive: Statement, lines: list[str]) -> None:
        declaration = self.postponed.get(directive)
        place = self.splicer.after[declaration] if declaration else self.splicer.before[directive]
        place += map(self._renamed, lines)

    def _renamed(self, text: str) -> str:
        for alias in self.aliases:
            text = alias.rename(text)
        return text

    def _nodes(self, nodes: Sequence[Node]) -> None:
        for node in nodes:
            try:
                if isinstance(node, Directed):
                    self._directed(node)
                elif isinstance(node, Nest):
                    self._nest(node)
                else:
                    self._statement(node)
            except FindingError as error:
                self.sites.findings.append(error.finding)

    @contextmanager
    def _inside(self, opened: _Open, scope: Scope | None = None) -> Iterator[None]:
        outer, self.scope = self.scope, scope or self.scope
        self.open.append(opened)
        try:
            yield
        finally:
            self.open.pop()
            self.scope = outer

    def _stub(self, node: Directed, original: Directed | None = None) -> Stub:
        place = original or node

        def is_fresh(symbol: Symbol) -> bool:
            return symbol.scope is self.scope and self.liveness.is_fresh_at(place, symbol)

        node = with_device_variables(self.scope, node) if self.is_cuda else node
        self.uses += [USE_CUDA] if node.directive.dialect is Dialect.CUF else []
        enclosing = tuple(site for opened in self.open for site in opened.sites)
        end = last_statement(node).span if node.body or node.end else None
        inside = statements_in(node.body) if node.directive.is_compute else ()
        used = sorted({name for each in inside if each.kind is not Kind.DIRECTIVE for name in each.names()})
        directive = with_mappers(self.sites.file, self.scope, node.directive, used)
        return self.sites.add(self.scope, directive, enclosing=enclosing, end=end, is_fresh=is_fresh)

    def _directed(self, node: Directed) -> None:
        construct = node.directive.construct
        if not node.directive.has_site or (self.is_routine and node.directive.dialect is Dialect.STDPAR):
            self._nodes(node.body)
        elif node.directive.is_compute:
            self._compute(node)
        elif construct is Construct.DECLARE:
            self._declare(node)
        elif construct in (Construct.DATA, Construct.HOST_DATA):
            self._bracketed(node)
        else:
            stub = self._stub(node)
            self._insert(node.head, stub.conditional(stub.run, []))

    def _declare(self, node: Directed) -> None:
        for stub in self.declares.in_procedure(self.scope, node.head, node.directive, not self.is_routine):
            self._insert(node.head, stub.run)
            opened = self.open[-1]
            opened.sites.append(stub.site.number)
            if stub.site.lifetime is Lifetime.SCOPE:
                opened.closing.insert(0, stub.end)

    def _compute(self, node: Directed) -> None:
        bounds = with_host_bounds(self.scope, node, self.sites.file.routines.needs_host)
        if node.directive.dialect is Dialect.CUF:
            bounds = replace(
                bounds, node=replace(bounds.node, directive=with_private_scalars(self.scope, node))
            )
        outer, self.scope = self.scope, self.scope.construct() if bounds.values else self.scope
        for name, value in bounds.values.items():
            self.scope.add(name, value.span).type = TypeSpec(
                "integer", value, kind=parse_expression("8", value.span)
            )
            self.declarations.append(f"integer(8) :: {name}")
        self.splicer.texts |= {head: new.written.text for head, new in bounds.heads.items()}
        try:
            self._region(node, bounds)
        finally:
            self.scope = outer

    def _region(self, node: Directed, bounds: HostBounds) -> None:
        is_in_loop = any(opened.node and is_loop(opened.node) for opened in self.open)
        region = lower_region(self.sites.file, Surroundings(self.scope, bounds.node, is_in_loop))
        self.sites.findings += region.findings
        self.sites.findings += (
            _lost_target(node, each)
            for each in region.aimed
            if self.liveness.is_target_used_after(node, each)
        )
        stub = self._stub(replace(node, directive=region.annotation.directive), node)
        self.sites.add_region(stub, self.scope, region, node, self.liveness)
        statements = list(statements_in(node.body))
        first = next((statement for statement in statements if statement.kind is not Kind.DIRECTIVE), None)
        head = first if first and node.directive.dialect is Dialect.STDPAR else node.head
        if first and not any(first.label in jump_labels(statement) for statement in statements):
            self._insert(head, self.splicer.take_label(first))
        self._insert(head, [f"{name} = {value.written}" for name, value in bounds.values.items()])
        for wanted in region.reallocations:
            self._insert(head, reallocate(self.declares, self.scope, wanted))
        self._insert(head, [*stub.run, "if (acc_emulate_on_host()) then"])
        self._append(node, [stub.end, "end if"])
        self.splicer.drop_rival_directives(head, last_statement(node))
        rewrite_loops(self.sites.file, self.scope, node.body, self.splicer)
        for statement in statements:
            self._rename(statement)

    def _append(self, node: Directed, lines: list[str]) -> None:
        last = last_statement(node)
        if last in self.postponed:
            self._insert(last, lines)
        else:
            self.splicer.after[last] += lines

    def _bracketed(self, node: Directed) -> None:
        stub = self._stub(node)
        aliases = self._aliases(node, stub)
        opening, skipping = stub.run, [stub.skip]
        for number, alias in aliases.items():
            opening += alias.aim_at_device(number)
            skipping += alias.aim_at_host()
        self._insert(node.head, stub.conditional(opening, skipping))
        arrays = ", ".join(
            f"{alias.elements} => {alias.pointer}" for alias in aliases.values() if alias.variable.rank
        )
        self._insert(node.head, [f"associate ({arrays})"] if arrays else [])
        outer, self.aliases = self.aliases, [*self.aliases, *aliases.values()]
        with self._inside(_Open(node, [stub.end], [stub.site.number] * node.directive.opens_scope)):
            self._nodes(node.body)
        self.aliases = outer
        self._append(node, [*["end associate"] * bool(arrays), stub.end])

    def _aliases(self, node: Directed, stub: Stub) -> dict[int, Alias]:
        """By the position of each variable among all of the directive's."""
        operands = Operands(self.sites.file, self.scope)
        named = [(clause, each) for clause in stub.site.directive.clauses for each in clause.references]
        aliases: dict[int, Alias] = {}
        for number, (clause, reference) in enumerate(named):
            if clause.word is Word.USE_DEVICE:
                name, is_value = f"acc_emulate_device_{stub.number}_{number}", "pointee" in clause.modifiers
                alias = aliases[number] = Alias.of(operands, reference, name, is_value=is_value)
                self.uses += alias.type.uses
                self.declarations.append(alias.declaration)
        return aliases

    def _nest(self, nest: Nest) -> None:
        if nest.head.kind is Kind.BLOCK and nest.end:
            outer, self.scope = self.scope, self.scope.construct(list(statements_in(nest.body)))
            self._scoping_unit(nest, nest.body, nest.end)
            self.scope = outer
            return
        rewrite_loop(self.sites.file, self.scope, nest, self.splicer)
        has_block = False
        if self._may_be_copied(nest.head):
            if nest.head.kind is Kind.DO:
                self._test_loop_in_place(nest.head)
                has_block = self._count_in_place(nest.head)
            elif nest.end:
                self._test_in_place(nest.head, nest.end)
        is_split = False
        for number, arm in enumerate(nest.arms):
            self._rewrite_cuda(arm.head)
            if number and nest.end and self._may_be_copied(arm.head):
                is_split |= self._test_arm_in_place(arm.head, nest.end)
            if is_split:
                self.splicer.texts[arm.head] = _NAMED_ARM.sub(r"\1\2", self.splicer.text_of(arm.head))
            self._rename(arm.head)
            with self._inside(_Open(nest), scope_of_arm(self.sites.file, self.scope, nest, arm)):
                self._nodes(arm.body)
        if nest.head.kind is Kind.DO and not nest.end:
            self._give_own_end(nest)
        if has_block:
            self.splicer.after[last_statement(nest)].append("end block")

    def _give_own_end(self, nest: Nest) -> None:
        """A DO that ends on a statement which we have added to gets a new last statement."""
        last, label = last_statement(nest), terminal_label(nest.head)
        if last.label == label and not self.splicer.after.get(last) and last not in self.splicer.unlabelled:
            return
        new = self.splicer.new_label()
        head = statement_at(self.splicer.text_of(nest.head), nest.head.span)
        control = Excerpt.of(head).after(r"do\d*").written
        self.splicer.texts[nest.head] = f"do {new} {control}"
        self.splicer.after[last].append(labelled(new, "continue"))

    def _rename(self, statement: Statement) -> None:
        text = self.splicer.text_of(statement)
        if statement.kind is not Kind.DIRECTIVE and (renamed := self._renamed(text)) != text:
            self.splicer.texts[statement] = renamed

    def _statement(self, statement: Statement) -> None:
        is_masked = any(isinstance(each.node, Nest) and each.node.head.kind in _MASKING for each in self.open)
        if statement.kind in (Kind.ACTION, Kind.ASSIGNMENT) and not is_masked:
            before, after = self.declares.around(self.scope, statement)
            if (before := before or self._before_jump(statement)) or after:
                self._surround(statement, before, after)
        if not is_masked and not self.splicer.before.get(statement):
            self._rewrite_cuda(statement)
        if not is_masked and self._may_be_copied(statement):
            is_tested = self._test_in_place(statement, statement)
            before, after = passed_in_place(Operands(self.sites.file, self.scope), statement)
            if before:
                self._surround(statement, before, after, TEST if is_tested else "")
        self._rename(statement)

    def _may_be_copied(self, statement: Statement) -> bool:
        is_as_written = not self.aliases and statement not in self.splicer.texts
        return (
            is_as_written
            and may_be_copied(self.scope, statement)
            and self.scope.owner.is_executable(statement)
        )

    def _test_in_place(self, head: Statement, end: Statement) -> bool:
        before, text = tested_in_place(Operands(self.sites.file, self.scope), head)
        if before:
            self.splicer.before[head] += [*self.splicer.take_label(head), *before]
            self.splicer.texts[head] = text
            self.splicer.after[end].insert(0, "end block")
        return bool(before)

    def _test_loop_in_place(self, head: Statement) -> None:
        lines, text = tested_in_place(Operands(self.sites.file, self.scope), head, ".true.")
        if lines:
            self.splicer.texts[head] = text
            self.splicer.after[head][:0] = [*lines, f"if (.not. {TEST}) exit", "end block"]

    def _count_in_place(self, head: Statement) -> bool:
        before, text = counted_in_place(Operands(self.sites.file, self.scope), head)
        if not before or self.splicer.is_under_loop_directive(head):
            return False
        self.splicer.before[head] += [*self.splicer.take_label(head), *before]
        self.splicer.texts[head] = text
        return True

    def _test_arm_in_place(self, head: Statement, end: Statement) -> bool:
        """An ELSE IF starts an IF of its own, which the later arms join, without the outer one's name."""
        if lines := tested_in_place(Operands(self.sites.file, self.scope), head)[0]:
            self.splicer.before[head] += ["else", *lines]
            self.splicer.texts[head] = f"if ({TEST}) then"
            self.splicer.before[end] += ["end if", "end block"]
        return bool(lines)

    def _rewrite_cuda(self, statement: Statement) -> None:
        if not self.is_cuda or not may_need_rewriting(self.scope, statement, bool(self.aliases)):
            return
        operands, names = Operands(self.sites.file, self.scope), [each.variable.text for each in self.aliases]
        if lines := rewritten(statement, operands, names, Additions(self.uses, self.declarations)):
            self.uses.append(USE_CUDA)
            if lines[1:]:
                self.splicer.before[statement] += self.splicer.take_label(statement)
            self.splicer.before[statement] += map(self._renamed, lines[:-1])
            self.splicer.texts[statement] = lines[-1]

    def _before_jump(self, statement: Statement) -> list[str]:
        """The calls that end the constructs that it leaves, innermost first."""
        if (
            not (jump := jump_of(statement))
            or jump.keyword in ("if", "continue")
            or (jump.selector and jump.targets)
        ):
            return []
        closing = self.declares.automatic_deallocations(self.scope.owner) if jump.keyword == "return" else []
        target = "".join(jump.targets)
        left = takewhile(lambda opened: not opened.holds(jump.keyword, target), reversed(self.open))
        for opened in left if any(each.closing for each in self.open) else ():
            closing += opened.closing
            if isinstance(opened.node, Directed):
                self.sites.findings.append(_leaves_early(statement, opened.node.directive))
        return closing

    def _surround(self, statement: Statement, before: list[str], after: list[str], test: str = "") -> None:
        self.splicer.before[statement] += self.splicer.take_label(statement)
        if isinstance(guarded := action_of(statement), Guarded):
            condition = test or guarded.condition.source.written
            before, after = [self._renamed(f"if ({condition}) then"), *before], [*after, "end if"]
            self.splicer.texts[statement] = guarded.action_text.written
        self.splicer.before[statement] += before
        self.splicer.after[statement][:0] = after


def _nullifications(scope: Scope) -> list[str]:
    """nvfortran starts local pointers as null, so a region may name one that this call leaves undefined."""
    if any(map(entry_name, scope.statements)):
        return []
    return [
        f"nullify({each.name})"
        for each in scope.declared.symbols.values()
        if each.has("pointer")
        and not (each.has("dummy", "result") or is_static(each) or is_saved_by_flag(each))
    ]


def _leaves_early(statement: Statement, directive: Directive) -> Finding:
    construct = directive.name
    message = f"this statement leaves the `{construct}` construct before its end, "
    message += f"which {directive.traits.title} forbids"
    help = f"jump to just before `end {construct}`, or use `enter data` and `exit data`"
    return Finding(Code.NONPORTABLE, message, statement.span, help=help)


def _lost_target(node: Directed, pointer: Symbol) -> Finding:
    message = f"the region gives `{pointer.name}` a new target, but the host's pointer keeps its own"
    help = f"aim it on the host, or add `private({pointer.name})` if only the region needs it"
    return Finding(Code.LOST_SCALAR_WRITE, message, node.directive.span, pointer.name, help=help)
