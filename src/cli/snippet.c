#include "cli/native_cpu.h"
#include "cli/snippet_options.h"

#include "cli/run_options.h"
#include "views/render/snippet.h"

enum {
    MAX_SHOWN_IN_DETAIL = 8
};

struct options {
    struct snippet_request request;
    struct output output;
    double clock_ghz; /* 0 for the CPU's */
    bool has_timeline;
    char *changes;
};

static bool choose_arch(void *field, const struct given_option *given, struct error *error)
{
    struct snippet_request *request = field;
    const char *name = given->value;
    request->arch = arch_named(name);
    if (request->arch)
        return true;
    g_autoptr(GString) names = g_string_new(NULL);
    for (const struct arch *const *arch = arch_all; *arch; arch++)
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", (*arch)->name);
    error_set(error, "unknown architecture '%.100s'", name);
    return error_advise(error, "--arch takes one of: %s", names->str);
}

static bool parse(int argc, char **argv, struct options *options, struct error *error)
{
    if (!cli_parse(&command_snippet, argc, argv, options, error))
        return false;
    for (; optind < argc; optind++)
        snippet_options_add_input(&options->request, INPUT_FILE, argv[optind]);
    if (!options->request.inputs->len)
        return cli_usage_error(&command_snippet, error,
                               "snippet needs code: -c, --asm, --hex, --hex-file or a file");
    options->request.changes = options->changes;
    return native_cpu_resolve(&options->request.cpu, error);
}

static int estimate(const struct options *options, struct snippet_set *set)
{
    g_autoptr(GArray) outcomes =
        outcomes_of(set, options->has_timeline || set->snippets->len <= MAX_SHOWN_IN_DETAIL);
    struct snippet_view view = {
        .set = set,
        .outcomes = (struct snippet_outcome *)outcomes->data,
        .count = outcomes->len,
        .clock_ghz = options->clock_ghz ? options->clock_ghz : set->cpu->parameters.clock_ghz,
        .has_timeline = options->has_timeline,
    };
    render_snippets(&options->output, &view);
    if (options->output.format == FORMAT_CSV && set->cpu->caveat)
        cli_warn("%s", set->cpu->caveat);
    int status = STATUS_OK;
    for (size_t i = 0; i < view.count; i++) {
        if (view.outcomes[i].snippet->failure) {
            snippet_print_failure(view.outcomes[i].snippet);
            status = STATUS_ERROR;
        }
    }
    return status;
}

static int snippet(int argc, char **argv)
{
    struct options options = {.output = output_to(stdout)};
    snippet_options_init(&options.request);
    struct error error;
    struct snippet_set *set =
        parse(argc, argv, &options, &error) ? snippet_set_new(&options.request, &error) : NULL;
    int status = set ? estimate(&options, set) : cli_fail(&error);
    snippet_set_free(set);
    snippet_options_clear(&options.request);
    g_free(options.changes);
    return status;
}

#define OPTIONS struct options
static const struct command_option option_table[] = {
    GROUP(snippet_option_table, request),
    SET_OPTION(SETS(option_change, changes)),
    {"arch", "NAME", SETS(choose_arch, request),
     .help = "the architecture, as in mipsel; by default that of --cpu"},
    {"timeline", NULL, STORES(has_timeline),
     .help = "draw the first copies' way through the pipeline"},
    {"clock", "RATE", SETS(option_clock, clock_ghz),
     .help = "for nanoseconds, as in 3.2 (GHz) or 800MHz"},
    GROUP(output_option_table, output),
    {0},
};

const struct command command_snippet = {
    .name = "snippet",
    .summary = "estimate the cycles of a few lines of C, assembly or machine code",
    .usage = "takt snippet [OPTION]... (-c CODE | --asm TEXT | --hex BYTES | --hex-file FILE | "
             "FILE.c | FILE.s)...",
    .description =
        "Estimates what each snippet costs when it is executed back to back, and says what\n"
        "limits it. Several make a table. For example:\n"
        "\n"
        "  takt snippet --var 'long x' -c 'x *= x' -c 'x += x'\n",
    .options = option_table,
    .operands = OPERANDS_IN_PLACE,
    .run = snippet,
};
