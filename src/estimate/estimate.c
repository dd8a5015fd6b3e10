#include "estimate/estimate.h"

#include "cpu/guest.h"
#include "cpu/list.h"
#include "cpu/names.h"
#include "estimate/caveats.h"
#include "estimate/fan_out.h"
#include "estimate/functions.h"
#include "estimate/illegal.h"
#include "estimate/lane.h"
#include "estimate/study.h"
#include "profile/why_tables.h"
#include "record/script.h"
#include "record/sysroot.h"
#include "llvm/version.h"

#include <signal.h>
#include <sys/stat.h>

const char *const engine_names[] = {"fast", "mca", "count", NULL};

static const metric_set counted_metrics = 1U << METRIC_INSTRUCTIONS | 1U << METRIC_BRANCHES |
                                          1U << METRIC_LOADS | 1U << METRIC_STORES |
                                          1U << METRIC_SYSCALLS;

#define STUDY_ADDRESS(name) &study_##name,
static const struct study *const studies[] = {STUDIES(STUDY_ADDRESS)};

struct job {
    const struct estimate_options *options;
    char *const *command;
    struct launch launch; /* the command, with a script's interpreter before it */
    struct family *family;
    struct program *program;
    char **cpu_names; /* as they were given */
    GPtrArray *cpus;
    struct guest guest;
    char sysroot[PATH_MAX];
    struct selection selection; /* with names that it owns */
    struct lane lanes[MOST_CPUS];
    struct fan_out *fan_out;
    struct tracer_result traced;
    void *studies[MOST_CPUS][G_N_ELEMENTS(studies)];
};

static void job_clear(struct job *job)
{
    for (size_t cpu = 0; cpu < MOST_CPUS; cpu++) {
        /* The engine may still be writing into a study. */
        if (job->lanes[cpu].collector)
            collector_drop_engine(job->lanes[cpu].collector);
        for (size_t i = 0; i < G_N_ELEMENTS(studies); i++)
            if (job->studies[cpu][i])
                studies[i]->free(job->studies[cpu][i]);
        lane_clear(&job->lanes[cpu]);
    }
    fan_out_free(job->fan_out);
    g_strfreev((char **)job->selection.functions);
    g_strfreev(job->cpu_names);
    g_clear_pointer(&job->cpus, g_ptr_array_unref);
    guest_clear(&job->guest);
    g_clear_pointer(&job->program, program_free);
    launch_clear(&job->launch);
    family_free(job->family);
}

static const char *sysroot_of(const struct job *job)
{
    return job->sysroot[0] ? job->sysroot : NULL;
}

static const char *guest_cpu_of(const struct job *job)
{
    return job->options->guest_cpu ? job->options->guest_cpu : job->guest.option;
}

static bool check_engine(const struct estimate_options *options, struct error *error)
{
    if (options->engine == ENGINE_FAST || (!options->changes && !options->timeline_count))
        return true;
    error_set_kind(error, ERROR_USAGE, "the %s engine %s", engine_names[options->engine],
                   options->changes ? "does not use a CPU's parameters" : "gives no timeline");
    return error_advise(error, "leave out --engine");
}

static bool load_cpus(struct job *job, struct error *error)
{
    const struct arch *arch = job->program->arch;
    job->cpu_names =
        cpu_list_split(job->options->cpu ? job->options->cpu : arch->default_cpu, error);
    if (job->cpu_names)
        job->cpus = cpu_list_load(job->cpu_names, arch, job->options->changes, error);
    return job->cpus && guest_share(&job->guest, job->cpus, error);
}

static bool prepare(struct job *job, struct error *error)
{
    if (!check_engine(job->options, error))
        return false;
    if (!script_follow_command(&job->launch, job->command, error))
        return false;
    job->program = program_find(job->launch.path, error);
    if (!job->program)
        return false;
    if (!load_cpus(job, error) ||
        !sysroot_choose(job->program, job->options->sysroot, job->sysroot, error))
        return false;
    job->selection = job->options->selection;
    job->selection.functions = (const char *const *)functions_resolve(
        job->selection.functions, job->program, sysroot_of(job), error);
    return job->selection.functions != NULL;
}

