/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/plugin/patch.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool protect(char *place, size_t size, int protection)
{
    size_t offset = (uintptr_t)place % (size_t)getpagesize();
    /* NOLINTNEXTLINE(clang-analyzer-security.MmapWriteExec): only while a jump is written. */
    return mprotect(place - offset, offset + size, protection) == 0;
}

bool patch_data(void *place, const void *bytes, size_t size)
{
    if (!protect(place, size, PROT_READ | PROT_WRITE))
        return false;
    memcpy(place, bytes, size);
    return true;
}

/* It stays executable meanwhile, as the page holds other code. */
bool patch_code(void *place, const void *bytes, size_t size)
{
    if (!protect(place, size, PROT_READ | PROT_WRITE | PROT_EXEC))
        return false;
    memcpy(place, bytes, size);
    __builtin___clear_cache(place, (char *)place + size);
    protect(place, size, PROT_READ | PROT_EXEC);
    return true;
}

bool patch_jump(void *place, uintptr_t target)
{
#if defined(__x86_64__)
    const uint64_t jump[] = {0x0000000225ff, target}; /* jmp *2(%rip) */
#elif defined(__aarch64__)
    const uint64_t jump[] = {0xd61f020058000050, target}; /* ldr x16, .+8; br x16 */
#else
    const uint64_t jump[] = {0, target};
#endif
    return jump[0] && patch_code(place, jump, sizeof jump);
}
