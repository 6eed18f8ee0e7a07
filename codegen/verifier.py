"""Checks that a pass has left well-formed IR. It runs where `ACC_EMULATE_VERIFY` is set, as in the tests."""

import os
from collections.abc import Iterable
from dataclasses import replace

from ..model.directives.words import Level
from ..model.frozen import frozen
from ..model.ir.expressions import (
    Aggregate,
    Assign,
    Binary,
    Call,
    Compound,
    Conditional,
    Convert,
    Dereference,
    Describe,
    Element,
    Expression,
    Inquiry,
    Member,
    Name,
    Place,
    Unary,
    Variable,
)
from ..model.ir.statements import (
    Atomic,
    Body,
    Break,
    Case,
    Continue,
    Declare,
    Goto,
    If,
    Label,
    Loop,
    ParallelLoop,
    Reserve,
    Return,
    Statement,
    Switch,
    While,
)
from ..model.ir.traversal import Tree, bodies, children
from ..model.ir.types import (
    Array,
    Complex,
    Descriptor,
    Integer,
    Logical,
    Pointer,
    Real,
    Record,
    VariableArray,
    Void,
    is_scalar,
)
from ..model.ir.unit import Routine, Unit
from ..model.span import NOWHERE, Span
from .analysis.jumps import leaving_jumps
from .kernel import DeviceCode
from .lowering.team import PROVIDED

_INTEGER_OPERATORS = ("%", "&", "|", "^", "<<", ">>")
_OPERATORS = (*_INTEGER_OPERATORS, "+", "-", "*", "/", "<", "<=", ">", ">=", "==", "!=", "&&", "||", ",")


class MalformedIR(AssertionError):
    pass


@frozen
class _Rules:
    after: str  # the pass that made the code
    routines: dict[str, Routine] | None = None  # None before scheduling, when calls are not yet linked
    is_lowered: bool = False


@frozen
class _Nesting:
    innermost: Level | None = None  # of the parallel loops around
    can_break: bool = False
    can_continue: bool = False
    in_switch: bool = False


def verify_unit(unit: Unit) -> None:
    if not os.environ.get("ACC_EMULATE_VERIFY") or any(f.stops_build for f in unit.findings):
        return
    rules = _Rules("the front end")
    for region in (site.region for site in unit.sites if site.region):
        _Verifier(rules, (capture.variable for capture in region.captures)).function(region.body)
    for routine in (routine for routine in unit.routines if not routine.findings):
        _Verifier(rules, routine.parameters, is_routine=True).function(routine.body)


def verified(code: DeviceCode, after: str, *, is_lowered: bool = False) -> DeviceCode:
    if os.environ.get("ACC_EMULATE_VERIFY"):
        rules = _Rules(after, {routine.link_name: routine for routine in code.routines}, is_lowered)
        for kernel in (*code.kernels, *(each.bare for each in code.kernels if each.bare)):
            given = (*(a.variable for a in kernel.arguments), *(r.partial for r in kernel.reductions))
            _Verifier(rules, (*PROVIDED, *given)).function(kernel.body)
        for routine in code.routines:
            _Verifier(rules, (*PROVIDED, *routine.parameters), is_routine=True).function(routine.body)
    return code


class _Verifier:
    """For one region, kernel or routine."""

    def __init__(self, rules: _Rules, given: Iterable[Variable], *, is_routine: bool = False) -> None:
        self._rules = rules
        self._is_routine = is_routine
        self._visible = set(given)
        self._span: Span = NOWHERE

    def function(self, body: Body) -> None:
        self._scope(body, _Nesting())
        for jump in leaving_jumps(body):
            self._span = jump.span
            self._require(isinstance(jump, Return) and self._is_routine, "a jump has nowhere to go")

    def _require(self, holds: object, fault: str) -> None:
        if not holds:
            raise MalformedIR(f"{self._span.file}:{self._span.line}: after {self._rules.after}, {fault}")

    def _scope(self, body: Body, nesting: _Nesting, own: Iterable[Variable] = (), last: Tree = None) -> None:
        outer = self._visible
        self._visible = outer | set(own)
        labels = [statement.name for statement in body if isinstance(statement, Label)]
        self._require(len(labels) == len(set(labels)), "two labels have one name")
        for statement in body:
            self._require(isinstance(statement, Statement), f"a body holds a {type(statement).__name__}")
            self._span = statement.span if statement.span.line else self._span
            self._statement(statement, nesting)
        self._expression(last)
        self._visible = outer

    def _statement(self, statement: Statement, nesting: _Nesting) -> None:
        if (fault := _statement_fault(statement, nesting, self._rules)) is not None:
            self._require(False, fault)
        own: list[Variable] = []
        match statement:
            case Declare(variable) | Reserve(variable):
                self._visible.add(variable)
            case Loop(index):
                self._expression(Name(index))
            case ParallelLoop(axes, levels, _, _, reductions):
                own = [*(axis.index for axis in axes), *(reduction.partial for reduction in reductions)]
                nesting = _Nesting(max(levels, default=nesting.innermost), can_continue=True)
                self._expression((axes, reductions))
        if isinstance(statement, Loop | While):
            nesting = replace(nesting, can_break=True, can_continue=True)
        elif isinstance(statement, Switch):
            nesting = replace(nesting, can_break=True, in_switch=True)
        self._expression(tuple(child for child in children(statement) if isinstance(child, Expression)))
        for body in bodies(statement):
            self._scope(body, nesting, own)

    def _expression(self, tree: Tree) -> None:
        pending = [tree]
        while pending:
            node = pending.pop()
            if isinstance(node, Compound):
                self._scope(node.body, _Nesting(), last=node.value)
                continue
            if isinstance(node, Name):
                variable = node.variable
                is_known = variable in self._visible or variable.constant is not None or variable.link_name
                self._require(is_known, f"`{variable.name}` is used outside its scope")
            elif isinstance(node, Call) and self._rules.routines is not None:
                routine = self._rules.routines.get(node.link_name)
                fits = routine and len(routine.parameters) == len(node.arguments)
                self._require(fits, f"a call does not fit `{node.link_name}`")
            elif (fault := _type_fault(node)) is not None:
                self._require(False, fault)
            pending += children(node)


