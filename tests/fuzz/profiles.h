/* What the targets for profiles share. Checksums are off, or few changes would get past them. */
#ifndef TAKT_FUZZ_PROFILES_H
#define TAKT_FUZZ_PROFILES_H

#include <stdbool.h>
#include <stddef.h>

/* Records a small profile with every optional table, and returns its path. */
const char *profiles_record(void);

/* Reads every table. Returns whether all were accepted. */
bool profiles_read(const void *bytes, size_t size);

#endif
