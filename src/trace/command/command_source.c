#include "trace/command/command_source.h"

#include "base/paths.h"
#include "trace/command/choice.h"
#include "trace/command/guest_choice.h"
#include "trace/live/hermetic.h"
#include "trace/live/leaks.h"
#include "trace/live/script.h"
#include "trace/live/sysroot.h"
#include "trace/values/joiner.h"

#include <sys/resource.h>

struct command_source {
    struct trace_source source;
    struct launch launch; /* the command, with a script's interpreter before it */
    struct program *program;
    struct tracer_options tracing;
    struct locator locator;
    bool is_tracer_named, keeps_values, has_damaged_values;
};

static bool check_descriptors(struct error *error)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_cur > HERMETIC_PROGRAM_DESCRIPTOR)
        return true;
    error_set(error, "--hermetic needs descriptor %d, which is past the limit on open files",
              HERMETIC_PROGRAM_DESCRIPTOR);
    return error_advise(error, "raise it with: ulimit -n 1024");
}

static bool prepare(struct trace_source *source, struct trace_request *request, struct error *error)
{
    struct command_source *own = (struct command_source *)source;
    struct guest_wish wish = {.cpus = request->cpus,
                              .option = own->tracing.guest_cpu,
                              .are_named = request->are_cpus_named,
                              .has_native = request->has_native_cpu,
                              .is_hermetic = own->tracing.is_hermetic};
    if (!guest_choice_make(&source->setting, &own->tracing, &wish, !own->is_tracer_named, error))
        return false;
    if (!own->keeps_values)
        return true;
    const struct arch *arch = source->setting.arch;
    if (!arch->results)
        return error_set(error, "--values does not work for %s programs", arch->name);
    own->locator = (struct locator){.decoder = request->decoder, .arch = arch};
    if (!own->tracing.launcher->find_registers(&own->locator, &own->tracing, error))
        return false;
    source->values = joiner_new(&own->locator, request->sink, &own->has_damaged_values);
    request->sink = joiner_sink(source->values);
    own->tracing.results = locator_for_tracer(&own->locator);
    return true;
}

static bool run(struct trace_source *source, const struct trace_request *request,
                struct error *error)
{
    struct command_source *own = (struct command_source *)source;
    own->tracing.wants_accesses = request->wants_accesses;
    own->tracing.wants_system_calls = request->wants_system_calls;
    own->tracing.has_enough = request->has_enough;
    if (!tracer_run(&own->tracing, &request->sink, &source->result, error))
        return false;
    source->result.damaged |= own->has_damaged_values;
    if (own->tracing.launcher->review)
        own->tracing.launcher->review(source, &own->tracing);
    leaks_review(source, own->tracing.is_hermetic);
    return true;
}

static void close_source(struct trace_source *source)
{
    struct command_source *own = (struct command_source *)source;
    g_clear_pointer(&source->values, joiner_free);
    program_free(own->program);
    launch_clear(&own->launch);
}

static bool check_output(const struct trace_source *source, const struct output_file *output,
                         struct error *error)
{
    const struct tracer_options *tracing = &((const struct command_source *)source)->tracing;
    /* An argument is the program's input, or a file that it is about to write. */
    for (char *const *word = tracing->arguments + 1; *word; word++) {
        if (path_is_in_argument(output->path, *word, ".")) {
            error_set(error, "writing '%s' would replace a file that the command names: %s",
                      output->path, *word);
            return error_advise(error, "choose another file for the output");
        }
    }
    g_autofree char *input = g_strdup_printf("/proc/self/fd/%d", tracing->input);
    return output_file_spares(output, tracing->program->path, "the program", error) &&
           output_file_spares(output, input, "the program's stdin", error) &&
           (!tracing->qemu || output_file_spares(output, tracing->qemu, "QEMU", error));
}

static char *advise_on_illegal(const struct trace_source *source, const struct encoding *encoding)
{
    const struct tracer_options *tracing = &((const struct command_source *)source)->tracing;
    return tracing->launcher->advise_on_illegal(tracing, encoding);
}

struct trace_source *command_source_open(const struct source_options *options, char *const *command,
                                         struct error *error)
{
    struct command_source *own = g_new0(struct command_source, 1);
    struct trace_source *source = &own->source;
    *source = (struct trace_source){prepare,
                                    run,
                                    close_source,
                                    check_output,
                                    advise_on_illegal,
                                    .capabilities = SOURCE_LIVE | SOURCE_TRACED | SOURCE_HERMETIC |
                                                    SOURCE_VALUES | SOURCE_SYSTEM_CALLS};
    if (script_follow_command(&own->launch, command, error))
        own->program = program_find(own->launch.path, error);
    const struct launcher *launcher =
        own->program ? tracer_choose(own->program->arch, options->tracer, options->qemu, error)
                     : NULL;
    char sysroot[PATH_MAX];
    if (!launcher || (launcher->check_program && !launcher->check_program(own->program, error)) ||
        !sysroot_choose(own->program, options->sysroot, sysroot, error) ||
        (options->is_hermetic && !check_descriptors(error))) {
        trace_source_close(source);
        return NULL;
    }
    trace_source_init(
        source, (struct trace_setting){.arch = own->program->arch,
                                       .command = g_strdupv((char **)command),
                                       .hermetic_variables =
                                           options->is_hermetic ? hermetic_environment() : NULL,
                                       .program = g_strdup(own->program->path),
                                       .sysroot = sysroot[0] ? g_strdup(sysroot) : NULL,
                                       .guest_cpu = g_strdup(options->guest_cpu),
                                       .tracer = launcher->name,
                                       .cores = options->cores,
                                       .is_static = !own->program->interpreter});
    own->is_tracer_named = options->tracer != NULL;
    own->keeps_values = options->keeps_values;
    own->tracing = (struct tracer_options){.launcher = launcher,
                                           .program = own->program,
                                           .arguments = own->launch.arguments,
                                           .environment = source->setting.hermetic_variables,
                                           .qemu = options->qemu,
                                           .sysroot = options->sysroot,
                                           .guest_cpu = options->guest_cpu,
                                           .input = options->input,
                                           .output = options->output,
                                           .process_tree = source->process_tree,
                                           .is_hermetic = options->is_hermetic,
                                           .cores = options->cores,
                                           .origin = options->origin,
                                           .keeps_exec_arguments = options->keeps_exec_arguments};
    return source;
}
