/* The GPU's hot paths. Functions return a CUDA status, so that each can be a step of a tape. */
#ifndef ACC_EMULATE_GPU_H
#define ACC_EMULATE_GPU_H

#include <stddef.h>

#include "internal.h"

enum { BAD_HOST_MEMORY = -1, CUDA_NOT_READY = 600 };

#define TRY(call)                   \
    do {                            \
        int status_ = (call);       \
        if (status_) return status_; \
    } while (0)

/* driver.c: the driver is loaded only for a run on a GPU. */
typedef struct {
    int (*set_context)(void *context);
    int (*get_context)(void **context);
    int (*wait_for_context)(void);
    int (*wait_for_stream)(void *stream);
    int (*launch)(const void *configuration, void *function, void **parameters, void **extra);
    int (*begin_capture)(void *stream, int mode);
    int (*end_capture)(void *stream, void **captured);
    int (*destroy_capture)(void *captured);
    int (*instantiate_graph)(void **graph, void *captured, long flags);
    int (*launch_graph)(void *graph, void *stream);
    int (*destroy_graph)(void *graph);
    int (*copy)(void *to, const void *from, long size, void *stream);
    int (*allocate_pinned)(void **address, long size, int flags);
    int (*create_event)(void **event, int flags);
    int (*record_event)(void *event, void *stream);
    int (*query_event)(void *event);
    int (*wait_for_event)(void *event);
    const char *code_start, *code_end;
} cuda_driver;
HIDDEN extern cuda_driver cuda;

int acc_emulate_gpu_wait(void *stream);

/* Nonzero while only directives can reach the GPU's memory and streams. */
extern int acc_emulate_gpu_is_private;

/* lag.c */
HIDDEN extern int lagging_count;
int acc_emulate_gpu_catch_up(void);

/* launches.c: whatever else is given to the GPU must follow the launches that are held back. */
HIDDEN extern int may_hold_launches;
HIDDEN int release_launches(void);

/* staging.c */
int acc_emulate_gpu_deliver(void);
HIDDEN int deliver_from(const void *stream); /* null stands for all */

#endif
