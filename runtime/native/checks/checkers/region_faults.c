#include "checks/checkers/region_faults.h"

void report_region_fault(Checks *checks, const Unit *unit, const DirectivePlan *site, long position) {
    HashKey key = KEY((long)&REGION_FAULT_FACT, (long)site, position);
    if (count_repeat(checks, key)) return;
    RegionFault fact = {.unit = unit->tables->identity, .site = site->number, .position = position};
    report_first(checks, key, &REGION_FAULT_FACT, &fact, &site->place);
}

void report_region_faults(Checks *checks, const Unit *unit, const DirectivePlan *site, bool is_launched) {
    for (long at = 0; at < site->faults.count; at++)
        if (site->faults.items[at] == is_launched) report_region_fault(checks, unit, site, at);
}
