/* Launching kernels. A run of tiny ones that the host does not wait for is held back and sent together,
 * as a CUDA graph once the same run has come up a few times: that costs the host about one launch. */
#include <stdlib.h>
#include <string.h>

#include "gpu.h"

#define MOST_TINY_GANGS 128
#define MOST_HELD 32
#define FEWEST_FOR_A_GRAPH 4
#define SIGHTINGS_FOR_A_GRAPH 3
#define GRAPH_SLOTS 256
#define CAPTURE_FOR_THIS_THREAD 1

/* `cuda_launches.py` lays this out. Offsets count from its start, so that it can be copied. */
typedef struct {
    long size; /* with the argument block, which follows */
    void *kernel, *finisher, *stream;
    long kernel_starts_early, finisher_starts_early, finisher_lanes;
    long geometry_offset, parameter_count, parameter_offsets[];
} gpu_launch;

/* CUlaunchAttribute and CUlaunchConfig */
typedef struct {
    long name;
    int value[16];
} launch_attribute;
typedef struct {
    unsigned grid[3], block[3], shared_bytes;
    void *stream;
    const launch_attribute *attributes;
    unsigned attribute_count;
} launch_configuration;

/* The kernel is set going while the one before it still runs, and waits for that in `await_turn`. */
static const launch_attribute starting_early = {6, {1}};

int may_hold_launches;
static _Alignas(16) char held[64 << 10];
static long held_size, held_count;

static struct {
    unsigned long hash;
    long sightings, size;
    char *launches;
    void *graph;
} graphs[GRAPH_SLOTS];

static const acc_geometry *geometry_of(const gpu_launch *launch) {
    return (const acc_geometry *)((const char *)launch + launch->geometry_offset);
}

static int submit(const gpu_launch *launch) {
    const acc_geometry *sizes = geometry_of(launch);
    void *parameters[launch->parameter_count];
    for (long i = 0; i < launch->parameter_count; i++) parameters[i] = (char *)launch + launch->parameter_offsets[i];
    launch_configuration first = {{sizes->gangs[0], sizes->gangs[1], sizes->gangs[2]},
                                  {sizes->vector_length, sizes->workers, 1},
                                  0, launch->stream, &starting_early, launch->kernel_starts_early};
    TRY(cuda.launch(&first, launch->kernel, parameters, NULL));
    if (!launch->finisher) return 0;
    launch_configuration second = {{1, 1, 1}, {launch->finisher_lanes, 1, 1},
                                   0, launch->stream, &starting_early, launch->finisher_starts_early};
    return cuda.launch(&second, launch->finisher, parameters, NULL);
}

static int submit_each(const char *launches, long size) {
    for (const char *at = launches; at < launches + size; at += ((const gpu_launch *)at)->size)
        TRY(submit((const gpu_launch *)at));
    return 0;
}

/* Null if the driver cannot make one. */
static void *capture(const char *launches, long size, void *stream) {
    void *captured = NULL, *graph = NULL;
    if (cuda.begin_capture(stream, CAPTURE_FOR_THIS_THREAD)) return NULL;
    int failed = submit_each(launches, size);
    failed |= cuda.end_capture(stream, &captured);
    failed = failed || cuda.instantiate_graph(&graph, captured, 0);
    if (captured) cuda.destroy_capture(captured);
    return failed ? NULL : graph;
}

static void *graph_for(const char *launches, long size, void *stream) {
    unsigned long hash = 0;
    for (long at = 0; at < size; at += sizeof hash) hash = (hash << 7 | hash >> 57) + *(const long *)(launches + at);
    __auto_type slot = &graphs[(hash * 0x9E3779B97F4A7C15UL >> 32) % GRAPH_SLOTS];
    if (slot->size == size && !memcmp(slot->launches, launches, size)) return slot->graph;
    slot->sightings = slot->hash == hash ? slot->sightings + 1 : 1;
    slot->hash = hash;
    if (slot->sightings < SIGHTINGS_FOR_A_GRAPH) return NULL;
    char *copy = realloc(slot->launches, size);
    if (!copy) return NULL;
    if (slot->graph) cuda.destroy_graph(slot->graph); /* the driver lets it finish first */
    slot->launches = memcpy(copy, launches, slot->size = size);
    return slot->graph = capture(launches, size, stream);
}

int release_launches(void) {
    long size = held_size, count = held_count;
    held_size = held_count = 0;
    void *stream = ((const gpu_launch *)held)->stream;
    void *graph = count >= FEWEST_FOR_A_GRAPH ? graph_for(held, size, stream) : NULL;
    return graph ? cuda.launch_graph(graph, stream) : submit_each(held, size);
}

int acc_emulate_gpu_launch(const gpu_launch *launch) {
    const long *gangs = geometry_of(launch)->gangs;
    int is_held = may_hold_launches && gangs[0] * gangs[1] * gangs[2] <= MOST_TINY_GANGS;
    if (!is_held || held_size + launch->size > (long)sizeof held) {
        TRY(release_launches());
        return submit(launch);
    }
    memcpy(held + held_size, launch, launch->size);
    held_size += launch->size;
    return ++held_count == MOST_HELD ? release_launches() : 0;
}
