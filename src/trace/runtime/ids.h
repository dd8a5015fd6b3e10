/* Process and thread IDs, as the program sees them. In a hermetic run each follows from its
 * parent's and from how many that has started before, so no race changes it. Else they are real. */
#ifndef TAKT_TRACE_RUNTIME_IDS_H
#define TAKT_TRACE_RUNTIME_IDS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Only for a hermetic run. */
bool ids_prepare(void);
bool ids_are_fixed(void);

/* Before the calling thread starts a thread or a process. The result goes to one of those below. */
int32_t ids_reserve(void);
void ids_cancel(int32_t reserved);

/* Both the parent and the child call it, as either may be the first to need it. Returns the ID
 * that is shown. */
int32_t ids_assign(int32_t reserved, int32_t real);

/* Whether the program started it; takt's own threads have no shown ID. */
bool ids_is_of_run(int32_t real);

/* It keeps the sign by which a group is told from a process. */
int32_t ids_real(int32_t shown);

/* These leave an error alone. The ID of a process outside the run stays real, which is a leak. */
int32_t ids_shown(int32_t real);
int32_t ids_shown_group(int32_t real);
int32_t ids_shown_session(int32_t real);

/* Whether a signal with this number and code names a process. */
bool ids_signal_has_sender(int number, int code);
void ids_show_sender(siginfo_t *info);

#endif
