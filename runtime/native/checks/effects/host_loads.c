#include "checks/effects/host_loads.h"

#include "checks/checkers/hazards.h"
#include "checks/checkers/lost_writes.h"
#include "checks/checkers/stale.h"
#include "checks/checkers/uninitialized.h"

enum { MOST_CARRIED = 1 << 18, LARGEST_RECORD = 256 };

/* Bytes of one line that are bad in one way. */
typedef struct {
    enum { IS_SOUND, IS_STALE, IS_LOST, IS_UNWRITTEN, IS_COPY } how;
    Range part; /* from the first suspect one, as far as this verdict goes */
    Bits bytes;
    Mirror *mirror;
    const CopiedBytes *copy;
} Verdict;

static void trust_download(Mirror *mirror) {
    Range copy = mirror->copy.range;
    for (Address at = copy.start; (at = find_device_mark(mirror->block, rest_of(copy, at), LOST)) < end_of(copy);) {
        size_t size = within_block_line(mirror->block, at, end_of(copy) - at);
        Marks marks = device_marks(mirror->block, at, size);
        make_sound(marks, marked(marks, LOST));
        at += size;
    }
}

void note_host_read(Shadow *shadow, Mirror *mirror) {
    if (!mirror->awaits_read && !mirror->doubts_download) return;
    if (mirror->doubts_download) trust_download(mirror);
    mirror->awaits_read = mirror->doubts_download = false;
    if (has_queued_transfers(shadow)) return;
    EACH_SUSPECT_PIECE (piece, shadow, mirror)
        unmark(piece.on_host, SUSPECT, outdated(piece.on_host) & ~marked(piece.on_device, COMPUTED));
}

/* As many bytes as have the same mark as the first, which has it. */
static Verdict run_of(Verdict verdict, Bits bytes) {
    if (~bytes) verdict.part.size = LESSER(verdict.part.size, first_bit(~bytes));
    verdict.bytes = low_bits(verdict.part.size);
    return verdict;
}

/* Judges the suspect byte with which `part` starts, and those like it. The part lies in one line. */
static Verdict judge(Shadow *shadow, Range part) {
    Address at = part.start;
    Marks marks = host_marks(&shadow->host, at, part.size);
    bool is_unwritten = marked(marks, UNWRITTEN) & 1, is_lost = marked(marks, LOST) & 1;
    const CopiedBytes *copy = is_lost ? copy_at(&shadow->copies, at) : NULL;
    if (copy) return run_of((Verdict){IS_COPY, part, .copy = copy}, marked(marks, LOST) & copy->bytes >> at % LINE);
    Mirror *mirror = is_unwritten || is_lost ? removed_mirror_at(shadow, at) : NULL;
    if (!mirror) mirror = present_mirror_at(shadow, at);
    if (mirror) note_host_read(shadow, mirror);
    if (!(marked(marks, SUSPECT) & 1)) return (Verdict){IS_SOUND, {at, 1}};
    if (!mirror || was_written_unseen(&mirror->prints, at)) {
        Range line = mirror ? fingerprinted_line(&mirror->prints, at) : (Range){at, 1};
        excuse(shadow, line);
        return (Verdict){IS_SOUND, rest_of(line, at)};
    }
    part = overlap(part, mirror->host.range);
    if (is_unwritten) return run_of((Verdict){IS_UNWRITTEN, part, .mirror = mirror}, marked(marks, UNWRITTEN));
    if (is_lost) return run_of((Verdict){IS_LOST, part, .mirror = mirror}, marked(marks, LOST));
    Verdict verdict = run_of((Verdict){IS_STALE, part, .mirror = mirror}, outdated(marks));
    if (!(verdict.bytes = stale_host_bytes(shadow, mirror, verdict.part))) verdict.how = IS_SOUND;
    return verdict;
}

/* The first from `from` on. It is sound if there is none. */
static Verdict next_bad(Shadow *shadow, Range load, Address from) {
    Address end = end_of(load);
    while (from < end && (from = find_host_mark(&shadow->host, rest_of(load, from), SUSPECT)) < end) {
        Verdict verdict = judge(shadow, (Range){from, within_line(from, end - from)});
        if (verdict.how != IS_SOUND) return verdict;
        from = end_of(verdict.part);
    }
    return (Verdict){IS_SOUND};
}

#define EACH_BAD(verdict, shadow, load)                                                   \
    for (Verdict verdict = next_bad(shadow, load, (load).start); verdict.how != IS_SOUND; \
         verdict = next_bad(shadow, load, end_of(verdict.part)))

