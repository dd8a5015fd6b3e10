/* SPDX-License-Identifier: MIT */
/* Takes the user and the file system out of what stat and statx tell of a file. */
#ifndef TAKT_TRACE_AGENT_HERMETIC_STATUS_H
#define TAKT_TRACE_AGENT_HERMETIC_STATUS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

/* Numbers of inodes and devices must stay distinct, so they are only made equally large: what an
 * interpreter does with an integer depends on its size. */
#define LARGE_INODE (UINT64_C(1) << 62)

void status_prepare(bool is_x86);
void status_correct(char *guest_stat);
void status_correct_extended(struct statx *status);

#endif
