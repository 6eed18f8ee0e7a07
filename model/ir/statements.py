"""Statements of the kernel IR. Control flow is C's; a tuple of statements is a scope."""

from __future__ import annotations

from typing import Literal

from ..directives.parsed import DataReference, Directive, HostText
from ..directives.words import Level
from ..frozen import frozen
from ..reports.findings import Finding
from ..span import Span
from .expressions import Describe, Expression, Variable


@frozen
class Declare:
    """Brings a variable into scope. A `VariableArray` gets its storage here."""

    variable: Variable
    initial: Expression | None
    span: Span


@frozen
class Reserve:
    """Declares a pointer, and aims it at `count` unwritten elements that last as long as its scope."""

    variable: Variable
    count: Expression
    span: Span


@frozen
class Evaluate:
    expression: Expression
    span: Span


@frozen
class Block:
    body: Body
    span: Span


@frozen
class If:
    condition: Expression
    then: Body
    otherwise: Body
    span: Span


@frozen
class While:
    """Any loop that is not counted. `step` runs after the body, and after a `Continue`."""

    condition: Expression
    body: Body
    span: Span
    step: Expression | None = None
    tests_first: bool = True


@frozen
class Selection:
    """What a `private`, `firstprivate` or `reduction` clause names: a place, or a section of it."""

    reference: DataReference
    place: Expression
    # First and last index for each subscript of `reference`; None where the user left it out.
    ranges: tuple[tuple[Expression | None, Expression | None], ...] = ()
    initial: Expression | None = (
        None  # of each record in a private copy, where the dialect has it constructed
    )


@frozen
class Annotation:
    """A compute or loop directive, with those arguments lowered that device code depends on."""

    directive: Directive
    selections: tuple[Selection, ...] = ()  # one for each of `directive.privatized()`
    values: tuple[tuple[HostText, Expression], ...] = ()  # one for each of `directive.loop_values()`


@frozen
class Loop:
    """A counted loop over an integer, which the body does not assign and which is declared outside it.

    With a `comparison` it is C's `for (index = start; index <comparison> stop; index += step)`.
    Without, it is Fortran's DO: `stop` is included, and all three values are taken once.
    """

    index: Variable
    start: Expression
    stop: Expression
    step: Expression
    body: Body
    span: Span
    comparison: Literal["<", "<=", ">", ">=", "!="] | None = None
    annotation: Annotation | None = None
    # The language promises that iterations are independent: DO CONCURRENT, or array syntax with no overlap.
    concurrent: bool = False
    unroll: int = 0  # a hint for a GPU's compiler; 0 leaves it the choice


@frozen
class Reduction:
    """`partial` starts at the operator's identity in every lane, and all are combined into `target`."""

    operator: str
    partial: Variable  # stands for `target` within the loop; a pointer when there is a `count`
    target: Expression  # a place of the partial's type; with a `count`, the first element
    span: Span
    count: Expression | None = None
    view: Describe | None = None  # of the target's elements, counted from 0, if they may have gaps


@frozen
class Axis:
    """One loop of a parallel nest: `index` takes `start + k * step` for `k` below `trips`."""

    index: Variable
    start: Expression
    step: Expression
    trips: Expression
    # Of a loop over tiles: the index within a tile, and the trips that the two cover together.
    within_tile: Variable | None = None
    covered: Expression | None = None


@frozen
class ParallelLoop:
    """Loops whose iterations are shared out. Only the scheduler makes these; it declares the indices."""

    axes: tuple[Axis, ...]  # outermost first
    levels: frozenset[Level]  # empty for a loop that is declared independent but runs in order
    body: Body
    span: Span
    reductions: tuple[Reduction, ...] = ()
    gang_dimension: int = 1
    chunk: Expression | None = None  # `gang(static:n)` deals a gang n iterations for each lane at a time
    proved_independent: bool = False  # unless variables with different names overlap
    lockstep: bool = False  # lanes write a private variable that their gang shares
    takes_turns: bool = False  # on the CPU device its iterations update one copy of something, in order


@frozen
class Switch:
    """As in C: `Case` labels stand in the body, control falls through, and `Break` leaves."""

    value: Expression
    body: Body
    span: Span


@frozen
class Case:
    value: int | None  # None is the default
    span: Span


@frozen
class Break:
    span: Span


@frozen
class Continue:
    span: Span


@frozen
class Label:
    name: str  # unique within its region or routine
    span: Span


@frozen
class Goto:
    label: str
    span: Span


@frozen
class Return:
    value: Expression | None
    span: Span


@frozen
class Atomic:
    """An `atomic` directive and the one or two statements beneath it, lowered like any others."""

    kind: Literal["read", "write", "update", "capture"]
    body: Body
    span: Span


@frozen
class Directed:
    """A directive with leaves, and its block if it has one. None is left once threads are lowered."""

    annotation: Annotation
    body: Body
    span: Span


@frozen
class Cache:
    directive: Directive
    span: Span


@frozen
class Refusal:
    """Why a `Stop` stands in the place of the user's statement, or what fault of the program leads to it."""

    finding: Finding
    stops_build: bool  # no GPU compiler would take the statement either


@frozen
class Stop:
    """Ends the program with an exit status."""

    status: Expression
    span: Span
    refusal: Refusal | None = None


Statement = (
    Declare
    | Reserve
    | Evaluate
    | Block
    | If
    | While
    | Loop
    | ParallelLoop
    | Switch
    | Case
    | Break
    | Continue
    | Label
    | Goto
    | Return
    | Atomic
    | Directed
    | Cache
    | Stop
)
Body = tuple[Statement, ...]
