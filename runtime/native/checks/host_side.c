/* What a load or store of host memory means, once it has met a mark. */
#include "coherence.h"

enum { LOOK_AHEAD = 1024, STORE_STREAMS = 61 };

static Address next_stores[STORE_STREAMS]; /* where a store would go on from the last by the same code */

static Mirror *ghost_at(Address host) { return find_range(&mirror_tables[GHOSTS], (Range){host, 1}); }

/* Of several devices' copies, prefers one that a kernel has written. */
static Mirror *live_mirror_at(Address host) {
    Mirror *found = NULL;
    EACH_MIRROR(mirror, ((Range){host, 1})) {
        if (!mirror->block) continue;
        found = mirror;
        if (marked(device_marks(mirror->block, to_device(mirror, host), 1), COMPUTED)) break;
    }
    return found;
}

static void excuse(Range range) {
    Marks marks = host_marks(range.start, range.size);
    make_sound(marks, marks.all);
}

/* What is left of the line before any mapping or ghost begins. */
static Range unowned_from(Address host) {
    Range rest = {host, host_footprints ? 1 : within_line(host, LINE)};
    EACH_MIRROR(mirror, rest) rest.size = GREATER(mirror->range.start, host + 1) - host;
    return rest;
}

/* Padding and spare fields do not count: the load must take in a whole element that nothing wrote. */
static bool loads_unwritten_element(const Mirror *mirror, Range load, Address first) {
    size_t needed = LESSER(load.size, mirror->element_size);
    if (first + needed > end_of(load)) return false;
    for (size_t done = 0, size; done < needed; done += size) {
        size = within_line(first + done, needed - done);
        if (!leaf_of(first + done)) return false;
        Marks marks = host_marks(first + done, size);
        if (marked(marks, UNWRITTEN) != marks.all) return false;
    }
    return true;
}

/* Returns the first byte in which the copies differ. Those that agree are current on both sides. */
static Address confirm_by_value(Mirror *mirror, Range part) {
    EACH_PIECE(piece, mirror->block, part, to_device(mirror, part.start)) {
        Bits suspect =
            marked(piece.on_host, SUSPECT) & ~marked(piece.on_host, UNWRITTEN) & ~marked(piece.on_host, LOST);
        Bits stale = suspect & marked(piece.on_device, COMPUTED) & differing(piece);
        if (stale) return piece.host + first_bit(stale);
        make_sound(piece.on_host, suspect);
        mark(piece.on_device, CLEAN, suspect);
    }
    return 0;
}

static void report_read(const Actor *actor, FaultKind kind, const Mirror *mirror, Address host) {
    long writer = mirror->block ? mirror->block->writer : mirror->writer;
    report(actor, (Fault){kind, host, mirror->range.start, mirror->label, writer, (long)mirror->host_writer});
}

/* Judges the suspect byte at `at`. Returns where to go on, which after a fault is the end of the load. */
static Address judge(const Actor *actor, Range load, Address at) {
    Marks byte = host_marks(at, 1);
    bool is_unwritten = marked(byte, UNWRITTEN), is_lost = marked(byte, LOST);
    Mirror *mirror = is_unwritten || is_lost ? ghost_at(at) : NULL;
    if (!mirror) mirror = live_mirror_at(at);
    if (!mirror) {
        Range rest = unowned_from(at);
        excuse(rest);
        return end_of(rest);
    }
    if (mirror->awaits_read || mirror->doubts_download) {
        note_host_read(mirror);
        if (!marked(byte, SUSPECT)) return at + 1;
    }
    Range line = fingerprinted_line(mirror, at);
    if (was_written_unseen(mirror, at)) {
        excuse(line);
        return end_of(line);
    }
    if (is_unwritten && !loads_unwritten_element(mirror, load, at)) return at + 1;
    if (is_unwritten || is_lost) {
        report_read(actor, is_unwritten ? HOST_READS_UNWRITTEN : HOST_READS_LOST, mirror, at);
        return end_of(load);
    }
    Address stale = confirm_by_value(mirror, overlap(line, load));
    if (!stale) return at + 1;
    report_read(actor, HOST_READS_STALE, mirror, stale);
    return end_of(load);
}

