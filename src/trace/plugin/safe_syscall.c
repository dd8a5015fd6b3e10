/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/plugin/safe_syscall.h"

#include "trace/plugin/patch.h"

#include <dlfcn.h>

enum {
    MAX_PROLOGUE_BYTES = 64
};

/* Up to safe_syscall_start it only moves registers, so that part runs as well in a copy. The rest
 * must stay, as QEMU's signal handler knows it by its address. The copy lies in the plugin, since a
 * new mapping would move the program's. */
__asm__(".pushsection .text\n"
        ".balign 16\n"
        "prologue_copy: .zero 64 + 16\n"
        ".popsection");
extern __attribute__((visibility("hidden"))) char prologue_copy[];

safe_syscall *safe_syscall_divert(safe_syscall *replacement)
{
    char *base = dlsym(RTLD_DEFAULT, "safe_syscall_base");
    char *start = dlsym(RTLD_DEFAULT, "safe_syscall_start");
    if (!base || !start || start - base < PATCH_JUMP_BYTES || start - base > MAX_PROLOGUE_BYTES)
        return NULL;
    size_t size = (size_t)(start - base);
    if (!patch_code(prologue_copy, base, size) ||
        !patch_jump(prologue_copy + size, (uintptr_t)start) ||
        !patch_jump(base, (uintptr_t)replacement))
        return NULL;
    return (safe_syscall *)(uintptr_t)prologue_copy; /* NOLINT(performance-no-int-to-ptr) */
}
