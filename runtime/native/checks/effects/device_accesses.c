#include "checks/effects/device_accesses.h"

#include "checks/checkers/hazards.h"
#include "checks/checkers/stale.h"
#include "checks/checkers/uninitialized.h"

void device_reads(Checks *checks, const Actor *actor, Block *block, Range range) {
    if (is_unwritten_load(block, range)) return report_unwritten_load(checks, actor, block, range.start);
    Mirror *mirror = mirror_at(block, range.start);
    if (mirror) check_stale_device_load(checks, actor, mirror, range);
}

static void outdate_host(Shadow *shadow, Mirror *mirror, Range host) {
    EACH_MIRRORED_PIECE (piece, shadow, mirror, host) {
        Bits all = piece.on_host.all;
        mark(piece.on_host, CLEAN, all);
        unmark(piece.on_host, UNWRITTEN, all);
        unmark(piece.on_host, LOST, all);
        mark(piece.on_host, SUSPECT, all);
        mark(piece.on_device, COMPUTED, all);
    }
    take_fingerprints(&mirror->prints, host);
    mirror->history->downloaded.size = 0;
}

void device_writes(Checks *checks, const Actor *actor, Block *block, Range range, bool outdates_host) {
    for (size_t done = 0, size; done < range.size; done += size) {
        size = within_block_line(block, range.start + done, range.size - done);
        Marks marks = device_marks(block, range.start + done, size);
        make_sound(marks, marks.all);
        unmark(marks, CLEAN, marks.all);
    }
    EACH_NODE (Mirror, mirror, copy, &block->mirrors, range) {
        Range part = overlap(range, mirror->copy.range), host = {host_address(mirror, part.start), part.size};
        if (outdates_host)
            outdate_host(&checks->shadow, mirror, host);
        else
            mark_host(&checks->shadow.host, host, CLEAN);
    }
    if (actor->kind == KERNEL_CODE) block->writer = (KernelStore){checks->kernel.unit->tables->identity, actor->point};
}

/* Narrows the range to its block, which it returns if there is one. */
static Block *touch(Checks *checks, Range *range, bool writes) {
    Block *block = range->size ? block_at(&checks->shadow, range->start) : NULL;
    if (!block) return NULL;
    *range = overlap(*range, block->node.range);
    work_touches(checks, THE_DEVICE_WORK, block, *range, writes);
    if (writes)
        device_writes(checks, THE_DEVICE_WORK, block, *range, true);
    else
        block->is_used = true;
    return block;
}

static void trust(Block *block, Range range) {
    block->is_used = true;
    for (Address at = range.start; (at = find_device_mark(block, rest_of(range, at), SUSPECT)) < end_of(range);) {
        size_t size = within_block_line(block, at, end_of(range) - at);
        Marks marks = device_marks(block, at, size);
        make_sound(marks, marks.all);
        at += size;
    }
}

static void check_stale_bytes(Checks *checks, Block *block, Range range) {
    if (!has_mark(block, range, SUSPECT)) return;
    EACH_NODE (Mirror, mirror, copy, &block->mirrors, range) {
        /* Unwritten bytes may go along unused, but not a whole message that was packed on the other side. */
        if (mirror->host_writer.caller && range.size > mirror->element_size && is_unwritten_load(block, range))
            return report_unwritten_load(checks, THE_DEVICE_WORK, block, range.start);
        check_stale_device_load(checks, THE_DEVICE_WORK, mirror, overlap(range, mirror->copy.range));
    }
}

void library_uses_device(Checks *checks, Range range, BufferUse use) {
    bool is_now = use == BUFFER_READ || use == BUFFER_WRITTEN;
    Block *block = is_now ? touch(checks, &range, use == BUFFER_WRITTEN) : block_at(&checks->shadow, range.start);
    if (!block) return;
    range = overlap(range, block->node.range);
    if (use == BUFFER_RESERVED) check_queued_work(checks, THE_DEVICE_WORK, block, range, true);
    if (use == BUFFER_CHANGED) device_writes(checks, THE_DEVICE_WORK, block, range, true);
    if (use == BUFFER_CHANGED || use == BUFFER_WRITTEN)
        block->writer = (KernelStore){0, 0, lasting_description(checks, checks->queues.work)};
    if (use == BUFFER_EXPOSED) trust(block, range);
    if (use == BUFFER_READ) check_stale_bytes(checks, block, range);
}

/* The first element from `at` on that has a byte with this mark. It is empty if there is none. */
static Range marked_element(const Block *block, Range range, Address at, size_t element_size, Plane plane) {
    at = find_device_mark(block, rest_of(range, at), plane);
    if (at >= end_of(range)) return (Range){at, 0};
    return overlap(range, (Range){at - (at - range.start) % element_size, element_size});
}
#define EACH_MARKED_ELEMENT(element, block, range, element_size, plane) \
    for (Range element = {(range).start, 0};                            \
         (element = marked_element(block, range, end_of(element), element_size, plane)).size;)

