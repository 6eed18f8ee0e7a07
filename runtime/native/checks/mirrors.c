/* Mappings come and go, and leave ghosts. */
#include <stdlib.h>
#include <string.h>

#include "coherence.h"

/* `checkers/native.py` has the same list. */
typedef enum { STARTS_UNWRITTEN, STARTS_WRITTEN, STARTS_OUTDATED } Start;

RangeTable mirror_tables[MOST_TABLES];
int mirror_table_count = GHOSTS + 1;

Range fingerprinted_line(const Mirror *mirror, Address host) {
    return overlap(mirror->range, (Range){host & -LINE, LINE});
}

static uint32_t *fingerprint_of(const Mirror *mirror, Address host) {
    return &mirror->fingerprints[host / LINE - mirror->range.start / LINE];
}

static uint32_t present_fingerprint(const Mirror *mirror, Address host) {
    Range line = fingerprinted_line(mirror, host);
    return hash_bytes((void *)line.start, line.size) | 1;
}

static uint64_t hash_of_part(Range line, Bits bytes) {
    char part[LINE] = {0};
    for (; bytes; bytes &= bytes - 1) part[first_bit(bytes)] = ((const char *)line.start)[first_bit(bytes)];
    return hash_bytes(part, LINE);
}

void keep_remnant(Mirror *mirror, Address host) {
    Range line = fingerprinted_line(mirror, host);
    Bits bytes = marked(host_marks(line.start, line.size), SUSPECT);
    if (bytes) mirror->remnants[host / LINE % REMNANTS] = (Remnant){line.start, bytes, hash_of_part(line, bytes)};
}

void take_fingerprints(Mirror *mirror, Range host) {
    for (Address at = host.start & -LINE; at < end_of(host); at += LINE)
        if (!*fingerprint_of(mirror, at)) *fingerprint_of(mirror, at) = present_fingerprint(mirror, at);
}

void drop_fingerprints(Mirror *mirror, Range host) {
    for (Address at = host.start & -LINE; at < end_of(host); at += LINE)
        if (*fingerprint_of(mirror, at)) *fingerprint_of(mirror, at) = 0;
    for (Remnant *remnant = mirror->remnants; remnant < mirror->remnants + REMNANTS; remnant++)
        if (remnant->line >= (host.start & -LINE) && remnant->line / LINE <= (end_of(host) - 1) / LINE) remnant->line = 0;
}

bool was_written_unseen(const Mirror *mirror, Address host) {
    uint32_t taken = *fingerprint_of(mirror, host);
    if (taken) return taken != present_fingerprint(mirror, host);
    Range line = fingerprinted_line(mirror, host);
    const Remnant *remnant = &mirror->remnants[host / LINE % REMNANTS];
    return remnant->line == line.start && remnant->hash != hash_of_part(line, remnant->bytes);
}

static Mirror *new_mirror(Range range, long label, size_t element_size) {
    Mirror *mirror = allocate_zeroed(sizeof *mirror);
    *mirror = (Mirror){.range = range, .label = label, .element_size = element_size, .writer = NO_POINT};
    mirror->fingerprints = allocate_zeroed((range.size / LINE + 2) * sizeof *mirror->fingerprints);
    watch_host(range);
    note_if_local(range.start);
    return mirror;
}

static void unlist(Mirror *mirror) {
    remove_range(&mirror_tables[mirror->table], &mirror->range);
    if (mirror->block) remove_range(&mirror->block->mirrors, &mirror->copy.range);
    mirror->block = NULL;
}

static void discard(Mirror *mirror) {
    free(mirror->fingerprints);
    free(mirror);
}

void drop_mirror(Mirror *mirror) {
    unlist(mirror);
    discard(mirror);
}

/* Marks that are left without a ghost are cleared when they are next met. */
static void haunt(Mirror *ghost) {
    for (Mirror *old; (old = find_range(&mirror_tables[GHOSTS], ghost->range));) drop_mirror(old);
    ghost->table = GHOSTS;
    insert_range(&mirror_tables[GHOSTS], &ghost->range);
}

static void mark_start(Mirror *mirror, Start start) {
    if (start == STARTS_UNWRITTEN) {
        /* Host stores change nothing here. Those at the ends show where the host sets the variable. */
        size_t edge = LESSER(mirror->range.size, LINE);
        mark_host((Range){mirror->range.start, edge}, CLEAN);
        mark_host((Range){end_of(mirror->range) - edge, edge}, CLEAN);
        return;
    }
    mark_host(mirror->range, CLEAN);
    mark_block(mirror->block, mirror->copy.range, CLEAN);
    mirror->may_differ = start == STARTS_WRITTEN;
    if (start == STARTS_OUTDATED) mark_block(mirror->block, mirror->copy.range, SUSPECT);
}

