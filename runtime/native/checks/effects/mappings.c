#include "checks/effects/mappings.h"

#include "checks/checkers/hazards.h"
#include "checks/effects/fresh_memory.h"
#include "checks/effects/host_loads.h"
#include "checks/shadow/address_space.h"

enum { LARGEST_PADDING = 8 };

static bool is_mirrored(const Shadow *shadow, const Block *block, const Mapping *mapping) {
    long table = REMOVED_TABLE + 1 + mapping->device;
    return find_range(&block->mirrors, mapping->copy.range) ||
           (table < shadow->tables.count && find_range(&shadow->tables.items[table], mapping->host.range));
}

void mirror_mapping(Checks *checks, Mapping *mapping, bool is_zeroed) {
    Shadow *shadow = &checks->shadow;
    Range host = mapping->host.range, copy = mapping->copy.range;
    bool is_borrowed = mapping->ownership == OWNERSHIP_PROGRAM;
    /* Static data holds something, which is stale wherever the host's differs. */
    bool is_outdated = is_zeroed && mapping->ownership == OWNERSHIP_DECLARED && mapping->structured;
    /* `create` may name host memory that does not exist, which no program could then read. */
    bool has_host = is_addressable(&checks->runtime->data.host, host);
    unsigned zeroed_marks = has_host ? 1 << CLEAN | is_outdated << SUSPECT : NO_MARKS;
    Block *block = is_borrowed ? block_at(shadow, copy.start)
                               : add_block(shadow, copy, DEVICE_BLOCK, is_zeroed ? zeroed_marks : UNWRITTEN_MARKS);
    if (!has_host || !block || !contains(block->node.range, copy) || is_mirrored(shadow, block, mapping)) return;

    const HostData *data = mapping->data;
    Mirror *mirror =
        new_mirror(host, data && data->element_size ? data->element_size : LARGEST_PADDING, mapping->history);
    mirror->is_fresh = is_fresh(shadow, host) || (data && data->variable && data->variable->is_fresh);
    forget_fresh_blocks(shadow, host);
    give_copy(shadow, mirror, block, copy.start, mapping->device);
    if (is_zeroed || is_borrowed) {
        mark_host(&shadow->host, host, CLEAN);
        if (is_borrowed) mark_block(block, copy, CLEAN);
        mirror->may_differ = !is_outdated;
        return;
    }
    /* Host stores change nothing here. Those at the ends show where the host sets the variable. */
    size_t edge = LESSER(host.size, LINE);
    mark_host(&shadow->host, (Range){host.start, edge}, CLEAN);
    mark_host(&shadow->host, (Range){end_of(host) - edge, edge}, CLEAN);
}

/* What kernels computed and the host never received is lost now. Returns whether bad bytes remain. */
static bool abandon_results(Shadow *shadow, Mirror *mirror) {
    Bits remaining = 0;
    EACH_SUSPECT_PIECE (piece, shadow, mirror) {
        Bits computed = marked(piece.on_device, COMPUTED), stale = marked(piece.on_host, SUSPECT) & computed;
        if (stale) {
            Bits lost = stale & differing(piece);
            make_sound(piece.on_host, stale & ~lost);
            mark(piece.on_host, LOST, lost);
        }
        if (computed || has_fingerprint(&mirror->prints, piece.host))
            remaining |= marked(piece.on_host, LOST) | marked(piece.on_host, UNWRITTEN);
    }
    return remaining;
}

void unmirror_mapping(Checks *checks, const Mapping *mapping) {
    Shadow *shadow = &checks->shadow;
    const Block *block = block_at(shadow, mapping->copy.range.start);
    Mirror *mirror = block ? mirror_at(block, mapping->copy.range.start) : NULL;
    if (mapping_of(mirror) != mapping) return;
    note_host_read(shadow, mirror);
    const Mirror *earlier = removed_mirror_at(shadow, mirror->host.range.start);
    if (earlier && earlier->lost_write.plan && contains(earlier->host.range, mirror->host.range) &&
        find_host_mark(&shadow->host, mirror->host.range, LOST) < end_of(mirror->host.range)) {
        drop_mirror(shadow, mirror); /* the write that never reached it is still the cause */
    } else if (abandon_results(shadow, mirror)) {
        note_callers(mirror->history);
        mirror->writer = block->writer;
        mirror->results_were_used = block->read_in > block->written_in;
        file_as_removed(shadow, mirror);
    } else {
        drop_mirror(shadow, mirror);
        stop_watching_stores(shadow, mapping->host.range);
    }
}

/* To a queue that still uses the block, freeing it is like writing all of it. */
void free_block(Checks *checks, Address start) {
    Block *block = block_at(&checks->shadow, start);
    if (!block) return;
    check_queued_work(checks, THE_DEVICE_WORK, block, block->node.range, true);
    remove_block(&checks->shadow, block);
}
