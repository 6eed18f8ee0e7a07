#include "checks/shadow/mirrors.h"

#include "checks/shadow/address_space.h"

void open_shadow(Shadow *shadow) {
    open_host_marks(&shadow->host);
    APPEND(shadow->tables, (RangeTree){0});
}

void remove_block(Shadow *shadow, Block *block) {
    while (block->mirrors.root) drop_mirror(shadow, CONTAINER_OF(block->mirrors.root, Mirror, copy));
    remove_range(&shadow->blocks, &block->node);
    release_block(block);
}

Block *add_block(Shadow *shadow, Range range, BlockKind kind, unsigned first_marks) {
    for (Block *old; (old = FIND(Block, node, &shadow->blocks, range));) remove_block(shadow, old);
    Block *block = new_block(range, kind, first_marks);
    insert_range(&shadow->blocks, &block->node);
    return block;
}

Mirror *new_mirror(Range host, size_t element_size, MappingHistory *history) {
    Mirror *mirror = NEW(Mirror);
    mirror->host.range = mirror->prints.range = host;
    mirror->element_size = element_size;
    mirror->history = history ? retain_history(history) : NULL;
    mirror->writer.point = NO_INDEX;
    note_if_local(host.start);
    return mirror;
}

void give_copy(Shadow *shadow, Mirror *mirror, Block *block, Address address, long device) {
    mirror->copy.range = (Range){address, mirror->host.range.size};
    mirror->block = block;
    mirror->table = REMOVED_TABLE + 1 + device;
    while (shadow->tables.count <= mirror->table) APPEND(shadow->tables, (RangeTree){0});
    insert_range(&shadow->tables.items[mirror->table], &mirror->host);
    insert_range(&block->mirrors, &mirror->copy);
}

static void unlist(Shadow *shadow, Mirror *mirror) {
    remove_range(&shadow->tables.items[mirror->table], &mirror->host);
    if (mirror->block) remove_range(&mirror->block->mirrors, &mirror->copy);
    mirror->block = NULL;
}

void drop_mirror(Shadow *shadow, Mirror *mirror) {
    unlist(shadow, mirror);
    release_history(mirror->history);
    release(mirror->prints.hashes);
    release(mirror);
}

/* Marks that are left without a mirror are cleared when they are next met. */
void file_as_removed(Shadow *shadow, Mirror *mirror) {
    RangeTree *removed = &shadow->tables.items[REMOVED_TABLE];
    if (mirror->block) unlist(shadow, mirror);
    for (Mirror *old; (old = FIND(Mirror, host, removed, mirror->host.range));) drop_mirror(shadow, old);
    mirror->table = REMOVED_TABLE;
    insert_range(removed, &mirror->host);
}

Mirror *present_mirror_at(const Shadow *shadow, Address host) {
    Mirror *found = NULL;
    for (long table = REMOVED_TABLE + 1; table < shadow->tables.count; table++) {
        Mirror *mirror = FIND(Mirror, host, &shadow->tables.items[table], ((Range){host, 1}));
        if (!mirror) continue;
        found = mirror;
        if (marked(device_marks(mirror->block, copy_address(mirror, host), 1), COMPUTED)) break;
    }
    return found;
}

/* Stores must stay watched where another mirror or a queued transfer cares about them. */
void stop_watching_stores(Shadow *shadow, Range range) {
    if (has_queued_transfers(shadow)) return;
    if (shadow->copies.lines.used && find_host_mark(&shadow->host, range, LOST) < end_of(range)) return;
    EACH (table, shadow->tables)
        if (find_range(table, range)) return;
    unmark_host(&shadow->host, range, CLEAN);
}
