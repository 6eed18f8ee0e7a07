// The CPU device. The addresses are those of model/native/constants.py.
// With checks, what is ACC_BULKY is called: a copy in each kernel would add a third to the time to compile.

// provides: long_double
using long_double = long double;

// provides: type_in_table
// gfortran's table for a type is constant data of the host's, and starts with the type's hash.
ACC_FN int type_in_table(long table) { return table ? *(const int *)table : 0; }

// provides: reach device_address reach_or_null device_address_or_null
// Hidden from the optimiser, which would conclude that so distant an address is in no local variable.
asm(".section .rodata\n.balign 8\nacc_storage_offset: .quad 0x100000000000\n.previous");
extern const long storage_offset asm("acc_storage_offset") __attribute__((visibility("hidden")));
// Where the heap is shared, only addresses in the device's own range are moved.
ACC_FN long offset_for(unsigned long address) {
    return !ACC_SHARES_MEMORY || address - 0x2300200000UL < 0x4000000000UL ? storage_offset : 0;
}
template <class T> ACC_FN T *reach(T *address) { return (T *)((char *)address + offset_for((unsigned long)address)); }
template <class T> ACC_FN T *device_address(T *storage) {
    return (T *)((char *)storage - offset_for((unsigned long)storage - storage_offset));
}
template <class T> ACC_FN T *reach_or_null(T *address) { return address ? reach(address) : address; }
template <class T> ACC_FN T *device_address_or_null(T *storage) { return storage ? device_address(storage) : storage; }

// provides: Geometry Team gang_of one_worker gangs_to_merge
struct Geometry { long gangs[3], workers, vector_length; };
struct Team {
    long gang, merged;  // this gang's number, and how many from there on run as one
    long index[3], extent[3];
    long workers, vector_length, size;
};
ACC_BULKY Team gang_of(const Geometry &g, long gang, long merged) {
    Team team = {gang, merged, {gang, 0, 0}, {g.gangs[0], g.gangs[1], g.gangs[2]},
                 g.workers, g.vector_length, g.workers * g.vector_length};
    if (gang >= g.gangs[0]) {
        team.index[0] = gang % g.gangs[0];
        team.index[1] = gang / g.gangs[0] % g.gangs[1];
        team.index[2] = gang / g.gangs[0] / g.gangs[1];
    }
    return team;
}
ACC_FN Team one_worker(Team team) {
    team.workers = 1;
    team.size = team.vector_length;
    return team;
}
ACC_FN long gangs_to_merge(const Geometry &g, long first, long end) { return g.gangs[1] * g.gangs[2] == 1 ? end - first : 1; }

// provides: running gang_number gang_count lane_count
static thread_local const acc::Team *running;
ACC_FN long gang_number() { return running->gang; }
ACC_FN long gang_count() { return running->extent[0] * running->extent[1] * running->extent[2]; }
ACC_FN long lane_count() { return running->vector_length; }

// provides: fence
ACC_FN void fence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

// provides: Runs everything gangs_share
// Chunks of `size` iterations, `stride` apart.
struct Share { long first, size, stride, total; };
ACC_FN Share everything(long total) { return {0, total, total, total}; }
ACC_BULKY Share gangs_share(const acc::Team &team, int dimension, long total, long lanes) {
    long round = team.extent[dimension] * lanes, size = (total + round - 1) / round * lanes;
    return {team.index[dimension] * size, size * team.merged, total, total};
}
ACC_BULKY Share gangs_share(const acc::Team &team, int dimension, long total, long lanes, long rounds) {
    long chunk = acc::max(rounds, 1L) * lanes;
    return {team.index[dimension] * chunk, chunk, team.extent[dimension] * chunk, total};
}
// Cuts a share at the ends of rows, and after the last lane; 0 for either means never.
struct Runs {
    Share share;
    long row, lanes, first, count = 0, lane = 0;
    ACC_FN Runs(Share share, long row, long lanes) : share(share), row(row), lanes(lanes), first(share.first) {}
    ACC_BULKY bool next() {
        first += count;
        lane = lane + count == lanes ? 0 : lane + count;
        if (first == share.first + share.size) {
            first = share.first += share.stride;
            lane = 0;
        }
        count = acc::min(share.first + share.size, share.total) - first;
        if (count <= 0) return false;
        if (row) count = acc::min(count, row - first % row);
        if (lanes) count = acc::min(count, lanes - lane);
        return true;
    }
};

