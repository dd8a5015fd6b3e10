/* What `takt measure` prints for snippets and for a program. */
#ifndef TAKT_VIEWS_RENDER_MEASURE_H
#define TAKT_VIEWS_RENDER_MEASURE_H

#include "host/measure/program.h"
#include "tools/snippet/native.h"
#include "views/render/output.h"

void measure_print_snippets(const struct snippet_set *set, const struct native_results *results,
                            const struct output *output);

struct measured_program {
    const char *const *command;
    const char *region; /* NULL for all of it */
    const char *clock;
    struct program_times times;
    uint64_t instructions; /* 0 if unknown */
    GPtrArray *warnings;
};

void measure_print_program(const struct measured_program *program, const struct output *output);

/* JSON alone gets a document with the error; it prints nothing in the other formats. */
void measure_print_failed_program(const struct measured_program *program, const struct error *error,
                                  const struct output *output);

#endif
