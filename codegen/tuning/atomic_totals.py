"""Lets each gang collect its atomic additions to a small array, and pass them on once, at its end."""

from dataclasses import replace
from typing import Any

from ...model.directives.words import Level
from ...model.ir.expressions import AddressOf, Constant, Dereference, Element, Expression, Name, Variable
from ...model.ir.statements import Atomic, Axis, Block, Body, Declare, Goto, If, Loop, ParallelLoop, Statement
from ...model.ir.traversal import transform, walk
from ...model.ir.types import LONG, Array, Integer, Pointer, Real, innermost, size_of
from ...model.plans.manifest import Device
from ...model.span import Span
from ..analysis.accesses import Accesses, Summaries
from ..analysis.atomic_forms import addend_of, atomic_form
from ..build import assign, convert, element_count, number, substitute, taking_turns, temporary, test
from ..kernel import Dealing, Kernel
from ..operators import combine

_LARGEST_ARRAY = 8 * 1024  # bytes, so that it fits a GPU's shared memory many times over
_MOST_GANGS = 2048  # each one has the whole array to clear and to pass on


def collect_atomic_totals(kernel: Kernel, device: Device, summaries: Summaries) -> Kernel:
    if kernel.geometry.gangs:
        return kernel
    additions: dict[Variable, list[Atomic]] = {}
    for node in walk(kernel.body):
        if isinstance(node, Atomic) and (pointer := _added_through(node)) is not None:
            additions.setdefault(pointer, []).append(node)
    for argument in kernel.arguments:
        pointer = argument.variable
        if pointer not in additions or not _is_only_target(pointer, additions[pointer], kernel.body):
            continue
        if not _may_be_seen_early(pointer, kernel, summaries):
            geometry = replace(kernel.geometry, most_gangs=min(kernel.geometry.most_gangs, _MOST_GANGS))
            body = _collected(kernel, pointer, device)
            kernel = replace(kernel, body=body, geometry=geometry, dealing=Dealing.STRETCHES)
    return kernel


def _added_through(atomic: Atomic) -> Variable | None:
    """The pointer to the small variable that a plain `x += amount` adds to."""
    form = atomic_form(atomic)
    if atomic.kind != "update" or form.new is None or addend_of(form.new, Name(form.old)) is None:
        return None
    whole = form.target
    while isinstance(whole, Element) and isinstance(whole.base.type, Array):
        whole = whole.base
    if not (isinstance(whole, Dereference) and whole.implicit and isinstance(whole.pointer, Name)):
        return None
    is_number = isinstance(form.target.type, Integer | Real) and size_of(form.target.type) <= 8
    return whole.pointer.variable if is_number and 0 < size_of(whole.type) <= _LARGEST_ARRAY else None


def _is_only_target(pointer: Variable, additions: list[Atomic], body: Body) -> bool:
    def uses(tree: Any) -> int:
        return sum(isinstance(node, Name) and node.variable is pointer for node in walk(tree))

    forms = list(map(atomic_form, additions))
    is_simple = all(uses(form.target) == 1 and not uses((form.new, *form.before)) for form in forms)
    return is_simple and uses(body) == uses(tuple(additions))


def _may_be_seen_early(pointer: Variable, kernel: Kernel, summaries: Summaries) -> bool:
    """Whether an iteration may go on to touch, under another name, what it has added to."""
    uses = Accesses(kernel.body, summaries).of(kernel.body)
    own = [use for use in uses if use.location.root is pointer and use.writes]
    repeating = {id(p) for use in own for p in use.context if isinstance(p, Loop) or p.condition is None}
    start = next(position for position, use in enumerate(uses) if use is own[0])
    start = 0 if any(isinstance(node, Goto) for node in walk(kernel.body)) else start
    later = [use for n, use in enumerate(uses) if n > start or not repeating.isdisjoint(map(id, use.context))]
    return kernel.aliasing.find_alias(own, later) is not None


def _collected(kernel: Kernel, pointer: Variable, device: Device) -> Body:
    assert isinstance(pointer.type, Pointer)
    span, type = kernel.span, pointer.type.target
    own = temporary(f"{pointer.name}_in_gang", type)

    def without_atomic(node: Any) -> Any:
        return (
            Block(node.body, node.span)
            if isinstance(node, Atomic) and _added_through(node) is pointer
            else node
        )

    # On the CPU device one thread runs the whole gang.
    body = taking_turns(transform(kernel.body, without_atomic)) if device is Device.CPU else kernel.body
    position, element = temporary("position", LONG), Pointer(innermost(type))
    total, part = (
        Element(convert(start, element), (Name(position),)) for start in (Name(pointer), AddressOf(Name(own)))
    )
    zero = Constant(0, element.target)
    passing = Atomic("update", (assign(total, combine("+", total, part), span),), span)
    return (
        Declare(own, None, span),
        _for_each(position, element_count(type), assign(part, zero, span), span),
        Block(substitute(body, {Dereference(Name(pointer)): Name(own)}), span),
        # What no iteration added to may lie outside the section that is mapped.
        _for_each(position, element_count(type), If(test("!=", part, zero), (passing,), (), span), span),
    )


def _for_each(position: Variable, count: Expression, statement: Statement, span: Span) -> Statement:
    return ParallelLoop(
        (Axis(position, number(0), number(1), count),), frozenset({Level.VECTOR}), (statement,), span
    )
