#include "trace/runtime/proc_ids.h"

#include "trace/calls/guest_memory.h"
#include "trace/runtime/ids.h"
#include "trace/runtime/kernel.h"
#include "trace/runtime/layout.h"

#include <ctype.h>
#include <errno.h>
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
