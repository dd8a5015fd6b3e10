/* A profile's instructions, kept packed, so that those of a few functions are quick to get. */
#ifndef TAKT_PROFILE_ANNOTATED_CODE_H
#define TAKT_PROFILE_ANNOTATED_CODE_H

#include "profile/profile.h"

struct code_index;

struct indexed_instruction {
    unsigned number; /* its row's id, by instruction, is "i" and this */
    uint64_t address;
    uint8_t size;
    uint8_t bytes[15];
    const char *file; /* NULL if unknown; lives as long as the profile */
    unsigned line;
    struct costs costs;
};

/* Free it before closing the profile. */
struct code_index *code_index_read(struct profile *profile, size_t cpu, struct error *error);
void code_index_free(struct code_index *index);

/* A new array of struct indexed_instruction: those of the function that ran, by address. */
GArray *code_index_instructions(const struct code_index *index,
                                const struct profile_function *function);

/* The function that ran and starts at the address; NULL if there is none. */
const struct profile_function *code_index_function_at(const struct code_index *index,
                                                      const struct profile_object *object,
                                                      uint64_t address);

#endif
