#include "machine/cpu/quality.h"

#include <string.h>

const char *const cpu_quality_names[QUALITY_TOTAL] = {
    [QUALITY_UNSTATED] = "unstated",   [QUALITY_CALIBRATED] = "calibrated",
    [QUALITY_PUBLISHED] = "published", [QUALITY_CUSTOM] = "custom",
    [QUALITY_LLVM] = "llvm",           [QUALITY_BORROWED] = "borrowed",
};

enum cpu_quality cpu_quality_of_llvm(const char *name, const char *model)
{
    return strcmp(name, model) == 0 ? QUALITY_LLVM : QUALITY_BORROWED;
}
