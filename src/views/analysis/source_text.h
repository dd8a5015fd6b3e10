/* Finds a profile's source files, and judges whether they are those that were compiled. */
#ifndef TAKT_VIEWS_ANALYSIS_SOURCE_TEXT_H
#define TAKT_VIEWS_ANALYSIS_SOURCE_TEXT_H

#include "profile/profile.h"

/* From best to worst. Only the first three have text: the wrong lines would mislead. */
enum source_status {
    SOURCE_CURRENT,    /* as during the run, and nothing says that the binary is of another */
    SOURCE_UNCHECKED,  /* the profile has nothing to check it against */
    SOURCE_NEWER,      /* as during the run, but written after the binary */
    SOURCE_MISMATCHED, /* as during the run, but the compiler read something else */
    SOURCE_CHANGED,    /* since the run */
    SOURCE_UNREADABLE,
    SOURCE_MISSING,
};

struct source_file {
    const char *path;     /* as in the profile */
    const char *found_at; /* NULL if it is missing */
    enum source_status status;
    const char *problem; /* a sentence for people, with the path; NULL if it is current */
    unsigned line_count; /* 0 without text */
};

struct source_shelf;

/* `directories` ends in NULL, or is NULL. A file /a/b/c.c is also looked for in each of them and in
 * the current one, as a/b/c.c, b/c.c and c.c, and the best match is taken. */
struct source_shelf *source_shelf_new(const struct profile *profile, const char *const *directories,
                                      struct error *error);
void source_shelf_free(struct source_shelf *shelf);

/* Never NULL. Each file is read once, and lives as long as the shelf. */
const struct source_file *source_shelf_file(struct source_shelf *shelf, const char *path);

/* Line 1 is the first; NULL if there is none such. It has no line ending, but any other bytes. */
const char *source_file_line(const struct source_file *file, unsigned line);

/* As in JSON: "current", "missing" and so on. */
const char *source_status_name(enum source_status status);

#endif
