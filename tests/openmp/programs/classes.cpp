// OpenMP offload in templates, classes and lambdas. A failed check prints its line.
#include <omp.h>

#include <algorithm>
#include <cstdio>
#include <vector>

#define CHECK(holds) if (!(holds)) std::printf("line %d\n", __LINE__)

struct Best { int value, at; };
#pragma omp declare reduction(max: Best: omp_out = omp_in.value > omp_out.value ? omp_in : omp_out)
#pragma omp declare reduction(either: int: omp_out |= omp_in)

namespace physics {
#pragma omp declare target
double gravity = 10;
const int power = 2;
template <class T> T weight(T mass) { return gravity * mass * power; }
#pragma omp end declare target
}  // namespace physics

template <class T> class Column {
    int n;
    T *cell;

  public:
    explicit Column(int size) : n(size), cell(new T[size]) {}
    ~Column() { delete[] cell; }
    T fill() {
        T sum = 0;
        #pragma omp target teams distribute parallel for map(from: cell[0:n]) reduction(+: sum)
        for (int i = 0; i < n; i++) sum += cell[i] = physics::weight(T(std::min(i, 3)));
        return sum;
    }
};

template <class F> void for_each(int n, F visit) {
    #pragma omp target teams distribute parallel for firstprivate(visit)
    for (int i = 0; i < n; i++) visit(i);
}

struct Span { int length; int *first; };
#pragma omp declare mapper(results : Span s) map(to: s) map(from: s.first[0:s.length])

struct Cells { int n; int *value; };
#pragma omp declare mapper(Cells c) map(c, c.value[0:c.n])
struct Halves { Cells low, high; };

struct Tally {
    int start;
    Tally() : start(5) {}
};

struct Counts {
    int spare = 0, scratch[4], total = 0;
    void add() {
        #pragma omp target map(alloc: scratch[0:4]) map(total)
        for (int i = 0; i < 4; i++) total += scratch[i] = i;
    }
};

int main() {
    CHECK(Column<int>(5).fill() == 180 && Column<double>(2).fill() == 20);
    std::vector<int> store(8, 1);
    int *p = store.data(), threads = 0;
    #pragma omp target data map(p[0:8])
    {
        auto add = [=](int i) { p[i] += i; };
        #pragma omp target teams loop
        for (int i = 0; i < 8; i++) add(i);
        for_each(8, [=](int i) { p[i] *= 2; });
    }
    CHECK(store[7] == 16);
    int shift = 3, tops[2] = {0, 0};
    auto shifted = [&](int value) { return value + shift; };
    #pragma omp target data map(p[0:8])
    for_each(8, [&](int i) {
        if (i >= 6) tops[i - 6] = shifted(p[i]);
    });
    CHECK(tops[1] == 19 && p == store.data());
    Span span{8, p};
    #pragma omp target parallel num_threads(8) map(mapper(results), tofrom: span) map(threads)
    {
        const int me = omp_get_thread_num();
        span.first[me] = me;
        #pragma omp barrier
        #pragma omp master
        threads = span.first[7] + 1;
    }
    #pragma omp parallel for reduction(+: threads)
    for (int value : store) threads += value;
    CHECK(threads == 36);
    Best best{0, 0};
    int bits = 64;
    #pragma omp target teams distribute parallel for reduction(max: best) reduction(either: bits)
    for (int i = 0; i < 300; i++) {
        if (i * 7 % 301 > best.value) best = {i * 7 % 301, i};
        bits |= i % 4;
    }
    CHECK(best.value == 294 && best.at == 42 && bits == 67);
    Halves halves{{4, p}, {4, p + 4}};
    Tally tally;
    tally.start = 0;
    #pragma omp target teams loop private(tally)
    for (int i = 0; i < 4; i++) halves.high.value[i] = halves.low.value[i] + tally.start;
    CHECK(store[7] == 8);
    Counts counts;
    counts.add();
    CHECK(counts.total == 6);
    std::puts("done");
}
