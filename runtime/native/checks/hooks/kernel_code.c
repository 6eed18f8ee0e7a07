/* The calls that checked kernels make. `model/native/kernel_checks.h` declares them. */
#include <stdarg.h>

#include "checks/checkers/region_faults.h"
#include "checks/checkers/uninitialized.h"
#include "checks/hooks/root.h"

static KernelChecks *const kernel = &hook_root.kernel;

static void take_words(va_list words, long *taken, long count) {
    for (long at = 0; at < count; at++) taken[at] = va_arg(words, long);
}

long check_in_full(long key, long base, long address, ...) {
    long subscripts[MOST_SUBSCRIPTS];
    va_list words;
    va_start(words, address);
    take_words(words, subscripts, (Key){key}.subscripts);
    va_end(words);
    return access_in_full(kernel, (Key){key}, base, address, subscripts);
}

long check_bytes(long key, long base, long address, long size) {
    return access_bytes(kernel, (Key){key}, base, (Range){address, size});
}

long check_peek(long address, long size) {
    if (is_safe_to_load(&kernel->origins, (Range){address, size})) return address;
    return scratch_address(&kernel->origins, size);
}

long check_excuse(long address) {
    excuse_block(kernel, address);
    return address;
}

void check_bad_copy(long address, long size) { copy_bad_values(kernel, (Range){address, size}); }
void check_bad_use(long values) { use_bad_values(kernel, values); }

void check_outside(long key, long count, ...) {
    long subscripts[MOST_SUBSCRIPTS];
    Limit limit = {0, 0, UNKNOWN_EXTENT};
    va_list words;
    va_start(words, count);
    take_words(words, subscripts, (Key){key}.subscripts);
    for (count -= (Key){key}.subscripts; count > 0 && !is_broken(limit); count -= 3) {
        limit.subscript = va_arg(words, long);
        limit.lower = va_arg(words, long);
        limit.extent = va_arg(words, long);
    }
    va_end(words);
    access_outside(kernel, (Key){key}, subscripts, limit);
}

void check_carried(long position, long kind) {
    const KernelCall *call = &kernel->launch->call;
    if (kernel->races.levels & kind)
        report_region_fault(kernel->checks, call->unit, call->site, call->site->faults.count + position);
}

void check_unset(long key, long declaration, ...) {
    long subscripts[MOST_SUBSCRIPTS];
    va_list words;
    va_start(words, declaration);
    take_words(words, subscripts, (Key){key}.subscripts);
    va_end(words);
    const Actor actor = actor_at((Key){key}, subscripts);
    report_unset_private(kernel->checks, &actor, declaration);
}

void check_sweep(long key, long shape, long base, long corner, ...) {
    long given[MOST_SWEEP_WORDS], loops = (Shape){shape}.loops;
    va_list words;
    va_start(words, corner);
    take_words(words, given, 2 * loops + (Shape){shape}.limits * (2 + loops));
    va_end(words);
    add_sweep(&kernel->sweeps, (Key){key}, (Shape){shape}, base, corner, given);
}

void check_array_sweep(long key, long shape, const void *array, ...) {
    long given[MOST_SWEEP_WORDS], loops = (Shape){shape}.loops;
    va_list words;
    va_start(words, array);
    take_words(words, given, 1 + loops + (Shape){shape}.limits * (1 + loops));
    va_end(words);
    add_array_sweep(&kernel->sweeps, (Key){key}, (Shape){shape}, array, given);
}

void check_end_sweeps(void) { end_sweeps(&kernel->sweeps); }

long check_is_undiverted(void) { return !kernel->origins.has_diverted; }

void check_only_atomics_remain(void) { kernel->points.only_atomics_remain = true; }

void check_enter(long key, long address, long size) {
    settle_doubtful_store(&kernel->races);
    enter_private(&kernel->origins.privates, &kernel->points, (Key){key}, (Range){address, size});
}

void check_leave(long point) {
    settle_doubtful_store(&kernel->races);
    leave_private(&kernel->points, point);
}

void check_start_gang(void *frame, long has_parallel_loops, long gangs) {
    settle_doubtful_store(&kernel->races);
    kernel->origins.kernel_frame = (Address)frame;
    kernel->origins.kernel_code = CALLER;
    start_gang(&kernel->races, has_parallel_loops, gangs);
}

void check_open_loop(long point, long kind) { open_loop(&kernel->races, point, kind); }

void check_close_loop(void) {
    settle_doubtful_store(&kernel->races);
    close_loop(&kernel->races);
}

void check_next_gang_iteration(void) { next_gang_iteration(&kernel->races); }
long check_next_lane(void) { return next_lane(&kernel->races); }
