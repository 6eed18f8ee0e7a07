"""The nesting of statements, read from tokens alone, so that it holds for code that our parsers reject."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto

from ...model.frozen import frozen
from ...model.reports.findings import unsupported
from .source import Source
from .tokens import is_name

DEEPEST_NESTING = 2000  # each `else if` counts as a level


class Kind(Enum):
    BLOCK = auto()
    GROUP = auto()  # labels or standalone directives, and the statement after them, as a body without braces
    IF = auto()
    FOR = auto()
    WHILE = auto()
    DO = auto()
    SWITCH = auto()
    LABEL = auto()  # `name:`, `case …:` or `default:`, without the statement that follows
    DIRECTIVE = auto()  # a construct's statement is its child
    SIMPLE = auto()  # anything else; its children are those blocks within it that hold a directive


LOOPS = frozenset({Kind.FOR, Kind.WHILE, Kind.DO})
_WITH_HEADER = {"if": Kind.IF, "for": Kind.FOR, "while": Kind.WHILE, "switch": Kind.SWITCH}


@frozen
class Node:
    kind: Kind
    first: int
    end: int  # the token after its last
    children: tuple[Node, ...] = ()

    def walk(self) -> Iterator[Node]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children))

    def holds(self, index: int) -> bool:
        return self.first <= index < self.end

    def scope_of(self, index: int) -> Node:
        """The innermost block or `for` that holds a token, or else this node."""
        return next(
            (node for node in reversed(self.path_to(index)) if node.kind in (Kind.BLOCK, Kind.FOR)), self
        )

    def path_to(self, index: int) -> list[Node]:
        """This node and those beneath it that hold a token, outermost first."""
        path = [self]
        while True:
            children = path[-1].children
            position = bisect_right(children, index, key=lambda child: child.first) - 1
            if position < 0 or not children[position].holds(index):
                return path
            path.append(children[position])


def outline(source: Source, index: int) -> Node:
    """The statement that starts at a token. The file's brackets must pair up."""
    return _Reader(source).statement(index, 0)


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._tokens = source.tokens
        self._texts = source.tokens.texts

    def statement(self, first: int, depth: int) -> Node:
        if depth > DEEPEST_NESTING:
            what = f"nesting statements more than {DEEPEST_NESTING} deep"
            raise unsupported(what, self._source.positions.span(first))
        word = self._texts[first]
        if word == "{":
            return self._block(first, depth)
        if word == self._texts[first + 1] == "[":  # an attribute, which matters only to a declaration
            inner = self.statement(self._tokens.after(first), depth + 1)
            return replace(inner, first=first) if inner.kind is Kind.SIMPLE else inner
        if word.startswith("#pragma"):
            return self._directive(first, depth)
        if word in _WITH_HEADER:
            return self._headed(first, depth)
        if word == "do":
            body = self._body(first + 1, depth)
            return Node(Kind.DO, first, self._simple(body.end, depth).end, (body,))
        if word == "case":
            return Node(Kind.LABEL, first, self._end_of_case(first))
        if self._texts[first + 1] == ":" and is_name(word):
            return Node(Kind.LABEL, first, first + 2)
        return self._simple(first, depth)

    def _at_end(self, index: int) -> bool:
        return self._texts[index] in ("}", ")", "]", "")

    def _block(self, first: int, depth: int) -> Node:
        children = []
        index = first + 1
        while not self._at_end(index):
            children.append(self.statement(index, depth + 1))
            index = children[-1].end
        return Node(Kind.BLOCK, first, self._tokens.after(first), tuple(children))

    def _directive(self, first: int, depth: int) -> Node:
        if self._is_standalone(first) or self._at_end(first + 1) or self._texts[first + 1] == "else":
            return Node(Kind.DIRECTIVE, first, first + 1)
        body = self._body(first + 1, depth)
        return Node(Kind.DIRECTIVE, first, body.end, (body,))

    def _is_standalone(self, index: int) -> bool:
        directive = self._source.directives.get(index)
        return directive is None or not directive.takes_statement

    def _headed(self, first: int, depth: int) -> Node:
        kind = _WITH_HEADER[self._texts[first]]
        header = first + 2 if self._texts[first + 1] == "constexpr" else first + 1
        if self._texts[header] != "(":
            return self._simple(first, depth)
        bodies = [self._body(self._tokens.after(header), depth)]
        if kind is Kind.IF and self._texts[bodies[0].end] == "else":
            bodies.append(self._body(bodies[0].end + 1, depth))
        return Node(kind, first, bodies[-1].end, tuple(bodies))

    def _body(self, first: int, depth: int) -> Node:
        nodes = [self.statement(first, depth + 1)]
        while self._is_prefix(nodes[-1]):
            if self._at_end(nodes[-1].end) or self._texts[nodes[-1].end] == "else":
                break
            nodes.append(self.statement(nodes[-1].end, depth + 1))
        return Node(Kind.GROUP, first, nodes[-1].end, tuple(nodes)) if self._is_prefix(nodes[0]) else nodes[0]

    def _is_prefix(self, node: Node) -> bool:
        return node.kind is Kind.LABEL or (node.kind is Kind.DIRECTIVE and self._is_standalone(node.first))

    def _end_of_case(self, index: int) -> int:
        open_conditionals = 0
        while not self._at_end(index):
            open_conditionals += {"?": 1, ":": -1}.get(self._texts[index], 0)
            index = self._tokens.after(index)
            if open_conditionals < 0:
                break
        return index

    def _simple(self, first: int, depth: int) -> Node:
        index = first
        while not self._at_end(index):
            previous, index = index, self._tokens.after(index)
            if self._texts[previous] == ";" or self._ends_with_block(first, previous):
                break
        return Node(Kind.SIMPLE, first, index, tuple(self._blocks_with_directives(first, index, depth)))

    def _ends_with_block(self, first: int, index: int) -> bool:
        """A nested function, or the last handler of a `try`, needs no semicolon."""
        if self._texts[index] != "{" or self._texts[index - 1] != ")":
            return False
        following = self._texts[self._tokens.after(index)]
        if self._texts[first] == "try":
            return following != "catch"
        return is_name(following) or following.startswith(("#", "{"))

    def _blocks_with_directives(self, index: int, end: int, depth: int) -> Iterator[Node]:
        if not self._tokens.pragmas_in(index, end):
            return
        while index < end:
            if self._texts[index] != "{":
                index += 1
                continue
            if self._tokens.pragmas_in(index, self._tokens.after(index)):
                yield self._block(index, depth + 1)
            index = self._tokens.after(index)
