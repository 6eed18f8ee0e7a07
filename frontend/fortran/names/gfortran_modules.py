"""Rewrites a `.mod` file of gfortran's as declarations, for a module that has no summary.

It keeps what compute regions can use: variables, constants and derived types. The procedures of such a
module have no device code. They are kept so that a call, even one that the language implies, is refused.
"""

import gzip
import re
import zlib
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ..reading.lines import ENCODING

_VERSIONS = ("15", "16")  # from GCC 8 to 14, and from 15 on
_HEADING = re.compile(r"GFORTRAN module version '(\d+)'")
_ENTRY = re.compile(r"[\s(](\d++)\s+'([^'\s]*)'\s+'[^'\s]*'\s+'[^'\s]*'\s+\d+\s+(?=\(\s*\()")
_EXPORT = re.compile(r"'([a-zA-Z][\w$]*)'\s+[01]\s+(\d+)")
_TOKEN = re.compile(r"[()]|'(?:[^']|'')*'|[^\s()]+")
_ASSIGNMENT, _BOUND_ASSIGNMENT = 25, "26"  # among the intrinsic operators
_UNKNOWN = "a_value_that_we_cannot_read"
_ATTRIBUTES = ("POINTER", "ALLOCATABLE", "TARGET", "PARAMETER", "OPTIONAL", "CONTIGUOUS")


def read_gfortran_module(name: str, content: bytes) -> list[str] | None:
    """None if the file is not in a format that we know."""
    try:
        text = gzip.decompress(content).decode(ENCODING)
        heading = _HEADING.match(text)
        if heading and heading[1] in _VERSIONS:
            return [f"module {name}", "implicit none", "private", *_Module(text).declarations(), "end"]
    except (OSError, EOFError, zlib.error, ValueError, LookupError):
        pass
    return None


