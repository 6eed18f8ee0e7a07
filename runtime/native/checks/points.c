/* Checks one load or store of a kernel, when its window did not let it pass. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "points.h"

enum { MANY_NAMES = -1, FAR_OUTSIDE = 64 << 20, UNCHECKED_SPAN = 1 << 16 };

Window acc_check_windows[MOST_POINTS];
Point points[MOST_POINTS];
long *warm_points;
size_t warm_count;

static const Bits no_alerts[UNCHECKED_SPAN / LINE + 1];

void warm(Key key) {
    if (points[key.number].is_warm) return;
    if (!warm_points) warm_points = allocate_zeroed(MOST_POINTS * sizeof *warm_points);
    points[key.number].is_warm = true;
    warm_points[warm_count++] = key.number;
}

void cool_points_on(const Block *block) {
    for (const long *number = warm_points; number < warm_points + warm_count; number++) {
        if (points[*number].block != block) continue;
        points[*number].span = 0;
        acc_check_windows[*number] = (Window){0};
    }
}

static bool is_aliased(const Block *block) { return block->name == MANY_NAMES && block->written_in == launch_number; }

/* A first store to the block, or a second name for it, overturns what other points concluded. */
void note_use(Key key, Block *block) {
    bool was_written = block->written_in == launch_number;
    bool was_aliased = block->named_in == launch_number && is_aliased(block);
    block->name = block->named_in != launch_number || block->name == key.name ? (long)key.name : MANY_NAMES;
    block->named_in = launch_number;
    if (key.writes) block->written_in = launch_number;
    if (key.reads) block->read_in = launch_number;
    block->is_used |= key.reads;
    if ((key.writes && !was_written) || is_aliased(block) != was_aliased) cool_points_on(block);
}

bool needs_tracking(Key key, const Block *block) {
    if (!races_are_possible || block->kind == SCRATCH_BLOCK || block->independent_in == launch_number) return false;
    if (key.is_proved && block->kind != PRIVATE_BLOCK && !is_aliased(block)) return false;
    return key.writes || key.is_contested || block->written_in == launch_number;
}

static int cell_shift(Key key) { return LESSER(63 - __builtin_clzl(GREATER(key.size, 1UL)), ACCESS_SIZES - 1); }

/* Accesses of different sizes get different cells, so that neighbouring fields are never confused. */
static Cell *cells_for(Key key, Block *block) {
    int shift = cell_shift(key);
    if (!block->cells[shift]) block->cells[shift] = allocate_zeroed(((block->range.size >> shift) + 1) * sizeof(Cell));
    return block->cells[shift];
}

void aim(Key key, Block *block, Address base) {
    warm(key);
    note_use(key, block);
    size_t span = block->range.size;
    if (block->kind != SHARED_BLOCK) span = key.size > span ? 0 : span - key.size + 1;
    points[key.number] = (Point){block, span, base, key, .is_warm = true};
    Window *window = &acc_check_windows[key.number];
    *window = (Window){block->range.start, span, span, plane_of(block, key.writes ? CLEAN : SUSPECT),
                       .is_trusted = window->is_trusted};
    if (needs_tracking(key, block)) window->cells = cells_for(key, block);
    if (block->footprints || (work_is_queued() && block->kind != PRIVATE_BLOCK && block->kind != SCRATCH_BLOCK)) {
        lock_shadow();
        Footprint *footprint = block_footprint(block, key.writes);
        window->footprint = footprint ? footprint->bitmaps[key.writes] : NULL;
        if (has_rivals(block)) window->span = window->recorded_span = 0;
        unlock_shadow();
    }
    if (window->cells || window->footprint) window->span = 0;
}

static void let_pass(Key key, Address address, Range unchecked) {
    warm(key);
    points[key.number] = (Point){.key = key, .is_warm = true};
    Range near = overlap(unchecked, (Range){address - UNCHECKED_SPAN / 2, UNCHECKED_SPAN});
    acc_check_windows[key.number] = (Window){near.start, near.size, .alerts = no_alerts};
}

static void report_now(Key key, const long *subscripts, Fault fault) {
    const Actor actor = actor_at(key, subscripts);
    lock_shadow();
    report(&actor, fault);
    unlock_shadow();
}

/* One access that leaves both its array and its block counts once. */
static long point_outside_array = NO_POINT;

/* Returns whether the access lies in a block, at which the point is then aimed. Otherwise `*address` is
 * where it may go ahead: one that is out of bounds gets scratch memory, so that it damages nothing. */
static bool resolve(Key key, Address base, Address *address, size_t size, const long *subscripts) {
    Range range = {*address, size};
    Origin origin = origin_of(key, base, range);
    if (origin.is_legal) {
        if (origin.block)
            aim(key, origin.block, base);
        else
            let_pass(key, range.start, origin.unchecked);
        return origin.block;
    }
    Range bounds = origin.block ? origin.block->range : (Range){base, 0};
    if (origin.block && key.number != point_outside_array)
        report_now(key, subscripts, (Fault){LEAVES_BLOCK, range.start, bounds.start, 0, 0, bounds.size});
    point_outside_array = NO_POINT;
    if (!origin.block || labs((long)(range.start - bounds.start)) > (long)bounds.size + FAR_OUTSIDE)
        report_now(key, subscripts, (Fault){WILD_ADDRESS, range.start, bounds.start, 0, 0, bounds.size});
    *address = scratch_address(size);
    return false;
}

/* Copying an element that was never written, as in an unused halo, is no fault until the copy is used. */
static struct {
    Key key;
    Fault fault;
    long subscripts[MOST_WORDS];
} copy;

