#include "sim/engine/ownership.h"

#include "base/hot.h"

#include <glib.h>
#include <math.h>

enum {
    LINE_BITS = 13,
    LEASES = 6,
    /* A core is busy with a line while most of its accesses follow each other within the hold. */
    BUSY_STREAK = 2,
    MAX_STREAK = 6,
    READER_BITS = 64,
};

static const uint64_t OPEN = UINT64_MAX;

struct owned_line {
    uint64_t key;     /* 1 more than the line */
    uint64_t written; /* when its latest writer got it */
    uint64_t readers; /* a bit for each whose open lease found no room */
    unsigned lease_count;
    bool was_fought_over;
    struct lease leases[LEASES];
};

struct ownership {
    uint64_t latency, hold;
    struct owned_line lines[1 << LINE_BITS];
};

struct ownership *ownership_new(const struct cpu_parameters *cpu)
{
    struct ownership *ownership = g_new0(struct ownership, 1);
    ownership->latency = (uint64_t)lround(fmax(0, cpu->coherence_latency - cpu->l1d_latency));
    ownership->hold = (uint64_t)lround(cpu->coherence_hold);
    return ownership;
}

void ownership_free(struct ownership *ownership)
{
    g_free(ownership);
}

static struct owned_line *place_of(struct ownership *ownership, uint64_t line)
{
    return &ownership->lines[scatter(line) >> (64 - LINE_BITS)];
}

void ownership_forget(struct ownership *ownership, uint64_t line)
{
    struct owned_line *owned = place_of(ownership, line);
    if (owned->key == line + 1)
        owned->key = 0;
}

static uint64_t reader_bit(unsigned thread)
{
    return UINT64_C(1) << thread % READER_BITS;
}

/* Only a core with accesses queued up for the line keeps it for a while. */
static uint64_t kept_until(const struct ownership *ownership, const struct lease *lease)
{
    return lease->from + (lease->streak >= BUSY_STREAK ? ownership->hold : 0);
}

/* A new one takes the place of the lease that ends first, and never that of a writer. */
static struct lease *lease_of(const struct ownership *ownership, struct owned_line *owned,
                              const struct claimant *claimant, unsigned thread)
{
    struct lease *end = owned->leases + owned->lease_count, *lease = owned->leases;
    for (struct lease *other = owned->leases; other < end; other++)
        if (other->thread == thread)
            return other;
    if (owned->lease_count < LEASES) {
        lease = &owned->leases[owned->lease_count++];
    } else {
        for (struct lease *other = lease + 1; other < end; other++)
            if (other->until[false] < lease->until[false] || lease->until[true] == OPEN)
                lease = other;
        owned->readers |= lease->until[false] == OPEN ? reader_bit(lease->thread) : 0;
    }
    *lease = claimant->key == owned->key ? claimant->lease : (struct lease){.thread = thread};
    for (unsigned writes = false; writes <= true; writes++)
        lease->until[writes] = MIN(lease->until[writes], kept_until(ownership, lease));
    if (owned->readers & reader_bit(thread))
        lease->until[false] = OPEN;
    return lease;
}

/* Ends the leases that are in the way. Returns when the line leaves for the claimant. */
static uint64_t recall(const struct ownership *ownership, struct owned_line *owned,
                       const struct lease *own, bool writes, uint64_t asked)
{
    struct lease *end = owned->leases + owned->lease_count;
    uint64_t lost = later(asked, owned->written);
    for (const struct lease *other = owned->leases; other < end; other++)
        if (other != own && other->until[!writes] == OPEN)
            lost = later(lost, kept_until(ownership, other));
    for (struct lease *other = owned->leases; other < end; other++) {
        other->until[true] = MIN(other->until[true], lost);
        if (writes)
            other->until[false] = MIN(other->until[false], lost);
    }
    owned->readers = writes ? 0 : owned->readers;
    return lost;
}

struct grant ownership_claim(struct ownership *ownership, struct claimant *claimant,
                             const struct claim *claim)
{
    struct owned_line *owned = place_of(ownership, claim->line);
    bool is_new = owned->key != claim->line + 1;
    if (is_new)
        *owned = (struct owned_line){.key = claim->line + 1};
    struct lease *lease = lease_of(ownership, owned, claimant, claim->thread);
    bool is_quick = claim->use < lease->last_use + ownership->hold;
    lease->streak =
        is_quick ? MIN(lease->streak + 1, MAX_STREAK) : (unsigned)excess(lease->streak, 2);
    bool is_miss = false;
    if (claim->use >= lease->until[claim->writes]) {
        is_miss = is_new ? claim->is_elsewhere : owned->lease_count > 1;
        uint64_t asked = later(claim->earliest, lease->until[claim->writes]);
        /* A line that each core writes in its turn migrates: a read brings the right to write. */
        bool takes = claim->writes || lease->has_written;
        lease->has_written = false;
        if (is_miss)
            lease->from = recall(ownership, owned, lease, takes, asked) + ownership->latency;
        lease->until[false] = OPEN;
        if (takes) {
            lease->until[true] = OPEN;
            owned->written = lease->from;
        }
    }
    lease->has_written |= claim->writes;
    lease->last_use = later(claim->use, lease->from);
    *claimant = (struct claimant){owned->key, *lease};
    owned->was_fought_over |= is_miss;
    return (struct grant){lease->from, is_miss, owned->was_fought_over};
}
