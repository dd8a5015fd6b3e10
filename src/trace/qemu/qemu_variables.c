#include "trace/qemu/qemu_variables.h"

#include "trace/live/sysroot.h"

#include <string.h>

/* Those of `qemu-ARCH -h`, from 7.2 to 10.2. QEMU_EXECVE is conda-forge's. */
const struct qemu_variable qemu_variables[] = {
    {"QEMU_ARGV0", NULL},
    {"QEMU_CPU", "--cpu or --guest-cpu"},
    {"QEMU_DFILTER", NULL},
    {"QEMU_EXECVE", NULL},
    {"QEMU_GDB", NULL},
    {"QEMU_GUEST_BASE", NULL},
    {"QEMU_JITDUMP", NULL},
    {SYSROOT_VARIABLE, "--sysroot"},
    {"QEMU_LOG", NULL},
    {"QEMU_LOG_FILENAME", NULL},
    {"QEMU_ONE_INSN_PER_TB", NULL},
    {"QEMU_PAGESIZE", NULL},
    {"QEMU_PERFMAP", NULL},
    {"QEMU_PLUGIN", NULL},
    {"QEMU_RAND_SEED", "--hermetic"},
    {"QEMU_RESERVED_VA", NULL},
    {"QEMU_RTSIG_MAP", NULL},
    {"QEMU_SET_ENV", "`env NAME=VALUE takt ...`"},
    {"QEMU_SINGLESTEP", NULL},
    {"QEMU_STACK_SIZE", "`ulimit -s`"},
    {"QEMU_STRACE", NULL},
    {"QEMU_TB_SIZE", NULL},
    {"QEMU_TRACE", NULL},
    {"QEMU_UNAME", NULL},
    {"QEMU_UNSET_ENV", "`env -u NAME takt ...`"},
    {"QEMU_VERSION", NULL},
    {NULL, NULL},
};

bool qemu_variables_contain(const char *name)
{
    const struct qemu_variable *variable = qemu_variables;
    while (variable->name && strcmp(variable->name, name) != 0)
        variable++;
    return variable->name != NULL;
}
