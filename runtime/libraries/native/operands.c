/* Tells the runtime what a call reads and writes. */
#include "calls.h"

enum { MOST_STEPS = 4 };

static char *address_in(const Operand *operand) { return *(char **)operand->variable; }

/* `kept` holds the result's steps. */
static Section section_of(const char *start, long size, const Step *steps, long count, Step kept[MOST_STEPS]) {
    Section memory = {(Address)start, size, size, 0, kept};
    for (const Step *step = steps; step < steps + count; step++) {
        if (step->count <= 0) return contiguous((Address)start, 0);
        if (step->count == 1 || !step->stride) continue;
        long stride = labs(step->stride) * size, reach = (step->count - 1) * stride;
        if (step->stride < 0) memory.start -= reach;
        memory.size += reach;
        if (!memory.step_count && stride == memory.run)
            memory.run += reach;
        else
            kept[memory.step_count++] = (Step){step->count, stride};
    }
    return memory;
}

static void *use_from(Call *call, const Operand *operand, const char *start, const Step *steps, long count, Use use) {
    long size = operand->element_size;
    Step kept[MOST_STEPS], kept_of_part[MOST_STEPS], last = steps[count - 1];
    CallMemory memory = {section_of(start, size, steps, count, kept), size, .is_scratch = operand->mode & SCRATCH};
    if (operand->mode & IN_PARTS && last.count > 1) {
        if (!call->parts.count) call->parts = (CallParts){last.count, scratch(call, last.count, sizeof(bool))};
        memory.parts = &call->parts;
        memory.first_part = section_of(start, size, steps, count - 1, kept_of_part);
        memory.part_stride = last.stride * size;
    }
    int argument = GREATER(operand->argument - call->missing_arguments, 0);
    char *usable = acc_emulate_call_uses(
        &call->origin, &(CallOperand){operand->parameter, argument, memory, operand->mode & POINTERS}, use);
    return usable + ((Address)start - memory.whole.start);
}

void *use_elements(Call *call, const Operand *operand, const Step *steps, long count, Use use) {
    return use_from(call, operand, address_in(operand), steps, count, use);
}

void *use_array(Call *call, Text parameter, const void *address, long count, long element_size, Use use) {
    call->last_address = (Address)address;
    return use_elements(call, &(Operand){parameter, 0, &address, element_size}, &(Step){count, 1}, 1, use);
}

static bool is_empty(const Shape *shape) { return shape->rows <= 0 || shape->columns <= 0 || shape->count <= 0; }

/* The part of a column that counts, from the start of the matrix. Its size may be below 0. */
static Range part_of_column(const Shape *shape, long column) {
    long first = GREATER(0, column - shape->above), last = LESSER(shape->rows - 1, column + shape->below);
    long shift = shape->is_band ? GREATER(shape->above, 0) - column : 0;
    return (Range){column * shape->leading + first + shift, GREATER(last - first + 1, 0)};
}

static void *use_matrices(Call *call, const Operand *operand, const char *start, Step batch, Use use) {
    const Shape *shape = &operand->shape;
    if (!shape->is_band && shape->below >= shape->rows && shape->above >= shape->columns)
        return use_from(call, operand, start, (Step[]){{shape->rows, 1}, {shape->columns, shape->leading}, batch}, 3,
                        use);
    long reach = 0;
    for (long column = 0; column < shape->columns; column++)
        if (part_of_column(shape, column).size) reach = end_of(part_of_column(shape, column));
    bool is_on_host = use == READS_HOST || use == WRITES_HOST;
    void *usable =
        is_on_host ? (void *)start : use_from(call, operand, start, (Step[]){{reach, 1}, batch}, 2, SPANS_DEVICE);
    for (long column = 0; column < shape->columns; column++) {
        Range part = part_of_column(shape, column);
        use_from(call, operand, start + part.start * operand->element_size, (Step[]){{part.size, 1}, batch}, 2, use);
    }
    return usable;
}

static void *use_operand(Call *call, const Operand *operand, Use use) {
    const Shape *shape = &operand->shape;
    if (!(operand->mode & POINTERS))
        return use_matrices(call, operand, address_in(operand), (Step){shape->count, shape->stride}, use);
    Operand table = {operand->parameter, operand->argument, operand->variable, POINTER_SIZE};
    char **pointers = use_elements(call, &table, &(Step){shape->count, 1}, 1, READS_DEVICE);
    char **usable = scratch(call, shape->count, POINTER_SIZE);
    for (long at = 0; at < shape->count; at++) usable[at] = use_matrices(call, operand, pointers[at], (Step){1}, use);
    return usable;
}

/* Fortran's modules set the pointer mode from where the scalars lie. */
static bool is_on_host(const Call *call, const Operand *operand) {
    if (!(operand->mode & BY_POINTER_MODE)) return call->is_on_host || operand->mode & ON_HOST;
    return call->is_fortran ? !acc_emulate_is_device_memory(address_in(operand)) : !call->has_device_scalars;
}

bool take_operands(Call *call, Operand *operands, long count) {
    Operand *end = operands + count;
    bool has_results = false, has_work = false;
    for (Operand *each = operands; each < end; each++) {
        each->shape.flaw.argument = each->argument - call->missing_arguments;
        if (refuses(call, each->shape.flaw)) return false;
        has_results |= each->mode & WRITES;
        if (is_empty(&each->shape) || (each->mode & MAY_BE_NULL && !address_in(each))) each->mode &= POINTERS;
        has_work |= each->mode & WRITES;
    }
    if (has_results && !has_work) return false;
    void *usable[count];
    for (Operand *each = operands; each < end; each++)
        if (each->mode & READS)
            usable[each - operands] = use_operand(call, each, is_on_host(call, each) ? READS_HOST : READS_DEVICE);
    for (Operand *each = operands; each < end; each++) {
        if (each->mode & WRITES_ALL) each->shape = diagonals(each->shape, each->shape.rows, each->shape.columns, false);
        if (each->mode & WRITES && !is_on_host(call, each))
            usable[each - operands] = use_operand(call, each, WRITES_DEVICE);
    }
    for (Operand *each = operands; each < end; each++) {
        if (!(each->mode & WRITES) || !is_on_host(call, each)) continue;
        if (!call->is_on_host && !(each->mode & AT_ONCE)) acc_call_waits(&call->origin);
        usable[each - operands] = use_operand(call, each, WRITES_HOST);
    }
    for (Operand *each = operands; each < end; each++) {
        if (each->mode & (READS | WRITES))
            *(void **)each->variable = usable[each - operands];
        else if (each->shape.count > 0 && each->mode & POINTERS)
            *(void **)each->variable = scratch(call, each->shape.count, POINTER_SIZE);
    }
    return true;
}
