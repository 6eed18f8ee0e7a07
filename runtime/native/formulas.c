/* Evaluates a manifest's formula for a tape. `HostMemory.program` writes the programs. */
#include <stddef.h>
#include <stdint.h>

#include "internal.h"

enum { NUMBER, LOAD, ADD, SUBTRACT, MULTIPLY, DIVIDE, LEAST, GREATEST };

typedef struct {
    long operation, first, second;
} instruction;

/* The size is negative for a signed integer. */
static long load(const void *address, long size) {
    switch (size) {
    case -1: return *(const int8_t *)address;
    case -2: return *(const int16_t *)address;
    case -4: return *(const int32_t *)address;
    case 1: return *(const uint8_t *)address;
    case 2: return *(const uint16_t *)address;
    case 4: return *(const uint32_t *)address;
    default: return *(const int64_t *)address;
    }
}

/* Returns whether the result fits, as it always does in Python. */
static int carry_out(instruction step, const long *results, long *result) {
    if (step.operation == NUMBER) return *result = step.first, 1;
    if (step.operation == LOAD) return (*result = load((const void *)step.first, step.second)) >= 0 || step.second < 0;
    long left = results[step.first], right = results[step.second];
    switch (step.operation) {
    case ADD: return !__builtin_add_overflow(left, right, result);
    case SUBTRACT: return !__builtin_sub_overflow(left, right, result);
    case MULTIPLY: return !__builtin_mul_overflow(left, right, result);
    case DIVIDE: return left != INT64_MIN && (*result = right ? left / right : 0, 1);
    case LEAST: return *result = left < right ? left : right, 1;
    default: return *result = left > right ? left : right, 1;
    }
}

static int evaluate(const instruction *program, long length, long *value) {
    long results[length];
    for (long at = 0; at < length; at++)
        if (!carry_out(program[at], results, &results[at])) return 0;
    *value = results[length - 1];
    return 1;
}

/* Returns whether the formula's value is outside the range. One that is inside goes to `kept`, if given. */
int acc_emulate_outside(const instruction *program, long length, long low, long high, long *kept) {
    trap guard;
    long value;
    if (sigsetjmp(guard.resume, 0)) return 1;
    active_trap = &guard;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    int is_inside = evaluate(program, length, &value) && low <= value && value <= high;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    active_trap = NULL;
    if (is_inside && kept) *kept = value;
    return !is_inside;
}
