/* Switches a profiler on and off. No profiler listens here, so these only succeed. */
#include "cuda_runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

cudaError_t cudaProfilerStart(void);
cudaError_t cudaProfilerStop(void);

#ifdef __cplusplus
}
#endif
