/* Lets the GPU lag behind a run of short synchronous directives, where the host cannot tell.
 *
 * Waiting for a kernel costs several times as much as launching it. So a repeated directive that brings
 * nothing home returns at once, and the host catches up before anything that could show the difference:
 * other work for the GPU, a look at a clock (`clocks.c`), or the program's end.
 */
#include "gpu.h"

#define TINY_SECONDS 60e-6   /* beyond it, holding a launch back would leave the GPU idle */
#define SHORT_SECONDS 250e-6 /* beyond it, the wait is not worth saving */
#define MOST_SECONDS 4e-3    /* the most by which a clock that we do not see can be misled */
#define MOST_LAGGING 1024
#define RUNS_BETWEEN_TIMINGS 256

/* How closely the host must follow a tape's work; `cuda_calls.py` has the same. */
enum pace { ALONE, WAITED_FOR, LAGGING, HELD };

/* A tape's use of the GPU. */
typedef struct {
    void *context, *stream;
    long pace;
    double *clock; /* of its last kernel, if any */
    long runs, is_alone;
    double start, seconds; /* of the last run that had the GPU to itself */
} gpu_turn;

int lagging_count;
static void *context, *stream;
static double expected_seconds;
static struct {
    double *clock, seconds;
} lagging[MOST_LAGGING];

/* The time of the wait is shared among the kernels, in proportion to what each took alone. */
int acc_emulate_gpu_catch_up(void) {
    int count = lagging_count;
    if (!count) return 0;
    lagging_count = 0;
    double start = seconds_now();
    TRY(cuda.set_context(context));
    TRY(release_launches());
    TRY(cuda.wait_for_stream(stream));
    double share = (seconds_now() - start) / expected_seconds;
    for (int i = 0; i < count; i++)
        if (lagging[i].clock) *lagging[i].clock += share * lagging[i].seconds;
    return 0;
}

int acc_emulate_gpu_begin(gpu_turn *turn) {
    turn->is_alone = turn->runs++ % RUNS_BETWEEN_TIMINGS == 0 || turn->pace == ALONE;
    int has_room = lagging_count < MOST_LAGGING && expected_seconds < MOST_SECONDS;
    if (turn->is_alone || turn->stream != stream || !has_room) TRY(acc_emulate_gpu_catch_up());
    if (turn->is_alone) turn->start = seconds_now();
    TRY(cuda.set_context(turn->context));
    may_hold_launches = !turn->is_alone && turn->pace == HELD && turn->seconds < TINY_SECONDS;
    return may_hold_launches ? 0 : release_launches();
}

static int finish_alone(gpu_turn *turn) {
    double start = seconds_now();
    TRY(acc_emulate_gpu_wait(turn->stream));
    double end = seconds_now();
    turn->seconds = end - turn->start;
    if (turn->clock) *turn->clock += end - start;
    return 0;
}

/* Ends a directive's synchronous work. */
int acc_emulate_gpu_finish(gpu_turn *turn) {
    may_hold_launches = 0;
    if (turn->is_alone) return finish_alone(turn);
    expected_seconds = (lagging_count ? expected_seconds : 0) + turn->seconds;
    context = turn->context;
    stream = turn->stream;
    lagging[lagging_count].clock = turn->clock;
    lagging[lagging_count++].seconds = turn->seconds;
    if (turn->pace >= LAGGING && turn->seconds < SHORT_SECONDS && acc_emulate_gpu_is_private) return 0;
    TRY(acc_emulate_gpu_catch_up());
    return deliver_from(stream);
}
