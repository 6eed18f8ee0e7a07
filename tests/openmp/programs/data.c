/* Mapping, tasks and the routines, on two devices. A failed check prints its line. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(holds) if (!(holds)) printf("line %d\n", __LINE__)
#define N 64

typedef struct { int n; int pad[8]; int *cell; int result; } Row;
typedef struct { int len; int *item; } List;
#pragma omp declare mapper(List l) map(l, l.item[0:l.len])

int table[4] = {1, 2, 3, 4}, linked[N], *shared;
#pragma omp declare target(table, shared)
#pragma omp declare target link(linked)
int look_up(int i) { return table[i % 4] + linked[i] + shared[i]; }

static void counts(void) {
    int a[N] = {0}, device = omp_get_default_device(), scalar = 1, seen;
    #pragma omp target data map(to: a)
    {
        #pragma omp target
        a[0] = 7;
        #pragma omp target exit data map(from: a)
        CHECK(a[0] == 7 && !omp_target_is_present(a, device));
        #pragma omp target update to(a)
    }
    #pragma omp target enter data map(to: a, a[0:8])
    #pragma omp target enter data map(to: a)
    a[1] = 5;
    #pragma omp target map(always, tofrom: a[0:2])
    a[1]++;
    #pragma omp target exit data map(release: a)
    CHECK(a[1] == 6 && omp_target_is_present(a, device));
    #pragma omp target exit data map(release: a)
    CHECK(!omp_target_is_present(a, device));
    /* A scalar is firstprivate even where it is present. */
    #pragma omp target data map(to: scalar)
    {
        scalar = 2;
        #pragma omp target map(from: seen)
        seen = scalar;
    }
    CHECK(seen == 2);
    #pragma omp target defaultmap(tofrom: scalar) defaultmap(firstprivate: aggregate)
    scalar = ++a[1];
    CHECK(scalar == 7);
    #pragma omp target if(0) firstprivate(scalar) map(from: seen)
    seen = omp_is_initial_device() + scalar++;
    CHECK(seen == 8 && scalar == 7);
}

static void members(void) {
    int cells[N] = {1, 2}, more[N] = {3};
    Row row = {N, {0}, cells, 0}, *p = &row;
    List lists[2] = {{N, cells}, {N, more}}, one = lists[1];
    #pragma omp target enter data map(to: row.n, row.cell[0:N]) map(alloc: row.result)
    #pragma omp target
    row.result = row.n + row.cell[1];
    #pragma omp target exit data map(release: row.n, row.cell[0:N]) map(from: row.result)
    CHECK(row.result == N + 2);
    #pragma omp target teams distribute parallel for map(p->cell[0:N])
    for (int i = 0; i < p->n; i++) p->cell[i] = i;
    /* Updating a record leaves its attached pointers alone. */
    #pragma omp target data map(row, row.cell[0:N])
    {
        row.n = 9;
        #pragma omp target update to(row)
        #pragma omp target
        row.result = row.cell[row.n];
    }
    CHECK(row.result == 9 && row.cell == cells);
    #pragma omp target map(lists)
    lists[1].item[1] = lists[0].item[5];
    #pragma omp target
    one.item[2] = one.item[1] + 1;
    CHECK(more[2] == 6);
}

static void declared(void) {
    int heap[N] = {0, 10}, out = 0;
    shared = heap, linked[1] = 100, table[3] = 0;
    #pragma omp target map(to: linked, shared[0:N]) map(from: out) device(1)
    out = look_up(1) + 1000 * omp_get_device_num();
    CHECK(out == 1112);
}

static void tasks(void) {
    int a[N], b[N], c[N], sum = 0;
    #pragma omp parallel num_threads(2)
    #pragma omp single
    {
        #pragma omp task depend(out: a) shared(a)
        for (int i = 0; i < N; i++) a[i] = i;
        #pragma omp target enter data map(to: a) map(alloc: b, c) depend(inout: a) nowait
        #pragma omp target teams loop depend(in: a) depend(out: b) nowait
        for (int i = 0; i < N; i++) b[i] = 2 * a[i];
        #pragma omp target teams loop depend(in: a) depend(out: c) nowait
        for (int i = 0; i < N; i++) c[i] = 3 * a[i];
        #pragma omp target exit data map(from: b, c) map(release: a) depend(inout: a, b, c) nowait
        #pragma omp task depend(in: b) shared(b, sum)
        sum = b[5];
    }
    #pragma omp target nowait map(c)
    c[0] = c[1];
    #pragma omp taskwait
    CHECK(sum == 10 && c[0] == 3);
}

static void routines(void) {
    int host = omp_get_initial_device(), a[4][8] = {{0}}, b[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    int *memory = omp_target_alloc(sizeof b, 1), *p = b;
    CHECK(omp_get_num_devices() == 2 && host == 2);
    omp_target_memcpy(memory, b, sizeof b / 2, 0, 0, 1, host);
    omp_target_memcpy_async(memory, b, sizeof b / 2, sizeof b / 2, sizeof b / 2, 1, host, 0, NULL);
    #pragma omp taskwait
    #pragma omp target is_device_ptr(memory) device(1)
    memory[5] *= 10;
    size_t volume[] = {2, 2}, to[] = {1, 1}, from[] = {0, 1}, big[] = {4, 8}, small[] = {2, 4};
    omp_target_memcpy_rect(a, memory, sizeof(int), 2, volume, to, from, big, small, host, 1);
    CHECK(a[1][1] == 2 && a[2][1] == 60 && a[2][2] == 7);
    omp_set_default_device(1);
    CHECK(!omp_target_associate_ptr(b, memory, sizeof b, 0, 1) && omp_get_mapped_ptr(b, 1) == memory);
    #pragma omp target update from(b[1:3:2])
    #pragma omp target data use_device_ptr(p) map(to: a)
    CHECK(p == memory);
    CHECK(b[5] == 60 && !omp_target_disassociate_ptr(b, 1) && !omp_target_is_present(b, 1));
    omp_target_free(memory, 1);
}

static void copied_within_the_host(void) {
    int zeros[N] = {0}, *copy = malloc(sizeof zeros), sum = 0, host = omp_get_initial_device();
    omp_target_memcpy(copy, zeros, sizeof zeros, 0, 0, host, host);
    #pragma omp target teams distribute map(to: copy[0:N]) reduction(+: sum)
    for (int i = 0; i < N; i++) sum += copy[i] + 1;
    CHECK(sum == N);
    free(copy);
}

static void flexible(void) {
    struct { int n, cell[]; } *row = calloc(N + 1, sizeof(int));
    #pragma omp target map(tofrom: row->cell[0:N])
    row->cell[N - 1] = 3;
    CHECK(row->cell[N - 1] == 3);
    free(row);
}

int main(void) {
    counts(), members(), flexible(), copied_within_the_host(), declared(), tasks(), routines();
    puts("done");
}
