"""Running cases and judging them."""

import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from pathlib import Path
from tempfile import TemporaryDirectory

from ...model.frozen import frozen
from ...model.plans.manifest import Device
from ...model.reports.findings import Code, Severity
from ...model.reports.report import Report
from ...model.reports.report_json import Json
from ..comparing.outputs import Likeness
from ..errors import UsageError
from ..job import Job
from . import expectations, wording
from .cases import Case, Run
from .claims import broken_claims

Runner = Callable[[Job], Report]

# Only the emulated device can be relied on to find these.
_ADVICE = frozenset({Code.RUNS_SERIALLY, Code.SCHEDULE_DEPENDENT, Code.WASTED_TRANSFER})
_NEEDING_CHECKS = frozenset(
    {
        Code.ILLEGAL_ADDRESS,
        Code.HOST_TOUCHES_DEVICE,
        Code.OUT_OF_BOUNDS,
        Code.UNINITIALIZED_READ,
        Code.RACE,
        Code.ASYNC_HAZARD,
        Code.STALE_DEVICE_READ,
        Code.STALE_HOST_READ,
        Code.LOST_SCALAR_WRITE,
        Code.FREED_WHILE_PRESENT,
        Code.LEAKED_MAPPING,
        Code.RUNS_SERIALLY,
        Code.SCHEDULE_DEPENDENT,
        Code.WASTED_TRANSFER,
    }
)
_GPU_TOLERANCE = 1e-5  # a GPU has its own mathematical library


@frozen
class Mode:
    device: Device = Device.CPU
    autocompare: bool = False
    update: bool = False


@frozen
class Outcome:
    run: str
    problems: tuple[str, ...] = ()
    skipped: str = ""  # why
    seconds: float = 0.0
    view: Json | None = None
    diagnostic: str = ""  # of a run that is meant to have a finding


@frozen
class Verdict:
    case: Case
    outcomes: tuple[Outcome, ...]
    updated: bool = False


def run_cases(cases: Sequence[Case], mode: Mode, runner: Runner, executor: Executor) -> Iterator[Verdict]:
    """In the order given, each as soon as it is known."""
    try:
        yield from executor.map(run_case, cases, [mode] * len(cases), [runner] * len(cases))
    finally:
        executor.shutdown(cancel_futures=True)


def run_case(case: Case, mode: Mode, runner: Runner) -> Verdict:
    try:
        if case.fault:
            raise ValueError(case.fault)
        stored = None if mode.update else expectations.load_expected(case.folder)
        keeps_wording = wording.is_wanted(case.folder) and mode.device is Device.CPU and not mode.autocompare
    except ValueError as error:
        return Verdict(case, (Outcome("case", (str(error),)),))
    outcomes = [_perform(case, run, mode, runner, stored) for run in case.runs]
    if unknown := sorted((stored or {}).keys() - {run.name for run in case.runs}):
        outcomes.append(Outcome("case", (f"there are expectations for no run: {', '.join(unknown)}",)))
    diagnostics = {each.run: each.diagnostic for each in outcomes if each.diagnostic and keeps_wording}
    if diagnostics and not mode.update and (changes := tuple(wording.differences(case.folder, diagnostics))):
        outcomes.append(Outcome("case", changes))
    if not mode.update or any(outcome.problems for outcome in outcomes):
        return Verdict(case, tuple(outcomes))
    views = {outcome.run: outcome.view for outcome in outcomes if outcome.view}
    is_reworded = bool(diagnostics) and wording.store(case.folder, diagnostics)
    return Verdict(case, tuple(outcomes), expectations.store_expected(case.folder, views) or is_reworded)


def _perform(case: Case, run: Run, mode: Mode, runner: Runner, stored: dict[str, Json] | None) -> Outcome:
    expected = (stored or {}).get(run.name)
    if reason := _reason_to_skip(run, mode, expected):
        return Outcome(run.name, skipped=reason)
    started = time.monotonic()
    try:
        report = _run_in_copy(case, run, mode, runner)
    except (UsageError, OSError) as error:
        return Outcome(run.name, (str(error),))
    is_gpu = mode.device is Device.CUDA
    likeness = Likeness(run.ignore_lines, max(run.tolerance, _GPU_TOLERANCE) if is_gpu else run.tolerance)
    view = expectations.stable_view(report, run, likeness)
    problems = list(broken_claims(run, report, case.folder, likeness))
    if expected is not None:
        codes, keys = _not_comparable(run, mode), ["kernels"] if is_gpu else []
        wanted, found = (expectations.without(each, codes, keys) for each in (expected, view))
        problems += expectations.differences(wanted, found, likeness)
    elif stored is not None and Device.CPU in run.devices:
        problems.append("nothing is stored for this run; --update stores it")
    diagnostic = wording.rendered(report, case.folder) if run.finding else ""
    seconds = time.monotonic() - started
    return Outcome(run.name, tuple(problems), seconds=seconds, view=view, diagnostic=diagnostic)


def _reason_to_skip(run: Run, mode: Mode, expected: Json | None) -> str:
    if mode.device not in run.devices:
        return f"not for the {mode.device} device"
    stored = {expectations.code_of(finding) for finding in (expected or {}).get("findings", ())}
    faults = {code for code in _NEEDING_CHECKS if code in stored and code not in _ADVICE}
    if mode.device is Device.CUDA and (faults or run.claimed_codes & _NEEDING_CHECKS):
        return "its finding needs the emulated device's checks"
    return ""


def _not_comparable(run: Run, mode: Mode) -> set[Code]:
    """The findings that this mode may add to the stored ones, or lack."""
    codes = set(_NEEDING_CHECKS) if mode.device is Device.CUDA else set()
    if mode.autocompare:
        has_bug = any(code.severity is not Severity.NOTE for code in run.claimed_codes)
        codes |= {Code.SCHEDULE_DEPENDENT, *([Code.AUTOCOMPARE_MISMATCH] if has_bug else [])}
    return codes


def _run_in_copy(case: Case, run: Run, mode: Mode, runner: Runner) -> Report:
    """The program may write files, and must not meet another run's."""
    with TemporaryDirectory(prefix="acc-emulate-") as scratch:
        folder = Path(shutil.copytree(case.folder, Path(scratch) / "case", copy_function=shutil.copyfile))
        folder.chmod(0o700)
        job = Job(
            run.sources,
            run.options,
            run.profile,
            str(mode.device),
            fast=run.fast,
            autocompare=mode.autocompare,
            arguments=run.arguments,
            stdin=run.stdin,
            timeout=run.timeout,
            folder=folder,
            environment=run.environment,
            parallelism=1,
        )
        return runner(job)
