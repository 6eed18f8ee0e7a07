#include "data/items.h"

#include "data/clauses.h"
#include "data/declared.h"
#include "data/formulas.h"

static long read_on_device(Reader *reader, Address host, long size) {
    const DeviceReader *own = (DeviceReader *)reader;
    Device *device = own->device;
    const Mapping *mapping = mapping_at(&device->table, host);
    long copy = 0;
    if (mapping || is_shared(&device->context->host, host)) complete_work(device->backend, own->queue);
    if (mapping) read_device(device->backend, &copy, to_device(mapping, host), LESSER(size < 0 ? -size : size, 8));
    return read_integer(mapping ? (Address)&copy : host, size);
}

DeviceReader device_reader(Device *device, long queue) { return (DeviceReader){{read_on_device}, device, queue}; }

static bool tests_presence(int word) { return word == WORD_PRESENT || word == WORD_NO_CREATE; }

static bool means_pointer_itself(const Items *items, const ItemPlan *item, const HostData *data) {
    if (is_same_text(item->name, "this")) return false;
    const Mapping *container = mapping_at(&items->device->table, data->holder);
    bool is_own = container && is_same_text(name_of(&container->cause), item->name);
    if (items->site->construct == CONSTRUCT_EXIT_DATA) return is_own;
    if (!creates(item->clause)) return container;
    if (container) return is_own;
    if (item->has_section_too || !items->device->context->settings->accepts_extensions) return true;
    return items->site->construct == CONSTRUCT_ENTER_DATA && !data->variable->is_record;
}

/* A C pointer with no bounds is a scalar to the specification, but programs mean its target. */
static Claim *claim_bare_pointer(Items *items, const ItemPlan *item, const Request *request) {
    static const RangePlan first_element = {.stride = {1}, .is_index = true};
    const HostData *data = request->data;
    const Listeners *listeners = items->device->listeners;
    int word = item->clause;
    if (is_openmp(&request->cause) && data->holder && !is_same_text(item->name, "this"))
        return claim_pointer_itself(&items->claims, word, request);
    if (data->axes[0].extent != UNKNOWN_EXTENT && !tests_presence(word)) /* a parameter `a[N]` */
        return claim_section(&items->claims, listeners, word, request, (RangePlanList){0}, NULL);
    bool is_there =
        data->address && look_up(items->device, claim_open_ended(&(Claims){items->claims.arena}, word, request));
    if (!is_there && data->holder && means_pointer_itself(items, item, data))
        return claim_pointer_itself(&items->claims, word, request);
    if (word != WORD_HOST && word != WORD_DEVICE && (is_there || !creates(word)))
        return claim_open_ended(&items->claims, word, request);
    return claim_section(&items->claims, listeners, word, request, (RangePlanList){&first_element, 1}, NULL);
}

/* If the program mapped a `T**` table itself, the rows are its own affair too. */
static RangePlanList ranges_of(const Items *items, const ItemPlan *item, const HostData *data) {
    const PresentTable *table = &items->device->table;
    RangePlanList ranges = item->ranges;
    if (item->is_implicit && data->variable->indirect &&
        (made_from(table, data->address) || mapping_at(table, data->address)))
        ranges.count = LESSER(ranges.count, direct_rank(data));
    return ranges;
}

/* OpenMP's allocatable components come and go with their parent. */
static bool takes_members_along(const Items *items, const Claim *claim) {
    const Cause *cause = &claim->request.cause;
    if (!is_openmp(cause)) return items->device->context->settings->deep_copy && !tests_presence(claim->word);
    if (is_implicit(cause) || claim->word == WORD_USE_DEVICE || claim->request.data->variable->record == NO_INDEX)
        return false;
    const Mapping *mapping = overlapping(&items->device->table, range_of(&claim->section));
    if (items->site->construct == CONSTRUCT_UPDATE) return mapping;
    if (items->site->construct != CONSTRUCT_EXIT_DATA) return !mapping;
    return mapping && (mapping->structured + mapping->dynamic == 1 || cause->item->modifiers & MODIFIER_FINALIZE);
}

static const FormulaPlan *constant_formula(Arena *arena, long value) { return BOXED(arena, (FormulaPlan){value}); }

/* An implicit section is worked out from the host's values, but the kernel may find others on the device. It then
 * takes in what both would reach. Returns whether that is so. */
static bool widen_for_device_values(const Items *items, RangePlanList *ranges) {
    Arena *arena = items->claims.arena;
    DeviceReader reader = device_reader(items->device, ASYNC_SYNC);
    RangePlan *widened = NULL;
    for (long at = 0; at < ranges->count; at++) {
        const FormulaPlan *ends[] = {ranges->items[at].first, ranges->items[at].last};
        for (int is_last = false; is_last <= true; is_last++) {
            if (!ends[is_last] || !ends[is_last]->instructions.count) continue;
            long on_host = evaluate(ends[is_last], items->values);
            long on_device = run_formula(ends[is_last], items->values, &reader.reader);
            if (on_host == on_device) continue;
            if (!widened)
                widened = memcpy(TAKE(arena, RangePlan, ranges->count), ranges->items, ranges->count * sizeof *widened);
            if (is_last)
                widened[at].last = constant_formula(arena, GREATER(on_host, on_device));
            else
                widened[at].first = constant_formula(arena, LESSER(on_host, on_device));
        }
    }
    if (widened) ranges->items = widened;
    return widened;
}

