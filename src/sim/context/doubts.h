/* Work that other threads did, which may or may not have been for the selection or for a region. */
#ifndef TAKT_SIM_CONTEXT_DOUBTS_H
#define TAKT_SIM_CONTEXT_DOUBTS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Start with all zeros. */
struct doubts {
    GArray *instructions; /* of uint64_t, by subject */
};

enum {
    DOUBT_OF_SELECTION
};

static inline unsigned doubt_of_region(unsigned region)
{
    return region + 1;
}

void doubts_clear(struct doubts *doubts);
void doubts_add(struct doubts *doubts, unsigned subject, uint64_t instructions);

/* Whether it is real work, beside the `counted` instructions of the subject's own. */
bool doubts_matter(const struct doubts *doubts, unsigned subject, uint64_t counted);

#endif
