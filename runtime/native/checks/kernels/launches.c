#include "checks/kernels/launches.h"

#include "checks/checkers/hazards.h"
#include "checks/checkers/lost_writes.h"
#include "checks/checkers/region_faults.h"
#include "checks/checkers/stale.h"
#include "checks/effects/host_loads.h"
#include "checks/effects/mappings.h"

void open_kernel_checks(KernelChecks *kernel, Checks *checks) {
    kernel->checks = checks;
    open_points(&kernel->points, checks);
    kernel->origins.points = &kernel->points;
    kernel->origins.unchecked_offset = checks->runtime->settings->memory == MEMORY_SEPARATE ? STORAGE_OFFSET : 0;
    kernel->races.origins = kernel->sweeps.origins = &kernel->origins;
}

void abandon_launch(KernelChecks *kernel) {
    if (!kernel->launch) return;
    settle_doubtful_store(&kernel->races);
    check_clock.bad_values = 0;
    forget_origins(&kernel->origins);
    forget_points(&kernel->points);
    kernel->launch = NULL;
}

static void bind_mapping(KernelChecks *kernel, const Binding *binding, const HostData *data) {
    Mapping *mapping = binding->mapping;
    Block *block = block_at(&kernel->checks->shadow, mapping->copy.range.start);
    if (data && mapping->history) note_view(mapping->history, data);
    if (!block) return;
    Mirror *mirror = mirror_at(block, mapping->copy.range.start);
    if (mirror) look_for_unseen_stores(kernel->checks, mirror);
    add_anchor(&kernel->origins, binding->address, block);
    note_base(block, binding->address);
    long launch = kernel->points.launch;
    if (block->passed_in == launch && block->passed_as == binding->address) block->passed_twice_in = launch;
    block->passed_in = launch;
    block->passed_as = binding->address;
}

/* `kernels` passes a scalar both ways, and takes the device's copy if there is one. */
static bool has_device_copy(const Launch *launch, long operand) {
    const ParameterPlanList *parameters = &launch->call.plan->parameters;
    for (long at = 0; at < parameters->count; at++)
        if (parameters->items[at].operand == operand && launch->bindings[at].mapping) return true;
    return false;
}

static void bind(KernelChecks *kernel, const ParameterPlan *parameter, const Binding *binding) {
    const HostData *data = parameter->operand == NO_INDEX ? NULL : &kernel->launch->values[parameter->operand];
    if (data && !data->variable) data = NULL;
    if (binding->mapping) {
        bind_mapping(kernel, binding, data);
    } else if (binding->size) {
        add_block(&kernel->checks->shadow, (Range){binding->address, binding->size}, SCRATCH_BLOCK, NO_MARKS);
    } else if (parameter->passing == PASSING_VALUE && parameter->reads && data &&
               !has_device_copy(kernel->launch, parameter->operand)) {
        Range host = {is_c_pointer(data) ? data->holder : data->address, parameter->size};
        host_reads(kernel->checks, &(Actor){HOST_WORK}, host);
    }
}

void begin_checked_launch(KernelChecks *kernel, const Launch *launch) {
    const KernelCall *call = &launch->call;
    Checks *checks = kernel->checks;
    abandon_launch(kernel);
    checks->kernel = *call;
    kernel->launch = launch;
    kernel->point_outside_array = NO_INDEX;
    kernel->points.launch = ++checks->launches;
    Work work = {ACTIVITY_KERNEL, site_cause(call->unit, call->site, CONSTRUCT_NAMES[call->site->construct]), ""};
    begin_work(&checks->queues, work, launch->device, call->queue);
    start_clock(&kernel->races, call);
    check_clock.lost_writes = check_clock.bit_field = 0;
    if (kernel->races.levels) report_region_faults(checks, call->unit, call->site, true);
    for (long at = 0; at < call->plan->parameters.count; at++)
        bind(kernel, &call->plan->parameters.items[at], &launch->bindings[at]);
}

static void watch_queued_managed(KernelChecks *kernel) {
    if (!work_is_queued(&kernel->checks->queues)) return;
    EACH (number, kernel->points.warm) {
        const Point *point = &kernel->points.table[*number];
        if (!point->block || !point->block->uses) continue;
        Address start = point->block->node.range.start;
        if (!is_emulated_address(start) || allocation_at(&kernel->checks->runtime->data.host.shared_allocations, start))
            watch_managed(kernel->checks, point->block, point->key.writes);
    }
}

void end_checked_launch(KernelChecks *kernel, const Launch *launch) {
    const LaunchPlan *plan = launch->call.plan;
    const LaunchPlanList *kernels = &launch->call.site->kernels;
    watch_queued_managed(kernel);
    abandon_launch(kernel);
    for (const Binding *binding = launch->bindings; binding < launch->bindings + plan->parameters.count; binding++)
        if (!binding->mapping && binding->size) free_block(kernel->checks, binding->address);
    if (plan == &kernels->items[kernels->count - 1]) mark_lost_writes(kernel->checks, launch);
}
