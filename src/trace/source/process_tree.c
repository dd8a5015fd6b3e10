#include "trace/source/process_tree.h"

#include <stdbool.h>

enum {
    LONGEST_COMMAND = 1000
};

static char *join(char *const *arguments)
{
    g_autofree char *whole = g_strjoinv(" ", (char **)arguments);
    return g_strdup_printf("%.*s%s", LONGEST_COMMAND, whole,
                           strlen(whole) > LONGEST_COMMAND ? "..." : "");
}

struct tree_process *tree_process(const struct process_tree *process_tree, unsigned process)
{
    return &g_array_index(process_tree->processes, struct tree_process, process);
}

struct process_tree *process_tree_new(char *const *first_arguments)
{
    struct process_tree *process_tree = g_new0(struct process_tree, 1);
    process_tree->processes = g_array_new(false, false, sizeof(struct tree_process));
    struct tree_process first = {.command = join(first_arguments)};
    g_array_append_val(process_tree->processes, first);
    return process_tree;
}

void process_tree_free(struct process_tree *process_tree)
{
    if (!process_tree)
        return;
    for (unsigned i = 0; i < process_tree->processes->len; i++)
        g_free(tree_process(process_tree, i)->command);
    g_array_unref(process_tree->processes);
    g_free(process_tree->first_loss);
    g_free(process_tree);
}

unsigned process_tree_fork(struct process_tree *process_tree, unsigned parent)
{
    struct tree_process child = {.parent = parent,
                                 .command = g_strdup(tree_process(process_tree, parent)->command)};
    g_array_append_val(process_tree->processes, child);
    return process_tree->processes->len - 1;
}

void process_tree_exec(struct process_tree *process_tree, unsigned process, char **arguments)
{
    g_free(tree_process(process_tree, process)->command);
    tree_process(process_tree, process)->command = join(arguments);
    g_strfreev(arguments);
}

void process_tree_lose(struct process_tree *process_tree, const char *reason)
{
    if (process_tree->lost++ == 0)
        process_tree->first_loss = g_strdup(reason);
}
