"""How arguments pass between device procedures.

As in gfortran, so that a call needs no interface where Fortran needs none: everything goes by address but
VALUE scalars and the descriptors of assumed-shape arrays, and the lengths of strings follow at the end.
So do the dynamic types of polymorphic arguments. A polymorphic array always has a descriptor, for its stride.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ....model.frozen import frozen
from ....model.ir.expressions import (
    AddressOf,
    Constant,
    Convert,
    Describe,
    Expression,
    Inquiry,
    Intrinsic,
    Name,
    Place,
)
from ....model.ir.operands import Form
from ....model.ir.traversal import transform
from ....model.ir.types import INT, LONG, VOID, Character, Descriptor, Pointer, Record, Type, size_of
from ....model.reports.findings import unsupported
from ..names.scopes import Scope, Symbol
from .arithmetic import ONE, ZERO, address_of, both, choose, compare, convert, deny, is_null, long
from .changes import is_in_sight
from .context import Context, FileState
from .copies import as_of_now, first_place
from .data_types import element_type, form_of, storage_type, symbol_rank
from .designators import Designated
from .intrinsics.inquiry import is_contiguous
from .objects.constructors import converted, stored_as, zero
from .objects.type_tags import UNKNOWN_TYPE, declared_tag, require_declared_type, set_tag, tag_of
from .output.stops import refuse_if
from .overlap import root_of
from .shapes import evenly_strided
from .strings import length_of, spelt_out
from .values import ANY_LENGTH, LETTER, ArrayValue, Characters, Scalar, packed_array, target_address

_CHANGING_SAVED = "changing a saved variable that has no `declare` directive"


@frozen
class Actual:
    argument: Designated
    keyword: str = ""
    is_variable: bool = False
    by_value: bool = False


def dummies_of(procedure: Scope) -> list[Symbol]:
    return [procedure.declared.symbols[name] for name in procedure.header.dummies]


def result_of(procedure: Scope) -> Symbol | None:
    return procedure.declared.symbols[procedure.header.result] if procedure.header.result else None


def parameter_type(file: FileState, dummy: Symbol) -> Type:
    if element_type(file, dummy) == ANY_LENGTH and not symbol_rank(file, dummy):
        if dummy.is_indirect:
            what = f"the pointer or allocatable dummy `{dummy.name}`, a string with no constant length,"
            raise unsupported(what, dummy.span)
        return Pointer(LETTER)
    stored = storage_type(file, dummy)
    if dummy.has("value") and not dummy.has("optional"):
        return stored
    if isinstance(stored, Descriptor) and not dummy.is_indirect:
        if form_of(file, dummy) is Form.ASSUMED_SHAPE:
            return stored
        return Descriptor(stored.element, 1) if dummy.is_polymorphic else Pointer(stored.element)
    return Pointer(stored)


def has_hidden_length(file: FileState, dummy: Symbol) -> bool:
    type = element_type(file, dummy)
    return type == ANY_LENGTH or (isinstance(type, Character) and not dummy.scope.header.binding)


def match_dummies(dummies: Sequence[Symbol], actuals: Sequence[Actual]) -> list[Actual | None] | None:
    """The actual for each dummy, or None if they do not fit."""
    names = [dummy.name for dummy in dummies]
    if len(actuals) > len(names):
        return None
    given = {actual.keyword or name: actual for actual, name in zip(actuals, names, strict=False)}
    missing = any(dummy.name not in given and not dummy.has("optional") for dummy in dummies)
    return None if missing or not given.keys() <= set(names) else [given.get(name) for name in names]


@dataclass(slots=True)
class ArgumentList:
    context: Context
    passed: list[Expression] = field(default_factory=list)
    hidden: list[Expression] = field(default_factory=list)
    copies_back: list[Callable[[], None]] = field(default_factory=list)  # to be emitted after the call

    def add_unchecked(self, actual: Actual) -> None:
        """For a procedure with no interface."""
        value = actual.argument.value
        if isinstance(value, ArrayValue):
            self.passed.append(self._packed(value, actual.is_variable).address)
        else:
            self.passed.append(
                converted(self.context, value, value.type)
                if actual.by_value
                else self._address(value, actual)
            )
        self._guard_table(actual)
        if isinstance(value.type, Character):
            self._add_length(actual)

    def add(self, dummy: Symbol, actual: Actual | None) -> None:
        file = self.context.file
        if dummy.is_procedure or dummy.name == "*":
            raise self.context.unsupported(f"passing a procedure or a label as `{dummy.name}` in device code")
        type = parameter_type(file, dummy)
        is_null_pointer = actual is not None and isinstance(actual.argument.value.type, Pointer)
        if actual is None or (is_null_pointer and not dummy.is_indirect):
            self.passed.append(zero(type))
        elif dummy.is_indirect:
            self.passed.append(self.holder(dummy, actual, type))
        elif dummy.is_polymorphic and dummy.shape and isinstance(type, Descriptor):
            self.passed.append(self._polymorphic_array(dummy, actual, type))
        elif isinstance(value := actual.argument.value, ArrayValue):
            self.passed.append(self._array(dummy, value, actual.is_variable, type))
        elif not isinstance(type, Pointer):
            self.passed.append(self._by_value(dummy, actual, value, type))
        else:
            if dummy.has("value"):
                require_declared_type(self.context, actual.argument, "copying")
            self.passed.append(convert(self._address(value, actual, dummy), type))
        if actual and not dummy.has("intent(in)", "value") and not is_in_sight(dummy.scope):
            self._guard_table(actual)
        if has_hidden_length(file, dummy):
            self._add_length(actual)
        elif dummy.is_polymorphic:
            self.add_tag(actual.argument if actual else None, dummy)

    def add_tag(self, found: Designated | None, dummy: Symbol) -> None:
        """That of a pointer or an allocatable goes by address, since the callee may change it."""
        context = self.context
        is_undefined = dummy.has("pointer") and dummy.has("intent(out)")
        tag = tag_of(context, found, is_handed_on=True) if found and not is_undefined else UNKNOWN_TYPE
        if not dummy.is_indirect:
            self.hidden.append(tag)
            return
        passed = context.temporary("type", INT, tag)
        self.hidden.append(address_of(passed))
        if found and not dummy.has("intent(in)"):

            def take_back() -> None:
                with context.only_if(compare("!=", passed, tag)):
                    set_tag(context, found, passed)

            self.copies_back.append(take_back)

    def _by_value(self, dummy: Symbol, actual: Actual, value: Scalar, type: Type) -> Expression:
        if dummy.is_polymorphic:
            is_extended = compare(
                "!=", tag_of(self.context, actual.argument), declared_tag(self.context, type)
            )
            refuse_if(self.context, is_extended, "passing an object of an extended type by VALUE")
        return converted(self.context, value, type)

    def _add_length(self, actual: Actual | None) -> None:
        value = actual.argument.value if actual else None
        if isinstance(value, ArrayValue):
            self.hidden.append(long(size_of(value.type)))
        else:
            self.hidden.append(convert(length_of(value), LONG) if value else ZERO)

    def _address(self, value: Scalar, actual: Actual, dummy: Symbol | None = None) -> Expression:
        if isinstance(value, Characters) or isinstance(value.type, Character):
            return spelt_out(self.context, value).address
        if (
            actual.is_variable
            and not (dummy and dummy.has("intent(in)", "value"))
            and isinstance(value, Constant)
        ):
            return self._unchanging(value)
        is_copy = not actual.is_variable or self._passes_copy(value, actual, dummy)
        if is_copy and isinstance(value, Place) and not isinstance(value.type, Record):
            return AddressOf(Convert(value, value.type))
        return address_of(value)

    def _unchanging(self, value: Constant) -> Expression:
        """A saved variable that has been taken for a constant."""
        copy = self.context.temporary("saved", value.type, value)
        self.copies_back.append(lambda: refuse_if(self.context, compare("!=", copy, value), _CHANGING_SAVED))
        return address_of(copy)

    def _guard_table(self, actual: Actual) -> None:
        """The same for an array or an object, of which a callee that we cannot see gets a copy."""
        context = self.context
        root = root_of(first_place(context, actual.argument.value)) if actual.is_variable else None
        if not root or root.constant is None or root.artificial:
            return
        table = Name(root)
        copy = context.temporary("saved", table.type, table)
        self.passed[-1] = transform(
            self.passed[-1], lambda node: copy if isinstance(node, Name) and node.variable is root else node
        )
        sides = (convert(address_of(each), Pointer(VOID)) for each in (copy, table))
        order = Intrinsic("c_memcmp", (*sides, long(size_of(table.type))), INT)
        self.copies_back.append(lambda: refuse_if(context, compare("!=", order, ZERO), _CHANGING_SAVED))

    def _passes_copy(self, value: Expression, actual: Actual, dummy: Symbol | None) -> bool:
        """Taking a scalar's address would hide from the analysis of loops that the callee leaves it alone."""
        symbol = actual.argument.symbol
        if not isinstance(value, Name) or (symbol and symbol.has("optional", "pointer", "allocatable")):
            return False
        is_read_only = (
            dummy is not None and dummy.has("intent(in)") and not (dummy.has("target") or dummy.shape)
        )
        return is_read_only or value.variable in self.context.loop_indices

    def holder(self, dummy: Symbol, actual: Actual, type: Type) -> Expression:
        """For a pointer or allocatable dummy, the address of the pointer or descriptor itself."""
        assert isinstance(type, Pointer)
        place, value = actual.argument.place, actual.argument.value
        is_indirect = actual.argument.symbol is not None and actual.argument.symbol.is_indirect
        if not (is_indirect and isinstance(place, Place) and isinstance(place.type, Pointer | Descriptor)):
            aimed = stored_as(self.context, value, type.target)
            place = self.context.temporary(dummy.name, type.target, aimed)
        if is_indirect and not dummy.has("intent(in)"):
            self._forbid_changes(actual.argument, place)
        return convert(address_of(place), type)

    def _forbid_changes(self, found: Designated, holder: Expression) -> None:
        """A region has only a copy of the host's pointer or descriptor, so a change to it would be lost."""
        context = self.context
        if not found.root or found.root is not found.symbol or context.may_allocate(found.root):
            return
        if found.root.has("pointer") and isinstance(holder, Name) and holder.variable.link_name:
            return
        before = context.temporary("before", Pointer(VOID), convert(target_address(holder), Pointer(VOID)))
        changed = compare("!=", convert(target_address(holder), Pointer(VOID)), before)
        what = f"a call that gives the host's `{found.root.name}` a new target"
        self.copies_back.append(lambda: refuse_if(context, changed, what))

    def _polymorphic_array(self, dummy: Symbol, actual: Actual, type: Descriptor) -> Expression:
        context, value = self.context, actual.argument.value
        is_written = actual.is_variable and not dummy.has("intent(in)")
        if not isinstance(value, ArrayValue):  # an element stands for those that follow it
            start = convert(self._address(value, actual), Pointer(type.element))
            return Describe(start, (ONE,), (long(-1),), (long(size_of(value.type)),), type)
        if not value.strides:
            require_declared_type(context, actual.argument, "copying")
        if not value.strides or (value.rank != type.rank and not actual.argument.is_polymorphic):
            value = self._packed(value, is_written)
        if value.rank == type.rank:
            return self._array(dummy, value, is_written, type)
        assert value.strides
        for stride, even, count in zip(
            value.strides, evenly_strided(value.strides[0], value.counts), value.counts, strict=True
        ):
            has_gaps = both(compare(">", count, ONE), compare("!=", stride, even))
            refuse_if(
                context, has_gaps, "passing a polymorphic section with gaps to a dummy of explicit shape"
            )
        start = convert(value.address, Pointer(type.element))
        return Describe(start, (ONE,), (value.size,), value.strides[:1], type)

    def _array(self, dummy: Symbol, array: ArrayValue, is_variable: bool, type: Type) -> Expression:
        is_written = is_variable and not dummy.has("intent(in)")
        if not isinstance(type, Descriptor):
            return convert(self._packed(array, is_written).address, type)
        if not array.strides or type.contiguous:
            array = self._packed(array, is_written)
        if array.whole and array.whole.type == type:
            return array.whole
        return Describe(
            convert(array.address, Pointer(type.element)), array.lowers, array.counts, array.strides, type
        )

    def _packed(self, array: ArrayValue, is_written: bool) -> ArrayValue:
        """The array itself if its elements are adjacent, or else a copy."""
        context = self.context
        if array.contiguous:
            return array
        is_written = is_written and bool(array.strides)  # no callee may change one with a vector subscript
        scattered = deny(convert(is_contiguous(array), context.logical))
        if isinstance(scattered, Constant) and not scattered.value:
            return packed_array(_start_of(array), array.extents)
        if isinstance(scattered, Constant):
            copy = context.snapshot(array)
            if is_written:
                self._copy_back(lambda: context.copy(array, copy))
            return copy
        return self._packed_if(
            context.temporary("scattered", context.logical, both(scattered, deny(is_null(array.address)))),
            array,
            is_written,
        )

    def _copy_back(self, emit_copy: Callable[[], None]) -> None:
        """To the section that was passed, though the callee may change `i` in `a(i, :)`."""
        context = self.context
        with context.collect() as copying:
            emit_copy()
        body = as_of_now(context, tuple(copying))
        self.copies_back.append(lambda: context.emit(*body))

    def _packed_if(self, scattered: Expression, array: ArrayValue, is_written: bool) -> ArrayValue:
        context = self.context
        storage = context.temporary_array(array.type, [choose(scattered, array.size, ZERO)])
        copy = packed_array(storage.address, array.extents)

        def copy_if_scattered(target: ArrayValue, source: ArrayValue) -> None:
            with context.only_if(scattered):
                context.copy(target, source)

        copy_if_scattered(copy, array)
        if is_written:
            self._copy_back(lambda: copy_if_scattered(array, copy))
        start = context.temporary(
            "start", Pointer(array.type), choose(scattered, storage.address, _start_of(array))
        )
        return packed_array(start, array.extents)


def _start_of(array: ArrayValue) -> Expression:
    """The analysis would take the plain address of `cells(1)%x` for that of one number."""
    return Inquiry(array.descriptor(), "address")
