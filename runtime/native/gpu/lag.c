/* Lets the GPU lag behind a run of short synchronous directives, where the host cannot tell.
 *
 * Waiting for a kernel costs several times as much as launching it. So a repeated directive that brings
 * nothing home returns at once, and the host catches up before anything that could show the difference:
 * other work for the GPU, a look at a clock (`clocks.c`), or the program's end.
 */
#include "gpu.h"

#define SHORT_SECONDS 250e-6 /* beyond it, the wait is not worth saving */
#define MOST_SECONDS 4e-3    /* the most by which a clock that we do not see can be misled */
#define MOST_LAGGING 1024
#define RUNS_BETWEEN_TIMINGS 256

/* A tape's use of the GPU. */
typedef struct {
    void *context, *stream;
    long may_lag;
    double *clock; /* of its last kernel, if any */
    long runs, lags;
    double start, seconds; /* when it was last waited for */
} gpu_turn;

int lagging_count;
static void *context, *stream;
static double expected_seconds;
static struct {
    double *clock, seconds;
} lagging[MOST_LAGGING];

int acc_emulate_gpu_catch_up(void) {
    int count = lagging_count;
    if (!count) return 0;
    lagging_count = 0;
    double start = seconds_now();
    TRY(cuda.set_context(context));
    TRY(cuda.wait_for_stream(stream));
    double share = (seconds_now() - start) / expected_seconds;
    for (int i = 0; i < count; i++)
        if (lagging[i].clock) *lagging[i].clock += share * lagging[i].seconds;
    return 0;
}

int acc_emulate_gpu_begin(gpu_turn *turn) {
    int is_short = turn->runs++ % RUNS_BETWEEN_TIMINGS && turn->seconds < SHORT_SECONDS;
    turn->lags = is_short && turn->may_lag && acc_emulate_gpu_is_private;
    int has_room = lagging_count < MOST_LAGGING && expected_seconds < MOST_SECONDS;
    if (!turn->lags || turn->stream != stream || !has_room) TRY(acc_emulate_gpu_catch_up());
    if (!turn->lags) turn->start = seconds_now();
    return cuda.set_context(turn->context);
}

/* Ends a directive's synchronous work. */
int acc_emulate_gpu_finish(gpu_turn *turn) {
    if (!turn->lags) {
        TRY(cuda.wait_for_stream(turn->stream));
        turn->seconds = seconds_now() - turn->start;
        return acc_emulate_gpu_deliver();
    }
    expected_seconds = (lagging_count ? expected_seconds : 0) + turn->seconds;
    context = turn->context;
    stream = turn->stream;
    lagging[lagging_count].clock = turn->clock;
    lagging[lagging_count++].seconds = turn->seconds;
    return 0;
}
