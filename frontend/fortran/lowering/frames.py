"""What all device code has in common in finding its variables."""

from abc import abstractmethod

from ....model.ir.expressions import Name, Variable
from ....model.ir.types import Descriptor
from ..names.linkage import is_static
from ..names.scopes import Symbol
from ..reading.syntax import Syntax
from .changes import is_never_changed
from .constants import constant_of
from .context import Context
from .data_types import element_type, storage_type
from .expressions import lower_expression
from .storage import declare_local
from .values import ANY_LENGTH, LETTER, Value, letters_in


class Frame(Context):
    def value(self, syntax: Syntax) -> Value:
        return lower_expression(self, syntax)

    def bind(self, symbol: Symbol) -> Value:
        if symbol.is_procedure or symbol.has("intrinsic"):
            raise self.unsupported(f"the procedure `{symbol.name}` as a value in device code")
        if symbol.has("parameter"):
            return self.bind_constant(symbol)
        if symbol.scope not in self.prologues:
            return self.bind_outer(symbol)
        if is_static(symbol):
            return constant_of(self.file, symbol) if is_never_changed(symbol) else self.bind_outer(symbol)
        span, self.span = self.span, symbol.span
        try:
            with self.within(symbol.scope), self.collect(self.prologues[symbol.scope]):
                return self.bind_own(symbol)
        finally:
            self.span = span

    def bind_constant(self, symbol: Symbol) -> Value:
        return constant_of(self.file, symbol)

    def bind_own(self, symbol: Symbol) -> Value:
        """A variable of a scope within the device code. What is emitted goes to the start of that scope."""
        return declare_local(self, symbol)

    @abstractmethod
    def bind_outer(self, symbol: Symbol) -> Value:
        """A variable that lives outside the device code."""


class Probe(Frame):
    """For learning an expression's type, or its value if it is constant."""

    def bind_outer(self, symbol: Symbol) -> Value:
        if element_type(self.file, symbol) == ANY_LENGTH and not symbol.shape:
            return letters_in(Name(Variable(symbol.name, Descriptor(LETTER, 1), symbol.span)))
        return Name(Variable(symbol.name, storage_type(self.file, symbol), symbol.span))
