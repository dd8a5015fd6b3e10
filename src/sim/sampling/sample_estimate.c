/* A hot block's charges are scaled by its own runs. That would be biased for a rare one: a window
 * is likelier to see a block whose runs are scattered, and so cold, than one whose runs come in a
 * burst. So rare blocks are scaled as a pool, and their own figures only share out its total. */
#include "sim/sampling/sample_estimate.h"

#include "trace/format/trace.h"

#include <math.h>
#include <string.h>

enum {
    HOT_SHARE = 1000, /* a hot block has one in so many of the instructions */
    PRIOR_RUNS = 4,   /* how much a pool's rate weighs in a block's own estimate */
};

static uint64_t *charge_in(struct instruction_counters *counters, unsigned charge)
{
    _Static_assert(STALL_RETIRING == 0, "the other stalls follow it");
    return charge < TICK_CHARGES ? &counters->ticks[charge + 1]
                                 : &counters->events[charge - TICK_CHARGES];
}

/* A bit for each enum metric_origin. */
static unsigned sources_in(const struct sampled_block *block, unsigned index)
{
    const struct instruction *instruction = &block->code->instructions[index]->instruction;
    return (index == 0) << ORIGIN_FETCH | (instruction->flow != FLOW_NEXT) << ORIGIN_BRANCH |
           (instruction->loads || instruction->stores) << ORIGIN_ACCESS |
           instruction->loads << ORIGIN_SPIN | 1 << ORIGIN_EXECUTION;
}

static bool can_incur(unsigned sources, unsigned charge)
{
    static const enum metric_origin of_stalls[STALL_COUNT] = {[STALL_FRONTEND] = ORIGIN_FETCH,
                                                              [STALL_MISPREDICT] = ORIGIN_BRANCH,
                                                              [STALL_MEMORY] = ORIGIN_ACCESS};
    return sources >> (charge < TICK_CHARGES
                           ? of_stalls[charge + 1]
                           : metric_origin(metric_of_event(charge - TICK_CHARGES))) &
           1;
}

static uint64_t times(uint64_t amount, double factor)
{
    return (uint64_t)((double)amount * factor + 0.5);
}

static uint64_t weight_of(const struct sampled_block *block, enum phase phase)
{
    return block->runs[phase] * RUN_WEIGHT + block->string_accesses[phase];
}

static uint64_t weight_in_windows(const struct sampled_block *block)
{
    uint64_t weight = 0;
    for (unsigned group = 0; block->group_weights && group < SAMPLE_GROUPS; group++)
        weight += block->group_weights[group];
    return weight;
}

static void read_phase(const struct sample_estimate *estimate, const struct sampled_block *block,
                       enum phase phase, struct instruction_counters *by_instruction)
{
    uint64_t runs = phase == PHASE_EXACT ? block->runs[phase] : block->window_runs;
    if (block->counters[phase] && (phase == PHASE_EXACT || block->group_weights))
        estimate->engine->methods->read_counters(estimate->engine, block->counters[phase], runs,
                                                 by_instruction);
    else
        memset(by_instruction, 0, block->count * sizeof *by_instruction);
}

/* Other blocks say nothing of a string instruction's iterations. */
static bool is_pooled(const struct sample_estimate *estimate, const struct sampled_block *block)
{
    if (block->is_string)
        return !block->group_weights && !block->runs[PHASE_EXACT];
    return !block->group_weights ||
           block->runs[PHASE_SAMPLED] * block->count < estimate->sampled_instructions / HOT_SHARE;
}

/* For one that was never timed: a cycle for each instruction that its accesses count as. */
static double guessed_string_ticks(const struct sample_estimate *estimate,
                                   const struct sampled_block *block)
{
    double work = (double)block->string_accesses[PHASE_SAMPLED] / RUN_WEIGHT;
    return is_pooled(estimate, block) ? work * TICKS_PER_CYCLE : 0;
}

static struct rarity *rarity_of(struct sample_estimate *estimate, const struct sampled_block *block)
{
    return &estimate->rarities[MIN(RARITIES, g_bit_storage(block->runs[PHASE_SAMPLED])) - 1];
}

static void add_to_pool(struct sample_estimate *estimate, const struct sampled_block *block)
{
    struct instruction_counters by_instruction[TRACE_MAX_INSTRUCTIONS];
    read_phase(estimate, block, PHASE_SAMPLED, by_instruction);
    struct rarity *rarity = rarity_of(estimate, block);
    for (unsigned i = 0; i < block->count; i++) {
        unsigned sources = sources_in(block, i);
        for (unsigned charge = 0; charge < CHARGES; charge++) {
            rarity->charged[charge] += (double)*charge_in(&by_instruction[i], charge);
            rarity->seen_causes[charge] +=
                (double)(block->window_runs * can_incur(sources, charge));
            rarity->causes[charge] +=
                (double)(block->runs[PHASE_SAMPLED] * can_incur(sources, charge));
        }
    }
}

