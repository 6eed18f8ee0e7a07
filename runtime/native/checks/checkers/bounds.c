#include "checks/checkers/bounds.h"

#include <stdlib.h>

#include "reports/fatal.h"

enum { FAR_OUTSIDE = 64 << 20 };

static Overrun describe_overrun(Checks *checks, const Actor *actor, const Block *block, Address address) {
    Range bounds = block->node.range;
    Mapping *own = mapping_behind(checks, bounds.start);
    const Mirror *neighbour = own ? present_mirror_at(&checks->shadow, to_host(own, address)) : NULL;
    return (Overrun){
        .access = describe_access(checks, actor),
        .device_address = address,
        .block_start = bounds.start,
        .block_size = bounds.size,
        .allocated_at = block->allocated_at,
        .allocation = optional_allocation(checks->runtime, allocation_behind(checks, bounds.start)),
        .history = optional_history(checks->runtime, own),
        .neighbour = optional_mapping(checks->runtime, mapping_of(neighbour) == own ? NULL : mapping_of(neighbour)),
    };
}

void report_outside_block(Checks *checks, const Actor *actor, const Block *block, Address address) {
    REPORT(checks, OUTSIDE_BLOCK_FACT, actor, NULL,
           (OutsideBlock){.overrun = describe_overrun(checks, actor, block, address)});
}

void check_wild_address(Checks *checks, const Actor *actor, const Block *block, Address address) {
    if (!block) fail_on_illegal_address(checks->runtime, address, actor->point, actor->subscripts);
    if (labs((long)offset_in(block, address)) <= (long)block->node.range.size + FAR_OUTSIDE) return;
    FarOutsideBlock fact = {.overrun = describe_overrun(checks, actor, block, address)};
    end_with_fault(checks->runtime, &FAR_OUTSIDE_BLOCK_FACT, &fact, place_of_actor(checks, actor));
}

static BoundMappingList describe_bindings(Runtime *runtime, const Launch *launch) {
    const ParameterPlanList *parameters = &launch->call.plan->parameters;
    BoundMapping *bound = TAKE(&runtime->records, BoundMapping, parameters->count);
    long count = 0;
    for (long at = 0; at < parameters->count; at++) {
        Mapping *mapping = launch->bindings[at].mapping;
        if (mapping) bound[count++] = (BoundMapping){parameters->items[at].name, describe_mapping(runtime, mapping)};
    }
    return (BoundMappingList){bound, count};
}

void report_outside_array(Checks *checks, const Actor *actor, const Launch *launch, Limit limit) {
    REPORT(checks, OUTSIDE_ARRAY_FACT, actor, NULL,
           (OutsideArray){.access = describe_access(checks, actor),
                          .subscript = limit.subscript,
                          .lower = limit.lower,
                          .extent = limit.extent,
                          .bound = describe_bindings(checks->runtime, launch)});
}
