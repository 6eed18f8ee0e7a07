/* The marks of host memory. Its planes come in leaves, which exist only around bytes that were ever marked. */
#pragma once
#include "checks/shadow/alerts.h"
#include "checks/shadow/marks.h"

enum { LEAF_BITS = 22, ADDRESS_BITS = 47, HOST_PLANES = COMPUTED };
#define LEAF_SIZE (1UL << LEAF_BITS)
#define LEAF_WORDS (LEAF_SIZE / LINE)

typedef struct {
    Bits **leaves;
    Bits *clean_leaf; /* stands in for those that are all CLEAN and nothing else, and never changes */
    int leaves_sharing_alerts[1 << (32 - LEAF_BITS)];
} HostMarks;

void open_host_marks(HostMarks *host);

static inline Bits *leaf_in(Bits *const *leaves, Address address) {
    return address >> ADDRESS_BITS ? NULL : leaves[address >> LEAF_BITS];
}
/* Whether the leaf may hold anything but CLEAN throughout, or nothing. */
static inline bool has_own_leaf(const HostMarks *host, Address address) {
    const Bits *leaf = leaf_in(host->leaves, address);
    return leaf && leaf != host->clean_leaf;
}
COLD void add_leaf(HostMarks *host, Address address);

/* The bytes must share a line. */
ALWAYS_INLINE Marks host_marks(HostMarks *host, Address address, size_t size) {
    Bits **leaf = &host->leaves[address >> LEAF_BITS];
    if (UNLIKELY(!*leaf || *leaf == host->clean_leaf)) add_leaf(host, address);
    raise_alert(address, LOAD_ALERTS);
    raise_alert(address, STORE_ALERTS);
    return (Marks){*leaf + address % LEAF_SIZE / LINE, LEAF_WORDS, NULL, address % LINE, low_bits(size), NULL};
}

/* Splits a range where leaves meet. */
#define EACH_LEAF_PART(part, range)                                                              \
    for (Range part = overlap(range, (Range){(range).start & -LEAF_SIZE, LEAF_SIZE}); part.size; \
         part = overlap(range, (Range){end_of(part), LEAF_SIZE}))

void mark_host(HostMarks *host, Range range, Plane plane);
void unmark_host(HostMarks *host, Range range, Plane plane);
void clear_host(HostMarks *host, Range range);
/* Whether the alerts around an address are for no memory but that. */
static inline bool has_own_alerts(const HostMarks *host, Address address) {
    return host->leaves_sharing_alerts[(uint32_t)address >> LEAF_BITS] == !!leaf_in(host->leaves, address);
}
/* The marks that concern a table of alerts, for the line that holds an address. It needs no lock. */
static inline Bits alerting_marks(const HostMarks *host, Address address, long table) {
    const Bits *leaf = leaf_in(host->leaves, address);
    const Bits *word = leaf ? leaf + address % LEAF_SIZE / LINE : NULL;
    return !word ? 0 : word[SUSPECT * LEAF_WORDS] | (table == STORE_ALERTS ? word[CLEAN * LEAF_WORDS] : 0);
}
/* Those that nothing calls for, from the line at `from` to some way ahead. */
void lower_alerts(const HostMarks *host, Address from, long table);
/* Returns the range's end if there is none. It needs no lock. */
Address find_host_mark(const HostMarks *host, Range range, Plane plane);
