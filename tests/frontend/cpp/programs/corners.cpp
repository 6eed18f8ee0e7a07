// What libclang shows only in part: bit-fields, casts to references, placement, and aliases of locals.
#include <algorithm>
#include <array>
#include <bitset>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <optional>

#define WHOLE(...) printf("%lld ", (long long)(__VA_ARGS__))
#define REAL(x) printf("%.14g ", (double)(x))
#define COMPLEX(z) (REAL((z).real()), REAL((z).imag()))

namespace tables {
struct R {
    int k;
    double v;
};
static const R t[] = {{1, 2}, {3, 4}};
constexpr double lim[] = {1, INFINITY};
const char *const nm[] = {"a", "bc"};
constexpr std::array<int, 3> ar{{1, 2, 3}};
const R &at(int i) { return t[i]; }
constexpr int sq(int x) { return x * x; }
constexpr auto mk() {
    std::array<int, 4> a{};
    for (int i = 0; i < 4; i++) a[i] = sq(i);
    return a;
}
constexpr auto sqs = mk();
const int &pick(int i) { return ar[i % 3]; }
const double *lp() { return lim; }
int clobber(int n) {
    volatile double a[16];
    for (int i = 0; i < 16; i++) a[i] = n;
    return a[n];
}
void run() {
    auto &r = at(1);
    auto *p = lp();
    auto &k = pick(3);
    clobber(2);
    REAL(r.v), REAL(p[1]), WHOLE(k);
    printf("%s ", nm[1]);
    for (int x : ar) WHOLE(x);
    WHOLE(sqs[2]);
}
} // namespace tables

namespace bit_fields {
struct B {
    unsigned u : 3;
    int s : 4;
    bool b : 1;
    unsigned long w : 40;
    enum E { X, Y, Z } e : 2;
};
void run() {
    B s{1, -2, true, 1, B::Z};
    WHOLE(s.u - 2 < 0), WHOLE((s.u = 1) - 2 < 0), WHOLE(++s.u - 5 < 0);
    s.u = 6;
    s.u /= -2;
    WHOLE(s.u), WHOLE(s.w - 2), WHOLE(s.e), WHOLE(-s.u), WHOLE(~s.u);
    auto c = s.u;
    WHOLE(c - 9 < 0), WHOLE(std::max<int>(s.s, -9)), WHOLE((unsigned)s.u - 9 < 0), WHOLE(s.u + 0u - 9 < 0),
        WHOLE(s.u++ - 9 < 0), WHOLE((true ? s.u : s.u) - 9 < 0), WHOLE(+s.u - 9 < 0);
}
} // namespace bit_fields

namespace inlined_bit_fields {
struct B {
    unsigned u : 3;
    unsigned get() const { return u; }
};
inline unsigned id(unsigned x) { return x; }
inline bool less(unsigned x) { return x - 9 < 100; }
void run() {
    B s{1};
    WHOLE(s.get() - 9 > 0), WHOLE(id(s.u) - 9 > 0), WHOLE(less(s.u)), WHOLE(s.get() / -1);
}
} // namespace inlined_bit_fields

namespace hidden_operands {
struct Counter {
    int n;
    Counter operator++(int) { return {n++}; }
};
void run() {
    int number = 1;
    const int constant = 4;
    const int &chosen = number ? number : constant;
    number = 5;
    WHOLE(chosen);
    float f = 1;
    WHOLE((int &)f);
    std::complex<double> z(INFINITY, 2);
    REAL(((double (&)[2])z)[1]), COMPLEX(z * 2.0);
    Counter c{4};
    WHOLE(c++.n), WHOLE(c.n);
    for (char each : "ab") WHOLE(each);
    printf("%Lg ", std::numeric_limits<long double>::epsilon());
}
} // namespace hidden_operands

void placement() {
    alignas(8) char buffer[32];
    int *p = new (buffer + 8) int[2]{4, 5};
    WHOLE(p[1]), WHOLE((char *)p - buffer);
    int *m = new (int)(3);
    WHOLE(*m);
    delete m;
    std::optional<int> o;
    o = 3;
    o.reset();
    WHOLE(o.has_value());
    o.emplace(4);
    WHOLE(*o);
    std::bitset<70> b;
    b[65] = true;
    WHOLE(b.count());
}

