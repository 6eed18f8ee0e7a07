"""Telling the instantiations of a template apart, in a way on which g++ and libclang agree.

A directive's *key* is a type made of the template parameters in scope. libclang gives its mangled name
for each instantiation, and at run time the stub looks up the name that g++ gave it (see `stubs.hpp`).
"""

from collections.abc import Iterator, Sequence

from ....model.directives.parsed import Directive
from ....model.frozen import frozen
from ....model.reports.findings import FindingError, unsupported
from ...cfamily.stubs import HostEditor
from ...cfamily.tokens import Tokens
from ..reading.libclang import CLASS_TEMPLATES, FUNCTIONS, RECORDS, CppType, Node
from ..reading.parser_input import Edit
from ..reading.program import Marker, Occurrence, Program, is_template
from ..reading.types import readable

_PROBE = "5probeEv"


@frozen
class NamedLambda:
    tokens: range
    opening: str

    def edits(self, tokens: Tokens) -> Iterator[Edit]:
        start, end = tokens.starts[self.tokens.start], tokens.end(self.tokens.stop - 1)
        yield from (Edit(start, start, self.opening), Edit(end, end, ")"))

    def wrap(self, editor: HostEditor) -> None:
        editor.insert(self.tokens.start, self.opening)
        editor.replace(self.tokens.stop - 1, "})")


def key_of(pattern: Occurrence) -> str:
    return f"acc_emulate::instance_of<{', '.join(_parameters(pattern))}>"


def probe(key: str) -> str:
    return f"{key}::probe()"


def selector(key: str, first: int, markers: Sequence[Marker]) -> str:
    """An expression for the number of the site that is running. The markers' sites count from `first`."""
    keys = [_mangled_key(marker) for marker in markers]
    if len(set(keys)) < len(keys):
        raise _indistinct(markers[0])
    names = "".join(f'"{each}\\0" ' for each in keys)
    return f'(acc_emulate::site<{first}, {key} >({names}"", __builtin_FILE(), __builtin_LINE()))'


def refusal(key: str, directive: Directive) -> str:
    """Stands for a directive of which we know no instantiation, so that none can skip it silently."""
    return f"if ({selector(key, 0, [])}) {{}} else{'' if directive.takes_statement else ' {}'}"


def _mangled_key(marker: Marker) -> str:
    function = marker.expressions[""].referenced
    if function is None:
        raise _indistinct(marker)
    return f"{function.mangled_name.removeprefix('_Z').removesuffix(_PROBE)}E"


def _indistinct(marker: Marker) -> FindingError:
    what = "a directive in a template whose instantiations we cannot tell apart"
    return unsupported(what, marker.directive.span, "give every template parameter a name")


def _parameters(pattern: Occurrence) -> Iterator[str]:
    """Within a class template, the class's own name stands for all of its arguments."""
    for node in filter(is_template, pattern.ancestors):
        if node.kind in CLASS_TEMPLATES:
            yield node.name
        elif node.kind in FUNCTIONS | {"FunctionTemplate"} and node.parent and is_template(node.parent):
            yield from [node.parent.name] if node.parent.kind in CLASS_TEMPLATES | RECORDS else []
        if node.kind in ("FunctionTemplate", "LambdaExpr"):
            yield from filter(None, map(_as_type, node.children))


def _as_type(parameter: Node) -> str:
    name = parameter.name
    words = (
        [word for word, _ in parameter.tokens]
        if parameter.kind in _PARAMETERS and name.isidentifier()
        else []
    )
    if not words:
        return ""
    pack = "..." if "..." in words[-2:] else ""
    match parameter.kind:
        case "TemplateTypeParameter":
            return name + pack
        case "NonTypeTemplateParameter":
            return f"acc_emulate::value<decltype({name}), {name}>{pack}"
        case "TemplateTemplateParameter":
            return (
                f"acc_emulate::family<{name}>{pack}" if set(words[: words.index(">")]) <= _TYPES_ONLY else ""
            )
    return f"decltype({name}){pack}" if "auto" in words else ""


_PARAMETERS = {"TemplateTypeParameter", "NonTypeTemplateParameter", "TemplateTemplateParameter", "ParmDecl"}
_TYPES_ONLY = {"template", "<", "class", "typename", "...", ","}


def lambdas_to_name(program: Program, instances: Sequence[Occurrence]) -> list[NamedLambda]:
    """The lambdas among the template arguments of these instantiations, and of those that hold them."""
    named: dict[int, NamedLambda] = {}
    while instances:
        closures = {
            closure for each in instances for closure in _closures_around(each) if not closure.is_library
        }
        tokens = sorted({program.token_of(closure) for closure in closures} - set(named))
        found = program.find(tokens, ["LambdaExpr"])
        for each in found:
            name = ", ".join([f"acc_emulate::value<int, {each.token}>", *_parameters(each)])
            opening = f"acc_emulate::name<acc_emulate::list<{name} > >("
            named.setdefault(each.token, NamedLambda(program.tokens_of(each.node), opening))
        instances = [each for each in found if not each.is_pattern]
    return list(named.values())


def _closures_around(instance: Occurrence) -> Iterator[Node]:
    for function in instance.callables:
        types = [*function.type_arguments, *(parameter.type for parameter in function.arguments)]
        if function.parent and function.parent.kind in RECORDS and not function.parent.is_closure:
            types.append(function.parent.type)
        for type in types:
            yield from _closures_in(type)


def _closures_in(type: CppType) -> Iterator[Node]:
    if type.kind == "Pointer" or type.is_reference:
        yield from _closures_in(type.pointee)
    elif type.kind == "Record" and type.declaration.is_closure:
        yield type.declaration
    elif type.kind == "Record":
        for argument in type.template_arguments:
            yield from _closures_in(argument)


def describe_instance(occurrence: Occurrence) -> str:
    """As a reader would name it: `Field<float>::smooth`, or `for_each<lambda at heat.cpp:12:5>`."""
    function = occurrence.callables[0]
    owner = (
        function.parent.type.spelling + "::" if function.parent and function.parent.kind in RECORDS else ""
    )
    return readable(owner + function.display_name)
