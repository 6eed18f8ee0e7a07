"""Restating a kernel's integer expression as a formula that the host can evaluate before the launch."""

from collections.abc import Mapping
from dataclasses import field

from ...model.frozen import frozen
from ...model.ir.expressions import (
    Binary,
    Conditional,
    Convert,
    Dereference,
    Element,
    Expression,
    Inquiry,
    Intrinsic,
    Member,
    Name,
    Unary,
    Variable,
)
from ...model.ir.folding import integer_range
from ...model.ir.types import (
    DESCRIPTOR_DIMENSION_SIZE,
    DESCRIPTOR_HEADER_SIZE,
    Array,
    Integer,
    Pointer,
    VariableArray,
    size_of,
)
from ...model.plans.formulas import Formula, Operation, Shape, Stored
from ..analysis.accesses import Accesses, Summaries
from ..analysis.invariance import Invariance
from ..build import FOLDS, integer_value
from ..kernel import Kernel

RUNS = "runs"  # names the condition under which a member is loaded ahead of its loop
Path = tuple[int, tuple[int, ...]]  # an operand, and offsets as in `Stored`


def operation(symbol: str, left: Formula, right: Formula) -> Formula:
    if isinstance(left, int) and isinstance(right, int):
        return FOLDS[symbol](left, right)
    if (symbol, right) in (("+", 0), ("-", 0), ("*", 1), ("/", 1)):
        return left
    if (symbol, left) in (("+", 0), ("*", 1)):
        return right
    return Operation(symbol, left, right)  # type: ignore[arg-type]


