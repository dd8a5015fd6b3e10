#include "tools/doctor/doctor.h"
#include "cli/arch_operands.h"
#include "cli/cli.h"
#include "cli/run_options.h"
#include "machine/llvm/version.h"
#include "views/render/table.h"

enum {
    DOCTOR_VERSION = 1,
};

static void fill_check(void *context, size_t row, struct cell *cells)
{
    const GArray *checks = context;
    const struct check *check = &g_array_index(checks, struct check, row);
    cells[0] = cell_text(check->arch ? check->arch->name : NULL);
    cells[1] = cell_text(check->name);
    cells[2] = cell_text(check_status_names[check->status]);
    cells[3] = cell_text(check->detail);
    cells[4] = cell_text(*check->remedy ? check->remedy : NULL);
}

static unsigned count_failures(const GArray *checks)
{
    unsigned count = 0;
    for (unsigned i = 0; i < checks->len; i++)
        count += g_array_index(checks, struct check, i).status == CHECK_FAILED;
    return count;
}

static void print_remedies(const GArray *checks, const struct output *output)
{
    g_autoptr(GHashTable) printed = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < checks->len; i++) {
        char *remedy = g_array_index(checks, struct check, i).remedy;
        if (!*remedy || !g_hash_table_add(printed, remedy))
            continue;
        if (g_hash_table_size(printed) == 1)
            output_line(output, STYLE_STRONG, "To fix that, run:");
        output_line(output, STYLE_PLAIN, "  %s", remedy);
    }
}

static void print_checks(GArray *checks, const struct output *output)
{
    static const struct column columns[] = {
        {.key = "arch", .title = "arch", .kind = COLUMN_TEXT},
        {.key = "check", .title = "check", .kind = COLUMN_TEXT},
        {.key = "status", .title = "status", .kind = COLUMN_TEXT},
        {.key = "detail", .title = "detail", .kind = COLUMN_TEXT},
        {.key = "remedy", .kind = COLUMN_TEXT},
    };
    struct table table = {
        .columns = columns,
        .column_count = G_N_ELEMENTS(columns),
        .row_count = checks->len,
        .fill = fill_check,
        .context = checks,
    };
    unsigned failures = count_failures(checks);
    table_print(&table, output,
                json_pack("{s:i, s:b, s:s, s:s}", "schema_version", DOCTOR_VERSION, "ok", !failures,
                          "takt", TAKT_VERSION, "llvm", llvm_version()));
    output_gap(output);
    if (failures)
        output_line(output, STYLE_BAD, "%u of %u checks failed.", failures, checks->len);
    else
        output_line(output, STYLE_GOOD, "takt %s, with LLVM %s, is ready.", TAKT_VERSION,
                    llvm_version());
    print_remedies(checks, output);
}

struct options {
    struct output output;
    const char *tracer, *qemu;
};

static GPtrArray *parse(int argc, char **argv, struct options *options, struct error *error)
{
    if (!cli_parse(&command_doctor, argc, argv, options, error))
        return NULL;
    if (options->qemu && argc - optind != 1) {
        cli_usage_error(&command_doctor, error, "--qemu needs one ARCH, the one that it runs");
        return NULL;
    }
    return arch_operands(argv + optind, error);
}

static int doctor(int argc, char **argv)
{
    struct options options = {.output = output_to(stdout)};
    struct error error;
    g_autoptr(GPtrArray) archs = parse(argc, argv, &options, &error);
    if (!archs)
        return cli_fail(&error);
    if (archs->len == 0 && g_strcmp0(options.tracer, TRACER_NATIVE) == 0)
        g_ptr_array_add(archs, (void *)arch_of_host());
    if (archs->len == 0)
        doctor_add_usual_archs(archs);

    g_autoptr(GArray) checks = g_array_new(false, false, sizeof(struct check));
    for (unsigned i = 0; i < archs->len; i++) {
        const struct launcher *launcher =
            tracer_choose(archs->pdata[i], options.tracer, options.qemu, &error);
        if (!launcher)
            return cli_fail(&error);
        if (!doctor_check_arch(checks, archs->pdata[i], launcher, options.qemu)) {
            error_set(&error, "interrupted");
            return cli_fail(&error);
        }
    }
    doctor_check_timer(checks);
    print_checks(checks, &options.output);
    return count_failures(checks) ? STATUS_ERROR : STATUS_OK;
}

#define OPTIONS struct options
static const struct command_option option_table[] = {
    TRACER_OPTION(tracer),
    {"qemu", "PATH", STORES(qemu), .help = "check this QEMU, for one ARCH"},
    GROUP(output_option_table, output),
    {0},
};

const struct command command_doctor = {
    .name = "doctor",
    .summary = "check the tracers, compilers, sysroots and the timer",
    .usage = "takt doctor [OPTION]... [ARCH...]",
    .description =
        "Compiles and traces a program whose count is known, tests the timer, and prints\n"
        "the command that fixes each failure. The exit status is 1 if a check failed.\n"
        "\n"
        "Without ARCH, it checks this machine's architecture, and each one that has a\n"
        "cross compiler or a QEMU from `takt setup`.\n",
    .options = option_table,
    .run = doctor,
};
