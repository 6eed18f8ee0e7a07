/* Faults: in a kernel or a transfer they go back to the runtime, elsewhere they become a crash record. */
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

#include "internal.h"

#define SIGNAL_STACK_SIZE (1 << 20) /* enough to run Python on */

fault_record acc_emulate_fault;
ACC_THREAD_LOCAL trap *active_trap;

static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

typedef struct {
    void **frames;
    int count;
} trace;

/* Every frame is noted as a return address. Those of a signal handler are dropped. */
static _Unwind_Reason_Code note_frame(struct _Unwind_Context *context, void *argument) {
    trace *so_far = argument;
    int was_interrupted = 0;
    unsigned long place = _Unwind_GetIPInfo(context, &was_interrupted);
    if (was_interrupted) so_far->count = 0;
    if (place) so_far->frames[so_far->count++] = (void *)(place + was_interrupted);
    return so_far->count < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

int acc_emulate_backtrace(void **frames) {
    trace so_far = {frames, 0};
    _Unwind_Backtrace(note_frame, &so_far);
    return so_far.count;
}

/* The file that holds a return address, and the offset of the call in it. */
const char *acc_emulate_object_of(const char *return_address, long *offset) {
    static char program[PATH_MAX];
    Dl_info symbol;
    struct link_map *object;
    if (!dladdr1(return_address - 1, &symbol, (void **)&object, RTLD_DL_LINKMAP)) return NULL;
    *offset = (long)return_address - 1 - object->l_addr;
    if (*object->l_name) return object->l_name;
    return *program || readlink("/proc/self/exe", program, sizeof program - 1) > 0 ? program : NULL;
}

static char *put_json_text(char *out, const char *text) {
    for (; *text; text++) {
        int is_special = *text == '"' || *text == '\\' || (unsigned char)*text < ' ';
        out += is_special ? sprintf(out, "\\u%04x", *text) : (*out = *text, 1);
    }
    return out;
}

static void write_crash_record(int signal_number, long address, void **frames, int count) {
    static char text[1 << 16];
    char *out = text + sprintf(text, "{\"kind\":\"crash\",\"key\":\"\",\"value\":{");
    out += sprintf(out, "\"signal\":%d,\"address\":%lu,\"frames\":[", signal_number, address);
    for (int i = 0; i < count && out + 6 * PATH_MAX + 100 < text + sizeof text; i++) {
        long offset;
        const char *object = acc_emulate_object_of(frames[i], &offset);
        if (!object) continue;
        out = put_json_text(stpcpy(out, out[-1] == '[' ? "{\"object\":\"" : ",{\"object\":\""), object);
        out += sprintf(out, "\",\"offset\":%ld}", offset);
    }
    write_record(text, stpcpy(out, "]}}\n") - text);
}

/* A stack address plus the storage offset is not canonical, and x86 does not say which address that was. */
static long faulting_address(const siginfo_t *info, const ucontext_t *context) {
    if (info->si_code != SI_KERNEL) return info->si_code > 0 ? (long)info->si_addr : 0;
#ifdef __x86_64__
    for (int i = REG_R8; i <= REG_RCX; i++) {
        unsigned long value = context->uc_mcontext.gregs[i];
        if (value - (1UL << 47) < ACC_STORAGE_OFFSET) return value;
    }
#endif
    return -1;
}

void spring_trap(enum outcome outcome, long detail, long address) {
    trap *destination = active_trap;
    active_trap = NULL;
    /* Several gangs may fault at once, and the first is reported. */
    if (__sync_bool_compare_and_swap(&acc_emulate_fault.outcome, FINISHED, outcome)) {
        acc_emulate_fault.detail = detail;
        acc_emulate_fault.address = address;
        acc_emulate_fault.frame_count = acc_emulate_backtrace(acc_emulate_fault.frames);
    }
    siglongjmp(destination->resume, 1);
}

static int crash_signal;

static void die_anyway(int alarm_signal) {
    (void)alarm_signal;
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL); /* a request to end is blocked while it is handled */
    raise(crash_signal);
}

/* What follows may find the heap locked or damaged, or a pipe full; the alarm then ends the wait. */
static void die_soon(int signal_number, unsigned seconds) {
    crash_signal = signal_number;
    signal(SIGALRM, die_anyway);
    alarm(seconds);
}

/* At most a line of C's output is at stake, and one buffer of C++'s. They are not worth a long wait. */
static void flush_output(int signal_number) {
    struct pollfd output = {STDOUT_FILENO, POLLOUT, 0};
    if (poll(&output, 1, 0) == 1 && output.revents == POLLOUT && ftrylockfile(stdout) == 0) {
        die_soon(signal_number, 1);
        fflush_unlocked(stdout);
        flush_cpp_streams();
        funlockfile(stdout);
    }
}

static void on_signal(int signal_number, siginfo_t *info, void *context) {
    long address = faulting_address(info, context);
    if (active_trap && signal_number != SIGABRT) spring_trap(FAULTED, signal_number, address);

    signal(signal_number, SIG_DFL);
    if (getpid() == acc_emulate_settings.pid) {
        void *frames[MOST_FRAMES];
        if (acc_emulate_started && signal_number == SIGSEGV && acc_emulate_is_device_address(address))
            ACC_CALL("host_fault", NULL, address);
        write_crash_record(signal_number, address, NULL, 0); /* a smashed stack may defeat the unwinder */
        write_crash_record(signal_number, address, frames, acc_emulate_backtrace(frames));
        write_last_repeats();
        flush_output(signal_number);
        if (acc_emulate_started && !acc_emulate_depth && signal_number != SIGABRT) {
            die_soon(signal_number, 5);
            ACC_CALL("host_fault", NULL, address);
        }
    }
    raise(signal_number);
}

/* Tells where a program was when it ran out of time or was interrupted. */
static void on_request_to_end(int signal_number) {
    void *frames[MOST_FRAMES];
    signal(signal_number, SIG_DFL);
    if (getpid() == acc_emulate_settings.pid) {
        write_crash_record(signal_number, 0, frames, acc_emulate_backtrace(frames));
        write_last_repeats();
        flush_output(signal_number);
    }
    raise(signal_number);
}

/* So that running out of stack is reported too. */
void give_thread_signal_stack(void) {
    stack_t stack = {.ss_size = SIGNAL_STACK_SIZE};
    stack.ss_sp = mmap(NULL, stack.ss_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (stack.ss_sp != MAP_FAILED) sigaltstack(&stack, NULL);
}

static void catch_signal(int signal_number) {
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    sigaction(signal_number, &action, NULL);
}

void catch_signals(void) {
    give_thread_signal_stack();
    for (unsigned i = 0; i < sizeof crash_signals / sizeof *crash_signals; i++)
        catch_signal(crash_signals[i]);
    if (signal(SIGTERM, on_request_to_end) == SIG_IGN) signal(SIGTERM, SIG_IGN);
    if (signal(SIGINT, on_request_to_end) == SIG_IGN) signal(SIGINT, SIG_IGN);
}

/* libgfortran and MPI libraries install backtrace printers in `main`. The program's own handlers stay. */
void acc_emulate_reclaim_signals(void) {
    for (unsigned i = 0; i < sizeof crash_signals / sizeof *crash_signals; i++) {
        struct sigaction current;
        Dl_info handler;
        sigaction(crash_signals[i], NULL, &current);
        if (dladdr((void *)current.sa_sigaction, &handler) && strstr(handler.dli_fname, ".so"))
            catch_signal(crash_signals[i]);
    }
}
