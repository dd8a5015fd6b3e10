/* Which threads of a process hold each line, in the trace's order. It finds the lines that move
 * between cores, and remembers those that are contended. */
#ifndef TAKT_SIM_MODEL_DIRECTORY_H
#define TAKT_SIM_MODEL_DIRECTORY_H

#include "machine/cpu/parameters.h"

#include <stdbool.h>
#include <stdint.h>

struct directory;

struct directory *directory_new(const struct cpu_parameters *cpu);
void directory_free(struct directory *directory);

/* Threads are numbered from 0. The requests from now on are this one's. */
void directory_start_turn(struct directory *directory, unsigned thread);

struct line_request {
    uint64_t line;
    bool writes;
    bool fills; /* the thread's private caches lacked it */
};

struct line_answer {
    bool moved; /* another core had to give it, or give it up */
    bool is_contended;
    bool is_exclusive; /* until the turn ends, the thread may write it without asking */
};

struct line_answer directory_ask(struct directory *directory, struct line_request request);

/* For a line that has just moved. It is contended until it has been at rest for a while. */
void directory_contend(struct directory *directory, uint64_t line);

#endif
