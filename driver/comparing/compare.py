"""Running a program under several profiles, and finding what makes them disagree.

The cause is found by experiment. One profile is turned into the other a quirk at a time, and bisection
finds the step at which the output changes sides.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import fields, replace
from functools import cache

from ...model.frozen import frozen
from ...model.plans.device_program import Decision
from ...model.profiles.profile import Profile
from ...model.reports.report import Report
from ...model.span import Span
from ..building.build import build
from ..errors import BuildError
from ..rendering.source_text import SourceText
from ..running.execution import execute, failed_build
from ..workspace import Workspace
from .outputs import Likeness, Line


@frozen
class Trial:
    report: Report
    decisions: tuple[Decision, ...] = ()

    @property
    def ending(self) -> tuple[object, ...]:
        return self.report.status, self.report.exit_code, self.report.signal


@frozen
class ScheduleChange:
    span: Span
    first: str
    second: str


@frozen
class Cause:
    quirk: str
    first: object
    second: object
    loops: tuple[ScheduleChange, ...]  # those that this quirk alone schedules differently


@frozen
class Comparison:
    first: Report
    second: Report
    differences: tuple[tuple[Line | None, Line | None], ...]
    ends_alike: bool
    unsteady: Line | None = None  # a line that differs even between two runs under one profile
    cause: Cause | None = None

    @property
    def agrees(self) -> bool:
        return self.ends_alike and not self.differences


def compare(
    workspaces: Sequence[Workspace], likeness: Likeness, finds_cause: bool = True
) -> list[Comparison]:
    """Holds each later workspace's run against the first's. They differ only in their profiles."""
    lab = _Laboratory(workspaces[0], likeness)
    first, *others = (workspace.configuration.profile for workspace in workspaces)
    comparisons = []
    for second in others:
        comparison = lab.hold_against(lab.trial(first), lab.trial(second))
        if finds_cause and not comparison.agrees:
            unsteady = lab.unsteady_line(first) or lab.unsteady_line(second)
            cause = None if unsteady else lab.cause(first, second)
            comparison = replace(comparison, unsteady=unsteady, cause=cause)
        comparisons.append(comparison)
    return comparisons


class _Laboratory:
    def __init__(self, workspace: Workspace, likeness: Likeness) -> None:
        self._workspace = workspace
        self._likeness = likeness
        self.trial = cache(self._run)

    def _run(self, profile: Profile) -> Trial:
        workspace = replace(
            self._workspace, configuration=replace(self._workspace.configuration, profile=profile)
        )
        try:
            program = build(workspace)
        except BuildError as error:
            return Trial(failed_build(error.findings, workspace, SourceText([workspace.folder])))
        return Trial(execute(program, workspace), program.device_code.decisions)

    def hold_against(self, first: Trial, second: Trial) -> Comparison:
        differences = tuple(self._likeness.differences(first.report.stdout, second.report.stdout))
        return Comparison(first.report, second.report, differences, first.ending == second.ending)

    def unsteady_line(self, profile: Profile) -> Line | None:
        differences = self.hold_against(self.trial(profile), self._run(profile)).differences
        return next((line for pair in differences for line in pair if line), None)

    def cause(self, first: Profile, second: Profile) -> Cause | None:
        # A profile's texts only word its messages.
        values = {field.name: getattr(second, field.name) for field in fields(Profile)}
        quirks = [
            name
            for name, value in values.items()
            if not isinstance(value, str) and value != getattr(first, name)
        ]

        def after(steps: int) -> Trial:
            return self.trial(replace(first, **{name: values[name] for name in quirks[:steps]}))

        def has_changed_sides(steps: int) -> bool:
            return self.hold_against(after(steps), self.trial(second)).agrees

        step = bisect_left(range(len(quirks) + 1), True, lo=1, key=has_changed_sides)
        if step > len(quirks):
            return None
        quirk = quirks[step - 1]
        return Cause(
            quirk,
            getattr(first, quirk),
            values[quirk],
            self._changes(after(step - 1), after(step), first, second),
        )

    def _changes(
        self, before: Trial, after: Trial, first: Profile, second: Profile
    ) -> tuple[ScheduleChange, ...]:
        old, new, ours, theirs = map(_schedules, (before, after, self.trial(first), self.trial(second)))
        changed = [span for span in sorted(old.keys() & new.keys()) if old[span] != new[span]]
        return tuple(
            ScheduleChange(span, ours.get(span, old[span]), theirs.get(span, new[span])) for span in changed
        )


def _schedules(trial: Trial) -> dict[Span, str]:
    """A loop in a template or in a routine may have several."""
    choices: dict[Span, dict[str, None]] = {}
    for decision in trial.decisions:
        choices.setdefault(decision.span, {})[decision.schedule] = None
    return {span: "; ".join(schedules) for span, schedules in choices.items()}
