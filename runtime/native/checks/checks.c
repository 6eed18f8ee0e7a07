#include "checks/checks.h"

#include <dlfcn.h>

#include "checks/checkers/hazards.h"
#include "checks/checkers/leaks.h"
#include "checks/checkers/pointers.h"
#include "checks/checkers/portability.h"
#include "checks/checkers/region_faults.h"
#include "checks/checkers/sections.h"
#include "checks/checkers/wasted_transfers.h"
#include "checks/effects/device_accesses.h"
#include "checks/effects/mappings.h"
#include "checks/effects/transfers.h"
#include "checks/hooks/root.h"
#include "checks/kernels/launches.h"
#include "data/device.h"

typedef struct {
    Listener listener;
    HookRoot *root;
    WastedTransfers wasted;
    bool transfer_changes_data;
} CheckListener;

static CheckListener *self(Listener *listener) { return CONTAINER_OF(listener, CheckListener, listener); }
static Checks *checks_of(Listener *listener) { return &self(listener)->root->checks; }

static void entering(Listener *listener, const Unit *unit, const DirectivePlan *site, UNUSED long device) {
    report_region_faults(checks_of(listener), unit, site, false);
}

static void mapped(Listener *listener, Mapping *mapping, UNUSED long queue, bool is_zeroed) {
    begin_history(mapping)->made_after = checks_of(listener)->launches;
    const DirectivePlan *site = mapping->cause.site;
    if (!site || site->construct == CONSTRUCT_ENTER_DATA) note_callers(mapping->history);
    self(listener)->wasted.newest_mapping = mapping->number;
    bool holds_siblings = mapping->cause.item && mapping->cause.item->sibling_group;
    if (mapping->cause.clause == WORD_CREATE && !holds_siblings)
        check_host_section(checks_of(listener), &mapping->cause, mapping->data, mapping->host.range, false);
    mark_dangling_pointers(checks_of(listener), mapping);
    mirror_mapping(checks_of(listener), mapping, is_zeroed);
}

static void counted(UNUSED Listener *listener, Mapping *mapping, const Cause *cause, const HostData *data,
                    long change) {
    if (mapping->history) note_count(mapping->history, cause, data, change);
}

static void unmapped(Listener *listener, Mapping *mapping, const Cause *cause, long queue) {
    Checks *checks = checks_of(listener);
    if (!mapping->history) return;
    note_removal(&checks->shadow, mapping);
    unmirror_mapping(checks, mapping);
    if (mapping->ownership != OWNERSHIP_PROGRAM) {
        begin_work(&checks->queues, (Work){ACTIVITY_REMOVAL, *cause, name_of(&mapping->cause)}, mapping->device, queue);
        free_block(checks, mapping->copy.range.start);
    }
    leave_pointers(checks, mapping);
    release_history(mapping->history);
}

static void transferring(Listener *listener, const Transfer *transfer) {
    Checks *checks = checks_of(listener);
    bool downloads = transfer->direction == DIRECTION_TO_HOST;
    Work work = {downloads ? ACTIVITY_DOWNLOAD : ACTIVITY_UPLOAD, *transfer->cause, name_of(transfer->cause)};
    check_host_section(checks, transfer->cause, transfer->data, range_of(transfer->section), true);
    if (downloads) note_download(&checks->shadow, transfer);
    begin_work(&checks->queues, work, transfer->device, transfer->queue);
    self(listener)->transfer_changes_data = mark_transfer(checks, transfer);
}

static void transferred(Listener *listener, const Transfer *transfer) {
    Shadow *shadow = &checks_of(listener)->shadow;
    if (transfer->mapping && transfer->mapping->history) note_transfer(transfer->mapping->history, transfer);
    tally_transfer(&self(listener)->wasted, shadow, transfer, self(listener)->transfer_changes_data);
    if (transfer->direction == DIRECTION_TO_HOST) fingerprint_download(shadow, range_of(transfer->section));
}

static void device_writing(Listener *listener, Range target, Address source, const Cause *cause, long device,
                           long queue) {
    begin_work(&checks_of(listener)->queues, (Work){ACTIVITY_CALL, *cause, ""}, device, queue);
    device_copies(checks_of(listener), target, source);
}

static void attached(Listener *listener, Mapping *container, const Attachment *attachment, Mapping *target,
                     UNUSED const HostData *data, UNUSED long queue) {
    Checks *checks = checks_of(listener);
    if (!container->history) return;
    repoint(checks, container, attachment->holder.range);
    note_pointer(checks, container, attachment->holder.range.start, target);
    if (target) note_base(block_at(&checks->shadow, target->copy.range.start), attachment->address);
}

