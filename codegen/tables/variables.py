"""One unit's variables and types, each numbered once, with all that the runtime may derive from them."""

from collections.abc import Iterator
from dataclasses import replace

from ...model.ir.operands import Form, HostVariable
from ...model.ir.types import (
    Array,
    Character,
    Complex,
    Descriptor,
    Field,
    Integer,
    Logical,
    Pointer,
    Real,
    Record,
    Type,
    VariableArray,
    innermost,
    size_of,
)
from ...model.native.constants import NO_INDEX
from ...model.native.plans import FieldPlan, MemberPlan, RecordPlan, TypeKind, TypePlan, VariablePlan

_KINDS: dict[type, TypeKind] = {
    Logical: TypeKind.LOGICAL,
    Real: TypeKind.REAL,
    Complex: TypeKind.COMPLEX,
    Character: TypeKind.CHARACTER,
}


class VariableTables:
    """A type may lead back to itself, so each entry has its number before it is filled in."""

    def __init__(self, is_fortran: bool, with_types: bool) -> None:
        self._is_fortran = is_fortran
        self._with_types = with_types
        self._variable_numbers: dict[HostVariable, int] = {}
        self._record_numbers: dict[Record, int] = {}
        self._type_numbers: dict[Type, int] = {}
        self._variables: dict[int, VariablePlan] = {}
        self._records: dict[int, RecordPlan] = {}
        self._types: dict[int, TypePlan] = {}

    @property
    def described(self) -> tuple[HostVariable, ...]:
        return tuple(self._variable_numbers)

    @property
    def variables(self) -> tuple[VariablePlan, ...]:
        return tuple(plan for _, plan in sorted(self._variables.items()))

    @property
    def records(self) -> tuple[RecordPlan, ...]:
        return tuple(plan for _, plan in sorted(self._records.items()))

    @property
    def types(self) -> tuple[TypePlan, ...]:
        return tuple(plan for _, plan in sorted(self._types.items()))

    def number(self, variable: HostVariable) -> int:
        if variable not in self._variable_numbers:
            number = self._variable_numbers[variable] = len(self._variable_numbers)
            self._variables[number] = self._describe(variable, number)
        return self._variable_numbers[variable]

    def _describe(self, variable: HostVariable, number: int) -> VariablePlan:
        element = variable.element
        size = _constant_size(element)
        has_holder = variable.form in (Form.POINTER, Form.ALLOCATABLE)
        holder = HostVariable(variable.name, Form.OBJECT, link_name=variable.link_name)
        return VariablePlan(
            number,
            variable.name,
            variable.form,
            variable.rank,
            direct_rank=min(variable.indirect, default=variable.rank),
            indirect=sum(1 << position for position in variable.indirect),
            element_size=1 if size is None else size,
            has_type=element is not None,
            is_record=isinstance(element, Record),
            has_several_fields=isinstance(element, Record) and _has_several_fields(element),
            is_number=isinstance(element, Integer | Logical | Real | Complex),
            is_pointer=isinstance(element, Pointer),
            is_constant=variable.is_constant,
            is_dummy=variable.is_dummy,
            is_fresh=variable.is_fresh and isinstance(element, Integer | Logical | Real | Complex),
            is_polymorphic=variable.is_polymorphic,
            link_name=variable.link_name,
            record=self._record(element),
            row=self.number(_row_of(variable)) if variable.indirect else NO_INDEX,
            holder=self.number(holder) if has_holder else NO_INDEX,
            block=self.number(HostVariable(variable.block, Form.OBJECT)) if variable.block else NO_INDEX,
            type=self._type(element) if self._with_types and element and size is not None else NO_INDEX,
        )

    def _target(self, pointer: Pointer | Descriptor, field: Field | None = None) -> int:
        form = Form.ALLOCATABLE if field and field.allocatable else Form.POINTER
        if isinstance(pointer, Descriptor):
            target = HostVariable("", form, pointer.rank, pointer.element)
        else:
            target = HostVariable("", form, int(not self._is_fortran), pointer.target)
        return self.number(replace(target, is_polymorphic=field is not None and field.is_polymorphic))

    def _record(self, type: Type | None) -> int:
        if not isinstance(type, Record):
            return NO_INDEX
        if type not in self._record_numbers:
            if not _holds_pointers(type):
                return NO_INDEX
            number = self._record_numbers[type] = len(self._record_numbers)
            self._records[number] = RecordPlan(type.size, tuple(self._members(type)))
        return self._record_numbers[type]

    def _members(self, record: Record) -> Iterator[MemberPlan]:
        for field in record.fields:
            name = field.name and ("%" if self._is_fortran else ".") + field.name
            if isinstance(field.type, Pointer | Descriptor):
                yield MemberPlan(name, field.offset, 1, self._target(field.type, field), NO_INDEX)
            elif (inner := self._record(element := innermost(field.type))) != NO_INDEX:
                count = (_constant_size(field.type) or 0) // size_of(element)
                yield MemberPlan(name, field.offset, count, NO_INDEX, inner)

    def _type(self, type: Type) -> int:
        if type not in self._type_numbers:
            number = self._type_numbers[type] = len(self._type_numbers)
            self._types[number] = self._describe_type(type)
        return self._type_numbers[type]

    def _describe_type(self, type: Type) -> TypePlan:
        size = _constant_size(type) or 0
        match type:
            case Integer(signed=signed):
                return TypePlan(TypeKind.SIGNED if signed else TypeKind.UNSIGNED, size)
            case Pointer(target) if isinstance(target, Pointer) or not _constant_size(target):
                return TypePlan(TypeKind.POINTER, size)
            case Pointer() | Descriptor():
                return TypePlan(TypeKind.POINTER, size, target=self._target(type))
            case Array(element, dimensions):
                return TypePlan(TypeKind.ARRAY, size, element=self._type(element), dimensions=dimensions)
            case Record():
                fields = tuple(
                    FieldPlan(
                        each.name,
                        self._type(each.type),
                        8 * each.offset + each.bit_offset,
                        each.bit_width or 0,
                    )
                    for each in type.fields
                    if each.name or each.bit_width is None
                )
                return TypePlan(TypeKind.UNION if type.is_union else TypeKind.RECORD, size, type.name, fields)
        return TypePlan(_KINDS.get(type.__class__, TypeKind.VOID), size)


def _has_several_fields(record: Record) -> bool:
    return len(record.fields) > 1 or any(isinstance(field.type, Array | Record) for field in record.fields)


def _row_of(table: HostVariable) -> HostVariable:
    depth = min(table.indirect)
    indirect = frozenset(position - depth for position in table.indirect if position > depth)
    return HostVariable(table.name, Form.POINTER, table.rank - depth, table.element, indirect)


def _constant_size(type: Type | None) -> int | None:
    inner = type
    while isinstance(inner, Array):
        inner = inner.element
    return None if type is None or isinstance(inner, VariableArray) else size_of(type)


def _holds_pointers(type: Type) -> bool:
    if isinstance(type, Array):
        return isinstance(element := innermost(type), Record) and _holds_pointers(element)
    if isinstance(type, Record):
        return any(_holds_pointers(field.type) for field in type.fields)
    return isinstance(type, Pointer | Descriptor)
