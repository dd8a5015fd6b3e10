#include "host/calibrate/walks.h"

#include <glib.h>
#include <inttypes.h>
#include <sys/mman.h>

uint8_t *walk_memory(struct lab *lab, size_t size, enum page_size pages)
{
    const size_t huge_page = 2 << 20;
    uint8_t *memory = lab_memory(lab, size);
    madvise(memory, (size + huge_page - 1) & -huge_page,
            pages == HUGE_PAGES ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    return memory;
}

/* Lines a page apart take turns at the sets of the level 1 cache, and fill the others evenly. */
static uintptr_t *line_at(struct lines lines, size_t index)
{
    size_t places = lines.stride / LINE;
    return (uintptr_t *)(lines.memory + index * lines.stride +
                         (index + index / places) % places * LINE);
}

static size_t random_below(size_t limit, uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + 1;
    return (*state >> 32) * limit >> 32;
}

/* Sattolo's shuffle leaves one ring through all the lines. */
static void link_ring(struct lines lines)
{
    uint64_t state = 1;
    for (size_t i = 0; i < lines.count; i++)
        *line_at(lines, i) = (uintptr_t)line_at(lines, i);
    for (size_t i = lines.count - 1; i > 0; i--) {
        uintptr_t *own = line_at(lines, i), *other = line_at(lines, random_below(i, &state));
        uintptr_t next = *own;
        *own = *other;
        *other = next;
    }
}

struct kernel walk_chase(struct lab *lab, struct lines lines)
{
    if (lab->subject != SUBJECT_NOTES)
        link_ring(lines);
    struct kernel kernel = lab_kernel(lab, "", ".rept %d\n mov r15, [r15]\n .endr", WALK_STEPS);
    kernel.r15 = (uintptr_t)line_at(lines, 0);
    kernel.lap = lines.count / WALK_STEPS + 1;
    kernel.variant = lines.count << 32 | lines.stride;
    return kernel;
}

struct kernel walk_sweep(struct lab *lab, const void *start, size_t size, size_t iteration_bytes,
                         const char *step)
{
    char setup[64];
    g_snprintf(setup, sizeof setup, "movabs r8, %" PRIuPTR "; lea r9, [r8 + %zu]", (uintptr_t)start,
               size);
    struct kernel kernel = lab_kernel(lab, setup,
                                      ".set i, 0\n .rept %d\n %s\n .set i, i + 1\n .endr\n"
                                      "add r15, %zu; cmp r15, r9; cmovae r15, r8",
                                      WALK_STEPS, step, iteration_bytes);
    kernel.r15 = (uintptr_t)start;
    kernel.lap = size / iteration_bytes;
    return kernel;
}

/* The addresses are inverted, as some prefetchers follow what looks like a pointer. */
static struct kernel visit(struct lab *lab, struct lines lines, const char *step)
{
    size_t count = lines.count / WALK_STEPS * WALK_STEPS;
    uintptr_t *table = (uintptr_t *)walk_memory(lab, count * sizeof *table, HUGE_PAGES);
    uint64_t state = 1;
    for (size_t i = 0; i < count && lab->subject != SUBJECT_NOTES; i++) {
        size_t other = random_below(i + 1, &state);
        table[i] = table[other];
        table[other] = ~(uintptr_t)line_at(lines, i);
    }
    return walk_sweep(lab, table, count * sizeof *table, WALK_STEPS * sizeof *table, step);
}

struct kernel walk_scatter(struct lab *lab, struct lines lines)
{
    return visit(lab, lines, "mov rax, [r15 + 8 * i]; not rax; mov rax, [rax]");
}

struct kernel walk_prefetch(struct lab *lab, struct lines lines)
{
    return visit(lab, lines, "mov rax, [r15 + 8 * i]; not rax; prefetcht0 [rax]");
}

struct kernel walk_stream(struct lab *lab, uint8_t *memory, size_t size)
{
    /* Pages that were never written are all the same page. */
    if (lab->subject != SUBJECT_NOTES)
        memset(memory, 1, size);
    return walk_sweep(lab, memory, size, (size_t)WALK_STEPS * LINE, "mov rax, [r15 + 64 * i]");
}

/* The model knows no flush. So this pushes the lines out, and then finds their pages again by way
 * of other lines. */
static void evict(struct lab *lab, struct lines lines)
{
    size_t size = (size_t)(lab->model->parameters.l2_kib + lab->model->parameters.l3_kib) << 12;
    struct kernel kernels[] = {
        walk_scatter(lab, lines),
        walk_stream(lab, walk_memory(lab, size, HUGE_PAGES), size),
        visit(lab, lines, "mov rax, [r15 + 8 * i]; xor rax, -2049; mov rax, [rax]"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kernels) - (lines.stride < PAGE); i++)
        lab_warm(lab, &kernels[i], 1);
}

void walk_flush(struct lab *lab, struct lines lines)
{
    if (lab->subject == SUBJECT_MODEL) {
        evict(lab, lines);
        return;
    }
    struct kernel kernel = visit(lab, lines, "mov rax, [r15 + 8 * i]; not rax; clflush [rax]");
    lab_warm(lab, &kernel, 1);
}
