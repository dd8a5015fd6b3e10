/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Redirects the calls that QEMU's executable makes to libc. The plugin's own stay as they are. */
#ifndef TAKT_TRACE_PLUGIN_HERMETIC_IMPORTS_H
#define TAKT_TRACE_PLUGIN_HERMETIC_IMPORTS_H

#include <stdbool.h>

struct import {
    const char *name;
    void (*replacement)(void);
};

#define IMPORT(name, replacement) {name, (void (*)(void))(replacement)}

/* The list ends with a NULL name. A function that QEMU does not import is passed over. */
bool imports_replace(const struct import *imports);

#endif
