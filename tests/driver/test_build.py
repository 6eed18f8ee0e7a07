import json
import sys
import time
from concurrent.futures import wait
from dataclasses import replace

import pytest

from acc_emulate.driver.api import UsageError, prepare_support
from acc_emulate.driver.building import embedding, generation, kernels, pipeline, translation
from acc_emulate.driver.errors import BuildError
from acc_emulate.frontend.translate import front_end
from acc_emulate.model.span import Language

pytestmark = pytest.mark.cpu_only

SUM = """
#include <stdio.h>
#include "size.h"
int main(void) {
  int sum = 0;
  #pragma acc parallel loop reduction(+:sum)
  for (int i = 1; i <= N; i++) sum += i;
  printf("%d\\n", sum);
}
"""
MODULES = {
    "main.f90": "program main\n  use work\n  print '(i0)', total()\nend program\n",
    "work.f90": """module work
  use sizes
contains
  integer function total()
    integer :: i, s
    s = 0
    !$acc parallel loop reduction(+:s)
    do i = 1, n
      s = s + i
    end do
    total = s
  end function
end module
""",
    "sub folder/sizes.f90": "module sizes\n  integer, parameter :: n = 4\nend module\n",
}


def faults(report):
    assert report.status == "build-failed"
    return [(finding.code, finding.span.file, finding.span.line) for finding in report.findings]


def test_the_cache_follows_included_files(emulate):
    options = ("-Inear", "-Ifar")
    assert emulate({"main.c": SUM, "far/size.h": "#define N 3"}, options=options).stdout == "6\n"
    assert emulate({"main.c": SUM, "far/size.h": "#define N 4"}, options=options).stdout == "10\n"
    assert emulate({"main.c": SUM, "near/size.h": "#define N 3"}, options=options).stdout == "6\n"


def test_the_cache_notices_a_header_that_was_only_probed_for(emulate, save):
    program = (
        '#if __has_include("local.h")\nint main() { return 2; }\n#else\nint main() { return 1; }\n#endif'
    )
    assert emulate(program).exit_code == 1
    save({"local.h": ""})
    assert emulate(program).exit_code == 2


def test_a_rerun_loads_no_front_end_and_no_code_generator(save, command):
    save({"main.c": SUM, "size.h": "#define N 3"})
    script = """import json, sys
from acc_emulate.cli.main import main
main(["main.c"])
print(json.dumps(list(sys.modules)))
"""
    loaded = [json.loads(command(sys.executable, "-c", script).stdout.removeprefix("6\n")) for _ in range(2)]
    heavy = ("acc_emulate.frontend", "acc_emulate.codegen", "jinja2", "pycparser", "rich", "multiprocessing")
    assert [any(name.startswith(heavy) for name in names) for names in loaded] == [True, False]


def test_modules_are_ordered_and_only_what_changed_is_rebuilt(emulate, save, tmp_path):
    log, compiler = tmp_path / "log", tmp_path / "logging-gfortran"
    save(
        {
            "sizes.mod": "left by another compiler",
            compiler.name: f'#!/bin/sh\necho "$@" >> "{log}"\nexec gfortran "$@"\n',
        }
    )
    compiler.chmod(0o755)
    settings = {"environment": {"FC": str(compiler)}, "support": prepare_support()}

    def rebuilt(program, output):
        log.write_text("")
        assert emulate(program, **settings).stdout == output
        return [name for name in ("main", "work", "sizes") if f" ./{name}." in log.read_text()]

    assert rebuilt(MODULES, "10\n") == ["main", "work", "sizes"]
    assert rebuilt(MODULES | {"main.f90": MODULES["main.f90"].replace("()", "() + 1")}, "11\n") == ["main"]
    larger = {name: text.replace("n = 4", "n = 5") for name, text in MODULES.items()}
    assert "work" in rebuilt(larger, "15\n")


