/* The memory behind one argument of a GPU library's routine. */
#pragma once
#include "base/sections.h"

/* Shares of a call's work that do not mix, such as the transforms of a batch. Programs let them run over padding,
 * so one that reads unwritten memory is no fault yet: its results count as copies of that memory. */
typedef struct {
    long count;
    bool *is_unwritten; /* for each */
    void *origin;       /* the checks' record of the first such read */
} CallParts;

typedef struct {
    Section whole;
    long element_size;
    CallParts *parts; /* null if any result may depend on any of it */
    Section first_part;
    long part_stride;
    bool is_scratch; /* the call reads it, and then leaves nothing of use there */
} CallMemory;

static inline Section part_of(const CallMemory *memory, long number) {
    Section part = memory->first_part;
    part.start += number * memory->part_stride;
    return part;
}
