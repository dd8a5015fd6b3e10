#include "sim/model/outer_caches.h"

#include "base/hot.h"
#include "sim/model/kernel_visit.h"

#include <glib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    SEEN_PAGE_BITS = 24,
    SEEN_BYTES = (1 << SEEN_PAGE_BITS) / 8,
    LANES = 8,
    HOST_LINE_BYTES = 64,
};

typedef int32_t lanes __attribute__((vector_size(LANES * sizeof(int32_t)), aligned(4), may_alias));

unsigned line_bits_of(const struct cpu_parameters *cpu)
{
    return g_bit_storage((unsigned)cpu->line_bytes) - 1;
}

/* Zeroed lazily, as most of a last level is never used. calloc stops doing that for all smaller
 * blocks once it has freed one so large, as each thread that joins its siblings would have it do.
 */
static void *map_zeros(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        g_error("out of memory for a cache of %zu bytes", bytes);
    return memory;
}

/* A set reads the tag before it. */
static size_t bytes_of(const struct outer_cache *cache)
{
    return (size_t)cache->sets * cache->stride * sizeof *cache->tags + HOST_LINE_BYTES;
}

static struct outer_cache new_cache(double kib, double ways, unsigned line_bits)
{
    struct outer_cache cache = {.ways = (unsigned)ways};
    cache.sets = (unsigned)(((uint64_t)kib << 10 >> line_bits) / cache.ways);
    cache.stride = (cache.ways + LANES - 1) / LANES * LANES;
    cache.memory = map_zeros(bytes_of(&cache));
    cache.tags = (uint32_t *)((char *)cache.memory + HOST_LINE_BYTES);
    return cache;
}

void outer_caches_init(struct outer_caches *caches, const struct cpu_parameters *cpu)
{
    unsigned line_bits = line_bits_of(cpu);
    *caches = (struct outer_caches){.l2 = new_cache(cpu->l2_kib, cpu->l2_ways, line_bits),
                                    .l3 = new_cache(cpu->l3_kib, cpu->l3_ways, line_bits),
                                    .seen_pages = map_zeros(SEEN_BYTES),
                                    .users = g_memdup2(&(unsigned){1}, sizeof(unsigned)),
                                    .page_line_bits = PAGE_BITS - line_bits,
                                    .splinters = cpu->splinters_huge_pages};
}

static void leave_last_level(struct outer_caches *caches)
{
    if (!caches->users || --*caches->users)
        return;
    munmap(caches->l3.memory, bytes_of(&caches->l3));
    munmap(caches->seen_pages, SEEN_BYTES);
    g_free(caches->users);
}

void outer_caches_share(struct outer_caches *caches, const struct outer_caches *other)
{
    ++*other->users;
    leave_last_level(caches);
    caches->l3 = other->l3;
    caches->seen_pages = other->seen_pages;
    caches->users = other->users;
    caches->cold_share = other->cold_share;
}

void outer_caches_free(struct outer_caches *caches)
{
    if (caches->l2.memory)
        munmap(caches->l2.memory, bytes_of(&caches->l2));
    leave_last_level(caches);
    page_map_release(caches->pages);
}

void outer_caches_map(struct outer_caches *caches, struct page_map *pages)
{
    struct page_map *former = caches->pages;
    caches->pages = page_map_acquire(pages);
    page_map_release(former);
}

ALWAYS_INLINE int32_t tag_of(uint64_t line)
{
    return (int32_t)(scatter(line) >> 32) | 1;
}

ALWAYS_INLINE size_t set_of(const struct outer_cache *cache, uint32_t physical_line)
{
    unsigned sets = cache->sets;
    return sets & (sets - 1) ? physical_line % sets : physical_line & (sets - 1);
}

/* How deep in its set a line lies is hard to predict, so nothing here branches on it. */
ALWAYS_INLINE bool touch_ways(struct outer_cache *cache, uint32_t physical_line, uint64_t line,
                              int32_t stride)
{
    const lanes first_ways = {1, 2, 3, 4, 5, 6, 7, 8};
    int32_t tag = tag_of(line);
    uint32_t *set = &cache->tags[set_of(cache, physical_line) * stride];
    lanes depth = {0}; /* counted from 1, and in the end the same in every lane */
#pragma GCC unroll 2
    for (int32_t way = 0; way < stride; way += LANES)
        depth |= (*(lanes *)&set[way] == tag) & (first_ways + way);
    depth |= __builtin_shufflevector(depth, depth, 4, 5, 6, 7, 0, 1, 2, 3);
    depth |= __builtin_shufflevector(depth, depth, 2, 3, 0, 1, 6, 7, 4, 5);
    depth |= __builtin_shufflevector(depth, depth, 1, 0, 3, 2, 5, 4, 7, 6);
    bool is_present = depth[0];
    depth |= (depth == 0) & (int32_t)cache->ways;
#pragma GCC unroll 2
    for (int32_t way = stride - LANES; way >= 0; way -= LANES) {
        lanes *own = (lanes *)&set[way], stays = first_ways + way > depth;
        *own = (*own & stays) | (*(lanes *)&set[way - 1] & ~stays);
    }
    set[0] = (uint32_t)tag;
    return is_present;
}

