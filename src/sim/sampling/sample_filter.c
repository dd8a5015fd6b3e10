#include "sim/sampling/sample_filter.h"

#include "trace/format/trace.h"

#include <glib.h>

enum {
    NEAR_LINES = 2048,
    MAX_FAR_LINES = 1 << 18,
    BATCH = 512,
    MASK_BITS = 64,
};

/* Both tables are direct-mapped. */
struct sample_filter {
    struct lookup *lookup;
    unsigned line_bits, far_bits;
    uint32_t near[NEAR_LINES + 1]; /* the last takes the block words */
    uint16_t far[]; /* at most half of the second level, which so still has all that is here */
};

struct sample_filter *sample_filter_new(const struct cpu_parameters *cpu, struct lookup *lookup)
{
    unsigned line_bits = line_bits_of(cpu);
    uint64_t lines = (uint64_t)cpu->l2_kib << 10 >> line_bits;
    unsigned far_bits = g_bit_storage(MIN(lines / 2, MAX_FAR_LINES)) - 1;
    struct sample_filter *filter = g_malloc0(sizeof *filter + (sizeof *filter->far << far_bits));
    filter->lookup = lookup;
    filter->line_bits = line_bits;
    filter->far_bits = far_bits;
    return filter;
}

void sample_filter_free(struct sample_filter *filter)
{
    g_free(filter);
}

void sample_filter_forget(struct sample_filter *filter)
{
    memset(filter->near, 0, sizeof filter->near);
    memset(filter->far, 0, sizeof *filter->far << filter->far_bits);
}

/* The inner loop has no branch on a word, and no store whose address waits for the table. */
ALWAYS_INLINE size_t pass_near(struct sample_filter *filter, const uint64_t *words, size_t count,
                               uint64_t *kept)
{
    unsigned line_bits = filter->line_bits;
    uint32_t lines[BATCH], places[BATCH];
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t keep = (uint32_t)(words[i] >> 63) - 1;
        lines[i] = (uint32_t)(words[i] >> line_bits) & keep;
        places[i] = lines[i] % NEAR_LINES | (~keep & NEAR_LINES);
    }
    for (size_t first = 0; first < count; first += MASK_BITS) {
        size_t end = MIN(count, first + MASK_BITS);
        uint64_t missed = 0;
#pragma GCC unroll 8
        for (size_t i = first; i < end; i++) {
            missed += missed + (filter->near[places[i]] != lines[i]);
            filter->near[places[i]] = lines[i];
        }
        while (missed) {
            unsigned age = MASK_BITS - 1 - (unsigned)__builtin_clzll(missed);
            kept[length++] = words[end - 1 - age];
            missed ^= UINT64_C(1) << age;
        }
    }
    return length;
}

static size_t pass_far(struct sample_filter *filter, uint64_t *kept, size_t count)
{
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t line = trace_payload(kept[i]) >> filter->line_bits;
        uint16_t *known = &filter->far[line & ((1U << filter->far_bits) - 1)];
        uint16_t tag = (uint16_t)(scatter(line >> filter->far_bits) >> 48) | 1;
        kept[length] = kept[i];
        length += *known != tag;
        *known = tag;
    }
    return length;
}

TUNED_FOR_HOST void sample_filter_take(struct sample_filter *filter, const uint64_t *words,
                                       const uint64_t *end)
{
    while (words < end) {
        uint64_t kept[BATCH + 1];
        size_t count = MIN(BATCH, (size_t)(end - words));
        size_t length = pass_near(filter, words, count, kept);
        length = pass_far(filter, kept, length);
        kept[length] = trace_block_word(0);
        lookup_warm_repeat(filter->lookup, kept);
        words += count;
    }
}
