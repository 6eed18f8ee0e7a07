"""Device memory in blocks of 512 bytes, kept for reuse when freed, as the vendor's runtime keeps it."""

from heapq import heapify, heappop, heappush

from ...model.types import round_up
from ..devices.backend import Backend

BLOCK_SIZE = 512
IDLE_ALLOWANCE = 256 << 20  # beyond this and the most that was in use, deleted blocks are given back


class BlockPool:
    def __init__(self, backend: Backend, keeps_blocks: bool = True) -> None:
        self._backend = backend
        self._keeps_blocks = keeps_blocks
        self._deleted: dict[int, list[int]] = {}  # a heap of addresses for each size
        self._used_bytes = self._most_used_bytes = 0
        self.allocated: dict[int, int] = {}  # sizes by address
        self.idle_bytes = 0

    def deleted(self) -> list[tuple[int, int]]:
        """Addresses and sizes, by size."""
        return [(address, size) for size, heap in sorted(self._deleted.items()) for address in sorted(heap)]

    def take(self, size: int) -> int:
        """0 if the device has no room."""
        size = round_up(size, BLOCK_SIZE)
        if heap := self._deleted.get(size):
            address = heappop(heap)
            self.idle_bytes -= size
        else:
            if self.idle_bytes > self._most_used_bytes + IDLE_ALLOWANCE:
                self.trim()
            if not (address := self._backend.allocate(size)):
                return 0
        self._use(address, size)
        return address

    def take_block(self, address: int, size: int) -> None:
        """One that is known to be among the deleted."""
        size = round_up(size, BLOCK_SIZE)
        self._deleted[size].remove(address)
        heapify(self._deleted[size])
        self.idle_bytes -= size
        self._use(address, size)

    def _use(self, address: int, size: int) -> None:
        self.allocated[address] = size
        self._used_bytes += size
        self._most_used_bytes = max(self._most_used_bytes, self._used_bytes)

    def give(self, address: int) -> None:
        size = self.allocated.pop(address)
        self._used_bytes -= size
        if self._keeps_blocks:
            heappush(self._deleted.setdefault(size, []), address)
            self.idle_bytes += size
        else:
            self._backend.release(address, size)

    def trim(self) -> None:
        for address, size in self.deleted():
            self._backend.release(address, size)
        self._deleted.clear()
        self.idle_bytes = 0
