/* Finds reads of memory that nothing wrote: after `create`, `copyout` or `private`, after a copy home, and after
 * a copy in of fresh memory.
 *
 * What is copied or computed from it counts only once that is used, and spare fields of a record never do. Does not
 * follow a small private variable once its address has been taken.
 */
#pragma once
#include "checks/checkers/faults.h"

/* Loading a record whose padding or spare fields were never written is no fault. */
static inline bool is_unwritten_load(const Block *block, Range load) { return is_all_marked(block, load, UNWRITTEN); }
void report_unwritten_load(Checks *checks, const Actor *actor, const Block *block, Address address);
void report_unset_private(Checks *checks, const Actor *actor, long declaration);
/* Such a load has only been copied to `receiver`, as in an unused halo. */
void note_unwritten_copy(Checks *checks, const Actor *actor, const Block *block, Address address,
                         const Mirror *receiver);
/* The same in two steps, where the load and the store are announced apart. */
UnwrittenLoad *origin_of_load(Checks *checks, const Actor *actor, const Block *block, Address address);
void note_origin(Checks *checks, UnwrittenLoad *origin, const Mirror *receiver);
/* A library's call has read mapped data, and overwritten it with nothing of use. */
void note_spoiling(Checks *checks, const Actor *actor, const Block *block, Address address);

void report_unwritten_host_load(Checks *checks, const Actor *actor, const Mirror *mirror, Address host);
