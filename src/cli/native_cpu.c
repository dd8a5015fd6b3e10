#include "cli/native_cpu.h"

#include "cli/cli.h"
#include "host/calibrate/cache.h"
#include "machine/cpu/list.h"
#include "trace/live/program.h"

#include <glib.h>
#include <unistd.h>

enum {
    PERCENT_BETWEEN_LINES = 10
};

struct meter {
    bool is_terminal;
    int next_percent;
};

static void show_progress(void *context, double share, const char *step)
{
    struct meter *meter = context;
    int percent = (int)(100 * share);
    if (meter->is_terminal) {
        fprintf(stderr, "\rtakt: calibrating %3d%%  %s\033[K", percent, step);
    } else if (percent >= meter->next_percent) {
        fprintf(stderr, "takt: calibrating %3d%%  %s\n", percent, step);
        meter->next_percent = (percent / PERCENT_BETWEEN_LINES + 1) * PERCENT_BETWEEN_LINES;
    }
}

static void say_waiting(void)
{
    fputs("takt: waiting for another takt, which is calibrating this machine\n", stderr);
}

static const char *lasting_cache_path(const struct machine *host)
{
    g_autofree char *path = cache_path(host);
    return g_intern_string(path);
}

static void warn_of_gaps(const struct calibration *calibration)
{
    const char *advice = "run `takt calibrate` with more --seconds, or when the machine is quieter";
    const struct opcode_results *forms = &calibration->opcodes;
    unsigned measured = calibration_measured(calibration), all = calibration->finding_count;
    if (!calibration->is_kernel_only && !calibration_is_sound(calibration))
        cli_warn("only %u of %u parameters could be measured, so the description is not "
                 "`calibrated`; %s",
                 measured, all, advice);
    else if (10 * measured < 9 * all || 9 * forms->unstable > forms->measured)
        cli_warn("%u parameters and %u instruction forms keep their inherited values; %s",
                 all - measured, forms->unstable, advice);
}

static bool calibrate_into(struct calibration *calibration, const struct machine *host,
                           struct calibrate_options options, struct error *error)
{
    struct output_file output = {options.path, &calibration_kind,
                                 options.is_forced || options.is_cached};
    struct output_file timings = {options.saved_timings, &timings_kind, options.is_forced};
    if (!output_file_check(&output, error) || (timings.path && !output_file_check(&timings, error)))
        return false;
    struct meter meter = {.is_terminal = isatty(STDERR_FILENO)};
    struct calibration_request request = {host, options.seconds, options.is_kernel_only,
                                          show_progress, &meter};
    bool is_done = calibration_run(calibration, &request, error);
    if (meter.is_terminal)
        fputs("\r\033[K", stderr);
    if (!is_done || !calibration_write(calibration, &output, error) ||
        (timings.path && !(output_file_spares(&timings, output.path, "the description", error) &&
                           timings_write(&calibration->timings, &timings, error))))
        return false;
    warn_of_gaps(calibration);
    return true;
}

static bool replay_into(struct calibration *calibration, const struct calibrate_options *options,
                        struct error *error)
{
    struct output_file output = {options->path, &calibration_kind, options->is_forced};
    if (!output_file_spares(&output, options->given_timings, "the timings", error) ||
        !output_file_check(&output, error) ||
        !calibration_replay(calibration, options->given_timings, error) ||
        !calibration_write(calibration, &output, error))
        return false;
    warn_of_gaps(calibration);
    return true;
}

bool native_cpu_calibrate(struct calibration *calibration, struct calibrate_options *options,
                          struct error *error)
{
    if (options->given_timings)
        return replay_into(calibration, options, error);
    struct machine host;
    if (!machine_identify(&host, error))
        return false;
    if (options->path)
        return calibrate_into(calibration, &host, *options, error);
    options->path = lasting_cache_path(&host);
    int lock = cache_lock(options->path, say_waiting, error);
    if (lock < 0)
        return false;
    options->is_cached = true;
    bool is_done = calibrate_into(calibration, &host, *options, error);
    close(lock);
    return is_done;
}

static bool calibrate_first_use(const struct machine *host, const char *path, struct error *error)
{
    fputs("takt: 'native' is used for the first time, so this machine is calibrated now, in about "
          "90 seconds\n",
          stderr);
    struct calibration calibration = {0};
    struct calibrate_options options = {
        .path = path, .is_cached = true, .seconds = CALIBRATION_SECONDS};
    bool is_done = calibrate_into(&calibration, host, options, error);
    calibration_clear(&calibration);
    return is_done;
}

static bool check_cached(const char *path, struct error *error)
{
    struct cpu *cpu = cpu_load(path, NULL, error);
    if (!cpu)
        return error_advise(error, "`takt calibrate` makes this description again");
    cpu_free(cpu);
    return true;
}

static bool is_native(const char *name)
{
    return name && g_ascii_strcasecmp(name, "native") == 0;
}

bool native_cpu_is_listed(const char *list)
{
    struct error ignored; /* loading the CPUs reports it */
    g_auto(GStrv) names = list ? cpu_list_split(list, &ignored) : NULL;
    for (char **name = names; name && *name; name++)
        if (is_native(*name))
            return true;
    return false;
}

bool native_cpu_check_program(const char *list, const char *program, struct error *error)
{
    if (!native_cpu_is_listed(list))
        return true;
    struct program *found = program_find(program, error);
    if (!found)
        return false;
    const struct arch *arch = found->arch;
    program_free(found);
    if (arch == arch_of_host())
        return true;
    error_set(error, "native is this machine's CPU, but '%s' is for %s", program, arch->name);
    return error_advise(error, "choose an %s CPU from `takt cpus`, such as %s", arch->name,
                        arch->default_cpu);
}

static bool resolve(const char **name, struct error *error)
{
    if (!is_native(*name))
        return true;
    struct machine host;
    if (!machine_identify(&host, error))
        return false;
    *name = lasting_cache_path(&host);
    if (access(*name, F_OK) == 0)
        return check_cached(*name, error);
    int lock = cache_lock(*name, say_waiting, error);
    if (lock < 0)
        return false;
    bool is_done = access(*name, F_OK) == 0 || calibrate_first_use(&host, *name, error);
    close(lock);
    return is_done;
}

bool native_cpu_resolve(const char **name, struct error *error)
{
    if (!*name)
        return true;
    g_auto(GStrv) names = cpu_list_split(*name, error);
    if (!names)
        return false;
    if (!names[1])
        return resolve(name, error);
    error_set_kind(error, ERROR_USAGE, "this command takes one CPU, but --cpu lists %u",
                   g_strv_length(names));
    return error_advise(error, "only `takt run` and `takt compare` take several");
}

bool native_cpu_resolve_list(const char **list, struct error *error)
{
    if (!native_cpu_is_listed(*list))
        return true;
    g_auto(GStrv) names = cpu_list_split(*list, error);
    g_autoptr(GString) resolved = g_string_new(NULL);
    for (size_t i = 0; names[i]; i++) {
        const char *name = names[i];
        if (!resolve(&name, error))
            return false;
        g_string_append_printf(resolved, "%s%s", i ? "," : "", name);
    }
    *list = g_intern_string(resolved->str);
    return true;
}

const char *native_cpu_cached(void)
{
    struct machine host;
    struct error ignored;
    const char *path = machine_identify(&host, &ignored) ? lasting_cache_path(&host) : NULL;
    return path && access(path, F_OK) == 0 && check_cached(path, &ignored) ? path : NULL;
}
