"""A directive's data items, resolved against one execution's operands."""

from collections.abc import Sequence

from ...model.host import Form
from ...model.manifest import Configuration, DataItem, Range, SitePlan
from ...model.types import Record
from ...model.words import Construct, Word
from . import clauses
from .claims import Claim, Role, claims_of, component_data, deepen, evaluate_bounds, pointer_itself
from .common_blocks import members_by_block, whole_block
from .declared import follow_reallocation
from .environment import DataEnvironment
from .mappings import Cause, Mapping
from .operands import UNKNOWN, HostData, Value
from .sections import contiguous

_LOOK_UPS = frozenset({Word.ATTACH, Word.DETACH, Word.USE_DEVICE})
_PRESENCE_TESTS = frozenset({Word.PRESENT, Word.NO_CREATE})
_UPDATES = frozenset({Word.HOST, Word.DEVICE})


class Items:
    """`claims` holds all, in written order; `of_item` the first of each item, by its index."""

    def __init__(
        self, device: DataEnvironment, site: SitePlan, values: Sequence[Value], configuration: Configuration
    ) -> None:
        self.device = device
        self.site = site
        self.values = values
        self._configuration = configuration
        self._followed: set[int] = set()
        self.created: set[Mapping] = set()
        self._is_open = False
        self._is_renewable = True  # not if the claims depend on what was absent
        self.claims: list[Claim] = []
        self.of_item: dict[int, Claim] = {}
        for index, item in enumerate(site.items):
            if item.component is None and item.clause not in (Word.DEVICEPTR, Word.LINK):
                self._add(index, item, self._operand(item))
        if site.construct not in (Construct.UPDATE, Construct.HOST_DATA):
            for members in members_by_block(self.claims):
                self._join(members)

    def enter(self, queue: int | None, *, structured: bool) -> None:
        device = self.device
        self._is_open = structured
        created = self.created = clauses.enter(device, self.claims, queue, structured=structured)
        if created:
            entered = len(self.claims)
            self._add_components(created)
            clauses.enter(device, self.claims[entered:], queue, structured=structured)
        clauses.attach(device, self.claims, queue)

    def renew(self) -> bool:
        """Make ready for another execution with the same operands, if these claims will still do."""
        if self._is_open or not self._is_renewable:
            return False
        for claim in self.claims:
            mapping = claim.mapping
            if mapping and mapping not in self.created:
                if not (mapping.structured or mapping.dynamic):
                    return False
                # Counting on a mapping once more, for a clause that would not copy, is nothing new to tell.
                claim.is_settled = claim.is_settled or self._only_counts(claim, mapping)
            if not claim.is_settled:
                claim.mapping = None
                claim.cause = Cause(self.site.span, *claim.cause[1:])
            claim.is_attached = False
        return True

    def _only_counts(self, claim: Claim, mapping: Mapping) -> bool:
        is_held = mapping.holds(claim.section.start, max(1, claim.section.size))
        return is_held and (claim.is_implicit or claim.word in _PRESENCE_TESTS)

    def enter_again(self) -> None:
        """Repeat an entry that found everything present and attached, without reading host memory anew."""
        table = self.device.table
        for claim in self.claims:
            if claim.mapping and (mapping := table.overlapping(claim.mapping.host)):
                claim.mapping = mapping
                mapping.structured += 1
            if claim.is_attached and claim.data and (container := table.overlapping(claim.data.holder)):
                container.attachments[claim.data.holder].count += 1

    def leave(self, queue: int | None) -> None:
        self._is_open = False
        if end := self.site.end:
            for claim in self.claims:
                if claim.cause.span is not end:
                    claim.cause = Cause(end, *claim.cause[1:])
        in_written_order = self._configuration.profile.exits_in_written_order
        clauses.leave(self.device, self.claims if in_written_order else self.claims[::-1], queue)

    def _operand(self, item: DataItem) -> HostData:
        data = self.values[item.operand]
        assert isinstance(data, HostData)
        return data

    def _join(self, members: list[Claim]) -> None:
        whole = whole_block(members, self.device.table)
        self._is_renewable &= bool(whole and self.device.table.overlapping(whole.section.start))
        if whole:
            self.claims[self.claims.index(members[0])] = whole
            self.claims = [claim for claim in self.claims if claim not in members]
            self.of_item |= {index: whole for index, claim in self.of_item.items() if claim in members}

    def _add_components(self, created: set[Mapping]) -> None:
        """The members of a record that this construct has only now brought to the device."""
        for index, item in enumerate(self.site.items):
            if not item.component:
                continue
            parent = self._operand(item)
            if self.device.table.overlapping(parent.address) in created:
                self._is_renewable = False
                member = component_data(parent, item.component, self.device.host)
                if member:
                    self._add(index, item, member)

    def _add(self, index: int, item: DataItem, data: HostData) -> None:
        word, host = item.clause, self.device.host
        cause = Cause(self.site.span, word, self.site, item, data)
        if data.variable.form is Form.ALLOCATABLE and self.site.construct is not Construct.EXIT_DATA:
            follow_reallocation(self.device, cause, data)
        if word in _LOOK_UPS and not item.ranges:
            claims = [_open_ended(word, cause)]
        elif data.is_c_pointer and not item.ranges and not item.implicit and data.axes:
            claims = self._bare_pointer(item, cause, data)
        else:
            bounds = evaluate_bounds(data, self._ranges(item, data), self.values, host)
            claims = claims_of(word, cause, bounds, host)
            if self._configuration.deep_copy and data.is_fortran and word not in _PRESENCE_TESTS:
                claims += deepen(claims[0], host, self._followed)
        self.of_item[index] = claims[0]
        self.claims += claims

    def _ranges(self, item: DataItem, data: HostData) -> Sequence[Range]:
        """If the program mapped a `T**` table itself, the rows are its own affair too."""
        if not item.implicit or not data.variable.indirect:
            return item.ranges
        if self.device.table.made_from(data.address) or self.device.table.overlapping(data.address):
            return item.ranges[: len(data.direct_axes)]
        self._is_renewable = False
        return item.ranges

    def _bare_pointer(self, item: DataItem, cause: Cause, data: HostData) -> list[Claim]:
        """A C pointer with no bounds is a scalar to the specification, but programs mean its target."""
        word, host = item.clause, self.device.host
        if data.axes[0].extent != UNKNOWN and word not in _PRESENCE_TESTS:  # a parameter `a[N]`
            return claims_of(word, cause, evaluate_bounds(data, (), (), host), host)
        target = _open_ended(word, cause)
        is_present = data.address and clauses.look_up(self.device, target)
        self._is_renewable &= bool(is_present) and word not in _UPDATES
        if not is_present and data.holder and self._means_pointer_itself(item, data):
            return [pointer_itself(word, cause)]
        if word not in _UPDATES and (is_present or word not in clauses.CREATING):
            return [target]
        return claims_of(word, cause, [(0, 0, 1), *evaluate_bounds(data, (), (), host)[1:]], host)

    def _means_pointer_itself(self, item: DataItem, data: HostData) -> bool:
        site = self.site
        if item.name == "this":
            return False
        container = self.device.table.overlapping(data.holder)
        if site.construct is Construct.EXIT_DATA:
            return container is not None and container.name == item.name
        if item.clause not in clauses.CREATING:
            return container is not None
        if container:
            return container.name == item.name
        if any(other.name == item.name and other.ranges for other in site.items):
            return True
        if not self._configuration.profile.accepts_extensions:
            return True
        return site.construct is Construct.ENTER_DATA and not isinstance(data.variable.element, Record)


def _open_ended(word: Word, cause: Cause) -> Claim:
    assert cause.data
    return Claim(word, cause, contiguous(cause.data.address, 0), Role.OPEN_ENDED)
