"""Extensions that NVHPC accepts and other compilers refuse, as far as a directive's text shows them."""

import re
from collections.abc import Iterator
from itertools import combinations

from ...directives.parsed import Clause, DataReference, Directive
from ...directives.words import PRIVATIZING_CLAUSES, Construct, Word
from ...reports.findings import Code, Finding, Related
from ...span import Language
from . import tables

_SIZE_CLAUSES = {Word.GANG: Word.NUM_GANGS, Word.WORKER: Word.NUM_WORKERS, Word.VECTOR: Word.VECTOR_LENGTH}
_MAPPING_CLAUSES = {*tables.DATA_CLAUSES, Word.DELETE, Word.DEVICE_RESIDENT, Word.LINK} - {Word.ATTACH}


def extensions(directive: Directive, language: Language) -> Iterator[Finding]:
    yield from _extended_form(directive)
    if directive.combined and directive.construct is Construct.PARALLEL:
        yield from sizes_on_loop(directive)
    yield from _repeated_variables(directive, language)
    yield from _reduced_parts(directive, language)


def lacks_level(directive: Directive) -> bool:
    levels = (*tables.LEVEL_CLAUSES, Word.SEQ)
    return directive.construct is Construct.ROUTINE and not any(map(directive.find, levels))


def sizes_on_loop(directive: Directive) -> Iterator[Finding]:
    """For a loop in a `parallel` construct, where only the construct may give sizes."""
    for clause in directive.clauses:
        for size in clause.values:
            if clause.word in _SIZE_CLAUSES and not size.key:
                yield Finding(
                    Code.NONPORTABLE,
                    f"`{clause.word}({size.text})` is standard only inside `kernels`",
                    clause.span,
                    help=f"write `{clause.word}` alone, "
                    f"and `{_SIZE_CLAUSES[clause.word]}({size.text})` on the `parallel` directive",
                )


def _extended_form(directive: Directive) -> Iterator[Finding]:
    def whole(message: str, help: str) -> Finding:
        return Finding(Code.NONPORTABLE, message, directive.span, help=help)

    if directive.find(Word.SHORTLOOP):
        yield whole("`shortloop` is not in the standard", "remove it: it is only a hint")
    match directive.construct:
        case Construct.LOOP if directive.is_end:
            yield whole("`end loop` is not in the standard", "remove it: the directive ends with its loop")
        case Construct.ROUTINE if lacks_level(directive):
            yield whole("`routine` names no level of parallelism, so `seq` is assumed", "write `routine seq`")
        case Construct.DATA if not directive.is_end:
            if not any(map(directive.find, (*tables.DATA_CLAUSES, Word.DEFAULT))):
                yield whole("`data` has no data clause", "add one, such as `copy`, or remove the construct")


def _reduced_parts(directive: Directive, language: Language) -> Iterator[Finding]:
    help = "reduce into a scalar, and store that after the loop"
    for clause in directive.clauses:
        for reference in clause.references if clause.word is Word.REDUCTION else ():
            name, span = reference.text, reference.span
            if re.search(r"[%.]|->", reference.base) and reference.root != "this":
                message = f"`{name}` is a member, which the standard does not allow in a `reduction` clause"
                yield Finding(Code.NONPORTABLE, message, span, reference.root, help=help)
            elif language is Language.FORTRAN and reference.subscripts and ":" not in name:
                message = f"`{name}` is an array element, which Cray's compiler has refused to reduce into"
                yield Finding(Code.SCHEDULE_DEPENDENT, message, span, reference.root, help=help)


def _repeated_variables(directive: Directive, language: Language) -> Iterator[Finding]:
    by_base: dict[str, list[tuple[Clause, DataReference]]] = {}
    for clause in directive.clauses:
        for reference in clause.references:
            by_base.setdefault(reference.base, []).append((clause, reference))
    for uses in by_base.values():
        for (first, earlier), (second, later) in combinations(uses, 2):
            if _clash(directive, first, second) and _same_data(earlier, later, language):
                yield Finding(
                    Code.NONPORTABLE,
                    f"`{later.base}` is in two clauses of one directive, `{first.word}` and `{second.word}`",
                    later.span,
                    later.base,
                    help=f"name it once: `{_single_clause(first, second, later)}`",
                    related=(Related(earlier.span, f"`{earlier.base}` is first named here"),),
                )
                break


def _clash(directive: Directive, first: Clause, second: Clause) -> bool:
    pair = {first.word, second.word}
    if first is second or not pair <= _MAPPING_CLAUSES | PRIVATIZING_CLAUSES:
        return False
    # A reduction's result goes to mapped data, and a combined construct's `private` belongs to its loop.
    inner = {Word.REDUCTION, Word.PRIVATE} if directive.combined else {Word.REDUCTION}
    return not (pair & inner and pair & _MAPPING_CLAUSES)


def _same_data(first: DataReference, second: DataReference, language: Language) -> bool:
    """In C, `p` beside `p[0:n]` may be a pointer and its target."""
    one_is_whole = not first.subscripts or not second.subscripts
    return first.text == second.text or (language is Language.FORTRAN and one_is_whole)


def _single_clause(first: Clause, second: Clause, reference: DataReference) -> str:
    pair = {first.word, second.word}
    if pair == {Word.COPYIN, Word.COPYOUT}:
        return f"copy({reference.text})"
    strongest = (Word.REDUCTION, Word.FIRSTPRIVATE, Word.PRIVATE, Word.COPY, Word.COPYIN, Word.COPYOUT)
    word = next((word for word in strongest if word in pair), first.word)
    return "reduction" if word is Word.REDUCTION else f"{word}({reference.text})"
