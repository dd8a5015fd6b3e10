#include "profile/contents.h"
#include "profile/doubts.h"
#include "profile/regions.h"
#include "profile/table_reader.h"
#include "profile/times.h"
#include "symbols/names.h"
#include "trace/format/tracer_names.h"

#include <inttypes.h>
#include <string.h>

static const char *keep(struct profile *profile, const char *text)
{
    return text ? g_string_chunk_insert(profile->text, text) : NULL;
}

const char *path_last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool read_run(void *context, struct table_reader *row)
{
    struct profile *profile = context;
    struct profile_run *run = &profile->run;
    run->arch = keep(profile, take_text(row));
    run->engine = keep(profile, take_text(row));
    run->model_version = (unsigned)take_integer(row);
    run->takt_version = keep(profile, take_text(row));
    run->qemu_version = keep(profile, take_text(row));
    run->llvm_version = keep(profile, take_text(row));
    run->guest_cpu = keep(profile, take_text(row));
    run->only_main = take_integer(row);
    run->exit_status = (int)take_integer(row);
    run->complete = take_integer(row);
    run->deterministic = take_integer(row);
    return run->arch && run->engine && run->takt_version;
}

static bool read_list_item(void *context, struct table_reader *row)
{
    static const char *const names[LIST_COUNT] = {
        [LIST_COMMAND] = "command",
        [LIST_GUEST_FEATURES] = "guest_features",
        [LIST_HIDDEN_FEATURES] = "hidden_features",
        [LIST_LACKING_FEATURES] = "lacking_features",
        [LIST_SELECTED_FUNCTIONS] = "selected_functions",
        [LIST_WARNINGS] = "warnings",
        [LIST_ACCURACY] = "accuracy",
        [LIST_TRACERS] = "tracers",
    };
    struct profile *profile = context;
    const char *name = take_text(row);
    uint64_t position = take_integer(row);
    const char *text = keep(profile, take_text(row));
    for (int list = 0; list < LIST_COUNT; list++) {
        if (g_strcmp0(name, names[list]) == 0 && position == profile->lists[list]->len)
            g_ptr_array_add(profile->lists[list], (char *)text);
    }
    return text != NULL;
}

static bool read_cpu(void *context, struct table_reader *row)
{
    struct profile *profile = context;
    uint64_t id = take_integer(row);
    struct profile_cpu cpu = {.position = profile->cpus->len};
    cpu.name = keep(profile, take_text(row));
    cpu.digest = keep(profile, take_text(row));
    cpu.clock_ghz = take_real(row);
    g_array_append_val(profile->cpus, cpu);
    return id == profile->cpus->len && cpu.name && cpu.digest;
}

static struct profile_cpu *take_cpu(struct profile *profile, struct table_reader *row)
{
    size_t index;
    if (!take_index(row, profile->cpus->len, &index))
        return NULL;
    return &g_array_index(profile->cpus, struct profile_cpu, index);
}

static bool read_totals(void *context, struct table_reader *row)
{
    struct profile *profile = context;
    struct profile_cpu *cpu = take_cpu(profile, row);
    if (cpu)
        profile->run.modelled = take_costs(row, &cpu->totals);
    return cpu != NULL;
}

static bool read_detail(void *context, struct table_reader *row)
{
    struct profile *profile = context;
    struct profile_cpu *cpu = take_cpu(profile, row);
    const char *stall = take_text(row);
    struct stall_detail detail = {0};
    detail.name = keep(profile, take_text(row));
    detail.cycles = take_integer(row);
    while (detail.stall < STALL_COUNT && g_strcmp0(stall, stall_name(detail.stall)) != 0)
        detail.stall++;
    if (!cpu || !detail.name || detail.stall == STALL_COUNT)
        return false;
    g_array_append_val(profile->details, detail);
    cpu->detail_count++;
    return true;
}

static bool read_object(void *context, struct table_reader *row)
{
    struct profile *profile = context;
    uint64_t id = take_integer(row);
    struct profile_object object;
    object.path = keep(profile, take_text(row));
    object.name = object.path ? path_last_part(object.path) : "[generated]";
    object.build_id = keep(profile, take_text(row));
    object.is_main = take_integer(row);
    g_array_append_val(profile->objects, object);
    return id == profile->objects->len;
}

