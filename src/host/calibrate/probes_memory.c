/* The caches, the TLBs and memory. */
#include "host/calibrate/probe.h"
#include "host/calibrate/walks.h"
#include "host/measure/cores.h"

#include <glib.h>
#include <math.h>

static size_t bytes_of(double kib)
{
    return (size_t)kib << 10;
}

static double chase_latency(struct lab *lab, struct lines lines)
{
    struct kernel kernel = walk_chase(lab, lines);
    return lab_time(lab, &kernel) / WALK_STEPS;
}

static double settled_latency(struct lab *lab, uint8_t *memory, size_t size)
{
    struct kernel kernel = walk_chase(lab, (struct lines){memory, size / LINE, LINE});
    lab_warm(lab, &kernel, 2);
    return lab_time_once(lab, &kernel, 4000) / WALK_STEPS;
}

/* A hypervisor may make sizes up. A true one has a step in latency around it. */
static bool has_step(struct lab *lab, double kib)
{
    size_t size = bytes_of(kib);
    uint8_t *memory = walk_memory(lab, 2 * size, HUGE_PAGES);
    double inside = INFINITY;
    for (int i = 0; i < 4; i++)
        inside = fmin(inside, settled_latency(lab, memory, size / 2));
    return settled_latency(lab, memory, 2 * size) > 1.5 * inside;
}

static double read_stated(struct lab *lab, size_t parameter)
{
    struct core_caches caches = core_caches(SYSFS_DEVICES, lab->watch.pin.cpu);
    struct cpu_parameters all = {.l1d_kib = caches.l1d.kib,
                                 .l1d_ways = caches.l1d.ways,
                                 .l1i_kib = caches.l1i.kib,
                                 .l1i_ways = caches.l1i.ways,
                                 .l2_kib = caches.l2.kib,
                                 .l2_ways = caches.l2.ways,
                                 .l3_kib = caches.l3.kib};
    return parameter_get(&all, parameter);
}

/* By the kernel; 0 if it does not say. */
static double stated(struct lab *lab, size_t parameter)
{
    return lab_fact(lab, parameter, read_stated);
}

static void geometry(struct lab *lab)
{
    double l1d = stated(lab, PARAMETER_l1d_kib), l2 = stated(lab, PARAMETER_l2_kib);
    if (l1d <= 0 || !has_step(lab, l1d))
        return;
    lab_report(lab, PARAMETER_l1d_kib, l1d);
    lab_report(lab, PARAMETER_l1d_ways, stated(lab, PARAMETER_l1d_ways));
    if (l2 <= 0 || !has_step(lab, l2))
        return;
    lab_report(lab, PARAMETER_l2_kib, l2);
    lab_report(lab, PARAMETER_l2_ways, stated(lab, PARAMETER_l2_ways));
    lab_report(lab, PARAMETER_l1i_kib, stated(lab, PARAMETER_l1i_kib));
    lab_report(lab, PARAMETER_l1i_ways, stated(lab, PARAMETER_l1i_ways));
}

const struct probe probe_geometry = {
    .name = "geometry",
    .method =
        "the kernel's account of the caches, checked by the latency on each side of their sizes",
    .run = geometry,
    .targets = {{PARAMETER_l1d_kib, 16, 512, 0},
                {PARAMETER_l1d_ways, 2, 32, 0},
                {PARAMETER_l1i_kib, 16, 512, 0},
                {PARAMETER_l1i_ways, 2, 32, 0},
                {PARAMETER_l2_kib, 128, 16384, 0},
                {PARAMETER_l2_ways, 2, 32, 0}},
};

static void l2(struct lab *lab)
{
    size_t size = bytes_of(fmin(4 * lab->known->l1d_kib, lab->known->l2_kib / 2));
    uint8_t *memory = walk_memory(lab, size, HUGE_PAGES);
    lab_report(lab, PARAMETER_l2_latency,
               round(chase_latency(lab, (struct lines){memory, size / LINE, LINE})));
    struct kernel stream = walk_stream(lab, memory, size);
    lab_report(lab, PARAMETER_l2_bytes_per_cycle, WALK_STEPS * LINE / lab_time(lab, &stream));
}

const struct probe probe_l2 = {
    .name = "l2",
    .method = "a random chain of pointers, and a stream, through four times the level 1 cache",
    .run = l2,
    .targets = {{PARAMETER_l2_latency, 8, 40, 0}, {PARAMETER_l2_bytes_per_cycle, 4, 128, 0.03}},
};

