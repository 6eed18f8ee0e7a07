"""Lowers a procedure for the device."""

from collections.abc import Sequence
from itertools import chain

from ....model.directives.parsed import Directive
from ....model.directives.words import Word
from ....model.frozen import frozen
from ....model.ir.expressions import Dereference, Describe, Expression, Name, Place, Variable
from ....model.ir.operands import Form
from ....model.ir.statements import If, Return
from ....model.ir.types import INT, LONG, VOID, Descriptor, Pointer, Type
from ....model.ir.unit import Routine
from ....model.reports.findings import FindingError
from ..names.linkage import is_declared, is_static, procedure_link_name, variable_link_name
from ..names.scopes import Scope, Symbol
from ..reading.constructs import Node
from ..reading.parser import parse_clause_value
from ..reading.statements import entry_name
from .arguments import dummies_of, has_hidden_length, parameter_type, result_of
from .arithmetic import address_of, deny, is_null
from .calls import returns_in_place
from .context import FileState
from .data_types import element_type, form_of, storage_type, symbol_rank
from .designators import Designated
from .equivalence import common_link_name, storage_group
from .frames import Frame
from .objects.allocation import deallocate_if_allocated
from .objects.constructors import default_value
from .objects.resets import reset, set_all
from .shapes import declared_length, declared_shape, evenly_strided
from .statements import BodyLowerer
from .storage import (
    declare,
    declare_local,
    end_locals,
    needs_ending,
    note_aliasing,
    offset_address,
    place_at,
    pointee,
)
from .surroundings import is_retargeted_by_internals, is_used_outside_its_loops
from .values import ANY_LENGTH, LETTER, ArrayValue, Characters, Value, letters_in, target_address, value_in

_EXIT = "finish"


@frozen
class LoweredRoutine:
    routine: Routine
    host_variables: tuple[Symbol, ...] = ()


def link_name_of(file: FileState, symbol: Symbol) -> str:
    """For static data."""
    return variable_link_name(symbol) if symbol.common is None else common_link_name(file, symbol)


def lower_routine(
    file: FileState, scope: Scope, nodes: Sequence[Node], directive: Directive | None
) -> LoweredRoutine:
    frame = _RoutineFrame(file, scope)
    result: Type = VOID
    dimension = 1
    try:
        dimension = _gang_dimension(frame, directive)
        result = frame.lower(nodes)
    except FindingError as error:
        frame.findings.append(error.finding)
    parameters = (*frame.parameters.values(), *frame.hidden.values(), *chain(*frame.host_parameters.values()))
    routine = Routine(
        scope.header.name,
        procedure_link_name(scope),
        parameters,
        result,
        tuple(frame.statements),
        scope.span,
        directive,
        gang_dimension=dimension,
        findings=tuple(frame.findings),
    )
    return LoweredRoutine(routine, tuple(frame.host_parameters))


def _gang_dimension(frame: Frame, directive: Directive | None) -> int:
    gang = directive.find(Word.GANG) if directive else None
    return frame.known(parse_clause_value(gang.values[0])) if gang and gang.values else 1


