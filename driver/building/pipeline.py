"""Many sources to their objects: in the order of their modules, side by side, and only those that changed."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from ...frontend.translate import front_end
from ...model.ir.unit import SourceOptions
from ...model.span import Language, Span
from ..cache import key_of
from ..errors import BuildError, our_fault
from ..processes.workers import worker_pool
from ..sources import Source
from ..workspace import Progress, Workspace
from .blame import true_causes
from .compiled_source import CompiledSource
from .device_build import build_device_code
from .generation import load_generator
from .linking import link_in_cache
from .module_order import ModuleGraph, ModuleUse
from .objects import compile_object, metadata_of, module_digests
from .translation import Translated, scan_modules, start_worker, translate

T = TypeVar("T")


def compile_all(workspace: Workspace, progress: Progress, is_final: bool) -> list[CompiledSource]:
    """Reports the faults of all files at once."""
    sources = workspace.flags.sources
    with (
        _workers(workspace) as workers,
        ThreadPoolExecutor(workspace.parallelism) as translators,
        ThreadPoolExecutor(workspace.parallelism) as compilers,
    ):
        pipeline = _Pipeline(workspace, workers, progress)
        try:
            pipeline.start(translators, compilers)
            if is_final:
                pipeline.work_ahead(compilers)
            return _results([pipeline.objects[source] for source in sources])
        finally:
            for executor in (translators, compilers):
                executor.shutdown(wait=False, cancel_futures=True)


def translate_all(workspace: Workspace) -> list[Translated]:
    """Without the host compiler, so that host text can be looked at even when it does not compile."""
    with _workers(workspace) as workers, ThreadPoolExecutor(workspace.parallelism) as translators:
        pipeline = _Pipeline(workspace, workers, lambda done, total: None)
        pipeline.start(translators, None)
        return _results([pipeline.translations[source] for source in workspace.flags.sources])


def _workers(workspace: Workspace) -> Executor:
    """Front ends keep global state, need the job's folder as their current one, and may crash."""
    for language in {source.language for source in workspace.flags.sources}:
        front_end(language)  # loaded once, here, for every worker to inherit
    count = min(workspace.parallelism, len(workspace.flags.sources))
    return worker_pool(count, lambda: start_worker(workspace.folder, workspace.toolchain.environment))


class _Pipeline:
    def __init__(self, workspace: Workspace, workers: Executor, progress: Progress) -> None:
        self.workspace = workspace
        self.workers = workers
        self.progress = progress
        self.options = {
            source: workspace.source_options(source.language) for source in workspace.flags.sources
        }
        self.translations: dict[Source, Future[Translated]] = {}
        self.objects: dict[Source, Future[CompiledSource]] = {}

    def start(self, translators: Executor, compilers: Executor | None) -> None:
        """A step waits only for steps that were submitted before it."""
        uses = dict(zip(self.options, translators.map(self._scan, self.options), strict=True))
        graph = ModuleGraph(uses)
        self.progress(0, len(uses))
        for source in graph.order:
            self.translations[source] = translators.submit(self._translate, source, uses[source], graph)
            if compilers:
                self.objects[source] = compilers.submit(self._compile, source, graph)
                self.objects[source].add_done_callback(self._advance)

    def work_ahead(self, compilers: Executor) -> None:
        """Fills the cache with the kernels and the linked program while the host compiler is at work.

        A failure here is met again later, once the host compiler has had its say.
        """
        from .kernels import compile_kernels  # which a step that only compiles does without

        workspace, sources = self.workspace, self.workspace.flags.sources
        if not (workspace.in_own_build or workspace.flags.links_prebuilt_code):
            compilers.submit(
                lambda: link_in_cache([self.objects[each].result() for each in sources], workspace)
            )
        if not workspace.in_own_build:  # most of a configure step's probes have no directive
            load_generator(workspace.configuration.device)
        with suppress(BuildError):
            translations = [self.translations[source].result() for source in sources]
            if not any(each.faults for each in translations):
                records = [metadata_of(each, workspace) for each in translations]
                # Prebuilt code may bring more units, and so make other plans.
                step = compile_kernels if workspace.flags.links_prebuilt_code else build_device_code
                step(records, workspace, lambda done, total: self._raise_host_failure())

    def _raise_host_failure(self) -> None:
        """Nobody should wait for large kernels to compile, only to hear of a typing error."""
        _results([step for step in self.objects.values() if step.done()])

    def _advance(self, _: object) -> None:
        self.progress(sum(step.done() for step in list(self.objects.values())), len(self.options))

    def _key(self, step: str, source: Source, options: SourceOptions) -> str:
        return key_of(step, source, options, self.workspace.translator_identity())

    def _scan(self, source: Source) -> ModuleUse:
        if source.language is not Language.FORTRAN:
            return ModuleUse()
        known = self.workspace.cache.recall(self._key("scan", source, self.options[source]), ModuleUse)
        return known or self.workers.submit(scan_modules, source, self.options[source]).result()

    def _translate(self, source: Source, use: ModuleUse, graph: ModuleGraph) -> Translated:
        cache, options = self.workspace.cache, self.options[source]
        summaries = _folders(self.translations[needed].result().summaries for needed in graph.needs[source])
        with_summaries = replace(options, include_folders=(*summaries, *options.include_folders))
        foreign = sorted(module_digests(graph.foreign[source], source, self.workspace).items())
        key = key_of(self._key("translate", source, with_summaries), foreign)
        translated = cache.recall(key, Translated)
        if translated is None:
            try:
                translated = self.workers.submit(translate, source, with_summaries, cache, key).result()
            except BuildError:
                self.workspace.toolchain.version(source.language)  # the preprocessor may not be GCC's
                raise
            except BrokenProcessPool:
                detail = "the parser crashed, or was ended for the memory that it took"
                raise BuildError(
                    our_fault(f"reading `{source.name}`", Span(source.name, 0), detail)
                ) from None
            if source.language is Language.FORTRAN:
                cache.remember(self._key("scan", source, options), use, translated.inputs, ())
        return translated

    def _compile(self, source: Source, graph: ModuleGraph) -> CompiledSource:
        translated = self.translations[source].result()
        try:
            modules = _folders(self.objects[needed].result().modules for needed in graph.needs[source])
        except BuildError as error:
            raise BuildError(*error.findings, *translated.faults) from None
        try:
            compiled = compile_object(translated, modules, graph.foreign[source], self.workspace)
        except BuildError as error:
            raise BuildError(*true_causes(error.findings, translated, modules, self.workspace)) from None
        if translated.faults:
            raise BuildError(*translated.faults)
        return compiled


def _folders(folders: Iterable[Path | None]) -> list[Path]:
    return [folder for folder in folders if folder]


def _results(steps: Sequence[Future[T]]) -> list[T]:
    errors = [error for step in steps if isinstance(error := step.exception(), BuildError)]
    if errors:
        raise BuildError(*dict.fromkeys(finding for error in errors for finding in error.findings))
    return [step.result() for step in steps]
