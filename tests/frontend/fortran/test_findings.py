"""What the front end refuses, and where it points."""

import pytest


def program(body, declarations=""):
    return f"program p; implicit none; real :: a(9), b(3, 3); integer :: i, n; {declarations}\n{body}\nend\n"


LOOP = "do i = 1, 9\na(i) = i\nend do"

FAULTS = {
    "ampersand before code": (f"!$acc parallel loop &\n{LOOP}", "invalid-directive", 2, "ends in `&`"),
    "missing ampersand": (
        f"!$acc parallel loop\n!$acc& copy(a)\n{LOOP}",
        "invalid-directive",
        3,
        "none is left",
    ),
    "run-on sentinel": (f"!$accparallel loop\n{LOOP}", "invalid-directive", 2, "a blank must follow"),
    "inside a statement": ("n = 1 + &\n!$acc wait\n2", "invalid-directive", 3, "continued statement"),
    "unclosed": (f"!$acc data copy(a)\n{LOOP}", "invalid-directive", 2, "no `end data`"),
    "stray end": ("n = 1\n!$acc end kernels", "invalid-directive", 3, "no `kernels` to close"),
    "overlap": (
        "!$acc data copy(a)\nif (n > 0) then\n!$acc end data\nend if",
        "invalid-directive",
        4,
        "no `data`",
    ),
    "homeless routine": (
        "contains\n!$acc routine seq\nsubroutine s\nend",
        "invalid-directive",
        3,
        "outside any",
    ),
    "no loop": ("!$acc parallel loop\na = 0", "invalid-directive", 2, "DO loop must follow"),
    "uncounted": ("!$acc parallel loop\ndo while (n > 0)\nend do", "invalid-directive", 2, "no trip count"),
    "unknown name": ("!$acc update host(aa)", "invalid-directive", 2, "`aa` is not a variable"),
    "wrong rank": ("!$acc update host(b(1:3))", "invalid-directive", 2, "has rank 2"),
    "unknown block": ("!$acc update host(/grid/)", "invalid-directive", 2, "no COMMON block"),
    "jump out": ("!$acc serial\ngo to 1\n!$acc end serial\n1 continue", "invalid-directive", 3, "leaves"),
    "atomic array": (
        "!$acc serial\n!$acc atomic\na = a + 1\n!$acc end serial",
        "invalid-directive",
        4,
        "scalar",
    ),
    "deep": (f"!$acc serial\nn = {'(' * 9999}1{')' * 9999}\n!$acc end serial", "unsupported", 3, "500 deep"),
    "input": ("!$acc serial\nread *, n\n!$acc end serial", "unsupported", 3, "`read *, n`"),
    "host intrinsic": (
        "!$acc serial\ncall random_number(a)\n!$acc end serial",
        "unsupported",
        3,
        "random_number",
    ),
    "update in region": (
        "!$acc serial\n!$acc update host(a)\n!$acc end serial",
        "invalid-directive",
        3,
        "`update`",
    ),
    "integer condition": ("!$acc update host(a) if(n)", "nonportable", 2, "is an integer"),
    "wrong end": (f"!$acc parallel loop\n{LOOP}\n!$acc end parallel", "nonportable", 6, "closes"),
    "leaving data": (
        "!$acc data copy(a)\nif (n > 0) goto 1\n!$acc end data\n1 continue",
        "nonportable",
        3,
        "leaves",
    ),
}


