#include "trace/command/guest_choice.h"

#include "trace/native/native_launcher.h"
#include "trace/qemu/qemu_launcher.h"

static bool choose_for_qemu(struct trace_setting *setting, const struct guest_wish *wish,
                            struct error *error)
{
    if (wish->option)
        return true;
    struct guest guest = {0};
    if (!guest_share(&guest, wish->cpus, error))
        return false;
    setting->guest_cpu = guest.option;
    setting->guest_features = guest.features;
    if (!g_str_equal(setting->arch->name, "x86_64"))
        return true;
    setting->hidden_features = guest_hidden_by_qemu(wish, error);
    return setting->hidden_features != NULL;
}

static bool switch_to_qemu(struct tracer_options *tracing, struct error *error)
{
    tracing->launcher = &qemu_launcher;
    void *tool = qemu_launcher.check_program(tracing->program, error)
                     ? qemu_launcher.open(tracing, error)
                     : NULL;
    bool is_found = tool != NULL;
    qemu_launcher.close(tool);
    return is_found;
}

static bool switch_for_feature(struct tracer_options *tracing, const char *feature,
                               struct error *error)
{
    struct error cause;
    if (switch_to_qemu(tracing, &cause))
        return true;
    error_set(error, "the program is to see %s, which this machine lacks, so it needs QEMU; but %s",
              feature, cause.message);
    return error_advise(error, "%s%s--tracer native runs it with %s hidden", cause.advice,
                        cause.advice[0] ? "; or " : "", feature);
}

bool guest_choice_make(struct trace_setting *setting, struct tracer_options *tracing,
                       const struct guest_wish *wish, bool may_switch, struct error *error)
{
    struct native_guest guest = {0};
    bool is_made =
        tracing->launcher != &native_launcher || guest_native_choose(&guest, wish, error);
    if (is_made && may_switch && guest.needs_qemu_for)
        is_made = switch_for_feature(tracing, guest.needs_qemu_for, error);
    else if (!is_made && may_switch && wish->option) /* which QEMU may understand */
        is_made = switch_to_qemu(tracing, &(struct error){0});
    if (is_made && tracing->launcher == &native_launcher) {
        g_free(setting->guest_cpu);
        setting->guest_cpu = g_steal_pointer(&guest.option);
        setting->guest_features = g_steal_pointer(&guest.features);
        setting->hidden_features = g_steal_pointer(&guest.hidden);
    } else if (is_made) {
        is_made = choose_for_qemu(setting, wish, error);
    }
    guest_native_clear(&guest);
    setting->tracer = tracing->launcher->name;
    tracing->guest_cpu = setting->guest_cpu;
    return is_made;
}
