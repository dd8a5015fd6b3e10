#include "trace/runtime/ids.h"

#include "trace/agent/hermetic.h"
#include "trace/agent/host.h"
#include "trace/format/id_map.h"

#include <errno.h>
#include <sys/shm.h>
#include <unistd.h>

enum {
    /* What is outside the run: takt, and the group and session that the program starts in. */
    SHOWN_SESSION = SHOWN_ID_START,
    SHOWN_GROUP,
    SHOWN_HOST,
    SHOWN_FIRST_PROCESS,
    FIRST_CHILD_ID,
    CHILD_IDS = SHOWN_ID_END - FIRST_CHILD_ID,
    RESERVED = -1,
    INIT = 1,
};

static struct id_map *map;

static struct id_entry *entry_of(int32_t shown)
{
    return &map->entries[shown - SHOWN_ID_START];
}

static bool is_real_id(int64_t id)
{
    return id > 0 && id < REAL_ID_END;
}

static bool is_shown_id(int64_t id)
{
    return id >= SHOWN_ID_START && id < SHOWN_ID_END;
}

bool ids_prepare(void)
{
    void *segment = shmat(host.settings.id_map, NULL, 0);
    if ((intptr_t)segment == -1)
        return false;
    map = segment;
    if (entry_of(SHOWN_FIRST_PROCESS)->real)
        return true;
    entry_of(SHOWN_SESSION)->real = getsid(0);
    entry_of(SHOWN_GROUP)->real = getpgrp();
    ids_assign(SHOWN_HOST, getppid());
    ids_assign(SHOWN_FIRST_PROCESS, getpid());
    return true;
}

bool ids_are_fixed(void)
{
    return map != NULL;
}

/* Whether its process or thread has not yet been reaped, or has left a group. */
static bool is_in_use(int32_t shown, int32_t real)
{
    return real == RESERVED ||
           (is_real_id(real) && map->shown[real] == shown &&
            (kill(real, 0) == 0 || errno != ESRCH || kill(-real, 0) == 0 || errno != ESRCH));
}

int32_t ids_reserve(void)
{
    if (!map)
        return 0;
    int32_t parent = ids_shown(gettid());
    if (!is_shown_id(parent))
        parent = SHOWN_HOST;
    /* The step is prime to the range, so that siblings never meet. */
    const uint64_t odd = 0x9e3779b97f4a7c15, step = 1000003;
    uint64_t place = ((uint64_t)parent * odd >> 32) + step * entry_of(parent)->children++;
    for (;; place++) {
        int32_t shown = FIRST_CHILD_ID + (int32_t)(place % CHILD_IDS);
        int32_t real = entry_of(shown)->real;
        if (!is_in_use(shown, real) &&
            atomic_compare_exchange_strong(&entry_of(shown)->real, &real, RESERVED)) {
            entry_of(shown)->children = 0;
            return shown;
        }
        hermetic_leak(LEAK_PROCESS_ID); /* which of the two got it may have been a race */
    }
}

void ids_cancel(int32_t reserved)
{
    if (map)
        entry_of(reserved)->real = 0;
}

int32_t ids_assign(int32_t reserved, int32_t real)
{
    if (!map || !is_real_id(real))
        return real;
    map->shown[real] = reserved;
    entry_of(reserved)->real = real;
    return reserved;
}

bool ids_is_of_run(int32_t real)
{
    return map && is_real_id(real) && map->shown[real] > SHOWN_HOST;
}

int32_t ids_real(int32_t shown)
{
    int64_t id = shown < 0 ? -(int64_t)shown : shown;
    if (!map || !is_shown_id(id))
        return shown;
    int32_t real = entry_of((int32_t)id)->real;
    /* The kernel may have given the real ID to another since. It knows no shown one. */
    if (!is_real_id(real) || (id >= SHOWN_HOST && map->shown[real] != id))
        return shown;
    return shown < 0 ? -real : real;
}

int32_t ids_shown(int32_t real)
{
    if (!map || !is_real_id(real))
        return real;
    int32_t shown = map->shown[real];
    if (!shown && real != INIT)
        hermetic_leak(LEAK_PROCESS_ID);
    return shown ? shown : real;
}

static int32_t shown_or_outside(int32_t real, int32_t outside)
{
    if (!map || real < 0)
        return real;
    /* A group that is led from outside this namespace has the ID 0. */
    bool is_first = real == entry_of(SHOWN_FIRST_PROCESS)->real;
    return real == entry_of(outside)->real && !is_first ? outside : ids_shown(real);
}

int32_t ids_shown_group(int32_t real)
{
    return shown_or_outside(real, SHOWN_GROUP);
}

int32_t ids_shown_session(int32_t real)
{
    return shown_or_outside(real, SHOWN_SESSION);
}

bool ids_signal_has_sender(int number, int code)
{
    return code == SI_USER || code == SI_TKILL || code == SI_QUEUE || code == SI_MESGQ ||
           (number == SIGCHLD && code > 0);
}

void ids_show_sender(siginfo_t *info)
{
    if (ids_signal_has_sender(info->si_signo, info->si_code) && info->si_pid > 0)
        info->si_pid = ids_shown(info->si_pid);
}