def test_prebuilt_modules_and_libraries_serve_host_code(emulate, save, command, tmp_path):
    user = {"main.f90": "use plain\nprint '(i0)', answer()\nend\n"}
    (tmp_path / "lib").mkdir()
    for answer in (41, 42):
        save(
            {"lib/p.f90": f"module plain\ncontains\ninteger function answer()\nanswer = {answer}\nend\nend\n"}
        )
        command("gfortran", "-shared", "-fPIC", "p.f90", "-o", "libplain.so", folder=tmp_path / "lib")
        assert emulate(user, options=("-Ilib", "-Llib", "-lplain")).stdout == f"{answer}\n"


def test_a_name_may_begin_with_a_dash(emulate):
    assert emulate({"-main.c": "int main(void) { return 3; }"}).exit_code == 3


def test_three_languages_link_together(emulate):
    program = {
        "main.f90": "interface\ninteger function c() bind(c)\nend\nend interface\nprint '(i0)', c()\nend\n",
        "c.c": "int cpp(void);\nint c(void) { return cpp() + 1; }\n",
        "cpp.cpp": 'extern "C" int cpp() { int *p = new int(6), n = *p; delete p; return n; }\n',
        "empty.c": "",
    }
    assert emulate(program).stdout == "7\n"


def test_old_fortran_habits_build(emulate):
    program = """      REAL X(3)
      INTEGER K(3)
      POINTER (P, Y)
      CALL FILL(X, 3)
      IF (X(1) .LT. 0) CALL FILL(K, 3)
      P = LOC(X(3))
      WRITE(*,'(F3.1)'), Y
      END
      SUBROUTINE FILL(A, N)
      REAL A(1)
      DO 10 I = 1, N
   10 A(I) = I
      END
"""
    assert emulate(program, ".f", options=("-fast",)).stdout == "3.0\n"


def test_the_errors_of_every_file_are_reported_with_their_lines(emulate):
    program = {
        "a.c": '#include "a.h"\nint main(void) { return 0; }\n',
        "a.h": "\nint broken = ;\n",
        "b: é.f90": "subroutine b\n  implicit none\n  x = 1\nend\n",
        "c.c": '\n\n\n#include "absent.h"\n',
    }
    places = [("a.h", 2), ("b: é.f90", 3), ("c.c", 4)]
    assert faults(emulate(program)) == [("compile-error", *place) for place in places]


@pytest.mark.parametrize(
    ("program", "words", "place"),
    [
        (
            {"main.c": "int absent(void);\nint main(void) {\n  return absent();\n}\n"},
            "`absent`",
            ("main.c", 3),
        ),
        ({"main.f90": "\ncall absent\nend\n"}, "`absent`", ("main.f90", 2)),
        ({"part.c": "int part;\n"}, "no main program in `part.c`", ("part.c", 0)),
        ({"image.c": b"\x89PNG\0\0"}, "`image.c` is a binary file", ("image.c", 0)),
        ({"deep.f90": f"! :-(\nx = {'(' * 50_000}1{')' * 50_000}\nend\n"}, "limit of 2,000", ("deep.f90", 2)),
        ({"frowns.c": "// :-(\n" * 3000}, "no main program", ("frowns.c", 0)),
        ({"wide.c": "int x;".encode("utf-16")}, "UTF-16", ("wide.c", 0)),
        ({"a.f90": "module a\nuse b\nend\n", "b.f90": "module b\nuse a\nend\n"}, "circle", ("a.f90", 0)),
        ({"a.f90": "module m\nend\n", "b.f90": "module m\nend\n"}, "defined in both", ("b.f90", 0)),
    ],
)
def test_a_build_that_cannot_succeed_says_why(emulate, program, words, place):
    report = emulate(program)
    assert faults(report) == [("compile-error", *place)]
    assert words in report.findings[0].message


def test_kernels_are_not_compiled_once_the_host_code_has_failed(emulate, monkeypatch):
    work_ahead, compiled = pipeline._Pipeline.work_ahead, []

    def after_the_host_compiler(self, compilers):
        wait(self.objects.values())
        work_ahead(self, compilers)

    monkeypatch.setattr(pipeline._Pipeline, "work_ahead", after_the_host_compiler)
    monkeypatch.setattr(kernels, "_compiled", lambda unit, *_: compiled.append(unit))
    report = emulate({"main.c": SUM + "int broken = missing;\n", "size.h": "#define N 77"})
    assert [code for code, _, _ in faults(report)] == ["compile-error"]
    assert compiled == []


