"""The directives that host code executes: a `Site` in the unit, and a stub in the host text, for each."""

from collections.abc import Iterable, Iterator
from itertools import chain

from ....model.directives.parsed import DataReference, Directive
from ....model.directives.words import Construct, Lifetime
from ....model.ir.operands import Form, HostValue, Operand
from ....model.reports.findings import FindingError
from ...cfamily.branches import illegal_branches
from ...cfamily.operands import Passed
from ...cfamily.outline import Kind, Node
from ...cfamily.placement import brace_group, report_misplaced, split_declare, statement_of
from ...cfamily.stubs import HostEditor, Stub
from ...core.sites import Enclosing, Place, SiteTable, governs_a_declaration, keeping
from ..context import Context, File, Role
from ..lowering.regions import lower_region
from ..lowering.routines import note_routine_directive
from ..openmp import with_mappers
from ..reading.keywords import ASSEMBLY
from ..reading.scopes import Symbol
from .clauses import check_clauses, clause_arguments, root_symbol, whole_variable
from .functions import HostFunction


class Sites:
    """Takes a file's `declare` directives and functions in source order."""

    def __init__(self, file: File) -> None:
        self._file = file
        self._source = file.source
        self.editor = HostEditor(file.source)
        self.table = SiteTable()
        self.orphaned_loops: dict[str, Directive] = {}  # the first in each function
        self._static_sites: Enclosing = ()

    def add_file_scope_declare(self, directive: Directive, pragma: int) -> None:
        context = Context(self._file, self._file.scope)
        check_clauses(context, directive, pragma)
        _note_declared(context, directive, pragma)
        # The stub stands at the end of the file, where more may be known of an `extern` array.
        end = self._source.tokens.count
        if part := keeping(directive, lambda reference: _has_size(context, reference, end)):
            stub = Stub(pragma, self.table.next_number, part, clause_arguments(context, part, end))
            self.table.add(part, Place("", self._line_of(pragma)), _operands(stub), Lifetime.PROGRAM)
            self.table.initializers.append(self.editor.initializer(stub))
            self._static_sites += (stub.number,)

    def add_function(self, symbol: Symbol) -> None:
        function = HostFunction(self._file, symbol)
        self._source.findings += illegal_branches(self._source, function.body)
        pragmas = self._source.tokens.pragmas_in(function.body.first, function.body.end)
        report_misplaced(self._source, (index for index in pragmas if index not in function.scopes))
        for local in chain.from_iterable(function.locals.values()):
            self._drop_register(local)
        self._visit(function, function.body, self._static_sites)

    def _drop_register(self, symbol: Symbol) -> None:
        """Stubs take the addresses of variables, which `register` forbids."""
        texts, declaration = self._source.tokens.texts, symbol.declaration
        if "register" in declaration.words and ASSEMBLY.isdisjoint(texts[symbol.position : declaration.end]):
            keyword = texts.index("register", declaration.specifiers.start)
            self.editor.replace(keyword, "" if declaration.has_type else "int")

    def _visit(self, function: HostFunction, node: Node, enclosing: Enclosing) -> None:
        if node.kind is Kind.GROUP:
            brace_group(self._source, self.editor, node)
        for child in node.children:
            directive = self._source.directives.get(child.first) if child.kind is Kind.DIRECTIVE else None
            if directive is None:
                self._visit(function, child, enclosing)
            elif directive.construct is Construct.DECLARE:
                enclosing += self._directive(function, child, directive, enclosing)
            else:
                opened = self._directive(function, child, directive, enclosing)
                if not directive.is_compute:
                    self._visit(function, child, enclosing + opened)

    def _directive(
        self, function: HostFunction, node: Node, directive: Directive, enclosing: Enclosing
    ) -> Enclosing:
        """Returns the sites whose scope it opens."""
        context = Context(self._file, function.scopes[node.first], Role.REGION, function.symbol.name)
        opened: list[int] = []
        try:
            if directive.construct is Construct.LOOP and not directive.is_for_host_compiler:
                self.orphaned_loops.setdefault(function.symbol.name, directive)
            elif directive.construct is Construct.ROUTINE:
                note_routine_directive(context, directive, node.first)
            elif directive.has_site:
                for part, lifetime in self._parts(
                    context, with_mappers(context, directive, node), node.first
                ):
                    number = self._add_site(context, function, node, part, lifetime, enclosing)
                    opened += [number] * part.opens_scope
        except FindingError as error:
            context.findings.append(error.finding)
        self._source.findings += context.findings
        return tuple(opened)

    def _parts(
        self, context: Context, directive: Directive, pragma: int
    ) -> Iterable[tuple[Directive, Lifetime]]:
        check_clauses(context, directive, pragma)
        if directive.construct is not Construct.DECLARE:
            return [(directive, Lifetime.SCOPE)]
        _note_declared(context, directive, pragma)
        return split_declare(directive, lambda each: root_symbol(context, each, pragma).is_static)

    def _add_site(
        self,
        context: Context,
        function: HostFunction,
        node: Node,
        directive: Directive,
        lifetime: Lifetime,
        enclosing: Enclosing,
    ) -> int:
        arguments = clause_arguments(context, directive, node.first)
        region = end = None
        if directive.takes_statement:
            statement, end = statement_of(directive, node), self._source.positions.span(node.end - 1)
            if statement.kind is Kind.SIMPLE and context.scope.starts_declaration(statement.first):
                raise governs_a_declaration(directive)
        if directive.is_compute:
            region, captures = lower_region(context, function, node, directive)
            arguments += captures
        arguments = [
            function.with_freshness(a, node.first) if isinstance(a, Passed) else a for a in arguments
        ]
        stub = Stub(node.first, self.table.next_number, directive, arguments)
        roots = {reference.root for clause in directive.clauses for reference in clause.references}
        self.editor.place(
            stub, node, lifetime, [each for root in roots for each in function.declarators(root)]
        )
        place = Place(function.symbol.name, self._line_of(function.symbol.position), enclosing, end)
        self.table.amend(self.table.add(directive, place, _operands(stub), lifetime), region=region)
        return stub.number

    def _line_of(self, token: int) -> int:
        return self._source.positions.place(token)[1]


def _operands(stub: Stub) -> Iterator[Operand]:
    return (each.variable if isinstance(each, Passed) else HostValue() for each in stub.arguments)


def _note_declared(context: Context, directive: Directive, pragma: int) -> None:
    for clause in directive.clauses:
        for reference in clause.references:
            if reference.base == reference.root:
                context.file.declared.add(context.file.identity(root_symbol(context, reference, pragma)))


def _has_size(context: Context, reference: DataReference, position: int) -> bool:
    operand = whole_variable(context, root_symbol(context, reference, position), position)
    return bool(reference.subscripts) or operand.variable.form is not Form.ARRAY or operand.extents[0] != "-1"
