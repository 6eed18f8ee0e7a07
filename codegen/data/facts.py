"""What is known about a compute region and the host variables that it uses, before it is scheduled."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from ...model.directives.parsed import Clause, Directive
from ...model.directives.words import Construct, Word
from ...model.ir.expressions import Expression, Variable
from ...model.ir.operands import Form, HostVariable
from ...model.ir.statements import Body, Loop, Selection
from ...model.ir.traversal import bodies, walk
from ...model.ir.types import Descriptor, Pointer, Type, is_scalar
from ...model.ir.unit import Capture, Region, Site
from ..analysis.accesses import Access, Accesses
from ..analysis.aliasing import Aliasing, Role, has_fixed_subscripts
from ..analysis.annotations import (
    Reduced,
    privates_around,
    privates_of,
    reductions_of,
    root_of,
    selections_of,
)
from ..analysis.flow import flow_of
from ..analysis.invariance import Invariance
from ..analysis.jumps import early_exits
from ..analysis.locations import Index, Location, takes_in
from ..scheduling.sections import section_of
from .clauses import Visible
from .formulas import HostFormulas

_REFERRING = (Role.PARAMETER, Role.POINTER, Role.ANYTHING)


@dataclass(frozen=True)
class RegionFacts:
    site: Site
    region: Region
    visible: Visible
    accesses: Accesses
    read_by_regions: Container[str]  # the names whose values any region of the unit starts from
    trusts_types: bool = True

    @property
    def construct(self) -> Construct:
        return self.site.directive.construct

    @cached_property
    def operands(self) -> dict[Variable, int]:
        return {capture.variable: capture.operand for capture in self.region.captures}

    def host(self, variable: Variable) -> HostVariable:
        host = self.site.operands[self.operands[variable]]
        assert isinstance(host, HostVariable)
        return host

    def clause(self, variable: Variable) -> Word | None:
        return None if variable.artificial else self.visible.clauses.get(self.host(variable).name)

    def is_plain_scalar(self, variable: Variable) -> bool:
        """As the specification has it, a Fortran pointer or allocatable is an aggregate."""
        return _is_number(variable) and self.host(variable).form is Form.OBJECT

    def default_map(self, variable: Variable) -> str:
        """What `defaultmap` says of a variable that no clause names; empty if nothing."""
        return default_map(self.site.directive, variable, self.host(variable))

    def is_read_later(self, variable: Variable) -> bool:
        host = self.host(variable)
        return host.read_later or host.name in self.read_by_regions

    @property
    def inputs(self) -> set[str]:
        """The names whose values the region starts from."""
        return {self.host(variable).name for variable in self.operands if variable in self.exposed}

    @cached_property
    def mapped_scalars(self) -> frozenset[Variable]:
        return self._aliased_scalars | frozenset(
            variable
            for variable in filter(_is_number, self.operands)
            if self.clause(variable)
            or self.host(variable).declared
            or not self.is_plain_scalar(variable)
            or self.default_map(variable) not in ("", "firstprivate", "none")
        )

    @cached_property
    def _aliased_scalars(self) -> frozenset[Variable]:
        """Those that `kernels` may change under one name and use under another, as through a reference."""
        aliasing, uses = self._written_aliasing, self.shared_accesses
        scalars = {each for each in self.operands.keys() & uses.keys() if self.is_plain_scalar(each)}
        references = [each for each in scalars if aliasing.roles[each] in _REFERRING]
        found = set()
        for reference in references if self.construct is Construct.KERNELS else ():
            for other in uses.keys() - {reference}:
                is_local = other in scalars and not (self.host(other).link_name or other in references)
                if is_local and aliasing.roles[reference] is Role.PARAMETER:
                    continue
                pair = uses[reference], uses[other]
                if any(aliasing.find_alias(*each, in_any_loop=True) for each in (pair, pair[::-1])):
                    found |= {reference, other} & scalars
        return frozenset(found)

    @cached_property
    def all_accesses(self) -> list[Access]:
        return self.accesses.of(self.region.body)

    @cached_property
    def written(self) -> set[Variable]:
        return self.accesses.written(self.region.body)

    @cached_property
    def exposed(self) -> frozenset[Variable]:
        return flow_of(self.region.body, self.accesses).exposed

    @cached_property
    def loops(self) -> list[Loop]:
        return [node for node in walk(self.region.body) if isinstance(node, Loop)]

    @cached_property
    def indices(self) -> set[Variable]:
        """Variables that only loops assign, and whose last values the host does not get."""
        indices = [loop.index for loop in self.loops]
        writes = [a.location.root for a in self.all_accesses if a.writes and a.location.is_direct]
        counted = {index for index in indices if indices.count(index) == writes.count(index)}
        return counted - self.wanted_indices

    @cached_property
    def wanted_indices(self) -> frozenset[Variable]:
        """A last value can cost a loop its gangs, so one that the host only might read is left behind."""
        copies_scalars, is_serial = self.construct is Construct.KERNELS, self.construct is Construct.SERIAL
        searches = {loop.index for loop in _bare_loops(self.region.body, only_left_early=True)}
        wanted = set()
        for loop in _bare_loops(self.region.body):
            if loop.index not in self.operands:
                continue
            host, is_in_c = self.host(loop.index), loop.comparison is not None
            is_copied = loop.index in self.mapped_scalars or (copies_scalars and host.read_later)
            is_read_in_c = is_in_c and host.read_later and not host.link_name
            if is_copied and (is_serial or is_read_in_c or loop.index in searches):
                wanted.add(loop.index)
        return frozenset(wanted)

    @cached_property
    def invariance(self) -> Invariance:
        return Invariance(self.region.body, self.accesses)

    @cached_property
    def aliasing(self) -> Aliasing:
        """A scalar that is passed by value no longer refers to anything."""
        written = self._written_aliasing
        copies = (each for each in self.operands.keys() - self.mapped_scalars if self.is_plain_scalar(each))
        own = {each: Role.TARGET for each in copies if written.roles[each] in _REFERRING}
        return replace(written, roles={**written.roles, **own})

    @cached_property
    def _written_aliasing(self) -> Aliasing:
        captures = self.region.captures
        roles = {capture.variable: _role(capture, self.host(capture.variable)) for capture in captures}
        link_names = {variable: self.host(variable).link_name for variable in self.operands}
        return Aliasing(roles, link_names, self.trusts_types)

    def is_fixed(self, expression: Expression) -> bool:
        """Whether the region changes its value under no name at all."""
        if not self.invariance(expression):
            return False
        reads = self.accesses.of(self.invariance.outside(expression))
        if not reads or self.aliasing.find_alias(self._writes, reads):
            return not reads
        # `*p` steps through no array, so it may be any scalar that lies in device memory.
        stored = (each for each in reads if each.location.steps or each.location.root in self.mapped_scalars)
        single = (each for each in self._writes if has_fixed_subscripts(each.location))
        return self.aliasing.find_alias(single, stored, in_any_loop=True) is None

    @cached_property
    def _writes(self) -> list[Access]:
        return list({access.location: access for access in self.all_accesses if access.writes}.values())

    @cached_property
    def formulas(self) -> HostFormulas:
        on_host = {v: number for v, number in self.operands.items() if self.clause(v) is not Word.DEVICEPTR}
        return HostFormulas(on_host, self.invariance)

    @cached_property
    def own_copies(self) -> list[tuple[Word, Selection]]:
        """The construct's `private` and `firstprivate`. On a combined one, `private` is the loop's."""
        words = (Word.FIRSTPRIVATE,) if self.site.directive.combined else (Word.PRIVATE, Word.FIRSTPRIVATE)
        reduced = [selection.place for _, selection in self.own_reductions]  # which prevails
        listed = selections_of(self.region.annotation)
        return [(c.word, each) for c, each in listed if c.word in words and each.place not in reduced]

    @cached_property
    def own_reductions(self) -> list[Reduced]:
        return [(c.operator, s) for c, s in selections_of(self.region.annotation) if c.word is Word.REDUCTION]

    @cached_property
    def all_selections(self) -> list[tuple[Clause, Selection]]:
        annotations = (self.region.annotation, *(loop.annotation for loop in self.loops))
        return [pair for annotation in annotations for pair in selections_of(annotation)]

    @cached_property
    def shared_accesses(self) -> dict[Variable, list[Access]]:
        """By variable, the accesses that no private copy takes. A reduction touches its whole section."""
        found: dict[Variable, list[Access]] = {}
        own = [selection for _, selection in self.own_copies]
        for access in self.all_accesses:
            around = privates_around(access.context)
            if not any(self._takes_in(selection, access.location) for selection in (*own, *around)):
                found.setdefault(access.location.root, []).append(access)
        into_privates = {
            id(selection)
            for outer in self.loops
            for private in privates_of(outer)
            for inner in walk(outer.body)
            if isinstance(inner, Loop)
            for _, selection in reductions_of(inner)
            if selection.place == private.place
        }
        for clause, selection in self.all_selections:
            is_shared = clause.word is Word.REDUCTION and id(selection) not in into_privates
            for access in self._reduced(selection) if is_shared else ():
                if access.location.root is root_of(selection):
                    found.setdefault(access.location.root, []).append(access)
        return found

    def mapped_accesses(self, variable: Variable) -> list[Access]:
        """Those that decide what is moved. Under a reduction, its section does, whatever the subscripts."""

        def is_reduced(access: Access) -> bool:
            loops = (part for part in access.context if isinstance(part, Loop))
            around = (*self.own_reductions, *(each for loop in loops for each in reductions_of(loop)))
            return any(
                each.ranges and section_of(each) and self._takes_in(each, access.location)
                for _, each in around
            )

        uses = self.shared_accesses.get(variable, [])  # those that stand for a section have no line
        return [use for use in uses if not (use.span.line and is_reduced(use))]

    def _takes_in(self, selection: Selection, location: Location) -> bool:
        return any(takes_in(place, selection, location) for place in self.accesses.locate(selection.place))

    def _reduced(self, selection: Selection) -> Iterator[Access]:
        section = section_of(selection)
        if section is None:
            locations = [] if selection.ranges else self.accesses.locate(selection.place)
        else:
            ends = (Index((end,), is_view(section.array.type)) for end in (section.first, section.last))
            locations = [place.then(end) for end in ends for place in self.accesses.locate(section.array)]
        yield from (Access(location, writes) for location in locations for writes in (False, True))


def _bare_loops(body: Body, *, only_left_early: bool = False) -> Iterator[Loop]:
    """Those with no `loop` directive on them or around them, which would make their indices private."""
    for statement in body:
        if isinstance(statement, Loop):
            if (
                statement.annotation
                or statement.concurrent
                or (only_left_early and not early_exits(statement))
            ):
                continue
            yield statement
        for part in bodies(statement):
            yield from _bare_loops(part, only_left_early=only_left_early)


def _role(capture: Capture, host: HostVariable) -> Role:
    if capture.aliasing == "pointer" and host.is_dummy:
        return Role.PARAMETER
    if capture.aliasing is not None:
        return Role[capture.aliasing.upper()]
    if host.form is not Form.POINTER:
        return Role.TARGET
    return Role.RESTRICT if host.is_restrict else Role.PARAMETER if host.is_dummy else Role.POINTER


def default_map(directive: Directive, variable: Variable, host: HostVariable) -> str:
    category = "scalar" if is_scalar(variable.type) else "aggregate"
    category = {Form.POINTER: "pointer", Form.ALLOCATABLE: "allocatable"}.get(host.form, category)
    clauses = (clause for clause in directive.clauses if clause.word is Word.DEFAULT_MAP)
    behaviour = next((clause.names[0] for clause in clauses if category in clause.names[1:]), "")
    # A C pointer that was mapped itself would keep the host's address. So its target is looked up.
    is_kept = behaviour in ("none", "firstprivate") or not isinstance(variable.type, Pointer)
    return behaviour if behaviour != "default" and is_kept and not variable.artificial else ""


def is_view(type: Type) -> bool:
    return isinstance(type, Pointer | Descriptor)


def _is_number(variable: Variable) -> bool:
    return is_scalar(variable.type) and not isinstance(variable.type, Pointer)
