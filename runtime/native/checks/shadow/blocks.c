#include "checks/shadow/blocks.h"

void drop_cells(Block *block) {
    for (int size = 0; size < ACCESS_SIZES; size++) {
        release(block->cells[size]);
        block->cells[size] = NULL;
    }
}

void reshape_block(Block *block, Range range) {
    if (!block->planes || range.size != block->node.range.size) {
        release(block->planes);
        drop_cells(block);
        block->plane_words = range.size / LINE + 1;
        block->planes = allocate(PLANES * block->plane_words * sizeof(Bits));
    }
    block->node.range = range;
    block->unmarked.count = 0;
}

Block *new_block(Range range, BlockKind kind, unsigned first_marks) {
    Block *block = NEW(Block);
    block->kind = kind;
    block->writer.point = NO_INDEX;
    for (Plane plane = 0; plane < PLANES; plane++) block->blanks[plane] = first_marks >> plane & 1 ? ~0UL : 0;
    reshape_block(block, range);
    return block;
}

void release_block(Block *block) {
    release_block_uses(block->uses);
    drop_cells(block);
    release(block->planes);
    release(block->unmarked.items);
    release(block);
}

void mark_block(Block *block, Range range, Plane plane) {
    block->unmarked.count = 0;
    set_bits(plane_of(block, plane), offset_in(block, range.start), offset_in(block, end_of(range)));
}

void mark_bad(Block *block, Range range, Plane how) {
    mark_block(block, range, SUSPECT);
    mark_block(block, range, how);
    mark_block(block, range, CLEAN);
}
