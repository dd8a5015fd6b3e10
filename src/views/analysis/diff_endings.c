/* Processes' numbers depend on scheduling, so failures are counted by program and ending. */
#include "views/analysis/diff_endings.h"

#include "profile/processes.h"

#include <string.h>

enum {
    MAX_NAMED = 3,
    STATUS_OF_SIGNALS = 128,
};

struct failure {
    struct ending ending;
    const char *commands[SIDE_COUNT];
    unsigned counts[SIDE_COUNT];
};

static const struct recorded_process *process_at(const GArray *processes, unsigned index)
{
    return &g_array_index(processes, struct recorded_process, index);
}

static char *program_of(const struct recorded_process *process)
{
    g_autofree char *path = g_strndup(process->command, strcspn(process->command, " "));
    return g_path_get_basename(path);
}

static GHashTable *list_programs(const GArray *processes)
{
    GHashTable *programs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < processes->len; i++)
        g_hash_table_add(programs, program_of(process_at(processes, i)));
    return programs;
}

/* Programs that the other side lacks, such as ./old and ./new, count as one. */
static void count_failures(GTree *failures, GArray *const processes[SIDE_COUNT], enum side side)
{
    g_autoptr(GHashTable) others = list_programs(processes[!side]);
    for (unsigned i = 1; i < processes[side]->len; i++) {
        const struct recorded_process *process = process_at(processes[side], i);
        struct ending ending = process->ending;
        if (!ending_is_failure(ending))
            continue;
        g_autofree char *program = program_of(process);
        /* Signals sort first, as exit statuses are often their echo. */
        g_autofree char *key =
            g_strdup_printf("%d %d %s", ending.kind == ENDING_EXIT, ending.number,
                            g_hash_table_contains(others, program) ? program : "");
        struct failure *failure = g_tree_lookup(failures, key);
        if (!failure) {
            failure = g_new0(struct failure, 1);
            failure->ending = ending;
            g_tree_insert(failures, g_steal_pointer(&key), failure);
        }
        if (failure->counts[side]++ == 0)
            failure->commands[side] = process->command;
    }
}

/* Returns how many kinds of failure are more frequent on this side. */
static unsigned append_excess(GString *text, GTree *failures, enum side side)
{
    unsigned kinds = 0;
    for (GTreeNode *node = g_tree_node_first(failures); node; node = g_tree_node_next(node)) {
        const struct failure *failure = g_tree_node_value(node);
        if (failure->counts[side] <= failure->counts[!side] || kinds++ >= MAX_NAMED)
            continue;
        g_autofree char *phrase =
            ending_describe(failure->ending, failure->commands[side], failure->counts[side]);
        g_string_append_printf(text, "%sin %s, %s", text->len ? "; " : "",
                               side == SIDE_BASE ? "base" : "new", phrase);
        if (failure->counts[!side])
            g_string_append_printf(text, ", against %u", failure->counts[!side]);
    }
    return kinds;
}

static int by_key(const void *a, const void *b, void *unused)
{
    (void)unused;
    return strcmp(a, b);
}

static char *describe_difference(GArray *const processes[SIDE_COUNT])
{
    g_autoptr(GTree) failures = g_tree_new_full(by_key, NULL, g_free, g_free);
    count_failures(failures, processes, SIDE_BASE);
    count_failures(failures, processes, SIDE_NEW);
    g_autoptr(GString) text = g_string_new(NULL);
    unsigned in_new = append_excess(text, failures, SIDE_NEW);
    unsigned in_base = append_excess(text, failures, SIDE_BASE);
    if (!text->len)
        return NULL;
    return g_strconcat("the processes ended differently: ", text->str,
                       MAX(in_new, in_base) > MAX_NAMED ? "; and more" : "", NULL);
}

static bool has_crashed(const struct profile_run *run, const GArray *processes)
{
    for (unsigned i = 1; i < processes->len; i++)
        if (ending_is_crash(process_at(processes, i)->ending))
            return true;
    /* Any signal that kills the first process ends the run. Older profiles have only its status. */
    enum ending_kind first =
        processes->len ? process_at(processes, 0)->ending.kind : ENDING_UNKNOWN;
    return first == ENDING_SIGNAL ||
           (first == ENDING_UNKNOWN && !run->complete && run->exit_status > STATUS_OF_SIGNALS);
}

bool compare_endings(struct profile *const profiles[SIDE_COUNT], struct endings_comparison *result,
                     struct error *error)
{
    g_autoptr(GArray) base = processes_read(profiles[SIDE_BASE], error);
    g_autoptr(GArray) next = base ? processes_read(profiles[SIDE_NEW], error) : NULL;
    if (!next)
        return false;
    GArray *const processes[SIDE_COUNT] = {base, next};
    for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++)
        result->has_crashed[side] = has_crashed(profile_run(profiles[side]), processes[side]);
    result->difference = describe_difference(processes);
    return true;
}
