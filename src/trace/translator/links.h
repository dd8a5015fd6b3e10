/* The ways from one block's copy to the next. Until the translator joins a branch to the copy of
 * its target, the branch leaves translated code. A branch that checks the budget goes by way of a
 * gate, which belongs to the target's address and outlasts its copies. */
#ifndef TAKT_TRACE_TRANSLATOR_LINKS_H
#define TAKT_TRACE_TRANSLATOR_LINKS_H

#include "trace/translator/emit.h"
#include "trace/translator/translator.h"

struct link {
    uint64_t target;
    uint8_t *site;
    uint32_t next; /* of those that are joined to the same copy */
    bool is_conditional : 1, is_joined : 1, checks_budget : 1;
    bool stops : 1;             /* it is never joined, and stands for an instruction that stops */
    uint8_t reason, gpr, bytes; /* as in a struct stop */
};

/* The ways to one address, as numbers of links. All zeros at first. */
struct arrivals {
    int32_t joined;
    int32_t from_direct_gate, from_indirect_gate;
};

/* Forgets every link. */
void links_clear(void);
bool links_are_full(void);

/* A link's number is its exit. For the last, TEMP holds the target. */
void links_emit_jump(struct emitter *out, struct link link);
void links_emit_jump_if(struct emitter *out, unsigned condition, struct link link);
void links_emit_indirect(struct emitter *out);

const struct link *links_get(int32_t number);
bool links_check_budget(int32_t exit);

/* For an exit that does. Leads it to a gate, which may be new, and returns the link from there. */
int32_t links_route(struct arrivals *arrivals, int32_t exit, uint64_t target, struct emitter *out);

void links_join(struct arrivals *arrivals, int32_t number, const uint8_t *entry);
void links_part(struct arrivals *arrivals);

#endif
