#include "trace/native/native_launcher.h"

#include "machine/cpu/guest_native.h"
#include "trace/format/runtime_command.h"
#include "trace/format/watched.h"
#include "trace/live/invocation.h"
#include "trace/live/missing_calls.h"
#include "trace/native/native_values.h"

#define TITLE "the native tracer"
#define QEMU_ADVICE "try --tracer qemu"

bool native_runs(const struct arch *arch)
{
    return arch == arch_of_host() && g_str_equal(arch->name, "x86_64");
}

char *native_find_runtime(struct error *error)
{
    return launcher_find_file(RUNTIME_NAME, "native tracer", error);
}

static bool describe_processor(struct cpuid_table *cpuid, const char *guest_cpu,
                               struct error *error)
{
    struct native_guest guest;
    struct guest_wish wish = {.option = guest_cpu ? guest_cpu : "max"};
    bool is_chosen = guest_native_choose(&guest, &wish, error);
    *cpuid = guest.cpuid;
    guest_native_clear(&guest);
    return is_chosen;
}

static void *open_runtime(const struct tracer_options *options, struct error *error)
{
    (void)options;
    char *runtime = native_find_runtime(error);
    if (runtime)
        watched_note(WATCH_CONTENTS, runtime);
    return runtime;
}

static void add_variable(GStrvBuilder *environment, const char *variable)
{
    g_autofree char *hidden = g_strconcat(RUNTIME_VARIABLE_PREFIX, variable, NULL);
    g_strv_builder_add(environment, hidden);
}

static struct tracer_command command(const void *runtime, const struct tracer_options *options,
                                     const struct invocation *invocation)
{
    (void)options;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, runtime, STACK_OPTION, invocation->stack_bytes, NULL);
    g_strv_builder_addv(words, (const char **)invocation->agent_arguments);
    g_strv_builder_add_many(words, "--", invocation->path, NULL);
    g_strv_builder_addv(words, (const char **)invocation->arguments);

    g_autoptr(GStrvBuilder) environment = g_strv_builder_new();
    for (char *const *variable = invocation->environment; *variable; variable++)
        add_variable(environment, *variable);
    if (invocation->padding)
        add_variable(environment, invocation->padding);
    return (struct tracer_command){g_strv_builder_end(words), g_strv_builder_end(environment)};
}

static bool check_process(const struct doorbell *doorbell, const struct control *control,
                          const char *path, struct error *error)
{
    (void)control, (void)path;
    if (atomic_load(&doorbell->refusal_state) != REFUSAL_WRITTEN)
        return true;
    error_set(error, TITLE " cannot follow a program that %.*s", (int)sizeof doorbell->refusal,
              doorbell->refusal);
    return error_advise(error, QEMU_ADVICE);
}

static bool explain_failure(const struct tracer_options *options, const struct run_remains *remains,
                            struct error *error)
{
    g_autofree char *reason = launcher_last_words(remains->log);
    error_set_kind(error, remains->control->plugin_loaded ? ERROR_PROGRAM_CANNOT_RUN : ERROR_FAILED,
                   TITLE " could not start %s: %s", options->program->path, reason);
    return error_advise(error, QEMU_ADVICE);
}

/* The runtime says so before it dies of a signal that is the program's. */
static bool has_crashed(const struct control *control, const struct tracer_result *result)
{
    return ending_is_crash((struct ending){ENDING_SIGNAL, result->signal}) &&
           atomic_load(&control->ending) == WIRE_ENDING_NONE && !control->unreturned_execs;
}

static bool conclude(const void *runtime, const struct tracer_options *options,
                     const struct run_remains *remains, struct tracer_result *result,
                     struct error *error)
{
    (void)runtime;
    if (!check_process(remains->doorbell, remains->control, options->program->path, error))
        return false;
    if (result->damaged || result->interrupted)
        return true;
    if (!remains->control->program_started)
        return explain_failure(options, remains, error);
    if (!has_crashed(remains->control, result))
        return true;
    error_set(error, TITLE " itself died of SIG%s as it ran %s", sigabbrev_np(result->signal),
              options->program->path);
    return error_advise(error, QEMU_ADVICE);
}

static void review(struct trace_source *source, const struct tracer_options *options)
{
    (void)options;
    missing_calls_warn(source, TITLE);
}

static char *advise_on_illegal(const struct tracer_options *options,
                               const struct encoding *instruction)
{
    (void)options, (void)instruction;
    return g_strdup(", which this machine does not run: it is a trap, or an extension to rebuild "
                    "without, unless --tracer qemu has it");
}

const struct launcher native_launcher = {
    .name = TRACER_NATIVE,
    .title = TITLE,
    .find_registers = native_find_registers,
    .describe_processor = describe_processor,
    .open = open_runtime,
    .close = g_free,
    .command = command,
    .check_process = check_process,
    .conclude = conclude,
    .review = review,
    .advise_on_illegal = advise_on_illegal,
};
