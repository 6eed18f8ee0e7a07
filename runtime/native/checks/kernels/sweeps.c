#include "checks/kernels/sweeps.h"

#include <stdlib.h>

#include "checks/checkers/hazards.h"
#include "checks/checkers/stale.h"
#include "checks/effects/device_accesses.h"

enum { WORTH_REMEMBERING = 1 << 15 /* bytes */, MOST_REMEMBERED = 256 };

static void insert_by_stride(Step *steps, int count, Step step) {
    for (; count && steps[count - 1].stride > step.stride; count--) steps[count] = steps[count - 1];
    steps[count] = step;
}

/* Sorts the steps and joins those that leave no gaps. Returns false if the reach is absurd. */
static bool arrange(Sweep *sweep) {
    Step sorted[MOST_AXES];
    int count = 0;
    sweep->hull = (Range){sweep->corner, sweep->run = sweep->key.size};
    sweep->step_count = 0;
    for (unsigned at = 0; at < sweep->shape.loops; at++) {
        Step loop = sweep->loops[at];
        long reach;
        if (loop.count == 1) continue;
        if (__builtin_mul_overflow(loop.stride, loop.count - 1, &reach) || labs(reach) >> ADDRESS_BITS) return false;
        if (!loop.stride) sweep->overlaps_itself |= sweep->shape.parallel >> at & 1;
        if (reach < 0) sweep->hull.start += reach;
        if (loop.stride) insert_by_stride(sorted, count++, (Step){loop.count, labs(loop.stride)});
    }
    for (const Step *step = sorted; step < sorted + count; step++) {
        sweep->overlaps_itself |= (size_t)step->stride < sweep->hull.size;
        sweep->hull.size += step->stride * (step->count - 1);
        if (!sweep->step_count && (size_t)step->stride <= sweep->run)
            sweep->run = sweep->hull.size;
        else
            sweep->steps[sweep->step_count++] = *step;
    }
    return true;
}

static bool keeps_limits(const Sweep *sweep, const long *words) {
    bool keeps = true;
    for (unsigned limit = 0; limit < sweep->shape.limits; limit++) {
        __int128 low = *words++, high = low;
        unsigned long extent = *words++;
        for (unsigned at = 0; at < sweep->shape.loops; at++) {
            __int128 reach = (__int128)*words++ * (sweep->loops[at].count - 1);
            *(reach < 0 ? &low : &high) += reach;
        }
        keeps &= low >= 0 && high < extent;
    }
    return keeps;
}

void add_sweep(Sweeps *sweeps, Key key, Shape shape, Address base, Address corner, const long *words) {
    Origins *origins = sweeps->origins;
    warm_point(origins->points, key);
    check_windows[key.number].is_trusted = false;
    RESERVE(sweeps->nest, sweeps->nest.count + 1);
    Sweep *sweep = &sweeps->nest.items[sweeps->nest.count];
    sweep->key = key;
    sweep->shape = shape;
    sweep->corner = corner;
    sweep->overlaps_itself = sweep->is_independent = false;
    for (unsigned at = 0; at < shape.loops; at++) {
        sweep->loops[at].stride = *words++;
        if ((sweep->loops[at].count = *words++) > 0) continue;
        check_windows[key.number].is_trusted = true; /* for it touches nothing */
        return;
    }
    /* Memory outside the device is each gang's own, or else managed and without known bounds. */
    bool is_reachable = is_meant_for_device(base, corner) || (!shape.for_all_gangs && origins->unchecked_offset);
    if (!is_reachable || !arrange(sweep)) return;
    Origin origin = origin_of(origins, key, base, sweep->hull);
    sweep->block = origin.block;
    sweep->is_sound =
        keeps_limits(sweep, words) && origin.is_legal && (origin.block || contains(origin.unchecked, sweep->hull));
    if (origin.block) note_use(origins->points, key, origin.block);
    sweeps->nest.count++;
}

void add_array_sweep(Sweeps *sweeps, Key key, Shape shape, const FortranDescriptor *array, const long *given) {
    long words[MOST_SWEEP_WORDS], *limit = words + 2 * shape.loops, unit = *given++ ? key.size : array->span;
    Address corner = (Address)array->address;
    for (unsigned at = 0; at < shape.loops; at++) words[2 * at] = 0, words[2 * at + 1] = *given++;
    for (unsigned d = 0; d < shape.limits; d++) {
        unsigned long stride = array->dimensions[d].stride * unit, lower = array->dimensions[d].lower;
        long extent = array->dimensions[d].upper - lower + 1;
        corner += (*limit++ = *given++ - lower) * stride;
        *limit++ = extent == 1 && d == shape.limits - 1u ? -1 : extent; /* as `check_last_extent` */
        for (unsigned at = 0; at < shape.loops; at++) words[2 * at] += (*limit++ = *given++) * stride;
    }
    add_sweep(sweeps, key, shape, (Address)array->address, corner, words);
}

