/* The right to run, which threads get in the order of asking. */
#ifndef TAKT_TRACE_RUNTIME_TURN_H
#define TAKT_TRACE_RUNTIME_TURN_H

void turn_take(void);
void turn_leave(void);

/* Lets each thread that is waiting have a turn. */
void turn_yield(void);

/* In a forked child, whose one thread has the turn. */
void turn_restart(void);

#endif
