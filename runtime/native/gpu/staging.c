/* Moves large transfers through pinned buffers, which several cores fill while the GPU empties others.
 *
 * An upload has read its source when it returns. A download only reaches the buffers, so that the
 * host can go on; it is delivered by a wait, or when its buffer or its place on the host is needed.
 */
#include <limits.h>
#include <string.h>

#include "gpu.h"

#define LEAST_STAGED (1L << 20)
#define LARGEST_RESULT 4096 /* staged too, so that a directive can ask for several and wait once */
#define BUFFER_SIZE (4L << 20)
#define BUFFERS_TO_WAIT_WITH 4
#define MOST_BUFFERS 72
#define COPYING_THREADS 8
#define PORTABLE 1
#define WITHOUT_TIMING 2

typedef struct {
    char *bytes;
    void *context, *event; /* the event follows the GPU's last use of the buffer */
    char *home;            /* of a download that is yet to be delivered */
    const void *stream;
    long capacity, size, age;
} buffer;

static buffer buffers[MOST_BUFFERS];
static int buffer_count, undelivered;
static long uses;

typedef struct {
    char *to;
    const char *from;
    long size;
} copying;

static void copy_parts(const void *arguments, const acc_geometry *unused, long first, long end) {
    (void)unused;
    const copying *whole = arguments;
    long start = whole->size * first / COPYING_THREADS, stop = whole->size * end / COPYING_THREADS;
    memcpy(whole->to + start, whole->from + start, stop - start);
}

static int copy_on_host(char *to, const char *from, long size) {
    if (size < LEAST_STAGED) return acc_emulate_copy(to, from, size, 0, NULL) ? BAD_HOST_MEMORY : 0;
    double work;
    acc_emulate_fault.outcome = FINISHED;
    return share_gangs(copy_parts, &(copying){to, from, size}, NULL, COPYING_THREADS, &work) ? BAD_HOST_MEMORY : 0;
}

/* Waits until the GPU is done with a buffer, and empties it. */
static int clear(buffer *used) {
    TRY(cuda.wait_for_event(used->event));
    char *home = used->home;
    if (!home) return 0;
    used->home = NULL;
    undelivered--;
    return copy_on_host(home, used->bytes, used->size);
}

/* The downloads that have arrived. */
int acc_emulate_gpu_deliver(void) {
    for (buffer *each = buffers; undelivered && each < buffers + buffer_count; each++)
        if (each->home && cuda.query_event(each->event) != CUDA_NOT_READY) TRY(clear(each));
    return 0;
}

/* Those of a stream, if one is given, to a range of host memory; each as soon as it arrives. */
static int deliver_in_order(const void *stream, const char *host, long size) {
    while (undelivered) {
        buffer *oldest = NULL;
        for (buffer *each = buffers; each < buffers + buffer_count; each++) {
            int is_wanted = each->home && (!stream || each->stream == stream);
            if (is_wanted && each->home < host + size && host < each->home + each->size)
                if (!oldest || each->age < oldest->age) oldest = each;
        }
        if (!oldest) break;
        TRY(clear(oldest));
    }
    return 0;
}

int acc_emulate_gpu_deliver_to(const char *host, long size) { return deliver_in_order(NULL, host, size); }

int deliver_from(const void *stream) { return deliver_in_order(stream, NULL, LONG_MAX); }

static buffer *make_buffer(void *context, long capacity) {
    buffer *made = &buffers[buffer_count];
    if (buffer_count == MOST_BUFFERS || cuda.create_event(&made->event, WITHOUT_TIMING)) return NULL;
    if (cuda.allocate_pinned((void **)&made->bytes, capacity, PORTABLE)) return NULL;
    made->context = context;
    made->capacity = capacity;
    buffer_count++;
    return made;
}

/* The one that was used longest ago, or if that is still busy perhaps a new one. Null if there is none. */
static buffer *choose_buffer(long capacity, int is_queued) {
    void *context;
    buffer *oldest = NULL, *made = NULL;
    int count = 0;
    cuda.get_context(&context);
    for (buffer *each = buffers; each < buffers + buffer_count; each++) {
        if (each->context != context || each->capacity != capacity) continue;
        count++;
        if (!oldest || each->age < oldest->age) oldest = each;
    }
    if (!oldest || (count < BUFFERS_TO_WAIT_WITH && oldest->home)) made = make_buffer(context, capacity);
    else if ((is_queued || count < BUFFERS_TO_WAIT_WITH) && cuda.query_event(oldest->event) == CUDA_NOT_READY)
        made = make_buffer(context, capacity);
    return made ? made : oldest;
}

static int stage(char *device, char *host, long size, void *stream, int is_queued, int is_upload) {
    TRY(acc_emulate_gpu_deliver_to(host, size));
    int is_worth_it = size >= LEAST_STAGED || (size <= LARGEST_RESULT && !is_upload && !is_queued);
    long done = 0, capacity = size <= LARGEST_RESULT ? LARGEST_RESULT : BUFFER_SIZE;
    for (buffer *own; is_worth_it && done < size && (own = choose_buffer(capacity, is_queued)); done += own->size) {
        TRY(clear(own));
        own->age = ++uses;
        own->size = size - done < BUFFER_SIZE ? size - done : BUFFER_SIZE;
        if (is_upload) {
            TRY(copy_on_host(own->bytes, host + done, own->size));
            TRY(cuda.copy(device + done, own->bytes, own->size, stream));
        } else {
            TRY(cuda.copy(own->bytes, device + done, own->size, stream));
            own->home = host + done;
            own->stream = stream;
            undelivered++;
        }
        TRY(cuda.record_event(own->event, stream));
    }
    if (done) return 0;
    return is_upload ? cuda.copy(device, host, size, stream) : cuda.copy(host, device, size, stream);
}

int acc_emulate_gpu_upload(char *device, char *host, long size, void *stream, int is_queued) {
    return stage(device, host, size, stream, is_queued, 1);
}

int acc_emulate_gpu_download(char *host, char *device, long size, void *stream, int is_queued) {
    TRY(stage(device, host, size, stream, is_queued, 0));
    /* A library may wait for the queue's stream without us. */
    return is_queued && !acc_emulate_gpu_is_private ? deliver_from(stream) : 0;
}
