/* A core that its caller feeds. */
#include "library/boundary.h"

#include "machine/cpu/cpu.h"
#include "profile/archive.h"
#include "run/session/outputs.h"
#include "trace/file/facts.h"
#include "trace/file/feed.h"

/* One thread, whose instructions arrive once the session has started. `run` only ends it. */
struct fed_source {
    struct trace_source source;
    struct feed *feed;
    struct feed_thread *thread; /* until the source has run */
    bool has_instruction;
};

struct takt_cpu {
    char *name, *changes;
    struct estimate_options options;
    struct fed_source *fed;
    struct session session;
};

static void end_feed(struct trace_source *source)
{
    struct fed_source *fed = (struct fed_source *)source;
    g_clear_pointer(&fed->thread, feed_end_thread);
    g_clear_pointer(&fed->feed, feed_free);
}

static bool run_feed(struct trace_source *source, const struct trace_request *request G_GNUC_UNUSED,
                     struct error *error G_GNUC_UNUSED)
{
    end_feed(source);
    return true;
}

static struct fed_source *fed_source_open(const struct arch *arch)
{
    struct fed_source *fed = g_new0(struct fed_source, 1);
    fed->source = (struct trace_source){.run = run_feed, .close = end_feed};
    trace_source_init(&fed->source, (struct trace_setting){.arch = arch});
    return fed;
}

static bool check_open(const struct takt_cpu *cpu, struct error *error)
{
    return boundary_need(cpu, "CPU", error) &&
           (cpu->fed->thread || error_set_kind(error, ERROR_USAGE, "the estimate is finished"));
}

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
    if (!arch)
        return false;
    cpu->fed = fed_source_open(arch);
    struct session *session = &cpu->session;
    if (!session_init(session, &cpu->fed->source, &cpu->options, error) ||
        !session_start(session, error))
        return false;
    cpu->fed->feed = feed_new(session->request.sink, session->request.decoder);
    cpu->fed->thread = feed_start_thread(cpu->fed->feed, (struct trace_origin){0});
    return true;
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
    trace_source_close(cpu->session.source); /* first, as its thread ends in the simulation */
    session_clear(&cpu->session);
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
    if (check_open(cpu, &failure) && boundary_need(bytes, "instruction", &failure) &&
        (!access_count || boundary_need(accesses, "list of accesses", &failure)) &&
        feed_instruction(cpu->fed->thread, &instruction, &failure)) {
        cpu->fed->has_instruction = true;
        return true;
    }
    boundary_fail(error, &failure);
    return false;
}

int64_t takt_cpu_cycles(struct takt_cpu *cpu, struct takt_error *error)
{
    struct error failure;
    if (check_open(cpu, &failure))
        return (int64_t)simulation_cycles_so_far(session_first_simulation(&cpu->session),
                                                 feed_flush(cpu->fed->thread));
    boundary_fail(error, &failure);
    return TAKT_UNKNOWN;
}

static bool save(void *context, const char *path, struct error *error)
{
    struct takt_cpu *cpu = context;
    if (!check_open(cpu, error))
        return false;
    /* The usual advice names --force, which this caller does not have. */
    if (!output_file_may_replace(&(struct output_file){path, &profile_kind, false}, error))
        return error_advise(error, "choose another path, or remove that file first");
    if (!cpu->fed->has_instruction)
        return error_set_kind(error, ERROR_USAGE, "no instruction was fed");
    struct session *session = &cpu->session;
    return outputs_check(session, path, error) && session_run(session, error) &&
           session_save(session, session->variants, path, error);
}

struct takt_profile *takt_cpu_finish(struct takt_cpu *cpu, const char *path,
                                     struct takt_error *error)
{
    return boundary_make_profile(path, save, cpu, error);
}
