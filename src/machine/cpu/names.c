#include "machine/cpu/names.h"

#include "base/nearest.h"
#include "machine/cpu/description.h"
#include "machine/llvm/processors.h"

#include <string.h>

/* LLVM's other spellings of the CPUs that are described. */
static const struct {
    const char *alias, *name;
} aliases[] = {
    {"core-avx-i", "ivybridge"},
    {"core_3rd_gen_avx", "ivybridge"},
    {"core-avx2", "haswell"},
    {"core_4th_gen_avx", "haswell"},
    {"core_4th_gen_avx_tsx", "haswell"},
    {"core_5th_gen_avx", "broadwell"},
    {"core_5th_gen_avx_tsx", "broadwell"},
    {"skx", "skylake-avx512"},
    {"skylake_avx512", "skylake-avx512"},
    {"icelake_client", "icelake-client"},
    {"icelake_server", "icelake-server"},
    {"graniterapids_d", "graniterapids-d"},
};

const struct shipped_file *names_shipped(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++)
        if (g_ascii_strcasecmp(name, aliases[i].alias) == 0)
            return shipped_find(aliases[i].name);
    return strchr(name, '/') ? NULL : shipped_find(name);
}

static const struct arch *shipped_arch(const struct shipped_file *file)
{
    struct error ignored;
    struct description *description = description_of_shipped(file, &ignored);
    const struct arch *arch = description ? description->arch : NULL;
    description_free(description);
    return arch;
}

static bool llvm_knows(const char *name, const struct arch *arch)
{
    struct error ignored;
    struct processors *processors = processors_open(arch, &ignored);
    bool is_known = processors && processors_find(processors, name);
    processors_close(processors);
    return is_known;
}

const struct arch *names_arch(const char *name, const struct arch *preferred)
{
    const struct shipped_file *file = names_shipped(name);
    const struct arch *described = file ? shipped_arch(file) : NULL;
    if (described)
        return described;
    if (preferred && llvm_knows(name, preferred))
        return preferred;
    for (const struct arch *const *arch = arch_all; *arch; arch++)
        if (*arch != preferred && llvm_knows(name, *arch))
            return *arch;
    return NULL;
}

bool names_is_foreign(const struct shipped_file *file, const struct arch *arch)
{
    return !arch_runs_on(arch, shipped_arch(file));
}

static int compare_names(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *names_list(const struct arch *arch, const struct processors *processors)
{
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; processors_at(processors, i); i++)
        g_ptr_array_add(names, (char *)processors_at(processors, i)->name);
    for (const struct shipped_file *file = shipped_files; file->name; file++)
        if (names_shipped(file->name) && !processors_find(processors, file->name) &&
            arch_runs_on(arch, shipped_arch(file)))
            g_ptr_array_add(names, (char *)file->name);
    g_ptr_array_sort(names, compare_names);
    return names;
}

static void offer_names(struct nearest *nearest, const struct arch *arch)
{
    struct error ignored;
    struct processors *processors = processors_open(arch, &ignored);
    if (!processors)
        return;
    g_autoptr(GPtrArray) names = names_list(arch, processors);
    for (size_t i = 0; i < names->len; i++)
        nearest_offer(nearest, names->pdata[i]);
    processors_close(processors);
}

bool names_suggest(const char *typed, const struct arch *arch, struct error *error)
{
    struct nearest nearest = {.typed = typed};
    for (const struct arch *const *each = arch_all; *each; each++)
        if (!arch || *each == arch)
            offer_names(&nearest, *each);
    if (nearest.best)
        return error_advise(error, "did you mean '%s'? `takt cpus` lists the names", nearest.best);
    return error_advise(error, "`takt cpus` lists the names");
}

bool names_is_native(const char *name)
{
    return g_pattern_match_simple("*/" NATIVE_DESCRIPTION("*"), name);
}
