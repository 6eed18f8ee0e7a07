"""Lets the shim repeat a directive on its own, which takes a fraction of a microsecond.

An execution that leaves the devices' state as it found it is recorded as a tape of native calls. The
shim plays the tape when the operands and that state are the same again, and the host's values allow.
A `data` construct has a tape for each end, unless it finds all its data present. The shim merely notes
that it is open, and it is opened here only if Python is needed before it ends. Replayed work is tallied
but not announced, so nothing else may listen.
"""

import ctypes
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from ctypes import c_double, c_long
from time import monotonic

from ...model.manifest import Device
from ...model.words import COMPUTE_CONSTRUCTS, Construct
from .. import events, shim
from ..data.host_memory import Evaluation
from ..data.items import Items
from ..directives import Directives
from ..errors import BadHostMemory
from ..process import Process
from ..reporting.journal import Journal
from .conditions import checks_for
from .recording import Recording
from .state import DeviceState

# Of each site, these go through Python and into the timeline. A GPU would stand idle meanwhile.
_FIRST_EXECUTIONS = {Device.CPU: 8, Device.CUDA: 1}
_TAPES_ON_TRIAL = 16  # more are made for a site only as fast as its tapes are played
_TALLY_INTERVAL = 0.2  # seconds
_MOST_POSTPONED = 64
_MOST_STEPS = 100_000
_REPEATABLE = COMPUTE_CONSTRUCTS | {Construct.UPDATE, Construct.WAIT, Construct.DATA}

_keep_tape = shim.function("acc_emulate_keep_tape", c_long, c_long)


class _NativeState(ctypes.Structure):
    _fields_ = (
        ("state", c_long),
        ("plays", c_long),
        ("played", c_long),
        ("postponed_count", c_long),
        ("postponed", c_long * _MOST_POSTPONED),
    )


