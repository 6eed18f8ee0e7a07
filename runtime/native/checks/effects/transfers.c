#include "checks/effects/transfers.h"

#include "checks/checkers/hazards.h"
#include "checks/checkers/portability.h"
#include "checks/checkers/stale.h"
#include "checks/effects/host_stores.h"
#include "checks/shadow/address_space.h"

/* One run of adjacent bytes. */
typedef struct {
    Range host, copy;
    Block *block;
    Mirror *mirror; /* by which the two belong together, if any does */
    bool is_queued; /* the host's bytes are in use until the queue is waited for */
    const Transfer *transfer;
} Run;

/* The bytes that a mirror still vouches for as marked in `plane`. */
ALWAYS_INLINE Bits known_bad(const Shadow *shadow, Piece piece, Plane plane, const Mirror *mirror) {
    Bits bits = marked(piece.on_host, plane);
    if (!bits) return 0;
    Address first = piece.host + first_bit(bits);
    const Mirror *removed = removed_mirror_at(shadow, first), *owner = removed ? removed : mirror;
    if (!owner || was_written_unseen(&owner->prints, first)) return 0;
    if (owner->has_fetched_stale) return bits;
    if (plane == LOST && removed && !removed->history) return removed->lost_write.plan->is_scratch ? 0 : bits;
    /* Results that a later kernel used were scratch data, and sending the host's again starts afresh. */
    if (plane == LOST && (!removed || removed->results_were_used || removed->writer.point == NO_INDEX)) return 0;
    return bits;
}

/* The bytes that the host has copied from stale ones. Unwritten ones may be padding, and are let go. */
static Bits stale_copies(const Shadow *shadow, Piece piece) {
    Bits bits = marked(piece.on_host, LOST);
    const CopiedBytes *copy = bits ? copy_at(&shadow->copies, piece.host + first_bit(bits)) : NULL;
    return copy && !may_be_padding(copy->fault) ? bits & copy->bytes >> piece.host % LINE : 0;
}

/* The results of kernels that this upload replaces with older values. */
ALWAYS_INLINE Bits overwritten_results(const Mirror *mirror, Piece piece) {
    Bits newer = marked(piece.on_device, COMPUTED) & ~marked(piece.on_device, SUSPECT) & marked(piece.on_host, SUSPECT);
    if (!newer || was_written_unseen(&mirror->prints, piece.host)) return 0;
    return newer & differing(piece);
}

static bool has_host_changes(const Block *block, Range copy) {
    for (Address at = copy.start, size; at < end_of(copy); at += size) {
        size = within_block_line(block, at, end_of(copy) - at);
        if (outdated(device_marks(block, at, size))) return true;
    }
    return false;
}

static void leave_footprint(Checks *checks, Range host, bool writes) {
    if (host.size)
        add_footprint(&checks->shadow.host_footprints, &checks->queues.now, checks->queues.work, host, writes);
}

/* Later stores to a mapping's host memory may go unseen, so only its own clause is sure to. */
static bool sends_fresh_memory(const Mirror *mirror, const Transfer *transfer) {
    return mirror->is_fresh && !mirror->history->upload.action &&
           cause_identity(transfer->cause) == subject_of(mapping_of(mirror));
}

