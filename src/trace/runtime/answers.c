#include "trace/runtime/answers.h"

#include "trace/agent/cores.h"
#include "trace/agent/hermetic_clock.h"
#include "trace/agent/hermetic_machine.h"
#include "trace/agent/hermetic_paths.h"
#include "trace/agent/host.h"
#include "trace/runtime/kernel.h"

#include <errno.h>
#include <limits.h>
#include <sys/syscall.h>

static int64_t give(int64_t result, uint64_t to, const void *answer, size_t bytes)
{
    return copy_to_guest(to, answer, bytes) ? result : -EFAULT;
}

static int64_t give_if_asked(int64_t result, uint64_t to, const void *answer, size_t bytes)
{
    return to ? give(result, to, answer, bytes) : result;
}

static bool answer_clock(int64_t number, const uint64_t a[6], int64_t *result)
{
    struct timespec time;
    struct timeval day;
    struct timezone zone;
    struct tms times;
    struct rusage usage;
    switch (number) {
    case SYS_clock_gettime:
        *result = clock_fixed_gettime((clockid_t)a[0], &time) ? -errno
                                                              : give(0, a[1], &time, sizeof time);
        return true;
    case SYS_gettimeofday:
        clock_fixed_gettimeofday(&day, &zone);
        *result = give_if_asked(give_if_asked(0, a[0], &day, sizeof day), a[1], &zone, sizeof zone);
        return true;
    case SYS_time:
        clock_fixed_time(&time.tv_sec);
        *result = give_if_asked(time.tv_sec, a[0], &time.tv_sec, sizeof time.tv_sec);
        return true;
    case SYS_times:
        *result = give_if_asked(clock_fixed_times(&times), a[0], &times, sizeof times);
        return true;
    case SYS_getrusage:
        *result =
            clock_fixed_getrusage((int)a[0], &usage) ? -errno : give(0, a[1], &usage, sizeof usage);
        return true;
    default:
        return false;
    }
}

static int64_t give_directory(uint64_t to, uint64_t size)
{
    char path[PATH_MAX];
    long bytes = paths_getcwd(path, size < sizeof path ? size : sizeof path);
    return bytes < 0 ? -errno : give(bytes, to, path, (size_t)bytes);
}

static bool answer_machine(int64_t number, const uint64_t a[6], int64_t *result)
{
    const uid_t user = MACHINE_USER;
    struct sysinfo info;
    if (machine_set_ids(number, a, result)) {
        *result = *result < 0 ? -errno : *result;
        return true;
    }
    switch (number) {
    case SYS_getuid:
    case SYS_geteuid:
    case SYS_getgid:
    case SYS_getegid:
        *result = user;
        return true;
    case SYS_getresuid:
    case SYS_getresgid:
        *result = 0;
        for (unsigned i = 0; i < 3; i++)
            *result = give(*result, a[i], &user, sizeof user);
        return true;
    case SYS_chown:
    case SYS_lchown:
    case SYS_fchown:
        *result = KERNEL_CALL(number, a[0], machine_real_user(a[1]), machine_real_group(a[2]));
        return true;
    case SYS_fchownat:
        *result = KERNEL_CALL(number, a[0], a[1], machine_real_user(a[2]), machine_real_group(a[3]),
                              a[4]);
        return true;
    case SYS_getgroups:
        *result = 0;
        return true;
    case SYS_sysinfo:
        *result = give(machine_sysinfo(&info), a[0], &info, sizeof info);
        return true;
    case SYS_getcwd:
        *result = give_directory(a[0], a[1]);
        return true;
    default:
        return false;
    }
}

bool answers_call(int64_t number, const uint64_t arguments[6], int64_t *result)
{
    return cores_call(number, arguments, result) ||
           (host.settings.has_origin && answer_clock(number, arguments, result)) ||
           (host.settings.is_hermetic && answer_machine(number, arguments, result));
}
