"""What the user calls a mapping's data."""

import re

from ...model.span import Span
from ...model.types import Array, Pointer, Record, Type, innermost, size_of
from ..data.operands import HostData
from ..reporting.source_names import argument_of, code_at
from .history import Life


def name_of(life: Life, seen_at: Span | None = None, host: int = 0) -> tuple[str, HostData | None]:
    """Of the names that directives have used, prefers one that stands on the line in question."""
    if life.mapping.is_common_block:
        return _member_of_block(life, seen_at, host)
    for name, data in life.views.items():
        if seen_at and stands_at(name, seen_at):
            return _shown(name), data
    if life.mapping.name:
        return _shown(life.mapping.name), life.mapping.cause.data
    argument = argument_of(life.mapping.cause)
    for name, data in life.views.items():
        if not argument or shares_a_part(name, argument):
            return argument or _shown(name), data
    view = next(iter(life.views.values()), None)
    return (_shown(view.variable.name), view) if view else (argument, None)


def _member_of_block(life: Life, seen_at: Span | None, host: int) -> tuple[str, HostData | None]:
    """The member at a host address, or without one the block itself."""
    members = [(name, data) for name, data in life.views.items() if data.holds(host) and not data.members]
    on_line = [member for member in members if seen_at and stands_at(member[0], seen_at)]
    return next(iter(on_line or members), (life.mapping.name, life.mapping.cause.data))


def stands_at(name: str, span: Span) -> bool:
    return re.search(rf"(?<!\w){re.escape(name)}(?!\w)", code_at(span)) is not None


def element_of(life: Life, data: HostData | None, host: int) -> str:
    if data is None or not data.direct_axes or data.variable.indirect:
        return ""
    return _shown(data.element_at(host)) if life.mapping.holds(host, 1) else ""


def member_at(data: HostData | None, host: int) -> tuple[list[str], Type | None]:
    """The names of the nested members that hold a host address, and the type of the innermost."""
    names: list[str] = []
    if data is None or data.variable.element is None or not data.element_size:
        return names, None
    if data.variable.indirect:
        return names, Pointer(data.variable.element)
    type, offset = data.variable.element, (host - data.address) % data.element_size
    while isinstance(type, Record) and not type.is_union:
        member = max((f for f in type.fields if f.offset <= offset), key=lambda f: f.offset, default=None)
        if member is None:
            break
        names += [member.name] if member.name else []
        type = innermost(member.type) if isinstance(member.type, Array) else member.type
        offset = (offset - member.offset) % (size_of(type) or 1)
    return names, type


def shares_a_part(path: str, other: str) -> bool:
    return not set(re.findall(r"\w+", path)).isdisjoint(re.findall(r"\w+", other))


def quoted(name: str) -> str:
    return f"`{name}`" if name else "the data"


def _shown(name: str) -> str:
    return name.removeprefix("this->")
