"""Which loops get which levels, as the compiler's report tells it."""

import re

import pytest

from acc_emulate.model.plans.manifest import Device

pytestmark = pytest.mark.cpu_only

HEAD = """
double a[64][64], b[64][64], v[64];
#pragma acc routine vector
void fill(double *row) { row[0] = 1; }
void f(int n, double *p, double *q, double *restrict r) {
int i, j, k; double t = 0, s = 0;
"""
CLEAR = """
#pragma acc routine vector
void clear(double *row) {
#pragma acc loop
for (int i = 0; i < 64; i++) row[i] = 0; }"""
OUTER = "for (i = 1; i < n; i++)"
INNER = "for (j = 1; j < n; j++)"
TAKE_TURN = ("@atomic capture", "a[i][j] = v[i]++;")


def program(*lines):
    body = "\n".join(f"#pragma acc {line[1:]}" if line[0] == "@" else line for line in lines)
    return (CLEAR if "clear(" in body else "") + HEAD + body + "\n}"


def levels(report):
    return re.findall(r"#pragma acc loop (.*?)(?: /\*.*)?$", report, re.MULTILINE)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (("@parallel loop", OUTER, "v[i] = i;"), ["gang, vector(128)"]),
        (("@parallel loop", OUTER, INNER, "a[i][j] = b[i][j];"), ["gang", "vector(128)"]),
        (("@parallel loop", OUTER, INNER, "a[i][j] = a[i][j - 1];"), ["gang, vector(128)", "seq"]),
        (("@parallel loop", OUTER, INNER, "p[i * n + j] = q[j];"), ["gang, vector(128)", "seq"]),
        (("@parallel loop", OUTER, INNER, "r[i * n + j] = q[j];"), ["gang", "vector(128)"]),
        (("@parallel loop", OUTER, "for (j = 0; j < 3; j++) a[i][j] = 0;"), ["gang, vector(128)", "seq"]),
        (("@parallel loop", OUTER, INNER, *TAKE_TURN), ["gang, vector(128)", "seq"]),
        (("@parallel loop copy(t)", OUTER, INNER, "@atomic write", "t = j;"), ["gang, vector(128)", "seq"]),
        (("@kernels", OUTER, INNER, *TAKE_TURN), ["gang, vector(128) collapse(2)"]),
        (("@parallel loop", OUTER, "fill(a[i]);"), ["gang"]),
        (("@parallel loop vector", OUTER, "v[i] = i;"), ["gang, vector(128)"]),
        (("@parallel loop seq", OUTER, "v[i] = v[i - 1];"), ["seq"]),
        (("@parallel loop auto", OUTER, "v[i] = v[i - 1];"), ["seq"]),
        (("@parallel private(v)", "@loop", OUTER, "{ v[0] = i; a[i][0] = v[0]; }"), ["gang"]),
        (("@serial loop gang vector", OUTER, "v[i] = i;"), ["seq"]),
        (("@kernels", OUTER, INNER, "a[i][j] = b[j][i];"), ["gang, vector(128) collapse(2)"]),
        (("@kernels", OUTER, INNER, "a[i][j] = a[i - 1][j];"), ["seq", "vector(128)"]),
        (("@kernels loop independent", OUTER, "p[i] = q[i];"), ["gang, vector(128)"]),
        (("@kernels loop gang(7) vector(64)", OUTER, "v[i] = i;"), ["gang(7), vector(64)"]),
    ],
)
def test_levels(minfo, lines, expected):
    assert levels(minfo(program(*lines))) == expected


def test_bare_loops_stay_sequential_where_the_compiler_leaves_them(minfo):
    text = program("@parallel loop", OUTER, INNER, "a[i][j] = b[i][j];")
    assert levels(minfo(text, profile="cce-8.1"))[1] == "seq"
    assert levels(minfo(text, auto_parallelize=False))[1] == "seq"


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("p[i] = q[i];", "Complex loop carried dependence of q->,p-> prevents parallelization"),
        ("v[i] = v[i - 1];", "Loop carried dependence of v prevents parallelization"),
        ("{ v[i] = t; t = a[i][0]; }", "Loop carried scalar dependence for t"),
        ("{ if (v[i] > 0) t = i; } q[0] = t;", "Scalar last value needed after loop for t"),
        ("{ if (v[i] > 0) break; }", "Loop with multiple exits"),
        (f"{{ {INNER} v[j] = i; a[i][0] = v[3]; }}", "would require privatization of array 'v'"),
        ("s += v[i];", "Generating implicit reduction(+:s)"),
        ("if (v[i] < s) s = v[i];", "Generating implicit reduction(min:s)"),
        ("{ t = v[i]; a[i][0] = t * t; }", "Generating implicit private(t)"),
    ],
)
def test_kernels_gives_its_reasons(minfo, body, reason):
    assert reason in minfo(program("@kernels", "{", OUTER, body, "}"))


