/* SPDX-License-Identifier: MIT */
/* Waits on a copy of a timerfd whose original is closed, for each way to make the copy, before and
 * after the timer is set. Prints the expirations that it has read. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum {
    WAYS = 4,
    SPARE = 50,
};

static int copy_of(int timer, int way)
{
    switch (way) {
    case 0:
        return dup(timer);
    case 1:
        return dup2(timer, SPARE);
    case 2:
        return dup3(timer, SPARE, O_CLOEXEC);
    default:
        return fcntl(timer, F_DUPFD_CLOEXEC, 0);
    }
}

int main(void)
{
    for (int i = 0; i < 2 * WAYS; i++) {
        int timer = timerfd_create(CLOCK_MONOTONIC, 0);
        int copy = i < WAYS ? copy_of(timer, i) : -1;
        timerfd_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1000000}, NULL);
        if (i >= WAYS)
            copy = copy_of(timer, i - WAYS);
        close(timer);
        uint64_t ticks = 0;
        if (poll(&(struct pollfd){.fd = copy, .events = POLLIN}, 1, 2000) == 1 &&
            read(copy, &ticks, sizeof ticks) != sizeof ticks)
            return 1;
        printf("%d", (int)ticks);
        close(copy);
    }
}
