/* Each function has one fault. */
#include <stdio.h>
#include <stdlib.h>
enum { N = 256 };
static double a[N], b[N], grid[N][8];

static void shared_temporary(void) {
    double t;
#pragma omp target teams distribute parallel for map(to: a) map(from: b)
    for (int i = 0; i < N; i++) {
        t = a[i] + i;
        b[i] = t * t;
    }
}

static void shared_inner_index(void) {
    int i, j;
#pragma omp target teams distribute parallel for map(from: grid)
    for (i = 0; i < N; i++)
        for (j = 0; j < 8; j++) grid[i][j] = i + j;
}

static void missing_reduction(void) {
    double sum = 0;
#pragma omp target teams distribute parallel for map(tofrom: sum)
    for (int i = 0; i < N; i++) sum += a[i] + 1;
}

static void unmapped_scalar(void) {
    double peak = 0;
#pragma omp target
    peak = a[1] + 1;
    printf("%g\n", peak);
}

static void missing_update(void) {
    double x[N] = {0}, y[N];
#pragma omp target data map(to: x) map(from: y)
    {
        x[3] = 1;
#pragma omp target teams loop
        for (int i = 0; i < N; i++) y[i] = x[i];
    }
    printf("%g\n", y[3]);
}

static void wrong_map_type(void) {
    double z[N] = {1};
#pragma omp target teams distribute parallel for map(from: z)
    for (int i = 0; i < N; i++) z[i] += 1;
    printf("%d\n", z[0] > 0);
}

static void missing_taskwait(void) {
    static double late[N];
#pragma omp target teams distribute parallel for map(from: late) nowait
    for (int i = 0; i < N; i++) late[i] = i;
    printf("%g\n", late[5]);
#pragma omp taskwait
}

static void missing_depend(void) {
    static double first[N], second[N];
#pragma omp target data map(alloc: first) map(from: second)
    {
#pragma omp target teams loop nowait
        for (int i = 0; i < N; i++) first[i] = i;
#pragma omp target teams loop nowait
        for (int i = 0; i < N; i++) second[i] = first[i];
#pragma omp taskwait
    }
}

static void carried(void) {
    double chain[N] = {0};
#pragma omp target teams distribute parallel for
    for (int i = 1; i < N; i++) chain[i] = chain[i - 1] + 1;
}

static void missing_distribute(void) {
    double every[N] = {0};
#pragma omp target teams num_teams(4)
#pragma omp parallel for
    for (int i = 0; i < N; i++) every[i] += 1;
}

static void sum_without_distribute(void) {
    int again = 0;
#pragma omp target teams reduction(+: again)
#pragma omp parallel for reduction(+: again)
    for (int i = 0; i < N; i++) again += i;
    printf("%d\n", again);
}

static void missing_barrier(void) {
    double early[N] = {0};
#pragma omp target parallel
    {
#pragma omp for nowait
        for (int i = 0; i < N; i++) early[i] = i;
#pragma omp for
        for (int i = 0; i < N; i++) b[i] = early[N - 1 - i];
    }
}

static void master_without_barrier(void) {
    double factor = 0;
#pragma omp target parallel map(from: b)
    {
#pragma omp master
        factor = 2;
#pragma omp for
        for (int i = 0; i < N; i++) b[i] = factor;
    }
}

static void scalar_mapped_only_around(void) {
    int count = 0;
#pragma omp target data map(count)
#pragma omp target
    count++;
    printf("%d\n", count);
}

static void missing_lastprivate(void) {
    int last = 0;
#pragma omp target teams distribute parallel for private(last)
    for (int i = 0; i < N; i++) last = i;
    printf("%d\n", last);
}

static void member_not_sent(void) {
    struct { int first, cells[4]; } record = {0, {1, 2, 3, 4}};
#pragma omp target map(from: record.cells)
    for (int i = 0; i < 4; i++) record.cells[i] += 1;
    printf("%d\n", record.cells[0]);
}

static void unmapped_pointer(void) {
    double *p = calloc(N, sizeof *p);
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; i++) p[i] = i;
}

int main(void) {
    shared_temporary(), shared_inner_index(), missing_reduction(), unmapped_scalar(), missing_update();
    wrong_map_type(), missing_taskwait(), missing_depend(), carried();
    missing_distribute(), sum_without_distribute(), missing_barrier(), master_without_barrier();
    scalar_mapped_only_around(), missing_lastprivate(), member_not_sent(), unmapped_pointer();
}
