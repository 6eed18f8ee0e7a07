"""`declare mapper`: a variable of its type, in a `map`, `to` or `from`, stands for the mapper's own list."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from ...model.dialects.fragment import Fragment
from ...model.dialects.references import parse_reference
from ...model.directives.parsed import Clause, DataReference, Directive
from ...model.directives.text import DirectiveText
from ...model.directives.words import MAPPING_CLAUSES, Construct, Dialect, Word
from ...model.frozen import frozen
from ...model.reports.findings import invalid_directive, unsupported
from ...model.span import NOWHERE, Language

_MOVES = {  # to the device, and from it
    Word.COPY: (True, True),
    Word.COPYIN: (True, False),
    Word.COPYOUT: (False, True),
    Word.CREATE: (False, False),
    Word.DEVICE: (True, False),
    Word.HOST: (False, True),
}
_MOST_ELEMENTS = 256
_DEEPEST = 16


@frozen
class Mapped:
    """What a language knows of a variable whose type has mappers."""

    mappers: dict[str, Directive]  # by name
    rank: int
    extents: tuple[tuple[int, int], ...] = ()  # the first index and the count, where they are constants


def with_implied_mapper(
    mappers: dict[str, Directive], members: Iterable[str], language: Language
) -> dict[str, Directive]:
    """`members` are those of a record that have a default mapper, which a map of the record uses."""
    paths = [f"it{'%' if language is Language.FORTRAN else '.'}{name}" for name in members]
    if "default" in mappers or not paths:
        return mappers
    references = tuple(DataReference(text, "it", text, (), NOWHERE) for text in ("it", *paths))
    clauses = (
        Clause(Word.MAPPER, NOWHERE, names=("default", "", "it")),
        Clause(Word.COPY, NOWHERE, references),
    )
    return mappers | {"default": Directive(Construct.MAPPER, clauses, NOWHERE, dialect=Dialect.OPENMP)}


@frozen
class Mappers:
    language: Language
    look_up: Callable[[DataReference], Mapped | None]  # by the reference's base
    constant: Callable[[str], int | None]

    def expand(self, directive: Directive, used: Iterable[str]) -> Directive:
        """`used` are the variables in a compute construct, which its default mappers are for too."""
        if (
            directive.dialect is not Dialect.OPENMP
            or not directive.has_site
            or directive.construct is Construct.DECLARE
        ):
            return directive
        named = {reference.root for clause in directive.clauses for reference in clause.references}
        whole = (DataReference(name, name, name, (), directive.span) for name in used if name not in named)
        implied = tuple(each for each in whole if self._is_implied(each))
        clauses = (
            *directive.clauses,
            *[Clause(Word.COPY, directive.span, implied, spelling="map({})")] * bool(implied),
        )
        return replace(
            directive,
            clauses=tuple(each for clause in clauses for each in self._clause(directive, clause, 0)),
        )

    def _is_implied(self, reference: DataReference) -> bool:
        found = self.look_up(reference)
        is_pointer = found and found.rank and not found.extents and self.language is not Language.FORTRAN
        return found is not None and "default" in found.mappers and not is_pointer

    def _clause(self, directive: Directive, clause: Clause, depth: int, itself: str = "") -> Iterator[Clause]:
        if clause.word not in MAPPING_CLAUSES and clause.word not in _MOVES:
            yield clause
            return
        name = clause.names[0] if clause.names else "default"
        for reference in clause.references:
            found = self.look_up(reference) if reference.text != itself else None
            if (
                not found
                or name not in found.mappers
                or (found.rank and not self._has_elements(reference, found))
            ):
                if name != "default":
                    raise invalid_directive(
                        f"the type of `{reference.base}` has no mapper `{name}`", reference.span
                    )
                yield replace(clause, references=(reference,), names=())
                continue
            if depth > _DEEPEST:
                raise unsupported("a mapper that uses itself", found.mappers[name].span)
            elements = self._elements(reference, found)
            if elements != [reference.text]:  # one mapping for all, in which each finds its place
                whole = _combined(directive, clause, replace(clause, word=Word.CREATE))
                yield from [replace(whole, references=(reference,), names=())] if whole else []
            for element in elements:
                for part in self._parts(found.mappers[name], element, reference):
                    if combined := _combined(directive, clause, part):
                        yield from self._clause(directive, combined, depth + 1, element)

    def _has_elements(self, reference: DataReference, found: Mapped) -> bool:
        """A bare pointer in C is mapped as a pointer."""
        return self.language is Language.FORTRAN or bool(reference.subscripts or found.extents)

    def _elements(self, reference: DataReference, found: Mapped) -> list[str]:
        if not found.rank or (
            len(reference.subscripts) == found.rank and not any(s.is_range for s in reference.subscripts)
        ):
            return [reference.text]
        first, count = self._bounds(reference, found) if found.rank == 1 else (None, None)
        if first is None or count is None or count > _MOST_ELEMENTS:
            what = f"a mapper for `{reference.text}`, which has no constant count up to {_MOST_ELEMENTS},"
            raise unsupported(
                what, reference.span, "map each element's members in a loop, with `target enter data`"
            )
        form = "{}({})" if self.language is Language.FORTRAN else "{}[{}]"
        return [form.format(reference.base, index) for index in range(first, first + count)]

    def _bounds(self, reference: DataReference, found: Mapped) -> tuple[int | None, int | None]:
        is_fortran = self.language is Language.FORTRAN
        lower, extent = found.extents[0] if found.extents else (None if is_fortran else 0, None)
        section = reference.subscripts[0] if reference.subscripts else None
        first = self.constant(section.first.text) if section and section.first else lower
        if first is None or (section and section.stride):
            return None, None
        if not section or not section.second:
            return first, None if extent is None or lower is None else lower + extent - first
        second = self.constant(section.second.text)
        return first, second - first + 1 if is_fortran and second is not None else second

    def _parts(self, mapper: Directive, element: str, at: DataReference) -> Iterator[Clause]:
        """The mapper's clauses, about an element."""
        variable = re.compile(rf"(?<![\w$.%])(?<!->){re.escape(mapper.clauses[0].names[2])}(?![\w$])")
        span = replace(at.span, column=0, length=0)
        for clause in mapper.clauses[1:]:
            texts = (variable.sub(lambda _: element, each.text) for each in clause.references)
            items = (Fragment.of(DirectiveText(text, ((0, span),)), self.language, False) for text in texts)
            yield replace(
                clause, references=tuple(replace(parse_reference(each), span=at.span) for each in items)
            )


def _combined(directive: Directive, written: Clause, part: Clause) -> Clause | None:
    """Data moves only where both the clause and the mapper say so."""
    word = written.word
    if word in _MOVES:
        moves = tuple(ours and theirs for ours, theirs in zip(_MOVES[word], _MOVES[part.word], strict=True))
        if word in (Word.DEVICE, Word.HOST) and not any(moves):
            return None
        if word not in (Word.DEVICE, Word.HOST):
            word = next(each for each in _MOVES if _MOVES[each] == moves)
        if word is Word.CREATE and directive.construct is Construct.EXIT_DATA:
            word = Word.DELETE
    modifiers = written.modifiers | part.modifiers
    return replace(written, word=word, references=part.references, names=part.names, modifiers=modifiers)