class Replayer:
    def __init__(self, process: Process, directives: Directives, journal: Journal) -> None:
        self._process = process
        self._directives = directives
        self._journal = journal
        self._first_executions = _FIRST_EXECUTIONS[process.configuration.device]
        self._native = _NativeState.in_dll(shim.library, "acc_emulate_replay")
        self._state = DeviceState(process)
        self._recordings: dict[int, Recording] = {}  # by the address of the native tape
        self._recording: Recording | None = None
        self._unended: dict[Items, Recording] = {}  # beginnings that are of use once their end is recorded
        self._executions: Counter[tuple[int, int]] = Counter()
        self._credit: Counter[tuple[int, int]] = Counter()
        self._clocks: defaultdict[tuple[int, str], c_double] = defaultdict(c_double)  # outlive their tapes
        self._last_plays: Counter[tuple[int, str]] = Counter()  # when each kernel was last seen to run
        self._next_tally = 0.0
        listen = process.announcer.listen
        listen(events.Mapped, self._mapped)
        listen(events.Unmapped, self._unmapped)
        listen(events.Transferring, self._transferring)
        listen(events.Launching, self._launching)

    def catch_up(self) -> None:
        """Python is entered: learn what the shim has done alone."""
        native = self._native
        if native.played and monotonic() > self._next_tally:
            self.tally()
        if native.postponed_count:
            for address in native.postponed[: native.postponed_count]:
                self._open(self._recordings[address])
            native.postponed_count = 0

    def tally(self) -> None:
        """Costs time for each tape that was played, so it waits until the counts are needed."""
        native = self._native
        self._next_tally = monotonic() + _TALLY_INTERVAL
        while native.played:
            recording = self._recordings[native.played]
            native.played = recording.native.next_played
            self._tally(recording)

    def publish(self) -> None:
        """Python is left."""
        self._native.state = self._state.now()

    def execute(self, caller: int, *words: int) -> bool:
        identity = words[-2], words[-1]
        self._executions[identity] += 1
        if self._credit[identity] == -_TAPES_ON_TRIAL and self._executions[identity] % _TAPES_ON_TRIAL == 0:
            self.tally()
        if self._executions[identity] > self._first_executions and self._credit[identity] > -_TAPES_ON_TRIAL:
            site = self._process.manifest.units[identity[0]].sites[identity[1]]
            if site.construct in _REPEATABLE and not self._recording:
                self._credit[identity] -= 1
                self._process.device()  # starting one changes the state
                recording = Recording(site, identity, self._state.now(), self._process.thread.number)
                return self._record_directive(recording, caller, words)
        elif self._executions[identity] % 256 == 0:
            self._credit[identity] += 1  # the program may have settled down since
        return self._directives.execute(caller, *words)

    def end(self, caller: int, unit: int, site: int) -> None:
        thread = self._process.thread
        items = thread.open[-1].items if thread.open else None
        beginning = self._unended.pop(items, None) if items else None
        state = self._state.now() if beginning else 0
        if not beginning or (beginning.identity, beginning.native.state_within) != ((unit, site), state):
            self._directives.end(caller, unit, site)
            return
        ending = Recording(beginning.site, beginning.identity, state, thread.number)
        is_repeatable = self._record(ending, (), lambda: self._directives.end(caller, unit, site))
        if is_repeatable and not ending.moves_pointers and self._state.now() == beginning.native.state:
            beginning.native.ending = ending.address
            self._recordings[ending.address] = ending
            self._keep(beginning)

    def failed(self, caller: int, address: int, position: int, status: int) -> None:
        step = self._recordings[address].steps[position]
        self._process.launch = step.launch
        assert step.failure
        raise step.failure(status)

    def _record_directive(self, recording: Recording, caller: int, words: Sequence[int]) -> bool:
        stack, on_host = self._process.thread.open, False
        depth = len(stack)

        def execute() -> None:
            nonlocal on_host
            on_host = self._directives.execute(caller, *words)
            recording.opened = stack[-1] if len(stack) > depth else None

        if not self._record(recording, words, execute) or on_host or recording.site.device_number is not None:
            return on_host
        native, opened = recording.native, recording.opened
        native.state_within = self._state.now()
        if opened and not opened.items:
            return False
        if native.state_within == native.state and not (opened and recording.tape.steps):
            self._keep(recording)
        elif opened and opened.items and self._can_open_again(recording, opened.items):
            self._unended[opened.items] = recording
        return False

    def _can_open_again(self, recording: Recording, items: Items) -> bool:
        is_plain = not (recording.moves_pointers or recording.unmapped)
        has_descriptors = self._process.configuration.profile.maps_descriptors
        return is_plain and not has_descriptors and items.created.issuperset(recording.mapped)

    def _record(self, recording: Recording, words: Sequence[int], work: Callable[[], None]) -> bool:
        """Tells whether the work can be repeated."""
        host, backend, tape = self._process.host, self._process.device().backend, recording.tape
        executions, pointer_changes = self._directives.executions, self._state.pointer_changes
        readings: list[tuple[int, bytes]] = []
        evaluations: list[Evaluation] = []
        self._recording, backend.tape, executions.latest = recording, tape, None
        host.readings, host.evaluations = readings, evaluations
        work()
        recording.moves_pointers = self._state.pointer_changes != pointer_changes
        is_repeatable = not tape.is_spoiled and len(tape.steps) < _MOST_STEPS
        if is_repeatable:
            recording.lay_out(words, checks_for(tape, readings, evaluations, executions.latest))
        self._recording = backend.tape = host.readings = host.evaluations = None
        return is_repeatable

    def _keep(self, recording: Recording) -> None:
        self._recordings[recording.address] = recording
        if displaced := _keep_tape(recording.address):
            self.tally()
            self._recordings.pop(self._recordings.pop(displaced).native.ending, None)

    def _open(self, recording: Recording) -> None:
        opened, journal = recording.opened, self._journal
        assert opened and opened.items
        # The tape's run has counted these already.
        journal.allocations -= len(recording.mapped)
        journal.allocated_bytes -= sum(mapping.size for mapping in recording.mapped)
        for mapping in recording.mapped:
            opened.items.device.map_again(mapping, opened.queue)
        opened.items.enter_again()
        self._process.switch_to(recording.native.thread).open.append(opened)

    def _tally(self, recording: Recording) -> None:
        runs, journal = recording.native.runs, self._journal
        recording.native.runs = 0
        self._credit[recording.identity] = min(0, self._credit[recording.identity] + runs)
        for launch, (_, cell) in zip(recording.launches, recording.tape.gang_cells, strict=True):
            kernel = launch.unit.identity, launch.kernel.name
            latest = launch._replace(gangs=(c_long.from_address(cell).value, *launch.gangs[1:]))
            if recording.native.last_play <= self._last_plays[kernel]:
                latest = journal.kernel_tally(launch).last
            self._last_plays[kernel] = max(self._last_plays[kernel], recording.native.last_play)
            seconds, self._clocks[kernel].value = self._clocks[kernel].value, 0
            journal.add_launches(latest, runs, seconds)
        for transfer in recording.transfers:
            journal.add_transfers(transfer, runs)
        journal.regions += runs * (recording.site.construct in COMPUTE_CONSTRUCTS)
        journal.allocations += runs * len(recording.mapped)
        journal.frees += runs * recording.unmapped
        journal.allocated_bytes += runs * sum(mapping.size for mapping in recording.mapped)

    def _mapped(self, event: events.Mapped) -> None:
        if self._recording:
            self._recording.mapped.append(event.mapping)

    def _unmapped(self, event: events.Unmapped) -> None:
        if self._recording:
            self._recording.unmapped += 1

    def _transferring(self, transfer: events.Transferring) -> None:
        if self._recording:
            self._recording.transfers.append(transfer)
            self._recording.tape.host_failure = lambda _: BadHostMemory(shim.fault.address, transfer.cause)

    def _launching(self, launch: events.Launching) -> None:
        kernel = launch.unit.identity, launch.kernel.name
        self._last_plays[kernel] = self._native.plays
        if self._recording and not self._recording.tape.is_spoiled:
            self._recording.launches.append(launch)
            self._recording.tape.launch = launch
            self._recording.tape.clock = ctypes.addressof(self._clocks[kernel])