/* Padding and spare fields do not count: the load must take in a whole element that nothing wrote. */
static bool is_padding(const HostMarks *host, const Verdict *verdict, Range load) {
    if (verdict->how == IS_COPY && verdict->copy->fault->is_computed) return false;
    size_t element = verdict->how == IS_UNWRITTEN ? verdict->mirror->element_size
                     : verdict->how == IS_COPY    ? verdict->copy->fault->element_size
                                                  : 0;
    Range needed = {verdict->part.start, LESSER(load.size, element)};
    if (!contains(load, needed)) return true;
    for (size_t done = 0, size; done < needed.size; done += size) {
        size = within_line(needed.start + done, needed.size - done);
        Marks marks = host_marks((HostMarks *)host, needed.start + done, size);
        if (marked(marks, verdict->how == IS_COPY ? LOST : UNWRITTEN) != marks.all) return true;
    }
    return false;
}

static void report(Checks *checks, const Actor *actor, const Verdict *verdict, Range load) {
    Address first = verdict->part.start + first_bit(verdict->bytes);
    if (verdict->how == IS_COPY)
        report_deferred(checks, verdict->copy->fault, verdict->copy->source + first % LINE, true);
    else if (!verdict->mirror->history)
        report_lost_write(checks, actor, verdict->mirror);
    else if (verdict->how == IS_UNWRITTEN)
        report_unwritten_host_load(checks, actor, verdict->mirror, first);
    else if (verdict->how == IS_LOST)
        report_lost_host_load(checks, actor, verdict->mirror, first);
    else
        report_stale_host_load(checks, actor, verdict->mirror, load, first);
}

static bool needs_judging(Checks *checks, const Actor *actor, Range range) {
    return find_host_mark(&checks->shadow.host, range, SUSPECT) < end_of(range) &&
           !check_queued_transfers(checks, actor, range, false);
}

void host_reads(Checks *checks, const Actor *actor, Range range) {
    if (!needs_judging(checks, actor, range)) return;
    EACH_BAD(verdict, &checks->shadow, range)
    if (!is_padding(&checks->shadow.host, &verdict, range)) return report(checks, actor, &verdict, range);
}

/* 0 unless the bytes lie in a record of which another part is sound. */
static size_t size_of_mixed_record(const HostMarks *host, const Verdict *verdict) {
    if (verdict->how == IS_COPY) return verdict->copy->fault->record_size;
    const Mirror *mirror = verdict->mirror;
    const HostData *data = mirror->history ? mapping_of(mirror)->data : NULL;
    size_t size = mirror->element_size, offset = verdict->part.start - mirror->host.range.start;
    if (!data || !data->variable || !data->variable->has_several_fields || size > LARGEST_RECORD) return 0;
    /* Of lost values only the bytes that differ are marked, which may be a part of each field. */
    size_t unit = verdict->how != IS_LOST ? 1 : size > 8 && size % 8 == 0 ? 8 : size > 4 ? 4 : 1;
    Range record = overlap(mirror->host.range, (Range){verdict->part.start - offset % size, size});
    for (Range part = {record.start, unit}; contains(record, part); part.start += unit)
        if (find_host_mark(host, part, SUSPECT) == end_of(part)) return size;
    return 0;
}

/* It has no fault if the bytes turn out to be sound. */
static CarriedPart defer(Checks *checks, const Actor *actor, const Verdict *verdict, Range load) {
    CarriedPart part = {verdict->part.start - load.start, {verdict->bytes, .source = verdict->part.start}};
    memcpy(part.copy.values, (void *)verdict->part.start, verdict->part.size);
    if (verdict->how == IS_COPY) {
        part.copy.fault = verdict->copy->fault;
        part.copy.source = verdict->copy->source + verdict->part.start % LINE;
        return part;
    }
    Actor copier = *actor;
    copier.defers = &part.copy.fault;
    report(checks, &copier, verdict, load);
    DeferredFault *fault = part.copy.fault;
    if (fault && verdict->how == IS_UNWRITTEN) fault->element_size = verdict->mirror->element_size;
    if (fault && !fault->record_size) fault->record_size = size_of_mixed_record(&checks->shadow.host, verdict);
    return part;
}

