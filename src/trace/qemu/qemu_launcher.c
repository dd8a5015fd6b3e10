#include "trace/qemu/qemu_launcher.h"

#include "trace/qemu/illegal_trial.h"
#include "trace/qemu/qemu.h"
#include "trace/qemu/qemu_warnings.h"
#include "trace/qemu/register_probe.h"
#include "trace/qemu/sanitizers.h"

static void *open_qemu(const struct tracer_options *options, struct error *error)
{
    return qemu_find(options->program->arch, options->qemu, error);
}

static void close_qemu(void *qemu)
{
    qemu_free(qemu);
}

static struct tracer_command command(const void *qemu, const struct tracer_options *options,
                                     const struct invocation *invocation)
{
    return (struct tracer_command){qemu_arguments(qemu, options, invocation),
                                   qemu_environment(invocation->environment)};
}

static bool check_process(const struct doorbell *doorbell, const struct control *control,
                          const char *path, struct error *error)
{
    (void)doorbell;
    uint32_t shadow_tib = control->shortfalls.shadow_tib;
    return !shadow_tib || sanitizers_refuse_mapping(path, shadow_tib, error);
}

static bool conclude(const void *tool, const struct tracer_options *options,
                     const struct run_remains *remains, struct tracer_result *result,
                     struct error *error)
{
    const struct qemu *qemu = tool;
    g_strlcpy(result->qemu_version, qemu->version, sizeof result->qemu_version);
    if (!options->is_hermetic && qemu_randomizes_addresses(qemu))
        result->leaks |= 1U << LEAK_ADDRESSES;
    return result->damaged || remains->control->program_started || result->interrupted ||
           qemu_explain_failure(qemu, options, remains->log, remains->control->plugin_loaded,
                                error);
}

static void review(struct trace_source *source, const struct tracer_options *options)
{
    qemu_review_release(source);
    qemu_review_run(source, options);
}

const struct launcher qemu_launcher = {
    .name = TRACER_QEMU,
    .title = "QEMU",
    .check_program = sanitizers_check,
    .find_registers = register_probe_run,
    .open = open_qemu,
    .close = close_qemu,
    .command = command,
    .check_process = check_process,
    .conclude = conclude,
    .review = review,
    .advise_on_illegal = illegal_advise,
};
