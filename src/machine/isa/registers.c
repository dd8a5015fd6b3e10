#include "machine/isa/registers.h"

bool register_set_has(const struct register_set *set, unsigned number)
{
    for (unsigned i = 0; i < set->count; i++)
        if (set->numbers[i] == number)
            return true;
    return false;
}

void register_set_add(struct register_set *set, unsigned number)
{
    if (number != REGISTER_NONE && set->count < REGISTER_SET_SIZE && !register_set_has(set, number))
        set->numbers[set->count++] = (uint8_t)number;
}

void register_set_add_name(struct register_set *set, const struct register_name *name)
{
    for (unsigned i = 0; i < name->count; i++)
        register_set_add(set, name->numbers[i]);
}

void register_set_remove(struct register_set *set, unsigned number)
{
    struct register_set kept = {0};
    for (unsigned i = 0; i < set->count; i++)
        if (set->numbers[i] != number)
            register_set_add(&kept, set->numbers[i]);
    *set = kept;
}
