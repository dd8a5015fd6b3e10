#include "trace/runtime/proc_files.h"

#include "trace/runtime/first_stack.h"
#include "trace/runtime/layout.h"
#include "trace/runtime/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    NAME_COLUMN = 73 /* of a line of maps */
};

const char *proc_descriptor_target(int descriptor, char target[PROC_TARGET_BYTES])
{
    char link[PROC_TARGET_BYTES];
    (void)snprintf(link, sizeof link, "/proc/thread-self/fd/%d", descriptor);
    ssize_t length = readlink(link, target, PROC_TARGET_BYTES - 1);
    target[length < 0 ? 0 : length] = '\0';
    return target;
}

const char *proc_own_file(const char *path)
{
    if (strncmp(path, "/proc/", strlen("/proc/")) != 0)
        return NULL;
    char *rest;
    const char *process = path + strlen("/proc/");
    long number = strtol(process, &rest, 10);
    if (rest == process || (number != getpid() && number != gettid())) {
        if (strncmp(process, "self/", strlen("self/")) != 0 &&
            strncmp(process, "thread-self/", strlen("thread-self/")) != 0)
            return NULL;
        rest = strchr(process, '/');
    }
    if (strncmp(rest, "/task/", strlen("/task/")) == 0)
        rest = strchr(rest + strlen("/task/"), '/');
    return rest && *rest == '/' ? rest + 1 : NULL;
}

static void copy_mapping(const char *line, FILE *to)
{
    char *rest;
    uint64_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, NULL, 16);
    if (!memory_is_mapped(start))
        return;
    const char *name = end == LAYOUT_STACK_TOP      ? "[stack]"
                       : memory_is_heap(start, end) ? "[heap]"
                                                    : NULL;
    if (name && !strpbrk(line, "/["))
        (void)fprintf(to, "%-*.*s%s\n", NAME_COLUMN, (int)strcspn(line, "\n"), line, name);
    else
        (void)fputs(line, to);
}

/* The descriptor is closed first, as the program may have no other free. */
static int64_t replace(int descriptor, int flags, const void *bytes, size_t size)
{
    if (descriptor >= 0)
        close(descriptor);
    int file = memfd_create("takt", flags & FD_CLOEXEC ? MFD_CLOEXEC : 0);
    if (file < 0)
        return -errno;
    if (pwrite(file, bytes, size, 0) == (ssize_t)size)
        return file;
    close(file);
    return -ENOMEM;
}

static int64_t replace_maps(int descriptor, int flags)
{
    char *text = NULL, *line = NULL;
    size_t size = 0, capacity = 0;
    FILE *real = fdopen(descriptor, "r");
    if (!real)
        return descriptor;
    FILE *own = open_memstream(&text, &size);
    while (own && getline(&line, &capacity, real) > 0)
        copy_mapping(line, own);
    (void)fclose(real);
    int64_t result = own && fclose(own) == 0 ? replace(-1, flags, text, size) : -ENOMEM;
    free(line);
    free(text);
    return result;
}

int64_t proc_replace(const char *name, int descriptor)
{
    const struct byte_range *range = !strcmp(name, "cmdline")   ? &first_stack.arguments
                                     : !strcmp(name, "environ") ? &first_stack.environment
                                     : !strcmp(name, "auxv")    ? &first_stack.auxiliary_vector
                                                                : NULL;
    if ((!range && strcmp(name, "maps") != 0) || fcntl(descriptor, F_GETFL) & O_PATH)
        return descriptor;
    int flags = fcntl(descriptor, F_GETFD);
    return range ? replace(descriptor, flags, as_pointer(range->start), range->end - range->start)
                 : replace_maps(descriptor, flags);
}
