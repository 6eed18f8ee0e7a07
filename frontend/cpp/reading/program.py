"""A source file as libclang parsed it."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from ....model.directives.parsed import Directive
from ....model.frozen import frozen
from ....model.ir.expressions import Variable
from ....model.span import Span
from ...cfamily.source import Source
from .classes import Classes
from .implicit_calls import ImplicitCalls
from .libclang import CLASS_TEMPLATES, FUNCTIONS, RECORDS, Node, parse
from .parser_input import ParserInput, mentioned
from .types import Types

FILE_NAME = "acc-emulate-input.cpp"
_MAY_BE_MEMBERS = FUNCTIONS | RECORDS
_CALLABLES = FUNCTIONS | {"FunctionTemplate", "LambdaExpr"}


@frozen
class Marker:
    """A directive, in one instantiation of the code around it."""

    token: int
    directive: Directive
    node: Node
    texts: tuple[str, ...]  # of the expressions that it mentions

    @property
    def statement(self) -> Node:
        return self.node.children[-1]

    @property
    def expressions(self) -> dict[str, Node]:
        """By their text. The marker's probe, if it has one, goes by the empty text."""
        chain = self.node.children[0].bare
        if self.node.kind == "StaticAssert":
            chain = chain.children[0].bare
        nodes: list[Node] = []
        while chain.kind == "BinaryOperator":
            chain, last = chain.children
            nodes.insert(0, last)
        casts = [chain, *nodes][:-1]
        texts = [*self.texts, ""]
        return {text: cast.operands[-1].bare for text, cast in zip(texts, casts, strict=False)}


@frozen
class Occurrence:
    """A node with its ancestors, outermost first."""

    token: int
    node: Node
    ancestors: tuple[Node, ...]

    @property
    def callables(self) -> list[Node]:
        """The functions and lambdas around it."""
        return [node for node in self.ancestors if node.kind in _CALLABLES]

    @property
    def is_pattern(self) -> bool:
        """Whether this is a template as written, rather than code that can run."""
        return any(map(is_template, self.ancestors))


def is_template(node: Node) -> bool:
    if node.kind == "LambdaExpr":
        return any(
            "type-parameter-" in child.type.spelling for child in node.children if child.kind == "ParmDecl"
        )
    if node.kind == "FunctionTemplate" or node.kind in CLASS_TEMPLATES:
        return True
    return node.kind in _MAY_BE_MEMBERS and node.parent is not None and is_template(node.parent)


class Program:
    def __init__(self, source: Source, copy: ParserInput, flags: Sequence[str]) -> None:
        self.source = source
        self._copy = copy
        unit, self.errors = parse(FILE_NAME, copy.text, flags)
        self.all_declarations = unit.children
        self.implicit_calls = ImplicitCalls(unit)
        self.declarations = [node for node in self.all_declarations if not node.is_library]
        self.classes = Classes(self.all_declarations)
        self.types = Types(self.classes)
        self.constant_cells: dict[Node, Variable] = {}  # for the constants whose addresses are used

    def token_of(self, node: Node) -> int:
        """The token of a declaration's name."""
        return self._copy.token_at(node.offset)

    def tokens_of(self, node: Node) -> range:
        return range(self._copy.token_at(node.start), self._copy.token_at(node.end - 1) + 1)

    def text_of(self, node: Node) -> str:
        return self._copy.text[node.start : node.end].decode(errors="surrogateescape")

    def span(self, node: Node) -> Span:
        if not node.is_expression and node.kind in FUNCTIONS | {"VarDecl", "ParmDecl"}:
            return self.source.positions.span(self.token_of(node))
        tokens = self.tokens_of(node)
        return self.source.positions.span(tokens.start, tokens.stop - 1 if node.is_expression else None)

    def marker(self, node: Node) -> Marker | None:
        if node.kind not in ("IfStmt", "StaticAssert") or node.is_library:
            return None
        token = self._copy.token_at(node.start)
        directive = self.source.directives.get(token)
        return Marker(token, directive, node, tuple(mentioned(directive))) if directive else None

    def free_functions(self, record: Node) -> list[Node]:
        """The functions that may be operators of a class: its friends, its neighbours, and instantiations."""
        friends = [each for child in record.children if child.kind == "FriendDecl" for each in child.children]
        neighbours = record.parent.children if record.parent and record.parent.kind == "Namespace" else []
        return [
            node for node in (*friends, *neighbours, *self.all_declarations) if node.kind == "FunctionDecl"
        ]

    def find(self, tokens: Sequence[int], kinds: Sequence[str]) -> list[Occurrence]:
        """The nodes of these kinds that start at the ascending tokens, templates before their instances."""
        found = {each.node: each for each in self._search(self.declarations, (), tokens, kinds)}
        return sorted(found.values(), key=lambda each: (each.token, -sum(map(is_template, each.ancestors))))

    def _search(
        self, nodes: Sequence[Node], ancestors: tuple[Node, ...], tokens: Sequence[int], kinds: Sequence[str]
    ) -> Iterator[Occurrence]:
        for node in nodes:
            if not node.end or node.is_library:
                continue
            extent = self.tokens_of(node)
            position = bisect_left(tokens, extent.start)
            if position == len(tokens) or tokens[position] not in extent:
                continue
            if tokens[position] == extent.start and node.kind in kinds:
                yield Occurrence(extent.start, node, ancestors)
            yield from self._search(node.children, (*ancestors, node), tokens, kinds)

    def token_at(self, offset: int) -> int:
        return self._copy.token_at(offset)
