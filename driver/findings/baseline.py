"""The findings of an earlier report, which no longer fail a run."""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path, PurePath

from ...model.frozen import frozen
from ...model.reports.findings import Finding
from ...model.reports.report_json import report_from_json
from ..cache import key_of
from ..errors import UsageError
from ..rendering.source_text import SourceText

_FINGERPRINT_LENGTH = 16


def fingerprinted(finding: Finding, text: SourceText) -> Finding:
    """The fingerprint survives moving and indenting the finding's line."""
    line = "".join((text.line(finding.span) or "").split())
    procedure = finding.stack[0].function if finding.stack else ""
    return replace(finding, fingerprint=key_of(procedure, line)[:_FINGERPRINT_LENGTH])


@frozen
class Baseline:
    findings: tuple[Finding, ...] = ()

    def marked(self, findings: Iterable[Finding]) -> tuple[Finding, ...]:
        """Each old finding excuses one new one: that at its own line, if there is a choice."""
        result, unused = list(findings), list(self.findings)
        for needs_same_line in (True, False):
            for position, finding in enumerate(result):
                if finding.in_baseline or finding.stops_build:
                    continue
                alike = (old for old in unused if _is_same(old, finding))
                for old in alike:
                    if old.span.line == finding.span.line or not needs_same_line:
                        unused.remove(old)
                        result[position] = replace(finding, in_baseline=True)
                        break
        return tuple(result)


def _is_same(old: Finding, new: Finding) -> bool:
    """Reports of 0.1.0 have no fingerprints. The tree may have been checked out in another folder."""
    if (old.code, old.variable) != (new.code, new.variable) or old.fingerprint not in ("", new.fingerprint):
        return False
    first, second = PurePath(old.span.file), PurePath(new.span.file)
    if first.is_absolute() or second.is_absolute():
        return first.name == second.name
    return all(one == other for one, other in zip(first.parts[::-1], second.parts[::-1], strict=False))


def load_baseline(path: Path) -> Baseline:
    try:
        return Baseline(report_from_json(json.loads(path.read_bytes())).findings)
    except OSError as error:
        advice = "make one with `--report`" if isinstance(error, FileNotFoundError) else "check its name"
        raise UsageError(f"cannot read the baseline `{path}`: {error.strerror}; {advice}") from error
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        detail = f"it lacks the key {error}" if isinstance(error, KeyError) else str(error)
        raise UsageError(f"the baseline `{path}` is not a JSON report of acc-emulate: {detail}") from error
