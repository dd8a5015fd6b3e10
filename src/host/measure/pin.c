#include "host/measure/pin.h"

#include "host/measure/cores.h"

#include <errno.h>
#include <glib.h>

static bool move_to(struct pin *pin, int cpu)
{
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    if (sched_setaffinity(0, sizeof only, &only) != 0)
        return false;
    pin->cpu = cpu;
    return true;
}

static bool move_to_first_from(struct pin *pin, int first)
{
    for (int distance = 0; distance < CPU_SETSIZE; distance++) {
        int cpu = (first + distance) % CPU_SETSIZE;
        if (CPU_ISSET(cpu, &pin->cores) && move_to(pin, cpu))
            return true;
    }
    return false;
}

bool pin_start(struct pin *pin, struct error *error)
{
    int cpu = sched_getcpu();
    if (cpu >= 0 && sched_getaffinity(0, sizeof pin->allowed, &pin->allowed) == 0) {
        pin->cores = pin->allowed;
        cores_keep_best(SYSFS_DEVICES, &pin->cores);
        if (move_to_first_from(pin, cpu))
            return true;
    }
    return error_set(error, "cannot pin to a CPU: %s", g_strerror(errno));
}

void pin_next(struct pin *pin)
{
    move_to_first_from(pin, pin->cpu + 1);
}

void pin_end(const struct pin *pin)
{
    sched_setaffinity(0, sizeof pin->allowed, &pin->allowed);
}
