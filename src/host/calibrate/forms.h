/* The x86-64 instruction forms to measure, each with the code that shows its costs.
 *
 * All of that code shares its registers out alike:
 *   r8 to r15, xmm4 to xmm15     results; a chain runs through r8 or xmm8
 *   rbp, rdi, xmm1, xmm2         sources, which keep their values
 *   rsi                          points to 64 bytes of the same values as the vectors have
 *   rax, rcx, rdx, xmm0          implicit operands
 *   esp, xmm3                    the results of a blocking instruction, which competes for ports
 *   rbx                          left for the loop's counter */
#ifndef TAKT_HOST_CALIBRATE_FORMS_H
#define TAKT_HOST_CALIBRATE_FORMS_H

#include "sim/decode/decoded.h"

#include <glib.h>

/* What a link of a chain holds besides the form, if that must be measured too. */
enum detour {
    DETOUR_NONE,
    DETOUR_TO_VECTOR,
    DETOUR_FROM_VECTOR,
    DETOUR_LOAD, /* a plain load, and the way from its result to the next address */
    DETOUR_VECTOR_LOAD,
    DETOUR_COUNT,
};

enum divider {
    DIVIDER_NONE,
    DIVIDER_INTEGER,
    DIVIDER_FLOAT,
};

enum {
    MAX_COPIES = 12
};

/* An opcode by the name that corrections know it by, and an instruction that has it. */
struct form_member {
    char *name;
    struct encoding example;
};

struct opcode_form {
    GArray *members; /* of struct form_member: opcodes that must be alike. The first is run. */
    GByteArray *setup;

    GByteArray *link; /* of a chain; empty if there can be none */
    unsigned link_extra_cycles;
    enum detour detour;

    /* Independent of each other. There may be none. */
    GByteArray *copies[MAX_COPIES];
    unsigned copy_count;
    unsigned copy_extra_slots; /* for what keeps them independent, which needs no port */

    struct encoding as_blocker; /* with its result where it disturbs no other form; may be empty */
    bool is_vector;
    enum divider divider;
};

struct forms {
    GPtrArray *all; /* of struct opcode_form */
    /* Chains of a move to a vector and back, and of the loads' detours. */
    GByteArray *round_trip, *load_link, *vector_load_link;
};

/* `decoder` tells which forms the model looks up. Some may be forms that the host lacks. */
bool forms_list(struct forms *forms, struct decode_cache *decoder, struct error *error);
void forms_clear(struct forms *forms);

bool form_has(const struct opcode_form *form, const char *opcode);

static inline const struct form_member *form_member(const struct opcode_form *form, unsigned index)
{
    return &g_array_index(form->members, struct form_member, index);
}

#endif
