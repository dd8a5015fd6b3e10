#include "sim/model/directory.h"

#include "base/hot.h"
#include "sim/model/outer_caches.h"

#include <glib.h>

enum {
    ENTRY_BITS = 18,
    HOLDER_BITS = 32, /* threads so far apart share one */
    STAMP_SHIFT = 8,
    /* A line stops being contended after so many accesses with no move, which one quantum cannot
     * make. A turn counts as a quarter of them. */
    COOLING_ACCESSES = 1 << 19,
    COOLING_OF_TURN = COOLING_ACCESSES / 4,
    TURN_MASK = (1 << 8) - 1,
};

struct entry {
    uint32_t tag, holders;
    uint16_t last;  /* the thread that asked last */
    uint16_t stamp; /* its fills at the time */
    uint32_t quiet : 20, turn : 8;
    bool is_contended : 1, is_written : 1, is_exclusive : 1;
};

struct directory {
    struct entry *entries;
    uint64_t private_lines;
    uint16_t thread;
    unsigned turn;
    uint32_t fills[UINT16_MAX + 1]; /* the lines that have entered each thread's L2 */
};

struct directory *directory_new(const struct cpu_parameters *cpu)
{
    struct directory *directory = g_new0(struct directory, 1);
    directory->entries = g_new0(struct entry, 1 << ENTRY_BITS);
    directory->private_lines = (uint64_t)cpu->l2_kib << 10 >> line_bits_of(cpu);
    return directory;
}

void directory_free(struct directory *directory)
{
    g_free(directory->entries);
    g_free(directory);
}

void directory_start_turn(struct directory *directory, unsigned thread)
{
    directory->thread = (uint16_t)thread;
    directory->turn = (directory->turn + 1) & TURN_MASK;
}

static uint32_t tag_of(uint64_t line)
{
    return (uint32_t)(line >> ENTRY_BITS) + 1;
}

/* Neighbouring lines have neighbouring entries, which never clash. */
static struct entry *entry_of(const struct directory *directory, uint64_t line)
{
    return &directory->entries[(line + scatter_twice(line >> ENTRY_BITS)) % (1 << ENTRY_BITS)];
}

/* A line that its holder has evicted is found in the last level, like any other. */
static bool is_still_held(const struct directory *directory, const struct entry *entry)
{
    uint16_t age = (uint16_t)((directory->fills[entry->last] >> STAMP_SHIFT) - entry->stamp);
    return (uint64_t)age << STAMP_SHIFT <= directory->private_lines;
}

static void cool(struct entry *entry, unsigned amount)
{
    entry->quiet += amount;
    if (entry->quiet >= COOLING_ACCESSES)
        entry->quiet = entry->is_contended = false;
}

struct line_answer directory_ask(struct directory *directory, struct line_request request)
{
    struct entry *entry = entry_of(directory, request.line);
    uint16_t thread = directory->thread;
    uint32_t own = UINT32_C(1) << thread % HOLDER_BITS;
    if (entry->tag != tag_of(request.line)) {
        /* A passing line does not displace one that is fought over. */
        if (entry->is_contended) {
            cool(entry, COOLING_OF_TURN);
            return (struct line_answer){.is_exclusive = true};
        }
        *entry = (struct entry){.tag = tag_of(request.line), .last = thread};
    }
    bool is_anothers = entry->is_exclusive && entry->last != thread;
    bool holds = entry->holders & own && !is_anothers;
    bool clashes =
        request.writes ? is_anothers || entry->holders & ~own : entry->is_written && !holds;
    bool moved = clashes && is_still_held(directory, entry);
    if (entry->is_contended)
        cool(entry, entry->turn == directory->turn ? 1 : COOLING_OF_TURN);
    directory->fills[thread] += request.fills || !holds;
    entry->holders = request.writes ? own : entry->holders | own;
    entry->is_exclusive = request.writes || (entry->is_exclusive && holds);
    entry->is_written |= request.writes;
    entry->last = thread;
    entry->stamp = (uint16_t)(directory->fills[thread] >> STAMP_SHIFT);
    entry->turn = directory->turn;
    return (struct line_answer){moved, entry->is_contended, entry->is_exclusive};
}

void directory_contend(struct directory *directory, uint64_t line)
{
    struct entry *entry = entry_of(directory, line);
    entry->is_contended = true;
    entry->quiet = 0;
}
