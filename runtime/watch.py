"""The runtime as listeners see it: `events.Watch`."""

from collections.abc import Callable, Iterable
from ctypes import CDLL
from typing import NoReturn

from ..model.findings import Finding
from ..model.span import Span
from . import shim
from .data.mappings import Mapping
from .events import Event, Handler
from .process import Process
from .reporting.records import Records


class RuntimeWatch:
    def __init__(
        self,
        process: Process,
        records: Records,
        handlers: dict[str, Handler],
        end: Callable[[Finding], NoReturn],
    ) -> None:
        self._process = process
        self._records = records
        self._handlers = handlers
        self._end = end
        self.manifest = process.manifest
        self.library: CDLL = shim.library

    def listen(self, kind: type[Event], listener: Callable[[Event], None]) -> None:
        self._process.announcer.listen(kind, listener)

    def serve(self, name: str, handler: Handler) -> None:
        self._handlers[name] = handler

    def report(self, finding: Finding) -> int:
        return self._records.report(finding)

    def fatal(self, finding: Finding) -> NoReturn:
        self._end(finding)

    def locate(self, *return_addresses: int) -> Span:
        return self._process.lines.locate(*return_addresses)

    def mappings(self) -> Iterable[Mapping]:
        return [mapping for device in self._process.devices.values() for mapping in device.table]

    def is_shared(self, host: int) -> bool:
        return self._process.host.is_shared(host)

    def explain_address(self, address: int, span: Span, variable: str = "", element: str = "") -> Finding:
        from .reporting.address_findings import illegal_address

        return illegal_address(self._process, self._process.launch, address, span, variable, element)
