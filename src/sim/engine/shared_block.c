#include "sim/engine/shared_block.h"

#include "base/hot.h"

enum {
    MASK_ORDER = 6 /* log2 of the bits that stand for a line's bytes */
};

/* The lookup half never counts these two events, so the host's threads share no counter. */
static void count(struct strand *strand, const struct shared_block *block, const struct note *note,
                  enum counted_event event, uint64_t amount)
{
    struct rare_counters *rare = block->header->counters->rare;
    rare->events[note->instruction][event] += amount;
    strand->events[event] += rare->is_counted ? amount : 0;
}

static void count_miss(struct strand *strand, const struct shared_block *block,
                       const struct note *note)
{
    count(strand, block, note, EVENT_COHERENCE_MISSES, 1);
    bool is_counted = block->header->counters->rare->is_counted;
    strand->events[EVENT_L1D_MISSES] += is_counted;
    strand->events[EVENT_L2_MISSES] += is_counted;
}

void shared_block_spin(struct strand *strand, const struct shared_block *block,
                       const struct note *note, uint64_t cycles)
{
    count(strand, block, note, EVENT_SPIN_CYCLES, cycles);
    if (block->header->counters->rare->is_counted)
        core_spin(strand->core, cycles);
}

static uint64_t bytes_of(const struct note *note, unsigned line_bits)
{
    uint64_t line_bytes = UINT64_C(1) << line_bits, offset = note->address & (line_bytes - 1);
    uint64_t first = offset << MASK_ORDER >> line_bits;
    uint64_t last = ((MIN(offset + MAX(note->size, 1), line_bytes) << MASK_ORDER) - 1) >> line_bits;
    return (UINT64_MAX << first) & (UINT64_MAX >> (63 - last));
}

static void record(struct shared_lines *lines, const struct strand *strand,
                   const struct shared_block *block, const struct note *note, bool is_miss,
                   uint64_t cycles)
{
    const struct rare_counters *rare = block->header->counters->rare;
    struct line_use *use =
        line_uses_find(lines->uses, &(struct line_use){.line = note->address >>
                                                               lines->line_bits << lines->line_bits,
                                                       .thread = strand->outputs.number,
                                                       .image = lines->image,
                                                       .block = rare->owner,
                                                       .instruction = note->instruction,
                                                       .is_counted = rare->is_counted});
    uint64_t bytes = bytes_of(note, lines->line_bits);
    use->loads += note->use == USE_LOAD || note->use == USE_UPDATE;
    use->stores += note->use == USE_STORE || note->use == USE_UPDATE;
    use->atomics += note->use == USE_ATOMIC;
    use->bytes_read |= note->use == USE_STORE ? 0 : bytes;
    use->bytes_written |= note->use == USE_LOAD ? 0 : bytes;
    use->misses += is_miss;
    use->cycles += cycles;
}

/* A load that loses its line before it retires is run again, so that is when it needs it; a store
 * does when it commits. Either may ask from its dispatch on, though not ahead of an atomic, which
 * asks only when it is next. */
static struct claim claim_of(const struct strand *strand, const struct note *note, uint64_t line)
{
    struct core_times times = core_times(strand->core);
    uint64_t use = note->use == USE_LOAD ? times.retire : later(times.retire, times.commit);
    if (note->use == USE_ATOMIC)
        use = later(use, strand->next_atomic);
    uint64_t earliest =
        note->use == USE_ATOMIC ? use : MIN(use, later(times.dispatch, strand->next_atomic));
    return (struct claim){.line = line,
                          .use = use + strand->woven_lead,
                          .earliest = earliest + strand->woven_lead,
                          .thread = strand->index,
                          .writes = note->use != USE_LOAD,
                          .is_elsewhere = note->flags & NOTE_MOVED};
}

bool shared_block_try_lock(struct shared_lines *lines, struct strand *strand,
                           const struct shared_block *block, const struct note *note)
{
    struct lock_access access = {note, strand->index, claim_of(strand, note, 0).use};
    struct lock_delay delay = locks_try(&lines->locks, &strand->locks, access);
    if (!delay.busy)
        return true;
    shared_block_spin(strand, block, note, delay.busy);
    strand_pass(strand, delay.busy);
    strand->woven_lead += delay.asleep;
    return false;
}

void shared_block_access(struct shared_lines *lines, struct strand *strand,
                         const struct shared_block *block, const struct note *note)
{
    uint64_t line = note->address >> lines->line_bits;
    if (!(note->flags & NOTE_CONTENDED)) {
        ownership_forget(lines->ownership, line);
        count_miss(strand, block, note);
        return;
    }
    struct claim claim = claim_of(strand, note, line);
    struct grant grant = ownership_claim(lines->ownership, &strand->claimant, &claim);
    uint64_t wait = excess(grant.arrival, claim.use);
    if (grant.is_miss)
        count_miss(strand, block, note);
    if (grant.was_fought_over)
        record(lines, strand, block, note, grant.is_miss, grant.is_miss ? wait : 0);
    struct access *access = &block->fetch[1 + note->access].access;
    uint64_t ready = grant.arrival - strand->woven_lead;
    if (note->use == USE_ATOMIC) {
        /* Those that have queued up meanwhile still go one at a time. */
        ready = wait ? ready : claim.use - strand->woven_lead;
        wait += strand->next_atomic > core_times(strand->core).retire;
        strand->next_atomic = ready + lines->atomic_cycles;
    }
    if (wait || grant.is_miss)
        core_await_line(strand->core, access, ready);
    if (note->use == USE_ATOMIC || note->use == USE_STORE) {
        uint64_t waking = locks_write(&lines->locks, &strand->locks,
                                      (struct lock_access){note, strand->index, claim.use},
                                      excess(grant.arrival, claim.use));
        shared_block_spin(strand, block, note, waking);
        strand_pass(strand, waking);
    }
}
