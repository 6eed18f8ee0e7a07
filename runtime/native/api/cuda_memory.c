/* The CUDA runtime's calls that allocate, copy and fill memory. */
#include "api/cuda_call.h"
#include "api/library_calls.h"
#include "api/memory_routines.h"
#include "routines.h"

enum { PITCH_ALIGNMENT = 512 };

static cudaError_t allocate_as(Text name, Address caller, void **pointer, size_t bytes, MemoryKind kind) {
    if (!pointer) return fail_if(true, cudaErrorInvalidValue);
    BEGIN(name, caller);
    *pointer = (void *)end_call(&call, allocate_for_program(&call, bytes, kind));
    return fail_if(bytes && !*pointer, cudaErrorMemoryAllocation);
}

cudaError_t cudaMalloc(void **pointer, size_t bytes) {
    return allocate_as("cudaMalloc", CALLER, pointer, bytes, PLAIN_MEMORY);
}

cudaError_t cudaMallocAsync(void **pointer, size_t bytes, cudaStream_t stream UNUSED) {
    return allocate_as("cudaMallocAsync", CALLER, pointer, bytes, PLAIN_MEMORY);
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
    *pitch = round_up(width, PITCH_ALIGNMENT);
    return allocate_as("cudaMallocPitch", CALLER, pointer, *pitch * height, PLAIN_MEMORY);
}

cudaError_t cudaMallocManaged(void **pointer, size_t bytes, unsigned flags UNUSED) {
    return allocate_as("cudaMallocManaged", CALLER, pointer, bytes, SHARED_MEMORY);
}

cudaError_t cudaMallocHost(void **pointer, size_t bytes) {
    return allocate_as("cudaMallocHost", CALLER, pointer, bytes, SHARED_MEMORY);
}

cudaError_t cudaHostAlloc(void **pointer, size_t bytes, unsigned flags UNUSED) {
    return allocate_as("cudaMallocHost", CALLER, pointer, bytes, SHARED_MEMORY);
}

static cudaError_t end_freeing(Call *call, void *pointer, bool waits, long queue) {
    if (!pointer || free_for_program(call, (Address)pointer, waits, queue)) return end_call(call, cudaSuccess);
    return refuse(call, cudaErrorInvalidValue, (CallFlaw){FLAW_NOT_ALLOCATED, "", 1, .address = (Address)pointer});
}

cudaError_t cudaFree(void *pointer) {
    BEGIN("cudaFree", CALLER);
    return end_freeing(&call, pointer, true, ASYNC_SYNC);
}

cudaError_t cudaFreeHost(void *pointer) {
    BEGIN("cudaFreeHost", CALLER);
    return end_freeing(&call, pointer, true, ASYNC_SYNC);
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) {
    BEGIN("cudaFreeAsync", CALLER);
    return end_freeing(&call, pointer, false, stream_given(&call, stream, 2)->queue);
}

static enum cudaMemoryType memory_type(const Runtime *runtime, const void *pointer) {
    const Allocation *shared = allocation_at(&runtime->data.host.shared_allocations, (Address)pointer);
    if (owner_of(runtime, (Address)pointer)) return cudaMemoryTypeDevice;
    if (shared) return is_pinned(shared) ? cudaMemoryTypeHost : cudaMemoryTypeManaged;
    if (find_range(&runtime->registered, (Range){(Address)pointer, 1})) return cudaMemoryTypeHost;
    return is_shared(&runtime->data.host, (Address)pointer) ? cudaMemoryTypeManaged : cudaMemoryTypeUnregistered;
}

cudaError_t cudaHostGetDevicePointer(void **device, void *host, unsigned flags UNUSED) {
    BEGIN("cudaHostGetDevicePointer", CALLER);
    if (!end_call(&call, is_shared(&call.runtime->data.host, (Address)host)))
        return fail_if(true, cudaErrorInvalidValue);
    *device = host;
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer) {
    BEGIN("cudaPointerGetAttributes", CALLER);
    attributes->type = end_call(&call, memory_type(call.runtime, pointer));
    attributes->devicePointer = attributes->type == cudaMemoryTypeUnregistered ? NULL : (void *)pointer;
    attributes->hostPointer = attributes->type == cudaMemoryTypeDevice ? NULL : (void *)pointer;
    return cudaGetDevice(&attributes->device);
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
    BEGIN("cudaMemGetInfo", CALLER);
    size_t total = routine_get_memory(&call);
    *free_bytes = end_call(&call, routine_get_free_memory(&call));
    *total_bytes = total;
    return cudaSuccess;
}

