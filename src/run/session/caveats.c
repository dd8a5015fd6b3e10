#include "run/session/caveats.h"

#include "base/texts.h"
#include "machine/llvm/disassembler.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAX_NAMED = 5,
    /* Every program's start-up runs a few odd instructions; a warning each time would go unread. */
    RAREST_WORTH_NAMING = 1000,
};

/* Names the processes after the first that a signal ended, with or without a crash. */
static void name_deaths(GPtrArray *warnings, const struct process_tree *process_tree,
                        bool are_crashes)
{
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) examples = g_ptr_array_new();
    for (unsigned i = 1; i < process_tree->processes->len; i++) {
        struct tree_process *member = tree_process(process_tree, i);
        if (member->ending.kind != ENDING_SIGNAL || ending_is_crash(member->ending) != are_crashes)
            continue;
        char *key = ending_describe(member->ending, member->command, 1);
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key));
        if (g_hash_table_insert(counts, key, GUINT_TO_POINTER(count + 1)))
            g_ptr_array_add(examples, member);
    }
    for (unsigned i = 0; i < examples->len; i++) {
        const struct tree_process *member = examples->pdata[i];
        g_autofree char *key = ending_describe(member->ending, member->command, 1);
        g_autofree char *phrase = ending_describe(
            member->ending, member->command, GPOINTER_TO_UINT(g_hash_table_lookup(counts, key)));
        g_ptr_array_add(warnings,
                        g_strconcat("the child process ", phrase,
                                    are_crashes ? "; this is what ran until then" : "", NULL));
    }
}

bool caveats_of_trace(GPtrArray *warnings, const struct tracer_result *traced,
                      const struct process_tree *process_tree)
{
    unsigned before = warnings->len;
    if (traced->signal)
        texts_add(warnings, "the program was ended by signal %d (%s); this is what ran until then",
                  traced->signal, strsignal(traced->signal));
    else if (traced->interrupted)
        g_ptr_array_add(warnings, g_strdup("the run was interrupted; this is what ran until then"));
    if (traced->had_enough)
        g_ptr_array_add(warnings, g_strdup("the run was ended by --max-instructions; this is what "
                                           "ran until then"));
    if (process_tree->lost)
        texts_add(warnings, "%u program%s started by exec %s not counted%s: %s", process_tree->lost,
                  process_tree->lost == 1 ? "" : "s", process_tree->lost == 1 ? "is" : "are",
                  process_tree->lost == 1 ? "" : "; for the first", process_tree->first_loss);
    if (traced->damaged)
        g_ptr_array_add(warnings, g_strdup("the program wrote over its trace, and part is lost"));
    name_deaths(warnings, process_tree, true);
    bool is_complete = warnings->len == before;
    name_deaths(warnings, process_tree, false);
    unsigned processes = process_tree->processes->len;
    if (processes > 1)
        texts_add(warnings,
                  "the totals are the sum of %u processes; they can vary where one waits for "
                  "another, and contention between them is not modelled",
                  processes);
    return is_complete;
}

void caveats_of_selection(GPtrArray *warnings, const struct code *code)
{
    const char *const *names = code->selection->functions;
    for (size_t i = 0; names[i]; i++)
        if (code->is_indirect[i])
            texts_add(warnings,
                      "'%s' is an indirect function: calls through PLT stubs are counted, but not "
                      "those through pointers",
                      names[i]);
}

struct mention {
    const struct decoded *example;
    uint64_t executions;
    const char *name;
};

static int by_executions(const void *first, const void *second)
{
    const struct mention *a = first, *b = second;
    return (a->executions < b->executions) - (a->executions > b->executions);
}

static void mention(GArray *mentions, const struct aggregation_doubt *entry)
{
    struct mention added = {.example = entry->decoded, .executions = entry->executions};
    for (unsigned i = 0; i < mentions->len; i++) {
        struct mention *known = &g_array_index(mentions, struct mention, i);
        if (known->example->instruction.opcode == entry->decoded->instruction.opcode) {
            known->executions += added.executions;
            return;
        }
    }
    g_array_append_val(mentions, added);
}

