"""NVIDIA's libraries. With `--device cuda` the same programs call the real ones."""

from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"


def sources(*names):
    return {name: (PROGRAMS / name).read_text() for name in names}


@pytest.mark.parametrize("name", ["results.c", "results.cpp", "results.f90"])
def test_results(emulate, name):
    report = emulate(sources(name, "check.h"), options=("-cudalib=cublas", "-lcufft"))
    faults = [each for each in report.findings if each.severity != "note"]
    assert (report.stdout, faults) == ("checked\n", []), report.stderr


FATAL = """
#include <cublas_v2.h>
#include <cusparse.h>
#include <stdlib.h>
int main(int count, char **words) {
    double x[8] = {0}, loose[8] = {0}, alpha[1] = {2}, one = 1, *gone;
    int offsets[] = {0, 1}, columns[] = {1};
    cublasHandle_t blas;
    cusparseHandle_t sparse;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t vector;
    cublasCreate(&blas), cusparseCreate(&sparse);
    cudaMalloc((void **)&gone, 64);
    #pragma acc data copy(x, alpha, offsets, columns)
    #pragma acc host_data use_device(x, alpha, offsets, columns)
    switch (atoi(words[1])) {
    case 0: cublasDcopy(blas, 8, x, 1, loose, 1); break;
    case 1: cublasDscal(blas, 8, alpha, x, 1); break;
    case 2: cublasDscal(blas, 5, &one, x, 2); break;
    case 3: cudaFree(gone), cublasDcopy(blas, 8, x, 1, gone, 1); break;
    case 4: cublasDestroy(blas), cublasDscal(blas, 8, &one, x, 1); break;
    case 5:
        cusparseCreateCsr(&matrix, 1, 1, 1, offsets, columns, x, 2, 2, 0, CUDA_R_64F);
        cusparseCreateDnVec(&vector, 1, x, CUDA_R_64F);
        cusparseSpMV(sparse, 0, &one, matrix, vector, &one, vector, CUDA_R_64F, 0, 0);
    }
}
"""
FAULTS = [
    ("illegal-address", "loose"),
    ("host-touches-device", "alpha"),
    ("out-of-bounds", "x"),
    ("illegal-address", "gone"),
    ("invalid-api-call", "blas"),
    ("out-of-bounds", "columns"),
]


@pytest.mark.cpu_only
def test_a_bad_address_ends_the_run_even_without_checks(emulate):
    reports = [emulate(FATAL, arguments=(str(at),), fast=True) for at in range(len(FAULTS))]
    assert [(each.code, each.variable) for report in reports for each in report.findings] == FAULTS


@pytest.mark.cpu_only
@pytest.mark.parametrize(
    ("suffix", "text", "code"),
    [
        (".c", "int cublasHgemm(void); int main(void) { return cublasHgemm(); }", "unsupported"),
        (".cpp", "#include <cufft.h>\nint main() { return cufftXtExec(0); }", "unsupported"),
        (".c", "#include <nccl.h>\nint main(void) {}", "unsupported"),
        (".f90", "use cufft\nimplicit none\nprint *, cufftXtExec(0)\nend", "unsupported"),
        (".f90", "implicit none\nprint *, cufftDestroy(0)\nend", "compile-error"),
    ],
)
def test_what_we_lack_is_not_the_programs_fault(emulate, suffix, text, code):
    assert [each.code for each in emulate(text, suffix).findings] == [code]


@pytest.mark.cpu_only
def test_a_shared_library_carries_its_stand_ins(save, command):
    library = (
        "#include <cufft.h>\nint version(void) { int number; cufftGetVersion(&number); return number > 0; }"
    )
    save({"version.c": library, "main.c": "int version(void); int main(void) { return 6 + version(); }"})
    command("acc-cc", "-shared", "-fPIC", "version.c", "-o", "libversion.so", "-lcufft")
    command("acc-cc", "main.c", "./libversion.so", "-o", "main")
    assert command("./main", environment={"ACC_EMULATE_CACHE": "/nowhere"}).returncode == 7


SPECTRUM = """
#include <cufft.h>
#include <stdio.h>
int main(void) {
    cufftDoubleComplex once[4][3] = {{{16}}}, twice[4][3] = {{{32}}};
    double field[4][4];
    cufftHandle plan;
    cufftPlan2d(&plan, 4, 4, CUFFT_Z2D);
    #pragma acc data copyin(once, twice) copyout(field)
    #pragma acc host_data use_device(once, twice, field)
    {
        cufftExecZ2D(plan, *twice, *field);
        cufftExecZ2D(plan, *twice, *field);
        cufftExecZ2D(plan, *once, *field);
    }
    printf("%g %g", field[3][3], once[0][0].x);
}
"""


@pytest.mark.cpu_only
def test_a_spectrum_is_lost_in_its_transform_to_reals(emulate):
    report = emulate(SPECTRUM)
    (finding,) = [each for each in report.findings if each.severity != "note"]
    assert (finding.code, finding.variable, finding.span.line) == ("uninitialized-read", "twice.x", 13)
    assert finding.message.startswith("`cufftExecZ2D` reads")
    assert "line 12" in finding.help and report.stdout == "16 16"
