/* The optional tables that `takt why` reads. docs/reference/profile-format.md describes them. */
#ifndef TAKT_PROFILE_WHY_TABLES_H
#define TAKT_PROFILE_WHY_TABLES_H

#include "profile/profile.h"

#include <glib.h>

struct draft;

/* How to load the CPU again, where its name does not say. */
struct cpu_choice {
    char *cpu;     /* a name, or a description's full path */
    char *changes; /* as for --set; may be NULL */
};

void cpu_choice_write(struct draft *draft, const char *cpu, const char *changes);

/* Leaves `choice` alone if the profile has none. Free its texts with g_free, even on failure. */
bool cpu_choice_read(const struct profile *profile, struct cpu_choice *choice, struct error *error);

enum {
    TIMELINE_MAX_STEPS = 100000
};

/* One execution of an instruction. Its cycles count from its thread's start. */
struct timeline_step {
    uint64_t number; /* among the counted instructions, from 0 */
    uint64_t object; /* its id */
    uint64_t address;
    uint64_t dispatch, ready, issue, done, retire;
    uint8_t code_size; /* 0 in a profile that has no code for its timeline */
    uint8_t code[15];
};

void timeline_steps_write(struct draft *draft, const struct timeline_step *steps, size_t count);

bool timeline_steps_exist(const struct profile *profile);

/* Of struct timeline_step, in order of execution. */
GArray *timeline_steps_read(const struct profile *profile, struct error *error);

#endif
