/* The files in /proc/self that would tell of the runtime, and not of the program. */
#ifndef TAKT_TRACE_RUNTIME_PROC_FILES_H
#define TAKT_TRACE_RUNTIME_PROC_FILES_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    PROC_TARGET_BYTES = 64
};

/* Has the kernel show the program's name and command to other processes, as far as it will. */
void proc_files_publish(const char *path);

/* Writes the start of what a descriptor's link leads to, or nothing, and returns it. */
const char *proc_descriptor_target(int descriptor, char target[PROC_TARGET_BYTES]);

/* The name of the file, if the path leads into this process's directory or a thread's; else NULL.
 */
const char *proc_own_file(const char *path);

/* If the path is the link `exe` of another traced process, gives the program that it runs. */
bool proc_other_program(const char *path, char program[PATH_MAX]);

/* Takes the descriptor of such a file. Returns the one that the program is to get, or an error. */
int64_t proc_replace(const char *name, int descriptor);

#endif
