/* Shapes that are rewritten for speed when accesses are not checked, at sizes that leave remainders. */
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 45, COLUMNS = 70, PLANES = 3 };
static double matrix[PLANES][ROWS][COLUMNS], weights[ROWS], sums[PLANES][COLUMNS];
static int counts[2][16];

static double transposed(int n) {
    static double turned[COLUMNS][ROWS];
    double total = 0;
#pragma acc parallel loop tile(32, 16) reduction(+ : total)
    for (int c = 0; c < COLUMNS; c++)
        for (int r = 1; r < n; r++) {
            turned[c][r] = matrix[2][r][c] + weights[r];
            total += turned[c][r] * c;
        }
    return total + turned[COLUMNS - 1][n - 1];
}

static double stencil(int planes, int rows, int columns) {
    double(*in)[rows][columns] = malloc(planes * sizeof *in), total = 0;
    for (int i = 0; i < planes * rows * columns; i++) ((double *)in)[i] = i % 17;
#pragma acc parallel loop collapse(3) copyin(in[0:planes]) reduction(+ : total)
    for (int p = 1; p < planes - 1; p++)
        for (int r = rows - 2; r > 0; r--)
            for (int c = 1; c < columns - 1; c++) {
                if (c == r) continue;
                total += in[p - 1][r][c] + in[p + 1][r][c] * in[p][r - 1][c] + in[p][r + 1][c] + in[p][r][c + 1];
            }
    free(in);
    return total;
}

static double flat_stencil(int rows, int columns) {
    double *in = malloc(rows * columns * sizeof *in), *out = calloc(rows * columns, sizeof *out), total = 0;
    for (int i = 0; i < rows * columns; i++) in[i] = i % 19;
#pragma acc parallel loop collapse(2) copyin(in[0:rows * columns]) copy(out[0:rows * columns]) reduction(+ : total)
    for (int r = rows - 2; r > 0; r--)
        for (int c = 1; c < columns - 1; c++) {
            int at = r * columns + c;
            total += out[at] = in[at - columns] * in[at + columns] + in[at - 1] + in[at + 1] * (r % 3);
        }
    for (int i = 0; i < rows * columns; i++) total += out[i] * (i % 5);
    free(in), free(out);
    return total;
}

static double nested_stencil(long rows, long columns) {
    double *in = malloc(rows * columns * sizeof *in), *out = calloc(rows * columns, sizeof *out), total = 0;
    for (int i = 0; i < rows * columns; i++) in[i] = i % 23;
#pragma acc parallel loop copyin(in[0:rows * columns]) copy(out[0:rows * columns]) reduction(+ : total)
    for (long c = 1; c < columns - 1; c++) {
        long shift = c % 2;
#pragma acc loop reduction(+ : total)
        for (long r = 1; r < rows - 1; r++) {
            long at = r * columns + c;
            total += out[at] = in[at - columns] * in[at + columns] + in[at - 1] + in[at + 1] * shift;
        }
    }
#pragma acc parallel loop collapse(2) copy(out[0:rows * columns])
    for (int c = 0; c < columns; c += 2)
        for (int r = 0; r < rows; r++) out[r * columns + c] += r - c;
#pragma acc parallel loop copy(out[0:rows * columns])
    for (int r = 0; r < rows; r++) {
        double pivot = out[r * columns];
#pragma acc loop
        for (int c = 0; c < columns; c++) out[r * columns + c] -= pivot;
    }
    for (int i = 0; i < rows * columns; i++) total += out[i] * (i % 5);
    free(in), free(out);
    return total;
}

static double sparse_rows(void) {
    int starts[ROWS + 1] = {0};
    double products[ROWS], total = 0, *values = matrix[1][0];
    for (int r = 0; r < ROWS; r++) starts[r + 1] = starts[r] + r * r % 29;
#pragma acc parallel loop copyin(values[0:ROWS * COLUMNS])
    for (int r = 0; r < ROWS; r++) {
        double sum = r;
#pragma acc loop reduction(+ : sum)
        for (int at = starts[r]; at < starts[r + 1]; at++) sum += values[at] * weights[at % ROWS];
        products[r] = sum;
    }
    for (int r = 0; r < ROWS; r++) total += products[r] * r;
    return total;
}

static double matrix_product(int inner) {
    static double once[ROWS][COLUMNS], twice[ROWS][COLUMNS];
    double total = 0;
#pragma acc parallel loop collapse(2)
    for (int c = 0; c < COLUMNS; c++)
        for (int r = 0; r < ROWS; r++) {
            double sum = 1;
#pragma acc loop reduction(+ : sum)
            for (int k = inner - 1; k >= 0; k--) sum += matrix[0][r][k] * matrix[1][k][c];
            once[r][c] = sum;
        }
#pragma acc kernels
    for (int r = 0; r < ROWS; r++)
        for (int c = 0; c < COLUMNS; c++)
            for (int k = 0; k < inner; k++) twice[r][c] += matrix[2][r][k] * once[k][c];
    for (int i = 0; i < ROWS * COLUMNS; i++) total += twice[i / COLUMNS][i % COLUMNS] * (i % 7);
    return total;
}

int main(void) {
    const int scale = 2;
    long hits = 7;
    for (int p = 0; p < PLANES; p++)
        for (int r = 0; r < ROWS; r++)
            for (int c = 0; c < COLUMNS; c++) matrix[p][r][c] = (p + r * c) % 13, weights[r] = r % 4;

#pragma acc parallel loop collapse(2) firstprivate(scale)
    for (int p = 0; p < PLANES; p++)
        for (int c = 1; c < COLUMNS; c++) {
            double sum = p, top = 0;
#pragma acc loop reduction(+ : sum) reduction(max : top)
            for (int r = ROWS - 1; r > 0; r -= 2) {
                sum += matrix[p][r][c] * weights[r];
                top = matrix[p][r][c - 1] > top ? matrix[p][r][c - 1] : top;
            }
            sums[p][c] = scale * sum + top;
        }

#pragma acc parallel loop collapse(2) copy(counts[1:1][:], hits)
    for (int r = 0; r < ROWS; r++)
        for (int c = 0; c < COLUMNS; c++) {
#pragma acc atomic update
            counts[1][(int)matrix[1][r][c]] += r;
#pragma acc atomic update
            hits--;
        }

    double total = 0;
    for (int p = 0; p < PLANES; p++)
        for (int c = 0; c < COLUMNS; c++) total += sums[p][c] * (c + p);
    printf("%.1f %d %d %d %ld\n", total, counts[0][1], counts[1][1], counts[1][12], hits);
    printf("%.1f %.1f %.1f\n", transposed(ROWS), stencil(6, 9, 7), stencil(53, 105, 211));
    printf("%.1f %.1f %.1f\n", flat_stencil(7, 2), flat_stencil(9, 7), flat_stencil(1301, 1250));
    printf("%.1f %.1f %.1f\n", nested_stencil(5, 9), nested_stencil(1100, 1003), sparse_rows());
    printf("%.1f\n", matrix_product(ROWS - 2));
}
