"""A stretch of a directive's text that knows its place, and can be cut at brackets, commas and colons."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cache
from string import ascii_lowercase, ascii_uppercase

from ..directives.parsed import HostText
from ..directives.text import DirectiveText
from ..frozen import frozen
from ..reports.findings import FindingError, invalid_directive
from ..span import Language, Span

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_FORTRAN_STRING = r"'[^']*'|\"[^\"]*\""
_C_STRING = r"(?<![0-9])'(?:\\.|[^'\\])*'|\"(?:\\.|[^\"\\])*\""  # after a digit, `'` separates digits
_TEMPLATE_ARGUMENTS = r"(?<=\w)<(?:[\w\s,:*]|<[\w\s,:*]*>)*>(?=\s*(?:[({.,\[]|::|$))"
_UNCUT = {
    Language.FORTRAN: _FORTRAN_STRING,
    Language.C: _C_STRING,
    Language.CPP: rf"{_C_STRING}|{_TEMPLATE_ARGUMENTS}|::(?!:)",
}
_RUNS = {language: rf"{uncut}|\s+|[^\s'\"<:]+|." for language, uncut in _UNCUT.items()}
_ATOMS = {language: rf"{uncut}|[][(){{}},:?]" for language, uncut in _UNCUT.items()}
_LOWER_CASE = str.maketrans(ascii_uppercase, ascii_lowercase)
_IDLE_BLANKS = re.compile(rf"({_C_STRING}|(?<=\w) (?=\w)|(?<=[-+&]) (?=[-+&]))| ")


@frozen
class Fragment:
    """Trimmed text. In Fortran it is in lower case, and in fixed form without blanks, strings apart."""

    text: str
    offsets: tuple[int, ...]  # of each character in `origin`, then of the end
    origin: DirectiveText
    language: Language

    @staticmethod
    def of(origin: DirectiveText, language: Language, fixed_form: bool) -> "Fragment":
        kept: list[str] = []
        offsets: list[int] = []
        for run in re.finditer(_RUNS[language], origin.text):
            text = run[0]
            if text.isspace():
                text = "" if fixed_form else " " * len(text)
            elif language is Language.FORTRAN and text[0] not in "'\"":
                text = text.translate(_LOWER_CASE)
            kept.append(text)
            offsets += range(run.start(), run.start() + len(text))
        return Fragment("".join(kept), (*offsets, len(origin.text)), origin, language).cut(0)

    def __bool__(self) -> bool:
        return bool(self.text)

    @property
    def span(self) -> Span:
        last = self.offsets[max(len(self.text) - 1, 0)]
        return self.origin.span(self.offsets[0], last + 1)

    @property
    def preceding_span(self) -> Span:
        """The place of the last character before this fragment, blanks aside."""
        end = len(self.origin.text[: self.offsets[0]].rstrip())
        return self.origin.span(max(end - 1, 0), end)

    @property
    def squeezed(self) -> str:
        """The text with only those blanks that keep two tokens apart."""
        return _IDLE_BLANKS.sub(r"\1", re.sub(" +", " ", self.text))

    def host_text(self, key: str = "") -> HostText:
        return HostText(self.text, self.span, key)

    def error(self, message: str, help: str = "") -> FindingError:
        return invalid_directive(message, self.span, help)

    def cut(self, start: int, end: int | None = None) -> "Fragment":
        part = self.text[start:end]
        text = part.strip(" ")
        if text:
            start += part.index(text[0])
        return Fragment(text, self.offsets[start : start + len(text) + 1], self.origin, self.language)

    def take(self, pattern: str) -> tuple["Fragment", "Fragment"]:
        """What matches at the start, which may be nothing, and the rest."""
        match = re.match(pattern, self.text)
        end = match.end() if match else 0
        return self.cut(0, end), self.cut(end)

    def before(self, rest: "Fragment") -> "Fragment":
        """What is left when the tail `rest` is taken off."""
        return self.cut(0, len(self.text) - len(rest.text))

    def take_brackets(self) -> tuple["Fragment", "Fragment"]:
        """What the opening bracket at the start encloses, and the rest."""
        close = next(atom.start() for atom in self._outer_atoms())
        return self.cut(1, close), self.cut(close + 1)

    def take_arguments(self) -> tuple["Fragment | None", "Fragment"]:
        """What parentheses at the start enclose, if there are any, and the rest."""
        return self.take_brackets() if self.text.startswith("(") else (None, self)

    def split(self, separator: str) -> list["Fragment"]:
        """Cuts at each comma or colon outside brackets, strings and `?:`."""
        parts, start, open_conditionals = [], 0, 0
        for atom in self._outer_atoms():
            if atom[0] == "?":
                open_conditionals += 1
            elif atom[0] == ":" and open_conditionals:
                open_conditionals -= 1
            elif atom[0] == separator and not open_conditionals:
                parts.append(self.cut(start, atom.start()))
                start = atom.end()
        return [*parts, self.cut(start)]

    def partition(self) -> tuple["Fragment | None", "Fragment"]:
        """What stands before the first colon, if there is one, and the rest."""
        head, *others = self.split(":")
        return (head, self.cut(len(head.text)).cut(1)) if others else (None, self)

    def items(self, what: str) -> list["Fragment"]:
        """The members of a comma-separated list, none of which may be empty."""
        items = self.split(",")
        for item in items:
            if not item:
                raise item.error(f"{what} is missing here")
        return items

    def _outer_atoms(self) -> Iterator[re.Match[str]]:
        """Each bracket, separator or string after which no bracket is open."""
        opened: list[int] = []
        for atom in re.finditer(_ATOMS[self.language], self.text):
            if atom[0] in _CLOSERS:
                opened.append(atom.start())
            elif atom[0] in _CLOSERS.values():
                expected = _CLOSERS[self.text[opened.pop()]] if opened else ""
                if atom[0] != expected:
                    help = f"a `{expected}` is missing before it" if expected else ""
                    raise self.cut(*atom.span()).error(f"this `{atom[0]}` closes nothing", help)
            if not opened:
                yield atom
        if opened:
            bracket = self.cut(opened[-1], opened[-1] + 1)
            help = f"add `{_CLOSERS[bracket.text]}`, or continue the directive on the next line"
            raise bracket.error(f"this `{bracket.text}` is never closed", help)


@cache
def keyword_pattern(keywords: tuple[str, ...], language: Language, fixed_form: bool) -> str:
    """Matches the longest of the keywords. Fortran may run the words of a directive's name together."""
    gap = " *" if language is Language.FORTRAN else " +"
    choices = "|".join(keyword.replace(" ", gap) for keyword in sorted(keywords, key=len, reverse=True))
    return f"(?:{choices})" + ("" if fixed_form else r"(?![\w$])")


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Help for a word that is not one of `choices`: the nearest of them, or else all."""
    known = list(choices)
    if nearest := get_close_matches(word.lower(), known, n=1):
        return f"did you mean `{nearest[0]}`?"
    return "choose from " + ", ".join(f"`{choice}`" for choice in known) if known else ""