/* What it adds to a chain of so many lines that each is on a page of its own. */
static double translation_cycles(struct lab *lab, unsigned pages, void *memory)
{
    return chase_latency(lab, (struct lines){memory, pages, PAGE}) -
           chase_latency(lab, (struct lines){memory, pages, LINE});
}

static void tlb(struct lab *lab)
{
    /* Beyond any first TLB, within any second, and a line of each fits in the level 1 cache. */
    const unsigned pages = 384;
    uint8_t *memory = walk_memory(lab, (size_t)pages * PAGE, SMALL_PAGES);
    double latency = translation_cycles(lab, pages, memory);
    lab_report(lab, PARAMETER_second_tlb_latency, round(latency));
    unsigned entries =
        lab_knee(lab, (struct curve){translation_cycles, memory}, 16, pages, latency / 8);
    lab_report(lab, PARAMETER_tlb_entries, round_size(entries, 4));
}

const struct probe probe_tlb = {
    .name = "tlb",
    .method =
        "a chain of pointers with each on a 4 KiB page of its own, less the same close together",
    .run = tlb,
    .targets = {{PARAMETER_second_tlb_latency, 2, 30, 0}, {PARAMETER_tlb_entries, 24, 320, 0.13}},
};

static double least_translation(struct lab *lab, unsigned pages, void *memory)
{
    return fmin(translation_cycles(lab, pages, memory), translation_cycles(lab, pages, memory));
}

/* A walk costs ever more as its tables outgrow the caches, most of all a nested one. So this finds
 * where walks begin, and takes their cost at twice that. */
static void page_walk(struct lab *lab)
{
    const unsigned few = 384, many = 8192;
    const double first_walks = 6; /* cycles */
    uint8_t *memory = walk_memory(lab, (size_t)2 * many * PAGE, SMALL_PAGES);
    struct curve curve = {least_translation, memory};
    double hit = least_translation(lab, few, memory);
    unsigned first = lab_knee(lab, curve, few, many, hit + first_walks), pages = 2 * first;
    double walk = least_translation(lab, pages, memory);
    lab_report(lab, PARAMETER_page_walk_latency, walk);
    struct kernel scattered = walk_scatter(lab, (struct lines){memory, pages, PAGE});
    lab_report(lab, PARAMETER_page_walkers,
               CLAMP(walk * WALK_STEPS / lab_time(lab, &scattered), 1, 8));
    lab_report(lab, PARAMETER_second_tlb_entries,
               round_size(lab_knee(lab, curve, first, pages, (hit + walk) / 2), 2));
}

const struct probe probe_page_walk = {
    .name = "page-walk",
    .method =
        "chained and independent loads, each from a 4 KiB page of its own, beyond the level 2 TLB",
    .run = page_walk,
    .targets = {{PARAMETER_page_walk_latency, 10, 400, 0},
                {PARAMETER_page_walkers, 1, 8, 0},
                {PARAMETER_second_tlb_entries, 512, 8192, 0}},
};

static double read_huge_kib(struct lab *lab G_GNUC_UNUSED, size_t parameter G_GNUC_UNUSED)
{
    const char *key = "AnonHugePages:";
    g_autofree char *text = NULL;
    const char *line = g_file_get_contents("/proc/self/smaps_rollup", &text, NULL, NULL)
                           ? strstr(text, key)
                           : NULL;
    return line ? g_ascii_strtod(line + strlen(key), NULL) : 0;
}

/* Whole huge pages outgrow the second TLB only at gigabytes, so their walk is not timed. */
static void huge_pages(struct lab *lab)
{
    const unsigned few = 384, many = 2 * (unsigned)lab->known->second_tlb_entries;
    size_t size = (size_t)MAX(few, many) * PAGE;
    uint8_t *huge = walk_memory(lab, size, HUGE_PAGES),
            *small = walk_memory(lab, size, SMALL_PAGES);
    for (size_t i = 0; i < size; i += PAGE)
        huge[i] = 1;
    if (bytes_of(lab_fact(lab, PARAMETER_huge_page_policy, read_huge_kib)) < size)
        return;
    bool splinters = least_translation(lab, few, huge) > least_translation(lab, few, small) / 2;
    lab_report(lab, PARAMETER_splinters_huge_pages, splinters);
    if (splinters)
        lab_report(
            lab, PARAMETER_huge_walk_share,
            fmin(1, least_translation(lab, many, huge) / least_translation(lab, many, small)));
}

