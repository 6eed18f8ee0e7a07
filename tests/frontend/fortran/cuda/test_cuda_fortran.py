"""CUDA Fortran in host code. gfortran cannot build it, so the expected values are reasoned."""

from pathlib import Path

import pytest

KERNEL = """module kernels
  use cudafor
  implicit none
contains
  attributes(global) subroutine fill(a)
    real :: a(*)
    real, shared :: tile(32)
    a(threadIdx%x) = 1
  end subroutine
end module
use kernels
real, device :: a(4)
real :: b(4)
a = 2
b = a
print '(i0)', nint(sum(b))
if (command_argument_count() > 0) call fill<<<1, 4>>>(a)
end
"""

MISTAKES = """
real, device, allocatable :: a(:), huge_one(:)
real :: b(4)
allocate(a(4))
select case (command_argument_count())
case (0)
  allocate(huge_one(2_8**28), stat=i)
  print '(i0,l2)', i, allocated(huge_one)
  a(1:3) = b(1:i)
case (1)
  a = 1
  call on_host(a)
end select
end
subroutine on_host(x)
  real :: x(4)
  print *, x(1) + 1
end
"""


def test_variables_assignments_generics_calls_and_loops(emulate, device):
    files = {name: Path(__file__).with_name(name).read_text() for name in ("storage.cuf", "host_code.CUF")}
    # Other programs change how much of a real GPU's memory is free.
    report = emulate(files, arguments=["shared"] * (device == "cuda"))
    assert (report.stdout, [each for each in report.findings if each.severity != "note"]) == (
        "all done\n",
        [],
    )


def test_a_kernel_is_refused_only_where_it_is_launched(emulate):
    passing, launching = (emulate(KERNEL, ".cuf", arguments=words) for words in ([], ["launch"]))
    assert (passing.stdout, passing.exit_code, launching.status) == ("8\n", 0, "fatal")
    (error,) = (each for each in launching.findings if each.severity == "error")
    assert (error.code, error.span.line, error.related[0].span.line) == ("unsupported", 17, 5)


@pytest.mark.cpu_only
def test_mistakes_are_named_at_their_lines(emulate):
    small = {"ACC_EMULATE_DEVICE_MEMORY": str(1 << 28)}
    unequal, touching = (
        emulate(MISTAKES, ".cuf", arguments=words, environment=small) for words in ([], ["1"])
    )
    assert unequal.stdout == "2 F\n"
    errors = [(each.code, each.span.line) for report in (unequal, touching) for each in report.findings]
    assert errors == [("invalid-api-call", 9), ("host-touches-device", 17)]
