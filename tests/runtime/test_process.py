"""The runtime as a guest in the program's process."""

import signal

import pytest

GUEST = """#include <errno.h>
#include <fenv.h>
#include <locale.h>
#include <stdio.h>
double time = 1;
int index, feenableexcept(int), raise(int), acc_wait_all(void);
void write(int value) { printf("%d\\n", value); }
int dive(int depth) { volatile char frame[1 << 16]; return dive(depth + 1) + frame[0]; }
int main(int argc, char **argv) {
  double a[2] = {0, 1};
  if (argv[1][0] == 'e') *(volatile int *)8 = 1;
  feenableexcept(FE_DIVBYZERO);
  errno = 42;
#pragma acc parallel loop
  for (int i = 0; i < 2; i++) a[i] = time / a[i];
  write(errno);
  printf("%g %s %d\\n", a[0], setlocale(LC_ALL, NULL), fetestexcept(FE_DIVBYZERO));
  if (argv[1][0] == 'd') return dive(0);
  if (argv[1][0] == 't') printf("%g\\n", time / (argc - 2));
  if (argv[1][0] == 'i') acc_wait_all(), raise(2);
  return 0;
}
"""


def test_the_programs_own_state_is_left_alone(emulate):
    report = emulate(GUEST, arguments=["quiet"], fast=True, environment={"LC_ALL": "C.UTF-8"})
    assert (report.status, report.stdout) == ("ok", "42\ninf C 0\n")


@pytest.mark.parametrize(
    ("case", "number", "line"),
    [("early", signal.SIGSEGV, 11), ("deep", signal.SIGSEGV, 8), ("trap", signal.SIGFPE, 19)],
)
def test_a_crash_in_host_code_is_located(emulate, case, number, line):
    report = emulate(GUEST, arguments=[case], fast=True)
    assert (report.status, report.signal) == ("crashed", number)
    assert f"main.c:{line}" in report.message


def test_an_interrupt_still_ends_the_program(emulate):
    # A shell's background job ignores the signal, and the program would inherit that.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert emulate(GUEST, arguments=["interrupt"], fast=True).signal == signal.SIGINT
    finally:
        signal.signal(signal.SIGINT, inherited)


CUT_SHORT = """#include <csignal>
#include <cstdlib>
#include <iostream>
int main(int, char **words) {
  std::ios::sync_with_stdio(false);
  int a[4] = {0}, absent[4], sum = 0;
#pragma acc enter data copyin(a)
#pragma acc serial present(a)
  a[0] = 1;
  for (int i = 0; i < 1500; i++) sum += a[0];
  std::cout << "so far " << sum;
  if (words[1][0] == 'a') std::abort();
  if (words[1][0] == 'c') *(volatile int *)8 = 1;
  if (words[1][0] == 't') std::raise(SIGTERM);
#pragma acc update self(absent)
}
"""


@pytest.mark.cpu_only
@pytest.mark.parametrize("ending", ["abort", "crash", "terminate", "fatal"])
def test_a_run_that_is_cut_short_keeps_its_output_and_its_counts(emulate, ending):
    report = emulate(CUT_SHORT, ".cpp", arguments=[ending])
    assert report.status == ("fatal" if ending == "fatal" else "crashed")
    assert (report.stdout, report.findings[0].count) == ("so far 0", 1500)