// provides: fmin_inline fmax_inline
// Unlike the library's, these can become vector instructions.
template <class T> ACC_FN T fmin_inline(T a, T b) { return (b < a) | (a != a) ? b : a; }
template <class T> ACC_FN T fmax_inline(T a, T b) { return (b > a) | (a != a) ? b : a; }

// provides: fill_lanes reduce_lanes
template <class T> ACC_FN void fill_lanes(T *lanes, long count, T value) {
    for (long lane = 0; lane < count; lane++) lanes[lane] = value;
}
// The tree of a GPU's warp shuffles: within each 32 lanes, and then across those.
template <class Operator, class T> ACC_FN T reduce_lanes(T *lanes, long count) {
    long warps = 0;
    for (long first = 0; first < count; first += 32) {
        T *warp = lanes + first;
        for (long width = acc::min(count - first, 32L), half = 16; half > 0; half /= 2) {
            for (long lane = 0; lane + half < width; lane++) warp[lane] = Operator()(warp[lane], warp[lane + half]);
            width = acc::min(width, half);
        }
        lanes[warps++] = warp[0];
    }
    return warps > 1 ? reduce_lanes<Operator>(lanes, warps) : lanes[0];
}

// provides: Reserved
extern "C" void *acc_emulate_reserve(long bytes);
extern "C" void acc_emulate_release(void *);
struct Reserved {
    void *storage = nullptr;
    template <class T> T *take(long count) {
        if (storage) acc_emulate_release(storage);
        storage = acc_emulate_reserve(acc::max(count, 0L) * sizeof(T));
        return acc::device_address((T *)storage);
    }
    ~Reserved() { if (storage) acc_emulate_release(storage); }
};

// provides: computed_once
// Threads that come first together all store the same values. C++'s own guard would need its library.
template <class F> ACC_FN auto &computed_once(F compute) {
    static decltype(compute()) table;
    static bool is_filled;
    if (!__atomic_load_n(&is_filled, __ATOMIC_ACQUIRE)) {
        auto values = compute();
        for (unsigned long byte = 0; byte < sizeof table; byte++) ((volatile char *)&table)[byte] = ((char *)&values)[byte];
        __atomic_store_n(&is_filled, true, __ATOMIC_RELEASE);
    }
    return table;
}

// provides: stop
extern "C" __attribute__((noreturn)) void acc_emulate_device_stop(int status);
ACC_FN void stop(int status) { acc_emulate_device_stop(status); }

// provides: printf
extern "C" int fflush(void *stream);
extern "C" void *stdout;
// Fortran's own output does not go through C's buffer, so nothing may wait there.
template <class... A> ACC_FN int printf(const char *format, A... values) {
    int written = __builtin_printf(format, values...);
    fflush(stdout);
    return written;
}

// provides: memcpy memset
ACC_FN void *memcpy(void *to, const void *from, unsigned long bytes) { return __builtin_memcpy(to, from, bytes); }
ACC_FN void *memset(void *to, int value, unsigned long bytes) { return __builtin_memset(to, value, bytes); }

// provides: malloc free
extern "C" void *acc_emulate_device_malloc(long bytes);
extern "C" void acc_emulate_device_free(void *);
ACC_FN void *malloc(unsigned long bytes) { return acc_emulate_device_malloc(bytes); }
ACC_FN void free(void *storage) { acc_emulate_device_free(storage); }

// provides: atomic_read atomic_write atomic_replace atomic_add
template <class T> ACC_FN T atomic_read(T *address) {
    T value;
    __atomic_load(address, &value, __ATOMIC_ACQUIRE);
    return value;
}
template <class T> ACC_FN void atomic_write(T *address, T value) { __atomic_store(address, &value, __ATOMIC_RELEASE); }
template <class T> ACC_FN bool atomic_replace(T *address, T old, T value) {
    return __atomic_compare_exchange(address, &old, &value, false, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
}
template <class T> ACC_FN T atomic_add(T *address, T addend) {
    if constexpr (T(0.5) == 0) return __atomic_fetch_add(address, addend, __ATOMIC_ACQ_REL);
    else for (;;) {
        T old = atomic_read(address);
        if (atomic_replace(address, old, old + addend)) return old;
    }
}

// provides: atomic_lock atomic_unlock
static bool is_locked;
ACC_FN void atomic_lock() { while (__atomic_test_and_set(&is_locked, __ATOMIC_ACQUIRE)) {} }
ACC_FN void atomic_unlock() { __atomic_clear(&is_locked, __ATOMIC_RELEASE); }
