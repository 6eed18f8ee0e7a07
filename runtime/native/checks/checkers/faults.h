/* What the checkers share, and how they report. The first fault of a kind at a place becomes a fact; repeats
 * raise its count. */
#pragma once
#include "checks/shadow/mirrors.h"
#include "checks/shadow/variables.h"
#include "reports/facts.h"

typedef struct {
    Runtime *runtime;
    Shadow shadow;
    Queues queues;
    long launches;
    KernelCall kernel;              /* the latest; its arguments may be gone */
    HashTable occurrences;          /* by `fault_key` */
    HashTable manners;              /* by queued kernel, block and perhaps name: whether its accesses were atomic */
    VECTOR(Address) queued_managed; /* the blocks whose host bytes are marked because a queue uses them */
    HashTable deferred;             /* DeferredFaults, by the same */
    HashTable unwritten_copies;     /* the first UnwrittenLoad whose value went to a clause's data, by its identity */
    HashTable vacated;              /* the histories of removed mappings that pointers lead to, by device address */
    HashTable sections_in_frames;   /* the last that each clause was found to keep within one, as a Range */
    StaticVariables statics;
    HashTable descriptions; /* of library calls, by their Work */
} Checks;

/* Who touches memory. */
typedef struct {
    enum {
        HOST_CODE,
        HOST_WORK,   /* the present work, on the host's behalf: a library call, or a launch that reads a value */
        DEVICE_WORK, /* the present work, such as a transfer */
        KERNEL_CODE,
    } kind;
    Address caller; /* of host code */
    long point;     /* these two of a kernel */
    LongList subscripts;
    bool is_atomic;
    Bits unused_bits;       /* of a load of a bit-field */
    DeferredFault **defers; /* where its fault goes, if the load is only a copy's */
} Actor;

#define THE_DEVICE_WORK (&(const Actor){DEVICE_WORK})

static inline bool is_on_host(const Actor *actor) { return actor->kind == HOST_CODE || actor->kind == HOST_WORK; }

/* `subject` tells apart the variables that one place may touch. */
HashKey fault_key(const Checks *checks, const FactKind *kind, const Actor *actor, const void *subject);
bool count_repeat(Checks *checks, HashKey key); /* false for a first one */
bool is_known_fault(Checks *checks, const Actor *actor, HashKey key);
void add_fault(Checks *checks, const Actor *actor, HashKey key, const FactKind *kind, void *fact);
/* A copy of the byte at `source` is used, or else can no longer be followed. */
void report_deferred(Checks *checks, const DeferredFault *fault, Address source, bool is_used);
void *lasting_copy(const Layout *layout, const void *value);
void report_first(Checks *checks, HashKey key, const FactKind *kind, void *fact, const PlacePlan *place);
const PlacePlan *place_of_actor(const Checks *checks, const Actor *actor);

/* The fact is made only for a first one. */
#define REPORT(checks, kind, actor, subject, ...)                                                      \
    do {                                                                                               \
        HashKey key_ = fault_key(checks, &kind, actor, subject);                                       \
        if (!is_known_fault(checks, actor, key_)) add_fault(checks, actor, key_, &kind, &__VA_ARGS__); \
    } while (0)

static inline const void *subject_of(const Mapping *mapping) {
    return mapping ? cause_identity(&mapping->cause) : NULL;
}

/* On any device, or null. */
Mapping *mapping_behind(const Checks *checks, Address device);
Allocation *allocation_behind(const Checks *checks, Address device);

const CauseRecord *lasting_description(Checks *checks, const Work *work);

/* As in `reports/facts.h`. */
AccessRecord describe_access(Checks *checks, const Actor *actor);
HostRead describe_read(Checks *checks, const Actor *actor, Address host);
WorkRecord describe_work(const Work *work);
const AccessRecord *optional_access(Checks *checks, const Actor *actor);
const WorkRecord *optional_work(Checks *checks, const Actor *actor); /* null for host code */
const HostStore *optional_host_store(Checks *checks, const Mirror *mirror);
const KernelStore *optional_kernel_store(const Mirror *mirror);