static Step loop_of(const Sweep *sweep, unsigned at) { return at < sweep->shape.loops ? sweep->loops[at] : (Step){0}; }

static bool moves_alike(const Sweep *one, const Sweep *other) {
    if (one->corner != other->corner || one->key.size != other->key.size) return false;
    for (unsigned at = 0; at < GREATER(one->shape.loops, other->shape.loops); at++) {
        Step a = loop_of(one, at), b = loop_of(other, at);
        if (a.stride != b.stride || (a.count && b.count && a.count != b.count)) return false;
    }
    return true;
}

/* As with the fields of a record, or `u(1,i)` and `u(2,i)`: together they are one wider element. */
static bool are_parts_of_one(const Sweep *one, const Sweep *other) {
    Sweep whole = *one;
    whole.corner = LESSER(one->corner, other->corner);
    size_t size = GREATER(one->corner + one->key.size, other->corner + other->key.size) - whole.corner;
    whole.key.size = size;
    if (whole.key.size != size || one->shape.loops != other->shape.loops) return false;
    return !memcmp(one->loops, other->loops, one->shape.loops * sizeof(Step)) && arrange(&whole) &&
           !whole.overlaps_itself;
}

/* An access that is not swept may reach the same elements by the array's other name. */
static bool has_unseen_rival(const Points *points, const Sweep *sweep) {
    return sweep->shape.beside_unswept && sweep->block->passed_twice_in == points->launch && points->races_are_possible;
}

/* Every stored element belongs to one iteration, and no other touches it. */
static bool is_independent(const Sweeps *sweeps, const Block *block) {
    EACH (sweep, sweeps->nest) {
        if (sweep->block != block) continue;
        if (!sweep->shape.closed || (sweep->key.writes && sweep->overlaps_itself)) return false;
        if (!sweep->key.writes) continue;
        EACH (other, sweeps->nest)
            if (other->block == block && overlap(sweep->hull, other->hull).size && !moves_alike(sweep, other) &&
                !are_parts_of_one(sweep, other))
                return false;
    }
    return true;
}

typedef bool Visit(Checks *checks, const Sweep *sweep, Range run);

static bool every_run_from(Checks *checks, const Sweep *sweep, int steps, Address start, Visit *visit) {
    const Step step = sweep->steps[steps - 1];
    for (long at = 0; at < step.count; at++, start += step.stride) {
        bool holds = steps == 1 ? visit(checks, sweep, (Range){start, sweep->run})
                                : every_run_from(checks, sweep, steps - 1, start, visit);
        if (!holds) return false;
    }
    return true;
}

static bool every_run(Checks *checks, const Sweep *sweep, Visit *visit) {
    if (!sweep->step_count) return visit(checks, sweep, sweep->hull);
    return every_run_from(checks, sweep, sweep->step_count, sweep->hull.start, visit);
}

/* A quick look at the hull often saves visiting the runs. */
static bool holds_throughout(Checks *checks, const Sweep *sweep, Visit *test) {
    return test(checks, sweep, sweep->hull) || (sweep->step_count && every_run(checks, sweep, test));
}

static bool is_already_written(UNUSED Checks *checks, const Sweep *sweep, Range run) {
    const Block *block = sweep->block;
    if (within_block_line(block, run.start, run.size) < run.size) return !has_mark(block, run, CLEAN);
    return !marked(device_marks(block, run.start, run.size), CLEAN);
}

static bool is_current(Checks *checks, const Sweep *sweep, Range run) {
    return clear_if_current(&checks->shadow, sweep->block, run);
}

/* Without SUSPECT it is current, and without CLEAN already written. A time step mostly repeats the last one's sweeps,
 * so a block remembers the large ones. */
static bool lacks_mark(Checks *checks, const Sweep *sweep, Plane plane) {
    Visit *test = plane == SUSPECT ? is_current : is_already_written;
    Block *block = sweep->block;
    UnmarkedBox box = {plane, {sweep->hull.start, sweep->run}};
    if (sweep->hull.size < WORTH_REMEMBERING || sweep->step_count > (long)COUNT_OF(box.steps))
        return holds_throughout(checks, sweep, test);
    memcpy(box.steps, sweep->steps, sweep->step_count * sizeof(Step));
    EACH (known, block->unmarked)
        if (!memcmp(known, &box, sizeof box)) return true;
    if (!holds_throughout(checks, sweep, test)) return false;
    if (block->unmarked.count == MOST_REMEMBERED) block->unmarked.count = 0;
    APPEND(block->unmarked, box);
    return true;
}

