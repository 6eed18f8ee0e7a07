/* The one object that the hooks start from, since the code that calls them has none to pass. */
#pragma once
#include "checks/effects/host_arguments.h"
#include "checks/kernels/accesses.h"

typedef struct {
    Bits *const *leaves; /* of the host's marks; null while host code is not checked */
    Address fortran_main;
    bool sees_all_code; /* so that no library can have stored unseen */
    Checks checks;
    KernelChecks kernel;
    StoreStreams streams;
} HookRoot;

extern HookRoot hook_root;

static inline Bits *const *watched_leaves(void) { return __atomic_load_n(&hook_root.leaves, __ATOMIC_ACQUIRE); }

/* Host code is about to do this. They take the runtime's lock only if the memory is watched, and do nothing for the
 * runtime's own accesses, or while host code is not checked. */
void code_reads(Range range, Address caller);
void code_writes(Range range, Address caller);
void code_copies(Address target, Range source, Address caller);
/* One instruction. */
void code_accesses(Address host, HostAccess access, Address caller);
/* The host's bytes there are taken to be good, though nobody knows whether they were written. */
void code_may_write(Range range, Address caller);
void code_allocates(Range range, bool is_written, Address caller);
void code_may_store_unseen(void);
void code_frees(Range range, Address caller);
void code_returns(Address frame, Address caller); /* `frame` is where its return address lies */
bool meets_mark(Range range, Plane plane);
