"""WHERE and FORALL, which evaluate each right-hand side in full before storing any of it."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import islice

from ....model.frozen import frozen
from ....model.ir.expressions import Assign, Call, Dereference, Expression, Name, Variable
from ....model.ir.statements import Declare, Evaluate, Loop
from ....model.ir.traversal import free_variables, walk
from ....model.ir.types import Descriptor, Pointer
from ..names.scopes import Scope, Symbol
from ..reading.action_parser import action_of, parsed_as
from ..reading.actions import Action, Assignment, Concurrent, Condition, Guarded, PointerAssignment
from ..reading.constructs import Directed, Nest, Node
from ..reading.statements import Statement
from ..reading.syntax import Reference, Syntax
from .arithmetic import ONE, TRUE, address_of, both, deny, minus, quotient, trip_count
from .assignment_statements import lower_assignment
from .assignments import assign
from .context import Context
from .copies import has_allocatables
from .data_types import element_type
from .elemental import element_of, where
from .expressions import defined_operation
from .objects.allocation import lower_pointer_assignment
from .objects.constructors import zero
from .objects.deep_copies import release_components
from .objects.resets import set_all
from .overlap import may_overlap, root_of
from .references import actual_of
from .values import ArrayValue, Characters, Position, Value, target_address

Item = Node | Action  # a statement or construct in the body, or the action of the one-line form


def lower_masked(context: Context, item: Item, mask: ArrayValue | None = None) -> None:
    """A WHERE or FORALL, or what may stand in one."""
    if isinstance(item, Statement):
        context.span = item.span
    match item if isinstance(item, Nest | Directed) else _action_in(item):
        case Nest() as nest if isinstance(header := action_of(nest.head), Concurrent):
            _lower_forall(context, header, nest.body)
        case Nest() as nest:
            _lower_where(context, nest, mask)
        case Assignment() as assignment:
            lower_assignment(context, assignment, mask)
        case PointerAssignment() as assignment:
            lower_pointer_assignment(context, assignment)
        case Guarded("where", condition, action):
            lower_masked(context, action, _narrowed(context, mask, condition))
        case Concurrent(action=action) as header if action:
            _lower_forall(context, header, [action])
        case _:
            raise context.unsupported("this statement or directive inside WHERE or FORALL")


def _action_in(item: Statement | Action) -> Action:
    return action_of(item) if isinstance(item, Statement) else item


def _lower_where(context: Context, nest: Nest, pending: ArrayValue | None) -> None:
    for arm in nest.arms:
        context.span = arm.head.span
        condition = parsed_as(Condition, arm.head).test
        mask = context.snapshot(_narrowed(context, pending, condition)) if condition else pending
        for node in arm.body:
            lower_masked(context, node, mask)
        if mask:
            pending = _without(pending, mask)


def _narrowed(context: Context, outer: ArrayValue | None, condition: Syntax) -> ArrayValue:
    mask = context.value(condition)
    if not isinstance(mask, ArrayValue):
        raise condition.source.not_understood()
    if not outer:
        return mask
    return ArrayValue(
        mask.type, mask.extents, lambda at: both(outer.at(at), context.isolated(lambda: mask.at(at)))
    )


def _without(pending: ArrayValue | None, taken: ArrayValue) -> ArrayValue:
    return ArrayValue(
        taken.type, taken.extents, lambda at: both(pending.at(at) if pending else TRUE, deny(taken.at(at)))
    )


@frozen
class IndexSpace:
    """The header of a FORALL or a DO CONCURRENT."""

    scope: Scope
    indices: tuple[Symbol, ...]
    ranges: tuple[tuple[Expression, Expression, Expression], ...]
    mask: Syntax | None

    @contextmanager
    def loops(self, context: Context, concurrent: bool = True) -> Iterator[list[Name]]:
        """Puts what is emitted meanwhile in loops over the indices, the first innermost, without the mask."""
        names = []
        for symbol in self.indices:
            names.append(Name(Variable(symbol.name, element_type(context.file, symbol), symbol.span)))
            context.emit(Declare(names[-1].variable, None, context.span))
            context.bindings[symbol] = names[-1]
        span = context.span
        context.loop_indices += [name.variable for name in names]
        with context.within(self.scope), context.collect() as body:
            yield names
        del context.loop_indices[-len(names) :]
        nest = tuple(body)
        for name, bounds in zip(names, self.ranges, strict=True):
            nest = (Loop(name.variable, *bounds, nest, span, concurrent=concurrent),)
        context.emit(*nest)

    def masked(self, context: Context) -> AbstractContextManager[None]:
        return context.only_if(context.scalar(self.mask)) if self.mask else nullcontext()


def index_space(context: Context, header: Concurrent) -> IndexSpace:
    scope, indices, ranges = context.scope.construct(), [], []
    for each in header.ranges:
        name = each.index.root
        index, outer = scope.add(name, each.index.source.span), context.scope.find(name, Symbol)
        index.type = header.type
        if outer and not header.type:
            context.file.element_types[index] = element_type(context.file, outer)
        first, last, step, *_ = (*(context.once(context.scalar(bound)) for bound in each.bounds), ONE)
        indices.append(index)
        ranges.append((first, last, step))
    return IndexSpace(scope, tuple(indices), tuple(ranges), header.mask)


def _lower_forall(context: Context, header: Concurrent, body: Sequence[Item]) -> None:
    space = index_space(context, header)
    with context.collect() as fused, space.loops(context) as indices:
        with space.masked(context):
            for item in body:
                lower_masked(context, item)
        overlaps = _stores_overlap(context, indices)
    if not overlaps:
        context.emit(*fused)
        return
    mask = None
    if space.mask:
        mask = context.temporary_array(context.logical, _extents(space))
        with space.loops(context) as indices:
            context.store(mask.at(_position(space, indices)), context.scalar(space.mask))
    for item in body:
        _lower_in_two_passes(context, space, mask, item)


def _stores_overlap(context: Context, indices: list[Name]) -> bool:
    body = tuple(context.statements)
    shared = set(free_variables(body))
    targets = [node.target for node in walk(body) if isinstance(node, Assign)]
    for node in walk(body):
        if isinstance(node, Evaluate) and isinstance(node.expression, Call):  # a defined assignment
            passed = (
                each for each in node.expression.arguments if isinstance(each.type, Pointer | Descriptor)
            )
            targets += islice((Dereference(target_address(each)) for each in passed), 1)
    variables = [index.variable for index in indices]
    return any(
        may_overlap(context, target, body, variables, passes_arrays=True)
        for target in targets
        if (root := root_of(target)) in shared or (root and context.aliasing.get(root) == "anything")
    )


def _extents(space: IndexSpace) -> list[Expression]:
    return [trip_count(*bounds) for bounds in space.ranges]


def _position(space: IndexSpace, indices: list[Name]) -> list[Expression]:
    return [
        quotient(minus(index, first), step)
        for index, (first, _, step) in zip(indices, space.ranges, strict=True)
    ]


def _lower_in_two_passes(context: Context, space: IndexSpace, mask: ArrayValue | None, item: Item) -> None:
    assignment = None if isinstance(item, Nest | Directed) else _action_in(item)
    if not isinstance(assignment, Assignment):
        raise context.unsupported("this statement inside a FORALL whose iterations depend on each other")
    left, right = assignment.target, assignment.value
    with context.collect(), space.loops(context) as indices:
        sample = context.value(left)
        inner = sample.extents if isinstance(sample, ArrayValue) else ()
        if isinstance(sample, Characters) or {index.variable for index in indices} & set(
            free_variables(inner)
        ):
            raise context.unsupported("a FORALL that assigns overlapping sections of varying size")
        is_defined = defined_operation(
            context, "assignment(=)", [actual_of(context, side) for side in (left, right)]
        )
        if is_defined or {each.variable for each in context.statements if isinstance(each, Declare)} & set(
            free_variables(inner)
        ):
            raise context.unsupported("this statement inside a FORALL whose iterations depend on each other")
    # The subscripts on the left may use what the statement changes, so the addresses are staged too.
    staged, addresses = (
        context.temporary_array(type, [*inner, *_extents(space)])
        for type in (sample.type, Pointer(sample.type))
    )
    if has_allocatables(sample.type):
        set_all(context, staged, zero(sample.type))
    with space.loops(context) as indices:
        position = _position(space, indices)
        with where(context, mask, position):
            assign(context, _slot(staged, inner, position), context.value(right))
            target = context.value(left)
            with context.each(inner) as within:
                place = element_of(target, within)
                assert not isinstance(place, Characters)
                context.store(addresses.at([*within, *position]), address_of(place))
    root = context.scope.find(left.root, Symbol) if isinstance(left, Reference) else None
    context.owns_target = not root or context.may_allocate(root)
    with (
        context.each(_extents(space)) as each,
        where(context, mask, each),
        context.each(inner) as within,
    ):
        at = [*within, *each]
        assign(context, Dereference(addresses.at(at), implicit=True), staged.at(at))
    context.owns_target = True
    release_components(context, staged)


def _slot(staged: ArrayValue, inner: Sequence[Expression], position: Position) -> Value:
    if not inner:
        return staged.at(position)
    return ArrayValue(staged.type, tuple(inner), lambda within: staged.at([*within, *position]))
