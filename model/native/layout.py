r"""How a declared value lies in memory.

Every field is made of 64-bit words:

| Python | C |
|---|---|
| `int`, `bool`, an enum | `long`; an `IntEnum` by its value, any other by its position |
| `float` | `double` |
| `str` | `const char *`, in UTF-8 |
| `bytes`, `tuple[T, ...]` | a pointer to the items, and their count |
| `T \| None` | `const T *` |
| a dataclass | a struct, in place |

In a file, a pointer is an offset from the start of the outermost value, and 0 is null.
"""

import dataclasses
import os
import struct
from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, IntEnum, IntFlag
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, assert_never, get_args, get_origin, get_type_hints

from ..frozen import frozen

T = TypeVar("T")

WORD = 8
_WORD, _REAL, _LIST = struct.Struct("q"), struct.Struct("d"), struct.Struct("qq")
_LARGEST = 2**63 - 1


@frozen
class Scalar:
    type: type[Any]  # `int`, `bool`, `float`, `str` or an enum


@frozen
class List:
    item: "Layout | None"  # None for bytes


@frozen
class Optional:
    target: "Layout"


@dataclass(frozen=True, slots=True, eq=False)
class Struct:
    type: type[Any]
    fields: tuple[tuple[str, int, "Layout"], ...]  # each with its name and offset
    size: int


Layout = Scalar | List | Optional | Struct


class LayoutError(Exception):
    """The bytes are not a value of that type."""


def layout_of(annotation: Any) -> Layout:
    return _layout_of(annotation)


@cache
def _layout_of(annotation: Any) -> Layout:
    if annotation is bytes:
        return List(None)
    if get_origin(annotation) is tuple:
        return List(layout_of(get_args(annotation)[0]))
    if get_origin(annotation) is UnionType:
        (target,) = (each for each in get_args(annotation) if each is not NoneType)
        return Optional(layout_of(target))
    if not (isinstance(annotation, type) and dataclasses.is_dataclass(annotation)):
        return Scalar(annotation)
    hints, fields, size = get_type_hints(annotation), [], 0
    for field in dataclasses.fields(annotation):
        layout = layout_of(hints[field.name])
        fields.append((field.name, size, layout))
        size += size_of(layout)
    return Struct(annotation, tuple(fields), size)


def size_of(layout: Layout) -> int:
    return layout.size if isinstance(layout, Struct) else 2 * WORD if isinstance(layout, List) else WORD


@cache
def enum_numbers(kind: Any) -> dict[Enum, int]:
    is_numbered = issubclass(kind, IntEnum | IntFlag)
    return {member: member.value if is_numbered else position for position, member in enumerate(kind)}


def pack(value: Any) -> bytes:
    layout = layout_of(type(value))
    packer = _Packer()
    packer.put(layout, packer.reserve(size_of(layout)), value)
    return bytes(packer.data)


class _Packer:
    def __init__(self) -> None:
        self.data = bytearray()
        self._texts: dict[str, int] = {}

    def reserve(self, size: int) -> int:
        start = len(self.data)
        self.data += bytes(size + -size % WORD)
        return start

    def _add(self, content: bytes) -> int:
        start = self.reserve(len(content) + 1)
        self.data[start : start + len(content)] = content
        return start

    def put(self, layout: Layout, at: int, value: Any) -> None:
        match layout:
            case Scalar():
                self._put_scalar(layout.type, at, value)
            case Struct():
                for name, offset, field in layout.fields:
                    self.put(field, at + offset, getattr(value, name))
            case Optional(target):
                if value is not None:
                    start = self.reserve(size_of(target))
                    _WORD.pack_into(self.data, at, start)
                    self.put(target, start, value)
            case List(item):
                if item is None:
                    _LIST.pack_into(self.data, at, self._add(value), len(value))
                elif value:
                    size = size_of(item)
                    start = self.reserve(size * len(value))
                    _LIST.pack_into(self.data, at, start, len(value))
                    for position, each in enumerate(value):
                        self.put(item, start + position * size, each)
            case _:
                assert_never(layout)

    def _put_scalar(self, kind: type[Any], at: int, value: Any) -> None:
        if kind is float:
            _REAL.pack_into(self.data, at, value)
            return
        if kind is str:
            if value not in self._texts:
                self._texts[value] = self._add(os.fsencode(value))
            value = self._texts[value]
        elif kind not in (int, bool) and not isinstance(value, int):
            value = enum_numbers(value.__class__)[value]
        _WORD.pack_into(self.data, at, max(-_LARGEST - 1, min(value, _LARGEST)))


def unpack(kind: type[T], data: bytes, without: Collection[str] = ()) -> T:
    """The program that wrote `data` may have damaged it. The lists named in `without` are left empty."""
    try:
        value: T = _get(layout_of(kind), data, 0, without)
    except (struct.error, ValueError, IndexError, OverflowError) as error:
        raise LayoutError(f"this is not a {kind.__name__}: {error}") from error
    return value


def _get(layout: Layout, data: bytes, at: int, without: Collection[str]) -> Any:
    match layout:
        case Scalar():
            return _get_scalar(layout.type, data, at)
        case Struct():
            return layout.type(
                **{
                    name: () if name in without else _get(field, data, at + offset, without)
                    for name, offset, field in layout.fields
                }
            )
        case Optional(target):
            (start,) = _WORD.unpack_from(data, at)
            return _get(target, data, start, without) if start else None
        case List(item):
            start, count = _LIST.unpack_from(data, at)
            if item is None:
                return data[start : start + count]
            size = size_of(item)
            return tuple(_get(item, data, start + position * size, without) for position in range(count))
        case _:
            assert_never(layout)


def _get_scalar(kind: type[Any], data: bytes, at: int) -> Any:
    if kind is float:
        return _REAL.unpack_from(data, at)[0]
    (word,) = _WORD.unpack_from(data, at)
    if kind is str:
        return os.fsdecode(data[word : data.index(0, word)]) if word else ""
    return kind(word) if issubclass(kind, int) else list(kind.__members__.values())[word]
