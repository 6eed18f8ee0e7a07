"""The variables that device code declares for itself: a routine's locals, and those of a BLOCK."""

from ....model.ir.expressions import Binary, Dereference, Describe, Expression, Name, Variable
from ....model.ir.statements import Declare
from ....model.ir.types import CHAR, LONG, Array, Descriptor, Dimension, Pointer, Type, size_of
from ....model.ir.unit import Aliasing
from ....model.reports.findings import FindingError
from ..names.linkage import is_declared
from ..names.scopes import Scope, Symbol
from ..reading.excerpts import Excerpt
from ..reading.parser import name_at
from .aliasing import aliasing_of
from .arithmetic import address_of, convert, long
from .assignments import assign
from .context import Context
from .copies import has_allocatables
from .data_types import element_type, storage_type
from .designators import Designated
from .equivalence import storage_group
from .initial_values import initialize
from .objects.allocation import deallocate_if_allocated, end_life
from .objects.constructors import default_value, zero
from .objects.resets import is_finalizable, set_all
from .objects.type_tags import declare_tag
from .overlap import root_of
from .shapes import declared_length, declared_shape
from .values import ANY_LENGTH, LETTER, ArrayValue, Characters, Value, value_in


def declare(context: Context, symbol: Symbol, type: Type, initial: Expression | None = None) -> Name:
    variable = Variable(symbol.name, type, symbol.span)
    context.emit(Declare(variable, initial, symbol.span))
    note_aliasing(context, symbol, variable)
    return Name(variable)


def note_aliasing(context: Context, symbol: Symbol, variable: Variable, role: Aliasing | None = None) -> None:
    if (role := role or aliasing_of(symbol)) != "unique":
        context.aliasing[variable] = role
    if symbol.selector or is_declared(symbol, context.scope):
        context.declared_data.add(variable)


def declare_local(context: Context, symbol: Symbol) -> Value:
    """Emits the declaration, and gives the variable's place."""
    element = element_type(context.file, symbol)
    if element == ANY_LENGTH and not symbol.shape:
        length = declared_length(context, symbol)
        if length is None:
            raise context.unsupported(f"the string `{symbol.name}`, of deferred length, in device code")
        string = Characters(context.temporary_array(LETTER, [length]).address, length)
        initialize(context, string)
        return string
    type = storage_type(context.file, symbol)
    if symbol.is_indirect:
        declare_tag(context, symbol)
        return declare(context, symbol, type, zero(type))
    if symbol.has("equivalence"):
        return _declare_equivalenced(context, symbol)
    if isinstance(type, Descriptor):
        lowers, extents = declared_shape(context, symbol)
        storage = context.temporary_array(element, extents)
        place = declare(context, symbol, type, Describe(storage.address, lowers, extents, None, type))
    else:
        place = declare(context, symbol, type)
    if default := default_value(context.file, element):
        set_all(context, value_in(place), default)
    initialize(context, value_in(place))
    return place


def declare_like(context: Context, symbol: Symbol, model: Value, copies: bool) -> Value:
    """A variable of the model's type and bounds."""
    if isinstance(model, Characters):
        raise context.unsupported(f"a local copy of the string `{symbol.name}`")
    if isinstance(model, ArrayValue):
        view = context.temporary_array(model.type, model.extents).descriptor(model.lowers)
        place = declare(context, symbol, view.type, view)
    else:
        place = declare(context, symbol, model.type)
    if default := default_value(context.file, model.type):
        set_all(context, value_in(place), default)
    if copies:
        assign(context, value_in(place), model)
    return value_in(place)


def place_at(context: Context, symbol: Symbol, address: Expression) -> Expression:
    """The place of a variable of constant size that lies at an address."""
    return Dereference(convert(address, Pointer(storage_type(context.file, symbol))), implicit=True)


def pointee(context: Context, symbol: Symbol, pointer: Symbol) -> Value:
    """A Cray pointee lies wherever its pointer points at the time."""
    address = context.scalar(name_at(Excerpt.of_text(pointer.name, symbol.span)))
    if root := root_of(address):
        context.aliasing[root] = "anything"
    type = storage_type(context.file, symbol)
    if not isinstance(type, Descriptor):
        return place_at(context, symbol, address)
    lowers, extents = declared_shape(context, symbol)
    return value_in(Describe(convert(address, Pointer(type.element)), lowers, extents, None, type))


def offset_address(place: Expression, offset: int) -> Expression:
    start = convert(address_of(place), Pointer(CHAR))
    return Binary("+", start, long(offset), start.type) if offset else start


def _declare_equivalenced(context: Context, symbol: Symbol) -> Value:
    group = storage_group(context.file, symbol)
    words = -(-max(member.end for member in group.values()) // size_of(LONG))
    shared = context.temporary("equivalenced", Array(LONG, (Dimension(words),)))
    for other, member in group.items():
        context.bindings[other] = place_at(context, other, offset_address(shared, member.start))
    return context.bindings[symbol]


def end_locals(context: Context, scope: Scope) -> None:
    """What happens to a scope's variables when it ends."""
    for symbol in (each for each in scope.declared.symbols.values() if needs_ending(context, each)):
        is_final = not symbol.has("allocatable") and is_finalizable(
            context.file, element_type(context.file, symbol)
        )
        place = context.place(symbol) if is_final else context.bindings.get(symbol)
        if isinstance(place, Name):
            found = Designated(value_in(place), symbol, place, symbol)
            (deallocate_if_allocated if symbol.has("allocatable") else end_life)(context, found)


def needs_ending(context: Context, symbol: Symbol) -> bool:
    if symbol.has("result", "pointer", "parameter") or symbol.is_procedure or not context.is_local(symbol):
        return False
    if symbol.has("allocatable") or not (symbol.type and symbol.type.name):
        return symbol.has("allocatable")
    try:
        type = element_type(context.file, symbol)
    except FindingError:  # it is refused where it is used
        return False
    return has_allocatables(type) or is_finalizable(context.file, type)
