#include "machine/cpu/parameter_table.h"

#define GROUP_CORE "Pipeline"
#define GROUP_RENAME "Elimination at rename"
#define GROUP_BYPASS "Operand and bypass delays"
#define GROUP_MEMORY_RENAMING "Memory renaming"
#define GROUP_FUSION "Fusion and extra micro-ops"
#define GROUP_DECODE "Decoders and micro-op cache"
#define GROUP_BRANCHES "Branch prediction"
#define GROUP_LOAD_STORE "Load and store ports"
#define GROUP_CACHES "Caches and memory"
#define GROUP_COHERENCE "Between cores"
#define GROUP_TLBS "TLBs"
#define GROUP_FORWARDING "Store forwarding and memory dependences"
#define GROUP_MICROCODE "Atomics and string instructions"
#define GROUP_KERNEL_CALLS "System calls and processes"
#define GROUP_KERNEL_IO "Reads and writes"
#define GROUP_KERNEL_FILES "Paths and directories"
#define GROUP_KERNEL_PAGES "Pages and page faults"
#define GROUP_IDEAL "Ideal parts, for what-if estimates"

const struct parameter parameter_table[PARAMETER_TOTAL] = {
#define PARAMETER_ENTRY(name, kind, min, max, group, unit, description)                            \
    {#name,         PARAMETER_##kind,                                                              \
     min,           max,                                                                           \
     GROUP_##group, unit,                                                                          \
     description,   offsetof(struct cpu_parameters, name)},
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
