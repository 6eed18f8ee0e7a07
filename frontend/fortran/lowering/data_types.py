"""The types and shapes of variables, and gfortran's layout of derived types."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ....model.ir.operands import Form
from ....model.ir.types import (
    LONG,
    VOID,
    Array,
    Character,
    Complex,
    Descriptor,
    Dimension,
    Field,
    Integer,
    Logical,
    Pointer,
    Real,
    Record,
    Type,
    alignment_of,
    innermost,
    round_up,
    size_of,
)
from ....model.reports.findings import FindingError, unsupported
from ..names.scopes import DerivedType, Scope, Symbol
from ..reading.action_parser import action_of
from ..reading.excerpts import Excerpt
from ..reading.statements import NAME, names_outside_brackets
from ..reading.syntax import Syntax, Triplet, TypeSpec, references_in
from .arithmetic import known_integer
from .context import Context, FileState
from .values import ANY_LENGTH, Value, rank_of


def symbol_rank(file: FileState, symbol: Symbol) -> int:
    return rank_of(_selected(file, symbol)) if symbol.selector else len(symbol.shape)


def form_of(file: FileState, symbol: Symbol) -> Form:
    if symbol.is_indirect:
        return Form.POINTER if symbol.has("pointer") else Form.ALLOCATABLE
    if not symbol.shape:
        return Form.ASSUMED_SHAPE if symbol_rank(file, symbol) else Form.OBJECT
    if symbol.shape[-1].mark in (":", ".."):
        return Form.ASSUMED_SHAPE
    assumed = symbol.shape[-1].mark == "*" and not symbol.has("parameter")
    return Form.ASSUMED_SIZE if assumed or _has_token_extent(symbol) else Form.ARRAY


def _has_token_extent(symbol: Symbol) -> bool:
    """Before Fortran 77, a dummy of unknown size was written `a(1)`. Its other subscripts give it away."""
    last = symbol.shape[-1]
    if (
        not (symbol.has("dummy") or symbol.address)
        or last.lower
        or not last.upper
        or last.upper.source.text != "1"
    ):
        return False
    users = (each for each in symbol.scope.statements if f"{symbol.name}(" in each.text)
    for reference in references_in(tuple(map(action_of, users))):
        for subscripts in reference.parts[0].lists[:1] if reference.root == symbol.name else ():
            value = subscripts[-1].value
            ends = (value.first, value.last) if isinstance(value, Triplet) else (value,)
            if any(end and end.source.text != "1" for end in ends):
                return True
    return False


def constant_dimensions(file: FileState, symbol: Symbol) -> tuple[Dimension, ...] | None:
    if form_of(file, symbol) is not Form.ARRAY:
        return None
    dimensions = []
    for bounds in symbol.shape:
        lower = _constant(file, symbol.scope, bounds.lower) if bounds.lower else 1
        upper = _constant(file, symbol.scope, bounds.upper) if bounds.upper else None
        if lower is None or upper is None:
            return None
        dimensions.append(Dimension(max(upper - lower + 1, 0), lower))
    return tuple(dimensions)


def has_constant_size(file: FileState, symbol: Symbol) -> bool:
    if symbol.is_indirect or element_type(file, symbol) == ANY_LENGTH:
        return False
    return not symbol.shape or constant_dimensions(file, symbol) is not None


def _constant(file: FileState, scope: Scope, syntax: Syntax) -> int | None:
    try:
        return known_integer(file.probe(scope).scalar(syntax))
    except FindingError:
        return None


def _selected(file: FileState, symbol: Symbol) -> Value:
    assert symbol.selector and symbol.scope.host
    return file.probe(symbol.scope.host).value(symbol.selector)


def element_type(file: FileState, symbol: Symbol) -> Type:
    """`ANY_LENGTH` for a string whose length is not a constant."""
    if symbol not in file.element_types:
        for statement in symbol.scope.declared.unread:
            if symbol.name in names_outside_brackets(statement):
                raise Excerpt.of(statement).not_understood()
        if symbol.selector and not symbol.type:
            type = _selected(file, symbol).type
        else:
            text = symbol.type or symbol.scope.implicit_type(symbol.name, symbol.span)
            type = named_type(file.probe(symbol.scope), text, symbol.length)
        file.element_types[symbol] = type
    return file.element_types[symbol]


def storage_type(file: FileState, symbol: Symbol) -> Type:
    """The type of what lies at the variable's address, or a descriptor if its shape is not constant."""
    element = element_type(file, symbol)
    rank = symbol_rank(file, symbol)
    if not rank:
        return Pointer(element) if symbol.is_indirect else element
    if symbol.shape and symbol.shape[0].mark == "..":
        help = "put the construct in an arm of `select rank`"
        raise unsupported(f"the assumed-rank array `{symbol.name}` in device code", symbol.span, help)
    if element == ANY_LENGTH:
        raise unsupported(f"the array `{symbol.name}`, of strings with no constant length,", symbol.span)
    if not symbol.is_polymorphic and (dimensions := constant_dimensions(file, symbol)):
        return Array(element, dimensions)
    packed = form_of(file, symbol) not in (Form.POINTER, Form.ASSUMED_SHAPE) or symbol.has("contiguous")
    return Descriptor(element, rank, packed and not symbol.is_polymorphic)


