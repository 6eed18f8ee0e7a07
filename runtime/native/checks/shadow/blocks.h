/* Memory that kernels may touch, with its marks. */
#pragma once
#include "base/sections.h"
#include "checks/queues/block_uses.h"
#include "checks/shadow/marks.h"

typedef enum {
    DEVICE_BLOCK,
    PRIVATE_BLOCK, /* a private variable that is large, or that lanes share */
    SCRATCH_BLOCK, /* the runtime's own, for one launch: only its bounds are checked */
    MANAGED_BLOCK, /* one that the program took from the heap */
    SHARED_BLOCK,  /* any other stretch of managed memory, whose bounds mean nothing */
} BlockKind;

/* Sets of planes, a bit for each. */
enum { NO_MARKS = 0, UNWRITTEN_MARKS = 1 << SUSPECT | 1 << UNWRITTEN | 1 << CLEAN };

enum { ACCESS_SIZES = 4 }; /* 1, 2, 4, and 8 bytes or more */

/* Runs of bytes at even steps, none of which has a certain mark. Steps that it does not need are zero. */
typedef struct {
    long plane;
    Range first_run;
    Step steps[3];
} UnmarkedBox;

typedef struct {
    RangeNode node; /* as kernels address it */
    BlockKind kind;
    Bits *planes;
    size_t plane_words;
    Bits blanks[PLANES];
    VECTOR(UnmarkedBox) unmarked; /* as sweeps have found since it last got a mark */
    RangeTree mirrors;            /* of Mirror, by `copy` */
    BlockUses *uses;              /* null until queued work touches it */
    Address biased_base;          /* a pointer to it that lies outside it, as a section's may */
    KernelStore writer;           /* that last made it differ; its point is NO_INDEX if none has */
    bool is_used;                 /* something on the device has read it */

    /* The last launch in which each was so, and what `named_in` calls the block. */
    long written_in, read_in, plainly_used_in, independent_in, excused_in, spoilt_in, named_in, name;
    long passed_in, passed_twice_in;
    Address passed_as;

    RaceCell *cells[ACCESS_SIZES];
    long sized_in, mixed_in; /* the last launch that tracked an access of `access_size`, and overlapping sizes */
    size_t access_size;
    Address allocated_at; /* of a managed one: the call's return address */

    /* For a private variable. Stamps from before `born` are of an earlier copy. */
    long declaration;
    unsigned born;
    bool is_out_of_scope;
} Block;

/* All its bytes start with the `first_marks`. It must have no mirrors left when it is released. */
Block *new_block(Range range, BlockKind kind, unsigned first_marks);
void release_block(Block *block);
/* Moves a private variable's block. Its marks then mean nothing. */
void reshape_block(Block *block, Range range);
void drop_cells(Block *block);

static inline void *storage_of(Address device) { return (void *)(device + STORAGE_OFFSET); }
static inline size_t offset_in(const Block *block, Address address) { return address - block->node.range.start; }
static inline Range offsets_in(const Block *block, Range range) {
    return (Range){offset_in(block, range.start), range.size};
}
static inline Bitmap plane_of(const Block *block, Plane plane) {
    return (Bitmap){block->planes + plane * block->plane_words, block->blanks[plane]};
}

/* The bytes must share a line of the block. */
ALWAYS_INLINE Marks device_marks(const Block *block, Address address, size_t size) {
    size_t offset = offset_in(block, address);
    Bits *word = block->planes + offset / LINE;
    long *known_unmarked = (long *)&block->unmarked.count;
    return (Marks){word, block->plane_words, block->blanks, offset % LINE, low_bits(size), known_unmarked};
}
static inline size_t within_block_line(const Block *block, Address address, size_t size) {
    return within_line(offset_in(block, address), size);
}

/* The ranges lie within the block. */

/* Returns the range's end if there is none. */
static inline Address find_device_mark(const Block *block, Range range, Plane plane) {
    size_t first = offset_in(block, range.start);
    return block->node.range.start + find_set_bit(plane_of(block, plane), first, first + range.size);
}
static inline bool has_mark(const Block *block, Range range, Plane plane) {
    return find_device_mark(block, range, plane) < end_of(range);
}
static inline bool is_all_marked(const Block *block, Range range, Plane plane) {
    return is_all_set(plane_of(block, plane), offset_in(block, range.start), offset_in(block, end_of(range)));
}
void mark_block(Block *block, Range range, Plane plane);
void mark_bad(Block *block, Range range, Plane how);

/* What queued work has touched of it, ready for the present work. Null if that work has nothing to heed or leave. */
static inline BlockUses *uses_of(Block *block, const Queues *queues) {
    if (!block->uses && work_is_queued(queues) && block->kind != PRIVATE_BLOCK && block->kind != SCRATCH_BLOCK)
        block->uses = new_block_uses(block->node.range.size);
    if (block->uses) update_block_uses(block->uses, queues);
    return work_is_queued(queues) || has_rivals(block->uses) ? block->uses : NULL;
}
