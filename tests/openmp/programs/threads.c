/* Teams, threads and their constructs. A failed check prints its line. */
#include <omp.h>
#include <stdio.h>

#define CHECK(holds) if (!(holds)) printf("line %d\n", __LINE__)
#define N 200

#pragma omp declare target
static int who(void) { return 100 * omp_get_team_num() + omp_get_thread_num(); }
static void fill(int *row, int n, int value) {
    #pragma omp parallel for
    for (int j = 0; j < n; j++) row[j] = value + j;
}
static void share(int *row, int n) {
    #pragma omp for
    for (int j = 0; j < n; j++) row[j] += 1;
}
static int mirrored(int *slots, int value) {
    int me = omp_get_thread_num();
    slots[me] = value;
    #pragma omp barrier
    value = slots[7 - me];
    #pragma omp barrier
    return value;
}
#pragma omp end declare target

static int total(const int *a, int n) {
    int sum = 0;
    #pragma omp parallel for reduction(+: sum)
    for (int i = 0; i < n; i++) sum += a[i];
    return sum;
}

static void numbers(void) {
    int seen[3][5], teams = 0, threads = 0, limit = 0, owner[N], three = 3;
    #pragma omp target map(from: seen, teams, threads, limit)
    #pragma omp teams num_teams(three) thread_limit(5)
    #pragma omp parallel num_threads(9)
    {
        seen[omp_get_team_num()][omp_get_thread_num()] = who();
        if (!who()) teams = omp_get_num_teams(), threads = omp_get_num_threads(), limit = omp_get_thread_limit();
    }
    CHECK(teams == 3 && threads == 5 && limit == 5 && seen[2][4] == 204 && seen[1][0] == 100);
    #pragma omp target teams distribute parallel for num_teams(2) num_threads(4) dist_schedule(static, 16) schedule(static, 2)
    for (int i = 0; i < N; i++) owner[i] = who();
    for (int i = 0; i < N; i++) CHECK(owner[i] == 100 * (i / 16 % 2) + i % 16 / 2 % 4);
    #pragma omp target parallel if(parallel: three < 0) map(from: threads)
    threads = omp_get_num_threads();
    CHECK(threads == 1);
}

static void barriers(void) {
    int sums[4], ring[8], rounds = 0;
    #pragma omp target teams num_teams(4) map(from: sums)
    {
        int scratch[16];
        #pragma omp parallel num_threads(16)
        {
            int me = omp_get_thread_num();
            scratch[me] = me + omp_get_team_num();
            for (int half = 8; half > 0; half /= 2) {
                #pragma omp barrier
                if (me < half) scratch[me] += scratch[me + half];
            }
            #pragma omp masked
            sums[omp_get_team_num()] = scratch[0];
        }
    }
    CHECK(sums[0] == 120 && sums[3] == 168);
    #pragma omp target parallel num_threads(8) map(from: ring) map(rounds)
    {
        int me = omp_get_thread_num(), held = me;
        for (;;) {
            ring[(me + 1) % 8] = held;
            #pragma omp single
            rounds++;
            held = ring[me];
            if (rounds == 3) break;
            #pragma omp barrier
        }
    }
    CHECK(ring[3] == 0 && rounds == 3);
}

static void worksharing(void) {
    int a[N], b[N], sum = 0, most = 0, first = 0, second = 0, count = 0;
    #pragma omp target map(from: a, b) map(sum, most, first, second, count)
    #pragma omp parallel num_threads(6) reduction(max: most)
    {
        #pragma omp for schedule(static)
        for (int i = 0; i < N; i++) a[i] = i;
        #pragma omp for reduction(+: sum) schedule(dynamic, 3)
        for (int i = 0; i < N; i++) sum += b[i] = a[N - 1 - i];
        most = sum + omp_get_thread_num();
        #pragma omp sections
        {
            first = a[5];
            #pragma omp section
            second = b[5];
        }
        #pragma omp critical
        count = count * 2 + 1;
    }
    CHECK(sum == 19900 && most == 19905 && first == 5 && second == 194 && count == 63);
}

static void sharing(void) {
    int last = -1, i, j, found = -1, step = 4, at = 10, out[N], start[3] = {1, 2, 3}, ticket = 0, order[N] = {0};
    #pragma omp target teams distribute parallel for collapse(2) lastprivate(last) map(from: out)
    for (i = 0; i < 10; i++)
        for (j = 0; j < 20; j++) {
            last = i * j;
            if (j % 2 == 0) { out[20 * i + j] = 0; continue; }
            out[20 * i + j] = last;
        }
    CHECK(last == 171 && out[199] == 171);
    #pragma omp target parallel for lastprivate(conditional: found) lastprivate(i) linear(at: step)
    for (i = 0; i < N; i += 3) {
        if (i % 50 == 0) found = i;
        out[i] = at;
        at += step;
    }
    CHECK(found == 150 && i == 201 && out[6] == 18 && at == 10 + 4 * 67);
    #pragma omp target teams distribute parallel for lastprivate(j)
    for (j = N - 1; j >= 0; j -= 3) out[j] = j;
    CHECK(j == -2 && out[1] == 1);
    #pragma omp target parallel num_threads(4) firstprivate(start, step)
    {
        start[1] += omp_get_thread_num();
        out[omp_get_thread_num()] = start[1] + step++;
    }
    CHECK(out[3] == 9 && start[1] == 2 && step == 4);
    /* All teams share the region's one copy of `ticket`. */
    #pragma omp target teams distribute parallel for num_teams(4) thread_limit(8)
    for (int k = 0; k < N; k++) {
        int mine;
        #pragma omp atomic capture
        mine = ticket++;
        order[mine] = 1;
    }
    CHECK(total(order, N) == N);
}