@pytest.mark.parametrize(
    ("body", "clauses"),
    [
        ("p[i] = q[i - 1] + q[i + 1];", ["copyin(q[:n+1])", "copyout(p[1:n-1])"]),
        ("if (v[i] > 0) p[i] = 0;", ["copy(p[1:n-1])"]),
        ("if (i > 1) v[i] = q[i - 2];", ["copyin(q[:n-2])"]),
        (f"{INNER} p[i * n + j] += 1;", ["copy(p[n+1:n*n-n-1])"]),
        ("v[i] = q[(i + 1) % n];", ["copyin(q[:n])"]),
    ],
)
def test_implicit_data_follows_the_subscripts(minfo, body, clauses):
    report = minfo(program("@parallel loop", OUTER, body))
    assert all(f"Generating implicit {clause}" in report for clause in clauses), report


def test_a_pointer_with_no_bounds_is_reported(minfo):
    assert "size of the GPU copy of q is unknown" in minfo(
        program("@parallel loop", OUTER, "v[i] = q[(int)p[i]];")
    )


def test_the_report_has_the_vendors_layout(minfo):
    text = """\
subroutine scale(a, n)
  real :: a(n, n)
  !$acc parallel loop collapse(2) copy(a)
  do j = 1, n
    do i = 1, n
      a(i, j) = 2 * a(i, j)
    end do
  end do
end
"""
    assert minfo(text, ".f90").splitlines() == [
        "scale:",
        "      3, Generating NVIDIA GPU code",
        "          4, !$acc loop gang, vector(128) collapse(2) ! blockidx%x threadidx%x",
        "          5,   ! blockidx%x threadidx%x collapsed",
        "      3, Generating copy(a(:,:)) [if not already present]",
        "         Generating implicit firstprivate(n)",
    ]


@pytest.mark.parametrize(
    ("lines", "code", "words"),
    [
        (
            ("@parallel loop vector", OUTER, "@loop gang", INNER, ";"),
            "invalid-directive",
            "not allowed inside",
        ),
        (("@parallel loop gang vector", OUTER, "fill(a[i]);"), "nonportable", "uses up that level"),
        (("@parallel loop gang vector", OUTER, "clear(a[i]);"), "invalid-directive", "cannot be called"),
        (("@parallel loop", OUTER, "if (v[i] > 0) break;"), "nonportable", "left early"),
        (("@parallel loop collapse(2)", OUTER, "for (j = 0; j < i; j++);"), "invalid-directive", "depend on"),
        (("@parallel loop collapse(3)", OUTER, INNER, ";"), "invalid-directive", "only 2 deep"),
        (("@parallel loop reduction(&:s)", OUTER, ";"), "invalid-directive", "cannot reduce"),
        (("@parallel", "@atomic update", "s = t;"), "invalid-directive", "not a form"),
        (("@parallel loop default(none)", OUTER, "v[i] = 0;"), "invalid-directive", "`v` is in no clause"),
        (("@parallel loop default(none) copy(v)", OUTER, "v[i] = 0;"), "nonportable", "`n` is in no clause"),
        (("@serial", "if (n) " * 201, "v[0] = 1;"), "unsupported", "200 deep"),
        (("@parallel loop private(i)", OUTER, "v[i] = 0;"), "redundant-clause", "index"),
        (("@parallel loop", OUTER, "s += v[i];"), "schedule-dependent", "no `reduction` clause"),
        (
            ("@parallel loop collapse(2)", OUTER, "{ v[i] = 0;", INNER, "; }"),
            "schedule-dependent",
            "in order",
        ),
    ],
)
def test_findings(generated, lines, code, words):
    findings = generated(program(*lines)).findings
    assert any(finding.code == code and words in finding.message for finding in findings), findings


def test_the_strict_profile_infers_nothing(generated):
    summing = generated(program("@parallel loop", OUTER, "s += p[i];"), profile="spec")
    assert "implicit reduction" not in summing.units[0].minfo
    assert "copyin" not in summing.units[0].minfo
    calling = "int one(void) { return 1; }" + program("@serial", "v[0] = one();")
    assert [finding.code for finding in generated(calling, profile="spec").findings] == ["missing-routine"]
    assert not generated(calling).findings


