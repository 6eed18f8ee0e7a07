"""A job, checked and resolved into what the steps of a build share."""

import difflib
import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..model.frozen import frozen
from ..model.plans.manifest import Configuration, Device
from ..model.profiles import load_profile, profile_names
from ..model.reports.findings import Code
from ..model.span import Language
from ..runtime import support
from .cache import Cache, key_of
from .errors import UsageError
from .findings.baseline import Baseline, load_baseline
from .flags.macros import macro_flags
from .flags.parsing import Flags, parse_flags
from .job import Job
from .release import fingerprint
from .toolchain.compilers import SEARCH_VARIABLES, Toolchain, without_stand_ins
from .toolchain.gcc_release import GccRelease, ask_release
from .toolchain.support import SUPPORT_VARIABLE, Support

if TYPE_CHECKING:
    from ..model.ir.unit import SourceOptions

Progress = Callable[[int, int], None]  # told how many files are done, and of how many


@frozen
class Workspace:
    job: Job
    folder: Path
    environment: Mapping[str, str]
    flags: Flags
    configuration: Configuration
    ignored: frozenset[Code]
    toolchain: Toolchain
    cache: Cache
    support: Support
    in_own_build: bool  # the user's make or CMake drives the build, through the stand-in compilers
    baseline: Baseline
    _releases: dict[Language, GccRelease] = field(default_factory=dict)

    @property
    def parallelism(self) -> int:
        return self.job.parallelism or len(os.sched_getaffinity(0))

    def host_flags(self, language: Language) -> tuple[str, ...]:
        # Unoptimised code makes exactly the accesses that the source spells out.
        optimization = "-O0" if self.configuration.checks or self.is_for_debugger(language) else "-O2"
        return (optimization, *self.language_flags(language))

    def is_for_debugger(self, language: Language) -> bool:
        """`-g` with no optimisation, for a program that the user will start."""
        flags = self.flags.host[language]
        levels = ["-O0", *(flag for flag in flags if flag.startswith("-O"))]
        return self.in_own_build and "-g2" in flags and levels[-1] in ("-O0", "-Og")

    def language_flags(self, language: Language) -> list[str]:
        """The user's flags for a language, with our defaults, as its compiler's release spells them."""
        return self.release(language).flags(self.flags.host[language])

    def release(self, language: Language) -> GccRelease:
        if language not in self._releases:
            key = key_of("release", language, self.toolchain.identity(language), fingerprint("driver"))
            release = self.cache.recall(key, GccRelease)
            if release is None:
                release = ask_release(self.toolchain, language)
                self.cache.remember(key, release, {}, ())
            self._releases[language] = release
        return self._releases[language]

    def macros(self, language: Language) -> tuple[str, ...]:
        return macro_flags(language, self.flags, self.configuration.profile)

    def include_folders(self, language: Language) -> tuple[Path, ...]:
        """Ours come first: a build may still name the vendor's folder, with its own `openacc.h`."""
        if language is not Language.FORTRAN:
            return (*support.include_folders(), self.support.headers(), *self.flags.include_folders)
        modules = self.support.modules()
        theirs = (*self.flags.include_folders, self.flags.module_folder or Path(), Path())
        return (*support.include_folders(modules), *theirs, modules / support.FALLBACK_MODULES)

    def source_options(self, language: Language) -> "SourceOptions":
        from ..model.ir.unit import SourceForm, SourceOptions  # a rerun does without the IR

        fixed = self.flags.fixed_form
        return SourceOptions(
            self.toolchain.compiler(language),
            self.host_flags(language),
            self.macros(language),
            self.include_folders(language),
            form=None if fixed is None else SourceForm.FIXED if fixed else SourceForm.FREE,
            preprocess=self.flags.preprocess,
            dialects=self.flags.dialects,
            prefers_openmp=self.flags.prefers_openmp,
            vendor_flags=tuple(sorted(self.flags.vendor)),
            gcc_release=self.release(language).major,
        )

    def translator_identity(self) -> object:
        """All that a translation depends on, apart from its source and its options."""
        languages = sorted({source.language for source in self.flags.sources})
        return (
            self.folder,
            fingerprint("model", "frontend", "driver"),
            [self.toolchain.identity(language) for language in languages],
            [self.environment.get(name) for name in SEARCH_VARIABLES],
        )

    def compiler_identity(self) -> object:
        """The same for an object."""
        return self.translator_identity(), self.configuration.checks, fingerprint("runtime")

    def with_choices(self, choices: Mapping[str, Any]) -> "Workspace":
        """Adds the choices that were made when a program was compiled. The job's own still win."""
        return replace(self, configuration=replace(self.configuration, **{**choices, **self.flags.choices}))


def open_workspace(job: Job, in_own_build: bool = False, c_is_cpp: bool = False) -> Workspace:
    folder = (job.folder or Path.cwd()).absolute()
    if not folder.is_dir():
        raise UsageError(f"there is no folder `{folder}` to run in")
    if job.timeout is not None and not 0 < job.timeout < math.inf:
        raise UsageError(f"the time-out must be a positive number of seconds, not {job.timeout:g}")
    environment = {**os.environ, **job.environment}
    words = [*map(_as_operand, job.sources), *job.options, *(["-gpu=autocompare"] if job.autocompare else [])]
    flags = parse_flags(words, folder, c_is_cpp)
    toolchain = Toolchain(without_stand_ins(environment), follows_build_variables=not in_own_build)
    flags.drop(toolchain.unrecognized(flags.for_gcc))
    cache = Cache(job.cache)
    prebuilt = job.support or environment.get(SUPPORT_VARIABLE)
    return Workspace(
        job,
        folder,
        environment,
        flags,
        _configure(job, folder, flags.choices),
        frozenset(map(code_named, job.ignore)),
        toolchain,
        cache,
        Support(toolchain, cache, Path(prebuilt).absolute() if prebuilt else None),
        in_own_build,
        load_baseline(folder / job.baseline) if job.baseline else Baseline(),
    )


def _as_operand(source: str | Path) -> str:
    return re.sub(r"^(?=[-@])", "./", os.fspath(source))


def _configure(job: Job, folder: Path, choices: Mapping[str, Any]) -> Configuration:
    device = Device(one_of(job.device, Device, "device"))
    profile_file = folder / job.profile
    try:
        profile = load_profile(
            profile_file if job.profile not in profile_names() and profile_file.is_file() else job.profile
        )
    except ValueError as error:
        raise UsageError(str(error)) from error
    return Configuration(profile, device, checks=device is Device.CPU and not job.fast, **choices)


def code_named(name: str) -> Code:
    return Code(one_of(name.lower(), Code, "finding code"))


def one_of(word: str, known: Iterable[str], kind: str) -> str:
    names = [str(name) for name in known]
    if word in names:
        return word
    nearest = difflib.get_close_matches(word.lower(), names, n=1)
    advice = f"did you mean `{nearest[0]}`?" if nearest else f"choose from {', '.join(names)}"
    raise UsageError(f"there is no {kind} `{word}`; {advice}")
