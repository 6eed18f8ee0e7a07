#include "checks/effects/host_stores.h"

#include "checks/checkers/hazards.h"
#include "checks/effects/fresh_memory.h"

enum { LOOK_AHEAD = 1024 };

void excuse(Shadow *shadow, Range range) {
    Marks marks = host_marks(&shadow->host, range.start, range.size);
    make_sound(marks, marks.all);
}

void outdate_copies(Shadow *shadow, Range range, const Mirror *source, HostWriter writer) {
    forget_fresh_blocks(shadow, range);
    EACH_MIRROR (mirror, shadow, range) {
        trust_fresh_copy(mirror);
        Range part = overlap(range, mirror->host.range);
        drop_fingerprints(&mirror->prints, part);
        if (!mirror->block || mirror == source) continue;
        mirror->host_writer = writer;
        mirror->history->uploaded.size = 0;
        for (Address at = copy_address(mirror, part.start), end = at + part.size, size; at < end; at += size) {
            size = within_block_line(mirror->block, at, end - at);
            Marks marks = device_marks(mirror->block, at, size);
            mark(marks, SUSPECT, marks.all);
            mark(marks, CLEAN, marks.all);
            unmark(marks, LOST, marks.all);
        }
    }
}

void host_lends(Checks *checks, const Actor *actor, Range range) {
    forget_fresh_blocks(&checks->shadow, range);
    check_queued_transfers(checks, actor, range, true);
    EACH_MIRROR (mirror, &checks->shadow, range) drop_fingerprints(&mirror->prints, overlap(range, mirror->host.range));
}

/* A run of stores is likely to go on. Marking the bytes ahead is harmless wherever the copies agree, since
 * staleness is confirmed by value. Returns where that ended. */
static Address outdate_ahead(Shadow *shadow, Address from) {
    Mirror *mirror = has_one_device(shadow) && !has_queued_transfers(shadow) ? present_mirror_at(shadow, from) : NULL;
    if (!mirror) return from;
    Range ahead = overlap((Range){from, LOOK_AHEAD - from % LINE}, mirror->host.range);
    EACH_MIRRORED_PIECE (piece, shadow, mirror, ahead) {
        if (marked(piece.on_host, SUSPECT) || differing(piece)) return piece.host;
        mark(piece.on_device, SUSPECT, piece.on_device.all);
        mark(piece.on_device, CLEAN, piece.on_device.all);
        unmark(piece.on_host, CLEAN, piece.on_host.all);
    }
    return end_of(ahead);
}

static void excuse_if_written_unseen(Shadow *shadow, Mirror *mirror, Address host) {
    if (was_written_unseen(&mirror->prints, host)) excuse(shadow, fingerprinted_line(&mirror->prints, host));
}

static void fingerprint_the_rest(Shadow *shadow, Mirror *mirror, Address host) {
    take_partial_fingerprint(&mirror->prints, &shadow->host, host);
}

/* For the lines that a store covers in part, where they have suspect bytes. */
static void at_edges(Shadow *shadow, Range range, void (*act)(Shadow *, Mirror *, Address)) {
    Address edges[] = {range.start, end_of(range) - 1};
    for (int side = 0; side <= (edges[0] / LINE != edges[1] / LINE); side++) {
        Address edge = edges[side];
        if (!has_own_leaf(&shadow->host, edge) || !marked(host_marks(&shadow->host, edge & -LINE, LINE), SUSPECT))
            continue;
        EACH_MIRROR (mirror, shadow, ((Range){edge, 1})) act(shadow, mirror, edge);
    }
}

/* A lone store, as to a boundary, must not hide that a library fills the rest of its line, before or after. */
void host_writes(Checks *checks, StoreStreams *streams, const Actor *actor, Range range) {
    Shadow *shadow = &checks->shadow;
    check_queued_transfers(checks, actor, range, true);
    Address *expected = &streams->next[actor->caller % STORE_STREAMS];
    bool is_lone = range.start != *expected;
    if (is_lone) at_edges(shadow, range, excuse_if_written_unseen);
    outdate_copies(shadow, range, NULL, (HostWriter){actor->caller, actor->caller ? NULL : checks->queues.work});
    forget_copies(&shadow->copies, &shadow->host, range);
    clear_host(&shadow->host, range);
    if (is_lone) at_edges(shadow, range, fingerprint_the_rest);
    *expected = is_lone ? end_of(range) : outdate_ahead(shadow, end_of(range));
}
