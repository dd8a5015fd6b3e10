#include "cli/run_options.h"

#include "cli/progress.h"
#include "machine/cpu/changes.h"
#include "profile/why_tables.h"
#include "run/regions/region_manifest.h"

#include <unistd.h>

const struct command_option run_option_table[] = {
    FORCE_OPTION(OPTION_RUN_FORCE),
    {"cpu", OPTION_CPU, "CPU", .help = "a name from `takt cpus`, a description file, or native"},
    SET_OPTION,
    {"engine", OPTION_ENGINE, "ENGINE", engine_names,
     .help = "fast (the default) estimates cycles; count only counts; mca is LLVM's own model, a "
             "slow baseline"},
    {"function", OPTION_FUNCTION, "NAME",
     .help = "count only this function and what it calls; may be repeated"},
    {"range", OPTION_RANGE, "A-B",
     .help = "likewise, from the instruction at address A to the one at B"},
    {"regions", OPTION_REGIONS, "FILE",
     .help = "likewise, the regions of a manifest in either of MCAD's forms"},
    {"region", OPTION_RUN_REGION, "NAME",
     .help = "likewise, the code between TAKT_BEGIN(\"NAME\") and TAKT_END()"},
    {"only-main", OPTION_ONLY_MAIN,
     .help = "count only the executable's own code, not its libraries'"},
    {"no-warming", OPTION_NO_WARMING,
     .help = "with a selection, skip the rest, which is faster but starts cold"},
    {"sample", OPTION_SAMPLE,
     .help = "time only windows of a long run, and give a confidence interval"},
    {"hermetic", OPTION_HERMETIC,
     .help = "fix the environment, stack, random bytes and clock, so that the result is the same "
             "for any folder, user or machine; TAKT_KEEP_ENV=A,B passes those variables on"},
    {"values", OPTION_VALUES, .help = "record each instruction's results, for `takt values`"},
    {"max-distinct", OPTION_MAX_DISTINCT, "N",
     .help = "of them, the different ones to count for each instruction"},
    {"max-sequence", OPTION_MAX_SEQUENCE, "N", .help = "and how many to keep in order"},
    {"max-instructions", OPTION_MAX_INSTRUCTIONS, "N",
     .help = "end the program once N instructions are counted"},
    {"no-calls", OPTION_NO_CALLS, .help = "leave out the call graph, which is a little faster"},
    {"exec-arguments", OPTION_EXEC_ARGUMENTS,
     .help = "record the arguments of each program that the command starts, and not just its name; "
             "they may hold secrets"},
    {"no-progress", OPTION_NO_PROGRESS,
     .help = "do not count the instructions of a long run on the terminal"},
    {"timeline", OPTION_RUN_TIMELINE, "START[+COUNT]",
     .help = "keep the times of COUNT (48) instructions, after START counted ones, for `takt why "
             "--timeline`"},
    {"clock", OPTION_CLOCK, "RATE", .help = "for estimated time, as in 3.2 (GHz) or 800MHz"},
    {"guest-cpu", OPTION_GUEST_CPU, "MODEL",
     .help = "QEMU's -cpu, where the program should see other features"},
    {"sysroot", OPTION_SYSROOT, "DIR", .help = "where a cross-compiled program's libraries are"},
    {"qemu", OPTION_QEMU, "PATH", .help = "the qemu-user to run it under"},
    {0},
};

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

static bool add_regions(struct run_options *options, int option, const char *value,
                        struct error *error)
{
    GArray *regions = options->regions;
    unsigned known = regions->len;
    if (option == OPTION_RUN_REGION)
        region_requests_add_marked(regions, value);
    else if (!(option == OPTION_RANGE ? region_requests_add_range
                                      : region_requests_add_manifest)(regions, value, error))
        return false;
    const struct region_request *requests = (struct region_request *)regions->data;
    for (unsigned i = known; i < regions->len; i++)
        if (requests[i].kind == REGION_FUNCTION)
            add_function(options, requests[i].symbol);
    options->estimate.selection.regions = requests;
    options->estimate.selection.region_count = regions->len;
    return true;
}

bool run_options_parse_clock(const char *text, double *ghz, struct error *error)
{
    static const struct {
        const char *name;
        double in_ghz;
    } units[] = {{"", 1},       {"G", 1},      {"GHz", 1},  {"M", 1e-3},
                 {"MHz", 1e-3}, {"kHz", 1e-6}, {"Hz", 1e-9}};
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

static bool parse_count(const char *option, const char *text, uint64_t *count, struct error *error)
{
    return g_ascii_string_to_unsigned(text, 10, 1, INT64_MAX, count, NULL) ||
           error_set_kind(error, ERROR_USAGE, "%s '%s' is not a whole number above 0", option,
                          text);
}

bool run_options_add_change(char **changes, const char *text, struct error *error)
{
    struct changes checked = {0};
    if (!changes_read(&checked, text, error))
        return false;
    g_autofree char *before = *changes;
    *changes = before ? g_strconcat(before, ",", text, NULL) : g_strdup(text);
    return true;
}

static bool parse_window(const char *text, struct estimate_options *estimate, struct error *error)
{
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

bool run_options_apply(struct run_options *options, int option, const char *value,
                       struct error *error)
{
    struct estimate_options *estimate = &options->estimate;
    switch (option) {
    case OPTION_CPU:
        estimate->cpu = value;
        return true;
    case OPTION_SET:
        if (!run_options_add_change(&options->changes, value, error))
            return false;
        estimate->changes = options->changes;
        return true;
    case OPTION_RUN_TIMELINE:
        return parse_window(value, estimate, error);
    case OPTION_ENGINE: {
        int chosen = cli_choose("--engine", value, engine_names, error);
        estimate->engine = (enum engine_kind)MAX(chosen, 0);
        return chosen >= 0;
    }
    case OPTION_FUNCTION:
        add_function(options, value);
        return true;
    case OPTION_RANGE:
    case OPTION_REGIONS:
    case OPTION_RUN_REGION:
        return add_regions(options, option, value, error);
    case OPTION_ONLY_MAIN:
        estimate->selection.only_main = true;
        return true;
    case OPTION_SAMPLE:
        estimate->fast.samples = true;
        return true;
    case OPTION_NO_WARMING:
        estimate->fast.skips_outside = true;
        return true;
    case OPTION_HERMETIC:
        estimate->source.is_hermetic = true;
        return true;
    case OPTION_VALUES:
        estimate->source.keeps_values = true;
        return true;
    case OPTION_MAX_DISTINCT:
        return parse_count("--max-distinct", value, &estimate->max_distinct, error);
    case OPTION_MAX_SEQUENCE:
        return parse_count("--max-sequence", value, &estimate->max_sequence, error);
    case OPTION_MAX_INSTRUCTIONS:
        return parse_count("--max-instructions", value, &estimate->max_instructions, error);
    case OPTION_NO_CALLS:
        estimate->drops_calls = true;
        return true;
    case OPTION_EXEC_ARGUMENTS:
        estimate->source.keeps_exec_arguments = true;
        return true;
    case OPTION_NO_PROGRESS:
        estimate->progress = NULL;
        return true;
    case OPTION_CLOCK:
        return run_options_parse_clock(value, &estimate->clock_ghz, error);
    case OPTION_GUEST_CPU:
        estimate->source.guest_cpu = value;
        return true;
    case OPTION_SYSROOT:
        estimate->source.sysroot = value;
        return true;
    case OPTION_RUN_FORCE:
        estimate->forces_outputs = true;
        return true;
    case OPTION_QEMU:
        estimate->source.qemu = value;
        return true;
    default:
        return false;
    }
}
