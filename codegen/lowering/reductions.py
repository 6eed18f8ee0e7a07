"""Gives every lane its partial result, and combines them in the same fixed tree on both devices."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from ...model.directives.words import Level
from ...model.ir.expressions import Element, Expression, Intrinsic, Name, Variable
from ...model.ir.statements import Axis, Block, Body, Declare, Evaluate, ParallelLoop, Reduction, Statement
from ...model.ir.traversal import map_children, walk
from ...model.ir.types import LONG, VOID, Array, Complex, Dimension, Pointer, Real, Type, is_scalar, size_of
from ...model.plans.manifest import FINISHER_LANES, Device, Geometry, Owner, Parameter, Passing
from ..analysis.reductions import is_only_accumulated
from ..build import (
    arithmetic,
    assign,
    count_up,
    definitions_for,
    first_element,
    number,
    offset,
    product,
    substitute,
    taking_turns,
    temporary,
)
from ..data.formulas import HostFormulas
from ..kernel import Argument, Dealing, Kernel
from ..operators import combine, for_each_scalar, identity, partial_at_identity, passed_on, target_element
from .team import GANGS, LANE, TEAM, WORKER, spreads_over_lanes, team_fact

_FUNCTORS = {
    **{"+": "Sum", "*": "Product", "min": "Least", "max": "Greatest"},
    **{"&": "BitAnd", "|": "BitOr", "^": "BitXor", "&&": "All", "||": "Any", "==": "Same", "!=": "Different"},
}

Sink = Callable[[Expression, Expression], Body]  # given a scalar of the target, and the lanes' total for it


@dataclass
class ReductionLowering:
    device: Device
    most_lanes: int
    per_lane: set[Variable] = field(default_factory=set)  # on a GPU: never shared, wherever they are declared
    in_every_lane: list[Statement] = field(default_factory=list)  # the statements that give those their start

    def body(self, body: Body, partials: dict[Variable, str] | None = None) -> Body:
        return map_children(body, lambda node: self._visit(node, partials or {}))

    def kernel(self, kernel: Kernel, formulas: HostFormulas) -> tuple[Kernel, Kernel | None]:
        """Each gang leaves its totals in a buffer, and a second kernel, the finisher, combines those."""
        in_lanes = _operators(kernel.reductions, kernel.body)
        body = self.body(kernel.body, in_lanes)
        arguments, finishing = list(kernel.arguments), []
        # The sections may be given in terms of variables that the kernel first sets up from its arguments.
        declarations = [statement for statement in kernel.body if isinstance(statement, Declare)]
        definitions = definitions_for(kernel.reductions, declarations)
        body = tuple(statement for statement in body if not any(statement is part for part in definitions))
        for position, reduction in enumerate(kernel.reductions):
            type, count = reduction.target.type, reduction.count or number(1)
            size = formulas(arithmetic("*", count, size_of(type)))
            assert size is not None
            buffer = temporary(f"{reduction.partial.name}_by_gang", Pointer(type))
            parameter = Parameter(
                f"{buffer.name}#{position}", Passing.BUFFER, 0, 0, bytes=size, owner=Owner.GANG
            )
            arguments.append(Argument(buffer, parameter))
            own = Element(Name(buffer), (arithmetic("*", team_fact("gang"), count),))

            def store(slot: Expression, total: Expression, reduction: Reduction = reduction) -> Body:
                return (assign(slot, total, reduction.span),)

            if reduction.partial in in_lanes:
                body = self._around(replace(reduction, target=own, view=None), body, store, None)
            else:
                body = _with_one_partial(replace(reduction, target=own, view=None), body, store)
            finishing.append(_finish(reduction, Name(buffer)))
        kernel = replace(kernel, arguments=tuple(arguments), body=(*definitions, *body), reductions=())
        if not finishing:
            return kernel, None
        geometry = Geometry((1,), 1, FINISHER_LANES)
        steps = (*definitions, *finishing)
        name, assumptions = f"{kernel.name}_red", kernel.assumptions._replace(only_read=(), written=())
        return kernel, replace(
            kernel,
            name=name,
            body=self.body(steps),
            geometry=geometry,
            assumptions=assumptions,
            resident_lanes=0,
            dealing=Dealing.TURNS,
            bare=None,
        )

    def _visit(self, node: Any, partials: dict[Variable, str]) -> Any:
        if isinstance(node, Expression):
            return node
        if not isinstance(node, ParallelLoop) or not node.reductions:
            return map_children(node, lambda child: self._visit(child, partials))
        # A lane can go on adding to the partial that it has from an enclosing loop.
        continued = [
            r
            for r in node.reductions
            if isinstance(r.target, Name) and partials.get(r.target.variable) == r.operator
        ]
        if _shows_workers_totals(node):
            node = replace(node, levels=node.levels - {Level.WORKER})
        if not spreads_over_lanes(node):
            continued = [r for r in node.reductions if r.count is None]
        own = tuple(reduction for reduction in node.reductions if reduction not in continued)
        inner = substitute(node.body, {Name(reduction.partial): reduction.target for reduction in continued})
        body: Body = (replace(node, body=self.body(inner, partials | _operators(own, inner)), reductions=()),)
        for reduction in own:

            def add(target: Expression, total: Expression, reduction: Reduction = reduction) -> Body:
                return (assign(target, combine(reduction.operator, target, total), reduction.span),)

            if spreads_over_lanes(node):
                body = self._around(reduction, body, add, node)
            else:
                body = _with_one_partial(reduction, body, add)
        return Block(body, node.span)

    def _around(self, reduction: Reduction, body: Body, sink: Sink, loop: ParallelLoop | None) -> Body:
        partial, span, count = reduction.partial, reduction.span, reduction.count
        if self.device is Device.CPU and count is None and _depends_on_order(partial.type):
            return self._in_array_of_lanes(reduction, body, sink, loop)
        self.per_lane.add(partial)
        if self.device is Device.CPU:
            body = _sharing_partial(reduction, body)

        def finish(target: Expression, own: Expression) -> Body:
            if self.device is Device.CPU:
                return sink(target, own)
            total = temporary(f"{partial.name}_total", own.type)
            reduced = Intrinsic(
                f"team_reduce<acc::{_FUNCTORS[reduction.operator]}>", (Name(TEAM), own), own.type
            )
            return (Declare(total, reduced, span), *sink(target, Name(total)))

        storage, starting = partial_at_identity(reduction)
        self.in_every_lane += starting
        return (storage, *starting, Block(body, span), *passed_on(reduction, finish))

    def _in_array_of_lanes(
        self, reduction: Reduction, body: Body, sink: Sink, loop: ParallelLoop | None
    ) -> Body:
        partial, span = reduction.partial, reduction.span
        lanes = temporary(
            partial.name, Array(partial.type, (Dimension(max(self.most_lanes, FINISHER_LANES)),))
        )
        used = temporary("lanes_used", LONG)
        count = team_fact("size")
        own = arithmetic("+", arithmetic("*", Name(WORKER), team_fact("vector_length")), Name(LANE))
        if loop is not None and Level.VECTOR in loop.levels:
            trips = product(axis.trips for axis in loop.axes)
            count, own = arithmetic("max", arithmetic("min", count, trips), 1), Name(LANE)
        run = (first_element(Name(lanes)), Name(used))
        start = identity(reduction.operator, partial.type, span)
        total = Intrinsic(f"reduce_lanes<acc::{_FUNCTORS[reduction.operator]}>", run, partial.type)
        return (
            Declare(lanes, None, span),
            Declare(used, count, span),
            Evaluate(Intrinsic("fill_lanes", (*run, start), VOID), span),
            Block(substitute(body, {Name(partial): Element(Name(lanes), (own,))}), span),
            *sink(reduction.target, total),
        )


def _with_one_partial(reduction: Reduction, body: Body, sink: Sink) -> Body:
    """The whole team shares it, and so sees all that has been added so far."""
    storage, starting = partial_at_identity(reduction)
    body = _sharing_partial(reduction, body)
    return (storage, *starting, Block(body, reduction.span), *passed_on(reduction, sink))


def _sharing_partial(reduction: Reduction, body: Body) -> Body:
    """The C++ compiler sees a reduction in a scalar, but not in an array or a record."""
    return body if reduction.count is None and is_scalar(reduction.partial.type) else taking_turns(body)


def _operators(reductions: tuple[Reduction, ...], body: Body) -> dict[Variable, str]:
    """Of the partials that the body only adds to, so that they can stay spread over the lanes."""
    return {
        r.partial: r.operator
        for r in reductions
        if r.count is None and is_only_accumulated(body, r.partial, r.operator)
    }


def _shows_workers_totals(loop: ParallelLoop) -> bool:
    """Whether a worker's lanes may look at its partial result, which only the first of them holds."""
    if Level.VECTOR in loop.levels or any(axis.within_tile for axis in loop.axes):
        return False
    is_opaque = len(_operators(loop.reductions, loop.body)) < len(loop.reductions)
    return is_opaque and any(map(spreads_over_lanes, walk(loop.body)))


def _depends_on_order(type: Type) -> bool:
    return isinstance(type, Real | Complex)


def _finish(reduction: Reduction, buffer: Expression) -> Statement:
    operator, span, target = reduction.operator, reduction.span, reduction.target
    index = temporary("position", LONG)

    def add(total: Expression, part: Expression) -> Body:
        return (assign(total, combine(operator, total, part), span),)

    def over(trips: Expression, body: Body, reductions: tuple[Reduction, ...] = ()) -> Statement:
        axis = Axis(index, number(0), number(1), trips)
        return ParallelLoop((axis,), frozenset({Level.VECTOR}), body, span, reductions)

    if reduction.count is None and is_scalar(target.type):
        partial = temporary(reduction.partial.name, target.type)
        body = add(Name(partial), Element(buffer, (Name(index),)))
        return over(Name(GANGS), body, (Reduction(operator, partial, target, span),))
    count = reduction.count or number(1)

    def add_gang(gang: Expression) -> Body:
        part = Element(offset(buffer, arithmetic("*", gang, count)), (Name(index),))
        return for_each_scalar((target_element(reduction, Name(index)), part), None, add, span)

    gang, loop = count_up(Name(GANGS), add_gang, span)
    return over(count, (Declare(gang, None, span), loop))
