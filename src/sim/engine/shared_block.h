/* Times a block's accesses to lines that other threads use too. */
#ifndef TAKT_SIM_ENGINE_SHARED_BLOCK_H
#define TAKT_SIM_ENGINE_SHARED_BLOCK_H

#include "sim/engine/line_uses.h"
#include "sim/engine/ownership.h"
#include "sim/engine/strand.h"
#include "sim/model/stops.h"

struct shared_lines {
    struct ownership *ownership;
    struct line_uses *uses;
    unsigned line_bits, atomic_cycles;
    unsigned image; /* as in a line_use */
    struct locks locks;
};

/* A block's events, taken apart. */
struct shared_block {
    union event *fetch;
    const struct block_notes *header;
    const struct note *notes, *end;
};

static inline struct shared_block shared_block_at(union event *stop)
{
    const struct block_notes *header =
        (const void *)(stop + 1 + (stop->mark >> STOP_ACCESSES_SHIFT & STOP_COUNT_MASK));
    return (struct shared_block){stop, header, header->notes,
                                 header->notes +
                                     (stop->mark >> STOP_NOTES_SHIFT & STOP_COUNT_MASK)};
}

/* For each note of an atomic on a contended line. Returns false, after some time has passed, if it
 * finds a lock held. The block is then to be tried again. */
bool shared_block_try_lock(struct shared_lines *lines, struct strand *strand,
                           const struct shared_block *block, const struct note *note);

/* Before the block runs, for each note of an access that has moved or is contended. */
void shared_block_access(struct shared_lines *lines, struct strand *strand,
                         const struct shared_block *block, const struct note *note);

/* Charges a spin that the note's load has ended. */
void shared_block_spin(struct strand *strand, const struct shared_block *block,
                       const struct note *note, uint64_t cycles);

#endif
