"""Constants and kinds that mean something else to nvfortran, in host and device code alike."""

import re
from collections.abc import Iterator, Sequence

from ..names.dialect import Dialect
from ..reading.excerpts import Excerpt
from ..reading.statements import NAME, Kind, Statement
from .edits import Edit, calls_of, enclosing_call, matched, whole

MARKS = r"[bozx]'|'[bozx]|\d{10}|int_ptr_kind\(\)|\.[tf]\."
KIND_MARKS = r"selected_(?:real|int)_kind\(|real128"

_BOZ = re.compile(r"(?<![\w$'])(?P<prefix>[bozx])?(?P<digits>'~+')(?(prefix)|[bozx](?![\w$]))|'~*'")
_BASES = {"b": 2, "o": 8, "z": 16, "x": 16}
_LONG_INTEGER = re.compile(r"(?<![\w.$])\d{10,}(?![\w$]|\.(?![a-z]{2,}\.))")
_TAKING_BITS = {"int", "real", "dble", "cmplx", "dcmplx", "iand", "ior", "ieor", "and", "or", "xor"}
_TAKING_BITS |= {"bge", "bgt", "ble", "blt", "dshiftl", "dshiftr", "merge_bits"}
_RELATION = r"==|/=|<=?|>=?|\.(?:eq|ne|lt|le|gt|ge)\."
_OPERATOR = r"\*\*|[-+*/]|\.(?:and|or|xor|eqv|neqv)\."
_OPERAND = rf"{NAME}(?:\([^()]*\))?(?:%{NAME}(?:\([^()]*\))?)*"
_CHOOSING = ("max", "min", "merge", "sign", "isign")


def typeless_constants(statement: Statement, dialect: Dialect) -> Iterator[Edit]:
    """A BOZ constant is an integer wherever nothing else gives it a type."""
    if statement.kind is Kind.INERT and not statement.text.startswith("data"):
        return
    found = [each for each in _BOZ.finditer(statement.text) if each["digits"]]
    constants = [(matched(statement, each), _value(statement, each)) for each in found]
    numbers = [(place, value) for place, value in constants if value is not None]
    is_wide = dialect.integer == 8 or any(value >> 32 for _, value in numbers)
    for place, value in numbers:
        if _has_type(place):
            if place.text[0] in "x'":
                yield place, f"z'{value:x}'"
        elif value >> 31 and (other := _other_operand(place)):
            yield place, f"int(z'{value:x}', kind({other}))"
        else:
            is_listed = not enclosing_call(place)  # the items of a constructor must agree in kind
            yield (
                place,
                _integer(value, 8 if value >> 32 or dialect.integer == 8 or (is_wide and is_listed) else 4),
            )


def _value(statement: Statement, found: re.Match[str]) -> int | None:
    letter, digits = found["prefix"] or found[0][-1], matched(statement, found, "digits").written[1:-1]
    try:
        return int(digits, _BASES[letter]) if digits.isalnum() else None
    except ValueError:
        return None


def _integer(bits: int, kind: int) -> str:
    suffix = "_8" * (kind == 8)
    if bits >> (8 * kind - 1) != 1:
        return f"{bits}{suffix}"
    return f"(-{(1 << 8 * kind) - bits - 1}{suffix}-1)"


def _has_type(place: Excerpt) -> bool:
    """Whether gfortran gives it the type of what it is assigned to, compared with or passed beside."""
    statement = place.statement
    before, after = statement.text[: place.start], statement.text[place.end :]
    if statement.kind is Kind.INERT or (statement.kind is Kind.DECLARATION and _is_in_slashes(place)):
        return True
    if re.search(rf"(?:{_OPERATOR})$", before) or re.match(rf"(?!/=)(?:{_OPERATOR})", after):
        return bool(re.search(rf"(?:{_RELATION})$", before) and re.match(r"\.", after))
    if re.search(rf"(?:{_RELATION})$", before) or re.match(_RELATION, after):
        return True
    call = enclosing_call(place)
    if before.endswith("="):
        return statement.kind is not Kind.DO and call in ("", "parameter")
    return call in _TAKING_BITS and not (before.endswith("(") and re.match(r",[bozx]?'", after))


