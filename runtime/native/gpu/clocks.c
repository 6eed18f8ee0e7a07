/* Stands in front of the C library's clocks, so that a timer includes the work that the GPU still owes.
 * Those of Fortran, C++, OpenMP and MPI all end here. */
#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "gpu.h"

/* The driver reads the clock while it holds its locks, and so may other threads than the program's. */
static void catch_up(const char *caller) {
    if (acc_emulate_depth || !uses_directives() || (caller >= cuda.code_start && caller < cuda.code_end)) return;
    if (getpid() != acc_emulate_settings.pid) return;
    host_state saved;
    enter_runtime(&saved);
    if (acc_emulate_gpu_catch_up()) call_python("gpu_failed", caller, thread_number(), 0, NULL);
    leave_runtime(&saved);
}

#define AFTER_CATCHING_UP(name, ...)            \
    static __typeof__(name) *real;              \
    if (!real) real = dlsym(RTLD_NEXT, #name);  \
    if (lagging_count) catch_up(ACC_CALLER);    \
    return real(__VA_ARGS__)

int clock_gettime(clockid_t which, struct timespec *now) { AFTER_CATCHING_UP(clock_gettime, which, now); }

int gettimeofday(struct timeval *now, void *zone) { AFTER_CATCHING_UP(gettimeofday, now, zone); }

int timespec_get(struct timespec *now, int base) { AFTER_CATCHING_UP(timespec_get, now, base); }

clock_t clock(void) { AFTER_CATCHING_UP(clock); }

int getrusage(__rusage_who_t who, struct rusage *usage) { AFTER_CATCHING_UP(getrusage, who, usage); }
