/* The processor that the native tracer shows to an x86-64 program.
 *
 * The portable set is what QEMU shows (machine/cpu/guest.h), leaf for leaf, and is the same on
 * every host. The full set is all that the modelled CPUs share and that the host can run. */
#ifndef TAKT_MACHINE_CPU_GUEST_NATIVE_H
#define TAKT_MACHINE_CPU_GUEST_NATIVE_H

#include "machine/cpu/guest.h"
#include "machine/cpu/guest_cpuid.h"

struct guest_wish {
    const GPtrArray *cpus; /* the modelled ones */
    const char *option;    /* --guest-cpu, which overrules the rest; or NULL */
    bool are_named;        /* the user chose the CPUs */
    bool has_native;       /* one of them is `native` */
    bool is_hermetic;
};

struct native_guest {
    struct cpuid_table cpuid;
    char *option;    /* the --guest-cpu that shows the same */
    char **features; /* that are shown */
    char **hidden;   /* that were wished for, but cannot run here */

    /* NULL, or a hidden feature that the program is to see on every host. QEMU can show it. */
    const char *needs_qemu_for;
};

/* Fails if it cannot read the wish's `option`. Clear the guest in any case. */
bool guest_native_choose(struct native_guest *guest, const struct guest_wish *wish,
                         struct error *error);
bool guest_native_choose_on(struct native_guest *guest, const struct guest_wish *wish,
                            const struct x86_host *host, struct error *error);
void guest_native_clear(struct native_guest *guest);

/* What the native tracer could show for this wish and QEMU cannot, for g_strfreev; or NULL. */
char **guest_hidden_by_qemu(const struct guest_wish *wish, struct error *error);

#endif
