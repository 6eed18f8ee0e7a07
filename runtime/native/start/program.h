/* Between the runtime and what only programs are linked with. */
#pragma once

typedef struct {
    const int *work_is_owed;
    void (*catch_up)(const void *caller);
    void (*before_main)(void);
    int (*conclude)(int status);
    void (*before_exec)(void);
} ProgramHooks;

const ProgramHooks *acc_emulate_program_hooks(void);
