"""The variables in directives' clauses, with their places in the file."""

import re
from collections.abc import Iterable, Iterator

from ...model.directives.parsed import Clause, DataReference, HostText
from ...model.directives.words import Word
from ...model.frozen import frozen
from ...model.span import Span
from .outline import Node
from .syntax import bare, closing

MAPPING = frozenset({Word.COPY, Word.COPYIN, Word.COPYOUT, Word.CREATE})
WITH_SECTIONS = MAPPING | {Word.PRESENT, Word.HOST, Word.DEVICE, Word.DELETE, Word.NO_CREATE}


def extent(span: Span) -> tuple[int, int]:
    """Of a span in a `Node.directive`."""
    return span.column - 1, span.column - 1 + span.length


def written(node: Node, part: DataReference | HostText) -> str:
    start, end = extent(part.span)
    text = " ".join(node.file.code[start:end].split())
    return text.lower() if node.file.is_fortran else text


def clause_extent(node: Node, clause: Clause) -> tuple[int, int]:
    start, end = extent(clause.span)
    opening = re.compile(r"\s*\(").match(node.file.code, end, node.head_end)
    return start, closing(node.file.code, opening.end() - 1) if opening else end


@frozen
class Mention:
    node: Node
    clause: Clause
    reference: DataReference

    @property
    def word(self) -> Word:
        return self.clause.word

    @property
    def name(self) -> str:
        return bare(self.reference.base)

    @property
    def offset(self) -> int:
        return extent(self.reference.span)[0]

    @property
    def text(self) -> str:
        return written(self.node, self.reference)


def mentions_in(nodes: Iterable[Node]) -> Iterator[Mention]:
    for node in nodes:
        seen: set[Span] = set()  # OpenMP's parser adds the clauses that others imply
        for clause in node.directive.clauses if node.directive else ():
            yield from (Mention(node, clause, each) for each in clause.references if each.span not in seen)
            seen.update(each.span for each in clause.references)


def mention_at(node: Node, span: Span) -> Mention | None:
    offset = node.file.offset(span)
    for mention in mentions_in([node]) if span.column and offset is not None else ():
        if offset in range(*extent(mention.reference.span)):
            return mention
    return None
