/* The processor that QEMU shows to a program. It follows the modelled CPU, never the host, and
 * asks only for what QEMU 7.2 can run, so that every machine picks the same code. */
#ifndef TAKT_MACHINE_CPU_GUEST_H
#define TAKT_MACHINE_CPU_GUEST_H

#include "machine/cpu/cpu.h"
#include "machine/llvm/processors.h"

#include <glib.h>

/* On AArch64 an option may have one item that is takt's own, as in "neoverse-n2,hide=i8mm:mte". It
 * names extensions that the auxiliary vector is not to show. */
#define GUEST_HIDE_ITEM "hide="
#define GUEST_HIDE_SEPARATOR ":"

struct guest {
    char *option;    /* QEMU's -cpu */
    char **features; /* as a CPU's `guest_features` */
};

/* Sets the `guest_cpu` and `guest_features` of `cpu`, to match `processor`. */
bool guest_choose(const struct processor *processor, struct cpu *cpu, struct error *error);

/* A guest with the features that all of `cpus` share, and the vendor and model of the first. They
 * are one or more, of one architecture. */
bool guest_share(struct guest *guest, const GPtrArray *cpus, struct error *error);

/* Lists the processors whose extensions `cpus` have, and then NULL. Returns their owner. */
struct processors *guest_find_processors(const struct processor **processors, const GPtrArray *cpus,
                                         struct error *error);

/* Each takes processors that end in NULL, writes QEMU's -cpu option, and lists the features that a
 * program then sees. */
void guest_x86_64(const struct processor *const *processors, GString *option,
                  GStrvBuilder *features);
void guest_aarch64(const struct processor *const *processors, GString *option,
                   GStrvBuilder *features);
void guest_i386(const struct processor *const *processors, GString *option, GStrvBuilder *features);
void guest_arm(const struct processor *const *processors, GString *option, GStrvBuilder *features);
void guest_ppc64le(const struct processor *const *processors, GString *option,
                   GStrvBuilder *features);
void guest_riscv64(const struct processor *const *processors, GString *option,
                   GStrvBuilder *features);
void guest_s390x(const struct processor *const *processors, GString *option,
                 GStrvBuilder *features);

struct hwcaps {
    uint64_t first, second; /* bits of AT_HWCAP and AT_HWCAP2 */
};

/* Those that stand for an extension; none if it cannot be hidden. */
struct hwcaps guest_aarch64_hwcaps(const char *extension);

bool guests_all_have(const struct processor *const *processors, const char *feature);

#endif
