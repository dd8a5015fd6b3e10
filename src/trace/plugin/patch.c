/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/plugin/patch.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool protect(char *place, size_t size, int protection)
{
    size_t offset = (uintptr_t)place % (size_t)getpagesize();
    return mprotect(place - offset, offset + size, protection) == 0;
}

bool patch_data(void *place, const void *bytes, size_t size)
{
    if (!protect(place, size, PROT_READ | PROT_WRITE))
        return false;
    memcpy(place, bytes, size);
    return true;
}

bool patch_function(void *function, void (*replacement)(void))
{
    struct __attribute__((packed)) {
#if defined(__x86_64__)
        uint8_t code[6];
        void (*target)(void);
    } jump = {{0xff, 0x25}, replacement}; /* jmp *0(%rip) */
#elif defined(__aarch64__)
        uint32_t code[2];
        void (*target)(void);
    } jump = {{0x58000050, 0xd61f0200}, replacement}; /* ldr x16, .+8; br x16 */
#else
#error "takt runs on x86-64 and AArch64"
#endif
    /* It stays executable, as other threads may be elsewhere in the page. */
    if (!protect(function, sizeof jump, PROT_READ | PROT_WRITE | PROT_EXEC))
        return false;
    memcpy(function, &jump, sizeof jump);
    __builtin___clear_cache(function, (char *)function + sizeof jump);
    protect(function, sizeof jump, PROT_READ | PROT_EXEC);
    return true;
}
