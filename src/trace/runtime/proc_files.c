#include "trace/runtime/proc_files.h"

#include "trace/runtime/first_stack.h"
#include "trace/runtime/layout.h"
#include "trace/runtime/memory.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    NAME_COLUMN = 73 /* of a line of maps */
};

/* It needs no privilege, but a kernel that can restore checkpoints. The heap stays the runtime's.
 */
void proc_files_publish(const char *path)
{
    extern const char __executable_start[], etext[], edata[]; /* NOLINT: the linker's names */
    struct byte_range vector = first_stack.auxiliary_vector;
    struct prctl_mm_map map = {.start_code = (uintptr_t)__executable_start,
                               .end_code = (uintptr_t)etext,
                               .start_data = (uintptr_t)etext,
                               .end_data = (uintptr_t)edata,
                               .start_brk = (uintptr_t)sbrk(0),
                               .brk = (uintptr_t)sbrk(0),
                               .start_stack = first_stack.pointer,
                               .arg_start = first_stack.arguments.start,
                               .arg_end = first_stack.arguments.end,
                               .env_start = first_stack.environment.start,
                               .env_end = first_stack.environment.end,
                               .auxv = as_pointer(vector.start),
                               .auxv_size = (uint32_t)(vector.end - vector.start),
                               .exe_fd = UINT32_MAX};
    prctl(PR_SET_MM, PR_SET_MM_MAP, &map, sizeof map, 0);
    prctl(PR_SET_NAME, basename(path));
}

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

/* Of a line of maps. */
static struct byte_range range_of(const char *line)
{
    char *rest;
    uint64_t start = strtoull(line, &rest, 16);
    return (struct byte_range){start, strtoull(rest + 1, NULL, 16)};
}

static FILE *open_beside(const char *link, const char *name)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%.*s%s", (int)(basename(link) - link), link, name);
    return fopen(path, "re");
}

/* By the vector that the process has published. */
static uint64_t entry_beside(const char *link)
{
    FILE *vector = open_beside(link, "auxv");
    if (!vector)
        return 0;
    Elf64_auxv_t item = {0};
    while (item.a_type != AT_ENTRY && fread(&item, sizeof item, 1, vector) == 1)
        continue;
    (void)fclose(vector);
    return item.a_un.a_val;
}

bool proc_other_program(const char *path, char program[PATH_MAX])
{
    struct stat theirs, runtime;
    if (fnmatch("/proc/[0-9]*/exe", path, FNM_PATHNAME) != 0 || stat(path, &theirs) != 0 ||
        stat("/proc/self/exe", &runtime) != 0 || theirs.st_ino != runtime.st_ino ||
        theirs.st_dev != runtime.st_dev)
        return false;
    uint64_t entry = entry_beside(path);
    FILE *maps = open_beside(path, "maps");
    if (!maps)
        return false;
    char line[NAME_COLUMN + PATH_MAX], *file = NULL;
    while (!file && fgets(line, sizeof line, maps)) {
        struct byte_range range = range_of(line);
        file = range.start <= entry && entry < range.end ? strchr(line, '/') : NULL;
    }
    (void)fclose(maps);
    return file && snprintf(program, PATH_MAX, "%.*s", (int)strcspn(file, "\n"), file) < PATH_MAX;
}

static void copy_mapping(const char *line, FILE *to)
{
    struct byte_range range = range_of(line);
    if (!memory_is_mapped(range.start))
        return;
    const char *name = range.end == layout.stack_top            ? "[stack]"
                       : memory_is_heap(range.start, range.end) ? "[heap]"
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
