/* SPDX-License-Identifier: MIT */
/* The files in /proc and /sys that count the cores, and others that a hermetic run fixes. */
#ifndef TAKT_TRACE_AGENT_MACHINE_FILES_H
#define TAKT_TRACE_AGENT_MACHINE_FILES_H

#include <stdbool.h>

/* Whether the program will find nothing of the host's in it. */
bool machine_file_is_fixed(const char *path);

/* After the program has opened any file. */
void machine_file_correct(const char *path, int descriptor);

#endif
