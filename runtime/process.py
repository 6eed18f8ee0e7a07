"""The runtime's state in one process: its devices, and what each host thread has selected."""

import ctypes
import os
import sys
from collections.abc import Iterable
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from ..model.channel import DEVICES_VARIABLE, MEMORY_VARIABLE
from ..model.manifest import Device, Manifest, Memory, SitePlan
from ..model.span import Span
from ..model.words import Construct, Word
from . import events, shim
from .announcer import Announcer
from .data.environment import DataEnvironment
from .data.host_memory import HostMemory
from .data.items import Items
from .data.mappings import Cause, Tenure
from .devices.backend import Backend
from .devices.cpu import AddressSpace, CpuBackend
from .errors import DeviceUnavailable
from .reporting.source_lines import SourceLines
from .settings import SettingError, number, vendor_number, vendor_variable

DEFAULT_MEMORY = 16 << 30
ASYNC_NOVAL, ASYNC_SYNC, ASYNC_DEFAULT = -1, -2, -3
FIRST_DEFAULT_QUEUE = 0


class DeviceType(IntEnum):
    NONE = 0
    DEFAULT = 1
    HOST = 2
    NOT_HOST = 3
    NVIDIA = 4
    RADEON = 5
    CURRENT = 10


def device_type_named(name: str) -> DeviceType | None:
    aliases = {"MULTICORE": "HOST", "TESLA": "NVIDIA", "GPU": "NOT_HOST", "*": "DEFAULT"}
    return DeviceType.__members__.get(aliases.get(name.upper(), name.upper()))


class OpenConstruct(NamedTuple):
    site: SitePlan
    device: DataEnvironment | None = None
    items: Items | None = None
    queue: int | None = None
    addresses: tuple[int, ...] = ()  # of `host_data`
    saved: tuple[tuple[int, bytes], ...] = ()  # private variables of a region that the host runs


class HostThread:
    def __init__(self, number: int, on_host: bool, device_number: int) -> None:
        self.number = number
        self.on_host = on_host
        self.device_number = device_number
        self.default_queue = FIRST_DEFAULT_QUEUE
        self.open: list[OpenConstruct] = []


