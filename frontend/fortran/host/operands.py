"""Describes a host variable to the runtime: what is known of it now, and the calls that pass the rest."""

from contextlib import suppress
from dataclasses import replace

from ....model.frozen import frozen
from ....model.ir.operands import Form, HostVariable
from ....model.ir.types import VOID, Character, Complex, Integer, Logical, Real, Record, size_of
from ....model.reports.findings import FindingError
from ..lowering.context import FileState
from ..lowering.data_types import constant_dimensions, form_of, kind_of, lineage
from ..lowering.designators import designate
from ..lowering.routines import link_name_of
from ..lowering.values import ANY_LENGTH, LETTER, ArrayValue
from ..names.linkage import is_declared, is_static
from ..names.scopes import DerivedType, Scope, Symbol
from ..reading.syntax import Reference
from .objects import HostObject

_KEYWORDS = {Integer: "integer", Real: "real", Complex: "complex", Logical: "logical"}
_LONGEST_NAME = 63


@frozen
class TypeName:
    """How host code can write a type, and the USE statement that it needs for that, if any."""

    text: str
    uses: tuple[str, ...] = ()


@frozen
class Operands:
    file: FileState
    scope: Scope

    def describe(self, found: HostObject) -> HostVariable:
        rank, element = (1, LETTER) if found.as_letters else (found.rank, found.element)
        form = self.form(found)
        described = HostVariable(
            found.text,
            Form.ARRAY if rank and form is Form.OBJECT else form,
            rank,
            None if element in (ANY_LENGTH, VOID) else element,
            is_optional=found.root.has("optional"),
            is_constant=found.root.has("parameter"),
            is_dummy=found.root.has("dummy"),
        )
        if found.parent or not (symbol := found.symbol):
            return described
        is_own_array = form is Form.ARRAY and not symbol.has("dummy", "parameter") and not symbol.address
        return replace(
            described,
            link_name=self._link_name(symbol),
            is_automatic=is_own_array and not constant_dimensions(self.file, symbol),
            declared=is_declared(symbol, self.scope),
        )

    def form(self, found: HostObject) -> Form:
        return form_of(self.file, found.symbol) if found.symbol else Form.OBJECT

    def _link_name(self, symbol: Symbol) -> str:
        with suppress(FindingError):
            if is_static(symbol):
                return link_name_of(self.file, symbol)
        return ""

    def push(self, found: HostObject, with_holder: bool = True) -> list[str]:
        """The statements that pass the variable."""
        size = size_of(found.element) if found.element and found.element != ANY_LENGTH else 1
        if found.parent and found.parent.rank and found.offset is not None:
            selection = f"call acc_emulate_select_component({found.offset}_8, {size}_8)"
            return [selection, f"call acc_emulate_push_{self.twin(found.parent)}({found.parent.text})"]
        nothing = [f"call acc_emulate_push_nothing({found.rank or int(found.as_letters)}_8, {size}_8)"]
        lines = self._push_existing(found)
        if self._may_be_packed(found):
            empty = lines if found.has("pointer") or found.has("allocatable") else nothing
            lines = guarded(f"acc_emulate_size({found.text}) > 0", self._push_in_place(found, size), empty)
        if allocation := allocation_test(found):
            holding = self._hold(found) if with_holder else []
            lines = [*holding, *guarded(allocation, lines, nothing)]
        return if_reachable(found, lines, nothing)

    def _push_existing(self, found: HostObject) -> list[str]:
        is_literal = found.as_letters and found.root.has("parameter")  # whose length gfortran would give as 1
        arguments = [f"[{found.text}]" if is_literal else found.text]
        if self.form(found) is Form.ASSUMED_SIZE:
            arguments.append(".true._1")
        push = f"call acc_emulate_push_{self.twin(found)}({', '.join(arguments)})"
        return ["call acc_emulate_spell_out()", push] if found.as_letters else [*_lower_bounds(found), push]

    def _selects_members(self, symbol: Symbol) -> bool:
        selector, host = symbol.selector, symbol.scope.host
        if not isinstance(selector, Reference) or not host or not (root := host.find(selector.root, Symbol)):
            return False
        if (
            len(selector.parts[-1].lists) > 1
            or self._selects_members(root)
            or _may_be_aimed_at_members(host, root.name)
        ):
            return True
        if len(selector.parts) == 1:
            return False
        try:
            return isinstance(designate(self.file.probe(host), selector.parts[:-1]).value, ArrayValue)
        except FindingError:
            return False

    def _push_in_place(self, found: HostObject, size: int) -> list[str]:
        dimensions = range(1, found.rank + 1)
        lowers = [f"acc_emulate_lbound({found.text}, {each}, 8)" for each in dimensions]
        extents = [f"acc_emulate_size({found.text}, {each}, kind=8)" for each in dimensions]
        neighbours = (
            [*lowers[:at], f"{lowers[at]} + 1 - acc_emulate_max(2 - {extent}, 0_8)", *lowers[at + 1 :]]
            for at, extent in enumerate(extents)
        )
        address = f"acc_emulate_{self.twin(found)}_address"
        addresses = ", ".join(f"{address}({found.text}({', '.join(each)}))" for each in (lowers, *neighbours))
        arguments = f"{found.rank}_8, {size}_8, [{', '.join(extents)}], [{addresses}]"
        return [*_lower_bounds(found), f"call acc_emulate_push_in_place({arguments})"]

    def twin(self, found: HostObject) -> str:
        """Which of two stubs takes it: `object` is for what a `type(*)` dummy would refuse."""
        symbol = found.symbol
        if isinstance(found.element, Record):
            ancestry = lineage(self.file.derived_types[found.element])
            may_be_polymorphic = bool(symbol and (symbol.is_polymorphic or symbol.selector))
            # Of a scalar `c_ptr`, gfortran would give a `type(*)` dummy the value in place of the address.
            is_address = found.element.name in ("c_ptr", "c_funptr") and not found.rank
            is_object = (
                may_be_polymorphic or is_address or any(derived.has_procedures for derived in ancestry)
            )
        else:
            keyword, name = (
                (symbol.type.keyword, symbol.type.name) if symbol and symbol.type else ("class", "")
            )
            is_object = not found.element and (keyword == "class" or (keyword == "type" and name != "*"))
        return "object" if is_object else "variable"

    def _hold(self, found: HostObject) -> list[str]:
        """Tells where the pointer or descriptor itself lies, wherever that may be device data too."""
        if found.parent:
            procedure = f"acc_emulate_hold_in_{self.twin(found.parent)}"
            return (
                [] if found.offset is None else [f"call {procedure}({found.parent.text}, {found.offset}_8)"]
            )
        if found.has("dummy") or (found.symbol and is_declared(found.symbol, self.scope)):
            return self._call_with_holder(found)
        return []

    def _call_with_holder(self, found: HostObject) -> list[str]:
        """Only a dummy of the variable's own type, rank and attribute receives the descriptor itself."""
        if not (type := self.type_name(found)):
            return []
        attribute = "pointer" if found.has("pointer") else "allocatable"
        dummy = f"{type.text}, {attribute}, intent(in) :: acc_emulate_x{deferred_shape(found.rank)}"
        body = ["pure subroutine acc_emulate_hold(acc_emulate_x)", *type.uses, "import", dummy]
        return with_interface(body, f"call acc_emulate_hold({found.text})")

    def _may_be_packed(self, found: HostObject) -> bool:
        """After `p => cells%mass`, in ASSOCIATE too, gfortran passes a packed copy of `p`."""
        root = found.root.symbol
        if not found.rank or not root or not found.element or (found.symbol and found.symbol.is_polymorphic):
            return False
        is_pointer = found.has("pointer") or found.parent is not None
        return self._selects_members(root) or (is_pointer and _may_be_aimed_at_members(self.scope, root.name))

    def type_name(self, found: HostObject) -> TypeName | None:
        element = found.element
        if isinstance(element, Record):
            keyword = "class" if found.symbol and found.symbol.is_polymorphic else "type"
            return self._derived_type_name(keyword, self.file.derived_types[element])
        if isinstance(element, Character):
            return TypeName(f"character({element.length})") if element != ANY_LENGTH else None
        if element and type(element) in _KEYWORDS:
            return TypeName(f"{_KEYWORDS[type(element)]}({kind_of(element)})")
        return None

    def _derived_type_name(self, keyword: str, derived: DerivedType) -> TypeName | None:
        if self.scope.find(derived.name, DerivedType) is derived:
            return TypeName(f"{keyword}({derived.name})")
        if not derived.scope.is_module or not derived.scope.exports(derived.name):
            return None
        alias = f"acc_emulate_{derived.name}"[:_LONGEST_NAME]
        use = f"use {derived.scope.header.name}, only: {alias} => {derived.name}"
        return TypeName(f"{keyword}({alias})", (use,))


