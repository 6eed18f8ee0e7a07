/* Scalars on their way into, through and out of regions, and reductions against their loops. */
#include <stdio.h>

enum { N = 300 };
static double a[N], b[N][8];
volatile double sink;

static void between_regions(void) {
    double pivot = 1, step = 8, scale = 2, scratch = 0;
    int is_on = 0;
#pragma acc parallel num_gangs(1)
    pivot = a[1]; // expect: lost-scalar-write pivot
#pragma acc parallel loop
    for (int i = 0; i < N; i++) a[i] += pivot;

#pragma acc enter data copyin(step)
#pragma acc serial present(step)
    step /= 2;
#pragma acc parallel loop // expect: stale-host-read step
    for (int i = 0; i < N; i++) a[i] += step;
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
        if (is_on) a[i] += step;
#pragma acc kernels
    for (int i = 0; i < N; i++) a[i] += step;
#pragma acc exit data delete(step)

#pragma acc parallel loop private(scale)
    for (int i = 0; i < N; i++) scale = a[i] + 1, a[i] = scale;
    sink += scale;
    for (int round = 0; round < 2; round++) {
#pragma acc parallel loop
        for (int i = 0; i < N; i++) scratch = a[i] + 1, a[i] = scratch;
    }
#pragma acc parallel loop private(scratch)
    for (int i = 0; i < N; i++) scratch = a[i] + 1, a[i] = scratch; // expect: lost-scalar-write scratch
    sink += scratch;
}

static void only_if_written(void) {
    int found = 0, failed = 0;
#pragma acc parallel loop
    for (int i = 0; i < N; i++) {
        if (i == 7) found = 1; // expect: lost-scalar-write found
        if (a[i] < -1e9) failed = 1;
    }
    sink += found;
    sink += failed;
}

static void across_gangs(void) {
    int start = 0, last_block = -1;
    unsigned seed = 1;
    double weight = 0;
#pragma acc parallel loop gang
    for (int i = 0; i < N; i++) {
        a[i] = start; // expect: race start
        start += i;
    }
#pragma acc parallel loop gang firstprivate(seed)
    for (int i = 0; i < N; i++) {
        seed = seed * 5 + 1;
        a[i] = seed;
    }
#pragma acc parallel loop gang
    for (int i = 0; i < N; i++) {
        if (i / 10 != last_block) last_block = i / 10, weight = 0.5 * last_block;
        a[i] = weight;
    }
}

static void reductions(void) {
    double most = 0, total = 0, row = 0, unset;
    int flag = 0;
#pragma acc parallel loop reduction(+ : most)
    for (int i = 0; i < N; i++) most = a[i] > most ? a[i] : most; // expect: race most
#pragma acc parallel loop reduction(+ : total)
    for (int i = 0; i < N; i++) {
        total += i;
        a[i] = total; // expect: race total
    }
#pragma acc parallel loop reduction(+ : total)
    for (int i = 0; i < N; i++) total = a[i]; // expect: race total
#pragma acc parallel loop reduction(max : most) reduction(+ : total, flag)
    for (int i = 0; i < N; i++) {
        if (a[i] > most) most = a[i];
        double next = total + a[i];
        total = next;
        if (a[i] < 0) flag = 1;
    }
#pragma acc parallel loop gang private(row)
    for (int i = 0; i < N; i++) {
        row = 0;
#pragma acc loop vector reduction(+ : row)
        for (int k = 0; k < 8; k++) row += b[i][k];
        a[i] = row;
    }
#pragma acc parallel loop reduction(+ : unset) // expect: uninitialized-read unset
    for (int i = 0; i < N; i++) unset += a[i];
    sink += most + total + flag + unset;
}

#pragma acc routine seq
static void advance(int *position) { *position += 2; }

static void carried_along(void) {
    double sign = 1, time = 0, sum = 7;
    int position = 0, count = 0;
#pragma acc parallel loop
    for (int i = 0; i < 8; i++) {
        a[i] = sign;
        sign = -sign; // expect: race sign
    }
#pragma acc parallel loop gang
    for (int i = 0; i < N; i++) {
        advance(&position); // expect: race position
        a[i] = position;
    }
#pragma acc parallel loop
    for (int i = 0; i < N; i++) a[count++] = i; // expect: race count
#pragma acc parallel loop firstprivate(sum)
    for (int i = 0; i < N; i++) sum += i; // expect: lost-scalar-write sum
    sink += sum;
#pragma acc parallel loop firstprivate(sum) reduction(+ : sum) // expect: nonportable sum
    for (int i = 0; i < N; i++) sum += i;
    for (int step = 0; step < 2; step++) {
#pragma acc parallel
        {
#pragma acc loop
            for (int i = 0; i < N; i++) a[i] += time;
            time += 0.5; // expect: lost-scalar-write time
        }
    }
}

static void misfits(void) {
    double mean = 0, total = 0, row = 0;
    int bins[4] = {0}, peaks[4] = {0};
    _Bool all = 1, any = 0;
#pragma acc parallel loop reduction(max : bins, peaks) reduction(|| : all, any)
    for (int i = 0; i < N; i++) {
        bins[i % 4] += 1; // expect: race bins
        if (i > peaks[i % 4]) peaks[i % 4] = i;
        if (a[i] < 0) all = 0; // expect: race all
        if (a[i] < 0) any = 1;
    }
#pragma acc parallel loop reduction(+ : mean)
    for (int i = 0; i < N; i++) mean = (mean * i + a[i]) / (i + 1); // expect: race mean
#pragma acc parallel loop gang reduction(+ : total, row)
    for (int i = 0; i < N; i++) {
        total = 0; // expect: race total
        row = 0;
        for (int k = 0; k < 8; k++) total += b[i][k], row += k;
        a[i] = row;
    }
    sink += total + row;
}

static void set_in_time(void) {
    double early, late, later, norm;
    sscanf("2", "%lf", &early);
    for (int round = 0; round < 2; round++) {
#pragma acc parallel loop
        for (int i = 0; i < N; i++) a[i] = round ? late : early;
        late = 1;
#pragma acc parallel loop reduction(+ : norm) // expect: uninitialized-read norm
        for (int i = 0; i < N; i++) norm += i;
        sink += norm;
        norm = 0;
    }
#pragma acc parallel loop
    for (int i = 0; i < N; i++) a[i] = later; // expect: uninitialized-read later
    later = 1;
}

static void carried_by_some(void) {
    double last = 0, sign = 0, root = 0;
    int block = -1;
#pragma acc parallel loop
    for (int i = 0; i < N; i++) {
        if (i % 4 == 0) last = i;
        if (i % 2 == 0) sign = 1;
        if (i % 2 == 1) sign = -1;
        a[i] = sign * last; // expect: race last
    }
#pragma acc parallel loop gang
    for (int i = 0; i < N; i++) {
        if (i / 8 != block) block = i / 8, root = block * block;
        if (i % 4 == 0) last = i;
        a[i] = root + last; // expect: race last
    }
#pragma acc parallel loop gang
    for (int i = 0; i < N; i++) {
        if (a[i] > root) root = a[i]; // expect: race root
        a[i] = root;
    }
#pragma acc parallel vector_length(1) num_gangs(2)
#pragma acc loop vector
    for (int i = 0; i < N; i++) {
        if (i % 4 == 0) sign = i;
        if (sign < 0) a[i] = 0;
    }
}

int main(void) {
    between_regions();
    only_if_written();
    across_gangs();
    reductions();
    carried_along();
    carried_by_some();
    misfits();
    set_in_time();
}
