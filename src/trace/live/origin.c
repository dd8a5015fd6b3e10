#include "trace/live/origin.h"

#include <errno.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define SECOND 1000000000L
#define START_OF_2025 1735689600L

struct run_origin origin_fixed(void)
{
    return (struct run_origin){.state.emulator_random = 1, .calendar = START_OF_2025 * SECOND};
}

static int64_t now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

bool origin_fresh(struct run_origin *origin, struct error *error)
{
    uint64_t seeds[2];
    if (getentropy(seeds, sizeof seeds) != 0)
        return error_set(error, "cannot get random bytes: %s", strerror(errno));
    *origin = (struct run_origin){.state = {.random = seeds[0], .emulator_random = seeds[1]},
                                  .calendar = now(CLOCK_REALTIME),
                                  .monotonic = now(CLOCK_MONOTONIC),
                                  .boot = now(CLOCK_BOOTTIME)};
    return true;
}
