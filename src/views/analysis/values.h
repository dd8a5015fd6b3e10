/* What a profile's instructions computed, and which of that work was redundant. */
#ifndef TAKT_VIEWS_ANALYSIS_VALUES_H
#define TAKT_VIEWS_ANALYSIS_VALUES_H

#include "profile/values.h"
#include "views/analysis/report.h"

/* Each part narrows the choice, unless it is zero. */
struct values_query {
    const char *function;
    const char *id;
    bool only_constant;
    bool has_cycles;
    uint64_t first_cycle, last_cycle;
};

struct redundant_line {
    const struct profile_row *row; /* of one of its instructions */
    uint64_t executions, redundant;
};

struct listed_value {
    const struct instruction_values *of;
    struct timed_value timed;
};

struct values_report {
    struct values_query query;
    struct report *report; /* by instruction */
    struct values_summary summary;
    GArray *all;
    GPtrArray *chosen; /* of struct instruction_values, the most redundant first */
    GArray *lines;     /* of struct redundant_line, likewise; only those with some */
    uint64_t executions, redundant, capped; /* of the chosen; the last counts instructions */
    uint64_t zeroing; /* of the redundant, those of idioms such as `xor eax, eax`; in no line */

    /* Of struct listed_value; NULL unless the query has an id or cycles. One instruction's are in
     * order of execution, and several instructions' in order of cycle. */
    GArray *listed;
    bool is_list_capped; /* results that belong in it may not have been kept */
};

/* Free it before closing the profile. */
struct values_report *values_report_new(struct profile *profile, const struct values_query *query,
                                        struct error *error);
void values_report_free(struct values_report *report);

static inline bool values_are_constant(const struct instruction_values *values)
{
    return values->distinct == 1;
}

/* A constant instruction's executions after its first. */
static inline uint64_t values_redundant(const struct instruction_values *values)
{
    return values_are_constant(values) ? values->executions - 1 : 0;
}

/* In a capped row, a value with less than an even share may have been kept just for coming last. */
static inline bool values_stand_out(const struct instruction_values *values, uint64_t count)
{
    return !values->is_capped || count > values->executions / MAX(values->distinct, 1);
}

#endif
