/* Host memory that nothing wrote, or that the program does not own, and mappings that are never removed. */
#include <stdlib.h>
#include <string.h>

enum { N = 40 };
volatile int sink;

static void fresh_from_the_heap(void) {
    int *counts = malloc(N * sizeof(int)), *cleared = malloc(N * sizeof(int)), *zeros = calloc(N, sizeof(int));
    int *results = malloc(N * sizeof(int)), *late = malloc(N * sizeof(int)), sum = 0;
    memset(cleared, 0, N * sizeof(int));
#pragma acc parallel loop copy(counts[0:N], cleared[0:N], zeros[0:N], results[0:N])
    for (int i = 1; i < N; i++) {
#pragma acc atomic
        counts[i / 2]++; // expect: uninitialized-read counts counts[0]
        results[i] = cleared[i] + zeros[i];
    }
    sink = memchr(results, 77, N * sizeof(int)) != NULL;
#pragma acc data copyin(late[0:N])
    {
        for (int i = 0; i < N; i++) late[i] = 77777 + i;
#pragma acc parallel loop reduction(+ : sum)
        for (int i = 0; i < N; i++) sum += late[i]; // expect: stale-device-read late
    }
}

static void fresh_on_the_stack(void) {
    int counts[N], kept[N], sum = 0;
#pragma acc parallel loop reduction(+ : sum)
    for (int i = 0; i < N; i++) sum += counts[i]; // expect: uninitialized-read counts counts[0]
    for (int step = 0; step < 2; step++) {
#pragma acc parallel loop copy(kept) reduction(+ : sum)
        for (int i = 0; i < N; i++) sum += step ? kept[i] : (kept[i] = 1);
    }
}

static void send_exactly(const int *values, int n) {
#pragma acc data copyin(values[0:n])
    sink = 0;
}

static void send_too_much(const int *fixed, const int *local) {
#pragma acc data copyin(fixed[0:N + 1]) // expect: out-of-bounds fixed
#pragma acc data copyin(local[0:3 * N]) // expect: out-of-bounds local
    sink = 0;
}

static void behind_pointers(void) {
    static int fixed[N];
    int local[N] = {0};
    send_exactly(fixed + 1, N - 1), send_exactly(local, N);
    send_too_much(fixed, local);
}

static void tables_for_other_input(void) {
    static int tables[4][N];
    for (int k = 0; k < 4; k++) {
#pragma acc enter data copyin(tables[k][0:N])
    }
    static int tuned[4][N];
    for (int k = 0; k < 40; k++) {
        int *table = tuned[k < 4 ? k : 3];
#pragma acc enter data copyin(table[0:N]) if(k < 4)
#pragma acc serial present(table[0:N])
        table[0]++;
    }
}

int main(void) { fresh_from_the_heap(), fresh_on_the_stack(), behind_pointers(), tables_for_other_input(); }
