#include "host/calibrate/review.h"

#include <math.h>

enum {
    MAX_STILL_SECONDS = 120
};

/* Changes in the mean error. The first is a little over a hundredth in one program. */
static const double CLEARLY_BETTER = 0.001, CLEARLY_WORSE = 0.002;

static void time_programs(struct lab *lab)
{
    struct review_times *times = lab->context;
    struct programs programs;
    programs_build(&programs, lab);
    for (unsigned set = 0; set < PROGRAM_SETS; set++) {
        for (unsigned i = 0; i < PROGRAMS_IN_A_SET; i++) {
            struct kernel *kernel = &programs.kernels[set][i];
            memset(programs.scratch, 0, programs.scratch_bytes);
            lab_warm(lab, kernel, 16);
            double cycles = lab_time_average(lab, kernel, kernel->lap);
            if (cycles > 0 && times->counts[set][i] < REVIEW_MAX_RUNS)
                times->cycles[set][i][times->counts[set][i]++] = cycles;
        }
    }
}

const struct probe probe_programs = {.name = "programs", .run = time_programs};

/* The lower third, since disturbances only add. False if a program has no time. */
static bool host_cycles(const struct review_times *times, enum program_set set, double *cycles)
{
    for (unsigned i = 0; i < PROGRAMS_IN_A_SET; i++) {
        double runs[REVIEW_MAX_RUNS];
        unsigned count = times->counts[set][i];
        if (!count)
            return false;
        memcpy(runs, times->cycles[set][i], sizeof runs);
        median_of(runs, count);
        cycles[i] = runs[count / 3];
    }
    return true;
}

/* These differ between machines with the same core, or the kernel has stated them too. */
static bool needs_no_trial(const struct finding *finding)
{
    switch (finding->target->parameter) {
    case PARAMETER_clock_ghz:
    case PARAMETER_l3_kib:
    case PARAMETER_l3_latency:
    case PARAMETER_l3_bytes_per_cycle:
    case PARAMETER_l3_retention:
    case PARAMETER_memory_latency:
    case PARAMETER_memory_bytes_per_cycle:
    case PARAMETER_page_walk_latency:
    case PARAMETER_memory_write_bytes_per_cycle:
    case PARAMETER_partial_line_cycles:
    case PARAMETER_write_combining_buffers:
    case PARAMETER_huge_walk_share:
    case PARAMETER_splinters_huge_pages:
    case PARAMETER_split_lock_cycles:
    case PARAMETER_outstanding_prefetches:
        return true;
    default:
        return finding->probe == &probe_geometry || finding->probe->needs_two_cores;
    }
}

static bool changes_core(const struct finding *finding)
{
    return finding->value != finding->inherited && !needs_no_trial(finding);
}

static bool has_source(const struct review *review, const struct finding *finding)
{
    const char *citation = review->inherited->sources[finding->target->parameter].citation;
    return review->is_described && citation && !g_str_has_prefix(citation, "Unverified");
}

static void keep(const struct review *review, struct finding *finding, enum finding_verdict verdict)
{
    finding->verdict = verdict;
    finding->value = finding->inherited;
    parameter_set(&review->cpu->parameters, finding->target->parameter, finding->value);
}

struct hearing {
    const struct review *review;
    enum program_set set;
    double host[PROGRAMS_IN_A_SET], modelled[PROGRAMS_IN_A_SET];
    struct programs programs;
    struct cpu cpu; /* owns nothing */
    struct review_score *score;
};

static double error_with(struct lab *lab, const struct cpu *cpu)
{
    struct hearing *hearing = lab->context;
    lab->notes->progress.beats++;
    programs_model(&hearing->programs, hearing->set, lab, cpu, hearing->modelled);
    double sum = 0;
    for (unsigned i = 0; i < PROGRAMS_IN_A_SET; i++)
        sum += fabs(hearing->modelled[i] / hearing->host[i] - 1);
    return sum / PROGRAMS_IN_A_SET;
}

static void inherit_core(const struct review *review, struct cpu *cpu)
{
    for (const struct finding *finding = review->findings;
         finding < review->findings + review->finding_count; finding++)
        if (changes_core(finding))
            parameter_set(&cpu->parameters, finding->target->parameter, finding->inherited);
}

/* One at a time, and first those that replace guesses, which could mislead the other trials. */
static void try_findings(struct lab *lab)
{
    struct hearing *hearing = lab->context;
    const struct review *review = hearing->review;
    struct cpu *cpu = &hearing->cpu;
    programs_build(&hearing->programs, lab);
    inherit_core(review, cpu);
    double error = error_with(lab, cpu);
    for (int is_sourced = false; is_sourced <= true; is_sourced++) {
        for (unsigned i = 0; i < review->finding_count; i++) {
            struct finding *finding = &review->findings[i];
            if (!changes_core(finding) || has_source(review, finding) != is_sourced)
                continue;
            parameter_set(&cpu->parameters, finding->target->parameter, finding->value);
            double change = finding->error_change = error_with(lab, cpu) - error;
            if (change > CLEARLY_WORSE)
                keep(review, finding, VERDICT_REFUTED);
            else if (is_sourced && change > -CLEARLY_BETTER)
                keep(review, finding, VERDICT_UNCONFIRMED);
            else
                error += change;
            parameter_set(&cpu->parameters, finding->target->parameter, finding->value);
        }
    }
}

