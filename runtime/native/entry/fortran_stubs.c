/* Turns gfortran's descriptors into operands. `runtime/fortran/stubs.f90` declares these procedures. */
#include "base/gfortran.h"
#include "base/sections.h"
#include "entry/stubs.h"

enum { HEADER_WORDS = 4, DIMENSION_WORDS = 3 };

typedef struct {
    FortranDescriptor data;
    const struct {
        int hash;
        long size;
    } *dynamic_type;
} Polymorphic;

/* What earlier calls have said about the next variable to be pushed. */
typedef struct {
    const void *holder;
    long component_offset, component_size;
    bool spelt_out;
    int lower_count;
} Remarks;

static THREAD_LOCAL Remarks next;
static THREAD_LOCAL long lowers[MOST_DIMENSIONS];
static THREAD_LOCAL int on_host;

static void push(const long *words, long count) {
    next = (Remarks){0};
    acc_emulate_push(words, count);
}

static long integer_value(const FortranDescriptor *value) {
    switch (value->element_size) {
    case 1: return *(const int8_t *)value->address;
    case 2: return *(const int16_t *)value->address;
    case 4: return *(const int32_t *)value->address;
    default: return *(const int64_t *)value->address;
    }
}

static void push_array(const FortranDescriptor *array, long size, long span, bool assumed_size) {
    long *word = room_for_operand(HEADER_WORDS + DIMENSION_WORDS * array->rank);
    *word++ = (long)array->address + next.component_offset;
    *word++ = (long)next.holder;
    *word++ = next.component_size ? next.component_size : size;
    *word++ = array->rank;
    for (int d = 0; d < array->rank; d++) {
        long extent = array->dimensions[d].upper - array->dimensions[d].lower + 1;
        *word++ = d < next.lower_count ? lowers[d] : 1;
        *word++ = assumed_size && d == array->rank - 1 ? -1 : extent > 0 ? extent : 0;
        *word++ = array->dimensions[d].stride * span;
    }
    next = (Remarks){0};
}

EXPORT void acc_emulate_push_value_(const FortranDescriptor *value) {
    long word = integer_value(value);
    push(&word, 1);
}

EXPORT int acc_emulate_is_true_(const FortranDescriptor *value) { return integer_value(value) != 0; }

EXPORT void acc_emulate_push_variable_(const FortranDescriptor *variable, const bool *assumed_size) {
    if (next.spelt_out) {
        long words[] = {(long)variable->address, (long)next.holder, 1, 1, 1, variable->element_size, 1};
        push(words, sizeof words / sizeof *words);
        return;
    }
    /* gfortran gives a string's span wrongly at times, and strings are never strided by less than their length. */
    long span = variable->type == FORTRAN_CHARACTER ? variable->element_size : variable->span;
    push_array(variable, variable->element_size, span ? span : variable->element_size, assumed_size);
}

EXPORT void acc_emulate_push_object_(const Polymorphic *variable, const bool *assumed_size) {
    const FortranDescriptor *array = &variable->data;
    long size = array->type == FORTRAN_CHARACTER ? array->element_size : variable->dynamic_type->size;
    push_array(array, size, size, assumed_size);
}

EXPORT void acc_emulate_push_type_(const Polymorphic *variable) {
    long words[HEADER_WORDS] = {(long)&variable->dynamic_type->hash, 0, sizeof(int), 0};
    push(words, HEADER_WORDS);
}

EXPORT void acc_emulate_push_nothing_(long rank, long element_size) {
    FortranDescriptor nothing = {.rank = (signed char)rank};
    for (int d = 0; d < rank; d++) {
        nothing.dimensions[d].stride = nothing.dimensions[d].lower = 1;
    }
    push_array(&nothing, element_size, element_size, false);
}

EXPORT void acc_emulate_push_in_place_(long rank, long element_size, const long *extents, const Address *addresses) {
    FortranDescriptor array = {.address = addresses[0], .rank = (signed char)rank};
    for (int d = 0; d < rank; d++) {
        array.dimensions[d].lower = 1;
        array.dimensions[d].upper = extents[d];
        array.dimensions[d].stride = extents[d] > 1 ? (long)(addresses[d + 1] - addresses[0]) : element_size;
    }
    push_array(&array, element_size, 1, false);
}

/* Host code declares this itself, with a pointer or allocatable dummy of the variable's own type. */
EXPORT void acc_emulate_hold_(const void *holder) { next.holder = holder; }

/* And this, which gives a pointer that has a variable's bounds its strides too. A pointer to a member counts them in
 * whole objects, its span, which an assumed-shape dummy ignores. So they become elements where they can. */
