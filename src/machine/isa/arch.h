/* What takt knows of an architecture. Each one is defined in a file of its own. */
#ifndef TAKT_MACHINE_ISA_ARCH_H
#define TAKT_MACHINE_ISA_ARCH_H

#include "machine/isa/harness.h"
#include "machine/isa/instruction.h"
#include "machine/isa/linkage.h"
#include "machine/isa/raw.h"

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
    const char *wide_add; /* on 512 bits; may be NULL */
};

/* What LLVM must be told. Only the triple is required. */
struct arch_llvm {
    const char *triple;
    const char *second_triple;  /* for code in mode 1, such as Thumb */
    const char *cpu, *features; /* that decode and assemble all that a program may hold */
    const char *plain_model;    /* the CPU whose tables stand in for those that have none */
    const char *no_op;          /* in assembly; "nop" if NULL */
};

/* Consecutive instructions, as QEMU has divided them. */
struct code_run {
    uint64_t address;
    const uint8_t *bytes;
    const uint8_t *sizes; /* NULL if nobody has, and then `count` is of bytes */
    unsigned count;
};

struct arch {
    const char *name; /* as in profiles and CPU descriptions: "x86_64" */
    uint16_t elf_machine;
    unsigned word_bytes;
    bool is_big_endian;
    struct arch_llvm llvm;
    const char *qemu; /* the emulator's command: "qemu-x86_64" */
    const char
        *guest_cpu; /* QEMU's -cpu, unless machine/cpu/guest.c makes it follow the modelled one */
    const char *gnu_triple;  /* Debian's cross sysroot is /usr/<gnu_triple> */
    const char *debian_name; /* as in libc6-<debian_name>-cross */
    const char *default_cpu;
    const struct arch *cpus_of; /* another whose CPU descriptions it shares, or NULL */
    unsigned instruction_bytes; /* 0 where they vary */
    struct arch_syscalls syscalls;
    struct arch_samples samples;
    const struct arch_results *results; /* NULL if values cannot be recorded */
    const struct arch_linkage *linkage;
    const struct arch_harness *harness; /* for snippets */

    /* The name of the unsupported variant that an ELF header's flags ask for, if any. May be NULL.
     */
    const char *(*foreign_variant)(uint32_t elf_flags);

    /* Which of its two instruction sets this code is in; NULL if it has one. */
    unsigned (*mode_of)(const struct code_run *run);

    struct register_name (*name_register)(const char *llvm_name);

    /* Fills in a zeroed `instruction`, fixing what LLVM has wrong. */
    void (*interpret)(const struct raw_instruction *raw, struct instruction *instruction);
};

/* Every architecture, then NULL. */
extern const struct arch *const arch_all[];

/* Each returns NULL when there is none. */
const struct arch *arch_named(const char *name);
const struct arch *arch_of_elf(uint16_t machine, bool is_64_bit, bool is_big_endian);
const struct arch *arch_of_host(void);

/* The mode of a lone instruction, which is less sure than that of a whole block. */
unsigned arch_guess_mode(const struct arch *arch, const uint8_t *bytes, size_t size,
                         uint64_t address);

/* The mode of code whose instructions have not been told apart. */
unsigned arch_guess_mode_of_bytes(const struct arch *arch, const uint8_t *bytes, size_t size);

/* Whether programs for `arch` can be timed on a CPU that is described for `described`. */
static inline bool arch_runs_on(const struct arch *arch, const struct arch *described)
{
    return arch == described || arch->cpus_of == described;
}

#endif
