"""Lowering the statements of a compute region or a routine."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ....model.directives.parsed import Directive
from ....model.directives.words import DECLARATIVE, Construct
from ....model.ir.expressions import Compound, Constant, Expression, Intrinsic, Name, Variable
from ....model.ir.statements import (
    Annotation,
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
    Return,
    Statement,
    Switch,
    While,
)
from ....model.ir.types import INT, VOID, Pointer, Record, VariableArray, innermost
from ....model.reports.findings import Code, FindingError, impossible, unsupported
from ....model.span import Span
from ...cfamily.annotations import annotate, nest_depth
from ...cfamily.branches import leaves
from ...cfamily.constants import as_type
from ...cfamily.conversions import cast, convert, decay, promote, promoted, size_in_bytes, truth
from ...cfamily.library import NOTHING
from ...cfamily.loops import ForLoop, lower_for
from ...cfamily.outline import Kind, Node, outline
from ...cfamily.placement import lacks_loop, statement_of
from ...core.cleanups import with_cleanups
from ...core.device_code import Governed
from ...core.refusals import is_refusal, refused
from ..context import Context, Role
from ..host.clauses import check_clauses
from ..reading.declarations import attributes
from ..reading.keywords import ASSEMBLY
from ..reading.parsing import parse_initializer
from ..reading.scopes import Symbol
from ..reading.types import declare_in_device_code
from .initializers import initial_value
from .variables import known_value

_LONGEST_CASE_RANGE = 4096


def lower_body(context: Context, node: Node) -> Body:
    """A statement as a scope of its own, without a `Block` around it. Faults go to `context.findings`."""
    with context.inner_scope():
        nodes = node.children if node.kind in (Kind.BLOCK, Kind.GROUP) else (node,)
        return _with_cleanups(context, _sequence(context, nodes))


def _with_cleanups(context: Context, body: Body) -> Body:
    return with_cleanups(body, lambda name: context.cleanups.get(name.variable, ()))


def _has_cleanup(context: Context, body: Body) -> bool:
    return any(isinstance(each, Declare) and each.variable in context.cleanups for each in body)


def _sequence(context: Context, nodes: Sequence[Node]) -> Body:
    body: list[Statement] = []
    for position, node in enumerate(nodes):
        is_declaration = context.scope.starts_declaration(node.first)
        try:
            body += _guarded(context, node)
        except FindingError as error:
            if not is_refusal(error) or any(map(_has_label, nodes[position:] if is_declaration else [node])):
                context.findings.append(error.finding)
            elif is_declaration:
                return (*body, *refused(error, _sequence(context, nodes[position + 1 :])))
            else:
                body += refused(error)
    return tuple(body)


def _has_label(node: Node) -> bool:
    return node.kind is Kind.LABEL or any(map(_has_label, node.children))


def _guarded(context: Context, node: Node) -> Body:
    outer, context.hoisted = context.hoisted, []
    try:
        statements = _statement(context, node)
        return (*context.hoisted, *statements)
    except RecursionError:
        context.findings.append(unsupported("nesting this deep in device code", _span(context, node)).finding)
        return ()
    finally:
        context.hoisted = outer


def _span(context: Context, node: Node) -> Span:
    return context.file.source.positions.span(node.first)


def _statement(context: Context, node: Node) -> Body:
    span = _span(context, node)
    match node.kind:
        case Kind.BLOCK | Kind.GROUP:
            return (Block(lower_body(context, node), span),)
        case Kind.IF:
            condition = _condition(context, node.first + 1)
            then, otherwise = [*(lower_body(context, child) for child in node.children), ()][:2]
            return (If(condition, then, otherwise, span),)
        case Kind.WHILE:
            return (While(_condition(context, node.first + 1), lower_body(context, node.children[0]), span),)
        case Kind.DO:
            body = lower_body(context, node.children[0])
            return (While(_condition(context, node.children[0].end + 1), body, span, tests_first=False),)
        case Kind.SWITCH:
            return (_switch(context, node),)
        case Kind.FOR:
            return _for(context, node, None)
        case Kind.LABEL:
            return _label(context, node)
        case Kind.DIRECTIVE:
            return _directive(context, node)
    return _simple(context, node.first, node.end)


def _condition(context: Context, parenthesis: int) -> Expression:
    return truth(context.value_of_tokens(range(parenthesis, context.file.source.tokens.after(parenthesis))))


def _simple(context: Context, first: int, end: int) -> Body:
    texts = context.file.source.tokens.texts
    word, span = texts[first], context.file.source.positions.span(first)
    if word == ";":
        return ()
    if word in ("break", "continue"):
        return (Break(span) if word == "break" else Continue(span),)
    if word == "goto" and texts[first + 2] == ";":
        return (Goto(texts[first + 1], span),)
    if word == "return":
        operand = range(first + 1, end - 1)
        return (Return(cast(context.value_of_tokens(operand), context.result) if operand else None, span),)
    if word in ASSEMBLY or word == "goto":
        raise impossible(f"in device code, {'a computed `goto`' if word == 'goto' else 'assembly'}", span)
    if context.scope.starts_declaration(first):
        symbols = context.scope.declare(context.scope.scan(first))
        return tuple(statement for symbol in symbols for statement in _declaration(context, symbol))
    return (Evaluate(context.value_of_tokens(range(first, end - 1)), span),)


def _declaration(context: Context, symbol: Symbol) -> Iterator[Statement]:
    file = context.file
    span = file.source.positions.span(symbol.position)
    if symbol.declaration.body is not None:
        raise unsupported("a nested function in device code", span)
    if symbol.is_function:
        return
    declared = declare_in_device_code(context, symbol)
    type = declared.type
    # Within a region, a static constant is as good as an automatic one.
    is_automatic = not symbol.is_static or context.role is Role.REGION
    if symbol.is_static and is_automatic and known_value(context, symbol) is None:
        help = "declare it ahead of the construct"
        raise unsupported(f"declaring the static variable `{symbol.name}` within a region", span, help)
    statements: list[Statement] = []
    if is_automatic and not symbol.is_typedef:
        if isinstance(record := innermost(type), Record) and not record.size:
            raise unsupported(f"in device code, the type of `{symbol.name}`", span)
        variable = Variable(
            symbol.name, type, span, alignment=max(declared.alignment, declared.typedef_alignment)
        )
        context.variables[file.identity(symbol)] = variable
        found = attributes(file.source.tokens, symbol.declaration.specifiers, symbol.declarator.tokens)
        if "cleanup" in found:
            call = f"{file.source.tokens.texts[found['cleanup'][1]]}(&{symbol.name})"
            context.cleanups[variable] = (
                Evaluate(context.fragment(call, span, symbol.declaration.end), span),
            )
        tokens = symbol.declarator.value
        syntax = parse_initializer(file.source, context.scope, tokens) if tokens else None
        if syntax and isinstance(type, VariableArray):  # its initializer can only be `{}`
            arguments = (
                convert(decay(Name(variable, span)), Pointer(VOID)),
                Constant(0, INT),
                size_in_bytes(type),
            )
            statements += [
                Declare(variable, None, span),
                Evaluate(Intrinsic("memset", arguments, Pointer(VOID), span), span),
            ]
        else:
            statements.append(Declare(variable, syntax and initial_value(context, type, syntax), span))
    # One declarator's extents may use the variable of the one before.
    hoisted, context.hoisted = context.hoisted, []
    yield from (*hoisted, *statements)


def _switch(context: Context, node: Node) -> Switch:
    value, outer = promote(_condition(context, node.first + 1)), context.case_type
    context.case_type = promoted(value.type)
    try:
        return Switch(value, lower_body(context, node.children[0]), _span(context, node))
    finally:
        context.case_type = outer


def _label(context: Context, node: Node) -> Body:
    tokens, span = context.file.source.tokens, _span(context, node)
    word = tokens.texts[node.first]
    if word != "case":
        return (Case(None, span) if word == "default" else Label(word, span),)
    dots = tokens.find("...", node.first, node.end - 1)
    low = context.constant(range(node.first + 1, dots))
    high = context.constant(range(dots + 1, node.end - 1)) if dots < node.end - 1 else low
    if high - low > _LONGEST_CASE_RANGE:
        raise unsupported(f"a range of more than {_LONGEST_CASE_RANGE} cases", span)
    return tuple(Case(int(as_type(value, context.case_type) or 0), span) for value in range(low, high + 1))


def _for(context: Context, node: Node, annotation: Annotation | None) -> Body:
    tokens = context.file.source.tokens
    close = tokens.partner[node.first + 1]
    first_semicolon = tokens.find(";", node.first + 2, close)
    second_semicolon = tokens.find(";", first_semicolon + 1, close)
    test, step = range(first_semicolon + 1, second_semicolon), range(second_semicolon + 1, close)
    collapsed = context.collapsed_loops
    with context.inner_scope():
        initial = _simple(context, node.first + 2, first_semicolon + 1)
        condition = truth(context.value_of_tokens(test)) if test else None
        stepping = context.value_of_tokens(step) if step else None
        initial, context.hoisted = (*initial, *context.hoisted), []
        context.collapsed_loops = nest_depth(annotation) - 1 if annotation else max(collapsed - 1, 0)
        body = lower_body(context, node.children[0])
        context.collapsed_loops = collapsed
    loop = ForLoop(initial, condition, stepping, body, _span(context, node), annotation, collapsed > 0)
    statements, findings = lower_for(loop)
    context.findings += findings
    if _has_cleanup(context, initial):
        raise unsupported("in device code, the attribute `cleanup` in the header of a loop", loop.span)
    return statements


def _directive(context: Context, node: Node) -> Body:
    directive = context.file.source.directives.get(node.first)
    if directive is None or directive.construct in (*DECLARATIVE, Construct.DECLARE):
        return ()
    try:
        check_clauses(context, directive, node.first)
        return GovernedStatement(context, node, directive).lower()
    except FindingError as error:
        if directive.is_for_host_compiler and context.role is Role.ROUTINE:  # only the host may ever run it
            raise FindingError(replace(error.finding, code=Code.UNSUPPORTED)) from None
        raise


class GovernedStatement(Governed):
    def __init__(self, context: Context, node: Node, directive: Directive) -> None:
        super().__init__(directive, in_routine=context.role is Role.ROUTINE)
        self._context = context
        self._node = node

    def annotation(self) -> Annotation:
        pragma = self._node.first
        return annotate(self.directive, lambda text: self._context.fragment(text.text, text.span, pragma))

    def loop(self, annotation: Annotation) -> Body:
        loop = statement_of(self.directive, self._node)
        while loop.kind is Kind.BLOCK and len(loop.children) == 1:
            loop = loop.children[0]
        if loop.kind is not Kind.FOR:
            raise lacks_loop(self.directive)
        return _for(self._context, loop, annotation)

    def statements(self) -> Body:
        if not self.directive.takes_statement:
            return ()
        return lower_body(self._context, statement_of(self.directive, self._node))


def lower_statement_expression(context: Context, brace: int) -> Expression:
    source = context.file.source
    block = outline(source, brace)
    if leaves(source, block):
        raise unsupported("a jump out of a statement expression", _span(context, block))
    known_faults = len(context.findings)
    body = lower_body(context, block)
    if context.role is Role.INQUIRY and len(context.findings) > known_faults:
        raise FindingError(context.findings[-1])
    if _has_cleanup(context, body):
        raise unsupported("the attribute `cleanup` in a statement expression", _span(context, block))
    if body and isinstance(body[-1], Evaluate):
        return Compound(body[:-1], body[-1].expression)
    return Compound(body, NOTHING)
