#include "checks/checkers/lifetimes.h"

#include <dlfcn.h>

#include "checks/checkers/hazards.h"
#include "checks/effects/fresh_memory.h"
#include "checks/shadow/address_space.h"

enum { SIZE_OF_FORTRAN_MAIN = 256 }; /* it only starts the library and calls the main program */

typedef enum { IS_FREED, LEAVES_SCOPE, ENDS_WITH_PROGRAM } Ending;

/* The compiler removes such data by itself. */
static bool is_declared(const Mapping *mapping) {
    const DirectivePlan *site = mapping->cause.site;
    return mapping->ownership == OWNERSHIP_DECLARED || (site && site->construct == CONSTRUCT_DECLARE);
}

static bool is_still_mapped(const Mirror *mirror) { return mirror->block && !is_declared(mapping_of(mirror)); }

static void forget(Checks *checks, const Actor *actor, Range range, Ending ending) {
    Shadow *shadow = &checks->shadow;
    EACH (table, shadow->tables) {
        for (Mirror *mirror; (mirror = FIND(Mirror, host, table, range)); drop_mirror(shadow, mirror)) {
            if (ending == ENDS_WITH_PROGRAM || !is_still_mapped(mirror)) continue;
            mirror->history->host_is_gone = true;
            REPORT(checks, FREED_WHILE_PRESENT_FACT, actor, subject_of(mapping_of(mirror)),
                   (FreedWhilePresent){.history = describe_history(checks->runtime, mapping_of(mirror)),
                                       .leaves_scope = ending == LEAVES_SCOPE});
        }
    }
    forget_fresh_blocks(shadow, range);
    erase_footprints(&shadow->host_footprints, range);
    forget_copies(&shadow->copies, &shadow->host, range);
    clear_host(&shadow->host, range);
}

void host_frees(Checks *checks, const Actor *actor, Range range) {
    check_queued_transfers(checks, actor, range, true);
    forget(checks, actor, range, IS_FREED);
    Block *managed = block_at(&checks->shadow, range.start);
    if (managed && managed->kind == MANAGED_BLOCK) remove_block(&checks->shadow, managed);
}

static bool has_mapped_data(const Shadow *shadow, Range range) {
    EACH_MIRROR (mirror, shadow, range)
        if (is_still_mapped(mirror)) return true;
    return false;
}

static bool is_main_program(Address return_address, Address fortran_main) {
    Dl_info caller;
    if (fortran_main && return_address - fortran_main < SIZE_OF_FORTRAN_MAIN) return true;
    return dladdr((void *)return_address, &caller) && strstr(caller.dli_fname, "libc.so");
}

static Address lowest_watched_in(const Shadow *shadow, Range range) {
    Rival queued = find_rival(&shadow->host_footprints, &(Moment){{0}}, range, true);
    Address lowest = queued.work ? queued.position & -LINE : end_of(range);
    if (shadow->copies.lines.used) lowest = LESSER(lowest, find_host_mark(&shadow->host, range, LOST));
    EACH (table, shadow->tables) {
        const Mirror *mirror = FIND(Mirror, host, table, range);
        if (mirror) lowest = LESSER(lowest, mirror->host.range.start);
    }
    return lowest < end_of(range) ? GREATER(lowest, range.start) : 0;
}

void frame_ends(Checks *checks, const Actor *actor, Address frame, Address fortran_main) {
    Range stack = live_stack(), gone = {lowest_watched_local, frame - lowest_watched_local};
    if (!contains(stack, (Range){frame, POINTER_SIZE})) return;
    Address return_address = *(const Address *)frame;
    bool ends_program = has_mapped_data(&checks->shadow, gone) && is_main_program(return_address, fortran_main);
    forget(checks, actor, gone, ends_program ? ENDS_WITH_PROGRAM : LEAVES_SCOPE);
    lowest_watched_local = lowest_watched_in(&checks->shadow, rest_of(stack, frame));
}
