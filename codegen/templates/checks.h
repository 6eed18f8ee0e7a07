// The checks that kernels make by themselves. `model/native/kernel_checks.h` declares what they share with the runtime.

// provides: check_window
ACC_FN Window &check_window(long key) { return acc::check_windows[key >> KEY_NUMBER_SHIFT & KEY_NUMBER_MASK]; }

// provides: check_access
extern "C" __attribute__((cold)) decltype(acc::check_in_full) check_in_full;  // here, but not in the runtime

// Nearly every access finds its cell untouched in this launch, or last touched in this iteration.
ACC_FN bool check_is_ordered(unsigned stamp) {
    const RaceClock &clock = acc::check_clock;
    return stamp / 2 < clock.launch || stamp / 2 - clock.iteration <= clock.now - clock.iteration;
}

// The usual work of a point that tracks races or runs on a queue. Returns whether that was all.
static __attribute__((noinline)) bool check_record(const Window &window, unsigned long offset, unsigned long bits,
                                                   int shift, bool writes, bool is_atomic) {
    const RaceClock &clock = acc::check_clock;
    if (offset >= window.recorded_span || (window.alerts[offset / 64] ^ window.no_alerts) & bits << offset % 64)
        return false;
    if (window.footprint) {
        window.footprint[offset / 64] |= bits << offset % 64;
        window.footprint_pages[offset / FOOTPRINT_PAGE] = 1;
    }
    if (!window.cells) return true;
    RaceCell &cell = window.cells[offset >> shift];
    if (clock.store_is_in_doubt || !check_is_ordered(cell.read)) return false;
    if (is_atomic && writes && cell.written % 2 && cell.written / 2 >= clock.launch) return true;
    if (!check_is_ordered(cell.written)) return false;
    (writes ? cell.written : cell.read) = 2 * clock.now + is_atomic;
    return true;
}

template <typename... Subscripts>
__attribute__((always_inline)) inline long check_access(long key, long base, long address, Subscripts... subscripts) {
    const Window &window = acc::check_window(key);
    unsigned long size = key >> KEY_SIZE_SHIFT & KEY_SIZE_MASK, offset = address - window.first;
    unsigned long bits = (1UL << size % 64) - 1;
    if (size <= 16) {
        if (offset < window.span && !((window.alerts[offset / 64] ^ window.no_alerts) >> offset % 64 & bits))
            return address;
        int shift = (size >= 2) + (size >= 4) + (size >= 8);
        if (check_record(window, offset, bits, shift, key >> KEY_WRITES_SHIFT & 1, key >> KEY_ATOMIC_SHIFT & 1))
            return address;
    }
    return acc::check_in_full(key, base, address, subscripts...);
}

// provides: check_rare_access check_is_trusted
template <typename... Subscripts>
__attribute__((noinline, noclone)) long check_rare_access(long key, long base, long address, Subscripts... subscripts) {
    return acc::check_access(key, base, address, subscripts...);
}
ACC_FN bool check_is_trusted(long key) { return acc::check_window(key).is_trusted; }

// provides: check_element
template <class T, int RANK, typename... Subscripts>
__attribute__((noinline, noclone)) long check_element(long key, long address, const acc::View<T, RANK> &view,
                                                     Subscripts... subscripts) {
    const long indices[] = {subscripts...};
    for (int d = 0; d < RANK; d++) {
        long extent = view.upper(d) - view.lower(d) + 1;
        if (d == RANK - 1) extent = acc::check_last_extent(extent);
        if (acc::check_within(indices[d], view.lower(d), extent)) continue;
        acc::check_outside(key, RANK + 3, subscripts..., indices[d], view.lower(d), extent);
        break;
    }
    return acc::check_access(key, (long)view.address, address, subscripts...);
}

// provides: check_view_sweep
template <class View, typename... Words>
__attribute__((always_inline)) inline void check_view_sweep(long key, long shape, const View &view, Words... words) {
    acc::check_array_sweep(key, shape, &view, words...);
}

// provides: check_copy check_pass_on check_take_bad check_use check_compute
ACC_FN void check_copy(long address, long size) {
    if (acc::check_clock.bad_values) acc::check_bad_copy(address, size);
}
ACC_FN void check_pass_on(long bad_values) { acc::check_clock.bad_values |= bad_values; }
ACC_FN long check_take_bad() {
    long bad_values = acc::check_clock.bad_values;
    acc::check_clock.bad_values = 0;
    return bad_values;
}
ACC_FN void check_use(long bad_values) {
    if (bad_values) acc::check_bad_use(bad_values);
}
ACC_FN void check_compute(long bad_values) {
    acc::check_use(bad_values & STALE_VALUE);
    acc::check_pass_on(bad_values & UNWRITTEN_VALUE);
}

// provides: check_lost_write check_bit_field
ACC_FN void check_lost_write(long position) { acc::check_clock.lost_writes |= 1UL << position; }
ACC_FN void check_bit_field(long key, long bits) { acc::check_clock.bit_field = key, acc::check_clock.bits = bits; }

// provides: check_start_carries check_next_carries check_set_carry check_read_carry
ACC_FN void check_start_carries(long mask) { acc::check_clock.carried &= ~mask, acc::check_clock.just_set &= ~mask; }
ACC_FN void check_next_carries(long mask) {
    acc::check_clock.carried |= acc::check_clock.just_set & mask;
    acc::check_clock.just_set &= ~mask;
}
ACC_FN void check_set_carry(long position) { acc::check_clock.just_set |= 1UL << position; }
ACC_FN void check_read_carry(long position, long kind) {
    if ((acc::check_clock.carried & ~acc::check_clock.just_set) >> position & 1) acc::check_carried(position, kind);
}

// provides: check_within check_last_extent
ACC_FN bool check_within(long index, long lower, long extent) { return (unsigned long)(index - lower) < (unsigned long)extent; }
// Old code declares a dummy as `A(1)` where it means `A(*)`.
ACC_FN long check_last_extent(long extent) { return extent == 1 ? -1 : extent; }

// provides: check_begin_gang check_next_iteration check_resume_lane
__attribute__((always_inline)) inline void check_begin_gang(long has_parallel_loops, long gangs) {
    acc::check_start_gang(__builtin_dwarf_cfa(), has_parallel_loops, gangs);
}
ACC_FN void check_next_iteration() { acc::check_clock.iteration = acc::check_clock.now += acc::check_clock.step; }
ACC_FN void check_resume_lane(long time) { acc::check_clock.iteration = acc::check_clock.now = time; }
