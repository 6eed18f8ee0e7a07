/* Follows bad values through the registers in which host code keeps them, or passes arguments and results. */
#pragma once
#include "checks/effects/host_loads.h"

/* A load whose value is not simply stored again. */
void host_loads_to_register(Checks *checks, const Actor *actor, Range range, HostAccess access);
/* A parameter, a result or a kept value has been stored, and takes what matches it. After a callee's last parameter,
 * any arguments that remain were scalars, and so are used. */
void host_receives(Checks *checks, Range variable, HostAccess access);
/* A call has returned, and the caller uses, keeps or drops one register of its result. */
void host_takes_result(Checks *checks, HostAccess access);
/* Optimised code may never store what it passes on, and nobody can tell whether it uses that. */
void give_up_passed(Checks *checks);
