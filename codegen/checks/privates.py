"""Decides how the private variables of a kernel or routine are watched."""

from collections.abc import Iterator
from math import prod
from typing import Any

from ...model.directives.words import Level
from ...model.frozen import frozen
from ...model.ir.expressions import AddressOf, Assign, Constant, Name, Variable
from ...model.ir.statements import Block, Body, Declare, If, Loop, ParallelLoop, Reduction, Reserve
from ...model.ir.traversal import calls_in, free_variables, transform, walk
from ...model.ir.types import (
    BOOL,
    Array,
    Descriptor,
    Pointer,
    Record,
    Type,
    VariableArray,
    innermost,
    is_scalar,
)
from ..analysis.accesses import Accesses, direct_root
from ..analysis.flow import Flow, flow_of

MASK_BITS = 64


@frozen
class Privates:
    masked: frozenset[Variable]  # a local word records which of their elements have been written
    shadowed: frozenset[Variable]  # they get shadow memory, like data on the device
    unchecked: frozenset[Variable]  # they lead to a reduction's partial results


def classify(
    body: Body, reductions: tuple[Reduction, ...], accesses: Accesses, sound: set[Variable]
) -> Privates:
    """The `sound` arrays have been proved to need no watching."""
    nodes = list(walk((body, reductions)))
    partials = {node.partial for node in nodes if isinstance(node, Reduction)}
    indices = {node.index for node in nodes if isinstance(node, Loop)}
    shared = shared_by_lanes(body, accesses)
    shared -= {partial for partial in partials if not is_scalar(partial.type)} | indices
    unset = {node.variable for node in nodes if isinstance(node, Declare) and node.initial is None}
    unset = {variable for variable in unset - shared - indices if not variable.artificial}
    arrays = {variable for variable in unset if isinstance(variable.type, Array | VariableArray)}
    small = {variable for variable in arrays if _fits_a_mask(variable.type)}
    scalars = {variable for variable in unset if is_scalar(variable.type)}
    records = {variable for variable in unset if isinstance(variable.type, Record) and variable.type.fields}
    if scalars or records:
        flow = _flow_without_declarations(body, accesses)
        scalars &= flow.exposed
        shared |= records & flow.surely_exposed
    return Privates(
        frozenset((small | scalars) - sound),
        frozenset((shared | arrays - small) - sound),
        _views_of(partials, nodes),
    )


def shared_by_lanes(body: Body, accesses: Accesses) -> set[Variable]:
    return {
        variable
        for loop in walk(body)
        if isinstance(loop, ParallelLoop)
        for variable in _shared_in(loop, accesses)
    }


def _shared_in(loop: ParallelLoop, accesses: Accesses) -> Iterator[Variable]:
    if not loop.levels - {Level.GANG}:
        return
    outer = set(free_variables(loop))
    has_calls = any(calls_in(loop.body))
    written = accesses.written(loop.body) if has_calls else set()
    for node in walk(loop.body):
        match node:
            case Assign(place) | Reduction(target=place):
                root = direct_root(place)
            case AddressOf(place):
                root = direct_root(place)
                root = None if root is None or (is_scalar(root.type) and root not in written) else root
            case _:
                continue
        if (
            root in outer
            and root is not None
            and not root.artificial
            and not isinstance(root.type, Descriptor)
        ):
            yield root


def element_total(type: Type) -> int:
    if not isinstance(type, Array):
        return 1
    return prod(dimension.extent for dimension in type.dimensions) * element_total(type.element)


def _fits_a_mask(type: Type) -> bool:
    inner = type
    while isinstance(inner, Array):
        inner = inner.element
    return inner == innermost(type) and is_scalar(inner) and element_total(type) <= MASK_BITS


def exposed_in(body: Body, accesses: Accesses) -> frozenset[Variable]:
    """The variables that may be read before they are assigned, declared there or not."""
    return _flow_without_declarations(body, accesses).exposed


def _flow_without_declarations(body: Body, accesses: Accesses) -> Flow:
    def expose(node: Any) -> Any:
        match node:
            case Declare(initial=None):
                return Block((), node.span)
            case ParallelLoop():
                # Stands for a loop that may not run, after its bounds and targets have been read.
                heading = ParallelLoop(node.axes, node.levels, (), node.span, node.reductions)
                return Block((heading, If(Constant(True, BOOL), node.body, (), node.span)), node.span)
        return node

    return flow_of(transform(body, expose), accesses)


def _views_of(partials: set[Variable], nodes: list[Any]) -> frozenset[Variable]:
    views = {partial for partial in partials if isinstance(partial.type, Pointer)}
    views -= {node.variable for node in nodes if isinstance(node, Reserve)}
    for node in nodes if views else ():
        is_view = isinstance(node, Declare) and isinstance(node.variable.type, Pointer | Descriptor)
        if is_view and any(isinstance(part, Name) and part.variable in views for part in walk(node.initial)):
            views.add(node.variable)
    return frozenset(views)
