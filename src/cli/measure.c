#include "views/render/measure.h"
#include "cli/measure_noise.h"
#include "cli/measure_program.h"
#include "cli/native_cpu.h"
#include "cli/snippet_options.h"
#include "host/calibrate/machine.h"

#include <elf.h>
#include <string.h>

enum {
    MAX_SECONDS = 3600,
    MANY_SNIPPETS = 100,
};

static const double SECONDS_FOR_SNIPPETS = 3, SECONDS_AMONG_MANY = 0.25, SECONDS_FOR_PROGRAM = 10;

struct measure_options {
    struct snippet_request snippets;
    struct noise_options noise;
    struct output output;
    double seconds; /* 0 unless given */
    bool skips_estimate;
    const char *region; /* NULL without one */
    char **command;     /* NULL without one */
};

static bool parse_seconds(void *field, const struct given_option *given, struct error *error)
{
    double *seconds = field;
    char *end;
    *seconds = g_ascii_strtod(given->value, &end);
    return (!*end && *seconds > 0 && *seconds <= MAX_SECONDS) ||
           cli_usage_error(&command_measure, error,
                           "--seconds takes a number above 0 and up to %d, not '%s'", MAX_SECONDS,
                           given->value);
}

static bool is_elf(const char *path)
{
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    char start[SELFMAG];
    bool has_magic = fread(start, SELFMAG, 1, file) == 1 && memcmp(start, ELFMAG, SELFMAG) == 0;
    fclose(file);
    return has_magic;
}

static bool names_a_program(const struct snippet_request *snippets)
{
    for (unsigned i = 0; i < snippets->inputs->len; i++) {
        const struct snippet_input *input =
            &g_array_index(snippets->inputs, struct snippet_input, i);
        if (input->kind == INPUT_FILE && is_elf(input->text))
            return true;
    }
    return false;
}

static const char *find_conflict(const struct measure_options *options)
{
    const struct snippet_request *snippets = &options->snippets;
    const struct noise_options *noise = &options->noise;
    int jobs = (snippets->inputs->len > 0) + (options->command != NULL) + noise->is_wanted;
    if (names_a_program(snippets))
        return "to measure a program, put `--` before it: takt measure -- PROGRAM";
    if (jobs != 1)
        return jobs ? "measure takes only one of snippets, `-- PROGRAM` and --noise"
                    : "measure needs a snippet, `-- PROGRAM` or --noise";
    if (options->region && !options->command)
        return "--region needs `-- PROGRAM`";
    if (!noise->is_wanted && (noise->samples || noise->ensembles))
        return "--samples and --ensembles need --noise";
    if (noise->is_wanted && (options->seconds || options->skips_estimate || snippets->cpu))
        return "--seconds, --no-estimate and --cpu do not apply to --noise";
    if (!snippets->inputs->len &&
        (snippets->variables->len || snippets->setups->len || snippets->with_files->len ||
         snippets->flag_sets->len || snippets->compiler))
        return "--var, --setup, --with, --cc and --cflags need a snippet";
    return NULL;
}

static bool parse(int argc, char **argv, struct measure_options *options, struct error *error)
{
    if (!cli_parse(&command_measure, argc, argv, options, error))
        return false;
    options->command = optind < argc ? argv + optind : NULL;
    const char *conflict = find_conflict(options);
    return !conflict || cli_usage_error(&command_measure, error, "%s", conflict);
}

struct host {
    const char *cpu;     /* NULL if takt does not know it */
    unsigned core_width; /* 0 unless it is known for certain */
};

static struct host identify_host(void)
{
    struct error ignored;
    const char *calibrated = native_cpu_cached(),
               *name = calibrated ? calibrated : machine_cpu_name();
    struct cpu *cpu = name ? cpu_load(name, arch_of_host(), &ignored) : NULL;
    if (!cpu)
        return (struct host){0};
    /* Arm's systems mix cores of very different widths under one name, and seldom share them. */
    bool is_known = (cpu->quality == QUALITY_CALIBRATED || cpu->quality == QUALITY_PUBLISHED) &&
                    cpu->arch == arch_named("x86_64");
    struct host host = {name, is_known ? cpu->parameters.rename_width : 0};
    cpu_free(cpu);
    return host;
}

