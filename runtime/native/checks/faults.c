/* Hands faults to Python. The first of its kind at a place goes at once; repeats are only counted. */
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "internal.h"
#include "shadow.h"

enum { TALLIES = 1 << 14, MOST_PROBES = 64, HEADER_WORDS = 8, OUTBOX = 8, FIRST_BATCH = 1024 };

typedef struct {
    long key[4];
    long count, delivered;
    long finding; /* the key of its record; 0 if it made none */
} Tally;

typedef struct {
    const void *caller;
    int count; /* 2 for repeats */
    long words[HEADER_WORDS + MOST_WORDS];
} Letter;

long running_unit;

static Tally tallies[TALLIES];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static ACC_THREAD_LOCAL bool is_held;
static Letter outbox[OUTBOX];
static int waiting;

void lock_shadow(void) {
    pthread_mutex_lock(&mutex);
    is_held = true;
}

bool holds_shadow_lock(void) { return is_held; }

static void release(void) {
    is_held = false;
    pthread_mutex_unlock(&mutex);
}

static __attribute__((noinline)) void release_and_deliver(void) {
    Letter letters[OUTBOX];
    int count = waiting, saved_errno = errno;
    memcpy(letters, outbox, count * sizeof *letters);
    waiting = 0;
    release();
    for (const Letter *letter = letters; letter < letters + count; letter++) {
        if (letter->count == 2)
            acc_emulate_call("repeats", NULL, letter->count, letter->words);
        else
            tallies[letter->words[0]].finding = acc_emulate_call("fault", letter->caller, letter->count, letter->words);
    }
    errno = saved_errno;
}

void unlock_shadow(void) {
    if (waiting)
        release_and_deliver();
    else
        release();
}

static Tally *tally_for(const Actor *actor, Fault fault) {
    long key[4] = {fault.kind, (long)actor->caller, actor->point, fault.label};
    if (actor->point != NO_POINT) key[1] = running_unit;
    size_t hash = hash_bytes(key, sizeof key);
    for (int probe = 0; probe < MOST_PROBES; probe++) {
        Tally *tally = &tallies[(hash + probe) % TALLIES];
        if (!tally->count) memcpy(tally->key, key, sizeof key);
        if (!memcmp(tally->key, key, sizeof key)) return tally;
    }
    return NULL;
}

static void post_repeats(Tally *tally) {
    outbox[waiting++] = (Letter){NULL, 2, {tally - tallies, tally->count - tally->delivered}};
    tally->delivered = tally->count;
}

void report(const Actor *actor, Fault fault) {
    Tally *tally = waiting < OUTBOX ? tally_for(actor, fault) : NULL;
    if (!tally) return;
    if (tally->count++) {
        /* Now and then, so that a run which is cut short still shows the order of magnitude. */
        if (tally->count >= GREATER(2 * tally->delivered, FIRST_BATCH)) post_repeats(tally);
        return;
    }
    tally->delivered = 1;
    Letter *letter = &outbox[waiting++];
    *letter = (Letter){actor->caller,
                       HEADER_WORDS + actor->word_count,
                       {tally - tallies, fault.kind, actor->point, fault.address, fault.owner, fault.label,
                        fault.earlier, fault.detail}};
    for (int word = 0; word < actor->word_count; word++) letter->words[HEADER_WORDS + word] = actor->words[word];
}

ACC_EXPORT void acc_check_deliver_repeats(void) {
    for (Tally *tally = tallies; tally < tallies + TALLIES; tally++) {
        if (tally->count == tally->delivered) continue;
        lock_shadow();
        post_repeats(tally);
        unlock_shadow();
    }
}

/* Takes no lock and calls no Python, since the run may be ending anywhere. */
void write_last_repeats(void) {
    static const char format[] = "{\"kind\":\"repeats\",\"key\":\"%td\",\"value\":{\"finding\":\"%ld\",\"count\":%ld}}\n";
    char text[sizeof format + 64];
    for (const Tally *tally = tallies; tally < tallies + TALLIES; tally++)
        if (tally->finding && tally->count > tally->delivered)
            write_record(text, sprintf(text, format, tally - tallies, tally->finding, tally->count - tally->delivered));
}
