"""Applies the rewrites that suit the device."""

from dataclasses import replace

from ...model.manifest import Configuration, Device
from ..analysis.summaries import RoutineSummaries
from ..kernel import DeviceCode
from .assumptions import with_assumptions
from .atomic_totals import collect_atomic_totals
from .cached_windows import cache_windows
from .guards import with_guard
from .marching import march
from .sliced_reductions import slice_reductions
from .staged_tiles import stage_tiles


def tune(code: DeviceCode, configuration: Configuration) -> DeviceCode:
    summaries = RoutineSummaries({routine.link_name: routine for routine in code.routines})
    kernels = code.kernels
    if configuration.device is Device.CUDA:
        kernels = tuple(slice_reductions(kernel, configuration.profile, summaries) for kernel in kernels)
        kernels = tuple(cache_windows(kernel, summaries) for kernel in kernels)
        kernels = tuple(
            march(stage_tiles(kernel, summaries), configuration.profile, summaries) for kernel in kernels
        )
    kernels = tuple(collect_atomic_totals(kernel, configuration.device) for kernel in kernels)
    code = replace(code, kernels=tuple(with_guard(kernel, summaries) for kernel in kernels))
    return with_assumptions(code, summaries) if configuration.device is Device.CUDA else code