class Process:
    def __init__(self, manifest: Manifest) -> None:
        self.manifest = manifest
        self.configuration = configuration = manifest.configuration
        self.announcer = Announcer()
        self.announce = self.announcer.announce
        self.host = HostMemory(configuration.memory)
        self.devices: dict[int, DataEnvironment] = {}
        self.site: SitePlan | None = None  # the directive that is executing
        self.launch: events.Launching | None = None  # the kernel that is running
        self.error_routine = 0
        self.device_type = DeviceType.RADEON if configuration.profile.warp_size == 64 else DeviceType.NVIDIA
        self.starts_on_host = _starts_on_host()
        self.first_device = vendor_number("DEVICE_NUM")
        self.gang_limit = vendor_number("GANGLIMIT") or sys.maxsize
        self.lines = SourceLines(manifest)
        self._is_synchronous = configuration.synchronous or bool(vendor_number("SYNCHRONOUS"))
        self.threads: dict[int, HostThread] = {}
        self.thread = self.switch_to(1)
        self.use_cores(vendor_number("NUM_CORES", len(os.sched_getaffinity(0))))
        if configuration.device is Device.CPU or self._is_synchronous or _shares_device_addresses(manifest):
            self.share_devices()

    def switch_to(self, thread_number: int) -> HostThread:
        if thread_number not in self.threads:
            self.threads[thread_number] = HostThread(thread_number, self.starts_on_host, self.first_device)
        self.thread = self.threads[thread_number]
        return self.thread

    def use_cores(self, cores: int) -> None:
        """The checkers need all gangs on one thread."""
        shim.cores.value = 1 if self.configuration.checks else cores

    def share_devices(self) -> None:
        """From now on, code that we do not see may use a GPU's memory or streams: nothing may be put off."""
        if shim.gpu_is_private.value:
            shim.gpu_is_private.value = 0
            shim.follows_mpi.value = self.configuration.checks or self.configuration.device is Device.CUDA
            for device in self.devices.values():
                device.backend.wait(None, None)

    @cached_property
    def device_count(self) -> int:
        if self.configuration.device is Device.CPU:
            return max(1, number(DEVICES_VARIABLE, 1))
        try:
            from .devices import cuda
        except ImportError as error:
            raise DeviceUnavailable(
                f"{error}: install `acc-emulate[cuda12]` or `acc-emulate[cuda13]`"
            ) from error

        return cuda.device_count()

    def device(self, device_number: int | None = None) -> DataEnvironment:
        """By default the thread's current one. Numbers past the last device wrap round."""
        if device_number is None or device_number < 0:
            device_number = self.thread.device_number
        device_number %= self.device_count
        return self.devices.get(device_number) or self._open(device_number)

    def _open(self, device_number: int) -> DataEnvironment:
        backend = self._backend(device_number)
        device = DataEnvironment(device_number, backend, self.configuration, self.host, self.announcer)
        self.devices[device_number] = device
        thread, site = self.thread, self.site
        selection = thread.on_host, thread.device_number
        thread.on_host, thread.device_number = False, device_number
        program = ctypes.PyDLL(None)
        for unit in self.manifest.units.values():
            for initializer in unit.initializers:
                if not hasattr(program, initializer):
                    raise DeviceUnavailable(
                        f"the `declare` directives of {unit.path} are not visible to the runtime"
                    )
                program[initializer]()
        thread.on_host, thread.device_number = selection
        self.site = site
        return device

    def _backend(self, device_number: int) -> Backend:
        configuration = self.configuration
        if configuration.device is Device.CPU:
            name = configuration.profile.device_name.partition(",")[0].removesuffix(" 0")
            capacity = number(MEMORY_VARIABLE, DEFAULT_MEMORY)
            return CpuBackend(self._address_space, name, capacity, configuration.memory is Memory.SEPARATE)
        from .devices import cuda

        return cuda.CudaBackend(device_number, self.manifest)

    @cached_property
    def _address_space(self) -> AddressSpace:
        return AddressSpace()

    def owns(self, address: int) -> bool:
        """Whether an address is one of a device's, in use or not."""
        if self.configuration.device is Device.CPU:
            return 0 <= address - shim.DEVICE_BASE < shim.DEVICE_SPAN and bool(self.devices)
        return any(device.is_device_memory(address) for device in self.devices.values())

    def queue(self, async_argument: int) -> int | None:
        if async_argument == ASYNC_NOVAL:
            async_argument = self.thread.default_queue
        elif async_argument == ASYNC_DEFAULT:
            async_argument = FIRST_DEFAULT_QUEUE
        return None if async_argument == ASYNC_SYNC or self._is_synchronous else async_argument

    def set_default_queue(self, async_argument: int) -> None:
        is_reset = async_argument in (ASYNC_DEFAULT, ASYNC_NOVAL)
        self.thread.default_queue = FIRST_DEFAULT_QUEUE if is_reset else async_argument

    def wait(
        self, device: DataEnvironment, arguments: Iterable[int] | None, waiter: int | None, span: Span
    ) -> None:
        """None waits for all queues."""
        queues = None
        if arguments is not None:
            queues = tuple(queue for queue in map(self.queue, arguments) if queue is not None)
        device.backend.wait(queues, waiter)
        self.announce(events.Waited(device.number, queues, waiter, span))

    def means_host(self, device_type: int) -> bool:
        if device_type == DeviceType.DEFAULT:
            return self.starts_on_host
        return (
            self.thread.on_host
            if device_type in (DeviceType.CURRENT, DeviceType.NONE)
            else device_type == DeviceType.HOST
        )

    def select(self, device_type: int, device_number: int | None = None) -> None:
        self.thread.on_host = self.means_host(device_type)
        if device_number is not None and not self.thread.on_host:
            self.thread.device_number = (
                self.first_device if device_number < 0 else device_number
            ) % self.device_count

    def initialize(self, device_type: int, device_number: int | None) -> None:
        if not self.means_host(device_type):
            self.select(device_type, device_number)
            self.device()

    def shut_down(self, device_type: int, device_number: int | None, cause: Cause) -> None:
        """Data goes, and is not copied back. Declared data stays, as if the device had started again."""
        if self.means_host(device_type):
            return
        for device in self.devices.values() if device_number is None else [self.device(device_number)]:
            self.wait(device, None, None, cause.span)
            for mapping in list(device.table):
                if mapping.tenure is not Tenure.DECLARED:
                    mapping.structured = mapping.dynamic = 0
                    device.unmap(mapping, cause, None)
            device.trim()


def _shares_device_addresses(manifest: Manifest) -> bool:
    sites = (site for unit in manifest.units.values() for site in unit.sites.values())
    return manifest.configuration.memory is not Memory.SEPARATE or any(
        site.construct is Construct.HOST_DATA or any(item.clause is Word.DEVICEPTR for item in site.items)
        for site in sites
    )


def _starts_on_host() -> bool:
    variable = vendor_variable("DEVICE_TYPE")
    written = os.environ.get(variable, "").strip() or "default"
    device_type = device_type_named(written)
    if device_type is None:
        raise SettingError(f"{variable} must be NVIDIA, HOST or MULTICORE, not `{written}`")
    return device_type is DeviceType.HOST
