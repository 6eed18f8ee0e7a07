// The CUDA device.

// provides: long_double
// The host's 80-bit format in memory, and double precision in arithmetic.
struct alignas(16) long_double {
    unsigned long significand, sign_and_exponent;
    long_double() = default;
    ACC_FN long_double(double x) {
        int exponent;
        double fraction = ::frexp(::fabs(x), &exponent);
        significand = ::isfinite(x) ? (unsigned long)::ldexp(fraction, 64) : ::isnan(x) ? 3UL << 62 : 1UL << 63;
        sign_and_exponent = (::signbit(x) ? 0x8000 : 0) | (!::isfinite(x) ? 0x7fff : x == 0 ? 0 : exponent + 16382);
    }
    ACC_FN operator double() const {
        int exponent = sign_and_exponent & 0x7fff;
        double size = ::ldexp((double)significand, exponent - 16446);
        if (exponent == 0x7fff && significand << 1) size -= size;
        return sign_and_exponent & 0x8000 ? -size : size;
    }
};

// provides: type_in_table
// A GPU cannot read the host's table, so the type is unknown, and what depends on it is refused.
ACC_FN int type_in_table(long) { return 0; }

// provides: unaligned
template <class T> struct Unaligned {
    volatile char *bytes;
    ACC_FN T get() const {
        T value;
        for (int byte = 0; byte < sizeof(T); byte++) ((char *)&value)[byte] = bytes[byte];
        return value;
    }
    ACC_FN operator T() const { return get(); }
    ACC_FN T operator=(T value) const {
        for (int byte = 0; byte < sizeof(T); byte++) bytes[byte] = ((char *)&value)[byte];
        return value;
    }
};
template <class T> ACC_FN Unaligned<T> unaligned(const T &place) { return {(volatile char *)&place}; }

// provides: Launch
struct Launch {
    long gangs[3], workers, vector_length;
    volatile long *running;  // in host memory, which outlives a fault and so tells whose it was; may be null
    long kernel;
    // For a kernel that may be started while the one before it runs. A short one lets the next do the same.
    ACC_FN void await_turn() const {
#if __CUDA_ARCH__ >= 900
        asm volatile("griddepcontrol.wait;" ::: "memory");
        if (gridDim.x <= 128) asm volatile("griddepcontrol.launch_dependents;");
#endif
    }
    ACC_FN void sign_in() const {
        if (!(blockIdx.x | blockIdx.y | blockIdx.z | threadIdx.x | threadIdx.y) && running) *running = kernel;
    }
};

// provides: Shape array
// All of a Fortran array's descriptor but its address. Strides count in units of `span` bytes.
template <int RANK> struct Shape {
    long offset, element_size, type, span;
    struct { long stride, lower, upper; } dimensions[RANK];
};
template <class T, int RANK> ACC_FN acc::View<T, RANK> array(const T *data, const Shape<RANK> &shape) {
    acc::View<T, RANK> view = {const_cast<T *>(data), shape.offset, shape.element_size, shape.type, shape.span};
    for (int d = 0; d < RANK; d++)
        view.dimensions[d] = {shape.dimensions[d].stride, shape.dimensions[d].lower, shape.dimensions[d].upper};
    return view;
}

// provides: Compact
// A Fortran array that the kernel was passed. Subscripts of 32 bits keep the whole sum in 32.
template <class T, int RANK> struct Compact : acc::View<T, RANK> {
    Compact() = default;
    ACC_FN Compact(const acc::View<T, RANK> &view) : acc::View<T, RANK>(view) {}
    template <class First, class... I> ACC_FN T &operator()(First first, I... others) const {
        if constexpr (!ACC_COMPACT) return *this->at(first, others...);
        decltype(((0 + first) + ... + others)) index = this->offset;
        [[maybe_unused]] int d = 1;
        ((index += others * (int)this->dimensions[d++].stride), ...);
        return this->address[index + first];
    }
};

// provides: Contiguous
// One that the language keeps free of gaps, such as an allocatable.
template <class T, int RANK> struct Contiguous : acc::View<T, RANK> {
    Contiguous() = default;
    ACC_FN Contiguous(const acc::View<T, RANK> &view) : acc::View<T, RANK>(view) {}
    template <class... I> ACC_FN T &operator()(I... subscripts) const { return *this->packed(subscripts...); }
};

// provides: are_apart
ACC_FN constexpr bool are_apart() { return ACC_APART; }