class _RoutineFrame(Frame):
    def __init__(self, file: FileState, scope: Scope) -> None:
        super().__init__(file, scope)
        self.procedure = scope
        self.result = result_of(scope)
        self.prologues[scope] = []
        self.parameters: dict[Symbol, Variable] = {}
        self.hidden: dict[Symbol, Variable] = {}
        self.host_parameters: dict[Symbol, list[Variable]] = {}

    def lower(self, nodes: Sequence[Node]) -> Type:
        """Gives the type that it returns."""
        self._make_parameters()
        for dummy in dummies_of(self.procedure):
            if dummy.has("intent(out)"):
                self.place(dummy)
        has_cleanup = any(needs_ending(self, symbol) for symbol in self.procedure.declared.symbols.values())
        lowerer: BodyLowerer = BodyLowerer(
            self, nodes, lambda: self.emit(lowerer.jumps.to(_EXIT) if has_cleanup else self._return())
        )
        end = self.procedure.unit.end
        if end:
            lowerer.jumps.labels.add(end.label)
        with self.collect() as body, self.own_scratch():
            lowerer.emit(nodes)
            lowerer.jumps.place_number(end.label if end else 0)
            lowerer.jumps.place_if_used(_EXIT)
            end_locals(self, self.procedure)
        last = self._return()
        body = body[:-1] if body and isinstance(body[-1], Return) else body
        self.emit(*self.prologues[self.procedure], *lowerer.jumps.without_unused_labels(tuple(body)))
        if last.value:
            self.emit(last)
        return last.value.type if last.value else VOID

    def _make_parameters(self) -> None:
        if any(map(entry_name, self.procedure.statements)):
            raise self.unsupported(f"ENTRY in the device routine `{self.procedure.header.name}`")
        if self.result and element_type(self.file, self.result) == ANY_LENGTH:
            raise self.unsupported("a device function whose result has no constant length")
        in_place = [self.result] if self.result and returns_in_place(self.file, self.result) else []
        for symbol in (*in_place, *dummies_of(self.procedure)):
            if symbol.is_procedure or symbol.name == "*" or symbol.name in self.procedure.declared.procedures:
                raise self.unsupported(f"the dummy procedure or label `{symbol.name}` of a device routine")
            self.parameters[symbol] = Variable(symbol.name, parameter_type(self.file, symbol), symbol.span)
            note_aliasing(self, symbol, self.parameters[symbol])
            if symbol.has("dummy") and has_hidden_length(self.file, symbol):
                self.hidden[symbol] = Variable(f"{symbol.name}_length", LONG, symbol.span, artificial=True)
            elif symbol.has("dummy") and symbol.is_polymorphic:
                self.hidden[symbol] = self._tag_parameter(symbol)

    def _tag_parameter(self, symbol: Symbol) -> Variable:
        type = Pointer(INT) if symbol.is_indirect else INT
        tag = Name(Variable(f"{symbol.name}_type", type, symbol.span, artificial=True))
        self.tags[symbol] = Dereference(tag, implicit=True) if symbol.is_indirect else tag
        return tag.variable

    def _return(self) -> Return:
        if not self.result or self.result in self.parameters:
            return Return(None, self.span)
        place = self.place(self.result)
        assert not isinstance(place, ArrayValue | Characters)
        return Return(place, self.span)

    def may_allocate(self, symbol: Symbol) -> bool:
        if self.is_local(symbol) or symbol.selector:
            return True
        if symbol.scope in self.prologues:
            return not is_static(symbol)
        is_hosts = not symbol.scope.is_module and symbol.common is None
        return is_hosts and (not symbol.is_indirect or is_retargeted_by_internals(symbol))

    def owns_index(self, symbol: Symbol) -> bool:
        is_own = symbol.scope in self.prologues and not is_static(symbol)
        is_hosts = symbol.scope not in self.prologues and not symbol.scope.is_module and symbol.common is None
        return is_own or (is_hosts and is_used_outside_its_loops(symbol)) or is_declared(symbol, self.scope)

    def bind_own(self, symbol: Symbol) -> Value:
        if symbol.address:
            return pointee(self, symbol, symbol.address)
        if symbol not in self.parameters:
            return self._in_common(symbol) or declare_local(self, symbol)
        place = self._dummy(symbol, Name(self.parameters[symbol]))
        if symbol.has("intent(out)", "result") and not symbol.has("pointer") and isinstance(place, Place):
            self._start_afresh(symbol, place)
        return place

    def _start_afresh(self, symbol: Symbol, place: Expression) -> None:
        found = Designated(value_in(place), symbol, place, symbol)
        with self.collect() as body:
            if symbol.has("allocatable"):
                deallocate_if_allocated(self, found)
            elif not symbol.has("result"):
                reset(self, found)
            elif default := default_value(self.file, found.value.type):
                set_all(self, found.value, default)
        if body and symbol.has("optional"):
            is_present = deny(is_null(target_address(Name(self.parameters[symbol]))))
            body = [If(is_present, tuple(body), (), self.span)]
        self.emit(*body)

    def _dummy(self, symbol: Symbol, parameter: Name) -> Value:
        if element_type(self.file, symbol) == ANY_LENGTH:
            length = declared_length(self, symbol) or Name(self.hidden[symbol])
            return Characters(parameter, length)
        type = storage_type(self.file, symbol)
        if isinstance(type, Descriptor) and not symbol.is_indirect:
            return self._viewed(symbol, parameter, type)
        if not isinstance(parameter.type, Pointer):
            return parameter
        if not symbol.has("value"):
            return Dereference(parameter, implicit=True)
        copy = declare(self, symbol, type)
        with self.only_if(deny(is_null(parameter))):
            self.store(copy, Dereference(parameter, implicit=True))
            self.store(parameter, address_of(copy))
        return Dereference(parameter, implicit=True)

    def _viewed(self, symbol: Symbol, source: Expression, type: Descriptor) -> Name:
        """The array as it is declared here, from a descriptor or the address of its first element."""
        lowers, extents = declared_shape(self, symbol)
        passed = value_in(source)
        if isinstance(passed, ArrayValue):
            assert passed.strides
            is_assumed = form_of(self.file, symbol) is Form.ASSUMED_SHAPE
            strides = passed.strides if is_assumed else evenly_strided(passed.strides[0], extents)
            view = Describe(passed.address, lowers, passed.extents if is_assumed else extents, strides, type)
            return declare(self, symbol, type, view)
        return declare(self, symbol, type, Describe(source, lowers, extents, None, type))

    def _in_common(self, symbol: Symbol) -> Value | None:
        if not symbol.has("equivalence"):
            return None
        group = storage_group(self.file, symbol)
        carrier = next((other for other in group if is_static(other)), None)
        if not carrier:
            return None
        place = self.place(carrier)
        assert not isinstance(place, ArrayValue | Characters)
        return place_at(self, symbol, offset_address(place, group[symbol].start - group[carrier].start))

    def bind_outer(self, symbol: Symbol) -> Value:
        if not symbol.scope.is_module and symbol.common is None and symbol.scope not in self.prologues:
            return self._from_host(symbol)
        if element_type(self.file, symbol) == ANY_LENGTH:
            raise self.unsupported(f"the string `{symbol.name}`, of deferred length, in a device routine")
        type = storage_type(self.file, symbol)
        is_public = symbol.common is None and symbol.scope.is_module and symbol.scope.exports(symbol.name)
        variable = Variable(
            symbol.name, type, symbol.span, link_name_of(self.file, symbol), is_exported=is_public
        )
        note_aliasing(self, symbol, variable)
        return Name(variable)

    def _from_host(self, symbol: Symbol) -> Value:
        """What an internal procedure uses of its host's becomes an extra argument."""
        rank, element = symbol_rank(self.file, symbol), element_type(self.file, symbol)
        type: Type = Descriptor(element, rank) if rank else Pointer(element)
        if element == ANY_LENGTH:
            type = Descriptor(LETTER, 1)
        elif is_retargeted_by_internals(symbol):
            type = Pointer(storage_type(self.file, symbol))
        variable = Variable(symbol.name, type, symbol.span)
        self.host_parameters[symbol] = [
            variable,
            *([self._tag_parameter(symbol)] if symbol.is_polymorphic else []),
        ]
        note_aliasing(self, symbol, variable)
        if element == ANY_LENGTH:
            storage_type(self.file, symbol)  # which refuses an array of such strings
            return letters_in(Name(variable))
        return Dereference(Name(variable), implicit=True) if isinstance(type, Pointer) else Name(variable)
