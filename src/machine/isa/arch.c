#include "machine/isa/arch.h"

#include <strings.h>
#include <sys/utsname.h>

/* The build lists every `const struct arch` that this folder defines. */
#define ARCH(name) extern const struct arch name;
#include "arch_list.h"
#undef ARCH

#define ARCH(name) &(name),
const struct arch *const arch_all[] = {
#include "arch_list.h"
    NULL};

const struct arch *arch_named(const char *name)
{
    for (const struct arch *const *arch = arch_all; *arch; arch++)
        if (strcasecmp((*arch)->name, name) == 0)
            return *arch;
    return NULL;
}

const struct arch *arch_of_elf(uint16_t machine, bool is_64_bit, bool is_big_endian)
{
    for (const struct arch *const *arch = arch_all; *arch; arch++)
        if ((*arch)->elf_machine == machine && ((*arch)->word_bytes == 8) == is_64_bit &&
            (*arch)->is_big_endian == is_big_endian)
            return *arch;
    return NULL;
}

const struct arch *arch_of_host(void)
{
    struct utsname host;
    return uname(&host) == 0 ? arch_named(host.machine) : NULL;
}

unsigned arch_guess_mode(const struct arch *arch, const uint8_t *bytes, size_t size,
                         uint64_t address)
{
    uint8_t length = (uint8_t)size;
    return arch->mode_of ? arch->mode_of(&(struct code_run){address, bytes, &length, 1}) : 0;
}

unsigned arch_guess_mode_of_bytes(const struct arch *arch, const uint8_t *bytes, size_t size)
{
    return arch->mode_of ? arch->mode_of(&(struct code_run){0, bytes, NULL, (unsigned)size}) : 0;
}
