/* What libgfortran does to the arrays that it is given. Each is the address of a descriptor, or 0. */
#pragma once
#include "checks/hooks/root.h"

typedef void Visitor(Range range, Address caller);

long element_size_of(long array);
void visit_array(Visitor *visit, long array, Address caller);
void visit_where(Visitor *visit, long array, long mask, bool truth, Address caller);
/* As many of the vector's elements as the mask has true ones. */
void visit_unpacked(Visitor *visit, long vector, long mask, Address caller);
/* In the order of their elements, as far as both go. */
void copy_array(long target, long source, Address caller);
void copy_where(long target, long source, long mask, Address caller);
/* These follow a store to all of the target, and pass on only the marks. Dimensions count from 0. */
void copy_spread(long target, long source, int dimension, Address caller);
/* Each line along the dimension moves by its own element of `shifts`, or without that array by `shift`. */
typedef struct {
    int dimension;
    bool is_circular;
    long shift, shifts;
} Shifting;
void copy_shifted(long target, long source, Shifting how, Address caller);
void pack_array(Address packed, long array, Address caller);
void unpack_array(long array, Address packed, Address caller);