// provides: Team whole_gang one_worker leads barrier
// The threads that run a statement together: a block, or in a worker loop one row of it.
struct Team {
    int rank, size, slot;
    bool is_block;
    long gang;
};
ACC_FN long gang_in_grid() { return blockIdx.x + (long)gridDim.x * (blockIdx.y + (long)gridDim.y * blockIdx.z); }
ACC_FN Team whole_gang(int lanes, int workers) {
    return {int(workers == 1 ? threadIdx.x : threadIdx.y * lanes + threadIdx.x), lanes * workers, 0, true, gang_in_grid()};
}
ACC_FN Team one_worker() { return {int(threadIdx.x), int(blockDim.x), int(threadIdx.y), blockDim.y == 1, gang_in_grid()}; }
ACC_FN bool leads(const Team &team) { return team.rank == 0; }
// The team's threads within this thread's warp. One of several workers has a power of two, up to 32.
ACC_FN unsigned warp_mask(const Team &team) {
    int count = team.size - (team.rank & ~31);
    unsigned mask = count >= 32 ? ~0U : (1U << count) - 1;
    return team.is_block ? mask : mask << (team.slot * team.size & 31);
}
ACC_FN void barrier(const Team &team) {
    if (team.is_block) __syncthreads();
    else __syncwarp(warp_mask(team));
}

// provides: gang_in_grid worker_in_grid lane_in_grid
ACC_FN long worker_in_grid() { return acc::one_worker().gang * blockDim.y + threadIdx.y; }
ACC_FN long lane_in_grid() { return worker_in_grid() * blockDim.x + threadIdx.x; }

// provides: for_each_in_grid
// A grid-stride loop. Where each thread has one iteration, nothing is kept in registers for a next.
template <class Body> ACC_FN void for_each_in_grid(long count, Body body) {
    long at = (long)blockIdx.x * blockDim.x + threadIdx.x, threads = (long)gridDim.x * blockDim.x;
    if (count <= threads) {
        if (at < count) body(at);
    } else {
#pragma unroll 1
        for (; at < count; at += threads) body(at);
    }
}

// provides: stretch
// The iterations that each block takes, in whole rounds of its threads.
ACC_FN long stretch(long total, long blocks, long threads) {
    return (total + blocks * threads - 1) / (blocks * threads) * threads;
}

// provides: team_broadcast
template <class T> ACC_FN T team_broadcast(const acc::Team &team, T value) {
    __shared__ T slots[32];
    acc::barrier(team);
    if (acc::leads(team)) slots[team.slot] = value;
    acc::barrier(team);
    return slots[team.slot];
}

// provides: team_reduce
template <class Operator, class T> ACC_FN T reduce_warp(T value, unsigned mask, int rank, int count) {
    constexpr int words = (sizeof(T) + 3) / 4;
    for (int half = 16; half > 0; half /= 2) {
        auto other = acc::reinterpret<acc::Fixed<int, words>>(value);
        for (int word = 0; word < words; word++) other[word] = __shfl_down_sync(mask, other[word], half);
        if (rank + half < count) value = Operator()(value, acc::reinterpret<T>(other));
    }
    return value;
}
// Gives every thread of the team the total, by a tree that depends only on the team's size.
template <class Operator, class T> ACC_FN T team_reduce(const acc::Team &team, T value) {
    __shared__ T warp_totals[32];
    int warp = team.rank / 32, warps = (team.size + 31) / 32;
    value = reduce_warp<Operator>(value, warp_mask(team), team.rank % 32, acc::min(team.size - 32 * warp, 32));
    if (warps > 1) {
        if (team.rank % 32 == 0) warp_totals[warp] = value;
        __syncthreads();
        if (warp == 0) value = reduce_warp<Operator>(warp_totals[team.rank % warps], ~0U, team.rank, warps);
    }
    return acc::team_broadcast(team, value);
}

// provides: Reserved
struct Reserved {
    void *storage = nullptr;
    template <class T> ACC_FN T *take(long count) {
        ::free(storage);
        storage = ::malloc(acc::max(count, 1L) * sizeof(T));
        if (!storage) __trap();
        return (T *)storage;
    }
    ACC_FN ~Reserved() { ::free(storage); }
};

// provides: ReservedForTeam
struct ReservedForTeam {
    acc::Team team;
    acc::Reserved leaders;
    template <class T> ACC_FN T *take(long count) {
        acc::barrier(team);
        return acc::team_broadcast(team, acc::leads(team) ? leaders.take<T>(count) : nullptr);
    }
    ACC_FN ~ReservedForTeam() { acc::barrier(team); }
};

// provides: stop
ACC_FN void stop(int *status, int code) {
    status[1] = code;
    status[0] = 1;
    __threadfence_system();
    asm volatile("exit;");
}

