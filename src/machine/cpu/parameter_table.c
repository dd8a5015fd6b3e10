#include "machine/cpu/parameter_table.h"

const struct parameter parameter_table[PARAMETER_TOTAL] = {
#define PARAMETER_ENTRY(name, kind, min, max, meaning)                                             \
    {#name, PARAMETER_##kind, min, max, meaning, offsetof(struct cpu_parameters, name)},
    CPU_PARAMETERS(PARAMETER_ENTRY)
#undef PARAMETER_ENTRY
};

double parameter_get(const struct cpu_parameters *parameters, size_t index)
{
    return *(const double *)((const char *)parameters + parameter_table[index].offset);
}

void parameter_set(struct cpu_parameters *parameters, size_t index, double value)
{
    *(double *)((char *)parameters + parameter_table[index].offset) = value;
}
