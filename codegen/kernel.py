"""Scheduled device code: what the later passes rewrite and the printers lay out.

By now every loop is a sequential `Loop` or a `ParallelLoop`, and every private copy is a variable
with its own `Declare` or `Reserve`, inside the loop that owns it. Device memory is reached only
through a `Dereference`, or an `Element` of a pointer or descriptor. A mapped scalar, record or array
is `Dereference(Name(pointer), implicit=True)`, where the pointer bears the user's name.
"""

from enum import Enum, auto

from ..model.frozen import frozen
from ..model.ir.expressions import Intrinsic, Variable
from ..model.ir.statements import Body, Reduction
from ..model.ir.types import VOID
from ..model.ir.unit import Routine
from ..model.plans.formulas import Formula
from ..model.plans.manifest import NO_ASSUMPTIONS, Assumptions, Geometry, Parameter, Repetition
from ..model.span import Span
from .analysis.aliasing import Aliasing, Role

HAND_OVER = Intrinsic("hand_over", (), VOID)  # a checked kernel ends, and has its bare version run all gangs


class Dealing(Enum):
    """How a GPU's gangs share out a loop. Each way is right for any number of gangs."""

    TURNS = auto()
    FEW_TURNS = auto()  # too few to pay for unrolling
    ONE_TURN = auto()  # nearly always, so that case has code of its own, which needs fewer registers
    STRETCHES = auto()  # each gang takes adjacent iterations


@frozen
class Argument:
    """Each gang starts with its own copy of the value that the runtime passed."""

    variable: Variable
    parameter: Parameter  # `offset` and `size` are set last, when the plan is made
    role: Role = Role.UNIQUE  # of the data that it leads to


@frozen
class Kernel:
    name: str
    span: Span
    site: int
    arguments: tuple[Argument, ...]
    body: Body  # what every gang runs
    geometry: Geometry
    # Each gang has its own partials, declared ahead of `body`; all reach their targets after the last gang.
    reductions: tuple[Reduction, ...] = ()
    assumptions: Assumptions = NO_ASSUMPTIONS
    guard: Formula = 1
    repetitions: tuple[Repetition, ...] = ()
    resident_lanes: int = 0  # that must fit one of a GPU's multiprocessors, at the cost of registers
    dealing: Dealing = Dealing.TURNS
    cached: frozenset[str] = frozenset()  # the names in its `cache` directives
    lost_writes: tuple[str, ...] = ()  # the names of its site's, or nothing where one is not conditional
    carries: tuple[tuple[Span, str], ...] = ()  # the loop and the scalar of each of its site's
    bare: "Kernel | None" = None  # a checked kernel's version without checks, which takes the same arguments
    trusts_types: bool = True

    @property
    def aliasing(self) -> Aliasing:
        roles = {argument.variable: argument.role for argument in self.arguments}
        return Aliasing(roles, trusts_types=self.trusts_types)


@frozen
class DeviceCode:
    """One unit's kernels, and every routine that they reach. Declared data is passed to routines."""

    kernels: tuple[Kernel, ...]
    routines: tuple[Routine, ...]
