/* SPDX-License-Identifier: MIT */
/* The process and thread IDs that the native tracer shows in a hermetic run. All of the run's
 * processes share this segment, of which they touch few pages; the host only keeps it alive. */
#ifndef TAKT_TRACE_FORMAT_ID_MAP_H
#define TAKT_TRACE_FORMAT_ID_MAP_H

#include <stdatomic.h>
#include <stdint.h>

enum {
    REAL_ID_END = 1 << 22, /* Linux's PID_MAX_LIMIT */
    /* Shown IDs lie above those, so neither is taken for the other, and all have seven digits. */
    SHOWN_ID_START = 5000000,
    SHOWN_ID_END = 10000000,
};

struct id_map {
    _Atomic int32_t shown[REAL_ID_END]; /* by the real ID, or 0 */
    struct id_entry {
        _Atomic int32_t real;
        uint32_t children; /* the processes and threads that it has started */
    } entries[SHOWN_ID_END - SHOWN_ID_START];
};

#endif
