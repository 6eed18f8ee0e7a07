"""What has happened to each mapping, so that findings can name the earlier events."""

from collections import OrderedDict, deque
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from ...model.report import Direction
from ...model.span import Span
from .. import events
from ..data.mappings import Allocation, Cause, Mapping
from ..data.operands import HostData

Key = TypeVar("Key", bound=Hashable)
_MOST_GHOSTS = 10_000
_MOST_RECENT = 256
_COPYING = ("copy", "acc_copy", "acc_pcopy", "acc_present_or_copy")


class Numbering(Generic[Key]):
    """Numbers things from 1, for native code to tell apart."""

    def __init__(self) -> None:
        self._numbers: dict[Key, int] = {}
        self._keys: list[Key] = []

    def number(self, key: Key) -> int:
        if key not in self._numbers:
            self._keys.append(key)
            self._numbers[key] = len(self._keys)
        return self._numbers[key]

    def __getitem__(self, number: int) -> Key:
        return self._keys[number - 1]


@dataclass(slots=True)
class Life:
    mapping: Mapping
    label: int
    views: dict[str, HostData] = field(default_factory=dict)  # by each name that the program has used for it
    upload: Cause | None = None
    download: Cause | None = None
    last_transfer: Cause | None = None
    skipped_upload: Cause | None = None  # a copying clause that found the data present
    skipped_download: Cause | None = None  # one that left it present
    references: dict[Span, Cause] = field(default_factory=dict)  # that raised the dynamic count further
    pointers: dict[int, Mapping] = field(default_factory=dict)  # attached to it: where each lies, and in what
    removal: Cause | None = None
    host_is_gone: bool = False

    def still_attached(self) -> list[tuple[Mapping, int]]:
        """The pointers that lead here, each as its container and its own host address."""
        return [
            (container, holder)
            for holder, container in self.pointers.items()
            if (attachment := container.attachments.get(holder))
            and (container.structured or container.dynamic)
            and self.mapping.to_device(attachment.target) == attachment.address
        ]


class History:
    def __init__(self, watch: events.Watch) -> None:
        self.labels: Numbering[tuple[Span, str]] = Numbering()
        self.lives: dict[int, Life] = {}  # by device address
        self.allocations: dict[int, Allocation] = {}
        self.left_dangling: dict[int, Life] = {}  # removed with pointers attached, by device address
        self._ghosts: OrderedDict[int, Life] = OrderedDict()  # by host address
        self._recent: deque[Life] = deque(maxlen=_MOST_RECENT)
        watch.listen(events.Counted, self._counted)
        watch.listen(events.Transferred, self._transferred)

    def begin(self, mapping: Mapping) -> Life:
        cause = mapping.cause
        life = self.lives[mapping.address] = Life(mapping, self.labels.number((cause.span, cause.name)))
        if cause.data:
            life.views[cause.name or cause.data.variable.name] = cause.data
            life.views |= {member.variable.name: member for member in cause.data.members}
        return life

    def end(self, mapping: Mapping, cause: Cause, *, haunts: bool) -> None:
        life = self.lives.pop(mapping.address)
        life.removal = cause
        self._recent.appendleft(life)
        if life.still_attached():
            self.left_dangling[mapping.address] = life
        if haunts:
            self._ghosts.pop(mapping.host, None)
            self._ghosts[mapping.host] = life
            if len(self._ghosts) > _MOST_GHOSTS:
                self._ghosts.popitem(last=False)

    def ghost_at(self, host: int) -> Life | None:
        ghosts = reversed(self._ghosts.values())
        return next((ghost for ghost in ghosts if ghost.mapping.holds(host, 1)), None)

    def former_target(self, container: Mapping, holder: int) -> Life | None:
        return next(
            (life for life in self.left_dangling.values() if life.pointers.get(holder) is container), None
        )

    def recently_at(self, host: int) -> Life | None:
        return next((life for life in self._recent if life.mapping.holds(host, 1)), None)

    def life_at(self, address: int) -> Life | None:
        """By a device address."""
        lives = self.lives.values()
        return next((life for life in lives if 0 <= address - life.mapping.address < life.mapping.size), None)

    def life_of(self, host: int) -> Life | None:
        return next((life for life in self.lives.values() if life.mapping.holds(host, 1)), None)

    def note_view(self, mapping: Mapping, data: HostData) -> None:
        if life := self.lives.get(mapping.address):
            life.views.setdefault(data.variable.name, data)

    def _counted(self, event: events.Counted) -> None:
        cause, life = event.cause, self.lives.get(event.mapping.address)
        if life is None:
            return
        if cause.data and (cause.data.members or cause.name not in life.views):
            for data in cause.data.members or (cause.data,):
                self.note_view(event.mapping, data)
        if event.change > 0 and (cause.site is None or cause.site.construct == "enter data"):
            life.references[cause.span] = cause
        if cause.action.startswith(_COPYING) and not (cause.item and cause.item.implicit):
            if event.change > 0 and "copyout" not in cause.action:
                life.skipped_upload = cause
            elif event.change < 0 and "copyin" not in cause.action:
                life.skipped_download = cause

    def _transferred(self, event: events.Transferred) -> None:
        transfer = event.transfer
        life = self.lives.get(transfer.mapping.address) if transfer.mapping else None
        if life is None:
            return
        life.last_transfer = transfer.cause
        if transfer.direction is Direction.TO_DEVICE:
            life.upload, life.skipped_upload = transfer.cause, None
        else:
            life.download, life.skipped_download = transfer.cause, None
