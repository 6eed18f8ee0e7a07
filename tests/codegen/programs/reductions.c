/* Every operator, on scalars, arrays and structs, with copies at every level. */
#include <complex.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct { int count; double sums[2]; } Tally;

#pragma acc routine gang
static void add_up(const int *values, int n, long *total) {
#pragma acc loop gang vector reduction(+ : total[0:1])
    for (int i = 0; i < n; i++) total[0] += values[i];
}

static void operators(const int *v, int n) {
    long sum = 5;
    double product = 1, least = 1e9;
    float greatest = -1;
    unsigned char ands = 255;
    short ors = 0;
    unsigned long xors = 9;
    _Bool all = 1;
    int any = 0;
    double complex wave = I;
#pragma acc parallel loop copyin(v[0:n]) reduction(+ : sum, wave) reduction(* : product) \
    reduction(min : least) reduction(max : greatest) reduction(& : ands) reduction(| : ors) \
    reduction(^ : xors) reduction(&& : all) reduction(|| : any)
    for (int i = 0; i < n; i++) {
        sum += v[i];
        wave += v[i] * (1 - 2 * I);
        product *= i % 500 ? 1 : 2;
        if (v[i] < least) least = v[i];
        greatest = v[i] > greatest ? v[i] : greatest;
        ands &= v[i] | 0x41;
        ors |= v[i];
        xors ^= (unsigned long)v[i] << i % 50;
        all = all && v[i] > 0;
        any = any || v[i] == 77;
    }
    printf("%ld %g %g %g %d %d %lu %d %d\n", sum, product, least, greatest, ands, ors, xors, all, any);
    printf("%g %g\n", creal(wave), cimag(wave));
}

static void aggregates(const int *v, int n, int bins) {
    int fixed[4] = {1, 2, 3, 4}, *counts = calloc(bins + 2, sizeof *counts);
    Tally tally = {1, {0.5, 0}};
    long total = 3;
#pragma acc data copyin(v[0:n])
    {
#pragma acc parallel loop reduction(+ : fixed, counts[2:bins], tally)
        for (int i = 0; i < n; i++) {
            fixed[v[i] % 4]++;
            counts[2 + v[i] % bins] += 2;
            tally.count++;
            tally.sums[i % 2] += v[i];
        }
#pragma acc parallel loop reduction(max : fixed[1])
        for (int i = 0; i < n; i++) fixed[1] = 30 * v[i] > fixed[1] ? 30 * v[i] : fixed[1];
#pragma acc parallel num_gangs(3) copy(total)
        add_up(v, n, &total);
    }
    printf("%d %d %d %d %d %g %g %ld\n", fixed[0], fixed[1], counts[2], counts[bins + 1], tally.count,
           tally.sums[0], tally.sums[1], total);
    free(counts);
}

static void nested(const int *v, int rows, int columns) {
    double total = 0, inferred = 0, by_row[rows];
#pragma acc parallel num_workers(2) vector_length(32) copyin(v[0:rows * columns]) reduction(+ : total)
#pragma acc loop gang
    for (int r = 0; r < rows; r++) {
        double row = 0;
#pragma acc loop worker reduction(+ : row)
        for (int block = 0; block < columns; block += 10) {
            row += 0.5;
#pragma acc loop vector reduction(+ : row)
            for (int c = block; c < block + 10; c++) row += v[r * columns + c];
        }
        by_row[r] = row;
        total += row;
    }
#pragma acc kernels
    for (int r = 0; r < rows; r++) inferred -= by_row[r];
    printf("%g %g %g\n", total, inferred, by_row[rows - 1]);
}

static void private_copies(int n, int width) {
    double *scratch = malloc(width * sizeof *scratch), *weights = malloc(width * sizeof *weights), out[n];
    for (int k = 0; k < width; k++) weights[k] = k;
#pragma acc parallel loop gang vector private(scratch[0:width]) firstprivate(weights[1:width - 1])
    for (int i = 0; i < n; i++) {
        double late[i % 5 + 1], large[600];
        for (int k = 0; k < width; k++) scratch[k] = i + k;
        late[i % 5] = large[599] = 2;
        out[i] = late[i % 5] * large[599];
        for (int k = 1; k < width; k++) out[i] += scratch[k] * weights[k];
    }
#pragma acc parallel loop gang private(scratch[0:width])
    for (int i = 0; i < n; i++) {
        double late[i % 5 + 2];
#pragma acc loop vector
        for (int k = 0; k < width; k++) scratch[k] = i * k;
#pragma acc loop vector
        for (int k = 0; k < 2; k++) late[k] = scratch[width - 1 - k];
        out[i] += late[0] + late[1];
    }
    printf("%g %g\n", out[0], out[n - 1]);
    free(scratch);
    free(weights);
}

/* The clause alone maps the section. */
static void unmapped_bins(const int *values, int n) {
    int *bins = calloc(7, sizeof *bins);
#pragma acc parallel loop reduction(+ : bins[0:7]) copyin(values[0:n]) default(present)
    for (int i = 0; i < n; i++) bins[values[i] & 3]++;
    printf("%d %d\n", bins[0], bins[3]);
    free(bins);
}

int main(void) {
    int n = 3000, *v = malloc(n * sizeof *v);
    for (int i = 0; i < n; i++) v[i] = i * 37 % 101 + 1;
    operators(v, n);
    operators(v, 0);
    aggregates(v, n, 13);
    nested(v, 30, 100);
    private_copies(300, 40);
    unmapped_bins(v, n);
    free(v);
}
