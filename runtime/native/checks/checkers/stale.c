#include "checks/checkers/stale.h"

#include "checks/checkers/lost_writes.h"
#include "checks/checkers/pointers.h"
#include "checks/checkers/uninitialized.h"
#include "checks/shadow/address_space.h"

enum { ALWAYS_COMPARED = 8192 };

/* An attached pointer always differs by value. It is stale once the host's has left its target. */
static Bits without_current_attachments(const Mirror *mirror, Range host, Bits bits) {
    if (!bits) return 0;
    EACH_ATTACHMENT (attachment, mapping_of(mirror), host) {
        if (memcmp((void *)attachment->holder.range.start, &attachment->target, POINTER_SIZE)) continue;
        Range part = overlap(host, attachment->holder.range);
        bits &= ~(low_bits(part.size) << (part.start - host.start));
    }
    return bits;
}

ALWAYS_INLINE Bits stale_among(const Mirror *mirror, Piece piece, Bits bits) {
    return without_current_attachments(mirror, (Range){piece.host, piece.size}, bits & differing(piece));
}

/* A bit-field's neighbours may have changed, and it not. */
static bool differs_in_used_bits(const Mirror *mirror, Range load, Bits unused) {
    Bits on_host = 0, on_device = 0;
    if (!unused || load.size > sizeof(Bits) || !contains(mirror->host.range, load)) return true;
    memcpy(&on_host, (void *)load.start, load.size);
    memcpy(&on_device, storage_of(copy_address(mirror, load.start)), load.size);
    return (on_host ^ on_device) & ~unused;
}

static COLD void report_stale_device_load(Checks *checks, const Actor *actor, const Mirror *mirror, Address host) {
    Mapping *mapping = mapping_of(mirror);
    if (is_well_attached(checks, mapping, host)) return;
    /* Declared data starts as zeros, which the program has no right to expect. */
    bool was_filled =
        mirror->history->upload.action || (mapping->cause.clause == WORD_COPYIN && !is_openmp(&mapping->cause));
    if (!was_filled && mapping->ownership == OWNERSHIP_DECLARED && !mapping->attachments.count)
        return report_unwritten_load(checks, actor, mirror->block, copy_address(mirror, host));
    REPORT(checks, STALE_DEVICE_READ_FACT, actor, subject_of(mapping),
           (StaleDeviceRead){.access = describe_access(checks, actor),
                             .address = host,
                             .history = describe_history(checks->runtime, mapping),
                             .host_store = optional_host_store(checks, mirror),
                             .is_attached = attachment_at(mapping, host) != NULL});
}

static void use_or_copy(Checks *checks, const Actor *actor, DeferredFault *fault) {
    if (actor->defers)
        *actor->defers = fault;
    else
        report_deferred(checks, fault, 0, true);
}

static COLD void report_lost_device_load(Checks *checks, const Actor *actor, const Mirror *mirror, Address host) {
    Runtime *runtime = checks->runtime;
    Mapping *mapping = mapping_of(mirror);
    const Attachment *attachment = attachment_at(mapping, host);
    if (attachment) return check_lost_pointer(checks, actor, mapping, attachment);
    bool is_computed = has_mark(mirror->block, (Range){copy_address(mirror, host), 1}, COMPUTED);
    if (mirror->stale_source && (is_computed || mirror->has_fetched_stale))
        return use_or_copy(checks, actor, mirror->stale_source);
    const Mirror *removed = removed_mirror_at(&checks->shadow, host);
    if (removed && !removed->history) return report_lost_write(checks, actor, removed);
    const CopiedBytes *copy = copy_at(&checks->shadow.copies, host);
    if (copy) return report_deferred(checks, copy->fault, copy->source + host % LINE, true);
    if (removed && removed->has_fetched_stale) return use_or_copy(checks, actor, removed->stale_source);
    REPORT(
        checks, LOST_DEVICE_READ_FACT, actor, subject_of(mapping),
        (LostDeviceRead){.access = describe_access(checks, actor),
                         .address = host,
                         .history = describe_history(runtime, mapping),
                         .host_store = optional_host_store(checks, mirror),
                         .earlier = optional_history(runtime, mapping_of(removed_mirror_at(&checks->shadow, host)))});
}

void check_stale_device_load(Checks *checks, const Actor *actor, Mirror *mirror, Range load) {
    Range host = overlap((Range){host_address(mirror, load.start), load.size}, mirror->host.range);
    EACH_MIRRORED_PIECE (piece, &checks->shadow, mirror, host) {
        Bits suspect = marked(piece.on_device, SUSPECT) & ~marked(piece.on_device, UNWRITTEN);
        if (!suspect) continue;
        if (!differs_in_used_bits(mirror, host, actor->unused_bits)) return;
        Bits lost = marked(piece.on_device, LOST);
        if (lost) return report_lost_device_load(checks, actor, mirror, piece.host + first_bit(lost));
        if (stale_among(mirror, piece, suspect)) return report_stale_device_load(checks, actor, mirror, host.start);
        make_sound(piece.on_device, suspect);
        mark(piece.on_host, CLEAN, suspect);
    }
}

static void note_stale_bytes(StaleLoad *load, size_t offset, Bits bytes) {
    for (; bytes; bytes &= bytes - 1) {
        Range byte = {offset + first_bit(bytes), 1};
        Range *last = load->offsets.count ? &load->offsets.items[load->offsets.count - 1] : NULL;
        if (last && end_of(*last) == byte.start)
            last->size++;
        else
            APPEND(load->offsets, byte);
    }
}

