/* SPDX-License-Identifier: MIT */
/* The machine and user of a hermetic run: 16 GiB, and a user who seems to be root. */
#ifndef TAKT_TRACE_AGENT_HERMETIC_MACHINE_H
#define TAKT_TRACE_AGENT_HERMETIC_MACHINE_H

#include "trace/agent/hermetic_calls.h"

#include <stdbool.h>
#include <sys/sysinfo.h>
#include <sys/types.h>

#define MACHINE_USER 0 /* and group; it is in no other */

int machine_sysinfo(struct sysinfo *info);

/* The real ID for one that the program names, as it does to chown. */
uid_t machine_real_user(uid_t user);
gid_t machine_real_group(gid_t group);

/* Makes the call if it sets user or group IDs, with the real ones for MACHINE_USER. A program may
 * ask for the IDs that it seems to have, as make does for each command. `result` is syscall()'s. */
bool machine_set_ids(long number, const uint64_t arguments[3], long *result);

/* After a call that succeeded. */
void machine_correct(const struct guest_call *call);

#endif
