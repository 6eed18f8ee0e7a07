/* Finds reads of one copy of some data after the other has changed, and reads of values whose successors are lost.
 *
 * A read is stale only if the two copies really differ; bytes that agree become current on both sides. Does not see
 * reads by libraries that we did not compile, and sees their stores only by the change in value.
 */
#pragma once
#include "checks/checkers/faults.h"

/* A kernel's load, which starts in the mirror's copy. */
void check_stale_device_load(Checks *checks, const Actor *actor, Mirror *mirror, Range load);

/* A kernel's load that is only copied. Its fault waits until the copy is used. */
typedef struct {
    DeferredFault *fault;
    size_t size;
    VECTOR(Range) offsets; /* of the stale bytes */
} StaleLoad;

/* Returns whether it is stale, and so has become `latest`. */
bool load_stale_copy(Checks *checks, const Actor *actor, Block *block, Range load, StaleLoad *latest);
void store_stale_copy(const StaleLoad *load, Mirror *receiver, Range target);
/* For bytes that go where marks cannot follow. */
void use_stale_copies(Checks *checks, const Block *block, Range range);

/* Reports nothing. Returns whether such a load would be sound. */
bool clear_if_current(Shadow *shadow, Block *block, Range load);
/* Before a kernel that is given the mirror's copy. */
void look_for_unseen_stores(Checks *checks, Mirror *mirror);

/* The part lies in one line of a mirror that has a copy. */
Bits stale_host_bytes(Shadow *shadow, Mirror *mirror, Range part);
void report_stale_host_load(Checks *checks, const Actor *actor, Mirror *mirror, Range load, Address host);
void report_lost_host_load(Checks *checks, const Actor *actor, const Mirror *mirror, Address host);
