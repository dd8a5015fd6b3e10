#include "trace/qemu/qemu_warnings.h"

#include "base/texts.h"
#include "machine/isa/instruction.h"
#include "trace/format/hermetic.h"
#include "trace/live/missing_calls.h"
#include "trace/live/sysroot.h"
#include "trace/qemu/qemu.h"
#include "trace/qemu/qemu_variables.h"

#include <stdlib.h>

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
    if (source->result.leaks >> LEAK_FREE_THREADS & 1)
        texts_add(source->warnings,
                  "threads cannot take turns under this QEMU, so the totals vary and waits between "
                  "threads are not seen; `takt setup --force` builds one under which they can");
    missing_calls_warn(source, "QEMU, or the kernel under it,");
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
