#include "api/memory_routines.h"

#include <stdlib.h>

#include "executor/streams.h"
#include "routines.h"

Address allocate_for_program(Call *call, long size, MemoryKind kind) {
    Runtime *runtime = call->runtime;
    Device *device = current_device(runtime);
    if (size <= 0) return 0;
    Address address = kind == SHARED_MEMORY
                          ? device->backend->allocate_shared(device->backend, size)
                          : take_memory(device, kind == POOLED_MEMORY ? &device->pool : NULL, size, ASYNC_SYNC);
    if (!address) return 0;
    Allocation *allocation = NEW(Allocation);
    *allocation =
        (Allocation){{{address, size}}, device->number, call->cause, kind == SHARED_MEMORY, kind == POOLED_MEMORY};
    insert_range(kind == SHARED_MEMORY ? &runtime->data.host.shared_allocations : &device->allocations,
                 &allocation->memory);
    release(look_up_key(&runtime->freed, KEY(address)));
    remove_key(&runtime->freed, KEY(address));
    ANNOUNCE(device->listeners, allocated, allocation);
    return address;
}

bool free_for_program(Call *call, Address address, bool waits, long queue) {
    Runtime *runtime = call->runtime;
    RangeTree *shared = &runtime->data.host.shared_allocations;
    Allocation *allocation = allocation_at(shared, address);
    EACH_DEVICE (each, runtime) allocation = allocation ?: allocation_at(&each->allocations, address);
    if (!allocation || allocation->memory.range.start != address) return false;
    Device *device = runtime->devices.items[allocation->device];
    if (waits) wait_for_device(runtime, device, &call->cause);
    ANNOUNCE(device->listeners, freeing, allocation, &call->cause, queue);
    remove_range(allocation->is_shared ? shared : &device->allocations, &allocation->memory);
    set_key(&runtime->freed, KEY(address), copy_of(&call->cause, sizeof(Cause)));
    if (allocation->is_shared)
        device->backend->release_shared(device->backend, address, allocation->memory.range.size);
    else
        give_memory(device, allocation->is_pooled ? &device->pool : NULL, allocation->memory.range, ASYNC_SYNC);
    release(allocation);
    return true;
}

long routine_malloc(Call *call) {
    if (!call->runtime->thread->on_host) return allocate_for_program(call, call->bytes, POOLED_MEMORY);
    void *block = malloc(call->bytes);
    if (block) set_key(&call->runtime->host_blocks, KEY((long)block), block);
    return (long)block;
}

long routine_free(Call *call) {
    Runtime *runtime = call->runtime;
    HashKey key = KEY(call->data_dev);
    if (look_up_key(&runtime->host_blocks, key)) {
        remove_key(&runtime->host_blocks, key);
        free((void *)call->data_dev);
    } else if (call->data_dev && !free_for_program(call, call->data_dev, false, ASYNC_SYNC)) {
        const Cause *earlier = look_up_key(&runtime->freed, key);
        FAIL(&runtime->data.listeners, MISUSE, call->cause,
             .mistake = earlier ? MISTAKE_DOUBLE_FREE : MISTAKE_FREE_OF_OTHER_MEMORY, .earlier = earlier);
    }
    return 0;
}

Device *owner_of(const Runtime *runtime, Address address) {
    EACH_DEVICE (device, runtime)
        if (is_device_memory(device, address)) return device;
    return NULL;
}

long room_at(const Runtime *runtime, Address address) {
    const Device *device = owner_of(runtime, address);
    if (!device) return 0;
    const Allocation *allocation = allocation_at(&device->allocations, address);
    return end_of(allocation ? allocation->memory.range : mapping_with_copy_at(&device->table, address)->copy.range) -
           address;
}

void copy_memory(Call *call, Address to, Address from, long size, long queue) {
    Runtime *runtime = call->runtime;
    Device *receiver = owner_of(runtime, to), *sender = owner_of(runtime, from), *device = sender ?: receiver;
    if (!size) return;
    if (receiver && sender) {
        ANNOUNCE(sender->listeners, device_writing, (Range){to, size}, from, &call->cause, sender->number, queue);
        if (receiver != sender) complete_work(receiver->backend, ASYNC_SYNC);
        sender->backend->copy(sender->backend, to, from, size, queue);
    } else if (device) {
        Section host = contiguous(sender ? to : from, size);
        Address address = sender ? from : to;
        transfer(device, &(Transfer){sender ? DIRECTION_TO_HOST : DIRECTION_TO_DEVICE, &host, address,
                                     mapping_with_copy_at(&device->table, address), &call->cause, NULL, device->number,
                                     queue, call->is_staged});
    } else {
        complete_work(current_device(runtime)->backend, queue);
        ANNOUNCE(&runtime->data.listeners, library_access, (Range){from, size}, BUFFER_READ, false, &call->cause);
        ANNOUNCE(&runtime->data.listeners, library_access, (Range){to, size}, BUFFER_WRITTEN, false, &call->cause);
        if (!try_copy((void *)to, (void *)from, size))
            FAIL(&runtime->data.listeners, BAD_HOST_MEMORY, call->cause, NULL, {trapped_address, 1});
    }
}

void check_side(const Call *call, Address address, bool is_source, bool is_on_device) {
    const Runtime *runtime = call->runtime;
    if (!call->bytes || runtime->thread->on_host || (address && is_shared(&runtime->data.host, address))) return;
    long room = room_at(runtime, address);
    if (!address) misuse(call, MISTAKE_COPY_WITH_NULL, is_source);
    if (!room == is_on_device)
        misuse(call, room ? MISTAKE_COPY_WITH_DEVICE_MEMORY : MISTAKE_COPY_WITH_HOST_MEMORY, is_source);
    if (is_on_device && (call->bytes < 0 || call->bytes > room))
        FAIL(&runtime->data.listeners, MISUSE, call->cause, .mistake = MISTAKE_COPY_TOO_LONG,
             .numbers = {is_source, call->bytes, room});
}

static long copy_between(Call *call, Address to, bool to_device, Address from, bool from_device) {
    check_side(call, to, false, to_device);
    check_side(call, from, true, from_device);
    copy_memory(call, to, from, call->bytes, queue_named(call->runtime, call->async_arg));
    return 0;
}

long routine_memcpy_to_device(Call *call) {
    return copy_between(call, call->data_dev_dest, true, call->data_host_src, false);
}
long routine_memcpy_from_device(Call *call) {
    return copy_between(call, call->data_host_dest, false, call->data_dev_src, true);
}
long routine_memcpy_device(Call *call) {
    return copy_between(call, call->data_dev_dest, true, call->data_dev_src, true);
}

static Address copy_on(Call *call, long number, Address host) {
    Device *device = open_device(call->runtime, number);
    Range range = {host, call->bytes};
    const Mapping *mapping = find_mapping(device, range, &(Request){call->cause});
    if (range.size && !mapping && !is_shared(&call->runtime->data.host, host))
        FAIL(device->listeners, NOT_PRESENT, call->cause, NULL, range);
    return mapping ? to_device(mapping, host) : host;
}

long routine_memcpy_d2d(Call *call) {
    Address to = copy_on(call, call->dev_num_dest, call->data_arg_dest),
            from = copy_on(call, call->dev_num_src, call->data_arg_src);
    copy_memory(call, to, from, call->bytes, queue_named(call->runtime, call->async_arg));
    return 0;
}
