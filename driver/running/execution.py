"""Running a built program, and making its report."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from ...model.frozen import frozen
from ...model.reports.findings import Finding
from ...model.reports.report import Report, Status
from ...model.span import Span
from ..building.build import Program
from ..findings.baseline import fingerprinted
from ..findings.fixes import with_fixes
from ..findings.verdict import stops_run
from ..job import Job
from ..rendering.source_text import SourceText
from ..workspace import Workspace
from .capture import Capture
from .facts_file import new_facts_file
from .observer import Observer
from .supervisor import Launch, supervise
from .watching import Ending


@frozen
class Foreground:
    """Makes a run this process's own: its output passes through, and signals reach it."""

    has_reports: bool  # which need the output and the activity too
    # Given the findings that need not wait for the end of a long run
    announce: Callable[[Sequence[Finding], SourceText], None]
    patience: float  # seconds for which a finding waits


def failed_build(findings: Iterable[Finding], workspace: Workspace, text: SourceText) -> Report:
    configuration = workspace.configuration
    kept = kept_findings(findings, workspace, text)
    return Report(configuration.profile.name, str(configuration.device), Status.BUILD_FAILED, findings=kept)


def kept_findings(findings: Iterable[Finding], workspace: Workspace, text: SourceText) -> tuple[Finding, ...]:
    def is_kept(finding: Finding) -> bool:
        is_essential = finding.stops_build or stops_run(finding)  # it says why there is no result
        return is_essential or not (finding.code in workspace.ignored or text.silences(finding))

    kept = filter(is_kept, dict.fromkeys(map(_with_tidy_paths, findings)))
    marked = workspace.baseline.marked(fingerprinted(each, text) for each in kept)
    return tuple(with_fixes(marked, text, [source.name for source in workspace.flags.sources]))


def _with_tidy_paths(finding: Finding) -> Finding:
    """Debug information spells `main.c` as `./main.c`."""

    def tidy(span: Span) -> Span:
        return replace(span, file=os.path.normpath(span.file)) if span.file.startswith("./") else span

    related = tuple(replace(event, span=tidy(event.span)) for event in finding.related)
    return replace(finding, span=tidy(finding.span), related=related)


def execute(program: Program, workspace: Workspace, foreground: Foreground | None = None) -> Report:
    if program.device_code.errors:
        return failed_build(program.device_code.findings, workspace, SourceText(program.folders))
    job = workspace.job
    launch = Launch(
        program.executable,
        job.arguments,
        workspace.folder,
        workspace.environment,
        job.stdin.encode(errors="surrogateescape") if isinstance(job.stdin, str) else job.stdin,
        captures_for(job, foreground),
        job.timeout,
        job.output_limit,
        in_foreground=foreground is not None,
    )
    with new_facts_file() as facts:
        facts.tell(buffers_lines=bool(foreground and launch.captures) and os.isatty(1))
        observer = Observer(facts, workspace)
        observer.offer(program)
        ending = supervise(launch, facts.descriptor, lambda: follow(observer, workspace, foreground))
        return final_report(observer, ending, launch.captures, workspace)


def captures_for(job: Job, foreground: Foreground | None) -> tuple[Capture, Capture] | None:
    """None if nothing needs the output but the terminal."""
    if foreground is None:
        return Capture(job.capture_limit), Capture(job.capture_limit)
    return (Capture(job.capture_limit, 1), Capture(job.capture_limit, 2)) if foreground.has_reports else None


def follow(observer: Observer, workspace: Workspace, foreground: Foreground | None) -> bool:
    """Catches up with a running program. Returns whether it asked for something."""
    has_asked = observer.poll()
    if foreground and (ripe := observer.ripe_findings(foreground.patience)):
        text = SourceText(observer.folders)
        if kept := kept_findings(ripe, workspace, text):
            foreground.announce(kept, text)
    return has_asked


def final_report(
    observer: Observer, ending: Ending, captures: tuple[Capture, Capture] | None, workspace: Workspace
) -> Report:
    report = observer.report(ending, has_activity=captures is not None)
    stdout, stderr = (capture.text for capture in captures) if captures else ("", "")
    findings = kept_findings(report.findings, workspace, SourceText(observer.folders))
    return replace(report, stdout=stdout, stderr=stderr, findings=findings)
