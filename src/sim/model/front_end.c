#include "sim/model/front_end.h"

#include <math.h>

static double step_cycles(const struct cpu_parameters *cpu, unsigned fetch_event)
{
    /* A penalty is measured with the branch's own fetch in it. */
    if (fetch_event & FETCH_EVENT_MISPREDICTED)
        return 0;
    double cycles = fetch_event & FETCH_EVENT_TAKEN ? 1 / cpu->taken_branches_per_cycle : 0;
    if (fetch_event & FETCH_EVENT_L2_BTB)
        cycles = fmax(cycles, cpu->far_branch_cycles);
    bool varies = fetch_event & FETCH_EVENT_VARYING,
         is_overridden = fetch_event & FETCH_EVENT_OVERRIDDEN;
    if (fetch_event & FETCH_EVENT_INDIRECT)
        return fmax(cycles, cpu->indirect_branch_cycles) + is_overridden * cpu->override_penalty +
               varies * cpu->return_override_penalty;
    return fmax(cycles, varies * cpu->varying_branch_cycles) +
           is_overridden * cpu->direction_override_penalty;
}

static void lay_out_entries(struct front_end *front, const struct cpu_parameters *cpu)
{
    unsigned entry = (unsigned)cpu->uop_cache_entry, width = (unsigned)cpu->uop_cache_width;
    front->reread = ticks_of(cpu->uop_cache_reread_cycles);
    for (unsigned at = 0; at <= UINT8_MAX; at++) {
        front->rereads_at[at] = (uint8_t)(excess(at, MAX_ENTRY + 1) / width);
        front->overhang_at[at] = (uint8_t)((entry * 256 + MAX_ENTRY - at) % entry);
    }
}

void front_end_init(struct front_end *front, const struct cpu_parameters *cpu)
{
    const double latencies[] = {0, cpu->l2_latency, cpu->l3_latency, cpu->memory_latency};
    *front = (struct front_end){
        .queue = ticks_of(cpu->uop_queue / cpu->rename_width),
        .lead = ticks_of(cpu->prediction_lead),
        .unknown_target = ticks_of(cpu->unknown_target_penalty),
        .tlb_miss = ticks_of(cpu->second_tlb_latency),
        .decoder_switch = cpu->uop_cache > 0 ? ticks_of(cpu->decoder_switch_penalty) : 0,
        .line_ticks = ticks_of(cpu->line_bytes / cpu->l2_code_bytes_per_cycle),
        .run_fraction = cpu->rounds_up_runs ? TICKS_PER_CYCLE - 1 : 0,
    };
    for (unsigned fetch_event = 0; fetch_event < FETCH_EVENT_KINDS; fetch_event++)
        front->steps[fetch_event] = (uint32_t)ticks_of(step_cycles(cpu, fetch_event));
    if (cpu->uop_cache_entry > 0)
        lay_out_entries(front, cpu);
    for (unsigned level = LEVEL_L2; level < LEVEL_COUNT; level++)
        front->latencies[level] = ticks_of(fmax(0, latencies[level] - cpu->l1d_latency));
}
