#include "trace/runtime/files.h"

#include "trace/agent/hermetic_paths.h"
#include "trace/agent/syscalls.h"
#include "trace/calls/guest_memory.h"
#include "trace/runtime/kernel.h"
#include "trace/runtime/layout.h"
#include "trace/runtime/memory.h"
#include "trace/runtime/proc_files.h"
#include "trace/runtime/refusal.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static char program_path[PATH_MAX];
static const char *sysroot_path;

bool files_prepare(const char *program, const char *sysroot)
{
    sysroot_path = sysroot && sysroot[0] && strcmp(sysroot, "/") != 0 ? sysroot : NULL;
    return paths_realpath(program, program_path) != NULL;
}

const char *files_under_sysroot(const char *path, char buffer[PATH_MAX])
{
    return sysroot_path && path[0] == '/' &&
                   snprintf(buffer, PATH_MAX, "%s%s", sysroot_path, path) < PATH_MAX &&
                   access(buffer, F_OK) == 0
               ? buffer
               : path;
}

static int64_t read_program_link(const char *program, uint64_t buffer, int size)
{
    if (size <= 0)
        return -EINVAL;
    size_t bytes = strnlen(program, (size_t)size);
    return copy_to_guest(buffer, program, bytes) ? (int64_t)bytes : -EFAULT;
}

static bool follows_link(int64_t number, const uint64_t arguments[6])
{
    switch (number) {
    case SYS_lstat:
    case SYS_lgetxattr:
    case SYS_llistxattr:
        return false;
    case SYS_newfstatat:
        return !(arguments[3] & AT_SYMLINK_NOFOLLOW);
    case SYS_statx:
        return !(arguments[2] & AT_SYMLINK_NOFOLLOW);
    default:
        return true;
    }
}

/* A process's `mem` writes even to read-only code. */
static void notice_memory_file(int descriptor)
{
    char target[PROC_TARGET_BYTES];
    if ((fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY ||
        fnmatch("/proc/[0-9]*/mem", proc_descriptor_target(descriptor, target), 0) != 0)
        return;
    if (!proc_own_file(target))
        refuse("opens another process's memory for writing");
    memory_expect_any_write();
}

bool files_call(int64_t number, const uint64_t arguments[6], int64_t *result)
{
    struct path_call kind = path_call_of(number);
    bool opens = kind.use == PATH_OPEN || kind.use == PATH_OPEN_HOW;
    if (!opens && kind.use != PATH_STAT && kind.use != PATH_LOOK && kind.use != PATH_EXEC)
        return false;
    const uint64_t *given = arguments + kind.argument;
    const char *path = guest_string(as_pointer(given[0]));
    if (!path)
        return false;
    char buffer[PATH_MAX];
    const char *own = proc_own_file(path);
    const char *program = own && strcmp(own, "exe") == 0     ? program_path
                          : proc_other_program(path, buffer) ? buffer
                                                             : NULL;
    if (program) {
        if (number == SYS_readlink || number == SYS_readlinkat) {
            *result = read_program_link(program, given[1], (int)given[2]);
            return true;
        }
        path = follows_link(number, arguments) ? program : path;
    } else if (kind.use != PATH_EXEC && number != SYS_chdir) {
        path = files_under_sysroot(path, buffer);
    }
    uint64_t call[6];
    memcpy(call, arguments, sizeof call);
    call[kind.argument] = (uintptr_t)path;
    *result = kernel_wait(number, call);
    if (opens && *result >= 0 && strcmp(basename(path), "mem") == 0)
        notice_memory_file((int)*result);
    if (own && opens && *result >= 0)
        *result = proc_replace(own, (int)*result);
    return true;
}