static Claim *claim_item(Items *items, const ItemPlan *item, const HostData *data, HashTable *followed) {
    Device *device = items->device;
    if (item->modifiers & MODIFIER_POINTEE) {
        HostData pointee = *data;
        pointee.address = read_integer(data->address, -POINTER_SIZE);
        data = BOXED(items->claims.arena, pointee);
    }
    Request request = {item_cause(items->unit, items->site, item), data};
    int word = item->clause;
    if (data->variable->form == FORM_ALLOCATABLE && items->site->construct != CONSTRUCT_EXIT_DATA)
        follow_reallocation(device, items->claims.arena, &request);
    if (!item->ranges.count && (word == WORD_ATTACH || word == WORD_DETACH || word == WORD_USE_DEVICE))
        return claim_open_ended(&items->claims, word, &request);
    if (!item->ranges.count && !item->is_implicit && data->rank && is_c_pointer(data))
        return claim_bare_pointer(items, item, &request);
    RangePlanList ranges = ranges_of(items, item, data);
    bool may_map = item->is_implicit && ranges.count && creates(word) && !made_from(&device->table, data->address) &&
                   !is_shared(&device->context->host, data->address);
    if (may_map && widen_for_device_values(items, &ranges) && word == WORD_COPYOUT) word = WORD_COPY;
    Claim *claim = claim_section(&items->claims, device->listeners, word, &request, ranges, items->values);
    if (is_fortran(data) && takes_members_along(items, claim))
        claim_members(&items->claims, device->listeners, claim, followed);
    return claim;
}

static void join_common_blocks(Items *items) {
    const ItemPlanList *all = &items->site->items;
    long latest = 0;
    EACH (item, *all) {
        Claim *first = items->of_item[item - all->items];
        if (item->block_group <= latest || !first) continue;
        latest = item->block_group;
        if (!join_common_block(&items->claims, first, &items->device->table)) continue;
        EACH (member, *all)
            if (member->block_group == latest) items->of_item[member - all->items] = first;
    }
}

/* The members of one record share a mapping, which also holds the pointers among them. */
static void join_siblings(const Items *items, long group) {
    Address start = UINTPTR_MAX, end = 0;
    for (int pass = 0; pass < 2; pass++)
        EACH (item, items->site->items) {
            Claim *claim = items->of_item[item - items->site->items.items];
            if (item->sibling_group != group || !claim || !claim->request.data) continue;
            const HostData *data = claim->request.data;
            bool is_within = data->variable->form == FORM_OBJECT || data->variable->form == FORM_ARRAY;
            Range own = is_within ? range_of(&claim->section) : (Range){data->holder, holder_size(data)};
            if (!own.start || !own.size) continue;
            start = LESSER(start, own.start);
            end = GREATER(end, end_of(own));
            if (pass && is_within) claim->siblings = (Range){start, end - start};
        }
}

void resolve_items(Items *items) {
    const DirectivePlan *site = items->site;
    HashTable followed = {0};
    bool has_blocks = false;
    long groups = 0;
    Claim **claim = items->of_item = TAKE(items->claims.arena, Claim *, site->items.count);
    EACH (item, site->items) {
        bool is_claimed = !item->component && item->clause != WORD_DEVICEPTR && item->clause != WORD_LINK;
        *claim++ = is_claimed ? claim_item(items, item, &items->values[item->operand], &followed) : NULL;
        has_blocks |= item->block_group;
        groups = GREATER(groups, item->sibling_group);
    }
    for (long group = 1; group <= groups; group++) join_siblings(items, group);
    if (followed.used) clear_table(&followed);
    if (has_blocks && site->construct != CONSTRUCT_UPDATE && site->construct != CONSTRUCT_HOST_DATA)
        join_common_blocks(items);
}

/* The members of a record that this construct has only now brought to the device. */
static void claim_components(Items *items, long made_before) {
    Arena *arena = items->claims.arena;
    HashTable followed = {0};
    EACH (item, items->site->items) {
        if (!item->component) continue;
        const HostData *parent = &items->values[item->operand];
        const Mapping *container = mapping_at(&items->device->table, parent->address);
        Address holder =
            container && container->number > made_before ? follow(parent->address, &item->component->offsets) : 0;
        HostData member;
        if (holder &&
            member_data(arena, items->unit, variable_at(items->unit, item->component->variable), holder, &member))
            items->of_item[item - items->site->items.items] = claim_item(items, item, BOXED(arena, member), &followed);
    }
    clear_table(&followed);
}

void enter_items(Items *items, long queue, bool is_structured) {
    Device *device = items->device;
    long made_before = device->context->mappings_made;
    enter_claims(device, items->claims.first, queue, is_structured);
    if (device->context->mappings_made > made_before) {
        const Claim *entered = items->claims.last;
        claim_components(items, made_before);
        enter_claims(device, entered->next, queue, is_structured);
    }
    attach_claims(device, items->claims.first, queue);
}