static bool read_file(void *context, struct table_reader *row)
{
    struct profile *profile = context;
    uint64_t id = take_integer(row);
    const char *path = keep(profile, take_text(row));
    g_ptr_array_add(profile->files, (char *)path);
    return id == profile->files->len && path;
}

bool profile_file(const struct profile *profile, uint64_t id, const char **path)
{
    *path = id > 0 && id <= profile->files->len ? profile->files->pdata[id - 1] : NULL;
    return id == 0 || *path;
}

static bool read_function(void *context, struct table_reader *row)
{
    struct profile *profile = context;
    size_t object;
    if (take_integer(row) != profile->functions->len + 1 ||
        !take_index(row, profile->objects->len, &object))
        return false;
    struct stored_function stored = {
        .object = &g_array_index(profile->objects, struct profile_object, object),
    };
    stored.function.address = take_integer(row);
    stored.function.bytes = take_integer(row);
    stored.function.symbol = keep(profile, take_text(row));
    bool has_file = profile_file(profile, take_integer(row), &stored.file);
    stored.line = (unsigned)take_integer(row);
    g_array_append_val(profile->functions, stored);
    return has_file;
}

static char *function_name(const struct stored_function *stored)
{
    if (stored->function.symbol)
        return name_demangle(stored->function.symbol);
    if (stored->function.bytes)
        return g_strdup_printf("%s+0x%" PRIx64, stored->object->name, stored->function.address);
    return g_strconcat(stored->object->name, stored->object->path ? "+?" : "", NULL);
}

const struct stored_function *profile_function(struct profile *profile, size_t index)
{
    struct stored_function *stored =
        &g_array_index(profile->functions, struct stored_function, index);
    if (!stored->function.name) {
        g_autofree char *name = function_name(stored);
        stored->function.name = keep(profile, name);
    }
    return stored;
}

static guint hash_place(const void *key)
{
    const struct stored_function *stored = key;
    return g_direct_hash(stored->object) ^ (guint)stored->function.address;
}

static gboolean is_same_place(const void *first, const void *second)
{
    const struct stored_function *a = first, *b = second;
    return a->object == b->object && a->function.address == b->function.address;
}

GHashTable *profile_index_functions(const struct profile *profile)
{
    GHashTable *index = g_hash_table_new(hash_place, is_same_place);
    for (guint i = 0; i < profile->functions->len; i++)
        g_hash_table_add(index, &g_array_index(profile->functions, struct stored_function, i));
    return index;
}

static const char *const *end_list(GPtrArray *list)
{
    g_ptr_array_add(list, NULL);
    return (const char *const *)list->pdata;
}

/* Profiles from before the native tracer have no list. */
static void publish_tracers(struct profile_run *run, const GPtrArray *list)
{
    run->tracer = list->len ? list->pdata[0] : run->qemu_version ? TRACER_QEMU : TRACER_FILE;
    run->first_tracer = list->len ? list->pdata[list->len - 1] : run->tracer;
}

/* Points the run at the arrays, now that they have stopped growing. */
static void publish(struct profile *profile)
{
    struct profile_run *run = &profile->run;
    run->command = end_list(profile->lists[LIST_COMMAND]);
    run->guest_features = end_list(profile->lists[LIST_GUEST_FEATURES]);
    run->hidden_features = end_list(profile->lists[LIST_HIDDEN_FEATURES]);
    run->selected_functions = end_list(profile->lists[LIST_SELECTED_FUNCTIONS]);
    run->warnings = end_list(profile->lists[LIST_WARNINGS]);
    publish_tracers(run, profile->lists[LIST_TRACERS]);
    run->cpus = (const struct profile_cpu *)profile->cpus->data;
    run->cpu_count = profile->cpus->len;
    run->objects = (const struct profile_object *)profile->objects->data;
    run->object_count = profile->objects->len;
    size_t first = 0;
    for (size_t i = 0; i < run->cpu_count; i++) {
        struct profile_cpu *cpu = &g_array_index(profile->cpus, struct profile_cpu, i);
        if (i < profile->lists[LIST_ACCURACY]->len)
            cpu->accuracy = profile->lists[LIST_ACCURACY]->pdata[i];
        const GPtrArray *lacking = profile->lists[LIST_LACKING_FEATURES];
        if (i < lacking->len && g_strcmp0(lacking->pdata[i], "") > 0)
            cpu->lacking_features = lacking->pdata[i];
        if (cpu->detail_count > 0)
            cpu->details = &g_array_index(profile->details, struct stall_detail, first);
        first += cpu->detail_count;
    }
}

