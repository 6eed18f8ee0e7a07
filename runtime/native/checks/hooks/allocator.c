/* Wrappers around the allocator, which the linker's `--wrap` sends here. */
#include <dlfcn.h>
#include <malloc.h>

#include "checks/hooks/root.h"
#include "executor/entering.h"
#include "process/objects.h"

static bool release_variable(Address address) {
    return the_runtime && the_runtime->release_variable && the_runtime->release_variable(address);
}

static size_t allocated_size(long pointer) { return malloc_usable_size((void *)pointer); }

/* Only the standard `operator new` is known to take its memory from `malloc`. */
static bool has_standard_new(void) {
    static enum { UNKNOWN, STANDARD, REPLACED } allocator;
    Dl_info found;
    if (allocator == UNKNOWN)
        allocator = dladdr(find_symbol("_Znwm"), &found) && strstr(found.dli_fname, "libstdc++") ? STANDARD : REPLACED;
    return allocator == STANDARD;
}
static size_t new_size(long pointer) { return has_standard_new() ? allocated_size(pointer) : pointer != 0; }

#define frees(start, size) \
    if ((start) && (size) > 0) code_frees((Range){start, size}, CALLER)
#define allocates(start, size, is_written) \
    if ((start) && (size) > 0) code_allocates((Range){start, size}, is_written, CALLER)

/* All these calls take and return words, so one signature forwards any of them. A program has only the libraries of
 * its own languages, so each is looked up at its first call. */
#define WRAPPER(name, before, after) RELEASER(name, , before, after)
#define RELEASER(name, always, before, after)           \
    EXPORT long __wrap_##name(long a, long b, long c) { \
        static long (*real)(long, long, long);          \
        if (UNLIKELY(!real)) real = find_symbol(#name); \
        always;                                         \
        if (watched_leaves()) {                         \
            before;                                     \
        }                                               \
        long result = real(a, b, c);                    \
        if (watched_leaves()) {                         \
            after;                                      \
        }                                               \
        return result;                                  \
    }

WRAPPER(malloc, , allocates(result, a, false))
WRAPPER(calloc, , allocates(result, (a * b), true))
WRAPPER(aligned_alloc, , allocates(result, b, false))
WRAPPER(posix_memalign, , if (!(int)result) allocates(*(long *)a, c, false))
RELEASER(realloc, if (release_variable(a)) a = 0, frees(a, allocated_size(a)), allocates(result, b, true))
RELEASER(free, if (release_variable(a)) return 0, frees(a, allocated_size(a)), )
WRAPPER(munmap, frees(a, b), )

WRAPPER(_ZdlPv, frees(a, new_size(a)), )
WRAPPER(_ZdaPv, frees(a, new_size(a)), )
WRAPPER(_ZdlPvm, frees(a, b), )
WRAPPER(_ZdaPvm, frees(a, b), )
WRAPPER(_ZdlPvSt11align_val_t, frees(a, new_size(a)), )
WRAPPER(_ZdaPvSt11align_val_t, frees(a, new_size(a)), )
WRAPPER(_ZdlPvmSt11align_val_t, frees(a, b), )
WRAPPER(_ZdaPvmSt11align_val_t, frees(a, b), )
