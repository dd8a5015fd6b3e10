/* The IDs of trace/runtime/ids.h in the names under /proc. Its files' contents keep the real ones.
 */
#ifndef TAKT_TRACE_RUNTIME_PROC_IDS_H
#define TAKT_TRACE_RUNTIME_PROC_IDS_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

/* False if the path names no process by a number. */
bool proc_ids_real_path(const char *path, char real[PATH_MAX]);

/* After readlink has put `length` bytes in the buffer. Returns the length that is then there. */
int64_t proc_ids_show_link(uint64_t path, uint64_t buffer, uint32_t size, int64_t length);

/* The real ID of the process whose directory of threads this is, or 0. */
int32_t proc_ids_listed_process(int descriptor);

/* How much of a buffer the kernel may fill with that listing, as shown names may be longer. */
uint32_t proc_ids_listing_room(uint32_t size);

/* Renames the `bytes` of entries, and drops takt's own threads. Returns their new size. */
int64_t proc_ids_show_listing(int32_t process, uint64_t buffer, int64_t bytes, bool is_old_format);

#endif
