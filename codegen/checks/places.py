"""Rewrites expressions so that each load and store is checked first."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ...model.ir.expressions import (
    AddressOf,
    Assign,
    Binary,
    Call,
    Compound,
    Conditional,
    Convert,
    Dereference,
    Element,
    Expression,
    Intrinsic,
    Member,
    Name,
    Place,
    Text,
    Variable,
)
from ...model.ir.statements import Body
from ...model.ir.traversal import map_children
from ...model.ir.types import Integer, Logical, Pointer, Real, Record, size_of
from ...model.native.kernel_checks import Traits
from ...model.span import NOWHERE, Span
from ..analysis.accesses import direct_root
from ..analysis.locations import holds_addresses
from ..analysis.nodes import is_bit_field
from ..build import number
from .callees import is_shown_call, shown_by
from .masks import Masks
from .points import check, check_statement
from .routes import Route, Router, leads_to_temporary
from .subject import Subject, is_plain_copy
from .sweeps import Sweeper
from .unwritten import Follower, is_followed, is_handed_on, is_number, may_be_unwritten

_READING_INTRINSICS = {"printf", "free"}
_UPDATES = Traits.READS | Traits.WRITES
_MOVES = Traits.READS | Traits.COPIED | Traits.MOVED


class Places:
    def __init__(self, subject: Subject, sweeper: Sweeper, rewrite_body: Callable[[Body], Body]) -> None:
        self._subject = subject
        self._sweeper = sweeper
        self._rewrite_body = rewrite_body
        self.masks = Masks(subject)
        self.router = Router(subject, sweeper, self.masks, self.value)
        self.follower = Follower(
            subject.carriers,
            subject.accesses,
            sweeper.conditionally,
            self.value,
            self._passed_on,
            self._routine_call,
        )
        self.span = NOWHERE  # of the statement, for places that have none

    def value(self, node: Any) -> Any:
        match node:
            case Name() | Member() | Element() | Dereference():
                return self._load(node)
            case Assign(Name(Variable(name))) if (
                name and name in self._subject.lost_writes and not is_handed_on(node.target, node.value)
            ):
                self._sweeper.leaves_checks = True
                noting = check_statement(self.span, "lost_write", self._subject.lost_writes.index(name))
                return Compound((noting,), self._assignment(node))
            case Assign():
                return self._assignment(node)
            case AddressOf(operand) if isinstance(operand, Place):
                return self._address(operand)
            case Conditional(condition, if_true, if_false):
                condition = self.value(condition)
                with self._sweeper.conditionally():
                    return Conditional(condition, self.value(if_true), self.value(if_false), node.type)
            case Binary("&&" | "||", left, right):
                left = self.value(left)
                with self._sweeper.conditionally():
                    return replace(node, left=left, right=self.value(right))
            case Call() | Compound() if isinstance(node, Call) or is_shown_call(node):
                if is_number(node):
                    return self.follower.result_of(node, is_used=True)
                return self._routine_call(node, self.value)
            case Compound(body, result):
                return Compound(self._rewrite_body(body), self.value(result))
            case Intrinsic():
                return self._intrinsic(node)
        return map_children(node, self.value)

    def value_for(self, target: Expression, value: Expression, *, is_update: bool = False) -> Expression:
        """The scheduler hands a variable's value to its copy and back, whether or not it has one."""
        if is_handed_on(target, value) and not self.router.is_in_memory(value):
            return value
        if self.follower.carries(target):
            return self.follower.value_for(target, value, self.span, is_update=is_update)
        checked: Expression = self.value(value)
        return checked

    def result(self, value: Expression) -> Expression:
        """A function's, whose caller takes the flag."""
        is_passed_on = is_number(value) and is_followed(value) and not self._subject.is_huge
        checked: Expression = self.follower.follow(value) if is_passed_on else self.value(value)
        return checked

    def touch(self, place: Expression, span: Span) -> Expression | None:
        """Only the checks for an update of a place."""
        if not self.router.is_in_memory(place):
            return self._load(place) if direct_root(place) in self._subject.privates.masked else None
        route = Route(span)
        return route.then(self.router.checked_address(place, _UPDATES, route))

    def touch_bytes(self, first: Expression, size: Expression, span: Span) -> Expression:
        """The same for a stretch of memory that starts with a place."""
        route = Route(span)
        start = AddressOf(self.router.settle(first, route))
        return route.then(self._bytes(first, _UPDATES, route.base or start, start, size))

    def _bytes(
        self, named: Expression, traits: Traits, base: Expression, start: Expression, size: Expression
    ) -> Expression:
        """Checks a whole stretch of memory."""
        self._sweeper.leaves_checks = True
        path = self._subject.path(named).without_element()
        key = self._subject.table.key(self.span, path, traits, name=path.variable)
        return Convert(check("bytes", key, base, start, size), start.type)

    def _route(self, place: Expression) -> Route:
        return Route(place.span if isinstance(place, Place) and place.span.line else self.span)

    def _load(self, place: Expression, traits: Traits = Traits.READS) -> Expression:
        route = self._route(place)
        if self.router.is_in_memory(place):
            return route.place_at(self.router.checked_address(place, traits, route), place)
        if direct_root(place) is None:
            return self.router.unchecked(place)
        settled = self.router.private(place, route, reads=True)
        route.setup += self.follower.on_load(place, route.span, traits)
        return route.then(settled)

    def _passed_on(self, place: Expression, is_moved: bool) -> Expression:
        is_plain = (not is_bit_field(place) and not holds_addresses(place.type)) or isinstance(
            place.type, Record
        )
        passing = _MOVES if is_moved else Traits.READS | Traits.COPIED
        return self._load(place, passing if is_plain else Traits.READS)

    def _assignment(self, store: Assign) -> Expression:
        return self._store_in_memory(store) if self.router.is_in_memory(store.target) else self._store(store)

    def _store(self, store: Assign) -> Expression:
        target, route = store.target, self._route(store.target)
        value = self.value_for(target, store.value, is_update=bool(store.operator))
        if direct_root(target) is None:
            return replace(store, target=self.router.unchecked(target), value=value)
        settled = self.router.private(target, route, reads=bool(store.operator))
        result: Expression = replace(store, target=settled, value=value)
        if noting := self.masks.on_store(settled, route.span):
            result = route.declare(result)
            route.setup += noting
        return route.then(result)

    def _store_in_memory(self, store: Assign) -> Expression:
        """The target's check must come last, just ahead of the store."""
        target, route, is_copy = store.target, self._route(store.target), self._is_copy(store)
        value = (
            self.follower.follow(store.value, not store.operator)
            if is_copy
            else self.value_for(target, store.value)
        )
        # C++17 evaluates the right side first, but GCC keeps that promise only for built-in types.
        ahead = Route(route.span)
        if not isinstance(target.type, Integer | Logical | Real | Pointer) or is_bit_field(target):
            value = ahead.hold(value)
        traits = (_UPDATES | Traits.COPIED if is_copy else _UPDATES) if store.operator else Traits.WRITES
        address = self.router.checked_address(target, traits, route)
        if is_copy:
            address = route.hold(address)
            route.setup.append(check_statement(route.span, "copy", address, size_of(target.type)))
        return ahead.then(replace(store, target=route.place_at(address, target), value=value))

    def _is_copy(self, store: Assign) -> bool:
        """Whether it may pass on a value that nothing wrote."""
        target = store.target
        if is_bit_field(target) or not is_followed(store.value) or not is_followed(target):
            return False
        if self.router.atomic_place is not None:
            return False
        if is_plain_copy(store) or self._subject.is_huge:
            return is_plain_copy(store)
        is_loaded = may_be_unwritten(store.value, self._subject.carriers)
        return is_number(target) and (is_loaded or bool(store.operator))

    def _address(self, place: Expression) -> Expression:
        is_checked = self.router.is_in_memory(place) and not leads_to_temporary(place)
        if direct_root(place) is None and not is_checked:
            return AddressOf(self.router.unchecked(place))
        route = self._route(place)
        settled = self.router.settle(place, route)
        route.setup += self.masks.on_escape(settled, route.span)
        return route.then(AddressOf(settled))

    def _note_escapes(self, call: Call | Intrinsic) -> None:
        for argument in call.arguments:
            if holds_addresses(argument.type):
                self._sweeper.note_escape(self._subject.path(argument))

    def _routine_call(self, node: Expression, argument: Callable[[Expression], Expression]) -> Expression:
        call = node.value if isinstance(node, Compound) else node
        assert isinstance(call, Call)
        if isinstance(node, Compound):
            span, _ = self.span, self._rewrite_body(shown_by(node))
            self.span = span
        else:
            self._note_escapes(call)
        return replace(call, arguments=tuple(map(argument, call.arguments)))

    def _intrinsic(self, call: Intrinsic) -> Expression:
        self._note_escapes(call)
        arguments = self.value(call.arguments)
        if call.name in _READING_INTRINSICS:
            return replace(call, arguments=arguments)
        if call.name not in ("memcpy", "memset"):
            return replace(call, arguments=tuple(map(_excused, arguments)))
        route = Route(self.span)
        target, source, size = arguments[0], arguments[1], route.hold(arguments[2])
        # A temporary would end with the statement that held its address.
        is_copy = call.name == "memcpy" and not leads_to_temporary(call)
        if is_copy:
            target = route.hold(target)
            source = route.hold(self._bytes(call.arguments[1], _MOVES, number(0), source, size))
        elif call.name == "memcpy":
            source = self._bytes(call.arguments[1], Traits.READS, number(0), source, size)
        target = self._bytes(call.arguments[0], Traits.WRITES, number(0), target, size)
        if is_copy:
            target = route.hold(target)
            route.setup.append(check_statement(self.span, "copy", target, size))
        return route.then(replace(call, arguments=(target, source, size)))


def _excused(argument: Expression) -> Expression:
    """What an intrinsic writes cannot be seen, so it must not be missed later."""
    if not isinstance(argument.type, Pointer) or isinstance(argument, Text):
        return argument
    return Convert(check("excuse", argument), argument.type)
