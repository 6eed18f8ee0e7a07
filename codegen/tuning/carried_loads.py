"""Keeps in a register what a marching lane read one plane ahead, and needs again in the next plane.

Two iterations of an independent loop read such an element, so none may write it, under any name.
"""

from ...model.frozen import frozen
from ...model.ir.expressions import Element, Expression, Name
from ...model.ir.statements import Body, Declare, ParallelLoop, Reserve, Statement
from ...model.ir.traversal import free_variables, walk
from ..analysis.accesses import Accesses
from ..analysis.invariance import may_overlap
from ..analysis.jumps import Jump
from ..analysis.locations import Location
from ..analysis.polynomials import Polynomial
from ..build import assign, flatten, integer_value, spelt_out, substitute, temporary
from .strides import Strides
from .sure_loads import has_effects, operands, sure_loads, with_held
from .windows import base_of

_MOST_CARRIED = 4


@frozen
class _Load:
    spellings: list[Element]
    closed: Expression  # in terms of the loop's indices, and of what exists before it
    array: Location
    subscripts: list[Polynomial]


def carry_loads(loop: ParallelLoop, first: Expression, accesses: Accesses) -> tuple[Body, Body]:
    """What goes ahead of a march that starts with its outermost index at `first`, and one step of it."""
    body, span = flatten(loop.body), loop.span
    if any(isinstance(node, Jump) for node in walk(body)):
        return (), loop.body
    opening = _opening(body, accesses)
    ahead: list[Statement] = []
    fetching: list[Statement] = []
    shifting: list[Statement] = []
    held: dict[Expression, Expression] = {}
    for chain in _chains(_loads(opening, loop, accesses), loop):
        if len(ahead) + len(chain) - 1 > _MOST_CARRIED:
            continue
        roles = [*["behind"] * (len(chain) - 2), "here", "ahead"]
        array = base_of(chain[0].closed) or chain[0].array.root
        kept = [temporary(f"{array.name}_{role}", chain[0].closed.type) for role in roles]
        for load, variable, following in zip(chain, kept, [*kept[1:], None], strict=True):
            held |= dict.fromkeys(load.spellings, Name(variable))
            if following is None:
                fetching.append(Declare(variable, load.closed, span))
            else:
                at_first = substitute(load.closed, {Name(loop.axes[0].index): first})
                ahead.append(Declare(variable, at_first, span))
                shifting.append(assign(Name(variable), Name(following), span))
    using = (with_held(held, statement) for statement in opening)
    return tuple(ahead), (*fetching, *using, *body[len(opening) :], *shifting)


def _opening(body: Body, accesses: Accesses) -> Body:
    """The statements that read memory as the iteration found it."""
    for count, statement in enumerate(body):
        is_simple = operands(statement) or isinstance(statement, Declare)
        if not is_simple or has_effects(operands(statement), accesses):
            return body[:count]
        if any(use.writes and not use.location.is_direct for use in accesses.of(statement)):
            return body[: count + 1]
    return body


def _loads(opening: Body, loop: ParallelLoop, accesses: Accesses) -> list[_Load]:
    strides = Strides(loop, accesses)
    stores = [use.location for use in accesses.of(loop.body) if use.writes]
    own = {node.variable for node in walk(loop.body) if isinstance(node, Declare | Reserve)}
    own |= accesses.written(loop.body)
    loads: list[_Load] = []
    for element in sure_loads(tuple(map(operands, opening))):
        uses = [use for use in accesses.of(element) if use.location in accesses.locate(element)]
        subscripts = strides.subscripts(uses[0]) if len(uses) == 1 else None
        closed = spelt_out(element, strides.algebra.definitions)
        if not subscripts or not own.isdisjoint(free_variables(closed)):
            continue
        array = uses[0].location.without_subscripts()
        if any(may_overlap(array, store) for store in stores):
            continue
        same = next((each for each in loads if (each.array, each.subscripts) == (array, subscripts)), None)
        if same is None:
            loads.append(_Load([element], closed, array, subscripts))
        else:
            same.spellings.append(element)
    return loads


def _chains(loads: list[_Load], loop: ParallelLoop) -> list[list[_Load]]:
    """In each, a load gets the element that the next one got in the plane before."""
    index, step = Name(loop.axes[0].index), Polynomial.of(integer_value(loop.axes[0].step) or 0)

    def following(load: _Load) -> _Load | None:
        parts = [subscript.split(index) for subscript in load.subscripts]
        moved = [at + part[0] * step for at, part in zip(load.subscripts, parts, strict=True) if part]
        found = (each for each in loads if (each.array, each.subscripts) == (load.array, moved))
        return next((each for each in found if each is not load), None)

    followers = [following(load) for load in loads]
    chains = [[load] for load in loads if not any(load is each for each in followers)]
    for chain in chains:
        while (load := following(chain[-1])) is not None:
            chain.append(load)
    return [chain for chain in chains if len(chain) > 1]
