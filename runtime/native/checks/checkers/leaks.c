#include "checks/checkers/leaks.h"

#include <stdlib.h>

static bool is_leaked(const Mapping *mapping) {
    return mapping->dynamic && mapping->ownership != OWNERSHIP_DECLARED && mapping->history &&
           !mapping->history->host_is_gone;
}

/* In the order of their making, since addresses differ from run to run. */
static int by_number(const void *left, const void *right) {
    long a = (*(Mapping *const *)left)->number, b = (*(Mapping *const *)right)->number;
    return (a > b) - (a < b);
}

/* The mappings that one clause or call has left. */
typedef struct {
    const Mapping *oldest, *newest;
    long count, abandoned, unused;
    bool was_missed;
} Pile;

/* Arrays that one line sets up are still in use after the last has come. Those that it leaks are not. */
static void add_to_pile(const Checks *checks, Pile *pile, const Mapping *mapping) {
    const Block *block = block_at(&checks->shadow, mapping->copy.range.start);
    if (!pile->newest) pile->newest = mapping;
    pile->oldest = mapping;
    pile->count++;
    pile->unused += block && !block->named_in;
    if (block && block->named_in && mapping != pile->newest)
        pile->abandoned += block->named_in <= pile->newest->history->made_after;
    pile->was_missed |= mapping->history->was_missed;
}

/* A library sets up a few tables that this run has no use for, or none after its start. */
static bool piles_up(const Checks *checks, const Pile *pile) {
    enum { MOST_TABLES = 16 };
    long first = pile->oldest->history->made_after, last = pile->newest->history->made_after;
    bool kept_growing = 2 * (last - first) >= checks->launches - last;
    long idle = pile->count > MOST_TABLES ? pile->abandoned + pile->unused : kept_growing ? pile->abandoned : 0;
    return idle > 1 && 2 * idle > pile->count;
}

void report_leaks(Checks *checks) {
    VECTOR(Mapping *) leaked = {0};
    EACH_DEVICE (device, checks->runtime)
        EACH_MAPPING (mapping, &device->table)
            if (is_leaked(mapping)) APPEND(leaked, mapping);
    if (!leaked.count) return;
    qsort(leaked.items, leaked.count, sizeof *leaked.items, by_number);
    HashTable piles = {0};
    Pile *room = allocate(leaked.count * sizeof(Pile));
    for (long at = leaked.count - 1; at >= 0; at--) {
        HashKey key = KEY((long)subject_of(leaked.items[at]));
        if (!look_up_key(&piles, key)) set_key(&piles, key, &room[at]);
        add_to_pile(checks, look_up_key(&piles, key), leaked.items[at]);
    }
    EACH (each, leaked) {
        HashKey key = KEY((long)&LEAKED_MAPPING_FACT, (long)subject_of(*each));
        if (count_repeat(checks, key)) continue;
        const Pile *pile = look_up_key(&piles, KEY((long)subject_of(*each)));
        LeakedMapping fact = {.history = describe_history(checks->runtime, *each),
                              .piles_up = piles_up(checks, pile),
                              .was_missed = pile->was_missed};
        report_first(checks, key, &LEAKED_MAPPING_FACT, &fact, place_of(&(*each)->cause));
    }
    clear_table(&piles);
    release(room);
    release(leaked.items);
}
