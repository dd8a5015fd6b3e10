/* Ends takt at once, from anywhere, when it is told to stop or runs out of memory: with a message,
 * with its children stopped, and with no temporary file left. While a program is traced,
 * trace/live/signals.h takes the requests to stop instead. */
#ifndef TAKT_CLI_FATAL_H
#define TAKT_CLI_FATAL_H

#include "base/error.h"

/* Comes first in main(). A request to stop then gives the status 128 + N. */
void fatal_install(void);

/* The status after running out of memory; STATUS_ERROR until then. */
void fatal_set_status(int status);

/* The message will also say so if nothing has been saved at `path`, which must last. */
void fatal_watch_profile(const char *path);

/* In place of the message on stderr. It must be safe in a signal handler. */
void fatal_set_reporter(void (*report)(const struct error *error));

/* For a process whose parent tells of it. */
void fatal_keep_interruption_quiet(void);

_Noreturn void fatal_out_of_memory(void);

#endif