/* What a child hands back. */
struct outcome {
    struct lab_notes notes;
    struct finding findings[PARAMETER_TOTAL];
    struct review_score score;
    struct hearing *hearing;
    void (*work)(struct lab *lab);
};

static void hear_in_child(void *context)
{
    struct outcome *outcome = context;
    struct hearing *hearing = outcome->hearing;
    struct review review = *hearing->review;
    review.findings = outcome->findings;
    hearing->review = &review;
    hearing->score = &outcome->score;
    struct lab lab = {.cpu = &hearing->cpu,
                      .known = &hearing->cpu.parameters,
                      .notes = &outcome->notes,
                      .deadline = INT64_MAX,
                      .subject = SUBJECT_NOTES,
                      .context = hearing};
    lab_run(&lab, outcome->work);
    hearing->review = NULL;
}

/* In a child, as a lab unmaps nothing. */
static bool hear(struct hearing *hearing, void (*work)(struct lab *lab), struct error *error)
{
    const struct review *review = hearing->review;
    struct outcome *outcome = guard_share(sizeof *outcome, error);
    if (!outcome)
        return false;
    outcome->hearing = hearing;
    outcome->work = work;
    memcpy(outcome->findings, review->findings, review->finding_count * sizeof *review->findings);
    bool is_done = guard_run(hear_in_child, outcome, &outcome->notes.progress, MAX_STILL_SECONDS,
                             &outcome->notes.error) == GUARD_FINISHED &&
                   !outcome->notes.has_failed;
    if (!is_done)
        error_set(error, "cannot review the calibration: %s", outcome->notes.error.message);
    for (unsigned i = 0; is_done && i < review->finding_count; i++) {
        const struct finding *finding = &outcome->findings[i];
        review->findings[i] = *finding;
        parameter_set(&review->cpu->parameters, finding->target->parameter, finding->value);
    }
    if (hearing->score)
        *hearing->score = outcome->score;
    guard_unshare(outcome, sizeof *outcome);
    return is_done;
}

bool review_confirm(const struct review *review, struct error *error)
{
    struct hearing hearing = {.review = review, .set = PROGRAMS_TRIAL, .cpu = *review->cpu};
    if (host_cycles(review->times, hearing.set, hearing.host))
        return hear(&hearing, try_findings, error);
    for (unsigned i = 0; i < review->finding_count; i++)
        if (changes_core(&review->findings[i]) && has_source(review, &review->findings[i]))
            keep(review, &review->findings[i], VERDICT_UNCONFIRMED);
    return true;
}

static void note_calibrated(struct hearing *hearing, double error)
{
    hearing->score->calibrated = error;
    for (unsigned i = 0; i < PROGRAMS_IN_A_SET; i++)
        hearing->score->programs[i].calibrated = hearing->modelled[i];
}

static void score_outcome(struct lab *lab)
{
    struct hearing *hearing = lab->context;
    const struct review *review = hearing->review;
    struct review_score *score = hearing->score;
    programs_build(&hearing->programs, lab);
    score->inherited = error_with(lab, review->inherited);
    for (unsigned i = 0; i < PROGRAMS_IN_A_SET; i++)
        score->programs[i] = (struct scored_program){hearing->host[i], hearing->modelled[i], 0};
    score->with_core = error_with(lab, &hearing->cpu);
    note_calibrated(hearing, score->with_core);
    inherit_core(review, &hearing->cpu);
    double without_core = error_with(lab, &hearing->cpu);
    score->is_known = true;
    score->withholds = score->with_core > without_core;
    if (!score->withholds)
        return;
    note_calibrated(hearing, without_core);
    for (unsigned i = 0; i < review->finding_count; i++)
        if (changes_core(&review->findings[i]))
            keep(review, &review->findings[i], VERDICT_WITHHELD);
}

bool review_score(const struct review *review, const struct opcode_results *opcodes,
                  struct review_score *score, struct error *error)
{
    struct hearing hearing = {
        .review = review, .set = PROGRAMS_SCORE, .cpu = *review->cpu, .score = score};
    if (!host_cycles(review->times, hearing.set, hearing.host))
        return true;
    const struct corrections *known = &review->cpu->corrections;
    struct corrections *all = &hearing.cpu.corrections;
    *all = (struct corrections){0};
    json_t *old = json_pack("{sO*sO*}", "units", known->unit_fields, "instructions",
                            known->instruction_fields);
    json_t *new =
        json_pack("{sO*sO*}", "units", opcodes->units, "instructions", opcodes->instructions);
    bool is_done = corrections_read(all, old, error) && corrections_read(all, new, error) &&
                   hear(&hearing, score_outcome, error);
    corrections_clear(all);
    json_decref(old);
    json_decref(new);
    return is_done;
}
