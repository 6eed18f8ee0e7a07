"""Correct programs are silent and right, and faulty ones are told so in their own dialect."""

from pathlib import Path

import pytest

from acc_emulate.driver import api

PROGRAMS = Path(__file__).parent / "programs"
OFFLOAD = ["-mp=gpu"]
TWO_DEVICES = {"ACC_EMULATE_DEVICES": "2"}
ALL_SEPARATE = ["-mp=gpu", "-acc", "-stdpar", "-gpu=mem:separate"]


def program(name):
    return {name: (PROGRAMS / name).read_text()}


def alarms(report):
    return [each for each in report.findings if each.severity != "note"]


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("threads.c", {}),
        ("threads.c", {"fast": True}),
        pytest.param("data.c", {"environment": TWO_DEVICES}, marks=pytest.mark.cpu_only),
        ("tour.f90", {}),
        ("classes.cpp", {}),
    ],
)
def test_a_program_passes_its_own_checks(emulate, name, fields):
    report = emulate(program(name), options=OFFLOAD, **fields)
    assert (alarms(report), report.stdout.split()) == ([], ["done"])
    assert all(each.count for each in report.directives if each.construct == "barrier")


@pytest.mark.skipif(not api.can_emit_ptx(), reason="needs a CUDA extra")
@pytest.mark.parametrize("name", ["threads.c", "tour.f90"])
def test_the_kernels_compile_for_a_gpu(emitted, name):
    assert ".entry" in emitted(program(name), what="ptx", options=OFFLOAD).text


@pytest.mark.parametrize("options", [[], ["-stdpar"]])
def test_do_concurrent_follows_its_locality_on_the_host_and_the_device(emulate, options):
    report = emulate(program("concurrent.f90"), options=options)
    assert " ".join(report.stdout.split()) == "-1 5 7 7 7 6078 61 58 53 63 17670 527 19140"
    assert not alarms(report)
    assert bool(report.kernels) == bool(options)


def assert_named(report, expected):
    for code, variable, advice in expected:
        helps = [each.help for each in report.findings if (each.code, each.variable) == (code, variable)]
        assert helps, (code, variable)
        assert all(advice in each for each in helps)
    assert {each.variable for each in report.findings} == {variable for _, variable, _ in expected}
    words = " ".join(" ".join([each.message, each.help, *each.notes]) for each in report.findings)
    assert not [word for word in ("acc ", "gang", "lane", "copyin", "`seq`", "queue") if word in words]


@pytest.mark.cpu_only
def test_faults_in_c_are_named_in_openmp(emulate):
    expected = [
        ("race", "t", "`private(t)`"),
        ("race", "j", "`private(j)`"),
        ("race", "sum", "`reduction(+:sum)`"),
        ("lost-scalar-write", "peak", "`map(tofrom: peak)`"),
        ("stale-device-read", "x", "`#pragma omp target update to(x)`"),
        ("uninitialized-read", "z", "`map(tofrom: z)`"),
        ("async-hazard", "late", "`#pragma omp taskwait`"),
        ("async-hazard", "first", "`depend`"),
        ("race", "chain", "one thread"),
        ("race", "every", "`distribute`"),
        ("race", "again", "`distribute`"),
        ("race", "early", "`nowait`"),
        ("race", "factor", "`barrier`"),
        ("lost-scalar-write", "count", "`map(tofrom: count)`"),
        ("lost-scalar-write", "last", "`lastprivate(last)`"),
        ("uninitialized-read", "record.cells", "`map(tofrom: record.cells)`"),
        ("illegal-address", "p", "`map(tofrom: p[0:n])`"),
    ]
    report = emulate(program("bugs.c"), options=OFFLOAD)
    assert_named(report, expected)
    edits = {each.variable: each.fixes[0].message for each in report.findings if each.fixes}
    assert "`barrier`" in edits["early"] and "`barrier`" in edits["factor"]
    assert "`lastprivate(last)`" in edits["last"]


@pytest.mark.cpu_only
def test_faults_in_fortran_are_named_in_the_dialect_of_their_loop(emulate):
    expected = [
        ("race", "work", "`local(work)`"),
        ("race", "a", "a plain `do`"),
        ("race", "grid", "a plain `do`"),
        ("race", "bins", "`!$omp atomic`"),
        ("race", "t", "`private(t)`"),
        ("race", "half", "`private(half)`"),
        ("race", "kept", "`local(kept)`"),
        ("race", "running", "a plain `do`"),
        ("lost-scalar-write", "total", "`reduction(+:total)`"),
        ("partially-present", "a", "`map(to: a(1:200))`"),
    ]
    assert_named(emulate(program("bugs.f90"), options=ALL_SEPARATE), expected)


