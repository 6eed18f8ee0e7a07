"""Sequential loops of `kernels` that the host runs, launching the nests inside them anew in every round."""

from collections.abc import Callable
from dataclasses import dataclass

from ...model.expressions import Binary, Convert, Expression, Inquiry, Name, Variable
from ...model.formulas import Formula, Operation, Stored
from ...model.manifest import Device
from ...model.statements import Declare, Loop
from ...model.traversal import statements_in, walk
from ...model.types import LONG, Integer
from ..analysis.annotations import selections_of
from ..build import arithmetic, convert, integer_value, temporary
from .nests import trip_count
from .setting import Setting

# The iterations of one round from which further gangs outweigh the cost of a launch
_WORTH_A_LAUNCH = {Device.CUDA: 1 << 11, Device.CPU: 1 << 16}


@dataclass(frozen=True, eq=False, slots=True)
class HostLoop:
    loop: Loop
    count: Formula
    turn: Variable  # the rounds that have gone before, which each launch is passed
    index: Declare  # gives the loop's index its value in a launch


def host_loop(
    loop: Loop, setting: Setting, formulas: Callable[[Expression], Formula | None]
) -> HostLoop | None:
    if setting.configuration.checks or not _is_worth_it(loop, setting.configuration.device):
        return None
    if loop.index in setting.liveness.after(loop) or any(selections_of(loop.annotation)):
        return None
    count = formulas(trip_count(loop))
    bounds = (Name(loop.index), loop.start, loop.stop, loop.step)
    if count is None or not _reads_no_pointer(count) or not all(map(_is_exact, walk(bounds))):
        return None
    turn = temporary(f"{loop.index.name}_turn", LONG)
    value = arithmetic("+", loop.start, arithmetic("*", Name(turn), loop.step))
    return HostLoop(loop, count, turn, Declare(loop.index, convert(value, loop.index.type), loop.span))


def _is_worth_it(loop: Loop, device: Device) -> bool:
    """Sizes that only a run will tell are taken to be large on a GPU, and small on the CPU."""

    def work(inner: Loop) -> int | None:
        own = integer_value(trip_count(inner))
        deeper = [work(each) for each in statements_in(inner.body) if isinstance(each, Loop)]
        return None if own is None or None in deeper else own * max(filter(None, deeper), default=1)

    sizes = [work(inner) for inner in statements_in(loop.body) if isinstance(inner, Loop)]
    return any(device is Device.CUDA if size is None else size >= _WORTH_A_LAUNCH[device] for size in sizes)


def _is_exact(node: object) -> bool:
    """Whether a formula, whose integers have no limits, gives this part the value that a kernel would."""
    match node:
        case Convert(operand, Integer(size, signed)):
            is_size = isinstance(operand, Inquiry)
            return signed and isinstance(operand.type, Integer) and (operand.type.size <= size or is_size)
        case Binary("<<" | ">>"):
            return False
    type = getattr(node, "type", None)
    return not isinstance(type, Integer) or type.signed


def _reads_no_pointer(formula: Formula) -> bool:
    if isinstance(formula, Operation):
        return _reads_no_pointer(formula.left) and _reads_no_pointer(formula.right)
    return not isinstance(formula, Stored) or len(formula.offsets) == 1
