/* Which file a path leads to. */
#ifndef TAKT_BASE_PATHS_H
#define TAKT_BASE_PATHS_H

#include <stdbool.h>

/* An absolute name stays as it is. For g_free. */
char *path_in_folder(const char *folder, const char *name);

/* Unlike realpath(), this works for a link to a file that does not exist yet. For g_free. */
char *path_follow_links(const char *path);

/* Whether both lead to one regular file, or to one that is yet to be made. */
bool path_is_same_file(const char *first, const char *second);

/* Whether a command's argument names the existing file at `path`: as a whole, or as in --in=FILE,
 * -iFILE or @FILE. A relative name is looked for in `folder`. */
bool path_is_in_argument(const char *path, const char *argument, const char *folder);

#endif
