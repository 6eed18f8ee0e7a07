#include <stdio.h>

enum { N = 40, LARGE = 1000 };
static int a[LARGE], b[LARGE], grid[N][N];

static void dependent_iterations(void) {
#pragma acc parallel loop independent
    for (int i = 1; i < N; i++)
        a[i] = a[i - 1] + 1; // expect: race a a[1]
#pragma acc parallel loop
    for (int i = 0; i < N; i++) a[2 * i] = a[2 * i + 1];
#pragma acc parallel loop gang
    for (int j = 0; j < N; j++)
#pragma acc loop seq
        for (int i = 1; i < N; i++) grid[j][i] = grid[j][i - 1] + j;
#pragma acc parallel loop gang
    for (int j = 0; j < N; j++)
#pragma acc loop vector
        for (int i = 1; i < N; i++)
            grid[j][i] = grid[j][i - 1] + 1; // expect: race grid grid[0][1]
}

static void shift(int *to, const int *from) {
#pragma acc parallel loop present(to[0:N], from[0:N])
    for (int i = 1; i < N; i++)
        to[i] = from[i - 1] + 1; // expect: race from from[1]
}

static void flattened_rows(int width, int stride) {
#pragma acc parallel loop collapse(2)
    for (int j = 0; j < 10; j++)
        for (int i = 0; i < width; i++)
            b[j * stride + i] = j; // expect: race b b[19]
}

static void parts_of_elements(int width, int ahead) {
#pragma acc parallel loop
    for (int i = 0; i < N; i++) b[width * i] += b[width * i + width - 1];
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
        b[width * i] += b[width * i + ahead] + 1; // expect: race b
}

static void loops_in_one_gang(int *to, int *from, int distance) {
#pragma acc kernels present(to[0:LARGE], from[0:LARGE])
    for (int step = 0; step < 3; step++) {
#pragma acc loop independent
        for (int i = 1; i < N; i++) to[i] = from[i - 1] + from[i + 1] + 1;
#pragma acc loop independent
        for (int i = 1; i < N; i++) from[i] = to[i - 1];
#pragma acc loop independent
        for (int i = 1; i < N; i++)
            to[i + step * distance] = to[i] + 1; // expect: race to
    }
}

static void missing_clauses(void) {
    int sum = 0, scratch[4], histogram[8] = {0}, flag = 0;
#pragma acc parallel loop copy(sum)
    for (int i = 0; i < N; i++)
        sum += i; // expect: race sum
#pragma acc parallel loop
    for (int i = 0; i < N; i++) {
        for (int k = 0; k < 4; k++)
            scratch[k] = i + k; // expect: race scratch scratch[0]
        b[i] = scratch[3];
    }
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
        histogram[i % 8]++; // expect: race histogram histogram[0]
#pragma acc parallel loop copy(flag) private(scratch)
    for (int i = 0; i < N; i++) {
        scratch[0] = i;
#pragma acc atomic
        histogram[i % 8] += scratch[0];
        if (i % 2) flag = 1;
    }
}

static void shared_record(void) {
    struct pair { int x, y; } gap;
#pragma acc parallel loop
    for (int i = 0; i < N; i++) {
        gap = (struct pair){a[i] + i, a[i + 1]}; // expect: race gap
        b[i] = gap.x * gap.y;
    }
}

static void atomic_without_capture(void) {
    int count = 0;
#pragma acc parallel loop copy(count)
    for (int i = 0; i < N; i++) {
#pragma acc atomic
        count++; // expect: race count
        b[i] = count;
    }
}

static void atomics_meet_another_name(int *counts, const int *seen) {
#pragma acc parallel loop present(counts[0:N], seen[0:N])
    for (int i = 0; i < LARGE; i++) {
        if (i == LARGE - 1) b[i] = seen[0]; // expect: race seen
#pragma acc atomic
        counts[i > 0]++;
    }
}

static void record_whose_last_field_stays(void) {
    struct row { long cells[4]; } scratch = {{0, 1, 1, 2}};
#pragma acc parallel loop
    for (int i = 0; i < N; i++) {
        scratch = (struct row){{i, 1, 1, 2}}; // expect: race scratch
        for (int k = 0; k < 16; k++) b[i] += scratch.cells[k / 4];
    }
}

static void lanes_share_what_is_private_to_their_gang(void) {
    int row[N], last;
#pragma acc parallel loop gang private(row)
    for (int j = 0; j < N; j++) {
#pragma acc loop vector
        for (int i = 0; i < N; i++) row[i] = i * j;
#pragma acc loop vector
        for (int i = 0; i < N; i++) grid[j][i] = row[N - 1 - i];
    }
#pragma acc parallel loop gang private(last)
    for (int j = 0; j < N; j++)
#pragma acc loop vector
        for (int i = 0; i < N; i++) {
            last = i; // expect: race last
            b[0] = 0;
        }
}

static void gangs_do_not_wait_for_each_other(void) {
#pragma acc parallel
    {
#pragma acc loop
        for (int i = 0; i < N; i++) a[i] = 7 * i;
#pragma acc loop
        for (int i = 0; i < N; i++) b[i] = a[i];
    }
#pragma acc parallel
    {
#pragma acc loop
        for (int i = 0; i < N; i++) a[i] = 9 * i;
#pragma acc loop
        for (int i = 0; i < N; i++)
            b[i] = a[N - 1 - i]; // expect: race a a[39]
    }
#pragma acc parallel num_gangs(4)
    a[0] += 1; // expect: race a a[0]
#pragma acc serial
    {
#pragma acc loop gang
        for (int i = 0; i < N; i++) a[i] = 3 * i;
#pragma acc loop gang
        for (int i = 0; i < N; i++) b[i] = a[N - 1 - i];
    }
}

int main(void) {
    dependent_iterations();
#pragma acc data copy(a, b)
    {
        shift(a, b);
        shift(b, b);
    }
    flattened_rows(20, 20);
    flattened_rows(20, 19);
    parts_of_elements(3, 3);
#pragma acc data copy(a, b)
    loops_in_one_gang(a, b, 1);
    missing_clauses();
    shared_record();
    atomic_without_capture();
    static int counts[N];
#pragma acc data copy(counts)
    atomics_meet_another_name(counts, counts);
    record_whose_last_field_stays();
    lanes_share_what_is_private_to_their_gang();
    gangs_do_not_wait_for_each_other();
    puts("done");
}
