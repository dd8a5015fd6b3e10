#include "host/calibrate/calibration.h"

#include "host/calibrate/os_survey.h"
#include "host/calibrate/traps.h"
#include "machine/cpu/names.h"

#include <errno.h>
#include <math.h>

enum {
    MAX_STILL_SECONDS = 30,
    KERNEL_SPELLS = 6,
};

/* Of the time: for the probes, and for those that a busy machine has left with no reading. The
 * instructions get the rest. */
static const double PROBES_SHARE = 0.52, LATEST_SHARE = 0.68;
/* For the review, which runs the model. */
static const double REVIEW_SHARE = 0.05;
/* The most that one spell of the kernel's probes may take. */
static const double SPELL_SHARE = 0.1;

#define PROBE_ADDRESS(name) &probe_##name,
static const struct probe *const probes[] = {PROBES(PROBE_ADDRESS)};

struct session {
    struct calibration *calibration;
    const struct calibration_request *request;
    int64_t start;
    struct lab lab;
    const struct probe *running;
    size_t probe_count; /* the first so many are run */
    struct os_survey *survey;
    unsigned spells;
    struct review_times *program_times;
};

static double share_gone(const struct session *session)
{
    return (double)(g_get_monotonic_time() - session->start) / G_USEC_PER_SEC /
           session->request->max_seconds;
}

static void announce(const struct session *session, const char *step)
{
    if (session->request->progress)
        session->request->progress(session->request->context, fmin(1, share_gone(session)), step);
}

static void list_findings(struct calibration *calibration, size_t probe_count)
{
    for (size_t i = 0; i < probe_count; i++) {
        const struct target *target = probes[i]->targets, *end = target + MAX_TARGETS;
        for (; target < end && target->max > 0; target++)
            finding_init(&calibration->findings[calibration->finding_count++], probes[i], target,
                         parameter_get(&calibration->cpu->parameters, target->parameter));
    }
    calibration->processor_count = calibration->finding_count;
}

static bool is_settled(const struct calibration *calibration, const struct probe *probe)
{
    for (unsigned i = 0; i < calibration->finding_count; i++)
        if (calibration->findings[i].probe == probe &&
            !finding_is_settled(&calibration->findings[i]))
            return false;
    return true;
}

static void run_in_child(void *context)
{
    struct session *session = context;
    lab_run(&session->lab, session->running->run);
}

/* A probe that crashes, as when the system is short of memory, only gives no reading. */
static bool run_probe(struct session *session, const struct probe *probe, struct error *error)
{
    struct calibration *calibration = session->calibration;
    struct lab_notes *notes = session->lab.notes;
    for (size_t i = 0; i < PARAMETER_TOTAL; i++)
        notes->values[i] = NAN;
    bool is_timed = session->lab.subject == SUBJECT_HOST;
    if (is_timed)
        notes->answer_count = 0;
    session->running = probe;
    announce(session, probe->name);
    if (guard_run(run_in_child, session, &notes->progress, MAX_STILL_SECONDS, error) ==
        GUARD_NOT_STARTED)
        return false;
    if (notes->has_failed)
        return error_set(error, "the probe '%s' failed: %s", probe->name, notes->error.message);
    if (is_timed)
        timings_add_run(&calibration->timings, probe->name, notes);
    for (unsigned i = 0; i < calibration->finding_count; i++) {
        struct finding *finding = &calibration->findings[i];
        size_t parameter = finding->target->parameter;
        finding_add(finding, notes->values[parameter]);
        parameter_set(&calibration->cpu->parameters, parameter, finding->value);
    }
    return true;
}

static bool has_reading(const struct calibration *calibration, const struct probe *probe)
{
    for (unsigned i = 0; i < calibration->finding_count; i++)
        if (calibration->findings[i].probe == probe && !calibration->findings[i].count)
            return false;
    return true;
}

static bool run_spell(struct session *session, struct error *error)
{
    double share = fmin(1, share_gone(session) + SPELL_SHARE);
    double seconds = session->request->max_seconds * share;
    if (!session->calibration->is_kernel_only && !run_probe(session, &probe_programs, error))
        return false;
    announce(session, "kernel");
    session->spells++;
    session->survey->quiet = session->lab.notes->quiet;
    return os_survey_spell(session->survey, OS_READINGS,
                           session->start + (int64_t)(seconds * G_USEC_PER_SEC), error);
}

