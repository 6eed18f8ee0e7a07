"""Walking and rebuilding the kernel IR."""

from collections.abc import Callable, Iterator
from dataclasses import fields, replace
from typing import Any, TypeVar, cast, get_args

from .expressions import Call, Constant, Convert, Expression, Name, Text, Variable
from .statements import (
    Annotation,
    Axis,
    Body,
    Declare,
    Loop,
    ParallelLoop,
    Reduction,
    Refusal,
    Reserve,
    Selection,
    Statement,
    Stop,
)
from .types import Array, Pointer, Type, VariableArray

Node = Expression | Statement | Annotation | Selection | Reduction | Axis
Tree = Node | tuple[Any, ...] | None
T = TypeVar("T", bound=Tree)

_BODY_FIELDS = ("body", "then", "otherwise")
_LEAF_FIELDS = {
    *("span", "type", "variable", "field", "directive", "reference", "operator", "implicit", "name"),
    *("link_name", "yields_old", "fact", "dimension", "levels", "comparison", "refusal"),
}
_CHILD_FIELDS: dict[type, tuple[str, ...]] = {
    kind: tuple(field.name for field in fields(kind) if field.name not in _LEAF_FIELDS)
    for kind in get_args(Node)
} | {Constant: (), Text: ()}
_NAMING = {Name, Loop, Declare, Reserve, Convert, ParallelLoop}  # may mention a variable
_LAST_FIELD_FIRST = {kind: names[::-1] for kind, names in _CHILD_FIELDS.items()}


def children(tree: Tree) -> Iterator[Node]:
    """The nodes directly beneath a node, or the nodes in a tuple."""
    parts = tree if isinstance(tree, tuple) else (getattr(tree, n) for n in _CHILD_FIELDS.get(type(tree), ()))
    for part in parts:
        if type(part) in _CHILD_FIELDS:
            yield part
        elif isinstance(part, tuple):
            yield from children(part)


def walk(tree: Tree) -> Iterator[Node]:
    """Every node, parents first, in source order."""
    pending: list[Any] = [tree]
    while pending:
        node = pending.pop()
        if (names := _LAST_FIELD_FIRST.get(type(node))) is not None:
            yield node
            for name in names:
                pending.append(getattr(node, name))
        elif type(node) is tuple:
            pending += node[::-1]


def calls_in(tree: Tree) -> Iterator[Call]:
    return (node for node in walk(tree) if isinstance(node, Call))


def refusals_in(tree: Tree) -> Iterator[Refusal]:
    return (node.refusal for node in walk(tree) if isinstance(node, Stop) and node.refusal)


def statements_in(body: Body) -> Iterator[Statement]:
    """Like `walk`, but much quicker, since it does not look inside expressions."""
    for statement in body:
        yield statement
        for inner in bodies(statement):
            yield from statements_in(inner)


def bodies(node: Tree) -> tuple[Body, ...]:
    """The statement lists directly beneath a node."""
    return tuple(getattr(node, name) for name in _BODY_FIELDS if hasattr(node, name))


def map_bodies(node: T, change: Callable[[Body], Body]) -> T:
    updates = {name: change(getattr(node, name)) for name in _BODY_FIELDS if hasattr(node, name)}
    return cast(T, replace(cast(Any, node), **updates)) if updates else node


def map_children(tree: T, change: Callable[[Any], Any]) -> T:
    """Applies `change` to the nodes directly beneath. A tuple that it returns is spliced into a body."""
    if isinstance(tree, tuple):
        parts: list[Any] = []
        for part in tree:
            changed = _map_part(part, change)
            if isinstance(changed, tuple) and not isinstance(part, tuple):
                parts.extend(changed)
            else:
                parts.append(changed)
        same = len(parts) == len(tree) and all(new is old for new, old in zip(parts, tree, strict=True))
        return tree if same else cast(T, tuple(parts))
    updates = {}
    for name in _CHILD_FIELDS.get(type(tree), ()):
        part = getattr(tree, name)
        if (changed := _map_part(part, change)) is not part:
            updates[name] = changed
    return cast(T, replace(cast(Any, tree), **updates)) if updates else tree


def _map_part(part: Any, change: Callable[[Any], Any]) -> Any:
    if type(part) in _CHILD_FIELDS:
        return change(part)
    return map_children(part, change) if isinstance(part, tuple) else part


def transform(tree: T, change: Callable[[Any], Any]) -> T:
    """Rebuilds a tree from the leaves up; `change` sees each node with its children already changed."""

    def visit(node: Any) -> Any:
        return change(map_children(node, visit))

    return cast(T, _map_part(tree, visit))


def extent_variables(type: Type) -> Iterator[Variable]:
    while isinstance(type, Pointer | Array | VariableArray):
        if isinstance(type, VariableArray) and isinstance(type.extent, Variable):
            yield type.extent
        type = type.target if isinstance(type, Pointer) else type.element


def free_variables(tree: Tree) -> list[Variable]:
    """The variables that a tree uses and does not declare, in order of first use, without constants."""
    used: dict[Variable, None] = {}
    declared: set[Variable] = set()
    for node in walk(tree):
        if type(node) not in _NAMING:
            continue
        match node:
            case Name() if node.variable in used:
                pass
            case Name(variable) | Loop(index=variable):
                used[variable] = None
                used.update(dict.fromkeys(extent_variables(variable.type)))
            case Declare(variable) | Reserve(variable):
                declared.add(variable)
                used.update(dict.fromkeys(extent_variables(variable.type)))
            case Convert():
                used.update(dict.fromkeys(extent_variables(node.type)))
            case ParallelLoop(axes=axes, reductions=reductions):
                declared.update(axis.index for axis in axes)
                declared.update(reduction.partial for reduction in reductions)
    return [variable for variable in used if variable not in declared and variable.constant is None]
