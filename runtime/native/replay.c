/* Repeats what a directive did last time, without Python. `replaying/` says when that is sound. */
#include <string.h>

#include "internal.h"

#define SLOTS 8192
#define TAPES_PER_SLOT 16 /* a directive may go through several sets of bounds in turn */
#define MOST_POSTPONED 64
#define RUNS_BETWEEN_REPORTS (1 << 16) /* so that a run that is killed has told nearly all its counts */

typedef struct {
    int (*function)(long, long, long, long, long, long); /* 0 for success */
    long arguments[6];
    double *seconds; /* where to add its time, if anywhere */
} step;

typedef struct tape {
    long state, thread;
    long word_count;
    const long *words; /* the operands, then the unit and the site */
    long check_count, step_count;
    const step *steps; /* checks first: if one fails, the tape does not apply */
    long opens_construct, state_within;
    struct tape *ending; /* of a construct that has something to do there */
    long runs, last_play;
    struct tape *next_played, *next_in_slot;
} tape;

/* Python reads and resets these whenever it is entered. */
struct {
    long state, plays;
    tape *played;
    long postponed_count;
    tape *postponed[MOST_POSTPONED]; /* constructs that are open, but that Python has not been told of */
} acc_emulate_replay;

static tape *slots[SLOTS];

static tape **slot_of(long state, long thread, long count, const long *words) {
    unsigned long hash = state + thread;
    for (long i = 0; i < count; i++) hash = (hash << 7 | hash >> 57) + words[i];
    return &slots[(hash * 0x9E3779B97F4A7C15UL >> 32) % SLOTS];
}

/* Returns the tape that had to make way, if any. */
tape *acc_emulate_keep_tape(tape *kept) {
    tape **slot = slot_of(kept->state, kept->thread, kept->word_count, kept->words);
    kept->next_in_slot = *slot;
    *slot = kept;
    for (int i = 0; i < TAPES_PER_SLOT && *slot; i++) slot = &(*slot)->next_in_slot;
    tape *displaced = *slot;
    *slot = NULL;
    return displaced;
}

static int perform(const step *one) {
    const long *a = one->arguments;
    double start = one->seconds ? seconds_now() : 0;
    int status = one->function(a[0], a[1], a[2], a[3], a[4], a[5]);
    if (one->seconds) *one->seconds += seconds_now() - start;
    return status;
}

static int applies(const tape *candidate, int thread, long count, const long *words) {
    if (candidate->state != acc_emulate_replay.state || candidate->thread != thread) return 0;
    if (candidate->word_count != count || memcmp(candidate->words, words, count * sizeof *words)) return 0;
    for (long i = 0; i < candidate->check_count; i++)
        if (perform(&candidate->steps[i])) return 0;
    return 1;
}

static void play(tape *chosen, int thread) {
    chosen->last_play = ++acc_emulate_replay.plays;
    if (!chosen->runs++) {
        chosen->next_played = acc_emulate_replay.played;
        acc_emulate_replay.played = chosen;
    }
    for (long i = chosen->check_count; i < chosen->step_count; i++) {
        int status = perform(&chosen->steps[i]);
        if (status) call_python("replay_failed", NULL, thread, 3, (long[]){(long)chosen, i, status});
    }
    if (chosen->runs == RUNS_BETWEEN_REPORTS) call_python("report_counts", NULL, thread, 0, NULL);
}

int replay_directive(int thread, long count, const long *words) {
    tape *found = *slot_of(acc_emulate_replay.state, thread, count, words);
    while (found && !applies(found, thread, count, words)) found = found->next_in_slot;
    if (!found || run_is_over) return 0;
    if (found->opens_construct && acc_emulate_replay.postponed_count == MOST_POSTPONED) return 0;

    if (found->opens_construct) acc_emulate_replay.postponed[acc_emulate_replay.postponed_count++] = found;
    acc_emulate_replay.state = found->state_within;
    play(found, thread);
    return 1;
}

int replay_end(int thread, long unit, long site) {
    if (!acc_emulate_replay.postponed_count) return 0;
    const tape *innermost = acc_emulate_replay.postponed[acc_emulate_replay.postponed_count - 1];
    const long *identity = innermost->words + innermost->word_count - 2;
    if (innermost->thread != thread || identity[0] != unit || identity[1] != site) return 0;
    if (innermost->ending && (run_is_over || !applies(innermost->ending, thread, 0, identity))) return 0;
    acc_emulate_replay.postponed_count--;
    acc_emulate_replay.state = innermost->state;
    if (innermost->ending) play(innermost->ending, thread);
    return 1;
}