namespace alignments {
struct alignas(64) A {
    char c;
};
void run() {
    A a[2];
    WHOLE((uintptr_t)a % 64);
    alignas(256) char b[3];
    WHOLE((uintptr_t)b % 256);
    __int128 m = -1;
    WHOLE(m < 0);
    __int128 big = 1;
    big <<= 100;
    WHOLE(big >> 98);
    big = big * 3 / 7;
    WHOLE(big >> 64);
}
} // namespace alignments

void values_read_under_other_names() {
    int last = 0, a[9], l2 = 0;
    int &r = last;
    auto show = [&] { WHOLE(l2); };
#pragma acc kernels
    for (int i = 0; i < 9; i++) {
        last = i * 2;
        l2 = i;
        a[i] = last + l2;
    }
    WHOLE(r);
    show();
}

namespace headers {
struct Pair { int both[2]; };
int *begin(Pair &pair) { return pair.both; }
int *end(Pair &pair) { return pair.both + 2; }
struct Padded {
    int value;
    static void *operator new(std::size_t size) { return ::new long[2]{long(size), 0} + 1; }
    static void operator delete(void *place) { ::delete[] ((long *)place - 1); }
};
void run() {
    Padded *padded = new Padded{3};
    WHOLE(padded->value), WHOLE(((long *)padded)[-1]);
    delete padded;
    union { int whole; unsigned char bytes[4]; };
    whole = 258;
    Pair pair{{bytes[0], bytes[1]}};
    for (int each : pair) WHOLE(each);
}
}

namespace implied_calls {
struct Picky {
    int way = 0;
    Picky() = default;
    Picky(Picky &) : way(1) {}
    Picky(const Picky &) : way(2) {}
};
struct Greedy {
    int way = 0;
    Greedy() = default;
    Greedy(const Greedy &) : way(3) {}
    template <class T> Greedy(T &&) : way(4) {}
};
struct Holder { mutable Picky picky; Greedy greedy; };
struct Whole { int at[3]; int *begin() { return at; } int *end() { return at + 3; } };
struct Front : Whole { int *end() { return at + 1; } const int *end() const { return at; } };
struct Noisy { int number; ~Noisy() { WHOLE(number); } };
void run() {
    Picky picky, row[1];
    const Picky fixed;
    Greedy greedy;
    WHOLE([picky] { return picky.way; }()), WHOLE([fixed] { return fixed.way; }());
    WHOLE([greedy] { return greedy.way; }()), WHOLE([picky] { return [picky] { return picky.way; }(); }());
    auto [only] = row;
    Holder first, copy = first, moved = static_cast<Holder &&>(first);
    WHOLE(only.way), WHOLE(copy.picky.way), WHOLE(copy.greedy.way), WHOLE(moved.greedy.way);
    Front front{{{5, 6, 7}}};
    for (int each : front) WHOLE(each);
    delete[] new Noisy[2]{{8}, {9}};
}
}

void scale_by_reference(int *a, const int &count, const int &factor) {
#pragma acc kernels copy(a[0:4])
    for (int i = 0; i < count; ++i) a[i] *= factor;
}

void references_in_kernels() {
    int a[4] = {2, 3, 4, 5}, sum = 0, &same = sum;
    scale_by_reference(a, 4, a[1]);
#pragma acc kernels
    for (int i = 0; i < 4; ++i) sum += a[i], a[i] = same;
    auto [first, second] = std::array{a[0], a[1]};
#pragma acc serial
    a[0] = first + second;
    for (int each : a) WHOLE(each);
}

int main() {
    printf("\nheaders: ");
#pragma acc serial
    headers::run();
    printf("\nimplied_calls: ");
#pragma acc serial
    implied_calls::run();
    printf("\nreferences_in_kernels: ");
    references_in_kernels();
    printf("\ntables: ");
#pragma acc serial
    tables::run();
    printf("\nbit_fields: ");
#pragma acc serial
    bit_fields::run();
    printf("\ninlined_bit_fields: ");
#pragma acc serial
    inlined_bit_fields::run();
    printf("\nhidden_operands: ");
#pragma acc serial
    hidden_operands::run();
    printf("\nplacement: ");
#pragma acc serial
    placement();
    printf("\nalignments: ");
#pragma acc serial
    alignments::run();
    printf("\nvalues_read_under_other_names: ");
    values_read_under_other_names();
}
