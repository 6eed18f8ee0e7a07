"""The pieces of device memory that a region can reach, and the types that they hold."""

from collections.abc import Iterator

from ...model.host import Form, HostVariable
from ...model.manifest import KernelPlan
from ...model.types import Descriptor, Pointer, Void, size_of
from ..data.claims import member_data
from ..data.environment import DataEnvironment
from ..data.mappings import Allocation, Attachment, Mapping
from ..data.operands import HostData
from ..launching.region import Region
from .comparison import View
from .paths import member_at


class Block:
    """A mapping's device copy, or memory that the program allocated by a call."""

    def __init__(self, owner: Mapping | Allocation) -> None:
        self.mapping = owner if isinstance(owner, Mapping) else None
        self.host = self.mapping.host if self.mapping else 0
        self.key = key_of(owner)
        self.address, self.size = owner.address, owner.size
        self.is_shared = isinstance(owner, Allocation) and owner.shared
        self.is_used_by_address = self.mapping is None  # as `deviceptr` data is
        self.writer: KernelPlan | None = None  # the region's last kernel that may write it
        self.written_as: set[int | str] = set()  # by operand or link name, as in `Ordering`
        self.seen_as: dict[int, HostData] = {}  # by the offset of each one's first element

    @property
    def is_mere_bytes(self) -> bool:
        """Whether it was made with no type, and nothing shows it to be a table of pointers."""
        if not self.mapping:
            return True
        data = self.mapping.cause.data
        return not self.mapping.attachments and (not data or isinstance(data.variable.element, Void))

    def see(self, data: HostData | None, origin: int) -> None:
        if data and is_typed(data):
            self.seen_as.setdefault(origin, data)

    def views(self) -> list[View]:
        """The clause's own type counts, unless it mapped mere bytes, which kernels may carve up."""
        seen_as = self.seen_as
        own = self.mapping.cause.data if self.mapping else None
        if own and is_typed(own) and (own.element_size > 1 or not seen_as):
            seen_as = {own.address - self.host: own}
        elif own:
            seen_as = {each.address - self.host: each for each in own.members if is_typed(each)} | seen_as
        origins = sorted(seen_as)
        bounds = [0, *(min(max(0, origin), self.size) for origin in origins[1:]), self.size]
        return [View(seen_as[origin], origin, *bounds[n : n + 2]) for n, origin in enumerate(origins)]


def key_of(owner: Mapping | Allocation) -> int:
    return owner.number if isinstance(owner, Mapping) else -owner.address


def is_typed(data: HostData) -> bool:
    element = data.variable.element
    is_known = element is not None and not isinstance(element, Void)
    return is_known and data.element_size > 0 and not data.variable.indirect


def owner_at(device: DataEnvironment, address: int) -> Mapping | Allocation | None:
    return device.table.at_address(address) or device.allocations.find(address)


class Reach:
    """What a region's kernels are given, and all that is attached to that."""

    def __init__(self, device: DataEnvironment, region: Region) -> None:
        self._device = device
        self.blocks: dict[int, Block] = {}
        for allocation in device.host.shared_allocations:
            self._block(allocation)
        for kernel, (parameter, address, mapping, _), data in region.uses():
            owner = mapping or owner_at(device, address)
            if not owner:
                continue
            block = self._block(owner)
            block.is_used_by_address |= mapping is None
            block.see(data, address - block.address)
            variable = parameter.link_name if parameter.operand is None else parameter.operand
            for reached in self._with_attached(block):
                # A pointer that is passed by value says nothing about writes to its target.
                if (parameter.writes or mapping is None or reached is not block) and not reached.is_shared:
                    reached.writer = kernel
                    reached.written_as.add(variable)

    def widen(self, kernel: KernelPlan) -> None:
        """For a region that finds device addresses in its data, and so may reach anything."""
        owners: list[Mapping | Allocation] = [*self._device.allocations, *self._device.table]
        for block in map(self._block, owners):
            block.is_used_by_address = True
            block.writer = block.writer or kernel

    def _block(self, owner: Mapping | Allocation) -> Block:
        return self.blocks.get(key_of(owner)) or self.blocks.setdefault(key_of(owner), Block(owner))

    def _with_attached(self, first: Block) -> Iterator[Block]:
        pending, found = [first], {first.key}
        while pending:
            yield (block := pending.pop())
            for holder, attachment in block.mapping.attachments.items() if block.mapping else ():
                target = self._target_of(attachment)
                if target and target.number not in found:
                    found.add(target.number)
                    pending.append(member := self._block(target))
                    if not (target.cause.data and is_typed(target.cause.data)):
                        member.see(self._member(block, holder), attachment.target - target.host)

    def _target_of(self, attachment: Attachment) -> Mapping | None:
        table = self._device.table
        return table.made_from(attachment.target) or table.overlapping(attachment.target)

    def _member(self, container: Block, holder: int) -> HostData | None:
        """A call maps bytes, and it is the pointer to them that has a type."""
        offset = holder - container.host
        for view in container.views():
            if not view.start <= offset < view.end:
                continue
            data, inside = view.data, (offset - view.origin) % view.data.element_size
            member = member_at(view.element, 8 * inside, data.is_fortran)
            if not member:
                return None
            name = data.element_at(data.address + offset - view.origin) + member.path
            match member.type:
                case Descriptor(element, rank):
                    variable = HostVariable(name, Form.POINTER, rank, element)
                case Pointer(target) if not isinstance(target, Pointer) and size_of(target):
                    variable = HostVariable(name, Form.POINTER, int(not data.is_fortran), target)
                case _:
                    return None
            return member_data(holder, variable, data.is_fortran, self._device.host)
        return None