static void begin_copy(Key key, const long *subscripts) {
    copy.key = key;
    memcpy(copy.subscripts, subscripts, key.subscripts * sizeof *subscripts);
    acc_check_clock.copies_unwritten = true;
}

ACC_EXPORT void acc_check_copy(Address target) {
    acc_check_clock.copies_unwritten = false;
    lock_shadow();
    Block *block = block_at(target);
    const Mirror *mirror = block ? mirror_at(block, target) : NULL;
    if (mirror) {
        mark_bad(block, overlap((Range){target, copy.key.size}, block->range), UNWRITTEN);
        cool_points_on(block);
        copy.fault.kind = COPIES_UNWRITTEN;
        copy.fault.label += mirror->label << 32;
    }
    const Actor actor = actor_at(copy.key, copy.subscripts);
    report(&actor, copy.fault);
    unlock_shadow();
}

static void follow_marks(Key key, Block *block, Range range, const long *subscripts) {
    const Actor actor = actor_at(key, subscripts);
    range = overlap(range, block->range);
    if (block->kind == PRIVATE_BLOCK && !key.reads) return device_writes(&actor, block, range, false);
    lock_shadow();
    if (key.is_copied && block->kind == DEVICE_BLOCK && reads_unwritten(block, range, &copy.fault))
        begin_copy(key, subscripts);
    else if (key.reads)
        device_reads(&actor, block, range);
    /* The two copies of a pointer are meant to differ. */
    if (key.writes) device_writes(&actor, block, range, !key.is_pointer);
    unlock_shadow();
}

static void meet_queues(Key key, Block *block, Range range, const long *subscripts) {
    const Actor actor = actor_at(key, subscripts);
    lock_shadow();
    work_touches(&actor, block, overlap(range, block->range), key.writes);
    unlock_shadow();
}

static Address check_fully(Key key, Address base, Address address, const long *subscripts) {
    settle_doubtful_store();
    Point *point = &points[key.number];
    bool is_aimed = point->span && address - point->block->range.start < point->span && !point->block->is_out_of_scope;
    if (!is_aimed && !resolve(key, base, &address, key.size, subscripts)) return address;
    Block *block = point->block;
    Range range = {address, key.size};
    size_t offset = address - block->range.start;
    if (block->footprints) meet_queues(key, block, range, subscripts);
    size_t end = LESSER(offset + key.size, block->range.size);
    if (find_set_bit(plane_of(block, key.writes ? CLEAN : SUSPECT), offset, end) < end)
        follow_marks(key, block, range, subscripts);
    Cell *cells = acc_check_windows[key.number].cells;
    if (cells) check_race(key, block, &cells[offset >> cell_shift(key)], address, subscripts);
    return address;
}

ACC_EXPORT Address acc_check_access(Key key, Address base, Address address, ...) {
    long subscripts[MOST_WORDS];
    va_list words;
    va_start(words, address);
    for (unsigned at = 0; at < key.subscripts; at++) subscripts[at] = va_arg(words, long);
    va_end(words);
    return check_fully(key, base, address, subscripts);
}

/* For `memcpy`, `memset` and the results of reductions, which are not tracked for races. `base` may be 0. */
ACC_EXPORT Address acc_check_bytes(Key key, Address base, Address address, size_t size) {
    if (!size || !resolve(key, base ? base : address, &address, size, NULL)) return address;
    Block *block = points[key.number].block;
    if (block->kind == DEVICE_BLOCK) meet_queues(key, block, (Range){address, size}, NULL);
    follow_marks(key, block, (Range){address, size}, NULL);
    return address;
}

/* The words are the point's subscripts, then a subscript, a lower bound and an extent for each limit. */
ACC_EXPORT void acc_check_outside(Key key, long count, ...) {
    long values[MOST_WORDS];
    Actor actor = {NULL, key.number, LESSER(count, MOST_WORDS), values};
    va_list words;
    va_start(words, count);
    for (int at = 0; at < actor.word_count; at++) values[at] = va_arg(words, long);
    va_end(words);
    point_outside_array = key.number;
    lock_shadow();
    report(&actor, (Fault){.kind = LEAVES_ARRAY, .detail = key.subscripts});
    unlock_shadow();
}

ACC_EXPORT void acc_check_unset(Key key, long declaration, ...) {
    long subscripts[MOST_WORDS];
    va_list words;
    va_start(words, declaration);
    for (unsigned at = 0; at < key.subscripts; at++) subscripts[at] = va_arg(words, long);
    va_end(words);
    report_now(key, subscripts, (Fault){.kind = READS_UNWRITTEN_LOCAL, .earlier = declaration});
}

ACC_EXPORT void acc_check_begin_launch(long unit, long levels, long gangs, long gangs_are_fixed) {
    running_unit = unit;
    point_outside_array = NO_POINT;
    launch_number++;
    start_clock(levels, gangs, gangs_are_fixed);
}

ACC_EXPORT void acc_check_end_launch(void) {
    settle_doubtful_store();
    forget_origins();
    for (const long *number = warm_points; number < warm_points + warm_count; number++) {
        points[*number] = (Point){0};
        acc_check_windows[*number] = (Window){0};
    }
    warm_count = 0;
}

/* Lists the points of this launch that last read, or wrote, the block at `start`. Returns how many. */
ACC_EXPORT long acc_check_points_on(Address start, long writes, long *numbers, long most) {
    long count = 0;
    for (const long *number = warm_points; number < warm_points + warm_count && count < most; number++) {
        const Point *point = &points[*number];
        if (point->block && holds(point->block->range, start) && (writes ? point->key.writes : point->key.reads))
            numbers[count++] = *number;
    }
    return count;
}
