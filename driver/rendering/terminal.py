"""Findings and reports as text for people."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from ...editing.reading.text import Text
from ...model.frozen import frozen
from ...model.reports.edits import Fix
from ...model.reports.findings import DEVICE_CODE, Code, Finding, Severity
from ...model.reports.printable import CONTROLS, printable, printable_name
from ...model.reports.report import Report, Status
from ...model.span import Span
from ..findings.verdict import stops_run
from .diffs import changed_lines
from .grouping import grouped
from .source_text import SourceText, spans_of

_WIDEST_QUOTE = 160
_TAB = 4
_MOST_CALLERS = 4
_MOST_PLACES = 12
_MOST_UNCOVERED = 5
_COLOURS = {
    "error": "1;31",
    "warning": "1;33",
    "note": "1;36",
    "margin": "1;34",
    "strong": "1",
    "added": "1;32",
}
_WORDING_THEIR_COUNT = (Code.AUTOCOMPARE_MISMATCH, Code.WASTED_TRANSFER)
_OUR_COLOURS = re.compile(rf"(\x1b\[(?:{'|'.join(_COLOURS.values())}|0)m)")


@frozen
class Terminal:
    source: SourceText
    in_colour: bool = False
    origin: str = ""  # put before each heading, such as `rank 2: `

    def report(self, report: Report) -> str:
        return self.findings(self.ordered(report)) + self.ending(report) + self.summary(report)

    def findings(self, findings: Iterable[Finding]) -> str:
        return "".join(self.finding(first, others) for first, *others in grouped(findings))

    def ordered(self, report: Report) -> list[Finding]:
        """A fatal error's cause goes right beneath the vendor's text. Otherwise notes scroll away first."""
        told = filter(is_told, report.findings)
        if report.status is Status.FATAL:
            return sorted(told, key=lambda finding: not stops_run(finding))
        return sorted(told, key=lambda finding: finding.severity is not Severity.NOTE)

    def finding(self, finding: Finding, others: Sequence[Finding] = ()) -> str:
        """`others` have the same cause."""
        margin = " " * max(len(str(span.line)) for span in spans_of(finding))
        lines = [
            self.heading(finding),
            *self._quote(finding.span, margin, "^", finding.label, finding.severity),
        ]
        for event in finding.related:
            lines += [f"{self._paint('note', 'note')}: {printable(event.message)}"]
            lines += self._quote(event.span, margin, "-", "", "margin")
        is_repeated = finding.count > 1 and finding.code not in _WORDING_THEIR_COUNT
        repeats = [f"this happened {finding.count:,} times"] if is_repeated else []
        remarks = [
            ("note", text)
            for text in (*finding.notes, _callers(finding), *repeats, elsewhere(others, finding))
        ] + [
            ("help", finding.help),
            *(("fix", fix.message) for fix in finding.fixes[:1]),
        ]
        for kind, text in remarks:
            if text:
                indented = printable(text).replace("\n", f"\n{margin}         ")
                lines.append(
                    f"{margin} {self._paint('=', 'margin')} {self._paint(kind, 'strong')}: {indented}"
                )
        for fix in finding.fixes[:1]:
            lines += self._diff(fix, len(margin))
        return "\n".join(lines) + "\n\n"

    def _diff(self, fix: Fix, width: int) -> Iterator[str]:
        for name in dict.fromkeys(edit.span.file for edit in fix.edits):
            saved = self.source.as_saved(name) or ""
            try:
                edited = Text(name, saved).edited(edit for edit in fix.edits if edit.span.file == name)
            except ValueError:  # the file has changed since
                continue
            yield f"{' ' * width}{self._paint('-->', 'margin')} {printable_name(name)}"
            for number, sign, line in changed_lines(saved, edited):
                text = _excerpt(line, Span(name, number))[0]
                change = self._paint(f"{sign} {text}", "added" if sign == "+" else "error")
                yield f"{self._paint(str(number).rjust(width), 'margin')} {change}"

    def heading(self, finding: Finding) -> str:
        kind = self._paint(f"{finding.severity}[{finding.code}]", finding.severity)
        return f"{self.origin}{kind}{self._paint(f': {printable(finding.message)}', 'strong')}"

    def ending(self, report: Report) -> str:
        if not report.message:
            return ""
        severity = Severity.NOTE if report.status in (Status.OK, Status.FAILED) else Severity.ERROR
        return f"{self.origin}{self._paint(severity, severity)}: {printable(report.message)}\n"

    def summary(self, report: Report) -> str:
        told = list(filter(is_told, report.findings))
        counts, old = Counter(finding.severity for finding in told), len(report.findings) - len(told)
        gravest = min(told, key=lambda finding: list(Severity).index(finding.severity), default=None)
        if gravest is None:
            return f"{self.origin}acc-emulate: no new findings; {old:,} in the baseline\n" if old else ""
        tally = ", ".join(
            f"{counts[each]} {each}{'s' * (counts[each] > 1)}" for each in Severity if counts[each]
        )
        tally += f", and {old:,} in the baseline" if old else ""
        outcome = "the build failed with " if report.status is Status.BUILD_FAILED else ""
        return f"{self.origin}acc-emulate: {outcome}{tally}; `acc-emulate explain {gravest.code}` says more\n"

    def coverage(self, report: Report) -> str:
        """Only a run that came to its end says anything of what it would have reached."""
        if not report.directives or report.status not in (Status.OK, Status.FAILED):
            return ""
        total, missed = len(report.directives), [use.span for use in report.directives if not use.count]
        text = f"{total - len(missed):,} of {total:,} directive{'s' * (total > 1)} ran"
        if missed:
            text += f"; never ran: {', '.join(map(place, missed[:_MOST_UNCOVERED]))}"
        if len(missed) > _MOST_UNCOVERED:
            text += f" and {len(missed) - _MOST_UNCOVERED:,} more, which `--report FILE.info` lists"
        return f"{self.origin}acc-emulate: {text}\n"

    def _quote(self, span: Span, margin: str, mark: str, label: str, colour: str) -> Iterator[str]:
        if not span.file:
            return
        bar = self._paint("|", "margin")
        yield f"{margin}{self._paint('-->', 'margin')} {place(span)}"
        if (line := self.source.line(span)) is None:
            return
        text, start, length = _excerpt(line, span)
        yield f"{margin} {bar}"
        yield f"{self._paint(str(span.line).rjust(len(margin)), 'margin')} {bar} {text}"
        marks = self._paint(f"{mark * length} {printable(label)}".rstrip(), colour)
        yield f"{margin} {bar} {' ' * start}{marks}"
        yield f"{margin} {bar}"

    def _paint(self, text: str, colour: str) -> str:
        return f"\x1b[{_COLOURS[colour]}m{text}\x1b[0m" if self.in_colour else text


def is_told(finding: Finding) -> bool:
    """One in the baseline is only counted, unless it is why the run ended."""
    return not finding.in_baseline or stops_run(finding)


def place(span: Span) -> str:
    numbers = (span.line, span.column) if span.line else ()
    return ":".join([printable_name(span.file), *(str(number) for number in numbers if number)])


def elsewhere(others: Sequence[Finding], first: Finding) -> str:
    """One line for each, with its variable where that is another."""
    lines = [
        place(each.span) + (f" (`{each.variable}`)" if each.variable not in ("", first.variable) else "")
        for each in others[:_MOST_PLACES]
    ]
    lines += [f"and {len(others) - len(lines):,} more, which `--report` lists"] * (len(others) > len(lines))
    count = "1 more place" if len(others) == 1 else f"{len(others):,} more places"
    return "\n".join([f"the same holds at {count}:", *lines]) if others else ""


def _callers(finding: Finding) -> str:
    """Of the procedure that holds the finding's place, which the quotation has shown."""
    callers = [frame for frame, _ in groupby(finding.stack[1:]) if frame.function != DEVICE_CODE]
    if finding.stack[:1] and finding.stack[0].function == DEVICE_CODE:
        callers = callers[1:]  # the construct that launched the kernel
    shown = [f"`{frame.function}` at {place(frame.span)}" for frame in callers[:_MOST_CALLERS]]
    return "called from " + ", from ".join(shown) + ", …" * (len(callers) > len(shown)) if shown else ""


