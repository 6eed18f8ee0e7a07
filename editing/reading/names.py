"""Which names are in scope at a statement, and how they are declared, as far as one file shows."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ...model.frozen import frozen
from .outline import Node, Role
from .syntax import NAME, closing, flattened, inside, is_used, names_in, root_of, split, subscripts_after

_FORTRAN_TYPE = re.compile(
    r"(?:integer|real|double ?precision|double ?complex|complex|logical|character|type(?= ?\()|class"
    r"|dimension|common ?/ ?\w* ?/|pointer|target|allocatable)(?: ?\* ?\d+)? ?"
)
# No text may match in two ways, or a long statement that is no declaration would take exponential time.
_TEMPLATE_LIST = r"<(?:[^<>]|<(?:[^<>]|<[^<>]*>)*>)*>"
_C_TYPE = re.compile(
    rf"(?!(?:return|else|delete|goto|throw|new|using|typedef)\b)(?:(?>{NAME}|::)(?: ?{_TEMPLATE_LIST})? ?)+?"
    rf"(?<![:])(?:(?<= )|(?=[*&]))(?=[*& ]*(?:(?:const|\w*restrict\w*) )*{NAME} ?(?:[\[=,;({{:]|$)|\(\*)"
)
_C_DECLARATOR = re.compile(rf"([*&( ]*)(?:(?:const|\w*restrict\w*) )*({NAME})")


@frozen
class Declared:
    name: str
    node: Node
    qualifiers: str  # the type and attributes; in C, with the declarator's own
    extents: tuple[str, ...] = ()
    value: str = ""
    is_parameter: bool = False  # of a C function, where an array is a pointer

    @property
    def is_pointer(self) -> bool:
        if self.node.file.is_fortran:
            return is_used("pointer", self.qualifiers)
        return "*" in self.qualifiers or (self.is_parameter and bool(self.extents))


def parameters_of(procedure: Node) -> list[str]:
    if procedure.file.is_fortran:
        return _parameter_list(procedure)
    return [
        next((each.name for each in _c_entities(procedure, text)), "") for text in _parameter_list(procedure)
    ]


def _parameter_list(procedure: Node) -> list[str]:
    opening = re.search(rf"(?<![\w$]){re.escape(procedure.name)} ?\(", procedure.head)
    return split(inside(procedure.head, opening.end() - 1)) if opening else []


def declared_by(node: Node) -> Iterator[Declared]:
    if node.file.is_fortran:
        if node.role is Role.SPECIFICATION and not node.children:
            yield from _fortran_entities(node)
    elif node.role is Role.PROCEDURE:
        for text in _parameter_list(node):
            yield from _c_entities(node, text, is_parameter=True)
    elif node.role is Role.LOOP and node.head.startswith("for"):
        yield from _c_entities(node, split(inside(node.head, node.head.find("(")), ";")[0])
    elif node.role in (Role.STATEMENT, Role.SPECIFICATION):
        yield from _c_entities(node, node.head.rstrip("; "))


def _fortran_entities(node: Node) -> Iterator[Declared]:
    head = node.head
    if not (type := _FORTRAN_TYPE.match(head)):
        return
    end = flattened(head).find("::")
    if end < 0:
        end = closing(head, type.end()) if head[type.end() :].startswith("(") else type.end()
    qualifiers = head[:end]
    shared = re.search(r"dimension(?= ?\()", qualifiers)
    for entity in split(head[end:].lstrip(": ")):
        if name := re.match(NAME, entity):
            extents = subscripts_after(entity, name.end(), True)
            extents = extents or (subscripts_after(qualifiers, shared.end(), True) if shared else [])
            yield Declared(name[0], node, qualifiers, tuple(extents), "=".join(split(entity, "=")[1:]))


def _c_entities(node: Node, text: str, is_parameter: bool = False) -> Iterator[Declared]:
    if not (type := _C_TYPE.match(text)):
        return
    for entity in split(text[type.end() :]):
        if found := _C_DECLARATOR.match(entity):
            extents = tuple(subscripts_after(entity, found.end(), False))
            qualifiers, value = type[0] + entity[: found.start(2)], "=".join(split(entity, "=")[1:])
            yield Declared(found[2], node, qualifiers, extents, value, is_parameter)


@lru_cache(maxsize=256)
def _declarations_in(scope: Node) -> dict[str, list[Declared]]:
    """A loop's or a function's own, and those of the statements directly within it."""
    found: dict[str, list[Declared]] = {}
    own = [scope] if scope.role in (Role.PROCEDURE, Role.LOOP) else []
    for node in (*own, *(each for each in scope.children if each.role not in (Role.PROCEDURE, Role.LOOP))):
        for declared in declared_by(node):
            found.setdefault(declared.name, []).append(declared)
    return found


def declarations(name: str, at: Node) -> list[Declared]:
    """Those in force just before a statement. Fortran may spread one over several statements."""
    for scope in list(at.outward())[1:]:
        found = _declarations_in(scope).get(name, [])
        if found := [each for each in found if each.node.start < at.start or scope.role is Role.SCOPE]:
            return found
    return []


def extents_of(name: str, at: Node) -> tuple[str, ...]:
    return next((each.extents for each in declarations(name, at) if each.extents), ())


def is_in_scope(name: str, at: Node) -> bool:
    """A name that this file does not declare may come from a module, a header or a macro."""
    if declarations(name, at) or "::" in name:
        return True
    procedure = at.procedure
    if at.file.is_fortran and procedure and is_used(name, procedure.code):
        return True
    scopes = (each for each in at.file.root.walk() if each.children and each.procedure)
    return not any(name in _declarations_in(scope) for scope in scopes)


def all_in_scope(text: str, at: Node) -> bool:
    return all(is_in_scope(name, at) for name in names_in(text))


def is_named_near(path: str, at: Node) -> bool:
    """Whether the variable is declared for a statement, or else its procedure uses it."""
    root = root_of(path)
    return bool(declarations(root, at)) or (
        is_in_scope(root, at) and is_used(root, (at.procedure or at).code)
    )


def argument_for(dummy: str, callee: Node, call: Node) -> str:
    """Empty if the statement gives none."""
    parameters = parameters_of(callee)
    opening = re.search(rf"(?<![\w$]){re.escape(callee.name)} ?(?:<[^()]*>)? ?\(", call.head)
    if not opening or dummy not in parameters:
        return ""
    arguments = split(inside(call.head, opening.end() - 1))
    keyed = [each.partition("=")[2].strip() for each in arguments if re.match(rf"{dummy} ?=(?!=)", each)]
    return next(iter([*keyed, *arguments[parameters.index(dummy) :]]), "")


def in_caller(path: str, callee: Node | None, call: Node) -> str:
    """What the caller knows a dummy's data as. Other names stay."""
    root = root_of(path)
    actual = argument_for(root, callee, call) if callee else ""
    member = path[len(root) :]
    if actual.startswith("&"):
        member = re.sub(r"^->", ".", member)
    actual = re.sub(r"^& ?|(?:\.|->)data\(\)$", "", actual)
    found = re.match(rf"{NAME}(?:(?:[(\[]_*[)\]])* ?(?:%|\.|->) ?{NAME})*", flattened(actual))
    if not found:
        return path
    return actual + member if member and actual.endswith((")", "]")) else actual[: found.end()] + member
