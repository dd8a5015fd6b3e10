/* Numbers a run's files from 1, in order of first sight. A tracer's own ids are made of inodes,
 * which differ from run to run, and tell of the user's machine. */
#ifndef TAKT_TRACE_LIVE_FILE_NUMBERS_H
#define TAKT_TRACE_LIVE_FILE_NUMBERS_H

#include "trace/format/system_call.h"

struct file_numbers *file_numbers_new(void);
void file_numbers_free(struct file_numbers *numbers);

/* Replaces the record's file_id. A file that is created gets a new number, whoever had its inode.
 */
void file_numbers_apply(struct file_numbers *numbers, unsigned process, struct system_call *call);

#endif