def named_type(context: Context, type: TypeSpec, length: Syntax | None = None) -> Type:
    """`length` is the 8 of `name*8`."""
    context.span = type.source.span
    if type.keyword == "procedure":
        return VOID
    if type.name:
        if not re.fullmatch(NAME, type.name):
            raise context.unsupported(f"`{type.source.written}` in device code")
        return record_of(context.file, context.scope.derived_type(type.name, context.span))
    if type.keyword == "character":
        if type.kind and (kind := context.known(type.kind)) != 1:
            raise context.unsupported(f"`character(kind={kind})` in device code")
        length = length or type.length
        known = _constant(context.file, context.scope, length) if length else 1
        return ANY_LENGTH if known is None else Character(max(known, 0))
    written = _written_kind(context, type, length)
    return intrinsic_type(context, type.keyword, context.scope.dialect.promoted(type.keyword, written))


def _written_kind(context: Context, type: TypeSpec, length: Syntax | None) -> int | None:
    if size := length or type.length:
        return context.known(size) // (2 if type.keyword == "complex" else 1)
    return context.known(type.kind) if type.kind else None


def intrinsic_type(context: Context, keyword: str, kind: int | None) -> Type:
    kinds = context.scope.dialect
    if keyword in ("real", "doubleprecision", "complex", "doublecomplex"):
        part = context.real_of_kind(kind or (kinds.double if keyword.startswith("double") else kinds.real))
        return Complex(part) if keyword.endswith("complex") else part
    size = 1 if keyword == "byte" else kind or kinds.integer
    if size not in (1, 2, 4, 8):
        raise context.unsupported(f"`{keyword}({size})` in device code")
    return Logical(size) if keyword == "logical" else Integer(size)


def kind_of(type: Type) -> int:
    if isinstance(type, Complex):
        return kind_of(type.part)
    if type == Real(16):
        return 10
    return 1 if isinstance(type, Character) else size_of(type)


def parent_of(derived: DerivedType) -> DerivedType | None:
    return derived.scope.derived_type(derived.parent, derived.span) if derived.parent else None


def lineage(derived: DerivedType) -> Iterator[DerivedType]:
    """The type, then its ancestors."""
    yield derived
    if parent := parent_of(derived):
        yield from lineage(parent)


