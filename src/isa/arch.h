/* What takt knows of an architecture. Each one is defined in a file of its own. */
#ifndef TAKT_ISA_ARCH_H
#define TAKT_ISA_ARCH_H

#include "isa/instruction.h"
#include "isa/raw.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The system calls that the plugin must notice. */
struct arch_syscalls {
    int mmap, munmap, mremap, execve, execveat;
};

/* Plain instructions, by LLVM's names, that show which of a model's units do what. */
struct arch_samples {
    const char *load, *store, *vector_load, *add, *vector_add, *branch;
};

struct arch {
    const char *name; /* as in profiles and CPU descriptions: "x86_64" */
    uint16_t elf_machine;
    const char *llvm_triple;
    const char *qemu;        /* the emulator's command: "qemu-x86_64" */
    const char *gnu_triple;  /* Debian's cross sysroot is /usr/<gnu_triple> */
    const char *debian_name; /* as in libc6-<debian_name>-cross */
    const char *default_cpu;
    unsigned instruction_bytes; /* 0 where they vary */
    struct arch_syscalls syscalls;
    struct arch_samples samples;
    const struct arch_results *results; /* NULL if values cannot be recorded */

    struct register_name (*name_register)(const char *llvm_name);

    /* Fills in a zeroed `instruction`, mending what LLVM has wrong. */
    void (*interpret)(const struct raw_instruction *raw, struct instruction *instruction);
};

/* Every architecture, then NULL. */
extern const struct arch *const arch_all[];

/* Each returns NULL when there is none. */
const struct arch *arch_named(const char *name);
const struct arch *arch_of_elf(uint16_t machine, bool is_64_bit, bool is_big_endian);
const struct arch *arch_of_host(void);

#endif
