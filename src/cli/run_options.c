#include "cli/run_options.h"

#include "cli/progress.h"
#include "machine/cpu/changes.h"
#include "profile/why_tables.h"
#include "run/regions/region_manifest.h"

#include <unistd.h>

enum {
    DEFAULT_TIMELINE_STEPS = 48
};

static void publish_functions(struct run_options *options)
{
    g_ptr_array_add(options->functions, NULL);
    options->estimate.selection.functions = (const char *const *)options->functions->pdata;
}

void run_options_init(struct run_options *options)
{
    *options = (struct run_options){
        .estimate = {.source = {.input = STDIN_FILENO, .output = STDOUT_FILENO},
                     .progress = &terminal_progress},
        .functions = g_ptr_array_new(),
        .regions = region_requests_new()};
    publish_functions(options);
}

void run_options_clear(struct run_options *options)
{
    g_ptr_array_unref(options->functions);
    g_array_unref(options->regions);
    g_free(options->changes);
}

static void add_function(struct run_options *options, const char *name)
{
    if (g_strv_contains(options->estimate.selection.functions, name))
        return;
    options->functions->pdata[options->functions->len - 1] = (char *)name;
    publish_functions(options);
}

static bool select_function(void *field, const struct given_option *given, struct error *error)
{
    (void)error;
    add_function(field, given->value);
    return true;
}

enum region_source {
    FROM_MARKS,
    FROM_RANGE,
    FROM_MANIFEST,
};

static bool add_regions(void *field, const struct given_option *given, struct error *error)
{
    struct run_options *options = field;
    GArray *regions = options->regions;
    unsigned known = regions->len;
    if (given->option->detail == FROM_MARKS)
        region_requests_add_marked(regions, given->value);
    else if (!(given->option->detail == FROM_RANGE
                   ? region_requests_add_range
                   : region_requests_add_manifest)(regions, given->value, error))
        return false;
    const struct region_request *requests = (struct region_request *)regions->data;
    for (unsigned i = known; i < regions->len; i++)
        if (requests[i].kind == REGION_FUNCTION)
            add_function(options, requests[i].symbol);
    options->estimate.selection.regions = requests;
    options->estimate.selection.region_count = regions->len;
    return true;
}

bool option_clock(void *field, const struct given_option *given, struct error *error)
{
    static const struct {
        const char *name;
        double in_ghz;
    } units[] = {{"", 1},       {"G", 1},      {"GHz", 1},  {"M", 1e-3},
                 {"MHz", 1e-3}, {"kHz", 1e-6}, {"Hz", 1e-9}};
    const char *text = given->value;
    double *ghz = field;
    char *unit;
    double number = g_ascii_strtod(text, &unit);
    unit += *unit == ' ';
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        *ghz = number * units[i].in_ghz;
        if (g_ascii_strcasecmp(unit, units[i].name) == 0 && *ghz >= 0.001 && *ghz <= 20)
            return true;
    }
    error_set_kind(error, ERROR_USAGE, "--clock '%s' is not a rate from 1 MHz to 20 GHz", text);
    return error_advise(error, "give it as 3.2GHz or 800MHz; a bare number is in GHz");
}

bool option_change(void *field, const struct given_option *given, struct error *error)
{
    char **changes = field;
    const char *text = given->value;
    struct changes checked = {0};
    if (!changes_read(&checked, text, error))
        return false;
    g_autofree char *before = *changes;
    *changes = before ? g_strconcat(before, ",", text, NULL) : g_strdup(text);
    return true;
}

bool option_tracer(void *field, const struct given_option *given, struct error *error)
{
    int index = cli_choose(given->flag, given->value, tracer_names, error);
    if (index >= 0)
        *(const char **)field = tracer_names[index];
    return index >= 0;
}

static bool parse_window(void *field, const struct given_option *given, struct error *error)
{
    struct estimate_options *estimate = field;
    const char *text = given->value;
    g_auto(GStrv) parts = g_strsplit(text, "+", 2);
    estimate->timeline_count = DEFAULT_TIMELINE_STEPS;
    if (parts[0] &&
        g_ascii_string_to_unsigned(parts[0], 10, 0, INT64_MAX, &estimate->timeline_start, NULL) &&
        (!parts[1] || g_ascii_string_to_unsigned(parts[1], 10, 1, TIMELINE_MAX_STEPS,
                                                 &estimate->timeline_count, NULL)))
        return true;
    error_set_kind(error, ERROR_USAGE,
                   "--timeline '%s' is not START or START+COUNT, with a COUNT from 1 to %d", text,
                   TIMELINE_MAX_STEPS);
    return error_advise(error, "5000+40 skips 5000 counted instructions, and keeps the next 40");
}

