/* What each load or store in a kernel's source has learned in this launch, and its window, which lets most of its
 * accesses pass without a call. */
#pragma once
#include "checks/checkers/faults.h"

typedef struct {
    Block *block; /* that it last reached */
    size_t span;
    Address base;
    Key key;
    bool is_warm;
    Range trusted_loads; /* that its latest sweep vouched for */
    Block *own;          /* for a point that declares a private variable */
} Point;

typedef struct {
    Checks *checks;
    Point *table;      /* by number */
    VECTOR(long) warm; /* the numbers of those that this launch has used */
    long launch;       /* from 1 */
    bool races_are_possible;
    bool only_atomics_remain; /* every other access of the launch has been made, or swept */
} Points;

void open_points(Points *points, Checks *checks);
void forget_points(Points *points); /* at the end of a launch */

Point *warm_point(Points *points, Key key);
/* Their next accesses are checked in full. */
void cool_points_on(Points *points, const Block *block);

void note_use(Points *points, Key key, Block *block);
bool needs_tracking(const Points *points, Key key, const Block *block); /* for races */
/* For the rest of the launch, each access to the block is compared with those of every size. */
void mix_sizes(Points *points, Block *block);
RaceCell *cells_for(Key key, Block *block);
void aim(Points *points, Key key, Block *block, Address base);
/* For memory that needs no checks. */
void let_pass(Points *points, Key key, Address address, Range unchecked);

/* Accesses of different sizes get different cells, so that neighbouring fields are never confused. */
static inline int cell_shift(Key key) { return LESSER(63 - __builtin_clzl(key.size | 1UL), ACCESS_SIZES - 1); }

/* `subscripts` may be null. */
static inline Actor actor_at(Key key, const long *subscripts) {
    return (Actor){KERNEL_CODE, 0, key.number, {subscripts, subscripts ? key.subscripts : 0}, .is_atomic = key.atomic};
}

/* An access that is judged later. */
typedef struct {
    Key key;
    Block *block;
    Address address;
    long subscripts[MOST_SUBSCRIPTS];
} SavedAccess;

static inline void save_access(SavedAccess *saved, Key key, Block *block, Address address, const long *subscripts) {
    saved->key = key;
    saved->block = block;
    saved->address = address;
    for (unsigned at = 0; at < key.subscripts; at++) saved->subscripts[at] = subscripts[at];
}
