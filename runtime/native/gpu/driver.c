/* Loading CUDA's driver, and waiting. */
#include <dlfcn.h>
#include <link.h>

#include "gpu.h"

cuda_driver cuda;
int acc_emulate_gpu_is_private = 1;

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
        .launch = symbol(library, "cuLaunchKernelEx"),
        .begin_capture = symbol(library, "cuStreamBeginCapture_v2"),
        .end_capture = symbol(library, "cuStreamEndCapture"),
        .destroy_capture = symbol(library, "cuGraphDestroy"),
        .instantiate_graph = symbol(library, "cuGraphInstantiateWithFlags"),
        .launch_graph = symbol(library, "cuGraphLaunch"),
        .destroy_graph = symbol(library, "cuGraphExecDestroy"),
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

/* A null stream stands for all. */
int acc_emulate_gpu_wait(void *stream) {
    TRY(deliver_from(stream));
    TRY(stream ? cuda.wait_for_stream(stream) : cuda.wait_for_context());
    return acc_emulate_gpu_deliver();
}
