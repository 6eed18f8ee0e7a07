"""Where the members of a struct or union lie, by the System V rules and GCC's packing extensions."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from ....model.frozen import frozen
from ....model.ir.types import Field, Record, Type, alignment_of, round_up, size_of
from ...cfamily.tokens import Tokens

_BYTE_ORDER = re.compile(r"#pragma scalar_storage_order +(\w+)")
_PACK = re.compile(r"#pragma pack *\((.*)\)")


@frozen
class MemberDeclaration:
    name: str
    type: Type
    width: int | None = None
    alignment: int = 1  # the least that an attribute asks for
    is_packed: bool = False
    is_restrict: bool = False
    typedef_alignment: int = 0  # in place of its type's own


class Packing:
    """The largest alignment that `#pragma pack` allows, and the byte order, at each place in a file."""

    def __init__(self, tokens: Tokens, default: int | None) -> None:
        self._tokens = tokens
        self._offsets = [0]
        self._limits: list[int | None] = [default]
        self._byte_orders = [(0, "")]
        saved: list[int | None] = []
        for line in tokens.set_aside:
            if order := _BYTE_ORDER.match(line[0]):
                self._byte_orders.append((line.start(), order[1]))
            if pack := _PACK.match(line[0]):
                words = pack[1].replace(",", " ").split()
                limit = self._limits[-1] if words else default
                if "push" in words:
                    saved.append(limit)
                elif "pop" in words and saved:
                    limit = saved.pop()
                self._offsets.append(line.start())
                self._limits.append(next((int(word) or None for word in words if word.isdecimal()), limit))

    def is_reversed_at(self, index: int) -> bool:
        return max(each for each in self._byte_orders if each[0] <= self._tokens.starts[index])[1] == "big"

    def limit_at(self, index: int) -> int | None:
        return self._limits[bisect_right(self._offsets, self._tokens.starts[index]) - 1]


def lay_out(record: Record, members: Sequence[MemberDeclaration], alignment: int, limit: int | None) -> None:
    """Fills in a record. `alignment` is the least that it may have."""
    fields = []
    position = end = 0  # in bits
    for member in members:
        # For a bit-field, GCC lets the pragma override the attribute.
        is_unaligned = member.is_packed and (member.width is None or limit is None)
        own = max(
            1 if is_unaligned else member.typedef_alignment or alignment_of(member.type), member.alignment
        )
        own = min(own, limit or own)
        if record.is_union:
            position = 0
        if member.width is None:
            position = round_up(position, 8 * own)
            fields.append(Field(member.name, member.type, position // 8, is_restrict=member.is_restrict))
            position += 8 * size_of(member.type)
        else:
            unit = 8 * size_of(member.type)
            is_packed = member.is_packed or limit is not None
            if member.width == 0 or (position % unit + member.width > unit and not is_packed):
                position = round_up(position, unit)
            if member.name:
                first = position - position % (8 if is_packed else unit)
                fields.append(Field(member.name, member.type, first // 8, position - first, member.width))
            position += member.width
        if member.name or member.width is None:
            alignment = max(alignment, own)
        end = max(end, position)
    record.fields = tuple(fields)
    record.alignment = alignment
    record.size = round_up(end, 8 * alignment) // 8


def member_path(record: Record, name: str) -> list[Field]:
    """The fields that lead to a member, through anonymous structs and unions. Empty if there is none."""
    for field in record.fields:
        if field.name == name:
            return [field]
        if not field.name and isinstance(field.type, Record) and (path := member_path(field.type, name)):
            return [field, *path]
    return []