cudaError_t cudaHostRegister(void *pointer, size_t bytes, unsigned flags UNUSED) {
    if (!pointer || !bytes) return fail_if(true, cudaErrorInvalidValue);
    BEGIN("cudaHostRegister", CALLER);
    RangeNode node = {{(Address)pointer, bytes}};
    bool is_taken = find_range(&call.runtime->registered, node.range);
    if (!is_taken) insert_range(&call.runtime->registered, copy_of(&node, sizeof node));
    return fail_if(end_call(&call, is_taken), cudaErrorHostMemoryAlreadyRegistered);
}

cudaError_t cudaHostUnregister(void *pointer) {
    BEGIN("cudaHostUnregister", CALLER);
    RangeNode *node = find_range(&call.runtime->registered, (Range){(Address)pointer, 1});
    bool is_known = node;
    if (node) remove_range(&call.runtime->registered, node);
    release(node);
    return fail_if(end_call(&call, !is_known), cudaErrorHostMemoryNotRegistered);
}

cudaError_t cudaMemAdvise(const void *pointer, size_t bytes UNUSED, enum cudaMemoryAdvise advice UNUSED,
                          int device UNUSED) {
    return fail_if(!pointer, cudaErrorInvalidValue);
}

cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t bytes UNUSED, int device UNUSED,
                                 cudaStream_t stream UNUSED) {
    return fail_if(!pointer, cudaErrorInvalidValue);
}

/* One side of a copy or a fill. */
typedef struct {
    const void *pointer;
    size_t pitch;
    int argument;
} Side;

typedef struct {
    size_t width, height;
    bool is_queued;
    cudaStream_t stream;
    int stream_argument;
} Rows;

static CallFlaw flaw_of(Runtime *runtime, Side side, Rows rows, Text parameter, bool must_be_on_device) {
    if (side.pitch < rows.width) return (CallFlaw){FLAW_TOO_SMALL, "pitch", side.argument + 1, side.pitch, rows.width};
    Range range = {(Address)side.pointer, rows.height && rows.width ? (rows.height - 1) * side.pitch + rows.width : 0};
    CallFlaw flaw = device_memory_flaw(runtime, range, parameter, side.argument);
    if (flaw.flaw == FLAW_HOST_MEMORY &&
        (!must_be_on_device || runtime->thread->on_host || memory_type(runtime, side.pointer) == cudaMemoryTypeHost))
        flaw.flaw = NO_FLAW;
    return flaw;
}

/* Work that is not queued is on the default stream, and is waited for. */
static long queue_for(Call *call, Stream *stream, bool is_queued) {
    if (!is_queued) wait_for_stream(call->runtime, stream, &call->cause);
    return is_queued ? stream->queue : ASYNC_SYNC;
}

