"""All routines that native code calls by name. A handler takes the caller's address, then the arguments."""

from collections.abc import Iterator
from functools import partial

from ...model.report import Direction
from ..events import Handler
from ..process import Process
from ..reporting.dumps import Dumper
from ..reporting.journal import Journal
from .data_routines import DataRoutines
from .device_routines import DeviceRoutines
from .fortran_calls import fortran_handler
from .memory_routines import MemoryRoutines
from .mpi import note_buffer
from .signatures import COMPARING, DEVICE_DATA, SIGNATURES

_ALIASES = {
    "acc_pcopyin": "acc_copyin",
    "acc_present_or_copyin": "acc_copyin",
    "acc_pcreate": "acc_create",
    "acc_present_or_create": "acc_create",
    "acc_update_host": "acc_update_self",
    "acc_set_device": "acc_set_device_type",
    "acc_get_device": "acc_get_device_type",
    "acc_async_wait": "acc_wait",
    "acc_async_wait_all": "acc_wait_all",
}


def library_routines(
    process: Process, journal: Journal, dumper: Dumper, comparing: Handler
) -> dict[str, Handler]:
    """`comparing` serves the routines that compare, and takes their name first."""
    handlers: dict[str, Handler] = {
        **DeviceRoutines(process).handlers(),
        **DataRoutines(process).handlers(),
        **MemoryRoutines(process).handlers(),
        **_statistics(journal),
        **{signature.name: partial(comparing, signature.name) for signature in COMPARING},
        "mpi_buffer": partial(note_buffer, process),
        "acc_present_dump": partial(_dump, process, dumper, False),
        "acc_present_dump_all": partial(_dump, process, dumper, True),
    }
    for signature in SIGNATURES:
        name = signature.name
        if name not in handlers:
            # An `_async` form only adds a last argument, which its plain form has a default for.
            plain = name.removesuffix("_async")
            handlers[name] = handlers[_ALIASES.get(plain, plain)]
        handlers[f"fortran {name}"] = fortran_handler(signature, handlers[name], process)
    for name in (*_sharing_routines(), *(name for name in handlers if name.startswith("cuda"))):
        handlers[name] = partial(_after_sharing, process, handlers[name])
    return handlers


def _sharing_routines() -> Iterator[str]:
    """Those that give or take a device address or a stream."""
    for signature in SIGNATURES:
        takes = not DEVICE_DATA.isdisjoint(signature.parameters)
        gives = signature.result == "pointer" and signature.name != "acc_get_property_string"
        if takes or gives:
            yield signature.name
        if takes or (gives and signature.fortran_result != "void"):
            yield f"fortran {signature.name}"


def _after_sharing(process: Process, handler: Handler, *words: int) -> int | None:
    process.share_devices()
    return handler(*words)


def _dump(process: Process, dumper: Dumper, all_devices: bool, caller: int) -> None:
    current = process.device()
    for device in process.devices.values() if all_devices else [current]:
        dumper.dump(device, process.lines.of_call(caller))


def _statistics(journal: Journal) -> dict[str, Handler]:
    def moved(direction: Direction, figure: str) -> Handler:
        tallies = journal.transfers.values()
        return lambda _: sum(getattr(tally, figure) for tally in tallies if tally.direction is direction)

    def up_to_date(figure: Handler, caller: int) -> int | None:
        journal.bring_up_to_date()
        return figure(caller)

    figures: dict[str, Handler] = {
        "acc_allocs": lambda _: journal.allocations,
        "acc_frees": lambda _: journal.frees,
        "acc_bytesalloc": lambda _: journal.allocated_bytes,
        "acc_bytesin": moved(Direction.TO_DEVICE, "bytes"),
        "acc_bytesout": moved(Direction.TO_HOST, "bytes"),
        "acc_copyins": moved(Direction.TO_DEVICE, "count"),
        "acc_copyouts": moved(Direction.TO_HOST, "count"),
        "acc_kernels": lambda _: sum(tally.launches for tally in journal.kernels.values()),
        "acc_regions": lambda _: journal.regions,
    }
    return {name: partial(up_to_date, figure) for name, figure in figures.items()}
