"""A typed view of libclang's cursors and types, with the calls that its Python binding lacks."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import Any

from clang import cindex

from ....model.frozen import frozen

_KEEP_GOING = 0x200
_EVALUATED_INTEGER, _EVALUATED_REAL = 1, 2
_EXTERNAL_LINKAGE = 4
_PUBLIC = 1

FUNCTIONS = frozenset({"FunctionDecl", "CXXMethod", "CXXConstructor", "CXXDestructor", "CXXConversion"})
RECORDS = frozenset({"StructDecl", "ClassDecl", "UnionDecl"})
CASTS = frozenset({"CStyleCastExpr", "CXXStaticCastExpr", "CXXFunctionalCastExpr", "CXXConstCastExpr"})
CLASS_TEMPLATES = frozenset({"ClassTemplate", "ClassTemplatePartialSpecialization"})


@cache
def bound(name: str, result: Any, *parameters: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *parameters)((f"clang_{name}", cindex.conf.lib))


@cache
def _spelling(function: str, number: int) -> str:
    return str(cindex._CXString.from_result(bound(function, cindex._CXString, ctypes.c_int)(number)))


class CppType:
    """A canonical type: typedefs and `auto` are gone."""

    def __init__(self, raw: Any) -> None:
        self._raw = raw.get_canonical()
        self.kind = _spelling("getTypeKindSpelling", self._raw._kind_id)

    @property
    def spelling(self) -> str:
        return str(self._raw.spelling)

    @property
    def is_reference(self) -> bool:
        return self.kind in ("LValueReference", "RValueReference")

    @property
    def is_array(self) -> bool:
        return self.kind in ("ConstantArray", "IncompleteArray", "VariableArray")

    @property
    def is_const(self) -> bool:
        return bool(self._raw.is_const_qualified()) or (self.is_array and self.element.is_const)

    @property
    def has_mutable_part(self) -> bool:
        if self.is_array:
            return self.element.has_mutable_part
        return self.kind == "Record" and any(
            each.is_mutable or each.type.has_mutable_part for each in self.fields
        )

    @property
    def is_restrict(self) -> bool:
        return bool(self._raw.is_restrict_qualified())

    @property
    def is_volatile(self) -> bool:
        return bool(self._raw.is_volatile_qualified())

    @property
    def is_variably_modified(self) -> bool:
        if self.kind == "Pointer" or self.is_reference:
            return self.pointee.is_variably_modified
        return self.kind == "VariableArray" or (self.is_array and self.element.is_variably_modified)

    @property
    def is_pod(self) -> bool:
        return bool(self._raw.is_pod())

    @property
    def pointee(self) -> CppType:
        return CppType(self._raw.get_pointee())

    @property
    def referent(self) -> CppType:
        return self.pointee if self.is_reference else self

    @property
    def element(self) -> CppType:
        return CppType(self._raw.element_type)

    @property
    def extent(self) -> int:
        """Negative unless the array's size is a constant."""
        return int(self._raw.get_array_size())

    @property
    def size(self) -> int:
        return max(int(self._raw.get_size()), 0)

    @property
    def alignment(self) -> int:
        return max(int(self._raw.get_align()), 1)

    @property
    def declaration(self) -> Node:
        return Node(self._raw.get_declaration())

    @property
    def fields(self) -> list[Node]:
        return [Node(field) for field in self._raw.get_fields()]

    @property
    def template_arguments(self) -> list[CppType]:
        """Those that are not types have the kind `Invalid`."""
        count = self._raw.get_num_template_arguments()
        return [CppType(self._raw.get_template_argument_type(index)) for index in range(count)]


