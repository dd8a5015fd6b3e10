/* The copies of blocks, found by the program's address or by their own. */
#ifndef TAKT_TRACE_TRANSLATOR_CACHE_H
#define TAKT_TRACE_TRANSLATOR_CACHE_H

#include "trace/translator/draft.h"

struct copy {
    uint64_t address;
    uint8_t *entry;
    uint32_t marks, text; /* where its own start in the cache's arrays */
    uint32_t next_in_page, mapping_epoch;
    uint16_t count, size, mark_count;
    bool is_mutable, is_live;
};

/* Forgets every copy. */
void cache_clear(void);

/* Does that if another might not fit. Returns whether it did. */
bool cache_make_room(void);

/* A pointer to a copy lasts until the next is added. */
const struct copy *cache_find(uint64_t address);

/* The copy that was suspended, if the code is what it was. */
const struct copy *cache_revive(uint64_t address, enum code_access (*access_at)(uint64_t));

/* Around generate_block. */
void cache_begin(struct draft *draft);
const struct copy *cache_add(const struct draft *draft);

/* Leads the branch that took this exit toward the address. Returns the link that is still to be
 * joined to its copy, or 0. A copy that is made next needs no jump from there. */
int32_t cache_route(uint64_t address, int32_t exit);
void cache_join(const struct copy *copy, int32_t link);

/* Branches reach these no longer. With `is_remapped`, they cannot be revived. */
void cache_drop(const struct copy *copy);
void cache_drop_range(uint64_t address, uint64_t bytes, bool is_remapped);

bool cache_holds(uintptr_t place);
const struct copy *cache_copy_at(uintptr_t place);
const struct mark *cache_mark_at(const struct copy *copy, uintptr_t place);

/* Of one of its instructions, or with `count` of its end. */
uint64_t cache_address_of(const struct copy *copy, unsigned index);

#endif
