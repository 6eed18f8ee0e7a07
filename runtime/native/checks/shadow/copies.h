/* Host bytes that are copies of bad ones. They are marked as LOST, and the fault waits here for their use. */
#pragma once
#include "base/hash_table.h"
#include "base/memory.h"
#include "checks/shadow/host_marks.h"
#include "declarations.h"

/* How each fact about a host's read begins. */
typedef struct {
    Occurrence occurrence;
    HostRead read;
} HostFault;

/* What one place would have been told of its first such load, had that been a use. */
typedef struct {
    const FactKind *kind;
    HashKey key;
    const PlacePlan *place;
    HostFault *fact;
    size_t element_size; /* if the bytes are unwritten ones, of which padding may be */
    size_t record_size;  /* if they are a part of a record, of which another part is sound */
    bool is_computed;    /* they have gone through arithmetic */
    bool is_kernels;     /* a kernel made the load, and the fact is no HostFault */
} DeferredFault;

static inline bool may_be_padding(const DeferredFault *fault) { return fault->element_size && !fault->is_computed; }

/* Some of a line's bytes, with their values, by which a store that we did not see would show. */
typedef struct CopiedBytes {
    Bits bytes;
    char values[LINE];
    DeferredFault *fault;
    Address source; /* of the line's first byte, as the fault's own place loaded it */
    struct CopiedBytes *next;
} CopiedBytes;

/* The bad bytes among those that a copy has loaded. */
typedef struct {
    size_t offset; /* from the start of the load */
    CopiedBytes copy;
} CarriedPart;
typedef VECTOR(CarriedPart) Carried;

/* Bad bytes in registers, as of an argument or a result, until they are stored again. They are recognised by their
 * values. */
typedef struct {
    CarriedPart part;
    size_t record_size; /* 0 unless they go along with sound parts of a record */
    int keeper;         /* nonzero for a load whose own function is to store it */
    int registers;      /* those that return it, until the caller has told its fate */
    char record[LARGEST_IN_REGISTERS];
} Passed;

typedef struct {
    HashTable lines;
    VECTOR(Passed) passed;
    long patience; /* the copies that may yet be made before those are given up */
} Copies;

/* Returns false if there are too many already. */
bool add_copy(Copies *copies, HostMarks *marks, Address start, const CopiedBytes *copy);
/* Null also if the bytes there have changed. */
const CopiedBytes *copy_at(const Copies *copies, Address host);
/* Before the range's marks are cleared. */
void forget_copies(Copies *copies, const HostMarks *marks, Range range);
