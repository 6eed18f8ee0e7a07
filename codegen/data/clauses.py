"""The plan for a directive's own clauses, in terms of the operands that its stub passes."""

import re
from collections import Counter
from collections.abc import Iterator

from ...model.directives.parsed import Clause, DataReference, HostText, Subscript
from ...model.directives.words import PRIVATIZING_CLAUSES, Dialect, Word
from ...model.frozen import frozen
from ...model.ir.operands import HostVariable
from ...model.ir.unit import Site
from ...model.plans.formulas import Formula, Passed
from ...model.plans.manifest import Configuration, DataItem, Range, SitePlan
from ...model.reports.findings import Code, Finding
from ...model.span import Language
from .formulas import operation

_FLAGS = frozenset({Word.IF_PRESENT, Word.FINALIZE, Word.ALL, Word.NOWAIT})
_NOT_MAPPING = (Word.ATTACH, Word.DETACH)
_ASYNC_NOVAL = -1


class Clauses:
    def __init__(self, site: Site, language: Language, configuration: Configuration) -> None:
        self._site = site
        self.directive = site.directive
        self.language = language
        self._is_fortran = language is Language.FORTRAN
        self._configuration = configuration
        self._operands = {
            id(operand): number for number, operand in enumerate(site.directive.host_operands())
        }

    def values(self, word: Word, key: str = "") -> tuple[Formula, ...]:
        clauses = (clause for clause in self._site.directive.clauses if clause.word is word)
        passed = (value for clause in clauses for value in clause.values if id(value) in self._operands)
        return tuple(self._passed(value) for value in passed if value.key == key)

    def value(self, word: Word, key: str = "") -> Formula | None:
        return next(iter(self.values(word, key)), None)

    def plan(self) -> SitePlan:
        site, directive = self._site, self._site.directive
        types = directive.find(Word.DEVICE_TYPE)
        waits_for_all = any(c.word is Word.WAIT and all(v.key for v in c.values) for c in directive.clauses)
        return SitePlan(
            directive.construct,
            directive.span,
            site.end,
            site.procedure,
            site.procedure_line,
            site.operands,
            items=tuple(self._item(clause, reference) for clause, reference in self._references()),
            flags=frozenset(clause.word for clause in directive.clauses) & _FLAGS,
            condition=self.value(Word.IF) or 1,
            on_host=(self.value(Word.SELF) or 1) if directive.find(Word.SELF) else 0,
            queue=(self.value(Word.ASYNC) or _ASYNC_NOVAL) if directive.find(Word.ASYNC) else None,
            waits=() if waits_for_all else self.values(Word.WAIT) or None,
            device_number=self.value(Word.DEVICE_NUM) or self.value(Word.WAIT, "devnum"),
            device_types=types.names if types else (),
            default_queue=self.value(Word.DEFAULT_ASYNC),
            lifetime=site.lifetime,
            dummies=site.dummies,
            instance=site.instance,
            dialect=directive.dialect,
        )

    def variables(self) -> Iterator[tuple[Word, HostVariable]]:
        for clause, reference in self._references():
            yield clause.word, self._variable(reference)

    def sections(self) -> Iterator[tuple[str, str]]:
        """The variable and the text of each section that this directive may bring to the device."""
        for clause, reference in self._references():
            if reference.subscripts and clause.word not in (Word.PRESENT, *_NOT_MAPPING):
                yield self._variable(reference).name, reference.text

    def findings(self) -> Iterator[Finding]:
        for clause, reference in self._references():
            name = self._variable(reference).name
            if self._is_implicit_section(reference):
                message = f"`{reference.text}` is read as a section; the standard makes it one element"
                help = f"write `{clause.word}({self._as_section(reference)})`"
                yield Finding(Code.NONPORTABLE, message, reference.span, name, help=help)
            if (
                self._is_fortran
                and self._variable(reference).is_constant
                and self.directive.traits.reviews_clauses
            ):
                message = f"`{name}` is a named constant, which a data clause may name only from OpenACC 3.4"
                help = f"remove `{name}` from `{clause.word}`: device code can use a constant as it is"
                yield Finding(Code.NONPORTABLE, message, reference.span, name, help=help)

    def _references(self) -> Iterator[tuple[Clause, DataReference]]:
        for clause in self._site.directive.clauses:
            if clause.word not in PRIVATIZING_CLAUSES:
                yield from ((clause, reference) for reference in clause.references)

    def _variable(self, reference: DataReference) -> HostVariable:
        variable = self._site.operands[self._operands[id(reference)]]
        assert isinstance(variable, HostVariable)
        return variable

    def _passed(self, value: HostText) -> Formula:
        return Passed(self._operands[id(value)])

    def _is_implicit_section(self, reference: DataReference) -> bool:
        configuration = self._configuration
        wanted = configuration.implicit_sections or configuration.profile.index_means_section
        return wanted and _is_element(reference) and self.directive.dialect is Dialect.OPENACC

    def _as_section(self, reference: DataReference) -> str:
        counts = [subscript.first.text for subscript in reference.subscripts if subscript.first]
        if self._is_fortran:
            return f"{reference.base}({','.join(f'1:{count}' for count in counts)})"
        return reference.base + "".join(f"[0:{count}]" for count in counts)

    def _item(self, clause: Clause, reference: DataReference) -> DataItem:
        subscripts, as_section = reference.subscripts, ""
        if self._is_implicit_section(reference):
            subscripts = tuple(Subscript(None, subscript.first) for subscript in subscripts)
        elif _is_element(reference):
            as_section = self._as_section(reference)
        return DataItem(
            clause.word,
            self._operands[id(reference)],
            reference.base,
            reference.text,
            reference.span,
            tuple(map(self._range, subscripts)),
            clause.modifiers,
            parent=self._parent(reference) if self.directive.traits.keeps_members_together else "",
            as_section=as_section,
        )

    def _parent(self, reference: DataReference) -> str:
        """The record that is sure to hold a member."""
        name = self._variable(reference).name
        found = re.fullmatch(r"(.*)%\w+" if self._is_fortran else r"(.*?)(?:->|\.)\w+(?:\.\w+)*", name)
        return found[1] if found else ""

    def _range(self, subscript: Subscript) -> Range:
        first, second, stride = (
            None if part is None else self._passed(part)
            for part in (subscript.first, subscript.second, subscript.stride)
        )
        if not subscript.is_range:
            return Range(first, first, is_index=True)
        if second is not None and not self._is_fortran:
            second = operation(
                "-", operation("+", first or 0, operation("*", second, stride or 1)), stride or 1
            )
        return Range(first, second, stride or 1)


