"""One use of `fix`, from the first run to the account of what was done."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import field
from pathlib import Path

from ...editing.reading.text import encoded
from ...model.frozen import frozen
from ...model.reports.printable import printable
from ...model.reports.report import Status
from ..building.inputs import check_inputs, check_sources
from ..comparing.outputs import Likeness
from ..errors import UsageError
from ..findings.verdict import BAD_USAGE
from ..rendering.console import say, terminal_for
from ..rendering.diffs import unified_diff
from ..rendering.report_files import write_report
from ..rendering.source_text import SourceText
from ..workspace import Workspace
from . import account
from .economy import Economy
from .own_build import OwnBuild
from .programs import NamedSources, Subject
from .saving import replace_files
from .search import Search, Version
from .trials import Trials
from .working_copy import WorkingCopy, scratch_for


@frozen
class Request:
    likeness: Likeness
    most_runs: int
    fail_on: str
    writes: bool = False
    saves_transfers: bool = False
    reports: Sequence[Path] = ()
    commands: tuple[str, str] | None = None  # that build and run it
    variables: Mapping[str, str] = field(default_factory=dict)  # that carry the options to those


class _CopyText(SourceText):
    def __init__(self, copy: WorkingCopy) -> None:
        super().__init__()
        self._copy = copy

    def locate(self, name: str) -> Path | None:
        return self._copy.locate(name)


def fix(workspace: Workspace, request: Request) -> int:
    """Prints the diff, and everything else to standard error. Returns the exit status."""
    with scratch_for(workspace.folder) as scratch:
        copy = WorkingCopy(scratch, workspace.folder, [workspace.cache.root])
        trials = Trials(
            copy,
            _subject(copy, workspace, request),
            request.likeness,
            workspace.job.timeout,
            request.fail_on,
            _tell,
        )
        _tell("run 1: the program as it is")
        original = Version({}, (), trials.run({}))
        say(terminal_for(_CopyText(copy)).report(account.what_is_wrong(original.outcome)))
        search = Search(trials, request.most_runs)
        best = search.repair(original) if original.outcome.problems else None
        suggestions: list[str] = []
        if request.saves_transfers and not (best or original).outcome.has_errors:
            economy = Economy(search)
            best, suggestions = economy.improve(best or original) or best, economy.suggestions
        final = best or original
        changes = {path: text for path, text in sorted(final.texts.items()) if text != copy.saved[path]}
        _print(
            "".join(unified_diff(copy.shown(path), copy.saved[path], text) for path, text in changes.items())
        )
        say(account.of_search(original, best, search, suggestions))
        is_unexplained = (
            not best
            and not original.outcome.problems
            and original.outcome.report.status is not Status.OK
            and bool(search.objection(original.outcome))
        )
        if request.writes and changes:
            replace_files(
                {
                    copy.original(path): (encoded(copy.saved[path]), encoded(text))
                    for path, text in changes.items()
                }
            )
            say(f"acc-emulate: wrote {', '.join(map(copy.shown, changes))}\n")
        elif changes:
            say("acc-emulate: no file was changed; `--write` applies this\n")
    for path in request.reports:
        write_report((final if request.writes else original).outcome.report, path, SourceText())
    if final.outcome.report.status is Status.BUILD_FAILED:
        return BAD_USAGE
    return 1 if final.outcome.problems or is_unexplained else 0


def _subject(copy: WorkingCopy, workspace: Workspace, request: Request) -> Subject:
    if request.commands:
        return OwnBuild(copy, workspace, request.commands, request.variables)
    check_inputs(workspace)
    if not workspace.flags.sources:
        raise UsageError("`fix` needs the sources, or `--build` and `--run`")
    check_sources(workspace)
    return NamedSources(copy, workspace)


def _tell(progress: str) -> None:
    say(f"{progress}\n" if progress.startswith(" ") else f"acc-emulate: {progress}\n")


def _print(diff: str) -> None:
    """Byte for byte, unless a person is reading."""
    if sys.stdout.isatty():
        print(printable(diff.replace("\r\n", "\n")), end="", flush=True)
    else:
        sys.stdout.buffer.write(encoded(diff))
        sys.stdout.buffer.flush()
