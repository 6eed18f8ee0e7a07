/* What the shim's own files share. Python reaches the `acc_emulate_` names through `shim.py`. */
#ifndef ACC_EMULATE_INTERNAL_H
#define ACC_EMULATE_INTERNAL_H

#include <fenv.h>
#include <setjmp.h>

#include "shim.h"

#define HIDDEN __attribute__((visibility("hidden")))
#define MOST_FRAMES 48

/* startup.c */
typedef struct {
    const char *manifest, *python, *libpython;
    int records;
    int pid; /* a forked child must not report its parent's end */
    unsigned long heap_start;
} run_settings;
extern run_settings acc_emulate_settings;
extern const char acc_emulate_interpreter[], acc_emulate_supervisor[];
HIDDEN void write_record(const char *text, long length);
HIDDEN __attribute__((noreturn)) void give_up(const char *what, const char *why);
HIDDEN void flush_cpp_streams(void);

/* python.c: between these two, the thread holds the runtime's lock and floating point does not trap. */
typedef struct {
    fenv_t floating_point;
    int error_number;
    struct trap *trap;
} host_state;
HIDDEN void enter_runtime(host_state *saved);
HIDDEN void leave_runtime(const host_state *saved);
HIDDEN long call_python(const char *name, const void *caller, int thread, int count, const long *words);
HIDDEN int thread_number(void);
HIDDEN int uses_directives(void); /* whether this thread has */
HIDDEN extern int run_is_over;

/* signals.c: while a thread has a trap, a fault fills `acc_emulate_fault` and jumps back to it. */
enum outcome { FINISHED, FAULTED, STOPPED, EXHAUSTED };
typedef struct trap {
    sigjmp_buf resume;
} trap;
typedef struct {
    long outcome;
    long detail; /* the signal, a STOP's status, or the bytes that could not be had */
    long address;
    long frame_count;
    void *frames[MOST_FRAMES];
} fault_record;
extern fault_record acc_emulate_fault;
HIDDEN extern ACC_THREAD_LOCAL trap *active_trap;
HIDDEN void catch_signals(void);
HIDDEN void give_thread_signal_stack(void);
HIDDEN __attribute__((noreturn)) void spring_trap(enum outcome outcome, long detail, long address);

/* kernels.c */
typedef struct {
    acc_kernel *kernel, *finisher;
    acc_geometry geometry;
    double work; /* the last run's seconds on one core, which tell whether sharing out the next is worth it */
} cpu_launch;
int acc_emulate_launch(cpu_launch *launch, const void *arguments);
HIDDEN int run_gangs(acc_kernel *kernel, const void *arguments, const acc_geometry *geometry, long first,
                     long end);
HIDDEN double seconds_now(void);

/* memory.c */
int acc_emulate_copy(char *to, const char *from, long run, long levels, const long *steps);

/* thread_pool.c */
extern int acc_emulate_cores;
HIDDEN int share_gangs(acc_kernel *kernel, const void *arguments, const acc_geometry *geometry, long gangs,
                       double *work);

/* checks/faults.c */
HIDDEN void write_last_repeats(void);

/* compare/reference.c */
HIDDEN extern int is_reference;                            /* this process is the child that runs one */
HIDDEN extern ACC_THREAD_LOCAL sigjmp_buf *directive_stub; /* where that child goes on */
HIDDEN long answer_in_reference(const char *name, const long *words);
HIDDEN __attribute__((noreturn)) void finish_reference(void);

/* replay.c: each returns whether it could do without Python. */
HIDDEN int replay_directive(int thread, long count, const long *words);
HIDDEN int replay_end(int thread, long unit, long site);

#endif
