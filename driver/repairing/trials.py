"""Running one version of the program, and holding what it gives against the host's run."""

import os
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import field, replace
from functools import cached_property
from pathlib import Path

from ...editing.host_version import without_directives
from ...model.frozen import frozen
from ...model.reports.findings import Finding, Severity
from ...model.reports.report import Report, Status
from ..cache import digest_of
from ..comparing.outputs import Likeness
from ..findings.verdict import THRESHOLDS
from ..sources import HEADER_SUFFIXES, LARGEST_SOURCE
from .programs import Subject
from .working_copy import Texts, WorkingCopy

_LEAST_PATIENCE = 20.0  # seconds
_CHECKED_SLOWDOWN = 30  # the most that a run with checks is taken to need, in runs on the host
_QUOTED = 60  # characters of a line of output


@frozen
class Outcome:
    report: Report
    problems: tuple[Finding, ...]  # the findings that call for a repair
    files: dict[str, bytes] = field(default_factory=dict)  # that it wrote; of a large one, a digest
    seconds: float = 0.0

    @property
    def has_ended(self) -> bool:
        """By itself, and not by a fault."""
        return self.report.status in (Status.OK, Status.FAILED)

    @property
    def has_errors(self) -> bool:
        return not self.has_ended or any(each.severity is Severity.ERROR for each in self.problems)

    @property
    def bytes_moved(self) -> int:
        return sum(each.bytes for each in self.report.transfers)


class Trials:
    def __init__(
        self,
        copy: WorkingCopy,
        subject: Subject,
        likeness: Likeness,
        timeout: float | None,
        fail_on: str,
        tell: Callable[[str], None],
    ) -> None:
        self.copy, self.likeness, self.tell = copy, likeness, tell
        self.runs = 0
        self._subject = subject
        self._timeout = timeout
        self._patience = _LEAST_PATIENCE
        self._severities = {Severity.ERROR, *THRESHOLDS[fail_on]}

    def run(self, texts: Texts) -> Outcome:
        """A wrong program may never end. How long to wait is known once the host has run it."""
        patience, outcome = self._patience, self._try(texts, self._timeout or self._patience)
        if outcome.report.status is Status.TIMEOUT and not self._timeout:
            is_worth_waiting = not any(each.severity is Severity.ERROR for each in outcome.problems)
            if is_worth_waiting and self.on_host and self._patience > patience:
                outcome = self._try(texts, self._patience)
            elif is_worth_waiting and not self.on_host and self.runs == 1:
                outcome = self._try(texts, None)
            self.copy.show(texts)
        if outcome.has_ended:
            self._patience = max(self._patience, 5 * outcome.seconds)
        return outcome

    def _try(self, texts: Texts, timeout: float | None, on_host: bool = False) -> Outcome:
        self.runs += not on_host
        report, files, seconds = self._subject.build(self.copy.show(texts)), dict[str, bytes](), 0.0
        if report is None:
            before, started = self.copy.stamps(), time.monotonic()
            report = self._subject.run(timeout, on_host)
            seconds, files = time.monotonic() - started, self._take_files(before)
        problems = (
            each for each in report.findings if each.severity in self._severities and not each.in_baseline
        )
        return Outcome(report, tuple(problems), files, seconds)

    def _take_files(self, before: dict[Path, os.stat_result]) -> dict[str, bytes]:
        """The next run finds the copy as this one did."""
        files, after = {}, self.copy.stamps()
        for path in sorted(before.keys() | after.keys(), reverse=True):
            old, new = before.get(path), after.get(path)
            if old and new and (old.st_mtime_ns, old.st_ino) == (new.st_mtime_ns, new.st_ino):
                continue
            if new and stat.S_ISREG(new.st_mode):
                if _is_built(path):  # the command that runs the program may also link it
                    continue
                is_small = new.st_size <= LARGEST_SOURCE
                files[self.copy.shown(path)] = (
                    path.read_bytes() if is_small else b"\0" + digest_of(path).encode()
                )
            if old and stat.S_ISREG(old.st_mode):
                self.copy.restore(path)
            elif new and not old:
                with suppress(OSError):
                    (path.rmdir if stat.S_ISDIR(new.st_mode) else path.unlink)()
        return dict(sorted(files.items()))

    @cached_property
    def _host_texts(self) -> Texts:
        return {
            path: text
            for path, saved in self.copy.saved.items()
            if not self.copy.sources or path.suffix.lower() in HEADER_SUFFIXES or path in self.copy.sources
            if (text := without_directives(path.name, saved))
        }

    @cached_property
    def on_host(self) -> Outcome | None:
        """Without its directives. None if it cannot run so, as when it calls a GPU's libraries."""
        self.tell("running it on the host, without directives")
        outcome = self._try(self._host_texts, self._timeout, on_host=True)
        self._patience = max(self._patience, _CHECKED_SLOWDOWN * outcome.seconds)
        return None if outcome.has_errors else outcome

    @cached_property
    def unsteadiness(self) -> str:
        """How two runs on the host differ, as timings do."""
        self.tell("running it on the host again, to see whether its output is steady")
        return self.difference(self._try(self._host_texts, self._timeout, on_host=True))

    def difference(self, outcome: Outcome) -> str:
        """The first from the host's run, in words; empty if there is none."""
        if not self.on_host:
            return f"it exits with {outcome.report.exit_code}" if outcome.report.exit_code else ""
        return next(self._differences(outcome, self.on_host), "")

    def is_exact(self, outcome: Outcome) -> bool:
        exact = replace(self.likeness, tolerance=0.0)
        return self.on_host is not None and not any(self._differences(outcome, self.on_host, exact))

    def _differences(self, ours: Outcome, host: Outcome, likeness: Likeness | None = None) -> Iterator[str]:
        likeness = likeness or self.likeness
        printed = [each.report.stdout for each in (ours, host)]
        if self._subject.has_ranks:
            printed = ["\n".join(sorted(line.text for line in likeness.lines(each))) for each in printed]
        yield from _text_differences("it prints", *printed, likeness=likeness)
        for name in sorted(ours.files.keys() | host.files.keys()):
            own, theirs = ours.files.get(name), host.files.get(name)
            if own is None or theirs is None:
                yield f"only one of the two runs writes `{name}`"
            elif b"\0" not in own + theirs:
                texts = (each.decode(errors="surrogateescape") for each in (own, theirs))
                yield from _text_differences(f"`{name}` holds", *texts, likeness=likeness)
            elif own != theirs:
                yield f"the binary file `{name}` differs from the host's"
        if ours.report.exit_code != host.report.exit_code:
            yield f"it exits with {ours.report.exit_code}, and on the host with {host.report.exit_code}"


def _text_differences(what: str, *texts: str, likeness: Likeness) -> Iterator[str]:
    for lines in likeness.differences(*texts):
        ours, host = (f"`{each.text.strip()[:_QUOTED]}`" if each else "nothing" for each in lines)
        yield f"{what} {ours} where the host's run has {host}"


def _is_built(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix in (".mod", ".smod", ".accmod") or file.read(4) == b"\x7fELF"