bool load_stale_copy(Checks *checks, const Actor *actor, Block *block, Range load, StaleLoad *latest) {
    Mirror *mirror = mirror_at(block, load.start);
    if (!mirror) return false;
    DeferredFault *fault = NULL;
    Actor copier = *actor;
    if (!mapping_of(mirror)->attachments.count) copier.defers = &fault;
    check_stale_device_load(checks, &copier, mirror, load);
    if (!fault) return false;
    latest->fault = fault;
    latest->size = load.size;
    latest->offsets.count = 0;
    Range host = overlap((Range){host_address(mirror, load.start), load.size}, mirror->host.range);
    EACH_MIRRORED_PIECE (piece, &checks->shadow, mirror, host) {
        Bits stale = marked(piece.on_device, LOST) | (outdated(piece.on_device) & differing(piece));
        note_stale_bytes(latest, piece.host - host.start, stale);
    }
    return true;
}

void store_stale_copy(const StaleLoad *load, Mirror *receiver, Range target) {
    Range room = overlap(target, receiver->copy.range);
    receiver->stale_source = load->fault;
    if (load->size != target.size) return mark_bad(receiver->block, room, LOST);
    EACH (part, load->offsets) {
        Range stale = overlap(room, (Range){target.start + part->start, part->size});
        if (stale.size) mark_bad(receiver->block, stale, LOST);
    }
}

void use_stale_copies(Checks *checks, const Block *block, Range range) {
    EACH_NODE (Mirror, mirror, copy, &block->mirrors, range)
        if (mirror->stale_source && has_mark(block, overlap(range, mirror->copy.range), LOST))
            report_deferred(checks, mirror->stale_source, 0, true);
}

bool clear_if_current(Shadow *shadow, Block *block, Range load) {
    for (Address at = load.start; (at = find_device_mark(block, rest_of(load, at), SUSPECT)) < end_of(load);) {
        Mirror *mirror = mirror_at(block, at);
        if (!mirror) return false;
        Range host = {host_address(mirror, at), LESSER(end_of(load), end_of(mirror->copy.range)) - at};
        Piece piece = piece_at(shadow, block, host, at);
        Bits bits = marked(piece.on_device, SUSPECT);
        if (marked(piece.on_device, UNWRITTEN) | marked(piece.on_device, LOST) | (bits & differing(piece)))
            return false;
        make_sound(piece.on_device, bits);
        mark(piece.on_host, CLEAN, bits);
    }
    return true;
}

ALWAYS_INLINE Bits untouched(Marks marks) {
    return marked(marks, CLEAN) & ~marked(marks, SUSPECT) & ~marked(marks, COMPUTED);
}

static void compare_untouched(Checks *checks, Mirror *mirror, Range host) {
    Range copy = {copy_address(mirror, host.start), host.size};
    if (!has_mark(mirror->block, copy, CLEAN) || is_all_marked(mirror->block, copy, SUSPECT)) return;
    if (mirror->host.range.size > ALWAYS_COMPARED && !is_addressable(&checks->runtime->data.host, host)) return;
    if (!memcmp((void *)host.start, storage_of(copy.start), host.size)) return;
    EACH_MIRRORED_PIECE (piece, &checks->shadow, mirror, host) {
        Bits bits = untouched(piece.on_device);
        if (bits) mark(piece.on_device, SUSPECT, stale_among(mirror, piece, bits));
    }
}

/* Libraries that we did not compile store unseen. Bytes that neither
 * side is known to have written should agree. Large mappings are compared less and less often. */
void look_for_unseen_stores(Checks *checks, Mirror *mirror) {
    if (mirror->may_differ) return;
    long launches = ++mirror->launches;
    if (mirror->host.range.size > ALWAYS_COMPARED && launches & (launches - 1)) return;
    EACH_LEAF_PART (part, mirror->host.range)
        if (has_own_leaf(&checks->shadow.host, part.start)) compare_untouched(checks, mirror, part);
}

Bits stale_host_bytes(Shadow *shadow, Mirror *mirror, Range part) {
    Bits found = 0;
    EACH_MIRRORED_PIECE (piece, shadow, mirror, part) {
        Bits suspect = outdated(piece.on_host), stale = suspect & marked(piece.on_device, COMPUTED) & differing(piece);
        found |= stale << (piece.host - part.start);
        if (stale) continue;
        make_sound(piece.on_host, suspect);
        mark(piece.on_device, CLEAN, suspect);
    }
    return found;
}

void report_stale_host_load(Checks *checks, const Actor *actor, Mirror *mirror, Range load, Address host) {
    if (!differs_in_used_bits(mirror, load, actor->unused_bits)) return;
    mirror->history->was_missed |= !actor->defers;
    REPORT(checks, STALE_HOST_READ_FACT, actor, subject_of(mapping_of(mirror)),
           (StaleHostRead){.read = describe_read(checks, actor, host),
                           .history = describe_history(checks->runtime, mapping_of(mirror)),
                           .kernel_store = optional_kernel_store(mirror)});
}

void report_lost_host_load(Checks *checks, const Actor *actor, const Mirror *mirror, Address host) {
    if (mirror->has_fetched_stale) return use_or_copy(checks, actor, mirror->stale_source);
    REPORT(checks, LOST_HOST_READ_FACT, actor, subject_of(mapping_of(mirror)),
           (LostHostRead){.read = describe_read(checks, actor, host),
                          .history = describe_history(checks->runtime, mapping_of(mirror)),
                          .kernel_store = optional_kernel_store(mirror),
                          .host_store = optional_host_store(checks, mirror)});
}
