#include <cstdio>
#include <numeric>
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

int main() {
    element_by_element(true);
    through_references();
    double total = through_the_standard_library();
    Field field(100);
    field.set(3, 1);
    std::printf("%g\n", total + field.sum());
}
