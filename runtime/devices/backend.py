"""What a device must be able to do. A `queue` of None means: finish before returning."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from ...model.manifest import Assumption, KernelPlan, UnitPlan
from ..data.sections import Section
from .tape import GangCount, Tape

Steps = Sequence[tuple[int, int, int]]  # count, stride at the destination, stride at the source


class Launch(NamedTuple):
    unit: UnitPlan
    kernel: KernelPlan
    arguments: bytearray
    values: Sequence[tuple[int, int, int]]  # the offset, host address and size of each copied value
    gangs: tuple[int, int, int]
    workers: int
    vector_length: int
    gang_count: GangCount
    broken: tuple[Assumption, ...]


class Backend(Protocol):
    name: str
    driver: str
    tape: Tape | None  # while set, all work is also recorded there
    changes: int  # of the kind that outdates tapes: memory given back, or a new queue

    def memory(self) -> tuple[int, int]:
        """The free and the total bytes."""

    def allocate(self, size: int) -> int:
        """0 if there is no room."""

    def release(self, address: int, size: int) -> None: ...

    def allocate_shared(self, size: int) -> int:
        """Memory that has one address on both sides."""

    def release_shared(self, address: int, size: int) -> None: ...

    def retire(self, address: int, queue: int | None) -> None:
        """A block goes back to its pool while this queue may still be using it."""

    def reuse(self, address: int, queue: int | None) -> None:
        """A block leaves its pool, for use on this queue."""

    def upload(self, address: int, host: int, run: int, steps: Steps, queue: int | None) -> bool:
        """False if the host memory is not there."""

    def download(self, host: int, address: int, run: int, steps: Steps, queue: int | None) -> bool: ...

    def storage(self, address: int) -> int:
        """Where the runtime can read device memory without copying it, or 0."""

    def write(self, address: int, content: bytes, queue: int | None) -> None: ...

    def copy(self, address: int, source: int, size: int, queue: int | None) -> None: ...

    def fill(self, address: int, byte: int, size: int, queue: int | None) -> None: ...

    def launch(self, launch: Launch, queue: int | None) -> float:
        """Runs a kernel and its finisher, and gives the seconds that the host spent on them."""

    def wait(self, queues: Sequence[int] | None, waiter: int | None) -> None: ...

    def is_idle(self, queue: int | None) -> bool:
        """None asks about all queues."""

    def stream(self, queue: int) -> int:
        """A handle that stands for the queue in CUDA calls."""


def mirrored(section: Section) -> Steps:
    return [(count, stride, stride) for count, stride in section.steps]