ACC_EXPORT void acc_check_map(long device, Address host, Address address, size_t size, size_t element_size, long label,
                              long start) {
    Range range = {host, size};
    int table = GHOSTS + 1 + device;
    /* `create` may name host memory that does not exist, which no program could then read. */
    if (!size || table >= MOST_TABLES || !is_addressable(range)) return;
    lock_shadow();
    Block *block = block_at(address);
    Range copy = {address, size};
    if (block && end_of(copy) <= end_of(block->range) && !find_range(&block->mirrors, copy) &&
        !find_range(&mirror_tables[table], range)) {
        Mirror *mirror = new_mirror(range, label, element_size);
        mirror->copy = (MirrorEntry){copy, mirror};
        mirror->block = block;
        mirror->table = table;
        mirror_table_count = GREATER(mirror_table_count, table + 1);
        insert_range(&mirror_tables[table], &mirror->range);
        insert_range(&block->mirrors, &mirror->copy.range);
        mark_start(mirror, start);
    }
    unlock_shadow();
}

/* What kernels computed and the host never received is lost now. Returns whether bad bytes remain. */
static bool abandon_results(Mirror *mirror) {
    Bits remaining = 0;
    Address first = find_host_mark(mirror->range, SUSPECT);
    Range rest = {first, end_of(mirror->range) - first};
    EACH_PIECE(piece, mirror->block, rest, to_device(mirror, first)) {
        Bits stale = marked(piece.on_host, SUSPECT) & marked(piece.on_device, COMPUTED);
        if (stale) {
            Bits lost = stale & differing(piece);
            make_sound(piece.on_host, stale & ~lost);
            mark(piece.on_host, LOST, lost);
        }
        if (marked(piece.on_device, COMPUTED) || *fingerprint_of(mirror, piece.host))
            remaining |= marked(piece.on_host, LOST) | marked(piece.on_host, UNWRITTEN);
    }
    return remaining;
}

/* Clears the marks that were there only to learn whether the host reads what it fetched. */
void note_host_read(Mirror *mirror) {
    if (mirror->doubts_download) {
        EACH_PIECE(piece, mirror->block, mirror->range, mirror->copy.range.start)
            make_sound(piece.on_device, marked(piece.on_device, LOST));
    }
    mirror->awaits_read = mirror->doubts_download = false;
    if (host_footprints) return;
    EACH_PIECE(piece, mirror->block, mirror->range, mirror->copy.range.start) {
        Bits bad = marked(piece.on_host, UNWRITTEN) | marked(piece.on_host, LOST) | marked(piece.on_device, COMPUTED);
        unmark(piece.on_host, SUSPECT, piece.on_host.all & ~bad);
    }
}

/* After an update of the host. Returns whether the one before it has gone unread. */
ACC_EXPORT long acc_check_await_read(Address address, size_t size) {
    lock_shadow();
    Block *block = block_at(address);
    Mirror *mirror = block && mirror_table_count == GHOSTS + 2 ? mirror_at(block, address) : NULL;
    bool was_unread = mirror && mirror->awaits_read;
    if (mirror) {
        mirror->awaits_read = true;
        mark_host(overlap((Range){to_host(mirror, address), size}, mirror->range), SUSPECT);
    }
    unlock_shadow();
    return was_unread;
}

/* Stores must stay watched where a ghost, another device or a queued transfer cares about them. */
static void stop_watching_stores(Range range) {
    if (host_footprints) return;
    EACH_MIRROR(other, range) return;
    unmark_host(range, CLEAN);
}

/* Returns whether a ghost stays. */
ACC_EXPORT long acc_check_unmap(Address address) {
    lock_shadow();
    Block *block = block_at(address);
    Mirror *mirror = block ? mirror_at(block, address) : NULL;
    if (mirror && (mirror->awaits_read || mirror->doubts_download)) note_host_read(mirror);
    bool haunts = mirror && abandon_results(mirror);
    if (haunts) {
        mirror->writer = block->writer;
        mirror->results_were_used = block->read_in > block->written_in;
        unlist(mirror);
        haunt(mirror);
    } else if (mirror) {
        Range range = mirror->range;
        drop_mirror(mirror);
        stop_watching_stores(range);
    }
    unlock_shadow();
    return haunts;
}

/* A kernel has written its private copy of this host variable. */
ACC_EXPORT void acc_check_lose_write(Address host, size_t size, long label) {
    lock_shadow();
    Mirror *ghost = new_mirror((Range){host, size}, label, size);
    haunt(ghost);
    mark_host(ghost->range, SUSPECT);
    mark_host(ghost->range, LOST);
    mark_host(ghost->range, CLEAN);
    take_fingerprints(ghost, ghost->range);
    unlock_shadow();
}

/* The runtime has rewritten the device copy of a pointer, to attach it or to detach it. */
ACC_EXPORT void acc_check_repoint(Address address, size_t size, Address host, long attaches) {
    lock_shadow();
    Block *block = block_at(address);
    if (block) {
        Range range = overlap((Range){address, size}, block->range);
        for (Attachment *old; (old = find_range(&block->attachments, range)); free(old))
            remove_range(&block->attachments, &old->range);
        if (attaches) {
            Attachment *attachment = allocate_zeroed(sizeof *attachment);
            attachment->range = range;
            memcpy(&attachment->host_target, (void *)host, sizeof(Address));
            insert_range(&block->attachments, &attachment->range);
        }
        device_writes(&(Actor){.point = NO_POINT}, block, range, false);
    }
    unlock_shadow();
}
