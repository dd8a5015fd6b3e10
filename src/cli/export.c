#include "cli/cli.h"

#include "base/paths.h"
#include "views/export/html.h"
#include "views/export/kinds.h"
#include "views/export/source.h"

#include <glib.h>
#include <stdlib.h>
#include <unistd.h>

enum target {
    TARGET_CALLGRIND,
    TARGET_PPROF,
    TARGET_FOLDED,
    TARGET_TRACE,
    TARGET_HTML,
};

static const char *const target_names[] = {"callgrind", "pprof", "folded", "trace", "html", NULL};

static const struct output_kind *const target_kinds[] = {
    [TARGET_CALLGRIND] = &callgrind_kind, [TARGET_PPROF] = &pprof_kind,
    [TARGET_FOLDED] = &folded_kind,       [TARGET_TRACE] = &chrome_trace_kind,
    [TARGET_HTML] = &profile_page_kind,
};

struct export_options {
    const char *cpu;
    int target;                /* -1 until given */
    struct output_file output; /* its path is NULL for stdout */
    const char *path;
    const char *base_path; /* NULL unless a diff is wanted */
};

static bool parse(int argc, char **argv, struct export_options *options, struct error *error)
{
    const struct command *command = &command_export;
    if (!cli_parse(command, argc, argv, options, error))
        return false;
    if (options->target < 0)
        return cli_usage_error(command, error,
                               "export needs --to callgrind, pprof, folded, trace or html");
    if (g_strcmp0(options->output.path, "-") == 0)
        options->output.path = NULL;
    options->output.kind = target_kinds[options->target];
    int operands = argc - optind;
    if (operands > (options->target == TARGET_HTML ? 2 : 1))
        return cli_usage_error(command, error, "export reads one profile, or with --to html two");
    options->path = operands ? argv[argc - 1] : DEFAULT_PROFILE;
    options->base_path = operands == 2 ? argv[optind] : NULL;
    return true;
}

static bool check_output(const struct export_options *options, struct error *error)
{
    const char *path = options->output.path;
    if (!path && options->target == TARGET_PPROF && isatty(STDOUT_FILENO)) {
        error_set_kind(error, ERROR_USAGE, "pprof's format is binary, and stdout is a terminal");
        return error_advise(error, "name a file, as in -o takt.pb.gz");
    }
    if (!path)
        return true;
    if (path_is_same_file(path, options->path) ||
        (options->base_path && path_is_same_file(path, options->base_path)))
        return cli_usage_error(&command_export, error, "-o '%s' would replace the profile itself",
                               path);
    return output_file_check(&options->output, error);
}

static bool check_against_profiles(const struct export_options *options, struct profile *profile,
                                   struct profile *base, struct error *error)
{
    const struct output_file *output = &options->output;
    if (options->target == TARGET_FOLDED)
        return export_spares_named_files(output, profile, options->path, error);
    /* Unforced, a source has been refused as no page. */
    return options->target != TARGET_HTML || !output->is_forced ||
           (export_spares_sources(output, profile, error) &&
            (!base || export_spares_sources(output, base, error)));
}

static bool convert(FILE *out, enum target target, struct profile *profile, struct profile *base,
                    struct error *error)
{
    static bool (*const writers[])(FILE *, struct export_source *, struct error *) = {
        [TARGET_CALLGRIND] = export_callgrind,
        [TARGET_PPROF] = export_pprof,
        [TARGET_FOLDED] = export_folded,
        [TARGET_TRACE] = export_trace,
    };
    if (target == TARGET_HTML)
        return export_html(out, profile, base, error);
    struct export_source *source = export_source_new(profile, error);
    if (!source)
        return false;
    bool is_done = writers[target](out, source, error);
    for (guint i = 0; is_done && i < source->warnings->len; i++)
        cli_warn("%s", (char *)source->warnings->pdata[i]);
    export_source_free(source);
    return is_done;
}

/* Nothing leaves until all is ready, so a damaged profile gives no half of a file. */
static bool deliver(const struct export_options *options, struct profile *profile,
                    struct profile *base, struct error *error)
{
    const struct output_file *output = &options->output;
    if (output->path && !check_against_profiles(options, profile, base, error))
        return false;
    if (!cli_check_analysed(profile, "calls", error)) {
        if (options->target == TARGET_TRACE)
            return false;
        cli_warn("%s", error->message);
    }
    char *data = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&data, &size);
    if (!memory)
        return error_set(error, "out of memory");
    bool is_done = convert(memory, (enum target)options->target, profile, base, error);
    bool is_whole = !ferror(memory);
    if ((fclose(memory) != 0 || !is_whole) && is_done)
        is_done = error_set(error, "out of memory");
    if (is_done && output->path)
        is_done = output_file_write(output, data, size, error);
    else if (is_done)
        fwrite(data, 1, size, stdout);
    free(data);
    return is_done;
}

static int export(int argc, char **argv)
{
    struct export_options options = {.target = -1};
    struct error error;
    if (!parse(argc, argv, &options, &error) || !check_output(&options, &error))
        return cli_fail(&error);
    struct profile *base =
        options.base_path ? profile_open_for(options.base_path, options.cpu, &error) : NULL;
    if (options.base_path && !base)
        return cli_fail(&error);
    struct profile *profile = profile_open_for(options.path, options.cpu, &error);
    bool is_done = profile && deliver(&options, profile, base, &error);
    if (profile)
        profile_close(profile);
    if (base)
        profile_close(base);
    return is_done ? STATUS_OK : cli_fail(&error);
}

#define OPTIONS struct export_options
static const struct command_option option_table[] = {
    {"to", "FORMAT", SETS(option_choice, target), .choices = target_names,
     .help = "callgrind, pprof, folded, trace or html"},
    {"output", "FILE", STORES(output.path), .letter = 'o',
     .help = "where to write it, instead of stdout"},
    FORCE_OPTION(output.is_forced),
    CHOOSE_CPU_OPTION(cpu),
    {0},
};

const struct command command_export = {
    .name = "export",
    .summary = "write a profile as a web page, or for another viewer",
    .usage = "takt export --to FORMAT [-o FILE] [PROFILE]\n"
             "takt export --to html [-o FILE] BASE NEW",
    .description = "PROFILE is what `takt run` wrote, by default " DEFAULT_PROFILE ".\n"
                   "\n"
                   "  callgrind  for KCachegrind: all costs by line and instruction, with calls\n"
                   "  pprof      for pprof: stacks, with lines and inlined functions\n"
                   "  folded     for flame graph tools: a line for each stack\n"
                   "  trace      for Perfetto and chrome://tracing: calls on a timeline\n"
                   "  html       one page that works offline; with two profiles, what changed\n",
    .options = option_table,
    .run = export,
};
