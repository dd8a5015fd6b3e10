/* Writes a file so that it holds either its old contents or all of the new ones.
 *
 * A temporary file is written beside it, and then renamed. A symbolic link is followed, and an
 * existing file's permissions are kept. A device or a pipe is written to, never replaced.
 * A file whose name the user chose goes through base/output_file.h. */
#ifndef TAKT_BASE_ATOMIC_FILE_H
#define TAKT_BASE_ATOMIC_FILE_H

#include "base/error.h"

#include <stddef.h>
#include <stdio.h>

bool atomic_file_write(const char *path, const void *data, size_t size, struct error *error);

/* Finds out ahead of time whether that could work. Leaves nothing behind. */
bool atomic_file_can_write(const char *path, struct error *error);

/* The same in steps. Each returns 0, or an errno. */
struct atomic_file {
    FILE *stream;
    char *target, *temporary; /* both NULL for a device or a pipe */
};

int atomic_file_open(struct atomic_file *file, const char *path);

/* Writes the last of the contents, which may be none, and closes the stream. */
int atomic_file_close(struct atomic_file *file, const void *data, size_t size);
int atomic_file_commit(struct atomic_file *file);

/* May come after any step, and drops what was not committed. */
void atomic_file_clear(struct atomic_file *file);

/* Words an errno of theirs, and returns false. */
bool atomic_file_explain(const char *path, int failure, struct error *error);

#endif