MIXED = """\
      PROGRAM MIXED
      INTEGER I, A(10)
      A = 1
C$OMP TARGET ENTER DATA
C$OMP& MAP(TO: A)
C$ACC PARALLEL LOOP PRESENT(A)
      DO I = 1, 10
        A(I) = A(I) + I
      END DO
      DO CONCURRENT (I = 1:10)
        A(I) = 2 * A(I)
      END DO
*$OMP TARGET TEAMS DISTRIBUTE PARALLEL DO
      DO 10 I = 1, 10
        A(I) = A(I) + 1
   10 CONTINUE
C$ACC EXIT DATA COPYOUT(A)
      PRINT *, SUM(A)
      END
"""


def test_the_dialects_share_one_table_and_autocompare_and_each_has_its_report(emulate, emitted):
    report = emulate(MIXED, ".f", options=ALL_SEPARATE, autocompare=True)
    assert (alarms(report), report.stdout.split(), len(report.kernels)) == ([], ["140"], 3)
    minfo = emitted(MIXED, ".f", options=ALL_SEPARATE).minfo
    for text in (
        "4, Generating target enter data map(to:a(:))",
        "7, !$acc loop gang, vector",
        "10, Loop parallelized across CUDA thread blocks, CUDA threads",
        "14, Loop parallelized across teams, threads",
    ):
        assert text in minfo.replace("A(:)", "a(:)")


def test_what_would_run_with_another_meaning_is_refused(emulate):
    source = """
    #include <omp.h>
    int main(void) {
        int a[8] = {0}, *p = 0;
    #pragma omp target parallel num_threads(8)
        switch (a[0]) {
        default: a[omp_get_thread_num()] = 0;
    #pragma omp barrier
        }
    #pragma omp target map(from: p)
        p = a;
        return !p;
    }"""
    found = [(each.code, each.span.line) for each in emulate(source, options=OFFLOAD).findings]
    assert found == [("unsupported", 5), ("unsupported", 10)]


@pytest.mark.cpu_only
def test_a_barrier_that_some_threads_pass_by_is_an_error(emulate):
    source = """
    #include <omp.h>
    int main(void) {
    #pragma omp target parallel num_threads(8)
        if (omp_get_thread_num() < 4) {
    #pragma omp barrier
        }
    }"""
    (finding,) = alarms(emulate(source, options=OFFLOAD))
    assert (finding.code, finding.span.line) == ("invalid-directive", 5)


UNIFIED = """
#include <stdio.h>
#pragma omp requires unified_shared_memory
int step = 1;
static int stepped(int i) { return step * i; }
int main(void) {
    int right = 0, racing = 0;
    step = 2;
#pragma omp target teams distribute parallel for reduction(+: right) map(racing)
    for (int i = 0; i < 10; i++) right += stepped(i), racing += i;
    printf("%d", right);
}
"""


@pytest.mark.cpu_only
def test_unified_memory_has_the_hosts_globals_and_races_on_its_stack(emulate):
    report = emulate(UNIFIED, options=OFFLOAD)
    assert ([(each.code, each.variable) for each in alarms(report)], report.stdout) == (
        [("race", "racing")],
        "90",
    )


WHERE = """
#include <omp.h>
#include <stdio.h>
int main(void) {
    int on_host, device;
#pragma omp target map(from: on_host, device)
    on_host = omp_is_initial_device(), device = omp_get_device_num();
    printf("%d %d %d", omp_get_num_devices(), on_host, device);
}
"""


@pytest.mark.cpu_only
@pytest.mark.parametrize(
    ("environment", "output"),
    [({"OMP_DEFAULT_DEVICE": "1"}, "2 0 1"), ({"OMP_TARGET_OFFLOAD": "Disabled"}, "0 1 0")],
)
def test_the_environment_chooses_the_device(emulate, environment, output):
    report = emulate(WHERE, options=OFFLOAD, environment=TWO_DEVICES | environment, fast=True)
    assert (alarms(report), report.stdout) == ([], output)


@pytest.mark.parametrize(
    ("directive", "code", "words"),
    [
        ("target map(too: a)", "invalid-directive", "`too`"),
        ("target copyin(a)", "invalid-directive", "`copyin`"),
        ("target enter data map(from: a)", "invalid-directive", "`from`"),
        ("target update", "invalid-directive", "nothing to act on"),
        ("taget", "invalid-directive", "not an OpenMP directive"),
        ("target device(ancestor: 1)", "unsupported", "ancestor"),
        ("target map(iterator(k=0:2), to: a[k])", "unsupported", "`iterator`"),
        ("target parallel for reduction(/: s)", "invalid-directive", "`/`"),
    ],
)
def test_a_directive_that_cannot_be_followed_is_refused_at_its_line(translate_text, directive, code, words):
    source = (
        f"void f(void) {{\n int a[4], s;\n#pragma omp {directive}\n for (int i = 0; i < 4; i++) a[i] = s;\n}}"
    )
    finding = translate_text(source, options=OFFLOAD).unit.findings[0]
    assert (finding.code, finding.span.line) == (code, 3)
    assert words in finding.message