static bool check_output(const struct job *job, const char *path, struct error *error)
{
    struct stat output, named;
    char *const *words = job->launch.arguments;
    for (char *const *word = words; *word && stat(path, &output) == 0; word++) {
        /* An argument is the program's input, or a file that it is about to write. */
        if (stat(word == words ? job->program->path : *word, &named) == 0 &&
            S_ISREG(output.st_mode) && named.st_dev == output.st_dev &&
            named.st_ino == output.st_ino) {
            error_set(error, "the profile would replace %s, which the command names", *word);
            return error_advise(error, "choose another file with -o");
        }
    }
    return recording_can_save(path, error);
}

static bool start_lanes(struct job *job, struct error *error)
{
    job->fan_out = fan_out_new();
    for (unsigned i = 0; i < job->cpus->len; i++) {
        if (!lane_start(&job->lanes[i], job->cpus->pdata[i], job->options, &job->selection,
                        job->program->path, sysroot_of(job), error))
            return false;
        fan_out_add(job->fan_out, collector_sink(job->lanes[i].collector));
    }
    return true;
}

static bool start_studies(struct job *job, struct study_run *run, struct error *error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(studies); i++) {
        /* Sampling decides what is timed, so every CPU's estimate depends on it. */
        unsigned cpus = studies[i] == &study_sampling ? job->cpus->len : 1;
        for (unsigned cpu = 0; studies[i]->start && cpu < cpus; cpu++) {
            struct study_run own = *run;
            own.cpu = job->lanes[cpu].cpu;
            own.collector = job->lanes[cpu].collector;
            if (!studies[i]->start(cpu ? &own : run, &job->studies[cpu][i], error))
                return false;
        }
    }
    return true;
}

static bool follow_program(struct job *job, const struct study_run *run, struct error *error)
{
    const struct progress_view *view = job->options->progress;
    void *progress = view ? view->start(&run->collector->instructions) : NULL;
    bool is_traced = tracer_run(&run->tracing, &run->sink, &job->traced, error);
    if (progress)
        view->stop(progress);
    return is_traced;
}

static bool trace(struct job *job, struct error *error)
{
    const struct estimate_options *options = job->options;
    struct collector *collector = job->lanes->collector;
    job->family = family_new(job->launch.arguments);
    struct study_run run = {
        .options = options,
        .cpu = job->lanes->cpu,
        .collector = collector,
        .tracing = {.program = job->program,
                    .arguments = job->launch.arguments,
                    .family = job->family,
                    .has_enough = &collector->has_enough,
                    .qemu = options->qemu,
                    .sysroot = options->sysroot,
                    .guest_cpu = guest_cpu_of(job),
                    .wants_accesses = options->engine == ENGINE_FAST,
                    .input = options->input,
                    .output = options->output},
        .sink = fan_out_sink(job->fan_out),
    };
    if (!start_studies(job, &run, error) || !follow_program(job, &run, error))
        return false;
    job->traced.damaged |= collector->damaged;
    if (!collector->threads->len)
        return error_set(error, "%s was stopped before its first instruction", job->command[0]);
    return true;
}

static void write_cpu_choice(const struct job *job, const char *name, struct draft *draft)
{
    bool is_file = !names_arch(name, job->program->arch);
    g_autofree char *cpu = is_file ? g_canonicalize_filename(name, NULL) : g_strdup(name);
    if (is_file || job->options->changes || job->cpus->len > 1)
        cpu_choice_write(draft, cpu, job->options->changes);
}

static void write_studies(void *context, struct draft *draft)
{
    const struct job *job = context;
    for (unsigned cpu = 0; cpu < job->cpus->len; cpu++) {
        write_cpu_choice(job, job->cpu_names[cpu], draft);
        for (size_t i = 0; i < G_N_ELEMENTS(studies); i++)
            if (job->studies[cpu][i])
                studies[i]->write(job->studies[cpu][i], &job->lanes[cpu].ledger, draft);
    }
}

static struct recorded_process *list_processes(const struct family *family)
{
    struct recorded_process *processes = g_new(struct recorded_process, family->processes->len);
    for (unsigned i = 0; i < family->processes->len; i++) {
        const struct family_member *member =
            &g_array_index(family->processes, struct family_member, i);
        processes[i] = (struct recorded_process){member->parent, member->command};
    }
    return processes;
}

