#include "checks/checkers/sections.h"

#include "checks/shadow/address_space.h"

/* Empty unless the bounds can be trusted. Old code declares `a(1)` or `v[1]` for any size, and a dummy with explicit
 * shape may be the start of more. */
static Range declared_bytes(const HostData *data) {
    long form = data->variable->form;
    if (form == FORM_OBJECT || is_c_pointer(data) || data->variable->indirect || data->member_count) return (Range){0};
    if (form == FORM_ARRAY && data->variable->is_dummy) return (Range){0};
    Range whole = {data->address, data->element_size};
    for (const Axis *axis = data->axes; axis < data->axes + data->rank; axis++) {
        if (axis->extent < 1) return (Range){0};
        long reach = (axis->extent - 1) * axis->stride;
        whole = (Range){whole.start + LESSER(reach, 0), whole.size + GREATER(reach, -reach)};
    }
    return form == FORM_ARRAY && whole.size == (size_t)data->element_size ? (Range){0} : whole;
}

static bool adjoins(Range owned, Range section) {
    return end_of(section) > owned.start && section.start <= end_of(owned);
}

/* A pointer may be biased, so the section's own place counts first. */
static HeapBlock block_for(Heap *heap, Range section, const HostData *data) {
    HeapBlock block = heap_block_at(heap, section.start);
    if (block.range.size || !data) return block;
    block = heap_block_at(heap, data->address);
    return adjoins(block.range, section) ? block : (HeapBlock){{0}};
}

/* Unwinding takes longer than a small transfer, so it is not repeated for the same section. */
static Range frame_for(Checks *checks, const Cause *cause, Range section) {
    HashKey key = KEY((long)cause_identity(cause));
    Range *last = look_up_key(&checks->sections_in_frames, key);
    if (!last) set_key(&checks->sections_in_frames, key, last = NEW(Range));
    if (!contains(*last, section)) *last = frame_at(section.start);
    return *last;
}

void check_host_section(Checks *checks, const Cause *cause, const HostData *data, Range section, bool is_copied) {
    if (data && !data->variable) data = NULL;
    if (is_implicit(cause) || !section.size) return;
    HeapBlock owned = {data ? declared_bytes(data) : (Range){0}};
    bool fits_declaration = owned.range.size && contains(owned.range, section);
    long storage = STORAGE_DECLARED;
    if (!owned.range.size || fits_declaration || !adjoins(owned.range, section)) {
        owned = block_for(&checks->shadow.heap, section, data);
        storage = STORAGE_HEAP;
    }
    if (!owned.range.size && is_copied && !fits_declaration) {
        storage = holds(live_stack(), section.start) ? STORAGE_FRAME : STORAGE_STATIC;
        owned.range = storage == STORAGE_FRAME
                          ? frame_for(checks, cause, section)
                          : static_variable_at(&checks->statics, checks->runtime->process, section.start);
    }
    if (!owned.range.size || contains(owned.range, section) || (owned.caller && !is_still_allocated(owned))) return;
    /* Space that only the device needs may hide behind a token allocation. */
    if (!is_copied && owned.caller && holds(owned.range, section.start)) return;
    HashKey key = KEY((long)&SECTION_OVERRUN_FACT, (long)cause_identity(cause));
    if (count_repeat(checks, key)) return;
    SectionOverrun fact = {
        .cause = describe_cause(cause),
        .data = data ? BOXED(&checks->runtime->records, describe_data(data)) : NULL,
        .section = {section.start, section.size},
        .owned = {owned.range.start, owned.range.size},
        .storage = storage,
        .allocated_at = owned.caller,
    };
    report_first(checks, key, &SECTION_OVERRUN_FACT, &fact, place_of(cause));
}
