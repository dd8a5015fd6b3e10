/* Inlined calls, and what identifies each source file. Both are read once the run is over. */
#include "run/session/analysis.h"

#include "profile/inline_writer.h"

static bool start(struct analysis_run *run, void **state, struct error *error)
{
    (void)error;
    *state = run->simulation; /* any pointer would do: every run has this analysis */
    return true;
}

static void write_tables(void *state, const struct aggregation *aggregation, struct draft *draft)
{
    (void)state;
    write_inlines_and_sources(draft, (const struct recorded_object *)aggregation->objects->data,
                              aggregation->objects->len);
}

static void free_nothing(void *state)
{
    (void)state;
}

const struct analysis analysis_inlines = {
    .start = start, .write = write_tables, .free = free_nothing};
