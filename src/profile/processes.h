/* The optional tables that tell what each process ran, and how it ended. */
#ifndef TAKT_PROFILE_PROCESSES_H
#define TAKT_PROFILE_PROCESSES_H

#include "profile/row_builder.h"

/* Of struct recorded_process, whose text lives as long as the profile. Older profiles have none. */
GArray *processes_read(struct profile *profile, struct error *error);

/* Gives rows by thread their `owner`, if the profile has it. */
bool processes_label_threads(struct row_builder *builder, struct error *error);

void processes_write(struct draft *draft, const struct recording *recording);

#endif