const struct probe probe_huge_pages = {
    .name = "huge-pages",
    .method = "a chain with a line in each 4 KiB of huge pages, against the same on small pages",
    .run = huge_pages,
    .targets = {{PARAMETER_splinters_huge_pages, 0, 1, 0}, {PARAMETER_huge_walk_share, 0.1, 1, 0}},
    .is_shared = true,
};

/* Flushing is far quicker than outgrowing a server's cache, and surer. */
static double time_flushed(struct lab *lab, struct kernel kernel, struct lines lines)
{
    walk_flush(lab, lines);
    return lab_time_once(lab, &kernel, kernel.lap - 1) / WALK_STEPS;
}

/* The model adds page walks itself, and huge pages do not avoid them in every virtual machine. So
 * these lines are on so few pages that any second TLB holds them, in all of its sets. */
static double memory_latency(struct lab *lab, uint8_t *memory)
{
    struct lines lines = {memory, 640, (size_t)17 * PAGE};
    struct kernel chain = walk_chase(lab, lines);
    double latencies[9];
    for (size_t i = 0; i < G_N_ELEMENTS(latencies); i++)
        latencies[i] = time_flushed(lab, chain, lines);
    return median_of(latencies, G_N_ELEMENTS(latencies));
}

static void memory(struct lab *lab)
{
    /* The sparse lines are too far apart for a prefetcher. */
    const size_t size = 48 << 20;
    uint8_t *memory = walk_memory(lab, size, HUGE_PAGES);
    struct lines sparse = {memory, size / PAGE, PAGE}, dense = {memory, size / 2 / LINE, LINE};
    lab_report(lab, PARAMETER_memory_latency, memory_latency(lab, memory));
    double latency = time_flushed(lab, walk_chase(lab, sparse), sparse);
    lab_report(lab, PARAMETER_l1d_outstanding_misses,
               latency / time_flushed(lab, walk_scatter(lab, sparse), sparse));
    lab_report(lab, PARAMETER_memory_bytes_per_cycle,
               LINE / time_flushed(lab, walk_stream(lab, memory, size / 2), dense));
}

const struct probe probe_memory = {
    .name = "memory",
    .method =
        "chained loads, independent loads and a stream, of lines that were flushed from the caches",
    .run = memory,
    .targets = {{PARAMETER_memory_latency, 80, 1500, 0},
                {PARAMETER_l1d_outstanding_misses, 4, 128, 0.15},
                {PARAMETER_memory_bytes_per_cycle, 0.5, 40, 0}},
    .is_shared = true,
};

static void prefetches(struct lab *lab)
{
    const size_t size = 48 << 20;
    struct lines lines = {walk_memory(lab, size, HUGE_PAGES), size / PAGE, PAGE};
    double latency = time_flushed(lab, walk_chase(lab, lines), lines);
    lab_report(lab, PARAMETER_outstanding_prefetches,
               latency / time_flushed(lab, walk_prefetch(lab, lines), lines));
}

const struct probe probe_prefetches = {
    .name = "prefetches",
    .method =
        "chained loads, and independent prefetches, of lines that were flushed from the caches",
    .run = prefetches,
    .targets = {{PARAMETER_outstanding_prefetches, 2, 256, 0.15}},
    .is_shared = true,
};

/* A small chain, read again after so many bytes of other memory have streamed by. */
struct reuse {
    struct kernel chain;
    uint8_t *memory;
};

static double latency_after_stream(struct lab *lab, unsigned kib, void *context)
{
    struct reuse *reuse = context;
    struct kernel stream = walk_stream(lab, reuse->memory, bytes_of(kib));
    double latencies[5];
    reuse->chain.variant = kib;
    for (size_t i = 0; i < G_N_ELEMENTS(latencies); i++) {
        lab_warm(lab, &reuse->chain, 1);
        lab_warm(lab, &stream, 1);
        latencies[i] = lab_time_once(lab, &reuse->chain, reuse->chain.lap - 1) / WALK_STEPS;
    }
    return median_of(latencies, G_N_ELEMENTS(latencies));
}

static double latency_of_chain(struct lab *lab, unsigned kib, void *context)
{
    return settled_latency(lab, ((struct reuse *)context)->memory, bytes_of(kib));
}

/* By doubling, as large sizes are slow to try, and then by halving the last step. */
static double l3_reach(struct lab *lab, struct curve curve, unsigned max, double level)
{
    unsigned kib = (unsigned)lab->known->l2_kib;
    while (2 * kib <= max && curve.at(lab, 2 * kib, curve.context) < level)
        kib *= 2;
    for (unsigned step = kib / 2, last = kib / 4; step >= last; step /= 2)
        kib += kib + step <= max && curve.at(lab, kib + step, curve.context) < level ? step : 0;
    return kib;
}

