#include "collect/sample_estimate.h"

#include "wire/trace.h"

#include <math.h>
#include <string.h>

static uint64_t times(uint64_t amount, double factor)
{
    return (uint64_t)((double)amount * factor + 0.5);
}

/* Misses are few, so rounding each would lose many. */
static uint64_t times_carrying(uint64_t amount, double factor, double *carried)
{
    if (!amount)
        return 0;
    double exact = (double)amount * factor + *carried;
    *carried = exact - floor(exact);
    return (uint64_t)exact;
}

/* A factor for each thing that causes costs. */
struct factors {
    double runs, branches, accesses, instructions;
};

static struct factors all_by(double factor)
{
    return (struct factors){factor, factor, factor, factor};
}

static void add_scaled(struct instruction_tally *sum, const struct instruction_tally *tally,
                       struct factors by, double *carried)
{
    sum->frontend += times(tally->frontend, by.runs);
    sum->mispredict += times(tally->mispredict, by.branches);
    sum->memory += times(tally->memory, by.accesses);
    sum->dependency += times(tally->dependency, by.instructions);
    sum->ports += times(tally->ports, by.instructions);
    sum->other += times(tally->other, by.instructions);
    sum->misses.mispredicts += times_carrying(tally->misses.mispredicts, by.branches, carried);
    sum->misses.l1d += times_carrying(tally->misses.l1d, by.accesses, carried + 1);
    sum->misses.l1i += times_carrying(tally->misses.l1i, by.runs, carried + 2);
    sum->misses.llc += times_carrying(tally->misses.llc, by.accesses, carried + 3);
}

static uint64_t ticks_in(const struct instruction_tally *tally)
{
    return tally->retiring + tally->frontend + tally->mispredict + tally->memory +
           tally->dependency + tally->ports + tally->other;
}

static struct factors causes_in(const struct sampled_block *block, unsigned index)
{
    const struct instruction *instruction = &block->instructions[index]->instruction;
    return (struct factors){index == 0, instruction->flow != FLOW_NEXT,
                            instruction->loads || instruction->stores, 1};
}

static struct rarity *rarity_of(struct sample_estimate *estimate, const struct sampled_block *block)
{
    return &estimate->rarities[MIN(RARITIES, g_bit_storage(block->runs[FORM_SAMPLED])) - 1];
}

static uint64_t weight_of(const struct sampled_block *block, enum form form)
{
    return block->runs[form] * RUN_WEIGHT + block->string_accesses[form];
}

static uint64_t weight_in_windows(const struct sampled_block *block)
{
    uint64_t weight = 0;
    for (unsigned group = 0; block->group_weights && group < SAMPLE_GROUPS; group++)
        weight += block->group_weights[group];
    return weight;
}

static void read_form(const struct sample_estimate *estimate, const struct sampled_block *block,
                      enum form form, struct instruction_tally *tallies)
{
    estimate->engine->read_tallies(estimate->engine, block->forms[form], form == FORM_EXACT ? block->runs[form] : block->window_runs,
                                   tallies);
}

/* Adds a block that was in a window to its rarity. Returns its ticks. */
static uint64_t learn_from(struct sample_estimate *estimate, const struct sampled_block *block)
{
    struct instruction_tally tallies[TRACE_MAX_INSTRUCTIONS];
    read_form(estimate, block, FORM_SAMPLED, tallies);
    struct rarity *rarity = rarity_of(estimate, block);
    double runs = (double)block->window_runs;
    uint64_t ticks = 0;
    for (unsigned i = 0; i < block->count; i++) {
        ticks += ticks_in(&tallies[i]);
        if (block->is_string)
            continue;
        struct factors causes = causes_in(block, i);
        add_scaled(&rarity->sum, &tallies[i], all_by(1), estimate->carried);
        rarity->runs += runs * causes.runs;
        rarity->branches += runs * causes.branches;
        rarity->accesses += runs * causes.accesses;
        rarity->instructions += runs;
    }
    return ticks;
}

/* Student's t at 97.5%. */
static double quantile(unsigned freedom)
{
    static const double quantiles[SAMPLE_GROUPS - 1] = {
        12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23, 2.20, 2.18, 2.16, 2.14, 2.13};
    return quantiles[freedom - 1];
}

