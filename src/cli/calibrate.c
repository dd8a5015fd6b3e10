#include "cli/cli.h"
#include "cli/native_cpu.h"

#include "views/render/table.h"

#include <glib.h>

enum {
    MAX_SECONDS = 3600,
};

struct options {
    struct calibrate_options calibrate;
    struct output output;
};

static bool parse_seconds(void *field, const struct given_option *given, struct error *error)
{
    const char *text = given->value;
    double *seconds = field;
    char *end;
    *seconds = g_ascii_strtod(text, &end);
    if (!*end && *seconds >= 1 && *seconds <= MAX_SECONDS)
        return true;
    return cli_usage_error(&command_calibrate, error, "--seconds '%s' is not a number from 1 to %d",
                           text, MAX_SECONDS);
}

static bool parse(int argc, char **argv, struct options *options, struct error *error)
{
    if (!cli_parse(&command_calibrate, argc, argv, options, error))
        return false;
    if (options->calibrate.is_kernel_only && !options->calibrate.path)
        return cli_usage_error(
            &command_calibrate, error,
            "--kernel needs -o FILE, since `native` describes the processor too");
    const struct calibrate_options *given = &options->calibrate;
    if (given->given_timings && !given->path)
        return cli_usage_error(&command_calibrate, error,
                               "--from-timings needs -o FILE, since `native` is this machine");
    if (given->given_timings && (given->saved_timings || given->is_kernel_only))
        return cli_usage_error(&command_calibrate, error,
                               "--from-timings times nothing, so it does not go with %s",
                               given->saved_timings ? "--save-timings" : "--kernel");
    return optind == argc || cli_usage_error(&command_calibrate, error,
                                             "calibrate takes no operand; name a file with -o");
}

static void fill_row(void *context, size_t row, struct cell *cells)
{
    const struct finding *finding = &((const struct calibration *)context)->findings[row];
    unsigned count = finding->count;
    cells[0] = cell_text(parameter_table[finding->target->parameter].name);
    cells[1] = cell_number(finding->value);
    cells[2] = cell_number(finding->inherited);
    cells[3] = cell_count(count);
    cells[4] = cell_if(count, cell_number(finding->readings[0]));
    cells[5] = cell_if(count, cell_number(finding->readings[count ? count - 1 : 0]));
    cells[6] = cell_if(count, cell_number(count ? finding_reading(finding) : 0));
    cells[7] = cell_text(finding->probe->name);
    cells[8] = cell_text(verdict_name(finding->verdict));
}

static json_t *score_json(const struct review_score *score)
{
    if (!score->is_known)
        return json_null();
    json_t *programs = json_array();
    for (unsigned i = 0; i < PROGRAMS_IN_A_SET; i++) {
        const struct scored_program *program = &score->programs[i];
        json_array_append_new(programs, json_pack("{s:s, s:f, s:f, s:f}", "name",
                                                  programs_name(PROGRAMS_SCORE, i), "host",
                                                  program->host, "inherited", program->inherited,
                                                  "calibrated", program->calibrated));
    }
    return json_pack("{s:f, s:f, s:b, s:o}", "inherited", score->inherited, "calibrated",
                     score->calibrated, "withheld", score->withholds, "programs", programs);
}

static void print_review(const struct calibration *calibration, const struct output *output)
{
    const struct review_score *score = &calibration->score;
    if (score->is_known)
        output_line(output, STYLE_PLAIN,
                    "mean error on %d small programs that no probe used: %.1f%%; %s has %.1f%%",
                    PROGRAMS_IN_A_SET, 100 * score->calibrated, calibration->host.nearest,
                    100 * score->inherited);
    else if (!calibration->is_kernel_only)
        output_line(output, STYLE_PLAIN, "not scored: its small programs could not all be timed");
    if (score->withholds)
        output_line(output, STYLE_PLAIN, "the core's new values are withheld, as they gave %.1f%%",
                    100 * score->with_core);
    for (unsigned i = 0; i < calibration->finding_count; i++) {
        const struct finding *finding = &calibration->findings[i];
        if (!verdict_is_overruled(finding->verdict))
            continue;
        g_autofree char *reason = finding_explain(finding);
        output_line(output, STYLE_PLAIN, "kept %s at %g, not %g: %s",
                    parameter_table[finding->target->parameter].name, finding->value,
                    finding_reading(finding), reason);
    }
}

