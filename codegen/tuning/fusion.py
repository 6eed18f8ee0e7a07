"""Joins neighbouring launches of a `kernels` region into one, so that their arrays pass through memory once.

That is right if no iteration touches an element that another iteration of either nest writes. The nests need
not have the same number of trips: where they may differ, a second version tests each body's own.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

from ...model.directives.words import Level
from ...model.frozen import frozen
from ...model.ir.expressions import Call, Element, Expression, Name, Variable
from ...model.ir.statements import Atomic, Axis, Block, Body, Declare, If, Label, Loop, ParallelLoop, While
from ...model.ir.traversal import walk
from ...model.ir.types import LONG
from ...model.plans.manifest import Passing
from ..analysis.accesses import Access, Accesses, Summaries
from ..analysis.aliasing import crosses_pointer
from ..analysis.invariance import Invariance, may_overlap
from ..analysis.jumps import leaving_jumps
from ..analysis.locations import Index
from ..analysis.polynomials import Algebra, Polynomial
from ..build import (
    all_of,
    arithmetic,
    convert,
    flatten,
    integer_value,
    number,
    product,
    substitute,
    temporary,
    test,
)
from ..data.formulas import kernel_formulas
from ..geometry import ONE_LANE
from ..kernel import Argument, Kernel
from .nests import only_nest

_MOST_ELEMENTS = 48  # in one body; beyond it, registers and the prefetcher's streams run out
_GANG_AND_VECTOR = frozenset({Level.GANG, Level.VECTOR})


@frozen
class _Group:
    kernel: (
        Kernel  # with all the arguments and reductions, and for a body the declarations ahead of the nests
    )
    nests: tuple[ParallelLoop, ...]
    first: Kernel

    @property
    def whole(self) -> Kernel:
        return replace(self.kernel, body=(*self.kernel.body, *self.nests))


def fuse(kernels: tuple[Kernel, ...], summaries: Summaries) -> tuple[Kernel, ...]:
    done: list[Kernel] = []
    group: _Group | None = None
    for kernel in kernels:
        if group is not None and _are_neighbours(group.kernel, kernel):
            # Such as the start of a sum, which would otherwise part its loop from the one before.
            if kernel.geometry == ONE_LANE and _can_go_ahead(kernel, group, summaries):
                done.append(kernel)
                continue
            if (joined := _joined(group, kernel, summaries)) is not None:
                group = joined
                continue
        done += [_fused(group, summaries)] if group else []
        group = _group_of(kernel)
        done += [] if group else [kernel]
    return (*done, *([_fused(group, summaries)] if group else []))


def _are_neighbours(one: Kernel, other: Kernel) -> bool:
    return (one.site, one.repetitions) == (other.site, other.repetitions)


def _group_of(kernel: Kernel) -> _Group | None:
    nest, statements = only_nest(kernel), flatten(kernel.body)
    if nest is None or nest is not statements[-1] or nest.levels != _GANG_AND_VECTOR or kernel.cached:
        return None
    is_plain = (
        all(integer_value(axis.step) == 1 and not axis.within_tile for axis in nest.axes)
        and not any(isinstance(node, Loop | While | Call | Atomic | Label) for node in walk(kernel.body))
        and not leaving_jumps(nest.body)
        and all(reduction.count is None for reduction in (*kernel.reductions, *nest.reductions))
    )
    return _Group(replace(kernel, body=statements[:-1]), (nest,), kernel) if is_plain else None


def _in_terms_of(known: Kernel, kernel: Kernel) -> Kernel:
    """With the arguments of both, and the names of `known` for those that they share."""

    def key(argument: Argument) -> object:
        return replace(argument.parameter, reads=False, writes=False), argument.variable.type

    arguments = {key(argument): argument for argument in known.arguments}
    names: dict[Expression, Expression] = {}
    for argument in kernel.arguments:
        same, own = arguments.setdefault(key(argument), argument), argument.parameter
        uses = {use: getattr(same.parameter, use) or getattr(own, use) for use in ("reads", "writes")}
        arguments[key(argument)] = replace(same, parameter=replace(same.parameter, **uses))
        names[Name(argument.variable)] = Name(same.variable)
    body, reductions = substitute((kernel.body, kernel.reductions), names)
    return replace(kernel, arguments=tuple(arguments.values()), body=body, reductions=reductions)


def _uses(kernel: Kernel, summaries: Summaries) -> list[Access] | None:
    """Of memory, the results of reductions included. None if more may happen than they tell."""
    accesses = Accesses(kernel.body, summaries)
    if accesses.is_ordered(kernel.body) or accesses.loses_track(kernel.body):
        return None
    targets = (location for each in kernel.reductions for location in accesses.locate(each.target))
    totals = [Access(target.blurred(), writes=True) for target in targets]
    return [use for use in (*accesses.of(kernel.body), *totals) if not use.location.is_direct]


def _conflicts(one: Kernel, other: Kernel, summaries: Summaries) -> list[tuple[Access, Access]] | None:
    """The pairs of uses of one variable, of which one writes. None if different names may meet too."""
    ours, theirs, aliasing = _uses(one, summaries), _uses(other, summaries), other.aliasing
    if ours is None or theirs is None:
        return None
    if any(aliasing.find_alias(a, b, in_any_loop=True) for a, b in ((ours, theirs), (theirs, ours))):
        return None
    pairs = ((a, b) for a in ours for b in theirs if a.writes or b.writes)
    return [(a, b) for a, b in pairs if may_overlap(a.location, b.location)]


def _can_go_ahead(kernel: Kernel, group: _Group, summaries: Summaries) -> bool:
    if any(argument.parameter.passing is Passing.LEAVE for argument in kernel.arguments):
        return False
    return _conflicts(group.whole, _in_terms_of(group.kernel, kernel), summaries) == []


def _joined(group: _Group, kernel: Kernel, summaries: Summaries) -> _Group | None:
    ours, new = group.kernel, _group_of(_in_terms_of(group.kernel, kernel))
    if new is None or (ours.reductions and kernel.reductions and ours.geometry != kernel.geometry):
        return None
    (nest,), theirs = new.nests, new.kernel
    shapes = {
        (k.geometry.workers, k.geometry.vector_length, len(n.axes))
        for k, n in ((ours, group.nests[0]), (theirs, nest))
    }
    nests = (*group.nests, nest)
    if len(shapes) > 1 or sum(isinstance(node, Element) for node in walk(nests)) > _MOST_ELEMENTS:
        return None
    earlier = {each.variable: each for each in ours.body if isinstance(each, Declare)}
    declarations = [each for each in theirs.body if isinstance(each, Declare)]
    if any(earlier.get(each.variable, each).initial != each.initial for each in declarations):
        return None
    ahead = (*ours.body, *(each for each in declarations if each.variable not in earlier))
    geometry = theirs.geometry if theirs.reductions else ours.geometry
    merged = replace(
        ours,
        arguments=theirs.arguments,
        body=ahead,
        geometry=geometry,
        reductions=ours.reductions + theirs.reductions,
    )
    joined = _Group(merged, nests, group.first)
    conflicts = _conflicts(group.whole, new.whole, summaries)
    return joined if conflicts is not None and _keeps_order(joined, conflicts, summaries) else None


def _keeps_order(group: _Group, conflicts: list[tuple[Access, Access]], summaries: Summaries) -> bool:
    whole = group.whole
    accesses = Accesses(whole.body, summaries)
    invariance, formulas = Invariance(whole.body, accesses), kernel_formulas(whole, summaries)
    axes = [axis for nest in group.nests for axis in nest.axes]
    if not all(invariance(axis.start) and formulas(axis.trips) is not None for axis in axes):
        return False
    # Each gang's own variables, but for partial results, must not carry a value from one nest to the next.
    given = {
        each.variable
        for each in (*group.kernel.body, *whole.arguments)
        if isinstance(each, Declare | Argument)
    }
    if accesses.written(group.nests) & given:
        return False
    trips = [temporary("trip", LONG) for _ in group.nests[0].axes]
    indices = {
        axis.index: arithmetic("+", axis.start, Name(trip))
        for nest in group.nests
        for axis, trip in zip(nest.axes, trips, strict=True)
    }
    algebra = Algebra(invariance, indices)
    return all(_is_one_iterations(one, other, algebra, trips) for one, other in conflicts)


def _is_one_iterations(one: Access, other: Access, algebra: Algebra, trips: list[Variable]) -> bool:
    """Whether, for each loop, both have a subscript in the same place that tells its iterations apart."""
    steps = one.location.steps
    if one.location.without_subscripts() != other.location.without_subscripts() or one.location.deep:
        return False
    pairs: list[tuple[Expression, Expression]] = []
    for position, (ours, theirs) in enumerate(zip(steps, other.location.steps, strict=True)):
        if isinstance(ours, Index) and isinstance(theirs, Index):
            if not ours.subscripts or len(ours.subscripts) != len(theirs.subscripts or ()):
                return False
            if crosses_pointer(one.location, position) and any(
                a != b or not algebra.is_invariant(a) for a, b in pairs
            ):
                return False
            pairs += zip(ours.subscripts, theirs.subscripts or (), strict=True)
    if any(
        any(algebra.wrapping_parts(side)) for pair in pairs for side in pair if not isinstance(side, Name)
    ):
        return False
    values = [tuple(algebra.read(side, set(trips)) for side in pair) for pair in pairs]
    if any(first is None or first != second for first, second in values):
        return False
    told = {trip for first, _ in values if first for trip in _tells_apart(first, trips)}
    return len(told) == len(trips)


def _tells_apart(value: Polynomial, trips: list[Variable]) -> Iterator[Variable]:
    used = [trip for trip in trips if Name(trip) in value.atoms()]
    if len(used) == 1 and (parts := value.split(Name(used[0]))) and parts[0].constant:
        yield used[0]


def _fused(group: _Group, summaries: Summaries) -> Kernel:
    if len(group.nests) == 1:
        return group.first
    lead, kernel = group.nests[0], group.kernel
    counts = [list(dict.fromkeys(nest.axes[d].trips for nest in group.nests)) for d in range(len(lead.axes))]
    longest = [reduce(lambda a, b: arithmetic("max", a, b), found) for found in counts]
    reductions = tuple(reduction for nest in group.nests for reduction in nest.reductions)
    bodies = (statement for nest in group.nests for statement in _at(lead.axes, nest, is_tested=False))
    loop: ParallelLoop | If = replace(lead, body=tuple(bodies), reductions=reductions)
    if alike := [test("==", found[0], other) for found in counts for other in found[1:]]:
        axes = tuple(
            Axis(temporary(axis.index.name, LONG), number(0), number(1), trips)
            for axis, trips in zip(lead.axes, longest, strict=True)
        )
        tested = tuple(statement for nest in group.nests for statement in _at(axes, nest, is_tested=True))
        loop = If(
            all_of(alike), (loop,), (replace(lead, axes=axes, body=tested, reductions=reductions),), lead.span
        )
    geometry = kernel.geometry
    if not kernel.reductions:
        geometry = replace(geometry, trips=kernel_formulas(group.whole, summaries)(product(longest)))
    return replace(kernel, body=(*kernel.body, loop), geometry=geometry)


def _at(axes: tuple[Axis, ...], nest: ParallelLoop, *, is_tested: bool) -> Body:
    """A nest's body, for the trip that other axes have come to."""
    names: dict[Expression, Expression] = {}
    indices, limits = [], []
    for axis, own in zip(axes, nest.axes, strict=True):
        trip = arithmetic("-", Name(axis.index), axis.start)
        limits.append(test("<", trip, own.trips))
        if (axis.start, axis.index.type) == (own.start, own.index.type):
            names[Name(own.index)] = Name(axis.index)
        else:
            value = convert(arithmetic("+", own.start, trip), own.index.type)
            indices.append(Declare(own.index, value, nest.span))
    body = (*indices, *substitute(nest.body, names))
    return (If(all_of(limits), body, (), nest.span) if is_tested else Block(body, nest.span),)