/* A pool that no window saw takes the rate of the nearest that one did. */
static double rate_near(const struct rarity *rarities, int own, unsigned charge)
{
    for (int step = 0; step < 2 * RARITIES; step++) {
        int at = step % 2 ? own + (step + 1) / 2 : own - step / 2;
        if (at >= 0 && at < RARITIES && rarities[at].seen_causes[charge] > 0)
            return rarities[at].charged[charge] / rarities[at].seen_causes[charge];
    }
    return 0;
}

static double guess(const struct sampled_block *block, uint64_t charged, double rate)
{
    return ((double)charged + PRIOR_RUNS * rate) * (double)block->runs[PHASE_SAMPLED] /
           (double)(block->window_runs + PRIOR_RUNS);
}

/* Adds a pooled block's guesses to its pool. Returns the ticks that the estimate allows for any
 * block's runs in windows. */
static double fit(struct sample_estimate *estimate, const struct sampled_block *block)
{
    struct instruction_counters by_instruction[TRACE_MAX_INSTRUCTIONS];
    read_phase(estimate, block, PHASE_SAMPLED, by_instruction);
    struct rarity *pool = is_pooled(estimate, block) ? rarity_of(estimate, block) : NULL;
    double ticks = 0;
    for (unsigned i = 0; i < block->count; i++) {
        unsigned sources = sources_in(block, i);
        ticks += (double)by_instruction[i].ticks[STALL_RETIRING];
        for (unsigned charge = 0; charge < CHARGES; charge++) {
            uint64_t charged = *charge_in(&by_instruction[i], charge);
            double rate = pool && can_incur(sources, charge) ? pool->rates[charge] : 0;
            if (pool)
                pool->guessed[charge] += guess(block, charged, rate);
            if (charge < TICK_CHARGES)
                ticks += pool ? rate * (double)block->window_runs : (double)charged;
        }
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

/* A block that is scaled from one group alone leaves no residual, however wrong it is. */
static double unchecked_ticks(const struct sample_estimate *estimate,
                              const struct sampled_block *block, double ticks)
{
    unsigned groups = 0;
    for (unsigned group = 0; block->group_weights && group < SAMPLE_GROUPS; group++)
        groups += block->group_weights[group] > 0;
    if (groups != 1 || is_pooled(estimate, block))
        return 0;
    return ticks * ((double)weight_of(block, PHASE_SAMPLED) / (double)weight_in_windows(block) - 1);
}

/* A group's residual is its ticks, less what the estimate allows for its blocks. */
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
        return ticks * (scale - 1) + 2 * estimate->unseen_string_ticks;
    double margin =
        quantile(groups - 1) * sqrt(scale * (scale - 1) * squares * groups / (groups - 1));
    /* Windows can agree with each other, and still have missed much. */
    double unseen_share =
        (double)estimate->unseen_instructions / (double)MAX(1, estimate->sampled_instructions);
    double guessed = unseen_share * scale * ticks + 2 * estimate->unseen_string_ticks;
    return groups < SAMPLE_GROUPS ? margin + guessed : hypot(margin, guessed);
}

static bool was_sampled(const struct sampled_block *block)
{
    return block->is_counted && weight_of(block, PHASE_SAMPLED);
}

static void count_instructions(struct sample_estimate *estimate)
{
    for (unsigned i = 0; i < estimate->blocks->len; i++) {
        const struct sampled_block *block = estimate->blocks->pdata[i];
        if (!block->is_counted)
            continue;
        estimate->sampled_instructions += block->count * block->runs[PHASE_SAMPLED];
        estimate->timed_instructions +=
            block->count * (block->runs[PHASE_EXACT] + block->window_runs);
        estimate->unseen_string_ticks += guessed_string_ticks(estimate, block);
        if (!block->group_weights)
            estimate->unseen_instructions += block->count * block->runs[PHASE_SAMPLED];
    }
}

void sample_estimate_finish(struct sample_estimate *estimate, double scale)
{
    const struct sampled_block *const *blocks = (void *)estimate->blocks->pdata;
    count_instructions(estimate);
    for (unsigned i = 0; i < estimate->blocks->len; i++)
        if (was_sampled(blocks[i]) && is_pooled(estimate, blocks[i]))
            add_to_pool(estimate, blocks[i]);
    for (int i = 0; i < RARITIES; i++)
        for (unsigned charge = 0; charge < CHARGES; charge++)
            estimate->rarities[i].rates[charge] = rate_near(estimate->rarities, i, charge);

    double residuals[SAMPLE_GROUPS], unchecked = 0;
    for (unsigned group = 0; group < SAMPLE_GROUPS; group++)
        residuals[group] = (double)estimate->group_ticks[group];
    for (unsigned i = 0; i < estimate->blocks->len; i++) {
        if (!was_sampled(blocks[i]))
            continue;
        double ticks = fit(estimate, blocks[i]), weight = (double)weight_in_windows(blocks[i]);
        for (unsigned group = 0; weight > 0 && group < SAMPLE_GROUPS; group++)
            residuals[group] -= ticks * (double)blocks[i]->group_weights[group] / weight;
        unchecked = hypot(unchecked, unchecked_ticks(estimate, blocks[i], ticks));
    }
    estimate->margin_ticks = hypot(margin_of(estimate, residuals, scale), unchecked);
}

/* Misses are few, so rounding each would lose many. */
static void add_charge(struct sample_estimate *estimate, struct instruction_counters *counters,
                       unsigned charge, double amount)
{
    if (amount <= 0)
        return;
    amount += estimate->carried[charge];
    uint64_t whole = (uint64_t)amount;
    estimate->carried[charge] = amount - (double)whole;
    *charge_in(counters, charge) += whole;
}

static void add_pooled(struct sample_estimate *estimate, const struct sampled_block *block,
                       struct instruction_counters *by_instruction)
{
    struct instruction_counters measured[TRACE_MAX_INSTRUCTIONS];
    read_phase(estimate, block, PHASE_SAMPLED, measured);
    const struct rarity *pool = rarity_of(estimate, block);
    by_instruction[block->count - 1].ticks[STALL_DEPENDENCY] +=
        (uint64_t)guessed_string_ticks(estimate, block);
    for (unsigned i = 0; i < block->count; i++) {
        unsigned sources = sources_in(block, i);
        by_instruction[i].ticks[STALL_RETIRING] +=
            block->runs[PHASE_SAMPLED] * block->code->timed[i].uops * estimate->slot_ticks;
        for (unsigned charge = 0; charge < CHARGES; charge++) {
            double rate = pool->rates[charge];
            double own =
                guess(block, *charge_in(&measured[i], charge), rate * can_incur(sources, charge));
            if (own > 0)
                add_charge(estimate, &by_instruction[i], charge,
                           own / pool->guessed[charge] * rate * pool->causes[charge]);
        }
    }
}

static void add_scaled(struct sample_estimate *estimate, const struct sampled_block *block,
                       struct instruction_counters *by_instruction)
{
    enum phase phase = block->group_weights ? PHASE_SAMPLED : PHASE_EXACT;
    uint64_t weight = phase == PHASE_SAMPLED ? weight_in_windows(block) : weight_of(block, phase);
    struct instruction_counters measured[TRACE_MAX_INSTRUCTIONS];
    read_phase(estimate, block, phase, measured);
    double scale = (double)weight_of(block, PHASE_SAMPLED) / (double)MAX(1, weight);
    for (unsigned i = 0; i < block->count; i++) {
        by_instruction[i].ticks[STALL_RETIRING] += times(measured[i].ticks[STALL_RETIRING], scale);
        for (unsigned charge = 0; charge < CHARGES; charge++)
            add_charge(estimate, &by_instruction[i], charge,
                       scale * (double)*charge_in(&measured[i], charge));
    }
}

void sample_estimate_block(struct sample_estimate *estimate, const struct sampled_block *block,
                           struct instruction_counters *by_instruction)
{
    read_phase(estimate, block, PHASE_EXACT, by_instruction);
    if (was_sampled(block) && is_pooled(estimate, block))
        add_pooled(estimate, block, by_instruction);
    else if (was_sampled(block))
        add_scaled(estimate, block, by_instruction);
}

static void scale_beyond(uint64_t *amount, uint64_t exact, double scale)
{
    *amount = exact + times(*amount - exact, scale);
}

void sample_estimate_thread(struct thread_counters *counters, const struct thread_counters *exact,
                            double scale)
{
    scale_beyond(&counters->ticks, exact->ticks, scale);
    for (unsigned cause = 0; cause < CAUSE_COUNT; cause++)
        scale_beyond(&counters->causes[cause], exact->causes[cause], scale);
    for (unsigned event = 0; event < EVENT_COUNT; event++)
        scale_beyond(&counters->events[event], exact->events[event], scale);
}
