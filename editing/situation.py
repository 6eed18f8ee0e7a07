"""A finding, found again in the outlines of the user's files."""

import re
from collections.abc import Iterator
from functools import cached_property

from ..model.directives.words import Word
from ..model.frozen import frozen
from ..model.reports.findings import DEVICE_CODE, Finding
from ..model.reports.remedies import Side
from ..model.span import Span
from .placement import last_statement, places
from .reading.files import Files
from .reading.mentions import MAPPING, Mention, mention_at, mentions_in
from .reading.names import declarations, in_caller, is_named_near, parameters_of
from .reading.outline import Node, Role
from .reading.sections import needs_bounds, sections
from .reading.syntax import bare, last_name, parent_of, root_of
from .writing.dialects import ACC, sentinel_of
from .writing.draft import Draft


@frozen
class Call:
    """A statement of the host on the way to the finding, and what it calls the variable."""

    node: Node
    name: str


class Situation:
    def __init__(self, finding: Finding, files: Files, node: Node) -> None:
        self.finding = finding
        self.files = files
        self.node = node
        self.name = finding.variable or next((each.name for each in self.cited), "")
        self.is_fortran = node.file.is_fortran

    def draft(self, sentinel: str = "") -> Draft:
        """In the dialect of the clause that the finding cites, or else of the directives nearby."""
        nearby = sorted(self.node.file.directives, key=lambda each: abs(each.start - self.node.start))
        models = [*(each.node for each in self.cited), *filter(None, [self.region]), *self.related, *nearby]
        offloading = (each for each in models if each.directive and not each.directive.is_device_code)
        return Draft(sentinel or next(map(sentinel_of, offloading), ACC), self.node.file)

    @cached_property
    def related(self) -> list[Node]:
        return [node for event in self.finding.related if (node := self.files.node_at(event.span))]

    @cached_property
    def cited(self) -> list[Mention]:
        """The variables in clauses that the finding points at, its own place first."""
        spans = (self.finding.span, *(event.span for event in self.finding.related))
        return list(dict.fromkeys(filter(None, map(self.mention_at, spans))))

    def mention_at(self, span: Span) -> Mention | None:
        node = self.files.node_at(span)
        return mention_at(node, span) if node else None

    @cached_property
    def region(self) -> Node | None:
        """The compute construct that the finding is in, or what stands in its place."""
        frames = (
            self.files.node_at(frame.span) for frame in self.finding.stack if frame.function != DEVICE_CODE
        )
        launch = next(frames, None) if self.finding.stack[:1] and self.is_in_kernel else None
        macro = next((each for each in self.node.outward() if each.role is Role.MACRO), None)
        return self.node.region or (launch and (launch.region or launch)) or macro

    @property
    def is_in_kernel(self) -> bool:
        return bool(self.node.region) or any(frame.function == DEVICE_CODE for frame in self.finding.stack)

    @cached_property
    def calls(self) -> list[Call]:
        """Innermost first. A kernel's starts at its construct."""
        node, name = self.region or self.node, self.name
        if node.procedure is not self.node.procedure:
            for call in (each for each in node.walk() if each.role is Role.STATEMENT):
                name = in_caller(self.name, self.node.procedure, call) if name == self.name else name
        calls = [Call(node, self.known_as(name, node))]
        for frame in self.finding.stack:
            caller = self.files.node_at(frame.span)
            if frame.function != DEVICE_CODE and caller and caller.procedure is not calls[-1].node.procedure:
                name = in_caller(calls[-1].name, calls[-1].node.procedure, caller)
                calls.append(Call(caller, self.known_as(name, caller)))
        return calls

    def known_as(self, name: str, at: Node) -> str:
        """The name, or failing that the one which a cited clause has for the data."""
        if is_named_near(name, at):
            return name
        for other in (each.reference.base for each in self.cited):
            if is_named_near(other, at):
                if root_of(name) == name or other != root_of(other):
                    return other
                is_pointer = other == "this" or needs_bounds(other, at)
                member = name[len(root_of(name)) :]
                return other + re.sub(r"^(->|\.)", "->" if is_pointer else ".", member)
        return name

    @cached_property
    def mentions(self) -> list[Mention]:
        """Every clause that may name the data: those cited, those near the finding, then the rest."""
        nodes = [self.node, *self.related, *(call.node for call in self.calls)]
        procedures = [node.procedure for node in nodes]
        names = {
            bare(name)
            for name in (self.name, *(each.name for each in self.cited), *(each.name for each in self.calls))
        }
        names |= {root_of(name) for name in names if last_name(name) != name}
        everywhere = mentions_in(
            each for file in dict.fromkeys(node.file for node in nodes) for each in file.directives
        )
        found = sorted(
            (each for each in everywhere if each.name in names),
            key=lambda each: (each.node.procedure not in procedures, abs(each.node.start - self.node.start)),
        )
        return list(dict.fromkeys([*self.cited, *found]))

    def mentioned(self, *words: Word) -> list[Mention]:
        return [each for each in self.mentions if each.word in words]

    def is_visible(self, name: str, at: Node) -> bool:
        """A module's or a header's variable need not be named where it is visible."""
        root, users = root_of(name), self.node.procedure
        is_static = root == root_of(self.name) and all(
            each.node.procedure is None for each in declarations(root, self.node)
        )
        is_implicit = self.is_fortran and users is not None and root in parameters_of(users)
        return is_named_near(name, at) or (
            is_static and not is_implicit and not parent_of(name) and self.is_in_kernel
        )

    def sections(self, name: str, at: Node) -> list[str]:
        if not self.is_visible(name, at):
            return []
        owner = parent_of(name)
        if (
            owner
            and bare(owner) == owner
            and re.search(
                rf"\b{re.escape(owner)} ?[(\[].*?[)\]] ?[.%]{last_name(name)}\b", at.file.code, re.I
            )
        ):
            return self.sections(owner, at)  # no clause can name one member of every element
        is_member = parent_of(name) != ""
        mappings = [
            each for each in self.cited if each.word in MAPPING and bool(parent_of(each.name)) == is_member
        ]
        return sections(name, at, mappings[::-1])

    def insertions(
        self, pattern: str, name: str, node: Node, side: Side, choices: int = 1
    ) -> Iterator[Draft]:
        """`pattern` has `{}` for the variable, with its bounds."""
        for place in places(node, side):
            for section in self.sections(name, place)[:choices]:
                yield self.draft().insert(place, side, pattern.format(section))

    def statement_at(self, span: Span, side: Side) -> tuple[Node, Side] | None:
        """The end of a procedure or a construct is no statement: what goes before it goes after its last."""
        node = self.files.node_at(span)
        if (
            node
            and node.children
            and side is Side.BEFORE
            and span.line == node.file.line_of(node.end - 1) > node.children[-1].line
        ):
            last = last_statement(node) if node.role is not Role.LOOP and not node.is_compute else None
            return (last, Side.AFTER) if last else (node, side)
        return (node, side) if node else None

    def callers_first_with_directives(self) -> list[Call]:
        """A procedure without directives may have other callers, whose data is not on the device."""

        def is_plain(call: Call) -> bool:
            return not any(each.role is Role.DIRECTIVE for each in (call.node.procedure or call.node).walk())

        return sorted(self.calls, key=is_plain)
