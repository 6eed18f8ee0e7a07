/* Checks an access for a whole loop nest at once, where its address is linear in the loops' indices.
 *
 * A sweep never reports. If anything is amiss it declines, and the accesses are then checked one by one.
 */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "points.h"

enum { MOST_LOOPS = 8, MOST_BOXES = 1024 };

/* `codegen/checks/sweeps.py` packs it. */
typedef union {
    long word;
    struct {
        unsigned long is_certain : 1; /* it happens in every iteration */
        unsigned long is_closed : 1;  /* nothing unordered with it uses the variable but these sweeps */
        unsigned long for_all_gangs : 1;
        unsigned long loops : 4, limits : 5;
        unsigned long parallel : MOST_LOOPS;
    };
} Shape;

typedef struct {
    long stride, count;
} Step;

typedef struct {
    Key key;
    Shape shape;
    Address base, corner;
    Step loops[MOST_LOOPS]; /* as written, outermost first */
    Block *block;
    Range hull;
    size_t run; /* adjacent bytes, repeated by `steps` */
    Step steps[MOST_LOOPS];
    int step_count;
    bool is_empty, is_sound, overlaps_itself, is_independent;
} Box;

static Box boxes[MOST_BOXES];
static int box_count;

static int by_stride(const void *left, const void *right) {
    long a = ((const Step *)left)->stride, b = ((const Step *)right)->stride;
    return (a > b) - (a < b);
}

/* Sorts the steps and joins those that leave no gaps. Returns false if the reach is absurd. */
static bool arrange(Box *box) {
    Step sorted[MOST_LOOPS];
    int count = 0;
    box->hull = (Range){box->corner, box->run = box->key.size};
    for (unsigned at = 0; at < box->shape.loops; at++) {
        Step loop = box->loops[at];
        long reach;
        if (loop.count == 1) continue;
        if (__builtin_mul_overflow(loop.stride, loop.count - 1, &reach) || labs(reach) >> ADDRESS_BITS) return false;
        if (!loop.stride) box->overlaps_itself |= box->shape.parallel >> at & 1;
        if (reach < 0) box->hull.start += reach;
        if (loop.stride) sorted[count++] = (Step){labs(loop.stride), loop.count};
    }
    if (count > 1) qsort(sorted, count, sizeof *sorted, by_stride);
    for (const Step *step = sorted; step < sorted + count; step++) {
        box->overlaps_itself |= (size_t)step->stride < box->hull.size;
        box->hull.size += step->stride * (step->count - 1);
        if (!box->step_count && (size_t)step->stride <= box->run)
            box->run = box->hull.size;
        else
            box->steps[box->step_count++] = *step;
    }
    return true;
}

/* Each limit is a subscript's distance from its lower bound, the extent, and its change in each loop. */
static bool keeps_limits(const Box *box, va_list words) {
    bool keeps = true;
    for (unsigned limit = 0; limit < box->shape.limits; limit++) {
        __int128 low = va_arg(words, long), high = low;
        unsigned long extent = va_arg(words, long);
        for (unsigned at = 0; at < box->shape.loops; at++) {
            __int128 reach = (__int128)va_arg(words, long) * (box->loops[at].count - 1);
            *(reach < 0 ? &low : &high) += reach;
        }
        keeps &= low >= 0 && high < extent;
    }
    return keeps;
}

static void find_block(Box *box) {
    Origin origin = origin_of(box->key, box->base, box->hull);
    box->block = origin.block;
    box->is_sound &= origin.is_legal && (origin.block || overlap(origin.unchecked, box->hull).size == box->hull.size);
    if (origin.block) note_use(box->key, origin.block);
}

/* After `corner` come a stride and a trip count for each loop, then the limits. */
ACC_EXPORT void acc_check_sweep(Key key, Shape shape, Address base, Address corner, ...) {
    warm(key);
    acc_check_windows[key.number].is_trusted = false;
    if (box_count == MOST_BOXES) return;
    Box *box = &boxes[box_count++];
    *box = (Box){key, shape, base, corner, .block = NULL};
    va_list words;
    va_start(words, corner);
    for (unsigned at = 0; at < shape.loops; at++) {
        box->loops[at].stride = va_arg(words, long);
        box->loops[at].count = va_arg(words, long);
        box->is_empty |= box->loops[at].count <= 0;
    }
    bool keeps = keeps_limits(box, words);
    va_end(words);
    /* Memory outside the device is each gang's own, or else managed and without known bounds. */
    bool is_reachable = is_meant_for_device(base, corner) || (!shape.for_all_gangs && unchecked_offset);
    if (box->is_empty || !is_reachable || !arrange(box)) return;
    box->is_sound = keeps;
    find_block(box);
}

static bool moves_alike(const Box *one, const Box *other) {
    if (one->corner != other->corner || one->key.size != other->key.size) return false;
    for (unsigned at = 0; at < GREATER(one->shape.loops, other->shape.loops); at++) {
        Step a = one->loops[at], b = other->loops[at];
        bool both_have_it = at < one->shape.loops && at < other->shape.loops;
        if (a.stride != b.stride || (both_have_it && a.count != b.count)) return false;
    }
    return true;
}

