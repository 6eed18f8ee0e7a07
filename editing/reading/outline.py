"""The nesting of a file's statements and directives, alike for all languages."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property, lru_cache

from ...model.dialects.parser import parse_directive
from ...model.directives.parsed import Directive
from ...model.directives.text import DirectiveText
from ...model.directives.words import Construct
from ...model.reports.findings import FindingError
from ...model.span import Language, Span
from .text import Text

FIXED_WIDTH = 72
_BEFORE_SENTINEL = re.compile(r"#\s*pragma\s+|.\$")


class Role(Enum):
    SCOPE = auto()  # a file, module, namespace, class or interface block
    PROCEDURE = auto()
    BLOCK = auto()
    LOOP = auto()
    BRANCH = auto()
    ARM = auto()  # `else`, `case`, `contains` and labels, which stand among the statements that they part
    SPECIFICATION = auto()  # in C, only those outside functions
    STATEMENT = auto()
    DIRECTIVE = auto()  # the statements of a construct are its children
    MACRO = auto()  # a name in front of a statement, which may stand for a directive


class SourceFile(Text):
    def __init__(self, name: str, saved: str, language: Language, width: int | None = None) -> None:
        super().__init__(name, saved)
        self.language = language
        self.width = width  # the last column of fixed form; None in any other
        self.code = ""  # the text with blanks for comments, continuation marks and preprocessor lines
        self.root = Node(self, Role.SCOPE, 0, 0, len(self.text))

    @property
    def is_fortran(self) -> bool:
        return self.language is Language.FORTRAN

    @cached_property
    def directives(self) -> list[Node]:
        return [node for node in self.root.walk() if node.role is Role.DIRECTIVE]

    def node_at(self, span: Span) -> Node | None:
        """The innermost that holds the place. Without a column, that is its line's first code."""
        if (offset := self.offset(span)) is None:
            return None
        rest = self.code[offset : self.line_end(offset)]
        if not rest.strip():
            offset = self.line_start(offset)
            rest = self.code[offset : self.line_end(offset)]
        offset += len(rest) - len(rest.lstrip())
        node = self.root
        while inner := next((each for each in node.children if each.start <= offset < each.end), None):
            node = inner
        return node if node.parent else None


@lru_cache(maxsize=16)
def _parsed(text: DirectiveText, language: Language, fixed_form: bool) -> Directive | None:
    """The edits for many findings may each read one long directive several times."""
    try:
        return parse_directive(text, language, fixed_form=fixed_form)[0]
    except FindingError:
        return None


@dataclass(eq=False)
class Node:
    file: SourceFile = field(repr=False)
    role: Role
    start: int
    head_end: int  # of its own statement or directive, without what that governs
    end: int
    name: str = ""  # of a procedure
    parent: Node | None = field(default=None, repr=False)
    children: list[Node] = field(default_factory=list, repr=False)
    closer: Node | None = field(default=None, repr=False)  # Fortran's `end` directive

    def add(self, child: Node) -> Node:
        child.parent = self
        self.children.append(child)
        return child

    @property
    def head(self) -> str:
        """On one line, and in lower case for Fortran."""
        return self._plain(self.head_end)

    @property
    def code(self) -> str:
        return self._plain(self.end)

    def _plain(self, end: int) -> str:
        text = " ".join(self.file.code[self.start : end].split())
        return text.lower() if self.file.is_fortran else text

    @property
    def line(self) -> int:
        return self.file.line_of(self.start)

    @cached_property
    def directive(self) -> Directive | None:
        """None if it is none, or is faulty. The columns of its spans are offsets in the file, plus one."""
        file = self.file
        before = _BEFORE_SENTINEL.match(file.code, self.start)
        if self.role is not Role.DIRECTIVE or not before:
            return None
        origin = Span(file.name, self.line, before.end() + 1)
        text = DirectiveText(file.code[before.end() : self.head_end], ((0, origin),))
        return _parsed(text, file.language, file.width is not None)

    def is_a(self, *constructs: Construct) -> bool:
        return self.directive is not None and self.directive.construct in constructs

    @property
    def is_compute(self) -> bool:
        return self.directive is not None and self.directive.is_compute

    def walk(self) -> Iterator[Node]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.children)

    def outward(self) -> Iterator[Node]:
        """Itself, then what holds it."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    def holds(self, other: Node) -> bool:
        return self in other.outward()

    @property
    def procedure(self) -> Node | None:
        """A lambda belongs to the function around it."""
        return next((node for node in self.outward() if node.role is Role.PROCEDURE), None)

    @property
    def region(self) -> Node | None:
        """The compute construct that it is, or lies in."""
        return next((node for node in self.outward() if node.is_compute), None)

    @property
    def governor(self) -> Node | None:
        """The directive of a loop. One for the host's threads may stand between."""
        parent = self.parent
        if not parent or not parent.directive or not parent.directive.takes_loop:
            return None
        region = parent.region
        is_hosts = parent.directive.is_for_host_compiler and not (region and "omp" in region.head[:12])
        return parent.governor if is_hosts else parent

    def siblings(self) -> tuple[list[Node], list[Node]]:
        """Those before it, and those after."""
        nodes = self.parent.children if self.parent else [self]
        if self not in nodes:  # the heading of an empty procedure
            return [], []
        position = nodes.index(self)
        return nodes[:position], nodes[position + 1 :]
