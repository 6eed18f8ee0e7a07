"""What the running program's runtime has reported so far."""

import json
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

from ...model.channel import RecordKind
from ...model.findings import Finding
from ...model.report_json import Json, finding_from_json

T = TypeVar("T")

# Bounds our memory when a program dumps its table, or errs in new ways, without end.
MOST_RECORDS = dict.fromkeys(RecordKind, 1_000_000) | {RecordKind.DUMP: 10_000, RecordKind.FINDING: 10_000}
_LONGEST_LINE = 64 << 20


class Records:
    def __init__(self) -> None:
        self._values: dict[RecordKind, dict[str, Json]] = {kind: {} for kind in RecordKind}
        self._unannounced: deque[tuple[float, str]] = deque()  # when each finding came, and its key
        self._partial = bytearray()
        self.overflowed: set[RecordKind] = set()

    def feed(self, data: bytes) -> None:
        self._partial += data
        if b"\n" in data:
            *lines, self._partial = self._partial.split(b"\n")
            for line in lines:
                self._take(line)
        elif len(self._partial) > _LONGEST_LINE:
            self._partial.clear()

    def _take(self, line: bytearray) -> None:
        try:
            record = json.loads(line.decode(errors="replace"))
            kind, key, value = RecordKind(record["kind"]), str(record.get("key")), dict(record["value"])
        except (ValueError, KeyError, TypeError):
            return  # a line that a crash cut short, or the program's own write to a descriptor not its own
        values = self._values[kind]
        if key not in values and len(values) >= MOST_RECORDS[kind]:
            values.popitem()  # the last one may be what ends the run
            self.overflowed.add(kind)
        elif key not in values and kind is RecordKind.FINDING:
            self._unannounced.append((time.monotonic(), key))
        values[key] = value

    def all(self, kind: RecordKind, read: Callable[[Json], T]) -> tuple[T, ...]:
        return tuple(map(read, self._values[kind].values()))

    def findings(self) -> list[Finding]:
        found = {key: finding_from_json(value) for key, value in self._values[RecordKind.FINDING].items()}
        for repeats in self._values[RecordKind.REPEATS].values():
            key, count = str(repeats.get("finding")), repeats.get("count")
            if key in found and isinstance(count, int):
                found[key] = replace(found[key], count=found[key].count + count)
        return list(found.values())

    def first(self, kind: RecordKind) -> dict[str, Any] | None:
        return next(iter(self._values[kind].values()), None)

    def ripe_findings(self, seconds: float) -> Iterator[Finding]:
        """Those that came at least this long ago, each once."""
        deadline = time.monotonic() - seconds
        while self._unannounced and self._unannounced[0][0] <= deadline:
            if value := self._values[RecordKind.FINDING].get(self._unannounced.popleft()[1]):
                yield finding_from_json(value)