static void detached(Listener *listener, Mapping *container, Range holder, UNUSED const Cause *cause,
                     UNUSED long queue) {
    if (!container->history) return;
    repoint(checks_of(listener), container, holder);
    note_pointer(checks_of(listener), container, holder.start, NULL);
}

static void allocated(Listener *listener, const Allocation *allocation) {
    unsigned marks = allocation->is_shared ? NO_MARKS : UNWRITTEN_MARKS;
    add_block(&checks_of(listener)->shadow, allocation->memory.range, DEVICE_BLOCK, marks);
}

static void freeing(Listener *listener, const Allocation *allocation, const Cause *cause, long queue) {
    begin_work(&checks_of(listener)->queues, (Work){ACTIVITY_REMOVAL, *cause, ""}, allocation->device, queue);
    free_block(checks_of(listener), allocation->memory.range.start);
    quarantine(checks_of(listener)->runtime->devices.items[allocation->device], allocation->memory.range.start);
}

static void launching(Listener *listener, const Launch *launch) {
    begin_checked_launch(&self(listener)->root->kernel, launch);
}

static void launched(Listener *listener, const Launch *launch, UNUSED double seconds) {
    end_checked_launch(&self(listener)->root->kernel, launch);
}

static void waited(Listener *listener, long device, const LongList *queues, long waiter, UNUSED const Cause *cause) {
    note_wait(&checks_of(listener)->queues, device, queues, waiter);
    retire_work(checks_of(listener));
    release_managed(checks_of(listener));
}

static void queued_call_access(Listener *listener, const CallMemory *memory, bool writes, const Cause *cause,
                               long device, long queue) {
    begin_work(&checks_of(listener)->queues, (Work){ACTIVITY_CALL, *cause, ""}, device, queue);
    Checks *checks = checks_of(listener);
    Block *block = shared_block_at(&checks->shadow, memory->whole.start, true);
    if (block) library_computes(checks, block, memory, writes);
}

static void library_access(Listener *listener, Range buffer, BufferUse use, bool is_on_device, const Cause *cause) {
    Checks *checks = checks_of(listener);
    const Actor actor = {HOST_WORK};
    begin_work(&checks->queues, (Work){ACTIVITY_CALL, *cause, ""}, 0, ASYNC_SYNC);
    if (is_on_device)
        library_uses_device(checks, buffer, use);
    else if (use == BUFFER_RESERVED)
        host_lends(checks, &actor, buffer);
    else if (use == BUFFER_READ)
        host_sends(checks, &actor, buffer);
    else if (find_host_mark(&checks->shadow.host, buffer, CLEAN) < end_of(buffer))
        host_writes(checks, &self(listener)->root->streams, &actor, buffer);
}

static void program_ended(Listener *listener, UNUSED int status) {
    Checks *checks = checks_of(listener);
    abandon_launch(&self(listener)->root->kernel);
    give_up_passed(checks);
    bool has_worse_faults = checks->occurrences.used;
    report_leaks(checks);
    if (!has_worse_faults) report_wasted_transfers(&self(listener)->wasted, checks->runtime);
}

void start_checks(Runtime *runtime) {
    HookRoot *root = &hook_root;
    CheckListener *own = NEW(CheckListener);
    own->root = root;
    own->listener = (Listener){
        .entering = entering,
        .mapped = mapped,
        .counted = counted,
        .unmapped = unmapped,
        .transferring = transferring,
        .transferred = transferred,
        .device_writing = device_writing,
        .attached = attached,
        .detached = detached,
        .allocated = allocated,
        .freeing = freeing,
        .launching = launching,
        .launched = launched,
        .waited = waited,
        .ordered = waited,
        .queued_call_access = queued_call_access,
        .library_access = library_access,
        .program_ended = program_ended,
    };
    root->checks.runtime = runtime;
    root->sees_all_code = runtime->settings->memory == MEMORY_SEPARATE && dlsym(RTLD_DEFAULT, ALL_CODE_IS_CHECKED);
    open_shadow(&root->checks.shadow);
    open_kernel_checks(&root->kernel, &root->checks);
    add_listener(runtime, &own->listener);
    listen_for_portability(&root->checks);
    __atomic_store_n(&root->leaves, root->checks.shadow.host.leaves, __ATOMIC_RELEASE);
}

void stop_checks(void) { __atomic_store_n(&hook_root.leaves, NULL, __ATOMIC_RELEASE); }