static bool parse_cores(void *field, const struct given_option *given, struct error *error)
{
    guint64 cores;
    if (!g_ascii_string_to_unsigned(given->value, 10, 1, MAX_SHOWN_CORES, &cores, NULL))
        return error_set_kind(error, ERROR_USAGE, "--cores '%s' is not a number from 1 to %d",
                              given->value, MAX_SHOWN_CORES);
    *(unsigned *)field = (unsigned)cores;
    return true;
}

static bool change_cpu(void *field, const struct given_option *given, struct error *error)
{
    struct run_options *options = field;
    if (!option_change(&options->changes, given, error))
        return false;
    options->estimate.changes = options->changes;
    return true;
}

static bool hide_progress(void *field, const struct given_option *given, struct error *error)
{
    (void)given, (void)error;
    ((struct estimate_options *)field)->progress = NULL;
    return true;
}

#define OPTIONS struct run_options
const struct command_option run_option_table[] = {
    FORCE_OPTION(estimate.forces_outputs),
    {"cpu", "CPU", STORES(estimate.cpu),
     .help = "a name from `takt cpus`, a description file, or native"},
    SET_OPTION(.set = change_cpu),
    {"engine", "ENGINE", SETS(option_choice, estimate.engine), .choices = engine_names,
     .help = "fast (the default) estimates cycles; count only counts; mca is LLVM's own model, a "
             "slow baseline"},
    {"function", "NAME", .set = select_function,
     .help = "count only this function and what it calls; may be repeated"},
    {"range", "A-B", .set = add_regions, .detail = FROM_RANGE,
     .help = "likewise, from the instruction at address A to the one at B"},
    {"regions", "FILE", .set = add_regions, .detail = FROM_MANIFEST,
     .help = "likewise, the regions of a manifest in either of MCAD's forms"},
    {"region", "NAME", .set = add_regions, .detail = FROM_MARKS,
     .help = "likewise, the code between TAKT_BEGIN(\"NAME\") and TAKT_END()"},
    {"only-main", NULL, STORES(estimate.selection.only_main),
     .help = "count only the executable's own code, not its libraries'"},
    {"no-warming", NULL, STORES(estimate.fast.skips_outside),
     .help = "with a selection, skip the rest, which is faster but starts cold"},
    {"sample", NULL, STORES(estimate.fast.samples),
     .help = "time only windows of a long run, and give a confidence interval"},
    {"hermetic", NULL, STORES(estimate.source.is_hermetic),
     .help = "fix the environment, stack, random bytes and clock, so that the result is the same "
             "for any folder, user or machine; TAKT_KEEP_ENV=A,B passes those variables on"},
    {"cores", "N", SETS(parse_cores, estimate.source.cores),
     .help = "how many cores the program sees and its threads share; by default each thread has "
             "its own"},
    {"values", NULL, STORES(estimate.source.keeps_values),
     .help = "record each instruction's results, for `takt values`"},
    {"max-distinct", "N", STORES(estimate.max_distinct),
     .help = "of them, the different ones to count for each instruction"},
    {"max-sequence", "N", STORES(estimate.max_sequence), .help = "and how many to keep in order"},
    {"max-instructions", "N", STORES(estimate.max_instructions),
     .help = "end the program once N instructions are counted"},
    {"no-calls", NULL, STORES(estimate.drops_calls),
     .help = "leave out the call graph, which is a little faster"},
    {"exec-arguments", NULL, STORES(estimate.source.keeps_exec_arguments),
     .help = "record the arguments of each program that the command starts, and not just its name; "
             "they may hold secrets"},
    {"no-progress", NULL, SETS(hide_progress, estimate),
     .help = "do not count the instructions of a long run on the terminal"},
    {"timeline", "START[+COUNT]", SETS(parse_window, estimate),
     .help = "keep the times of COUNT (48) instructions, after START counted ones, for `takt why "
             "--timeline`"},
    {"clock", "RATE", SETS(option_clock, estimate.clock_ghz),
     .help = "for estimated time, as in 3.2 (GHz) or 800MHz"},
    TRACER_OPTION(estimate.source.tracer),
    {"guest-cpu", "MODEL", STORES(estimate.source.guest_cpu),
     .help = "other features for the program to see, in the form of QEMU's -cpu"},
    {"sysroot", "DIR", STORES(estimate.source.sysroot),
     .help = "where a cross-compiled program's libraries are"},
    {"qemu", "PATH", STORES(estimate.source.qemu),
     .help = "the qemu-user to run it under; implies --tracer qemu"},
    {0},
};