@pytest.mark.parametrize(("body", "code", "line", "words"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_named_at_its_line(translate_text, body, code, line, words):
    (finding,) = translate_text(program(body), ".f90").unit.findings
    assert (finding.code, finding.span.line) == (code, line)
    assert words in finding.message


def test_a_fixed_form_continuation_without_sentinel_is_refused(translate_text):
    text = "      REAL A(9)\nC$ACC UPDATE HOST(A)\n     & ASYNC\n      END\n"
    (finding,) = translate_text(text, ".f").unit.findings
    assert (finding.code, finding.span.line) == ("invalid-directive", 3)


def test_every_fault_of_a_region_is_reported(translate_text):
    body = "!$acc serial\nread *, n\nn = 1\nopen(1)\n!$acc end serial\n!$acc update host(c)"
    assert [each.span.line for each in translate_text(program(body), ".f90").unit.findings] == [3, 5, 7]


def test_a_name_from_an_unknown_module_is_not_guessed(translate_text):
    text = "use elsewhere\n!$acc serial\nx = y\n!$acc end serial\nend\n"
    (finding,) = translate_text(text, ".f90").unit.findings
    assert finding.code == "unsupported"
    assert "module `elsewhere`" in finding.message


def test_a_routine_keeps_its_faults_until_a_kernel_needs_it(translate_text):
    unit = translate_text("subroutine s\n!$acc routine seq\nread *, x\nend\n", ".f90").unit
    assert not unit.findings
    assert [finding.span.line for finding in unit.routines[0].findings] == [3]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"main.f90": b"program p\n\0\1\2"}, "not a text file"),
        ({"main.f90": "include 'a.inc'\nend\n", "a.inc": "include 'a.inc'\n"}, "includes itself"),
        ({"main.f90": "use m\n!$acc update host(x)\nend\n", "m.accmod": '{"version": 0}'}, "another release"),
        ({"main.f90": "use m\n!$acc update host(x)\nend\n", "m.accmod": '{"vers'}, "damaged"),
    ],
)
def test_broken_input_gets_a_message(translate_text, files, words):
    assert any(words in finding.message for finding in translate_text(files).unit.findings)


def test_invalid_fortran_in_a_region_gets_the_compilers_message(emulate):
    (finding,) = emulate("!$acc serial\ni = len(3)\n!$acc end serial\nend\n", ".f90").findings
    assert (finding.code, finding.span.line) == ("compile-error", 2)


def test_a_missing_routine_may_be_given_an_object_whose_member_the_region_uses(emulate):
    program = """
    type box
      real, allocatable :: x(:)
    end type
    type(box) :: b
    !$acc serial
    b%x(1) = far(b)
    !$acc end serial
    end
    """
    report = emulate({"main.f90": program, "far.f90": "real function far(b)\nend\n"})
    assert [finding.code for finding in report.findings] == ["missing-routine"]


def test_calls_that_the_language_implies_are_not_dropped(translate_text):
    text = """\
module m
  type part
    integer :: n
  contains
    procedure :: copy
    generic :: assignment(=) => copy
  end type
  type whole; type(part) :: inner; end type
  type owner; type(part), allocatable :: inner; end type
contains
  subroutine copy(to, from); class(part), intent(inout) :: to; class(part), intent(in) :: from; end
  subroutine s(a, b)
    type(whole) :: a, b; type(owner) :: c, d
    !$acc serial
    a%inner = b%inner
    a = b
    c = d
    !$acc end serial
  end subroutine
end module
"""
    findings = translate_text(text, ".f90").unit.findings
    assert [(each.code, each.span.line) for each in findings] == [("unsupported", 16), ("unsupported", 17)]


def test_conditionals_in_a_file_that_is_not_preprocessed_are_named(emulate):
    program = "program p\n#ifdef X\n{}\n#else\n{}\n#endif\n#define Y\nend\n"
    prints = program.format("print '(a)', 'x'", "print '(a)', 'y'")
    report = emulate(prints, ".f90")
    assert [(finding.code, finding.span.line) for finding in report.findings] == [("nonportable", 2)]
    report = emulate(prints, ".f90", options=("-Mpreprocess",))
    assert (report.stdout, report.findings) == ("y\n", ())
    (finding,) = emulate(program.format("real x", "integer x"), ".f90").findings
    assert "-Mpreprocess" in finding.notes[0]


def test_other_directives_may_stand_ahead_of_a_loops_directive(emulate):
    program = """integer a(4)
      !$omp target teams distribute parallel do
      !GCC$ ivdep
      !$acc parallel loop
      do i = 1, 4
        a(i) = i
      end do
      !$omp end target teams distribute parallel do
      print '(i0)', a(3)
      end"""
    report = emulate(program, ".f90", options=("-mp",))
    assert (report.stdout, report.findings) == ("3\n", ())


@pytest.mark.parametrize(
    ("line", "words"), [('#include "gone.h"', "gone.h: No such"), ("#error wrong", "wrong")]
)
def test_a_fault_in_preprocessing_has_its_line(emulate, line, words):
    (finding,) = emulate(f"program p\n{line}\ninteger i\nend\n", ".F90").findings
    assert (finding.code, finding.span.line) == ("compile-error", 2)
    assert words in finding.message
