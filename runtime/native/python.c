/* The embedded interpreter, and the one way into it. Only stable-ABI names are used, so no headers are. */
#include <dlfcn.h>
#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "internal.h"

/* `entry.py` sets this. */
long (*acc_emulate_dispatch)(const char *name, const void *caller, int thread, int count, const long *words);

int acc_emulate_started;
ACC_THREAD_LOCAL int acc_emulate_depth;
int run_is_over;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static void *libpython;
static int threads_seen;
static ACC_THREAD_LOCAL int this_thread;
static ACC_THREAD_LOCAL int has_thread_state;

static void *python_symbol(const char *name) {
    void *symbol = dlsym(libpython, name);
    if (!symbol) give_up(acc_emulate_settings.libpython, dlerror());
    return symbol;
}

#define PYTHON(result, name, ...) ((result(*)(__VA_ARGS__))python_symbol(#name))

static void initialize_interpreter(void) {
    int *utf8_mode = dlsym(libpython, "Py_UTF8Mode");
    if (utf8_mode) *utf8_mode = 1;
    /* Naming the environment's interpreter is what puts its packages on the path. */
    wchar_t *program =
        PYTHON(wchar_t *, Py_DecodeLocale, const char *, size_t *)(acc_emulate_settings.python, NULL);
    PYTHON(void, Py_SetProgramName, const wchar_t *)(program);
    PYTHON(void, Py_InitializeEx, int)(0);
}

static void start_python(void) {
    libpython = dlopen(acc_emulate_settings.libpython, RTLD_NOW | RTLD_GLOBAL);
    if (!libpython) give_up("cannot load libpython", dlerror());
    char *locale = strdup(setlocale(LC_ALL, NULL));
    struct sigaction interrupt;
    sigaction(SIGINT, NULL, &interrupt);
    initialize_interpreter();
    /* The first import of `_signal` takes over SIGINT, so it must come before that is restored. */
    const char *code = "import gc, _signal; gc.disable()\n"
                       "from acc_emulate.runtime import entry; entry.start()";
    if (PYTHON(int, PyRun_SimpleString, const char *)(code))
        give_up("the runtime did not start", "see above");
    PYTHON(void *, PyEval_SaveThread, void)();
    has_thread_state = 1;
    sigaction(SIGINT, &interrupt, NULL);
    setlocale(LC_ALL, locale);
    free(locale);
    acc_emulate_started = 1;
}

/* Without a lasting thread state, every call would make and destroy one. */
static void keep_thread_state(void) {
    PYTHON(int, PyGILState_Ensure, void)();
    PYTHON(void *, PyEval_SaveThread, void)();
    has_thread_state = 1;
}

int thread_number(void) {
    if (!this_thread) this_thread = ++threads_seen;
    return this_thread;
}

int uses_directives(void) { return this_thread != 0; }

void enter_runtime(host_state *saved) {
    saved->error_number = errno;
    saved->trap = active_trap;
    active_trap = NULL;
    acc_emulate_depth++;
    feholdexcept(&saved->floating_point);
    pthread_mutex_lock(&lock);
}

void leave_runtime(const host_state *saved) {
    pthread_mutex_unlock(&lock);
    fesetenv(&saved->floating_point);
    acc_emulate_depth--;
    active_trap = saved->trap;
    errno = saved->error_number;
}

long call_python(const char *name, const void *caller, int thread, int count, const long *words) {
    if (run_is_over) return 0;
    if (!libpython) start_python();
    if (!has_thread_state) keep_thread_state();
    return acc_emulate_dispatch(name, caller, thread, count, words);
}

long acc_emulate_call(const char *name, const void *caller, int count, const long *words) {
    if (is_reference) return answer_in_reference(name, words);
    host_state saved;
    enter_runtime(&saved);
    long result = call_python(name, caller, thread_number(), count, words);
    leave_runtime(&saved);
    return result;
}
