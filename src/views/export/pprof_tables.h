/* The strings, mappings, functions and locations of a pprof profile. Each is added to the message
 * when first asked for, and is known by its number from then on. */
#ifndef TAKT_VIEWS_EXPORT_PPROF_TABLES_H
#define TAKT_VIEWS_EXPORT_PPROF_TABLES_H

#include "profile/inlines.h"

struct pprof_tables;

/* `message` is the Profile of pprof's profile.proto. */
struct pprof_tables *pprof_tables_new(GString *message, const struct profile_run *run,
                                      struct inlines *inlines);
void pprof_tables_free(struct pprof_tables *tables);

/* The text may hold any bytes. */
uint64_t pprof_string(struct pprof_tables *tables, const char *text);

/* The source line of one of a function's instructions, with the inlined calls that lead to it. With
 * NULL for the instruction, it is the function as a whole. */
uint64_t pprof_location(struct pprof_tables *tables, const struct profile_row *function,
                        const struct profile_row *instruction);

/* A frame that stands for no code. */
uint64_t pprof_marker(struct pprof_tables *tables, const char *name);

#endif