static void loops(void) {
    int grid[10][20], sum = 0, least = N, chain[N] = {1}, bins[4] = {0};
    #pragma omp target teams distribute map(from: grid)
    for (int i = 0; i < 10; i++) fill(grid[i], 20, i);
    #pragma omp target parallel
    share(grid[0], 20);
    #pragma omp target teams distribute parallel for collapse(2) reduction(+: sum, bins[0:4])
    for (int i = 0; i < 10; i++)
        for (int j = i; j < 20; j++) sum += grid[i][j], bins[j % 4]++;
    CHECK(sum == 2415 && bins[3] == 42);
    #pragma omp target simd safelen(4)
    for (int i = 4; i < N; i++) chain[i] = chain[i - 4] + 1;
    CHECK(chain[196] == 50);
    #pragma omp target teams loop map(least)
    for (int i = 0; i < 10; i++) {
        int row = 0;
        #pragma omp loop reduction(+: row)
        for (int j = 0; j < 20; j++) row += grid[i][j];
        #pragma omp atomic compare
        if (row < least) { least = row; }
    }
    CHECK(least == 200);
    int owner = -1, winners = 0, told = 0;
    #pragma omp target teams distribute parallel for map(owner) reduction(+: winners, told)
    for (int me = 0; me < N; me++) {
        int won, seen = me;
        #pragma omp atomic compare capture
        { won = owner == -1; if (won) { owner = me; } else { seen = owner; } }
        winners += won, told += seen;
    }
    CHECK(winners == 1 && told == N * owner);
    #pragma omp target parallel num_threads(3) map(sum)
    #pragma omp single
    {
        int own = 1;
        #pragma omp task
        own = 2;
        #pragma omp taskloop reduction(+: sum)
        for (int i = 0; i < 10; i++) sum += own;
    }
    CHECK(sum == 2425);
    #pragma omp target parallel num_threads(3) reduction(task, +: sum)
    #pragma omp masked
    #pragma omp task in_reduction(+: sum)
    sum += 5;
    /* Every team runs all of a loop that is bound to its thread. */
    #pragma omp target teams num_teams(4) reduction(+: sum)
    #pragma omp loop bind(thread)
    for (int i = 0; i < 10; i++) sum++;
    CHECK(sum == 2470);
    #pragma omp target map(sum)
    {
        int i, k;
        #pragma omp loop reduction(+: sum)
        for (i = 0; i < 10; i++) sum++;
        #pragma omp simd
        for (k = 0; k < 7; k += 2) grid[0][k] = 0;
        sum += 100 * i + k;
    }
    CHECK(sum == 3488);
}

static void rarer(void) {
    int out[8], sum = 0;
    #pragma omp target teams num_teams(1) map(from: out)
    {
        int slots[8];
        #pragma omp allocate(slots) allocator(omp_pteam_mem_alloc)
        #pragma omp parallel num_threads(8)
        {
            int other = mirrored(slots, omp_get_thread_num());
            out[omp_get_thread_num()] = mirrored(slots, 2 * other);
        }
    }
    CHECK(out[1] == 2 && out[7] == 14);
    /* Each thread has an index of its own in a loop that holds a barrier. */
    int turned[8], slots[4];
    #pragma omp target parallel num_threads(4)
    for (int i = omp_get_thread_num(); i < 8; i += 4) {
        slots[i % 4] = i;
        #pragma omp barrier
        turned[i] = slots[3 - i % 4];
        #pragma omp barrier
    }
    CHECK(turned[1] == 2 && turned[7] == 4);
    #pragma omp target parallel for reduction(inscan, +: sum)
    for (int i = 0; i < 8; i++) {
        int value = out[i];
        sum += value;
        #pragma omp scan inclusive(sum)
        out[i] = sum;
    }
    CHECK(out[3] == 12 && sum == 56);
    #pragma omp target
    #pragma omp metadirective when(device={arch(amdgcn)}: simd) when(device={kind(gpu)}: parallel num_threads(3))
    out[omp_get_thread_num()] = omp_get_num_threads();
    CHECK(out[2] == 3 && out[3] == 12);
}

int main(void) {
    numbers(), barriers(), worksharing(), sharing(), loops(), rarer();
    puts("done");
}
