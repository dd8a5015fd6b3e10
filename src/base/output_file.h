/* A file that takt writes for its user. Unless it is forced, it replaces only an empty file or an
 * earlier output of its own kind. */
#ifndef TAKT_BASE_OUTPUT_FILE_H
#define TAKT_BASE_OUTPUT_FILE_H

#include "base/atomic_file.h"

#include <glib.h>

enum {
    OUTPUT_HEAD_BYTES = 1 << 20
};

struct output_kind {
    const char *name; /* as in "a takt profile" */
    /* From a file's first OUTPUT_HEAD_BYTES. It must know every release's outputs. */
    bool (*recognises)(const GString *head);
};

struct output_file {
    const char *path;
    const struct output_kind *kind;
    bool is_forced;
};

/* Whether what is at the path now may be replaced. */
bool output_file_may_replace(const struct output_file *output, struct error *error);

/* For before the work: that, and whether the file can be written. Leaves nothing behind. */
bool output_file_check(const struct output_file *output, struct error *error);

/* Fails if the output is `input`, which is `what` to the command, as in "the trace". Forcing does
 * not change that. */
bool output_file_spares(const struct output_file *output, const char *input, const char *what,
                        struct error *error);

/* Each checks again at the moment of replacing. If another file has taken the path since, both are
 * kept, and the error gives the output's name. The second takes a file that has been closed. */
bool output_file_write(const struct output_file *output, const void *data, size_t size,
                       struct error *error);
bool output_file_commit(const struct output_file *output, struct atomic_file *file,
                        struct error *error);

/* Whether a regular file of this kind is at `path`. */
bool output_kind_is_at(const struct output_kind *kind, const char *path);

/* For recognisers: whether `head` has `text` anywhere, even after a zero byte. */
bool output_head_has(const GString *head, const char *text);

#endif
