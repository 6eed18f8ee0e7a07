/* How far the host's static and local variables reach, for pointers, which do not say. Each is empty if unknown. */
#pragma once
#include "process/process.h"

typedef struct {
    RangeTree objects;
    long images_read;
} StaticVariables;

/* By the symbol tables of the program and its libraries. */
Range static_variable_at(StaticVariables *variables, const Process *process, Address address);
/* The frame of this thread's function that holds an address, up to its return address. */
Range frame_at(Address address);
