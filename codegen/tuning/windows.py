"""What the rewrites share that copy a box of an array into a GPU's shared memory."""

from collections.abc import Callable
from typing import Any

from ...model.ir.expressions import (
    AddressOf,
    Conditional,
    Dereference,
    Element,
    Expression,
    Intrinsic,
    Name,
    Variable,
)
from ...model.ir.statements import Body, Loop
from ...model.ir.traversal import map_children
from ...model.ir.types import BOOL
from ..analysis.accesses import Access, Accesses
from ..analysis.locations import Index, Location
from ..build import integer_value
from ..scheduling.nests import trip_count

_ARE_APART = Intrinsic("are_apart", (), BOOL)


def is_plain(use: Access) -> bool:
    """An element of an array whose rows lie in one block."""
    steps = use.location.steps
    return all(isinstance(step, Index) for step in steps) and not any(
        isinstance(step, Index) and step.indirect for step in steps[1:]
    )


def always_happens(use: Access) -> bool:
    return all(isinstance(part, Loop) and (integer_value(trip_count(part)) or 0) > 0 for part in use.context)


def location_of(element: Element, accesses: Accesses) -> Location | None:
    locations = accesses.locate(element)
    return locations[0] if len(locations) == 1 else None


def base_of(place: Expression) -> Variable | None:
    while isinstance(place, Element | Dereference):
        place = place.base if isinstance(place, Element) else place.pointer
    return place.variable if isinstance(place, Name) else None


def subscripts_of(place: Expression) -> list[Expression]:
    """The fastest first."""
    return [*place.subscripts, *subscripts_of(place.base)] if isinstance(place, Element) else []


def with_subscripts(place: Expression, subscripts: list[Expression]) -> Expression:
    if not isinstance(place, Element) or not subscripts:
        return place
    count = len(place.subscripts)
    own = (*subscripts[:count], *place.subscripts[len(subscripts) :])
    return Element(with_subscripts(place.base, subscripts[count:]), own, place.span)


def reading_cells(body: Body, cell_of: Callable[[Element], Element | None]) -> Body:
    """A launch in which the array overlaps one that is written gets a build that reads the array itself."""

    def visit(node: Any) -> Any:
        if isinstance(node, AddressOf):
            return node
        cell = cell_of(node) if isinstance(node, Element) else None
        return map_children(node, visit) if cell is None else Conditional(_ARE_APART, cell, node, node.type)

    return map_children(body, visit)