class _Module:
    """Each entry is a list: attributes, components, [access,] type, three links, [value,] shape and more."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.mentions_contiguous = "CONTIGUOUS" in text
        entries = list(_ENTRY.finditer(text))
        self.starts = {found[1]: found.end() for found in entries}
        self.names = {found[1]: found[2] for found in entries}
        self.exports = _EXPORT.findall(text, text.rindex("\n\n(", 0, len(text.rstrip())))
        self.type_names: dict[str, str] = {
            number: name.lower() for name, number in self.exports if name[0].isupper()
        }
        self.pending_types = list(self.type_names)
        self.procedures: dict[str, None] = {}  # those whose interfaces are needed

    def entry(self, number: str) -> list[Any]:
        return self._list_at(self.starts[number])

    def _list_at(self, start: int) -> list[Any]:
        lists: list[list[Any]] = [[]]
        for token in _TOKEN.finditer(self.text, start):
            if token[0] == "(":
                lists.append([])
            elif token[0] != ")":
                lists[-1].append(token[0])
            elif len(lists) > 2:
                finished = lists.pop()
                lists[-1].append(finished)
            else:
                break
        return lists[-1]

    def declarations(self) -> Iterator[str]:
        type_names = set(self.type_names.values())
        for name, number in self.exports:
            yield f"public {name}"
            if name.lower() in type_names:
                continue
            entry = self.entry(number)
            if name == self.names[number] and self._has_contiguous_dummy(entry):
                self._needed(number)  # so that arrays are passed to it in place
            else:
                yield from self._entity(name, entry)
        yield from self._generics(type_names)
        procedures: dict[str, list[str]] = {}
        while self.pending_types or len(procedures) < len(self.procedures):
            if self.pending_types:
                yield from self._derived_type(self.pending_types.pop())
            procedures |= {each: self._procedure(each) for each in self.procedures if each not in procedures}
        yield "contains"
        yield from (line for lines in procedures.values() for line in lines)

    def _has_contiguous_dummy(self, entry: list[Any]) -> bool:
        dummies = entry[5] if self.mentions_contiguous and entry[0][0] == "PROCEDURE" else ()
        return any("CONTIGUOUS" in self.entry(each)[0] for each in dummies if each != "0")

    def _generics(self, type_names: set[str]) -> Iterator[str]:
        """Those that stand in for what would otherwise be valid: assignment, and structure constructors."""
        starts = [found.end() - 1 for found in islice(re.finditer(r"(?:\A.*|\n)\n\(", self.text), 3)]
        operators, _, generics = map(self._list_at, starts)
        named = {name.strip("'"): numbers for name, _, *numbers in generics if name.strip("'") in type_names}
        for name, numbers in {"assignment(=)": operators[_ASSIGNMENT], **named}.items():
            if specifics := [self._needed(each) for each in numbers if self.entry(each)[0][0] == "PROCEDURE"]:
                yield from (
                    f"public {name}",
                    f"interface {name}",
                    f"procedure {','.join(specifics)}",
                    "end interface",
                )

    def _needed(self, procedure: str) -> str:
        self.procedures[procedure] = None
        return self.names[procedure]

    def _procedure(self, number: str) -> list[str]:
        attributes, _, result, _, _, dummies, *_ = self.entry(number)
        names = {each: self.names[each] for each in dummies if each != "0"}
        kind = "subroutine" if "SUBROUTINE" in attributes else f"{self._type(result)} function"
        prefix = "elemental" if "ELEMENTAL" in attributes else ""
        heading = f"{prefix} {kind} {self.names[number]}({','.join(names.values())})"
        return [
            heading,
            *(line for each, name in names.items() for line in self._entity(name, self.entry(each))),
            "end",
        ]

    def _entity(self, name: str, entry: list[Any]) -> Iterator[str]:
        attributes, _, type, _, _, _, *rest = entry
        if attributes[0] == "VARIABLE":
            yield self._declaration(name, type, rest[0], attributes)
        elif attributes[0] == "PARAMETER":
            value = self._value(rest[0])
            declaration = self._declaration(name, type, rest[1], ["PARAMETER"] if value else [])
            yield f"{declaration} = {value}" if value else declaration
        elif attributes[0] == "PROCEDURE":
            yield f"{self._type(type)}, external :: {name}" if type[0] != "UNKNOWN" else f"external {name}"

    def _derived_type(self, number: str) -> Iterator[str]:
        attributes, components, _, _, _, _, _, _, _, procedures, *_ = self.entry(number)
        is_extension = attributes[6] != "0"
        parent = f", extends({self._type_name(components[0][2][1])})" if is_extension else ""
        yield f"type{parent} :: {self.type_names[number]}"
        for _, name, type, shape, _, _, attributes, _, *initial in components[is_extension:]:
            if not name.startswith("'_"):
                declaration = self._declaration(name.strip("'"), type, shape, attributes)
                has_default = (
                    bool(initial and initial[0])
                    and "ALLOCATABLE" not in attributes
                    and "PROC_POINTER" not in attributes
                )
                yield f"{declaration} = {self._value(initial[0]) or _UNKNOWN}" if has_default else declaration
        yield "contains"  # as it may have bound procedures
        finals, bindings, _, operators = procedures or ([], [], [], [])
        yield from (f"final {self._needed(each)}" for each in finals)
        bound = dict(bindings)
        for operator, generic in operators:
            for name in generic[-1][1::2] if operator == _BOUND_ASSIGNMENT else ():
                if name in bound and bound[name][-1] != "0":
                    passed, target = bound[name][5][1:-1], self._needed(bound[name][-1])
                    yield f"procedure, pass({passed}) :: {name[1:-1]} => {target}"
                yield f"generic :: assignment(=) => {name[1:-1]}"
        yield "end type"

    def _value(self, expression: list[Any]) -> str:
        """Empty if we cannot write it; a constant is then passed from the host like a variable."""
        match expression:
            case ["ARRAY", _, _, items, extents, *_]:
                values = [self._value(item[0]) for item in items]
                shape = ",".join(extent.strip("'") for extent in extents)
                return f"reshape([{','.join(values)}], [{shape}])" if values and all(values) else ""
            case ["STRUCTURE", ["DERIVED", number, *_], _, items, *_]:
                given = zip(self.entry(number)[1], items, strict=False)
                parts = {component[1][1:-1]: self._value(item[0]) for component, item in given if item[0]}
                listed = ",".join(f"{name}={value}" for name, value in parts.items())
                return f"{self._type_name(number)}({listed})" if all(parts.values()) else ""
            case ["NULL", *_]:
                return "null()"
        return _literal(expression)

    def _declaration(self, name: str, type: list[Any], shape: list[Any], attributes: list[str]) -> str:
        if "PROC_POINTER" in attributes:
            return f"procedure(), pointer :: {name}"
        text = self._type(type)
        if type[0] == "CLASS":
            _, _, data, shape, _, _, attributes, *_ = self.entry(type[1])[1][0]
            is_unlimited = "UNLIMITED_POLY" in self.entry(data[1])[0]
            text = f"class({'*' if is_unlimited else self._type_name(data[1])})"
        listed = "".join(f", {word}" for word in _ATTRIBUTES if word in attributes)
        return f"{text}{listed} :: {name}{_shape(shape)}"

    def _type(self, type: list[Any]) -> str:
        if type[0] == "DERIVED":
            return f"type({self._type_name(type[1])})"
        if type[0] == "CHARACTER":
            length = type[6][0] if type[6] else None
            return f"character({(length and _literal(length)) or ':'}, {type[1]})"
        return f"{type[0]}({type[1]})"

    def _type_name(self, number: str) -> str:
        if number not in self.type_names:
            self.type_names[number] = f"private_type_{number}"
            self.pending_types.append(number)
        return self.type_names[number]


def _shape(shape: list[Any]) -> str:
    if not shape or shape[0] == "0":
        return ""
    bounds = [_literal(bound) if bound else "" for bound in shape[3 : 3 + 2 * int(shape[0])]]
    return f"({','.join(map(':'.join, zip(bounds[::2], bounds[1::2], strict=True)))})"


def _literal(expression: list[Any]) -> str:
    match expression:
        case ["CONSTANT", ["INTEGER", kind, *_], _, digits, *_]:
            return f"{digits[1:-1]}_{kind}"
        case ["CONSTANT", ["REAL", kind, *_], _, digits, *_]:
            return _real(digits, kind)
        case ["CONSTANT", ["LOGICAL", *_], _, truth, *_]:
            return ".false." if truth == "0" else ".true."
        case ["CONSTANT", ["COMPLEX", kind, *_], _, real, imaginary, *_]:
            parts = _real(real, kind), _real(imaginary, kind)
            return f"({','.join(parts)})" if all(parts) else ""
        case ["CONSTANT", ["CHARACTER", "1", *_], _, _, quoted, *_]:
            return re.sub(
                r"\\U(\w{8})",
                lambda code: f"'//achar({int(code[1], 16)})//'",
                quoted.replace("\\\\", "\\U0000005c"),
            )
        case _:
            return ""


def _real(digits: str, kind: str) -> str:
    """gfortran writes a hexadecimal fraction and a power of 16: `-0.324@1`."""
    found = re.fullmatch(r"'(-?)([0-9a-f.]+)@(-?\d+)'", digits)
    if not found or kind not in ("4", "8"):
        return ""
    return f"{float.fromhex(f'{found[1]}0x{found[2]}p{4 * int(found[3])}'):.17e}_{kind}"