static cudaError_t copy(Text name, Address caller, Side to, Side from, Rows rows, enum cudaMemcpyKind kind) {
    BEGIN(name, caller);
    Runtime *runtime = call.runtime;
    Stream *stream = stream_given(&call, rows.stream, rows.stream_argument);
    CallFlaw flaw =
        flaw_of(runtime, to, rows, "dst", kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice);
    if (flaw.flaw == NO_FLAW)
        flaw = flaw_of(runtime, from, rows, "src", kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice);
    if (flaw.flaw != NO_FLAW) return refuse(&call, cudaErrorInvalidValue, flaw);
    bool comes_home = !owner_of(runtime, (Address)to.pointer);
    Side host = comes_home ? to : from, device = comes_home ? from : to;
    /* Only page-locked memory is used after the call has returned. */
    bool is_pageable = memory_type(runtime, host.pointer) == cudaMemoryTypeUnregistered;
    bool is_all_host = !owner_of(runtime, (Address)device.pointer);
    long queue = queue_for(&call, stream, rows.is_queued && !is_all_host && !(is_pageable && comes_home));
    call.cause.argument = device.argument, call.cause.host_argument = host.argument;
    call.is_staged = is_pageable;
    if (to.pitch == rows.width && from.pitch == rows.width) rows.width *= rows.height, rows.height = 1;
    for (size_t row = 0; row < rows.height; row++)
        copy_memory(&call, (Address)to.pointer + row * to.pitch, (Address)from.pointer + row * from.pitch, rows.width,
                    queue);
    return end_call(&call, cudaSuccess);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind) {
    return copy("cudaMemcpy", CALLER, (Side){to, bytes, 1}, (Side){from, bytes, 2}, (Rows){bytes, 1}, kind);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind, cudaStream_t stream) {
    return copy("cudaMemcpyAsync", CALLER, (Side){to, bytes, 1}, (Side){from, bytes, 2},
                (Rows){bytes, 1, true, stream, 5}, kind);
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                         enum cudaMemcpyKind kind) {
    return copy("cudaMemcpy2D", CALLER, (Side){to, to_pitch, 1}, (Side){from, from_pitch, 3}, (Rows){width, height},
                kind);
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                              size_t height, enum cudaMemcpyKind kind, cudaStream_t stream) {
    return copy("cudaMemcpy2DAsync", CALLER, (Side){to, to_pitch, 1}, (Side){from, from_pitch, 3},
                (Rows){width, height, true, stream, 8}, kind);
}

cudaError_t cudaMemcpyPeer(void *to, int to_device UNUSED, const void *from, int from_device UNUSED, size_t bytes) {
    return copy("cudaMemcpyPeer", CALLER, (Side){to, bytes, 1}, (Side){from, bytes, 3}, (Rows){bytes, 1},
                cudaMemcpyDeviceToDevice);
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device UNUSED, const void *from, int from_device UNUSED, size_t bytes,
                                cudaStream_t stream) {
    return copy("cudaMemcpyPeerAsync", CALLER, (Side){to, bytes, 1}, (Side){from, bytes, 3},
                (Rows){bytes, 1, true, stream, 6}, cudaMemcpyDeviceToDevice);
}

unsigned acc_emulate_copy_rows(const acc_call_t *call, const RowCopy *rows) {
    return copy(call->routine, (Address)call->caller, (Side){rows->to, rows->to_pitch, rows->to_argument},
                (Side){rows->from, rows->from_pitch, rows->from_argument},
                (Rows){rows->width, rows->height, rows->is_queued, call->stream}, rows->kind);
}

static cudaError_t fill(Text name, Address caller, Side target, int byte, Rows rows) {
    BEGIN(name, caller);
    Stream *stream = stream_given(&call, rows.stream, rows.stream_argument);
    CallFlaw flaw = flaw_of(call.runtime, target, rows, "devPtr", true);
    if (flaw.flaw != NO_FLAW) return refuse(&call, cudaErrorInvalidValue, flaw);
    Device *device = owner_of(call.runtime, (Address)target.pointer);
    long queue = queue_for(&call, stream, rows.is_queued && device);
    call.cause.argument = 1;
    for (size_t row = 0; rows.width && row < rows.height; row++) {
        Range range = {(Address)target.pointer + row * target.pitch, rows.width};
        if (device) {
            ANNOUNCE(device->listeners, device_writing, range, 0, &call.cause, device->number, queue);
            device->backend->fill(device->backend, range.start, byte & 0xFF, range.size, queue);
        } else {
            ANNOUNCE(&call.runtime->data.listeners, library_access, range, BUFFER_WRITTEN, false, &call.cause);
            memset((void *)range.start, byte, range.size);
        }
    }
    return end_call(&call, cudaSuccess);
}

cudaError_t cudaMemset(void *pointer, int byte, size_t bytes) {
    return fill("cudaMemset", CALLER, (Side){pointer, bytes, 1}, byte, (Rows){bytes, 1});
}

cudaError_t cudaMemsetAsync(void *pointer, int byte, size_t bytes, cudaStream_t stream) {
    return fill("cudaMemsetAsync", CALLER, (Side){pointer, bytes, 1}, byte, (Rows){bytes, 1, true, stream, 4});
}

cudaError_t cudaMemset2D(void *pointer, size_t pitch, int byte, size_t width, size_t height) {
    return fill("cudaMemset2D", CALLER, (Side){pointer, pitch, 1}, byte, (Rows){width, height});
}