/* Makes the ledgers, and lists the warnings. Returns whether the run is complete. */
static bool finish(struct job *job, GPtrArray *warnings)
{
    struct collector *collector = job->lanes->collector;
    bool is_complete = caveats_of_trace(warnings, &job->traced, job->family);
    char *illegal = illegal_explain(collector, job->lanes->cpu->arch, job->traced.signal == SIGILL);
    if (illegal)
        g_ptr_array_add(warnings, illegal);
    caveats_of_selection(warnings, &collector->code);
    lanes_finish(job->lanes, job->cpus->len, job->options->engine, job->traced.qemu_version,
                 warnings);
    g_autoptr(GPtrArray) repeated = g_ptr_array_new_with_free_func(g_free);
    for (unsigned cpu = 0; cpu < job->cpus->len; cpu++)
        for (size_t i = 0; i < G_N_ELEMENTS(studies); i++)
            if (job->studies[cpu][i] && studies[i]->finish)
                studies[i]->finish(job->studies[cpu][i], &job->lanes[cpu].ledger,
                                   cpu ? repeated : warnings);
    g_ptr_array_add(warnings, NULL);
    for (unsigned i = 0; i < job->cpus->len; i++)
        collector_drop_engine(job->lanes[i].collector); /* symbols and the profile need the room */
    lanes_merge(job->lanes, job->cpus->len);
    return is_complete;
}

static struct recorded_cpu record_cpu(const struct lane *lane, double clock_ghz)
{
    return (struct recorded_cpu){
        .name = lane->cpu->name,
        .digest = lane->cpu->digest,
        .clock_ghz = clock_ghz ? clock_ghz : lane->cpu->parameters.clock_ghz,
        .details = (struct stall_detail *)lane->ledger.details->data,
        .detail_count = lane->ledger.details->len,
    };
}

static bool save(struct job *job, const char *path, struct error *error)
{
    static const char *const unknown[] = {NULL};
    const struct estimate_options *options = job->options;
    const struct engine *engine = job->lanes->collector->engine;
    metric_set modelled = engine ? engine->modelled : counted_metrics;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    bool is_complete = finish(job, warnings);

    const struct ledger *ledger = &job->lanes->ledger;
    struct recorded_cpu cpus[MOST_CPUS];
    for (unsigned i = 0; i < job->cpus->len; i++)
        cpus[i] = record_cpu(&job->lanes[i], options->clock_ghz);
    g_autofree struct recorded_process *processes = list_processes(job->family);
    struct recording recording = {
        .command = (const char *const *)job->command,
        .arch = job->program->arch->name,
        .engine = engine_names[options->engine],
        .model_version = MODEL_VERSION,
        .modelled = modelled,
        .qemu_version = job->traced.qemu_version,
        .llvm_version = llvm_version(),
        .guest_cpu = guest_cpu_of(job),
        .guest_features = options->guest_cpu ? unknown : (const char *const *)job->guest.features,
        .selected_functions = job->selection.functions,
        .only_main = options->selection.only_main,
        .exit_status = job->traced.exit_status,
        .complete = is_complete,
        .deterministic = job->family->processes->len == 1 && !job->family->added_threads,
        .warnings = (const char *const *)warnings->pdata,
        .cpus = cpus,
        .cpu_count = job->cpus->len,
        .objects = (struct recorded_object *)ledger->objects->data,
        .object_count = ledger->objects->len,
        .threads = (struct recorded_thread *)ledger->threads->data,
        .thread_count = ledger->threads->len,
        .processes = processes,
        .process_count = job->family->processes->len,
        .write_more = write_studies,
        .context = job,
    };
    return recording_save(&recording, path, error);
}

bool estimate_check(const struct estimate_options *options, char *const *command,
                    struct error *error)
{
    struct job job = {.options = options, .command = command};
    bool is_sound = prepare(&job, error);
    job_clear(&job);
    return is_sound;
}

bool estimate_program(const struct estimate_options *options, char *const *command,
                      const char *profile, struct estimate_result *result, struct error *error)
{
    struct job job = {.options = options, .command = command};
    bool is_done =
        prepare(&job, error) && check_output(&job, profile, error) && start_lanes(&job, error) &&
        trace(&job, error) &&
        functions_check_ran(job.lanes->collector, job.program, job.traced.exit_status, error) &&
        save(&job, profile, error);
    *result = (struct estimate_result){job.traced.exit_status, job.traced.interrupted};
    job_clear(&job);
    return is_done;
}
