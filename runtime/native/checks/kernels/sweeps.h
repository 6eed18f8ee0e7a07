/* Checks an access for a whole loop nest at once, where its address is linear in the loops' indices.
 *
 * A sweep never reports. If anything is amiss it declines, and the accesses are then checked one by one.
 */
#pragma once
#include "base/gfortran.h"
#include "checks/kernels/origins.h"

enum { MOST_SWEEP_WORDS = 2 * MOST_AXES + SHAPE_LIMITS_MASK * (2 + MOST_AXES) };

/* The bytes that one point touches in a nest. */
typedef struct {
    Key key;
    Shape shape;
    Address corner;
    Block *block;
    Range hull;
    size_t run; /* adjacent bytes, repeated by `steps` */
    int step_count;
    bool is_sound, overlaps_itself, is_independent;
    Step loops[MOST_AXES]; /* as written, outermost first */
    Step steps[MOST_AXES];
} Sweep;

typedef struct {
    Origins *origins;
    VECTOR(Sweep) nest; /* those of one nest, which are judged together */
} Sweeps;

/* As `check_sweep`, `check_array_sweep` and `check_end_sweeps`. */
void add_sweep(Sweeps *sweeps, Key key, Shape shape, Address base, Address corner, const long *words);
void add_array_sweep(Sweeps *sweeps, Key key, Shape shape, const FortranDescriptor *array, const long *given);
void end_sweeps(Sweeps *sweeps);
