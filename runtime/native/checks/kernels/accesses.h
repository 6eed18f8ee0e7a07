/* Checks one load or store of a kernel, when its window did not let it pass. */
#pragma once
#include "checks/checkers/bounds.h"
#include "checks/checkers/stale.h"
#include "checks/kernels/races.h"
#include "checks/kernels/sweeps.h"

/* All that checking a launch needs. */
typedef struct {
    Checks *checks;
    const Launch *launch; /* while its kernel runs */
    Points points;
    Origins origins;
    Races races;
    Sweeps sweeps;
    SavedAccess unwritten_load; /* whose value is about to be stored */
    StaleLoad stale_load;       /* the same */
    long point_outside_array;   /* one access that leaves both its array and its block counts once */
} KernelChecks;

/* These are as their namesakes in `kernel_checks.h` describe. */
Address access_in_full(KernelChecks *kernel, Key key, Address base, Address address, const long *subscripts);
Address access_bytes(KernelChecks *kernel, Key key, Address base, Range range);
void excuse_block(KernelChecks *kernel, Address address);
void use_bad_values(KernelChecks *kernel, long values);
void copy_bad_values(KernelChecks *kernel, Range target);
void access_outside(KernelChecks *kernel, Key key, const long *subscripts, Limit limit);