static bool check_cpu(const char *name, struct error *error)
{
    struct cpu *cpu = cpu_load(name, NULL, error);
    if (!cpu)
        return false;
    const struct arch *arch = cpu->arch;
    cpu_free(cpu);
    if (arch == arch_of_host())
        return true;
    error_set(error, "%s is an %s CPU, whose code this machine cannot run natively", name,
              arch->name);
    return error_advise(error, "`takt snippet` and `takt run` estimate such code");
}

static int measure_snippets(const struct measure_options *options, unsigned core_width)
{
    struct error error;
    struct snippet_set *set = snippet_set_new(&options->snippets, &error);
    if (!set)
        return cli_fail(&error);
    double by_default =
        set->snippets->len > MANY_SNIPPETS ? SECONDS_AMONG_MANY : SECONDS_FOR_SNIPPETS;
    struct native_options native = {core_width, options->seconds ? options->seconds : by_default,
                                    !options->skips_estimate};
    struct native_results results;
    int status = STATUS_OK;
    if (native_measure(set, &native, &results, &error))
        measure_print_snippets(set, &results, &options->output);
    else
        status = cli_fail(&error);
    fflush(options->output.file);
    for (unsigned i = 0; i < set->snippets->len; i++) {
        const struct snippet *snippet = set->snippets->pdata[i];
        if (snippet->failure) {
            snippet_print_failure(snippet);
            status = STATUS_ERROR;
        }
    }
    g_free(results.each);
    snippet_set_free(set);
    return status;
}

static int dispatch(struct measure_options *options)
{
    if (options->noise.is_wanted)
        return measure_noise(&options->noise, &options->output);
    struct snippet_request *snippets = &options->snippets;
    struct error error;
    if (!native_cpu_resolve(&snippets->cpu, &error) ||
        (snippets->cpu && !check_cpu(snippets->cpu, &error)))
        return cli_fail(&error);
    struct host host = identify_host();
    const char *cpu = snippets->cpu ? snippets->cpu : host.cpu;
    if (options->command) {
        struct program_request program = {
            .command = options->command,
            .region = options->region,
            .cpu = cpu,
            .core_width = host.core_width,
            .max_seconds = options->seconds ? options->seconds : SECONDS_FOR_PROGRAM,
            .counts = !options->skips_estimate,
        };
        return measure_program(&program, &options->output);
    }
    snippets->cpu = cpu;
    snippets->arch = arch_of_host();
    snippets->is_looped = true;
    return measure_snippets(options, host.core_width);
}

static int measure(int argc, char **argv)
{
    struct measure_options options = {.output = output_to(stdout)};
    snippet_options_init(&options.snippets);
    struct error error;
    int status = parse(argc, argv, &options, &error) ? dispatch(&options) : cli_fail(&error);
    snippet_options_clear(&options.snippets);
    return status;
}

#define OPTIONS struct measure_options
static const struct command_option option_table[] = {
    GROUP(snippet_option_table, snippets),
    {"region", "NAME", SETS(option_once, region),
     .help = "time only the program's code from TAKT_BEGIN(\"NAME\") to TAKT_END()"},
    {"seconds", "N", SETS(parse_seconds, seconds),
     .help = "how long to wait for a stable result (3; 10 for a program)"},
    {"no-estimate", NULL, STORES(skips_estimate),
     .help = "skip the estimate, or a program's instruction count"},
    GROUP(noise_option_table, noise),
    GROUP(output_option_table, output),
    {0},
};

const struct command command_measure = {
    .name = "measure",
    .summary = "time snippets or a program on this processor, in core cycles",
    .usage = "takt measure [OPTION]... SNIPPET...\n"
             "takt measure [OPTION]... [--region NAME] -- PROGRAM [ARGUMENT]...\n"
             "takt measure --noise",
    .description =
        "Runs code on this processor until its cycles are stable, or says why they are not.\n"
        "A snippet gets an interval, and the estimate for this CPU (or --cpu) beside it.\n"
        "A program is run again and again, with the same stdin and no output, and gets a\n"
        "MIPS rating. It needs neither root nor performance counters.\n",
    .options = option_table,
    .operands = OPERANDS_IN_PLACE,
    .run = measure,
};
