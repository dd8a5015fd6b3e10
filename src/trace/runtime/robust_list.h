/* The locks that a thread holds, which must be marked and passed on if it ends with them. */
#ifndef TAKT_TRACE_RUNTIME_ROBUST_LIST_H
#define TAKT_TRACE_RUNTIME_ROBUST_LIST_H

#include <stdint.h>

/* set_robust_list. The kernel gets the list too, in case the whole process ends. */
int64_t robust_list_set(const uint64_t arguments[6]);

/* As the calling thread ends. */
void robust_list_release(void);

/* As the process ends. The kernel does it, unless the locks hold fixed IDs. */
void robust_list_release_process(void);

#endif
