"""What a directive works out from its operands, kept for the next time that they are the same."""

from collections.abc import Sequence
from typing import NamedTuple

from ..model.manifest import SitePlan, UnitPlan
from ..model.words import COMPUTE_CONSTRUCTS, Construct
from .data.environment import DataEnvironment
from .data.items import Items
from .data.operands import Value
from .launching.region import Region
from .process import Process

_MOST_KEPT = 2048
_WORTH_KEEPING = COMPUTE_CONSTRUCTS | {Construct.DATA, Construct.UPDATE}

Words = tuple[int, ...]  # the operands, then the unit and the site


class Execution(NamedTuple):
    items: Items
    region: Region
    readings: Sequence[tuple[int, bytes]]  # the host values that bounds and sizes came from


class Executions:
    def __init__(self, process: Process) -> None:
        self._process = process
        self._kept: dict[Words, Execution] = {}
        self.is_keeping = True
        self.latest: Execution | None = None  # that was worked out afresh

    def earlier(self, words: Words) -> Execution | None:
        return self._kept.get(words)

    def prepare(
        self, words: Words, unit: UnitPlan, site: SitePlan, values: Sequence[Value], device: DataEnvironment
    ) -> Execution:
        host = device.host
        # A tape that is being recorded needs items of its own, and collects the readings itself.
        if not self.is_keeping or site.construct not in _WORTH_KEEPING or host.readings is not None:
            return self._work_out(unit, site, values, device, ())
        earlier = self._kept.get(words)
        if (
            earlier
            and earlier.items.device is device
            and all(host.read(address, len(seen)) == seen for address, seen in earlier.readings)
            and earlier.items.renew()
        ):
            return earlier
        readings: list[tuple[int, bytes]] = []
        host.readings = readings
        execution = self._work_out(unit, site, values, device, readings)
        host.readings = None
        readings[:] = dict.fromkeys(readings)
        if len(self._kept) >= _MOST_KEPT:
            self._kept.clear()
        self._kept[words] = execution
        return execution

    def _work_out(
        self,
        unit: UnitPlan,
        site: SitePlan,
        values: Sequence[Value],
        device: DataEnvironment,
        readings: Sequence[tuple[int, bytes]],
    ) -> Execution:
        items = Items(device, site, values, self._process.configuration)
        self.latest = Execution(items, Region(self._process, unit, items), readings)
        return self.latest