def _is_element(reference: DataReference) -> bool:
    return bool(reference.subscripts) and not any(subscript.is_range for subscript in reference.subscripts)


@frozen
class Visible:
    """What the construct and the `data` and `declare` directives around it say."""

    own: dict[str, int]  # the construct's items by variable
    clauses: dict[str, Word]  # the innermost clause for each variable, the construct's included
    default: str
    conditional: bool  # an enclosing directive has an `if`, so what it names may yet be absent
    in_pieces: frozenset[str]  # variables of which several sections are named


def visible_at(around: list[Clauses]) -> Visible:
    """Takes the directives from the outermost to the construct itself."""
    own: dict[str, int] = {}
    for number, (word, host) in enumerate(around[-1].variables()):
        if word not in _NOT_MAPPING:
            own.setdefault(host.name, number)
    named = (pair for clauses in around for pair in clauses.variables())
    words = {host.name: word for word, host in named if word not in _NOT_MAPPING}
    defaults = [clause.names[0] for clauses in around if (clause := clauses.directive.find(Word.DEFAULT))]
    conditional = any(clauses.directive.find(Word.IF) for clauses in around[:-1])
    sections = Counter(name for name, _ in {section for clauses in around for section in clauses.sections()})
    in_pieces = frozenset(name for name, count in sections.items() if count > 1)
    return Visible(own, words, defaults[-1] if defaults else "", conditional, in_pieces)
