#include "sim/decode/forwarding.h"

enum {
    /* A reader that is further away seldom waits for the result. */
    REACH = 32
};

static int crossing(const struct cpu_parameters *cpu, const struct decoded *from,
                    const struct decoded *to)
{
    if (from->instruction.is_float_add && !to->instruction.is_float_add &&
        to->instruction.idiom != IDIOM_VECTOR_MOVE)
        return (int)cpu->float_add_crossing;
    return from->timing->regions && to->timing->regions &&
           !(from->timing->regions & to->timing->regions);
}

int forwarding_cycles(const struct cpu_parameters *cpu, const struct decoded *const *instructions,
                      unsigned count, unsigned index)
{
    const struct decoded *from = instructions[index];
    unsigned result = from->instruction.writes.numbers[0];
    if (!(from->timing->regions || from->instruction.is_float_add) || !register_is_vector(result))
        return 0;
    for (unsigned ahead = 1; ahead <= count && ahead <= REACH; ahead++) {
        const struct decoded *next = instructions[(index + ahead) % count];
        if (register_set_has(&next->instruction.reads, result))
            return crossing(cpu, from, next);
        if (register_set_has(&next->instruction.writes, result))
            break;
    }
    return 0;
}
