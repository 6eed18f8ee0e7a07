"""The host text: the preprocessed file, with calls of the runtime spliced in for its directives."""

from collections.abc import Sequence

from ...model.directives.parsed import DataReference, Directive, HostText
from ...model.directives.words import Construct, Lifetime, Word
from ...model.frozen import frozen
from ...model.ir.operands import Form
from ...model.ir.types import Record
from ...model.reports.findings import unsupported
from ...model.span import Language
from ..core.openmp import dependences
from .operands import Passed, element_text, words
from .outline import Node
from .preprocessing import encode
from .source import Source
from .tokens import scan, split


@frozen
class Spliced:
    """Statements that push one operand by themselves."""

    code: str


Argument = Passed | HostText | Spliced  # one for each of a site's operands


@frozen
class Stub:
    """What one site passes to the runtime."""

    token: int
    number: int
    directive: Directive
    arguments: Sequence[Argument]
    selector: str = ""  # an expression for the site's number, where it is known only to the host compiler


@frozen
class _Alias:
    """Within a `host_data` construct, what stands for a variable."""

    construct: Node
    hidden: list[range]
    path: list[str]
    text: str


class HostEditor:
    """Visit constructs in source order. A directive that gets no stub is dropped from the text."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._tokens = source.tokens
        self._replacements = {
            token: "" for token in source.tokens.pragmas if not _stays(source.directives.get(token))
        }
        self._before: dict[int, str] = {}
        self._after: dict[int, str] = {}
        self._aliases: list[_Alias] = []
        self._epilogue: list[str] = []
        self._has_scopes = False

    def place(self, stub: Stub, construct: Node, lifetime: Lifetime, declarators: Sequence[int] = ()) -> None:
        """For a directive within a function. `declarators` are as for `host_data`."""
        match stub.directive.construct:
            case _ if stub.directive.is_compute:
                self._compute(stub, construct)
            case Construct.DATA if not stub.directive.find(Word.USE_DEVICE):
                self._data(stub, construct)
            case Construct.DATA | Construct.HOST_DATA:
                self._host_data(stub, construct, declarators)
            case Construct.DECLARE if lifetime is Lifetime.SCOPE:
                self._place(stub, f"{{ {self._call(stub)}; }} {self._guard(stub)}")
            case _:
                self._standalone(stub)

    def _standalone(self, stub: Stub) -> None:
        self._place(stub, f"{{ if ({self._condition(stub)}) {{ {self._call(stub)}; }} }}")

    def _data(self, stub: Stub, construct: Node) -> None:
        self._place(stub, f"{{ {self._opening(stub)} {self._guard(stub)}")
        self._append(construct, "}")

    def _compute(self, stub: Stub, construct: Node) -> None:
        """The original statement stays, for when the runtime asks for the region to run on the host."""
        self._replacements |= dict.fromkeys(self._tokens.pragmas_in(construct.first + 1, construct.end), "")
        self._place(stub, f"{{ {self._pushes(stub)} if ({self._directive_call(stub)}) {{")
        self._append(construct, f"acc_emulate_end({self._site(stub)}); }} }}")

    def _host_data(self, stub: Stub, construct: Node, declarators: Sequence[int]) -> None:
        """Replaces each use of a variable, since a second one of its name would change `sizeof` and `&`.

        `declarators` are the names that local declarations introduce, which may hide the variables.
        """
        texts = self._tokens.texts
        declarations, assignments, aliases = [], [], []
        pairs = zip(stub.directive.host_operands(), stub.arguments, strict=True)
        used = [
            each
            for clause in stub.directive.clauses
            if clause.word is Word.USE_DEVICE
            for each in clause.references
        ]
        variables = [(written, argument) for written, argument in pairs if isinstance(written, DataReference)]
        for position, (written, operand) in enumerate(variables):
            if written not in used:
                continue
            if not isinstance(operand, Passed):
                raise unsupported(
                    f"the device address of `{written.text}`, in this form,",
                    written.span,
                    "take a pointer to it first",
                )
            name = f"acc_emulate_device_{stub.number}_{position}"
            text = self._aliased(operand.text, stub.token)
            is_pointer = operand.variable.form is Form.POINTER
            address = f"({text}) + 0" if is_pointer else f"&({text})"
            declarations.append(f"__typeof__({address}) {name} = {address};")
            assignments.append(f"{name} = (__typeof__({name})) acc_emulate_device_address({position});")
            path = split(operand.text)
            hiders = [each for each in declarators if construct.holds(each) and texts[each] == path[0]]
            hidden = [range(each, construct.scope_of(each).end) for each in hiders]
            aliases.append(_Alias(construct, hidden, path, name if is_pointer else f"(*{name})"))
        opening = self._opening(stub, " ".join(assignments))
        self._place(stub, f"{{ {' '.join(declarations)} {opening} {self._guard(stub)}")
        self._append(construct, "}")
        self._aliases += aliases
        for index in range(construct.first + 1, construct.end):
            if alias := _alias_at(texts, index, aliases, index):
                self._replacements.update(dict.fromkeys(range(index, index + len(alias.path)), ""))
                self._replacements[index] = alias.text

    def initializer(self, stub: Stub) -> str:
        """Adds a function that executes a `declare` of static data, and returns its name."""
        name = f"acc_emulate_declare_{self._source.identity:x}_{stub.number}"
        linkage = 'extern "C" ' if self._source.language is Language.CPP else ""
        heading = f'{linkage}__attribute__((visibility("default"))) void {name}(void)'
        marker = self._source.positions.marker(stub.token)
        self._epilogue.append(f"{marker} 3\n{heading} {{ {self._call(stub)}; }}")
        return name

    def brace(self, statements: Node) -> None:
        self.insert(statements.first, "{")
        self._append(statements, "}")

    def insert(self, token: int, text: str) -> None:
        self._before[token] = f"{self._before.get(token, '')}{text} "

    def replace(self, token: int, text: str) -> None:
        self._replacements[token] = text

    def add_line(self, text: str) -> None:
        self._epilogue.append(text)

    def text(self) -> bytes:
        tokens = self._tokens
        parts, offset = [], 0
        for index in sorted({*self._replacements, *self._before, *self._after}):
            token = self._replacements.get(index, tokens.texts[index])
            if token.startswith("#pragma"):  # it needs a line to itself
                marker = self._source.positions.marker(index)
                token = f"\n{marker}\n{token}\n{marker}\n"
            parts += [tokens.text[offset : tokens.starts[index]], self._before.get(index, ""), token]
            parts.append(self._after.get(index, ""))
            offset = tokens.end(index)
        parts += [tokens.text[offset:], *(f"\n{line}\n" for line in self._epilogue)]
        return encode("".join(parts))

    def _place(self, stub: Stub, code: str) -> None:
        """Flagged as a system header's, a stub raises no warnings under the user's options."""
        marker = self._source.positions.marker(stub.token)
        self._replacements[stub.token] += f"\n{marker} 3\n{code}\n{marker}\n"

    def _append(self, statement: Node, code: str) -> None:
        last = statement.end - 1
        self._after[last] = f" {code}{self._after.get(last, '')}"

    def _site(self, stub: Stub) -> str:
        return f"{self._source.identity}L, {stub.selector or stub.number}"

    def _condition(self, stub: Stub) -> str:
        clause = stub.directive.find(Word.IF)
        return self._aliased(clause.values[0].text, stub.token) if clause else "1"

    def _opening(self, stub: Stub, then: str = "") -> str:
        otherwise = f"acc_emulate_skip({self._site(stub)});"
        return f"if ({self._condition(stub)}) {{ {self._call(stub)}; {then} }} else {otherwise}"

    def _guard(self, stub: Stub) -> str:
        """Declares a variable that ends the site when its block is left, even by an exception."""
        if not self._has_scopes:
            self._has_scopes = True
            heading = "static void acc_emulate_leave_scope(int *site)"
            self.insert(0, f"{heading};")
            self.add_line(f"{heading} {{ acc_emulate_end({self._source.identity}L, *site); }}")
        guard = f"int acc_emulate_scope_{stub.number} __attribute__((cleanup(acc_emulate_leave_scope)))"
        return f"{guard} = {stub.selector or stub.number};"

    def _call(self, stub: Stub) -> str:
        return f"{self._pushes(stub)} {self._directive_call(stub)}"

    def _directive_call(self, stub: Stub) -> str:
        return f"acc_emulate_directive({self._site(stub)}, {len(stub.arguments)})"

    def _pushes(self, stub: Stub) -> str:
        conditions = [
            value
            for clause in stub.directive.clauses
            if clause.word in (Word.IF, Word.SELF)
            for value in clause.values
        ]
        pushes = [self._dependences(stub)]
        for position, argument in enumerate(stub.arguments):
            if isinstance(argument, Spliced):
                pushes.append(argument.code)
                continue
            text = self._aliased(argument.text, stub.token)
            if isinstance(argument, Passed):
                pushes.append(
                    self._layout_check(argument, text) + _push(list(words(argument, text)), position)
                )
            else:
                pushes.append(_push([f"({text}) ? 1 : 0" if argument in conditions else text], position))
        return " ".join(pushes)

    def _dependences(self, stub: Stub) -> str:
        if not (clauses := dependences(stub.directive)):
            return ""
        marker = f"{self._source.positions.marker(stub.token)} 3"
        return (
            f"acc_emulate_expect_dependences();\n{marker}\n#pragma omp task if(0) {clauses}\n{marker}\n{{}}"
        )

    def _layout_check(self, operand: Passed, text: str) -> str:
        record = operand.variable.element
        if not isinstance(record, Record) or not operand.sized:
            return ""
        keyword = "static_assert" if self._source.language is Language.CPP else "_Static_assert"
        size = f"sizeof({element_text(text, operand.variable.rank)})"
        return f'{keyword}({size} == {record.size}, "acc-emulate cannot work out the layout of this type"); '

    def _aliased(self, text: str, token: int) -> str:
        """An expression as it must be spelled within the `host_data` constructs around a token."""
        self._aliases = [alias for alias in self._aliases if alias.construct.holds(token)]
        if not self._aliases:
            return text
        pieces = [match[0] for match in scan(text)]
        for index in reversed(range(len(pieces))):
            if alias := _alias_at(pieces, index, self._aliases, token):
                pieces[index : index + len(alias.path)] = [alias.text]
        return " ".join(pieces)


def _stays(directive: Directive | None) -> bool:
    if directive and directive.construct is Construct.REQUIRES:
        return [clause.word for clause in directive.clauses] == [Word.MEMORY_ORDER]
    return directive is not None and directive.is_for_host_compiler


def _alias_at(texts: list[str], index: int, aliases: list[_Alias], token: int) -> _Alias | None:
    if index and texts[index - 1] in (".", "->", "::", "struct", "union", "goto"):
        return None
    matching = (alias for alias in reversed(aliases) if texts[index : index + len(alias.path)] == alias.path)
    return next((alias for alias in matching if not any(token in each for each in alias.hidden)), None)


def _push(expressions: list[str], position: int) -> str:
    """Opens no block, so that a temporary whose address is passed lasts until the directive has run."""
    name = f"acc_emulate_words_{position}"
    values = ", ".join(f"(long) ({expression})" for expression in expressions)
    return f"const long {name}[] = {{{values}}}; acc_emulate_push({name}, {len(expressions)});"
