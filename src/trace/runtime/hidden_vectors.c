#include "trace/runtime/hidden_vectors.h"

#include <cpuid.h>
#include <stddef.h>

enum {
    MAX_AREAS = 256,
    FIRST_COMPONENT = 5,
    LAST_COMPONENT = 7,
    LEAF_XSAVE = 0xd,
};

/* The oldest makes way. */
static struct shadow {
    uint64_t area;
    uint8_t xsave[XSAVE_BYTES];
} shadows[MAX_AREAS];
static size_t added;

static struct shadow *find(uint64_t area)
{
    for (size_t i = 0; i < added && i < MAX_AREAS; i++)
        if (shadows[i].area == area)
            return &shadows[i];
    return NULL;
}

static void copy_components(uint8_t *to, const uint8_t *from, uint8_t mask)
{
    static struct {
        unsigned bytes, offset;
    } places[LAST_COMPONENT + 1];
    mask &= XSAVE_AVX512_COMPONENTS;
    to[XSAVE_HEADER] = (to[XSAVE_HEADER] & ~mask) | (from[XSAVE_HEADER] & mask);
    for (unsigned i = FIRST_COMPONENT; i <= LAST_COMPONENT; i++) {
        if (!((mask & from[XSAVE_HEADER]) >> i & 1))
            continue;
        unsigned flags, unused;
        if (!places[i].bytes)
            __cpuid_count(LEAF_XSAVE, i, places[i].bytes, places[i].offset, flags, unused);
        memcpy(to + places[i].offset, from + places[i].offset, places[i].bytes);
    }
}

void hidden_vectors_save(const struct guest_state *state, uint64_t area)
{
    struct shadow *shadow = find(area);
    if (!shadow) {
        shadow = &shadows[added++ % MAX_AREAS];
        shadow->area = area;
        shadow->xsave[XSAVE_HEADER] = 0;
    }
    copy_components(shadow->xsave, state->xsave, (uint8_t)state->gpr[RAX]);
}

void hidden_vectors_restore(struct guest_state *state, uint64_t area)
{
    const struct shadow *shadow = find(area);
    if (shadow)
        copy_components(state->xsave, shadow->xsave, (uint8_t)state->gpr[RAX]);
}
