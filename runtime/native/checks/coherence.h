/* How host memory and its device copies are tied together, and which work is still queued on them. */
#ifndef ACC_EMULATE_COHERENCE_H
#define ACC_EMULATE_COHERENCE_H

#include "shadow.h"

#pragma GCC visibility push(hidden)

/* mirrors.c */

typedef struct Mirror Mirror;

typedef struct {
    Range range; /* on the device */
    Mirror *mirror;
} MirrorEntry;

/* Stands in for the fingerprint of a line that the host has written a part of. */
typedef struct {
    Address line;
    Bits bytes; /* those that stayed suspect */
    uint64_t hash;
} Remnant;

enum { REMNANTS = 4 };

/* A mapping. Once its device copy is gone, it stays as a ghost if the host was left with bad bytes. */
struct Mirror {
    Range range; /* on the host */
    MirrorEntry copy;
    Block *block; /* null for a ghost */
    int table;
    long label;
    size_t element_size;
    const void *host_writer;
    long launches;
    bool may_differ;      /* the device was given bytes that are not the host's, and no mark says which */
    bool doubts_download; /* one replaced changes of the host's, and the host has not read it yet */
    bool awaits_read;     /* its host bytes are suspect only to learn whether they are read */

    /* What a ghost remembers of its block: the last store, and whether a later kernel read the results. */
    long writer;
    bool results_were_used;

    /* For each line, a hash of the host bytes from when they became suspect, or 0. If it changes, code that
     * we did not compile has written them. */
    uint32_t *fingerprints;
    Remnant remnants[REMNANTS]; /* by line number */
};

typedef struct {
    Range range;
    Address host_target;
} Attachment;

enum { GHOSTS, MOST_TABLES = 65 }; /* each device's table follows the ghosts' */

extern RangeTable mirror_tables[MOST_TABLES];
extern int mirror_table_count;

#define EACH_MIRROR(mirror, wanted)                                                              \
    for (RangeTable *table = mirror_tables; table < mirror_tables + mirror_table_count; table++) \
        for (Mirror *mirror = find_range(table, wanted); mirror; mirror = next_range(table, wanted, mirror->range))

static inline Address to_device(const Mirror *mirror, Address host) {
    return host - mirror->range.start + mirror->copy.range.start;
}

static inline Address to_host(const Mirror *mirror, Address device) {
    return device - mirror->copy.range.start + mirror->range.start;
}

static inline Mirror *mirror_at(Block *block, Address device) {
    MirrorEntry *entry = find_range(&block->mirrors, (Range){device, 1});
    return entry ? entry->mirror : NULL;
}

/* Bytes that share a line on the host and another on the device. */
typedef struct {
    Address host, device;
    size_t size;
    Marks on_host, on_device;
} Piece;

static inline Piece piece_at(const Block *block, Address host, Address device, size_t most) {
    size_t size = within_block_line(block, device, within_line(host, most));
    if (!size) return (Piece){0};
    return (Piece){host, device, size, host_marks(host, size), device_marks(block, device, size)};
}

#define EACH_PIECE(piece, block, range, address)                                          \
    for (Piece piece = piece_at(block, (range).start, address, (range).size); piece.size; \
         piece = piece_at(block, piece.host + piece.size, piece.device + piece.size,      \
                          end_of(range) - piece.host - piece.size))

static inline Bits differing(Piece piece) {
    return differing_bytes((void *)piece.host, storage_of(piece.device), piece.size);
}

void note_host_read(Mirror *mirror);
void drop_mirror(Mirror *mirror);
void take_fingerprints(Mirror *mirror, Range host);
void drop_fingerprints(Mirror *mirror, Range host);
void keep_remnant(Mirror *mirror, Address host);
bool was_written_unseen(const Mirror *mirror, Address host);
Range fingerprinted_line(const Mirror *mirror, Address host);

/* device_side.c. The range lies within the block. */

bool reads_unwritten(Block *block, Range range, Fault *fault);
void device_reads(const Actor *actor, Block *block, Range range);
void look_for_unseen_stores(Block *block, Address device);
bool clear_if_current(Block *block, Range range);
void device_writes(const Actor *actor, Block *block, Range range, bool outdates_host);

/* host_side.c. These take the lock. */

void host_reads(Range range, const void *caller);
void host_writes(Range range, const void *caller);

/* Like a store, but under the lock and with no regard for queues. `source` is the copy that stays current. */
void outdate_copies(Range range, const Mirror *source, const void *caller);

/* lifetimes.c */

extern ACC_THREAD_LOCAL Address lowest_watched_local; /* 0 if nothing on this thread's stack is watched */

void note_if_local(Address host);
void host_frees(Range range, const void *caller);
void frame_ends(Address top, const void *caller);

/* queues.c */

/* The bytes that a stretch of one queue's work has touched, and that nobody has waited for yet. */
typedef struct Footprint {
    struct Footprint *next;
    Range range;
    long queue, epoch;
    Bits *bitmaps[2];  /* read, written */
    long work[2];      /* the last piece of work that did so */
    Address low, high; /* no bit is set outside these */
} Footprint;

extern Footprint *host_footprints;

bool work_is_queued(void);
bool has_rivals(const Block *block);
Footprint *own_footprint(Footprint **list, Range range); /* null for synchronous work */
Footprint *block_footprint(Block *block, bool writes);   /* the same, for bits that the caller will set */
void leave_footprint(Footprint *footprint, Range range, bool writes);
bool meets_rival(const Footprint *list, Range range, bool writes);
bool check_rivals(const Actor *actor, const Footprint *list, Range range, bool writes);
void work_touches(const Actor *actor, Block *block, Range range, bool writes);
void drop_footprints(Block *block);
void drop_host_footprints(Range range);

#pragma GCC visibility pop
#endif
