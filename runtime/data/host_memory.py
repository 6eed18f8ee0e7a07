"""The program's own memory: reading it, and knowing what part kernels may use as it is."""

from collections.abc import Sequence
from typing import NamedTuple

from ...model.formulas import Formula, Operation, Passed, Shape, Stored
from ...model.manifest import Memory
from .. import shim
from .mappings import Allocation
from .operands import HostData, Value
from .ranges import Ranges

# For `native/formulas.c`: instructions of three words, which name earlier results by their positions.
Program = tuple[tuple[int, int, int], ...]

_NUMBER, _LOAD = 0, 1
_OPERATIONS = {"+": 2, "-": 3, "*": 4, "/": 5, "min": 6, "max": 7}


class Evaluation(NamedTuple):
    formula: Formula
    value: int
    program: Program


class HostMemory:
    def __init__(self, mode: Memory) -> None:
        self._mode = mode
        self._heap_start: int = shim.settings.heap_start
        self.shared_allocations: Ranges[Allocation] = Ranges()
        self.readings: list[tuple[int, bytes]] | None = None  # what a directive's course depended on
        self.evaluations: list[Evaluation] | None = None  # while set, these stand for the integers read

    def is_shared(self, address: int) -> bool:
        if self._mode is Memory.UNIFIED:
            return True
        if self._mode is Memory.MANAGED and self._heap_start <= address < shim.heap_end(0):
            return True
        return self.shared_allocations.find(address) is not None

    def read(self, address: int, size: int) -> bytes | None:
        """None if the memory is not there."""
        content = shim.read(address, size) if address else None
        if content and self.readings is not None:
            self.readings.append((address, content))
        return content

    def integer(self, address: int, size: int = 8, signed: bool = True) -> int:
        """0 if the memory is not there: the region may never follow the pointer that led to it."""
        return int.from_bytes(self.read(address, size) or b"", "little", signed=signed)

    def follow(self, address: int, offsets: Sequence[int]) -> int:
        """Add each offset, following a pointer between. 0 if one is null."""
        for position, offset in enumerate(offsets):
            if position:
                address = self.integer(address)
            if not address:
                return 0
            address += offset
        return address

    def evaluate(self, formula: Formula, values: Sequence[Value]) -> int:
        if isinstance(formula, int):
            return formula
        if self.evaluations is None:
            return self._value(formula, values, {})
        readings, self.readings = self.readings, None
        value = self._value(formula, values, {})
        self.readings = readings
        program = self.program(formula, values)
        if any(code == _LOAD for code, _, _ in program):
            self.evaluations.append(Evaluation(formula, value, program))
        return value

    def program(self, formula: Formula, values: Sequence[Value]) -> Program:
        """Only the integers in memory are left open; the pointers that lead to them count as readings."""
        instructions: list[tuple[int, int, int]] = []
        positions: dict[int, int] = {}

        def position_of(part: Formula) -> int:
            if id(part) not in positions:
                instructions.append(instruction_for(part))
                positions[id(part)] = len(instructions) - 1
            return positions[id(part)]

        def instruction_for(part: Formula) -> tuple[int, int, int]:
            if isinstance(part, Operation):
                return _OPERATIONS[part.operator], position_of(part.left), position_of(part.right)
            if not isinstance(part, Stored):
                return _NUMBER, self._value(part, values, {}), 0
            data = values[part.operand]
            assert isinstance(data, HostData)
            address = self.follow(data.address, part.offsets)
            is_there = address and shim.read(address, part.size) is not None
            return (_LOAD, address, -part.size if part.signed else part.size) if is_there else (_NUMBER, 0, 0)

        position_of(formula)
        return tuple(instructions)

    def _value(self, formula: Formula, values: Sequence[Value], known: dict[int, int]) -> int:
        """`known` holds the parts that have been worked out, since a formula may share them."""
        if isinstance(formula, int):
            return formula
        if isinstance(formula, Operation):
            if id(formula) not in known:
                left, right = (
                    self._value(formula.left, values, known),
                    self._value(formula.right, values, known),
                )
                known[id(formula)] = _operate(formula.operator, left, right)
            return known[id(formula)]
        value = values[formula.operand]
        if isinstance(formula, Passed):
            assert isinstance(value, int)
            return value
        assert isinstance(value, HostData)
        if isinstance(formula, Shape):
            axis = value.axes[formula.dimension]
            return axis.lower if formula.fact == "lower" else axis.extent
        return self.integer(self.follow(value.address, formula.offsets), formula.size, formula.signed)


def _operate(operator: str, left: int, right: int) -> int:
    match operator:
        case "+":
            return left + right
        case "-":
            return left - right
        case "*":
            return left * right
        case "min":
            return min(left, right)
        case "max":
            return max(left, right)
    quotient = abs(left) // abs(right) if right else 0
    return quotient if (left < 0) == (right < 0) else -quotient