/* What --set changed follows a CPU's name, and need not be typed. */
static bool is_named(const struct profile_cpu *cpu, const char *name)
{
    size_t length = strlen(name);
    return g_ascii_strncasecmp(cpu->name, name, length) == 0 &&
           (!cpu->name[length] || g_str_has_prefix(cpu->name + length, " with "));
}

static bool put_cpu_first(struct profile *profile, const char *name, struct error *error)
{
    struct profile_cpu *cpus = (struct profile_cpu *)profile->cpus->data;
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < profile->cpus->len; i++) {
        struct profile_cpu cpu = cpus[i];
        if (is_named(&cpu, name)) {
            memmove(cpus + 1, cpus, i * sizeof cpu);
            cpus[0] = cpu;
            return true;
        }
        g_string_append_printf(names, "%s%s", i ? ", " : "", cpu.name);
    }
    error_set(error, "%s has no estimate for the CPU '%.100s'", profile->archive->path, name);
    return error_advise(error, "choose one of: %s", names->str);
}

static bool read_contents(struct profile *profile, struct error *error)
{
    static const struct {
        enum profile_table table;
        bool (*read_row)(void *context, struct table_reader *row);
    } steps[] = {
        {TABLE_RUN, read_run},
        {TABLE_RUN_LISTS, read_list_item},
        {TABLE_CPUS, read_cpu},
        {TABLE_TOTALS, read_totals},
        {TABLE_STALL_DETAILS, read_detail},
        {TABLE_OBJECTS, read_object},
        {TABLE_FILES, read_file},
        {TABLE_FUNCTIONS, read_function},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        if (!table_read(profile->archive, steps[i].table, steps[i].read_row, profile, error))
            return false;
    if (!profile->run.arch || profile->cpus->len == 0)
        return archive_damaged(profile->archive, error, "it describes no run");
    publish(profile);
    return times_read(profile, error);
}

struct profile *profile_open(const char *path, struct error *error)
{
    return profile_open_for(path, NULL, error);
}

struct profile *profile_open_for(const char *path, const char *cpu, struct error *error)
{
    struct archive *archive = archive_open(path, error);
    if (!archive)
        return NULL;
    struct profile *profile = g_new0(struct profile, 1);
    profile->archive = archive;
    profile->text = g_string_chunk_new(65536);
    for (int list = 0; list < LIST_COUNT; list++)
        profile->lists[list] = g_ptr_array_new();
    profile->cpus = g_array_new(FALSE, FALSE, sizeof(struct profile_cpu));
    profile->details = g_array_new(FALSE, FALSE, sizeof(struct stall_detail));
    profile->objects = g_array_new(FALSE, FALSE, sizeof(struct profile_object));
    profile->files = g_ptr_array_new();
    profile->functions = g_array_new(FALSE, FALSE, sizeof(struct stored_function));
    profile->selected_regions = g_ptr_array_new();
    profile->doubted_regions = g_ptr_array_new();
    if (cost_layout_read(archive, error) && read_contents(profile, error) &&
        read_selected_regions(profile, error) && doubts_read(profile, error) &&
        (!cpu || put_cpu_first(profile, cpu, error)))
        return profile;
    profile_close(profile);
    return NULL;
}

void profile_close(struct profile *profile)
{
    if (!profile)
        return;
    g_ptr_array_unref(profile->selected_regions);
    g_ptr_array_unref(profile->doubted_regions);
    g_array_unref(profile->functions);
    g_ptr_array_unref(profile->files);
    g_array_unref(profile->objects);
    g_array_unref(profile->details);
    g_array_unref(profile->cpus);
    for (int list = 0; list < LIST_COUNT; list++)
        g_ptr_array_unref(profile->lists[list]);
    g_string_chunk_free(profile->text);
    archive_close(profile->archive);
    g_free(profile);
}

const struct profile_cpu *profile_analysed_cpu(const struct profile_run *run)
{
    return &run->cpus[run->cpus->position != 0];
}

const struct profile_run *profile_run(const struct profile *profile)
{
    return &profile->run;
}
