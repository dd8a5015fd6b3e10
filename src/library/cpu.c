/* A core that its caller feeds. */
#include "library/boundary.h"

#include "machine/cpu/cpu.h"
#include "profile/archive.h"
#include "run/session/replay.h"
#include "trace/file/facts.h"

struct takt_cpu {
    char *name, *changes;
    struct estimate_options options;
    struct fed_estimate *estimate;
};

static const struct arch *find_arch(const char *arch, const char *name, struct error *error)
{
    if (arch)
        return setting_find_arch(arch, error);
    if (!boundary_need(name, "CPU or architecture", error))
        return NULL;
    struct cpu *cpu = cpu_load(name, NULL, error);
    if (!cpu)
        return NULL;
    const struct arch *own = cpu->arch;
    cpu_free(cpu);
    return own;
}

static bool start(struct takt_cpu *cpu, const struct takt_cpu_options *given, struct error *error)
{
    static const char *const no_functions[] = {NULL};
    struct takt_cpu_options options;
    if (!boundary_take_options(&options, sizeof options, given, error))
        return false;
    if (options.name && !(cpu->name = boundary_cpu_name(options.name, error)))
        return false;
    cpu->changes = g_strdup(options.changes);
    cpu->options = (struct estimate_options){
        .cpu = cpu->name, .changes = cpu->changes, .selection.functions = no_functions};
    const struct arch *arch = find_arch(options.arch, cpu->name, error);
    cpu->estimate = arch ? fed_estimate_new(&cpu->options, arch, error) : NULL;
    return cpu->estimate != NULL;
}

struct takt_cpu *takt_cpu_open(const struct takt_cpu_options *options, struct takt_error *error)
{
    struct takt_cpu *cpu = g_new0(struct takt_cpu, 1);
    struct error failure;
    if (start(cpu, options, &failure))
        return cpu;
    takt_cpu_close(cpu);
    return boundary_fail(error, &failure);
}

void takt_cpu_close(struct takt_cpu *cpu)
{
    if (!cpu)
        return;
    fed_estimate_free(cpu->estimate);
    g_free(cpu->name);
    g_free(cpu->changes);
    g_free(cpu);
}

bool takt_cpu_feed(struct takt_cpu *cpu, uint64_t address, const void *bytes, size_t size,
                   const struct takt_access *accesses, size_t access_count,
                   struct takt_error *error)
{
    struct error failure;
    struct access_record own[FEED_MAX_ACCESSES];
    for (size_t i = 0; accesses && i < MIN(access_count, FEED_MAX_ACCESSES); i++)
        own[i] =
            (struct access_record){accesses[i].address, accesses[i].bytes, accesses[i].is_store};
    struct fed_instruction instruction = {address, bytes, size, own, access_count};
    if (boundary_need(cpu, "CPU", &failure) && boundary_need(bytes, "instruction", &failure) &&
        (!access_count || boundary_need(accesses, "list of accesses", &failure)) &&
        fed_estimate_add(cpu->estimate, &instruction, &failure))
        return true;
    boundary_fail(error, &failure);
    return false;
}

int64_t takt_cpu_cycles(struct takt_cpu *cpu, struct takt_error *error)
{
    struct error failure;
    uint64_t cycles;
    if (boundary_need(cpu, "CPU", &failure) &&
        fed_estimate_cycles(cpu->estimate, &cycles, &failure))
        return (int64_t)cycles;
    boundary_fail(error, &failure);
    return TAKT_UNKNOWN;
}

static bool save(void *context, const char *path, struct error *error)
{
    const struct takt_cpu *cpu = context;
    if (!boundary_need(cpu, "CPU", error))
        return false;
    /* The usual advice names --force, which this caller does not have. */
    if (!output_file_may_replace(&(struct output_file){path, &profile_kind, false}, error))
        return error_advise(error, "choose another path, or remove that file first");
    return fed_estimate_save(cpu->estimate, path, error);
}

struct takt_profile *takt_cpu_finish(struct takt_cpu *cpu, const char *path,
                                     struct takt_error *error)
{
    return boundary_make_profile(path, save, cpu, error);
}
