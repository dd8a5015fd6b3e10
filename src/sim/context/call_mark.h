/* What the marks mean by which the driver tells of calls. */
#ifndef TAKT_SIM_CONTEXT_CALL_MARK_H
#define TAKT_SIM_CONTEXT_CALL_MARK_H

#include "sim/context/call_stack.h"

/* A mark's meaning: all but `kept` calls have ended, and then one of `routine` starts unless that
 * is 0. */
#define CALL_MARK_MEASURED (UINT64_C(1) << (32 + CALL_DEPTH_BITS))
#define CALL_MARK_END (CALL_MARK_MEASURED << 1)

/* A coroutine's calls end as it is suspended, and are reopened when it is resumed, perhaps by
 * another thread. They count once. The last three have a number for the coroutine in place of a
 * routine. */
#define CALL_MARK_REOPENED (CALL_MARK_MEASURED << 2)
#define CALL_MARK_SUSPEND (CALL_MARK_MEASURED << 3)
#define CALL_MARK_RESUME (CALL_MARK_MEASURED << 4)
#define CALL_MARK_ABANDON (CALL_MARK_MEASURED << 5)

/* The kernel has taken some cycles, which stand in place of a routine. It keeps all calls. */
#define CALL_MARK_KERNEL (CALL_MARK_MEASURED << 6)

/* With no cycles, it is for the schedule alone: the thread has come to its next step. */
#define CALL_MARK_STEP (CALL_MARK_KERNEL | (uint64_t)MAX_STACK_DEPTH << 32)

static inline uint32_t call_mark_routine(uint64_t meaning)
{
    return meaning < CALL_MARK_SUSPEND ? (uint32_t)meaning : 0;
}

static inline uint64_t call_mark(uint32_t kept, uint32_t routine)
{
    return (uint64_t)kept << 32 | routine;
}

#endif
