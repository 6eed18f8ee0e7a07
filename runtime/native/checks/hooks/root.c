#include "checks/hooks/root.h"

#include <limits.h>

#include "checks/checkers/lifetimes.h"
#include "checks/effects/fresh_memory.h"

HookRoot hook_root;

static bool is_checked(Range range) {
    return watched_leaves() && !runtime_depth && !((range.start | range.size) >> ADDRESS_BITS);
}

bool meets_mark(Range range, Plane plane) {
    return is_checked(range) && find_host_mark(&hook_root.checks.shadow.host, range, plane) < end_of(range);
}

/* The run may end while this thread awaits the lock. */
#define UNDER_LOCK(call)                          \
    do {                                          \
        lock_runtime(hook_root.checks.runtime);   \
        if (watched_leaves()) call;               \
        unlock_runtime(hook_root.checks.runtime); \
    } while (0)

void code_reads(Range range, Address caller) {
    const Actor actor = {HOST_CODE, caller};
    if (meets_mark(range, SUSPECT)) UNDER_LOCK(host_reads(&hook_root.checks, &actor, range));
}

void code_writes(Range range, Address caller) {
    const Actor actor = {HOST_CODE, caller};
    if (meets_mark(range, CLEAN)) UNDER_LOCK(host_writes(&hook_root.checks, &hook_root.streams, &actor, range));
}

static void write_bytes(const Actor *actor, Range range) {
    if (find_host_mark(&hook_root.checks.shadow.host, range, CLEAN) < end_of(range))
        host_writes(&hook_root.checks, &hook_root.streams, actor, range);
}

/* Bad bytes that only come back to their own place, as a packed argument's do, stay as they were. */
static void store_copy(const Actor *actor, Range target, const Carried *carried) {
    Address done = target.start;
    EACH (part, *carried) {
        for (Bits rest = returning_bytes(target, part); rest; rest &= rest - 1) {
            Address kept = target.start + part->offset + first_bit(rest);
            if (kept > done) write_bytes(actor, (Range){done, kept - done});
            done = kept + 1;
        }
    }
    if (done < end_of(target)) write_bytes(actor, rest_of(target, done));
    EACH (part, *carried)
        if (!returning_bytes(target, part)) host_stores_copy(&hook_root.checks, target, &(Carried){part, 1});
}

static void copy_bytes(const Actor *actor, Range target, Range source) {
    Carried carried = {0};
    host_loads_for_copy(&hook_root.checks, actor, source, &carried);
    store_copy(actor, target, &carried);
    release(carried.items);
}

void code_copies(Address start, Range source, Address caller) {
    const Actor actor = {HOST_CODE, caller};
    Range target = {start, source.size};
    if (start != source.start && (meets_mark(source, SUSPECT) || meets_mark(target, CLEAN)))
        UNDER_LOCK(copy_bytes(&actor, target, source));
}

static void excuse_all(Shadow *shadow, Range range) {
    forget_fresh_blocks(shadow, range);
    for (Address at = range.start; (at = find_host_mark(&shadow->host, rest_of(range, at), SUSPECT)) < end_of(range);)
        excuse(shadow, (Range){at, within_line(at, end_of(range) - at)});
}

void code_may_write(Range range, UNUSED Address caller) {
    if (meets_mark(range, SUSPECT) || meets_mark(range, CLEAN)) UNDER_LOCK(excuse_all(&hook_root.checks.shadow, range));
}

/* The bad values that a thread has loaded into registers, and is about to store. */
static THREAD_LOCAL Carried *channels;

static void carry(HostAccess access, const Actor *actor, Range range) {
    if (!channels) channels = allocate(COPY_CHANNELS * sizeof *channels);
    Checks *checks = &hook_root.checks;
    Carried *channel = &channels[access.channel];
    *copies_under_way() -= !!channel->count;
    if (access.computes && access.loads) {
        host_loads_operand(checks, actor, range, channel);
    } else if (access.computes) {
        host_stores_result(checks, range, channel);
    } else if (access.loads) {
        channel->count = 0;
        host_loads_for_copy(checks, actor, range, channel);
    } else {
        store_copy(actor, range, channel);
        if (access.is_last) channel->count = 0;
    }
    *copies_under_way() += !!channel->count;
}

static void make_access(Range range, HostAccess access, Address caller) {
    Checks *checks = &hook_root.checks;
    Bits unused = access.bit_count && !access.is_kept ? ~(low_bits(access.bit_count) << access.first_bit) : 0;
    const Actor actor = {HOST_CODE, caller, .unused_bits = unused};
    if (!access.loads && !access.stores) {
        host_takes_result(checks, access);
    } else if (access.copies && !access.is_argument) {
        carry(access, &actor, range);
    } else {
        if (access.loads) host_loads_to_register(checks, &actor, range, access);
        if (access.stores && access.is_argument)
            host_receives(checks, range, access);
        else if (access.stores)
            write_bytes(&actor, range);
    }
    if (!--checks->shadow.copies.patience) give_up_passed(checks);
    lower_alerts(&checks->shadow.host, range.start, access.stores ? STORE_ALERTS : LOAD_ALERTS);
}

void code_accesses(Address host, HostAccess access, Address caller) {
    Range range = {host, access.size};
    if (is_checked(range)) UNDER_LOCK(make_access(range, access, caller));
}

/* Watching a block costs more than allocating it, so each place has only its first few watched. */
static bool is_worth_watching(Range range, Address caller) {
    enum { SMALLEST = 32 };
    static unsigned char counts[PAGE_BYTES];
    unsigned char *count = &counts[caller % PAGE_BYTES];
    if (range.size < SMALLEST || *count == UCHAR_MAX) return false;
    ++*count;
    return true;
}

void code_allocates(Range range, bool is_written, Address caller) {
    add_heap_block(&hook_root.checks.shadow.heap, (HeapBlock){range, caller});
    if (!is_written && hook_root.sees_all_code && is_checked(range) && is_worth_watching(range, caller))
        UNDER_LOCK(add_fresh_block(&hook_root.checks.shadow, range));
}

void code_may_store_unseen(void) {
    hook_root.sees_all_code = false;
    if (is_checked((Range){0})) UNDER_LOCK(forget_fresh_blocks(&hook_root.checks.shadow, (Range){0, SIZE_MAX}));
}

/* A mirror has marks at both of its ends, and so leaves. */
void code_frees(Range range, Address caller) {
    const Actor actor = {HOST_CODE, caller};
    remove_heap_block(&hook_root.checks.shadow.heap, range.start);
    if (!is_checked(range)) return;
    Bits *const *leaves = hook_root.checks.shadow.host.leaves;
    bool may_be_managed = hook_root.checks.runtime->settings->memory != MEMORY_SEPARATE;
    if (may_be_managed || range.size > LEAF_SIZE || leaf_in(leaves, range.start) || leaf_in(leaves, end_of(range)))
        UNDER_LOCK(host_frees(&hook_root.checks, &actor, range));
}

void code_returns(Address frame, Address caller) {
    const Actor actor = {HOST_CODE, caller};
    if (is_checked((Range){frame, 0})) UNDER_LOCK(frame_ends(&hook_root.checks, &actor, frame, hook_root.fortran_main));
}
