"""Under which other names a region may reach the data of a variable that it captures."""

from collections.abc import Iterable

from ....model.frozen import frozen
from ....model.ir.expressions import Constant, Member
from ....model.ir.traversal import walk
from ....model.ir.types import LONG, Descriptor, Pointer
from ....model.ir.unit import Aliasing
from ..names.scopes import Symbol
from ..reading.syntax import Reference
from .context import FileState
from .values import ArrayValue, Characters


@frozen
class _Designator:
    """What a name stands for, once ASSOCIATE is seen through."""

    base: Symbol
    components: tuple[str, ...] = ()
    crosses_pointer: bool = False

    def overlaps(self, other: "_Designator") -> bool:
        pairs = zip(self.components, other.components, strict=False)
        return self.base is other.base and all(mine == theirs for mine, theirs in pairs)


def aliasing_of(symbol: Symbol) -> Aliasing:
    """The standard lets `target` dummies overlap, if they are scalars or have assumed shapes."""
    is_explicit = bool(symbol.shape) and symbol.shape[-1].mark != ":"
    may_overlap = symbol.has("target") and symbol.has("dummy") and not (is_explicit or symbol.is_indirect)
    if symbol.has("pointer", "equivalence") or symbol.address or may_overlap:
        return "pointer"
    return "target" if symbol.has("target") else "unique"


def captured_aliasing(file: FileState, symbol: Symbol, others: Iterable[Symbol]) -> Aliasing:
    """`others` are the region's earlier captures."""
    own = _designator(file, symbol)
    related = (other for other in others if other is not symbol and (symbol.selector or other.selector))
    if any(own.overlaps(_designator(file, other)) for other in related):
        return "anything"
    return "pointer" if own.crosses_pointer else aliasing_of(own.base)


def _designator(file: FileState, symbol: Symbol) -> _Designator:
    if not isinstance(symbol.selector, Reference) or not (scope := symbol.scope.host):
        return _Designator(symbol)
    names = [part.name for part in symbol.selector.parts]
    if (base := scope.find(names[0], Symbol)) is None:
        return _Designator(symbol)
    probe = file.probe(scope)
    value = probe.value(symbol.selector)
    place = value.at([Constant(1, LONG)] * value.rank) if isinstance(value, ArrayValue) else value
    members = walk(place.address if isinstance(place, Characters) else place)
    fields = (node.field for node in members if isinstance(node, Member))
    crosses = any(isinstance(field.type, Pointer | Descriptor) and not field.allocatable for field in fields)
    outer = _designator(file, base)
    return _Designator(outer.base, (*outer.components, *names[1:]), outer.crosses_pointer or crosses)
