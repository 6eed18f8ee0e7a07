"""How the user would write a place.

Paths are in one notation for all languages, `grid->u[{},{}]`, which the runtime turns into the unit's own.
"""

import re
from collections.abc import Mapping

from ...model.frozen import frozen
from ...model.ir.expressions import Dereference, Describe, Element, Expression, Member, Name, Place, Variable
from ...model.ir.traversal import walk
from ..analysis.locations import holds_addresses

Origins = Mapping[Variable, Expression]  # what the compiler's own pointers and views were made from


@frozen
class Path:
    variable: str = ""
    element: str = ""  # with a `{}` for each subscript; empty if the subscripts are not the user's
    subscripts: int = 0

    @property
    def root(self) -> str:
        return re.split(r"\.|->", self.variable)[0]

    @property
    def leaf(self) -> str:
        return re.split(r"\.|->", self.variable)[-1]

    def without_element(self) -> "Path":
        return Path(self.variable)

    def then(self, separator: str, name: str) -> "Path":
        if self.variable in ("", "this"):
            return Path(name, name) if self.element or not self.subscripts else Path(name)
        element = f"{self.element}{separator}{name}" if self.element else ""
        return Path(f"{self.variable}{separator}{name}", element, self.subscripts)

    def indexed(self, count: int) -> "Path":
        if not self.element:
            return self
        return Path(self.variable, f"{self.element}[{','.join(['{}'] * count)}]", self.subscripts + count)


def path_of(place: Expression, origins: Origins) -> Path:
    match place:
        case Name(variable) if not variable.artificial:
            return Path(variable.name, variable.name)
        case Name(variable):
            return path_of(origins[variable], origins).without_element() if variable in origins else Path()
        case Member(base, field) if not field.name:
            return path_of(base, origins)
        case Member(base, field):
            return path_of(base, origins).then("->" if _is_arrow(base) else ".", field.name)
        case Element(base, subscripts):
            return path_of(base, origins).indexed(len(subscripts))
        case Dereference(pointer):
            return path_of(pointer, origins)
        case Describe(address):  # its bounds may come from dummies, which are pointers too
            return _leading_path(address, origins)
    return _leading_path(place, origins)


def _is_arrow(base: Expression) -> bool:
    while isinstance(base, Member) and not base.field.name:
        base = base.base
    return isinstance(base, Dereference) and not base.implicit


def _leading_path(value: Expression, origins: Origins) -> Path:
    """Names a computed address, such as `p + i`, after the first thing in it that could be pointed into."""
    places = [node for node in walk(value) if isinstance(node, Place)]
    leading = next((place for place in places if holds_addresses(place.type)), None)
    if isinstance(leading, Name) and len(places) > 1 and leading in walk(places[0]):
        leading = places[0]
    chosen = leading or next(iter(places), None)
    return Path() if chosen is None else path_of(chosen, origins).without_element()