static bool is_unrivalled(Checks *checks, const Sweep *sweep, Range run) {
    return !meets_queued_work(checks, sweep->block, run, sweep->key.writes);
}

static bool is_in_footprint(Checks *checks, const Sweep *sweep, Range run) {
    BlockUses *uses = sweep->block->uses;
    size_t first = offset_in(sweep->block, run.start), end = first + run.size;
    latest_footprint(uses, &checks->queues, sweep->key.writes);
    return is_all_set(plain_bitmap(uses->latest[true].bits), first, end) ||
           (!sweep->key.writes && is_all_set(plain_bitmap(uses->latest[false].bits), first, end));
}

static bool write_run(Checks *checks, const Sweep *sweep, Range run) {
    const Actor actor = actor_at(sweep->key, NULL);
    if (!is_already_written(checks, sweep, run)) device_writes(checks, &actor, sweep->block, run, !sweep->key.pointer);
    return true;
}

static bool leave_run(Checks *checks, const Sweep *sweep, Range run) {
    Block *block = sweep->block;
    extend_footprint(latest_footprint(block->uses, &checks->queues, sweep->key.writes), offsets_in(block, run));
    return true;
}

static bool leaves_footprint(Checks *checks, const Sweep *sweep) {
    return work_is_queued(&checks->queues) && sweep->block->kind != PRIVATE_BLOCK &&
           sweep->block->kind != SCRATCH_BLOCK;
}

static bool passes(const Points *points, const Sweep *sweep) {
    Checks *checks = points->checks;
    if (!sweep->is_sound || !sweep->block) return sweep->is_sound;
    if (has_unseen_rival(points, sweep)) return false;
    if (!sweep->is_independent && needs_tracking(points, sweep->key, sweep->block)) return false;
    if (sweep->key.reads && !lacks_mark(checks, sweep, SUSPECT)) return false;
    if (has_rivals(uses_of(sweep->block, &checks->queues)) && !holds_throughout(checks, sweep, is_unrivalled))
        return false;
    if (sweep->shape.certain) return true;
    if (leaves_footprint(checks, sweep) && !holds_throughout(checks, sweep, is_in_footprint)) return false;
    return !sweep->key.writes || lacks_mark(checks, sweep, CLEAN);
}

/* Marking bytes as written ahead of time would hide their state from loads that are checked one by one. */
static bool hides_marks(const Sweeps *sweeps, const Sweep *sweep) {
    EACH (other, sweeps->nest)
        if (other->block == sweep->block && other->key.reads && !other->is_sound)
            return !lacks_mark(sweeps->origins->points->checks, sweep, SUSPECT);
    return false;
}

static bool may_copy_bad_values(const Sweeps *sweeps) {
    EACH (sweep, sweeps->nest)
        if (!sweep->is_sound && sweep->key.copied && sweep->block &&
            has_mark(sweep->block, overlap(sweep->hull, sweep->block->node.range), SUSPECT))
            return true;
    return false;
}

static void apply(Checks *checks, const Sweep *sweep) {
    if (sweep->key.writes && !lacks_mark(checks, sweep, CLEAN)) every_run(checks, sweep, write_run);
    if (leaves_footprint(checks, sweep)) every_run(checks, sweep, leave_run);
}

void end_sweeps(Sweeps *sweeps) {
    Points *points = sweeps->origins->points;
    EACH (sweep, sweeps->nest) {
        if (!sweep->block || !sweep->shape.closed || has_unseen_rival(points, sweep)) continue;
        /* A gang loop's verdict holds for the whole launch, any other only for this once. */
        if (!sweep->shape.for_all_gangs)
            sweep->is_independent = is_independent(sweeps, sweep->block);
        else if (sweep->key.writes && is_independent(sweeps, sweep->block))
            sweep->block->independent_in = points->launch;
    }
    EACH (sweep, sweeps->nest) sweep->is_sound = passes(points, sweep);
    if (may_copy_bad_values(sweeps))
        EACH (sweep, sweeps->nest) sweep->is_sound &= !sweep->shape.read_back;
    EACH (sweep, sweeps->nest) {
        if (!sweep->is_sound || (sweep->block && sweep->key.writes && hides_marks(sweeps, sweep))) continue;
        if (sweep->block && sweep->shape.certain) apply(points->checks, sweep);
        Point *point = &points->table[sweep->key.number];
        point->block = sweep->block;
        point->key = sweep->key;
        point->trusted_loads = sweep->key.reads || sweep->shape.read_back ? sweep->hull : (Range){0};
        point->span = 0;
        check_windows[sweep->key.number] = (Window){.is_trusted = true};
    }
    sweeps->nest.count = 0;
}
