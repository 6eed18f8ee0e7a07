"""What a piece of code may do to a variable. Whatever the text leaves open counts as possible."""

import re
from dataclasses import replace
from typing import NamedTuple

from ...model.directives.words import Word
from ...model.frozen import frozen
from ..reading.mentions import mentions_in
from ..reading.names import argument_for, declarations, declared_by, extents_of, in_caller, parameters_of
from ..reading.outline import Node, Role
from ..reading.statements import assignment, assignments_to
from ..reading.syntax import NAME, closing, grouped, is_used, names_in, root_of, uses

_MATHEMATICS = "abs|sqrt|exp|log|log10|sin|cos|tan|asin|acos|atan|atan2|sinh|cosh|tanh|floor|min|max"
_HARMLESS_IN_C = re.compile(
    rf"(?:{_MATHEMATICS}|fabs|fmin|fmax|fmod|pow|ceil)f?"
    r"|if|for|while|switch|sizeof|return|printf|fprintf|puts|int|double|float|long"
)
_HARMLESS_IN_FORTRAN = re.compile(
    rf"{_MATHEMATICS}|mod|modulo|real|dble|int|nint|sign|merge|sum|maxval|minval|size|any|all|count"
    r"|if|write|while|case"
)
_VIEWS = re.compile(r"\b(?:equivalence|associate|contains|namelist|pointer ?\(|include)")
_SHARED_IN_FORTRAN = re.compile(r"\b(?:pointer|target|volatile|common|save)\b")


class Clause(NamedTuple):
    word: Word
    text: str
    node: Node


@frozen
class Effects:
    kinds: frozenset[str]  # such as `host reads` and `device writes`
    clauses: tuple[Clause, ...]  # that name the variable, in callees too

    def has(self, *kinds: str) -> bool:
        return not self.kinds.isdisjoint(kinds)

    @property
    def writes(self) -> bool:
        return self.has("host writes", "device writes")


def effects(name: str, nodes: list[Node], callers: tuple[Node, ...] = ()) -> Effects | None:
    """Of some statements, and all within them. None if other code or another name may reach the variable.

    With `callers`, it is a dummy argument for a variable that nothing else can reach.
    """
    if (
        not nodes
        or not re.fullmatch(NAME, name)
        or not declarations(name, nodes[0])
        or _is_conditional(nodes)
    ):
        return None
    is_own, kinds, clauses = bool(callers) or _is_own(name, nodes[0]), set[str](), list[Clause]()
    for node in (each for top in nodes for each in top.walk()):
        others = {each.name for each in mentions_in([node])} if node.directive else set(names_in(node.head))
        if _is_opaque(node) or (not is_own and any(_may_alias(name, each, node) for each in others - {name})):
            return None
        if node.directive:
            clauses += [
                Clause(each.word, each.text, each.node) for each in mentions_in([node]) if each.name == name
            ]
        elif is_own and not node.region and (inner := _in_callee(name, node, callers)):
            kinds |= inner.kinds
            clauses += inner.clauses
        elif _calls(node) and (not is_own or _may_be_passed(name, node)):
            return None
        else:
            kinds |= {f"{'device' if node.region else 'host'} {each}" for each in _accesses(name, node)}
    return (
        None if any(each.endswith("escapes") for each in kinds) else Effects(frozenset(kinds), tuple(clauses))
    )


def _may_be_passed(name: str, node: Node) -> bool:
    """By reference. A scalar within a larger expression is not."""
    is_alone = re.search(rf"[(,=] ?{name} ?[,)]", node.head)
    return is_used(name, node.head) and bool(is_alone or _is_indirect(name, node))


def _is_opaque(node: Node) -> bool:
    """Whether the text leaves open where, or when, it runs."""
    if directive := node.directive:
        return any(map(directive.find, (Word.IF, Word.SELF, Word.ASYNC, Word.NOWAIT)))
    return node.role in (Role.MACRO, Role.DIRECTIVE) or bool(re.search(r"\bconcurrent ?\(", node.head))


def callee_of(call: Node) -> Node | None:
    """The one procedure of this file that a statement calls."""
    procedures = (each for each in call.file.root.walk() if each.role is Role.PROCEDURE and each.name)
    found = [each for each in procedures if is_used(each.name, call.head)]
    is_defined = len(found) == 1 and found[0].parent and found[0].parent.role is not Role.SPECIFICATION
    return found[0] if is_defined and call.role is Role.STATEMENT else None


def _in_callee(name: str, call: Node, callers: tuple[Node, ...]) -> Effects | None:
    """If a statement's only use of the variable is to pass it whole. Clauses get the caller's names."""
    is_whole = len(list(uses(name, call.head))) == 1 and re.search(rf"[(,] ?{name} ?[,)]", call.head)
    callee = callee_of(call) if is_whole else None
    if not callee or callee in callers or (callee.file.is_fortran and _VIEWS.search(callee.code)):
        return None
    dummies = [each for each in parameters_of(callee) if each and in_caller(each, callee, call) == name]
    found = effects(dummies[0], callee.children, (*callers, callee)) if len(dummies) == 1 else None
    if found is None:
        return None

    def actual(word: re.Match[str]) -> str:
        """A bound that the callee may set has no name outside it."""
        is_local = any(each.node.procedure for each in declarations(word[0], callee.children[-1]))
        is_set = word[0] != dummies[0] and any(assignments_to(word[0], callee))
        argument = argument_for(word[0], callee, call)
        return "?" if is_set or (is_local and not argument) else grouped(argument) or word[0]

    return replace(
        found, clauses=tuple(each._replace(text=re.sub(NAME, actual, each.text)) for each in found.clauses)
    )


