/* Reports the faults that show in a region's text, such as a reduction that its loop does not compute, once the
 * region runs. Code that never runs gets no error. */
#pragma once
#include "checks/checkers/faults.h"

/* When the directive starts, and again for those faults that need a launch. */
void report_region_faults(Checks *checks, const Unit *unit, const DirectivePlan *site, bool is_launched);
void report_region_fault(Checks *checks, const Unit *unit, const DirectivePlan *site, long position);
