enum { UNWRITTEN_VALUE = 1, STALE_VALUE = 2 };

/* Time advances with every gang and every iteration of a parallel loop. */
typedef struct {
    unsigned now, step, launch;
    /* When the innermost loop's present one began. Beside `now`, it would invite a slow vector store. */
    unsigned iteration;
    bool store_is_in_doubt;
    unsigned char bad_values; /* that the present statement has loaded only to pass them on */
    unsigned long lost_writes;      /* a bit for each of the site's that has been made */
    unsigned long carried, just_set; /* for each of its carries: an earlier iteration has set it, or this one has */
    unsigned long bit_field, bits; /* the key of the latest load of one, and its bits */
} RaceClock;

/* The last accesses to an element: twice the time, plus one for an atomic access. */
typedef struct {
    unsigned written, read;
} RaceCell;

enum { FOOTPRINT_PAGE = 4096 };

/* An access within `span` bytes of `first` that meets no alert needs nothing more. Within `recorded_span` it needs
 * only to be recorded, in `cells` and in `footprint` where there are any. Bitmaps have a bit for each byte. */
typedef struct {
    unsigned long first, span, recorded_span;
    const unsigned long *alerts;
    unsigned long no_alerts; /* a word of `alerts` that has none */
    RaceCell *cells;
    unsigned long *footprint;
    char *footprint_pages; /* nonzero for each FOOTPRINT_PAGE of the block that has bits in `footprint` */
    long is_trusted;       /* a sweep has vouched for the point throughout a loop */
} Window;

#pragma GCC visibility push(default)

extern RaceClock check_clock __asm__("acc_check_clock");
extern Window check_windows[KEY_NUMBER_MASK + 1] __asm__("acc_check_windows");

/* These return where the access may go ahead. Subscripts follow `address`. */
long check_in_full(long key, long base, long address, ...) __asm__("acc_check_in_full");
/* For `memcpy`, `memset` and the results of reductions. `base` may be 0. */
long check_bytes(long key, long base, long address, long size) __asm__("acc_check_bytes");
/* For a load that is made ahead of its loop. */
__attribute__((pure)) long check_peek(long address, long size) __asm__("acc_check_peek");
/* For a pointer that an intrinsic is given. */
long check_excuse(long address) __asm__("acc_check_excuse");

/* What was computed from a load that has set `bad_values` is stored, or else decides something. */
__attribute__((cold)) void check_bad_copy(long address, long size) __asm__("acc_check_bad_copy");
__attribute__((cold)) void check_bad_use(long values) __asm__("acc_check_bad_use");
/* `count` words follow: the subscripts, then a subscript, a lower bound and an extent for each limit. */
__attribute__((cold)) void check_outside(long key, long count, ...) __asm__("acc_check_outside");
/* An iteration reads the scalar of one of the site's carries as an earlier one left it. */
__attribute__((cold)) void check_carried(long position, long kind) __asm__("acc_check_carried");
/* A small private variable is read before it is set. Subscripts follow. */
__attribute__((cold)) void check_unset(long key, long declaration, ...) __asm__("acc_check_unset");

/* After `corner` come a stride and a trip count for each loop. Then each limit is a subscript's distance from its
 * lower bound, the extent, and its change in each loop. */
void check_sweep(long key, long shape, long base, long corner, ...) __asm__("acc_check_sweep");
/* The same for the elements of a Fortran array, in far less code. After its descriptor come whether it is packed and
 * the trip counts. Then each dimension has its first subscript, and that one's change in each loop. */
void check_array_sweep(long key, long shape, const void *array, ...) __asm__("acc_check_array_sweep");
void check_end_sweeps(void) __asm__("acc_check_end_sweeps");

/* Whether every access of the launch so far has gone ahead where it was meant to. */
long check_is_undiverted(void) __asm__("acc_check_is_undiverted");
/* Sweeps have vouched for all but the atomics, which then cannot race in memory that only they touch. */
void check_only_atomics_remain(void) __asm__("acc_check_only_atomics_remain");

/* A private variable comes into scope, and leaves it. */
void check_enter(long key, long address, long size) __asm__("acc_check_enter");
void check_leave(long point) __asm__("acc_check_leave");

/* `frame` is that of the kernel's own function. */
void check_start_gang(void *frame, long has_parallel_loops, long gangs) __asm__("acc_check_start_gang");
void check_open_loop(long point, long kind) __asm__("acc_check_open_loop");
void check_close_loop(void) __asm__("acc_check_close_loop");
/* For a kernel that has more than a single gang loop. */
void check_next_gang_iteration(void) __asm__("acc_check_next_gang_iteration");
/* Returns the time of a new lane, to which the clock is set back before each of its statements. */
long check_next_lane(void) __asm__("acc_check_next_lane");

#pragma GCC visibility pop