@frozen
class HostFormulas:
    operands: Mapping[Variable, int]  # a pointer's operand is its target; any other variable's is itself
    invariance: Invariance | None = None  # None takes the values that the region is entered with
    _settled: dict[Variable, Formula | None] = field(default_factory=dict)  # each is shared by its uses

    def __call__(self, expression: Expression) -> Formula | None:
        unchanged = self.invariance is None or self.invariance(expression)
        return self._formula(expression) if unchanged else None

    def _formula(self, expression: Expression) -> Formula | None:
        if (value := integer_value(expression)) is not None:
            return value
        expression = self._original(expression)
        type = expression.type
        if not isinstance(type, Integer):
            return None
        match expression:
            case Name(variable) if self.invariance and variable in self.invariance.settled:
                if variable not in self._settled:
                    self._settled[variable] = self._formula(self.invariance.settled[variable])
                return self._settled[variable]
            case Conditional(_, Dereference(implicit=True), Name(Variable(artificial=True)) as on_host):
                return self._formula(
                    on_host
                )  # a scalar of `kernels`, which is read from the device if present
            case Convert(operand) if type.size >= 4:
                return self._formula(operand)
            case Convert(operand):
                return self._wrapped(self._formula(operand), type)
            case Unary("-", operand):
                return self._combined("-", 0, self._formula(operand))
            case Binary("<<", left, right) if (shift := integer_value(right)) is not None:
                return self._combined("*", self._formula(left), 1 << shift % 64)
            case Binary(">>", left, right) if (shift := integer_value(right)) is not None:
                # It rounds down, where division rounds towards zero.
                whole, divisor = self._exact(left), 1 << shift % 64
                bias = self._combined(
                    "*", self._combined("min", self._combined("max", whole, -1), 0), divisor - 1
                )
                return self._combined("/", self._combined("+", whole, bias), divisor)
            case Binary("%", left, right):
                return self._remainder(self._exact(left), self._exact(right))
            case Binary("/" as symbol, left, right) | Intrinsic("min" | "max" as symbol, (left, right)):
                return self._combined(symbol, self._exact(left), self._exact(right))
            case Binary(symbol, left, right) | Intrinsic(symbol, (left, right)) if symbol in FOLDS:
                return self._combined(symbol, self._formula(left), self._formula(right))
            case Inquiry():
                return self._inquiry(expression)
        path = self._path(expression)
        return None if path is None else Stored(*path, type.size, type.signed)

    def _exact(self, operand: Expression) -> Formula | None:
        """Sums and products may wrap at the end, but what is divided or compared must have wrapped."""
        formula, type = self._formula(operand), operand.type
        may_wrap = isinstance(type, Integer) and not type.signed and type.size < 8
        is_computed = isinstance(formula, Operation)
        return (
            self._wrapped(formula, type)
            if isinstance(type, Integer) and may_wrap and is_computed
            else formula
        )

    def _wrapped(self, formula: Formula | None, type: Integer) -> Formula | None:
        least, most = integer_range(type)
        count = most - least + 1
        rest = self._remainder(self._combined("-", formula, least), count)
        return self._combined("+", self._remainder(self._combined("+", rest, count), count), least)

    def _original(self, value: Expression) -> Expression:
        """The place from which a member was loaded ahead of a loop."""
        if not (isinstance(value, Name) and value.variable.artificial and self.invariance):
            return value
        match self.invariance.settled.get(value.variable):
            case Conditional(Name(Variable(name, artificial=True)), load) if name == RUNS:
                return load
            case Member() as load:
                return load
        return value

    @staticmethod
    def _combined(symbol: str, left: Formula | None, right: Formula | None) -> Formula | None:
        return None if left is None or right is None else operation(symbol, left, right)

    def _remainder(self, dividend: Formula | None, divisor: Formula | None) -> Formula | None:
        whole = self._combined("*", self._combined("/", dividend, divisor), divisor)
        return self._combined("-", dividend, whole)

    def _inquiry(self, inquiry: Inquiry) -> Formula | None:
        descriptor, dimension = self._original(inquiry.descriptor), inquiry.dimension
        lower: Formula
        if isinstance(descriptor, Name) and descriptor.variable in self.operands:
            operand = self.operands[descriptor.variable]
            lower = Shape(operand, dimension, "lower")
            upper = operation("-", operation("+", lower, Shape(operand, dimension, "extent")), 1)
        elif (path := self._path(descriptor)) is not None:
            start = DESCRIPTOR_HEADER_SIZE + DESCRIPTOR_DIMENSION_SIZE * dimension
            lower, upper = (Stored(*_moved(path, start + 8 * word), 8, True) for word in (1, 2))
        else:
            return None
        extent = operation("max", operation("+", operation("-", upper, lower), 1), 0)
        return {"lower": lower, "upper": upper, "extent": extent}.get(inquiry.fact)

    def _path(self, place: Expression) -> Path | None:
        match self._original(place):
            case Name(variable) if variable in self.operands and not isinstance(variable.type, Pointer):
                return self.operands[variable], (0,)
            case Dereference(Name(variable)) if variable in self.operands:
                return self.operands[variable], (0,)
            case Dereference(pointer) if (path := self._path(pointer)) is not None:
                return path[0], (*path[1], 0)
            case Member(base, part) if part.bit_width is None and (path := self._path(base)) is not None:
                return _moved(path, part.offset)
            case Element(base, (subscript,)) if isinstance(base.type, Array):
                index, path = integer_value(subscript), self._path(base)
                if index is not None and path is not None and not isinstance(place.type, VariableArray):
                    return _moved(path, (index - base.type.dimensions[0].lower) * size_of(place.type))
        return None


def kernel_formulas(kernel: Kernel, summaries: Summaries) -> HostFormulas:
    """For a kernel whose host variables are already bound to its arguments."""
    operands = {a.variable: a.parameter.operand for a in kernel.arguments if a.parameter.operand is not None}
    return HostFormulas(operands, Invariance(kernel.body, Accesses(kernel.body, summaries)))


def _moved(path: Path, distance: int) -> Path:
    operand, offsets = path
    return operand, (*offsets[:-1], offsets[-1] + distance)