/* The usual shapes get a search with no loop. */
ALWAYS_INLINE bool touch(struct outer_cache *cache, uint32_t physical_line, uint64_t line)
{
    if (!cache->sets)
        return false;
    if (cache->stride == 2 * LANES)
        return touch_ways(cache, physical_line, line, 2 * LANES);
    if (cache->stride == LANES)
        return touch_ways(cache, physical_line, line, LANES);
    return touch_ways(cache, physical_line, line, (int32_t)cache->stride);
}

static bool is_first_sight(struct outer_caches *caches, uint64_t page)
{
    /* Neighbouring pages keep neighbouring bits, so that a small program touches few of them. */
    uint64_t bit = (page + (scatter(page >> SEEN_PAGE_BITS) >> 40)) % (1 << SEEN_PAGE_BITS);
    uint64_t *word = &caches->seen_pages[bit / 64], before = *word;
    *word |= UINT64_C(1) << bit % 64;
    return *word != before;
}

/* These caches see physical addresses, and a kernel scatters pages over them. The parts of a huge
 * page stay together. */
ALWAYS_INLINE uint32_t first_physical_line(const struct outer_caches *caches, uint64_t page)
{
    unsigned order = page_map_is_huge(caches->pages, page) && !caches->splinters ? HUGE_ORDER : 0;
    uint64_t frame = scatter(page >> order), part = page & ((1U << order) - 1);
    return (uint32_t)(((scatter(frame ^ frame >> 32) >> 32 << order) + part)
                      << caches->page_line_bits);
}

ALWAYS_INLINE uint32_t physical_line_of(const struct outer_caches *caches, uint64_t line)
{
    unsigned bits = caches->page_line_bits;
    return first_physical_line(caches, line >> bits) + (uint32_t)(line & ((1U << bits) - 1));
}

TUNED_FOR_HOST static void bring_page(struct outer_caches *caches, uint64_t page, bool is_near)
{
    unsigned bits = caches->page_line_bits;
    uint32_t first = first_physical_line(caches, page);
    for (unsigned i = 0; i < 1U << bits; i++) {
        touch(&caches->l3, first + i, (page << bits) + i);
        if (is_near)
            touch(&caches->l2, first + i, (page << bits) + i);
    }
}

void outer_caches_fill_page(struct outer_caches *caches, uint64_t page)
{
    is_first_sight(caches, page);
    bring_page(caches, page, true);
}

TUNED_FOR_HOST static enum level miss_l2(struct outer_caches *caches, uint32_t physical_line,
                                         uint64_t line, bool is_store)
{
    if (touch(&caches->l3, physical_line, line))
        return LEVEL_L3;
    uint64_t page = line >> caches->page_line_bits;
    if (!is_first_sight(caches, page))
        return LEVEL_DRAM;
    if (!is_store && !is_kernels_own(page << PAGE_BITS) &&
        (double)scatter_twice(page) < caches->cold_share * 0x1p32)
        return LEVEL_DRAM;
    bool is_near = is_store || !caches->l3.sets;
    bring_page(caches, page, is_near);
    return is_near ? LEVEL_L2 : LEVEL_L3;
}

TUNED_FOR_HOST enum level outer_caches_fetch(struct outer_caches *caches, uint64_t line,
                                             bool is_store)
{
    uint32_t physical_line = physical_line_of(caches, line);
    if (likely(touch(&caches->l2, physical_line, line)))
        return LEVEL_L2;
    return miss_l2(caches, physical_line, line, is_store);
}

/* The line's tag, or NULL. */
static uint32_t *find(const struct outer_cache *cache, uint32_t physical_line, uint64_t line)
{
    if (!cache->sets)
        return NULL;
    uint32_t *set = &cache->tags[set_of(cache, physical_line) * cache->stride];
    for (uint32_t *tag = set; tag < set + cache->ways; tag++)
        if (*tag == (uint32_t)tag_of(line))
            return tag;
    return NULL;
}

enum level outer_caches_fetch_far(struct outer_caches *caches, uint64_t line)
{
    if (!caches->l3.sets)
        return outer_caches_fetch(caches, line, false);
    uint32_t physical_line = physical_line_of(caches, line);
    return find(&caches->l2, physical_line, line) ? LEVEL_L2
                                                  : miss_l2(caches, physical_line, line, false);
}

TUNED_FOR_HOST enum level outer_caches_fetch_entries(struct outer_caches *caches, uint64_t number)
{
    uint32_t physical_line = (uint32_t)scatter_twice(number);
    if (touch(&caches->l2, physical_line, number))
        return LEVEL_L2;
    if (touch(&caches->l3, physical_line, number))
        return LEVEL_L3;
    return is_first_sight(caches, number) ? LEVEL_L2 : LEVEL_DRAM;
}

static void drop(struct outer_cache *cache, uint32_t physical_line, uint64_t line)
{
    uint32_t *tag = find(cache, physical_line, line);
    if (!tag)
        return;
    uint32_t *last = &cache->tags[set_of(cache, physical_line) * cache->stride + cache->ways - 1];
    memmove(tag, tag + 1, (size_t)(last - tag) * sizeof *tag);
    *last = 0;
}

void outer_caches_drop(struct outer_caches *caches, uint64_t line)
{
    uint32_t physical_line = physical_line_of(caches, line);
    is_first_sight(caches, line >> caches->page_line_bits);
    drop(&caches->l2, physical_line, line);
    drop(&caches->l3, physical_line, line);
}
