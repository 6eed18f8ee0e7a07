"""Which functions and lambdas the `routine` directives apply to."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ....model.directives.parsed import Directive
from ....model.directives.words import Construct, Word
from ....model.frozen import frozen
from ....model.reports.findings import invalid_directive
from ..reading.libclang import FUNCTIONS, Node
from ..reading.program import Program, is_template

Key = tuple[str, int]


@frozen
class _Candidate:
    token: int
    name: str  # a lambda goes by that of the variable that holds it
    function: Node


def _key_of(function: Node) -> Key:
    """The same for all declarations of a function, and for a template and its instantiations."""
    if function.parent and function.parent.is_closure:
        return function.parent.file, function.parent.offset
    while template := function.template:
        function = template
    return function.canonical.file, function.canonical.offset


class RoutineDirectives:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._written = {
            token: directive
            for token, directive in program.source.directives.items()
            if directive.construct is Construct.ROUTINE
        }
        candidates = (
            self._search(program.declarations, "") if self._written or program.source.routine_ranges else ()
        )
        self._candidates = sorted(candidates, key=lambda each: each.token)
        self._by_name: dict[str, list[Node]] = defaultdict(list)
        for candidate in self._candidates:
            self._by_name[candidate.name].append(candidate.function)
        self._directives = {
            _key_of(function): directive
            for tokens, directive in program.source.routine_ranges
            for function in self._within(tokens) or (self._targets(0, directive) if not tokens else ())
        } | {
            _key_of(function): directive
            for token, directive in self._written.items()
            for function in self._targets(token, directive)
        }

    @property
    def functions(self) -> list[Node]:
        """Those with a directive that can run, as a template cannot."""
        functions = (each.function for each in self._candidates)
        return [
            each for each in functions if each.kind in FUNCTIONS and not is_template(each) and self.of(each)
        ]

    def of(self, function: Node) -> Directive | None:
        return self._directives.get(_key_of(function)) if self._directives else None

    def bound(self, function: Node) -> Node | str | None:
        """What device code calls in place of a function: another function, or just a symbol."""
        directive = self.of(function)
        if not directive or not (clause := directive.find(Word.BIND)):
            return None
        name = clause.names[0].strip('"')
        wanted = [parameter.type.spelling for parameter in function.arguments]
        for candidate in self._named(name):
            if candidate.kind in FUNCTIONS and [each.type.spelling for each in candidate.arguments] == wanted:
                return candidate
        return name

    def _targets(self, token: int, directive: Directive) -> list[Node]:
        if clause := directive.find(Word.ROUTINE):
            return [function for name in clause.names for function in self._named(name)]
        source = self._program.source
        position = bisect_right(self._candidates, token, key=lambda each: each.token)
        for following in self._candidates[position : position + 1]:
            if ";" not in source.tokens.texts[token : following.token]:
                return [following.function]
        message = "`routine` without a name must be followed by a function"
        source.findings.append(invalid_directive(message, directive.span).finding)
        return []

    def _within(self, tokens: range) -> list[Node]:
        return [each.function for each in self._candidates if each.token in tokens]

    def _named(self, name: str) -> list[Node]:
        return self._by_name[name.rpartition("::")[2].strip()]

    def _search(self, nodes: Sequence[Node], variable: str) -> Iterator[_Candidate]:
        program = self._program
        for node in nodes:
            if node.kind in FUNCTIONS or node.kind == "FunctionTemplate":
                yield _Candidate(program.token_of(node), node.name, node)
                extent = program.tokens_of(node)
                if self._written.keys().isdisjoint(
                    program.source.tokens.pragmas_in(extent.start, extent.stop)
                ):
                    continue
            elif node.kind == "LambdaExpr":
                operators = (each for each in node.type.declaration.children if each.name == "operator()")
                yield from (_Candidate(program.token_of(node), variable, each) for each in operators)
            yield from self._search(node.children, node.name if node.kind == "VarDecl" else variable)
