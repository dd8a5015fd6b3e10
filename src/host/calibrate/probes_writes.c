/* Writes that pass the caches by: non-temporal stores, and locks of the bus. */
#include "host/calibrate/probe.h"
#include "host/calibrate/walks.h"

#include <glib.h>
#include <inttypes.h>

enum {
    MAX_STREAMS = 48,
    STREAM_BYTES = PAGE + 5 * LINE, /* so that the streams spread over memory's channels */
};

/* Cycles for each line, of which so many quarters are written. */
static double line_cycles(struct lab *lab, uint8_t *memory, size_t size, int quarters)
{
    g_autofree char *step = g_strdup_printf(
        ".set j, 0\n .rept %d\n movntps [r15 + 64 * i + 16 * j], xmm0\n .set j, j + 1\n .endr",
        quarters);
    struct kernel kernel = walk_sweep(lab, memory, size, (size_t)WALK_STEPS * LINE, step);
    lab_warm(lab, &kernel, 1);
    return lab_time_once(lab, &kernel, (lab->subject == SUBJECT_MODEL ? 1 : 16) * kernel.lap) /
           WALK_STEPS;
}

/* The same for so many streams, which take turns to write a quarter. */
static double interleaved_cycles(struct lab *lab, unsigned streams, void *memory)
{
    const int quarter = LINE / 4;
    g_autofree char *setup =
        g_strdup_printf("movabs r8, %" PRIuPTR "; lea r9, [r8 + %d]", (uintptr_t)memory, PAGE);
    struct kernel kernel =
        lab_kernel(lab, setup,
                   ".set i, 0\n .rept %u\n movntps [r15 + %d * i], xmm0\n .set i, i + 1\n .endr\n"
                   "add r15, %d; cmp r15, r9; cmovae r15, r8",
                   streams, STREAM_BYTES, quarter);
    kernel.r15 = (uintptr_t)memory;
    kernel.lap = PAGE / quarter;
    lab_warm(lab, &kernel, 1);
    return 4 * lab_time_once(lab, &kernel, (lab->subject == SUBJECT_MODEL ? 2 : 16) * kernel.lap) /
           streams;
}

static void streaming(struct lab *lab)
{
    const size_t size = 1 << 20;
    uint8_t *memory = walk_memory(lab, size, HUGE_PAGES);
    double full = line_cycles(lab, memory, size, 4), partial = line_cycles(lab, memory, size, 1);
    lab_report(lab, PARAMETER_memory_write_bytes_per_cycle, LINE / full);
    lab_report(lab, PARAMETER_partial_line_cycles, partial);
    /* With too few buffers, each quarter goes to memory by itself. */
    lab_report(lab, PARAMETER_write_combining_buffers,
               lab_knee(lab, (struct curve){interleaved_cycles, memory}, 1, MAX_STREAMS,
                        (full + 4 * partial) / 2));
}

const struct probe probe_streaming = {
    .name = "streaming",
    .method =
        "non-temporal stores to whole lines, to parts of lines, and to ever more lines by turns",
    .run = streaming,
    .targets = {{PARAMETER_memory_write_bytes_per_cycle, 0.5, 64, 0},
                {PARAMETER_partial_line_cycles, 2, 1000, 0},
                {PARAMETER_write_combining_buffers, 2, MAX_STREAMS - 1, 0}},
    .is_shared = true,
};

/* Each of these holds up every core, so there are few. */
static void split_lock(struct lab *lab)
{
    const uint64_t locks = 32;
    struct kernel kernel = lab_kernel(lab, "", "lock xadd [r15], eax");
    kernel.r15 = (uintptr_t)walk_memory(lab, PAGE, SMALL_PAGES) + LINE - 2;
    lab_report(lab, PARAMETER_split_lock_cycles,
               round_size(lab_time_once(lab, &kernel, locks), 16));
}

const struct probe probe_split_lock = {
    .name = "split-lock",
    .method = "a few locked additions to a word that spans two lines",
    .run = split_lock,
    .targets = {{PARAMETER_split_lock_cycles, 100, 1e8, 0}},
    .is_shared = true,
};
