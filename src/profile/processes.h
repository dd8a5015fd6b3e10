/* The optional table that tells what each process ran. */
#ifndef TAKT_PROFILE_PROCESSES_H
#define TAKT_PROFILE_PROCESSES_H

#include "profile/row_builder.h"

/* Gives rows by thread their `owner`, if the profile has it. */
bool processes_label_threads(struct row_builder *builder, struct error *error);

void processes_write(struct draft *draft, const struct recording *recording);

#endif
