"""What the lowering of one region or one function knows. The other modules reach each other through it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from ....model.frozen import frozen
from ....model.ir.expressions import Expression
from ....model.ir.statements import Body
from ....model.ir.types import Field, Pointer, Record, Type
from ....model.ir.unit import Routine
from ....model.reports.findings import Finding, unsupported
from ....model.span import Span
from ..reading.libclang import CppType, Node
from ..reading.program import Program
from .places import address_of, coerce, dereference, member


@frozen
class Callee:
    link_name: str
    routine: Routine | None = None  # None if another file defines it, or while it is being lowered
    may_inline: bool = False


class Scope(ABC):
    def __init__(self, program: Program, place: Span) -> None:
        self.program = program
        self.types = program.types
        self.variables: dict[Node, Expression] = {}  # the place that each declaration stands for
        self.findings: list[Finding] = []
        self.prologue: Body = ()  # what a function must do before its own statements
        self.collapsed_loops = 0  # how many of the loops to come a `collapse` or `tile` takes in
        self.is_atomic = False  # the statements must keep the form that the standard asks for
        self.result: CppType | None = None  # what `return` must give; None in a region
        self.result_place: Expression | None = None  # where the caller wants an object that may not be moved
        self.returned_variable: Node | None = None  # the local that lives there from the start
        self.has_constant_object = False  # in a `const` member function, or a lambda that is not `mutable`
        self._place = place  # the user's own line, for code that has none
        self._object: Expression | None = None

    @abstractmethod
    def expression(self, node: Node) -> Expression: ...

    @abstractmethod
    def statement(self, node: Node) -> Body: ...

    @abstractmethod
    def callee(self, function: Node, span: Span) -> Callee: ...

    @abstractmethod
    def lowered_routine(self, link_name: str) -> Routine | None: ...

    @abstractmethod
    def outer_variable(self, declaration: Node, use: Node) -> Expression:
        """The place for a variable that is declared outside the code being lowered."""

    @abstractmethod
    def outer_this(self, span: Span) -> Expression: ...

    def this(self, span: Span) -> Expression:
        return self._object or self.outer_this(span)

    @contextmanager
    def within(self, object: Expression) -> Iterator[None]:
        """Lowers the initializers that a class gives its members, in which `this` is the new object."""
        previous, self._object = self._object, address_of(object)
        try:
            yield
        finally:
            self._object = previous

    def span(self, node: Node) -> Span:
        """Findings point at the user's call, never into the standard library."""
        return self._place if node.is_library else self.program.span(node)

    def type(self, type: CppType, node: Node) -> Type:
        if (lowered := self.types.lower(type)) is None:
            raise unsupported(f"the type `{type.spelling}` in device code", self.span(node))
        return lowered

    def as_base(self, object: Expression, base: Record, span: Span) -> Expression:
        if object.type is base:
            return object
        offset = self.base_offset(base, object.type, span)
        return member(object, Field("", base, offset), span)

    def base_offset(self, base: Record, derived: Type, span: Span) -> int:
        assert isinstance(derived, Record), derived
        classes, declaration = self.program.classes, self.types.declaration_of(base)
        offset = classes.offset_of(declaration, self.types.declaration_of(derived))
        if offset is None and not classes.is_empty(declaration):
            what = f"reaching the base `{base.name}` of `{derived.name}` in device code"
            raise unsupported(what, span, "is it a virtual base? Inherit from it without `virtual`")
        return offset or 0

    def field(self, object: Expression, node: Node, span: Span) -> Expression:
        """A member of an object, of one of its bases, or of an anonymous union within."""
        owner = node.parent
        assert owner is not None
        if owner.is_anonymous_record and owner.parent and object.type is not self.types.record(owner):
            holder = next(field for field in owner.parent.type.fields if field.type.declaration == owner)
            object = self.field(object, holder, span)
        place = member(self.as_base(object, self.types.record(owner), span), self.types.field(node), span)
        return dereference(place, span, implicit=True) if node.type.is_reference else place

    def bind(self, value: Expression, type: CppType, lowered: Type) -> Expression:
        """The value that initializes something of this type: for a reference, an address."""
        if not type.is_reference:
            return coerce(value, lowered)
        assert isinstance(lowered, Pointer)
        if self.types.lower(type.pointee) is None:
            return coerce(address_of(value), lowered)
        return address_of(value if value.type == lowered.target else coerce(value, lowered.target))
