#include "fft.h"

#include "library_folders.h"

/* The bits of a cufftType */
static bool is_double(cufftType type) { return type & 0x40; }
static bool takes_reals(cufftType type) { return type & 2; }
static bool gives_reals(cufftType type) { return type & 4; }

static long last_size(const Transform *transform) { return transform->sizes[transform->rank - 1]; }

/* Of the complex side: a real signal's other half follows from this. */
static long kept_size(const Transform *transform) {
    bool is_halved = takes_reals(transform->type) || gives_reals(transform->type);
    return is_halved ? last_size(transform) / 2 + 1 : last_size(transform);
}

static long line_count(const Transform *transform) {
    long count = 1;
    for (long at = 0; at < transform->rank - 1; at++) count *= transform->sizes[at];
    return count;
}

bool refuses_transform(Call *call, const Transform *transform) {
    long type = transform->type, plain = type & ~0x40, rank = transform->rank, batch = transform->batch;
    if (refuses_with(call, provided(plain == CUFFT_R2C || plain == CUFFT_C2R || plain == CUFFT_C2C, type),
                     CUFFT_INVALID_TYPE) ||
        refuses_with(call, within(rank, 1, MOST_RANK), CUFFT_INVALID_SIZE) ||
        refuses_with(call, at_least(batch, 1), CUFFT_INVALID_SIZE))
        return true;
    for (long at = 0; at < rank; at++) {
        long n = transform->sizes[at];
        if (refuses_with(call, at_least(n, 1), CUFFT_INVALID_SIZE)) return true;
    }
    return false;
}

size_t work_size(const Transform *transform) {
    if (!transform->type) return 0;
    return transform->batch * line_count(transform) * kept_size(transform) * (is_double(transform->type) ? 16 : 8);
}

/* One side of a transform. Its steps are those along a line, across the lines, and last through the batch. */
typedef struct {
    Operand operand;
    cudaDataType type;
    Step steps[MOST_RANK + 1];
    void *elements;
} Side;

static Side side_of(Call *call, const Transform *transform, bool is_input, void **address, bool is_in_place) {
    bool is_real = is_input ? takes_reals(transform->type) : gives_reals(transform->type);
    cudaDataType type = is_double(transform->type) ? is_real ? CUDA_R_64F : CUDA_C_64F
                        : is_real                  ? CUDA_R_32F
                                                   : CUDA_C_32F;
    Side side = {{is_input ? "idata" : "odata", is_input ? 2 : 3, address, size_of_type(call, type), IN_PARTS}, type};
    const Placement *given = !transform->is_laid_out ? NULL : is_input ? &transform->input : &transform->output;
    long stride = given ? given->stride : 1;
    for (long step = 0, at = transform->rank - 1; step < MOST_RANK; step++, at--) {
        long count = at < 0 ? 1 : step || is_real ? transform->sizes[at] : kept_size(transform);
        side.steps[step] = (Step){count, stride};
        bool is_padded = !step && is_real && is_in_place;
        if (at >= 0) stride *= given ? given->extents[at] : is_padded ? 2 * kept_size(transform) : count;
    }
    side.steps[MOST_RANK] = (Step){transform->batch, given ? given->distance : stride};
    return side;
}

static long start_of_line(const Side *side, long member, long line) {
    const Step *steps = side->steps;
    return line % steps[1].count * steps[1].stride + line / steps[1].count * steps[2].stride + member * steps[3].stride;
}

static void *line_transform(Plan *plan, long dimension, bool is_inverse) {
    void **known = &plan->lines[dimension][is_inverse];
    if (!*known && !(*known = new_line_transform(plan->transform.sizes[dimension], is_inverse)))
        acc_emulate_machine_lacks(TROUBLE_NO_NUMERICS, "KISS FFT", FFT_PACKAGE);
    return *known;
}