/* Stops at the first element that is at fault, which stays suspect. */
static void library_reads(Checks *checks, Block *block, Range range, size_t element_size, bool passes_on) {
    if (clear_if_current(&checks->shadow, block, range)) return;
    EACH_MARKED_ELEMENT (element, block, range, element_size, SUSPECT) {
        if (passes_on && is_unwritten_load(block, element)) continue;
        device_reads(checks, THE_DEVICE_WORK, block, element);
        if (is_all_marked(block, element, SUSPECT)) return;
    }
}

static Address first_unwritten(const Block *block, Section part, size_t element_size) {
    EACH_RUN (run, &part) {
        Range range = overlap((Range){run.start, part.run}, block->node.range);
        EACH_MARKED_ELEMENT (element, block, range, element_size, UNWRITTEN)
            if (is_unwritten_load(block, element)) return element.start;
    }
    return 0;
}

/* Returns whether their reads can wait for a use. They cannot if no part is sound, or outside mapped data. */
static bool note_unwritten_parts(Checks *checks, const Block *block, const CallMemory *memory) {
    CallParts *parts = memory->parts;
    Range whole = overlap(range_of(&memory->whole), block->node.range);
    if (!parts || !mirror_at(block, whole.start) || !has_mark(block, whole, UNWRITTEN)) return false;
    long sound = 0;
    while (sound < parts->count && first_unwritten(block, part_of(memory, sound), memory->element_size)) sound++;
    if (sound == parts->count) return false;
    for (long number = 0; number < parts->count; number++) {
        Address address = first_unwritten(block, part_of(memory, number), memory->element_size);
        parts->is_unwritten[number] |= address != 0;
        if (address && !parts->origin) parts->origin = origin_of_load(checks, THE_DEVICE_WORK, block, address);
    }
    return true;
}

static void mark_unwritten_parts(Checks *checks, Block *block, const CallMemory *memory) {
    const Mirror *receiver = mirror_at(block, memory->whole.start);
    if (receiver) note_origin(checks, memory->parts->origin, receiver);
    for (long number = 0; number < memory->parts->count; number++) {
        if (!memory->parts->is_unwritten[number]) continue;
        Section part = part_of(memory, number);
        EACH_RUN (run, &part) mark_bad(block, overlap((Range){run.start, part.run}, block->node.range), UNWRITTEN);
    }
}

/* Only in mapped data, where a later read can be told what happened. */
static void spoil(Checks *checks, Block *block, const Section *input) {
    const Mirror *mirror = mirror_at(block, input->start);
    if (!mirror) return;
    note_spoiling(checks, THE_DEVICE_WORK, block, input->start);
    EACH_RUN (run, input) mark_bad(block, overlap((Range){run.start, input->run}, block->node.range), UNWRITTEN);
}

void library_computes(Checks *checks, Block *block, const CallMemory *memory, bool writes) {
    const Section *whole = &memory->whole;
    if (work_is_queued(&checks->queues) && is_shared(&checks->runtime->data.host, whole->start))
        watch_managed(checks, block, writes);
    if (writes)
        block->writer = (KernelStore){0, 0, lasting_description(checks, checks->queues.work)};
    else
        EACH_NODE (Mirror, mirror, copy, &block->mirrors, range_of(whole)) look_for_unseen_stores(checks, mirror);
    bool passes_on = !writes && note_unwritten_parts(checks, block, memory);
    EACH_RUN (run, whole) {
        Range range = {run.start, whole->run};
        if (touch(checks, &range, writes) == block && !writes)
            library_reads(checks, block, range, memory->element_size, passes_on);
    }
    if (writes && memory->parts && memory->parts->origin) mark_unwritten_parts(checks, block, memory);
    if (memory->is_scratch) spoil(checks, block, whole);
}

void device_copies(Checks *checks, Range target, Address from) {
    Range source = {from, from ? target.size : 0};
    Block *sender = touch(checks, &source, false), *receiver = touch(checks, &target, true);
    if (sender) use_stale_copies(checks, sender, source);
    if (!sender || !receiver || sender == receiver) return;
    Bitmap unwritten = plane_of(sender, UNWRITTEN);
    size_t first = offset_in(sender, from), end = first + LESSER(source.size, target.size);
    for (size_t at = first; (at = find_set_bit(unwritten, at, end)) < end;) {
        Range run = {target.start + at - first, find_set_bit(inverse_of(unwritten), at, end) - at};
        mark_bad(receiver, run, UNWRITTEN);
        at += run.size;
    }
}

void repoint(Checks *checks, const Mapping *container, Range holder) {
    Range copy = {to_device(container, holder.start), holder.size};
    Block *block = block_at(&checks->shadow, copy.start);
    if (block) device_writes(checks, THE_DEVICE_WORK, block, overlap(copy, block->node.range), false);
}