// provides: computed_once
// Threads that come first together all store the same values.
template <class F> ACC_FN auto &computed_once(F compute) {
    static decltype(compute()) table;
    static volatile bool is_filled;
    if (!is_filled) {
        auto values = compute();
        for (unsigned long byte = 0; byte < sizeof table; byte++) ((volatile char *)&table)[byte] = ((char *)&values)[byte];
        __threadfence();
        is_filled = true;
    }
    __threadfence();
    return table;
}

// provides: plain_format
// CUDA's printf knows only the sizes h, l and ll, and no `*`, for which `numbers` are written in.
template <int ROOM> struct Format {
    char rewritten[ROOM + 16];
    const char *original;  // null unless it is too long
    ACC_FN const char *text() const { return original ? original : rewritten; }
};
template <int ROOM, class... N> ACC_FN Format<ROOM> plain_format(const char *format, N... numbers) {
    Format<ROOM> result;
    const int stars[] = {numbers..., 0};
    char *to = result.rewritten;
    const char *from = format;
    int star = 0;
    for (bool converts = false; *from && to < result.rewritten + ROOM; from++) {
        char c = *from;
        if (!converts || c == '%') {
            *to++ = c;
            converts = c == '%' && !converts;
        } else if (c == 'z' || c == 't' || c == 'j' || c == 'q') {
            *to++ = 'l', *to++ = 'l';
        } else if (c == '*' && star < sizeof...(N)) {
            long number = stars[star++], unit = 1;
            if (number < 0 && to[-1] == '.') { to--; continue; }
            if (number < 0) *to++ = '-', number = -number;
            while (unit * 10 <= number) unit *= 10;
            for (; unit && (number || to[-1] == '.'); unit /= 10) *to++ = '0' + number / unit % 10;
        } else if (c != 'L' && c != '\'' && !(c == 'h' && to[-1] == 'h')) {
            *to++ = c == 'F' ? 'f' : c;
            converts = c < 'A' || c == 'h' || c == 'l';
        }
    }
    *to = 0;
    result.original = *from ? format : nullptr;
    return result;
}

// provides: printf
template <class... A> ACC_FN int printf(const char *format, A... values) { return ::printf(format, values...); }

// provides: memcpy memset
ACC_FN void *memcpy(void *to, const void *from, unsigned long bytes) { return ::memcpy(to, from, bytes); }
ACC_FN void *memset(void *to, int value, unsigned long bytes) { return ::memset(to, value, bytes); }

// provides: malloc free
ACC_FN void *malloc(unsigned long bytes) { return ::malloc(bytes); }
ACC_FN void free(void *storage) { ::free(storage); }

// provides: atomic_read atomic_write atomic_replace atomic_add
template <class T> ACC_FN T atomic_read(T *address) { return *(volatile T *)address; }
template <class T> ACC_FN void atomic_write(T *address, T value) { *(volatile T *)address = value; }
template <class T> ACC_FN bool atomic_replace(T *address, T old, T value) {
    // The hardware has no atomics on a thread's own stack, and needs none.
    if (__isLocal(address)) return *address = value, true;
    if constexpr (sizeof(T) == 8) {
        auto expected = acc::reinterpret<unsigned long long>(old);
        return atomicCAS((unsigned long long *)address, expected, acc::reinterpret<unsigned long long>(value)) == expected;
    } else {
        unsigned *word = (unsigned *)((unsigned long)address & ~3UL), shift = (unsigned long)address % 4 * 8;
        unsigned others = sizeof(T) == 4 ? 0 : atomic_read(word) & ~(~0U >> (32 - 8 * sizeof(T)) << shift);
        unsigned expected = others | acc::reinterpret<unsigned>(old) << shift;
        return atomicCAS(word, expected, others | acc::reinterpret<unsigned>(value) << shift) == expected;
    }
}
template <class T> ACC_FN T atomic_add(T *address, T addend) {
    if (__isLocal(address)) {
        T old = *address;
        *address = old + addend;
        return old;
    }
    if constexpr (sizeof(T) == 8 && T(0.5) == 0) return atomicAdd((unsigned long long *)address, addend);
    else return atomicAdd(address, addend);
}

// provides: gang_count lane_count
ACC_FN long gang_count() { return gridDim.x; }
ACC_FN long lane_count() { return blockDim.x; }

// provides: fence
ACC_FN void fence() { __threadfence(); }

// provides: atomic_lock atomic_unlock
static __device__ int is_locked;
ACC_FN void atomic_lock() {
    while (atomicCAS(&is_locked, 0, 1)) __nanosleep(100);
    __threadfence();
}
ACC_FN void atomic_unlock() {
    __threadfence();
    atomicExch(&is_locked, 0);
}