class Node:
    """A declaration, statement or expression. `kind` is libclang's name for it, such as `CallExpr`."""

    def __init__(self, raw: Any) -> None:
        self._raw = raw
        self.kind = _spelling("getCursorKindSpelling", raw._kind_id)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and bool(self._raw == other._raw)

    def __hash__(self) -> int:
        return int(self._raw.hash)

    def __repr__(self) -> str:
        return f"Node({self.kind} {self.name})"

    def _ask(self, function: str) -> int:
        return int(bound(function, ctypes.c_int, cindex.Cursor)(self._raw))

    def _follow(self, function: str) -> Node | None:
        raw = bound(function, cindex.Cursor, cindex.Cursor)(self._raw)
        if bound("isInvalid", ctypes.c_int, ctypes.c_int)(raw._kind_id):
            return None
        raw._tu = self._raw._tu
        return Node(raw)

    @cached_property
    def name(self) -> str:
        return str(self._raw.spelling)

    @property
    def translation_unit(self) -> Any:
        return self._raw._tu

    @property
    def identity(self) -> int:
        """Of an expression. Unlike equality, it does not depend on the way by which the node was reached."""
        return int(self._raw.data[1])

    @property
    def mangled_name(self) -> str:
        return str(self._raw.mangled_name)

    @property
    def display_name(self) -> str:
        return str(self._raw.displayname)

    @cached_property
    def type(self) -> CppType:
        """Beware: libclang shows the pointer that an array parameter decays to as the array."""
        return CppType(self._raw.type)

    @property
    def is_decayed(self) -> bool:
        """Whether a variable is a pointer although its type reads as an array."""
        if not self.type.is_array or self.kind == "ParmDecl":
            return self.type.is_array
        value = self.initializer
        return value is not None and value.bare.kind in (
            "DeclRefExpr",
            "BinaryOperator",
            "ConditionalOperator",
        )

    @property
    def is_tuple_element(self) -> bool:
        """Whether a name of a structured binding gets its value from a call of `get`."""
        return "std::tuple_element<" in self._raw.type.spelling

    @property
    def result_type(self) -> CppType:
        return CppType(self._raw.type.get_canonical().get_result())

    @property
    def underlying_type(self) -> CppType:
        return CppType(self._raw.enum_type)

    @cached_property
    def children(self) -> list[Node]:
        return [Node(child) for child in self._raw.get_children()]

    @property
    def operands(self) -> list[Node]:
        return [child for child in self.children if child.is_expression]

    @property
    def bare(self) -> Node:
        """The expression without its parentheses and implicit conversions."""
        is_wrapper = self.kind in ("ParenExpr", "UnexposedExpr") and len(self.children) == 1
        return self.children[0].bare if is_wrapper and self.children[0].is_expression else self

    @property
    def arguments(self) -> list[Node]:
        """A call's arguments, or a function's parameters."""
        return [Node(argument) for argument in self._raw.get_arguments()]

    @property
    def body(self) -> Node | None:
        return next((child for child in self.children if child.kind in ("CompoundStmt", "CXXTryStmt")), None)

    @property
    def initializer(self) -> Node | None:
        """Of a variable, a parameter or a field."""
        if self.kind != "FieldDecl":
            return self._follow("Cursor_getVarDeclInitializer")
        if self.bit_width is not None or not self.operands or self.operands[-1].start < self.offset:
            return None
        last = self.operands[-1]
        is_extent = self.type.is_array and last.type.kind not in ("ConstantArray", "Record")
        return None if is_extent else last

    @cached_property
    def referenced(self) -> Node | None:
        return self._follow("getCursorReferenced")

    @property
    def definition(self) -> Node | None:
        return self._follow("getCursorDefinition")

    @property
    def canonical(self) -> Node:
        return self._follow("getCanonicalCursor") or self

    @cached_property
    def parent(self) -> Node | None:
        return self._follow("getCursorSemanticParent")

    @property
    def template(self) -> Node | None:
        """What this was instantiated from, or specializes."""
        return self._follow("getSpecializedCursorTemplate")

    @property
    def is_expression(self) -> bool:
        is_listed = bound("isExpression", ctypes.c_int, ctypes.c_int)(self._raw._kind_id)
        return bool(is_listed) or self.kind == "BuiltinBitCastExpr"

    @property
    def attributes(self) -> set[str]:
        """The names of a declaration's attributes, of those that have no kind of their own."""
        words = ([word for word, _ in each.tokens] for each in self.children if each.kind == "UnexposedAttr")
        return {each[2 if "::" in each[:2] else 0].strip("_") for each in words if each}

    @property
    def is_closure(self) -> bool:
        return self.kind == "ClassDecl" and self.name.startswith("(lambda")

    @property
    def written(self) -> Node:
        """What the source holds at this node's place."""
        return Node(cindex.Cursor.from_location(self._raw._tu, self._raw.location))

    @property
    def type_arguments(self) -> list[CppType]:
        """Of an instantiated function template."""
        count = self._raw.get_num_template_arguments()
        return [CppType(self._raw.get_template_argument_type(index)) for index in range(count)]

    @cached_property
    def is_library(self) -> bool:
        """Whether it lies outside the text that we gave to the parser."""
        return not self._raw.location.file or self._raw.location.file.name != self._raw._tu.spelling

    @property
    def file(self) -> str:
        return str(self._raw.location.file or "")

    @property
    def offset(self) -> int:
        """Where its name, or its operator, stands in its file."""
        return int(self._raw.location.offset)

    @cached_property
    def start(self) -> int:
        return int(self._raw.extent.start.offset)

    @cached_property
    def end(self) -> int:
        return int(self._raw.extent.end.offset)

    @property
    def tokens(self) -> Iterator[tuple[str, int]]:
        return ((token.spelling, token.location.offset) for token in self._raw.get_tokens())

    @property
    def macro(self) -> str:
        """The name of the macro that wrote a node of a library's header."""
        start = self._raw.extent.start
        place = cindex.SourceLocation.from_offset(self._raw._tu, start.file, start.offset)
        tokens = self._raw._tu.get_tokens(extent=cindex.SourceRange.from_locations(place, place))
        return next((str(token.spelling) for token in tokens), "")

    @property
    def operator(self) -> str:
        arity = "Unary" if self.kind == "UnaryOperator" else "Binary"
        return _spelling(f"get{arity}OperatorKindSpelling", self._ask(f"getCursor{arity}OperatorKind"))

    @property
    def is_postfix(self) -> bool:
        return self._ask("getCursorUnaryOperatorKind") in (1, 2)

    @property
    def bit_offset(self) -> int:
        return int(self._raw.get_field_offsetof())

    @property
    def bit_width(self) -> int | None:
        return int(self._raw.get_bitfield_width()) if self._raw.is_bitfield() else None

    @property
    def enum_value(self) -> int:
        return int(bound("getEnumConstantDeclValue", ctypes.c_longlong, cindex.Cursor)(self._raw))

    @property
    def is_external(self) -> bool:
        return self._ask("getCursorLinkage") == _EXTERNAL_LINKAGE

    @property
    def has_static_storage(self) -> bool:
        return self._ask("Cursor_hasVarDeclGlobalStorage") == 1

    @property
    def is_invalid(self) -> bool:
        return bool(self._ask("isInvalidDeclaration"))

    @property
    def is_inline(self) -> bool:
        return bool(self._ask("Cursor_isFunctionInlined"))

    @property
    def takes_this(self) -> bool:
        return self.kind in FUNCTIONS - {"FunctionDecl"} and not self._ask("CXXMethod_isStatic")

    @property
    def is_defaulted(self) -> bool:
        return bool(self._ask("CXXMethod_isDefaulted"))

    @property
    def is_deleted(self) -> bool:
        return bool(self._ask("CXXMethod_isDeleted"))

    @property
    def is_const_method(self) -> bool:
        return bool(self._ask("CXXMethod_isConst"))

    @property
    def is_mutable(self) -> bool:
        return bool(self._ask("CXXField_isMutable"))

    @property
    def is_public(self) -> bool:
        return self._ask("getCXXAccessSpecifier") == _PUBLIC

    @property
    def is_virtual(self) -> bool:
        return bool(
            self._ask("isVirtualBase" if self.kind == "C++ base class specifier" else "CXXMethod_isVirtual")
        )

    @property
    def is_dynamic_call(self) -> bool:
        return bool(self._ask("Cursor_isDynamicCall"))

    @property
    def is_anonymous_record(self) -> bool:
        return bool(self._ask("Cursor_isAnonymousRecordDecl"))

    @property
    def is_default_constructor(self) -> bool:
        return bool(self._ask("CXXConstructor_isDefaultConstructor"))

    @property
    def copies(self) -> bool:
        """Whether it is a copy or move constructor, or such an assignment."""
        return self._is_special("Copy") or self.moves

    @property
    def moves(self) -> bool:
        return self._is_special("Move")

    def _is_special(self, how: str) -> bool:
        if self.kind == "CXXConstructor":
            return bool(self._ask(f"CXXConstructor_is{how}Constructor"))
        return bool(self._ask(f"CXXMethod_is{how}AssignmentOperator"))

    def evaluate(self) -> int | float | None:
        """The value of a constant number. Side effects are ignored, so the caller must rule them out."""
        handle = ctypes.c_void_p
        result = bound("Cursor_Evaluate", handle, cindex.Cursor)(self._raw)
        if not result:
            return None
        kind = bound("EvalResult_getKind", ctypes.c_int, handle)(result)
        value: int | float | None = None
        if kind == _EVALUATED_REAL:
            value = bound("EvalResult_getAsDouble", ctypes.c_double, handle)(result)
        elif kind == _EVALUATED_INTEGER and bound("EvalResult_isUnsignedInt", ctypes.c_int, handle)(result):
            value = bound("EvalResult_getAsUnsigned", ctypes.c_ulonglong, handle)(result)
        elif kind == _EVALUATED_INTEGER:
            value = bound("EvalResult_getAsLongLong", ctypes.c_longlong, handle)(result)
        bound("EvalResult_dispose", None, handle)(result)
        return value

    def walk(self) -> Iterator[Node]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children))


@frozen
class ParseError:
    file: str
    offset: int
    message: str


def parse(name: str, text: bytes, flags: Sequence[str]) -> tuple[Node, list[ParseError]]:
    """Among the unit's children is every function that a template was instantiated to."""
    # Only an index that excludes precompiled declarations lists the instantiations.
    index = cindex.Index.create(excludeDecls=True)
    unit = cindex.TranslationUnit.from_source(name, list(flags), [(name, text)], _KEEP_GOING, index)
    errors = [
        ParseError(str(error.location.file or ""), error.location.offset, error.spelling)
        for error in unit.diagnostics
        if error.severity >= cindex.Diagnostic.Error
    ]
    return Node(unit.cursor), errors
