"""Gives a very long, flat loop more gangs than the usual limit, so that each lane has few iterations.

A lane's iterations lie a whole grid apart. With many of them, a GPU's memory serves many places at once,
and is some 5% slower.
"""

from dataclasses import replace

from ...model.directives.words import Level
from ...model.ir.statements import Loop, ParallelLoop, While
from ...model.ir.traversal import walk
from ...model.plans.manifest import Geometry, Passing
from ...model.profiles.profile import Profile
from ..analysis.accesses import Accesses, Summaries
from ..data.formulas import operation
from ..kernel import Dealing, Kernel
from .nests import only_nest

_USUAL_LIMIT, _RAISED_LIMIT = Profile("").most_gangs, 1 << 24
_ACCESSES_FOR_A_LANE = 8  # with fewer, starting the gangs takes longer than their work


def with_raised_limit(geometry: Geometry) -> Geometry:
    """A limit below the usual one has a reason, or is the user's."""
    return replace(geometry, most_gangs=_RAISED_LIMIT) if geometry.most_gangs == _USUAL_LIMIT else geometry


def add_gangs(kernel: Kernel, summaries: Summaries) -> Kernel:
    loop, geometry = only_nest(kernel), kernel.geometry
    if loop is None or loop.levels != {Level.GANG, Level.VECTOR} or geometry.trips is None:
        return kernel
    has_copies = any(argument.parameter.passing is Passing.BUFFER for argument in kernel.arguments)
    if kernel.reductions or has_copies or geometry.most_gangs != _USUAL_LIMIT:
        return kernel
    if any(isinstance(node, Loop | ParallelLoop | While) for node in walk(loop.body)):
        each = 1
    else:
        uses = [use for use in Accesses(kernel.body, summaries).of(loop.body) if not use.location.is_direct]
        each = max(_ACCESSES_FOR_A_LANE // max(len(uses), 2), 1)
    usual = operation("*", _USUAL_LIMIT, operation("*", geometry.workers, geometry.vector_length))
    rounded_up = operation("/", operation("+", geometry.trips, each - 1), each)
    trips = operation("min", geometry.trips, operation("max", usual, rounded_up))
    geometry = with_raised_limit(replace(geometry, trips=trips))
    return replace(kernel, geometry=geometry, dealing=Dealing.FEW_TURNS)