/* The kernel's probes wait only briefly for an idle sibling, so they are spread among the others.
 */
static bool run_spell_if_due(struct session *session, struct error *error)
{
    return share_gone(session) < PROBES_SHARE * (session->spells + 1) / KERNEL_SPELLS ||
           session->spells + 1 >= KERNEL_SPELLS || run_spell(session, error);
}

/* In passes, so that a spell of noise spoils at most one reading of each. */
static bool run_probes(struct session *session, unsigned passes, double until_share,
                       bool (*is_done)(const struct calibration *, const struct probe *),
                       struct error *error)
{
    double seconds = session->request->max_seconds * until_share;
    session->lab.deadline = session->start + (int64_t)(seconds * G_USEC_PER_SEC);
    for (unsigned pass = 0; pass < passes; pass++)
        for (size_t i = 0; i < session->probe_count && share_gone(session) < until_share; i++)
            if (!(probes[i]->needs_two_cores && session->calibration->has_one_core) &&
                !is_done(session->calibration, probes[i]) &&
                !(run_probe(session, probes[i], error) && run_spell_if_due(session, error)))
                return false;
    return true;
}

static bool finish_kernel(struct session *session, struct error *error)
{
    double seconds = session->request->max_seconds * LATEST_SHARE;
    session->lab.deadline = session->start + (int64_t)(seconds * G_USEC_PER_SEC);
    while (session->spells < KERNEL_SPELLS && share_gone(session) < LATEST_SHARE)
        if (!run_spell(session, error))
            return false;
    os_survey_save(session->survey, session->calibration->timings.kernel);
    return true;
}

static void judge_kernel(struct session *session)
{
    struct calibration *calibration = session->calibration;
    os_survey_load(session->survey, calibration->timings.kernel);
    struct cpu_parameters *parameters = &calibration->cpu->parameters;
    struct finding *findings = calibration->findings + calibration->finding_count;
    os_survey_judge(session->survey, parameters, findings);
    for (size_t i = 0; i < session->survey->count; i++, calibration->finding_count++)
        parameter_set(parameters, findings[i].target->parameter, findings[i].value);
}

static void announce_opcodes(void *session, double share)
{
    (void)share;
    announce(session, "instructions");
}

static bool run_opcodes(struct session *session, struct error *error)
{
    double share =
        CLAMP(1 - share_gone(session), 1 - LATEST_SHARE, 1 - PROBES_SHARE) - REVIEW_SHARE;
    struct opcode_calibration opcodes = {
        .cpu = session->calibration->cpu,
        .max_seconds = session->request->max_seconds * share,
        .times = session->calibration->timings.instructions,
        .is_replayed = session->lab.subject == SUBJECT_NOTES,
        .progress = announce_opcodes,
        .context = session,
    };
    return calibrate_opcodes(&opcodes, &session->calibration->opcodes, error);
}

static void add_traps(struct calibration *calibration)
{
    json_t **rules = &calibration->opcodes.instructions;
    *rules = *rules ? *rules : json_array();
    traps_add_rules(*rules, calibration->timings.traps, calibration->cpu->parameters.clock_ghz);
}

static bool time_host(struct session *session, struct error *error)
{
    const struct machine *host = &session->calibration->host;
    /* Only a width that was described for this very core can expose a sibling that never rests. */
    if (host->is_known && names_shipped(host->nearest))
        session->lab.notes->quiet.core_width = (unsigned)session->lab.known->rename_width;
    traps_time(session->calibration->timings.traps);
    return run_probes(session, MAX_READINGS, PROBES_SHARE, is_settled, error) &&
           run_probes(session, 2, LATEST_SHARE, has_reading, error) &&
           finish_kernel(session, error);
}

static bool replay_runs(struct session *session, struct error *error)
{
    const char *name;
    session->lab.deadline = INT64_MAX;
    for (size_t run = 0;
         (name = timings_get_run(&session->calibration->timings, run, session->lab.notes)); run++) {
        if (strcmp(probe_programs.name, name) == 0 && !run_probe(session, &probe_programs, error))
            return false;
        for (size_t i = 0; i < session->probe_count; i++)
            if (strcmp(probes[i]->name, name) == 0 && !run_probe(session, probes[i], error))
                return false;
    }
    return true;
}

