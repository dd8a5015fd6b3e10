#include "cli/cli.h"

#include "views/render/annotation.h"

struct annotate_options {
    struct output output;
    const char *function;
    GPtrArray *directories;
    int order, content; /* the order is -1 until it is chosen */
};

static const char *const orders[] = {
    [ANNOTATION_BY_ADDRESS] = "address", [ANNOTATION_BY_SOURCE] = "source", NULL};
static const char *const contents[] = {
    [CONTENT_BOTH] = "both", [CONTENT_SOURCE] = "source", [CONTENT_ASSEMBLY] = "assembly", NULL};

static bool add_directory(void *field, const struct given_option *given, struct error *error)
{
    return g_file_test(given->value, G_FILE_TEST_IS_DIR)
               ? option_append(field, given, error)
               : error_set(error, "--source-dir %s is not a directory", given->value);
}

static bool parse(int argc, char **argv, struct annotate_options *options, struct error *error)
{
    if (!cli_parse(&command_annotate, argc, argv, options, error))
        return false;
    if (options->function && !*options->function)
        return cli_usage_error(&command_annotate, error, "--function needs a name");
    if (argc - optind > SIDE_COUNT)
        return cli_usage_error(&command_annotate, error, "annotate reads one profile or two");
    if (options->order < 0)
        options->order =
            options->content == CONTENT_SOURCE ? ANNOTATION_BY_SOURCE : ANNOTATION_BY_ADDRESS;
    g_ptr_array_add(options->directories, NULL);
    return true;
}

static int annotate(int argc, char **argv)
{
    g_autoptr(GPtrArray) directories = g_ptr_array_new();
    struct annotate_options options = {
        .output = output_to(stdout), .directories = directories, .order = -1};
    struct error error;
    if (!parse(argc, argv, &options, &error))
        return cli_fail(&error);
    char *default_path = DEFAULT_PROFILE;
    struct annotation_choice *choice = annotation_choice_new(
        optind < argc ? argv + optind : &default_path, (size_t)MAX(argc - optind, 1),
        options.output.cpu, options.function, (const char *const *)directories->pdata, &error);
    if (!choice)
        return cli_fail(&error);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    struct annotation_style style = {(enum annotation_order)options.order,
                                     (enum annotation_content)options.content};
    render_annotations(&options.output, choice, style, warnings);
    for (guint i = 0; i < warnings->len; i++)
        cli_warn("%s", (const char *)warnings->pdata[i]);
    annotation_choice_free(choice);
    return STATUS_OK;
}

#define OPTIONS struct annotate_options
static const struct command_option option_table[] = {
    {"function", "NAME", SETS(option_once, function),
     .help = "this function, or its inlined copies if it has no other"},
    {"show", "WHAT", SETS(option_choice, content), .choices = contents,
     .help = "both (the default), source or assembly"},
    {"order", "ORDER", SETS(option_choice, order), .choices = orders,
     .help = "address (the default), or source: each line once, with all its instructions (the "
             "default for --show source)"},
    {"source-dir", "DIR", SETS(add_directory, directories),
     .help = "also look here for sources that have moved; may be repeated"},
    CHOOSE_CPU_OPTION(output.cpu),
    FORMAT_OPTION(output.format),
    {"top", "N", SETS(option_top, output.top), .help = "show N functions, or `all`"},
    {0},
};

const struct command command_annotate = {
    .name = "annotate",
    .summary = "show source and assembly with the cost of each line",
    .usage = "takt annotate [OPTION]... [PROFILE [NEW_PROFILE]]",
    .description =
        "Interleaves the source and assembly of the three costliest functions. Each line has\n"
        "its cycles, their share of the function and main cause, its executions, its misses\n"
        "in the L1D, LLC and L1I caches, and its mispredicts. With two profiles, shows both\n"
        "versions of the functions that changed most. PROFILE is by default " DEFAULT_PROFILE ".\n",
    .options = option_table,
    .run = annotate,
};
