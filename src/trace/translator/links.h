/* The ways from one block's copy to the next. Until the translator joins a branch to the copy of
 * its target, the branch leaves translated code. */
#ifndef TAKT_TRACE_TRANSLATOR_LINKS_H
#define TAKT_TRACE_TRANSLATOR_LINKS_H

#include "trace/translator/emit.h"
#include "trace/translator/translator.h"

enum {
    /* A copy starts by spilling RCX, which an indirect branch has done already. */
    ENTRY_SPILL_BYTES = 7
};

struct link {
    uint64_t target;
    uint8_t *site;
    uint32_t next;              /* of those that are joined to the same copy */
    bool stops;                 /* it is never joined, and stands for an instruction that stops */
    uint8_t reason, gpr, bytes; /* as in a struct stop */
};

/* The branches that are joined to one address's copy. All zeros at first. */
struct arrivals {
    uint32_t links;
    uint8_t *indirect; /* the site that indirect branches to the address end in */
};

/* Forgets every link. */
void links_clear(void);
bool links_are_full(void);

/* Aims the link's site out of translated code, with its number as the exit. */
void links_add(struct link link);
const struct link *links_get(int32_t number);

void links_join(struct arrivals *arrivals, int32_t number, const uint8_t *entry);

/* This may need to write the code that tells `target` from others in its bucket. */
void links_join_indirect(struct arrivals *arrivals, uint64_t target, const uint8_t *entry,
                         struct emitter *out);

void links_part(struct arrivals *arrivals);

/* The target is in RAX. That has been spilled as TEMP, and RCX as CURSOR. */
void links_emit_indirect(struct emitter *out);

#endif