static void upload(Checks *checks, Run run) {
    Shadow *shadow = &checks->shadow;
    Mirror *receiver = run.mirror ? NULL : mirror_at(run.block, run.copy.start);
    if (receiver) receiver->may_differ = true;
    /* Sending unchanged data again is how kernels start afresh. Sending a few changes with it is not. */
    bool may_lose = run.mirror && run.block->writer.point != NO_INDEX;
    bool is_reset = false, is_patch = may_lose && has_host_changes(run.block, run.copy);
    bool is_fresh = run.mirror && sends_fresh_memory(run.mirror, run.transfer);
    if (is_fresh) run.mirror->was_sent_fresh = true;
    const Mirror *spoilt = run.mirror && run.mirror->has_fetched_stale ? run.mirror : NULL;
    EACH_PIECE (piece, shadow, run.block, run.host, run.copy.start) {
        Bits all = piece.on_device.all, lost = known_bad(shadow, piece, LOST, spoilt);
        Bits unwritten = is_fresh ? all : known_bad(shadow, piece, UNWRITTEN, run.mirror);
        Bits overwritten = may_lose ? overwritten_results(run.mirror, piece) : 0;
        mark(piece.on_host, LOST, overwritten);
        if (is_patch) lost |= overwritten;
        is_reset |= overwritten && !is_patch;
        if (run.mirror) lost |= stale_copies(shadow, piece);
        make_sound(piece.on_device, all);
        unmark(piece.on_device, COMPUTED, all);
        mark(piece.on_device, CLEAN, all);
        mark(piece.on_device, SUSPECT, unwritten | lost);
        mark(piece.on_device, UNWRITTEN, unwritten);
        mark(piece.on_device, LOST, lost);
        if (run.mirror || run.is_queued) mark(piece.on_host, CLEAN, all);
    }
    if (is_reset) report_reset(checks, run.transfer, run.block);
    if (run.is_queued) leave_footprint(checks, run.host, false);
}

/* Returns the bytes in which it replaces what the host wrote last with something older. */
ALWAYS_INLINE Bits download_piece(Piece piece, bool was_cleared) {
    Bits all = piece.on_host.all, computed = marked(piece.on_device, COMPUTED);
    Bits unwritten = marked(piece.on_device, UNWRITTEN), lost = marked(piece.on_device, LOST);
    Bits older = outdated(piece.on_device);
    Bits replaced = older ? older & differing(piece) : 0;
    Bits missed = was_cleared ? replaced & ~computed : replaced;
    Bits kept = lost | (marked(piece.on_host, LOST) & ~computed & ~older);
    make_sound(piece.on_host, all & ~kept);
    mark(piece.on_host, SUSPECT, unwritten | missed);
    mark(piece.on_host, UNWRITTEN, unwritten);
    mark(piece.on_host, LOST, missed);
    mark(piece.on_host, CLEAN, all);
    make_sound(piece.on_device, all & ~unwritten & ~lost);
    unmark(piece.on_device, COMPUTED, all);
    mark(piece.on_device, CLEAN, all);
    return replaced;
}

/* If a kernel reads these bytes before the host does, the copy was meant to go the other way. */
ALWAYS_INLINE void doubt_direction(Mirror *mirror, Piece piece, Bits replaced) {
    mirror->doubts_download = true;
    mark(piece.on_host, SUSPECT, replaced);
    mark(piece.on_device, SUSPECT, replaced);
    mark(piece.on_device, LOST, replaced);
}

/* Until the queue is waited for, the host must leave these bytes alone, and not read those that change. */
static void await_download(Checks *checks, Run run) {
    Range stretch = {run.host.start, 0};
    bool stretch_changes = false;
    EACH_PIECE (piece, &checks->shadow, run.block, run.host, run.copy.start) {
        Bits changing = differing(piece);
        mark(piece.on_host, SUSPECT, changing);
        mark(piece.on_host, CLEAN, piece.on_host.all);
        if (stretch_changes != !!changing) {
            leave_footprint(checks, stretch, stretch_changes);
            stretch = (Range){piece.host, 0};
            stretch_changes = changing;
        }
        stretch.size += piece.size;
    }
    leave_footprint(checks, stretch, stretch_changes);
}

static void download(Checks *checks, Run run) {
    Shadow *shadow = &checks->shadow;
    outdate_copies(shadow, run.host, run.mirror, (HostWriter){0});
    if (!run.mirror) forget_copies(&shadow->copies, &shadow->host, run.host);
    if (run.mirror) {
        /* A host that has overwritten all of it was making room for the results. */
        bool was_cleared = is_all_marked(run.block, run.copy, SUSPECT);
        EACH_MIRRORED_PIECE (piece, shadow, run.mirror, run.host) {
            Bits stale = run.mirror->stale_source ? marked(piece.on_device, LOST) : 0;
            Bits replaced = download_piece(piece, was_cleared);
            mark(piece.on_host, SUSPECT, stale);
            mark(piece.on_host, LOST, stale);
            if (stale) run.mirror->has_fetched_stale = true;
            if (replaced && !run.is_queued) doubt_direction(run.mirror, piece, replaced);
        }
    } else {
        clear_host(&shadow->host, run.host);
        run.block->is_used = true;
        use_stale_copies(checks, run.block, run.copy);
    }
    if (run.is_queued) await_download(checks, run);
}

