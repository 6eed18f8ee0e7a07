"""An assignment statement: defined, intrinsic, or one that gives an allocatable new storage."""

from dataclasses import replace

from ..names.scopes import Binding, DerivedType, Procedure
from ..reading.actions import Assignment
from .arguments import Actual
from .assignments import assign
from .calls import Callee, call_procedure
from .context import Context
from .copies import first_place
from .data_types import types_within
from .expressions import defined_operation
from .objects.allocation import assign_allocatable
from .objects.resets import is_finalizable
from .overlap import may_share_storage
from .references import actual_of
from .values import ArrayValue


def lower_assignment(context: Context, statement: Assignment, mask: ArrayValue | None = None) -> None:
    left, right = statement.target, statement.value
    outer, context.is_masked = context.is_masked, mask is not None
    try:
        target, source = (actual_of(context, side) for side in (left, right))
    finally:
        context.is_masked = outer
    if not target.is_variable:
        raise context.unsupported(
            f"assigning to `{left.source.written}`, which we do not know as a variable,"
        )
    found = target.argument
    is_allocatable = found.symbol and found.symbol.has("allocatable") and found.place is not None
    context.owns_target = not found.root or context.may_allocate(found.root)
    try:
        if is_allocatable and not mask and not _defined(context, target, source):
            _require_intrinsic(context, target)
            assign_allocatable(context, found, source.argument)
        else:
            assign_designated(context, target, source, mask)
    finally:
        context.owns_target = True


def assign_designated(
    context: Context, target: Actual, source: Actual, mask: ArrayValue | None = None
) -> None:
    """With no reallocation."""
    if not (callee := _defined(context, target, source)):
        _require_intrinsic(context, target)
        assign(context, target.argument.value, source.argument.value, mask)
    elif mask:
        raise context.unsupported("defined assignment under WHERE")
    else:
        places = (first_place(context, side.argument.value) for side in (target, source))
        if may_share_storage(context, *places):  # the right side counts as in parentheses
            source = replace(source, is_variable=False)
        call_procedure(context, callee, [target, source])


def _defined(context: Context, target: Actual, source: Actual) -> Callee | None:
    return defined_operation(context, "assignment(=)", [target, source])


def _require_intrinsic(context: Context, target: Actual) -> None:
    if any(map(_assigns_itself, types_within(context.file, target.argument.value.type))):
        what = "assigning an object with a part that has its own defined assignment in device code"
        raise context.unsupported(what, "assign its components one by one")
    root, type = target.argument.root, target.argument.value.type
    if (
        root
        and context.is_local(root)
        and not root.has("result", "pointer")
        and is_finalizable(context.file, type)
    ):
        # Compilers differ on whether that finalizes it, and on what they do with the right side.
        what = "assigning a whole local that has a FINAL procedure in device code"
        raise context.unsupported(what, "assign its components one by one")


def _assigns_itself(derived: DerivedType) -> bool:
    """Whether the type binds an assignment from its own type, which that of any object around it calls."""
    generic = derived.bindings.get("assignment(=)", Binding())
    bound = (derived.bindings[name].procedure for name in generic.specifics if name in derived.bindings)
    for procedure in filter(None, (derived.scope.find(name, Procedure) for name in bound)):
        dummies = (procedure.scope.declared.symbols[name] for name in procedure.scope.header.dummies)
        if all(each.type and each.type.name == derived.name for each in dummies):
            return True
    return False
