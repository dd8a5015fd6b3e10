#include "trace/live/missing_calls.h"

#include "base/texts.h"
#include "trace/source/system_call_name.h"

#define CONSEQUENCE "and may have failed or taken another path"

/* glibc tries these unasked, and does as well without them. */
static const char *const harmless_calls[] = {"rseq", "set_robust_list", "clone3", "riscv_hwprobe",
                                             NULL};

static char *name_call(const struct arch *arch, uint32_t number)
{
    const char *name = system_call_name(arch, number);
    return g_str_has_prefix(name, UNKNOWN_SYSTEM_CALL) ? g_strdup_printf("number %u", number)
                                                       : g_strdup(name);
}

void missing_calls_warn(struct trace_source *source, const char *culprit)
{
    const struct shortfalls *shortfalls = &source->result.shortfalls;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < MAX_MISSING_CALLS && shortfalls->missing_calls[i]; i++) {
        if (shortfalls->missing_calls[i] == MISSING_CLONE_FLAGS) {
            texts_add(source->warnings,
                      "%s cannot give clone or unshare some flags, such as those for namespaces; "
                      "the program got EINVAL, " CONSEQUENCE,
                      culprit);
            continue;
        }
        g_autofree char *name = name_call(source->setting.arch, shortfalls->missing_calls[i] - 1);
        if (!g_strv_contains(harmless_calls, name))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
    if (!names->len)
        return;
    const char *plural = names->len > 1 ? "s" : "";
    g_ptr_array_sort(names, texts_compare);
    g_ptr_array_add(names, NULL);
    g_autofree char *list = g_strjoinv(", ", (char **)names->pdata);
    texts_add(source->warnings,
              "%s lacks the system call%s %s%s; the program got ENOSYS, " CONSEQUENCE, culprit,
              plural, list,
              shortfalls->missing_calls[MAX_MISSING_CALLS - 1] ? ", and perhaps more" : "");
}
