#include "checks/hooks/fortran_arrays.h"

#include "base/gfortran.h"

/* Goes through an array in runs of adjacent elements. */
typedef struct {
    const FortranDescriptor *array;
    int joined; /* so many dimensions make a run */
    size_t run;
    long indices[MOST_FORTRAN_DIMENSIONS];
    Range rest; /* of the present run; empty at the end */
} Cursor;

long element_size_of(long array) { return ((const FortranDescriptor *)array)->element_size; }

static long step_along(const FortranDescriptor *array, int dimension) {
    return array->dimensions[dimension].stride * array->element_size;
}

static Cursor cursor_on(long descriptor) {
    const FortranDescriptor *array = (const FortranDescriptor *)descriptor;
    if (!array || !array->address) return (Cursor){0};
    Cursor cursor = {array, 0, array->element_size};
    for (int at = 0; at < array->rank; at++) {
        if (!extent_along(array, at)) return (Cursor){0};
        if (cursor.joined == at && step_along(array, at) == (long)cursor.run) {
            cursor.run *= extent_along(array, at);
            cursor.joined++;
        }
    }
    cursor.rest = (Range){array->address, cursor.run};
    return cursor;
}

static void advance(Cursor *cursor, size_t size) {
    cursor->rest = (Range){cursor->rest.start + size, cursor->rest.size - size};
    if (cursor->rest.size || !cursor->array) return;
    Address start = cursor->rest.start - cursor->run;
    for (int at = cursor->joined; at < cursor->array->rank; at++) {
        if (++cursor->indices[at] < extent_along(cursor->array, at)) {
            cursor->rest = (Range){start + step_along(cursor->array, at), cursor->run};
            return;
        }
        start -= step_along(cursor->array, at) * (cursor->indices[at] - 1);
        cursor->indices[at] = 0;
    }
}

void visit_array(Visitor *visit, long array, Address caller) {
    for (Cursor cursor = cursor_on(array); cursor.rest.size; advance(&cursor, cursor.rest.size))
        visit(cursor.rest, caller);
}

void visit_where(Visitor *visit, long array, long mask, bool truth, Address caller) {
    if (!mask) return visit_array(visit, array, caller);
    visit_array(code_reads, mask, caller);
    for (Cursor at = cursor_on(array), is = cursor_on(mask); at.rest.size && is.rest.size;) {
        if (!!*(const char *)is.rest.start == truth) visit((Range){at.rest.start, at.array->element_size}, caller);
        advance(&at, at.array->element_size);
        advance(&is, is.array->element_size);
    }
}

void visit_unpacked(Visitor *visit, long vector, long mask, Address caller) {
    for (Cursor at = cursor_on(vector), is = cursor_on(mask); at.rest.size && is.rest.size;) {
        if (*(const char *)is.rest.start) {
            visit((Range){at.rest.start, at.array->element_size}, caller);
            advance(&at, at.array->element_size);
        }
        advance(&is, is.array->element_size);
    }
}

static void copy_along(Cursor target, Cursor source, Address caller) {
    for (size_t size; (size = LESSER(target.rest.size, source.rest.size));) {
        code_copies(target.rest.start, (Range){source.rest.start, size}, caller);
        advance(&target, size);
        advance(&source, size);
    }
}

static Cursor endless_from(Address start) { return (Cursor){.rest = {start, SIZE_MAX}}; }

void copy_array(long target, long source, Address caller) { copy_along(cursor_on(target), cursor_on(source), caller); }
void copy_where(long target, long source, long mask, Address caller) {
    visit_array(code_reads, mask, caller);
    Cursor to = cursor_on(target), at = cursor_on(source), is = cursor_on(mask);
    for (size_t size = at.array ? at.array->element_size : 0; to.rest.size && at.rest.size && is.rest.size;) {
        if (*(const char *)is.rest.start) {
            code_copies(to.rest.start, (Range){at.rest.start, size}, caller);
            advance(&to, size);
        }
        advance(&at, size);
        advance(&is, is.array->element_size);
    }
}

static bool has_suspect_bytes(long array) {
    for (Cursor cursor = cursor_on(array); cursor.rest.size; advance(&cursor, cursor.rest.size))
        if (meets_mark(cursor.rest, SUSPECT)) return true;
    return false;
}

/* Its rank says how much of a descriptor there is. */
static FortranDescriptor descriptor_at(long descriptor) {
    const FortranDescriptor *array = (const FortranDescriptor *)descriptor;
    FortranDescriptor copy = {0};
    memcpy(&copy, array, (const char *)&array->dimensions[array->rank] - (const char *)array);
    return copy;
}

static void narrow(FortranDescriptor *array, int dimension, long first, long count) {
    array->address += first * step_along(array, dimension);
    array->dimensions[dimension].upper = array->dimensions[dimension].lower + count - 1;
}

void copy_spread(long target, long source, int dimension, Address caller) {
    if (!has_suspect_bytes(source)) return;
    for (long at = 0; at < extent_along((const FortranDescriptor *)target, dimension); at++) {
        FortranDescriptor slice = descriptor_at(target);
        narrow(&slice, dimension, at, 1);
        copy_array((long)&slice, source, caller);
    }
}

/* Returns false if the array has no line of that number. */
static bool narrow_to_line(FortranDescriptor *array, int dimension, long number) {
    for (int at = 0; at < array->rank; at++) {
        if (at == dimension) continue;
        long extent = extent_along(array, at);
        if (!extent) return false;
        narrow(array, at, number % extent, 1);
        number /= extent;
    }
    return !number;
}

/* Leaves out the elements that fall off either end. */
static void copy_line(FortranDescriptor to, FortranDescriptor from, int dimension, long shift, Address caller) {
    long extent = extent_along(&from, dimension);
    if (shift <= -extent || shift >= extent) return;
    long skipped = GREATER(shift, 0), filled = GREATER(-shift, 0);
    narrow(&to, dimension, filled, extent - skipped - filled);
    narrow(&from, dimension, skipped, extent - skipped - filled);
    copy_array((long)&to, (long)&from, caller);
}

void copy_shifted(long target, long source, Shifting how, Address caller) {
    if (!has_suspect_bytes(source)) return;
    Cursor shifts = cursor_on(how.shifts);
    for (long number = 0;; number++) {
        FortranDescriptor to = descriptor_at(target), from = descriptor_at(source);
        if (!narrow_to_line(&to, how.dimension, number) || !narrow_to_line(&from, how.dimension, number)) return;
        long shift = how.shift, extent = extent_along(&from, how.dimension);
        if (shifts.rest.size) {
            shift = shifts.array->element_size == sizeof(int) ? *(int *)shifts.rest.start : *(long *)shifts.rest.start;
            advance(&shifts, shifts.array->element_size);
        }
        if (how.is_circular) {
            shift = (shift % extent + extent) % extent;
            copy_line(to, from, how.dimension, shift - extent, caller);
        }
        copy_line(to, from, how.dimension, shift, caller);
    }
}

void pack_array(Address packed, long array, Address caller) {
    copy_along(endless_from(packed), cursor_on(array), caller);
}
void unpack_array(long array, Address packed, Address caller) {
    copy_along(cursor_on(array), endless_from(packed), caller);
}
