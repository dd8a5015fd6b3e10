#include "model/front_end.h"

#include <math.h>

static double step_cycles(const struct cpu_parameters *cpu, unsigned arrival)
{
    /* A penalty is measured with the branch's own fetch in it. */
    if (arrival & ARRIVAL_MISPREDICTED)
        return 0;
    double cycles = arrival & ARRIVAL_TAKEN ? 1 / cpu->taken_branches_per_cycle : 0;
    if (arrival & ARRIVAL_FAR_TARGET)
        cycles = fmax(cycles, cpu->far_branch_cycles);
    bool varies = arrival & ARRIVAL_VARYING, is_overridden = arrival & ARRIVAL_OVERRIDDEN;
    if (arrival & ARRIVAL_INDIRECT)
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
        front->rereads_at[at] = (uint8_t)(excess(at, MOST_ENTRY + 1) / width);
        front->overhang_at[at] = (uint8_t)((entry * 256 + MOST_ENTRY - at) % entry);
    }
}

void front_end_init(struct front_end *front, const struct cpu_parameters *cpu)
{
    const double latencies[] = {0, cpu->l2_latency, cpu->l3_latency, cpu->memory_latency};
    *front = (struct front_end){
        .slot = slot_ticks_of(cpu),
        .queue = ticks_of(cpu->uop_queue / cpu->rename_width),
        .lead = ticks_of(cpu->prediction_lead),
        .unknown_target = ticks_of(cpu->unknown_target_penalty),
        .tlb_miss = ticks_of(cpu->second_tlb_latency),
        .decoder_switch = cpu->uop_cache > 0 ? ticks_of(cpu->decoder_switch_penalty) : 0,
        .line_ticks = ticks_of(cpu->line_bytes / cpu->l2_code_bytes_per_cycle),
    };
    for (unsigned arrival = 0; arrival < ARRIVAL_KINDS; arrival++)
        front->steps[arrival] = (uint32_t)ticks_of(step_cycles(cpu, arrival));
    if (cpu->uop_cache_entry > 0)
        lay_out_entries(front, cpu);
    for (unsigned level = LEVEL_L2; level < LEVEL_COUNT; level++)
        front->latencies[level] = ticks_of(fmax(0, latencies[level] - cpu->l1d_latency));
}

void front_end_stumble(struct front_end *front, unsigned arrival)
{
    if (arrival & ARRIVAL_DECODED) {
        front->fetched += front->previous_arrival & ARRIVAL_DECODED ? 0 : front->decoder_switch;
        /* The decoders get nothing more from the cycle in which they meet a taken branch. */
        if (arrival & ARRIVAL_TAKEN)
            front->fetched = (front->fetched + TICKS_PER_CYCLE - 1) & -(uint64_t)TICKS_PER_CYCLE;
    }
    if ((arrival & (ARRIVAL_UNKNOWN_TARGET | ARRIVAL_MISPREDICTED)) == ARRIVAL_UNKNOWN_TARGET) {
        front->predicted = front->fetched += front->unknown_target;
    }
    unsigned misses = arrival >> ARRIVAL_MISSES_SHIFT;
    if (misses) {
        uint64_t latency = front->latencies[arrival >> ARRIVAL_LEVEL_SHIFT & ACCESS_LEVEL_MASK];
        latency += arrival & ARRIVAL_TLB_MISS ? front->tlb_miss : 0;
        /* Lines are asked for no faster than the level 2 cache can send them. */
        uint64_t asked = later(front->predicted, front->lines_free);
        front->lines_free = asked + misses * front->line_ticks;
        front->fetched = later(front->fetched, front->lines_free - front->line_ticks + latency);
    }
}
