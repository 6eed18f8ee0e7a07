"""A function that holds directives: its statements and local declarations, none of them parsed."""

from collections import defaultdict
from dataclasses import replace

from ....model.ir.operands import Form
from ...cfamily.liveness import Liveness
from ...cfamily.operands import Passed
from ...cfamily.outline import Kind, Node, outline
from ..context import File
from ..reading.scopes import Scope, Symbol


class HostFunction:
    def __init__(self, file: File, symbol: Symbol) -> None:
        assert symbol.declaration.body is not None
        self.symbol = symbol
        self.body = outline(file.source, symbol.declaration.body)
        self.scopes: dict[int, Scope] = {}  # at each directive that stands where a statement may
        self.locals: dict[str, list[Symbol]] = defaultdict(list)
        self._liveness = Liveness(file.source, self.body)
        self._declare_within(self.body, self._parameter_scope(symbol))

    def declarators(self, name: str) -> list[int]:
        return [symbol.position for symbol in self.locals.get(name, ())]

    def is_read_after(self, region: int, scalar: Symbol) -> bool:
        return self._liveness.read_after(region, scalar.position, self.declarators(scalar.name))

    def is_unset_at(self, region: int, scalar: Symbol) -> bool:
        return self._liveness.is_unset_at(region, scalar.position)

    def with_freshness(self, operand: Passed, directive: int) -> Passed:
        variable = operand.variable
        symbol = (
            self.scopes[directive].lookup(variable.name, directive) if variable.form is Form.ARRAY else None
        )
        if not isinstance(symbol, Symbol) or symbol.is_static or variable.indirect:
            return operand
        is_fresh = self._liveness.is_fresh_at(directive, symbol.position)
        return replace(operand, variable=replace(variable, is_fresh=is_fresh))

    def _parameter_scope(self, function: Symbol) -> Scope:
        scope = function.scope.child()
        for parameter in scope.declare_parameters(function):
            self.locals[parameter.name].append(parameter)
        return scope

    def _declare_within(self, node: Node, scope: Scope) -> None:
        if node.kind is Kind.DIRECTIVE:
            self.scopes[node.first] = scope
        elif node.kind in (Kind.BLOCK, Kind.FOR):
            scope = scope.child()
        first = node.first + 2 if node.kind is Kind.FOR else node.first
        if node.kind in (Kind.SIMPLE, Kind.FOR) and scope.starts_declaration(first):
            for symbol in scope.declare(scope.scan(first)):
                self.locals[symbol.name].append(symbol)
                if symbol.is_function and symbol.is_definition:
                    scope = self._parameter_scope(symbol)
        for child in node.children:
            self._declare_within(child, scope)