def _is_conditional(nodes: list[Node]) -> bool:
    """Whether the preprocessor, or another file, has a say in these statements."""
    file, code = nodes[0].file, " ".join(node.code for node in nodes)
    has_lines = re.search(r"(?im)^\s*(?:#\s*(?!pragma)|include\b)", file.text[nodes[0].start : nodes[-1].end])
    macros = re.findall(
        rf"(?m)^\s*#\s*define\s+({NAME})(?![ \t]+[-+(]*[\d.]\w*[\d.)]*\s*(?:$|/[/*]|!))", file.text
    )
    return bool(has_lines) or any(is_used(each.lower() if file.is_fortran else each, code) for each in macros)


def _accesses(name: str, node: Node) -> set[str]:
    head, written, found = node.head, assignment(node), set()
    is_target = written is not None and root_of(written.target) == name
    target_at = head.index(written.target, len(written.condition)) if written and is_target else -1
    for use in uses(name, head):
        after = use.end()
        while opening := re.compile(r" ?[(\[]").match(head, after):
            after = closing(head, opening.end() - 1)
        if use.start() == target_at:
            found |= {"writes", "reads"} if written and written.operator else {"writes"}
        elif _may_change(node, head[: use.start()], head[after:], is_bare=after == use.end(), name=name):
            found.add("escapes")
        else:
            found.add("reads")
    return found


def _may_change(node: Node, before: str, after: str, *, is_bare: bool, name: str) -> bool:
    if node.file.is_fortran:
        is_plain = node.role in (Role.LOOP, Role.BRANCH, Role.ARM) or re.match(
            r"print|write ?\((?:\*|\d)", node.head
        )
        return "=>" in node.head or not (is_plain or assignment(node)) or bool(re.match(r" ?=(?!=)", after))
    is_address = (is_bare and _is_indirect(name, node)) or re.search(
        r"(?<![\w)\]&] )(?<![\w)\]&])& ?$|&[\w ]+= ?$|(?:\+\+|--|>>) ?$", before
    )
    is_row = len(extents_of(name, node)) > 1 and not re.search(r"\] ?\[", node.head)
    return bool(is_address or is_row or re.match(r" ?(?:[-+*/%&|^]?=(?!=)|<<=|>>=|\+\+|--|\.|->)", after))


def _is_indirect(name: str, at: Node) -> bool:
    return any(each.is_pointer or each.extents for each in declarations(name, at))


def _calls(node: Node) -> bool:
    """Whether it may call a procedure that we know nothing of."""
    if not node.file.is_fortran:
        return any(not _HARMLESS_IN_C.fullmatch(name) for name in re.findall(rf"({NAME}) ?\(", node.head))
    called = re.findall(rf"(?<![\w%])({NAME}) ?\(", node.head)
    is_known = (_HARMLESS_IN_FORTRAN.fullmatch(name) or extents_of(name, node) for name in called)
    return bool(re.search(r"\bcall\b|%", node.head)) or not all(is_known)


def _is_own(name: str, at: Node) -> bool:
    """Whether only this name, in this procedure, can reach the variable's data."""
    found, procedure = declarations(name, at), at.procedure
    if not procedure or not found or found[0].node.procedure is not procedure:
        return False
    if at.file.is_fortran:
        has_views = _VIEWS.search(procedure.code)
        return not has_views and not any(_SHARED_IN_FORTRAN.search(each.qualifiers) for each in found)
    declared = found[0]
    is_fresh = re.match(r"(?:\([^()]*\) ?)?(?:malloc|calloc) ?\(|new ", declared.value)
    if re.search(r"static|extern|&|auto", declared.qualifiers) or (declared.is_pointer and not is_fresh):
        return False
    others = (
        each
        for each in procedure.walk()
        if each.role not in (Role.DIRECTIVE, Role.PROCEDURE) and each is not declared.node
    )
    kept = (each for each in others if not re.match(r"free ?\(|delete\b", each.head))
    is_shared = sum(1 for _ in uses(name, re.sub(rf"sizeof ?\(?\*? ?{name}", "", declared.node.head))) > 1
    return not is_shared and not any(
        "escapes" in _accesses(name, each) and not _in_callee(name, each, ()) for each in kept
    )


def _may_alias(name: str, other: str, at: Node) -> bool:
    """For a variable that is not this procedure's own."""
    ours, theirs = (
        declarations(name, at),
        declarations(other, at) or [each for each in declared_by(at) if each.name == other],
    )
    if at.file.is_fortran:
        is_unknown = (
            not theirs and re.search(rf"\b{other} ?\(", at.head) and not _HARMLESS_IN_FORTRAN.fullmatch(other)
        )
        has_views = re.search(r"\b(?:equivalence|associate)\b", at.file.code, re.IGNORECASE)
        return bool(has_views or is_unknown) or any(
            each.is_pointer for each in (*ours, *theirs) if theirs and theirs[0].extents
        )
    if not theirs:
        return bool(re.search(rf"\b{other} ?(?:\[|->)|(?<![\w)\]] )(?<![\w)\]])\* ?{other}\b", at.head))
    if not (theirs[0].is_pointer or theirs[0].extents or re.search(r"&|auto", theirs[0].qualifiers)):
        return bool(re.search(rf"\b{other} ?(?:\[|->|\.)", at.head))
    are_arrays = all(each[0].extents and not each[0].is_pointer for each in (ours, theirs))
    is_restricted = any("restrict" in each[0].qualifiers for each in (ours, theirs))
    return not (are_arrays or is_restricted or _is_own(other, at))