/* As with the fields of a record, or `u(1,i)` and `u(2,i)`: together they are one wider element. */
static bool are_parts_of_one(const Box *one, const Box *other) {
    Box whole = *one;
    whole.corner = LESSER(one->corner, other->corner);
    size_t size = GREATER(one->corner + one->key.size, other->corner + other->key.size) - whole.corner;
    whole.key.size = size;
    whole.step_count = 0;
    if (whole.key.size != size || one->shape.loops != other->shape.loops) return false;
    return !memcmp(one->loops, other->loops, sizeof one->loops) && arrange(&whole) && !whole.overlaps_itself;
}

/* Every stored element belongs to one iteration, and no other touches it. */
static bool is_independent(const Block *block) {
    for (const Box *box = boxes; box < boxes + box_count; box++) {
        if (box->block != block) continue;
        if (!box->shape.is_closed || (box->key.writes && box->overlaps_itself)) return false;
        for (const Box *other = boxes; box->key.writes && other < boxes + box_count; other++)
            if (other->block == block && overlap(box->hull, other->hull).size)
                if (!moves_alike(box, other) && !are_parts_of_one(box, other)) return false;
    }
    return true;
}

typedef bool Visit(const Box *box, Range run);

static bool every_run(const Box *box, int steps, Address start, Visit *visit) {
    if (!steps) return visit(box, (Range){start, box->run});
    const Step step = box->steps[steps - 1];
    for (long at = 0; at < step.count; at++, start += step.stride)
        if (!(steps == 1 ? visit(box, (Range){start, box->run}) : every_run(box, steps - 1, start, visit))) return false;
    return true;
}

/* A quick look at the hull often saves visiting the runs. */
static bool holds_throughout(const Box *box, Visit *test) {
    return test(box, box->hull) || (box->step_count && every_run(box, box->step_count, box->hull.start, test));
}

static bool is_already_written(const Box *box, Range run) {
    size_t first = run.start - box->block->range.start, end = first + run.size;
    const Bits *clean = plane_of(box->block, CLEAN);
    if (first % LINE + run.size <= LINE) return !(clean[first / LINE] >> first % LINE & low_bits(run.size));
    return find_set_bit(clean, first, end) == end;
}

static bool is_current(const Box *box, Range run) { return clear_if_current(box->block, run); }
static bool is_unrivalled(const Box *box, Range run) {
    return !meets_rival(box->block->footprints, run, box->key.writes);
}

static bool is_in_footprint(const Box *box, Range run) {
    const Footprint *footprint = block_footprint(box->block, box->key.writes);
    size_t first = run.start - box->block->range.start, end = first + run.size;
    return find_clear_bit(footprint->bitmaps[true], first, end) == end ||
           (!box->key.writes && find_clear_bit(footprint->bitmaps[false], first, end) == end);
}

static bool write_run(const Box *box, Range run) {
    const Actor actor = actor_at(box->key, NULL);
    if (!is_already_written(box, run)) device_writes(&actor, box->block, run, !box->key.is_pointer);
    return true;
}

static bool leave_run(const Box *box, Range run) {
    const Actor actor = actor_at(box->key, NULL);
    work_touches(&actor, box->block, run, box->key.writes);
    return true;
}

static bool passes(const Box *box) {
    if (!box->is_sound || !box->block) return box->is_sound;
    if (!box->is_independent && needs_tracking(box->key, box->block)) return false;
    if (box->key.reads && !holds_throughout(box, is_current)) return false;
    if (has_rivals(box->block) && !holds_throughout(box, is_unrivalled)) return false;
    if (box->shape.is_certain) return true;
    if (work_is_queued() && box->block->kind == DEVICE_BLOCK && !holds_throughout(box, is_in_footprint)) return false;
    return !box->key.writes || holds_throughout(box, is_already_written);
}

/* Marking bytes as written ahead of time would hide their state from loads that are checked one by one. */
static bool hides_marks(const Box *box) {
    for (const Box *other = boxes; other < boxes + box_count; other++)
        if (other->block == box->block && other->key.reads && !other->is_sound)
            return !holds_throughout(box, is_current);
    return false;
}

static void apply(const Box *box) {
    if (box->key.writes && !holds_throughout(box, is_already_written))
        every_run(box, box->step_count, box->hull.start, write_run);
    if (work_is_queued() && box->block->kind == DEVICE_BLOCK)
        every_run(box, box->step_count, box->hull.start, leave_run);
}

ACC_EXPORT void acc_check_end_sweeps(void) {
    lock_shadow();
    for (Box *box = boxes; box < boxes + box_count; box++) {
        if (!box->block || !box->shape.is_closed) continue;
        /* A gang loop's verdict holds for the whole launch, any other only for this once. */
        if (!box->shape.for_all_gangs)
            box->is_independent = is_independent(box->block);
        else if (box->key.writes && is_independent(box->block))
            box->block->independent_in = launch_number;
    }
    for (Box *box = boxes; box < boxes + box_count; box++) box->is_sound = passes(box);
    for (const Box *box = boxes; box < boxes + box_count; box++) {
        if (!box->is_sound || (box->block && box->key.writes && hides_marks(box))) continue;
        if (box->block && box->shape.is_certain) apply(box);
        points[box->key.number].block = box->block;
        points[box->key.number].key = box->key;
        points[box->key.number].span = 0;
        acc_check_windows[box->key.number] = (Window){.is_trusted = true};
    }
    box_count = 0;
    unlock_shadow();
}
