"""What loops and assignments do, as far as their text shows."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ...model.frozen import frozen
from .outline import Node, Role
from .syntax import NAME, bare, closing, flattened, inside, is_used, plus, split, squeezed

_C_HEADER = re.compile(
    rf"(?:[\w: ]+ )?(?P<index>{NAME}) ?= ?(?P<first>[^,]+?) ?; ?"
    r"(?P=index) ?<(?P<equal>=?) ?(?P<limit>[^&|]+?) ?; ?"
    r"(?P<unit>\+\+(?P=index)|(?P=index)(?:\+\+| ?\+= ?1))?(?P<step>.*)"
)
_ASSIGNMENT = re.compile(r"([\w$.%()\[\]*: ]|->)+?(?P<operator><<|>>|[-+*/&|^])?=(?![=>])")
_STEP = re.compile(r"(?P<before>\+\+|--)? ?(?P<target>(?:[\w$.()\[\]*]|->)+) ?(?P<after>\+\+|--)?")
_REDUCING = {
    **{operator: operator for operator in ("+", "*", "&&", "||", "&", "|", "^", ".and.", ".or.")},
    "-": "+",
}


@frozen
class CountedLoop:
    index: str
    first: str
    last: str
    has_unit_step: bool


@frozen
class Assignment:
    node: Node
    target: str
    operator: str  # of a compound assignment
    value: str
    condition: str  # of a one-line IF in Fortran

    @property
    def reads_target(self) -> bool:
        return bool(self.operator) or squeezed(self.target) in _operands(self.value)


def _operands(value: str) -> list[str]:
    """The terms of an expression, and the arguments if it is one call."""
    flat = flattened(value).replace("->", "__")
    cuts = [(0, 0), *(m.span() for m in re.finditer(r"[-+*/&|^]+|\.(?:and|or)\.", flat)), (len(value), 0)]
    terms = [value[start:end] for (_, start), (end, _) in pairwise(cuts)]
    if re.fullmatch(r"[\w:]*(?:max|min|iand|ior|ieor)\w? ?\(_*\)", flat):
        terms += split(inside(value, flat.index("(")))
    return list(map(squeezed, terms))


def counted(loop: Node) -> CountedLoop | None:
    if loop.role is not Role.LOOP:
        return None
    if loop.file.is_fortran:
        found = re.match(rf"(?:\w+ ?: ?)?do ?(?:\d+ ?,? ?)?({NAME}) ?=(.*)", loop.head)
        first, last, *step = split(found[2]) if found and len(split(found[2])) > 1 else ("", "")
        return CountedLoop(found[1], first, last, step in ([], ["1"])) if found and first else None
    found = _C_HEADER.fullmatch(inside(loop.head, loop.head.find("(")).strip())
    if not found:
        return None
    last = plus(found["limit"], 0 if found["equal"] else -1)
    return CountedLoop(found["index"], found["first"], last, bool(found["unit"]) and not found["step"])


def assignment(node: Node) -> Assignment | None:
    if node.role is not Role.STATEMENT:
        return None
    text, condition = node.head.rstrip("; "), ""
    if node.file.is_fortran and (test := re.match(r"if ?\(", text)):
        condition, text = inside(text, test.end() - 1), text[closing(text, test.end() - 1) :].strip()
    flat = flattened(text)
    if (step := _STEP.fullmatch(flat)) and (step["before"] or step["after"]):
        target = text[slice(*step.span("target"))]
        return Assignment(node, target, (step["before"] or step["after"])[0], "1", condition)
    if not (found := _ASSIGNMENT.match(flat)):
        return None
    operator = found["operator"] or ""
    target = text[: found.end() - len(operator) - 1].strip()
    return Assignment(node, target, operator, text[found.end() :].strip(), condition)


def assignments_to(path: str, within: Node) -> Iterator[Assignment]:
    """To the variable, or any part of it."""
    for node in within.walk():
        if (found := assignment(node)) and re.match(
            rf"\**{re.escape(bare(path))}(?![\w$])", bare(found.target)
        ):
            yield found


def statements_using(path: str, within: Node) -> list[Node]:
    return [node for node in within.walk() if node.role is not Role.DIRECTIVE and is_used(path, node.head)]


def reduction_operators(each: Assignment) -> list[str]:
    """Those by which the assignment may combine values, likeliest first."""
    is_fortran, value = each.node.file.is_fortran, each.value
    if each.operator:
        return [_REDUCING[each.operator]] if each.operator in _REDUCING else []
    if each.reads_target:
        if call := re.fullmatch(r"[\w:]*(max|min|iand|ior|ieor)\w? ?\(_*\)", flattened(value)):
            return [call[1]]
        written = re.findall(r"\.and\.|\.or\.|&&|\|\||[-+*&|^]", flattened(value).replace("->", ""))
        loosest_first = ("||", ".or.", "&&", ".and.", "|", "^", "&", "+", "-", "*")
        return [_REDUCING[operator] for operator in loosest_first if operator in written][:1]
    if value in (".true.", "true", "1"):
        return [".or." if value == ".true." else "max" if is_fortran else "||"]
    if value in (".false.", "false", "0"):
        return [".and." if value == ".false." else "min" if is_fortran else "&&"]
    branch = next((node for node in each.node.outward() if node.role in (Role.BRANCH, Role.LOOP)), each.node)
    tests = (each.condition, value if "?" in value else "", branch.head * (branch.role is Role.BRANCH))
    for test in (test for test in tests if is_used(each.target, test)):
        sides = re.split(r"(>|<|\.g[te]\.|\.l[te]\.)", test.replace("->", "."), maxsplit=1)
        if len(sides) == 3:
            is_greater = sides[1] in (">", ".gt.", ".ge.")
            return ["max", "min"] if is_greater != is_used(each.target, sides[0]) else ["min", "max"]
    return []