def printable_in_colour(text: str) -> str:
    """Keeps only the control sequences that `Terminal` itself writes."""
    parts = _OUR_COLOURS.split(text)
    return "".join(part if position % 2 else printable(part) for position, part in enumerate(parts))


def _excerpt(line: str, span: Span) -> tuple[str, int, int]:
    """The line as shown, and where the marks beneath it start and how many they are."""
    line = CONTROLS.sub("\N{REPLACEMENT CHARACTER}", line.rstrip())  # one for one, to keep the columns
    first = min(span.column - 1, len(line)) if span.column else len(line) - len(line.lstrip())
    last = first + (span.length or 1) if span.column else len(line)
    start, end = (len(line[:column].expandtabs(_TAB)) for column in (first, last))
    text = line.expandtabs(_TAB)
    if len(text) > _WIDEST_QUOTE:
        skipped = max(0, start - _WIDEST_QUOTE // 2)
        shown = text[skipped : skipped + _WIDEST_QUOTE]
        text = ("…" + shown[1:] if skipped else shown) + "…" * (skipped + _WIDEST_QUOTE < len(text))
        start, end = start - skipped, min(end - skipped, _WIDEST_QUOTE)
    return text, start, max(1, end - start)


def render_report(report: Report, source: SourceText | None = None) -> str:
    return Terminal(source or SourceText()).report(report)