/* Leaves one mention for each mnemonic, which may have several opcodes. */
static void name_and_merge(GArray *mentions, const struct arch *arch, GStringChunk *names)
{
    struct error ignored; /* the same back end has just decoded them */
    struct disassembler *disassembler = disassembler_new(arch, &ignored);
    struct mention *all = (struct mention *)mentions->data;
    unsigned kept = 0;
    for (unsigned i = 0; i < mentions->len; i++) {
        struct mention next = all[i];
        const struct encoding *encoding = &next.example->encoding;
        const char *assembly = disassembler_text(disassembler, encoding->bytes, encoding->size, 0);
        size_t length = strcspn(assembly, next.example->instruction.opcode ? " \t" : "");
        next.name = g_string_chunk_insert_len(names, assembly, (gssize)length);
        unsigned same = 0;
        while (same < kept && strcmp(all[same].name, next.name) != 0)
            same++;
        if (same < kept)
            all[same].executions += next.executions;
        else
            all[kept++] = next;
    }
    g_array_set_size(mentions, kept);
    disassembler_free(disassembler);
}

static void append_names(GString *text, GArray *mentions, const struct arch *arch)
{
    g_autoptr(GStringChunk) names = g_string_chunk_new(256);
    name_and_merge(mentions, arch, names);
    g_array_sort(mentions, by_executions);
    for (unsigned i = 0; i < MIN(mentions->len, MAX_NAMED); i++) {
        const struct mention *named = &g_array_index(mentions, struct mention, i);
        g_string_append_printf(text, "%s%s (%" PRIu64 ")", i ? ", " : ": ", named->name,
                               named->executions);
    }
    if (mentions->len > MAX_NAMED)
        g_string_append_printf(text, " and %u more", mentions->len - MAX_NAMED);
}

/* Of the instructions whose accesses are hidden in those ways; or with none, of the unmodelled. */
static void warn_of(GPtrArray *warnings, const struct aggregation *aggregation,
                    const struct cpu *cpu, unsigned hidden_accesses, const char *doubt)
{
    GArray *mentions = g_array_new(false, false, sizeof(struct mention));
    uint64_t doubtful = 0, all = aggregation->totals.metrics[METRIC_INSTRUCTIONS];
    for (unsigned i = 0; i < aggregation->doubts->len; i++) {
        const struct aggregation_doubt *entry =
            &g_array_index(aggregation->doubts, struct aggregation_doubt, i);
        if (hidden_accesses ? hidden_accesses >> entry->decoded->instruction.hides_address & 1
                            : entry->is_unmodelled) {
            doubtful += entry->executions;
            mention(mentions, entry);
        }
    }
    if (doubtful && doubtful >= all / RAREST_WORTH_NAMING) {
        GString *text = g_string_new(NULL);
        g_string_printf(text, "%.1f%% of the instructions %s",
                        100.0 * (double)doubtful / (double)all, doubt);
        append_names(text, mentions, cpu->arch);
        g_ptr_array_add(warnings, g_string_free(text, false));
    }
    g_array_unref(mentions);
}

void caveats_of_model(GPtrArray *warnings, const struct aggregation *aggregation,
                      const struct cpu *cpu, bool is_mca, const struct tracer_limits *limits)
{
    if (cpu->caveat)
        g_ptr_array_add(warnings, g_strdup(cpu->caveat));
    warn_of(warnings, aggregation, cpu, 0,
            is_mca ? "have no model in MCA, and are timed as no-ops"
                   : "have no model, and get a default of 1 cycle, or 30 if microcoded");
    if (is_mca || !limits->hidden_accesses) /* MCA has no caches */
        return;
    g_autofree char *doubt = g_strdup_printf(
        "touch memory that %s does not report, so the caches do not see them", limits->tracer);
    warn_of(warnings, aggregation, cpu, limits->hidden_accesses, doubt);
}

static void warn_of_object(GPtrArray *warnings, const struct recorded_object *object)
{
    struct error fault;
    g_autofree char *name = g_path_get_basename(object->path);
    if (!object_check_symbols(object->symbols, &fault))
        texts_add(warnings, "%s lacks names of functions: %s", name, fault.message);
    for (size_t i = 0; i < object->instruction_count; i++) {
        uint64_t address = object->instructions[i].address;
        if (object_check_debug_info(object->symbols, address, &fault))
            continue;
        bool has_line = object_line_at(object->symbols, address).file != NULL;
        texts_add(warnings, "%s lacks %s: %s", name,
                  has_line ? "inlined functions" : "source lines", fault.message);
        return;
    }
}

void caveats_of_debug_info(GPtrArray *warnings, const struct aggregation *aggregation)
{
    const struct recorded_object *objects = (struct recorded_object *)aggregation->objects->data;
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (unsigned i = 0; i < aggregation->objects->len; i++)
        if (objects[i].symbols)
            g_ptr_array_add(files, objects[i].symbols);
    object_load_all((struct object **)files->pdata, files->len);
    for (unsigned i = 0; i < aggregation->objects->len; i++)
        if (objects[i].symbols)
            warn_of_object(warnings, &objects[i]);
}