/* For the short runs of a strided section, the C library's masked loads are slow. */
static bool differs(Run run) {
    const void *host = (void *)run.host.start, *copy = storage_of(run.copy.start);
    return run.host.size <= LINE ? differing_bytes(host, copy, run.host.size) != 0 : memcmp(host, copy, run.host.size);
}

static bool mark_run(Checks *checks, Run run, bool downloads) {
    Mirror *mirror = mirror_at(run.block, run.copy.start);
    if (mirror && host_address(mirror, run.copy.start) == run.host.start && contains(mirror->host.range, run.host))
        run.mirror = mirror;
    /* Where this fails, so does the copy, and the runtime says why. */
    if (!contains(run.block->node.range, run.copy)) return true;
    if (!run.mirror && !is_addressable(&checks->runtime->data.host, run.host)) return true;
    bool changes = has_mark(run.block, run.copy, UNWRITTEN) || differs(run);
    if (changes || !downloads) check_queued_transfers(checks, THE_DEVICE_WORK, run.host, downloads);
    work_touches(checks, THE_DEVICE_WORK, run.block, run.copy, !downloads);
    if (run.is_queued) note_if_local(run.host.start);
    if (downloads)
        download(checks, run);
    else
        upload(checks, run);
    return changes;
}

/* Compilers read such a one at the launch, not from the queue. */
static bool is_implicit_scalar(const Transfer *transfer) {
    return is_implicit(transfer->cause) && transfer->data && transfer->data->variable->form == FORM_OBJECT;
}

bool mark_transfer(Checks *checks, const Transfer *transfer) {
    const Section *section = transfer->section;
    Block *block = block_at(&checks->shadow, transfer->address);
    if (!block || !section->run) return true;
    bool downloads = transfer->direction == DIRECTION_TO_HOST, changes = false;
    bool is_queued =
        work_is_queued(&checks->queues) && (downloads || !(transfer->is_staged || is_implicit_scalar(transfer)));
    EACH_RUN (run, section) {
        Range host = {run.start, section->run}, copy = {transfer->address + (run.start - section->start), section->run};
        changes |= mark_run(checks, (Run){host, copy, block, NULL, is_queued, transfer}, downloads);
    }
    return changes;
}

void fingerprint_download(Shadow *shadow, Range host) {
    EACH_MIRROR (mirror, shadow, host) {
        Range part = overlap((Range){host.start & -LINE, host.size + 2 * LINE}, mirror->host.range);
        for (Address at = part.start; at < end_of(part); at = (at & -LINE) + LINE) {
            at = find_host_mark(&shadow->host, rest_of(part, at), SUSPECT);
            if (at < end_of(part)) take_fingerprints(&mirror->prints, (Range){at, 1});
        }
    }
}

/* Downloaded bytes were suspect only for being under way, unless a kernel has written them since. */
static void arrive(void *context, Address start, Bits bytes) {
    Shadow *shadow = context;
    Range line = {start, LINE};
    Marks marks = host_marks(&shadow->host, start, LINE);
    if (!(bytes &= outdated(marks))) return;
    EACH_MIRROR (mirror, shadow, line) {
        if (!mirror->block) continue;
        Range part = overlap(line, mirror->host.range);
        EACH_MIRRORED_PIECE (piece, shadow, mirror, part)
            bytes &= ~(marked(piece.on_device, COMPUTED) << (piece.host - start));
    }
    unmark(marks, SUSPECT, bytes);
}

void retire_work(Checks *checks) {
    EACH (queue, checks->queues.retired)
        retire_footprints(*queue, &checks->shadow.host_footprints, arrive, &checks->shadow);
}
