"""Whether host code can read a value that a region leaves in a local, under its own name or another."""

from collections.abc import Iterator

from ...cfamily.liveness import Liveness
from ...cfamily.outline import outline
from ..reading.libclang import Node
from ..reading.program import Program

_PLAIN_USES = ("BinaryOperator", "CompoundAssignOperator", "UnaryOperator", "CStyleCastExpr")


class LocalLiveness:
    def __init__(self, program: Program, body: Node) -> None:
        self._program = program
        self._by_name = Liveness(program.source, outline(program.source, program.tokens_of(body).start))
        self._aliased = set(self._aliased_in(body, body, 0))

    def read_after(self, region: int, variable: Node) -> bool:
        return variable in self._aliased or self._by_name.read_after(region, self._program.token_of(variable))

    def is_unset_at(self, region: int, variable: Node) -> bool:
        return self._by_name.is_unset_at(region, self._program.token_of(variable))

    def is_fresh_at(self, directive: int, array: Node) -> bool:
        return self._by_name.is_fresh_at(directive, self._program.token_of(array))

    def _aliased_in(self, node: Node, parent: Node, lambda_start: int) -> Iterator[Node]:
        """The variables that host code binds a reference to, or that a lambda captures."""
        if (marker := self._program.marker(node)) and marker.directive.is_compute:
            return
        if node.kind == "DeclRefExpr" and (variable := node.referenced):
            is_read = parent.kind == "UnexposedExpr" and not parent.type.is_const
            if not (is_read or parent.kind in _PLAIN_USES) or variable.offset < lambda_start:
                yield variable
        start = node.start if node.kind == "LambdaExpr" else lambda_start
        for child in node.children:
            yield from self._aliased_in(child, parent if node.kind == "ParenExpr" else node, start)
