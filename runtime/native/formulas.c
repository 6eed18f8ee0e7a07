/* Evaluates a manifest's formula for a tape. `HostMemory.postfix` writes the programs. */
#include <stddef.h>
#include <stdint.h>

#include "internal.h"

enum { END, NUMBER, LOAD, ADD, SUBTRACT, MULTIPLY, DIVIDE, LEAST, GREATEST };

static long load(const void *address, long size, long is_signed) {
    switch (size) {
    case 1: return is_signed ? *(const int8_t *)address : (long)*(const uint8_t *)address;
    case 2: return is_signed ? *(const int16_t *)address : (long)*(const uint16_t *)address;
    case 4: return is_signed ? *(const int32_t *)address : (long)*(const uint32_t *)address;
    default: return *(const int64_t *)address;
    }
}

/* Python's integers are unbounded, so a value that does not fit counts as having no result. */
static int evaluate(const long *program, long depth, long *result) {
    long stack[depth], *top = stack - 1;
    for (long operation; (operation = *program++) != END;) {
        if (operation == NUMBER) {
            *++top = *program++;
        } else if (operation == LOAD) {
            *++top = load((const void *)program[0], program[1], program[2]);
            if (*top < 0 && !program[2]) return 0;
            program += 3;
        } else {
            long right = *top--, left = *top;
            if (operation == ADD && __builtin_add_overflow(left, right, top)) return 0;
            if (operation == SUBTRACT && __builtin_sub_overflow(left, right, top)) return 0;
            if (operation == MULTIPLY && __builtin_mul_overflow(left, right, top)) return 0;
            if (operation == DIVIDE && left == INT64_MIN) return 0;
            if (operation == DIVIDE) *top = right ? left / right : 0;
            if (operation == LEAST) *top = left < right ? left : right;
            if (operation == GREATEST) *top = left > right ? left : right;
        }
    }
    *result = *top;
    return 1;
}

/* Returns whether the formula's value is outside the range. One that is inside goes to `kept`, if given. */
int acc_emulate_outside(const long *program, long depth, long low, long high, long *kept) {
    trap guard;
    long value;
    if (sigsetjmp(guard.resume, 0)) return 1;
    active_trap = &guard;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    int is_inside = evaluate(program, depth, &value) && low <= value && value <= high;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    active_trap = NULL;
    if (is_inside && kept) *kept = value;
    return !is_inside;
}
