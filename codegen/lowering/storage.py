"""Finds room for private data that is too large for a stack, sized at run time, or shared by a team."""

from dataclasses import dataclass, field
from typing import Any

from ...model.directives.words import Level
from ...model.ir.expressions import Dereference, Expression, Intrinsic, Name, Variable
from ...model.ir.statements import Body, Declare, Reserve
from ...model.ir.traversal import transform, walk
from ...model.ir.types import LONG, Array, Dimension, Pointer, innermost, size_of
from ...model.plans.manifest import Device, Owner, Parameter, Passing
from ..analysis.nodes import declares_variable_array
from ..build import (
    arithmetic,
    assign,
    convert,
    element_count,
    first_element,
    integer_value,
    offset,
    substitute,
    temporary,
)
from ..data.formulas import HostFormulas
from ..kernel import Argument

# A GPU sets a thread's stack aside for every thread that it could run.
LARGEST_LOCAL = {Device.CPU: 64 * 1024, Device.CUDA: 2048}
_MOST_WORKERS_THAT_SYNCHRONIZE = 32
_OWNERS = {Level.GANG: Owner.GANG, Level.WORKER: Owner.WORKER, Level.VECTOR: Owner.LANE}

Places = dict[Expression, Expression]


def reserve_variable_arrays(body: Body) -> Body:
    places: Places = {}

    if not any(map(declares_variable_array, walk(body))):
        return body
    return substitute(
        transform(body, lambda n: _as_reserve(n, places) if declares_variable_array(n) else n), places
    )


def _as_reserve(declaration: Declare, places: Places) -> Reserve:
    variable, type = declaration.variable, declaration.variable.type
    storage = temporary(variable.name, Pointer(innermost(type)))
    places[Name(variable)] = Dereference(convert(Name(storage), Pointer(type)), implicit=True)
    return Reserve(storage, element_count(type), declaration.span)


@dataclass
class Placement:
    """What is still a `Reserve` afterwards comes from the CPU device's arena, or from the GPU's heap."""

    device: Device
    shared: dict[Variable, Level]
    on_chip_bytes: int  # of the GPU's shared memory, left for this function
    formulas: HostFormulas | None = None  # None in a routine, which the runtime can give no buffers
    slots: dict[Variable, int] = field(default_factory=dict)  # variables in shared memory, and their copies
    buffers: list[Argument] = field(default_factory=list)

    def place(self, body: Body) -> Body:
        places: Places = {}
        if not self.shared and not any(map(self._needs_room, walk(body))):
            return body

        def visit(node: Any) -> Any:
            if not isinstance(node, Declare) or self._stays(node.variable):
                return self._reserve(node) if isinstance(node, Reserve) else node
            reserve = _as_reserve(node, places)
            if node.variable in self.shared:
                self.shared[reserve.variable] = self.shared[node.variable]
            initial = () if node.initial is None else (assign(Name(node.variable), node.initial, node.span),)
            return (*self._reserve(reserve), *initial)

        return substitute(transform(body, visit), places)

    def _needs_room(self, node: object) -> bool:
        return isinstance(node, Reserve) or (isinstance(node, Declare) and not self._stays(node.variable))

    def _stays(self, variable: Variable) -> bool:
        size = size_of(variable.type)
        if variable not in self.shared:
            return size <= LARGEST_LOCAL[self.device]
        copies = 1 if self.shared[variable] is Level.GANG else _MOST_WORKERS_THAT_SYNCHRONIZE
        if copies * size > self.on_chip_bytes:
            return False
        self.on_chip_bytes -= copies * size
        self.slots[variable] = copies
        return True

    def _reserve(self, reserve: Reserve) -> Body:
        pointer, span = reserve.variable, reserve.span
        assert isinstance(pointer.type, Pointer)
        element, count = pointer.type.target, integer_value(reserve.count)
        owner = self.shared.get(pointer, Level.VECTOR)
        if (
            count is not None
            and owner is Level.VECTOR
            and count * size_of(element) <= LARGEST_LOCAL[self.device]
        ):
            array = temporary(pointer.name, Array(element, (Dimension(max(count, 1)),)))
            return Declare(array, None, span), Declare(pointer, first_element(Name(array)), span)
        elements = arithmetic("max", reserve.count, 1)
        size = self.formulas(arithmetic("*", elements, size_of(element))) if self.formulas else None
        if self.device is Device.CPU or size is None:
            return (reserve,)
        buffer = temporary(f"{pointer.name}_copies", pointer.type)
        name = f"{buffer.name}#{len(self.buffers)}"
        self.buffers.append(
            Argument(buffer, Parameter(name, Passing.BUFFER, 0, 0, bytes=size, owner=_OWNERS[owner]))
        )
        own = Intrinsic(f"{_OWNERS[owner]}_in_grid", (), LONG)
        return (Declare(pointer, offset(Name(buffer), arithmetic("*", own, elements)), span),)
