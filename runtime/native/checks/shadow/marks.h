/* The marks that the checkers keep for each byte of device memory, and of the host memory behind it.
 *
 * Each mark is a plane with one bit per byte. A load needs attention only where SUSPECT is set and a store only
 * where CLEAN is, so the common case tests one word.
 */
#pragma once
#include "checks/bitmaps.h"

typedef enum {
    SUSPECT,   /* alone: the other side has written since the last transfer */
    CLEAN,     /* this side has not written since then */
    UNWRITTEN, /* nothing wrote the device byte, or the host byte was copied from such a one */
    LOST,      /* a newer value existed, and is gone */
    COMPUTED,  /* device only: a kernel wrote it since the last transfer */
    PLANES,
} Plane;

/* The marks of up to a line of adjacent bytes. */
typedef struct {
    Bits *word;
    size_t plane_words;
    const Bits *blanks; /* each plane's `Bitmap.blank`; null for zeros */
    unsigned shift;
    Bits all;
    long *known_unmarked; /* if not null, a count that any new mark but COMPUTED sets to zero */
} Marks;

#define ALWAYS_INLINE static inline __attribute__((always_inline))

ALWAYS_INLINE Bits marked(Marks marks, Plane plane) {
    Bits word = marks.word[plane * marks.plane_words];
    return (marks.blanks ? word ^ marks.blanks[plane] : word) >> marks.shift & marks.all;
}

/* Stores only what changes, so that pages which stay blank take no memory. */
ALWAYS_INLINE void toggle(Marks marks, Plane plane, Bits bits) {
    if (bits) marks.word[plane * marks.plane_words] ^= bits << marks.shift;
}
ALWAYS_INLINE void mark(Marks marks, Plane plane, Bits bits) {
    if (!bits || !(bits &= ~marked(marks, plane))) return;
    toggle(marks, plane, bits);
    if (marks.known_unmarked && plane != COMPUTED) *marks.known_unmarked = 0;
}
ALWAYS_INLINE void unmark(Marks marks, Plane plane, Bits bits) { toggle(marks, plane, bits & marked(marks, plane)); }

ALWAYS_INLINE void make_sound(Marks marks, Bits bits) {
    if (!(marked(marks, SUSPECT) & bits)) return;
    unmark(marks, SUSPECT, bits);
    unmark(marks, UNWRITTEN, bits);
    unmark(marks, LOST, bits);
}

/* The bytes that are suspect only because the other side has written. */
ALWAYS_INLINE Bits outdated(Marks marks) {
    return marked(marks, SUSPECT) & ~marked(marks, UNWRITTEN) & ~marked(marks, LOST);
}
