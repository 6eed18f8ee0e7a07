"""A launch as `native/gpu/launches.c` reads it: a header, then the kernel's argument block."""

import struct
from collections.abc import Sequence

from ...model.manifest import FINISHER_LANES, GPU_LAUNCH_SIZE
from ...model.types import round_up
from ..errors import KernelFault
from .backend import Launch
from .tape import Tape

_FIXED_WORDS = 9


def lay_out(
    launch: Launch,
    functions: Sequence[int],
    stream: int,
    sign_in: tuple[int, int],
    can_start_early: bool,
    keeper: Tape,
) -> int:
    """`functions` are the kernel and its finisher; `sign_in` is where the kernel writes which number."""
    kernel = launch.kernel
    offsets = [0, *(kernel.parameters[position].offset for position in kernel.assumptions.only_read)]
    start = round_up(8 * (_FIXED_WORDS + len(offsets)), 16)
    end = start + len(launch.arguments) - GPU_LAUNCH_SIZE
    size = round_up(end + GPU_LAUNCH_SIZE, 16)
    starts_early = can_start_early and not kernel.assumptions.only_read  # only those have `await_turn`
    header = (size, *functions, stream, starts_early, can_start_early, FINISHER_LANES, end, len(offsets))
    whole = bytearray(size)
    struct.pack_into(f"{len(header) + len(offsets)}q", whole, 0, *header, *(start + each for each in offsets))
    whole[start : start + len(launch.arguments)] = launch.arguments
    struct.pack_into("7q", whole, end, *launch.gangs, launch.workers, launch.vector_length, *sign_in)
    values = [(start + offset, host, length) for offset, host, length in launch.values]
    address = keeper.keep_arguments(whole, values, lambda _: KernelFault())
    keeper.gang_cells.append((launch.gang_count, address + end))
    return address
