/* How a run ends. */
#pragma once
#include "process/process.h"

/* Only the first thread that would end the run gets past this; another waits for its end. False if this one has been
 * here. */
bool begin_ending(void);
/* The status that a program must end with, which would end with `status`, or by a signal if that is negative. It has
 * written its output. What was found is told meanwhile. */
int conclude(Process *process, int status);
bool has_error(const Process *process);
NORETURN void exit_now(int status);
/* After `ask` has given nothing. */
NORETURN void fail_on_request(Process *process, Text file);
