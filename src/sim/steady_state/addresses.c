#include "sim/steady_state/addresses.h"

#include "base/hot.h"

#include <string.h>

/* An unknown pointer is taken to be at the start of a line. */
#define ALIGNED (~UINT64_C(0xff))

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = scatter(hash + value + 1);
    return hash ^ hash >> 29;
}

void addresses_init(struct addresses *addresses, const struct arch *arch)
{
    struct register_set frame = footprint_frame_registers(arch);
    *addresses = (struct addresses){.registers[REGISTER_NONE].is_placed = true};
    for (unsigned number = REGISTER_FLAGS; number < REGISTER_COUNT; number++)
        addresses->registers[number] =
            (struct symbolic_value){mix(0, number) & ALIGNED, !register_set_has(&frame, number)};
}

static struct symbolic_value add_up(const struct addresses *addresses,
                                    const struct addressed_instruction *own, const struct sum *sum)
{
    struct symbolic_value base = addresses->registers[sum->base];
    struct symbolic_value index = addresses->registers[sum->index];
    return (struct symbolic_value){
        .number = base.number + index.number * sum->scale + (uint64_t)sum->displacement +
                  own->relocation + (sum->is_relative ? own->end : 0),
        .is_placed = base.is_placed && index.is_placed && !sum->is_relative && !own->relocation};
}

static unsigned place_of(uint64_t address)
{
    return (unsigned)(mix(0, address) % REMEMBERED_STORES);
}

static struct symbolic_value load_from(const struct addresses *addresses, uint64_t address)
{
    unsigned place = place_of(address);
    if (addresses->stored[place].address == address)
        return addresses->stored[place].value;
    return (struct symbolic_value){mix(1, address) & ALIGNED, true};
}

static struct symbolic_value compute(const struct addresses *addresses,
                                     const struct addressed_instruction *own, uint64_t load)
{
    const struct instruction *instruction = &own->decoded->instruction;
    const struct register_set *reads = &instruction->reads;
    if (own->footprint.computes_sum)
        return add_up(addresses, own, &own->footprint.result);
    if (instruction->idiom == IDIOM_ZERO)
        return addresses->registers[REGISTER_NONE];
    if (instruction->costing >= COSTING_TRANSFER && instruction->loads)
        return load_from(addresses, load);
    if (instruction->costing >= COSTING_TRANSFER)
        return addresses->registers[reads->count ? reads->numbers[reads->count - 1] : 0];
    uint64_t hash;
    memcpy(&hash, &own->decoded->encoding, sizeof hash);
    for (unsigned i = 0; i < reads->count; i++)
        hash = mix(hash, addresses->registers[reads->numbers[i]].number);
    if (instruction->loads)
        hash = mix(hash, load_from(addresses, load).number);
    return (struct symbolic_value){mix(hash, 0) & ALIGNED, false};
}

void addresses_step(struct addresses *addresses, const struct addressed_instruction *own,
                    struct symbolic_value *load, struct symbolic_value *store)
{
    const struct instruction *instruction = &own->decoded->instruction;
    const struct footprint *footprint = &own->footprint;
    *load = add_up(addresses, own, &footprint->load.start);
    *store = add_up(addresses, own, &footprint->store.start);
    struct symbolic_value value = compute(addresses, own, load->number);
    if (instruction->stores) {
        addresses->stored[place_of(store->number)].address = store->number;
        addresses->stored[place_of(store->number)].value = value;
    }
    if (footprint->stepped)
        addresses->registers[footprint->stepped] = add_up(addresses, own, &footprint->step);
    for (unsigned i = 0; i < instruction->writes.count; i++)
        addresses->registers[instruction->writes.numbers[i]] =
            i ? (struct symbolic_value){mix(value.number, i) & ALIGNED, false} : value;
}
