/* Linked into each program, where it stands in front of the C library. */
#include "start/program.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stddef.h>
#include <sys/syscall.h>

long syscall(long number, ...);
int at_quick_exit(void (*handler)(void));

/* Libraries must find these too. */
#pragma GCC visibility push(default)

static const ProgramHooks *hooks;

static void fetch_hooks(void) { hooks = acc_emulate_program_hooks(); }
__attribute__((section(".init_array.00002"), used)) static void (*const fetch_early)(void) = fetch_hooks;

/* This file is linked last, so the constructors of the program's own have run. */
__attribute__((constructor)) static void before_main(void) { hooks->before_main(); }

/* A timer must include the work that a GPU still owes. Those of Fortran, C++, OpenMP and MPI all end here. Their
 * prototypes vary with the C library, but all take and give words. */
#define CLOCK(name)                                                                      \
    __attribute__((weak)) long before_##name(long first, long second) __asm__(#name);    \
    long before_##name(long first, long second) {                                        \
        static long (*real)(long, long);                                                 \
        if (!real) real = dlsym(RTLD_NEXT, #name);                                       \
        if (hooks && *hooks->work_is_owed) hooks->catch_up(__builtin_return_address(0)); \
        return real(first, second);                                                      \
    }
CLOCK(clock_gettime)
CLOCK(gettimeofday)
CLOCK(timespec_get)
CLOCK(clock)
CLOCK(getrusage)

/* A program that leaves without its exit handlers must still fail for its faults. */
__attribute__((weak, noreturn)) void _exit(int status) {
    if (hooks) status = hooks->conclude(status);
    for (;;) syscall(SYS_exit_group, status);
}
__attribute__((weak, noreturn, alias("_exit"), nothrow, leaf)) void _Exit(int status);

/* The C library's own `quick_exit` ends without the `_exit` above. A handler that is registered first runs last. */
static int quick_status;
static void end_quickly(void) { _exit(quick_status); }
static void await_quick_exit(void) { at_quick_exit(end_quickly); }
__attribute__((section(".init_array.00003"), used)) static void (*const await_early)(void) = await_quick_exit;

__attribute__((weak)) void quick_exit(int status) {
    quick_status = status;
    ((void (*)(int))dlsym(RTLD_NEXT, "quick_exit"))(status);
    __builtin_unreachable();
}

/* The C library's own are looked up ahead, which a child of `vfork` could not safely do. */
#define EXEC(name)                                                                                             \
    static int (*real_##name)(long, long, long);                                                               \
    static void find_##name(void) { real_##name = dlsym(RTLD_NEXT, #name); }                                   \
    __attribute__((section(".init_array.00002"), used)) static void (*const early_##name)(void) = find_##name; \
    __attribute__((weak)) int before_##name(long file, long words, long environment) __asm__(#name);           \
    int before_##name(long file, long words, long environment) {                                               \
        if (!real_##name) find_##name();                                                                       \
        if (hooks) hooks->before_exec();                                                                       \
        return real_##name(file, words, environment);                                                          \
    }
EXEC(execv)
EXEC(execve)
EXEC(execvp)
EXEC(execvpe)

/* These take their words as a list, which a null pointer ends. */
#define EXEC_LIST(name, with_array, has_environment)                                     \
    __attribute__((weak)) int before_##name(long file, long first, ...) __asm__(#name);  \
    int before_##name(long file, long first, ...) {                                      \
        va_list list;                                                                    \
        long count = 1;                                                                  \
        va_start(list, first);                                                           \
        for (long word = first; word; word = va_arg(list, long)) count++;                \
        long words[count], environment = has_environment ? va_arg(list, long) : 0;       \
        va_end(list);                                                                    \
        va_start(list, first);                                                           \
        for (long at = 0; at < count; at++) words[at] = at ? va_arg(list, long) : first; \
        va_end(list);                                                                    \
        return before_##with_array(file, (long)words, environment);                      \
    }
EXEC_LIST(execl, execv, 0)
EXEC_LIST(execle, execve, 1)
EXEC_LIST(execlp, execvp, 0)
