#include "checks/effects/fresh_memory.h"

enum { SAMPLE = 4096 };

typedef struct {
    RangeNode node;
    uint64_t hash;
} FreshBlock;

/* A routine of the system's that has no hook would show here. */
static uint64_t hash_of_ends(Range range) {
    size_t size = LESSER(range.size, SAMPLE);
    return hash_bytes((void *)range.start, size) + 3 * hash_bytes((void *)(end_of(range) - size), size);
}

void add_fresh_block(Shadow *shadow, Range range) {
    forget_fresh_blocks(shadow, range);
    FreshBlock *block = copy_of(&(FreshBlock){{range}, hash_of_ends(range)}, sizeof *block);
    insert_range(&shadow->fresh_blocks, &block->node);
    mark_host(&shadow->host, range, CLEAN);
}

bool is_fresh(const Shadow *shadow, Range range) {
    const FreshBlock *block = FIND(FreshBlock, node, &shadow->fresh_blocks, range);
    return block && contains(block->node.range, range) && block->hash == hash_of_ends(block->node.range);
}

void forget_fresh_blocks(Shadow *shadow, Range range) {
    for (FreshBlock *block; (block = FIND(FreshBlock, node, &shadow->fresh_blocks, range)); release(block)) {
        remove_range(&shadow->fresh_blocks, &block->node);
        stop_watching_stores(shadow, block->node.range);
    }
}

void trust_fresh_copy(Mirror *mirror) {
    if (!mirror->was_sent_fresh || !mirror->block) return;
    mirror->was_sent_fresh = false;
    Range copy = mirror->copy.range;
    for (Address at = copy.start;
         (at = find_device_mark(mirror->block, rest_of(copy, at), UNWRITTEN)) < end_of(copy);) {
        size_t size = within_block_line(mirror->block, at, end_of(copy) - at);
        Marks marks = device_marks(mirror->block, at, size);
        make_sound(marks, marked(marks, UNWRITTEN) & ~marked(marks, COMPUTED));
        at += size;
    }
}