def test_a_fault_of_ours_is_reported_as_ours(emulate, monkeypatch):
    monkeypatch.delenv("ACC_EMULATE_TRACEBACK")
    monkeypatch.setattr(translation, "front_end", lambda language: lambda source, options: {}["key"])
    (finding,) = emulate("int main(void) {}").findings
    assert "a bug in acc-emulate" in finding.message
    assert finding.notes[0].startswith("KeyError")


def test_an_object_from_another_release_asks_to_be_rebuilt(monkeypatch, tmp_path):
    record = embedding.ObjectMetadata("old.c", tmp_path, {}, {}, b"acc-emulate 9 1 not a header\n")
    section = embedding.pack(record) * 2
    assert list(embedding.unpack(section, "app")) == [record, record]
    monkeypatch.setattr(embedding, "object_format", lambda: "99.0")
    with pytest.raises(BuildError) as error:
        list(embedding.unpack(section, "app"))
    assert "`old.c` in `app`" in error.value.findings[0].message
    assert "rebuild" in error.value.findings[0].help


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"sources": ["absent.c"]}, "no file `absent.c`"),
        ({"sources": ["main.c", "data.txt"]}, "arguments go after `--`"),
        ({"sources": ["main.c", "512"]}, "no file `512`; the program's own arguments go after `--`"),
        ({"environment": {"CC": "false"}}, "is not GNU's gcc"),
        ({"environment": {"CC": "'gcc"}}, "in CC"),
        ({"profile": "nvhcp"}, "nvhpc"),
        ({"ignore": ["rase"]}, "did you mean `race`"),
        ({"timeout": -1}, "positive"),
    ],
)
def test_bad_requests(emulate, fields, words):
    with pytest.raises(UsageError, match=words):
        emulate({"main.c": "", "data.txt": "1"}, **fields)


def test_an_error_in_a_clause_is_the_directives(emulate):
    program = "int main(void) {\n  int a[4];\n  #pragma acc enter data copyin(a[0:absent])\n}\n"
    report = emulate(program)
    assert faults(report) == [("invalid-directive", "main.c", 3)]
    assert "absent" in report.findings[0].message


def test_host_text_that_we_broke_is_not_blamed_on_the_program(emulate, monkeypatch):
    def careless(source, options):
        return replace(front_end(Language.C)(source, options), host_text=b'# 1 "main.c"\nint broken = ;')

    monkeypatch.setattr(translation, "front_end", lambda language: careless)
    (finding,) = emulate("int main(void) {}").findings
    assert "a bug in acc-emulate" in finding.message


def test_device_code_is_generated_again_only_where_an_edited_routine_is_called(emulate, monkeypatch):
    program = {
        "main.c": """
        #include <stdio.h>
        #pragma acc routine seq
        int outer(void);
        int main(void) {
            int x;
        #pragma acc serial copyout(x)
            x = outer();
            printf("%d\\n", x);
        }""",
        "outer.c": "int inner(void);\n#pragma acc routine seq\nint outer(void) { return inner(); }",
        "inner.c": "#pragma acc routine seq\nint inner(void) { return 1; }",
        "apart.c": "void clear(int *p) {\n#pragma acc serial copyout(p[0:1])\n*p = 0;\n}",
    }
    assert emulate(program).stdout == "1\n"
    generate, generated = generation._generate, []
    monkeypatch.setattr(
        generation, "_generate", lambda unit, *rest: generated.append(unit.path) or generate(unit, *rest)
    )
    edited = program["inner.c"].replace("1", str(fresh := time.time_ns() % 10**9))
    assert emulate(program | {"inner.c": edited}).stdout == f"{fresh}\n"
    assert sorted(generated) == ["inner.c", "main.c", "outer.c"]
