/* What identifies the source files of the code that ran. docs/reference/profile-format.md describes
 * the table. */
#ifndef TAKT_PROFILE_SOURCES_H
#define TAKT_PROFILE_SOURCES_H

#include "profile/profile.h"

#include <sys/stat.h>

enum {
    SOURCE_SIZE_LIMIT = 64 << 20
};

struct source_record {
    const char *path;
    const char *md5;          /* in hex, of the file during the run; NULL if it was not there */
    const char *compiled_md5; /* of what the compiler read; NULL if it did not say */
    bool is_newer;            /* the file was written after the binary */
};

struct source_records;
struct table_shape;

/* Empty for a profile that has none. */
struct source_records *source_records_read(const struct profile *profile, struct error *error);
void source_records_free(struct source_records *records);

/* NULL if there is none such. */
const struct source_record *source_records_with_id(const struct source_records *records,
                                                   uint64_t id);
const struct source_record *source_records_with_path(const struct source_records *records,
                                                     const char *path);

/* A regular file within the limit. Else NULL, with errno set. */
GString *source_read_bytes(const char *path, struct stat *status);

extern const struct table_shape sources_shape;

#endif
