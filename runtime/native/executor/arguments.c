#include "executor/arguments.h"

#include <stdlib.h>

#include "base/gfortran.h"
#include "data/declared.h"
#include "data/formulas.h"
#include "executor/geometry.h"
#include "process/objects.h"

enum { NO_BOUND = INT32_MAX }; /* the last of an assumed-size array */

static Binding look_up_host(const Device *device, Address host) {
    Mapping *mapping = made_from(&device->table, host) ?: mapping_at(&device->table, host);
    return (Binding){mapping ? to_device(mapping, host) : host, mapping, 0};
}

static Binding translate(const Items *items, const ParameterPlan *parameter) {
    Address address = items->values[parameter->operand].address;
    const Claim *claim = parameter->item == NO_INDEX ? NULL : items->of_item[parameter->item];
    if (!claim || !address) return (Binding){address, NULL, 0};
    /* The clause named the pointer itself, and left its target to another. */
    if (base_of(claim) != address) return look_up_host(items->device, address);
    return (Binding){claim->mapping ? to_device(claim->mapping, address) : address, claim->mapping, 0};
}

/* A member of a COMMON block may be declared only as part of another. */
static Binding find_global(Runtime *runtime, const Device *device, const ParameterPlan *parameter) {
    Address host = *parameter->common_block ? declared_address(device, parameter->common_block) : 0;
    host = host ? host + parameter->common_offset : declared_address(device, parameter->link_name);
    if (host) return look_up_host(device, host);
    Address *known = look_up_key(&runtime->symbols, KEY((long)parameter));
    if (!known) {
        set_key(&runtime->symbols, KEY((long)parameter), known = NEW(Address));
        *known = (Address)find_symbol(parameter->link_name);
    }
    return look_up_host(device, *known);
}

bool peek_binding(Runtime *runtime, const Items *items, const ParameterPlan *parameter, Binding *binding,
                  const HostData **data) {
    *data = parameter->operand == NO_INDEX ? NULL : &items->values[parameter->operand];
    if (parameter->passing == PASSING_GLOBAL) {
        *binding = find_global(runtime, items->device, parameter);
        *data = NULL;
        return true;
    }
    if (!*data || !(*data)->variable) return false;
    bool is_translated = parameter->passing == PASSING_ADDRESS || parameter->passing == PASSING_VIEW;
    *binding = is_translated ? translate(items, parameter) : (Binding){(*data)->address, NULL, 0};
    return is_translated || (parameter->passing == PASSING_VALUE && is_c_pointer(*data));
}

/* Sizes go up in four steps to each power of two, so that those which vary find a block to reuse. */
static Range take_scratch(Binder *binder, ScratchBlock **list, Text name, long size) {
    const Items *items = binder->items;
    long step = size > 4 * BLOCK_SIZE ? 1L << (61 - __builtin_clzl(size)) : BLOCK_SIZE;
    Pool *pool = scratch_pool(items->device, binder->queue);
    Address address =
        size >> 60 ? 0 : take_memory(items->device, pool, round_up(GREATER(size, 1), step), binder->queue);
    if (!address)
        FAIL(items->device->listeners, OUT_OF_MEMORY, site_cause(items->unit, items->site, "private"), NULL, {0, size});
    ScratchBlock *block = NEW(ScratchBlock);
    *block = (ScratchBlock){*list, name, {address, size}};
    return (*list = block)->memory;
}

static void give_scratch(Binder *binder, ScratchBlock **list) {
    for (ScratchBlock *block; (block = *list); release(block)) {
        give_block(scratch_pool(binder->items->device, binder->queue), block->memory.start);
        *list = block->next;
    }
}

void end_launch(Binder *binder) { give_scratch(binder, &binder->for_launch); }
void end_region(Binder *binder) { give_scratch(binder, &binder->for_region); }

static Binding bind_buffer(Binder *binder, const ParameterPlan *parameter, const Geometry *geometry) {
    long bytes = evaluate(&parameter->bytes, binder->items->values), size;
    if (parameter->bytes.instructions.count) { /* the kernel may find another size on the device */
        DeviceReader reader = device_reader(binder->items->device, binder->queue);
        long on_device = run_formula(&parameter->bytes, binder->items->values, &reader.reader);
        bytes = GREATER(bytes, on_device);
    }
    if (__builtin_mul_overflow(GREATER(bytes, 0), owner_count(geometry, parameter->owner), &size)) size = INT64_MAX;
    bool is_regions = parameter->owner == OWNER_REGION;
    for (const ScratchBlock *block = binder->for_region; is_regions && block; block = block->next)
        if (is_same_text(block->name, parameter->name)) return (Binding){block->memory.start, NULL, block->memory.size};
    return (Binding){
        take_scratch(binder, is_regions ? &binder->for_region : &binder->for_launch, parameter->name, size).start, NULL,
        size};
}

static NORETURN void fail_to_read(const Items *items, const HostData *data, Address address) {
    FAIL(items->device->listeners, BAD_HOST_MEMORY, site_cause(items->unit, items->site, "firstprivate"), data,
         {address, 1});
}

