/* One call of a library's routine, and what the generated entries and the routines' bodies do with it. */
#pragma once
#include <complex.h>
#include <fenv.h>
#include <library_types.h>
#include <stdlib.h>
#include <string.h>

#include "base/gfortran.h"
#include "shapes.h"

/* Weak, so that a program's own stand-in wins. */
#define ENTRY EXPORT __attribute__((weak))

typedef struct {
    Text title;
    Text files[3];
    Text (*status_name)(int status);
    int bad_value, bad_handle;
    void *loaded;
} Library;

typedef struct {
    acc_call_t origin;
    Library *library;
    bool is_fortran, is_on_gpu;
    bool is_on_host;         /* its arrays are the host's, and so is its work */
    bool has_device_scalars; /* by the handle's pointer mode */
    int missing_arguments;   /* with which the routine that does the work begins, and the user's call does not */
    int status;
    Address last_address; /* that `use_array` was given, by which a finding can name it */
    CallParts parts;
    fenv_t environment;
    struct Scratch *scratch;
    struct {
        int (*set)(void *handle, int mode);
        void *handle;
        int mode;
    } restored;
} Call;

/* Until its end, floating point does not trap. */
void begin_library_call(Call *call, Library *library, Text routine, Address caller, bool is_fortran);
void end_library_call(Call *call);
void *scratch(Call *call, long count, long size); /* zeroed; it lasts for the call */

/* Reports a flaw, if it is one, and sets the status. */
bool refuses(Call *call, CallFlaw flaw);
bool refuses_with(Call *call, CallFlaw flaw, int status);
NORETURN void fail_call(const Call *call, CallFlaw flaw);

/* Handles are numbers that are never used again, so that one that was destroyed can be told. */
typedef struct {
    Address handle;
    Text type;
    void *stream;
    int pointer_mode, math_mode, atomics_mode;
} Object;
typedef struct {
    Object object;
} Context;

void *new_object(Text type, size_t size); /* of a struct that begins with an Object */
void destroy_object(void *object);
/* Null if the call is refused. The first argument gives the call its stream and its pointer mode. */
void *object_of(Call *call, Address handle, Text type, Text parameter, int argument);
#define CREATE(result, Type)                                   \
    ({                                                         \
        Type *made_ = new_object(#Type, sizeof(Type));         \
        *(result) = (__typeof__(*result))made_->object.handle; \
        made_;                                                 \
    })

enum {
    READS = 1,
    WRITES = 2,
    WRITES_ALL = 4, /* of the matrix, though it reads only some diagonals */
    ON_HOST = 8,
    AT_ONCE = 16, /* the host is not kept waiting for it */
    BY_POINTER_MODE = 32,
    POINTERS = 64, /* it is an array of pointers to such matrices */
    MAY_BE_NULL = 128,
    IN_PARTS = 256, /* its last step runs through `CallParts`, as that of every array of the call does */
    SCRATCH = 512,  /* the real library overwrites this input */
};

typedef struct {
    Text parameter;
    int argument;
    void *variable; /* holds the address, and is given one that the host can use */
    long element_size;
    int mode;
    Shape shape;
} Operand;

/* Announces all reads and then all writes. False if the call is refused, or has nothing to compute. */
bool take_operands(Call *call, Operand *operands, long count);
/* For a body that learns of its memory as it goes. `steps` count in elements, innermost first. */
void *use_elements(Call *call, const Operand *operand, const Step *steps, long count, Use use);
void *use_array(Call *call, Text parameter, const void *address, long count, long element_size, Use use);

#define ONCE(value)                   \
    ({                                \
        static void *known_;          \
        known_ ?: (known_ = (value)); \
    })
void *real_routine(Call *call, Text name);
#define REAL(name) ((__typeof__(&name))ONCE(real_routine(call, #name)))
/* Of BLAS or LAPACK, by Fortran's conventions. */
void *host_routine(Text name);
#define HOST_FUNCTION(Result, name) ((Result (*)())ONCE(host_routine(#name "_")))
#define HOST(name) HOST_FUNCTION(void, name)
/* On a GPU, sets the real handle's pointer mode for the length of the call. */
void follow_scalar(Call *call, void *handle, const void *scalar, void *get_mode, void *set_mode);

/* Fortran's arguments */

long fortran_word(const FortranDescriptor *argument); /* an integer, a letter or a handle */
double fortran_real(const FortranDescriptor *argument);
/* `part_size` is that of the reals that are due, or below 0 of the integers, or 0 for any. */
void *fortran_data(Call *call, const FortranDescriptor *argument, Text parameter, int position, long part_size);
void *fortran_result(Call *call, const FortranDescriptor *argument, Text parameter, int position, long size);
void pad_text(char *text, long length, Text value);

/* Numbers whose type is known only at run time */

typedef double complex Number;

/* Ends the run for a type that we lack. */
long size_of_type(const Call *call, cudaDataType type);

static inline Number load(cudaDataType type, const void *array, long at) {
    switch (type) {
    case CUDA_R_32F: return ((const float *)array)[at];
    case CUDA_R_64F: return ((const double *)array)[at];
    case CUDA_C_32F: return ((const float complex *)array)[at];
    default: return ((const Number *)array)[at];
    }
}

static inline void store(cudaDataType type, void *array, long at, Number value) {
    switch (type) {
    case CUDA_R_32F: ((float *)array)[at] = creal(value); break;
    case CUDA_R_64F: ((double *)array)[at] = creal(value); break;
    case CUDA_C_32F: ((float complex *)array)[at] = value; break;
    default: ((Number *)array)[at] = value;
    }
}

/* `factor * array[at]`, without looking at an array that does not count. */
static inline Number scaled(Number factor, cudaDataType type, const void *array, long at) {
    return factor == 0 ? 0 : factor * load(type, array, at);
}

static inline bool counts(cudaDataType type, const void *scalar) { return load(type, scalar, 0) != 0; }
