#include "checks/effects/host_arguments.h"

enum { MOST_PASSED = 32, PATIENCE = 256, RETURNED = -1 };

static void give_up(Checks *checks, const Passed *passed) {
    const CopiedBytes *copy = &passed->part.copy;
    size_t element_size = copy->fault->element_size;
    bool is_spare = may_be_padding(copy->fault) && (passed->record_size || element_size > sizeof(long));
    bool is_used = !passed->record_size && !passed->keeper;
    if (!is_spare) report_deferred(checks, copy->fault, copy->source + first_bit(copy->bytes), is_used);
}

void give_up_passed(Checks *checks) {
    Copies *copies = &checks->shadow.copies;
    EACH (passed, copies->passed) give_up(checks, passed);
    *copies_under_way() -= copies->passed.count;
    copies->passed.count = 0;
}

static void pass(Checks *checks, const Passed *passed) {
    Copies *copies = &checks->shadow.copies;
    if (copies->passed.count == MOST_PASSED) give_up_passed(checks);
    APPEND(copies->passed, *passed);
    ++*copies_under_way();
    copies->patience = PATIENCE;
}

static int keeper_of(HostAccess access) { return access.is_kept ? 1 + (access.first_bit << 6 | access.bit_count) : 0; }

/* What the same load kept before has not been stored, and must not be taken for its new value. */
static void give_up_kept(Checks *checks, int keeper) {
    Copies *copies = &checks->shadow.copies;
    for (long at = copies->passed.count - 1; at >= 0; at--) {
        if (copies->passed.items[at].keeper != keeper) continue;
        give_up(checks, &copies->passed.items[at]);
        copies->passed.items[at] = copies->passed.items[--copies->passed.count];
        --*copies_under_way();
    }
}

void host_loads_to_register(Checks *checks, const Actor *actor, Range range, HostAccess access) {
    Carried carried = {0};
    if (access.is_kept) give_up_kept(checks, keeper_of(access));
    if (access.computes)
        host_loads_operand(checks, actor, range, &carried);
    else
        host_loads_word(checks, actor, range, access.record_size, access.is_argument, &carried);
    size_t offset = access.channel * RECORD_UNIT;
    size_t size = access.record_size ? access.record_size * RECORD_UNIT : range.size;
    EACH (part, carried) {
        Passed passed = {{offset + part->offset, part->copy}, .keeper = keeper_of(access)};
        size_t record_size = part->copy.fault->record_size;
        if (record_size && !access.is_kept && (access.record_size || record_size == size)) passed.record_size = size;
        if (!passed.record_size && access.is_argument && !access.is_kept && access.first_bit)
            passed = (Passed){*part, .keeper = RETURNED, .registers = access.first_bit};
        if (passed.record_size > LARGEST_IN_REGISTERS) {
            give_up(checks, &passed);
            continue;
        }
        memcpy(passed.record, (char *)range.start - offset, passed.record_size);
        pass(checks, &passed);
    }
    release(carried.items);
}

void host_takes_result(Checks *checks, HostAccess access) {
    Copies *copies = &checks->shadow.copies;
    long kept = 0;
    EACH (passed, copies->passed) {
        if (passed->registers >> access.channel & 1) {
            passed->registers = access.is_kept || access.is_last ? 0 : passed->registers & ~(1 << access.channel);
            if (!passed->registers) passed->keeper = keeper_of(access);
            if (access.is_last) give_up(checks, passed);
            if (!passed->keeper) continue;
        }
        copies->passed.items[kept++] = *passed;
    }
    *copies_under_way() -= copies->passed.count - kept;
    copies->passed.count = kept;
}

/* The upper half of each word may be padding, which is not passed. */
static bool has_arrived(const Passed *passed, Range variable) {
    const Bits lower_halves = 0x0F0F;
    const CarriedPart *part = &passed->part;
    const char *bytes = (const char *)variable.start;
    size_t size = part->offset < variable.size ? variable.size - part->offset : 0;
    if (part->copy.bytes & (~low_bits(size) | differing_bytes(part->copy.values, bytes + part->offset, size)))
        return false;
    return !passed->record_size || (passed->record_size == variable.size &&
                                    !(differing_bytes(passed->record, bytes, variable.size) & lower_halves));
}

void host_receives(Checks *checks, Range variable, HostAccess access) {
    Copies *copies = &checks->shadow.copies;
    long kept = 0;
    Bits taken = 0; /* two arguments may be alike */
    EACH (passed, copies->passed) {
        Bits bytes = passed->part.copy.bytes << passed->part.offset;
        if (passed->keeper == keeper_of(access) && access.computes) {
            host_stores_result(checks, variable, &(Carried){&passed->part, 1});
        } else if (passed->keeper == keeper_of(access) && !(bytes & taken) && has_arrived(passed, variable)) {
            host_stores_copy(checks, variable, &(Carried){&passed->part, 1});
            taken |= bytes;
        } else if (access.is_last && !passed->record_size && !passed->keeper) {
            give_up(checks, passed);
        } else {
            copies->passed.items[kept++] = *passed;
        }
    }
    *copies_under_way() -= copies->passed.count - kept;
    copies->passed.count = kept;
}
