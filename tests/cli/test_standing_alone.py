"""A built program that is run by itself, and the monitor that it starts."""

import json
import os
import shutil
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.cpu_only

PROGRAM = """\
#include <openacc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
double a[64];
double stale(void) {
    return a[3];
}
double work(int is_wrong) {
    double seen = 0;
    #pragma acc data copyout(a)
    {
        #pragma acc parallel loop
        for (int i = 0; i < 64; i++) a[i] = i;
        if (is_wrong) seen = stale();
    }
    return a[63] + seen;
}
void *outlive(void *first) {
    pthread_join((pthread_t)first, NULL);
    printf("%g", work(0));
    return NULL;
}
int main(int argc, char **argv) {
    pthread_t thread;
    if (!strcmp(argv[1], "thread")) {
        pthread_create(&thread, NULL, outlive, (void *)pthread_self());
        pthread_exit(NULL);
    }
    if (!strcmp(argv[1], "close")) for (int file = 3; file < 256; file++) close(file);
    printf("%g", work(argc > 2));
    if (!strcmp(argv[1], "crash")) *(volatile int *)8 = 0;
    if (!strcmp(argv[1], "absent")) acc_update_device(argv, 8);
    if (!strcmp(argv[1], "memory")) printf(" %zu", acc_get_memory());
    if (!strcmp(argv[1], "wait")) { fputs("waiting\\n", stderr); pause(); }
    if (!strcmp(argv[1], "_exit")) _exit(0);
    if (!strcmp(argv[1], "quick_exit")) quick_exit(0);
    if (!strcmp(argv[1], "exec")) return execlp("sh", "sh", "-c", "exit 0", NULL);
    return 0;
}
"""
LOADER = """\
import ctypes, sys
work = ctypes.CDLL(sys.argv[1]).work
work.restype = ctypes.c_double
print(work(int(sys.argv[2])))
"""
FINDING = "[stale-host-read]"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Its source is gone."""
    folder = tmp_path_factory.mktemp("built")
    (folder / "main.c").write_text(PROGRAM)
    for step in ("-fPIC -c main.c", "main.o -o app -pthread", "-shared main.o -o libwork.so"):
        subprocess.run(["acc-cc", *step.split()], cwd=folder, check=True)
    (folder / "main.c").unlink()
    return folder


@pytest.fixture
def app(built, command):
    def app(*arguments, **variables):
        environment = {f"ACC_EMULATE_{name.upper()}": value for name, value in variables.items()}
        return command(built / "app", *arguments, environment=environment)

    return app


def test_findings_need_no_cache_home_descriptors_or_python_path(built, command, tmp_path):
    (tmp_path / "json.py").write_text("raise ImportError")
    environment = dict.fromkeys(("ACC_EMULATE_CACHE", "HOME", "XDG_CACHE_HOME"), "/dev/null/none")
    environment |= dict.fromkeys(("PYTHONPATH", "PYTHONHOME"), str(tmp_path))
    result = command(built / "app", "close", "wrong", environment=environment)
    assert result.stdout == "63" and f"{FINDING}: the host reads `a[3]`" in result.stderr
    assert "called from `work` at main.c:17, from `main` at main.c:33" in result.stderr


def test_variables_are_obeyed_and_the_report_has_the_stack(app, tmp_path):
    result = app("memory", "wrong", report="run.json", device_memory="1G")
    report = json.loads((tmp_path / "run.json").read_text())
    assert (result.returncode, result.stdout, report["stdout"]) == (1, f"63 {2**30}", result.stdout)
    (finding,) = (each for each in report["findings"] if each["severity"] != "note")
    assert finding["stack"] == [
        {"function": function, "file": "main.c", "line": line}
        for function, line in (("stale", 9), ("work", 17), ("main", 33))
    ]
    refused = app("end", profile="none")
    assert (refused.returncode, refused.stdout) == (2, "") and "none" in refused.stderr


@pytest.mark.parametrize(
    ("ending", "variables", "status", "words"),
    [
        ("crash", {}, -signal.SIGSEGV, "(Segmentation fault) at main.c:34"),
        ("absent", {}, 1, "`argv` is not on the device"),
        ("wait", {"timeout": "0.5"}, 124, "time limit of 0.5 s\n  in main at main.c:37"),
    ],
)
def test_buffered_output_outlasts_the_run(app, ending, variables, status, words):
    result = app(ending, **variables)
    assert (result.returncode, result.stdout) == (status, "63") and words in result.stderr


@pytest.mark.parametrize("ending", ["_exit", "quick_exit", "exec"])
def test_a_fault_fails_a_program_that_skips_its_exit_handlers(app, ending):
    assert app(ending).returncode == 0
    result = app(ending, "wrong")
    assert (result.returncode, FINDING in result.stderr) == (1, True)


def test_kernels_load_after_the_first_thread_has_ended(app):
    assert app("thread").stdout == "63"


def test_an_interrupt_of_the_whole_group_is_quiet(built):
    streams = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [built / "app", "wait", "wrong"],
        text=True,
        process_group=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
        **streams,
    ) as program:
        assert program.stderr.readline() == "waiting\n"
        os.killpg(program.pid, signal.SIGINT)
        errors = program.stderr.read()
    assert FINDING in errors and "SIGINT" in errors and "Traceback" not in errors


def test_without_the_installation_a_fault_gets_a_plain_line(built, command, tmp_path):
    interpreter, content = os.fsencode(sys.prefix), (built / "app").read_bytes()
    assert interpreter in content
    shutil.copy(built / "app", tmp_path)
    (tmp_path / "app").write_bytes(content.replace(interpreter, b"/" * len(interpreter[:-1]) + b"?"))
    clean, faulty = command("./app", "end"), command("./app", "absent")
    assert (clean.returncode, clean.stdout, clean.stderr) == (0, "63", "")
    assert faulty.returncode == 1 and "acc-emulate: error[not-present]" in faulty.stderr


def test_another_release_asks_for_a_rebuild(command):
    result = command(sys.executable, "-m", "acc_emulate.cli.monitor", "0.0.1+0", "app")
    assert "`app` was built by another release" in result.stderr and "rebuild it" in result.stderr


def test_ctypes_loads_a_library(built, command):
    clean, faulty = (command(sys.executable, "-c", LOADER, built / "libwork.so", each) for each in "01")
    assert (clean.returncode, clean.stdout, clean.stderr) == (0, "63.0\n", "")
    assert faulty.stdout == "63.0\n" and FINDING in faulty.stderr
