#include "cli/measure_program.h"

#include "base/temporary.h"
#include "host/measure/timer.h"
#include "profile/profile.h"
#include "run/session/estimate.h"
#include "trace/command/choice.h"
#include "trace/command/command_source.h"
#include "trace/live/program.h"
#include "trace/native/native_launcher.h"
#include "views/render/measure.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_PIPED_BYTES = 256 << 20,
    PIPE_PATIENCE_MILLISECONDS = 1000,
};

static const double MIN_SECONDS = 1, TOLERANCE = 0.02;

static bool copy_stdin(int copy, GPtrArray *warnings, struct error *error)
{
    /* Job runners often pass on a pipe that they never write to, nor close. */
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    if (poll(&input, 1, PIPE_PATIENCE_MILLISECONDS) == 0) {
        g_ptr_array_add(warnings, g_strdup("stdin was silent for a second, so the runs got none"));
        return true;
    }
    char buffer[65536];
    ssize_t size, total = 0;
    while ((size = read(STDIN_FILENO, buffer, sizeof buffer)) != 0) {
        if (size < 0 || write(copy, buffer, size) != size)
            return error_set(error, "cannot keep a copy of stdin: %s", g_strerror(errno));
        if ((total += size) > MAX_PIPED_BYTES) {
            error_set(error, "stdin is a pipe of more than %d MiB", MAX_PIPED_BYTES >> 20);
            return error_advise(error, "redirect it from a file, which each run can read again");
        }
    }
    return true;
}

/* Sets the program's input, which the caller closes, to one that can be read again and again. */
static bool open_input(struct timed_program *program, GPtrArray *warnings, struct error *error)
{
    struct stat input = {0};
    fstat(STDIN_FILENO, &input);
    bool is_file = S_ISREG(input.st_mode);
    program->input =
        is_file ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : memfd_create("stdin", MFD_CLOEXEC);
    if (program->input < 0) {
        error_set(error, "cannot keep a copy of stdin: %s", g_strerror(errno));
        return false;
    }
    program->input_start = lseek(program->input, 0, SEEK_CUR);
    bool is_pipe = S_ISFIFO(input.st_mode) || S_ISSOCK(input.st_mode);
    return !is_pipe || copy_stdin(program->input, warnings, error);
}

/* What cannot be traced, such as a script, can still be timed. */
static char *find(const char *name, struct error *error)
{
    struct program *program = program_find(name, error);
    if (!program)
        return error->kind == ERROR_PROGRAM_CANNOT_RUN ? g_find_program_in_path(name) : NULL;
    const struct arch *arch = program->arch;
    program_free(program);
    if (arch == arch_of_host())
        return g_find_program_in_path(name);
    error_set(error, "%s is an %s program, which this machine cannot run natively", name,
              arch->name);
    error_advise(error, "`takt run` estimates it");
    return NULL;
}

static bool counts_natively(void)
{
    struct error ignored; /* the count reports it */
    return arch_of_host() &&
           tracer_choose(arch_of_host(), NULL, NULL, &ignored) == &native_launcher;
}

static bool run_counted(const struct program_request *request, const struct timed_program *program,
                        const char *profile, struct estimate_result *result, struct error *error)
{
    static const char *const everything[] = {NULL};
    int nothing = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nothing < 0)
        return error_set(error, "cannot open /dev/null: %s", g_strerror(errno));
    struct region_request region = {.kind = REGION_MARKED, .name = (char *)request->region};
    struct estimate_options options = {.cpu = request->cpu,
                                       .engine = ENGINE_COUNT,
                                       .selection = {.functions = everything,
                                                     .regions = &region,
                                                     .region_count = request->region != NULL},
                                       .source = {.guest_cpu = counts_natively() ? "host" : NULL,
                                                  .input = program->input,
                                                  .output = nothing}};
    lseek(program->input, program->input_start, SEEK_SET);
    int messages = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    dup2(nothing, STDERR_FILENO);
    bool is_done = estimate_source(command_source_open(&options.source, request->command, error),
                                   &options, &profile, result, error);
    if (messages >= 0) {
        dup2(messages, STDERR_FILENO);
        close(messages);
    }
    close(nothing);
    return is_done;
}

static bool read_count(const char *path, uint64_t *instructions, struct error *error)
{
    struct profile *profile = profile_open(path, error);
    if (!profile)
        return false;
    const struct profile_run *run = profile_run(profile);
    bool is_whole = run->complete && run->exit_status == 0;
    if (is_whole)
        *instructions = run->cpus[0].totals.metrics[METRIC_INSTRUCTIONS];
    else if (run->warnings[0])
        error_set(error, "%s", run->warnings[0]);
    else
        error_set(error, "when traced, it ended with status %d", run->exit_status);
    profile_close(profile);
    return is_whole;
}

static bool count(const struct program_request *request, const struct timed_program *program,
                  uint64_t *instructions, struct error *error)
{
    char *folder = temporary_folder_new(error);
    if (!folder)
        return false;
    g_autofree char *path = g_build_filename(folder, "profile", NULL);
    struct estimate_result result = {0};
    bool is_done = run_counted(request, program, path, &result, error) &&
                   read_count(path, instructions, error);
    temporary_remove(folder);
    return result.interrupted ? error_set(error, "the count was interrupted") : is_done;
}

static void warn_of_entries(const struct program_times *times, GPtrArray *warnings)
{
    if (times->unclosed)
        g_ptr_array_add(warnings,
                        g_strdup_printf("entries that met no TAKT_END() are left out (%" PRIu64
                                        " in all)",
                                        times->unclosed));
    if (times->entries_vary)
        g_ptr_array_add(warnings,
                        g_strdup("the runs entered the region different numbers of times"));
}

static bool time_runs(const struct program_request *request, const struct timed_program *program,
                      struct measured_program *measured, struct error *error)
{
    struct stopwatch watch;
    if (!stopwatch_open(&watch, request->core_width, error))
        return false;
    struct campaign_limits limits = {MIN(MIN_SECONDS, request->max_seconds), request->max_seconds,
                                     TOLERANCE};
    bool is_done = program_measure(&watch, program, limits, &measured->times, error);
    measured->clock = request->region ? timer_name : stopwatch_name(&watch);
    warn_of_entries(&measured->times, measured->warnings);
    if (measured->times.includes_exec)
        g_ptr_array_add(measured->warnings,
                        g_strdup("it could not be stopped after its exec, so the figures include "
                                 "that, which estimates leave out"));
    stopwatch_close(&watch);
    return is_done;
}

int measure_program(const struct program_request *request, const struct output *output)
{
    struct error error;
    g_autofree char *path = find(request->command[0], &error);
    if (!path)
        return cli_fail(&error);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    struct timed_program program = {.path = path,
                                    .arguments = request->command,
                                    .hides_avx512 = !counts_natively(),
                                    .region = request->region};
    struct measured_program measured = {.command = (const char *const *)request->command,
                                        .region = request->region,
                                        .warnings = warnings};
    bool is_done =
        open_input(&program, warnings, &error) && time_runs(request, &program, &measured, &error);
    if (is_done && request->counts && !count(request, &program, &measured.instructions, &error))
        g_ptr_array_add(warnings, g_strdup_printf("no MIPS rating: %s", error.message));
    if (program.input >= 0)
        close(program.input);
    if (!is_done) {
        measure_print_failed_program(&measured, &error, output);
        return cli_fail(&error);
    }
    measure_print_program(&measured, output);
    return STATUS_OK;
}