/* The instructions are measured against the parameters, so those are settled first. */
static bool finish_core(struct session *session, struct error *error)
{
    struct calibration *calibration = session->calibration;
    const struct machine *host = &calibration->host;
    struct cpu *inherited = cpu_load(host->nearest, calibration->cpu->arch, error);
    struct review review = {.cpu = calibration->cpu,
                            .inherited = inherited,
                            .is_described = host->is_known && names_shipped(host->nearest),
                            .findings = calibration->findings,
                            .finding_count = calibration->processor_count,
                            .times = session->program_times};
    announce(session, "review");
    bool is_done = inherited && review_confirm(&review, error) && run_opcodes(session, error) &&
                   review_score(&review, &calibration->opcodes, &calibration->score, error);
    cpu_free(inherited);
    return is_done;
}

/* The calibration has its host and timings. */
static bool derive(struct calibration *calibration, const struct calibration_request *request,
                   enum lab_subject subject, struct error *error)
{
    struct cpu *cpu = cpu_load(calibration->host.nearest, arch_named("x86_64"), error);
    calibration->cpu = cpu;
    struct lab_notes *notes = cpu ? guard_share(sizeof *notes, error) : NULL;
    if (!notes)
        return false;
    struct session session = {
        .calibration = calibration,
        .request = request,
        .start = g_get_monotonic_time(),
        .lab = {.cpu = cpu, .known = &cpu->parameters, .notes = notes, .subject = subject},
        .probe_count = calibration->is_kernel_only ? 1 : G_N_ELEMENTS(probes),
        .survey = os_survey_new(error),
        .program_times = guard_share(sizeof *session.program_times, error),
    };
    session.lab.context = session.program_times;
    list_findings(calibration, session.probe_count);
    bool is_done = session.survey && session.program_times &&
                   (subject == SUBJECT_HOST ? time_host : replay_runs)(&session, error) &&
                   (calibration->is_kernel_only || finish_core(&session, error));
    if (is_done) {
        judge_kernel(&session);
        add_traps(calibration);
    }
    g_clear_pointer(&session.survey, os_survey_free);
    if (session.program_times)
        guard_unshare(session.program_times, sizeof *session.program_times);
    guard_unshare(notes, sizeof *notes);
    return is_done;
}

static bool has_one_core(const cpu_set_t *cpus)
{
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, cpus) && cores_neighbour(SYSFS_DEVICES, cpus, cpu) >= 0)
            return false;
    return true;
}

bool calibration_run(struct calibration *calibration, const struct calibration_request *request,
                     struct error *error)
{
    const struct machine *host = request->host;
    *calibration = (struct calibration){.host = *host, .is_kernel_only = request->is_kernel_only};
    calibration->has_one_core = has_one_core(&host->cores);
    timings_init(&calibration->timings, host, request->is_kernel_only);
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 ||
        sched_setaffinity(0, sizeof host->cores, &host->cores) != 0)
        return error_set(error, "cannot keep to one kind of core: %s", g_strerror(errno));
    bool is_done = derive(calibration, request, SUBJECT_HOST, error);
    sched_setaffinity(0, sizeof allowed, &allowed);
    return is_done;
}

bool calibration_replay(struct calibration *calibration, const char *path, struct error *error)
{
    *calibration = (struct calibration){0};
    struct calibration_request request = {.max_seconds = CALIBRATION_SECONDS};
    return timings_read(&calibration->timings, path, &calibration->host,
                        &calibration->is_kernel_only, error) &&
           derive(calibration, &request, SUBJECT_NOTES, error);
}

void calibration_clear(struct calibration *calibration)
{
    cpu_free(calibration->cpu);
    timings_clear(&calibration->timings);
    json_decref(calibration->opcodes.units);
    json_decref(calibration->opcodes.instructions);
}

static unsigned measured_among(const struct calibration *calibration, unsigned from, unsigned to)
{
    unsigned measured = 0;
    for (unsigned i = from; i < to; i++)
        measured += calibration->findings[i].verdict == VERDICT_MEASURED ||
                    verdict_is_overruled(calibration->findings[i].verdict);
    return measured;
}

unsigned calibration_measured(const struct calibration *calibration)
{
    return measured_among(calibration, 0, calibration->finding_count);
}

bool calibration_is_sound(const struct calibration *calibration)
{
    unsigned middle = calibration->processor_count, end = calibration->finding_count;
    return !calibration->is_kernel_only &&
           3 * measured_among(calibration, 0, middle) >= 2 * middle &&
           3 * measured_among(calibration, middle, end) >= 2 * (end - middle);
}
