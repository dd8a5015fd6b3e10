#include "base/memory_limit.h"

#include <stdio.h>
#include <sys/resource.h>

static rlim_t limit_of(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

bool memory_limit_is_set(void)
{
    return limit_of(RLIMIT_AS) != RLIM_INFINITY || limit_of(RLIMIT_DATA) != RLIM_INFINITY;
}

void memory_limit_advise(char *advice, size_t size)
{
    rlim_t all = limit_of(RLIMIT_AS), data = limit_of(RLIMIT_DATA);
    if (memory_limit_is_set())
        snprintf(advice, size, "raise `ulimit -%c`, which is %llu KiB", all <= data ? 'v' : 'd',
                 (unsigned long long)(all <= data ? all : data) >> 10);
    else
        snprintf(advice, size, "free some memory, or use a machine that has more");
}
