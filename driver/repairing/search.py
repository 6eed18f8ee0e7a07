"""The search for a repair: edit for the earliest finding, run, and go on from what helped."""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...editing.fixes import Candidate, Candidates
from ...editing.reading.files import Files
from ...editing.reading.syntax import last_name
from ...editing.reading.text import Text
from ...model.frozen import frozen
from ...model.reports.edits import Edit, Fix
from ...model.reports.findings import Code, Finding, Severity
from ...model.reports.report import Status
from ..rendering.diffs import without_change
from .trials import Outcome, Trials
from .working_copy import Texts, WorkingCopy

_MOST_FINDINGS = 3  # of one version, whose candidates are tried
_MOST_CANDIDATES = 12
_RUNS_FOR_ECONOMY = 3
_WORTH_SAVING = 0.1  # of the bytes moved
# Costs, in places down a list of candidates.
_LATER_FINDING, _SERIAL, _NO_NEARER, _FARTHER, _NEARER = 2.5, 4.0, 1.5, 4.0, -0.75
_FAULTY_TEXT = (Code.COMPILE_ERROR, Code.INVALID_DIRECTIVE, Code.UNSUPPORTED, Code.INTERNAL_ERROR)


@frozen
class Step:
    finding: Finding
    candidate: Candidate
    before: Texts
    after: Texts
    helped: bool = True  # at once, so that it is surely needed


@dataclass(eq=False, slots=True)
class Version:
    texts: Texts
    steps: tuple[Step, ...]
    outcome: Outcome

    @property
    def rank(self) -> tuple[int, int]:
        return len(self.outcome.problems), sum(step.candidate.is_serial for step in self.steps)


@dataclass(order=True, slots=True)
class _Attempt:
    cost: float
    number: int
    parent: Version = field(compare=False)
    step: Step = field(compare=False)


class Search:
    def __init__(self, trials: Trials, most_runs: int) -> None:
        self.trials, self.most_runs = trials, most_runs
        self.failures: list[tuple[Step, str]] = []  # each with what came of it
        self.refusals: dict[str, None] = {}
        self.is_cut_short = False
        self.unsteadiness = ""
        self._attempts: list[_Attempt] = []
        self._numbers = itertools.count()
        self._tried: set[frozenset[tuple[Path, str]]] = set()

    def repair(self, original: Version) -> Version | None:
        """The best version that stands. The copy must hold the original."""
        self._tried.add(frozenset(original.texts.items()))
        self._expand(original, 0.0)
        best, spare = None, _RUNS_FOR_ECONOMY
        while self._attempts and not self.unsteadiness:
            attempt = heapq.heappop(self._attempts)
            if best and not best.outcome.problems:
                if not spare or not _may_be_cheaper(best, original):
                    break
                if attempt.step.candidate.is_serial or not _leads_to(attempt.parent, best):
                    continue
                spare -= 1
            elif best and not _leads_to(best, attempt.parent):
                continue  # only the warnings that it leaves are of interest
            if self.trials.runs >= self.most_runs:
                self.is_cut_short = best is None or bool(best.outcome.problems)
                break
            version = self._attempt(attempt)
            if (
                version
                and _is_better(version, best or original)
                and (best or original.outcome.has_errors or version.rank < original.rank)
            ):
                best = version
        return best and self._without_needless_steps(best)

    def announce(self, what: str) -> None:
        self.trials.tell(f"run {self.trials.runs + 1} of at most {self.most_runs}: {what}")

    def _attempt(self, attempt: _Attempt) -> Version | None:
        """Returns the new version if it stands."""
        step, parent = attempt.step, attempt.parent
        self.announce(step.candidate.fix.message)
        outcome = self.trials.run(step.after)
        change = _change_in_cost(step.finding, parent, Version(step.after, (), outcome), self.trials.copy)
        version = Version(step.after, (*parent.steps, replace(step, helped=change == _NEARER)), outcome)
        if change is not None:
            is_detour = step.candidate.is_guess and change == _NO_NEARER
            self._expand(version, attempt.cost + (_FARTHER if is_detour else change))
        reason = self.objection(outcome)
        if reason:
            self.failures.append((step, reason))
            self.trials.tell(f"  then {reason}")
        return None if reason else version

    def objection(self, outcome: Outcome) -> str:
        """Why a version does not stand."""
        errors = [each for each in outcome.problems if each.severity is Severity.ERROR]
        if errors:
            return f"`{errors[0].code}`: {errors[0].message}"
        if not outcome.has_ended:
            return {Status.TIMEOUT: "it runs out of time", Status.BUILD_FAILED: "it does not build"}.get(
                outcome.report.status, "it crashes"
            )
        difference = self.trials.difference(outcome)
        if difference and self.trials.on_host:
            self.unsteadiness = self.trials.unsteadiness
        return difference

    def _expand(self, version: Version, cost: float) -> None:
        files, problems, tried = self.trials.copy.files(), version.outcome.problems, 0
        # What the text alone shows comes first in a report, but is seldom the cause of an error.
        for finding in sorted(problems, key=lambda each: each.code is Code.NONPORTABLE and not each.stack):
            steps = [
                step
                for each in self._candidates(finding, problems, files)
                if (step := self.step(version, finding, each))
            ]
            serial = 0 if all(step.candidate.is_serial for step in steps) else _SERIAL
            for position, step in enumerate(steps[:_MOST_CANDIDATES]):
                if (key := frozenset(step.after.items())) not in self._tried:
                    self._tried.add(key)
                    own = position + tried * _LATER_FINDING + step.candidate.is_serial * serial
                    heapq.heappush(self._attempts, _Attempt(cost + own, next(self._numbers), version, step))
            tried += bool(steps)
            if tried == _MOST_FINDINGS:
                break

    def _candidates(self, finding: Finding, problems: Iterable[Finding], files: Files) -> Iterator[Candidate]:
        """A finding from another process has lost its remedies, but brings the edits made of them."""
        candidates = Candidates(finding, files)
        own = list(candidates)
        self.refusals |= candidates.refusals
        first = next((at for at, each in enumerate(own) if not each.is_guess), len(own))
        known = {each.fix.edits: each for each in own}
        brought = [known.get(fix.edits, Candidate(fix)) for fix in finding.fixes]
        for candidate in dict.fromkeys([*own[:first], *brought, *own[first:]]):
            yield _with_its_like(candidate, finding, problems)

    def step(self, version: Version, finding: Finding, candidate: Candidate) -> Step | None:
        """The copy must hold the version."""
        copy, texts = self.trials.copy, dict(version.texts)
        by_path: dict[Path, list[Edit]] = {}
        for edit in candidate.fix.edits:
            path = copy.locate(edit.span.file)
            if path is None or copy.is_generated(path):
                reason = (
                    "lies outside the folders that were copied"
                    if path is None
                    else "is made by the build, so mend what it is made from"
                )
                self.refusals[f"`{edit.span.file}` {reason}"] = None
                return None
            by_path.setdefault(path, []).append(edit)
        try:
            for path, edits in by_path.items():
                texts[path] = Text(path.name, texts.get(path, copy.saved[path])).edited(edits)
        except ValueError:
            return None
        return Step(finding, candidate, version.texts, texts)

    def _without_needless_steps(self, best: Version) -> Version:
        saved = self.trials.copy.saved
        for step in [each for each in best.steps[:-1] if not each.helped]:
            texts = dict(best.texts)
            for path, after in step.after.items():
                texts[path] = without_change(step.before.get(path, saved[path]), after, texts[path])
            if texts == best.texts or self.trials.runs >= self.most_runs:
                continue
            self.announce(f"is this needed? {step.candidate.fix.message}")
            shorter = Version(
                texts, tuple(each for each in best.steps if each is not step), self.trials.run(texts)
            )
            if not self.objection(shorter.outcome) and not _is_better(best, shorter):
                best = shorter
        return best


