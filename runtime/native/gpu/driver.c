/* Loading CUDA's driver, launching and waiting. */
#include <dlfcn.h>
#include <link.h>

#include "gpu.h"

cuda_driver cuda;
int acc_emulate_gpu_is_private = 1;

typedef struct {
    void *kernel, *finisher;
    const acc_geometry *geometry; /* inside the argument block, where the finisher reads it too */
    long finisher_lanes;
    void *stream;
    void **parameters;
} gpu_launch;

static void *symbol(void *library, const char *name) {
    void *found = dlsym(library, name);
    if (!found) give_up("the CUDA driver", dlerror());
    return found;
}

void acc_emulate_gpu_load(void) {
    struct link_map *map;
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library || dlinfo(library, RTLD_DI_LINKMAP, &map)) give_up("the CUDA driver", dlerror());
    cuda = (cuda_driver){
        .set_context = symbol(library, "cuCtxSetCurrent"),
        .get_context = symbol(library, "cuCtxGetCurrent"),
        .wait_for_context = symbol(library, "cuCtxSynchronize"),
        .wait_for_stream = symbol(library, "cuStreamSynchronize"),
        .launch = symbol(library, "cuLaunchKernel"),
        .copy = symbol(library, "cuMemcpyAsync"),
        .allocate_pinned = symbol(library, "cuMemHostAlloc"),
        .create_event = symbol(library, "cuEventCreate"),
        .record_event = symbol(library, "cuEventRecord"),
        .query_event = symbol(library, "cuEventQuery"),
        .wait_for_event = symbol(library, "cuEventSynchronize"),
        .code_start = (const char *)map->l_addr,
        .code_end = (const char *)map->l_ld,
    };
}

int acc_emulate_gpu_launch(const gpu_launch *launch) {
    const acc_geometry *sizes = launch->geometry;
    TRY(cuda.launch(launch->kernel, sizes->gangs[0], sizes->gangs[1], sizes->gangs[2], sizes->vector_length,
                    sizes->workers, 1, 0, launch->stream, launch->parameters, 0));
    if (!launch->finisher) return 0;
    return cuda.launch(launch->finisher, 1, 1, 1, launch->finisher_lanes, 1, 1, 0, launch->stream,
                       launch->parameters, 0);
}

/* A null stream stands for all. */
int acc_emulate_gpu_wait(void *stream) {
    TRY(stream ? cuda.wait_for_stream(stream) : cuda.wait_for_context());
    return acc_emulate_gpu_deliver();
}