static void l3(struct lab *lab)
{
    const size_t chain_lines = 2048, chain_stride = 512;
    const double max_kib = 192 << 10;
    double whole = stated(lab, PARAMETER_l3_kib);
    unsigned max = (unsigned)(whole > 0 ? fmin(whole, max_kib) : max_kib);
    unsigned beyond_l2 = (unsigned)(2.5 * lab->known->l2_kib);
    struct lines lines = {walk_memory(lab, chain_lines * chain_stride, HUGE_PAGES), chain_lines,
                          chain_stride};
    struct reuse reuse = {walk_chase(lab, lines),
                          walk_memory(lab, bytes_of(MAX(max, beyond_l2)), HUGE_PAGES)};
    double latency = latency_after_stream(lab, beyond_l2, &reuse);
    if (latency > 0.7 * lab->known->memory_latency)
        return;
    lab_report(lab, PARAMETER_l3_latency, latency);
    struct kernel stream = walk_stream(lab, reuse.memory, bytes_of(beyond_l2));
    lab_warm(lab, &stream, 4);
    lab_report(lab, PARAMETER_l3_bytes_per_cycle,
               WALK_STEPS * LINE / lab_time_once(lab, &stream, 4 * stream.lap));

    /* Other cores evict lines as time passes, so a fast reader gets more of a shared cache than a
     * slow one. Programs lie between these two. */
    double level = (latency + lab->known->memory_latency) / 2;
    double fast = l3_reach(lab, (struct curve){latency_after_stream, &reuse}, max, level);
    double slow = l3_reach(lab, (struct curve){latency_of_chain, &reuse}, max,
                           level + lab->known->page_walk_latency);
    double kib = sqrt(fast * slow);
    lab_report(lab, PARAMETER_l3_kib, whole > 0 && kib > 0.7 * whole ? whole : round_size(kib, 4));
}

const struct probe probe_l3 = {
    .name = "l3",
    .method = "a chain that a stream has pushed out of the level 2 cache, and that stream; the "
              "size at which "
              "latency is half way to memory's, between that for a stream and for a chain",
    .run = l3,
    .targets = {{PARAMETER_l3_latency, 20, 300, 0},
                {PARAMETER_l3_bytes_per_cycle, 1, 64, 0},
                {PARAMETER_l3_kib, 1024, 1048576, 0}},
    .is_shared = true,
};

/* Other cores, and other tenants, evict what a run has left before the next one asks for it. */
static void retention(struct lab *lab)
{
    const int64_t run_microseconds = lab->subject == SUBJECT_HOST ? 20000 : 0;
    const size_t chain_lines = 2048, chain_stride = 512;
    size_t beyond_l2 = bytes_of(2.5 * lab->known->l2_kib);
    struct kernel chain =
        walk_chase(lab, (struct lines){walk_memory(lab, chain_lines * chain_stride, HUGE_PAGES),
                                       chain_lines, chain_stride});
    struct kernel stream = walk_stream(lab, walk_memory(lab, beyond_l2, HUGE_PAGES), beyond_l2);
    double latencies[15];
    for (size_t i = 0; i < G_N_ELEMENTS(latencies); i++) {
        lab_warm(lab, &chain, 1);
        lab_warm(lab, &stream, 1);
        /* A core that sleeps may lose its caches for that reason. */
        for (int64_t end = g_get_monotonic_time() + run_microseconds; g_get_monotonic_time() < end;)
            continue;
        latencies[i] = lab_time_once(lab, &chain, chain.lap - 1) / WALK_STEPS;
    }
    const struct cpu_parameters *known = lab->known;
    double memory = fmax(known->memory_latency, 2 * known->l3_latency);
    double share =
        (memory - median_of(latencies, G_N_ELEMENTS(latencies))) / (memory - known->l3_latency);
    lab_report(lab, PARAMETER_l3_retention, round(CLAMP(share, 0, 1) * 10) / 10);
}

const struct probe probe_retention = {
    .name = "retention",
    .method = "a chain that was pushed out of the level 2 cache 20 ms earlier, between the "
              "latencies of the level 3 cache and of memory",
    .run = retention,
    .targets = {{PARAMETER_l3_retention, 0, 1, 0}},
    .is_shared = true,
};
