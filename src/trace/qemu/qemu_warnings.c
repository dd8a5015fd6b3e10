#include "trace/qemu/qemu_warnings.h"

#include "base/texts.h"
#include "machine/isa/instruction.h"
#include "trace/live/sysroot.h"
#include "trace/qemu/qemu.h"
#include "trace/qemu/qemu_variables.h"
#include "trace/source/system_call_name.h"

#include <stdlib.h>

/* glibc tries these unasked, and does as well without them. */
static const char *const harmless_calls[] = {"rseq", "set_robust_list", "clone3", "riscv_hwprobe",
                                             NULL};

static char *name_call(const struct arch *arch, uint32_t number)
{
    const char *name = system_call_name(arch, number);
    return g_str_has_prefix(name, UNKNOWN_SYSTEM_CALL) ? g_strdup_printf("number %u", number)
                                                       : g_strdup(name);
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
    g_ptr_array_sort(names, texts_compare);
    g_ptr_array_add(names, NULL);
    g_autofree char *list = g_strjoinv(", ", (char **)names->pdata);
    texts_add(warnings,
              "QEMU, or the kernel under it, lacks the system call%s %s%s; the program got ENOSYS, "
              "and may have failed or taken another path",
              plural, list,
              shortfalls->missing_calls[MAX_MISSING_CALLS - 1] ? ", and perhaps more" : "");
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
                texts_add(warnings, "%s is ignored, as %s %s; the sysroot is %s", variable->name,
                          value,
                          g_file_test(value, G_FILE_TEST_IS_DIR) ? "lacks the program's loader"
                                                                 : "is no directory",
                          sysroot ? sysroot : "/");
        } else {
            texts_add(warnings, "%s is ignored, as takt sets QEMU's options itself%s%s",
                      variable->name, variable->instead ? "; use " : "",
                      variable->instead ? variable->instead : "");
        }
    }
}

void qemu_review_run(struct trace_source *source, const struct tracer_options *options)
{
    const struct process_tree *process_tree = source->process_tree;
    if (process_tree->unplaced_faults)
        texts_add(source->warnings,
                  "this QEMU does not tell where a fault breaks off a block, so %" G_GUINT64_FORMAT
                  " counted whole; `takt setup --force` builds one that does",
                  process_tree->unplaced_faults);
    warn_of_calls(source->warnings, source->setting.arch, &source->result.shortfalls);
    warn_of_variables(source->warnings, options, source->setting.sysroot);
}

void qemu_review_release(struct trace_source *source)
{
    const char *version = source->result.qemu_version;
    if (!version[0])
        return;
    int release = qemu_release_of(version);
    /* 9.2 is the oldest that was seen to differ from 7.2 in the accesses that it reports. */
    enum hiding by_age = release >= QEMU_RELEASE(9, 2) ? HIDDEN_BY_NEW : HIDDEN_BY_OLD;
    unsigned is_8 = release >= QEMU_RELEASE(8, 0) && release < QEMU_RELEASE(9, 0);
    source->limits = (struct tracer_limits){
        .tracer = "QEMU",
        .hidden_accesses = 1U << HIDDEN_BY_ALL | 1U << by_age | is_8 << HIDDEN_BY_8,
        .lacks_avx512 = g_str_equal(source->setting.arch->name, "x86_64")};
    g_autofree char *untested = g_strdup_printf(
        "takt is untested with QEMU %s; `takt doctor` checks that it counts rightly", version);
    /* A trace file may hold it already. */
    if (release > QEMU_NEWEST_TESTED &&
        !g_ptr_array_find_with_equal_func(source->warnings, untested, g_str_equal, NULL))
        g_ptr_array_add(source->warnings, g_steal_pointer(&untested));
}
