#include "host/measure/harness.h"

#include "host/measure/harness_arch.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum {
    ARENA_REACH = 4 << 20,    /* on each side, for pointers that advance */
    SCALED_REACH = 128 << 10, /* around the multiples of the pointer */
    WARM_BYTES = 12 << 10,
    FEWER_INSTRUCTIONS = 200,
};

static void fill(uintptr_t start, size_t size)
{
    for (uint64_t *word = (uint64_t *)start; word < (uint64_t *)(start + size); word++)
        *word = ARENA_POINTER; /* NOLINT(clang-analyzer-core.FixedAddressDereference) */
}

static bool map_arena(struct error *error)
{
    static const unsigned multiples[] = {1, 2, 3, 4, 5, 8, 9};
    static size_t mapped;
    for (; mapped < sizeof multiples / sizeof *multiples; mapped++) {
        size_t reach = mapped ? SCALED_REACH : ARENA_REACH;
        uintptr_t start = (uintptr_t)ARENA_POINTER * multiples[mapped] - reach;
        if (mmap((void *)start, 2 * reach, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE | MAP_POPULATE, -1,
                 0) != (void *)start)
            return error_set(error, "cannot map memory for the code's operands: %s",
                             strerror(errno));
        fill(start, 2 * reach);
    }
    return true;
}

bool unrolled_build(struct unrolled *loop, const uint8_t *bytes, size_t size, unsigned copies,
                    struct error *error)
{
    *loop = (struct unrolled){0};
    if (!map_arena(error))
        return false;
    size_t mapped_size = size * copies + LOOP_ROOM;
    uint8_t *code =
        mmap(NULL, mapped_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (code == MAP_FAILED)
        return error_set(error, "cannot map memory for the code: %s", strerror(errno));
    *loop = (struct unrolled){code, mapped_size};
    uint8_t *end = harness_open_loop(code);
    for (unsigned i = 0; size && i < copies; i++)
        end = mempcpy(end, bytes, size);
    harness_close_loop(code, end);
    __builtin___clear_cache((char *)code, (char *)code + mapped_size);
    if (mprotect(code, mapped_size, PROT_READ | PROT_EXEC) == 0)
        return true;
    error_set(error, "this system does not let takt run generated code: %s", strerror(errno));
    unrolled_clear(loop);
    return false;
}

void unrolled_clear(struct unrolled *loop)
{
    if (loop->code)
        munmap(loop->code, loop->mapped_size);
    *loop = (struct unrolled){0};
}

void unrolled_run(void *loop, uint64_t iterations)
{
    harness_enter(((const struct unrolled *)loop)->code, iterations);
}

void unrolled_warm(void *loop)
{
    (void)loop;
    fill(ARENA_POINTER - WARM_BYTES / 6, WARM_BYTES);
}

struct unroll_plan unroll_plan(size_t instructions)
{
    if (instructions > FEWER_INSTRUCTIONS)
        return (struct unroll_plan){1, 2};
    unsigned fewer = FEWER_INSTRUCTIONS / (instructions ? instructions : 1);
    return (struct unroll_plan){fewer, 3 * fewer};
}
