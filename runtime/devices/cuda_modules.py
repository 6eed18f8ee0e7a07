"""A program's kernels on one GPU, compiled and loaded when they are first launched."""

from collections.abc import Iterable
from pathlib import Path

from cupy_backends.cuda.api import driver, runtime

from ...model.manifest import Assumption, Configuration, UnitPlan
from .. import nvrtc
from ..errors import DeviceUnavailable
from ..settings import vendor_number

_PRINTS = b"printf("
_LIMITS = (  # the vendor's variable, our default, and the signs in a source that call for it
    (runtime.cudaLimitStackSize, "CUDA_STACKSIZE", 8 << 10, (b"// recursive",)),
    (runtime.cudaLimitMallocHeapSize, "CUDA_HEAPSIZE", 256 << 20, (b"acc::Reserved", b"malloc(")),
    (runtime.cudaLimitPrintfFifoSize, "CUDA_PRINTFIFOSIZE", 8 << 20, (_PRINTS,)),
)


class Modules:
    def __init__(self, units: Iterable[UnitPlan], configuration: Configuration, architecture: int) -> None:
        self._configuration = configuration
        self._architecture = architecture
        self._modules: dict[tuple[str, tuple[Assumption, ...]], int] = {}
        self._functions: dict[tuple[int, str], int] = {}
        sources = {unit.identity: Path(unit.binary).read_bytes() for unit in units if unit.binary}
        self.printing_units = {identity for identity, source in sources.items() if _PRINTS in source}
        # Limits cannot be raised once a kernel has run, and each reserves memory: hence a look ahead.
        for limit, variable, size, signs in _LIMITS:
            is_needed = any(sign in source for source in sources.values() for sign in signs)
            if size := vendor_number(variable, size if is_needed else 0):
                runtime.deviceSetLimit(limit, size)

    def function(self, unit: UnitPlan, name: str, broken: tuple[Assumption, ...]) -> int:
        """0 for no name."""
        module = self._modules.get((unit.binary, broken)) or self._load(unit, broken)
        if name and (module, name) not in self._functions:
            self._functions[module, name] = driver.moduleGetFunction(module, name)
        return self._functions.get((module, name), 0)

    def _load(self, unit: UnitPlan, broken: tuple[Assumption, ...]) -> int:
        try:
            cubin = nvrtc.cached_cubin(Path(unit.binary), self._configuration, self._architecture, broken)
        except nvrtc.NvrtcError as error:
            raise DeviceUnavailable(
                f"NVRTC could not compile the kernels of {unit.path}:\n{error}"
            ) from error
        module: int = driver.moduleLoadData(cubin)
        self._modules[unit.binary, broken] = module
        return module
