#include "tools/doctor/doctor.h"

const char *const check_status_names[] = {
    [CHECK_OK] = "ok",
    [CHECK_WARNING] = "warning",
    [CHECK_FAILED] = "failed",
    [CHECK_SKIPPED] = "skipped",
};

struct check *check_add(GArray *checks, const struct arch *arch, const char *name,
                        enum check_status status, const char *format, ...)
{
    struct check check = {.name = name, .arch = arch, .status = status};
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(check.detail, sizeof check.detail, format, arguments);
    va_end(arguments);
    g_array_append_val(checks, check);
    return &g_array_index(checks, struct check, checks->len - 1);
}
