/* SPDX-License-Identifier: MIT */
/* What a program asked for that its tracer cannot give. */
#ifndef TAKT_TRACE_FORMAT_SHORTFALLS_H
#define TAKT_TRACE_FORMAT_SHORTFALLS_H

#include <stdatomic.h>
#include <stdint.h>

enum {
    MAX_MISSING_CALLS = 32
};

/* An entry for a clone that failed for its flags. */
#define MISSING_CLONE_FLAGS UINT32_MAX

struct shortfalls {
    /* Each is one more than the number of a system call that failed with ENOSYS; then zeros. */
    _Atomic uint32_t missing_calls[MAX_MISSING_CALLS];
    _Atomic uint32_t shadow_tib; /* of a mapping at which the program was ended; else 0 */
};

static inline void shortfalls_add_call(struct shortfalls *shortfalls, uint32_t entry)
{
    for (unsigned i = 0; i < MAX_MISSING_CALLS; i++) {
        uint32_t known = 0;
        if (atomic_compare_exchange_strong(&shortfalls->missing_calls[i], &known, entry) ||
            known == entry)
            return;
    }
}

#endif
