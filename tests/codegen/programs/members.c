/* Members that may be loaded ahead of their loops, and near misses that must not. */
#include <stdio.h>

typedef struct { int n; double scale, *u, *v; } Grid;
static double first[200], second[200];

#pragma acc routine seq
static void swap(Grid *g) { double *old = g->u; g->u = g->v; g->v = old; }

#pragma acc routine seq
static void rescale(Grid *g, double *target, int n) {
    for (int i = 0; i < n; i++) *target += g->scale;
}

static void run(Grid *g, Grid *same, Grid *absent, int none) {
#pragma acc parallel loop present(g[0:1])
    for (int i = 0; i < g->n; i++) g->v[i] = g->u[i] * g->scale + g->n;
#pragma acc parallel loop present(g[0:1]) no_create(absent[0:1])
    for (int i = 0; i < none; i++) g->v[i] = absent->u[i];
#pragma acc parallel loop present(g[0:1]) no_create(absent[0:1])
    for (int i = 0; i < 200; i++) {
        g->v[i] += none ? absent->scale : 1;
        if (!none) continue;
        g->v[i] = absent->u[i];
    }
#pragma acc serial present(g[0:1], same[0:1])
    {
        for (int i = 0; i < 4; i++) g->u[i] += 1, swap(same);
        for (int i = 0; i < 4; i++) g->u[i] += g->n, same->n--;
        rescale(g, &same->scale, 3);
        g->v[7] = g->scale;
    }
}

/* A pointer to the start of the first row or record reaches the whole array. */
static void flat_views(void) {
    int rows[3][2] = {{0}};
    struct { int x, y; } points[3] = {{0}};
#pragma acc serial
    {
        int *cells = &rows[0][0], *coordinates = &points[0].x;
        for (int k = 0; k < 6; k++) cells[k] = coordinates[k] = k;
    }
    printf("%d %d\n", rows[2][1], points[2].x);
}

int main(void) {
    flat_views();
    for (int i = 0; i < 200; i++) first[i] = i % 7;
    Grid g = {200, 1.5, first, second};
#pragma acc data copyin(g) copy(g.u[0:200], g.v[0:200])
    run(&g, &g, NULL, 0);
    double sum = 0;
    for (int i = 0; i < 200; i++) sum += (first[i] + 3 * second[i]) * (i % 5 + 1);
    printf("%.1f\n", sum);
}