void host_reads(Range range, const void *caller) {
    Address end = end_of(range), at = find_host_mark(range, SUSPECT);
    if (at == end || holds_shadow_lock()) return;
    const Actor actor = {caller, NO_POINT, 0, NULL};
    lock_shadow();
    if (!check_rivals(&actor, host_footprints, range, false)) {
        while (at < end) {
            at = judge(&actor, range, at);
            if (at < end) at = find_host_mark((Range){at, end - at}, SUSPECT);
        }
    }
    unlock_shadow();
}

static void outdate_copy(Mirror *mirror, Range part) {
    EACH_PIECE(piece, mirror->block, part, to_device(mirror, part.start)) {
        mark(piece.on_device, SUSPECT, piece.on_device.all);
        mark(piece.on_device, CLEAN, piece.on_device.all);
        unmark(piece.on_device, LOST, piece.on_device.all);
    }
}

void outdate_copies(Range range, const Mirror *source, const void *caller) {
    EACH_MIRROR(mirror, range) {
        Range part = overlap(range, mirror->range);
        drop_fingerprints(mirror, part);
        if (!mirror->block || mirror == source) continue;
        outdate_copy(mirror, part);
        mirror->host_writer = caller;
    }
}

/* A run of stores is likely to go on. Marking the bytes ahead is harmless wherever the copies agree, since
 * staleness is confirmed by value. Returns where that ended. */
static Address outdate_ahead(Address from) {
    Mirror *mirror = mirror_table_count == GHOSTS + 2 && !host_footprints ? live_mirror_at(from) : NULL;
    if (!mirror) return from;
    Range ahead = overlap((Range){from, LOOK_AHEAD - from % LINE}, mirror->range);
    EACH_PIECE(piece, mirror->block, ahead, to_device(mirror, from)) {
        if (marked(piece.on_host, SUSPECT) || differing(piece)) return piece.host;
        mark(piece.on_device, SUSPECT, piece.on_device.all);
        mark(piece.on_device, CLEAN, piece.on_device.all);
        unmark(piece.on_host, CLEAN, piece.on_host.all);
    }
    return end_of(ahead);
}

static void excuse_if_written_unseen(Mirror *mirror, Address host) {
    if (was_written_unseen(mirror, host)) excuse(fingerprinted_line(mirror, host));
}

/* For the lines that a store covers in part, where they have suspect bytes. */
static void at_edges(Range range, void (*act)(Mirror *, Address)) {
    Address edges[] = {range.start, end_of(range) - 1};
    for (int side = 0; side <= (edges[0] / LINE != edges[1] / LINE); side++) {
        if (!leaf_of(edges[side]) || !marked(host_marks(edges[side] & -LINE, LINE), SUSPECT)) continue;
        EACH_MIRROR(mirror, ((Range){edges[side], 1})) act(mirror, edges[side]);
    }
}

/* A lone store, as to a boundary, must not hide that a library fills the rest of its line, before or after. */
void host_writes(Range range, const void *caller) {
    if (find_host_mark(range, CLEAN) == end_of(range) || holds_shadow_lock()) return;
    lock_shadow();
    check_rivals(&(Actor){caller, NO_POINT, 0, NULL}, host_footprints, range, true);
    Address *expected = &next_stores[(Address)caller % STORE_STREAMS];
    bool is_lone = range.start != *expected;
    if (is_lone) at_edges(range, excuse_if_written_unseen);
    outdate_copies(range, NULL, caller);
    clear_host(range);
    if (is_lone) at_edges(range, keep_remnant);
    *expected = is_lone ? end_of(range) : outdate_ahead(end_of(range));
    unlock_shadow();
}

/* For MPI buffers and the values that kernels are given. The number of the work stands for a return address. */
ACC_EXPORT void acc_check_runtime_uses_host(Address host, size_t size, long writes, long work) {
    (writes ? host_writes : host_reads)((Range){host, size}, (const void *)work);
}
