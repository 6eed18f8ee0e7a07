"""Each program marks the lines that must get a finding, with `expect: CODE VARIABLE [ELEMENT]`.

Nothing else may get an error or a warning, so the innocent look-alikes beside each bug are tested too.
"""

import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.cpu_only

PROGRAMS = Path(__file__).parent / "programs"


def expectations(text):
    for number, line in enumerate(text.splitlines(), 1):
        for code, variable, element in re.findall(r"expect: ([a-z-]+) ([^\s;]+)(?: ([^\s;]+))?", line):
            yield (number, code, variable), element


def check(report, text):
    expected = dict(expectations(text))
    wanted_notes = {code for _, code, _ in expected}
    found = {
        (finding.span.line, str(finding.code), finding.variable): finding
        for finding in report.findings
        if finding.severity != "note" or finding.code in wanted_notes
    }
    assert sorted(found) == sorted(expected), report.stderr
    for key, finding in found.items():
        assert finding.help, key
        assert finding.element == (expected[key] or finding.element), key


@pytest.mark.parametrize("program", sorted(PROGRAMS.iterdir()), ids=lambda path: path.name)
def test_finds_what_is_marked_and_nothing_else(emulate, program):
    report = emulate(program.read_text(), program.suffix)
    assert report.status == "ok", report.stderr
    check(report, program.read_text())


@pytest.mark.parametrize("name", ["coherence.c", "coherence.f90", "copies.c"])
def test_sees_optimized_host_code(emulate, name):
    program = PROGRAMS / name
    check(emulate(program.read_text(), program.suffix, options=("-O2",)), program.read_text())


CLEARED = """
#include <stdlib.h>
#include <string.h>
%s
int main(void) {
    %s
    int *counts = malloc(1 << 20), sum = 0;
    clear(counts, 0, 1 << 20);
    #pragma acc parallel loop copyin(counts[0:8]) reduction(+:sum)
    for (int i = 0; i < 8; i++) sum += counts[i];
    return sum;
}
"""
POINTER = "void *(*volatile clear)(void *, int, size_t) = memset;"


@pytest.mark.parametrize("places", [(POINTER, ""), ("", POINTER)], ids=["static", "local"])
def test_memory_that_is_cleared_through_a_function_pointer_is_written(emulate, places):
    report = emulate(CLEARED % places, ".c")
    assert (report.status, report.exit_code, list(report.findings)) == ("ok", 0, [])


SORTED = """
#include <algorithm>
struct Body { double mass, x; };
int main() {
    static Body bodies[40], ranked[40];
    for (int i = 0; i < 40; i++) bodies[i].mass = i * 7 % 40;
    #pragma acc data copyin(bodies)
    {
        #pragma acc parallel loop
        for (int i = 0; i < 40; i++) bodies[i].x = 0.1 + i;
        std::copy(bodies, bodies + 40, ranked);
        std::sort(ranked, ranked + 40, [](Body one, Body other) { return one.mass < other.mass; });
    }
    return ranked[3].mass != 3;
}
"""


def test_a_record_that_optimized_code_keeps_in_registers_is_not_used(emulate):
    report = emulate(SORTED, ".cpp", options=("-O2",))
    assert report.status == "ok"
    assert (report.exit_code, [each for each in report.findings if each.severity != "note"]) == (0, [])
