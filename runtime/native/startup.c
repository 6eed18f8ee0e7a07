/* The start and the end of the process. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <unistd.h>

#include "internal.h"

run_settings acc_emulate_settings = {.records = -1};
static int exit_status;

void write_record(const char *text, long length) {
    while (length > 0) {
        long written = write(acc_emulate_settings.records, text, length);
        if (written < 0 && errno == EINTR) continue;
        if (written < 0) return;
        text += written;
        length -= written;
    }
}

void give_up(const char *what, const char *why) {
    static const char record[] =
        "{\"kind\":\"fatal\",\"key\":\"\",\"value\":{\"message\":\"the runtime could not go on\"}}\n";
    fprintf(stderr, "acc-emulate: %s: %s\n", what, why);
    write_record(record, sizeof record - 1);
    _exit(2);
}

static void restart_under_supervisor(int argc, char **argv) {
    static char program[PATH_MAX];
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        give_up("/proc/self/exe", strerror(errno));
    const char *prefix[] = {acc_emulate_interpreter, "-P", "-m", acc_emulate_supervisor, program};
    const char **command = calloc(argc + sizeof prefix / sizeof *prefix, sizeof *command);
    memcpy(mempcpy(command, prefix, sizeof prefix), argv + 1, (argc - 1) * sizeof *argv);
    setenv("ACC_EMULATE_ARGV0", argv[0], 1);
    execv(acc_emulate_interpreter, (char **)command);
    give_up(acc_emulate_interpreter, strerror(errno));
}

/* A program that this one starts must not take these for its own. */
static const char *take_variable(const char *name) {
    const char *value = getenv(name);
    if (!value) give_up(name, "not set");
    value = strdup(value);
    unsetenv(name);
    return value;
}

/* Keeps the whole heap in one range that never shrinks, which is then what managed memory means. */
static void gather_heap(void) {
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_TRIM_THRESHOLD, -1);
    mallopt(M_TOP_PAD, 32 << 20);
    void *first_block = malloc(1);
    unsigned long start = (unsigned long)sbrk(0) - mallinfo2().arena;
    acc_emulate_settings.heap_start = start & -4096UL;
    free(first_block);
}

/* The supervisor raises the stack limit, and every new thread would otherwise take that much. */
static void limit_thread_stacks(void) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 16 << 20);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

static void note_exit_status(int status, void *unused) {
    (void)unused;
    exit_status = status;
    if (getpid() == acc_emulate_settings.pid) acc_emulate_call("exiting", NULL, 0, NULL);
}

/* Not a constructor's job: handlers registered before `main` run after the destructor below. */
void acc_emulate_watch_exit(void) { on_exit(note_exit_status, NULL); }

__attribute__((constructor)) static void start(int argc, char **argv) {
    if (!getenv("ACC_EMULATE_MANIFEST")) restart_under_supervisor(argc, argv);
    acc_emulate_settings.records = atoi(take_variable("ACC_EMULATE_RECORDS"));
    acc_emulate_settings.manifest = take_variable("ACC_EMULATE_MANIFEST");
    acc_emulate_settings.python = take_variable("ACC_EMULATE_PYTHON");
    acc_emulate_settings.libpython = take_variable("ACC_EMULATE_LIBPYTHON");
    acc_emulate_settings.pid = getpid();
    fcntl(acc_emulate_settings.records, F_SETFD, FD_CLOEXEC);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    limit_thread_stacks();
    if (getenv("ACC_EMULATE_SHARED_HEAP")) gather_heap();
    /* Output goes through a pipe, and must survive a crash or a time-out. */
    setvbuf(stdout, NULL, _IOLBF, 0);
    catch_signals();
}

/* The program depends on this library, so its own destructors have run by now. */
__attribute__((destructor)) static void finish(void) {
    if (!acc_emulate_started || getpid() != acc_emulate_settings.pid) return;
    ACC_CALL("exit", NULL, exit_status);
    run_is_over = 1;
}

static void leave_now(int signal_number) {
    (void)signal_number;
    _exit(1);
}

extern void _gfortran_flush_i4(int *unit) __attribute__((weak));

extern void *cout __asm__("_ZSt4cout") __attribute__((weak));
extern void *clog_stream __asm__("_ZSt4clog") __attribute__((weak));
extern void *wcout __asm__("_ZSt5wcout") __attribute__((weak));
extern void flush_narrow(void *stream) __asm__("_ZNSo5flushEv") __attribute__((weak));
extern void flush_wide(void *stream) __asm__("_ZNSt13basic_ostreamIwSt11char_traitsIwEE5flushEv") __attribute__((weak));

/* After `sync_with_stdio(false)` they have buffers of their own. A stream is all zeros until it is constructed. */
void flush_cpp_streams(void) {
    if (flush_narrow && &cout && cout) flush_narrow(&cout);
    if (flush_narrow && &clog_stream && clog_stream) flush_narrow(&clog_stream);
    if (flush_wide && &wcout && wcout) flush_wide(&wcout);
}

/* Ends the run after a fatal error, with the program's files written out but none of its code run.
 * Flushing deadlocks if the error arose inside a Fortran I/O statement, hence the timer. */
void acc_emulate_abandon(void) {
    run_is_over = 1;
    write_last_repeats();
    signal(SIGALRM, leave_now);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 300000}, NULL);
    fflush(NULL);
    flush_cpp_streams();
    if (_gfortran_flush_i4) _gfortran_flush_i4(NULL);
    _exit(1);
}
