#include "trace/runtime/proc_ids.h"

#include "trace/calls/guest_memory.h"
#include "trace/runtime/ids.h"
#include "trace/runtime/kernel.h"
#include "trace/runtime/layout.h"
#include "trace/runtime/proc_files.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* If the text starts with the prefix, moves that and the name after it, made real, to `*to`. */
static bool take(const char **text, const char *prefix, char **to)
{
    if (strncmp(*text, prefix, strlen(prefix)) != 0)
        return false;
    const char *name = *text + strlen(prefix);
    int length = (int)strcspn(name, "/");
    char *end;
    long id = strtol(name, &end, 10);
    bool is_id = isdigit((unsigned char)*name) && end == name + length && id <= INT32_MAX;
    *to += is_id ? sprintf(*to, "%s%d", prefix, ids_real((int32_t)id))
                 : sprintf(*to, "%s%.*s", prefix, length, name);
    *text = name + length;
    return is_id;
}

/* No real ID is longer than a shown one. */
bool proc_ids_real_path(const char *path, char real[PATH_MAX])
{
    if (strncmp(path, "/proc/", strlen("/proc/")) != 0 || strlen(path) >= PATH_MAX)
        return false;
    bool has_id = take(&path, "/proc/", &real);
    has_id |= take(&path, "/task/", &real);
    memcpy(real, path, strlen(path) + 1);
    return has_id;
}

int64_t proc_ids_show_link(uint64_t path, uint64_t buffer, uint32_t size, int64_t length)
{
    const char *link = guest_string(as_pointer(path));
    char target[64];
    if (link && strcmp(link, "/proc/self") == 0)
        length = snprintf(target, sizeof target, "%d", ids_shown(getpid()));
    else if (link && strcmp(link, "/proc/thread-self") == 0)
        length =
            snprintf(target, sizeof target, "%d/task/%d", ids_shown(getpid()), ids_shown(gettid()));
    else
        return length;
    length = length < size ? length : size;
    return copy_to_guest(buffer, target, (size_t)length) ? length : -EFAULT;
}

int32_t proc_ids_listed_process(int descriptor)
{
    char target[PROC_TARGET_BYTES];
    if (fnmatch("/proc/[0-9]*/task", proc_descriptor_target(descriptor, target), FNM_PATHNAME) != 0)
        return 0;
    return (int32_t)strtol(target + strlen("/proc/"), NULL, 10);
}

static uint16_t entry_bytes(size_t name_length)
{
    return (offsetof(struct dirent64, d_name) + name_length + sizeof(uint64_t)) & -sizeof(uint64_t);
}

uint32_t proc_ids_listing_room(uint32_t size)
{
    return size / entry_bytes(strlen("9999999")) * entry_bytes(1);
}

/* The old format, which sanitizers use, has entries of the same size, with the type last. */
int64_t proc_ids_show_listing(int32_t process, uint64_t buffer, int64_t bytes, bool is_old_format)
{
    char *real = malloc((size_t)bytes), *next = as_pointer(buffer);
    if (!real)
        return -ENOMEM;
    memcpy(real, next, (size_t)bytes);
    for (int64_t at = 0; at < bytes;) {
        const struct dirent64 *given = (const void *)(real + at);
        struct dirent64 entry = {0};
        memcpy(&entry, given, given->d_reclen);
        at += given->d_reclen;
        char *name = (char *)&entry + offsetof(struct dirent64, d_name) - is_old_format;
        int32_t id = (int32_t)strtol(name, NULL, 10);
        if (id && !ids_is_of_run(id) && ids_is_of_run(process))
            continue;
        if (id)
            entry.d_reclen = entry_bytes((size_t)sprintf(name, "%d", ids_shown(id)));
        next = mempcpy(next, &entry, entry.d_reclen);
        if (is_old_format)
            next[-1] = real[at - 1];
    }
    free(real);
    return next - (char *)as_pointer(buffer);
}