void host_loads_word(Checks *checks, const Actor *actor, Range range, bool is_part, bool is_argument,
                     Carried *carried) {
    if (!needs_judging(checks, actor, range)) return;
    EACH_BAD(verdict, &checks->shadow, range) {
        size_t size = size_of_mixed_record(&checks->shadow.host, &verdict);
        if (is_argument || (size && (is_part || (size == range.size && !actor->unused_bits)))) {
            CarriedPart part = defer(checks, actor, &verdict, range);
            if (part.copy.fault) APPEND(*carried, part);
        } else if (!is_padding(&checks->shadow.host, &verdict, range)) {
            return report(checks, actor, &verdict, range);
        }
    }
}

static bool is_unwritten(const Verdict *verdict) {
    return verdict->how == IS_UNWRITTEN || (verdict->how == IS_COPY && verdict->copy->fault->element_size);
}

/* A message may take spare room or ghost corners along, and nobody can tell whether its receiver uses those. */
void host_sends(Checks *checks, const Actor *actor, Range range) {
    if (!needs_judging(checks, actor, range)) return;
    size_t unwritten = 0;
    CarriedPart first = {0};
    EACH_BAD(verdict, &checks->shadow, range) {
        if (!is_unwritten(&verdict)) return report(checks, actor, &verdict, range);
        if (!first.copy.fault && !is_padding(&checks->shadow.host, &verdict, range))
            first = defer(checks, actor, &verdict, range);
        unwritten += verdict.part.size;
    }
    if (first.copy.fault) report_deferred(checks, first.copy.fault, first.copy.source, unwritten == range.size);
}

/* Arithmetic uses a stale value, but only passes on an unwritten one, as in a sweep over ghost cells. */
void host_loads_operand(Checks *checks, const Actor *actor, Range range, Carried *carried) {
    if (!needs_judging(checks, actor, range)) return;
    EACH_BAD(verdict, &checks->shadow, range) {
        if (is_padding(&checks->shadow.host, &verdict, range)) continue;
        if (!is_unwritten(&verdict)) return report(checks, actor, &verdict, range);
        CarriedPart part = defer(checks, actor, &verdict, range);
        if (!part.copy.fault || carried->count) return;
        part.copy.fault->is_computed = true;
        APPEND(*carried, part);
    }
}

void host_stores_result(Checks *checks, Range range, Carried *operand) {
    if (!operand->count) return;
    CarriedPart *part = operand->items;
    part->offset = 0;
    part->copy.bytes = low_bits(range.size);
    memcpy(part->copy.values, (void *)range.start, range.size);
    host_stores_copy(checks, range, operand);
    operand->count = 0;
}

void host_loads_for_copy(Checks *checks, const Actor *actor, Range range, Carried *carried) {
    if (!needs_judging(checks, actor, range)) return;
    EACH_BAD(verdict, &checks->shadow, range) {
        CarriedPart part = defer(checks, actor, &verdict, range);
        if (!part.copy.fault) continue;
        if (carried->count == MOST_CARRIED) return report_deferred(checks, part.copy.fault, part.copy.source, false);
        APPEND(*carried, part);
    }
}

/* A kernel that reads the device's copy of the target was meant to get that value, and so uses it. */
static void spoil_device_copies(Shadow *shadow, Range host, Bits bytes) {
    EACH_MIRROR (mirror, shadow, host) {
        Range part = overlap(host, mirror->host.range);
        if (!mirror->block) continue;
        EACH_MIRRORED_PIECE (piece, shadow, mirror, part)
            if (!marked(piece.on_device, UNWRITTEN))
                mark(piece.on_device, LOST, bytes >> (piece.host - host.start) & marked(piece.on_device, SUSPECT));
    }
}

Bits returning_bytes(Range target, const CarriedPart *part) {
    Address start = target.start + part->offset;
    if (part->offset >= target.size || part->copy.source != start || part->copy.fault->is_computed) return 0;
    size_t size = LESSER(target.size - part->offset, LINE);
    Bits bytes = part->copy.bytes & low_bits(size);
    return bytes & differing_bytes(part->copy.values, (void *)start, size) ? 0 : bytes;
}

void host_stores_copy(Checks *checks, Range range, const Carried *carried) {
    Shadow *shadow = &checks->shadow;
    EACH (part, *carried) {
        if (part->offset >= range.size) return;
        CopiedBytes copy = part->copy;
        copy.bytes &= low_bits(range.size - part->offset);
        if (!add_copy(&shadow->copies, &shadow->host, range.start + part->offset, &copy))
            return report_deferred(checks, copy.fault, copy.source, false);
        Range host = overlap(range, (Range){range.start + part->offset, LINE});
        if (!may_be_padding(copy.fault)) spoil_device_copies(shadow, host, copy.bytes);
    }
}
