"""The stored form of our values: units in object files, plans, cache records.

The IR is a graph: variables are told apart by identity, and a record type may point to itself. So a value
is stored as a MessagePack table with a row for each object, in which parts are the numbers of earlier rows.
Decoding makes only containers and our own dataclasses, enums and named tuples, and calls no method of a
dataclass, so data from anyone is safe to decode.
"""

import dataclasses
import importlib
import zlib
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast, get_args, get_origin

import msgspec

T = TypeVar("T")

_PACKAGE = __name__.removesuffix(".model.codec")
_CHECKSUM_SIZE = 4

# What a row's first number means, if it is below zero. Otherwise it numbers a class.
_TUPLE, _LIST, _FROZENSET, _SET, _DICT, _COMPLEX, _PATH, _WIDE_INTEGER, _RAW_TEXT, _FILL = range(-10, 0)
_MAKERS: dict[int, Callable[[list[Any]], object]] = {
    _TUPLE: tuple,
    _LIST: list,
    _FROZENSET: frozenset,
    _SET: set,
    _DICT: lambda parts: dict(zip(parts[::2], parts[1::2], strict=True)),
    _COMPLEX: lambda parts: complex(*parts),
    _PATH: lambda parts: Path(*parts),
    _WIDE_INTEGER: lambda parts: int(parts[0], 16),
    _RAW_TEXT: lambda parts: bytes.decode(parts[0], errors="surrogatepass"),
    _FILL: lambda parts: _fill(parts[0], parts[1:]),
}

_ClassName = tuple[str, str, tuple[str, ...]]  # the module within our package, the class, its fields


class DecodeError(ValueError):
    """The data is damaged, or another release wrote it."""


def encode(value: object) -> bytes:
    table = _Table()
    root = table.add(value)
    while table.unfilled:
        shell = table.unfilled.pop()
        table.append([_FILL, table.add(shell), *table.add_fields(shell)])
    body = msgspec.msgpack.encode(([*map(_name_of, table.classes)], table.rows, root))
    return _checksum(body) + body


def with_text_replaced(data: bytes, old: str, new: str) -> bytes:
    """Every string that is just `old`, without making the value. `old` must be ASCII."""
    names, rows, root = msgspec.msgpack.decode(memoryview(data)[_CHECKSUM_SIZE:])
    body = msgspec.msgpack.encode((names, [new if row == old else row for row in rows], root))
    return _checksum(body) + body


def texts_in(data: bytes) -> set[str]:
    """Every string, without making the value."""
    _, rows, _ = msgspec.msgpack.decode(memoryview(data)[_CHECKSUM_SIZE:])
    raw = (rows[row[1]] for row in rows if type(row) is list and row[0] == _RAW_TEXT)
    return {
        *(row for row in rows if type(row) is str),
        *(each.decode(errors="surrogatepass") for each in raw),
    }


def decode(data: bytes, kind: type[T]) -> T:
    """`kind` is a class, or a container of one. Only classes of its folder and of `model` are made."""
    body = memoryview(data)[_CHECKSUM_SIZE:]
    if _checksum(body) != data[:_CHECKSUM_SIZE]:
        raise DecodeError("its checksum is wrong")
    try:
        names, rows, root = msgspec.msgpack.decode(body, type=tuple[list[_ClassName], list[Any], int])
        folders = {"model", *_folders_of(kind)}
        makers = _MAKERS | {number: _maker(name, folders) for number, name in enumerate(names)}
        values: list[Any] = []
        for row in rows:
            values.append(makers[row[0]]([values[part] for part in row[1:]]) if type(row) is list else row)
        value = values[root]
    except (ValueError, TypeError, LookupError, AttributeError, ImportError, RecursionError) as error:
        raise DecodeError(str(error)) from error
    if not isinstance(value, get_origin(kind) or kind):
        raise DecodeError(f"it holds a {type(value).__name__}")
    return cast(T, value)


