/* The start and the end of the process. */
#include <dlfcn.h>
#include <limits.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "checks/checks.h"
#include "compare/compare.h"
#include "devices/thread_pool.h"
#include "entry/loading.h"
#include "executor/entering.h"
#include "process/facts.h"
#include "process/faults.h"
#include "process/objects.h"
#include "process/signals.h"
#include "reports/fatal.h"
#include "reports/statistics.h"
#include "reports/timeline.h"
#include "reports/timing.h"
#include "reports/tracing.h"
#include "start/program.h"

#define STACK_LIMIT (1UL << 30) /* programs for GPUs often keep large arrays on the stack */
#define THREAD_STACK (16UL << 20)

static Process process;
static Runtime runtime = {.process = &process, .lock = PTHREAD_MUTEX_INITIALIZER};

static void fail_on_exhaustion(size_t size) {
    static bool has_failed;
    if (has_failed) exit_now(1);
    has_failed = true;
    fail_machine(&process, TROUBLE_NO_HOST_MEMORY, NULL, NULL, size);
}

static Text kept(Text text) { return copy_of(text, strlen(text) + 1); }

static void note_surroundings(void) {
    char path[PATH_MAX] = "";
    process.id = getpid();
    process.program = kept(readlink("/proc/self/exe", path, sizeof path - 1) > 0 ? path : "");
    process.folder = kept(getcwd(path, sizeof path) ?: "/");
    open_facts(&process);
    long count = 0;
    while (environ && environ[count]) count++;
    process.environment = allocate((count + 1) * sizeof *environ);
    while (count--) process.environment[count] = (char *)kept(environ[count]);
}

/* Every new thread would otherwise take as much as the first may have. */
static void enlarge_stack(void) {
    struct rlimit limit;
    pthread_attr_t attributes;
    if (!getrlimit(RLIMIT_STACK, &limit) && limit.rlim_cur < STACK_LIMIT) {
        limit.rlim_cur = LESSER(STACK_LIMIT, limit.rlim_max);
        setrlimit(RLIMIT_STACK, &limit);
    }
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

/* Keeps the whole heap in one range that never shrinks, which is then what managed memory means. Returns its start. */
static Address gather_heap(void) {
    enum { START_BRK_FIELD = 47 };
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_TRIM_THRESHOLD, -1);
    mallopt(M_TOP_PAD, 32 << 20);
    char status[1024] = "";
    FILE *file = fopen("/proc/self/stat", "re");
    Text field = file && fread(status, 1, sizeof status - 1, file) ? strrchr(status, ')') : NULL;
    if (file) fclose(file);
    for (int number = 2; field && number < START_BRK_FIELD; number++) field = strchr(field + 1, ' ');
    return (field ? strtoul(field, NULL, 10) : (Address)sbrk(0)) & -PAGE_BYTES;
}

static void explain_fault(Process *faulting UNUSED, Address address) {
    if (runtime_depth || runtime.is_reference ||
        (runtime.settings->device == DEVICE_CPU && !is_emulated_address(address)))
        return;
    lock_runtime(&runtime);
    check_host_touch(&runtime, address, NULL);
    unlock_runtime(&runtime);
}

/* A lock that another thread held will never be given back, and what it guards is half changed. */
static void after_fork_in_child(void) {
    reset_memory_lock();
    forget_thread_pool();
    process.is_forked = true;
    process.work_is_owed = false;
    if (!process.has_driver && !process.has_tried_monitor) process.id = process.channel->process = getpid();
    if (runtime_depth) return;
    if (!pthread_mutex_trylock(&runtime.lock)) {
        pthread_mutex_unlock(&runtime.lock);
        return;
    }
    stop_checks();
    runtime.is_torn = true;
    pthread_mutex_init(&runtime.lock, NULL);
}

