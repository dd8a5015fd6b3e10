/* SPDX-License-Identifier: MIT */
/* Lists directories in order of name, as each file system has an order of its own. */
#ifndef TAKT_TRACE_AGENT_HERMETIC_LISTING_H
#define TAKT_TRACE_AGENT_HERMETIC_LISTING_H

#include "trace/agent/hermetic_calls.h"

#include <stddef.h>

/* After getdents64 has given `size` bytes. */
void listing_sort(const struct guest_call *call, size_t size);

/* After lseek. */
void listing_check_seek(const struct guest_call *call);

#endif