def _is_in_slashes(place: Excerpt) -> bool:
    return "::" not in place.statement.text and "/" in place.statement.text[: place.start]


def _other_operand(place: Excerpt) -> str:
    text = place.statement.text
    found = re.search(rf"({_OPERAND})(?:{_OPERATOR})$", text[: place.start])
    found = found or re.match(rf"(?:{_OPERATOR})({_OPERAND})", text[place.end :])
    return found[1] if found and "'" not in found[1] and not re.fullmatch("[bozx]", found[1]) else ""


def long_integers(statement: Statement, dialect: Dialect) -> Iterator[Edit]:
    """A decimal constant that four bytes cannot hold has eight."""
    for found in _LONG_INTEGER.finditer(statement.text) if not statement.text.startswith("format(") else ():
        is_negated = statement.text[: found.start()].endswith("-")
        if int(found[0][:20]) >= 2**31 + is_negated:
            yield matched(statement, found), f"{found[0]}_8"


def short_logicals(statement: Statement, dialect: Dialect) -> Iterator[Edit]:
    """Where no operand follows, `.t.` cannot be an operator of the program's."""
    for found in re.finditer(r"(?<=[(\[,=/.*])\.([tf])\.(?=[)\],/]|\.[a-z]|$)", statement.text):
        yield matched(statement, found), ".true." if found[1] == "t" else ".false."


def pointer_kind(statement: Statement, dialect: Dialect) -> Iterator[Edit]:
    for name, arguments in calls_of(statement, "int_ptr_kind"):
        if not arguments:
            yield Excerpt(statement, name.start, arguments.end + 1), "8"


RULES = (typeless_constants, long_integers, short_logicals, pointer_kind)


def fallback_kinds(statement: Statement, statements: Sequence[Statement]) -> Iterator[Edit]:
    """NVHPC has no number wider than 8 bytes, and a program that is ready for that goes the same way here.

    One that simply asks for a wider one keeps gfortran's.
    """
    if statement.kind not in (Kind.DECLARATION, Kind.ATTRIBUTE) or "parameter" not in statement.text:
        return
    for name, arguments in calls_of(statement, "selected_(?:real|int)_kind"):
        call = Excerpt(statement, name.start, arguments.end + 1)
        if _is_tested(call, statements):
            yield call, f"({call.text}-({call.text}+1)*({call.text}/10))"  # -1 for kinds 10 and 16
    for found in re.finditer(r"(?<![\w%$])real128(?![\w$(]|=(?!=))", statement.text):
        if _is_tested(matched(statement, found), statements):
            yield matched(statement, found), "(-1)"


def _is_tested(kind: Excerpt, statements: Sequence[Statement]) -> bool:
    text = kind.statement.text
    if _is_choice(kind):
        return True
    named = re.search(rf"({NAME})=$", text[: kind.start])
    if not named or text[kind.end : kind.end + 1] not in ("", ",", ")") or named[1] == "kind":
        return False
    name = re.escape(named[1])
    mentions = [each for each in statements if named[1] in each.text]
    as_kind = re.compile(rf"(?:real|complex|integer)\({name}\)|kind={name}\b|[\d.]_{name}\b")
    uses = (matched(each, found) for each in mentions for found in re.finditer(rf"\b{name}\b", each.text))
    return any(map(_is_choice, uses)) and not any(as_kind.search(each.text) for each in mentions)


def _is_choice(kind: Excerpt) -> bool:
    before, after = kind.statement.text[: kind.start], whole(kind.statement).cut(kind.end)
    is_argument = before.endswith(("(", ",")) and enclosing_call(kind) in _CHOOSING
    return is_argument or bool(after.take(rf"(?:{_RELATION})-?[01]\b")[0])
