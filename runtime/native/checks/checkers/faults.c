#include "checks/checkers/faults.h"

#include <errno.h>

HashKey fault_key(const Checks *checks, const FactKind *kind, const Actor *actor, const void *subject) {
    if (actor->kind == KERNEL_CODE) return KEY((long)kind, (long)checks->kernel.unit, actor->point, (long)subject);
    long place = actor->kind == HOST_CODE ? actor->caller : (Address)checks->queues.work;
    return KEY((long)kind, place, NO_INDEX, (long)subject);
}

bool count_repeat(Checks *checks, HashKey key) {
    Occurrence *occurrence = look_up_key(&checks->occurrences, key);
    if (occurrence) occurrence->count++;
    return occurrence;
}

void report_first(Checks *checks, HashKey key, const FactKind *kind, void *fact, const PlacePlan *place) {
    int programs_error = errno;
    set_key(&checks->occurrences, key, report_fault(checks->runtime, kind, fact, place));
    errno = programs_error;
}

bool is_known_fault(Checks *checks, const Actor *actor, HashKey key) {
    return actor->defers ? (*actor->defers = look_up_key(&checks->deferred, key)) != NULL : count_repeat(checks, key);
}

void *lasting_copy(const Layout *layout, const void *value) {
    char *copy = allocate(packed_size(layout, value));
    pack(layout, value, copy);
    unpack_in_place(layout, copy);
    return copy;
}

void add_fault(Checks *checks, const Actor *actor, HashKey key, const FactKind *kind, void *fact) {
    const PlacePlan *place = place_of_actor(checks, actor);
    if (!actor->defers) return report_first(checks, key, kind, fact, place);
    long frames[MOST_FRAMES];
    ((Occurrence *)fact)->stack = (LongList){frames, capture_stack(frames)};
    DeferredFault fault = {kind, key, place, lasting_copy(kind->layout, fact), .is_kernels = !is_on_host(actor)};
    set_key(&checks->deferred, key, *actor->defers = copy_of(&fault, sizeof fault));
    go_back(&checks->runtime->records, (ArenaMark){0});
}

void report_deferred(Checks *checks, const DeferredFault *fault, Address source, bool is_used) {
    HashKey key = fault->key;
    if (!fault->is_kernels) key.words[2] -= !is_used;
    if (count_repeat(checks, key)) return;
    long frames[MOST_FRAMES];
    HostRead *read = &fault->fact->read;
    if (!fault->is_kernels)
        *read = (HostRead){read->reader, source, {frames, is_used ? capture_stack(frames) : 0}, !is_used};
    report_first(checks, key, fault->kind, fault->fact, fault->place);
}

const PlacePlan *place_of_actor(const Checks *checks, const Actor *actor) {
    if (actor->kind == KERNEL_CODE) return &checks->kernel.plan->place;
    return actor->kind == HOST_CODE ? NULL : place_of(&checks->queues.work->cause);
}

Mapping *mapping_behind(const Checks *checks, Address address) {
    EACH_DEVICE (device, checks->runtime) {
        Mapping *mapping = mapping_with_copy_at(&device->table, address);
        if (mapping) return mapping;
    }
    return NULL;
}

Allocation *allocation_behind(const Checks *checks, Address address) {
    EACH_DEVICE (device, checks->runtime) {
        Allocation *allocation = allocation_at(&device->allocations, address);
        if (allocation) return allocation;
    }
    return allocation_at(&checks->runtime->data.host.shared_allocations, address);
}

const CauseRecord *lasting_description(Checks *checks, const Work *work) {
    CauseRecord *record = look_up_key(&checks->descriptions, KEY((long)work));
    if (record) return record;
    set_key(&checks->descriptions, KEY((long)work), record = NEW(CauseRecord));
    *record = describe_cause(&work->cause);
    return record;
}

AccessRecord describe_access(Checks *checks, const Actor *actor) {
    if (actor->kind == DEVICE_WORK)
        return (AccessRecord){.point = NO_INDEX, .call = lasting_description(checks, checks->queues.work)};
    return (AccessRecord){describe_kernel(&checks->kernel), actor->point, actor->subscripts};
}

HostRead describe_read(Checks *checks, const Actor *actor, Address host) {
    return (HostRead){is_on_host(actor) ? optional_work(checks, actor) : NULL, host};
}

WorkRecord describe_work(const Work *work) {
    return (WorkRecord){work->activity, describe_cause(&work->cause), work->variable};
}

const AccessRecord *optional_access(Checks *checks, const Actor *actor) {
    return actor->kind == KERNEL_CODE ? BOXED(&checks->runtime->records, describe_access(checks, actor)) : NULL;
}

const WorkRecord *optional_work(Checks *checks, const Actor *actor) {
    return actor->kind == HOST_CODE ? NULL : BOXED(&checks->runtime->records, describe_work(checks->queues.work));
}

const HostStore *optional_host_store(Checks *checks, const Mirror *mirror) {
    if (!mirror || !(mirror->host_writer.caller || mirror->host_writer.work)) return NULL;
    Arena *arena = &checks->runtime->records;
    HostStore store = {mirror->host_writer.caller};
    if (mirror->host_writer.work) store.work = BOXED(arena, describe_work(mirror->host_writer.work));
    return BOXED(arena, store);
}

const KernelStore *optional_kernel_store(const Mirror *mirror) {
    const KernelStore *store = mirror->block ? &mirror->block->writer : &mirror->writer;
    return store->point == NO_INDEX ? NULL : store;
}
