/* What a load of host memory does, once it has met a mark. A copy is not a use: its marks travel with it. */
#pragma once
#include "checks/effects/host_stores.h"

void host_reads(Checks *checks, const Actor *actor, Range range);
void host_loads_for_copy(Checks *checks, const Actor *actor, Range range, Carried *carried);
/* One instruction's load, which uses its value, unless that is a whole record with sound parts or else `is_part` of
 * one. Those are carried, and so is anything that `is_argument`. */
void host_loads_word(Checks *checks, const Actor *actor, Range range, bool is_part, bool is_argument, Carried *carried);
/* Those that a store is about to put back where they came from, and still are. */
Bits returning_bytes(Range target, const CarriedPart *part);
/* After `host_writes`. */
void host_stores_copy(Checks *checks, Range range, const Carried *carried);
/* The same for real arithmetic. The result has been stored already. */
void host_loads_operand(Checks *checks, const Actor *actor, Range range, Carried *carried);
void host_stores_result(Checks *checks, Range range, Carried *operand);
/* A library takes a whole buffer. */
void host_sends(Checks *checks, const Actor *actor, Range range);

/* Clears the marks that were there only to learn whether the host reads what it fetched. */
void note_host_read(Shadow *shadow, Mirror *mirror);
