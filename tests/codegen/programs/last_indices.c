/* The indices of loops with no directive keep their last values. */
#include <stdio.h>

int rounds;

int main(void) {
    int a[100], b[100], i = -1, j = -1, k = -1, last = -1, n = 100;
#pragma acc kernels
    {
        for (i = 0; i < n; i++) a[i] = b[i] = i;
        last = i;
    }
    printf("%d\n", last);

#pragma acc parallel loop gang
    for (i = 0; i < 10; i++) {
        for (j = 0; j < 10; j++) b[i * 10 + j] = j;
        a[i] = j + i;
    }
    printf("%d\n", a[3]);

#pragma acc kernels
    for (i = 0; i < 9; i += 2)
        for (j = 0; j < 7; j++) b[i * 10 + j] = i;
    printf("%d %d %d\n", i, j, b[46]);

#pragma acc kernels
    for (rounds = 0; rounds < 30; rounds++) {
        for (int m = 0; m < n; m++) a[m] += 1;
        if (a[0] > 15) break;
    }
    printf("%d\n", rounds);

#pragma acc serial copy(k)
    for (k = 0; k < n; k++)
        if (a[k] > 40) break;
    printf("%d\n", k);

    /* So does any scalar that one way through a `switch` goes on to read. */
#pragma acc kernels
    { last = a[2]; }
    switch (n) {
    case 0: puts("none"); last = 0; break;
    default: printf("%d\n", last);
    }
}
