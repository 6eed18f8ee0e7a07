/* Finds a section of more than the host has: past an array's bounds, or out of its block on the heap,
 * its static variable or its stack frame.
 *
 * A pool's parts have the bounds of the whole pool, and a local array behind a pointer those of its frame.
 */
#pragma once
#include "checks/checkers/faults.h"

void check_host_section(Checks *checks, const Cause *cause, const HostData *data, Range section, bool is_copied);
