"""Applies the rewrites that suit the device."""

from dataclasses import replace

from ...model.manifest import Configuration, Device
from ..analysis.summaries import RoutineSummaries
from ..kernel import DeviceCode, Kernel
from .assumptions import with_assumptions
from .atomic_totals import collect_atomic_totals
from .blocking import block_products
from .cached_windows import cache_windows
from .guards import with_guard
from .loop_order import collapse_levels, interchange
from .marching import march
from .sliced_reductions import slice_reductions
from .sparse_rows import share_out_rows
from .staged_tiles import stage_tiles


def tune(code: DeviceCode, configuration: Configuration) -> DeviceCode:
    summaries = RoutineSummaries({routine.link_name: routine for routine in code.routines})
    code = replace(code, kernels=tuple(_tuned(kernel, configuration, summaries) for kernel in code.kernels))
    return with_assumptions(code, summaries) if configuration.device is Device.CUDA else code


def _tuned(kernel: Kernel, configuration: Configuration, summaries: RoutineSummaries) -> Kernel:
    device, profile = configuration.device, configuration.profile
    if device is Device.CUDA:
        kernel = collapse_levels(kernel, summaries)
    kernel = interchange(kernel, device, summaries)
    if device is Device.CUDA:
        kernel = block_products(kernel, profile, summaries)
        kernel = slice_reductions(kernel, profile, summaries)
        kernel = share_out_rows(kernel, profile, summaries)
        kernel = cache_windows(kernel, summaries)
        kernel = stage_tiles(kernel, summaries)
        kernel = march(kernel, profile, summaries)
    return with_guard(collect_atomic_totals(kernel, device), summaries)