def test_every_missing_piece_is_reported_with_its_call_chain(generated):
    text = """
int limit;
int elsewhere(int), library(int);
static int inner(int x) { return elsewhere(x) + limit; }
static int outer(int x) { return inner(x); }
void f(int *a) {
#pragma acc serial
a[0] = outer(1) + library(2);
}"""
    findings = {finding.variable: finding for finding in generated(text).findings}
    assert {name: finding.code for name, finding in findings.items()} == {
        "elsewhere": "missing-routine",
        "library": "missing-routine",
        "limit": "missing-declare",
    }
    assert [event.span.line for event in findings["elsewhere"].related] == [5, 8, 7]


def assumed(generated, body):
    source = (
        f"struct box {{ double *p; }};\nvoid f(int n, double *a, double *b, struct box *box) {{\n{body}\n}}"
    )
    sites = generated(source, device=Device.CUDA).units[0].plan.sites
    (kernel,) = sites[min(sites)].kernels
    positions = kernel.assumptions.only_read, kernel.assumptions.written
    return [[kernel.parameters[position].name for position in each] for each in positions]


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("a[i] = b[i];", [["b"], ["a"]]),
        ("{ double *p = b; a[i] = b[i]; p[i] = 0; }", [[], []]),
        ("box->p[i] = b[i];", [[], []]),
        ("*(double *)((long)a + 8 * i) = a[i] + b[i];", [[], []]),
    ],
)
def test_arrays_are_restricted_only_where_all_stores_are_known(generated, statement, expected):
    loop = f"#pragma acc parallel loop present(a, b, box)\nfor (int i = 0; i < n; i++) {statement}"
    assert assumed(generated, loop) == expected


def test_a_branch_that_is_not_taken_is_not_launched(emulate):
    program = """
        int main(int count, char **words) {
          int a[9] = {0};
        #pragma acc kernels
          if (count > 1) for (int i = 0; i < 9; i++) a[i] = 1;
          else for (int i = 0; i < 9; i++) a[i] = 2;
          return a[8] - 2;
        }
    """
    report = emulate(program, fast=True)
    assert (report.status, len(report.kernels)) == ("ok", 1)


@pytest.mark.parametrize(
    ("head", "is_repeated"),
    [
        ("for (int t = 0; t < steps; t++) {", True),
        ("for (unsigned t = 0; t < steps - 1u; t++) {", False),
        ("for (int t = 0; t < steps; t++) { if (a[0] > 3) break;", True),
        ("while (a[0] < 3) { int t = 1;", True),
        ("while (a[0] < 3) { int t = 1; if (a[1]++ < 2) continue;", False),
        ("for (int t = 0; t < steps; t++) { steps -= a[0] > 3;", False),
    ],
)
def test_the_host_repeats_a_nest_where_it_can_tell_when_to_stop(generated, head, is_repeated):
    nest = "for (int i = 0; i < n; i++) a[i] += t;"
    source = f"void f(int n, int steps, double *a) {{\n#pragma acc kernels present(a)\n{head} {nest} }} }}"
    (site,) = generated(source, device=Device.CUDA).units[0].plan.sites.values()
    assert any(kernel.repetitions and not kernel.geometry.gangs for kernel in site.kernels) == is_repeated


def test_an_index_that_is_read_afterwards_keeps_its_loop_in_order(minfo):
    report = minfo(program("@kernels", OUTER, "v[i] = i;", "*p = i;"))
    assert "induction variable live-out from loop: i" in report
    assert levels(report) == ["seq"]


@pytest.mark.parametrize("start", [";", "i = 0; v[i] = 1;"])
def test_an_index_that_other_files_might_read_does_not(minfo, start):
    source = program("@kernels", "{", start, OUTER, "v[i] = i;", "}").replace("int i, j", "int j")
    assert levels(minfo("int i;" + source)) == ["gang, vector(128)"]


def test_lanes_go_to_collapsed_loops_whose_inner_ones_stride(minfo):
    def cube(statement):
        nest = ("@parallel loop collapse(2)", OUTER, INNER, f"for (k = 0; k < n; k++) {statement}")
        return levels(minfo(program("static double c[64][64][64];", *nest)))

    assert cube("c[k][i][j] = 1;") == ["gang, vector(128) collapse(2)", "seq"]
    assert cube("c[i][j][k] = 1;") == ["gang collapse(2)", "vector(128)"]


@pytest.mark.parametrize(
    ("second", "launches"),
    [
        ("r[i] = v[i];", 1),
        ("s += v[i];", 1),
        ("r[i] = v[i - 1];", 2),
        ("r[i] = v[1];", 2),
        ("r[i] = p[i];", 2),
    ],
)
def test_neighbouring_nests_are_fused_where_dependence_allows(generated, second, launches):
    text = program(
        "@kernels present(v, p[:n], r[:n])", "{", OUTER, "v[i] = i;", OUTER, second, "}", "*q = s;"
    )
    (site,) = generated(text).units[0].plan.sites.values()
    assert len(site.kernels) == launches