def types_within(file: FileState, type: Type, around: tuple[Type, ...] = ()) -> Iterator[DerivedType]:
    """A derived type, then its parents and the types of the components that it owns, at any depth."""
    record = innermost(type)
    if isinstance(record, Record) and record in file.derived_types and record not in around:
        yield file.derived_types[record]
        for field in record.fields:
            if field.allocatable or not isinstance(field.type, Pointer | Descriptor):
                part = field.type.target if isinstance(field.type, Pointer) else field.type
                yield from types_within(file, part, (*around, record))


def record_of(file: FileState, derived: DerivedType) -> Record:
    if derived not in file.records:
        if derived.is_parameterized:
            raise unsupported(f"the parameterized type `{derived.name}`", derived.span)
        record = file.records[derived] = Record(derived.name)
        file.derived_types[record] = derived
        try:
            fields, is_packed = _fields(file, derived), derived.scope.dialect.packs_types
            if is_packed and any(isinstance(each.type, Pointer | Descriptor) for each in fields):
                raise unsupported(
                    f"a pointer or allocatable in the packed type `{derived.name}`", derived.span
                )
            _lay_out(record, fields, is_packed)
        except FindingError:
            del file.records[derived]
            raise
    return file.records[derived]


def _lay_out(record: Record, fields: list[Field], is_packed: bool) -> None:
    end = 0
    for field in fields:
        alignment = 1 if is_packed else alignment_of(field.type)
        offset = round_up(end, alignment)
        record.fields += (replace(field, offset=offset),)
        record.alignment = max(record.alignment, alignment)
        end = offset + size_of(field.type)
    record.size = round_up(end, record.alignment)


def _fields(file: FileState, derived: DerivedType) -> list[Field]:
    """With what gfortran hides: a table after each polymorphic component, and deferred lengths at the end."""
    parent = parent_of(derived)
    fields = [Field("", record_of(file, parent), 0)] if parent else []
    lengths = []
    for name, component in derived.components.items():
        field = Field(name, _component_type(file, component), 0, allocatable=component.has("allocatable"))
        fields.append(replace(field, is_polymorphic=component.is_polymorphic))
        keyword, named = (component.type.keyword, component.type.name) if component.type else ("", "")
        if component.is_polymorphic:
            fields.append(Field(f"_{name}_vptr", LONG, 0))
        if named == "*":
            fields.append(Field(f"_{name}_len", LONG, 0))
        if keyword == "character" and element_type(file, component) == ANY_LENGTH:
            lengths.append(Field(f"_{name}_length", LONG, 0))
    return fields + lengths


def _component_type(file: FileState, component: Symbol) -> Type:
    """A pointer or allocatable has a size even if device code cannot use its target."""
    if not component.is_indirect:
        return _quadruple_stand_in(file, component) or storage_type(file, component)
    rank = len(component.shape)
    try:
        if element_type(file, component) != ANY_LENGTH:
            return storage_type(file, component)
        target: Type = Character(1)
    except FindingError:
        target = VOID
    return Descriptor(target, rank) if rank else Pointer(target)


def _quadruple_stand_in(file: FileState, component: Symbol) -> Type | None:
    """Device code cannot use a component of kind 16, but it can use those that follow."""
    type = component.type
    if not type or type.keyword not in ("real", "complex", "integer"):
        return None
    if _written_kind(file.probe(component.scope), type, None) != 16:
        return None
    opaque = Record(f"{type.keyword}(16)", size=32 if type.keyword == "complex" else 16, alignment=16)
    dimensions = constant_dimensions(file, component)
    return Array(opaque, dimensions) if dimensions else opaque


def component_path(file: FileState, record: Record, name: str) -> tuple[list[Field], Symbol | None] | None:
    """The fields that lead to a component, through parent types. A parent component has no symbol."""
    path: list[Field] = []
    for derived in lineage(file.derived_types[record]):
        fields = record_of(file, derived).fields
        if name in derived.components:
            return [*path, next(field for field in fields if field.name == name)], derived.components[name]
        path.extend(fields[:1])
        if name == derived.parent:
            return path, None
    return None
