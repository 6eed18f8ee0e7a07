"""A tape as the shim holds it, and what playing it stands for."""

import ctypes
from collections.abc import Sequence
from ctypes import c_long

from ...model.manifest import SitePlan
from .. import events
from ..data.mappings import Mapping
from ..devices.tape import MOST_ARGUMENTS, Step, Tape
from ..process import OpenConstruct


class NativeTape(ctypes.Structure):
    _fields_ = tuple(
        (name, c_long)
        for name in (
            *("state", "thread", "word_count", "words", "check_count", "step_count", "steps"),
            *(
                "opens_construct",
                "state_within",
                "ending",
                "runs",
                "last_play",
                "next_played",
                "next_in_slot",
            ),
        )
    )


class Recording:
    def __init__(self, site: SitePlan, identity: tuple[int, int], state: int, thread: int) -> None:
        self.site = site
        self.identity = identity
        self.tape = Tape()
        self.native = NativeTape(state=state, thread=thread)
        self.address = ctypes.addressof(self.native)
        self.steps: list[Step] = []
        self.transfers: list[events.Transferring] = []
        self.launches: list[events.Launching] = []
        self.mapped: list[Mapping] = []
        self.unmapped = 0
        self.moves_pointers = False
        self.opened: OpenConstruct | None = None

    def lay_out(self, words: Sequence[int], checks: Sequence[Step]) -> None:
        tape, native = self.tape, self.native
        self.steps = [*checks, *tape.steps, *filter(None, [tape.closing])]
        flat = []
        for step in self.steps:
            padding = [0] * (MOST_ARGUMENTS - len(step.arguments))
            flat += [step.function, *step.arguments, *padding, step.clock]
        native.word_count, native.words = len(words), tape.keep_words(words)
        native.check_count, native.step_count = len(checks), len(self.steps)
        native.steps = tape.keep_words(flat)
        native.opens_construct = self.opened is not None
