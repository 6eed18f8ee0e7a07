"""Whether storing an array's elements one at a time could change what is still to be read."""

from collections.abc import Iterator, Sequence

from ....model.frozen import frozen
from ....model.ir.expressions import (
    AddressOf,
    Binary,
    Call,
    Constant,
    Convert,
    Dereference,
    Element,
    Expression,
    Inquiry,
    Member,
    Name,
    Place,
    Variable,
)
from ....model.ir.traversal import Tree, calls_in, children, free_variables, walk
from ....model.ir.types import VOID, Character, Complex, Descriptor, Field, Pointer, Record, Type, innermost
from .arithmetic import known_integer
from .context import Context

_Step = Field | tuple[Expression, ...] | None  # a component, subscripts, or a cast that hides the rest


@frozen
class _Path:
    root: Variable
    steps: tuple[_Step, ...]

    @property
    def crosses_pointer(self) -> bool:
        return any(map(_is_pointer, self.steps))


def may_overlap(
    context: Context,
    target: Expression,
    reads: Tree,
    indices: Sequence[Variable],
    *,
    passes_arrays: bool = False,
) -> bool:
    """Whether `reads` in one iteration over `indices` may touch what another iteration stores to `target`.

    With `passes_arrays`, the address of the iteration's own element may be that of a longer section.
    """
    written = _path(target)
    if written is None:
        return True
    reads = (reads, *(step for step in written.steps if isinstance(step, tuple)))
    for place, is_start in _places(reads):
        if (read := _path(place)) is None:
            continue
        if read.root is written.root and _same_array(written, read):
            may_be_longer = is_start and passes_arrays and _is_argument(place, reads, written.root)
            if may_be_longer or not _same_element_or_apart(written, read, indices, is_start):
                return True
        elif _may_alias(context, written, read) and (
            _may_hold(target, place) or None in written.steps + read.steps
        ):
            return True
    return any(_may_reach(context, call, written) for call in calls_in(reads))


def _is_argument(place: Expression, tree: Tree, written: Variable) -> bool:
    """Of a function. The subroutine of a defined assignment gets just its two sides."""
    calls = (call for call in calls_in(tree) if call.arguments)
    functions = (call for call in calls if call.type != VOID or root_of(call.arguments[0]) is not written)
    return any(node is place for call in functions for node in walk(call.arguments))


def may_share_storage(context: Context, first: Expression, second: Expression) -> bool:
    one, other = _path(first), _path(second)
    if not one or not other:
        return False
    return (one.root is other.root and not _parts_differ(one, other)) or _may_alias(context, one, other)


def _may_reach(context: Context, call: Call, written: _Path) -> bool:
    """Whether the callee may read the target other than as an argument."""
    is_target = written.crosses_pointer or written.root in context.aliasing
    if is_target and any(_holds_pointers(argument.type) for argument in call.arguments):
        return True
    is_shared = is_target or written.root in context.declared_data
    return is_shared and context.file.routines.uses_static_data(call.link_name)


def _holds_pointers(passed: Type) -> bool:
    record = innermost(passed.target if isinstance(passed, Pointer) else passed)
    fields = record.fields if isinstance(record, Record) else ()
    return any(isinstance(each.type, Pointer | Descriptor) or _holds_pointers(each.type) for each in fields)


def goes_through_pointer(context: Context, place: Expression) -> bool:
    path = _path(place)
    return not path or path.crosses_pointer or context.aliasing.get(path.root) in ("pointer", "anything")


def root_of(place: Expression) -> Variable | None:
    path = _path(place)
    return path.root if path else None


def _path(place: Expression) -> _Path | None:
    steps: list[_Step] = []
    while not isinstance(place, Name):
        match place:
            case Element(place, subscripts):
                steps.append(subscripts)
            case Member(place, field):
                steps.append(field)
            case Dereference(place) | AddressOf(place):
                pass
            case Convert(place) | Binary(left=place) | Inquiry(place):
                steps = [None]
            case _:
                return None
    return _Path(place.variable, tuple(reversed(steps)))


def _places(tree: Tree) -> Iterator[tuple[Expression, bool]]:
    """The outermost places and those in their subscripts, each with whether it may be the start of an array.

    Asking for an array's shape reads no element.
    """
    for node in children(tree):
        if isinstance(node, Place):
            yield node, isinstance(tree, AddressOf)
            path = _path(node)
            yield from _places(
                tuple(step for step in path.steps if isinstance(step, tuple)) if path else node
            )
        elif not isinstance(node, Inquiry) or node.fact == "address":
            yield from _places(node)


def _same_array(first: _Path, second: _Path) -> bool:
    """Of two paths from one variable. `x(1)%p` and `x(2)%p` are two pointers, whose targets may overlap."""
    crossed = max((number for number, step in enumerate(first.steps) if _is_pointer(step)), default=0)
    return not _parts_differ(first, second) and first.steps[:crossed] == second.steps[:crossed]


def _is_pointer(step: _Step) -> bool:
    return isinstance(step, Field) and isinstance(step.type, Pointer | Descriptor) and not step.allocatable


def _parts_differ(first: _Path, second: _Path) -> bool:
    for one, other in zip(first.steps, second.steps, strict=False):
        if isinstance(one, Field) and isinstance(other, Field) and one != other:
            return True
    return False


def _same_element_or_apart(written: _Path, read: _Path, indices: Sequence[Variable], is_start: bool) -> bool:
    unmatched = set(indices)
    for one, other in zip(written.steps, read.steps, strict=False):
        if not isinstance(one, tuple) or not isinstance(other, tuple):
            continue
        for mine, theirs in zip(one, other, strict=False):
            are_known = isinstance(mine, Constant) and isinstance(theirs, Constant) and not is_start
            if are_known and known_integer(mine) != known_integer(theirs):
                return True
            used = set(free_variables(mine)) & set(indices)
            if mine == theirs and len(used) == 1:
                unmatched -= used
    return not unmatched


def _may_alias(context: Context, first: _Path, second: _Path) -> bool:
    roles = {
        "pointer" if path.crosses_pointer else context.aliasing.get(path.root) for path in (first, second)
    }
    return "anything" in roles or ("pointer" in roles and None not in roles)


def _may_hold(target: Expression, read: Expression) -> bool:
    types = (innermost(target.type), innermost(read.type))
    has_parts = any(isinstance(type, Record | Complex) for type in types)
    return types[0] == types[1] or has_parts or all(isinstance(type, Character) for type in types)