EXPORT void acc_emulate_take_strides_(FortranDescriptor *pointer, const FortranDescriptor *variable) {
    long size = variable->element_size, span = variable->span ?: size;
    bool is_multiple = size && span % size == 0;
    pointer->offset = 0;
    pointer->span = is_multiple ? size : span;
    for (int d = 0; d < variable->rank; d++) {
        pointer->dimensions[d].stride = variable->dimensions[d].stride * (is_multiple ? span / size : 1);
        pointer->offset -= pointer->dimensions[d].lower * pointer->dimensions[d].stride;
    }
}

/* Aims a pointer at the member of `size` bytes at `offset` in each element. With no size it is for a CONTIGUOUS dummy,
 * and takes whole elements. It is left null if no such pointer can describe them. */
EXPORT void acc_emulate_view_(FortranDescriptor *pointer, const FortranDescriptor *array, long offset, long size) {
    long element_size = size ?: array->element_size, dense = 1;
    pointer->address = pointer->offset = pointer->version = pointer->attribute = 0;
    if (!element_size || array->element_size % element_size) return;
    for (int d = 0; d < array->rank; dense *= extent_along(array, d++)) {
        long stride = array->dimensions[d].stride * (array->element_size / element_size);
        if (!size && stride != dense && extent_along(array, d) > 1) return;
        pointer->dimensions[d].stride = size ? stride : dense;
        pointer->dimensions[d].lower = 1;
        pointer->dimensions[d].upper = extent_along(array, d);
        pointer->offset -= pointer->dimensions[d].stride;
    }
    pointer->span = pointer->element_size = element_size;
    pointer->rank = array->rank;
    pointer->type = array->type;
    if (dense && array->address) pointer->address = array->address + offset;
}

EXPORT void acc_emulate_hold_in_variable_(const FortranDescriptor *parent, long offset) {
    next.holder = parent->address ? (char *)parent->address + offset : NULL;
}

EXPORT void acc_emulate_hold_in_object_(const Polymorphic *parent, long offset) {
    acc_emulate_hold_in_variable_(&parent->data, offset);
}

EXPORT void acc_emulate_select_component_(long offset, long size) {
    next.component_offset = offset;
    next.component_size = size;
}

EXPORT void acc_emulate_lower_bound_(long lower) { lowers[next.lower_count++] = lower; }

EXPORT void acc_emulate_spell_out_(void) { next.spelt_out = true; }

EXPORT void acc_emulate_run_(long unit, long site, long operands) {
    on_host = acc_emulate_directive(unit, (int)site, (int)operands) != 0;
}

EXPORT int acc_emulate_on_host_(void) { return on_host; }

EXPORT void acc_emulate_skip_(long unit, long site) { acc_emulate_skip(unit, (int)site); }

EXPORT void acc_emulate_end_(long unit, long site) { acc_emulate_end(unit, (int)site); }

EXPORT void *acc_emulate_device_address_(long n) { return acc_emulate_device_address((int)n); }

EXPORT void *acc_emulate_variable_address_(const FortranDescriptor *variable) { return (void *)variable->address; }

EXPORT void *acc_emulate_object_address_(const Polymorphic *variable) { return (void *)variable->data.address; }

/* Under `-Msecond_underscore` and `-ff2c`, gfortran gives each of these names one more underscore. */
#define WITH_SECOND_UNDERSCORE(name) EXPORT extern __typeof__(name##_) name##__ __attribute__((alias(#name "_")))
WITH_SECOND_UNDERSCORE(acc_emulate_push_value);
WITH_SECOND_UNDERSCORE(acc_emulate_is_true);
WITH_SECOND_UNDERSCORE(acc_emulate_push_variable);
WITH_SECOND_UNDERSCORE(acc_emulate_push_object);
WITH_SECOND_UNDERSCORE(acc_emulate_push_type);
WITH_SECOND_UNDERSCORE(acc_emulate_push_nothing);
WITH_SECOND_UNDERSCORE(acc_emulate_push_in_place);
WITH_SECOND_UNDERSCORE(acc_emulate_hold);
WITH_SECOND_UNDERSCORE(acc_emulate_take_strides);
WITH_SECOND_UNDERSCORE(acc_emulate_view);
WITH_SECOND_UNDERSCORE(acc_emulate_hold_in_variable);
WITH_SECOND_UNDERSCORE(acc_emulate_hold_in_object);
WITH_SECOND_UNDERSCORE(acc_emulate_select_component);
WITH_SECOND_UNDERSCORE(acc_emulate_lower_bound);
WITH_SECOND_UNDERSCORE(acc_emulate_spell_out);
WITH_SECOND_UNDERSCORE(acc_emulate_run);
WITH_SECOND_UNDERSCORE(acc_emulate_on_host);
WITH_SECOND_UNDERSCORE(acc_emulate_skip);
WITH_SECOND_UNDERSCORE(acc_emulate_end);
WITH_SECOND_UNDERSCORE(acc_emulate_device_address);
WITH_SECOND_UNDERSCORE(acc_emulate_variable_address);
WITH_SECOND_UNDERSCORE(acc_emulate_object_address);
