"""Where variables lie relative to each other, in COMMON blocks and by EQUIVALENCE."""

from ....model.frozen import frozen
from ....model.ir.types import Array, alignment_of, innermost, round_up, size_of
from ....model.reports.findings import unsupported
from ..names.scopes import Symbol
from ..reading.syntax import Reference, Triplet
from .context import FileState
from .data_types import storage_type


@frozen
class Extent:
    start: int
    end: int

    def covers(self, other: "Extent") -> bool:
        return self.start <= other.start and other.end <= self.end


def common_offsets(file: FileState, members: list[Symbol]) -> dict[Symbol, int]:
    offsets, end = {}, 0
    for member in members:
        type = storage_type(file, member)
        offsets[member] = round_up(end, alignment_of(type) if member.scope.dialect.aligns_commons else 1)
        end = offsets[member] + size_of(type)
    return offsets


def common_link_name(file: FileState, symbol: Symbol) -> str:
    """By position, since each procedure may give the members of a block names of its own."""
    assert symbol.common is not None
    members = symbol.scope.declared.commons[symbol.common]
    offset = common_offsets(file, members[: members.index(symbol) + 1])[symbol]
    return f"{symbol.common or '__BLNK_'}_+{offset}"


def storage_group(file: FileState, symbol: Symbol) -> dict[Symbol, Extent]:
    """The variables that EQUIVALENCE ties to this one, in bytes from the start of the lowest."""
    declared = symbol.scope.declared
    lists = [{declared.symbols[item.root]: item for item in items} for items in declared.equivalences]
    starts, pending = {symbol: 0}, [symbol]
    while pending:
        current = pending.pop()
        for items in (items for items in lists if current in items):
            anchor = starts[current] + _offset(file, current, items[current])
            joined = [member for member in items if member not in starts]
            starts.update({member: anchor - _offset(file, member, items[member]) for member in joined})
            pending += joined
    lowest = min(starts.values())
    return {
        member: Extent(start - lowest, start - lowest + size_of(storage_type(file, member)))
        for member, start in starts.items()
    }


def _offset(file: FileState, symbol: Symbol, item: Reference) -> int:
    context, type = file.probe(symbol.scope), storage_type(file, symbol)
    offset = 0
    for arguments in item.parts[0].lists:
        stride = size_of(innermost(type))
        for position, subscript in enumerate(argument.value for argument in arguments):
            if isinstance(subscript, Triplet):
                offset += context.known(subscript.first) - 1 if subscript.first else 0
            elif isinstance(type, Array) and position < len(type.dimensions):
                offset += (context.known(subscript) - type.dimensions[position].lower) * stride
                stride *= type.dimensions[position].extent
            else:
                raise unsupported(f"`{item.source.written}` in an EQUIVALENCE", item.source.span)
    return offset
