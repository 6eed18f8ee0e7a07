#include "checks/kernels/accesses.h"

#include "checks/checkers/hazards.h"
#include "checks/checkers/uninitialized.h"
#include "checks/effects/device_accesses.h"

/* Returns whether the access lies in a block, at which the point is then aimed. Otherwise `range->start` is
 * where it may go ahead. */
static bool resolve(KernelChecks *kernel, Key key, Address base, Range *range, const long *subscripts) {
    Origin origin = origin_of(&kernel->origins, key, base, *range);
    if (origin.is_legal) {
        if (origin.block)
            aim(&kernel->points, key, origin.block, base);
        else
            let_pass(&kernel->points, key, range->start, origin.unchecked);
        return origin.block;
    }
    const Actor actor = actor_at(key, subscripts);
    if (origin.block && key.number != kernel->point_outside_array)
        report_outside_block(kernel->checks, &actor, origin.block, range->start);
    kernel->point_outside_array = NO_INDEX;
    check_wild_address(kernel->checks, &actor, origin.block, range->start);
    range->start = scratch_address(&kernel->origins, range->size);
    return false;
}

static void follow_marks(KernelChecks *kernel, Key key, Block *block, Range range, const long *subscripts) {
    Actor actor = actor_at(key, subscripts);
    if (check_clock.bit_field == (unsigned long)key.word) actor.unused_bits = ~check_clock.bits;
    if (key.copied && block->kind == DEVICE_BLOCK && is_unwritten_load(block, range)) {
        save_access(&kernel->unwritten_load, key, block, range.start, subscripts);
        check_clock.bad_values |= UNWRITTEN_VALUE;
    } else if (key.moved && block->kind == DEVICE_BLOCK) {
        if (load_stale_copy(kernel->checks, &actor, block, range, &kernel->stale_load))
            check_clock.bad_values |= STALE_VALUE;
    } else if (key.reads) {
        device_reads(kernel->checks, &actor, block, range);
    }
    if (key.writes) device_writes(kernel->checks, &actor, block, range, !key.pointer);
}

static void meet_queues(KernelChecks *kernel, Key key, Block *block, Range range, const long *subscripts) {
    const Actor actor = actor_at(key, subscripts);
    work_touches(kernel->checks, &actor, block, range, key.writes);
}

Address access_in_full(KernelChecks *kernel, Key key, Address base, Address address, const long *subscripts) {
    settle_doubtful_store(&kernel->races);
    const Point *point = &kernel->points.table[key.number];
    Range range = {address, key.size};
    bool is_aimed = point->span && offset_in(point->block, address) < point->span && !point->block->is_out_of_scope;
    if (!is_aimed && !resolve(kernel, key, base, &range, subscripts)) return range.start;
    Block *block = point->block;
    range.size = LESSER(range.size, end_of(block->node.range) - address);
    if (block->uses) meet_queues(kernel, key, block, range, subscripts);
    if (has_mark(block, range, key.writes ? CLEAN : SUSPECT)) follow_marks(kernel, key, block, range, subscripts);
    if (check_windows[key.number].cells) check_race(&kernel->races, key, block, range, subscripts);
    return address;
}

Address access_bytes(KernelChecks *kernel, Key key, Address base, Range range) {
    settle_doubtful_store(&kernel->races);
    if (!range.size || !resolve(kernel, key, base ? base : range.start, &range, NULL)) return range.start;
    Block *block = kernel->points.table[key.number].block;
    Range part = overlap(range, block->node.range);
    meet_queues(kernel, key, block, part, NULL);
    follow_marks(kernel, key, block, part, NULL);
    /* What both reads and writes is the result of a reduction. */
    if (key.reads != key.writes && needs_tracking(&kernel->points, key, block)) {
        mix_sizes(&kernel->points, block);
        check_race(&kernel->races, key, block, part, NULL);
    }
    return range.start;
}

/* Nobody knows how much the intrinsic writes, so the whole block is excused. */
void excuse_block(KernelChecks *kernel, Address address) {
    Block *block = is_emulated_address(address) ? block_at(&kernel->checks->shadow, address)
                                                : private_at(&kernel->origins.privates, address);
    if (!block) return;
    block->is_used = true;
    if (block->kind == DEVICE_BLOCK && block->excused_in == kernel->points.launch) return;
    block->excused_in = kernel->points.launch;
    Mirror *mirror = mirror_at(block, address);
    if (mirror) mirror->may_differ = true;
    for (Plane plane = SUSPECT; plane < COMPUTED; plane++)
        if (plane != CLEAN) clear_bits(plane_of(block, plane), 0, block->node.range.size);
}

void use_bad_values(KernelChecks *kernel, long values) {
    const SavedAccess *load = &kernel->unwritten_load;
    const Actor actor = actor_at(load->key, load->subscripts);
    if (values & UNWRITTEN_VALUE) report_unwritten_load(kernel->checks, &actor, load->block, load->address);
    if (values & STALE_VALUE) report_deferred(kernel->checks, kernel->stale_load.fault, 0, true);
}

/* Such a load would not notice marks that came after its sweep. */
static bool has_trusted_load(const Points *points, const Block *block, Range range) {
    EACH (number, points->warm) {
        const Point *point = &points->table[*number];
        if (point->block == block && overlap(point->trusted_loads, range).size) return true;
    }
    return false;
}

void copy_bad_values(KernelChecks *kernel, Range target) {
    const SavedAccess *load = &kernel->unwritten_load;
    const Actor actor = actor_at(load->key, load->subscripts);
    Block *block = block_at(&kernel->checks->shadow, target.start);
    Mirror *receiver = block ? mirror_at(block, target.start) : NULL;
    long values = check_clock.bad_values;
    check_clock.bad_values = 0;
    if (!receiver || (values & STALE_VALUE && has_trusted_load(&kernel->points, block, target)))
        return use_bad_values(kernel, values);
    if (values & STALE_VALUE) {
        store_stale_copy(&kernel->stale_load, receiver, target);
    } else {
        mark_bad(block, overlap(target, block->node.range), UNWRITTEN);
        note_unwritten_copy(kernel->checks, &actor, load->block, load->address, receiver);
    }
    if (block->spoilt_in != kernel->points.launch) cool_points_on(&kernel->points, block);
    block->spoilt_in = kernel->points.launch;
}

void access_outside(KernelChecks *kernel, Key key, const long *subscripts, Limit limit) {
    const Actor actor = actor_at(key, subscripts);
    kernel->point_outside_array = key.number;
    kernel->origins.has_diverted = true;
    report_outside_array(kernel->checks, &actor, kernel->launch, limit);
}
