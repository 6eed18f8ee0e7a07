"""Parts of a statement's text, which remember where they came from.

Their patterns are for text that fparser never sees: formats, and the extensions that `nvhpc/` rewrites.
"""

from __future__ import annotations

import re
from functools import cache
from itertools import accumulate

from ....model.frozen import frozen
from ....model.reports.findings import FindingError, unsupported
from ....model.span import Span
from .statements import NAME, Statement, statement_at

_BRACKET = re.compile(r"[()\[\]]")
_compiled = cache(re.compile)


@frozen
class Excerpt:
    """False when empty."""

    statement: Statement
    start: int
    end: int

    @staticmethod
    def of(statement: Statement) -> Excerpt:
        """The statement, after the name of its construct."""
        return Excerpt(statement, len(statement.name) + 1 if statement.name else 0, len(statement.text))

    @staticmethod
    def of_text(text: str, span: Span) -> Excerpt:
        statement = statement_at(text, span)
        return Excerpt(statement, 0, len(statement.text))

    def __bool__(self) -> bool:
        return self.end > self.start

    @property
    def text(self) -> str:
        return self.statement.text[self.start : self.end]

    @property
    def written(self) -> str:
        start, end = self.statement.written_range(self.start, self.end)
        return self.statement.written.text[start:end]

    @property
    def span(self) -> Span:
        return self.statement.span_of(self.start, self.end)

    def cut(self, start: int, end: int | None = None) -> Excerpt:
        return Excerpt(self.statement, self.start + start, self.end if end is None else self.start + end)

    def before(self, rest: Excerpt) -> Excerpt:
        return Excerpt(self.statement, self.start, rest.start)

    def starts(self, prefix: str | tuple[str, ...]) -> bool:
        return self.statement.text.startswith(prefix, self.start, self.end)

    def take(self, pattern: str) -> tuple[str, Excerpt]:
        """What the pattern matches at the start, which may be nothing, and the rest."""
        found = _compiled(pattern).match(self.statement.text, self.start, self.end)
        return (found[0], self.cut(len(found[0]))) if found else ("", self)

    def after(self, pattern: str) -> Excerpt:
        return self.take(pattern)[1]

    def take_group(self) -> tuple[Excerpt, Excerpt]:
        """The inside of the brackets at the start, and what follows them."""
        depth = 0
        if self.starts(("(", "[")):
            for bracket in _BRACKET.finditer(self.statement.text, self.start, self.end):
                depth += 1 if bracket[0] in "([" else -1
                if depth == 0:
                    length = bracket.end() - self.start
                    return self.cut(1, length - 1), self.cut(length)
        raise self.not_understood()

    def take_optional_group(self) -> tuple[Excerpt | None, Excerpt]:
        return self.take_group() if self.starts("(") else (None, self)

    def take_keyword(self) -> tuple[str, Excerpt]:
        """The `kind` of `kind=8`, if there is one, and the value."""
        keyword, rest = self.take(rf"{NAME}=(?![=>])")
        return keyword[:-1], rest

    def split(self, separator: str = ",", most: int = -1) -> list[Excerpt]:
        """Splits at a pattern, where it stands outside all brackets."""
        parts: list[Excerpt] = []
        start, depth = self.start, 0
        for found in _compiled(rf"[()\[\]]|{separator}").finditer(self.statement.text, self.start, self.end):
            if found[0] in "([":
                depth += 1
            elif found[0] in ")]":
                depth -= 1
            elif depth == 0 and len(parts) != most:
                parts.append(Excerpt(self.statement, start, found.start()))
                start = found.end()
        return [*parts, Excerpt(self.statement, start, self.end)]

    def items(self) -> list[Excerpt]:
        return self.split() if self else []

    def partition(self, separator: str) -> tuple[Excerpt, Excerpt | None]:
        first, *rest = self.split(separator, 1)
        return first, rest[0] if rest else None

    @property
    def depth(self) -> int:
        return max(accumulate(1 if each in "([" else -1 for each in _BRACKET.findall(self.text)), default=0)

    def not_understood(self) -> FindingError:
        shown = self.written or self.statement.written.text.strip()
        return unsupported(f"the syntax of `{shown[:60]}`", self.span)
