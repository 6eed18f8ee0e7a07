"""From libclang's types to ours. A reference is a pointer, and a class lists its bases' fields as its own."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ....model.ir.types import (
    BOOL,
    CHAR,
    VOID,
    Array,
    Complex,
    Dimension,
    Field,
    Integer,
    Pointer,
    Real,
    Record,
    Type,
    size_of,
)
from .classes import Classes
from .libclang import CppType, Node

_SIGNED = {"Char_S", "SChar", "WChar", "Short", "Int", "Long", "LongLong", "Int128"}
_UNSIGNED = {"Char_U", "UChar", "Char16", "Char32", "UShort", "UInt", "ULong", "ULongLong", "UInt128"}
_REAL = {"Float", "Double", "LongDouble"}
_NAMED_LAMBDA = re.compile(r"acc_emulate::named<.*?(\(lambda at [^)]*\))>")
_COLUMN = re.compile(r"(?<=\d):\d+\)")
_MENTIONS = {"DeclRefExpr", "VariableRef", "VarDecl"}


class Types:
    def __init__(self, classes: Classes) -> None:
        self._classes = classes
        self._records: dict[Node, Record] = {}
        self._declarations: dict[Record, Node] = {}
        self._unpadded: dict[Record, Record] = {}
        self._fields: dict[Node, Field] = {}

    def lower(self, type: CppType) -> Type | None:
        """None for what device code cannot compute with, and for an array of unknown size."""
        match type.kind:
            case "Void":
                return VOID
            case "Bool":
                return BOOL
            case kind if kind in _SIGNED or kind in _UNSIGNED:
                return Integer(type.size, kind in _SIGNED)
            case "Unexposed" if type.spelling.endswith("char8_t"):
                return Integer(1, signed=False)
            case kind if kind in _REAL:
                return Real(type.size)
            case "Complex" if type.element.kind in _REAL:
                return Complex(Real(type.element.size))
            case "Enum":
                return self.lower(type.declaration.underlying_type)
            case "Pointer" | "LValueReference" | "RValueReference":
                return Pointer(self.lower(type.pointee) or VOID)
            case "NullPtr":
                return Pointer(VOID)
            case "ConstantArray":
                element = self.lower(type.element)
                return element and Array(element, (Dimension(type.extent),))
            case "Record":
                return self.record(type.declaration)
        return None

    @property
    def closures(self) -> list[Node]:
        """The lambdas whose layout something depends on."""
        return [declaration for declaration in self._records if declaration.is_closure]

    def declaration_of(self, record: Record) -> Node:
        return self._declarations[record]

    def record(self, declaration: Node) -> Record:
        if declaration not in self._records:
            type = declaration.type
            record = Record(
                readable(type.spelling), (), type.size, type.alignment, declaration.kind == "UnionDecl"
            )
            record.is_closure = self._is_closure(declaration)
            self._records[declaration] = record
            self._declarations[record] = declaration
            self._classes.note(declaration)
            if type.size:
                record.fields = tuple(self._all_fields(declaration))
        return self._records[declaration]

    def without_padding(self, record: Record, size: int) -> Record:
        """The part of an object that is its own when it is a base."""
        if record not in self._unpadded:
            alignment = min(record.alignment, size & -size or 1)
            self._unpadded[record] = Record(record.name, record.fields, size, alignment)
            self._declarations[self._unpadded[record]] = self._declarations[record]
        return self._unpadded[record]

    def _all_fields(self, declaration: Node) -> Iterator[Field]:
        for base in self._classes.bases(declaration):
            if base.record and base.offset is not None:
                for field in self._all_fields(base.record):
                    yield replace(field, offset=field.offset + base.offset)
        for each in declaration.type.fields:
            if not self._classes.takes_no_room(each) and (each.name or each.bit_width is None):
                yield self.field(each)

    def _is_closure(self, declaration: Node) -> bool:
        """Classes that derive from a lambda, as our own wrapper does, count too."""
        bases = self._classes.bases(declaration) if declaration.type.size else []
        return declaration.is_closure or any(base.record and base.record.is_closure for base in bases)

    def field(self, node: Node) -> Field:
        if node not in self._fields:
            self._fields[node] = self._field(node)
        return self._fields[node]

    def _field(self, node: Node) -> Field:
        type = self._field_type(node)
        if node.parent and node.parent.is_closure:
            name = captured_name(node)
        elif not node.name.isidentifier() or (node.is_library and node.name.startswith("_")):
            name = ""  # so that findings show `v._M_impl._M_start[i]` as `v[i]`
        else:
            name = node.name
        if node.bit_width is None:
            is_capture = (
                bool(node.parent and node.parent.is_closure)
                and isinstance(type, Pointer)
                and (node.type.is_reference or name == "this")
            )
            offset = node.bit_offset // 8
            return Field(name, type, offset, is_restrict=node.type.is_restrict, is_capture=is_capture)
        unit, bit = divmod(node.bit_offset, 8 * size_of(type))
        return Field(name, type, unit * size_of(type), bit, node.bit_width)

    def _field_type(self, node: Node) -> Type:
        type = node.type
        if type.is_array and node.parent and node.parent.is_closure and not _has_room(node, node.parent):
            return Pointer(self.lower(type.element) or VOID)
        if type.kind == "IncompleteArray":
            return Array(self.lower(type.element) or CHAR, (Dimension(0),))
        return self.lower(type) or Array(CHAR, (Dimension(type.size),))


def readable(spelling: str) -> str:
    """Without our wrappers around lambdas, and without the columns of the parser's copy."""
    return _COLUMN.sub(")", _NAMED_LAMBDA.sub(r"\1", spelling))


def captured_name(field: Node) -> str:
    """A closure's fields have no names, but each stands where its variable was first mentioned."""
    word = next(field.tokens, ("this", 0))[0]
    may_be_this = field.type.kind == "Pointer" and field.type.pointee.kind == "Record"
    if word in ("this", "*") or (may_be_this and field.written.kind not in _MENTIONS):
        return "this"
    return word


def _has_room(field: Node, closure: Node) -> bool:
    """Tells a captured array from a captured array parameter, which is a pointer."""
    starts = [other.bit_offset // 8 for other in closure.type.fields if other.bit_offset > field.bit_offset]
    return 0 < field.type.size <= min(starts, default=closure.type.size) - field.bit_offset // 8
