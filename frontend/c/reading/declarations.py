"""Finding what a declaration declares from its tokens, without parsing it.

System headers hold thousands of declarations, of which a region needs a dozen.
"""

from collections.abc import Callable, Iterator
from itertools import count

from ....model.frozen import frozen
from ...cfamily.tokens import Tokens, is_name
from .keywords import ATTRIBUTE, DECORATIONS, MODIFIERS, QUALIFIERS, TAGGED, TYPE_WORDS, TYPEOF

_DECLARATOR_ENDS = frozenset({",", ";", "=", ":", "{", ")", "]", "}", ""})


@frozen
class Declarator:
    tokens: range
    name: int | None  # its token
    parameters: int | None  # the parenthesis that opens them, if it declares a function
    value: range | None  # the initializer, or the width of a bit-field


@frozen
class Declaration:
    specifiers: range
    words: frozenset[str]  # the storage classes and the like among them
    has_type: bool
    declarators: tuple[Declarator, ...]
    end: int
    body: int | None = None  # the brace that opens a function's body


@frozen
class TaggedType:
    """`struct name { … }`, and its kin, with or without the name or the body."""

    keyword: int
    name: str
    body: int | None
    end: int
    underlying: range | None = None  # the type in C23's `enum name : type`


def scan_declaration(
    tokens: Tokens, first: int, is_type: Callable[[str], bool], *, single: bool = False
) -> Declaration:
    """With `single`, as for a parameter, a comma ends the declaration."""
    specifiers, words, has_type = _specifiers(tokens, first, is_type)
    texts = tokens.texts
    declarators: list[Declarator] = []
    index = specifiers.stop
    while True:
        declarator, index = _declarator(tokens, index)
        if declarator.tokens or declarator.value:
            declarators.append(declarator)
        if texts[index] != "," or single:
            break
        index += 1
    body = None
    if declarator.parameters is not None and (texts[index] == "{" or is_name(texts[index])):
        body = tokens.find("{", index, tokens.count)  # past the parameter declarations of old C
        index = body
    return Declaration(specifiers, words, has_type, tuple(declarators), tokens.after(index), body)


def _specifiers(
    tokens: Tokens, first: int, is_type: Callable[[str], bool]
) -> tuple[range, frozenset[str], bool]:
    texts = tokens.texts
    words = set()
    has_type = False
    index = first
    while True:
        index = skip_decorations(tokens, index)
        word = texts[index]
        if (word in TYPEOF or word in ("_Atomic", "_BitInt")) and texts[index + 1] == "(":
            has_type, index = True, tokens.after(index + 1)
        elif word in MODIFIERS or word in QUALIFIERS:
            words.add(word)
            index += 1
        elif word in TAGGED:
            has_type, index = True, tagged_type(tokens, index).end
        elif word in TYPE_WORDS or (not has_type and is_type(word)):
            has_type, index = True, index + 1
        else:
            return range(first, index), frozenset(words), has_type


def skip_decorations(tokens: Tokens, index: int) -> int:
    """Steps over attributes, assembler names and stray directives."""
    texts = tokens.texts
    while True:
        if texts[index] in DECORATIONS and texts[index + 1] == "(":
            index = tokens.after(index + 1)
        elif texts[index] == texts[index + 1] == "[" or texts[index].startswith("#"):
            index = tokens.after(index)
        else:
            return index


def _declarator(tokens: Tokens, first: int) -> tuple[Declarator, int]:
    texts = tokens.texts
    name = _name(tokens, first)
    parameters = None if name is None else _parameters(tokens, name)
    end = skip_decorations(tokens, first)
    while texts[end] not in _DECLARATOR_ENDS:
        if parameters is not None and end > parameters and is_name(texts[end]):
            break
        end = skip_decorations(tokens, tokens.after(end))
    index, value = end, None
    if texts[end] in ("=", ":"):
        while texts[index] not in (",", ";", ")", "]", "}", ""):
            index = tokens.after(index)
        value = range(end + 1, index)
    return Declarator(range(first, end), name, parameters, value), index


def _name(tokens: Tokens, index: int) -> int | None:
    while True:
        index = skip_decorations(tokens, index)
        word = tokens.texts[index]
        if word not in ("*", "(", "_Atomic") and word not in QUALIFIERS:
            return index if is_name(word) and word not in TYPE_WORDS and word not in TAGGED else None
        index += 1


def _parameters(tokens: Tokens, name: int) -> int | None:
    before, after = name - 1, name + 1
    while tokens.texts[before] == "(" and tokens.texts[after] == ")":
        before, after = before - 1, after + 1
    return after if tokens.texts[after] == "(" else None


def tagged_type(tokens: Tokens, keyword: int) -> TaggedType:
    index = skip_decorations(tokens, keyword + 1)
    name = tokens.texts[index] if is_name(tokens.texts[index]) else ""
    index += bool(name)
    underlying = None
    if tokens.texts[keyword] == "enum" and tokens.texts[index] == ":":
        end = next(end for end in count(index + 1) if not is_name(tokens.texts[end]))
        if tokens.texts[end] == "{":  # otherwise the colon starts a width, or belongs to a `_Generic`
            underlying, index = range(index + 1, end), end
    if tokens.texts[index] != "{":
        return TaggedType(keyword, name, None, index)
    return TaggedType(keyword, name, index, skip_decorations(tokens, tokens.after(index)), underlying)


def defined_types(tokens: Tokens, specifiers: range) -> Iterator[TaggedType]:
    """Nested ones too, since a struct is no scope for tags or enumerators."""
    for index in specifiers:
        if tokens.texts[index] in TAGGED and (type := tagged_type(tokens, index)).body is not None:
            yield type


def items(tokens: Tokens, bracket: int) -> Iterator[range]:
    """What stands between the commas within a pair of brackets."""
    index, close = bracket + 1, tokens.partner[bracket]
    while index < close:
        comma = tokens.find(",", index, close)
        yield range(index, comma)
        index = comma + 1


def attributes(tokens: Tokens, *ranges: range) -> dict[str, range]:
    """The attributes among some tokens, outside brackets, with the tokens of their arguments."""
    found: dict[str, range] = {}
    for indices in ranges:
        index = indices.start
        while index < indices.stop:
            word = tokens.texts[index]
            if word in ("_Alignas", "alignas"):
                found["_Alignas"] = range(index + 1, tokens.after(index + 1))
            elif word in ATTRIBUTE and tokens.texts[index + 1] == tokens.texts[index + 2] == "(":
                for item in items(tokens, index + 2):
                    found[tokens.texts[item.start].strip("_")] = item[1:]
            elif word == tokens.texts[index + 1] == "[":
                for item in items(tokens, index + 1):
                    if tokens.texts[item.start + 1] == "::":  # `[[gnu::packed]]`
                        found[tokens.texts[item.start + 2].strip("_")] = item[3:]
            index = tagged_type(tokens, index).end if word in TAGGED else tokens.after(index)
    return found
