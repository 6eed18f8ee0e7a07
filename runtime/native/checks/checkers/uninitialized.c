#include "checks/checkers/uninitialized.h"

static Mapping *loaded_mapping(const Checks *checks, const Block *block, Address address) {
    const Mirror *mirror = mirror_at(block, address);
    return mirror ? mapping_of(mirror) : mapping_behind(checks, address);
}

static UnwrittenLoad describe_load(Checks *checks, const Actor *actor, const Block *block, Address address) {
    Runtime *runtime = checks->runtime;
    Mapping *mapping = loaded_mapping(checks, block, address);
    bool was_uploaded = mapping && mapping->history && mapping->history->upload.action;
    const Mirror *source = was_uploaded ? removed_mirror_at(&checks->shadow, to_host(mapping, address)) : NULL;
    const Mirror *mirror = mirror_at(block, address);
    return (UnwrittenLoad){
        .access = describe_access(checks, actor),
        .device_address = address,
        .history = optional_history(runtime, mapping),
        .allocation = optional_allocation(runtime, mapping ? NULL : allocation_behind(checks, address)),
        .host_store = optional_host_store(checks, mirror),
        .source = optional_history(runtime, mapping_of(source)),
        .is_fresh = mirror && mirror->is_fresh,
        .was_sent_fresh = mirror && mirror->was_sent_fresh,
    };
}

static UnwrittenLoad *own_origin(const Checks *checks, const Mapping *mapping) {
    return mapping ? look_up_key(&checks->unwritten_copies, KEY((long)subject_of(mapping))) : NULL;
}

/* The copy may have been made in an earlier mapping, and have gone to the host and back. */
static UnwrittenLoad *origin_of_copy(const Checks *checks, const Mapping *mapping, Address host) {
    bool was_uploaded = mapping && mapping->history && mapping->history->upload.action;
    const Mirror *earlier = was_uploaded ? removed_mirror_at(&checks->shadow, host) : NULL;
    return own_origin(checks, mapping) ?: own_origin(checks, mapping_of(earlier));
}

UnwrittenLoad *origin_of_load(Checks *checks, const Actor *actor, const Block *block, Address address) {
    const Mapping *loaded = loaded_mapping(checks, block, address);
    UnwrittenLoad *origin = loaded ? origin_of_copy(checks, loaded, to_host(loaded, address)) : NULL;
    if (origin) return origin;
    UnwrittenLoad load = describe_load(checks, actor, block, address);
    return lasting_copy(&UNWRITTEN_LOAD_LAYOUT, &load);
}

void note_origin(Checks *checks, UnwrittenLoad *origin, const Mirror *receiver) {
    if (!own_origin(checks, mapping_of(receiver)))
        set_key(&checks->unwritten_copies, KEY((long)subject_of(mapping_of(receiver))), origin);
}

void note_unwritten_copy(Checks *checks, const Actor *actor, const Block *block, Address address,
                         const Mirror *receiver) {
    if (!own_origin(checks, mapping_of(receiver)))
        note_origin(checks, origin_of_load(checks, actor, block, address), receiver);
}

void note_spoiling(Checks *checks, const Actor *actor, const Block *block, Address address) {
    const Mirror *mirror = mirror_at(block, address);
    if (own_origin(checks, mapping_of(mirror))) return;
    UnwrittenLoad load = describe_load(checks, actor, block, address);
    load.is_spoiled = true;
    note_origin(checks, lasting_copy(&UNWRITTEN_LOAD_LAYOUT, &load), mirror);
}

/* Returns whether the mapping has been given a copy of something unwritten. */
static bool report_if_copied(Checks *checks, const Actor *actor, Mapping *mapping, Address host) {
    const UnwrittenLoad *origin = origin_of_copy(checks, mapping, host);
    if (!origin) return false;
    REPORT(checks, UNINITIALIZED_COPY_READ_FACT, actor, subject_of(mapping),
           (UninitializedCopyRead){
               .origin = *origin,
               .access = is_on_host(actor) ? NULL : BOXED(&checks->runtime->records, describe_access(checks, actor)),
               .read = describe_read(checks, actor, host),
               .history = describe_history(checks->runtime, mapping)});
    return true;
}

void report_unset_private(Checks *checks, const Actor *actor, long declaration) {
    REPORT(checks, UNINITIALIZED_PRIVATE_READ_FACT, actor, NULL,
           (UninitializedPrivateRead){.access = describe_access(checks, actor), .declaration = declaration});
}

void report_unwritten_load(Checks *checks, const Actor *actor, const Block *block, Address address) {
    if (block->kind == PRIVATE_BLOCK) return report_unset_private(checks, actor, block->declaration);
    Mapping *mapping = loaded_mapping(checks, block, address);
    /* Bytes that a kernel has not stored, nor a transfer carried, are no copy. */
    bool may_be_copy =
        has_mark(block, (Range){address, 1}, COMPUTED) ||
        (mapping && mapping->history && (mapping->history->upload.action || mapping->history->download.action));
    if (mapping && may_be_copy && report_if_copied(checks, actor, mapping, to_host(mapping, address))) return;
    REPORT(checks, UNINITIALIZED_DEVICE_READ_FACT, actor, subject_of(mapping),
           (UninitializedDeviceRead){.load = describe_load(checks, actor, block, address)});
}

void report_unwritten_host_load(Checks *checks, const Actor *actor, const Mirror *mirror, Address host) {
    Mapping *mapping = mapping_of(mirror);
    if (report_if_copied(checks, actor, mapping, host)) return;
    REPORT(checks, UNINITIALIZED_HOST_READ_FACT, actor, subject_of(mapping),
           (UninitializedHostRead){.read = describe_read(checks, actor, host),
                                   .history = describe_history(checks->runtime, mapping)});
}
