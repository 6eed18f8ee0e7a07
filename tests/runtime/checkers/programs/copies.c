/* A copy is not a use, and no store goes unseen. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 40 };
typedef struct { int id; double mass, x, v; } Particle;
typedef struct { unsigned material : 4, burning : 1; int heat : 7; } Cell;
#define APART static __attribute__((noinline, noclone))

APART void use(double value) { __asm__ volatile("" : : "x"(value)); }
APART double mass_of(Particle one) { return 2 * one.mass; }
APART double place_of(Particle one) { return 2 * one.x; }
APART Particle at_rest(int id) { return (Particle){id, 2, 0, 1}; }

APART void move(Particle *p) {
#pragma acc parallel loop present(p[0:N])
    for (int i = 0; i < N; i++) p[i].x += p[i].v;
}

APART void records(void) {
    Particle p[N];
    for (int i = 0; i < N; i++) p[i] = at_rest(i);
#pragma acc data copyin(p)
    {
        move(p);
        for (int i = 0; i < N; i++) {
            Particle one = p[i];
            use(one.mass + mass_of(p[i]));
        }
        use(place_of(p[3])); // expect: stale-host-read p.x p[3].x
        p[5] = at_rest(5);
        use(p[5].x);
    }
}

APART void renumber(Particle *one) { one->id++; }

APART void round_trip(void) {
    static Particle p[N];
    for (int i = 0; i < N; i++) p[i] = at_rest(i);
#pragma acc data copy(p)
    {
        move(p);
        Particle one = p[2], two = p[3];
        renumber(&one), renumber(&two);
        p[2] = one, p[3] = two;
#pragma acc update device(p[2].id, p[3].id)
        move(p);
    }
    use(p[2].x + p[3].id);
}

APART void bit_fields(void) {
    static Cell cells[N];
    for (int i = 0; i < N; i++) cells[i] = (Cell){i % 3, 0, -i};
#pragma acc data copyin(cells)
    {
#pragma acc parallel loop
        for (int i = 0; i < N; i++) cells[i].burning = 1;
        for (int i = 0; i < N; i++) use(cells[i].material + cells[i].heat);
#pragma acc update self(cells)
        for (int i = 0; i < N; i++) cells[i].heat = 9;
#pragma acc parallel loop
        for (int i = 0; i < N; i++) cells[i].burning = cells[i].material == 1;
    }
}

APART void halos(double *u, double *saved, double *again) {
#pragma acc parallel loop copyout(u[0:N])
    for (int i = 1; i < N - 1; i++) u[i] = i;
    memcpy(saved, u, N * sizeof *u);
    for (int i = 0; i < N; i++) again[i] = u[i]; // expect: uninitialized-read u u[39]
    for (int i = 1; i < N - 1; i++) use(saved[i] + again[i]);
    saved[0] = saved[N - 1] = again[0] = 0;
    use(saved[0] + again[0]);
    use(again[N - 1]);
}

APART void worked_on(double *u, double *doubled, double *other) {
    float narrow[N];
    double sum = 0;
    memset(other, 0, N * sizeof *other);
#pragma acc parallel loop copyout(u[0:N])
    for (int i = 1; i < N - 1; i++) u[i] = i;
    for (int i = 0; i < N; i++) narrow[i] = u[i];
    for (int i = 0; i < N; i++) other[i] = u[i] + u[N - 1 - i];
    for (int i = 0; i < N; i++) doubled[i] = 2 * u[i]; // expect: uninitialized-read u
    for (int i = 1; i < N - 1; i++) use(narrow[i] + other[i] + doubled[i]);
#pragma acc parallel loop copyin(doubled[0:N]) reduction(+ : sum)
    for (int i = 0; i < N; i++) sum += doubled[i];
}

double kept[2];
APART void stored_and_used(double *a) {
    memset(a, 0, N * sizeof *a);
#pragma acc data copyin(a[0:N])
    {
#pragma acc serial
        a[0] = a[1] = 1;
        double first = a[0]; // expect: stale-host-read a a[0]
        kept[0] = first;
        if (a[2] == 0) use(2 * first);
        kept[1] = a[1], printf("%g\n", kept[1]); // expect: stale-host-read a a[1]
    }
}

APART void sent_on(double *a, double *b) {
    double sum = 0;
    memset(a, 0, N * sizeof *a);
#pragma acc data copyin(a[0:N])
    {
#pragma acc parallel loop
        for (int i = 0; i < N; i++) a[i] = 1;
        memcpy(b, a, N * sizeof *a); // expect: stale-host-read a a[9]
#pragma acc parallel loop copyin(b[0:N]) reduction(+ : sum)
        for (int i = 9; i < N; i++) sum += b[i];
        sscanf("0 skipped 0", "%lf %*s %lf", &a[0], &a[1]);
        use(a[0] + a[1]);
        use(a[2]); // expect: stale-host-read a a[2]
    }
}

APART void printed(void) {
    char word[4] = "old", other[4] = "own";
#pragma acc data copyin(word)
    {
#pragma acc serial
        word[1] = 'd';
        printf("%*d%% %g %s\n", 3, 1, 2.0, other);
        printf("%*d%% %g %s\n", 3, 1, 2.0, word); // expect: stale-host-read word word[1]
        printf("%.1s %d\n", word, strncmp(word, other, 1));
        printf("%.*s\n", 2, word); // expect: stale-host-read word word[1]
    }
}

APART void cell_by_cell(void) {
    static double from[N], to[N];
    double sum = 0;
#pragma acc data create(from, to)
    {
#pragma acc parallel loop
        for (int i = 2; i < N; i++) from[i] = i;
#pragma acc parallel loop
        for (int i = 0; i < N; i += 2) memcpy(to + i, from + i, 2 * sizeof *to);
#pragma acc parallel loop reduction(+ : sum)
        for (int i = 2; i < N; i++) sum += to[i];
    }
    static double early[N], late[N];
#pragma acc data create(early, late)
    {
#pragma acc parallel loop
        for (int i = 0; i < N; i++) memcpy(late + i, early + i, sizeof *late); // expect: uninitialized-read early
#pragma acc parallel loop reduction(+ : sum)
        for (int i = 0; i < N; i++) sum += late[i];
    }
}

APART void passed_on_by_kernels(double *a, double *b) {
    static Particle p[N], q[N];
    double sum = 0;
    memset(a, 0, N * sizeof *a);
#pragma acc data copyin(a[0:N], p) create(b[0:N], q)
    {
        a[0] = a[N - 1] = p[2].x = 1;
#pragma acc parallel loop
        for (int i = 0; i < N; i++) {
            double value = a[i];
            b[i] = i ? value : 0;
            q[i] = p[i];
        }
#pragma acc parallel loop reduction(+ : sum)
        for (int i = 0; i < N - 1; i++) sum += b[i] + q[i].mass;
#pragma acc parallel loop reduction(+ : sum)
        for (int i = 0; i < N; i++) {
            b[i] = a[i]; // expect: stale-device-read a a[0]
            sum += b[i];
        }
#pragma acc parallel loop
        for (int i = 0; i < N; i++) b[i] = a[i]; // expect: stale-device-read a a[0]
#pragma acc update self(b[0:N])
    }
    use(2 * b[0]);
}

APART void flexible(void) {
    struct { long count; double values[]; } *list = calloc(1, sizeof *list + N * sizeof(double));
    list->count = N;
#pragma acc parallel loop copy(list->values[0:N])
    for (int i = 0; i < N; i++) list->values[i] += i;
#pragma acc data copyin(list[0:1]) copy(list->values[0:N])
#pragma acc parallel loop
    for (int i = 0; i < list->count; i++) list->values[i] += 1;
#pragma acc enter data copyin(list->values[0:N], list[0:1])
#pragma acc parallel loop present(list)
    for (int i = 0; i < list->count; i++) list->values[i] *= 2;
#pragma acc exit data copyout(list->values[0:N]) delete(list[0:1])
    if (list->values[N - 1] != 2 * N) abort();
    free(list);
}

static double energy;
APART double weigh(int n, const int *due) {
    double sum = 0;
    for (int i = 0; i < n; i++)
        if (due[i]) sum += energy;
    return sum;
}

APART void guarded(int n) {
    int due[8] = {0};
#pragma acc data copyin(energy)
    {
#pragma acc serial present(energy)
        energy += 1;
        use(weigh(n, due));
    }
}

int main(int argc, char **argv) {
    double *room[5];
    for (int i = 0; i < 5; i++) room[i] = malloc(N * sizeof(double));
    records();
    round_trip();
    bit_fields();
    printed();
    cell_by_cell();
    flexible();
    halos(room[0], room[1], room[2]);
    worked_on(room[0], room[1], room[2]);
    stored_and_used(room[0]);
    sent_on(room[3], room[4]);
    passed_on_by_kernels(room[0], room[1]);
    guarded(7 + argc);
}
