/* Elements that a GPU keeps in shared memory or in registers, and reads that only look like those. */
#include <stdio.h>

enum { SIDE = 7, SQUARE = SIDE * SIDE, BLOCKS = 9, EDGE = 130, BODIES = 75 };
static double blocks[BLOCKS][SIDE][SIDE], results[BLOCKS][SIDE][SIDE], cube[EDGE][EDGE][EDGE], next[EDGE][EDGE][EDGE];

static double checksum(const void *start, long bytes) {
    double total = 0;
    for (long at = 0; at < bytes / 8; at++) total += ((const double *)start)[at] * (at % 11);
    return total;
}

/* Only the second of the blocks onwards is on the device, so nothing may be fetched before it. */
static void square_blocks(int count) {
#pragma acc parallel loop gang copyin(blocks[1:count]) copy(results)
    for (int b = count; b >= 1; b--) {
#pragma acc loop vector collapse(2)
        for (int row = 0; row < SIDE; row++)
            for (int column = 0; column < SIDE; column++) {
                double total = b > 1 ? blocks[b - 1][row][column] : 0;
#pragma acc loop seq
                for (int k = 0; k < SIDE; k++) total += blocks[b][row][k] * blocks[b][SIDE - 1 - k][column];
                results[b][row][column] = total;
            }
#pragma acc loop vector
        for (int k = 0; k < SIDE; k++) results[b][k][k] -= blocks[b][0][k];
    }
}

/* The second loop reads what the first has stored, if the two arrays are one. */
static void scale_then_sum(const double *in, double *scaled, double *sums, int count) {
#pragma acc parallel loop gang copyin(in[0:count * SQUARE]) copy(scaled[0:count * SQUARE], sums[0:count * SQUARE])
    for (int b = 0; b < count; b++) {
        const double *own = in + b * SQUARE;
#pragma acc loop vector
        for (int at = 0; at < SQUARE; at++) scaled[b * SQUARE + at] = 2 * own[at];
#pragma acc loop vector collapse(2)
        for (int row = 0; row < SIDE; row++)
            for (int column = 0; column < SIDE; column++) {
                double total = 0;
#pragma acc loop seq
                for (int k = 0; k < SIDE; k++) total += own[row * SIDE + k] * (k + column);
                sums[b * SQUARE + row * SIDE + column] = total;
            }
    }
}

static void march_down(int n) {
#pragma acc parallel loop collapse(3)
    for (int k = n - 3; k >= 2; k--)
        for (int j = 1; j < n - 1; j++)
            for (int i = 1; i < n - 1; i++) {
                int below = k - 1;
                double steep = cube[k + 2][j][i] - 3 * cube[k + 1][j][i] + 5 * cube[below][j][i];
                next[k][j][i] = steep + cube[k][j][i] * cube[k][j - 1][i] + cube[below][j - 1][i] + cube[1][j][i];
                if (i % 2) next[k][j][i] += cube[k - 2][j][i];
            }
}

static double all_pairs(int count) {
    double *places = &cube[3][0][0], pulls[BODIES];
#pragma acc parallel loop copyin(places[0:BODIES])
    for (int i = 0; i < BODIES; i++) {
        double pull = 1;
#pragma acc loop reduction(+ : pull)
        for (int j = count - 1; j >= 0; j -= 2) pull += (places[j] - places[i]) * j;
        pulls[i] = pull;
    }
    return checksum(pulls, sizeof pulls);
}

int main(void) {
    static double spare[BLOCKS * SQUARE];
    double *flat = &blocks[0][0][0];
    for (int at = 0; at < BLOCKS * SQUARE; at++) flat[at] = at * at % 13;
    for (int at = 0; at < EDGE * EDGE * EDGE; at++) ((double *)cube)[at] = at % 29;

    square_blocks(BLOCKS - 1);
    printf("%.1f\n", checksum(results, sizeof results));
    scale_then_sum(flat, spare, &results[0][0][0], BLOCKS);
    printf("%.1f\n", checksum(results, sizeof results));
#pragma acc data copy(blocks)
    scale_then_sum(flat, flat, &results[0][0][0], BLOCKS);
    printf("%.1f\n", checksum(results, sizeof results));
    march_down(EDGE);
    march_down(6);
    printf("%.1f\n", checksum(next, sizeof next));
    printf("%.1f %.1f %.1f\n", all_pairs(BODIES), all_pairs(5), all_pairs(0));
}