class _Table:
    def __init__(self) -> None:
        self.rows: list[object] = []
        self.classes: dict[type, int] = {}
        self.unfilled: list[object] = []
        self._numbers: dict[object, int] = {}
        self._alive: list[object] = []  # so that no `id` is used twice

    def append(self, row: object) -> int:
        self.rows.append(row)
        return len(self.rows) - 1

    def add(self, value: object) -> int:
        key = value if type(value) is str else (value,) if type(value) is int else id(value)
        if (number := self._numbers.get(key)) is None:
            number = self._numbers[key] = self.append(self._row(value))
            self._alive.append(value)
        return number

    def add_fields(self, value: object) -> list[int]:
        kind: type = type(value)
        return [self.add(getattr(value, name)) for name in _fields_of(kind)]

    def _row(self, value: object) -> object:
        kind = type(value)
        if hasattr(kind, "__dataclass_fields__"):
            if kind.__eq__ is not object.__eq__:
                return [self._class_number(kind), *self.add_fields(value)]
            self.unfilled.append(value)  # its fields come later, since they may lead back to it
            return [self._class_number(kind)]
        match value:
            case Enum():
                return self._parts(self._class_number(kind), [value.value])
            case str() if not value.isascii():  # a file's name need not be valid UTF-8
                return self._parts(_RAW_TEXT, [value.encode(errors="surrogatepass")])
            case int() if not -(2**63) <= value < 2**64:
                return self._parts(_WIDE_INTEGER, [hex(value)])
            case None | str() | int() | float() | bytes():
                return value
            case tuple():
                return self._parts(_TUPLE if kind is tuple else self._class_number(kind), value)
            case list():
                return self._parts(_LIST, value)
            case frozenset() | set():  # sorted, since the bytes serve as cache keys
                return self._parts(_SET if kind is set else _FROZENSET, sorted(value, key=repr))
            case Mapping():
                return self._parts(_DICT, [part for item in value.items() for part in item])
            case complex():
                return self._parts(_COMPLEX, [value.real, value.imag])
            case Path():
                return self._parts(_PATH, [str(value)])
        raise TypeError(f"a {kind.__name__} cannot be stored")

    def _parts(self, tag: int, parts: Iterable[object]) -> list[int]:
        return [tag, *[self.add(part) for part in parts]]

    def _class_number(self, kind: type) -> int:
        return self.classes.setdefault(kind, len(self.classes))


def _checksum(body: bytes | memoryview) -> bytes:
    return zlib.crc32(body).to_bytes(_CHECKSUM_SIZE)


@cache
def _fields_of(kind: type) -> tuple[str, ...]:
    if dataclasses.is_dataclass(kind):
        return tuple(field.name for field in dataclasses.fields(kind))
    return getattr(kind, "_fields", ())


def _name_of(kind: type) -> _ClassName:
    if not kind.__module__.startswith(f"{_PACKAGE}."):
        raise TypeError(f"a {kind.__name__} cannot be stored")
    return kind.__module__.removeprefix(f"{_PACKAGE}."), kind.__name__, _fields_of(kind)


def _folders_of(kind: object) -> set[str]:
    package, *inner = getattr(kind, "__module__", "").split(".")
    return set(inner[:1] if package == _PACKAGE else ()).union(*map(_folders_of, get_args(kind)))


def _maker(name: _ClassName, folders: set[str]) -> Callable[[list[Any]], object]:
    module, class_name, _ = name
    if module.partition(".")[0] in folders:
        kind = getattr(importlib.import_module(f"{_PACKAGE}.{module}"), class_name)
        if isinstance(kind, type) and _name_of(kind) == name:
            if dataclasses.is_dataclass(kind):
                return partial(_instance, kind)
            if issubclass(kind, Enum | tuple):
                return lambda parts: kind(*parts)
    raise DecodeError(f"`{module}.{class_name}` is not one of this release's values")


def _instance(kind: type, parts: list[Any]) -> object:
    value: object = object.__new__(kind)
    return _fill(value, parts) if parts else value


def _fill(value: object, parts: list[Any]) -> object:
    kind: type = type(value)
    for name, part in zip(_fields_of(kind), parts, strict=True):
        object.__setattr__(value, name, part)
    return value
