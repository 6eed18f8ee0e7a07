"""Applies the rewrites that suit the device."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ...model.plans.manifest import Configuration, Device
from ..analysis.summaries import RoutineSummaries
from ..kernel import DeviceCode, Kernel
from ..verifier import verified
from .assumptions import with_assumptions
from .atomic_totals import collect_atomic_totals
from .blocking import block_products
from .cached_windows import cache_windows
from .fusion import fuse
from .gang_counts import add_gangs
from .guards import with_guard
from .invariant_loads import hoist_loads, hoist_loads_in_routine
from .loop_order import collapse_levels, interchange
from .marching import march
from .short_loops import bound_short_loops
from .sliced_reductions import slice_reductions
from .sparse_rows import share_out_rows
from .staged_blocks import stage_blocks
from .staged_tiles import stage_tiles

Rewrite = Callable[..., Kernel]  # of a kernel and the routines' `summaries`


def tune(code: DeviceCode, configuration: Configuration) -> DeviceCode:
    summaries = RoutineSummaries({routine.link_name: routine for routine in code.routines})
    routines = tuple(
        hoist_loads_in_routine(routine, summaries, configuration.trusts_types) for routine in code.routines
    )
    code = verified(DeviceCode(fuse(code.kernels, summaries), routines), "fuse")
    for rewrite in _rewrites(code, configuration):
        kernels = tuple(rewrite(kernel, summaries=summaries) for kernel in code.kernels)
        if any(new is not old for new, old in zip(kernels, code.kernels, strict=True)):
            code = verified(replace(code, kernels=kernels), getattr(rewrite, "func", rewrite).__name__)
    return code


def _rewrites(code: DeviceCode, configuration: Configuration) -> list[Rewrite]:
    device, profile = configuration.device, configuration.profile
    if device is Device.CPU:
        return [
            partial(interchange, device=device),
            partial(collect_atomic_totals, device=device),
            with_guard,
            hoist_loads,
            bound_short_loops,
        ]
    return [
        collapse_levels,
        partial(interchange, device=device),
        partial(block_products, profile=profile),
        partial(slice_reductions, profile=profile),
        partial(share_out_rows, profile=profile),
        partial(cache_windows, routines=code.routines),
        stage_tiles,
        partial(stage_blocks, routines=code.routines),
        hoist_loads,
        bound_short_loops,
        march,
        partial(collect_atomic_totals, device=device),
        add_gangs,
        with_guard,
        partial(with_assumptions, routines=code.routines),
    ]
