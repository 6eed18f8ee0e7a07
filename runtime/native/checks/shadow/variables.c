#include "checks/shadow/variables.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <unwind.h>

#include "base/memory.h"
#include "checks/shadow/address_space.h"

/* Null unless the file has all of it. */
static void *read_part(int file, size_t offset, size_t size) {
    void *part = size && offset + size <= (size_t)lseek(file, 0, SEEK_END) ? allocate(size) : NULL;
    if (part && pread(file, part, size, offset) == (ssize_t)size) return part;
    release(part);
    return NULL;
}

/* Names that overlap count as one. */
static void add_object(RangeTree *objects, Range range) {
    for (RangeNode *old; (old = find_range(objects, range)); release(old)) {
        Address start = LESSER(range.start, old->range.start);
        range = (Range){start, GREATER(end_of(range), end_of(old->range)) - start};
        remove_range(objects, old);
    }
    insert_range(objects, copy_of(&(RangeNode){range}, sizeof(RangeNode)));
}

static void read_symbols(RangeTree *objects, int file, const Elf64_Shdr *table, Address bias) {
    Elf64_Sym *symbols = read_part(file, table->sh_offset, table->sh_size);
    for (size_t at = 0; symbols && at < table->sh_size / sizeof *symbols; at++)
        if (ELF64_ST_TYPE(symbols[at].st_info) == STT_OBJECT && symbols[at].st_shndx && symbols[at].st_size)
            add_object(objects, (Range){bias + symbols[at].st_value, symbols[at].st_size});
    release(symbols);
}

/* A file that has been rebuilt since it was loaded has another header. */
static void read_image(RangeTree *objects, const Image *image) {
    int programs_error = errno, file = open(image->file, O_RDONLY | O_CLOEXEC);
    Elf64_Ehdr *header = file < 0 ? NULL : read_part(file, 0, sizeof *header);
    if (header && !memcmp(header, (void *)image->code.start, sizeof *header)) {
        Elf64_Shdr *sections = read_part(file, header->e_shoff, header->e_shnum * sizeof *sections);
        for (int at = 0; sections && at < header->e_shnum; at++)
            if (sections[at].sh_type == SHT_SYMTAB)
                read_symbols(objects, file, &sections[at], header->e_type == ET_DYN ? image->code.start : 0);
        release(sections);
    }
    release(header);
    if (file >= 0) close(file);
    errno = programs_error;
}

Range static_variable_at(StaticVariables *variables, const Process *process, Address address) {
    for (long at = variables->images_read; at < process->images.count; at++)
        while (holds(process->images.items[at].code, address) && variables->images_read <= at)
            read_image(&variables->objects, &process->images.items[variables->images_read++]);
    const RangeNode *object = find_range(&variables->objects, (Range){address, 1});
    return object ? object->range : (Range){0};
}

typedef struct {
    Address address, below;
    Range found;
} FrameSearch;

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *context) {
    FrameSearch *search = context;
    Address boundary = _Unwind_GetCFA(frame), end = boundary - POINTER_SIZE;
    if (boundary <= search->address) {
        search->below = boundary;
        return _URC_NO_REASON;
    }
    if (search->below && end > search->address) search->found = (Range){search->below, end - search->below};
    return _URC_END_OF_STACK;
}

Range frame_at(Address address) {
    FrameSearch search = {address};
    if (holds(live_stack(), address)) _Unwind_Backtrace(visit_frame, &search);
    return search.found;
}