/* Along all dimensions but the last. */
static void transform_across_lines(Plan *plan, Number *grid, Number *spare, bool is_inverse) {
    const Transform *transform = &plan->transform;
    long stride = kept_size(transform), total = stride * line_count(transform);
    for (long dimension = transform->rank - 2; dimension >= 0; stride *= transform->sizes[dimension--]) {
        long size = transform->sizes[dimension];
        for (Number *block = grid; block < grid + total; block += size * stride)
            for (Number *first = block; first < block + stride; first++) {
                transform_line(line_transform(plan, dimension, is_inverse), first, stride, spare);
                for (long at = 0; at < size; at++) first[at * stride] = spare[at];
            }
    }
}

/* The last dimension is done on the side of the real signal, if there is one. */
static void transform_batch(Call *call, Plan *plan, const Side *input, const Side *output, bool is_inverse) {
    const Transform *transform = &plan->transform;
    long size = last_size(transform), kept = kept_size(transform), lines = line_count(transform);
    long longest = GREATER(transform->sizes[0], GREATER(transform->sizes[1], transform->sizes[2]));
    Number *grid = scratch(call, lines * kept, sizeof(Number)), *given = scratch(call, size, sizeof(Number));
    Number *spare = scratch(call, longest, sizeof(Number));
    void *along_line = line_transform(plan, transform->rank - 1, is_inverse);
    bool ends_with_lines = gives_reals(transform->type);
    for (long member = 0; member < transform->batch; member++) {
        for (long line = 0; line < lines; line++) {
            long start = start_of_line(input, member, line);
            for (long at = 0; at < input->steps[0].count; at++)
                given[at] = load(input->type, input->elements, start + at * input->steps[0].stride);
            if (!ends_with_lines) transform_line(along_line, given, 1, spare);
            memcpy(grid + line * kept, ends_with_lines ? given : spare, kept * sizeof(Number));
        }
        transform_across_lines(plan, grid, spare, is_inverse);
        for (long line = 0; line < lines; line++) {
            const Number *result = grid + line * kept;
            if (ends_with_lines) {
                for (long at = 0; at < size; at++) given[at] = at < kept ? result[at] : conj(result[size - at]);
                transform_line(along_line, given, 1, spare);
                result = spare;
            }
            long start = start_of_line(output, member, line);
            for (long at = 0; at < output->steps[0].count; at++)
                store(output->type, output->elements, start + at * output->steps[0].stride, result[at]);
        }
    }
}

void execute_plan(Call *call, Plan *plan, cufftType type, void *idata, void *odata, int direction) {
    const Transform *transform = &plan->transform;
    CallFlaw misfit = !transform->type          ? (CallFlaw){FLAW_OUT_OF_TURN, "cufftMakePlanMany", 1}
                      : transform->type != type ? (CallFlaw){FLAW_WRONG_PLAN, "plan", 1}
                                                : FINE;
    CallFlaw no_area =
        plan->lacks_work_area && !plan->work_area ? (CallFlaw){FLAW_OUT_OF_TURN, "cufftSetWorkArea", 1} : FINE;
    if (refuses_with(call, misfit, CUFFT_INVALID_PLAN) || refuses_with(call, no_area, CUFFT_NO_WORKSPACE) ||
        refuses(call, provided(direction == CUFFT_FORWARD || direction == CUFFT_INVERSE, direction)))
        return;
    Side input = side_of(call, transform, true, &idata, idata == odata);
    Side output = side_of(call, transform, false, &odata, idata == odata);
    /* The manual says so of any rank. On an H200, CUDA 13's cuFFT did it only in two and three dimensions. */
    if (gives_reals(type) && idata != odata && transform->rank > 1) input.operand.mode |= SCRATCH;
    input.elements = use_elements(call, &input.operand, input.steps, MOST_RANK + 1, READS_DEVICE);
    if (plan->work_area) use_array(call, "workArea", plan->work_area, work_size(transform), 1, WRITES_DEVICE);
    output.elements = use_elements(call, &output.operand, output.steps, MOST_RANK + 1, WRITES_DEVICE);
    transform_batch(call, plan, &input, &output, direction == CUFFT_INVERSE);
}

void destroy_plan(Plan *plan) {
    for (long at = 0; at < 2 * MOST_RANK; at++) delete_line_transform(plan->lines[at / 2][at % 2]);
    destroy_object(plan);
}
