#include "trace/command/choice.h"

#include "trace/native/native_launcher.h"
#include "trace/qemu/qemu_launcher.h"

const char *const tracer_names[] = {TRACER_NATIVE, TRACER_QEMU, NULL};

static bool check_native(const struct arch *arch, const char *qemu, struct error *error)
{
    if (qemu)
        return error_set_kind(error, ERROR_USAGE, "--qemu cannot go with --tracer native");
    if (native_runs(arch))
        return true;
    error_set_kind(error, ERROR_USAGE,
                   "--tracer native runs only x86_64 programs on an x86_64 machine; this one is "
                   "for %s",
                   arch->name);
    return error_advise(error, "leave it out, or give --tracer qemu");
}

const struct launcher *tracer_choose(const struct arch *arch, const char *asked, const char *qemu,
                                     struct error *error)
{
    if (g_strcmp0(asked, TRACER_NATIVE) == 0)
        return check_native(arch, qemu, error) ? &native_launcher : NULL;
    const char *preferred = asked ? asked : g_getenv(TRACER_VARIABLE);
    if (!preferred || !preferred[0])
        preferred = TRACER_NATIVE;
    if (!g_strv_contains(tracer_names, preferred)) {
        error_set_kind(error, ERROR_USAGE, TRACER_VARIABLE " is '%.64s', not native or qemu",
                       preferred);
        return NULL;
    }
    return g_str_equal(preferred, TRACER_NATIVE) && !qemu && native_runs(arch) ? &native_launcher
                                                                               : &qemu_launcher;
}
