#include "checks/kernels/points.h"

#include "checks/checkers/hazards.h"

enum { MANY_NAMES = -1, UNCHECKED_SPAN = 1 << 16 };

Window check_windows[KEY_NUMBER_MASK + 1];

void open_points(Points *points, Checks *checks) {
    points->checks = checks;
    points->table = allocate(COUNT_OF(check_windows) * sizeof(Point));
}

void forget_points(Points *points) {
    EACH (number, points->warm) {
        points->table[*number] = (Point){0};
        check_windows[*number] = (Window){0};
    }
    points->warm.count = 0;
    points->only_atomics_remain = false;
}

Point *warm_point(Points *points, Key key) {
    Point *point = &points->table[key.number];
    if (!point->is_warm) APPEND(points->warm, key.number);
    point->is_warm = true;
    return point;
}

void cool_points_on(Points *points, const Block *block) {
    EACH (number, points->warm) {
        if (points->table[*number].block != block) continue;
        points->table[*number].span = 0;
        check_windows[*number] = (Window){0};
    }
}

static bool is_aliased(const Points *points, const Block *block) {
    return block->name == MANY_NAMES && block->written_in == points->launch;
}

/* A first store to the block, or a second name for it, overturns what other points concluded. */
void note_use(Points *points, Key key, Block *block) {
    bool was_used = block->named_in == points->launch, was_written = block->written_in == points->launch;
    bool was_aliased = was_used && is_aliased(points, block);
    block->name = !was_used || block->name == key.name ? (long)key.name : MANY_NAMES;
    block->named_in = points->launch;
    if (key.writes) block->written_in = points->launch;
    if (key.reads) block->read_in = points->launch;
    if (!key.atomic) block->plainly_used_in = points->launch;
    block->is_used |= key.reads;
    note_manner(points->checks, block, key.name, key.atomic, key.writes);
    if (was_used && ((key.writes && !was_written) || is_aliased(points, block) != was_aliased))
        cool_points_on(points, block);
}

bool needs_tracking(const Points *points, Key key, const Block *block) {
    if (!points->races_are_possible || block->kind == SCRATCH_BLOCK || block->independent_in == points->launch)
        return false;
    if (points->only_atomics_remain && block->kind == DEVICE_BLOCK && block->plainly_used_in != points->launch)
        return false;
    if (key.proved && block->kind != PRIVATE_BLOCK && !is_aliased(points, block)) return false;
    return key.writes || key.contested || block->written_in == points->launch;
}

void mix_sizes(Points *points, Block *block) {
    if (block->mixed_in != points->launch) cool_points_on(points, block);
    block->mixed_in = points->launch;
}

/* The fields of a record differ in size without overlapping. A whole record, or an element's bytes, do overlap. */
static void note_size(Points *points, Key key, Block *block) {
    const Mirror *mirror = block->mirrors.root ? CONTAINER_OF(block->mirrors.root, Mirror, copy) : NULL;
    bool are_fields =
        mirror && mirror->element_size > sizeof(long) && key.size <= sizeof(long) && block->access_size <= sizeof(long);
    if (block->sized_in == points->launch && block->access_size != key.size && !are_fields) mix_sizes(points, block);
    block->sized_in = points->launch;
    block->access_size = key.size;
}

RaceCell *cells_for(Key key, Block *block) {
    RaceCell **cells = &block->cells[cell_shift(key)];
    if (!*cells) *cells = allocate(((block->node.range.size >> cell_shift(key)) + 1) * sizeof(RaceCell));
    return *cells;
}

void aim(Points *points, Key key, Block *block, Address base) {
    const Queues *queues = &points->checks->queues;
    Point *point = warm_point(points, key);
    note_use(points, key, block);
    bool is_tracked = key.size && needs_tracking(points, key, block);
    if (is_tracked) note_size(points, key, block);
    size_t span = block->node.range.size;
    if (block->kind != SHARED_BLOCK) span = key.size > span ? 0 : span - key.size + 1;
    *point = (Point){block, span, base, key, .is_warm = true};
    Window *window = &check_windows[key.number];
    Bitmap alerts = plane_of(block, key.writes ? CLEAN : SUSPECT);
    *window =
        (Window){block->node.range.start, span, span, alerts.words, alerts.blank, .is_trusted = window->is_trusted};
    if (is_tracked) window->cells = cells_for(key, block);
    BlockUses *uses = uses_of(block, queues);
    if (uses && work_is_queued(queues)) {
        const LatestFootprint *footprint = latest_footprint(uses, queues, key.writes);
        window->footprint = footprint->bits;
        window->footprint_pages = footprint->pages;
    }
    if (has_rivals(uses) || (is_tracked && block->mixed_in == points->launch)) window->recorded_span = 0;
    if (window->cells || uses) window->span = 0;
}

void let_pass(Points *points, Key key, Address address, Range unchecked) {
    static Bits no_alerts[UNCHECKED_SPAN / LINE + 1];
    *warm_point(points, key) = (Point){.key = key, .is_warm = true};
    Range near = overlap(unchecked, (Range){address - UNCHECKED_SPAN / 2, UNCHECKED_SPAN});
    check_windows[key.number] = (Window){near.start, near.size, .alerts = no_alerts};
}
