/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Version 1 of the plugin API has no registers, but QEMU exports each thread's CPU state, which is
 * up to date between blocks. */
#include "plugin/registers.h"

#include "plugin/stream.h"

#include <dlfcn.h>
#include <stddef.h>

const uint8_t *registers_read(uint32_t name)
{
    static THREAD_LOCAL const uint8_t *const *state;
    if (!state)
        state = dlsym(RTLD_DEFAULT, "thread_cpu");
    return state ? *state + name : NULL;
}