static void start_runtime(void) {
    StoredPlans first = choose_first_plans(&process);
    const Settings *settings = &first.plans->settings;
    configure_runtime(&runtime, settings);
    if (settings->memory != MEMORY_SEPARATE) runtime.data.host.heap_start = gather_heap();
    add_plans(&runtime, &first);
    runtime.timeline = start_timeline(&runtime);
    runtime.statistics = start_statistics(&runtime);
    start_tracing(&runtime);
    start_timing(&runtime);
    if (settings->checks) start_checks(&runtime);
    if (settings->autocompare || settings->redundant || settings->golden_directives) start_comparing(&runtime);
    listen_for_fatal_errors(&runtime);
    process.explain_fault = explain_fault;
    pthread_atfork(NULL, NULL, after_fork_in_child);
    the_runtime = &runtime;
}

/* Each program and library calls this as it is loaded. */
EXPORT void acc_emulate_add_images(void) {
    lock_runtime(&runtime);
    bool is_first = !process.channel;
    if (is_first) {
        on_exhaustion = fail_on_exhaustion;
        note_surroundings();
    }
    Text stranger = find_images(&process);
    if (stranger)
        fail_machine(&process, TROUBLE_PLANS_NOT_LOADED, stranger, "another release linked it, so rebuild it", 0);
    if (is_first) {
        if (process.has_driver) prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (process.is_ours) enlarge_stack();
        catch_signals(&process);
        start_runtime();
        runtime.images_loaded = 1;
        if (!process.is_ours) keep_loaded(process.images.items);
    }
    for (; runtime.images_loaded < process.images.count; runtime.images_loaded++) {
        const Image *image = &process.images.items[runtime.images_loaded];
        if (!is_first) keep_loaded(image);
        add_library(&runtime, image);
    }
    unlock_runtime(&runtime);
}

static void finish(int status, void *unused UNUSED) {
    if (process.is_over || runtime.is_reference) return;
    if (the_runtime && !process.is_forked) {
        HostState saved;
        enter_runtime(&saved);
        ANNOUNCE(&runtime.data.listeners, program_ended, status);
        leave_runtime(&saved);
    }
    stop_checks();
    begin_ending();
    process.is_over = true;
    if (process.has_driver || !(process.has_tried_monitor || process.has_build_findings)) return;
    fflush(NULL);
    int verdict = conclude(&process, status & 0xFF);
    if (verdict != (status & 0xFF)) exit_now(verdict);
}

/* A handler that is registered now runs after the destructors of all libraries, which write out their files. */
__attribute__((destructor)) static void finish_last(void) { on_exit(finish, NULL); }

static int conclude_at_once(int status) {
    bool is_own_end = getpid() == process.id && !runtime.is_reference && begin_ending();
    return is_own_end ? conclude(&process, status & 0xFF) : status;
}

/* The new program would decide the exit status, so one that has met an error ends here instead. */
static void before_exec(void) {
    if (getpid() == process.id && !process.has_driver && has_error(&process)) exit_now(conclude_at_once(0));
}

/* `dladdr` searches a library's symbols one by one, which takes as long as a launch. */
static bool is_in_driver(const void *code) {
    static const void *elsewhere[64];
    const void **known = &elsewhere[hash_bytes(&code, sizeof code) % 64];
    if (__atomic_load_n(known, __ATOMIC_RELAXED) == code) return false;
    Dl_info place;
    if (dladdr(code, &place) && strstr(place.dli_fname, "libcuda")) return true;
    __atomic_store_n(known, code, __ATOMIC_RELAXED);
    return false;
}

/* The driver reads the clock while it holds its locks, and so may other threads than the program's. */
static void catch_up(const void *caller) {
    if (runtime_depth || !this_thread || process.is_over || is_in_driver(caller)) return;
    HostState saved;
    enter_runtime(&saved);
    EACH_DEVICE (device, &runtime) complete_work(device->backend, ASYNC_SYNC);
    process.work_is_owed = false;
    leave_runtime(&saved);
}

static void before_main(void) {
    if (!runtime.settings->offloads_openmp && runtime.settings->accepts_extensions) return;
    HostState saved;
    take_images(enter_runtime(&saved));
    leave_runtime(&saved);
}

EXPORT const ProgramHooks *acc_emulate_program_hooks(void) {
    static const ProgramHooks hooks = {&process.work_is_owed, catch_up, before_main, conclude_at_once, before_exec};
    return &hooks;
}
