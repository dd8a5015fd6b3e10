/* Inlined calls, and what identifies each source file. Both are read once the run is over. */
#include "estimate/study.h"

#include "profile/inline_writer.h"

static bool start(struct study_run *run, void **state, struct error *error)
{
    (void)error;
    *state = run->collector; /* any pointer would do: every run has this study */
    return true;
}

static void write_tables(void *state, const struct ledger *ledger, struct draft *draft)
{
    (void)state;
    write_inlines_and_sources(draft, (const struct recorded_object *)ledger->objects->data,
                              ledger->objects->len);
}

static void free_nothing(void *state)
{
    (void)state;
}

const struct study study_inlines = {.start = start, .write = write_tables, .free = free_nothing};
