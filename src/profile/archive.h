/* A profile's file, opened as a read-only database once its header has been found right. */
#ifndef TAKT_PROFILE_ARCHIVE_H
#define TAKT_PROFILE_ARCHIVE_H

#include "base/output_file.h"
#include "profile/cost_layout.h"

#include <glib.h>
#include <sqlite3.h>

struct archive {
    char *path;
    GMappedFile *image;
    sqlite3 *database;
    unsigned version;
    struct cost_layout costs;
};

extern const struct output_kind profile_kind;

struct archive *archive_open(const char *path, struct error *error);
void archive_close(struct archive *archive);

/* Returns false. */
bool archive_damaged(const struct archive *archive, struct error *error, const char *format, ...)
    PRINTF_LIKE(3);

#endif