static bool is_dense(const HostData *data, long *size) {
    bool has_no_gaps = true;
    *size = data->element_size;
    for (long at = 0; is_fortran(data) && at < data->rank; *size *= data->axes[at++].extent)
        has_no_gaps &= data->axes[at].extent <= 1 || data->axes[at].stride == *size;
    return has_no_gaps || *size <= 0;
}

/* Returns where the next element goes. */
static char *pack_elements(const Items *items, const HostData *data, long rank, Address from, char *to) {
    if (!rank) {
        if (!try_copy(to, (void *)from, data->element_size)) fail_to_read(items, data, from);
        return to + data->element_size;
    }
    for (long at = 0; at < data->axes[rank - 1].extent; at++)
        to = pack_elements(items, data, rank - 1, from + at * data->axes[rank - 1].stride, to);
    return to;
}

static Binding bind_snapshot(Binder *binder, const ParameterPlan *parameter) {
    const Items *items = binder->items;
    const HostData *data = &items->values[parameter->operand];
    if (!data->address) return (Binding){0};
    long size = evaluate(&parameter->bytes, items->values), start = evaluate(&parameter->start, items->values), whole;
    Range copy = take_scratch(binder, &binder->for_launch, NULL, GREATER(size, 0));
    Section source = contiguous(data->address + start, copy.size);
    if (!is_dense(data, &whole)) {
        char *packed = take(items->claims.arena, whole);
        pack_elements(items, data, data->rank, data->address, packed);
        Range part = overlap((Range){(Address)packed, whole}, (Range){(Address)packed + start, copy.size});
        source = contiguous(part.start, part.size);
    }
    Backend *backend = items->device->backend;
    if (source.size && !backend->upload(backend, copy.start, &source, binder->queue))
        fail_to_read(items, data, trapped_address);
    return (Binding){copy.start, NULL, copy.size};
}

static long common_divisor(long a, long b) {
    while (b && a != b) {
        long rest = b & (b - 1) ? a % b : a & (b - 1);
        a = b;
        b = rest;
    }
    return a;
}

/* A descriptor of the data's shape at another address. */
static void put_view(char *to, long room, const HostData *data, Address address) {
    FortranDescriptor own, *view = room >= descriptor_size(data->rank) ? (FortranDescriptor *)to : &own;
    long span = data->element_size;
    for (long at = 0; at < data->rank; at++) span = common_divisor(labs(data->axes[at].stride), span);
    view->address = address;
    view->offset = view->version = view->type = view->attribute = 0;
    view->element_size = data->element_size;
    view->rank = data->rank;
    view->span = span = span ?: 1;
    for (long at = 0; at < data->rank; at++) {
        Axis axis = data->axes[at];
        long stride = span & (span - 1) ? axis.stride / span : axis.stride >> __builtin_ctzl(span);
        view->offset -= axis.lower * stride;
        view->dimensions[at].stride = stride;
        view->dimensions[at].lower = axis.lower;
        view->dimensions[at].upper = axis.extent == UNKNOWN_EXTENT ? NO_BOUND : axis.lower + axis.extent - 1;
    }
    if (view == &own) memcpy(to, view, room);
}

static void put_value(const Items *items, char *to, const ParameterPlan *parameter) {
    const HostData *data = &items->values[parameter->operand];
    if (!data->variable || is_c_pointer(data))
        memcpy(to, &data->address, LESSER(parameter->size, POINTER_SIZE));
    else if (data->address && !try_copy(to, (void *)data->address, parameter->size))
        fail_to_read(items, data, data->address);
}

static Address shared_word(Device *device, Address *word) {
    if (!*word) {
        *word = device->backend->allocate_shared(device->backend, sizeof(long));
        *(long *)*word = 0;
    }
    return *word;
}

void bind_arguments(Binder *binder, const KernelCall *call, Binding *binding) {
    const Items *items = binder->items;
    EACH (parameter, call->plan->parameters) {
        char *to = call->arguments + parameter->offset;
        *binding = (Binding){0};
        switch (parameter->passing) {
        case PASSING_VALUE: put_value(items, to, parameter); break;
        case PASSING_TURN: memcpy(to, &binder->turns[parameter->depth], sizeof(long)); break;
        case PASSING_ADDRESS:
        case PASSING_VIEW: *binding = translate(items, parameter); break;
        case PASSING_SHAPE: binding->address = items->values[parameter->operand].address; break;
        case PASSING_GLOBAL: *binding = find_global(binder->runtime, items->device, parameter); break;
        case PASSING_SNAPSHOT: *binding = bind_snapshot(binder, parameter); break;
        case PASSING_BUFFER: *binding = bind_buffer(binder, parameter, &call->geometry); break;
        case PASSING_DEVICE: memcpy(to, &items->device->number, parameter->size); break;
        case PASSING_STATUS: binding->address = shared_word(items->device, &items->device->stop_status); break;
        case PASSING_LEAVE: binding->address = shared_word(items->device, &items->device->leaving); break;
        }
        if (parameter->passing == PASSING_VIEW || parameter->passing == PASSING_SHAPE)
            put_view(to, parameter->size, &items->values[parameter->operand], binding->address);
        else if (parameter->passing != PASSING_VALUE && parameter->passing != PASSING_TURN &&
                 parameter->passing != PASSING_DEVICE)
            memcpy(to, &binding->address, sizeof(Address));
        binding++;
    }
}
