"""Calls that an object's dynamic type directs. Each goes through a routine that linking completes."""

from .....model.frozen import frozen
from .....model.ir.expressions import Call, Expression, Variable
from .....model.ir.unit import Dispatch, Routine
from ...names.scopes import DerivedType
from ..context import Context
from ..output.stops import refuse
from .type_tags import UNKNOWN_TYPE, tag_number


@frozen
class Choice:
    declared: DerivedType
    binding: str
    tag: Expression
    procedures: dict[DerivedType, str]  # the link names, for the types that this file can see


def dispatched(context: Context, choice: Choice, call: Call) -> Call:
    targets = tuple((tag_number(each), name) for each, name in choice.procedures.items())
    if choice.tag == UNKNOWN_TYPE and len(set(choice.procedures.values())) != 1:
        help = "choose the type on the host with SELECT TYPE, or call the procedure by its own name"
        what = f"choosing `{choice.binding}` by this object's dynamic type in device code"
        raise context.unsupported(what, help)
    span, arguments = call.span, (choice.tag, *call.arguments)
    link_name = f"{choice.declared.name}%{choice.binding}@{span.file}:{span.line}:{span.column}"
    with context.collect() as refusal:
        refuse(context, f"choosing `{choice.binding}` for an object of this dynamic type")
    context.file.helpers[link_name] = Routine(
        choice.binding,
        link_name,
        tuple(Variable("argument", each.type, span, artificial=True) for each in arguments),
        call.type,
        tuple(refusal),
        span,
        needs_directive=False,
        dispatch=Dispatch(tag_number(choice.declared), choice.binding, targets),
    )
    return Call(link_name, arguments, call.type, span, call.name)
