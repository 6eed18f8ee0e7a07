/* The shadow state: the marks of both sides, and the mirrors that tie host bytes to their device copies. */
#pragma once
#include "checks/shadow/blocks.h"
#include "checks/shadow/copies.h"
#include "checks/shadow/fingerprints.h"
#include "checks/shadow/heap.h"
#include "checks/shadow/history.h"

/* Host code, or else a library call. Neither if nothing has written. */
typedef struct {
    Address caller;
    const Work *work;
} HostWriter;

/* A region has written only its firstprivate copy of a scalar. */
typedef struct {
    const Unit *unit;
    const DirectivePlan *site;
    const LostWritePlan *plan; /* in the site's `lost_writes` */
    Text name;
} LostWrite;

/* A mapping as the marks know it. It outlasts its device copy if the host is left with bad bytes. */
typedef struct {
    RangeNode host, copy;
    Block *block; /* null once the copy is gone */
    long table;
    size_t element_size;
    Fingerprints prints;
    HostWriter host_writer;
    long launches;
    bool may_differ;      /* the device was given bytes that are not the host's, and no mark says which */
    bool doubts_download; /* one replaced changes of the host's, and the host has not read it yet */
    bool is_fresh;        /* nothing had been stored in the host's memory when it was mapped */
    bool was_sent_fresh;  /* and that was copied in */
    bool awaits_read;     /* its host bytes are suspect only to learn whether they are read */

    /* A kernel has only copied stale values here, which are marked as LOST. This is the fault that they stand for. */
    DeferredFault *stale_source;
    bool has_fetched_stale;

    /* What it remembers of a block that is gone: the last store, and whether a later kernel read the results. */
    KernelStore writer;
    bool results_were_used;

    MappingHistory *history; /* null if it stands for a `lost_write` */
    LostWrite lost_write;
} Mirror;

enum { REMOVED_TABLE }; /* of the mirrors whose copies are gone; each device's table follows */

typedef struct {
    HostMarks host;
    Copies copies;
    Heap heap;
    RangeTree fresh_blocks;
    Footprints host_footprints; /* of queued transfers */
    RangeTree blocks;           /* all but the private ones */
    VECTOR(RangeTree) tables;   /* of Mirror, by `host` */
} Shadow;

void open_shadow(Shadow *shadow);

/* This takes the place of any blocks that it overlaps. */
Block *add_block(Shadow *shadow, Range range, BlockKind kind, unsigned first_marks);
void remove_block(Shadow *shadow, Block *block);

/* A mirror is in no table until it gets a copy or is filed as removed. `history` may be null. */
Mirror *new_mirror(Range host, size_t element_size, MappingHistory *history);
void give_copy(Shadow *shadow, Mirror *mirror, Block *block, Address address, long device);
void file_as_removed(Shadow *shadow, Mirror *mirror);
void drop_mirror(Shadow *shadow, Mirror *mirror);
void stop_watching_stores(Shadow *shadow, Range range);

static inline Block *block_at(const Shadow *shadow, Address address) {
    return FIND(Block, node, &shadow->blocks, ((Range){address, 1}));
}
static inline Mirror *mirror_at(const Block *block, Address device) {
    return FIND(Mirror, copy, &block->mirrors, ((Range){device, 1}));
}
static inline Mirror *removed_mirror_at(const Shadow *shadow, Address host) {
    return FIND(Mirror, host, &shadow->tables.items[REMOVED_TABLE], ((Range){host, 1}));
}
/* Of several devices' copies, prefers one that a kernel has written. */
Mirror *present_mirror_at(const Shadow *shadow, Address host);

#define EACH_MIRROR(each, shadow, wanted) \
    EACH (each##_table, (shadow)->tables) \
        EACH_NODE (Mirror, each, host, each##_table, wanted)

static inline bool has_one_device(const Shadow *shadow) { return shadow->tables.count == REMOVED_TABLE + 2; }
static inline bool has_queued_transfers(const Shadow *shadow) { return shadow->host_footprints.pages.count; }

/* Null for a null, and for a mirror with no history. */
static inline Mapping *mapping_of(const Mirror *mirror) {
    return mirror && mirror->history ? mirror->history->mapping : NULL;
}
static inline Address copy_address(const Mirror *mirror, Address host) {
    return host - mirror->host.range.start + mirror->copy.range.start;
}
static inline Address host_address(const Mirror *mirror, Address device) {
    return device - mirror->copy.range.start + mirror->host.range.start;
}

/* Bytes that share a line on the host and another on the device. */
typedef struct {
    Address host, device;
    size_t size;
    Marks on_host, on_device;
} Piece;

/* The first piece of the host range, which starts at `device` in the block. */
ALWAYS_INLINE Piece piece_at(Shadow *shadow, const Block *block, Range host, Address device) {
    size_t size = within_block_line(block, device, within_line(host.start, host.size));
    if (!size) return (Piece){0};
    Marks on_host = host_marks(&shadow->host, host.start, size);
    return (Piece){host.start, device, size, on_host, device_marks(block, device, size)};
}

static inline Range rest_of(Range range, Address from) { return (Range){from, end_of(range) - from}; }

#define EACH_PIECE(piece, shadow, block, range, address)                    \
    for (Piece piece = piece_at(shadow, block, range, address); piece.size; \
         piece = piece_at(shadow, block, rest_of(range, piece.host + piece.size), piece.device + piece.size))
#define EACH_MIRRORED_PIECE(piece, shadow, mirror, range) \
    EACH_PIECE (piece, shadow, (mirror)->block, range, copy_address(mirror, (range).start))

/* The piece that starts at the mirror's first suspect host byte from `from` on. */
ALWAYS_INLINE Piece next_suspect_piece(Shadow *shadow, const Mirror *mirror, Address from) {
    Address first = find_host_mark(&shadow->host, rest_of(mirror->host.range, from), SUSPECT);
    return piece_at(shadow, mirror->block, rest_of(mirror->host.range, first), copy_address(mirror, first));
}
#define EACH_SUSPECT_PIECE(piece, shadow, mirror)                                                  \
    for (Piece piece = next_suspect_piece(shadow, mirror, (mirror)->host.range.start); piece.size; \
         piece = next_suspect_piece(shadow, mirror, piece.host + piece.size))

ALWAYS_INLINE Bits differing(Piece piece) {
    return differing_bytes((void *)piece.host, storage_of(piece.device), piece.size);
}