static void print_findings(struct calibration *calibration, const char *path,
                           const struct output *output)
{
    static const struct column columns[] = {
        {"parameter", "parameter", COLUMN_TEXT, NULL},
        {"value", "value", COLUMN_NUMBER, NULL},
        {"inherited", "inherited", COLUMN_NUMBER, NULL},
        {"readings", "readings", COLUMN_COUNT, NULL},
        {"least", "least", COLUMN_NUMBER, NULL},
        {"most", "most", COLUMN_NUMBER, NULL},
        {"reading", "median", COLUMN_NUMBER, NULL},
        {"probe", "probe", COLUMN_TEXT, NULL},
        {"verdict", "verdict", COLUMN_TEXT, NULL},
    };
    const struct machine *host = &calibration->host;
    const struct opcode_results *opcodes = &calibration->opcodes;
    output_line(output, STYLE_STRONG,
                "%s: measured %u of %u parameters and %u of %u instruction forms; the rest is %s's",
                host->name, calibration_measured(calibration), calibration->finding_count,
                opcodes->measured, opcodes->measured + opcodes->unstable, host->nearest);
    output_line(output, STYLE_PLAIN, "wrote %s", path);
    if (calibration->has_one_core && !calibration->is_kernel_only)
        output_line(output, STYLE_PLAIN,
                    "the costs between cores are not measured: that needs two which share a cache");
    print_review(calibration, output);
    output_gap(output);
    struct table table = {.columns = columns,
                          .column_count = G_N_ELEMENTS(columns),
                          .row_count = calibration->finding_count,
                          .fill = fill_row,
                          .context = calibration};
    table_print(&table, output,
                json_pack("{s:i, s:s, s:s, s:o, s:b, s:i, s:i, s:o}", "schema_version", 1,
                          "processor", host->name, "inherits", host->nearest, "path",
                          json_text(path), "calibrated", calibration_is_sound(calibration),
                          "measured_forms", opcodes->measured, "unstable_forms", opcodes->unstable,
                          "score", score_json(&calibration->score)));
}

static int calibrate(int argc, char **argv)
{
    struct options options = {.calibrate.seconds = CALIBRATION_SECONDS,
                              .output = output_to(stdout)};
    struct calibration calibration = {0};
    struct error error;
    bool is_done = parse(argc, argv, &options, &error) &&
                   native_cpu_calibrate(&calibration, &options.calibrate, &error);
    if (is_done)
        print_findings(&calibration, options.calibrate.path, &options.output);
    calibration_clear(&calibration);
    return is_done ? STATUS_OK : cli_fail(&error);
}

#define OPTIONS struct options
static const struct command_option option_table[] = {
    {"output", "FILE", STORES(calibrate.path), .letter = 'o',
     .help = "write it to FILE instead, for --cpu FILE on any machine"},
    FORCE_OPTION(calibrate.is_forced),
    {"kernel", NULL, STORES(calibrate.is_kernel_only),
     .help = "measure only the clock and the kernel's costs, in seconds; needs -o"},
    {"seconds", "N", SETS(parse_seconds, calibrate.seconds),
     .help = "the time to take at most (90)"},
    {"save-timings", "FILE", STORES(calibrate.saved_timings),
     .help = "also keep the probes' raw timings in FILE"},
    {"from-timings", "FILE", STORES(calibrate.given_timings),
     .help = "derive it from such timings, on any machine; needs -o"},
    GROUP(output_option_table, output),
    {0},
};

const struct command command_calibrate = {
    .name = "calibrate",
    .summary = "measure this processor, and describe it for --cpu native",
    .usage = "takt calibrate [OPTION]...",
    .description =
        "Times microbenchmarks on this x86-64 processor, and the kernel's system calls and page\n"
        "faults, and writes a CPU description that inherits the nearest model. It takes about 90\n"
        "seconds, and needs neither root nor performance counters. The description is cached,\n"
        "and `--cpu native` uses it.\n",
    .options = option_table,
    .run = calibrate,
};
