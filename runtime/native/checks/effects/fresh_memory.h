/* Blocks of the heap in which nothing has been stored yet. The first store anywhere in one ends that. */
#pragma once
#include "checks/shadow/mirrors.h"

void add_fresh_block(Shadow *shadow, Range range);
bool is_fresh(const Shadow *shadow, Range range);
void forget_fresh_blocks(Shadow *shadow, Range range);

/* The device's copy of fresh memory counts as unwritten only until the host stores there, or fetches it. */
void trust_fresh_copy(Mirror *mirror);