def _statement_fault(statement: Statement, nesting: _Nesting, rules: _Rules) -> str | None:
    is_scheduled = rules.routines is not None
    match statement:
        case Declare(variable) if isinstance(variable.type, Void):
            return f"`{variable.name}` has no type"
        case Declare(variable) if rules.is_lowered and isinstance(variable.type, VariableArray):
            return f"`{variable.name}` was given no storage"
        case Reserve(variable, count) if not isinstance(variable.type, Pointer) or not _is_integer(count):
            return "storage is reserved without a pointer and a count"
        case If(condition) | While(condition) if not is_scalar(condition.type):
            return "a condition is no scalar"
        case Switch(value) if not _is_integer(value):
            return "a switch is on no integer"
        case Loop(index, _, _, step) if not isinstance(index.type, Integer) or not _is_integer(step):
            return "a loop does not count in integers"
        case ParallelLoop() if not is_scheduled:
            return "a loop is parallel before it is scheduled"
        case ParallelLoop(axes) if not axes or not all(_is_integer(axis.trips) for axis in axes):
            return "a parallel loop has no count"
        case ParallelLoop(reductions=reductions) if reductions and rules.is_lowered:
            return "a reduction is left"
        case ParallelLoop(_, levels) if levels and nesting.innermost not in (None, Level.GANG):
            is_inside = nesting.innermost is not None and min(levels) > nesting.innermost
            return None if is_inside else "a loop takes a level that one around it has"
        case Atomic() if rules.is_lowered:
            return "an atomic is left"
        case Break() if not nesting.can_break:
            return "a break has nothing to leave"
        case Continue() if not nesting.can_continue:
            return "a continue is in no loop"
        case Case() if not nesting.in_switch:
            return "a case is in no switch"
    if isinstance(statement, ParallelLoop):
        leaves = any(isinstance(jump, Goto | Return) for jump in leaving_jumps(statement.body))
        return "a jump leaves a parallel loop" if leaves else None
    return None


def _type_fault(node: Tree) -> str | None:
    match node:
        case Element(base, subscripts):
            if _rank(base) != len(subscripts):
                return f"{len(subscripts)} subscripts are applied to {base.type}"
            return None if all(map(_is_integer, subscripts)) else "a subscript is no integer"
        case Member(base) if not isinstance(base.type, Record | Complex):
            return f"a member is taken of {base.type}"
        case Dereference(pointer) | Describe(pointer) if not isinstance(pointer.type, Pointer):
            return f"{pointer.type} is taken for an address"
        case Describe(_, lowers, extents, strides, type) if {
            len(lowers),
            len(extents),
            len(strides or lowers),
        } != {type.rank}:
            return "a descriptor is not given its rank's bounds"
        case Inquiry(descriptor, fact, dimension):
            if not isinstance(descriptor.type, Descriptor):
                return f"{descriptor.type} is taken for a descriptor"
            return None if fact == "address" or dimension < descriptor.type.rank else "no such dimension"
        case Assign(target) if not isinstance(target, Place):
            return f"a {target.__class__.__name__} is assigned to"
        case Assign(_, value) | Convert(value) if isinstance(value.type, Void) and not isinstance(
            node.type, Void
        ):
            return "a value is taken of nothing"
        case Assign(target, value) if is_scalar(target.type) and isinstance(value.type, Record | Array):
            return f"{value.type} is assigned to {target.type}"
        case Unary(_, operand) | Conditional(operand) if not is_scalar(operand.type):
            return f"{operand.type} is taken for a scalar"
        case Binary(symbol) if symbol not in _OPERATORS:
            return f"`{symbol}` is no operator"
        case Binary(symbol, left, right) if symbol != "," and not (
            is_scalar(left.type) and is_scalar(right.type)
        ):
            return f"`{symbol}` is applied to {left.type} and {right.type}"
        case Binary(symbol, left, right) if symbol in _INTEGER_OPERATORS:
            return "an integer operator has a real operand" if Real in map(_kind, (left, right)) else None
        case Aggregate(values, Record(fields=fields)) if len(values) > len(fields):
            return "a record is given too many values"
    return None


def _kind(expression: Expression) -> type:
    return type(expression.type)


def _rank(base: Expression) -> int | None:
    match base.type:
        case Array(_, dimensions):
            return len(dimensions)
        case Descriptor(rank=rank):
            return rank
    return 1 if isinstance(base.type, Pointer | VariableArray) else None


def _is_integer(expression: Expression) -> bool:
    return isinstance(expression.type, Integer | Logical)