def _may_be_aimed_at_members(scope: Scope, name: str) -> bool:
    *_, outermost = scope.hosts()
    return name in outermost.aimed_at_components


def _lower_bounds(found: HostObject) -> list[str]:
    """One by one, since an array of them is slow to compile. gfortran may ignore LBOUND's kind."""
    has_assumed_rank = found.symbol and found.symbol.shape and found.symbol.shape[0].mark == ".."
    return [
        f"call acc_emulate_lower_bound(0_8 + acc_emulate_lbound({found.text}, {at + 1}, 8))"
        for at in range(0 if has_assumed_rank else found.rank)
    ]


def with_interface(subroutine: list[str], call: str) -> list[str]:
    """A call of a stub that is declared afresh for the types at hand."""
    return ["block", "interface", *subroutine, "end subroutine", "end interface", call, "end block"]


def allocation_test(found: HostObject) -> str:
    """Empty unless it is a pointer or an allocatable."""
    text = found.whole_text or found.text
    if found.has("pointer"):
        return f"acc_emulate_associated({text})"
    return f"acc_emulate_allocated({text})" if found.has("allocatable") else ""


def if_reachable(found: HostObject, then: list[str], otherwise: list[str]) -> list[str]:
    """Guards against an absent optional, and against a parent that is not allocated."""
    if found.parent:
        return if_reachable(found.parent, guarded(allocation_test(found.parent), then, otherwise), otherwise)
    is_optional = found.has("optional")
    presence = f"acc_emulate_present({found.whole_text or found.text})" if is_optional else ""
    return guarded(presence, then, otherwise)


def push_type(found: HostObject) -> list[str]:
    """The statements that pass the tag of a polymorphic variable's dynamic type."""
    nothing = ["call acc_emulate_push_variable(0_4)"]
    push = [f"call acc_emulate_push_type({found.text})"]
    return if_reachable(found, guarded(allocation_test(found), push, nothing), nothing)


def push_presence(name: str) -> list[str]:
    present, absent = ([f"call acc_emulate_push_variable({flag}_4)"] for flag in (1, 0))
    return guarded(f"acc_emulate_present({name})", present, absent)


def deferred_shape(rank: int) -> str:
    return f"({','.join(':' * rank)})" if rank else ""


def guarded(condition: str, then: list[str], otherwise: list[str]) -> list[str]:
    """An IF construct; with no condition, only its first branch."""
    if not condition:
        return then
    return [f"if ({condition}) then", *then, *(["else", *otherwise] if otherwise else []), "end if"]
