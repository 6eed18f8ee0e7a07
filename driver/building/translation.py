"""Translating one file. This runs in a worker process, whose current folder is the job's."""

import os
import re
import subprocess
import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from ...frontend.translate import front_end
from ...model.codec import encode
from ...model.frozen import frozen
from ...model.ir.unit import SourceOptions, Translation
from ...model.reports.findings import Code, Finding, FindingError
from ...model.span import Span
from ..cache import Cache, Digests, digests_of
from ..errors import BuildError, blame_full_disk, internal_fault
from ..processes.workers import allow_deep_recursion
from ..rendering.source_text import SourceText
from ..sources import Source
from ..toolchain.compilers import blame_machine
from .compiler_messages import compile_errors
from .module_order import ModuleUse

_SUMMARIES = "summaries"
_PROBE = re.compile(rb'__has_include\s*\(\s*["<]([^">\n]+)')


@frozen
class Translated:
    source: Source
    unit: bytes  # encoded; empty if the file has nothing for the device
    faults: tuple[Finding, ...]  # the unit's findings that stop the build
    host_text: Path
    host_flags: tuple[str, ...]
    summaries: Path | None  # the folder of the module summaries written
    read: tuple[Path, ...]  # every file read
    inputs: Digests  # those, and the places where a new file would hide one of them
    names: bytes  # those on each line


def start_worker(folder: Path, environment: Mapping[str, str]) -> None:
    os.chdir(folder)
    os.environ.update(environment, LC_ALL="C")
    allow_deep_recursion()


def scan_modules(source: Source, options: SourceOptions) -> ModuleUse:
    from ...frontend.fortran.scan import scan

    found = scan(Path(source.name), options)
    return ModuleUse(found.provides, found.uses)


def translate(source: Source, options: SourceOptions, cache: Cache, key: str) -> Translated:
    """Remembers its result under `key`, unless an input was edited while we read it."""
    started = time.time_ns()
    with cache.scratch() as scratch:
        translation, unit = _run_front_end(source, replace(options, module_folder=scratch))
        summaries = cache.keep(_SUMMARIES, translation.summaries) if translation.summaries else None
        text = scratch / f"{Path(source.name).stem}{translation.host_suffix}"
        text.write_bytes(translation.host_text)
        text_folder = cache.keep("text", [text])
        read = [path for path in (Path(source.name), *translation.inputs) if scratch not in path.parents]
    searched = (Path(source.name).parent, *options.include_folders)
    result = Translated(
        source,
        unit,
        tuple(finding for finding in translation.unit.findings if finding.stops_build),
        text_folder / text.name,
        translation.host_flags,
        summaries,
        tuple(dict.fromkeys(read)),
        digests_of(path.absolute() for path in (*read, *_rivals(read, searched, cache))),
        translation.names,
    )
    if result.faults or any(path.stat().st_ctime_ns > started for path in read if path.exists()):
        return replace(result, inputs={**result.inputs, Path(source.name).absolute(): "unsettled"})
    cache.remember(key, result, result.inputs, filter(None, (text_folder, summaries)))
    return result


def _rivals(read: list[Path], searched: Iterable[Path], cache: Cache) -> list[Path]:
    changing = [folder for folder in searched if cache.root not in folder.parents]
    own = (path for path in read if path.is_file() and not path.is_relative_to("/usr/include"))
    probed = {os.fsdecode(name) for path in own for name in _PROBE.findall(path.read_bytes())}
    # The summaries of the build at hand come first, so the copies that it leaves about hide nothing.
    names = (path.name for path in read if not path.is_relative_to(cache.root / _SUMMARIES))
    return [folder / name for name in {*probed, *names} for folder in changing]


def _run_front_end(source: Source, options: SourceOptions) -> tuple[Translation, bytes]:
    whole_file = Span(source.name, 0)
    try:
        translation = front_end(source.language)(Path(source.name), options)
        unit = translation.unit
        return translation, encode(
            unit
        ) if unit.sites or unit.routines or unit.findings or unit.extensions else b""
    except FindingError as error:
        raise BuildError(error.finding) from None
    except subprocess.CalledProcessError as error:
        output = error.stderr if isinstance(error.stderr, str) else os.fsdecode(error.stderr or b"")
        blame_machine(output)
        raise BuildError(*map(_on_its_include, compile_errors(output, source.name))) from None
    except RecursionError:
        raise BuildError(too_deep(whole_file)) from None
    except (Exception, SystemExit) as error:
        if isinstance(error, OSError):
            blame_full_disk(error)
        raise BuildError(internal_fault(error, f"reading `{source.name}`", whole_file)) from None


def _on_its_include(error: Finding) -> Finding:
    """gfortran blames a missing `#include` on the line after it."""
    name, is_missing, _ = error.message.partition(": No such file")
    text, before = SourceText(), Span(error.span.file, error.span.line - 1)
    is_misplaced = (
        is_missing and name not in (text.line(error.span) or "") and name in (text.line(before) or "")
    )
    return replace(error, span=before) if is_misplaced else error


def too_deep(span: Span) -> Finding:
    message = "device code is nested too deeply for acc-emulate"
    return Finding(Code.UNSUPPORTED, message, span, help="split the longest expression or `if` chain")
