"""One number for all that a tape depends on in the devices: what is present, and where.

Reference counts are no part of it.
"""

from ...model.report import Direction
from .. import events, shim
from ..data.mappings import Mapping
from ..process import Process


class DeviceState:
    def __init__(self, process: Process) -> None:
        self._process = process
        self._layout = 0  # the exclusive or of a hash for each mapping, allocation and attached pointer
        self._pointers: dict[tuple[int, int], int] = {}
        self.pointer_changes = 0
        listen = process.announcer.listen
        listen(events.Mapped, lambda event: self._toggle_mapping(event.mapping))
        listen(events.Unmapped, lambda event: self._toggle_mapping(event.mapping))
        listen(events.Allocated, lambda event: self._toggle(event.allocation[:3]))
        listen(events.Freed, lambda event: self._toggle(event.allocation[:3]))
        listen(events.Attached, lambda event: self._note_pointer(event.mapping, event.host))
        listen(events.Detached, lambda event: self._note_pointer(event.mapping, event.host))
        listen(events.Transferring, self._transferring)

    def now(self) -> int:
        """A tape's passing blocks stay free as long as the same ones are in use and none is given back."""
        process = self._process
        changes = [device.backend.changes for device in process.devices.values()]
        selections = [
            (thread.on_host, thread.device_number, thread.default_queue)
            for thread in process.threads.values()
        ]
        return hash((self._layout, shim.gpu_is_private.value, *changes, *selections))

    def _toggle(self, facts: tuple[object, ...]) -> None:
        self._layout ^= hash(repr(facts))

    def _toggle_mapping(self, mapping: Mapping) -> None:
        self._toggle((mapping.device, mapping.host, mapping.size, mapping.address, mapping.base))

    def _note_pointer(self, mapping: Mapping, holder: int, is_overwritten: bool = False) -> None:
        self.pointer_changes += 1
        self._layout ^= self._pointers.pop((mapping.device, holder), 0)
        if attachment := mapping.attachments.get(holder):
            mark = hash(repr((mapping.device, holder, attachment.content, is_overwritten)))
            self._pointers[mapping.device, holder] = mark
            self._layout ^= mark

    def _transferring(self, transfer: events.Transferring) -> None:
        mapping = transfer.mapping
        if mapping and transfer.direction is Direction.TO_DEVICE:
            for holder in filter(transfer.section.touches, mapping.attachments):
                self._note_pointer(mapping, holder, is_overwritten=True)
