/* What a program tells a profiler, of which there is none. Fortran programs bind to these names too. */
#include "cuda_profiler_api.h"
#include "nvToolsExt.h"
#include "shim.h"

static ACC_THREAD_LOCAL int open_ranges;
static nvtxRangeId_t last_range;

int nvtxRangePushA(const char *message) { return open_ranges++; }
int nvtxRangePushEx(const nvtxEventAttributes_t *attributes) { return open_ranges++; }
int nvtxRangePop(void) { return open_ranges ? --open_ranges : -1; }
nvtxRangeId_t nvtxRangeStartA(const char *message) { return __sync_add_and_fetch(&last_range, 1); }
nvtxRangeId_t nvtxRangeStartEx(const nvtxEventAttributes_t *attributes) { return nvtxRangeStartA(NULL); }
void nvtxRangeEnd(nvtxRangeId_t range) {}
void nvtxMarkA(const char *message) {}
void nvtxMarkEx(const nvtxEventAttributes_t *attributes) {}

cudaError_t cudaProfilerStart(void) { return cudaSuccess; }
cudaError_t cudaProfilerStop(void) { return cudaSuccess; }
