#include <cstdio>
#include <numeric>
#include <utility>
#include <vector>

class Field {
    double *values;
    int n;

public:
    explicit Field(int n) : values(new double[n]()), n(n) {
#pragma acc enter data copyin(this[0:1], values[0:n])
    }
    ~Field() {
        delete[] values; // expect: freed-while-present values
#pragma acc exit data delete(this[0:1])
    }
    void set(int i, double value) { values[i] = value; }
    double sum() const {
        double total = 0;
#pragma acc parallel loop present(this[0:1], values[0:n]) reduction(+ : total)
        for (int i = 0; i < n; i++)
            total += values[i]; // expect: stale-device-read values values[3]
        return total;
    }
};

static double through_the_standard_library() {
    std::vector<double> storage(50);
    double *p = storage.data();
#pragma acc parallel loop copyin(p[0:50])
    for (int i = 0; i < 50; i++) p[i] = std::max(i, 1);
    return std::accumulate(storage.begin(), storage.end(), 0.0); // expect: stale-host-read p p[0]
}

struct Table {
    double cells[40];
#pragma acc routine seq
    double &at(const int &index) {
        if (index < 0) return cells[0];
        return cells[index];
    }
};

static double through_references() {
    Table table;
    double total = 0;
#pragma acc data create(table)
    {
#pragma acc parallel loop
        for (int i = 0; i < 38; i++) table.at(i + 1) = std::min(i + 0.5, 20.0);
#pragma acc parallel loop reduction(+ : total)
        for (int i = 0; i < 38; i++) total += table.at(i + 1);
#pragma acc parallel loop reduction(+ : total)
        for (int i = 0; i < 38; i++)
            total += table.at(i + 2); // expect: uninitialized-read table
    }
    return total;
}

static double element_by_element(bool all) {
    std::vector<double> field(20), saved(20), chosen(20), scaled(20), mixed(20);
    double *u = field.data();
#pragma acc parallel loop copyout(u[0:20])
    for (int i = 1; i < 20; i++) u[i] = i;
    for (int i = 0; i < 20; i++) saved[i] = field[i];
    for (int i = 0; i < 20; i++) chosen[i] = all ? u[i] : 0; // expect: uninitialized-read u u[0]
    for (int i = 0; i < 20; i++) scaled[i] = 2 * field[i] + saved[i];
    for (int i = 0; i < 20; i++) mixed[i] = 3 * field[i] + scaled[1]; // expect: uninitialized-read u u[0]
    return saved[1] + chosen[1] + chosen[0] + scaled[2] + mixed[0];
}

static double stored(const double *p) { return *p; }
static double stored_and_used(const double *p) { return *p; } // expect: stale-host-read u u[4]
static double summed(const double *p) { return *p; }          // expect: stale-host-read u u[5]
static double relayed(const double *p) { return summed(p); }
static int printed(const int *p) { return *p; } // expect: stale-host-read k k[3]

static double through_results() {
    double u[8] = {}, old[2];
    int k[8] = {};
    std::vector<double> saved(1);
#pragma acc parallel loop copyin(u, k)
    for (int i = 0; i < 8; i++) u[i] = 0.1 + (k[i] = i + 1);
    old[0] = std::exchange(u[0], 1.0);
    saved[0] = stored(u + 1);
    int before = std::exchange(k[0], 1);
    std::exchange(k[1], 1);
    auto one = std::make_pair(u[2], 1);
    auto other = std::make_pair(0.0, k[2]);
    auto both = std::make_pair(0.0, u[3]);
    old[1] = stored_and_used(u + 4);
    std::printf("%d\n", printed(k + 3));
    return 2 * relayed(u + 5) + old[1] + one.second + other.first + both.first;
}

int main() {
    through_results();
    element_by_element(true);
    through_references();
    double total = through_the_standard_library();
    Field field(100);
    field.set(3, 1);
    std::printf("%g\n", total + field.sum());
}
