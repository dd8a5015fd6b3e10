/* The variables that reach a job. Their values are never stored: they go to a remote worker's
 * stdin, in a ticket. */
#ifndef TAKT_TOOLS_SUITE_VARIABLES_H
#define TAKT_TOOLS_SUITE_VARIABLES_H

#include "base/error.h"

#include <stdio.h>

/* Of those that a job would get from this process; NULL if it would get none. A short value can be
 * guessed from it, so seal it. A remote worker leaves out those that name its session. */
char *variables_digest(bool is_hermetic, bool is_remote);

/* A ticket is a line: the job's folder as a field, a space, and what all jobs share, which is the
 * key of seal.h, $PATH and the kept variables. Both parts are safe in a shell's single quotes. */
char *ticket_field(const char *text);
char *ticket_without_folder(const char *key);

/* Adopts the ticket's variables. */
bool ticket_read(FILE *stream, char **folder, char **key, struct error *error);

#endif