def _with_its_like(candidate: Candidate, finding: Finding, problems: Iterable[Finding]) -> Candidate:
    """One missing directive may leave many variables stale. Lines that go at one place take one run."""
    [first, *others] = candidate.fix.edits
    if finding.code is Code.ASYNC_HAZARD:  # one queue may follow another
        return candidate
    if others or first.span.length or first.span.column != 1 or finding.fixes[:1] != (candidate.fix,):
        return candidate
    fixes = [each.fixes[0] for each in problems if each.code is finding.code and each.fixes]
    alike = list(
        dict.fromkeys(
            [candidate.fix, *(fix for fix in fixes if [each.span for each in fix.edits] == [first.span])]
        )
    )
    message = ", and ".join(fix.message for fix in alike)
    return replace(candidate, fix=Fix(message, tuple(fix.edits[0] for fix in alike)))


def _change_in_cost(finding: Finding, before: Version, after: Version, copy: WorkingCopy) -> float | None:
    """None if nothing is to be built on the edit."""

    def identity(each: Finding, version: Version) -> tuple[Code, str, object]:
        callers = [copy.as_saved(frame.span, version.texts) for frame in each.stack]
        return each.code, each.variable or each.message, (copy.as_saved(each.span, version.texts), *callers)

    old, new = (
        {identity(each, version): each for each in version.outcome.problems} for version in (before, after)
    )
    fresh = [each for key, each in new.items() if key not in old]
    if any(each.code in _FAULTY_TEXT for each in fresh) and finding.code not in _FAULTY_TEXT:
        return None
    was, now = _progress(before.outcome), _progress(after.outcome)
    if remaining := new.get(identity(finding, before)):
        return _NO_NEARER if remaining.count < finding.count or now > was else None
    if now != was:
        return _NEARER if now > was else _FARTHER
    is_next_fault = not before.outcome.has_ended and all(each.variable != finding.variable for each in fresh)
    return _NEARER if not fresh or is_next_fault else _NO_NEARER


def _progress(outcome: Outcome) -> tuple[bool, bool, int]:
    """How far the run got."""
    launches = 0 if outcome.has_ended else sum(each.launches for each in outcome.report.kernels)
    return outcome.report.status is not Status.BUILD_FAILED, outcome.has_ended, launches


def _leads_to(earlier: Version, later: Version) -> bool:
    return later.steps[: len(earlier.steps)] == earlier.steps


def _is_better(version: Version, other: Version) -> bool:
    if other.outcome.has_errors or version.rank != other.rank:
        return other.outcome.has_errors or version.rank < other.rank
    return version.outcome.bytes_moved < (1 - _WORTH_SAVING / 2) * other.outcome.bytes_moved


def _may_be_cheaper(best: Version, original: Version) -> bool:
    """Whether the repair repeats a transfer, and so moves enough to be worth more runs."""
    report, before = best.outcome.report, original.outcome
    if not before.has_ended:
        names = {last_name(step.finding.variable) for step in best.steps}
        wastes = (each for each in report.findings if each.code is Code.WASTED_TRANSFER)
        return any(last_name(each.variable) in names for each in wastes)
    counts = [sum(each.count for each in outcome.report.transfers) for outcome in (before, best.outcome)]
    is_repeated = counts[1] - counts[0] > 2 * len(best.steps)
    return is_repeated and best.outcome.bytes_moved > (1 + _WORTH_SAVING) * before.bytes_moved
