"""Checks that are hoisted out of a nest must find just what checking each access would."""

import random
from itertools import product

import pytest

pytestmark = pytest.mark.cpu_only

FIRST, LENGTH = 40, 400
PROGRAM = """
#include <stdio.h>
#include <stdlib.h>
static long total;
static void prepare(int *a, int hole) {
#pragma acc parallel loop present(a[40:400])
    for (int k = 40; k < 440; k++) if (k != hole) a[k] = -1;
}
int main(void) {
    int *a = calloc(1000, sizeof *a);
%s
    printf("done\\n");
}
"""
CASE = """
#pragma acc data create(a[40:400])
    {{
        int corner = {corner}, across = {across}, down = {down};
        prepare(a, {hole});
#pragma acc parallel loop {clause} reduction(+:total)
        for (int j = 0; j < {rows}; j++)
            for (int i = 0; i < {columns}; i++) {statement}; // case {number}
    }}"""
CLAUSES = ("", "collapse(2)", "tile(8, 4)")
STATEMENTS = {
    "load": "total += a[corner + j * down + i * across]",
    "store": "a[corner + j * down + i * across] = 100 * j + i",
}


def random_case(generator):
    across, rows, columns = (
        generator.choice([1, 1, -1, 2, 3]),
        generator.randint(2, 6),
        generator.randint(12, 20),
    )
    down = generator.choice([1, -1]) * (abs(across) * columns + generator.choice([-abs(across), 0, 0, 5]))
    reach = [j * down + i * across for j, i in product(range(rows), range(columns))]
    edges = [FIRST - min(reach), FIRST + LENGTH - 1 - max(reach)]
    corner = generator.choice(edges) + generator.choice([-1, 0, 0, 0, 1])
    touched = [corner + distance for distance in reach]
    hole = generator.choice([0, generator.choice(touched), generator.choice(touched) + 1])
    sizes = {"corner": corner, "across": across, "down": down, "rows": rows, "columns": columns, "hole": hole}
    return generator.choice(list(STATEMENTS)), sizes, touched


def expected_codes(kind, hole, touched):
    inside = [index for index in touched if FIRST <= index < FIRST + LENGTH]
    faults = {
        "out-of-bounds": len(inside) < len(touched),
        "uninitialized-read": kind == "load" and hole in inside,
        "race": kind == "store" and len(set(inside)) < len(inside),
    }
    return {code for code, applies in faults.items() if applies}


def test_random_nests_get_exactly_the_findings_that_enumeration_predicts(emulate):
    generator = random.Random(5)
    cases = [random_case(generator) for _ in range(40)]
    text = PROGRAM % "".join(
        CASE.format(number=number, clause=CLAUSES[number % 3], statement=STATEMENTS[kind], **sizes)
        for number, (kind, sizes, _) in enumerate(cases)
    )
    lines = [number for number, line in enumerate(text.splitlines(), 1) if "// case" in line]
    expected = {
        (line, code)
        for line, (kind, sizes, touched) in zip(lines, cases, strict=True)
        for code in expected_codes(kind, sizes["hole"], touched)
    }
    assert {code for _, code in expected} == {"out-of-bounds", "uninitialized-read", "race"}
    report = emulate(text)
    assert report.status == "ok"
    assert {(f.span.line, f.code) for f in report.findings if f.severity != "note"} == expected


def test_a_stencil_runs_bare_once_it_has_been_swept(emitted):
    program = """
    void smooth(int n, const double *a, double *b) {
    #pragma acc parallel loop present(a[0:n], b[0:n])
        for (int i = 1; i < n - 1; i++) b[i] = a[i - 1] + a[i + 1];
    }"""
    assert (
        "acc::reach(b)[i] = acc::reach(a)[i - 1] + acc::reach(a)[i + 1];" in emitted(program, what="cpu").text
    )


WINDOWS = """
#include <stdio.h>
enum { N = 20000 };
static double u[N], smooth[N];
static void filter(int n) {
#pragma acc parallel loop present(u, smooth)
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int near = i; near < i + 3; near++) sum += u[near];
        smooth[i] = sum;
    }
}
int main(void) {
#pragma acc data copyin(u) copyout(smooth)
    {
        filter(N - 2);
        filter(N - 2);
        u[N / 2] = 1;
        filter(N - 2);
        filter(N - 1);
    }
}
"""


def test_a_moving_window_is_swept_afresh_once_the_host_has_written(emulate, emitted):
    found = {(str(each.code), each.element) for each in emulate(WINDOWS).findings if each.severity == "error"}
    assert found == {("stale-device-read", "u[10000]"), ("out-of-bounds", "u[20000]")}
    assert "_bare(" in emitted(WINDOWS, what="cpu").text


IN_PLACE = """
enum { N = 100 };
static double kept[N], gathered[N], scattered[N];
static int same[N], reversed[N];
#define COPY(name, statement) \\
    static void name(double *to, double *from, int *order) { \\
        _Pragma("acc parallel loop present(to[0:N], from[0:N], order[0:N])") \\
        for (int i = 0; i < N; i++) statement; }
COPY(keep, to[order[i]] = from[i] + 1)
COPY(gather, to[i] = from[order[i]] + 1)
COPY(scatter, to[order[i]] = from[i] + 1)
int main(void) {
    for (int i = 0; i < N; i++) same[i] = i, reversed[i] = N - 1 - i;
#pragma acc data copyin(kept, gathered, scattered, same, reversed)
    keep(kept, kept, same), gather(gathered, gathered, reversed), scatter(scattered, scattered, reversed);
}
"""


def test_a_swept_access_races_with_an_unswept_one_under_another_name(emulate):
    found = {
        (str(each.code), each.span.line) for each in emulate(IN_PLACE).findings if each.severity != "note"
    }
    assert found == {("race", 10), ("race", 11)}
