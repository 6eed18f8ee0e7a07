"""A call of an intrinsic procedure, with its arguments under their standard names."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from .....model.frozen import frozen
from .....model.ir.expressions import Dereference, Expression
from .....model.ir.traversal import calls_in
from .....model.ir.types import Real, Type, size_of
from .....model.reports.findings import FindingError
from ...names.scopes import Symbol
from ...reading.syntax import Argument, Part, Reference, Syntax, Triplet
from ..arithmetic import TRUE, ZERO, both, choose, compare, convert, deny, is_null, long
from ..context import Context, has_effects
from ..data_types import element_type, intrinsic_type
from ..designators import Designated, designate
from ..elemental import element_of, elementwise
from ..objects.constructors import converted
from ..objects.type_tags import dynamic_size, require_declared_type
from ..values import ANY_LENGTH, ArrayValue, Characters, Position, Scalar, Value, data_address

_REARRANGING = ("transpose", "reshape", "cshift", "eoshift", "pack", "unpack")


def presence_of(context: Context, found: Designated) -> Expression:
    """Of an optional dummy."""
    if isinstance(found.place, Dereference):
        return deny(is_null(found.place.pointer))
    flag = context.ask_for_presence(found.symbol) if found.symbol and found.symbol.is_indirect else None
    return compare("!=", flag, ZERO) if flag else deny(is_null(data_address(found.value)))


@frozen
class IntrinsicCall:
    context: Context
    name: str
    arguments: dict[str, Syntax]

    def optional(self, name: str, default: Value) -> Value:
        """The default also stands in for a variable that turns out to be absent."""
        if name not in self.arguments:
            return default
        value, is_present = self.value(name), self.presence(name)
        if is_present == TRUE:
            return value

        def pick(position: Position) -> Expression:
            given, otherwise = element_of(value, position), element_of(default, position)
            if isinstance(given, Characters):
                raise self.unsupported()
            return choose(is_present, given, converted(self.context, otherwise, given.type))

        if not isinstance(value, ArrayValue):
            return (
                pick(())
                if not isinstance(default, ArrayValue)
                else replace(default, at=pick, strides=None, whole=None)
            )
        return ArrayValue(
            value.type, default.extents if isinstance(default, ArrayValue) else value.extents, pick
        )

    def presence(self, name: str) -> Expression:
        """An optional dummy may be absent, and so may an unallocated or disassociated variable."""
        match self._required(name):
            case Reference((Part(written, ()),)) if symbol := self.context.scope.find(written, Symbol):
                if symbol.has("optional") or symbol.is_indirect:
                    found = self.variable(name)
                    exists = deny(is_null(data_address(found.value)))
                    is_doubly = symbol.has("optional") and symbol.is_indirect
                    return both(presence_of(self.context, found), exists) if is_doubly else exists
        return TRUE

    def value(self, name: str) -> Value:
        return self.context.value(self._required(name))

    def sized_value(self, name: str) -> Value:
        """For an intrinsic that depends on the size of the dynamic type."""
        syntax = self._required(name)
        if isinstance(syntax, Reference) and self._is_polymorphic(syntax):
            require_declared_type(self.context, self.variable(name), f"`{self.name}` of")
        return self.value(name)

    def element_size(self, name: str) -> Expression:
        """In bytes, by the dynamic type."""
        syntax = self._required(name)
        if isinstance(syntax, Reference) and self._is_polymorphic(syntax):
            return dynamic_size(self.context, self.variable(name), f"`{self.name}` of")
        value = self.value(name)
        return value.length if isinstance(value, Characters) else long(size_of(value.type))

    def scalar(self, name: str) -> Expression:
        return self.context.scalar(self._required(name))

    def known(self, name: str) -> int | None:
        return self.context.known(self.arguments[name]) if name in self.arguments else None

    def array(self, name: str) -> ArrayValue:
        value = self.sized_value(name) if self.name in _REARRANGING else self.value(name)
        if not isinstance(value, ArrayValue):
            raise self.unsupported()
        return value

    def variable(self, name: str) -> Designated:
        syntax = self._required(name)
        if not isinstance(syntax, Reference):
            raise self.unsupported()
        return designate(self.context, syntax.parts)

    def type_of(self, name: str) -> Type:
        """Without evaluating the argument."""
        match self._required(name):
            # A constant may ask about itself: `big = huge(big)`.
            case Reference((Part(written, ()),)) if symbol := self.context.scope.find(written, Symbol):
                if symbol.has("parameter") and element_type(self.context.file, symbol) != ANY_LENGTH:
                    return element_type(self.context.file, symbol)
        with self.context.collect():
            return self.value(name).type

    def result_type(self, keyword: str) -> Type:
        """The type of that keyword with the `kind` argument, or else the default kind."""
        return intrinsic_type(self.context, keyword, self.known("kind"))

    def integer(self, value: Expression) -> Expression:
        return convert(value, self.result_type("integer"))

    def logical(self, value: Expression) -> Expression:
        return convert(value, self.context.logical)

    def real(self, default: Type) -> Real:
        type = (
            default
            if isinstance(default, Real) and "kind" not in self.arguments
            else self.result_type("real")
        )
        assert isinstance(type, Real)
        return type

    def unsupported(self) -> FindingError:
        return self.context.unsupported(f"this use of `{self.name}` in device code")

    def _is_polymorphic(self, reference: Reference) -> bool:
        root = self.context.scope.find(reference.parts[0].name, Symbol)
        with self.context.collect(), suppress(FindingError):  # it may be a call
            return bool(root) and designate(self.context, reference.parts).is_polymorphic
        return False

    def _required(self, name: str) -> Syntax:
        if name not in self.arguments:
            raise self.unsupported()
        return self.arguments[name]


@frozen
class IntrinsicProcedure:
    dummies: str  # their names, parted by blanks
    lower: Callable[[IntrinsicCall], Value | None]

    def call(self, context: Context, name: str, arguments: Sequence[Argument]) -> Value | None:
        names = self.dummies.split()
        call = IntrinsicCall(context, name, {})
        for position, argument in enumerate(arguments):
            if isinstance(argument.value, Triplet):
                raise call.unsupported()
            call.arguments[
                argument.keyword or (names[position] if position < len(names) else f"a{position + 1}")
            ] = argument.value
        return self.lower(call)


def elemental(
    dummies: str, operation: Callable[..., Scalar], default: Expression = ZERO
) -> IntrinsicProcedure:
    """`operation` gets the call, then a scalar for each dummy but `kind`.

    A `?` marks an optional one. It is None if it is left out, and `default` if it is absent at run time.
    """

    def apply(call: IntrinsicCall, *scalars: Scalar | None) -> Scalar:
        """Some operations use an operand twice, but a function in it must be called once."""
        if any(each and not isinstance(each, Characters) and has_effects(each) for each in scalars):
            with call.context.collect() as preparation:
                result = operation(call, *scalars)
            calls = [id(node) for node in calls_in((*preparation, result))]
            if len(calls) != len(set(calls)):
                scalars = tuple(
                    each if not each or isinstance(each, Characters) else call.context.called_once(each)
                    for each in scalars
                )
        return operation(call, *scalars)

    def lower(call: IntrinsicCall) -> Value:
        operands = [
            call.value(name)
            if not name.endswith("?")
            else call.optional(name[:-1], default)
            if name[:-1] in call.arguments
            else None
            for name in dummies.split()
            if name != "kind"
        ]
        return elementwise(call.context, partial(apply, call), operands)

    return IntrinsicProcedure(dummies.replace("?", ""), lower)
