/* SPDX-License-Identifier: MIT */
/* A command and its environment, as strings one after the other. For an exec the plugin sends the
 * strings of `enum command_place` before the arguments, and the host answers with QEMU's. */
#ifndef TAKT_TRACE_FORMAT_COMMAND_TEXT_H
#define TAKT_TRACE_FORMAT_COMMAND_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    COMMAND_TEXT_BYTES = 8 << 20 /* more than Linux lets an exec have */
};

enum command_place {
    COMMAND_NAME,      /* the file, as the program named it */
    COMMAND_PATH,      /* absolute; empty for the program that is running */
    COMMAND_DIRECTORY, /* the working one */
    COMMAND_ARGUMENTS,
};

struct command_text {
    uint32_t bytes, count;
    uint32_t first_variable; /* the strings from this one on are the environment */
    char strings[COMMAND_TEXT_BYTES];
};

static inline bool command_text_put(struct command_text *text, const char *string)
{
    size_t size = strlen(string) + 1, start = *(volatile uint32_t *)&text->bytes;
    if (start + size > COMMAND_TEXT_BYTES)
        return false;
    memcpy(text->strings + start, string, size);
    text->bytes = (uint32_t)(start + size);
    text->count++;
    return true;
}

#endif
