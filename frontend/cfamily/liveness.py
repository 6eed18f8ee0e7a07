"""Whether host code can read a value that a compute region leaves in a local scalar."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from .outline import LOOPS, Kind, Node
from .source import Source
from .tokens import split

_CASES = ("case", "default")


class Liveness:
    """Works on one function's tokens. When in doubt, it says that the value is read."""

    def __init__(self, source: Source, function: Node) -> None:
        self._source = source
        self._texts = source.tokens.texts
        self._function = function
        self._mentions: dict[str, list[int]] = defaultdict(list)  # outside compute regions
        self._exposed: dict[int, tuple[list[int], list[int]]] = {}
        labels = (node.first for node in function.walk() if node.kind is Kind.LABEL)
        self._labels = [index for index in labels if self._texts[index] not in _CASES]
        regions = {node.first: node.end for node in function.walk() if self._is_region(node)}
        index = function.first
        while index < function.end:
            self._note_mentions(index, index in regions)
            index = regions.get(index, index + 1)

    def _is_region(self, node: Node) -> bool:
        directive = self._source.directives.get(node.first)
        return node.kind is Kind.DIRECTIVE and directive is not None and directive.is_compute

    def _note_mentions(self, index: int, is_region: bool) -> None:
        if index in self._source.directives:
            for word in () if is_region else split(self._texts[index]):
                self._mentions[word].append(index)
        elif self._texts[index - 1] not in (".", "->"):
            self._mentions[self._texts[index]].append(index)

    def read_after(self, region: int, declared_at: int, redeclared_at: Sequence[int] = ()) -> bool:
        """For the variable whose declarator's name is the token `declared_at`.

        `redeclared_at` are the declarators of other variables with its name.
        """
        if declared_at not in self._exposed:
            self._exposed[declared_at] = self._stretches_before_reads(declared_at, set(redeclared_at))
        starts, furthest_ends = self._exposed[declared_at]
        count = bisect_left(starts, region)
        return count > 0 and furthest_ends[count - 1] > region

    def is_unset_at(self, region: int, declared_at: int) -> bool:
        """Whether a local has no initializer, and no way to the region passes a mention of it."""
        texts = self._texts
        if self._labels or not self._function.holds(declared_at) or texts[declared_at + 1] not in (",", ";"):
            return False
        path = self._function.path_to(region)
        if self._function.path_to(declared_at)[-1].kind is not Kind.SIMPLE:
            return False
        loops = [node for node in path if node.kind in LOOPS and node.first > declared_at]
        end = loops[0].end if loops and self._may_skip(loops[0], path, region) else region
        return not self._is_mentioned(declared_at, end)

    def is_fresh_at(self, directive: int, declared_at: int) -> bool:
        """Whether a local array has no initializer, and a directive outside loops is the first to name it."""
        texts, after = self._texts, declared_at + 1
        if self._labels or not self._function.holds(declared_at) or texts[after] != "[":
            return False
        while texts[after] == "[":
            after = self._source.tokens.find("]", after + 1, self._function.end) + 1
        if texts[after] not in (",", ";") or self._function.path_to(declared_at)[-1].kind is not Kind.SIMPLE:
            return False
        is_repeated = any(
            n.kind in LOOPS and n.first > declared_at for n in self._function.path_to(directive)
        )
        return not is_repeated and not self._is_mentioned(declared_at, directive)

    def _is_mentioned(self, declared_at: int, end: int) -> bool:
        texts, name = self._texts, self._texts[declared_at]
        return any(
            name in split(texts[index]) if index in self._source.directives else texts[index] == name
            for index in range(declared_at + 1, end)
        )

    def _may_skip(self, loop: Node, path: list[Node], region: int) -> bool:
        """Whether a loop's first iteration may pass the region by, which a later one then runs."""
        within = (node.kind for node in path if node.first > loop.first and node.first != region)
        is_direct = all(kind in (Kind.BLOCK, Kind.DIRECTIVE, Kind.GROUP) for kind in within)
        return not is_direct or "continue" in self._texts[loop.first : region]

    def _stretches_before_reads(self, declared_at: int, others: set[int]) -> tuple[list[int], list[int]]:
        """The stretches of tokens from which control reaches a read without passing an assignment."""
        owner = self._function.scope_of(declared_at)
        assignments = [(declared_at, owner.end)]  # where each takes effect, and how far it dominates
        stretches = []
        for index in self._mentions[self._texts[declared_at]]:
            if index <= declared_at or not owner.holds(index):
                continue
            path = self._function.path_to(index)
            if index in others:
                assignments.append((index, self._function.scope_of(index).end))
            elif assignment := self._assignment_at(index, path):
                assignments.append(assignment)
            elif self._may_escape(index):
                stretches.append((declared_at, owner.end))
            else:
                while assignments[-1][1] <= index:
                    assignments.pop()
                start = next(start for start, end in reversed(assignments) if start < index < end)
                loops = (node.end for node in path if node.kind in LOOPS and node.first > start)
                end = next(loops, index)
                stretches.append((declared_at, owner.end) if self._has_label(start, end) else (start, end))
        stretches.sort()
        furthest_ends: list[int] = []
        for _, end in stretches:
            furthest_ends.append(max([end, *furthest_ends[-1:]]))
        return [start for start, _ in stretches], furthest_ends

    def _may_escape(self, index: int) -> bool:
        while self._texts[index - 1] == "(":
            index -= 1
        before = self._texts[index - 2]
        is_bitwise = before == "]" or (before[-1:].isalnum() and before not in ("return", "else"))
        return self._texts[index - 1] == "&" and not is_bitwise

    def _has_label(self, start: int, end: int) -> bool:
        """A `goto` may bring control there from anywhere."""
        return bisect_left(self._labels, start) < bisect_left(self._labels, end)

    def _assignment_at(self, index: int, path: list[Node]) -> tuple[int, int] | None:
        """A plain `x = …`. It dominates what follows only as a statement or at the start of a `for`."""
        if self._texts[index + 1] != "=" or self._texts[index - 1] == "*":
            return None
        node = path[-1]
        semicolon = self._source.tokens.find(";", index, node.end)
        is_first = index == node.first + 2 or self._texts[index - 1] == ","
        starts_loop = (
            is_first
            and node.kind is Kind.FOR
            and semicolon == self._source.tokens.find(";", node.first + 2, node.end)
        )
        if not starts_loop and not (node.kind is Kind.SIMPLE and node.first == index):
            return (index, index + 1)
        parent = path[-2]
        if parent.kind is not Kind.BLOCK:
            return (semicolon, node.end)
        later = (each.first for each in parent.children if each.first > index)
        return (semicolon, next((first for first in later if self._texts[first] in _CASES), parent.end))
