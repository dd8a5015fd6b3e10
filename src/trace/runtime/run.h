/* Runs the calling thread's code, with its system calls and its signals. */
#ifndef TAKT_TRACE_RUNTIME_RUN_H
#define TAKT_TRACE_RUNTIME_RUN_H

/* Until the thread ends. It has the turn before and after. */
void run_thread(void);

#endif
