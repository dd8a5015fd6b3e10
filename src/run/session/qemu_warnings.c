#include "run/session/qemu_warnings.h"

#include "trace/qemu/qemu_variables.h"
#include "trace/qemu/sysroot.h"

#include <seccomp.h>
#include <stdlib.h>

/* glibc tries these unasked, and does as well without them. */
static const char *const harmless_calls[] = {"rseq", "set_robust_list", "clone3", "riscv_hwprobe",
                                             NULL};

static char *name_call(const struct arch *arch, uint32_t number)
{
    const uint32_t riscv_hwprobe = 258; /* which Debian 12's libseccomp does not know */
    if (g_str_equal(arch->name, "riscv64") && number == riscv_hwprobe)
        return g_strdup("riscv_hwprobe");
    uint32_t token =
        seccomp_arch_resolve_name(g_str_equal(arch->name, "i386") ? "x86" : arch->name);
    char *name =
        token && number <= INT_MAX ? seccomp_syscall_resolve_num_arch(token, (int)number) : NULL;
    char *copy = name ? g_strdup(name) : g_strdup_printf("number %u", number);
    free(name);
    return copy;
}

static int by_name(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

static void warn_of_calls(GPtrArray *warnings, const struct arch *arch,
                          const struct shortfalls *shortfalls)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < MAX_MISSING_CALLS && shortfalls->missing_calls[i]; i++) {
        g_autofree char *name = name_call(arch, shortfalls->missing_calls[i] - 1);
        if (!g_strv_contains(harmless_calls, name))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
    if (!names->len)
        return;
    const char *plural = names->len > 1 ? "s" : "";
    g_ptr_array_sort(names, by_name);
    g_ptr_array_add(names, NULL);
    g_autofree char *list = g_strjoinv(", ", (char **)names->pdata);
    g_ptr_array_add(warnings,
                    g_strdup_printf("QEMU, or the kernel under it, lacks the system call%s %s%s; "
                                    "the program got ENOSYS, and may have failed or taken another "
                                    "path",
                                    plural, list,
                                    shortfalls->missing_calls[MAX_MISSING_CALLS - 1]
                                        ? ", and perhaps more"
                                        : ""));
}

static void warn_of_variables(GPtrArray *warnings, const struct tracer_options *options,
                              const char *sysroot)
{
    for (const struct qemu_variable *variable = qemu_variables; variable->name; variable++) {
        const char *value = getenv(variable->name);
        if (!value || !value[0])
            continue;
        if (g_str_equal(variable->name, SYSROOT_VARIABLE)) {
            if (!options->sysroot && !sysroot_is_from_variable(options->program))
                g_ptr_array_add(warnings,
                                g_strdup_printf("%s is ignored, as %s %s; the sysroot is %s",
                                                variable->name, value,
                                                g_file_test(value, G_FILE_TEST_IS_DIR)
                                                    ? "lacks the program's loader"
                                                    : "is no directory",
                                                sysroot[0] ? sysroot : "/"));
        } else {
            g_ptr_array_add(warnings,
                            g_strdup_printf("%s is ignored, as takt sets QEMU's options itself%s%s",
                                            variable->name, variable->instead ? "; use " : "",
                                            variable->instead ? variable->instead : ""));
        }
    }
}

GPtrArray *qemu_warnings(const struct tracer_options *options, const struct tracer_result *result)
{
    GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);
    warn_of_calls(warnings, options->program->arch, &result->shortfalls);
    warn_of_variables(warnings, options, result->sysroot);
    return warnings;
}
