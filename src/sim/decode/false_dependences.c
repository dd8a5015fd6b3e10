#include "sim/decode/false_dependences.h"

static bool is_dirty_after(const struct instruction *instruction, bool was_dirty)
{
    return instruction->upper_halves == UPPER_DIRTIED ||
           (was_dirty && instruction->upper_halves != UPPER_CLEANED);
}

bool starts_dirty(const struct decoded *const *instructions, unsigned count)
{
    bool is_dirty = false;
    for (unsigned i = 0; i < count; i++)
        is_dirty = is_dirty_after(&instructions[i]->instruction, is_dirty);
    return is_dirty && instructions[count - 1]->instruction.flow <= FLOW_JUMP;
}

static bool reads_result(const struct cpu_parameters *cpu, enum false_dependence kind)
{
    return (kind == FALSE_DEPENDENCE_POPCNT && cpu->popcnt_reads_result) ||
           (kind == FALSE_DEPENDENCE_LZCNT && cpu->lzcnt_reads_result) ||
           (kind == FALSE_DEPENDENCE_COMPRESS && cpu->compress_reads_result);
}

void add_false_dependences(const struct timing_tables *tables, bool *is_dirty,
                           struct instruction *instruction, struct timing *timing)
{
    const struct cpu_parameters *cpu = &tables->cpu->parameters;
    bool merges = *is_dirty && instruction->upper_halves == UPPER_KEPT && cpu->merges_dirty_upper;
    if (merges || reads_result(cpu, instruction->false_dependence))
        register_set_add(&instruction->reads, instruction->writes.numbers[0]);
    /* What would have been a renaming or a plain load becomes a blend. */
    if (merges && !timing->use_count) {
        timing->uses[timing->use_count++] = (struct port_use){tables->vectors, 1};
        timing->latency = 1;
    }
    *is_dirty = is_dirty_after(instruction, *is_dirty);
}
