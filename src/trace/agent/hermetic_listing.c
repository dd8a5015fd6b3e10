/* SPDX-License-Identifier: MIT */
#include "trace/agent/hermetic_listing.h"

#include "trace/agent/hermetic.h"
#include "trace/agent/hermetic_status.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static int by_name(const void *a, const void *b)
{
    return strcmp((*(const struct dirent64 *const *)a)->d_name,
                  (*(const struct dirent64 *const *)b)->d_name);
}

static void write_sorted(char *to, char *from, size_t size, struct dirent64 **entries)
{
    size_t count = 0;
    for (size_t at = 0; at < size; at += entries[count++]->d_reclen)
        entries[count] = (void *)(from + at);
    qsort((void *)entries, count, sizeof(void *), by_name);
    for (size_t i = 0; i < count; to += entries[i++]->d_reclen) {
        entries[i]->d_ino |= LARGE_INODE;
        memcpy(to, entries[i], entries[i]->d_reclen);
    }
}

void listing_sort(const struct guest_call *call, size_t size)
{
    if (size == 0)
        return;
    char *buffer = guest_argument(call, 1), *copy = malloc(size);
    struct dirent64 **entries =
        (struct dirent64 **)calloc(size / offsetof(struct dirent64, d_name), sizeof(void *));
    /* If more may follow, the file system has chosen which entries came in this batch. */
    if (!copy || !entries || size + sizeof(struct dirent64) > (uint32_t)call->arguments[2])
        hermetic_leak(LEAK_LONG_LISTING);
    if (copy && entries)
        write_sorted(buffer, memcpy(copy, buffer, size), size, entries);
    free(copy);
    free((void *)entries);
}

void listing_check_seek(const struct guest_call *call)
{
    struct stat status;
    if (call->arguments[1] && fstat((int)call->arguments[0], &status) == 0 &&
        S_ISDIR(status.st_mode))
        hermetic_leak(LEAK_LISTING_SEEK);
}
