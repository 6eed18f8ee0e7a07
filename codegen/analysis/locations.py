"""Storage, named by the path that leads to it from a variable."""

from __future__ import annotations

from ...model.frozen import frozen
from ...model.ir.expressions import Expression, Variable
from ...model.ir.statements import Selection
from ...model.ir.types import Descriptor, Field, Pointer, Record, Type, innermost
from ..build import arithmetic, integer_value

# Paths through linked structures would otherwise grow without end.
_LONGEST_PATH = 8


@frozen
class Index:
    subscripts: tuple[Expression, ...] | None  # None if unknown; empty for a descriptor's whole array
    indirect: bool = False  # follows a pointer or a descriptor


Step = Field | Index


@frozen
class Location:
    root: Variable
    steps: tuple[Step, ...] = ()
    deep: bool = False  # stands also for anything that can be reached from there

    @property
    def is_direct(self) -> bool:
        return not any(isinstance(step, Index) and step.indirect for step in self.steps)

    def then(self, *steps: Step) -> Location:
        if self.deep:
            return self
        path = self.steps + steps
        return Location(self.root, path[:_LONGEST_PATH], deep=len(path) > _LONGEST_PATH)

    def shifted(self, subscripts: tuple[Expression, ...]) -> Location:
        """Subscripts the pointer or descriptor that leads here."""
        last = self.steps[-1] if self.steps else None
        if last and self._is_in_first_element and any(integer_value(each) != 0 for each in subscripts):
            # C programs step from `&m[0][0]` or `&points[0].x` through the whole array.
            return Location(self.root, (*self.steps[:-2], Index(None), last), self.deep).shifted(subscripts)
        if not isinstance(last, Index) or last.subscripts is None:
            return self
        if not last.subscripts:
            moved: tuple[Expression, ...] | None = subscripts
        elif len(last.subscripts) == len(subscripts) == 1:
            start = last.subscripts[0]
            moved = subscripts if integer_value(start) == 0 else (arithmetic("+", start, subscripts[0]),)
        else:
            moved = None
        return Location(self.root, (*self.steps[:-1], Index(moved, last.indirect)), self.deep)

    @property
    def _is_in_first_element(self) -> bool:
        outer = self.steps[-2] if len(self.steps) > 1 and self.is_direct else None
        return isinstance(outer, Index) and [*map(integer_value, outer.subscripts or ())] == [0]

    def without_subscripts(self) -> Location:
        steps = (Index(None, step.indirect) if isinstance(step, Index) else step for step in self.steps)
        return Location(self.root, tuple(steps), self.deep)

    def in_any_element(self) -> Location:
        """Of each array on the way since a pointer was followed."""
        crossed = (at for at, step in enumerate(self.steps) if isinstance(step, Index) and step.indirect)
        start = max(crossed, default=0)
        return Location(self.root, self.steps[:start] + self.without_subscripts().steps[start:], self.deep)

    def blurred(self, *, deep: bool = False) -> Location:
        """Anywhere in the array that this is an element of, rows of a C array included."""
        steps = list(self.steps)
        for position in reversed(range(len(steps))):
            step = steps[position]
            if not isinstance(step, Index):
                break
            steps[position] = Index(None, step.indirect)
            if step.indirect:
                break
        return Location(self.root, tuple(steps), self.deep or deep)


def takes_in(place: Location, selection: Selection, location: Location) -> bool:
    """Whether a clause's variable, found at `place`, takes in `location`."""
    if place.root is not location.root or len(location.steps) < len(place.steps):
        return False
    if any(
        isinstance(one, Field) and one != other
        for one, other in zip(place.steps, location.steps, strict=False)
    ):
        return False
    beyond = sum(isinstance(step, Index) and step.indirect for step in location.steps[len(place.steps) :])
    return beyond <= (1 if selection.ranges or isinstance(selection.place.type, Descriptor) else 0)


def holds_addresses(type: Type) -> bool:
    if isinstance(type, Pointer | Descriptor):
        return True
    element = innermost(type)
    if isinstance(element, Record):
        return any(holds_addresses(field.type) for field in element.fields)
    return isinstance(element, Pointer)