/* A group's residual is its ticks, less what its blocks cost on average in all groups. */
static double margin_of(const struct sample_estimate *estimate, const double *residuals,
                        double scale)
{
    unsigned groups = 0;
    double squares = 0, ticks = 0;
    for (unsigned group = 0; group < SAMPLE_GROUPS; group++) {
        groups += estimate->group_ticks[group] > 0;
        ticks += (double)estimate->group_ticks[group];
        squares += residuals[group] * residuals[group];
    }
    if (groups < 2)
        return ticks * (scale - 1);
    return quantile(groups - 1) * sqrt(scale * (scale - 1) * squares * groups / (groups - 1));
}

void sample_estimate_finish(struct sample_estimate *estimate, double scale)
{
    double residuals[SAMPLE_GROUPS];
    for (unsigned group = 0; group < SAMPLE_GROUPS; group++)
        residuals[group] = (double)estimate->group_ticks[group];
    for (unsigned i = 0; i < estimate->blocks->len; i++) {
        const struct sampled_block *block = estimate->blocks->pdata[i];
        if (!block->is_counted)
            continue;
        estimate->timed_instructions +=
            block->count * (block->runs[FORM_EXACT] + block->window_runs);
        uint64_t weight = weight_in_windows(block);
        if (!weight) {
            estimate->unseen_instructions += block->count * block->runs[FORM_SAMPLED];
            continue;
        }
        double mean = (double)learn_from(estimate, block) / (double)weight;
        for (unsigned group = 0; group < SAMPLE_GROUPS; group++)
            residuals[group] -= mean * (double)block->group_weights[group];
    }
    estimate->margin_ticks = margin_of(estimate, residuals, scale);
}

/* Rare code is cold, so a block that no window saw is taken to be like others that are as rare. */
static void add_unseen(struct sample_estimate *estimate, const struct sampled_block *block,
                       struct instruction_tally *tallies)
{
    const struct rarity *like = rarity_of(estimate, block);
    while (!like->runs && like + 1 < estimate->rarities + RARITIES)
        like++;
    while (!like->runs && like > estimate->rarities)
        like--;
    double runs = (double)block->runs[FORM_SAMPLED];
    for (unsigned i = 0; i < block->count; i++) {
        struct factors by = causes_in(block, i);
        by.runs *= runs / fmax(1, like->runs);
        by.branches *= runs / fmax(1, like->branches);
        by.accesses *= runs / fmax(1, like->accesses);
        by.instructions *= runs / fmax(1, like->instructions);
        add_scaled(&tallies[i], &like->sum, by, estimate->carried);
        tallies[i].retiring += block->runs[FORM_SAMPLED] * block->uops[i] * estimate->slot_ticks;
    }
}

void sample_estimate_block(struct sample_estimate *estimate, const struct sampled_block *block,
                           struct instruction_tally *tallies)
{
    if (block->forms[FORM_EXACT])
        read_form(estimate, block, FORM_EXACT, tallies);
    else
        memset(tallies, 0, block->count * sizeof *tallies);
    if (!weight_of(block, FORM_SAMPLED))
        return;
    enum form form = FORM_SAMPLED;
    uint64_t weight = weight_in_windows(block);
    /* Other blocks say nothing of a string instruction's rounds. */
    if (!weight && block->is_string) {
        form = FORM_EXACT;
        weight = weight_of(block, form);
    }
    if (!weight) {
        add_unseen(estimate, block, tallies);
        return;
    }
    struct instruction_tally measured[TRACE_MAX_INSTRUCTIONS];
    read_form(estimate, block, form, measured);
    double scale = (double)weight_of(block, FORM_SAMPLED) / (double)weight;
    for (unsigned i = 0; i < block->count; i++) {
        add_scaled(&tallies[i], &measured[i], all_by(scale), estimate->carried);
        tallies[i].retiring += times(measured[i].retiring, scale);
    }
}

static void scale_beyond(uint64_t *amount, uint64_t exact, double scale)
{
    *amount = exact + times(*amount - exact, scale);
}

void sample_estimate_thread(struct thread_tally *tally, const struct thread_tally *exact,
                            double scale)
{
    scale_beyond(&tally->ticks, exact->ticks, scale);
    for (unsigned cause = 0; cause < CAUSE_COUNT; cause++)
        scale_beyond(&tally->causes[cause], exact->causes[cause], scale);
    scale_beyond(&tally->misses.mispredicts, exact->misses.mispredicts, scale);
    scale_beyond(&tally->misses.l1d, exact->misses.l1d, scale);
    scale_beyond(&tally->misses.l1i, exact->misses.l1i, scale);
    scale_beyond(&tally->misses.llc, exact->misses.llc, scale);
}
